"""`task` and `bench collatz`, which need no ledger."""

import pytest

SMALL_TASK = ("task", 0, 3, "--k", 20, "--task-size", 14, "--task-size-kernel2", 28)


def test_a_task_prints_its_hits_in_order_in_either_form(machine):
    answer = machine.json(*SMALL_TASK, "--steps-max", 540)
    assert answer["records"] == [
        {"n": "795929023", "delay": 888, "shortcut_delay": 556},
        {"n": "1962987489", "delay": 866, "shortcut_delay": 543},
    ]
    assert answer["residues"] == 6492

    legacy = machine.run(*SMALL_TASK, "--steps-max", 543, "--format", "legacy")
    assert legacy.stdout == " steps = 556 found: (0 << 64) | 795929023\n"
    assert "below 2^20" in legacy.stderr
    assert not machine.data.exists()


def test_the_benchmark_has_one_digest_whatever_the_tuning(machine):
    bench = ("bench", "collatz", "--at", "2^40", "--to", "2^40+2^28", "--seconds", "0.1")
    usual = machine.json(*bench)
    retuned = machine.json(*bench, "--tuning", "batch_ms=1")
    assert usual["verified"] and usual["rate"] > 0 and usual["seconds"] > 0
    assert "batch_ms=1" in retuned["tuning"].split(",")
    assert int(usual["digest"], 16) == int(retuned["digest"], 16) != 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("task", 0, 65536), "TASK_ID must be below"),
        (("task", "2^50", 0), "2^96"),
        (("task", 0, 0, "--k", 10), "--task-size"),
        (("task", 0, 0, "--k2", 21), "--k2"),
        (("task", 0, 0, "--steps-max", 10), "--steps-max"),
        (("bench", "collatz", "--at", "2^96"), "--at"),
        (("bench", "collatz", "--at", 100, "--to", 100), "--to"),
        (("bench", "collatz", "--seconds", 0), "--seconds"),
        (("bench", "collatz", "--find", "glide", "--variant", "bounded"), "with --find glide"),
        (("bench", "collatz", "--tuning", "jump_steps=14"), "jump_steps"),
    ],
)
def test_bad_input_is_refused_by_name(machine, arguments, cause):
    assert cause in machine.refuses(*arguments)
