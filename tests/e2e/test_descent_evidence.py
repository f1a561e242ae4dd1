"""The stand-alone checker on path and glide searches: honest evidence holds, and each kind of
tampering is refused for its own reason."""

import shutil

import pytest
from harness import REPOSITORY, Coordinator, Machine, check_evidence, eventually, rows_of
from test_census_evidence import (
    hide_a_record_as_a_known_start,
    manifest_of,
    refutation_of,
    verdict_on,
)
from test_evidence import drop_a_witness_that_both_attempts_gave, raised, tamper

BARINA = 2**71
WINDOW = 2**24
RECORD = 871_673_828_443  # Of paths.


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    """One ledger, exported as `all`, and a folder for each campaign that is tampered with."""
    machine = Machine(tmp_path_factory.mktemp("descent"))
    (machine.folder / "table.txt").write_text("2\n3\n7\n")
    searches = [
        "path --to 1e6",  # Its last block is short enough to be tried whole.
        "path --to 1e7",
        "glide --to 1e7",
        f"path --from {RECORD - WINDOW} --to {RECORD + WINDOW}",
        f"path --from {2 * BARINA} --to {2 * BARINA + WINDOW}",
        "glide --steps shortcut --from 1e9 --to 1.001e9 --published table.txt --published-to 27",
        "delay --to 1000",
    ]
    folders = {"published": 3, "gap": 4, "own": 5}
    try:
        for search in searches:
            machine.run("search", "--find", *search.split())
        coordinator = Coordinator(machine)
        for find in ("path", "glide"):
            question = ("--find", find, "--from", "1e7", "--to", "3e7", "--audit", 100)
            folders[find] = coordinator.submit("collatz", *question)
        machine.run("export", "waiting", "--campaign", folders["path"])
        for owner in ("one", "two"):
            machine.start("work", "--join", coordinator.invite(owner))
        eventually(
            lambda: all(c["verified_to"] == c["to"] for c in machine.json("status")["campaigns"])
        )
        machine.digest = machine.json("export", "all")["digest"]
        for folder, campaign in folders.items():
            machine.run("export", folder, "--campaign", campaign)
    finally:
        machine.close()
    return machine


@pytest.fixture
def copy_of(searched, tmp_path):
    return lambda name: shutil.copytree(searched.folder / name, tmp_path / name)


def published_below(find, end):
    table = rows_of((REPOSITORY / "data" / f"{find}-records.csv").read_text())
    return sum(int(row["n"]) < end for row in table)


def test_honest_evidence_holds_and_says_what_it_shows(searched):
    folder = searched.folder / "all"
    files = set(folder.iterdir())
    _, path, glide, published, gap, own, delay, more_path, more_glide = verdict_on(folder).split(
        "campaign "
    )
    assert manifest_of(folder)["evidence_version"] == 4
    assert set(folder.iterdir()) == files
    assert f"{published_below('path', 10**7)} records; verified to 10000000" in path
    assert f"{published_below('glide', 10**7)} records; verified to 10000000" in glide
    assert "every start below 10000000 reaches 1, with no assumption" in path
    assert "every start below 30000000 reaches 1, with no assumption" in more_path
    given = f"given that those below {RECORD - WINDOW} do"
    assert f"every start below {RECORD + WINDOW} reaches 1, {given}" in published
    assert "candidates only" in gap and "shows no start to reach 1" in gap
    assert f"from {BARINA} to {2 * BARINA}" in gap
    assert "candidates only" in own and "its user's own file" in own
    assert "reach" not in glide + own + delay + more_glide
    assert "100.0% was computed twice" in more_path and "100.0% was computed twice" in more_glide
    together = "Together, path records: from 1, searched to 30000000, verified to 30000000"
    assert together in more_glide and more_glide.endswith(f"\ndigest {searched.digest}\n")


def test_a_campaign_that_has_not_begun_holds(searched):
    verdict = verdict_on(searched.folder / "waiting")
    assert "[10000000, 10000000)" in verdict and "below 30000000" not in verdict


def test_a_search_that_fills_a_gap_extends_convergence(machine):
    for first in (1, 0):
        lo = BARINA + first * WINDOW
        machine.run("search", "--find", "path", "--from", lo, "--to", lo + WINDOW)
    machine.run("export", "evidence")
    verdict = verdict_on(machine.folder / "evidence")
    assert f"below {BARINA + 2 * WINDOW} reaches 1, given that those below {BARINA} do" in verdict


@pytest.mark.parametrize("name", ["path", "glide", "own"])
def test_the_checkers_rules_keep_just_the_starts_that_were_counted(searched, monkeypatch, name):
    monkeypatch.syspath_prepend(REPOSITORY / "checker")
    from check_counts import Tasks
    from evidence_files import Evidence
    from path_glide_rules import GlideRules, PathRules

    evidence, compared = Evidence(searched.folder / name), 0
    plans = (plan for plans in evidence.plans.values() for plan in plans)
    for plan in (plan for plan in plans if int(plan["hi"]) - int(plan["lo"]) <= 10**6):
        for attempt in evidence.attempts[plan["block"]]:
            step, tasks = attempt["witness_steps"], Tasks(plan, attempt)
            rules = (PathRules if name == "path" else GlideRules)(plan, step)
            counted = attempt["count"] + evidence.witnesses.counts[attempt["attempt"]]
            assert sum(rules.is_alive(n, step) for n in tasks.sample(tasks.size)) == counted, plan
            compared += counted if step else 0
    assert compared > 20


def report_a_tenth(rows):
    for row in rows:
        row["count"] = int(row["count"]) // 10


