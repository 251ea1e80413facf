"""Keeps the client and the database at work together."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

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
