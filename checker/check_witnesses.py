"""Checks every witness of a span of finished tasks."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, partial

from bounded_rules import Rules, State
from check_counts import place_of, places_of
from check_records import Answer
from evidence_files import Evidence, Row, require
from jumps import JUMP, JUMPS, LOW_BITS
from witness_file import WitnessRows

HOP = 4  # Steps. A jump is three hops.


class Point(dict[int, "Point"]):
    """A state of the rules at a step, or None if the start is out. It maps the parities of a hop to
    the next point, which it asks the rules for the first time."""

    def __init__(self, paths: KnownPaths, step: int, state: State | None) -> None:
        self.paths, self.step, self.state = paths, step, state

    def __missing__(self, parities: int) -> Point:
        self[parities] = self.paths.point(self.step + HOP, self.after(parities, HOP))
        return self[parities]

    def after(self, parities: int, steps: int) -> State | None:
        state = self.state
        for taken in range(steps):
            if state is not None:
                is_odd = parities >> taken & 1 == 1
                state = self.paths.rules.advance(state, self.step + taken + 1, is_odd)
        return state


class KnownPaths:
    """Rules.is_witness, which is several times as fast once it has seen some thousands."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.point = cache(partial(Point, self))

    def is_witness(self, n: int, step: int) -> bool:
        rules = self.rules
        jumps, rest = divmod(step - rules.halvings(step), JUMP)
        point, value = self.point(0, rules.START), n
        for _ in range(jumps):
            factor, addend, _, parities = JUMPS[value & LOW_BITS]
            point = point[parities & 15][parities >> 4 & 15][parities >> 8]
            value = (value >> JUMP) * factor + addend
        is_alive = point.after(JUMPS[value & LOW_BITS][3], rest) is not None
        return is_alive and rules.passes_sieves(n) and rules.is_sampled(n, step)


@dataclass
class Testimony:
    """What an attempt gave for some of its tasks."""

    attempt: Row
    tasks: Row
    rows: WitnessRows

    @staticmethod
    def of(evidence: Evidence, attempt: Row, tasks: Row) -> Testimony:
        return Testimony(attempt, tasks, evidence.witnesses.rows_of(attempt["findings_under"]))


def check_witnesses(
    paths: KnownPaths, answer: Answer, span: Testimony, audit: list[Testimony]
) -> int:
    """Checks a span's witnesses, also against each piece of its audit, and gives their number."""
    rules, plan, step = paths.rules, paths.rules.plan, span.attempt["witness_steps"]
    place = cache(partial(place_of, plan))
    given = span.rows.read()
    for piece in audit:
        places, later = places_of(plan, piece.tasks), max(step, piece.attempt["witness_steps"])
        odd = (n for n in given ^ piece.rows.read() if place(n) in places)
        differ = f"attempt {span.attempt['attempt']} and its audit differ in their witnesses"
        require(not any(paths.is_witness(n, later) for n in odd), differ)
    lo, hi, places = int(plan["lo"]), int(plan["hi"]), places_of(plan, span.tasks)
    found = [n for n in given if place(n) in places]
    for n in found:
        require(lo <= n < hi and paths.is_witness(n, step), f"false witness {n}")
        answer.check_has(plan, rules, n, "the witness")
    return len(found)
