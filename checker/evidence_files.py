"""An export's files as the checker reads them, and how it refuses them."""

from __future__ import annotations

import csv
import hashlib
import json
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from witness_file import WitnessFile

Row = dict[str, Any]

# Those that `*.csv *.json*` names, in that order. The checker's own files are no part of it.
DIGESTED = (
    "attempts.csv",
    "audits.csv",
    "coverage.csv",
    "hits.csv",
    "witnesses.csv",
    "manifest.json",
    "plans.jsonl",
)
MOST_HALVINGS = 64


class Refuted(Exception):
    pass


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Refuted(otherwise)


def parse(text: str) -> Any:
    """All that is checked is whole, so a fraction stays text, and cannot pass for a number."""
    return json.loads(text, parse_float=str, parse_constant=str)


def grouped(rows: Iterable[Row], key: str) -> dict[int, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[key]].append(row)
    return groups


def distinct(rows: list[Row], key: str) -> list[Row]:
    require(len({row[key] for row in rows}) == len(rows), f"two of its rows have the same {key}")
    return rows


def halvings_at(plan: Row, step: int) -> int:
    """How often the starts that are alive are halved to give the witnesses of this step."""
    return max(step - int(plan.get("halves_after", step)), 0) if plan["lists_witnesses"] else 0


class Evidence:
    def __init__(self, folder: Path) -> None:
        def lines(name: str) -> Iterator[str]:
            try:
                with (folder / name).open(encoding="utf-8", newline="") as file:
                    yield from file
            except UnicodeDecodeError:
                raise Refuted(f"{name} is not in UTF-8") from None

        def table(name: str) -> list[Row]:
            return [
                {
                    k: int(v) if v.isascii() and v.isdigit() else sys.intern(v)
                    for k, v in row.items()
                }
                for row in csv.DictReader(lines(name))
            ]

        manifest = parse("".join(lines("manifest.json")))
        self.version = manifest["evidence_version"]
        require(self.version in (1, 2, 3, 4), "the evidence needs a newer checker")
        self.campaigns = {row["id"]: row for row in distinct(manifest["campaigns"], "id")}
        plans = list(map(parse, lines("plans.jsonl")))
        self.plans = grouped(distinct(plans, "block"), "campaign")
        attempts = distinct(table("attempts.csv"), "attempt")
        self.attempts = grouped(attempts, "block")
        self.attempts_for_audit = grouped(attempts, "audit")
        self.coverage = grouped(table("coverage.csv"), "block")
        self.audits = grouped(table("audits.csv"), "attempt")
        self.hits = grouped(table("hits.csv"), "campaign")
        self.witnesses = WitnessFile(folder / "witnesses.csv")

    def last_witness_step(self, plan: Row) -> int:
        """Of the rules. A later one only halves the witnesses."""
        last = max((int(row["witness_steps"]) for row in self.attempts[plan["block"]]), default=0)
        halvings = halvings_at(plan, last)
        ended = f"block {plan['block']} counts starts long after its rules have ended"
        require(halvings <= min(last, MOST_HALVINGS), ended)
        return last - halvings


def digest_of(folder: Path) -> str:
    """The SHA-256 of what `sha256sum` prints for the files."""

    def sha256(name: str) -> str:
        digest = hashlib.sha256()
        with (folder / name).open("rb") as file:
            while chunk := file.read(2**20):
                digest.update(chunk)
        return digest.hexdigest()

    listing = "".join(f"{sha256(name)}  {name}\n" for name in DIGESTED)
    return f"sha256:{hashlib.sha256(listing.encode()).hexdigest()}"
