"""Checks that a campaign's blocks cover its range, and the attempts and audits behind them."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from all_cores import map_on_all_cores
from bounded_rules import ExhaustiveSieves, Rules
from check_counts import (
    Count,
    Tally,
    Tasks,
    check_all_counts,
    check_count,
    check_exhaustive_count,
    check_exhaustive_sample,
)
from check_plans import admit_for_delays, admit_for_paths_or_glides, check_form
from check_records import Answer, answer_of
from check_repeats import numbers_repeated
from check_witnesses import KnownPaths, Testimony, check_witnesses
from evidence_files import Evidence, Row, require

DONE = {"reported", "verified", "confirmed"}
SAMPLES_OF_A_LISTING = 4096
# Each takes about ten milliseconds.
SPANS_WORTH_ALL_CORES = 200
SPANS_PER_BATCH = 2000


def folded(name: object) -> str:
    """Names that look alike are one owner's."""
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split())


def tiles(pieces: list[Row], first: int, end: int) -> bool:
    edges = sorted((piece["first_task"], piece["end_task"]) for piece in pieces)
    starts, ends = [lo for lo, _ in edges], [hi for _, hi in edges]
    return [*starts, end] == [first, *ends] and all(lo < hi for lo, hi in edges)


@dataclass
class Totals:
    """What a campaign's blocks show."""

    searched_to: int
    verified_to: int
    numbers: int = 0
    computed_twice: int = 0
    witnessed: list[Tally] = field(default_factory=list)


@dataclass
class Batch:
    """Finished spans of one block, each with its audit's pieces. Any process can check them."""

    plan: Row
    rules: Rules | None
    spans: list[tuple[Testimony, list[Testimony]]]


def check_exhaustive_batch(answer: Answer, batch: Batch) -> list[Tally]:
    """Its witnesses are held against the count, which only a whole attempt has."""
    plan, tallies = batch.plan, []
    sieves = ExhaustiveSieves(plan)
    paths = KnownPaths(sieves)
    for span, audit in batch.spans:
        check_exhaustive_count(plan, span.attempt)
        if plan["lists_witnesses"]:
            seen = check_witnesses(paths, answer, replace(span, tasks=span.attempt), audit)
            mean = check_exhaustive_sample(span.attempt, seen)
            count = Count(sieves, Tasks(plan, span.tasks), span.attempt["witness_steps"], seen)
            if not count.is_halved_away():
                tallies.append(Tally(count.tasks.size, False, seen, mean, (mean, seen)))
    return tallies


def check_batch(answer: Answer, batch: Batch) -> list[Tally]:
    """Gives a tally for each span that has witnesses."""
    plan, rules, tallies = batch.plan, batch.rules, []
    if rules is None:
        return check_exhaustive_batch(answer, batch)
    paths = KnownPaths(rules)
    for span, audit in batch.spans:
        attempt, step = span.attempt, span.attempt["witness_steps"]
        if plan["lists_witnesses"]:
            seen = check_witnesses(paths, answer, span, audit)
            count = Count(rules, Tasks(plan, span.tasks), step, seen)
            check_count(f"block {plan['block']}, task {span.tasks['first_task']} on", count)
            if not count.is_halved_away():
                tallies.append(count.tally())
        else:
            count = Count(rules, Tasks(plan, attempt), step, attempt["count"])
            check_count(f"attempt {attempt['attempt']}", count)
    return tallies


def check_audit(evidence: Evidence, target: Row) -> list[Row]:
    """Gives its pieces, whose witnesses are yet to be compared."""
    agreed = [row for row in evidence.audits[target["attempt"]] if row["state"] == "agreed"]
    checks = [
        attempt
        for attempt in (evidence.attempts_for_audit[agreed[-1]["audit"]] if agreed else [])
        if attempt["block"] == target["block"]
        and attempt["findings_under"] != target["findings_under"]
        and folded(attempt["owner"]) != folded(target["owner"])
        and attempt["state"] != "void"
        and attempt["first_task"] < attempt["end_task"]
    ]
    name = f"attempt {target['attempt']}"
    require(tiles(checks, target["first_task"], target["end_task"]), f"{name} lacks its audit")
    for total in ("count", "checksum"):
        again = sum(check[total] for check in checks) % 2**64
        require(again == target[total], f"{name} and its audit differ in their {total}")
    return checks