def make_the_basis_count_other_steps(rows):
    rows[0], rows[1] = rows[1], rows[0] | {"steps": "shortcut"}


MANIFEST, PLANS = "manifest.json", "plans.jsonl"
TAMPERINGS = [
    ("path", PLANS, lambda rows: rows.pop(2), "gap or an overlap"),
    ("path", PLANS, lambda rows: raised(rows[3], "min_score"), "too great a peak"),
    ("glide", PLANS, lambda rows: raised(rows[3], "min_score"), "too great a glide"),
    ("gap", PLANS, lambda rows: raised(rows[0], "min_score"), "too great a peak"),
    ("glide", PLANS, lambda rows: rows[0].update(mod9=True), "drop the record 2"),
    ("glide", PLANS, lambda rows: rows[1].update(rule_version=3), "newer checker"),
    ("glide", PLANS, lambda rows: rows[1].update(engine="path"), "another kind of search"),
    ("glide", PLANS, lambda rows: rows[1].update(steps="shortcut"), "other steps"),
    ("glide", PLANS, lambda rows: raised(rows[1], "floor"), "rules have ended"),
    ("glide", PLANS, lambda rows: rows[0].update(floor=7), "floor must be at least 8"),
    ("gap", MANIFEST, lambda rows: rows[0]["assumes"].update(frontier=rows[0]["from"]), "ends at"),
    ("path", "coverage.csv", lambda rows: raised(rows[0], "first_task"), "tasks have a gap"),
    ("gap", "coverage.csv", lambda rows: rows[0].update(state="open"), "coverage ends"),
    ("gap", "coverage.csv", lambda rows: rows[0].update(state="reported"), "verified part ends"),
    ("gap", "attempts.csv", lambda rows: rows[0].update(state="void"), "no attempt"),
    ("own", "attempts.csv", lambda rows: raised(rows[0], "witness_steps", 99), "rules have ended"),
    ("own", "attempts.csv", report_a_tenth, "are expected"),
    ("path", "attempts.csv", report_a_tenth, "are expected"),
    ("glide", "attempts.csv", lambda rows: [r.update(owner="a") for r in rows], "lacks its audit"),
    ("path", "hits.csv", lambda rows: raised(rows[5], "delay"), "false hit"),
    ("glide", "hits.csv", lambda rows: rows.pop(3), "other records"),
    ("gap", "witnesses.csv", lambda rows: rows.clear(), "findings of attempt"),
    ("gap", "witnesses.csv", lambda rows: raised(rows[0], "n", 18), "false witness"),
    ("glide", "witnesses.csv", lambda rows: raised(rows[0], "n", 18), "false witness"),
    ("glide", "witnesses.csv", drop_a_witness_that_both_attempts_gave, "in their witnesses"),
    ("path", MANIFEST, lambda rows: raised(rows[0]["records"][-1], 1), "other records"),
    ("glide", MANIFEST, hide_a_record_as_a_known_start, "beats no hit"),
    ("gap", MANIFEST, lambda rows: rows[0]["known_starts"].append(["27", "1"]), "false known"),
    ("gap", MANIFEST, lambda rows: raised(rows[0]["assumes"]["records"][9], 1), "false assumption"),
    ("gap", MANIFEST, lambda rows: rows[0]["assumes"]["records"].pop(5), "it assumes lack 27"),
    ("glide", MANIFEST, lambda rows: rows[1]["assumes"]["records"].pop(), "its basis proves"),
    ("glide", MANIFEST, make_the_basis_count_other_steps, "its basis proves"),
    ("gap", MANIFEST, lambda rows: rows[0].update(find="glide"), "finds no glide records"),
    ("gap", MANIFEST, lambda rows: rows[0].update(chosen_tasks=[0, 1]), "all of its tasks"),
    ("published", MANIFEST, lambda rows: raised(rows[0], "converges_below"), "and not below"),
    ("gap", MANIFEST, lambda rows: rows[0].update(converges_below=rows[0]["to"]), "no verified"),
    ("own", MANIFEST, lambda rows: rows[0].update(converges_below="9"), "only a path search"),
]


@pytest.mark.parametrize(("name", "file", "change", "cause"), TAMPERINGS)
def test_tampered_evidence_is_rejected(copy_of, name, file, change, cause):
    folder = copy_of(name)
    tamper(folder / file, change)
    assert cause in refutation_of(folder)


def test_a_record_that_is_only_a_witness_is_noticed(copy_of):
    folder = copy_of("published")
    tamper(folder / "hits.csv", lambda rows: rows.clear())
    tamper(folder / MANIFEST, lambda rows: rows[0].update(records=[], known_starts=[]))
    assert f"the hits lack the witness {RECORD}, whose peak is" in refutation_of(folder)


def test_a_withheld_small_record_is_noticed(copy_of):
    folder = copy_of("glide")
    tamper(folder / "hits.csv", lambda rows: rows.pop(2))
    tamper(folder / "attempts.csv", lambda rows: rows[0].update(findings=0))
    tamper(folder / MANIFEST, lambda rows: rows[0]["records"].pop(2))
    tamper(folder / MANIFEST, lambda rows: rows[1]["assumes"]["records"].pop(2))
    assert "its records lack 7" in refutation_of(folder)


def test_an_older_version_cannot_hold_a_descent(copy_of):
    manifest = copy_of("gap") / MANIFEST
    manifest.write_text(manifest.read_text().replace('ence_version": 4', 'ence_version": 2'))
    assert "version 2 has no path engine" in check_evidence(manifest.parent).stderr
