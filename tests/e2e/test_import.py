"""`import`: ledgers that never met become one, and a bad folder changes nothing."""

import json
import os
import re
import shutil
import sqlite3
from contextlib import closing

import pytest
from harness import (
    REPOSITORY,
    Coordinator,
    Machine,
    check_evidence,
    delays_of,
    eventually,
    published_records,
    query,
    rows_of,
)
from test_evidence import raised, tamper

FRONTIER = REPOSITORY / "data" / "frontier-evidence"
RELEASED = REPOSITORY / "tests" / "e2e" / "released" / "042eef7" / "evidence"

# Each is a ledger of its own, with an export called "evidence".
SEARCHES = {
    "low": ["--to 1e9"],
    "high": ["--from 1e9 --to 2e9"],
    "kinds": [
        "--find class --to 1e7",
        "--find path --to 1e6",
        "--find glide --to 1e6",
        "--from 1e7 --to 2e7",
        "--to 1e5 --min-delay 170",
    ],
}


@pytest.fixture(scope="module")
def elsewhere(tmp_path_factory):
    machines = {name: Machine(tmp_path_factory.mktemp(name)) for name in SEARCHES}
    try:
        for name, searches in SEARCHES.items():
            for search in searches:
                machines[name].run("search", *search.split())
            machines[name].run("export", "evidence")
    finally:
        for made in machines.values():
            made.close()
    return machines


@pytest.fixture
def copy_of(elsewhere, tmp_path):
    """Gives a copy of an export, to be changed."""

    def copy(name):
        source = FRONTIER if name == "frontier" else elsewhere[name].folder / "evidence"
        return shutil.copytree(source, tmp_path / f"{name}-copy")

    return copy


def evidence_of(machine):
    return machine.folder / "evidence"


def contents_of(machine):
    with closing(sqlite3.connect(machine.data / "ledger.sqlite")) as ledger:
        return list(ledger.iterdump())


def outcomes(answer):
    return [row["outcome"] for row in answer["import"]]


def frontiers(answer):
    keys = ("from", "searched_to", "verified_to")
    return [tuple(int(row[key]) for key in keys) for row in answer["frontiers"]]


def assert_sound(machine):
    assert machine.json("verify")["sound"]
    machine.run("export", "merged")
    run = check_evidence(machine.folder / "merged")
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize(("here", "there"), [("low", "high"), ("high", "low")])
def test_two_ledgers_that_never_met_verify_to_2e9(elsewhere, machine, here, there):
    shutil.copytree(elsewhere[here].data, machine.data)
    answer = machine.json("import", evidence_of(elsewhere[there]), "--trusted")
    assert outcomes(answer) == ["imported"]
    assert frontiers(answer) == [(1, 2 * 10**9, 2 * 10**9)]
    listed = machine.run("records", "--format", "csv").stdout
    assert delays_of(listed) == published_records(2 * 10**9)
    assert {row["status"] for row in rows_of(listed)} == {"verified"}
    assert "verified frontier, 2e9" in machine.run("records", "--format", "bfile").stderr
    assert_sound(machine)

    mark = answer["digest"].removeprefix("sha256:")[:12]
    credit = dict(query(machine.data, "SELECT name, verified_credit FROM owners"))
    assert credit == pytest.approx({"local": 10**9, f"local (import {mark})": 10**9})
    ((event,),) = query(machine.data, "SELECT message FROM events WHERE kind = 'import'")
    assert answer["digest"] in event and "as trusted" in event


def test_a_search_goes_on_from_the_joined_frontier(elsewhere, machine):
    for name in ("high", "low"):
        machine.run("import", evidence_of(elsewhere[name]), "--trusted")
    for end, more in ((2 * 10**9, 0), (2_300_000_000, 300_000_000)):
        run = machine.run("search", "--to", end, "--format", "csv")
        assert delays_of(run.stdout) == published_records(end)
        ((credit,),) = query(machine.data, "SELECT total(credit) FROM owners WHERE name = 'local'")
        assert credit == pytest.approx(more)
    assert len(machine.json("status")["campaigns"]) == 2


