"""A worker gives the machine back when its volunteer wants it, however that is said."""

import configparser
import os
import pty
import re
import signal
import subprocess
import time

import pytest
from harness import PATIENCE_SECONDS, PROGRAM, REPOSITORY, eventually
from test_device_recovery import GPU_AND_CPU, HURRY, ONLY_POCL, children_of, switched
from test_failing_devices import DRIVER, failing


@pytest.fixture
def work(coordinator):
    """The arguments of a worker for a campaign that never ends."""
    coordinator.submit("collatz", "--from", "2^64", "--engine", "bounded")
    return ["work", "--join", coordinator.invite("alice"), "--duty", "30"]


def devices(volunteer):
    return volunteer.json("local", "status")["local"]


def await_state(volunteer, state):
    return eventually(lambda: [d for d in devices(volunteer) if d["state"] == state], state)[0]


@pytest.mark.parametrize("log", ["terminal", "pipe"])
def test_closing_the_log_hands_the_work_back(coordinator, volunteer, work, log):
    ours, theirs = pty.openpty() if log == "terminal" else os.pipe()
    launcher = ["setsid", "--ctty"] if log == "terminal" else []
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    with subprocess.Popen(
        [*launcher, PROGRAM, *work], env=volunteer.environment(), **streams
    ) as worker:
        try:
            os.close(theirs)
            eventually(coordinator.active_leases, "a lease")
            os.close(ours)
            assert worker.wait(PATIENCE_SECONDS) == 0
        finally:
            worker.kill()
    assert coordinator.active_leases() == 0
    assert coordinator.query("SELECT count(*) FROM leases WHERE ending = 'lapsed'") == [(0,)]


def test_a_worker_that_was_told_to_outlives_its_terminal_and_its_log(volunteer, work):
    volunteer.launcher = ["bash", "-c", 'trap "" HUP PIPE; exec "$0" "$@" 2> >(true)']
    worker = volunteer.start(*work)
    volunteer.launcher = []
    await_state(volunteer, "working")
    worker.popen.send_signal(signal.SIGHUP)
    volunteer.run("local", "pause")
    await_state(volunteer, "paused")
    worker.stop()


def test_local_asks_and_steers_the_workers_of_its_folder(coordinator, new_machine, work):
    volunteer = new_machine("a path too long for the address of a socket " * 3)
    assert devices(volunteer) == []
    assert "no worker runs on" in volunteer.refuses("local", "pause", status=1)
    crashed = volunteer.start(*work, "--name", "crashed", "--jobs", "remap")
    worker = volunteer.start(*work, "--name", "busy")
    rate = worker.await_log(r"device \d: (\S+) numbers/s on campaign 1, credit \S+ numbers")[1]
    assert float(rate) > 0
    row = eventually(lambda: [d for d in devices(volunteer) if d["numbers_per_second"]])[0]
    assert (row["name"], row["pid"], row["campaign"]) == ("busy", worker.popen.pid, 1)
    assert (row["state"], row["owner"]) == ("working", "alice")

    eventually(lambda: len(devices(volunteer)) == 2, "both workers")
    assert [d["state"] for d in volunteer.json("local", "pause")["local"]] == ["paused"] * 2
    eventually(lambda: coordinator.active_leases() == 0, "the hand-back")
    crashed.kill()
    assert "paused" not in volunteer.run("local", "resume").stdout
    eventually(coordinator.active_leases, "new work")
    worker.stop()
    volunteer.run(*work, "--max-time", "1ms")
    assert not list((volunteer.data / "local").iterdir())


def test_local_steers_only_the_devices_that_it_is_given(coordinator, volunteer):
    work = ["work", "--join", coordinator.invite("alice"), "--jobs", "remap", "--device", "all"]
    worker = volunteer.start(*work, env=failing("none") | GPU_AND_CPU | ONLY_POCL)
    eventually(lambda: len(devices(volunteer)) == 2, "both devices")

    def paused_after(*order):
        volunteer.run("local", *order)
        return [d["device"] for d in devices(volunteer) if d["state"] == "paused"]

    assert paused_after("pause", "--device", 1) == ["device 1"]
    (process,) = eventually(lambda: len(left := children_of(worker)) == 1 and left, "a release")
    assert paused_after("resume", "--device", "gpu") == ["device 1"]
    assert children_of(worker) == [process]
    assert paused_after("pause") == ["device 0", "device 1"]
    assert paused_after("resume", "--device", "cpu") == ["device 0"]
    assert len(volunteer.json("local", "status", "--device", 0)["local"]) == 1
    assert "has device 2" in volunteer.refuses("local", "pause", "--device", "0,2", status=1)


