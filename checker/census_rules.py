"""Rule version 2, for check_census.py: the curve, and which starts outlive a census block's rules.

Hailstone's docs/algorithm.md defines the terms. Logarithms are whole numbers of ticks.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from itertools import accumulate

from bounded_rules import MOST_RULE_STEPS, BoundedRules, State, last_bounded_step
from evidence_files import Row, require
from start_scores import odd_step_delay

TICKS_PER_BIT = 2**20
FLYER_STEPS = 13
STAIRCASE_LAG = 54  # The staircase's table is capped at the step less this.


def log_below(x: int) -> int:
    """Squaring the leading 64 bits doubles their logarithm, which brings out its next bit."""
    ticks = x.bit_length() - 1
    leading = (x << 63) >> ticks
    for _ in range(TICKS_PER_BIT.bit_length() - 1):
        square = leading * leading
        carry = square >> 127
        leading, ticks = square >> (63 + carry), 2 * ticks + carry
    return ticks


def log_above(x: int) -> int:
    return log_below(x) + 2


class Curve:
    """θ, which is level before its first knot and after its last."""

    def __init__(self, knots: list[list[int]], end: int, name: str) -> None:
        self.knots = knots
        self.ticks, self.delays = [knot[0] for knot in knots], [knot[1] for knot in knots]
        bits, rest = divmod(self.ticks[0], TICKS_PER_BIT)
        begins_well = rest == 0 and 3 <= bits <= 24 and self.delays[0] >= 8
        require(begins_well, f"{name} begins where the proof does not hold")
        ascends = self.ticks == sorted(set(self.ticks)) and self.delays == sorted(self.delays)
        require(ascends, f"{name} does not ascend")
        require(self.delays[-1] <= 10_000, f"{name} goes past a delay of 10000")
        require(self.ticks[-1] >= log_above(end), f"{name} ends before its range does")
        self.floor = 1 << bits
        self.tripling = log_above(3 * self.floor + 1) - self.ticks[0]  # log2 g

    def height(self, ticks: int, rounds_up: bool = False) -> int:
        """θ times TICKS_PER_BIT."""
        right = bisect_right(self.ticks, ticks)
        if right in (0, len(self.ticks)):
            return self.delays[-1 if right else 0] * TICKS_PER_BIT
        (left_ticks, left_delay), (right_ticks, right_delay) = self.knots[right - 1 : right + 1]
        rise = (right_delay - left_delay) * TICKS_PER_BIT * (ticks - left_ticks)
        whole, rest = divmod(rise, right_ticks - left_ticks)
        return left_delay * TICKS_PER_BIT + whole + (rounds_up and rest > 0)

    def least_long_delay(self, lo: int) -> int:
        """No long runner from lo on has a smaller delay."""
        return self.height(log_below(lo)) // TICKS_PER_BIT + 1

    def first_tick_at(self, delay: int) -> int:
        """The first tick at which θ is at least this delay, or else the last knot's."""
        right = bisect_left(self.delays, delay)
        if right in (0, len(self.delays)):
            return self.ticks[-1] if right else 0
        (left_ticks, left_delay), (right_ticks, right_delay) = self.knots[right - 1 : right + 1]
        run, rise = right_ticks - left_ticks, right_delay - left_delay
        return right_ticks - run * (right_delay - delay) // rise


def least_from_each_on(values: list[int]) -> list[int]:
    return list(accumulate(reversed(values), lambda later, own: min(later, own)))[::-1]


def up_to_last_peak(need: list[int]) -> list[int]:
    peak = max(need)
    return need[: len(need) - need[::-1].index(peak) if peak > 0 else 1]


def curve_need(plan: Row, curve: Curve) -> list[int]:
    """By step, the least count of odd steps from -K on that is not settled then or later."""
    first, last = log_below(int(plan["lo"])), log_above(int(plan["hi"]))
    weight = odd_step_delay(plan["steps"]) - 1

    def is_settled(step: int, odd: int) -> bool:
        drop = step * TICKS_PER_BIT - odd * curve.tripling
        spent = (step + weight * odd) * TICKS_PER_BIT
        # The curve's fall is linear between these.
        corners = [first, last, *curve.ticks, *(ticks + drop for ticks in curve.ticks)]
        return drop > 0 and all(
            spent + curve.height(ticks - drop, rounds_up=True) <= curve.height(ticks)
            for ticks in corners
            if first <= ticks <= last
        )

    need, odd = [], 0
    for step in range(min(MOST_RULE_STEPS, plan["min_delay"]) + 1):
        while odd > -plan["ceiling_height"] and not is_settled(step, odd - 1):
            odd -= 1
        while is_settled(step, odd):
            odd += 1
        need.append(odd)
    return least_from_each_on(up_to_last_peak(need))


class CensusRules(BoundedRules):
    """`need` is the staircase's table, which binds every start. `curve_need` binds a start that
    is below `ceiling` and no flyer. Each is 0 where its rules have ended."""

    # Rule version 1's state; whether the curve dooms the run; steps on the ceiling in a row.
    START: State = (0, -1, False, False, 0)

    def __init__(self, plan: Row, curve: Curve, last_step: int) -> None:
        super().__init__(plan, last_bounded_step(plan))
        by_stairs, by_curve = up_to_last_peak(self.need), curve_need(plan, curve)
        size = max(len(by_stairs), len(by_curve))
        require(last_step < size, f"block {plan['block']} counts starts after its rules have ended")

        def padded(table: list[int]) -> list[int]:
            return [max(entry, 0) for entry in table] + [0] * (size - len(table))

        self.last_step = last_step
        self.need = padded([min(odd, step - STAIRCASE_LAG) for step, odd in enumerate(by_stairs)])
        self.curve_need = padded(by_curve)
        self.ceiling = padded([odd + plan["ceiling_height"] for odd in by_curve])

    def advance(self, state: State, step: int, is_odd: bool) -> State | None:
        odd, halvings, stair_doomed, doomed, streak = state
        need = self.curve_need
        is_out = False
        if is_odd:
            if halvings != 0:
                stair_doomed, doomed = odd < self.need[step], odd < need[step]
            odd, halvings = odd + 1, 0
        elif halvings in (1, 3):
            if stair_doomed or odd - 1 < self.need[step - 1]:
                return None
            is_out = bool(doomed) or odd - 1 < need[step - 1]
            halvings, doomed = 2, False
        elif halvings >= 0:
            halvings += 1
        if odd < self.need[step]:
            return None
        if streak == FLYER_STEPS:
            return odd, halvings, stair_doomed, False, streak
        if odd >= self.ceiling[step]:
            return odd, halvings, stair_doomed, doomed, streak + 1
        return None if is_out or odd < need[step] else (odd, halvings, stair_doomed, doomed, 0)

    def keeps(self, n: int) -> bool:
        return self.is_alive(n, len(self.need) - 1)
