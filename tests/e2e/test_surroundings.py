"""Closed descriptors, signals and read-only ledgers cost no data and leave no files."""

import os
import shutil
import signal
import subprocess

import pytest
from harness import PROGRAM, Coordinator, Machine, eventually
from test_failing_devices import failing

SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGPIPE]


@pytest.mark.parametrize("closed", [[0], [1], [2], [0, 1, 2]])
def test_no_file_takes_the_place_of_a_closed_descriptor(machine, closed):
    machine.launcher = ["sh", "-c", 'exec "$0" "$@" ' + " ".join(f"{n}>&-" for n in closed)]
    serve = machine.start("serve", "--listen", "127.0.0.1:0", "--http", "off")
    eventually((machine.data / "serve.lock").exists)
    for number in closed:
        assert os.readlink(f"/proc/{serve.popen.pid}/fd/{number}") == "/dev/null"
    serve.stop()
    # Results that reach nobody are a failure.
    machine.run("submit", "collatz", "--to", "1e6", status=1 if 1 in closed else 0)
    assert all(lock.stat().st_size == 0 for lock in machine.data.rglob("*lock"))
    machine.launcher = []
    assert machine.json("verify")["sound"]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """A coordinator with something to copy or export, and a backup of it."""
    machine = Machine(tmp_path_factory.mktemp("served"))
    try:
        machine.run("search", "--to", 100)
        coordinator = Coordinator(machine)
        coordinator.join = coordinator.invite("me", "--operator")
        machine.run("backup", "whole")
        yield coordinator
    finally:
        machine.close()


def holding(switch):
    """While `switch` exists, a command stops short of putting a finished temporary in its place."""
    return failing("hold-drafts") | {"FAILING_DRIVER_SWITCH": str(switch)}


def start_in(desk, machine, served, line, held_by=None):
    """Runs a command whose output and temporary files all go to the folder `desk`."""
    words = line.format(desk=desk, join=served.join, home=served.machine.folder).split()
    if held_by is None:
        return machine.start(*words, env={"TMPDIR": str(desk)})
    held_by.touch()
    process = machine.start(*words, env={"TMPDIR": str(desk)} | holding(held_by))
    process.await_log("holding its drafts")
    return process


@pytest.fixture
def desk(machine):
    (machine.folder / "desk").mkdir()
    return machine.folder / "desk"


@pytest.mark.parametrize(
    ("line", "temporaries"),
    [
        ("backup {desk}/copy --data {home}/data", 1),
        ("backup {desk}/copy --join {join}", 1),
        ("export {desk}/new/evidence --data {home}/data", 1),
        ("export {desk}/evidence --join {join}", 2),
    ],
)
def test_an_interrupted_command_leaves_nothing(machine, served, desk, line, temporaries):
    for number in [*SIGNALS, signal.SIGKILL]:
        eventually(lambda: not list(served.machine.data.glob("*.tmp")), "the coordinator's copy")
        process = start_in(desk, machine, served, line, held_by=machine.folder / "switch")
        assert len(list(desk.glob("*.tmp"))) == temporaries
        process.stop(number, status=-number)
        assert len(list(desk.iterdir())) == (temporaries if number == signal.SIGKILL else 0)
    eventually(lambda: start_in(desk, machine, served, line).popen.wait() == 0, "a whole run")
    assert not list(desk.rglob("*.tmp"))


def test_a_living_commands_temporary_is_spared(machine, served, desk):
    switch = machine.folder / "switch"
    first = start_in(desk, machine, served, "backup {desk}/first --data {home}/data", switch)
    start_in(desk, machine, served, "backup {desk}/second --data {home}/data").wait()
    switch.unlink()
    first.wait()
    assert sorted(file.name for file in desk.iterdir()) == ["first", "second"]


