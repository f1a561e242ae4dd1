"""Checks that reports count as many starts as their work must have met."""

from __future__ import annotations

import math
import random
from dataclasses import dataclass
from itertools import islice

from bounded_rules import Rules, is_sieved_out
from evidence_files import Refuted, Row, require

IMPOSSIBLE_SURPRISE = 26  # A chance of e^-26.
# So few numbers may all be of one unusual form, such as 2^80 + B, whose parities are not random.
NARROW = 2**22
LEAST_AFTER_HALVING = 32  # The program leaves 50 or more.


def surprise(expected: float, seen: float) -> float:
    """Minus the logarithm of Chernoff's bound on the chance of so low a Poisson count."""
    if seen >= expected:
        return 0
    return expected - seen - (seen * math.log(expected / seen) if seen else 0)


def place_of(plan: Row, n: int) -> int:
    """The residue of n or, in a block that is cut into slices, its position (docs/join.md)."""
    k: int = plan["k"]
    if not plan.get("column_steps"):
        return n % (1 << k)
    value, odd_steps = n, 0
    for _ in range(k):
        odd_steps += value % 2
        value = (3 * value + 1) // 2 if value % 2 else value // 2
    columns: int = 1 << plan["column_steps"][odd_steps]
    column = (value + 1) * pow(3, -odd_steps - 2, columns) % columns
    return ((9 * column << k) - n - 1) % (9 * columns << k) // (9 * columns)


def places_of(plan: Row, run: Row) -> range:
    return range(run["first_task"] << plan["task_size"], run["end_task"] << plan["task_size"])


class Tasks:
    """The starts of a run of one block's tasks. Those that have its residues are numbered from the
    lowest. A slice may have any residue, and its size is an average."""

    def __init__(self, plan: Row, run: Row) -> None:
        self.plan, self.period = plan, 2 ** plan["k"]
        self.places = places_of(plan, run)
        self.residues = range(self.period) if plan.get("column_steps") else self.places
        self.skipped = self.starts_below(int(plan["lo"]))
        self.numbered = self.starts_below(int(plan["hi"])) - self.skipped
        self.size = self.numbered * len(self.places) // max(len(self.residues), 1)

    def starts_below(self, limit: int) -> int:
        periods, rest = divmod(limit, self.period)
        return int(
            periods * len(self.residues)
            + min(max(rest - self.residues.start, 0), len(self.residues))
        )

    def start(self, index: int) -> int:
        periods, offset = divmod(self.skipped + index, len(self.residues))
        return int(periods * self.period + self.residues[offset])

    def has_place_of(self, n: int) -> bool:
        return place_of(self.plan, n) in self.places

    def __contains__(self, n: int) -> bool:
        return int(self.plan["lo"]) <= n < int(self.plan["hi"]) and self.has_place_of(n)

    def sample(self, wanted: int) -> list[int]:
        """All of them if they are few. The same each time, so that a verdict is too."""
        dice = random.Random(self.skipped + self.places.start)
        few = self.numbered <= wanted
        drawn = (
            range(self.numbered) if few else (dice.randrange(self.numbered) for _ in range(wanted))
        )
        return [n for n in map(self.start, drawn) if self.has_place_of(n)]


@dataclass
class Tally:
    """What a Count adds to its campaign's totals."""

    numbers: int
    is_narrow: bool
    seen: int
    mean: float
    as_poisson: tuple[float, float]

    def shows_little(self) -> bool:
        return surprise(0.8 * self.as_poisson[0], 0) <= IMPOSSIBLE_SURPRISE


