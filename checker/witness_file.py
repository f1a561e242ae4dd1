"""witnesses.csv, which may be too large for memory, read one attempt at a time."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path


def cells_of(line: bytes) -> list[bytes]:
    return line.replace(b'"', b"").strip().split(b",")


@dataclass
class WitnessRows:
    """Where one attempt's rows are. Another process can read them."""

    path: Path
    column: int
    extents: list[tuple[int, int]]

    def read(self) -> set[int]:
        lines = []
        with self.path.open("rb") as file:
            for start, end in self.extents:
                file.seek(start)
                lines += file.read(end - start).splitlines()
        return {int(cells_of(line)[self.column]) for line in lines if line.strip()}


class WitnessFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.counts: Counter[int] = Counter()
        self.extents: dict[int, list[tuple[int, int]]] = defaultdict(list)
        with path.open("rb") as file:
            header = file.readline()
            columns = cells_of(header) if header else [b"attempt", b"n"]
            self.column, attempt_column = columns.index(b"n"), columns.index(b"attempt")
            # An export has each attempt's rows together, so there is one extent for each.
            attempt, rows = b"", 0
            start = end = len(header)
            for line in file:
                if not line.isspace():
                    cell = line.split(b",")[attempt_column]
                    if cell != attempt:
                        self.add_extent(attempt, rows, start, end)
                        attempt, rows, start = cell, 0, end
                    rows += 1
                end += len(line)
            self.add_extent(attempt, rows, start, end)

    def add_extent(self, cell: bytes, rows: int, start: int, end: int) -> None:
        if rows:
            attempt = int(cells_of(cell)[0])
            self.counts[attempt] += rows
            self.extents[attempt].append((start, end))

    def rows_of(self, attempt: int) -> WitnessRows:
        return WitnessRows(self.path, self.column, self.extents.get(attempt, []))
