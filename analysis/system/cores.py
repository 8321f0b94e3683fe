"""Work on several cores, with results that do not depend on how many there are.

NumPy releases the interpreter lock inside its loops, so threads suffice.
"""

import os
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from functools import cache
from typing import TypeVar

from analysis.system.portable import usable_cores

Item = TypeVar("Item")
Result = TypeVar("Result")

_second_core_busy = threading.Lock()
_abandoned: ContextVar[threading.Event | None] = ContextVar("abandoned", default=None)


@cache
def _threads(purpose: str, process: int) -> ThreadPoolExecutor:
    """Keyed by process, because a forked child inherits the pool but not its threads."""
    return ThreadPoolExecutor(2)


def run_in_parallel(work: Callable[[Item], Result], first: Item, second: Item) -> tuple[Result, Result]:
    """Apply `work` to two items, at once if the second core is free."""
    if not _second_core_busy.acquire(blocking=False):
        return work(first), work(second)
    abandoned, context = threading.Event(), copy_context()
    try:
        context.run(_abandoned.set, abandoned)
        pending = _threads("half the work", os.getpid()).submit(context.run, work, second)
        return work(first), pending.result()
    finally:
        abandoned.set()
        _second_core_busy.release()


def map_in_parallel(work: Callable[[Item], Result], items: list[Item], most_cores: int = 8) -> list[Result]:
    """Apply `work` to independent items, on as many cores as there are."""
    cores = min(len(items), usable_cores(), most_cores)
    if cores < 2 or not _second_core_busy.acquire(blocking=False):
        return list(map(work, items))
    abandoned, pool = threading.Event(), ThreadPoolExecutor(cores)

    def in_context(item: Item) -> Result:
        _abandoned.set(abandoned)
        return work(item)

    try:
        pending = [pool.submit(copy_context().run, in_context, item) for item in items]
        return [one.result() for one in pending]
    finally:
        abandoned.set()
        pool.shutdown(wait=False, cancel_futures=True)
        _second_core_busy.release()


def stop_if_abandoned() -> None:
    """For long loops to call. Ctrl-C reaches only the main thread, and the second would run on to its end."""
    if (abandoned := _abandoned.get()) and abandoned.is_set():
        raise CancelledError


def start_in_background(work: Callable[[], Result]) -> Future[Result]:
    """Start a job that is one long NumPy call. Many short ones would only fight for the interpreter lock."""
    return _threads("preparation", os.getpid()).submit(work)
