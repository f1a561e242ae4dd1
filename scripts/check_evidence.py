#!/usr/bin/env python3
"""Checks a folder written by `hailstone export`, with nothing but Python's own arithmetic.

Usage: check_evidence.py FOLDER. Exits with 0 if the evidence holds, and 1 if it does not.

It shows that the plans could lose no record, that their tasks were all reported, and that the
reports hold as many true witnesses as the work must have met. It does not repeat the search, so it
cannot find a single start that was withheld; an audit by a second owner can.
"""

from __future__ import annotations

import csv
import json
import math
import sys
from bisect import bisect_right
from collections import defaultdict
from pathlib import Path
from typing import Any

Row = dict[str, Any]
Stairs = list[tuple[int, int]]
# Odd steps so far; halvings since the last one (3 stands for any greater odd count, and 2 for any
# even one; -1 before the first); whether two halvings after the last odd run put the start out.
State = tuple[int, int, bool]


class Refuted(Exception):
    pass


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Refuted(otherwise)


def delay_of(n: int, steps: str) -> int:
    require(n > 0, f"{n} is no start")
    delay = 0
    while n > 1:
        delay += 2 if n % 2 and steps == "standard" else 1
        n = (3 * n + 1) // 2 if n % 2 else n // 2
    return delay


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