@pytest.mark.parametrize(
    ("here", "there", "asked", "computed"),
    [
        ("--find glide --to 1e5", "--find glide --from 9e4 --to 3e5", "--find glide", 10**5),
        ("--find class --to 1e5", "--from 1e5 --to 3e5", "", 10**5),
        ("--to 1e5", "--from 100001 --to 3e5", "", 3 * 10**5),
        ("--to 1e5", "--steps shortcut --from 1e5 --to 3e5", "", 3 * 10**5),
        ("--to 1e5", "--from 1e5 --to 3e5 --min-delay 400", "", 3 * 10**5),
        ("--find path --to 1e5", "--find path --from 1e5 --to 3e5", "--find path", 10**5),
    ],
)
def test_a_search_joins_only_what_answers_it(machine, volunteer, here, there, asked, computed):
    machine.run("search", *here.split())
    volunteer.run("search", *there.split())
    volunteer.run("export", "evidence")
    machine.run("import", evidence_of(volunteer), "--trusted")
    search = ["search", *asked.split(), "--to", "4e5", "--format", "csv"]
    alone = volunteer.run(*search, "--data", volunteer.folder / "alone")
    assert machine.run(*search).stdout == alone.stdout
    ((credit,),) = query(machine.data, "SELECT credit FROM owners WHERE name = 'local'")
    assert credit == pytest.approx(10**5 - 1 + computed)
    assert_sound(machine)


@pytest.mark.parametrize("cancelled", [False, True])
def test_a_search_builds_on_no_unaudited_or_cancelled_part(elsewhere, machine, cancelled):
    machine.run("import", evidence_of(elsewhere["low"]), *["--trusted"] * cancelled)
    machine.run("import", evidence_of(elsewhere["high"]), "--trusted")
    if cancelled:
        machine.run("cancel", 1)
    run = machine.run("search", "--to", "1.1e9", "--format", "csv")
    assert "has the answer" not in run.stderr
    assert delays_of(run.stdout) == published_records(1_100_000_000)
    assert {row["status"] for row in rows_of(run.stdout)} == {"verified"}


def test_a_search_is_not_complete_if_an_earlier_part_is_voided(elsewhere, machine, volunteer):
    for name in ("low", "high"):
        volunteer.run("import", evidence_of(elsewhere[name]), "--trusted")
    volunteer.run("export", "evidence")
    # One device did both, and its last lease, which awaits an audit, lacks a witness.
    folder = evidence_of(volunteer)
    last = json.loads((folder / "plans.jsonl").read_text().splitlines()[-1])
    assert last["lists_witnesses"]
    forget_counts(folder)
    tamper(folder / "attempts.csv", lambda rows: [row.update(owner="one") for row in rows])
    tamper(folder / "witnesses.csv", lambda rows: rows.pop())
    tamper(folder / "coverage.csv", lambda rows: rows[-1].update(state="reported"))
    tamper(folder / "manifest.json", lambda rows: rows[1].update(verified_to=last["lo"]))
    machine.run("import", folder, "--trusted")

    run = machine.run("search", "--to", "2e9", "--format", "json", status=1)
    assert "no longer verified up to 1000000000" in run.stderr
    assert not json.loads(run.stdout)["complete"]
    assert machine.json("search", "--to", "2e9")["complete"]
    assert_sound(machine)


