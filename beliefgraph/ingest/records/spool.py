"""Holds validated records on disk between checking the whole input and storing it."""

import pickle
import tempfile
from array import array
from collections.abc import Callable, Iterator
from dataclasses import fields
from operator import attrgetter

import numpy as np

from beliefgraph.ingest.record import Record

_as_tuple = attrgetter(*(field.name for field in fields(Record)))


class Spool:
    """Batches of records in a private temporary file, at eight bytes of memory for each record."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._batches = 0
        self._hashes = array("q")
        self._skipped: set[int] = set()

    def __len__(self) -> int:
        return len(self._hashes)

    def close(self) -> None:
        self._file.close()

    def append(self, batch: list[Record]) -> None:
        pickle.dump(list(map(_as_tuple, batch)), self._file, pickle.HIGHEST_PROTOCOL)
        self._hashes.extend(hash(record.id) for record in batch)
        self._batches += 1

    def __iter__(self) -> Iterator[list[Record]]:
        """Yield each batch again, less the repeats that have been dropped."""
        self._file.seek(0)
        start = 0
        for _ in range(self._batches):
            rows = pickle.load(self._file)
            yield [Record(*row) for at, row in enumerate(rows, start) if at not in self._skipped]
            start += len(rows)

    def drop_repeats(self, repeated: Callable[[Record, Record], None]) -> None:
        """Keep the last record of each id. `repeated` is told of each one and its successor."""
        hashes, counts = np.unique(np.frombuffer(self._hashes, np.int64), return_counts=True)
        suspects = set(hashes[counts > 1].tolist())
        if not suspects:
            return
        latest: dict[str, tuple[int, Record]] = {}
        skipped = set()
        for at, record in enumerate(record for batch in self for record in batch):
            if hash(record.id) in suspects:
                if record.id in latest:
                    skipped.add(latest[record.id][0])
                    repeated(latest[record.id][1], record)
                latest[record.id] = at, record
        self._skipped = skipped