class Rules:
    """Which starts can still reach a plan's min_delay, by rule version 1."""

    def __init__(self, plan: Row, last_step: int) -> None:
        self.plan, self.stairs = plan, stairs_of(plan["staircase"])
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

    def is_alive(self, n: int, last_step: int) -> bool:
        if self.need[0] > 0 or (self.plan["mod9"] and n % 9 in (2, 4, 5, 8)):
            return False
        state: State | None = (0, -1, False)
        for step in range(1, last_step + 1):
            state = state and self.advance(state, step, n % 2 == 1)
            n = (3 * n + 1) // 2 if n % 2 else n // 2
        return state is not None

    def alive_shares(self) -> list[float]:
        """The share of all numbers that is alive at each step, every parity being as likely."""
        paths: dict[State, float] = {(0, -1, False): 5 / 9 if self.plan["mod9"] else 1.0}
        shares = [sum(paths.values())]
        for step in range(1, len(self.need)):
            after: dict[State, float] = defaultdict(float)
            for state, share in paths.items():
                for is_odd in (False, True):
                    if share > shares[-1] * 1e-15 and (then := self.advance(state, step, is_odd)):
                        after[then] += share / 2
            paths = after
            shares.append(sum(paths.values()))
        return shares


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
        require(manifest["evidence_version"] == 1, "the evidence needs a newer checker")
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
        claimed = stairs_of(campaign["records"])
        require([s for s in stairs if lo <= s[0] < hi] == claimed, "the hits give other records")
        return stairs

    def witnesses_of(self, plan: Row, attempt: Row, within: Row) -> set[int]:
        return {
            row["n"]
            for row in self.witnesses[attempt["findings_under"]]
            if within["first_task"] <= row["n"] % 2 ** plan["k"] >> plan["task_size"]
            and row["n"] % 2 ** plan["k"] >> plan["task_size"] < within["end_task"]
        }

    def check_audit(self, plan: Row, rules: Rules | None, target: Row) -> None:
        agreed = [
            row["audit"] for row in self.audits[target["attempt"]] if row["state"] == "agreed"
        ]
        checks = [
            attempt
            for attempt in self.attempts[plan["block"]]
            if attempt["audit"] in agreed[-1:]
            and attempt["owner"] != target["owner"]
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

    def check_block(self, plan: Row, totals: dict[str, float]) -> None:
        """Checks the attempts behind a block's finished tasks, and adds up what they show."""
        name, lo, hi = f"block {plan['block']}", int(plan["lo"]), int(plan["hi"])
        attempts = {attempt["attempt"]: attempt for attempt in self.attempts[plan["block"]]}
        last_step = max((attempt["witness_steps"] for attempt in attempts.values()), default=0)
        rules = Rules(plan, last_step) if plan["lists_witnesses"] else None
        shares = rules.alive_shares() if rules else []
        for span in self.coverage[plan["block"]]:
            if span["state"] not in ("reported", "verified", "confirmed"):
                continue
            attempt = attempts.get(span["attempt"], {"state": "void"})
            require(attempt["state"] != "void", f"{name}: no attempt stands behind its tasks")
            first, end = span["first_task"], span["end_task"]
            inside = attempt["first_task"] <= first and end <= attempt["end_task"]
            require(inside, f"{name}: its attempt did not report the tasks from {first}")
            numbers = (hi - lo) * (end - first) / 2 ** (plan["k"] - plan["task_size"])
            totals["numbers"] += numbers
            if span["state"] == "confirmed":
                self.check_audit(plan, rules, attempt)
                totals["twice"] += numbers
            if rules:
                step, found = attempt["witness_steps"], self.witnesses_of(plan, attempt, span)
                for n in found:
                    require(lo <= n < hi and rules.is_alive(n, step), f"false witness {n}")
                check_count(f"{name}, task {first} on", len(found), numbers * shares[step])
                totals["witnessed"] += numbers
                totals["seen"] += len(found)
                totals["expected"] += numbers * shares[step]

    def check_campaign(self, campaign: Row) -> str:
        records = self.known_records(campaign)
        totals: dict[str, float] = defaultdict(float)
        planned = searched = verified = int(campaign["from"])
        for plan in (plan for plan in self.plans if plan["campaign"] == campaign["id"]):
            lo, hi = int(plan["lo"]), int(plan["hi"])
            require(lo == planned < hi, f"the blocks have a gap or an overlap at {planned}")
            spans = self.coverage[plan["block"]]
            tasks = campaign["chosen_tasks"] or (0, 2 ** (plan["k"] - plan["task_size"]))
            require(tiles(spans, *tasks), f"block {plan['block']}: its tasks have a gap or overlap")
            check_plan(campaign, plan, records)
            self.check_block(plan, totals)
            states = {span["state"] for span in spans}
            planned = hi
            if searched == lo and states <= {"reported", "verified", "confirmed"}:
                searched = hi
            if verified == lo and states <= {"verified", "confirmed"}:
                verified = hi
        require(searched == int(campaign["searched_to"]), f"the coverage ends at {searched}")
        require(verified == int(campaign["verified_to"]), f"the verified part ends at {verified}")
        check_count("all blocks", totals["seen"], totals["expected"])
        return describe(campaign, totals)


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
        stairs, frontier = stairs_of(plan["staircase"]), int(plan["frontier"])
        known_to = int(campaign["assumes"]["frontier"]) if gap else lo
        require(frontier <= known_to, f"{name} leans on records that are not known")
        corners = [n for n, _ in records + stairs if n < frontier]
        high_enough = all(height(stairs, n) >= height(records, n) for n in corners)
        require(stairs == sorted(stairs) and high_enough, f"{name} has too low a staircase")


def check_count(name: str, seen: float, expected: float) -> None:
    """Paths that merge are alive together, so counts vary more than Poisson's. A count's square
    root has about the same spread whatever its mean."""
    plausible = abs(math.sqrt(seen) - math.sqrt(expected)) <= 5 + 0.02 * math.sqrt(expected)
    require(plausible, f"{name}: {seen:.0f} witnesses, where {expected:.0f} are expected")


def describe(campaign: Row, totals: dict[str, float]) -> str:
    assumes, numbers = campaign["assumes"], totals["numbers"] or 1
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
        lines.append(f"assumes that the published records below {assumes['frontier']} are complete")
    lines.append(f"{totals['seen']:.0f} witnesses, where {totals['expected']:.0f} are expected")
    lines.append(
        f"{totals['witnessed'] / numbers:.1%} of the work has witnesses, "
        f"and {totals['twice'] / numbers:.1%} was computed twice"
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
