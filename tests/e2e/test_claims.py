"""No output claims more than the ledger shows, whatever it was given or has lost."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from harness import check_evidence, delays_of, published_records, query, rows_of

FAR_LISTING = ["--from", "1e20", "--to", "1e20+2^22", "--min-delay", 850]


def alter(machine, sql):
    with closing(sqlite3.connect(machine.data / "ledger.sqlite")) as ledger:
        ledger.executescript(sql)


def table_of(machine, records):
    path = machine.folder / "table.txt"
    path.write_text("".join(f"{record[0]}\n" for record in records))
    return path


def exported(machine):
    machine.run("export", "evidence")
    return machine.folder / "evidence"


@pytest.mark.parametrize(
    ("records", "start", "lacked"),
    [
        ([(1,)], 100, 2),
        (published_records(2 * 10**9, 10**9), 2 * 10**9, 2),
        (published_records(2**70), 2**70, 2 * published_records(2**70)[-1][0]),
    ],
)
def test_an_assumption_that_a_known_start_refutes_is_refused(machine, records, start, lacked):
    table = ["--published", table_of(machine, records), "--published-to", start]
    error = machine.refuses("search", "--from", start, "--to", 2 * start, *table)
    assert f"it lacks {lacked}," in error
    assert not machine.data.exists()


def test_the_log_and_the_evidence_name_a_table_of_ones_own(machine):
    table = ["--published", table_of(machine, published_records(100)), "--published-to", 100]
    assert (
        "your own --published file"
        in machine.run("search", "--from", 100, "--to", 200, *table).stderr
    )
    assert "its user's own file" in check_evidence(exported(machine)).stdout


def test_a_ledger_that_was_poisoned_shows_no_false_record(machine):
    """The first release ran `search --from 100 --to 200` on a table of only the record 1."""
    machine.data.mkdir()
    alter(machine, (Path(__file__).parent / "released" / "042eef7" / "poisoned.sql").read_text())
    assert ("100",) in query(machine.data, "SELECT n FROM v_records")
    records = machine.run("records", "--format", "csv")
    assert "with fewer checks" in records.stderr
    shown = rows_of(records.stdout)
    assert [(row["n"], row["status"]) for row in shown] == [
        ("129", "candidate"),
        ("171", "candidate"),
    ]
    assert "it assumes lack 2" in machine.run("verify", status=1).stdout
    assert "it assumes lack 2" in check_evidence(exported(machine)).stderr

    found = machine.run("search", "--to", 300, "--format", "csv")
    assert delays_of(found.stdout) == published_records(300)
    assert "13 129" in machine.run("records", "--format", "bfile").stdout.splitlines()
    viewed = {int(n) for (n,) in query(machine.data, "SELECT n FROM v_records")}
    assert viewed == {record[0] for record in published_records(300)}


def test_honest_evidence_holds_where_paths_merge(machine):
    machine.run("search", "--from", "2^80", "--to", "2^80+2^24")
    machine.run("verify")
    run = check_evidence(exported(machine))
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize(
    ("question", "table"),
    [(FAR_LISTING, "hits"), (["--from", "2^64", "--to", "2^64+2^33"], "witnesses")],
)
@pytest.mark.parametrize("covers_tracks", [False, True])
def test_lost_findings_are_noticed(machine, question, table, covers_tracks):
    machine.run("search", *question)
    machine.run("verify")
    assert query(machine.data, f"SELECT count(*) > 0 FROM {table}") == [(1,)]
    alter(machine, f"DELETE FROM {table};" + "UPDATE leases SET findings = 0" * covers_tracks)
    assert "not sound" in machine.refuses("verify", status=1)
    assert "does not hold" in check_evidence(exported(machine)).stderr


def test_a_record_that_is_only_a_witness_is_noticed(machine):
    holder = 46_785_696_846_401_151
    machine.run("search", "--from", holder - 2**30, "--to", holder + 2**30)
    alter(
        machine,
        "DELETE FROM hits; DELETE FROM known_starts; UPDATE leases SET findings = "
        f"(SELECT count(*) FROM witnesses WHERE lease = leases.id); DELETE FROM stairs WHERE n = "
        f"(SELECT n FROM stairs WHERE ltrim(n, '0') = '{holder}')",
    )
    assert f"the hits lack the witness {holder}" in machine.run("verify", status=1).stdout
    assert f"the witness {holder}" in check_evidence(exported(machine)).stderr


def test_some_tasks_of_a_block_verify_no_range(machine):
    geometry = ["--k", 20, "--k2", 10, "--task-size", 10, "--task-size-kernel2", 22]
    machine.run("search", "--block", 1, "--tasks", "0..1", *geometry, "--steps-max", 330)
    campaign = machine.json("status")["campaigns"][0]
    assert campaign["searched_to"] == campaign["verified_to"] == campaign["from"]
    assert campaign["tasks_verified_to"] == campaign["to"]
    assert re.search(r"verified +only the chosen tasks", machine.run("status").stdout)


def test_a_listing_writes_in_step_with_its_rows(new_machine):
    def bytes_written(rows):
        script = 'before=$(< /proc/$$/io); "$@" > /dev/null; echo "$before"; cat /proc/$$/io'
        machine = new_machine(str(rows), launcher=["bash", "-c", script, "bash"])
        run = machine.run("search", "--to", rows, "--min-delay", 0, "--format", "csv")
        assert query(machine.data, "SELECT count(*) FROM hits") == [(rows - 1,)]
        before, after = map(int, re.findall(r"wchar: (\d+)", run.stdout))
        return after - before

    bytes_written(100)  # A first search also writes the kernels.
    assert bytes_written(400_000) < 8 * bytes_written(80_000)
