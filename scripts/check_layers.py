#!/usr/bin/env python3
"""Usage: check_layers.py SOURCE...

Fails if folders include each other, however indirectly, or if SQL is run outside the ledger.
"""

import re
import sys
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

SQL_HEADERS = {"server/ledger/database.h", "sqlite3.h"}
SQL_STATEMENT = re.compile(r'"(SELECT|INSERT|UPDATE|DELETE|PRAGMA|BEGIN|CREATE) ')


def find_faults(sources: list[Path]) -> list[str]:
    faults = []
    uses: dict[Path, set[Path]] = defaultdict(set)
    for source in sources:
        text = source.read_text()
        headers = set(re.findall(r'^#include ["<](.+)[">]', text, re.MULTILINE))
        uses[source.parent] |= {Path(h).parent for h in headers if Path(h).is_file()}
        uses[source.parent].discard(source.parent)
        may_run_sql = source.is_relative_to("server/ledger") or source.is_relative_to("tests")
        if not may_run_sql and (headers & SQL_HEADERS or SQL_STATEMENT.search(text)):
            faults.append(f"{source}: SQL belongs in a store in server/ledger")
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        faults.append("these folders include each other: " + ", ".join(map(str, error.args[1])))
    return faults


if __name__ == "__main__":
    sys.exit("\n".join(find_faults([Path(name) for name in sys.argv[1:]])) or 0)
