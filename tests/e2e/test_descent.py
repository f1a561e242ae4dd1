"""Path and glide searches as their users meet them."""

import json

import pytest
from harness import REPOSITORY, eventually, query, rows_of

NO_OPENCL = {"OCL_ICD_VENDORS": "/nonexistent"}


def published(kind, to, start=1):
    table = rows_of((REPOSITORY / "data" / f"{kind}-records.csv").read_text())
    return [row for row in table if start <= int(row["n"]) < to]


def answer_of(result):
    """The rows up to their status, which must be verified."""
    rows = rows_of(result.stdout)
    assert all(row["status"] == "verified" for row in rows)
    return [dict(list(row.items())[: list(row).index("status")]) for row in rows]


@pytest.mark.parametrize("kind", ["path", "glide"])
def test_a_killed_search_resumes_and_gives_the_published_records(machine, kind):
    search = ("search", "--find", kind, "--to", "3e9", "--format", "csv")
    killed = machine.start(*search)
    eventually(lambda: "\n703," in killed.stdout, "the first records")
    killed.kill()
    assert answer_of(machine.run(*search)) == published(kind, 3 * 10**9)
    assert query(machine.data, "SELECT count(*) FROM campaigns") == [(1,)]

    listed = machine.run("records", "--format", "csv", env=NO_OPENCL)
    assert answer_of(listed) == published(kind, 3 * 10**9) and "agrees with" in listed.stderr
    b_file = machine.run("records", "--find", kind, "--format", "bfile").stdout
    terms = enumerate(published(kind, 3 * 10**9), 1)
    assert b_file == "".join(f"{index} {row['n']}\n" for index, row in terms)
    for said in (listed.stderr, machine.run("status").stdout):
        assert ("every start below 3000000000 reaches 1\n" in said) == (kind == "path")
    machine.run("verify")


def test_a_window_finds_a_peak_past_128_bits_and_says_what_it_assumes(machine):
    start = 274133054632352106267 - 10**6
    window = ("--from", str(start), "--to", f"{start}+2e6")
    found = machine.run("search", "--find", "path", *window, "--format", "json")
    answer = json.loads(found.stdout)
    [record] = published("path", start + 2 * 10**6, start)
    assert answer["records"] == [{**record, "status": "verified"}]
    assert answer["converges_below"] == str(start + 2 * 10**6)
    assert f"reaches 1, given that those below {start} do" in found.stderr
    assert answer["converges_given_below"] == str(start)

    assert machine.json("search", "--find", "path", "--to", 100)["converges_given_below"] is None
    given = [row["converges_given_below"] for row in machine.json("status")["campaigns"]]
    assert set(given) == {str(start), None}
    listed = machine.run("records", "--find", "path").stderr
    assert "below 100 reaches 1\n" in listed and f"given that those below {start} do" in listed

    beyond = machine.run("search", "--find", "path", "--from", "2^72", "--to", "2^72+1e6")
    assert "no start is shown to reach 1" in beyond.stderr


@pytest.mark.parametrize("kind", ["path", "glide"])
def test_far_above_a_short_table_the_first_blocks_raise_the_figure_to_beat(machine, kind):
    (machine.folder / "short.txt").write_text(
        "2\n3\n7\n" + ("15\n27\n" if kind == "path" else "27\n")
    )
    window = ("--from", "1e18", "--to", "1e18+1e9", "--published", "short.txt")
    found = machine.run("search", "--find", kind, *window, "--format", "csv")
    assert "only candidates" in found.stderr
    [(followed,)] = query(machine.data, "SELECT sum(count + findings) FROM leases")
    assert 0 < followed < 10**6


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ((), "no delay record from 28 to 54: the delay to beat is 111, that of 27"),
        (("--find", "path"), "no path record from 28 to 54: the peak to beat is 9232, that of 27"),
        (
            ("--find", "glide", "--steps", "shortcut"),
            "the shortcut glide to beat is 59, that of 27",
        ),
        (("--min-delay", "110"), "no start from 28 to 54 with a standard delay of 110 or more"),
    ],
)
def test_a_search_that_finds_nothing_says_so(machine, options, said):
    found = machine.run("search", "--from", "28", "--to", "54", *options, "--format", "csv")
    assert rows_of(found.stdout) == [] and said in found.stderr
    if "--min-delay" not in options:
        assert said in machine.run("records").stderr


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (("path", "--engine", "census"), "leave out --engine"),
        (("path", "--steps", "shortcut"), "leave out --steps"),
        (("glide", "--min-delay", "5"), "does not go with"),
        (("glide", "--format", "legacy"), "only delays"),
        (("path", "--published", REPOSITORY / "data" / "delay-records.csv"), "its peak does not"),
    ],
)
def test_what_does_not_go_with_them_is_refused(machine, options, said):
    assert said in machine.run("search", "--to", "100", "--find", *options, status=2).stderr
    assert not (machine.data / "ledger.sqlite").exists()
