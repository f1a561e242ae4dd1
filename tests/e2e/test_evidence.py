"""`records`, `verify` and `export` on a real search, and the checker against tampered evidence."""

import csv
import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from harness import Coordinator, Machine, check_evidence, eventually, published_records, rows_of


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    """Campaigns from 1, on from there, and (with witnesses, all audited) from 2^64."""
    machine = Machine(tmp_path_factory.mktemp("evidence"))
    try:
        machine.run("search", "--to", "1e7")
        coordinator = Coordinator(machine)
        coordinator.submit("collatz", "--from", "1e7", "--to", "1e8", "--audit", 100)
        coordinator.submit("collatz", "--from", "2^64", "--to", "2^64+2^33", "--audit", 100)
        machine.joins = [coordinator.invite(owner) for owner in ("one", "two")]
        for join in machine.joins:
            machine.start("work", "--join", join, "--name", "private-host")
        eventually(
            lambda: all(c["verified_to"] == c["to"] for c in machine.json("status")["campaigns"])
        )
        machine.joins.append(coordinator.invite("remote", "--operator"))
        machine.run("export", "evidence", "--join", machine.joins[-1])
        assert machine.json("verify", "--join", machine.joins[-1])["sound"]
    finally:
        machine.close()
    return machine


@pytest.fixture
def evidence(searched, tmp_path):
    return shutil.copytree(searched.folder / "evidence", tmp_path / "evidence")


def tamper(path, change):
    """`change` edits a list of the file's rows."""
    text = path.read_text()
    if path.suffix == ".csv":
        rows = rows_of(text)
        names = list(rows[0])
        change(rows)
        with path.open("w") as file:
            csv.writer(file).writerows([names, *(row.values() for row in rows)])
    elif path.suffix == ".jsonl":
        rows = [json.loads(line) for line in text.splitlines()]
        change(rows)
        path.write_text("\n".join(map(json.dumps, rows)))
    else:
        manifest = json.loads(text)
        change(manifest["campaigns"])
        path.write_text(json.dumps(manifest))


def raised(row, key, by=1):
    row[key] = type(row[key])(int(row[key]) + by)


def drop_a_witness_that_both_attempts_gave(rows):
    starts = [row["n"] for row in rows]
    rows.remove(next(row for row in rows if starts.count(row["n"]) > 1))


def drop_the_witnesses_from_2_to_the_64(rows):
    """Whether a lower block has any depends on the records that were known when it was planned."""
    rows[:] = [row for row in rows if int(row["n"]) < 2**64]


def file_the_fleets_findings_together(rows):
    for row in rows:
        if row["owner"] != "local":
            row["findings_under"] = 1


def test_honest_evidence_holds_and_has_no_secret(searched, evidence):
    run = check_evidence(evidence)
    assert run.returncode == 0, run.stderr
    assert f"{len(published_records(10**7))} records" in run.stdout
    assert "100.0% of the work has witnesses, and 100.0% was computed twice" in run.stdout
    everything = "".join(path.read_text() for path in evidence.iterdir())
    for secret in [*(join.split("/")[5] for join in searched.joins), "private-host", "PRIVATE KEY"]:
        assert secret not in everything


def test_one_campaign_is_exported_with_its_basis(searched, tmp_path):
    assert searched.json("export", tmp_path, "--campaign", 2)["campaigns"] == 2
    assert check_evidence(tmp_path).returncode == 0


