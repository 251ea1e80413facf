"""Records from files, folders and standard input."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter
from pathlib import Path

from beliefgraph.errors import InputError, did_you_mean
from beliefgraph.formats.bundles import read_stix, stix_objects
from beliefgraph.formats.document import Document
from beliefgraph.formats.json_stream import Item, read_json_items
from beliefgraph.formats.misp import Part, misp_events, read_misp
from beliefgraph.formats.tables import read_tables
from beliefgraph.ingest.inputs.batching import BATCH_CHARACTERS, BATCH_RECORDS, batches
from beliefgraph.ingest.inputs.documents import fields_of, read_documents
from beliefgraph.ingest.inputs.fields import FIELDS
from beliefgraph.ingest.inputs.finding import FORMATS, File, find_files, format_of
from beliefgraph.ingest.inputs.objects import times_in, validate
from beliefgraph.ingest.inputs.problems import Problems, printable
from beliefgraph.ingest.inputs.rows import table_records
from beliefgraph.ingest.inputs.validation import Defaults, Validator
from beliefgraph.ingest.record import Record

__all__ = ["FORMATS", "read_records"]

_OF_RECORDS = ("hypothesis", "text")
"""An object with one of these is a record, whatever else it holds."""


def read_records(
    inputs: Sequence[str | Path],
    problems: Problems,
    *,
    source: str | None = None,
    time: datetime | None = None,
    format: str | None = None,
    day_first: bool | None = None,
    skipped: list[str] | None = None,
) -> Iterator[list[Record]]:
    """Yield the valid records of files, folders and "-" (standard input), in batches, in order.

    Whatever is wrong goes to `problems` with its place. `source` and `time` fill what records
    lack. `skipped` receives each file or sheet that was passed over, with the reason.
    """
    if format is not None and (format := format.lower().lstrip(".")) not in FORMATS:
        hint = did_you_mean(format, FORMATS) or f" The formats are {', '.join(FORMATS)}."
        raise InputError(f'There is no format "{format}".{hint}')
    skipped = [] if skipped is None else skipped
    reader = _Reader(Defaults.checked(source, time, day_first), problems, skipped)
    batch: list[Record] = []
    size = 0
    for file in find_files(inputs, problems, skipped, any_name=format is not None):
        for records in reader.read(file, format):
            batch += records
            size += sum([len(record.text) for record in records if record.text])
            if len(batch) >= BATCH_RECORDS or size > BATCH_CHARACTERS:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch


@dataclass
class _Reader:
    defaults: Defaults
    problems: Problems
    skipped: list[str]

    def read(self, file: File, format: str | None) -> Iterator[list[Record]]:
        try:
            if file.path.stat().st_size == 0:
                raise InputError(f"{file.name}: is empty.")
            kind = FORMATS[format] if format else format_of(file)
            if kind == "table":
                yield from self._tables(file)
            elif kind == "json":
                yield from self._json(file)
            else:
                yield from self._documents(file, read_documents(file, kind, self._skip))
        except InputError as error:
            for problem in error.problems:
                self.problems.add(problem)
        except OSError as error:
            self.problems.add(f"{file.name}: cannot be read: {error.strerror}.")

    def _skip(self, reason: str) -> None:
        self.skipped.append(printable(reason))

    def _tables(self, file: File) -> Iterator[list[Record]]:
        passed_over = []
        any_read = False
        for table in read_tables(file.path, file.name, FIELDS):
            if table.hidden:
                passed_over.append(f"{table.name}: is hidden.")
            elif not any(name.casefold() in FIELDS for name in table.header):
                passed_over.append(
                    f"{table.name}: has no header row that names a field such as hypothesis,"
                    " belief or text."
                )
            else:
                any_read = True
                yield from table_records(table, self.defaults, file.base_name, self.problems)
        if not any_read:
            raise InputError(*passed_over or [f"{file.name}: is empty."])
        self.skipped += passed_over

    def _json(self, file: File) -> Iterator[list[Record]]:
        def values() -> Iterator[object]:
            with suppress(InputError):
                items = read_json_items(file.path, file.name, lambda problem: None)
                yield from (inner.value for item in items for inner in _unwrapped(item))

        validator = Validator(self.defaults, file.base_name, lambda: times_in(values()))
        stix: list[object] = []
        events: list[Part] = []

        def plain() -> Iterator[Item]:
            for item in read_json_items(file.path, file.name, self.problems.add):
                if isinstance(item.value, dict) and not item.value.keys().isdisjoint(_OF_RECORDS):
                    yield item
                elif (objects := stix_objects(item.value)) is not None:
                    stix.extend(objects)
                elif found := misp_events(item.value):
                    events.extend(found)
                else:
                    yield from _unwrapped(item)

        for items in batches(plain(), attrgetter("size")):
            places = [file.place(item.where) for item in items]
            yield validate([item.value for item in items], places, validator, self.problems)
        skip, complain = self._skip, self.problems.add
        yield from self._documents(file, read_stix(stix, file.name, skip, complain))
        yield from self._documents(file, read_misp(events, file.name, complain))

    def _documents(self, file: File, documents: Iterable[Document]) -> Iterator[list[Record]]:
        validator = Validator(self.defaults, file.base_name, tuple)
        for batch in batches(documents, lambda document: len(document.text)):
            yield validate(
                [fields_of(document, self.defaults) for document in batch],
                [file.place(document.where) for document in batch],
                validator,
                self.problems,
                [document.certainty for document in batch],
            )


def _unwrapped(item: Item) -> Iterable[Item]:
    """Return the records in a file such as {"records": [...]}, or else the item itself."""
    if item.where or not isinstance(item.value, dict) or len(item.value) != 1:
        return [item]
    ((key, listed),) = item.value.items()
    if key.casefold() in FIELDS or not isinstance(listed, list):
        return [item]
    size = item.size // max(len(listed), 1)
    return (Item(f"record {number}", value, size) for number, value in enumerate(listed, 1))