@dataclass
class Count:
    """How many starts some tasks were reported to hold that are alive at a step."""

    rules: Rules
    tasks: Tasks
    step: int
    seen: int

    @property
    def mean(self) -> float:
        return self.tasks.size * self.rules.witness_share(self.rules.alive_shares, self.step)

    def as_poisson(self) -> tuple[float, float]:
        """The least that is expected, and what is seen. Merged paths live and die together, so
        only the distinct ones follow Poisson's law. Both are scaled down to allow for the model's
        error, for places that keep far more starts alive than others, and for clusters."""
        plan, tasks = self.rules.plan, self.tasks
        paths = tasks.size * self.rules.witness_share(self.rules.distinct_path_shares, self.step)
        left_out = 1 - tasks.size / (int(plan["hi"]) - int(plan["lo"]))
        model_error = 1 / 2000 + 64 * left_out / len(tasks.places)
        scale = 1 / (1 / self.rules.INDEPENDENT_SHARE + paths * model_error)
        return scale * paths, scale * self.seen

    def is_halved_away(self) -> bool:
        """Whether its step would leave next to no witness in the whole block."""
        plan, rules = self.rules.plan, self.rules
        share = rules.witness_share(rules.alive_shares, self.step)
        in_block = (int(plan["hi"]) - int(plan["lo"])) * share
        return rules.halvings(self.step) > 0 and in_block < LEAST_AFTER_HALVING

    def tally(self) -> Tally:
        is_narrow = self.tasks.numbered <= NARROW
        return Tally(self.tasks.size, is_narrow, self.seen, self.mean, self.as_poisson())

    def is_possible(self) -> bool:
        if surprise(0.8 * self.mean, self.seen) <= IMPOSSIBLE_SURPRISE:
            return True
        expected, seen = self.as_poisson()
        if surprise(0.8 * expected, seen) <= IMPOSSIBLE_SURPRISE:
            return True
        if self.tasks.numbered > NARROW:
            return False
        starts = map(self.tasks.start, range(self.tasks.numbered))
        alive = (n for n in starts if self.rules.is_witness(n, self.step) and n in self.tasks)
        return next(islice(alive, self.seen, None), None) is None


def check_count(name: str, count: Count) -> None:
    what = "witnesses" if count.rules.plan["lists_witnesses"] else "live starts"
    require(
        count.is_possible(), f"{name}: {count.seen} {what}, where {count.mean:.0f} are expected"
    )


def check_all_counts(counts: list[Tally]) -> None:
    """Many attempts together show a shortfall that is too small to show in one."""
    counts = [count for count in counts if not count.is_narrow]
    mean, seen = sum(count.mean for count in counts), sum(count.seen for count in counts)
    if surprise(0.97 * mean, seen) > IMPOSSIBLE_SURPRISE:
        pairs = [count.as_poisson for count in counts]
        expected, scaled = sum(pair[0] for pair in pairs), sum(pair[1] for pair in pairs)
        possible = surprise(0.97 * expected, scaled) <= IMPOSSIBLE_SURPRISE
        require(possible, f"all blocks: {seen} witnesses, where {mean:.0f} are expected")


def check_exhaustive_count(plan: Row, attempt: Row) -> None:
    """That engine counts every start that its sieves keep, or else every start."""
    tasks, count = Tasks(plan, attempt), attempt["count"]
    if count == tasks.size:
        return
    for wanted, deviations in ((256, 2), (8192, 7)):
        sample = tasks.sample(wanted)
        share = sum(not is_sieved_out(plan, n) for n in sample) / max(len(sample), 1)
        error = 0 if len(sample) == tasks.size else math.sqrt(share * (1 - share) / wanted)
        if abs(count - share * tasks.size) <= deviations * error * tasks.size + 0.5:
            return
    due = share * tasks.size
    raise Refuted(f"attempt {attempt['attempt']}: a count of {count}, where {due:.0f} are expected")


def check_exhaustive_sample(attempt: Row, seen: int) -> float:
    """Each halving keeps half of the starts that it counts. Gives how many are expected."""
    mean = math.ldexp(attempt["count"], -attempt["witness_steps"])
    too_few = f"attempt {attempt['attempt']}: {seen} witnesses, where {mean:.0f} are expected"
    require(surprise(0.8 * mean, seen) <= IMPOSSIBLE_SURPRISE, too_few)
    return mean
