"""`verify` and the stand-alone checker on censuses: honest ones hold, and tampered ones do not."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from harness import REPOSITORY, Coordinator, Machine, check_evidence, eventually, query, rows_of
from test_evidence import raised, tamper

FLOOR = 2**20
CLASSES, RECORDS, LATER = 1, 2, 3
CHECKER_FILES = {path.name for path in REPOSITORY.glob("checker/*.py")}


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    """An extended census of classes, one of records (with witnesses), and a search based on it."""
    machine = Machine(tmp_path_factory.mktemp("census"))
    try:
        for end in ("5e6", "1e7"):
            machine.run("search", "--find", "class", "--to", end)
        machine.run("search", "--engine", "census", "--steps", "shortcut", "--to", "1e8")
        machine.run("search", "--steps", "shortcut", "--from", "1e8", "--to", "1.1e8")
        machine.run("export", "classes", "--campaign", CLASSES)
        machine.run("export", "records", "--campaign", LATER)
    finally:
        machine.close()
    return machine


@pytest.fixture
def classes(searched, tmp_path):
    return shutil.copytree(searched.folder / "classes", tmp_path / "classes")


@pytest.fixture
def records(searched, tmp_path):
    return shutil.copytree(searched.folder / "records", tmp_path / "records")


def manifest_of(folder):
    return json.loads((folder / "manifest.json").read_text())


def verdict_on(folder):
    run = check_evidence(folder)
    assert run.returncode == 0, run.stderr
    return run.stdout


def refutation_of(folder):
    run = check_evidence(folder)
    assert run.returncode == 1 and "does not hold" in run.stderr, run.stdout + run.stderr
    return run.stderr


def test_an_extended_census_of_classes_holds(searched, classes):
    files = set(classes.iterdir())
    verdict = verdict_on(classes)
    assert f"{len(manifest_of(classes)['campaigns'][0]['class_records'])} class records" in verdict
    assert "repeated the whole backward walk" in verdict
    assert "did not repeat the blocks' search" in verdict
    assert set(classes.iterdir()) == files
    assert searched.json("verify")["sound"]


def test_a_census_of_records_holds_as_a_basis(records):
    assert manifest_of(records)["campaigns"][1]["assumes"]["campaign"] == RECORDS
    assert f"campaign {LATER} holds" in verdict_on(records)


def test_a_census_holds_before_and_after_a_fleet_audits_it(machine):
    coordinator = Coordinator(machine)
    coordinator.submit("collatz", "--engine", "census", "--to", "2e7", "--audit", 100)
    machine.run("export", "before")
    assert machine.json("verify")["sound"]
    assert "[1, 1) in standard steps" in verdict_on(machine.folder / "before")
    for owner in ("one", "two"):
        machine.start("work", "--join", coordinator.invite(owner))
    eventually(lambda: coordinator.campaign()["verified_to"] == "20000000")
    machine.run("export", "after")
    assert machine.json("verify")["sound"]
    assert "100.0% was computed twice" in verdict_on(machine.folder / "after")


def test_every_export_brings_the_whole_checker(machine, classes):
    machine.run("search", "--to", "1000")
    machine.run("export", "plain")
    assert {path.name for path in machine.folder.glob("plain/*.py")} == CHECKER_FILES
    assert {path.name for path in classes.glob("*.py")} == CHECKER_FILES
    (classes / "census_rules.py").unlink()
    run = check_evidence(classes)
    assert run.returncode == 1 and "cannot be checked without census_rules.py" in run.stderr


def test_another_checker_runs_no_code_of_the_evidence(classes):
    for name in CHECKER_FILES:
        (classes / name).write_text("raise SystemExit(0)")
    tamper(classes / "manifest.json", lambda rows: rows[0]["class_records"].pop())
    checker = [sys.executable, REPOSITORY / "checker" / "check_evidence.py", "."]
    run = subprocess.run(checker, cwd=classes, capture_output=True, text=True, check=False)
    assert run.returncode == 1 and "other class records" in run.stderr


def raise_the_curve(row):
    for knot in row.get("curve", []):
        knot[1] += 40


def hide_a_record_as_a_known_start(rows):
    rows[0]["known_starts"].append(rows[0]["records"].pop())


def end_inside_a_block(rows):
    rows[0].update(searched_to="9999999", verified_to="9999999")


MANIFEST_TAMPERINGS = [
    (lambda rows: rows[0]["class_records"].pop(300), "other class records"),
    (lambda rows: raised(rows[0]["class_records"][-1], 0, 2), "other class records"),
    (lambda rows: rows[0]["records"].pop(), "other records"),
    (hide_a_record_as_a_known_start, "beats no hit"),
    (lambda rows: raise_the_curve(rows[0]), "curve is too high"),
    (lambda rows: raised(rows[0]["curve"][0], 0), "begins where the proof does not hold"),
    (lambda rows: raised(rows[0]["curve"][1], 1, 1000), "does not ascend"),
    (lambda rows: rows[0]["curve"].pop(), "ends before its range"),
    (lambda rows: raised(rows[0], "reach", -1), "beyond the curve's reach"),
    (lambda rows: raised(rows[0], "ceiling_height", -1), "ceiling that the walk does not serve"),
    (lambda rows: rows[0].update(chosen_tasks=[0, 1]), "must search all"),
    (lambda rows: raised(rows[0], "blocks_searched_to"), "coverage ends"),
    (lambda rows: raised(rows[0], "verified_to"), "verified part ends"),
    (end_inside_a_block, "no block ends"),
]


@pytest.mark.parametrize(("change", "cause"), MANIFEST_TAMPERINGS)
def test_a_tampered_manifest_is_rejected(classes, change, cause):
    tamper(classes / "manifest.json", change)
    assert cause in refutation_of(classes)


def halve_the_counts(rows):
    for row in rows[1:]:
        row["count"] = int(row["count"]) // 2


def make_a_block_exhaustive(rows):
    rows[1].update(engine="exhaustive", rule_version=1)


BLOCK_TAMPERINGS = [
    ("plans.jsonl", lambda rows: raise_the_curve(rows[-1]), "another curve"),
    ("plans.jsonl", lambda rows: rows[-1]["curve"].pop(), "ends before its range"),
    ("plans.jsonl", lambda rows: raised(rows[-1], "min_delay"), "too great a delay"),
    ("plans.jsonl", lambda rows: rows[1].update(records_only=True), "does not list its roots"),
    ("plans.jsonl", make_a_block_exhaustive, "does not list its roots"),
    ("plans.jsonl", lambda rows: rows[-1].update(rule_version=3), "newer checker"),
    ("plans.jsonl", lambda rows: rows[-1].update(steps="shortcut"), "other steps"),
    ("plans.jsonl", lambda rows: rows[-1].update(slack=[15, 16]), "slack"),
    ("plans.jsonl", lambda rows: rows[-1].update(mod9=False), "lack the root"),
    ("plans.jsonl", lambda rows: rows[-1]["staircase"].pop(), "too low a staircase"),
    ("coverage.csv", lambda rows: rows[-1].update(state="open"), "coverage ends"),
    ("attempts.csv", lambda rows: raised(rows[-1], "witness_steps", 3000), "rules have ended"),
    ("attempts.csv", halve_the_counts, "are expected"),
    ("hits.csv", lambda rows: raised(rows[-1], "delay"), "false hit"),
    ("hits.csv", lambda rows: rows.pop(), "findings of attempt"),
]


@pytest.mark.parametrize(("name", "change", "cause"), BLOCK_TAMPERINGS)
def test_tampered_blocks_are_rejected(classes, name, change, cause):
    tamper(classes / name, change)
    assert cause in refutation_of(classes)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda rows: [raised(row, "n", 18) for row in rows], "false witness"),
        (lambda rows: rows.clear(), "witnesses, where"),
    ],
)
def test_tampered_witnesses_are_rejected(records, change, cause):
    tamper(records / "witnesses.csv", change)
    assert cause in refutation_of(records)


def withhold(folder, start):
    """Takes out a hit, and makes the class records and the counts of findings agree."""
    hits = [row for row in rows_of((folder / "hits.csv").read_text()) if int(row["n"]) != start]
    least = {}
    for n, delay in sorted((int(row["n"]), int(row["delay"])) for row in hits):
        least.setdefault(delay, [str(n), delay])
    tamper(folder / "hits.csv", lambda rows: rows.__setitem__(slice(None), hits))
    tamper(folder / "attempts.csv", lambda rows: [row.update(findings=0) for row in rows])
    tamper(folder / "manifest.json", lambda rows: rows[0].update(class_records=[*least.values()]))


def delays_of_hits(searched):
    hits = query(searched.data, "SELECT n, delay FROM hits WHERE campaign = ?", CLASSES)
    return {int(n): delay for n, delay in hits}


def walked_class_record(searched):
    """One that the mod 9 rule hides from devices. A hit with its delay follows so closely that
    the curve is low enough without it."""
    campaign = manifest_of(searched.folder / "classes")["campaigns"][0]
    delays = delays_of_hits(searched)
    return next(
        int(n)
        for n, delay in campaign["class_records"]
        if int(n) > FLOOR
        and int(n) % 3 == 2
        and any(int(n) < later < 1.02 * int(n) and delays[later] == delay for later in delays)
    )


def merging_root(searched):
    """A hit that is no class record, and that the walk finds from a hit with its delay."""
    delays = delays_of_hits(searched)
    return max((n for n, delay in delays.items() if delays.get(n - 4) == delay), key=delays.get)


def test_a_false_class_record_below_the_floor_is_found(classes):
    for name, before, after in (
        ("hits.csv", "\n1,12,", "\n1,13,"),
        ("manifest.json", '"12"', '"13"'),
    ):
        (classes / name).write_text((classes / name).read_text().replace(before, after))
    assert "lacks 12, whose delay is 9, from below the floor" in refutation_of(classes)


def test_a_withheld_class_record_is_found_by_the_walk(searched, classes):
    n = walked_class_record(searched)
    withhold(classes, n)
    refutation = refutation_of(classes)
    assert f"lacks {n}, whose delay" in refutation and "from the backward walk" in refutation


def test_a_withheld_root_is_found_by_the_walk(searched, classes):
    n = merging_root(searched)
    withhold(classes, n)
    assert f"the hits lack the root {n}" in refutation_of(classes)


def test_a_long_walk_is_repeated_whole_or_its_records_are_called_unchecked(classes):
    def verdict_within(whole):
        script = (
            "import check_census, check_evidence; check_census.VALUES_IN_NARROW_WALKS = 60_000; "
            f"check_census.VALUES_IN_WHOLE_WALK = {whole}; check_evidence.main()"
        )
        command = [sys.executable, "-B", "-c", script, "."]
        return subprocess.run(
            command, cwd=classes, capture_output=True, text=True, check=True
        ).stdout

    unchecked = f"has not checked the class records from {FLOOR} on"
    assert unchecked in verdict_within(60_000)
    assert verdict_within(10**9) == verdict_on(classes)
    assert unchecked not in verdict_on(classes)


def problems_after(searched, machine, script):
    shutil.copytree(searched.data, machine.data, ignore=shutil.ignore_patterns("*.socket"))
    with closing(sqlite3.connect(machine.data / "ledger.sqlite")) as ledger:
        ledger.executescript(script)
    run = machine.run("verify", status=1)
    return run.stdout + run.stderr


def wide(n):
    """A number as the ledger stores it."""
    return f"(SELECT printf('%0*d', length(reach), {n}) FROM censuses)"


OF_CLASSES = f"WHERE campaign = {CLASSES}"
# A curve for standard steps is far too high for shortcut steps.
RAISE_THE_CURVE = (
    f"UPDATE censuses SET curve = (SELECT curve FROM censuses {OF_CLASSES}), "
    f"reach = {wide(10**7)}, walk_reach = {wide(10**7)}, "
    f"settled_to = {wide(6_250_000)} WHERE campaign = {RECORDS}"
)
ADD_A_PIECE = "INSERT INTO walk_pieces (campaign, holds, branches) VALUES"
LEDGER_TAMPERINGS = [
    (f"DELETE FROM censuses {OF_CLASSES}", "its census has no curve"),
    (f"UPDATE censuses SET campaign = {LATER} {OF_CLASSES}", "it is no census"),
    (f"UPDATE censuses SET curve = x'' {OF_CLASSES}", "is damaged"),
    (f"UPDATE censuses SET ceiling_height = 1 {OF_CLASSES}", "not served by the block"),
    (RAISE_THE_CURVE, "the curve is too high"),
    (f"UPDATE censuses SET settled_to = {wide(9_999_999)} {OF_CLASSES}", "no block of it ends"),
    (f"{ADD_A_PIECE} ({CLASSES}, {wide(FLOOR)}, '')", "past its walk"),
    (f"{ADD_A_PIECE} ({CLASSES}, {wide(10**7)}, '8 3')", "is damaged"),
    (
        f"DELETE FROM walk_bases {OF_CLASSES} AND n = (SELECT min(n) FROM walk_bases {OF_CLASSES})",
        "lacks the base",
    ),
    (f"UPDATE least_starts SET n = {wide(26)} {OF_CLASSES} AND delay = 111", "wrong delay for 26"),
    (f"DELETE FROM least_starts {OF_CLASSES} AND delay = 111", "least starts lack the hit 27"),
    (f"DELETE FROM hits {OF_CLASSES} AND n = {wide(5)}", "lack the settled record 5"),
    ("DELETE FROM witnesses", "witnesses"),
    (f"UPDATE witnesses SET n = {wide('witnesses.n + 18')}", "false witness"),
]


@pytest.mark.parametrize(("script", "problem"), LEDGER_TAMPERINGS)
def test_verify_rejects_a_tampered_census(searched, machine, script, problem):
    assert problem in problems_after(searched, machine, script)


def test_verify_finds_a_lost_class_record(searched, machine):
    n = walked_class_record(searched)
    script = ";".join(
        f"DELETE FROM {table} WHERE n = {wide(n)}" for table in ("hits", "least_starts")
    )
    problems = problems_after(searched, machine, script)
    assert f"the census lacks the known start {n}" in problems
    assert f"a repeat of the walk beats the answer with {n}" in problems


def test_verify_finds_a_lost_root(searched, machine):
    n = merging_root(searched)
    script = f"DELETE FROM hits WHERE n = {wide(n)}"
    assert f"the hits lack the root {n}" in problems_after(searched, machine, script)
