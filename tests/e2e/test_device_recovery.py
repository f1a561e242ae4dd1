"""A device that is lost, hangs, crashes, lacks memory or comes late is used once it works."""

import json
import os
import re
import signal
from pathlib import Path

import pytest
from harness import delays_of, eventually, published_records
from test_failing_devices import failing

PROGRESS = r"acknowledged: .*\[\d+, [1-9]"
HURRY = {"FAILING_DRIVER_HURRY": "1"}
AS_GPU = {"FAILING_DRIVER_GPU": "1"}
GPU_AND_CPU = {"FAILING_DRIVER_GPU": "first", "POCL_DEVICES": "pthread pthread"}
ONLY_POCL = {"OCL_ICD_VENDORS": "libpocl.so.2"}
SMALL_SEARCH = ["search", "--to", "1e6", "--engine", "exhaustive", "--format", "csv"]


@pytest.fixture
def switch(tmp_path):
    return tmp_path / "switch"


def switched(kind, switch, target="any"):
    return failing(kind, target) | {"FAILING_DRIVER_SWITCH": str(switch)}


def start_worker(coordinator, volunteer, *options, env):
    join = coordinator.invite("ann", "--trusted")
    return volunteer.start("work", "--join", join, "--log-level", "debug", *options, env=env)


def children_of(process):
    lists = Path(f"/proc/{process.popen.pid}/task").glob("*/children")
    return [int(word) for listed in lists for word in listed.read_text().split()]


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("lost", "OpenCL error -5"),
        ("crash", "the driver's process has ended: Segmentation fault"),
        ("hang-launch", "the driver has hung"),
        ("hang-kernel", "waiting for the device: the driver has hung"),
        ("hang-build", "building a program: the driver has hung"),
        ("freeze", "the driver's process has been frozen"),
    ],
)
def test_a_search_outlasts_a_fault_that_spoils_a_process(machine, switch, kind, words):
    switch.touch()
    search = machine.run(*SMALL_SEARCH, env=switched(kind, switch) | HURRY)
    assert re.search(f"device 0: .*{words}.*; trying again in 1 s", search.stderr), search.stderr
    assert delays_of(search.stdout) == published_records(10**6)


def test_a_lack_of_memory_in_mid_lease_is_waited_out(coordinator, volunteer, switch):
    coordinator.submit("collatz", "--from", "2^36", "--engine", "bounded")
    worker = start_worker(coordinator, volunteer, env=switched("no-memory", switch))
    worker.await_log(PROGRESS)
    switch.touch()
    worker.await_log("out of memory.*; trying again in 2 s")
    eventually(lambda: coordinator.active_leases() == 0)
    (row,) = volunteer.json("local", "status")["local"]
    assert row["state"] == "failing" and "out of memory" in row["reason"]
    switch.unlink()
    worker.await_log(f"(?s)works again.*{PROGRESS}")
    eventually(lambda: volunteer.json("local", "status")["local"][0]["state"] == "working")
    assert "declined" not in worker.stop().stderr
    coordinator.machine.run("verify")


@pytest.mark.parametrize(("kind", "words"), [("lost", "error -5"), ("no-memory", "out of memory")])
def test_a_benchmark_outlasts_a_fault_in_its_transform(coordinator, volunteer, switch, kind, words):
    coordinator.submit("energy", "--n", 64)
    switch.touch()
    options = ["--jobs", "energy", "--exit-when-idle"]
    env = switched(kind, switch, "VkFFT_main")
    worker = start_worker(coordinator, volunteer, *options, env=env)
    worker.await_log(f"VkFFT .*{words}.*; trying again")
    switch.unlink(missing_ok=True)
    assert "declined" not in worker.wait().stderr
    assert "correct" in [r["verdict"] for r in coordinator.machine.json("results")["results"]]


def test_a_hung_driver_holds_neither_the_other_device_nor_the_exit(coordinator, volunteer, switch):
    coordinator.submit("collatz", "--from", "2^36", "--engine", "bounded")
    switch.touch()
    two = switched("hang-launch", switch) | {"POCL_DEVICES": "pthread pthread"}
    worker = start_worker(coordinator, volunteer, "--device", "all", env=two)
    worker.await_log(PROGRESS)
    eventually(lambda: not switch.exists())
    children = children_of(worker)
    assert len(children) == 2
    # Service managers signal every process.
    for child in children:
        os.kill(child, signal.SIGTERM)
    assert "trying again" not in worker.stop().stderr
    assert coordinator.active_leases() == 0
    eventually(lambda: all(map(has_ended, children)))


