"""Does many jobs, in a process for each core."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

# A process is sent its function once, since that may carry much.
function_of_process: Callable[[Any], Any]


def set_function(function: Callable[[Any], Any]) -> None:
    global function_of_process
    function_of_process = function


def do_job(job: Any) -> Any:
    return function_of_process(job)


def count_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_on_all_cores(function: Callable[[Job], Result], jobs: Iterable[Job]) -> list[Result]:
    """As `map` does. It raises what the earliest job that fails does."""
    try:
        pool = ProcessPoolExecutor(count_cores(), initializer=set_function, initargs=(function,))
    except (OSError, NotImplementedError):  # Some sandboxes have no semaphores.
        return list(map(function, jobs))
    try:
        return list(pool.map(do_job, jobs))
    finally:
        pool.shutdown(cancel_futures=True)