@pytest.mark.parametrize("command", ["pause 1", "workers", "account", "serve", "hunt --to 9"])
def test_a_command_that_uses_no_device_takes_none(machine, command):
    assert "uses no device" in machine.refuses(*command.split(), "--device", 0)


@pytest.mark.parametrize("locks", ["no-locks", "unseen-locks"])
def test_workers_share_a_home_without_working_locks(coordinator, volunteer, locks):
    coordinator.submit("collatz", "--from", "2^64", "--engine", "bounded")
    public = coordinator.invite("--public")
    work = ["work", "--join", public, "--owner", "alice", "--duty", "30"]
    workers = [volunteer.start(*work, env=failing(locks)) for _ in range(2)]
    eventually(lambda: any("enrolled as" in worker.stderr for worker in workers), "the enrolment")
    eventually(lambda: coordinator.machine.json("status")["live_workers"] == 2, "both workers")
    coordinator.machine.run("approve", "alice")
    eventually(lambda: list(volunteer.data.glob("spool/*/*/*-end")), "a spooled lease")
    late = volunteer.start(*work, "--jobs", "remap", env=failing(locks))
    await_state(volunteer, "idle")
    assert len(devices(volunteer)) == 3
    assert "adopted" not in late.stop().stderr
    search = ["search", "--to", 100]
    assert "without locks" in volunteer.refuses(*search, status=1, env=failing(locks))


def test_rests_outside_its_hours_by_the_local_clock(coordinator, volunteer, work):
    hour = time.gmtime().tm_hour
    hours = ["--hours", f"{(hour + 5) % 24}-{(hour + 8) % 24}"]
    resting = volunteer.start(*work, *hours, env={"TZ": "UTC0"})
    assert "outside the hours" in await_state(volunteer, "resting")["reason"]
    assert volunteer.json("local", "resume")["local"][0]["state"] == "resting"
    eventually(lambda: not children_of(resting), "the end of the process that listed the devices")
    resting.stop()
    assert coordinator.query("SELECT count(*) FROM leases") == [(0,)]
    volunteer.start(*work, *hours, env={"TZ": "EAST-6"})
    await_state(volunteer, "working")


def test_rests_on_battery(coordinator, volunteer, work):
    battery = volunteer.folder / "class" / "power_supply" / "BAT0"
    battery.mkdir(parents=True)
    (battery / "type").write_text("Battery\n")
    (battery / "status").write_text("Discharging\n")
    script = 'mount --bind "$0" /sys/class && exec "$@"'
    launcher = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, battery.parents[1]]
    if subprocess.run([*launcher, "true"], check=False).returncode != 0:
        pytest.skip("this system does not allow a user namespace")
    volunteer.launcher = launcher
    volunteer.start(*work, "--rest-on-battery")
    assert "on battery" in await_state(volunteer, "resting")["reason"]
    (battery / "status").write_text("Charging\n")
    eventually(coordinator.active_leases, "work")


@pytest.fixture
def nvml(volunteer):
    """Settings under which the failing driver is NVIDIA's management library too."""
    (volunteer.folder / "libnvidia-ml.so.1").symlink_to(DRIVER)
    return failing("none") | {"LD_LIBRARY_PATH": str(volunteer.folder)}


def test_rests_while_another_program_uses_the_gpu(coordinator, volunteer, work, nvml):
    worker = volunteer.start(*work, "--rest-when-gpu-busy", env=nvml)
    worker.await_log("cannot see who uses an NVIDIA GPU: for GPU 0")
    await_state(volunteer, "working")
    (volunteer.folder / "rival").write_text(str(os.getpid()))
    assert "another program" in await_state(volunteer, "resting")["reason"]
    eventually(lambda: coordinator.active_leases() == 0, "the hand-back")


