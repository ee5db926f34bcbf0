"""Running kernels on several threads. Numba's `prange` would kill forked children."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from itertools import pairwise

MAX_THREADS = 256


@cache
def pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MAX_THREADS, thread_name_prefix="paleogym")


if hasattr(os, "register_at_fork"):
    # A child inherits the pool but none of its threads.
    os.register_at_fork(after_in_child=pool.cache_clear)


def share_rows(work: Callable[[slice], object], rows: int, threads: int) -> None:
    """Cut the rows into one slice a thread, and return when all are done."""
    if threads == 1:
        work(slice(0, rows))
        return
    first, *others = (slice(*ends) for ends in pairwise(rows * part // threads for part in range(threads + 1)))
    jobs = [pool().submit(work, part) for part in others]
    try:
        work(first)
    finally:
        wait(jobs)
    for job in jobs:
        job.result()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
