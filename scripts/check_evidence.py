#!/usr/bin/env python3
"""Checks a folder written by `hailstone export`, with nothing but Python's own arithmetic.

Usage: check_evidence.py FOLDER. Exits with 0 if the evidence holds, and 1 if it does not.

It shows that the plans could lose no record, that their tasks were all reported, that the reports
count as many starts as the work must have met, and that no start that it knows or samples refutes a
claim. It does not repeat the search, so it cannot find a single start that was withheld; an audit
by a second owner can.

A census also needs check_census.py and census_rules.py, beside this file.
"""

from __future__ import annotations

import csv
import json
import math
import random
import sys
import unicodedata
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

Row = dict[str, Any]
Stairs = list[tuple[int, int]]
# Odd steps so far; halvings since the last one (3 stands for any greater odd count, and 2 for any
# even one; -1 before the first); whether two halvings after the last odd run put the start out.
# A later rule version appends what else it remembers.
State = tuple[int, ...]

DONE = {"reported", "verified", "confirmed"}
SMALL_STARTS = 10_000  # Every assumption is held against these.
SAMPLES_OF_A_LISTING = 4096
IMPOSSIBLE_SURPRISE = 26  # A chance of e^-26.
# So few numbers may all be of one unusual form, such as 2^80 + B, whose parities are not random.
NARROW = 2**22
HAVE_SMALLER_ANCESTORS = (2, 4, 5, 8)  # Modulo 9.
CENSUS_FILES = ("check_census.py", "census_rules.py")


class Refuted(Exception):
    pass


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Refuted(otherwise)


def odd_step_delay(steps: str) -> int:
    return 2 if steps == "standard" else 1


def delay_of(n: int, steps: str) -> int:
    require(n > 0, f"{n} is no start")
    delay, odd_step = 0, odd_step_delay(steps)
    while n > 1:
        if n & 1:
            n, delay = (3 * n + 1) >> 1, delay + odd_step
        else:
            n, delay = n >> 1, delay + 1
    return delay


def path_of(n: int, steps: str) -> Iterator[tuple[int, int]]:
    """Each value from n down to 1, with its delay."""
    delay = delay_of(n, steps)
    while n > 1:
        yield n, delay
        delay -= odd_step_delay(steps) if n % 2 else 1
        n = (3 * n + 1) // 2 if n % 2 else n // 2


def surprise(expected: float, seen: float) -> float:
    """Minus the logarithm of Chernoff's bound on the chance of so low a Poisson count."""
    if seen >= expected:
        return 0
    return expected - seen - (seen * math.log(expected / seen) if seen else 0)


def folded(name: object) -> str:
    """Names that look alike are one owner's."""
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split())


def stairs_of(pairs: list[list[Any]]) -> Stairs:
    return [(int(n), delay) for n, delay in pairs]


def height(stairs: Stairs, x: int) -> int:
    """The greatest delay that the staircase admits up to x."""
    above = bisect_right(stairs, (x, math.inf))
    return stairs[above - 1][1] if above else -1


def tiles(pieces: list[Row], first: int, end: int) -> bool:
    edges = sorted((piece["first_task"], piece["end_task"]) for piece in pieces)
    starts, ends = [lo for lo, _ in edges], [hi for _, hi in edges]
    return [*starts, end] == [first, *ends] and all(lo < hi for lo, hi in edges)