def check_block(
    evidence: Evidence, plan: Row, rules: Rules | None, answer: Answer, samples: int, totals: Totals
) -> Iterator[Batch]:
    """Checks and adds up the attempts behind a block's finished tasks, and gives what they found."""
    name = f"block {plan['block']}"
    attempts = {attempt["attempt"]: attempt for attempt in evidence.attempts[plan["block"]]}
    done = [span for span in evidence.coverage[plan["block"]] if span["state"] in DONE]
    spans = []
    for span in done:
        attempt = attempts.get(span["attempt"], {"state": "void"})
        require(attempt["state"] != "void", f"{name}: no attempt stands behind its tasks")
        first, end = span["first_task"], span["end_task"]
        inside = attempt["first_task"] <= first and end <= attempt["end_task"]
        require(inside, f"{name}: its attempt did not report the tasks from {first}")
        tasks = Tasks(plan, span)
        totals.numbers += tasks.size
        audit = []
        if span["state"] == "confirmed":
            audit = check_audit(evidence, attempt)
            totals.computed_twice += tasks.size
        pieces = [Testimony.of(evidence, piece, piece) for piece in audit]
        spans.append((Testimony.of(evidence, attempt, span), pieces))
    for first in range(0, len(spans), SPANS_PER_BATCH):
        yield Batch(plan, rules, spans[first : first + SPANS_PER_BATCH])
    # Few draws fall in any one slice, so a finished block is sampled whole.
    whole = {"first_task": 0, "end_task": 1 << plan["k"] - plan["task_size"]}
    is_finished = sum(span["end_task"] - span["first_task"] for span in done) == whole["end_task"]
    runs = [whole] if is_finished and plan.get("column_steps") else done
    for run in [] if plan["records_only"] else runs:
        for n in Tasks(plan, run).sample(max(samples // len(runs), 16)):
            answer.check_has(plan, rules, n, "the start")


def check_no_finding_is_lost(evidence: Evidence, campaign: Row, plans: list[Row]) -> None:
    hits = Counter(hit["attempt"] for hit in evidence.hits[campaign["id"]])
    for attempt in (attempt for plan in plans for attempt in evidence.attempts[plan["block"]]):
        number = attempt["attempt"]
        kept = hits[number] + evidence.witnesses.counts[number]
        require(kept >= attempt.get("findings", 0), f"some findings of attempt {number} are gone")


def batches_of(
    evidence: Evidence,
    campaign: Row,
    answer: Answer,
    admit: Callable[[Row], Rules | None],
    totals: Totals,
) -> Iterator[Batch]:
    """Checks all else of the blocks on the way."""
    planned = int(campaign["from"])
    plans = evidence.plans[campaign["id"]]
    repeated = numbers_repeated(evidence, campaign)
    for plan in plans:
        lo, hi = int(plan["lo"]), int(plan["hi"])
        require(lo == planned < hi, f"the blocks have a gap or an overlap at {planned}")
        require(hi <= int(campaign["to"]), f"block {plan['block']} passes the end of the range")
        check_form(campaign, plan)
        spans, count = evidence.coverage[plan["block"]], 2 ** (plan["k"] - plan["task_size"])
        first, end = campaign["chosen_tasks"] or (0, count)
        is_covered = end <= count and tiles(spans, first, end)
        require(is_covered, f"block {plan['block']}: its tasks have a gap or overlap")
        before = totals.computed_twice
        samples = SAMPLES_OF_A_LISTING // len(plans)
        yield from check_block(evidence, plan, admit(plan), answer, samples, totals)
        unconfirmed = hi - lo - (totals.computed_twice - before)
        totals.computed_twice += repeated.get(plan["block"], 0) * unconfirmed // (hi - lo)
        states = {span["state"] for span in spans}
        planned = hi
        if totals.searched_to == lo and states <= DONE:
            totals.searched_to = hi
        if totals.verified_to == lo and states <= {"verified", "confirmed"}:
            totals.verified_to = hi


def check_blocks(
    evidence: Evidence, campaign: Row, answer: Answer, admit: Callable[[Row], Rules | None]
) -> Totals:
    """`admit` checks a plan against the campaign's question, and gives its rules."""
    totals = Totals(searched_to=int(campaign["from"]), verified_to=int(campaign["from"]))
    plans = evidence.plans[campaign["id"]]
    check = partial(check_batch, answer)
    batches = batches_of(evidence, campaign, answer, admit, totals)
    is_large = sum(len(evidence.coverage[plan["block"]]) for plan in plans) >= SPANS_WORTH_ALL_CORES
    for tallies in map_on_all_cores(check, batches) if is_large else map(check, batches):
        totals.witnessed += tallies
    check_all_counts(totals.witnessed)
    check_no_finding_is_lost(evidence, campaign, plans)
    return totals


def check_search(evidence: Evidence, campaign: Row) -> list[str]:
    """For a campaign whose answer is just what its blocks report, as a census's is not."""
    answer = answer_of(evidence, campaign)

    def admit(plan: Row) -> Rules | None:
        last_step = evidence.last_witness_step(plan)
        if answer.quantity.name == "delay":
            return admit_for_delays(campaign, plan, answer.records, last_step)
        return admit_for_paths_or_glides(plan, answer.records, last_step)

    totals = check_blocks(evidence, campaign, answer, admit)
    searched, verified = totals.searched_to, totals.verified_to
    require(searched == int(campaign["searched_to"]), f"the coverage ends at {searched}")
    require(verified == int(campaign["verified_to"]), f"the verified part ends at {verified}")
    return describe_work(totals)


def describe_work(totals: Totals) -> list[str]:
    def share(part: int) -> str:
        """Rounded down, so that 100% means all."""
        return f"{1000 * part // (totals.numbers or 1) / 10}%"

    counts = totals.witnessed
    seen, mean = sum(count.seen for count in counts), sum(count.mean for count in counts)
    lines = [f"{seen} witnesses, where {mean:.0f} are expected"]
    if sum(count.numbers for count in counts if count.shows_little()) > totals.numbers / 2:
        lines.append("so few distinct paths are expected that most counts could honestly be 0")
    lines.append(
        f"{share(sum(count.numbers for count in counts))} of the work has witnesses, "
        f"and {share(totals.computed_twice)} was computed twice"
    )
    return lines