TAMPERINGS = [
    ("plans.jsonl", lambda rows: rows.pop(2), "gap"),
    ("plans.jsonl", lambda rows: raised(rows[3], "min_delay"), "too great a delay"),
    ("plans.jsonl", lambda rows: rows[-1]["staircase"].pop(90), "too low a staircase"),
    ("plans.jsonl", lambda rows: raised(rows[-1], "frontier"), "not known"),
    ("plans.jsonl", lambda rows: rows[-1].update(floor=3), "slack"),
    ("plans.jsonl", lambda rows: rows[-1].update(floor=-(2**20)), "floor must be"),
    ("plans.jsonl", lambda rows: rows[-1].update(slack=[1, -1]), "slack must be above 1"),
    ("plans.jsonl", lambda rows: rows[-1].update(slack=[-1001, -1000]), "slack must be above 1"),
    ("plans.jsonl", lambda rows: rows[-1]["staircase"].reverse(), "does not rise"),
    ("plans.jsonl", lambda rows: rows[-1].update(engine="glide"), "another kind of search"),
    ("plans.jsonl", lambda rows: rows[0].update(k=1, task_size=0), "geometry"),
    ("plans.jsonl", lambda rows: rows[0].update(lists_witnesses=True), "no rules"),
    ("plans.jsonl", lambda rows: rows[1].update(block=rows[0]["block"]), "same block"),
    ("attempts.csv", lambda rows: raised(rows[-1], "witness_steps", 3000), "rules have ended"),
    ("attempts.csv", file_the_fleets_findings_together, "lacks its audit"),
    ("coverage.csv", lambda rows: raised(rows[0], "first_task"), "gap"),
    ("coverage.csv", lambda rows: rows[-1].update(state="open"), "coverage ends"),
    ("attempts.csv", lambda rows: rows[0].update(state="void"), "no attempt"),
    ("attempts.csv", lambda rows: [row.update(owner="one") for row in rows], "lacks its audit"),
    ("attempts.csv", lambda rows: [raised(row, "count") for row in rows if row["audit"]], "count"),
    ("hits.csv", lambda rows: raised(rows[5], "delay"), "false hit"),
    ("hits.csv", lambda rows: rows.pop(5), "other records"),
    ("witnesses.csv", lambda rows: [raised(row, "n", 2) for row in rows], "false witness"),
    ("witnesses.csv", drop_a_witness_that_both_attempts_gave, "witnesses"),
    ("witnesses.csv", drop_the_witnesses_from_2_to_the_64, "are expected"),
    ("manifest.json", lambda rows: rows[0]["records"].pop(), "other records"),
    ("manifest.json", lambda rows: raised(rows[0], "searched_to"), "coverage ends"),
    ("manifest.json", lambda rows: rows[1]["assumes"]["records"].pop(), "basis"),
    ("manifest.json", lambda rows: rows[2]["assumes"]["records"].append([2**65, 65]), "not rise"),
    ("manifest.json", lambda rows: rows[0]["known_starts"].append(rows[0]["records"].pop()), "hit"),
    ("manifest.json", lambda rows: rows.insert(0, rows[0] | {"records": []}), "same id"),
    ("manifest.json", lambda rows: raised(rows[0], "to", -1), "passes the end"),
    ("manifest.json", lambda rows: rows[0].update(find="class"), "finds no class records"),
    ("manifest.json", lambda rows: rows[0].update(class_records=[]), "seeks no class records"),
    ("manifest.json", lambda rows: rows[2].update(chosen_tasks=[0, 1]), "all of its tasks"),
]


@pytest.mark.parametrize(("name", "change", "cause"), TAMPERINGS)
def test_tampered_evidence_is_rejected(evidence, name, change, cause):
    tamper(evidence / name, change)
    run = check_evidence(evidence)
    assert run.returncode == 1 and "does not hold" in run.stderr and cause in run.stderr


def test_records_of_all_searches_are_compared_with_the_table(searched):
    run = searched.run("records", "--format", "csv")
    rows, expected = rows_of(run.stdout), [n for n, _, _ in published_records(10**8)]
    assert [int(row["n"]) for row in rows] == expected
    assert {(row["status"], row["published"]) for row in rows} == {("verified", "agrees")}
    assert "agrees with the published table" in run.stderr
    b_file = [f"{index} {n}" for index, n in enumerate(expected, 1)]
    assert searched.run("records", "--format", "bfile").stdout.splitlines() == b_file
    later = searched.run("records", "--format", "bfile", "--campaign", 2).stdout.splitlines()
    assert later == b_file[len(published_records(10**7)) :]


def test_a_lost_record_is_noticed(searched, machine):
    shutil.copytree(searched.data, machine.data, ignore=shutil.ignore_patterns("*.socket"))
    assert machine.json("verify")["sound"]
    with closing(sqlite3.connect(machine.data / "ledger.sqlite")) as ledger, ledger:
        for table in ("hits", "stairs"):
            ledger.execute(f"DELETE FROM {table} WHERE ltrim(n, '0') = '27'")
    assert machine.json("records")["missing"] == [{"n": "27", "delay": 111}]
    assert "differs from the published table" in machine.run("records").stderr
    assert "not sound" in machine.refuses("verify", status=1)


def test_results_account_for_every_number(searched):
    rows = searched.json("results", "--campaign", 1)["results"]
    assert sum(int(row["numbers"]) for row in rows) == pytest.approx(10**7 - 1)
    assert all(row["end_task"] > row["first_task"] and row["test_seconds"] > 0 for row in rows)