def test_a_hung_nvml_holds_nothing_up_and_is_asked_again(coordinator, volunteer, nvml):
    work = [
        "work",
        "--join",
        coordinator.invite("alice"),
        "--jobs",
        "remap",
        "--rest-when-gpu-busy",
    ]
    worker = volunteer.start(*work, env=nvml | failing("hang-nvml"))
    await_state(volunteer, "idle")
    worker.stop()

    switch = volunteer.folder / "switch"
    switch.touch()
    (volunteer.folder / "rival").write_text(str(os.getpid()))
    worker = volunteer.start(*work, env=nvml | switched("hang-nvml", switch) | HURRY)
    worker.await_log("(?s)cannot see who uses the GPUs: .*the driver has hung.*another program")


def unit_of(folder):
    """The unit's settings, and the options that it gives besides the join string."""
    unit = configparser.ConfigParser(strict=False, interpolation=None)
    unit.read(REPOSITORY / "deploy" / folder / "hailstone-worker.service")
    service = unit["Service"]
    return service, re.search(r"work --join-file \S+ (.*)", service["ExecStart"])[1].split()


def choose_cpu(volunteer):
    (volunteer.folder / "hailstone").mkdir()
    (volunteer.folder / "hailstone" / "config.toml").write_text('[work]\ndevice = "cpu"\n')


@pytest.mark.parametrize("folder", ["systemd", "systemd-user"])
def test_a_unit_waits_for_a_gpu_unless_the_cpu_is_configured(coordinator, volunteer, folder):
    work = ["work", "--join", coordinator.invite("alice"), *unit_of(folder)[1]]
    waiting = volunteer.start(*work, env=ONLY_POCL)
    waiting.await_log('(?s)waiting for a GPU.*device = "cpu"')
    assert "joins" not in waiting.stop().stderr
    choose_cpu(volunteer)
    volunteer.start(*work, env=ONLY_POCL).await_log("joins")


@pytest.mark.parametrize("folder", ["systemd", "systemd-user"])
def test_a_unit_lets_nvidias_driver_run_its_setuid_helper(folder):
    # These set the process's no_new_privs flag, or hide the cards or the modules: systemd.exec(5).
    barred = re.compile(
        "NoNewPrivileges|DynamicUser|SystemCall|Restrict|Private(Devices|Users)|LockPersonality"
        "|MemoryDeny|Protect(Kernel|Clock|Hostname)|CapabilityBoundingSet",
        re.IGNORECASE,
    )
    assert not [setting for setting in unit_of(folder)[0] if barred.match(setting)]


@pytest.mark.parametrize("folder", ["systemd", "systemd-user"])
def test_a_unit_lets_a_revoked_worker_lie(coordinator, volunteer, folder):
    service, options = unit_of(folder)
    choose_cpu(volunteer)
    join = coordinator.invite("alice")
    coordinator.machine.run("revoke", "alice")
    worker = volunteer.start("work", "--join", join, *options)
    status = worker.popen.wait(PATIENCE_SECONDS)
    assert "turned this worker away" in worker.stderr
    assert str(status) in service["RestartPreventExitStatus"].split()


def test_a_slurm_job_waits_for_its_gpu_unless_the_cpu_is_configured(coordinator, volunteer):
    (volunteer.folder / "join").write_text(coordinator.invite("alice"))
    job = {"HAILSTONE_PROGRAM": str(PROGRAM)}
    script = ["bash", REPOSITORY / "deploy/slurm/hailstone.sbatch", volunteer.folder / "join"]

    def log():
        settings = volunteer.environment() | job | ONLY_POCL
        command = [*script, "--max-time", "1ms"]
        return subprocess.run(command, env=settings, capture_output=True, check=True).stderr

    assert b"waiting for a GPU" in log()
    choose_cpu(volunteer)
    assert b"joins" in log()


def test_a_search_keeps_its_duty(machine):
    assert "--duty: must be from 1 to 100" in machine.refuses("search", "--to", 100, "--duty", 0)
    search = ["search", "--to", "1e7", "--engine", "exhaustive", "--duty", 10]
    assert machine.json(*search)["records"][-1]["n"] == "8400511"
    leases = machine.json("results")["results"]
    # A lower bound, which no load can break. The last launch earns no rest.
    assert sum(r["seconds"] for r in leases) > 4 * sum(r["test_seconds"] for r in leases) > 0
