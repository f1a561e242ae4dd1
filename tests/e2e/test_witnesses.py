"""Halved and thinned witnesses, and the checker's quick ways with many of them."""

import json
import random
import shutil
import subprocess
import sys

import pytest
from harness import REPOSITORY, Machine, change_ledger, check_evidence, query, rows_of
from test_evidence import raised, tamper


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    """Campaign 1 has blocks whose witnesses outlive the rules, and 2 a block of two leases."""
    machine = Machine(tmp_path_factory.mktemp("witnesses"))
    machine.run("search", "--find", "glide", "--to", 2**25)
    machine.run("search", "--find", "glide", "--from", 2**40, "--to", 2**40 + 2**35)
    machine.run("export", "evidence")
    return machine


@pytest.fixture
def copied(searched, machine):
    shutil.copytree(searched.data, machine.data, ignore=shutil.ignore_patterns("*.socket"))
    return machine


def exported(machine):
    machine.run("export", "evidence")
    return machine.folder / "evidence"


def shortcut_path(n):
    while n > 1:
        yield n
        n = (3 * n + 1) // 2 if n % 2 else n // 2


def hash_of(n, delay):
    g = 0x9E3779B97F4A7C15
    x = s = (((n >> 64) * g + delay) * g + n) * g % 2**64
    for _ in range(4):
        x = ((x % 2**32 * 2**32 + x // 2**32) ** 2 + s) % 2**64
    return x


def test_the_program_and_the_checker_halve_as_the_manual_says(copied, new_machine):
    ((lease,),) = query(copied.data, "SELECT max(id) FROM leases WHERE campaign = 1")
    starts = [n for (n,) in query(copied.data, "SELECT n FROM witnesses WHERE lease = ?", lease)]
    gone = [n for n in starts if hash_of(int(n), len(list(shortcut_path(int(n))))) >= 2**63]
    assert 5 < len(gone) < len(starts) - 5
    change_ledger(
        copied.data, f"UPDATE leases SET witness_steps = witness_steps + 1 WHERE id = {lease}"
    )
    assert "false witness" in copied.refuses("verify", status=1)
    assert "false witness" in check_evidence(exported(copied)).stderr

    shutil.rmtree(copied.folder / "evidence")
    change_ledger(
        copied.data,
        f"DELETE FROM witnesses WHERE n IN {tuple(gone)};"
        f"UPDATE leases SET findings = findings - {len(gone)} WHERE id = {lease}",
    )
    copied.run("verify")
    folder = exported(copied)
    # So few are left in that block, seven eighths of the campaign, that they count for nothing.
    assert "12.4% of the work has witnesses" in check_evidence(folder).stdout
    new_machine("importer").run("import", folder)


@pytest.mark.parametrize(
    "search",
    [
        ("--from", 2**41, "--to", 2**41 + 2**24, "--engine", "exhaustive"),
        ("--from", 2**41, "--to", 2**41 + 2**24, "--min-delay", 900),
        ("--from", 2**40, "--to", 2**40 + 2**34, "--engine", "bounded"),
        ("--block", 1, "--tasks", "0..1", "--k", 40, "--task-size", 16),
    ],
)
def test_all_work_past_two_to_the_forty_has_witnesses(search, machine, new_machine):
    machine.run("search", *search)
    assert 40 < machine.json("verify")["witnesses"] < 5000
    folder = exported(machine)
    assert "100.0% of the work has witnesses" in check_evidence(folder).stdout
    new_machine("importer").run("import", folder)

    shutil.rmtree(folder)
    change_ledger(
        machine.data,
        "DELETE FROM witnesses;"
        "UPDATE leases SET findings = (SELECT count(*) FROM hits WHERE lease = leases.id)",
    )
    assert "witnesses" in machine.refuses("verify", status=1)
    assert "0 witnesses, where" in check_evidence(exported(machine)).stderr


def test_exhaustive_checksums_are_compared_with_witnesses_on_one_side_only(machine, new_machine):
    other = new_machine("other")
    for each in (machine, other):
        each.run("search", "--engine", "exhaustive", "--from", 2**41, "--to", 2**41 + 2**22)
    change_ledger(
        machine.data,
        "DELETE FROM witnesses; UPDATE leases SET witness_steps = 0, checksum = checksum + 1, "
        "findings = (SELECT count(*) FROM hits WHERE lease = leases.id)",
    )
    folder = exported(machine)
    tamper(folder / "plans.jsonl", lambda rows: [row.update(lists_witnesses=False) for row in rows])
    assert "checksums differ" in other.refuses("import", folder, status=1)


def test_a_thinned_ledger_holds_with_fewer_witnesses(copied, new_machine):
    before = copied.json("verify")
    dropped = copied.json("thin")["witnesses_dropped"]
    assert dropped > 50
    assert copied.json("verify") == before | {"witnesses": before["witnesses"] - dropped}
    folder = exported(copied)
    assert check_evidence(folder).returncode == 0
    new_machine("importer").run("import", folder, "--trusted")
    assert copied.json("thin") == {"leases_thinned": 0, "witnesses_dropped": 0}


def test_thinning_makes_no_ledger(machine):
    assert "no ledger" in machine.refuses("thin", status=1)
    assert not machine.data.exists()


def check_in_processes(folder):
    script = (
        "import check_blocks, check_evidence; check_blocks.SPANS_WORTH_ALL_CORES = 1; "
        "check_blocks.SPANS_PER_BATCH = 1; exit(check_evidence.main())"
    )
    command = [sys.executable, "-B", "-c", script, folder]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def test_several_processes_and_shuffled_rows_give_the_same_verdict(searched, tmp_path):
    folder = shutil.copytree(searched.folder / "evidence", tmp_path / "evidence")
    verdict = check_evidence(folder).stdout
    assert "holds" in verdict and check_in_processes(folder).stdout == verdict
    false = int(rows_of((folder / "witnesses.csv").read_text())[-1]["n"])
    tamper(folder / "witnesses.csv", random.Random(1).shuffle)
    assert check_in_processes(folder).stdout.splitlines()[:-1] == verdict.splitlines()[:-1]
    shutil.copy(searched.folder / "evidence" / "witnesses.csv", folder)
    tamper(folder / "witnesses.csv", lambda rows: raised(rows[-1], "n", 2**44))
    assert f"false witness {false + 2**44}" in check_in_processes(folder).stderr


def test_jumps_give_what_single_steps_do(monkeypatch):
    monkeypatch.syspath_prepend(REPOSITORY / "checker")
    from bounded_rules import BoundedRules
    from check_witnesses import KnownPaths
    from start_scores import delay_of, glide_of, peak_of

    dice = random.Random(1)
    for bits in range(2, 600):
        n = dice.getrandbits(2 + bits % 90) << bits % 40 | 2 ** (bits % 40) - 1 | 2
        path = list(shortcut_path(n))
        assert delay_of(n, "shortcut") == len(path)
        assert delay_of(n, "standard") == len(path) + sum(value % 2 for value in path)
        assert glide_of(n, "shortcut") == next(i for i, v in enumerate([*path, 1]) if v < n)
        assert peak_of(n) == max(3 * value + 1 if value % 2 else value for value in path)

    evidence = REPOSITORY / "data" / "frontier-evidence"
    rules = BoundedRules(json.loads((evidence / "plans.jsonl").read_text()), 600)
    paths, verdicts = KnownPaths(rules), []
    for row in rows_of((evidence / "witnesses.csv").read_text())[:500]:
        n, step = int(row["n"]), dice.randrange(500, 600)
        verdicts.append(rules.is_alive(n, step))
        assert paths.is_witness(n, step) == verdicts[-1], (n, step)
    assert 100 < sum(verdicts) < 400