class Tasks:
    """The starts of a run of one block's tasks, numbered from the lowest."""

    def __init__(self, plan: Row, run: Row) -> None:
        self.plan, self.period = plan, 2 ** plan["k"]
        self.residues = range(
            run["first_task"] << plan["task_size"], run["end_task"] << plan["task_size"]
        )
        self.skipped = self.starts_below(int(plan["lo"]))
        self.size = self.starts_below(int(plan["hi"])) - self.skipped

    def starts_below(self, limit: int) -> int:
        periods, rest = divmod(limit, self.period)
        return int(
            periods * len(self.residues)
            + min(max(rest - self.residues.start, 0), len(self.residues))
        )

    def start(self, index: int) -> int:
        periods, offset = divmod(self.skipped + index, len(self.residues))
        return int(periods * self.period + self.residues[offset])

    def __contains__(self, n: int) -> bool:
        return int(self.plan["lo"]) <= n < int(self.plan["hi"]) and n % self.period in self.residues

    def sample(self, wanted: int) -> list[int]:
        """All of them if they are few. The same each time, so that a verdict is too."""
        if self.size <= wanted:
            return [self.start(index) for index in range(self.size)]
        dice = random.Random(self.skipped + self.residues.start)
        return [self.start(dice.randrange(self.size)) for _ in range(wanted)]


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


class Rules:
    """Which starts can still reach a plan's min_delay, by rule version 1."""

    START: State = (0, -1, False)

    def __init__(self, plan: Row, last_step: int) -> None:
        self.plan, self.stairs, self.last_step = plan, stairs_of(plan["staircase"]), last_step
        # An odd step above the floor multiplies by at most 3/2 * (1 + 1/(3 * floor)).
        above, below = plan["slack"]
        growth = 3 * plan["floor"]
        slack_holds = (growth + 1) ** last_step * below <= growth**last_step * above
        require(slack_holds, f"block {plan['block']}: the slack is too small")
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

    def passes_mod9(self, n: int) -> bool:
        return not (self.plan["mod9"] and n % 9 in HAVE_SMALLER_ANCESTORS)

    def keeps(self, n: int) -> bool:
        """Whether n, whose delay is at least the plan's min_delay, outlives every rule."""
        return self.passes_mod9(n)

    def is_alive(self, n: int, last_step: int) -> bool:
        if self.need[0] > 0 or not self.passes_mod9(n):
            return False
        state: State | None = self.START
        for step in range(1, last_step + 1):
            state = state and self.advance(state, step, n % 2 == 1)
            n = (3 * n + 1) // 2 if n % 2 else n // 2
        return state is not None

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


@dataclass
class Count:
    """How many starts some tasks were reported to hold that are alive at a step."""

    rules: Rules
    tasks: Tasks
    step: int
    seen: int

    @property
    def mean(self) -> float:
        return self.tasks.size * self.rules.alive_shares[self.step]

    def as_poisson(self) -> tuple[float, float]:
        """The least that is expected, and what is seen. Merged paths live and die together, so
        only the distinct ones follow Poisson's law. Both are scaled down to allow for the model's
        error, and for residues that keep far more starts alive than others."""
        plan, tasks = self.rules.plan, self.tasks
        paths = tasks.size * self.rules.distinct_path_shares[self.step]
        left_out = 1 - tasks.size / (int(plan["hi"]) - int(plan["lo"]))
        scale = 1 / (1 + paths * (1 / 2000 + 64 * left_out / len(tasks.residues)))
        return scale * paths, scale * self.seen

    def shows_little(self) -> bool:
        return surprise(0.8 * self.as_poisson()[0], 0) <= IMPOSSIBLE_SURPRISE

    def is_possible(self) -> bool:
        if surprise(0.8 * self.mean, self.seen) <= IMPOSSIBLE_SURPRISE:
            return True
        expected, seen = self.as_poisson()
        if surprise(0.8 * expected, seen) <= IMPOSSIBLE_SURPRISE:
            return True
        if self.tasks.size > NARROW:
            return False
        starts = map(self.tasks.start, range(self.tasks.size))
        alive = (n for n in starts if self.rules.is_alive(n, self.step))
        return next(islice(alive, self.seen, None), None) is None


@dataclass
class Answer:
    """What a campaign has found."""

    records: Stairs
    hits: set[int]

    def check_has(self, plan: Row, rules: Rules | None, n: int, what: str) -> None:
        """n lies in tasks that are done. If it is a hit, it must have been kept."""
        if n in self.hits:
            return
        delay = delay_of(n, plan["steps"])
        matched = plan["records_only"] and delay <= height(self.records, n)
        if delay >= plan["min_delay"] and not matched:
            dropped = not rules.keeps(n) if rules else is_sieved_out(plan, n)
            require(dropped, f"the hits lack {what} {n}, whose delay is {delay}")


