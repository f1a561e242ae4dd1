"""A start's delay, peak and glide by plain arithmetic, and staircases of records."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from evidence_files import Row, require
from jumps import JUMP, JUMPS, LOW_BITS

Stairs = list[tuple[int, int]]

NO_SCORE = -1  # The glide of 1, and the height of a staircase before its first stair.


def odd_step_delay(steps: str) -> int:
    return 2 if steps == "standard" else 1


def steps_to_fall(n: int, below: int, steps: str) -> int:
    require(n > 0, f"{n} is no start")
    taken, odd_step, far_above = 0, odd_step_delay(steps), below << JUMP
    while n >= below:
        if n >= far_above:
            factor, addend, odd_steps, _ = JUMPS[n & LOW_BITS]
            n, taken = (n >> JUMP) * factor + addend, taken + JUMP + (odd_step - 1) * odd_steps
        elif n & 1:
            n, taken = (3 * n + 1) >> 1, taken + odd_step
        else:
            n, taken = n >> 1, taken + 1
    return taken


def delay_of(n: int, steps: str) -> int:
    return steps_to_fall(n, 2, steps)


def glide_of(n: int, steps: str) -> int:
    return NO_SCORE if n == 1 else steps_to_fall(n, n, steps)


def path_of(n: int) -> list[int]:
    """The values from n down to 1, in shortcut steps."""
    require(n > 0, f"{n} is no start")
    values = [n]
    while n > 1:
        n = (3 * n + 1) >> 1 if n & 1 else n >> 1
        values.append(n)
    return values


def step_peak(value: int) -> int:
    """The highest that the standard path gets in one shortcut step from the value."""
    return 3 * value + 1 if value & 1 and value > 1 else value


def peak_of(n: int) -> int:
    require(n > 0, f"{n} is no start")
    # A jump from below this cannot reach the peak, since 2·1.5^JUMP is far below 2^9.
    peak, far_below = n, 0
    while n > 1:
        if LOW_BITS < n < far_below:
            factor, addend, _, _ = JUMPS[n & LOW_BITS]
            n = (n >> JUMP) * factor + addend
            continue
        if n & 1:
            n = 3 * n + 1
            if n > peak:
                peak, far_below = n, n >> 9
        n >>= 1
    return peak


@dataclass(frozen=True)
class Quantity:
    """What a campaign's records are records of."""

    name: str
    steps: str

    @staticmethod
    def of(campaign: Row) -> Quantity:
        name = {"path": "peak", "glide": "glide"}.get(campaign["engine"], "delay")
        return Quantity(name, campaign["steps"])

    def score(self, n: int) -> int:
        if self.name == "peak":
            return peak_of(n)
        return (glide_of if self.name == "glide" else delay_of)(n, self.steps)

    def scores_along(self, n: int) -> Iterator[tuple[int, int]]:
        """Each value on the path of n, with its own score."""
        values = path_of(n)[::-1]
        scores: Iterator[int]
        if self.name == "peak":
            scores = accumulate(map(step_peak, values), lambda later, own: max(later, own))
        elif self.name == "delay":
            costs = (odd_step_delay(self.steps) if value & 1 else 1 for value in values[1:])
            scores = accumulate(costs, initial=0)
        else:
            scores = map(self.score, values)
        return ((value, next(scores)) for value in values)

    def least_wanted(self, plan: Row) -> int:
        return int(plan["min_delay" if self.name == "delay" else "min_score"])


def starts_of(pairs: list[list[Any]]) -> Stairs:
    """Starts and peaks are written as strings."""
    return [(int(n), int(score)) for n, score in pairs]


def stairs_of(pairs: list[list[Any]]) -> Stairs:
    """The same, where each must be larger than the one before, and score no less."""
    stairs = starts_of(pairs)
    for before, (n, score) in enumerate(stairs[1:]):
        rises = n > stairs[before][0] and score >= stairs[before][1]
        require(rises, f"a staircase does not rise at {n}")
    return stairs


def height(stairs: Stairs, x: int) -> int:
    """The greatest score that the staircase admits up to x."""
    above = bisect_right(stairs, (x, math.inf))
    return stairs[above - 1][1] if above else NO_SCORE
