"""Spreads work over the machine's cores."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

from agent_tools.workspace import cancellation

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@contextmanager
def thread_pool(workers: int | None = None) -> Iterator["ThreadPoolExecutor"]:
    """For work that waits for other programs. The threads belong to this call, so cancelling it reaches them."""
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(workers or core_count(), "", cancellation.join, (cancellation.current(),))
    try:
        yield pool
    except BaseException:
        pool.shutdown(cancel_futures=True)
        raise
    pool.shutdown()


def parallel_map(function: Callable[[Item], Outcome], items: Sequence[Item], *, worth_it: int) -> list[Outcome]:
    """Maps in order; in worker processes from `worth_it` items on, so function, items and outcomes must pickle."""
    workers = min(core_count(), 8)
    if workers == 1 or len(items) < worth_it:
        return [function(item) for item in items]

    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    # Forking is far quicker, but a fork inherits the locks that other threads hold.
    method = "fork" if sys.platform == "linux" and threading.active_count() == 1 else "spawn"
    with ProcessPoolExecutor(workers, multiprocessing.get_context(method), _exit_with_parent) as pool:
        outcomes = []
        for outcome in pool.map(function, items, chunksize=max(1, len(items) // (workers * 16))):
            cancellation.current().check()
            outcomes.append(outcome)
        return outcomes


def _exit_with_parent() -> None:
    """A worker whose parent was killed would otherwise wait for work forever, holding the caller's pipes open."""
    import multiprocessing

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
