import re
import signal
import socket
import time

import pytest
from harness import Coordinator, eventually, published_records, rows_of
from test_failing_devices import failing


def start_busy_worker(coordinator, volunteer, *options):
    """A worker in the middle of a campaign that never ends."""
    coordinator.submit("collatz", "--from", "2^64", "--engine", "bounded")
    join = coordinator.invite("alice")
    worker = volunteer.start("work", "--join", join, "--log-level", "debug", *options)
    worker.await_log("leased: lease")
    return worker


def test_two_owners_search_and_audit_each_other(coordinator, new_machine):
    coordinator.submit("collatz", "--to", "1e7", "--audit", 100)
    for owner in ("alice", "bob"):
        join = {"HAILSTONE_JOIN": coordinator.invite(owner)}
        worker = new_machine(owner).run("work", "--exit-when-idle", env=join)
        assert re.search(f"owner {owner}, standing (new|confirmed), .* credit", worker.stderr)
        assert coordinator.campaign()["state"] == "done"
    assert coordinator.campaign()["verified_to"] == str(10**7)
    assert coordinator.records() == published_records(10**7)


def test_a_benchmark_runs_on_the_workers_that_take_its_kind(coordinator, volunteer):
    invitation = volunteer.folder / "invitation.txt"
    invitation.write_text(coordinator.invite("alice") + "\r\n")
    work = ["work", "--join-file", invitation, "--exit-when-idle", "--name"]
    coordinator.submit("radix-sort", "--n", 1000)
    volunteer.run(*work, "choosy", "--jobs", "remap,energy")
    volunteer.run(*work, "willing", "--jobs", "radix-sort")
    results = rows_of(coordinator.machine.run("results", "--format", "csv").stdout)
    assert [(row["worker"], row["verdict"]) for row in results] == [("willing", "correct")]


def test_work_past_the_memory_limit_is_declined_with_the_reason(coordinator, volunteer):
    coordinator.submit("radix-sort", "--n", "2^26")
    join = coordinator.invite("alice")
    limits = ["--jobs", "radix-sort", "--max-memory", "64M"]
    worker = volunteer.run("work", "--join", join, "--exit-when-idle", *limits)
    assert "declined radix-sort" in worker.stderr
    (result,) = rows_of(coordinator.machine.run("results", "--format", "csv").stdout)
    assert result["verdict"] == "declined" and "memory" in result["note"]


def test_sigterm_reports_and_hands_back(coordinator, volunteer):
    start_busy_worker(coordinator, volunteer).stop()
    assert coordinator.active_leases() == 0
    assert not [file for file in (volunteer.data / "spool").rglob("*") if file.is_file()]


def test_sigterm_does_not_wait_for_a_coordinator_that_hangs(coordinator, volunteer):
    worker = start_busy_worker(coordinator, volunteer)
    coordinator.process.popen.send_signal(signal.SIGSTOP)
    # The program gives itself under five seconds, and exits with 130 if it runs out of them.
    assert "wait in the spool" in worker.stop(status=0).stderr


def test_sigterm_does_not_wait_for_a_kernel_build(coordinator, volunteer):
    coordinator.submit("collatz")
    switch = volunteer.folder / "switch"
    switch.touch()
    endless_build = failing("hang-build") | {"FAILING_DRIVER_SWITCH": str(switch)}
    worker = volunteer.start("work", "--join", coordinator.invite("alice"), env=endless_build)
    eventually(lambda: not switch.exists(), "the build to hang")
    assert "has hung" not in worker.stop(status=0).stderr


def test_pauses_resumes_and_stops_on_signals(coordinator, volunteer):
    worker = start_busy_worker(coordinator, volunteer, "--duty", 50)
    worker.popen.send_signal(signal.SIGUSR1)
    worker.await_log("paused")
    eventually(lambda: coordinator.active_leases() == 0, "the hand-back")
    issued = coordinator.query("SELECT count(*) FROM leases")
    time.sleep(1)
    assert coordinator.query("SELECT count(*) FROM leases") == issued
    worker.popen.send_signal(signal.SIGUSR2)
    eventually(coordinator.active_leases, "new work")
    worker.stop(signal.SIGINT, status=130)


