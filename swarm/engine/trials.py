"""Independent trials on all cores."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from ...common.errors import InputError

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")


def worker_count(workers: int) -> int:
    """−1 means every core that this process may use."""
    if workers == -1:
        usable = getattr(os, "sched_getaffinity", None)
        return len(usable(0)) if usable else os.cpu_count() or 1
    if workers < 1:
        raise InputError(f"workers must be at least 1, or -1 for all cores, not {workers}")
    return workers


def run_trials(
    trial: Callable[[Job, threading.Event], Outcome], jobs: Sequence[Job], workers: int
) -> Iterator[Outcome]:
    """`trial(job, cancelled)` for each job, in order. Each job must carry its own seed."""
    cancelled = threading.Event()
    pool = ThreadPoolExecutor(worker_count(workers))
    try:
        yield from pool.map(lambda job: trial(job, cancelled), jobs)
    finally:
        cancelled.set()
        pool.shutdown(cancel_futures=True)
