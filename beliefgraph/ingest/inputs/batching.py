"""Batches that are large enough to be quick and small enough to hold."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from beliefgraph.errors import InputError

BATCH_RECORDS = 2000
BATCH_CHARACTERS = 16 * 2**20

T = TypeVar("T")


def batches(items: Iterable[T], size_of: Callable[[T], int]) -> Iterator[list[T]]:
    """Yield the items in batches. Those before a fault still come, so that theirs are told too."""
    batch: list[T] = []
    size = 0
    try:
        for item in items:
            batch.append(item)
            size += size_of(item)
            if len(batch) == BATCH_RECORDS or size > BATCH_CHARACTERS:
                yield batch
                batch, size = [], 0
    except InputError:
        if batch:
            yield batch
        raise
    if batch:
        yield batch
