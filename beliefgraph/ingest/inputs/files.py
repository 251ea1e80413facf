"""Records from files, folders and standard input."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from beliefgraph.errors import InputError, did_you_mean
from beliefgraph.formats.document import Document
from beliefgraph.formats.json_stream import Item, read_json_items
from beliefgraph.formats.notes import read_notes
from beliefgraph.formats.tables import read_tables
from beliefgraph.ingest.inputs.fields import FIELDS
from beliefgraph.ingest.inputs.finding import FORMATS, File, find_files, format_of
from beliefgraph.ingest.inputs.objects import times_in, validate
from beliefgraph.ingest.inputs.problems import Problems
from beliefgraph.ingest.inputs.rows import BATCH_CHARACTERS, BATCH_RECORDS, table_records
from beliefgraph.ingest.inputs.validation import Defaults, Validator
from beliefgraph.ingest.record import Record

__all__ = ["FORMATS", "read_records"]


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
            kind = FORMATS[format] if format else format_of(file)
            if kind == "table":
                yield from self._tables(file)
            elif kind == "json":
                yield from self._json(file)
            else:
                yield from self._documents(file, read_notes(file.path, file.name))
        except InputError as error:
            for problem in error.problems:
                self.problems.add(problem)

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
                yield from (item.value for item in read_json_items(file.path, file.name, id))

        validator = Validator(self.defaults, file.base_name, lambda: times_in(values()))
        batch: list[Item] = []
        size = 0
        for item in read_json_items(file.path, file.name, self.problems.add):
            batch.append(item)
            size += item.size
            if len(batch) == BATCH_RECORDS or size > BATCH_CHARACTERS:
                yield self._items(file, batch, validator)
                batch, size = [], 0
        yield self._items(file, batch, validator)

    def _items(self, file: File, items: list[Item], validator: Validator) -> list[Record]:
        places = [file.place(item.where) for item in items]
        return validate([item.value for item in items], places, validator, self.problems)

    def _documents(self, file: File, documents: Iterable[Document]) -> Iterator[list[Record]]:
        validator = Validator(self.defaults, file.base_name, tuple)
        for document in documents:
            place = file.place(document.where)
            yield validate(
                [document.fields()], [place], validator, self.problems, [document.certainty]
            )
