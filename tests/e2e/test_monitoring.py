"""The metrics, the terminal and a generated client, on one small live fleet."""

import json
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from harness import REPOSITORY, Coordinator, Machine, eventually, rows_of
from visitor import HOSTILE_NAME, SHOWN_NAME, text_at


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    """A finished search whose audits wait, and a benchmark that one of two devices declined."""
    machine = Machine(tmp_path_factory.mktemp("monitoring"))
    try:
        coordinator = Coordinator(machine)
        coordinator.submit("collatz", "--to", "1e6")
        coordinator.join = coordinator.invite("lab")
        work = ["work", "--join", coordinator.join, "--name"]
        machine.start(*work, HOSTILE_NAME)
        machine.start(*work, "small", "--jobs", "radix-sort", "--max-memory", "1M")
        eventually(lambda: machine.json("status")["live_workers"] == 2)
        coordinator.submit("radix-sort", "--n", "2^18", "--repeats", 1)
        eventually(lambda: all(c["state"] == "done" for c in machine.json("status")["campaigns"]))
        yield coordinator
    finally:
        machine.close()


def test_a_second_server_is_refused_the_port(fleet, machine):
    serve = ["serve", "--listen", "127.0.0.1:0", "--http", fleet.url.removeprefix("http://")]
    assert "in use" in machine.refuses(*serve, status=1)


def test_metrics_and_alert_rules_pass_promtool(fleet):
    metrics = text_at(fleet, "/metrics")
    subprocess.run(["promtool", "check", "metrics"], input=metrics, text=True, check=True)
    subprocess.run(
        ["promtool", "test", "rules", REPOSITORY / "tests/e2e/alerts_test.yml"], check=True
    )
    assert 'hailstone_campaign_searched_to{campaign="1",kind="collatz"} 1000000\n' in metrics
    assert f"name={json.dumps(SHOWN_NAME)}" in metrics
    served = set(re.findall(r"^hailstone_\w+", metrics, re.MULTILINE))
    rules = (REPOSITORY / "deploy/prometheus/alerts.yml").read_text()
    assert set(re.findall(r"hailstone_\w+", rules)) <= served
    manual = (REPOSITORY / "docs/monitoring.md").read_text()
    assert all(f"`{name.removeprefix('hailstone_')}`" in manual for name in served)


def test_a_workers_name_stays_text(fleet):
    machine = fleet.machine
    assert HOSTILE_NAME in [worker["name"] for worker in machine.json("workers")["workers"]]
    for command, column in [("workers", "name"), ("results", "worker")]:
        assert SHOWN_NAME in machine.run(command).stdout
        rows = rows_of(machine.run(command, "--format", "csv").stdout)
        assert "'" + SHOWN_NAME in [row[column] for row in rows]
    assert r"\x1b[2J\x0a\u202e" in machine.run("status", "--data", HOSTILE_NAME).stderr
    for process in machine.processes:
        assert not re.search("[\x1b\u202e]", process.stdout + process.stderr)


def test_results_show_declined_and_wrong_runs(fleet, machine):
    fast, declined = fleet.machine.json("results", "--campaign", 2)["results"]
    assert fast["relative"] == 1 and fast["digest"].startswith("0x")
    assert declined["verdict"] == "declined" and declined["rate"] is None and declined["note"]
    fleet.machine.run("backup", machine.folder / "copy")
    machine.run("restore", machine.folder / "copy")
    with closing(sqlite3.connect(machine.data / "ledger.sqlite")) as ledger, ledger:
        ledger.execute("UPDATE benchmark_runs SET verdict = 'wrong' WHERE rate > 0")
    assert re.search(r"keys/s +- +wrong", machine.run("results").stdout)


def test_the_b_file_stops_at_the_verified_frontier(fleet):
    assert {row["status"] for row in fleet.machine.json("records")["records"]} == {"candidate"}
    assert fleet.machine.run("records", "--format", "bfile").stdout == ""


def test_watch_follows_the_campaign_controls(machine):
    watch = machine.start("status", "--watch", "--interval", "50ms")
    for line, sight in [
        ("submit collatz --to 1e9", "no coordinator is running"),
        ("pause 1", "collatz, paused"),
        ("extend 1 --to 2^40", "to 2^40"),
        ("cancel 1", "collatz, cancelled"),
    ]:
        machine.run(*line.split())
        eventually(lambda sight=sight: sight in watch.stdout, sight)
    watch.stop(signal.SIGINT, status=130)


def test_a_client_generated_from_the_protocol_reads_status(fleet, tmp_path):
    sources = [path.relative_to(REPOSITORY) for path in (REPOSITORY / "proto").rglob("*.proto")]
    outputs = [f"--python_out={tmp_path}", f"--grpc_python_out={tmp_path}"]
    plugin = f"--plugin=protoc-gen-grpc_python={shutil.which('grpc_python_plugin')}"
    subprocess.run(["protoc", "-Iproto", plugin, *outputs, *sources], cwd=REPOSITORY, check=True)

    def client(join):
        settings = fleet.machine.environment() | {"HAILSTONE_JOIN": join, "PYTHONPATH": tmp_path}
        command = [sys.executable, REPOSITORY / "examples" / "status_client.py"]
        return subprocess.run(command, env=settings, capture_output=True, text=True, check=False)

    join = fleet.invite("monitor", "--read-only")
    assert client(join).stdout.startswith("1 collatz done 1000000\n")
    assert "PERMISSION_DENIED" in client(fleet.join).stderr
    assert fleet.machine.json("revoke", "monitor")["state"] == "revoked"
    assert "UNAUTHENTICATED" in client(join).stderr
