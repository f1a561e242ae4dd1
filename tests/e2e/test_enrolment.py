"""A stranger's way from the public join string to credited work."""

import pytest
from harness import eventually, rows_of


@pytest.fixture
def public(coordinator):
    return coordinator.machine.run("invite", "--public").stdout.strip()


def secrets_of(machine):
    return sorted(machine.data.glob("owners/*/*.join"))


def owners_of(coordinator):
    return {owner["name"]: owner for owner in coordinator.machine.json("owners")["owners"]}


def once(public, name):
    return ["work", "--join", public, "--owner", name, "--exit-when-idle"]


def test_one_command_earns_credit_which_an_audit_verifies(
    coordinator, public, volunteer, new_machine
):
    def verified_credit():
        return int(volunteer.json("account", "--join", public)["verified_credit"])

    coordinator.submit("collatz", "--from", "2^64", "--engine", "bounded")
    worker = volunteer.start("work", "--join", public, "--owner", "Ann Lee", "--name", "den")
    eventually(lambda: int(owners_of(coordinator).get("Ann Lee", {}).get("credit", 0)), "credit")
    log = worker.stop().stderr
    (secret,) = secrets_of(volunteer)
    assert secret.stat().st_mode & 0o777 == 0o600
    assert str(secret) in log and "--join-file" in log
    assert secret.read_text().split("/")[-2] not in log
    assert log.count("has not approved Ann Lee") == 1

    account = volunteer.json("account", "--join", public)
    assert (account["owner"], account["owner_state"]) == ("Ann Lee", "unapproved")
    assert int(account["credit"]) > 0 and verified_credit() == 0
    assert [(w["name"], w["state"]) for w in account["workers"]] == [("den", "gone")]

    auditor, invitation = new_machine("auditor"), coordinator.invite("bob")
    (row,) = rows_of(auditor.run("account", "--join", invitation, "--format", "csv").stdout)
    assert (row["owner"], row["audit_credit"], row["name"]) == ("bob", "0", "")
    audits = auditor.start("work", "--join", invitation)
    eventually(verified_credit, "an audit")
    assert "audit credit" in audits.stop().stderr
    assert int(auditor.json("account", "--join", invitation)["audit_credit"]) > 0


def test_a_name_is_kept_and_its_secret_adds_machines(coordinator, public, volunteer, new_machine):
    for twin in [volunteer.start(*once(public, name)) for name in ("ann", "Ann")]:
        twin.wait()
    (secret,) = secrets_of(volunteer)
    laptop = new_machine("laptop")
    error = laptop.refuses(*once(public, "ANN"))
    assert "is taken" in error and "--join-file" in error and not secrets_of(laptop)
    assert "no secret of 'ann'" in laptop.refuses("account", "--join", public, "--owner", "ann")

    coordinator.machine.run("enrolment", "close")
    assert "closed its enrolment" in laptop.refuses(*once(public, "bob"), status=1)
    assert not secrets_of(laptop)
    volunteer.run("work", "--join", public, "--exit-when-idle")
    laptop.run("work", "--join-file", secret, "--name", "laptop", "--exit-when-idle")
    assert "laptop" in volunteer.run("account", "--join", public).stdout

    (name,) = owners_of(coordinator)
    coordinator.machine.run("enrolment", "open")
    saved = secret.read_text()
    for order, state in (("revoke", "revoked"), ("ban", "banned")):
        coordinator.machine.run(order, name)
        log = volunteer.run(*once(public, "ann"), status=1).stderr
        assert "turned this worker away" in log and "enrolled as" not in log
        assert [owner["state"] for owner in owners_of(coordinator).values()] == [state]
        assert secrets_of(volunteer) == [secret] and secret.read_text() == saved


def test_an_account_can_be_read_many_times_in_a_row(coordinator, public, volunteer):
    volunteer.run(*once(public, "ann"))
    for _ in range(9):
        volunteer.run("account", "--join", public)


def test_mistakes_are_named_and_leave_no_secret(coordinator, public, volunteer):
    assert "--owner NAME" in volunteer.refuses("work", "--join", public)
    assert "is empty" in volunteer.refuses("work", "--join-file", "/dev/null")
    assert "only with a public" in volunteer.refuses(*once(coordinator.invite("bob"), "bob"))
    for name in (" ", "a\tb", "x" * 129):
        assert "--owner: a name is" in volunteer.refuses(*once(public, name))
    assert not volunteer.data.exists()
    assert "kept for `search`" in volunteer.refuses(*once(public, "Local"))
    assert not secrets_of(volunteer)
    for name in ("../ann", "=1+1"):
        volunteer.run(*once(public, name))
    assert set(owners_of(coordinator)) == {"bob", "../ann", "=1+1"}
    assert "2 owners are saved" in volunteer.refuses("work", "--join", public)


def test_an_outage_and_the_daily_limit_are_waited_out(coordinator, public, volunteer, new_machine):
    coordinator.machine.run("enrolment", "open", "--per-day", 1)
    new_machine("first").run(*once(public, "bob"))
    coordinator.process.stop()
    worker = volunteer.start(*once(public, "Ann"))
    worker.await_log("cannot reach .* will keep trying")
    worker.kill()
    (secret,) = secrets_of(volunteer)
    saved = secret.read_text()

    coordinator.start()
    worker = volunteer.start("work", "--join", public, "--exit-when-idle")
    worker.await_log("limit of 1 enrolments a day.* will keep trying")
    coordinator.machine.run("enrolment", "open", "--per-day", 2)
    worker.wait()
    assert "Ann" in owners_of(coordinator) and secret.read_text() == saved


def test_workers_shows_a_pause_and_one_row_across_restarts(coordinator, public, volunteer):
    def states():
        return [worker["state"] for worker in coordinator.machine.json("workers")["workers"]]

    coordinator.submit("collatz", "--to", "1e9", "--engine", "exhaustive")
    work = ["work", "--join", public, "--owner", "ann"]
    worker = volunteer.start(*work)
    worker.await_log("waiting for work: campaign 1 carries no witnesses")
    eventually(lambda: "no witnesses" in volunteer.run("local", "status").stdout, "the reason")
    volunteer.run("local", "pause")
    eventually(lambda: states() == ["paused"], "the pause")
    worker.kill()

    worker = volunteer.start(*work)
    worker.await_log("waiting for work")
    assert states() == ["idle"]
    coordinator.machine.run("approve", "ann")
    worker.await_log("has approved ann")
    worker.stop()
    assert states() == ["gone"]


def test_two_like_workers_keep_a_row_each_across_restarts(coordinator, public, volunteer):
    def start():
        worker = volunteer.start("work", "--join", public, "--owner", "ann")
        worker.await_log("waiting for work")
        return worker

    first, second = start(), start()
    first.kill()
    first = start()
    rows = coordinator.machine.json("workers")["workers"]
    assert [(row["id"], row["state"]) for row in rows] == [(3, "idle"), (2, "idle")]
    for worker in (first, second):
        worker.stop()
    assert "is back" not in coordinator.machine.run("events").stdout
    assert not list(volunteer.data.glob("seats/*"))
