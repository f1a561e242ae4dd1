"""The operator's commands for owners, enrolment and priorities."""

import json
from urllib.request import ProxyHandler, build_opener

import pytest
from harness import eventually, rows_of

NAME = '=cmd|"$(touch x)", <b>\u202eAnn'


def owner_named(machine, name):
    [owner] = [owner for owner in machine.json("owners")["owners"] if owner["name"] == name]
    return owner


def page(coordinator, path):
    with build_opener(ProxyHandler({})).open(f"{coordinator.url}/{path}") as answer:
        return answer.read().decode()


def test_the_public_string_is_on_the_dashboard_only_by_choice(coordinator, machine):
    def shown():
        return machine.json("status")["join"]

    public = machine.run("invite", "--public").stdout.strip()
    assert shown() is None and public not in page(coordinator, "api/dashboard")
    assert machine.run("invite", "--public", "--show").stdout.strip() == public
    eventually(lambda: json.loads(page(coordinator, "api/dashboard"))["join"] == public)
    assert machine.json("enrolment", "close")["open"] is False and shown() is None
    assert "enrolment is closed" in machine.run("invite", "--public").stderr
    assert machine.json("enrolment", "open", "--per-day", 5)["per_day"] == 5 and shown() == public
    assert machine.json("enrolment", "hide")["open"] is True and shown() is None
    assert "only to enrol" in machine.refuses("status", "--join", public, status=1)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("invite", "OWNER is required"),
        ("invite ann --public", "OWNER"),
        ("invite --public --trusted", "--trusted"),
        ("invite ann --show", "only a --public string"),
        ("invite ann --read-only --operator", "--operator"),
        ("enrolment ajar", "open"),
        ("move", "HOST:PORT"),
        ("move 0.0.0.0:9", "no address that a worker can connect to"),
        ("approve nobody", "nobody"),
        ("revoke lab --string 0", "`hailstone strings`"),
        ("priority 9 1", "9"),
        ("events --kind records", "kinds of event"),
        ("serve --on-event no-such-program", "not an executable file"),
    ],
)
def test_bad_input_names_its_cause(coordinator, machine, words, cause):
    coordinator.invite("lab")
    assert cause in machine.refuses(*words.split())


def test_one_string_is_withdrawn_and_a_ban_is_lifted(coordinator, machine):
    first = machine.json("invite", "lab", "--operator", "--trusted")
    invited = machine.run("invite", "lab", "--operator")
    second, second_id = invited.stdout.strip(), invited.stderr.split()[-1]
    machine.run("revoke", "lab", "--string", first["string_id"])
    revoked = {s["id"]: s["revoked"] for s in machine.json("strings", "lab")["strings"]}
    assert revoked == {first["string_id"]: True, second_id: False}
    assert "revoked" in machine.refuses("status", "--join", first["join"], status=1)
    assert machine.json("distrust", "lab", "--join", second)["trusted"] is False

    assert machine.json("ban", "lab")["state"] == "banned"
    assert "banned" in machine.refuses("status", "--join", second, status=1)
    assert "`unban`" in machine.refuses("invite", "lab")
    machine.run("unban", "lab")
    assert machine.json("owners", "--join", second)["owners"][0]["state"] == "active"


def test_a_read_only_string_reads_and_no_more(coordinator, machine):
    join = ("--join", coordinator.invite("monitor", "--read-only"))
    for command in ("status", "records", "workers", "results", "owners", "events"):
        machine.run(command, *join)
    for command in (("backup", "copy"), ("invite", "eve"), ("strings", "monitor"), ("enrolment",)):
        assert "read-only" in machine.refuses(*command, *join, status=1)


def test_a_banned_owners_unaudited_work_is_voided(coordinator, machine, volunteer):
    coordinator.submit("collatz", "--to", "1e7")
    volunteer.run("work", "--join", coordinator.invite("lab", "--trusted"), "--exit-when-idle")
    assert owner_named(machine, "lab")["verified_credit"] == "9999999"
    machine.run("ban", "lab", "--void")
    eventually(lambda: owner_named(machine, "lab")["credit"] == "0")
    assert coordinator.campaign()["state"] == "running"
    machine.run("verify")


def test_a_campaign_is_told_what_it_waits_behind_and_can_go_first(coordinator, machine, volunteer):
    long = coordinator.submit("collatz", "--from", "2^64", "--to", "2^65")
    volunteer.start("work", "--join", coordinator.invite("lab", "--trusted"))
    eventually(lambda: coordinator.campaign(long)["active_leases"])
    short = coordinator.submit("collatz", "--to", "1e6")
    eventually(lambda: f"waits behind campaign {long}" in coordinator.campaign(short)["holdup"])
    [worker] = machine.json("workers")["workers"]
    assert (worker["state"], worker["campaign"]) == ("working", long)
    assert machine.json("priority", long, -1)["priority"] == -1
    eventually(lambda: coordinator.campaign(short)["state"] == "done")


def test_a_name_stays_text(coordinator, machine):
    coordinator.invite(NAME, "--trusted")
    machine.run("distrust", NAME)
    assert owner_named(machine, NAME)["state"] == "active"
    assert machine.json("events", "--kind", "owner")["events"][-1]["owner"] == NAME
    coordinator.process.await_log("no longer trusted")
    for command, column in (("owners", "name"), ("events", "owner")):
        table = machine.run(command, "--format", "csv").stdout
        assert rows_of(table)[-1][column].startswith("'=cmd")
        assert "\u202e" not in machine.run(command).stdout + table + coordinator.process.stderr
