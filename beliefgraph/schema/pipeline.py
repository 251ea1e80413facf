"""Keeps a large load flowing: the client and the database work together, and seldom pause."""

import gc
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

COLLECT_AFTER = 200_000
_NEVER = 2**31 - 1

T = TypeVar("T")
R = TypeVar("R")


def overlapped(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Yield `work` of each item, making the next item while the database has this one."""
    with ThreadPoolExecutor(1) as pool:
        running = None
        for item in items:
            if running:
                yield running.result()
            running = pool.submit(work, item)
        if running:
            yield running.result()


@contextmanager
def collecting_rarely(all_kept: bool = False) -> Iterator[None]:
    """Looking for cycles after every 700 new objects would take 40% of a large load's time.

    Where `all_kept` until the end, there is nothing to find at all.
    """
    usual = gc.get_threshold()
    gc.set_threshold(_NEVER if all_kept else COLLECT_AFTER)
    try:
        yield
    finally:
        if usual[0] < COLLECT_AFTER:
            gc.set_threshold(*usual)
