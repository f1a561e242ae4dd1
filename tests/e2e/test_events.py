"""What the operator is told: in `events`, in the log, through --on-event and in the metrics."""

import json

import pytest
from harness import Coordinator, eventually
from test_owners import NAME, page

# The record after the last published one.
RECORD = 46645791847966786687


@pytest.fixture
def hook(machine):
    """Appends its input to `told`, but waits while `hold` exists and fails while `fail` does."""
    path = machine.folder / "a $hook; file"
    path.write_text(
        "#!/bin/sh\ntouch began\nwhile [ -e hold ]; do sleep 0.05; done\n"
        "[ ! -e fail ] && cat >> told\n"
    )
    path.chmod(0o700)
    (machine.folder / "told").touch()
    return path


def told(machine):
    lines = (machine.folder / "told").read_text().splitlines(keepends=True)
    return [json.loads(line) for line in lines if line.endswith("\n")]


def test_a_record_is_announced_everywhere(machine, volunteer, hook):
    coordinator = Coordinator(machine, "--on-event", hook)
    coordinator.submit("collatz", "--from", RECORD - 2**20, "--to", RECORD + 2**20)
    join = coordinator.invite(NAME, "--trusted")
    worker = volunteer.run("work", "--join", join, "--exit-when-idle")

    [record] = machine.json("events", "--kind", "record")["events"]
    assert f"{RECORD} has a delay of 2480" in record["message"] and record["owner"] == NAME
    assert f"{RECORD} has a delay of 2480" in worker.stderr
    coordinator.process.await_log(f"{RECORD} has a delay of 2480")
    eventually(lambda: "hailstone_new_records 1" in page(coordinator, "metrics"))
    events = machine.json("events")["events"]
    assert {"campaign", "join", "record", "departure"} <= {event["kind"] for event in events}
    notable = [event for event in events if event["kind"] not in ("join", "departure")]
    eventually(lambda: told(machine) == notable)
    assert machine.json("events", "--after", events[-2]["id"])["events"] == events[-1:]


def test_the_published_records_are_no_news(machine):
    assert "new record" not in machine.run("search", "--to", "1e6").stderr
    assert machine.json("events", "--kind", "record")["events"] == []
    window = ("--from", RECORD - 2**20, "--to", RECORD + 2**20)
    assert "new record" in machine.run("search", *window).stderr


def test_a_slow_or_failing_program_holds_nothing_up_and_a_restart_loses_nothing(machine, hook):
    coordinator = Coordinator(machine, "--on-event", hook)
    (machine.folder / "fail").touch()
    coordinator.submit("collatz", "--to", "1e6")
    coordinator.process.await_log("--on-event failed for event 1: exit status 1")
    (machine.folder / "fail").rename(machine.folder / "hold")
    (machine.folder / "began").unlink()
    machine.run("pause", 1, "--join", coordinator.invite("me", "--operator"))
    eventually((machine.folder / "began").exists)
    coordinator.process.stop()

    machine.run("cancel", 1)
    (machine.folder / "hold").unlink()
    coordinator.start()
    eventually(lambda: told(machine) == machine.json("events", "--after", 1)["events"])
    assert len(told(machine)) >= 2