def test_a_reader_that_has_gone_leaves_no_download(machine, served, desk):
    reader, writer = os.pipe()
    os.close(reader)
    command = [PROGRAM, "export", machine.folder / "evidence", "--join", served.join]
    settings = machine.environment() | {"TMPDIR": str(desk)}
    ended = subprocess.run(command, env=settings, stdout=writer, check=False)
    os.close(writer)
    assert ended.returncode == -signal.SIGPIPE and not list(desk.iterdir())


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_coordinator_keeps_no_copy_that_it_was_sending(machine, served, number):
    machine.run("restore", served.machine.folder / "whole")
    switch = machine.folder / "switch"
    machine.launcher = ["env", *(f"{name}={value}" for name, value in holding(switch).items())]
    coordinator = Coordinator(machine)
    machine.launcher = []
    join = coordinator.invite("me", "--operator")
    switch.touch()
    machine.start("backup", "copy", "--join", join)
    coordinator.process.await_log("holding its drafts")
    assert list(machine.data.glob("*.tmp"))
    coordinator.process.popen.send_signal(number)
    switch.unlink()
    coordinator.process.wait(status=-number if number == signal.SIGKILL else 0)
    if number == signal.SIGKILL:
        coordinator.start()
    assert not list(machine.data.glob("*.tmp"))


@pytest.fixture(scope="module")
def crashed(tmp_path_factory):
    """The folder of a killed coordinator, with a second campaign that only the log holds."""
    machine = Machine(tmp_path_factory.mktemp("crashed"))
    try:
        machine.run("search", "--to", 100)
        Coordinator(machine).submit("collatz", "--from", "2^64", "--engine", "bounded")
    finally:
        machine.close()
    return machine.data


def forbid_writing(machine, how):
    """In a user namespace that maps no user, even root is bound by a file's mode."""
    if how == "mount":
        script = 'mount --bind -o ro "$0" "$0" && exec "$@"'
        launcher = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, machine.data]
    else:
        launcher = ["unshare", "--user"]
        for path in [machine.data] if how == "folder" else machine.data.glob("ledger.sqlite*"):
            path.chmod(path.stat().st_mode & 0o555)
    if subprocess.run([*launcher, "true"], check=False).returncode != 0:
        pytest.skip("this system does not allow a user namespace")
    machine.launcher = launcher


@pytest.mark.parametrize("how", ["file", "folder", "mount"])
@pytest.mark.parametrize("beside", ["nothing", "log", "log and index"])
def test_a_read_only_ledger_is_read_whole(new_machine, crashed, how, beside):
    machine = new_machine("a ?%41 #name")
    shutil.copytree(crashed, machine.data)
    if beside == "log":
        (machine.data / "ledger.sqlite-shm").unlink()
    elif beside == "nothing":
        machine.run("status")
        assert not (machine.data / "ledger.sqlite-wal").exists()
    before = {file: file.read_bytes() for file in machine.data.glob("ledger*")}
    forbid_writing(machine, how)

    assert len(machine.json("status")["campaigns"]) == 2
    assert machine.json("records", "--campaign", 1)["records"][-1]["n"] == "97"
    assert machine.json("workers")["workers"] and machine.json("results")["results"]
    assert machine.json("verify")["sound"]
    assert machine.json("export", "evidence")["campaigns"] == 2
    machine.run("backup", "copy")
    assert {file: file.read_bytes() for file in machine.data.glob("ledger*")} == before
    (machine.folder / "copy").chmod(0o400)
    machine.run("restore", "copy", "--data", "restored")
    assert len(machine.json("status", "--data", "restored")["campaigns"]) == 2


def test_a_read_only_view_follows_a_coordinator_that_starts_later(machine, new_machine):
    machine.run("submit", "collatz", "--to", "1e6")
    watcher = new_machine("watcher")
    watcher.data = machine.data
    forbid_writing(watcher, "mount")
    watch = watcher.start("status", "--watch", "--interval", "50ms")
    eventually(lambda: "Campaign 1" in watch.stdout)
    Coordinator(machine).submit("collatz", "--from", "2^64", "--engine", "bounded")
    eventually(lambda: "Campaign 2" in watch.stdout)
