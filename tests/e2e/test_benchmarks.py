import json
import signal

import pytest
from harness import eventually, rows_of
from test_failing_devices import failing

SORT_DIGEST = "0x7AEC0B6C3476A14C"
REMAP_DIGEST = "0x476D685AB5F3FEC3"


@pytest.mark.parametrize(
    ("options", "digest"),
    [
        ("radix-sort --n 1e3", SORT_DIGEST),
        ("remap --n 1000 --variant gpu-hash", REMAP_DIGEST),
        ("tree-search --queries 500 --branching 10,10,10", "0xA9B039619506E140"),
    ],
)
def test_bench_prints_the_known_digest(machine, options, digest):
    result = machine.json("bench", *options.split(), "--repeats", 1)
    assert (result["verified"], result["digest"]) == (True, digest)
    assert result["rate"] > 0 and result["seconds"] > 0
    assert not machine.data.exists()


def test_bench_prints_the_known_energy(machine):
    result = machine.json("bench", "energy", "--n", 64, "--precision", "fp64", "--epsilon", 0.1)
    assert result["verified"] and result["energy"] == pytest.approx(13.3679331195166, rel=1e-12)


@pytest.mark.parametrize("unit", ["1/4", "0.25", "2.50e-1", "2^-2"])
def test_a_unit_may_be_written_in_any_exact_way(machine, unit):
    result = machine.json("bench", "remap", "--n", 1000, "--origin", -7, "--unit", unit)
    assert "origin=-7 unit=2^-2 " in result["parameters"] and result["digest"] == REMAP_DIGEST


def test_a_sweep_runs_each_variant_at_each_size(machine):
    sweep = machine.json("bench", "radix-sort", "--n", 1000, "--sweep")
    assert sweep["verified"]
    assert {run["parameters"] for run in sweep["runs"]} == {
        f"n={n} seed=1 variant={name}" for n in (3, 62, 1000) for name in ("tuned", "portable")
    }


@pytest.mark.parametrize("verb", ["bench", "submit"])
@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("radix-sort --n 2^40", "n must be"),
        ("radix-sort --n 1.5", "--n"),
        ("radix-sort --repeats 0", "--repeats"),
        ("radix-sort --variant bogo", "variant"),
        ("remap --unit 3", "--unit"),
        ("remap --unit -4", "--unit"),
        ("remap --unit 0.25000000000000000001", "--unit"),
        ("remap --origin 2^53", "origin"),
        ("tree-search --branching 10,,10", "--branching"),
        ("tree-search --dimension 2049", "dimension"),
        ("energy --n 100 --sweep", "power of two"),
    ],
)
def test_bad_parameters_are_refused_by_name(machine, verb, options, cause):
    assert cause in machine.refuses(verb, *options.split())
    assert not machine.data.exists()


def test_bench_all_sets_every_job_beside_an_h200(machine):
    result = machine.json("bench", "all", "--device", "cpu")
    assert result["verified"] and not machine.data.exists()
    assert {run["kind"]: run["h200_parameters"].split()[0] for run in result["runs"]} == {
        "collatz": "at=2^64",
        "radix-sort": f"n={2**28}",
        "remap": f"n={2**24}",
        "tree-search": f"queries={2**20}",
        "energy": "n=4096",
    }
    for run in result["runs"]:
        assert run["verified"] and run["rate"] > 0
        assert run["ratio"] == pytest.approx(run["rate"] / run["h200_rate"])
        assert run["shrunk"] == ("but the H200 had" in run["note"]) == (run["kind"] != "collatz")


def test_bench_all_fails_for_a_wrong_answer_but_not_for_a_job_that_cannot_run(machine):
    command = ["bench", "all", "--device", "cpu", "--format", "json"]
    declined = json.loads(machine.run(*command, env=failing("no-memory")).stdout)["runs"]
    assert len(declined) == 5
    for run in declined:
        assert (run["verified"], run["rate"]) == (None, None) and "memory" in run["note"]
    wrong = json.loads(machine.run(*command, status=1, env=failing("drop")).stdout)
    assert [(run["verified"], run["ratio"]) for run in wrong["runs"]] == [(False, None)] * 5
    assert not wrong["verified"]


def test_bench_can_be_interrupted(machine):
    for_minutes = ["--n", "2^15", "--variant", "host-brute-force", "--repeats", 1000]
    bench = machine.start("bench", "remap", *for_minutes)
    bench.await_log("Timing")
    assert bench.stop(signal.SIGINT, status=130).stdout == ""


def test_devices_tests_each_device_or_says_what_to_install(machine):
    assert {device["self_test"] for device in machine.json("devices")["devices"]} == {"passed"}
    no_drivers = {"OCL_ICD_VENDORS": str(machine.folder), "OCL_ICD_FILENAMES": ""}
    assert "pocl-opencl-icd" in machine.refuses("devices", status=1, env=no_drivers)


def test_a_sweep_goes_ahead_of_a_search_on_the_devices_that_match(coordinator, volunteer):
    coordinator.submit("collatz", "--from", "2^50", "--engine", "bounded")
    worker = volunteer.start("work", "--join", coordinator.invite("alice"), "--name", "Rack-7")

    def tasks_done():
        return coordinator.query("SELECT total(next_task - first_task) FROM leases")[0][0]

    eventually(tasks_done)
    elsewhere = coordinator.submit("radix-sort", "--n", 1000, "--filter", "rack-8")
    sweep = coordinator.submit("radix-sort", "--n", 1000, "--sweep", "--filter", "rack-7")
    eventually(lambda: coordinator.campaign(sweep)["state"] == "done")
    done_by_then = tasks_done()
    eventually(lambda: tasks_done() > done_by_then, "the search to go on")
    worker.stop()

    results = rows_of(coordinator.machine.run("results", "--format", "csv").stdout)
    assert [row["verdict"] for row in results if row["campaign"] == str(sweep)] == ["correct"] * 6
    assert not [row for row in results if row["campaign"] == str(elsewhere)]
    coordinator.machine.run("verify")
