"""HAILSTONE_KILLS=200 gives the long form of the first test; HAILSTONE_SEED varies it."""

import os
import random
import re
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest
from harness import Coordinator, eventually, published_records
from relay import Relay

PROGRESS = r"acknowledged: lease (\w+), tasks \[(\d+), ([1-9]\d*)\)"


def start_worker(machine, join, *options):
    return machine.start("work", "--join", join, "--log-level", "debug", *options)


def await_progress(worker):
    worker.await_log(PROGRESS, since=len(worker.stderr))


def assert_nothing_lost(coordinator, workers):
    """Lets the open-ended search pass all that was ever leased, then checks the books."""
    leased_to = max(int(hi) for (hi,) in coordinator.query("SELECT hi FROM v_blocks"))
    eventually(lambda: int(coordinator.campaign()["searched_to"]) >= leased_to, "the frontier")
    for worker in workers:
        worker.kill()
    acknowledged = [found for worker in workers for found in re.findall(PROGRESS, worker.stderr)]
    # A killed worker's lease that it had yet to clear is stored, but done again.
    stored = "SELECT public_id, max(next_task) FROM leases WHERE state <> 'void' OR uncleared"
    reported = dict(coordinator.query(f"{stored} GROUP BY 1"))
    assert acknowledged
    for lease, _, end_task in acknowledged:
        assert reported[lease] >= int(end_task)
    assert [r for r in coordinator.records() if r[0] < leased_to] == published_records(leased_to)
    coordinator.machine.run("verify")
    print(f"{len(acknowledged)} acknowledged reports kept; the records agree below {leased_to}")


def test_kills_lose_no_acknowledged_report(coordinator, new_machine):
    seed = int(os.environ.get("HAILSTONE_SEED", "1"))
    chance = random.Random(seed)
    coordinator.submit("collatz")
    hosts = [(new_machine(owner), coordinator.invite(owner)) for owner in ("alice", "bob")]
    workers = [start_worker(*host) for host in hosts]
    for _ in range(int(os.environ.get("HAILSTONE_KILLS", "10"))):
        if chance.random() < 0.5:
            await_progress(chance.choice(workers))
        time.sleep(chance.uniform(0, 0.4))
        victim = chance.randrange(3)
        if victim == len(workers):
            coordinator.process.kill()
            coordinator.start()
        else:
            assert workers[victim].popen.poll() is None, workers[victim].stderr
            workers[victim].kill()
            workers[victim] = start_worker(*hosts[victim])
    assert_nothing_lost(coordinator, [worker for host, _ in hosts for worker in host.processes])


def test_a_partition_and_a_silently_dropped_connection_are_outlasted(coordinator, volunteer):
    coordinator.submit("collatz")
    with Relay(coordinator.port) as relay:
        join = coordinator.invite("alice", "--advertise", f"127.0.0.1:{relay.port}")
        worker = start_worker(volunteer, join)
        await_progress(worker)

        relay.partitioned = True
        outage = worker.await_log("cannot reach the coordinator.*")[0]
        assert "certificate" not in outage
        eventually(lambda: coordinator.active_leases() == 0, "the leases to lapse")
        relay.partitioned = False
        await_progress(worker)

        connections = relay.connections
        relay.silence_open_connections()
        eventually(lambda: relay.connections > connections, "a new connection")
        await_progress(worker)
        assert_nothing_lost(coordinator, [worker])


def test_a_rebooted_worker_sends_its_spool_and_hands_back_first(machine, volunteer):
    coordinator = Coordinator(machine, "--lease-timeout", "1h")
    coordinator.submit("collatz", "--from", "2^50", "--engine", "bounded")
    join = coordinator.invite("alice")
    first = start_worker(volunteer, join)
    first.await_log("leased: lease")
    coordinator.process.kill()
    reported = "SELECT sum(next_task - first_task) FROM leases WHERE worker = 1"
    before = coordinator.query(reported)
    eventually(lambda: list(volunteer.data.glob("spool/*/*/*-??????????")), "a spooled report")
    first.kill()
    (next(volunteer.data.glob("spool/*/*/*-end")).parent / "emptied-by-a-power-cut").touch()

    coordinator.start()
    second = start_worker(volunteer, join)
    second.await_log("leased: lease")
    assert "set aside" in second.stderr
    assert coordinator.query(reported) > before
    assert not coordinator.query("SELECT 1 FROM leases WHERE worker = 1 AND state = 'active'")