@dataclass
class Totals:
    """What a campaign's blocks show."""

    searched_to: int
    verified_to: int
    numbers: int = 0
    computed_twice: int = 0
    witnessed: list[Count] = field(default_factory=list)


class Evidence:
    def __init__(self, folder: Path) -> None:
        def table(name: str, key: str) -> dict[int, list[Row]]:
            groups = defaultdict(list)
            with open(folder / name, newline="", encoding="utf-8") as file:
                for row in csv.DictReader(file):
                    numbers = {k: int(v) for k, v in row.items() if v.isascii() and v.isdigit()}
                    groups[int(row[key])].append(row | numbers)
            return groups

        manifest = json.loads((folder / "manifest.json").read_text())
        self.version = manifest["evidence_version"]
        require(self.version in (1, 2), "the evidence needs a newer checker")
        self.campaigns: dict[int, Row] = {row["id"]: row for row in manifest["campaigns"]}
        self.plans = list(map(json.loads, (folder / "plans.jsonl").read_text().splitlines()))
        self.coverage = table("coverage.csv", "block")
        self.attempts = table("attempts.csv", "block")
        self.audits = table("audits.csv", "attempt")
        self.hits = table("hits.csv", "campaign")
        self.witnesses = table("witnesses.csv", "attempt")

    def assumed_records(self, campaign: Row) -> Stairs:
        assumes = campaign["assumes"]
        stairs, frontier = stairs_of(assumes["records"]), int(assumes["frontier"])
        require(frontier <= int(campaign["from"]), "it assumes part of its own range")
        require(all(delay_of(n, campaign["steps"]) == d for n, d in stairs), "false assumption")
        require(stairs == sorted(stairs) == sorted(stairs, key=lambda s: s[1]), "unordered records")
        if assumes["source"] == "ledger":
            basis = self.campaigns[assumes["campaign"]]
            proved = [stair for stair in stairs_of(basis["records"]) if stair[0] < frontier]
            reaches = basis["from"] == "1" and int(basis["searched_to"]) >= frontier
            whole = basis["steps"] == campaign["steps"] and not basis["chosen_tasks"]
            require(reaches and whole and proved == stairs, "its basis proves something else")
        else:
            require(frontier == 1 or assumes["source"] == "published", "unexplained assumption")
        return stairs

    def known_starts(self, campaign: Row) -> Stairs:
        """Of the small starts, and all that the evidence names or whose paths it follows, those
        that no smaller one of them matches."""
        steps = campaign["steps"]
        delays = {n: delay_of(n, steps) for n in range(1, SMALL_STARTS)}
        for other in self.campaigns.values():
            named = other["assumes"]["records"] + other["records"] + other.get("known_starts", [])
            for n, _ in stairs_of(named):
                if n not in delays:
                    delays.update(path_of(n, steps))
                delays[2 * n] = delay_of(2 * n, steps)
        stairs: Stairs = []
        for n in sorted(delays):
            if delays[n] > height(stairs, n):
                stairs.append((n, delays[n]))
        return stairs

    def check_against_known_starts(self, campaign: Row, stairs: Stairs) -> None:
        assumed_below, lo = int(campaign["assumes"]["frontier"]), int(campaign["from"])
        claimed_below = int(campaign["verified_to"]) if assumed_below == lo else assumed_below
        for n, delay in [] if campaign["chosen_tasks"] else self.known_starts(campaign):
            whose = "the records that it assumes" if n < lo else "its records"
            require(n >= claimed_below or delay <= height(stairs, n), f"{whose} lack {n}")

    def known_records(self, campaign: Row) -> Stairs:
        """The assumed records, and those that follow from the hits."""
        stairs = self.assumed_records(campaign)
        lo, hi = int(campaign["from"]), int(campaign["searched_to"])
        for hit in sorted(self.hits[campaign["id"]], key=lambda hit: int(hit["n"])):
            n = hit["n"]
            require(n >= lo, f"the hit {n} is below the range")
            if hit["delay"] == "":
                require(n >= hi, f"the start {n} is unresolved")
                continue
            delays = {steps: delay_of(n, steps) for steps in ("standard", "shortcut")}
            require([*delays.values()] == [hit["delay"], hit["shortcut_delay"]], f"false hit {n}")
            if delays[campaign["steps"]] > height(stairs, n):
                stairs.append((n, delays[campaign["steps"]]))
        others = stairs_of(campaign.get("known_starts", []))
        require(all(delay_of(n, campaign["steps"]) == d for n, d in others), "false known start")
        found = [(n, d) for n, d in stairs if lo <= n < hi and d > height(others, n)]
        require(found == stairs_of(campaign["records"]), "the hits give other records")
        return stairs

    def witnesses_of(self, plan: Row, attempt: Row, within: Row) -> set[int]:
        residues = Tasks(plan, within).residues
        given = (row["n"] for row in self.witnesses[attempt["findings_under"]])
        return {n for n in given if n % 2 ** plan["k"] in residues}

    def check_audit(self, plan: Row, rules: Rules | None, target: Row) -> None:
        agreed = [
            row["audit"] for row in self.audits[target["attempt"]] if row["state"] == "agreed"
        ]
        checks = [
            attempt
            for attempt in self.attempts[plan["block"]]
            if attempt["audit"] in agreed[-1:]
            and folded(attempt["owner"]) != folded(target["owner"])
            and attempt["state"] != "void"
            and attempt["first_task"] < attempt["end_task"]
        ]
        name = f"attempt {target['attempt']}"
        require(tiles(checks, target["first_task"], target["end_task"]), f"{name} lacks its audit")
        for total in ("count", "checksum"):
            again = sum(check[total] for check in checks) % 2**64
            require(again == target[total], f"{name} and its audit differ in their {total}")
        for check in checks if rules else []:
            step = max(target["witness_steps"], check["witness_steps"])
            odd = self.witnesses_of(plan, target, check) ^ self.witnesses_of(plan, check, check)
            missed = rules and any(rules.is_alive(n, step) for n in odd)
            require(not missed, f"{name} and its audit differ in their witnesses")

    def last_witness_step(self, plan: Row) -> int:
        return max((int(row["witness_steps"]) for row in self.attempts[plan["block"]]), default=0)

    def check_block(
        self, plan: Row, rules: Rules | None, answer: Answer, samples: int, totals: Totals
    ) -> None:
        """Checks the attempts behind a block's finished tasks, and adds up what they show."""
        name = f"block {plan['block']}"
        attempts = {attempt["attempt"]: attempt for attempt in self.attempts[plan["block"]]}
        done = [span for span in self.coverage[plan["block"]] if span["state"] in DONE]
        for span in done:
            attempt = attempts.get(span["attempt"], {"state": "void"})
            require(attempt["state"] != "void", f"{name}: no attempt stands behind its tasks")
            first, end = span["first_task"], span["end_task"]
            inside = attempt["first_task"] <= first and end <= attempt["end_task"]
            require(inside, f"{name}: its attempt did not report the tasks from {first}")
            tasks = Tasks(plan, span)
            totals.numbers += tasks.size
            if span["state"] == "confirmed":
                self.check_audit(plan, rules if plan["lists_witnesses"] else None, attempt)
                totals.computed_twice += tasks.size
            if rules and plan["lists_witnesses"]:
                step, found = attempt["witness_steps"], self.witnesses_of(plan, attempt, span)
                for n in found:
                    require(n in tasks and rules.is_alive(n, step), f"false witness {n}")
                    answer.check_has(plan, rules, n, "the witness")
                totals.witnessed.append(Count(rules, tasks, step, len(found)))
                check_count(f"{name}, task {first} on", totals.witnessed[-1])
            elif rules:
                count = Count(
                    rules, Tasks(plan, attempt), attempt["witness_steps"], attempt["count"]
                )
                check_count(f"attempt {attempt['attempt']}", count)
            else:
                check_exhaustive_count(plan, attempt)
            for n in [] if plan["records_only"] else tasks.sample(max(samples // len(done), 16)):
                answer.check_has(plan, rules, n, "the start")

    def check_no_finding_is_lost(self, campaign: Row, plans: list[Row]) -> None:
        hits = Counter(hit["attempt"] for hit in self.hits[campaign["id"]])
        for attempt in (attempt for plan in plans for attempt in self.attempts[plan["block"]]):
            number = attempt["attempt"]
            kept = hits[number] + len(self.witnesses[number])
            require(
                kept >= attempt.get("findings", 0), f"some findings of attempt {number} are gone"
            )

    def answer_of(self, campaign: Row) -> Answer:
        return Answer(self.known_records(campaign), {hit["n"] for hit in self.hits[campaign["id"]]})

    def check_blocks(
        self, campaign: Row, answer: Answer, admit: Callable[[Row], Rules | None]
    ) -> Totals:
        """`admit` checks a plan against the campaign's question, and gives its rules."""
        planned = int(campaign["from"])
        totals = Totals(searched_to=planned, verified_to=planned)
        plans = [plan for plan in self.plans if plan["campaign"] == campaign["id"]]
        for plan in plans:
            lo, hi = int(plan["lo"]), int(plan["hi"])
            require(lo == planned < hi, f"the blocks have a gap or an overlap at {planned}")
            spans = self.coverage[plan["block"]]
            tasks = campaign["chosen_tasks"] or (0, 2 ** (plan["k"] - plan["task_size"]))
            require(tiles(spans, *tasks), f"block {plan['block']}: its tasks have a gap or overlap")
            self.check_block(plan, admit(plan), answer, SAMPLES_OF_A_LISTING // len(plans), totals)
            states = {span["state"] for span in spans}
            planned = hi
            if totals.searched_to == lo and states <= DONE:
                totals.searched_to = hi
            if totals.verified_to == lo and states <= {"verified", "confirmed"}:
                totals.verified_to = hi
        check_all_counts(totals.witnessed)
        self.check_no_finding_is_lost(campaign, plans)
        return totals

    def check_campaign(self, campaign: Row) -> str:
        if self.version == 2 and campaign["engine"] == "census":
            return load_census_checker()(self, campaign)
        answer = self.answer_of(campaign)

        def admit(plan: Row) -> Rules | None:
            check_plan(campaign, plan, answer.records)
            is_bounded = plan["engine"] == "bounded"
            return Rules(plan, self.last_witness_step(plan)) if is_bounded else None

        totals = self.check_blocks(campaign, answer, admit)
        searched, verified = totals.searched_to, totals.verified_to
        require(searched == int(campaign["searched_to"]), f"the coverage ends at {searched}")
        require(verified == int(campaign["verified_to"]), f"the verified part ends at {verified}")
        self.check_against_known_starts(campaign, answer.records)
        return describe(campaign, totals)


def load_census_checker() -> Callable[[Evidence, Row], str]:
    """From beside this file, and never from the evidence that another copy is asked to judge."""
    folder = Path(__file__).resolve().parent
    if missing := [name for name in CENSUS_FILES if not (folder / name).is_file()]:
        sys.exit(f"a census cannot be checked without {' and '.join(missing)} in {folder}")
    sys.dont_write_bytecode = True
    sys.path.append(str(folder))  # `python3 -I` leaves it out.
    # They import this file, and a second copy of it would have a Refuted of its own.
    sys.modules["check_evidence"] = sys.modules[__name__]
    from check_census import check_census

    return check_census


def check_plan(campaign: Row, plan: Row, records: Stairs) -> None:
    name, lo = f"block {plan['block']}", int(plan["lo"])
    require(plan["rule_version"] == 1, f"{name} needs a newer checker")
    require(plan["steps"] == campaign["steps"], f"{name} counts other steps")
    if campaign["chosen_tasks"]:
        return
    gap = int(campaign["assumes"]["frontier"]) < int(campaign["from"])
    thresholds = [] if campaign["min_delay"] is None else [campaign["min_delay"]]
    if thresholds:
        sieved = plan["mod9"] or plan["records_only"] or plan["delta_n"]
        require(not sieved, f"{name} leaves out starts that a listing needs")
    if not (thresholds and gap):
        thresholds.append(height(records, lo - 1) + 1)
    require(plan["min_delay"] <= min(thresholds), f"{name} asks for too great a delay")
    if plan["engine"] == "bounded":
        check_staircase(plan, records, int(campaign["assumes"]["frontier"]) if gap else lo)


def check_staircase(plan: Row, records: Stairs, known_to: int) -> None:
    name = f"block {plan['block']}"
    stairs, frontier = stairs_of(plan["staircase"]), int(plan["frontier"])
    require(frontier <= known_to, f"{name} leans on records that are not known")
    corners = [n for n, _ in records + stairs if n < frontier]
    high_enough = all(height(stairs, n) >= height(records, n) for n in corners)
    require(stairs == sorted(stairs) and high_enough, f"{name} has too low a staircase")


def check_count(name: str, count: Count) -> None:
    what = "witnesses" if count.rules.plan["lists_witnesses"] else "live starts"
    require(
        count.is_possible(), f"{name}: {count.seen} {what}, where {count.mean:.0f} are expected"
    )


def check_all_counts(counts: list[Count]) -> None:
    """Many attempts together show a shortfall that is too small to show in one."""
    counts = [count for count in counts if count.tasks.size > NARROW]
    mean, seen = sum(count.mean for count in counts), sum(count.seen for count in counts)
    if surprise(0.97 * mean, seen) > IMPOSSIBLE_SURPRISE:
        pairs = [count.as_poisson() for count in counts]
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


def describe(campaign: Row, totals: Totals) -> str:
    assumes, numbers = campaign["assumes"], totals.numbers or 1
    lines = [f"[{campaign['from']}, {campaign['searched_to']}) in {campaign['steps']} steps"]
    if campaign["chosen_tasks"]:
        lines.append(
            "only the tasks from {} to before {} of each".format(*campaign["chosen_tasks"])
        )
    elif int(assumes["frontier"]) < int(campaign["from"]):
        lines.append(f"nothing is known from {assumes['frontier']} to its start: candidates only")
    else:
        lines.append(f"{len(campaign['records'])} records; verified to {campaign['verified_to']}")
    if assumes["source"] == "published":
        own = assumes.get("table") == "user"
        table = "the records in its user's own file" if own else "the published records"
        lines.append(f"assumes that {table} below {assumes['frontier']} are complete")
    counts = totals.witnessed
    seen, mean = sum(count.seen for count in counts), sum(count.mean for count in counts)
    lines.append(f"{seen} witnesses, where {mean:.0f} are expected")
    if sum(count.tasks.size for count in counts if count.shows_little()) > numbers / 2:
        lines.append("so few distinct paths are expected that most counts could honestly be 0")
    lines.append(
        f"{sum(count.tasks.size for count in counts) / numbers:.1%} of the work has witnesses, "
        f"and {totals.computed_twice / numbers:.1%} was computed twice"
    )
    return "\n  ".join(lines)


def main() -> int:
    if len(sys.argv) != 2 or sys.argv[1].startswith("-"):
        print(__doc__, file=sys.stderr)
        return 2
    subject = "the evidence"
    try:
        evidence = Evidence(Path(sys.argv[1]))
        require(evidence.campaigns, "it holds no campaign")
        for number, campaign in evidence.campaigns.items():
            subject = f"campaign {number}"
            print(f"{subject} holds: {evidence.check_campaign(campaign)}")
    except Refuted as refutation:
        print(f"{subject} does not hold: {refutation}", file=sys.stderr)
        return 1
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        print(f"{subject} cannot be read: {error!r}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
