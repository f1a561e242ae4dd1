"""A census's walk on devices: timed, leased, interrupted and repeated."""

import json

from harness import change_ledger, check_evidence, delays_of, eventually, query
from test_census import csv_of, published_classes
from test_census_evidence import wide
from test_failing_devices import failing

WALK_LEASES = "SELECT l.state FROM leases l JOIN blocks b ON b.id = l.block WHERE b.is_walk"


def test_bench_times_the_walk_and_gives_no_figure_for_a_wrong_one(machine):
    run = machine.json("bench", "walk", "--to", "46.5e18", "--seconds", 0.2)
    assert run["unit"] == "forks/s" and run["verified"] and not run["ended"]
    assert run["forks_expected"] > 1e6 * run["seconds"] and run["rate"] > 0
    assert machine.json("bench", "walk", "--to", "1e8", "--seconds", 100)["ended"]
    wrong = failing("lose-rows", "Walk")
    assert "walk" in machine.refuses("bench", "walk", "--to", "1e8", status=1, env=wrong)
    assert "--to" in machine.refuses("bench", "walk", "--to", "2^81")
    assert not machine.data.exists()


def test_a_leased_walk_survives_kills_and_is_computed_twice(coordinator, new_machine):
    machine = coordinator.machine
    coordinator.submit("collatz", "--find", "class", "--to", "3e9", "--audit", 100)
    ann, bob = new_machine("ann"), new_machine("bob")
    join = coordinator.invite("ann")
    first = ann.start("work", "--join", join)
    eventually(lambda: coordinator.query(WALK_LEASES), "a lease of the walk")
    first.kill()
    coordinator.process.kill()
    coordinator.start()
    assert coordinator.campaign()["verified_to"] == "1"

    ann.start("work", "--join", join)
    bob.start("work", "--join", coordinator.invite("bob"))
    eventually(lambda: coordinator.campaign()["verified_to"] == str(3 * 10**9), "the audits")
    assert delays_of(csv_of(machine, "records", "--find", "class")) == published_classes(3 * 10**9)
    assert coordinator.campaign()["census"]["walk_computed_twice"] == 1
    assert coordinator.query("SELECT own_forks FROM censuses") == [(0,)]
    walks = [result for result in machine.json("results")["results"] if result["kind"] == "walk"]
    assert walks and all(walk["end_task"] is not None for walk in walks)
    machine.run("verify")
    machine.run("export", "evidence")
    verdict = check_evidence(machine.folder / "evidence").stdout
    assert "100.0% of the backward walk" in verdict and "done by 'ann', 'bob'" in verdict
    (campaign,) = json.loads((machine.folder / "evidence/manifest.json").read_text())["campaigns"]
    pairs = campaign["walk"]["owners"]
    assert all({pair["owner"], pair["second_owner"]} == {"ann", "bob"} for pair in pairs)
    tasks = "SELECT sum(end_task) FROM blocks WHERE is_walk AND NOT superseded"
    assert [(sum(pair["tasks"] for pair in pairs),)] == coordinator.query(tasks)
    new_machine("importer").run("import", machine.folder / "evidence")


def test_verify_repeats_a_whole_walk_and_finds_a_forged_record(machine):
    machine.run("search", "--find", "class", "--to", "1e10")
    assert machine.json("verify", "--walk")["forks_repeated"] > 0
    # The least start with a delay of 924, and the next.
    true, forged = wide(4072885191), wide(4111644527)
    change_ledger(
        machine.data,
        ";".join(
            f"UPDATE {table} SET n = {forged} WHERE n = {true}"
            for table in ("hits", "least_starts")
        ),
    )
    assert query(machine.data, f"SELECT delay FROM least_starts WHERE n = {forged}") == [(924,)]
    verdict = json.loads(machine.run("verify", "--walk", "--format", "json", status=1).stdout)
    assert not verdict["sound"] and "4072885191" in str(verdict["problems"])