def test_twice_is_the_same_as_once_however_the_files_are_saved(elsewhere, machine, copy_of):
    machine.run("import", evidence_of(elsewhere["high"]))
    before = contents_of(machine)
    resaved = copy_of("high")
    for path in [*resaved.glob("*.csv"), *resaved.glob("*.json*")]:
        path.write_bytes(path.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    for folder in (evidence_of(elsewhere["high"]), resaved):
        assert outcomes(machine.json("import", folder)) == ["already imported"]
        assert contents_of(machine) == before

    assert frontiers(machine.json("import", resaved, "--trusted")) == [(10**9, *[2 * 10**9] * 2)]
    before = contents_of(machine)
    for mode in ([], ["--trusted"]):
        assert outcomes(machine.json("import", resaved, *mode)) == ["already imported"]
    assert contents_of(machine) == before


def test_a_ledgers_own_export_adds_nothing(elsewhere, machine):
    shutil.copytree(elsewhere["kinds"].data, machine.data)
    before = contents_of(machine)
    assert set(outcomes(machine.json("import", evidence_of(elsewhere["kinds"])))) == {
        "already verified"
    }
    assert contents_of(machine) == before


def test_unaudited_work_comes_in_again_only_once_it_is_cancelled(elsewhere, machine):
    machine.run("import", evidence_of(elsewhere["high"]))
    machine.run("export", "evidence")
    before = contents_of(machine)
    for mode in ([], ["--trusted"]):
        assert outcomes(machine.json("import", evidence_of(machine), *mode)) == ["already imported"]
    assert contents_of(machine) == before

    machine.run("cancel", 1)
    for outcome in ("imported", "already imported"):
        assert outcomes(machine.json("import", evidence_of(elsewhere["high"]))) == [outcome]


def shares_computed_twice(machine):
    """Of each campaign. The checker must come to the same by itself."""
    campaigns = machine.json("status")["campaigns"]
    shares = [round(int(c["work_computed_twice"]) / int(c["work_done"]), 2) for c in campaigns]
    shutil.rmtree(evidence_of(machine), ignore_errors=True)
    machine.run("export", "evidence")
    printed = re.findall(r"([\d.]+)% was computed", check_evidence(evidence_of(machine)).stdout)
    assert [round(float(share) / 100, 2) for share in printed] == shares
    assert machine.json("verify")["sound"]
    return shares


def test_a_second_run_counts_as_computed_twice_and_the_same_run_does_not(
    elsewhere, machine, volunteer
):
    second = evidence_of(elsewhere["high"])
    machine.run("search", *SEARCHES["high"][0].split())
    assert shares_computed_twice(machine) == [0]
    volunteer.run("import", evidence_of(machine), "--trusted")
    assert shares_computed_twice(volunteer) == [0]
    returned = machine.json("import", evidence_of(volunteer), "--trusted")
    assert outcomes(returned) == ["already verified"]
    assert "with --trusted to count" in machine.run("import", second).stderr
    assert shares_computed_twice(machine) == [0]
    for ledger in (machine, volunteer):
        assert outcomes(ledger.json("import", second, "--trusted")) == ["imported"]
        assert shares_computed_twice(ledger) == [1, 1]

    before = contents_of(machine)
    assert outcomes(machine.json("import", second, "--trusted")) == ["already imported"]
    machine.run("import", evidence_of(volunteer), "--trusted")
    assert contents_of(machine) == before
    ((owner,),) = query(machine.data, "SELECT name FROM owners WHERE name <> 'local'")
    machine.run("ban", owner, "--void")
    assert machine.json("status")["campaigns"][0]["work_computed_twice"] == "0"


def test_a_second_run_may_have_other_plans_and_another_range(elsewhere, machine):
    machine.run("search", "--from", "1.5e9", "--to", "1.6e9", "--engine", "exhaustive")
    machine.run("import", evidence_of(elsewhere["high"]), "--trusted")
    assert shares_computed_twice(machine) == [1, 0.1]


def test_a_run_that_older_evidence_does_not_name_is_known_by_its_time(machine):
    folder = evidence_of(machine)
    machine.run("search", "--from", "1e9", "--to", "1.1e9")
    machine.run("export", folder)
    tamper(folder / "attempts.csv", lambda rows: [row.update(run="") for row in rows])
    assert outcomes(machine.json("import", folder, "--trusted")) == ["already verified"]
    later = {"issued": "2999-01-01T00:00:00Z"}
    tamper(folder / "attempts.csv", lambda rows: [row.update(later) for row in rows])
    for outcome in ("imported", "already imported"):
        assert outcomes(machine.json("import", folder, "--trusted")) == [outcome]
    assert shares_computed_twice(machine) == [1, 1]


def test_a_killed_import_is_finished_by_repeating_it(elsewhere, machine):
    folder = evidence_of(elsewhere["kinds"])
    machine.run("import", folder, "--trusted")
    whole = machine.json("records", "--find", "class")["records"]
    # The census as it stands between the import's commit and the first piece of its walk.
    with closing(sqlite3.connect(machine.data / "ledger.sqlite")) as ledger:
        ledger.executescript(
            "UPDATE campaigns SET state = 'running' WHERE id = 1;"
            "UPDATE censuses SET settled_to = format('%029d', 1); DELETE FROM walk_bases;"
            "INSERT INTO walk_pieces (campaign, holds, branches) "
            "SELECT campaign, settled_to, '' FROM censuses"
        )
    assert machine.json("records", "--find", "class")["records"] != whole
    assert set(outcomes(machine.json("import", folder, "--trusted"))) == {"already imported"}
    assert machine.json("records", "--find", "class")["records"] == whole


def test_an_export_and_an_import_give_back_the_same_names(elsewhere, machine, volunteer):
    shutil.copytree(elsewhere["high"].data, volunteer.data)
    name = " -a;=b;'@c, \"d\" \\u0041 O'Neil \u200f"
    name += "x" * (128 - len(name.encode()))
    device = ("+GPU ", "@1", "'")
    with closing(sqlite3.connect(volunteer.data / "ledger.sqlite")) as ledger, ledger:
        ledger.execute("UPDATE owners SET name = ?", (name,))
        ledger.execute("UPDATE standings SET model = ?, driver = ?, vendor = ?", device)
    mark = volunteer.json("export", "evidence")["digest"].removeprefix("sha256:")[:12]
    machine.run("import", evidence_of(volunteer))
    names = query(machine.data, "SELECT DISTINCT owner, device, driver, vendor FROM v_attempts")
    assert names == [(f"{name} (import {mark})", *device)]
    machine.run("ban", names[0][0])


def test_every_kind_of_search_keeps_its_answer(elsewhere, machine):
    source = elsewhere["kinds"]
    answer = machine.json("import", evidence_of(source), "--trusted")
    assert outcomes(answer) == ["imported"] * len(SEARCHES["kinds"])
    assert all(row["verified_to"] == row["to"] for row in answer["import"])

    def findings(ledger, *which):
        rows = ledger.json("records", *which)["records"]
        return [(row["n"], row["status"]) for row in rows]

    for which in ("--find=class", "--find=path", "--find=glide", "--find=delay", "--campaign=5"):
        assert findings(machine, which) == findings(source, which) != []
    assert len(findings(machine, "--campaign=5")) > 4096  # More than one report holds.
    assert_sound(machine)


def test_untrusted_work_is_verified_only_by_this_fleets_audits(elsewhere, machine, volunteer):
    coordinator = Coordinator(machine)
    answer = machine.json("import", evidence_of(elsewhere["kinds"]))
    assert all(row["verified_to"] == row["from"] for row in answer["import"])
    assert all(row["pending_audits"] > 0 for row in answer["import"])
    assert {row["status"] for row in machine.json("records")["records"]} == {"candidate"}
    assert machine.json("verify")["sound"]

    volunteer.start("work", "--join", coordinator.invite("auditor"))
    eventually(
        lambda: all(c["verified_to"] == c["to"] for c in machine.json("status")["campaigns"])
    )
    assert coordinator.query("SELECT DISTINCT state FROM spans") == [("confirmed",)]
    assert coordinator.records() == published_records(2 * 10**7)
    assert_sound(machine)

    # The audits are part of that export, and are checked with it.
    merged = machine.folder / "merged"
    assert set(outcomes(volunteer.json("import", merged, "--trusted"))) == {"imported"}
    tamper(merged / "audits.csv", lambda rows: rows.pop())
    assert "no other owner's audit" in volunteer.refuses("import", merged, "--trusted")


def test_trust_verifies_only_what_the_evidence_had_verified(machine, copy_of):
    folder = copy_of("frontier")
    tamper(folder / "coverage.csv", lambda rows: rows[3].update(state="reported"))
    tamper(folder / "manifest.json", lambda rows: rows[0].update(verified_to=rows[0]["from"]))
    (row,) = machine.json("import", folder, "--trusted")["import"]
    assert (row["pending_audits"], row["verified_to"]) == (1, row["from"])
    assert machine.json("verify")["sound"]


def test_the_frontier_evidence_imports(machine):
    (row,) = machine.json("import", FRONTIER, "--trusted")["import"]
    assert row["verified_to"] == row["to"] == "46645791847966786688"
    (record,) = machine.json("records")["records"]
    assert (record["n"], record["delay"]) == ("46645791847966786687", 2480)
    assert record["status"] == "verified"
    assert_sound(machine)


def test_a_released_export_imports_without_its_chosen_tasks(machine):
    run = machine.run("import", RELEASED, "--trusted", "--format", "json")
    answer = json.loads(run.stdout)
    assert outcomes(answer) == ["imported", "imported", "left out", "imported"]
    assert "chosen tasks" in run.stderr and "is unfinished" in run.stderr
    assert machine.json("verify")["sound"]


def test_a_users_own_table_needs_trust(machine, volunteer):
    table = volunteer.folder / "table.txt"
    table.write_text("".join(f"{n}\n" for n, _, _ in published_records(10**6)))
    window = ["--from", "1e6", "--to", "2e6"]
    volunteer.run("search", *window, "--published", table, "--published-to", "1e6")
    volunteer.run("export", "evidence")
    # It is the built-in table, under another name.
    assert outcomes(machine.json("import", evidence_of(volunteer))) == ["imported"]

    # The built-in one for shortcut steps ends at 9*2^47, and this one claims to reach further.
    records = rows_of((REPOSITORY / "data" / "delay-records.csv").read_text())
    leaders = [records[0]]
    for record in records:
        if int(record["shortcut_delay"]) > int(leaders[-1]["shortcut_delay"]):
            leaders.append(record)
    table.write_text("".join(f"{r['n']}\n" for r in leaders if int(r["n"]) < 2**51))
    window = ["--steps", "shortcut", "--from", "2^51", "--to", "2^51+1e6"]
    volunteer.run("search", *window, "--published", table, "--published-to", "2^51")
    volunteer.run("export", "own", "--campaign", 2)
    assert "needs --trusted" in machine.refuses("import", volunteer.folder / "own")
    manifest = volunteer.folder / "own" / "manifest.json"
    true = manifest.read_text()
    manifest.write_text(true.replace('"user"', '"built-in"'))
    assert "not the built-in one, as" in machine.refuses("import", manifest.parent, "--trusted")
    manifest.write_text(true)
    assert outcomes(machine.json("import", volunteer.folder / "own", "--trusted")) == ["imported"]
    assert "own table" in machine.run("status").stdout


def forget_counts(folder):
    """So that a finding which is taken out leaves no trace."""
    tamper(folder / "attempts.csv", lambda rows: [row.update(findings=0) for row in rows])


def test_overlaps_are_compared(elsewhere, machine, copy_of):
    machine.run("import", FRONTIER, "--trusted")
    machine.run("search", "--from", 50_000, "--to", 200_000, "--min-delay", 300)
    before = contents_of(machine)

    def differs(folder):
        error = machine.refuses("import", folder, "--trusted", status=1)
        assert contents_of(machine) == before
        return error

    folder = copy_of("frontier")
    lost = rows_of((folder / "witnesses.csv").read_text())[0]["n"]
    tamper(folder / "witnesses.csv", lambda rows: rows.pop(0))
    assert differs(folder).endswith(f"campaign 1 here: the evidence lacks the witness {lost}")
    machine.run("cancel", 1)
    before = contents_of(machine)
    assert f"the evidence lacks the witness {lost}" in differs(folder)

    # A start of the listing is missing from the ledger, where no check by itself would see it.
    with closing(sqlite3.connect(machine.data / "ledger.sqlite")) as ledger, ledger:
        ((lost,),) = ledger.execute(
            "SELECT max(n) FROM hits WHERE campaign = 2 AND delay >= 300 AND n + 0 < 100000"
        )
        ledger.execute("DELETE FROM hits WHERE n = ?", (lost,))
    before = contents_of(machine)
    kinds = evidence_of(elsewhere["kinds"])
    assert f"campaign 2 here: this ledger lacks the start {int(lost)}" in differs(kinds)
    machine.run("cancel", 2)
    assert set(outcomes(machine.json("import", kinds, "--trusted"))) == {"imported"}
    listing = machine.json("search", "--from", 50_000, "--to", 100_000, "--min-delay", 300)
    assert str(int(lost)) in [row["n"] for row in listing["records"]]

    answer = machine.json("import", evidence_of(elsewhere["low"]), "--trusted")
    assert outcomes(answer) == ["imported"] and (1, 10**9, 10**9) in frontiers(answer)


def test_a_cancelled_campaigns_faulty_block_counts_no_more(elsewhere, machine, copy_of):
    folder = copy_of("high")
    forget_counts(folder)
    tamper(folder / "witnesses.csv", lambda rows: rows.pop())
    machine.run("import", folder, "--trusted")
    genuine = evidence_of(elsewhere["high"])
    assert "this ledger lacks the witness" in machine.refuses("import", genuine, status=1)
    machine.run("cancel", 1)
    last = json.loads((folder / "plans.jsonl").read_text().splitlines()[-1])
    assert frontiers(machine.json("import", genuine)) == [(10**9, 2 * 10**9, int(last["lo"]))]
    assert_sound(machine)


def test_what_the_other_ledger_knew_against_its_records_counts(machine, volunteer, copy_of):
    # This campaign is above a gap, and its finds are beaten by the record in another.
    volunteer.run("import", FRONTIER, "--trusted")
    volunteer.run("search", "--from", "47e18", "--to", "47e18+1e6")
    volunteer.run("export", "evidence", "--campaign", 2)
    run = machine.run("import", evidence_of(volunteer), "--trusted")
    assert "only candidates" in run.stderr
    known = "SELECT n FROM known_starts WHERE quantity = 'delay'"
    assert 46645791847966786687 in [int(n) for (n,) in query(machine.data, known)]

    folder = copy_of("frontier")
    (record,) = json.loads((folder / "manifest.json").read_text())["campaigns"][0]["records"]
    for name in ("hits.csv", "witnesses.csv"):
        lines = (folder / name).read_text().splitlines(keepends=True)
        (folder / name).write_text("".join(line for line in lines if record[0] not in line))
    tamper(folder / "manifest.json", lambda rows: rows[0].update(records=[], known_starts=[record]))
    fresh = ["--data", machine.folder / "fresh"]
    assert f"records lack {record[0]}" in machine.refuses("import", folder, "--trusted", *fresh)


def test_a_small_folder_cannot_ask_for_endless_comparisons(machine, copy_of):
    folder = copy_of("frontier")
    wide = rows_of((folder / "coverage.csv").read_text())[2]
    attempts = rows_of((folder / "attempts.csv").read_text())
    (whole,) = (row for row in attempts if row["attempt"] == wide["attempt"])
    start, copies = int(wide["first_task"]), range(65)

    def split(rows):
        rows[2]["first_task"] = start + len(copies)
        for i in copies:
            rows.append(
                wide | {"first_task": start + i, "end_task": start + i + 1, "attempt": 10**6 + i}
            )

    tamper(folder / "coverage.csv", split)
    tamper(
        folder / "attempts.csv",
        lambda rows: rows.extend(whole | {"attempt": 10**6 + i} for i in copies),
    )
    assert "more than 64 attempts" in machine.refuses("import", folder)


def last_plan_of(campaign, change):
    return lambda rows: change([row for row in rows if row["campaign"] == campaign][-1])


def flatten_curve(campaigns):
    for knot in campaigns[0]["curve"]:
        knot[1] = 9000


def raise_floor(campaigns):
    campaigns[0]["curve"] = [[24 << 20, campaigns[0]["curve"][0][1]]]


def cut_own_table(assumes):
    assumes.update(table="user", records=assumes["records"][:-1])


TAMPERINGS = [
    ("high", "plans.jsonl", lambda rows: rows.pop(), "has no plan"),
    ("high", "plans.jsonl", lambda rows: raised(rows[0], "min_delay"), "does not hold"),
    ("high", "plans.jsonl", lambda rows: rows[0].update(k=99), "no valid plan"),
    ("high", "plans.jsonl", lambda rows: rows[0].update(k="44"), "no whole number"),
    ("high", "plans.jsonl", lambda rows: rows[0].update(step_budget=9), "step budget"),
    ("high", "manifest.json", lambda rows: rows[0]["records"].pop(), "other records"),
    ("high", "manifest.json", lambda rows: raised(rows[0], "searched_to"), "coverage ends"),
    ("high", "manifest.json", lambda rows: rows[0]["assumes"]["records"].pop(), "the built-in"),
    ("high", "manifest.json", lambda rows: cut_own_table(rows[0]["assumes"]), "not complete"),
    ("high", "manifest.json", lambda rows: rows[0].update(engine="quantum"), "does not know"),
    ("high", "manifest.json", lambda rows: rows.append(rows[0]), "twice"),
    ("high", "hits.csv", lambda rows: raised(rows[0], "delay"), "false hit"),
    ("high", "hits.csv", lambda rows: rows.pop(), "are gone"),
    ("frontier", "coverage.csv", lambda rows: rows.pop(1), "gap"),
    ("frontier", "coverage.csv", lambda rows: rows[0].update(state="open"), "coverage ends"),
    ("frontier", "coverage.csv", lambda rows: rows[0].update(state="confirmed"), "audit"),
    ("frontier", "attempts.csv", lambda rows: rows[0].update(state="void"), "no attempt"),
    ("frontier", "attempts.csv", lambda rows: rows[0].update(witness_steps=10**9), "not fit"),
    ("frontier", "witnesses.csv", lambda rows: raised(rows[0], "n", 18), "false witness"),
    ("frontier", "witnesses.csv", lambda rows: rows[0].update(n="4.65E+19"), "line 2"),
    ("frontier", "witnesses.csv", lambda rows: rows.clear(), "too few witnesses"),
    ("kinds", "attempts.csv", lambda rows: rows[0].update(count=1), "are due"),
    ("kinds", "manifest.json", flatten_curve, "does not hold"),
    ("kinds", "manifest.json", raise_floor, "curve starts later"),
    ("kinds", "manifest.json", lambda rows: rows[0].update(ceiling_height=99), "ceiling"),
    ("kinds", "manifest.json", lambda rows: rows[3]["assumes"]["records"].pop(), "campaign 4"),
    ("kinds", "plans.jsonl", last_plan_of(2, lambda p: p.update(min_delay=1)), "another kind"),
    (
        "kinds",
        "plans.jsonl",
        last_plan_of(4, lambda p: p.update(engine="glide", rule_version=4, min_score="9")),
        "does not fit",
    ),
    ("kinds", "plans.jsonl", last_plan_of(5, lambda p: p.update(mod9=True)), "does not hold"),
]


def test_a_tampered_folder_changes_nothing(elsewhere, machine, copy_of):
    shutil.copytree(elsewhere["low"].data, machine.data)
    before = contents_of(machine)
    for source, name, change, cause in TAMPERINGS:
        folder = copy_of(source)
        tamper(folder / name, change)
        assert cause in machine.refuses("import", folder, "--trusted"), (source, name, cause)
        shutil.rmtree(folder)
    assert contents_of(machine) == before


@pytest.mark.parametrize(
    ("source", "key", "cause"),
    [("high", "records", "left out the hit"), ("kinds", "class_records", "repeat of the walk")],
)
def test_a_record_that_is_withheld_everywhere_is_missed(machine, copy_of, source, key, cause):
    folder = copy_of(source)
    (campaign, *_) = json.loads((folder / "manifest.json").read_text())["campaigns"]
    records = {n for n, _ in campaign["records"]}
    # A double is no root, so only the walk finds it.
    doubles = [n for n, _ in campaign[key] if int(n) % 2 == 0 and n not in records]
    lost = (doubles or [n for n, _ in campaign[key] if int(n) % 2 == 1])[-1]

    def without_it(rows):
        rows[:] = [row for row in rows if (row["n"] if "n" in row else row[0]) != lost]

    forget_counts(folder)
    tamper(folder / "hits.csv", without_it)
    tamper(folder / "manifest.json", lambda rows: without_it(rows[0][key]))
    if lost in (folder / "witnesses.csv").read_text():
        tamper(folder / "witnesses.csv", without_it)
    error = machine.refuses("import", folder)
    assert cause in error and lost in error
    assert not machine.data.exists()


def test_a_damaged_folder_is_named_and_makes_no_ledger(machine, copy_of):
    folder = copy_of("frontier")
    manifest, hits = folder / "manifest.json", folder / "hits.csv"
    text = manifest.read_text()
    for damaged, cause in [
        (text[:-20], "cut short"),
        ("[" * 100_000, "nested too deeply"),
        ('["' + "]" * 100_000 + '",' + "[" * 100_000, "nested too deeply"),
        ("[]", "lacks evidence_version"),
        ("[" + "{}," * 100_000, "too many objects"),
        ("\0", "not JSON"),
        (text.replace('"evidence_version": 1', '"evidence_version": 99'), "upgrade"),
    ]:
        manifest.write_text(damaged)
        assert cause in machine.refuses("import", folder)
    manifest.write_text(text)
    hits.write_text(hits.read_text(), encoding="utf-16")
    assert "hits.csv, line 1: it is not UTF-8" in machine.refuses("import", folder)
    os.truncate(manifest, 17 << 20)
    assert "limit of 16 MiB" in machine.refuses("import", folder)
    hits.unlink()
    assert "hits.csv is missing" in machine.refuses("import", folder)
    os.mkfifo(hits)
    assert "not a plain file" in machine.refuses("import", folder)
    assert "no folder" in machine.refuses("import", "absent")
    assert not machine.data.exists()


def test_names_stay_text_and_nothing_is_run(machine, copy_of):
    folder = copy_of("frontier")
    name = "\x1b[2J<b>'; --" + "数" * 100
    tamper(folder / "attempts.csv", lambda rows: [r.update(owner=name, device=name) for r in rows])
    (folder / "check_evidence.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    machine.run("import", folder)
    ((owner,),) = query(machine.data, "SELECT name FROM owners")
    assert "\x1b" not in owner and "<b>'; --数" in owner and len(owner.encode()) <= 128
    assert owner.endswith(")") and not (folder / "ran").exists()
    assert query(machine.data, "SELECT count(*) FROM tokens") == [(0,)]
