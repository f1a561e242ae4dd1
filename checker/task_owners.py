"""Who computed each task. The blocks must have been checked."""

from __future__ import annotations

import csv
import sys
from collections.abc import Iterator
from typing import NamedTuple

from check_blocks import DONE, check_audit
from check_counts import Tasks
from evidence_files import Evidence, Row

NAMES_IN_A_VERDICT = 5


class Run(NamedTuple):
    """Tasks of one block that the same owners computed."""

    campaign: int
    block: int
    first_task: int
    end_task: int
    numbers: int
    state: str
    owner: str
    second_owner: str
    untrusted_once: int | None  # Evidence of 1.0.0 does not say.


def runs_of(evidence: Evidence, campaign: Row) -> Iterator[Run]:
    for plan in evidence.plans[campaign["id"]]:
        attempts = {attempt["attempt"]: attempt for attempt in evidence.attempts[plan["block"]]}
        for span in evidence.coverage[plan["block"]]:
            if (state := span["state"]) not in DONE:
                continue
            attempt = attempts[span["attempt"]]
            pieces = check_audit(evidence, attempt) if state == "confirmed" else [span]
            for piece in sorted(pieces, key=lambda piece: int(piece["first_task"])):
                first = max(span["first_task"], piece["first_task"])
                end = min(span["end_task"], piece["end_task"])
                if first >= end:
                    continue
                yield Run(
                    campaign["id"],
                    plan["block"],
                    first,
                    end,
                    Tasks(plan, {"first_task": first, "end_task": end}).size,
                    state,
                    str(attempt["owner"]),
                    str(piece.get("owner", "")),
                    attempt.get("untrusted_once") if state == "verified" else 0,
                )


def listed(names: set[str]) -> str:
    more = len(names) - NAMES_IN_A_VERDICT
    shown = ", ".join(map(ascii, sorted(names)[:NAMES_IN_A_VERDICT]))
    return f"{shown} and {more} more" if more > 0 else shown


def describe_owners(evidence: Evidence, campaign: Row) -> Iterator[str]:
    runs = list(runs_of(evidence, campaign))
    if pairs := [run for run in runs if run.second_owner]:
        names = {name for run in pairs for name in (run.owner, run.second_owner)}
        yield f"two of {listed(names)} agree on each confirmed task: --owners says which"
    if once := [run for run in runs if run.untrusted_once]:
        numbers, names = sum(run.numbers for run in once), {run.owner for run in once}
        yield f"{numbers} numbers were computed only once, by the untrusted {listed(names)}"
    if walkers := campaign.get("walk", {}).get("owners"):
        names = {str(pair[role]) for pair in walkers for role in ("owner", "second_owner")} - {""}
        yield f"the ledger says that the walk's tasks were done by {listed(names)}"


def print_owners(evidence: Evidence) -> None:
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(Run._fields)
    for campaign in evidence.campaigns.values():
        table.writerows(runs_of(evidence, campaign))
