"""A coordinator changes its address, and nobody needs a new invitation."""

from harness import Coordinator, eventually
from relay import Relay


def test_a_worker_follows_a_move_and_keeps_its_spool(coordinator, volunteer):
    def credit():
        return int(volunteer.json("account", "--join", join)["credit"])

    coordinator.submit("collatz", "--from", "2^64", "--engine", "bounded")
    new = f"127.0.0.1:{coordinator.port}"
    with Relay(coordinator.port) as old:
        join = coordinator.invite("ann", "--advertise", f"127.0.0.1:{old.port}")
        worker = volunteer.start("work", "--join", join)
        coordinator.machine.run("move", new)
        worker.await_log(f"will move to {new}")
        eventually(credit, "credit")
        assert "is now at" not in worker.stderr
    worker.await_log(f"is now at {new}")
    before = credit()
    eventually(lambda: credit() > before, "more credit")

    coordinator.process.stop()
    worker.await_log(f"cannot reach .*{new}.*:{old.port}.* will keep trying")
    assert "wait in the spool" in worker.stop().stderr
    coordinator.start()
    coordinator.machine.run("cancel", 1)
    assert f"joins {new}" in volunteer.run("work", "--join", join, "--exit-when-idle").stderr
    assert not [file for file in (volunteer.data / "spool").rglob("*") if file.is_file()]
    assert len(coordinator.machine.json("workers")["workers"]) == 1


def test_a_paused_worker_hears_of_a_move(coordinator, volunteer):
    join = coordinator.invite("ann")
    with Relay(coordinator.port) as new:
        worker = volunteer.start("work", "--join", join)
        worker.await_log("waiting for work")
        coordinator.machine.run("move", f"127.0.0.1:{new.port}")
        volunteer.run("local", "pause")
        worker.await_log("will move to")
        assert new.connections == 0


def test_an_address_can_be_given_but_only_the_same_coordinator_is_believed(
    coordinator, volunteer, new_machine
):
    with Relay(coordinator.port) as old:
        at_old = ["--advertise", f"127.0.0.1:{old.port}"]
        operator = coordinator.invite("me", "--operator", *at_old)
        public = coordinator.machine.run("invite", "--public", *at_old).stdout
    address = ["--address", f"127.0.0.1:{coordinator.port}"]
    assert "cannot reach" in volunteer.refuses("status", "--join", operator, status=1)
    volunteer.run("work", "--join", public, "--owner", "ann", "--exit-when-idle", *address)
    (worker,) = volunteer.json("workers", "--join", operator, *address)["workers"]
    assert worker["owner"] == "ann"

    other = ["--address", f"127.0.0.1:{Coordinator(new_machine('other')).port}"]
    assert "certificate" in volunteer.refuses("status", "--join", operator, *other, status=1)
    assert "needs a join string" in coordinator.machine.refuses("status", *address)
    assert "HOST:PORT" in volunteer.refuses("work", "--join", operator, "--address", "nowhere")