def test_workers_that_share_a_folder_are_distinct_and_leave_each_other_alone(
    coordinator, volunteer
):
    coordinator.submit("collatz", "--from", "2^64", "--engine", "bounded")
    join = coordinator.invite("alice")
    workers = []
    for _ in range(2):
        workers.append(start_worker(volunteer, join))
        eventually(lambda: len(set(volunteer.data.glob("spool/*/*/"))) == len(workers), "a spool")
    assert coordinator.query("SELECT count(DISTINCT worker) FROM leases") == [(2,)]
    assert not any("adopted" in worker.stderr for worker in workers)


def test_changes_of_a_workers_clock_do_not_stop_it(coordinator, volunteer):
    offset = volunteer.folder / "offset"
    offset.write_text("-3650d")
    wrong_clock = {
        "LD_PRELOAD": str(next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"))),
        "FAKETIME_TIMESTAMP_FILE": str(offset),
        "FAKETIME_CACHE_DURATION": "0",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
    }
    coordinator.submit("collatz")
    join = coordinator.invite("alice")
    worker = volunteer.start("work", "--join", join, "--log-level", "debug", env=wrong_clock)
    for days in (-3650, 100, -100):
        offset.with_suffix(".new").write_text(f"{days:+}d")
        offset.with_suffix(".new").replace(offset)
        month = time.strftime("%Y-%m", time.localtime(time.time() + days * 86400))
        worker.await_log(f"{month}.*{PROGRESS}")
    assert_nothing_lost(coordinator, [worker])


class SmallDisk:
    """A machine whose data folder is a small file system, mounted in a namespace of its own."""

    def __init__(self, machine, holder):
        self.machine = machine
        machine.launcher = ["nsenter", "-t", str(holder.pid), "-U", "-m", "--preserve-credentials"]
        self._filler = Path(f"/proc/{holder.pid}/root{machine.data}/filler")

    def fill(self):
        with suppress(OSError), self._filler.open("ab", buffering=0) as filler:
            for _ in range(64):
                filler.write(bytes(1 << 20))

    def clear(self):
        self._filler.unlink()


@pytest.fixture
def small_disk(new_machine):
    machine = new_machine("cramped")
    machine.data.mkdir()
    script = 'mount -t tmpfs -o size=32m tmpfs "$0" && echo mounted && exec cat'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, machine.data]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if holder.stdout.readline() != b"mounted\n":
            pytest.skip("this system does not allow a mount namespace")
        yield SmallDisk(machine, holder)


def test_a_worker_with_a_full_disk_names_it_and_loses_nothing(coordinator, small_disk):
    coordinator.submit("collatz")
    small_disk.fill()
    worker = start_worker(small_disk.machine, coordinator.invite("alice"))
    worker.await_log(f"{small_disk.machine.data}.*disk is full")
    await_progress(worker)
    small_disk.clear()
    worker.await_log("the spool can be written again")
    assert_nothing_lost(coordinator, [worker])


def test_a_coordinator_with_a_full_disk_names_it_and_loses_nothing(small_disk, volunteer):
    coordinator = Coordinator(small_disk.machine, "--lease-timeout", "4s", "--lease-length", "2s")
    coordinator.submit("collatz")
    worker = start_worker(volunteer, coordinator.invite("alice"))
    await_progress(worker)
    small_disk.fill()
    coordinator.process.await_log(f"{small_disk.machine.data}.*full")
    worker.await_log("the coordinator's disk is full.*will keep trying")
    assert str(small_disk.machine.data) not in worker.stderr
    coordinator.await_trouble("disk is full")
    assert "disk is full" in coordinator.campaign()["holdup"]
    small_disk.clear()
    coordinator.await_recovery()
    await_progress(worker)
    assert_nothing_lost(coordinator, [worker])
