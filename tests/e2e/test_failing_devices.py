"""A driver that reports success while it drops, miscounts or miscomputes work, or mistimes it."""

import json
import re

import pytest
from harness import PROGRAM, delays_of, published_records

DRIVER = PROGRAM.parent / "tests" / "failing_device" / "libfailing_driver.so"

# Each range outlasts all the faults, since a failing device does little before it is found out.
SEARCHES = {"bounded": (10**9, 10**10), "exhaustive": (1, 10**8)}
FAULTS = [
    ("drop", "any", 1),
    ("drop", "any", 10),
    ("skip-groups", "Test", 1),
    ("no-fill", "any", 1),
    ("no-read", "any", 1),
    ("count", "any", 1),
    ("checksum", "any", 1),
    ("more-findings", "any", 1),
    ("misjump", "Test", 1),
]
FAULTS_BY_ENGINE = {
    "bounded": [("skip-groups", "SieveResidues", 1), ("no-write", "any", 1)],
    "exhaustive": [("cut-grid", "Sieve", 1)],
}


def failing(kind, target="any", every=1, after=0, below=0):
    assert DRIVER.exists(), "build the tests first"
    return {"LD_PRELOAD": str(DRIVER), "FAILING_DRIVER": f"{kind} {target} {every} {after} {below}"}


def faults_of(engine):
    faults = FAULTS + FAULTS_BY_ENGINE[engine]
    # They strike in mid-search. The self-test, which is on larger starts, would find them first.
    return [failing(*fault, after=4, below=2**40) for fault in faults]


def range_of(engine):
    start, end = SEARCHES[engine]
    return ["--from", start, "--to", end, "--engine", engine]


def records_of(engine):
    start, end = SEARCHES[engine]
    return published_records(end, start)


@pytest.mark.parametrize("engine", SEARCHES)
def test_a_search_fails_and_a_sound_device_then_gives_the_whole_answer(machine, engine):
    search = ["search", *range_of(engine), "--format", "csv"]
    for fault in faults_of(engine):
        # A rare fault may first strike in the self-test that clears a short lease.
        error = machine.refuses(*search, status=1, env=fault)
        assert "cannot work: the device " in error.replace("it failed its self-test: ", ""), fault
    assert delays_of(machine.run(*search).stdout) == records_of(engine)
    machine.run("verify")


@pytest.mark.parametrize("engine", SEARCHES)
def test_a_fleet_redoes_what_a_failing_worker_did(coordinator, volunteer, engine):
    coordinator.submit("collatz", *range_of(engine))
    work = ["work", "--join", coordinator.invite("ann", "--trusted"), "--exit-when-idle"]
    for fault in faults_of(engine):
        assert "cannot work: the device " in volunteer.refuses(*work, status=1, env=fault), fault
        assert coordinator.active_leases() == 0
    volunteer.run(*work)
    assert coordinator.records() == records_of(engine)
    coordinator.machine.run("verify")


def test_a_fault_that_begins_in_the_last_batch_leaves_nothing_verified(
    coordinator, volunteer, new_machine
):
    # So few starts give its own spot checks next to no chance.
    start = 10**9
    tiny = ["--from", start, "--to", start + 1000]
    fault = failing("misjump", "Test", below=2**40)
    alone = new_machine("alone")
    assert "cannot work" in alone.run("search", *tiny, status=1, env=fault).stderr
    coordinator.submit("collatz", *tiny)
    work = ["work", "--join", coordinator.invite("ann", "--trusted"), "--exit-when-idle"]
    assert "cannot work" in volunteer.run(*work, status=1, env=fault).stderr
    for ledger in (alone, coordinator.machine):
        assert ledger.json("status")["campaigns"][0]["verified_to"] == str(start)
    assert alone.json("search", *tiny)["complete"]


@pytest.mark.parametrize("engine", ["exhaustive", "bounded", "census"])
def test_a_search_self_tests_an_engine_before_it_uses_it(machine, engine):
    search = ["search", "--to", "1e8", "--engine", engine]
    # Only the exhaustive engine has no finishing kernel.
    fault = failing("drop", "Test" if engine == "exhaustive" else "Finish")
    assert "failed its self-test" in machine.run(*search, status=1, env=fault).stderr


@pytest.mark.parametrize("fault", [("drop", "Test"), ("misjump", "Test"), ("checksum",)])
def test_task_and_bench_print_no_answer(machine, fault):
    task = "task 0 3 --k 20 --task-size 14 --task-size-kernel2 28 --steps-max 520"
    for command in [task, "bench collatz --at 2^40 --seconds 0.1"]:
        run = machine.run(*command.split(), status=1, env=failing(*fault))
        assert run.stdout == ""
        assert re.search("^hailstone: the device ", run.stderr, re.MULTILINE)


def test_benchmarks_say_when_they_use_the_wall_clock(machine):
    for command in ["bench radix-sort --n 2^20", "bench collatz --at 2^40 --seconds 0.3"]:
        run = machine.run(*command.split(), "--format", "json", env=failing("constant-times"))
        assert "disagree with the wall clock" in run.stderr
        result = json.loads(run.stdout)
        assert result["verified"] and result.get("test_seconds", result["seconds"]) > 1e-5
