"""The quickest plan as its users meet it: dry runs, and a search with no end."""

import json
from urllib.request import urlopen

from harness import check_evidence, delays_of, eventually, published_records, query, rows_of
from test_census import csv_of, published_classes

FIRST_STAGE = 2**36


def test_a_dry_run_gives_the_plan_and_its_time_and_changes_nothing(machine):
    plan = machine.json("search", "--find", "class", "--to", "1e16", "--dry-run")
    assert [(s["engine"], s["from"], s["to"]) for s in plan["stages"]] == [
        ("census", "1", str(10**16))
    ]
    assert plan["assumes"] == "nothing" and plan["timed_for"] == "this machine"
    assert plan["seconds"] > machine.json("search", "--to", "1e12", "--dry-run")["seconds"] > 0
    assert not machine.data.exists()

    machine.run("search", "--to", "1e6")
    before = query(machine.data, "SELECT * FROM campaigns")
    assert "the ledger has the answer" in machine.run("search", "--to", 1000, "--dry-run").stdout
    assert "census" in machine.run("submit", "collatz", "--to", "2^80", "--dry-run").stdout
    assert query(machine.data, "SELECT * FROM campaigns") == before


def test_a_far_start_takes_a_census_from_1_unless_its_range_is_short(machine):
    def first_stage(*options):
        plan = machine.json("submit", "collatz", "--from", "46.5e18", *options, "--dry-run")
        return plan["stages"][0]["engine"], plan["stages"][0]["from"], plan["assumes"] == "nothing"

    assert first_stage() == ("census", "1", True)
    assert first_stage("--to", "1e20") == ("census", "1", True)
    assert first_stage("--to", "46.6e18") == ("bounded", str(465 * 10**17), False)
    assert first_stage("--engine", "bounded") == ("bounded", str(465 * 10**17), False)


def test_a_search_with_no_end_goes_on_in_stages_as_one_campaign(coordinator):
    machine = coordinator.machine
    coordinator.submit("collatz", "--find", "class")
    worker = machine.start("work", "--join", coordinator.invite("ann", "--trusted"))
    eventually(lambda: int(coordinator.campaign()["verified_to"]) >= FIRST_STAGE, "the first stage")

    def timed_second_stage():
        (campaign,) = machine.json("status")["campaigns"]
        stage = campaign["stage"]
        return stage and stage["number"] == 2 and stage["seconds_left"] and campaign

    campaign = eventually(timed_second_stage)
    assert campaign["stage"]["to"] == str(64 * FIRST_STAGE)
    ahead = published_records(64 * FIRST_STAGE, int(campaign["searched_to"]))
    assert campaign["next_candidate"]["n"] == str(ahead[0][0])
    assert campaign["next_candidate"]["seconds_left"] > 0
    assert "2, a census from 1 to" in machine.run("status").stdout
    with urlopen(f"{coordinator.url}/api/status") as page:
        assert json.load(page)["campaigns"][0]["stage"]["to"] == campaign["stage"]["to"]
    worker.stop()

    rows = rows_of(csv_of(machine, "records", "--find", "class"))
    verified = [int(row["n"]) for row in rows if row["status"] == "verified"]
    end = int(coordinator.campaign()["verified_to"])
    assert verified == [n for n, _, _ in published_classes(end)]
    machine.run("verify")


def test_a_stage_goes_through_records_evidence_and_import(machine, new_machine):
    machine.run("submit", "collatz", "--from", "1e6")
    machine.run("extend", 1, "--to", "1e8")
    found = csv_of(machine, "search", "--from", "1e6", "--to", "1e8")
    assert delays_of(found) == published_records(10**8, 10**6)
    assert query(machine.data, "SELECT id, stage_of FROM campaigns") == [(1, None), (2, 1)]
    b_file = machine.run("records", "--campaign", 1, "--format", "bfile").stdout
    assert b_file == "".join(f"{i} {row[0]}\n" for i, row in enumerate(published_records(10**8), 1))
    assert machine.json("search", "--from", "1e6", "--to", "1.01e8", "--dry-run")["campaign"] == 1

    machine.run("export", "evidence", "--campaign", 1)
    checked = check_evidence(machine.folder / "evidence")
    assert checked.returncode == 0, checked.stderr
    other = new_machine("other")
    other.run("import", machine.folder / "evidence", "--trusted")
    assert delays_of(csv_of(other, "records")) == published_records(10**8)