def test_max_time_ends_a_worker_that_never_reached_its_coordinator(coordinator, volunteer):
    join = coordinator.invite("alice")
    coordinator.process.stop()
    volunteer.run("work", "--join", join, "--max-time", "1s")
    volunteer.start("work", "--join", join).await_log("cannot reach .* refused; will keep trying")


def test_a_revoked_worker_stops_and_says_why(coordinator, volunteer):
    worker = start_busy_worker(coordinator, volunteer)
    coordinator.machine.run("revoke", "alice")
    assert "revoked" in worker.wait(status=1).stderr.splitlines()[-1]


def test_invitations_work_before_during_and_after_serve(machine, volunteer):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    before = machine.run("invite", "before", "--operator", "--advertise", f"127.0.0.1:{port}")
    assert "loopback" in before.stderr
    server = machine.start("serve", "--listen", f"127.0.0.1:{port}", "--http", "off")
    eventually((machine.data / "coordinator.lock").exists, "serve to claim the folder")
    during = machine.run("invite", "during", "--operator")
    server.stop()
    after = machine.run("invite", "after", "--operator")
    Coordinator(machine, port=port)
    remote = volunteer.run("invite", "remote", "--operator", "--join", after.stdout)
    for invitation in (before, during, after, remote):
        assert invitation.stdout.count("\n") == 1
        assert volunteer.json("status", "--join", invitation.stdout)["campaigns"] == []


def test_a_second_coordinator_is_refused(coordinator, machine, new_machine):
    same_folder = ["serve", "--listen", "127.0.0.1:0", "--http", "off"]
    assert "in use by another coordinator" in machine.refuses(*same_folder, status=1)
    same_port = ["serve", "--listen", f"127.0.0.1:{coordinator.port}", "--http", "off"]
    assert "in use" in new_machine("other").refuses(*same_port, status=1)


@pytest.mark.parametrize("remote", [False, True])
def test_a_restored_backup_keeps_its_work_and_its_join_strings(
    coordinator, volunteer, new_machine, remote
):
    join = coordinator.invite("alice", "--operator")
    coordinator.submit("collatz", "--to", "1e5")
    volunteer.run("work", "--join", join, "--exit-when-idle")
    backup = volunteer.folder / "backup"
    source, route = (volunteer, ["--join", join]) if remote else (coordinator.machine, [])
    backup.write_text("something else")
    assert "no earlier backup" in source.refuses("backup", backup, *route)
    backup.unlink()
    source.run("backup", backup, *route)
    assert backup.stat().st_mode & 0o077 == 0
    coordinator.process.kill()

    spare = new_machine("spare")
    spare.run("restore", backup)
    assert "exists" in spare.refuses("restore", backup, status=1)
    restored = Coordinator(spare, port=coordinator.port)
    assert restored.records() == published_records(10**5)
    spare.run("extend", 1, "--to", "1e6")
    volunteer.run("work", "--join", join, "--exit-when-idle")
    assert restored.records() == published_records(10**6)


def test_bad_options_are_named(machine):
    join = machine.run("invite", "alice", "--advertise", "127.0.0.1:1").stdout.strip()
    work = ["work", "--join", join]
    for arguments, cause in [
        (["work"], "--join"),
        (["work", "--join", join[:-9]], "cut short"),
        (["work", "--join-file", "missing"], "missing"),
        ([*work, "--duty", 0], "--duty"),
        ([*work, "--jobs", "collatz,mining"], "mining"),
        ([*work, "--name", "x" * 129], "--name"),
        ([*work, "--max-time", "soon"], "--max-time"),
        (["serve", "--listen", "7427"], "HOST:PORT"),
        (["serve", "--advertise", "0.0.0.0:7427"], "--advertise"),
        (["serve", "--lease-timeout", "0s"], "--lease-timeout"),
        (["serve", "--tls-key", "key.pem"], "--tls-certificate"),
        (["invite", ""], "name"),
    ]:
        error = machine.refuses(*arguments)
        assert cause in error and join.split("/")[5] not in error
