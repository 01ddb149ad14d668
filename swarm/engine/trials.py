"""Independent trials on all cores."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from ...common.errors import InputError

Task = TypeVar("Task")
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
    trial: Callable[[Task, threading.Event], Outcome], tasks: Sequence[Task], workers: int
) -> Iterator[Outcome]:
    """`trial(task, cancelled)` for each task, in order. Each task must carry its own seed."""
    cancelled = threading.Event()
    pool = ThreadPoolExecutor(worker_count(workers))
    try:
        yield from pool.map(lambda task: trial(task, cancelled), tasks)
    finally:
        cancelled.set()
        pool.shutdown(cancel_futures=True)