def test_work_waits_for_a_late_gpu(coordinator, volunteer, switch):
    coordinator.submit("radix-sort", "--n", 1000)
    switch.touch()
    options = ["--device", "gpu", "--jobs", "radix-sort", "--exit-when-idle"]
    worker = start_worker(coordinator, volunteer, *options, env=switched("absent", switch) | AS_GPU)
    worker.await_log("waiting for a GPU")
    switch.unlink()
    assert "has appeared" in worker.wait().stderr
    assert coordinator.machine.json("results")["results"][0]["verdict"] == "correct"


@pytest.mark.parametrize(
    ("choice", "models"), [([], 1), (["--device", "0"], 1), (["--device", "0,1"], 2)]
)
def test_the_cpu_does_not_get_a_late_gpus_place(coordinator, volunteer, switch, choice, models):
    switch.touch()
    env = switched("first-absent", switch) | GPU_AND_CPU | ONLY_POCL
    worker = start_worker(coordinator, volunteer, "--wait-for-gpu", *choice, env=env)
    worker.await_log("waiting for a GPU")
    switch.unlink()
    worker.await_log("device 0: First GPU has appeared")
    log = worker.stop().stderr
    assert log.count("joins") == models, log


def test_an_index_says_that_it_took_the_cpu(coordinator, volunteer):
    work = ["work", "--join", coordinator.invite("ann"), "--max-time", "1ms", "--device"]
    late = failing("first-absent") | GPU_AND_CPU | ONLY_POCL
    assert re.search(
        "--device 0 is the CPU .*--wait-for-gpu", volunteer.run(*work, 0, env=late).stderr
    )
    assert "the last device is 0" in volunteer.refuses(*work, 1, env=late)
    assert "must be" in volunteer.refuses(*work, "fast", "--wait-for-gpu", env=late)
    present = failing("none") | GPU_AND_CPU | ONLY_POCL
    log = volunteer.run(*work, 1, "--wait-for-gpu", env=present).stderr
    assert "--device 1 is the CPU" in log and "joins" in log


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 0), (signal.SIGINT, 130)])
def test_a_hung_first_listing_does_not_spoil_a_stop(coordinator, volunteer, switch, number, status):
    switch.touch()
    worker = start_worker(coordinator, volunteer, env=switched("hang-listing", switch))
    eventually(lambda: not switch.exists())
    (lister,) = children_of(worker)
    worker.stop(number, status)
    eventually(lambda: has_ended(lister))


def test_a_hung_first_listing_does_not_outlast_max_time(coordinator, volunteer):
    worker = start_worker(coordinator, volunteer, "--max-time", "1ms", env=failing("hang-listing"))
    assert "has still not listed its devices" in worker.wait().stderr


def test_work_on_gpus_does_not_settle_on_the_cpu(coordinator, volunteer):
    options = ["--device", "gpu", "--max-time", "1500ms"]
    worker = start_worker(coordinator, volunteer, *options, env=ONLY_POCL).wait()
    assert "OpenCL offers no GPU" in worker.stderr
    assert coordinator.machine.json("workers")["workers"] == []


@pytest.mark.parametrize(
    ("kind", "command"), [("hang-listing", "devices"), ("hang-launch", "bench radix-sort --n 1000")]
)
def test_other_commands_report_a_hang(machine, kind, command):
    error = machine.refuses(*command.split(), status=1, env=failing(kind) | HURRY)
    assert "the driver has hung" in error


def test_work_groups_shrink_to_what_a_kernel_allows(machine):
    search = machine.run(*SMALL_SEARCH, "--log-level", "debug", env=failing("small-groups"))
    assert "work-groups of 16 at most, not 32" in search.stderr
    assert delays_of(search.stdout) == published_records(10**6)
    bench = ["bench", "radix-sort", "--n", 1000, "--format", "json"]
    assert json.loads(machine.run(*bench, env=failing("small-groups")).stdout)["verified"]


def test_an_unwritable_cache_is_named(machine, switch):
    switch.touch()  # Nothing can be made below a plain file, even by root.
    cache = {"POCL_CACHE_DIR": str(switch / "cache")}
    log = machine.run("devices", "--device", "cpu", status=1, env=cache).stderr
    assert f"cannot write its cache folder {switch}/cache" in log
    assert "install your GPU's driver" not in log
