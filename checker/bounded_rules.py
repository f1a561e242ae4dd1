"""What all rule versions share, rule version 1, and the exhaustive engine's sieves.

Hailstone's docs/algorithm.md defines the terms.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections import defaultdict
from functools import cached_property

from evidence_files import Refuted, Row, halvings_at, require
from start_scores import delay_of, height, stairs_of

# Odd steps so far; halvings since the last one (3 stands for any greater odd count, and 2 for any
# even one; -1 before the first); whether two halvings after the last odd run put the start out.
# A later rule version appends what else it remembers.
State = tuple[int, ...]

HAVE_SMALLER_ANCESTORS = (2, 4, 5, 8)  # Modulo 9.
MOST_RULE_STEPS = 3000


def is_sieved_out(plan: Row, n: int) -> bool:
    """Whether the mod 9 rule or the deltaN rule tells the exhaustive engine to pass over n."""

    def image(x: int) -> tuple[int, int]:
        odd = 0
        for _ in range(plan["k"]):
            odd, x = (odd + 1, (3 * x + 1) // 2) if x % 2 else (odd, x // 2)
        return x, odd

    residue = n % 2 ** plan["k"]
    if n == residue:
        return False
    if plan["mod9"] and n % 9 in HAVE_SMALLER_ANCESTORS:
        return True
    return image(residue) in map(
        image, range(residue - 1, max(residue - plan["delta_n"], 2) - 1, -1)
    )


def sample_hash(n: int, delay: int) -> int:
    """The 64 bits by which witnesses are halved (docs/algorithm.md)."""
    golden, word = 0x9E3779B97F4A7C15, 2**64
    bits = seed = ((n // word * golden + delay) * golden + n) * golden % word
    for _ in range(4):
        swapped = bits % 2**32 << 32 | bits >> 32
        bits = (swapped * swapped + seed) % word
    return bits


class Rules(ABC):
    """Which starts of a block are alive at each step up to `last_step`, and what share of all."""

    START: State
    # Of the distinct paths that `follow_paths` expects, the share that lives or dies on its own.
    INDEPENDENT_SHARE = 1.0

    def __init__(self, plan: Row, last_step: int) -> None:
        self.plan, self.last_step = plan, last_step

    @abstractmethod
    def advance(self, state: State, step: int, is_odd: bool) -> State | None:
        """The state after this step, or None if a rule puts the start out."""

    @abstractmethod
    def keeps(self, n: int) -> bool:
        """Whether n, whose score is as high as the plan asks, outlives every rule."""

    def passes_sieves(self, n: int) -> bool:
        return not (self.plan["mod9"] and n % 9 in HAVE_SMALLER_ANCESTORS)

    def is_alive(self, n: int, last_step: int) -> bool:
        if not self.passes_sieves(n):
            return False
        state = self.START
        for step in range(1, last_step + 1):
            then = self.advance(state, step, n % 2 == 1)
            if then is None:
                return False
            state = then
            n = (3 * n + 1) // 2 if n % 2 else n // 2
        return True

    def halvings(self, step: int) -> int:
        return halvings_at(self.plan, step)

    def is_sampled(self, n: int, step: int) -> bool:
        """Each halving asks for one more leading zero bit in a hash of the start and its delay."""
        halvings = self.halvings(step)
        return halvings == 0 or sample_hash(n, delay_of(n, "shortcut")) >> 64 - halvings == 0

    def is_witness(self, n: int, step: int) -> bool:
        return self.is_alive(n, step - self.halvings(step)) and self.is_sampled(n, step)

    def witness_share(self, shares: list[float], step: int) -> float:
        """By one of the next two."""
        return math.ldexp(shares[step - self.halvings(step)], -self.halvings(step))

    @cached_property
    def alive_shares(self) -> list[float]:
        """The share of all numbers that is alive at each step, every parity being as likely."""
        return self.follow_paths(merging=False)

    @cached_property
    def distinct_path_shares(self) -> list[float]:
        """The same, with starts whose paths have merged counted as one."""
        return self.follow_paths(merging=True)

    def follow_paths(self, merging: bool) -> list[float]:
        paths: dict[State, float] = {self.START: 5 / 9 if self.plan["mod9"] else 1.0}
        shares = [sum(paths.values())]
        for step in range(1, self.last_step + 1):
            after: dict[State, float] = defaultdict(float)
            negligible = shares[-1] * 1e-15
            for state, share in paths.items():
                for is_odd in (False, True) if share > negligible else ():
                    if then := self.advance(state, step, is_odd):
                        after[then] += share / 2
            if merging:
                merge_paths(after, step)
            paths = after
            shares.append(sum(paths.values()))
        return shares


class ExhaustiveSieves(Rules):
    """That engine counts every start that its sieves keep, at step 0."""

    START: State = ()

    def __init__(self, plan: Row) -> None:
        super().__init__(plan, last_step=0)

    def advance(self, state: State, step: int, is_odd: bool) -> State | None:
        raise Refuted(f"block {self.plan['block']} has no rules to follow its witnesses by")

    def passes_sieves(self, n: int) -> bool:
        return not is_sieved_out(self.plan, n)

    def keeps(self, n: int) -> bool:
        return self.passes_sieves(n)


def merge_paths(paths: dict[State, float], step: int) -> None:
    """A path that comes to a value by an even number of halvings merges if another comes to it by
    an odd step. Those values are a third of the 3^odd/2^step for each start."""
    by_odd_step: dict[int, float] = defaultdict(float)
    for state, share in paths.items():
        if state[1] == 0:
            by_odd_step[state[0]] += share
    for state in paths:
        if state[1] == 2:
            odd = state[0]
            reached = 3 * by_odd_step[odd] * 2 ** min(step - odd * math.log2(3), 1000)
            paths[state] *= max(1 - reached, 0)


def last_bounded_step(plan: Row) -> int:
    """The proof of rule version 1 holds up to this step."""
    name, (above, below) = f"block {plan['block']}", plan["slack"]
    require(plan["floor"] >= 3, f"{name}: the floor must be at least 3")
    require(0 < below < above, f"{name}: the slack must be above 1")
    within_slack = 3 * plan["floor"] * (above - below) // above
    return int(min(MOST_RULE_STEPS, plan["min_delay"], within_slack))


class BoundedRules(Rules):
    """Which starts can still reach a plan's min_delay, by rule version 1."""

    START: State = (0, -1, False)

    def __init__(self, plan: Row, last_step: int) -> None:
        super().__init__(plan, last_step)
        self.stairs = stairs_of(plan["staircase"])
        ended = f"block {plan['block']} counts starts after its slack or its rules have ended"
        require(last_step <= last_bounded_step(plan), ended)
        self.need: list[int] = []
        odd = 0
        for step in range(last_step + 1):
            while odd > 0 and not self.is_hopeless(step, odd - 1):
                odd -= 1
            while odd <= step and self.is_hopeless(step, odd):
                odd += 1
            self.need.append(odd)

    def is_hopeless(self, step: int, odd: int) -> bool:
        plan = self.plan
        above, below = plan["slack"]
        value = max(plan["floor"], int(plan["hi"]) * 3**odd * above // (below << step))
        spent = step + odd if plan["steps"] == "standard" else step
        known = value < int(plan["frontier"])
        return bool(known and spent + height(self.stairs, value) < plan["min_delay"])

    def advance(self, state: State, step: int, is_odd: bool) -> State | None:
        odd, halvings, doomed = state
        if is_odd:
            state = (odd + 1, 0, doomed if halvings == 0 else odd < self.need[step])
        elif halvings in (1, 3):  # The path has merged with a smaller one.
            if doomed or odd - 1 < self.need[step - 1]:
                return None
            state = (odd, 2, False)
        elif halvings >= 0:
            state = (odd, halvings + 1, doomed)
        return state if state[0] >= self.need[step] else None

    def keeps(self, n: int) -> bool:
        return self.passes_sieves(n)
