"""Takes records in: validates the whole input, then stores it in batches and reads its text."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from datetime import datetime
from functools import partial
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from beliefgraph.errors import ConflictError, InputError
from beliefgraph.formats.dates import as_utc, parse_time
from beliefgraph.ingest.inputs import Problems, read_records, records_from
from beliefgraph.ingest.record import Record
from beliefgraph.ingest.records import store
from beliefgraph.ingest.records.batch import (
    NOTHING_STORED,
    Batch,
    conflicts,
    find_known,
    store_batch,
)
from beliefgraph.ingest.records.conflicts import conflict, content
from beliefgraph.ingest.records.naming import match_hypotheses, unknown_hypotheses
from beliefgraph.ingest.records.spool import Spool
from beliefgraph.reasoning.belief.structure import Structure, current_structure, last_structure
from beliefgraph.schema.database import Database
from beliefgraph.schema.pipeline import collecting_rarely, overlapped
from beliefgraph.schema.transaction import Transaction

BATCH_RECORDS = 10_000
"""Larger transactions write no faster, and keep other writers waiting longer."""
REPLACED_AT_ONCE = 500
"""Each index lookup in a Neo4j transaction costs as much as the nodes that it has deleted."""
BATCH_CHARACTERS = 2_000_000
REPORT_COST = 4000
"""Looking for a report's copies takes about as long as storing this many characters."""
READ_BY_ID = 2000
"""Up to this many texts are read on their own, so that they need not wait behind a backlog."""

WARN_FROM = 5
"""Unrouted sentences in one load, from which it is worth checking whether their share has risen."""

Inputs = str | Path | Sequence[str | Path]
Objects = Mapping[str, Any] | Iterable[Mapping[str, Any]]


class Ingested(BaseModel):
    """What became of the records."""

    added: int
    unchanged: int
    replaced: int
    sentences_read: int = 0
    routed: int = Field(0, description="Of the sentences read, those that bear on a hypothesis")
    skipped: list[str] = Field([], description="Files in folders that were passed over, and why")
    warning: str | None = Field(None, description="If more reports than before fit no hypothesis")


def ingest(
    db: Database,
    records: Objects | Inputs,
    network: str,
    *,
    source: str | None = None,
    time: datetime | str | None = None,
    replace: bool = False,
    format: str | None = None,
    day_first: bool | None = None,
    read: bool = True,
    refused: list[str] | None = None,
) -> Ingested:
    """Store records, or the files and folders that hold them, and update the beliefs.

    If any record is bad, all the faults are reported and nothing is stored. A load that is cut
    off completes when it is run again. `source` and `time` fill what the records lack. With
    `read=False`, text is stored and left for `read_pending`. Given a list in `refused`, records
    that cannot be read are described there, and the rest are stored.
    """
    problems = Problems()
    skipped: list[str] = []
    faults = problems if refused is None else Problems()
    given = given_records(records, faults, source, time, format, day_first, skipped)
    batches = _rebatched(given)
    first = list(islice(batches, 2))
    texts: list[str] = []
    seen = last_structure(network)
    if len(first) == 1 and seen and not problems and not unknown_hypotheses(seen, first[0]):
        counts = _store_at_once(db, network, first[0], replace, texts)
    else:
        counts = _store_in_batches(db, network, chain(first, batches), replace, problems, texts)
    if refused is not None:
        refused += faults.messages
    ingested = Ingested(
        added=counts["added"],
        unchanged=counts["unchanged"],
        replaced=counts["replaced"],
        skipped=skipped,
    )
    if texts and read:
        from beliefgraph.ingest.reading.pending import read_pending

        only = texts if len(texts) <= READ_BY_ID else None
        done = read_pending(db, None if ingested.replaced else network, only)
        ingested.sentences_read, ingested.routed = done.sentences, done.routed
        if done.sentences - done.routed >= WARN_FROM:
            from beliefgraph.reasoning.patterns.proposals.rulings import none_of_the_above

            ingested.warning = none_of_the_above(db, network).warning
    return ingested


def given_records(
    records: Objects | Inputs,
    problems: Problems,
    source: str | None = None,
    time: datetime | str | None = None,
    format: str | None = None,
    day_first: bool | None = None,
    skipped: list[str] | None = None,
) -> Iterable[list[Record]]:
    """Validate one path or record, or many of either, and return the good records in batches."""
    time = parse_time(time, day_first) if isinstance(time, str) else time and as_utc(time)
    items: list[Any] = [records] if isinstance(records, str | Path | Mapping) else list(records)
    if items and all(isinstance(item, str | Path) for item in items):
        return read_records(
            items,
            problems,
            source=source,
            time=time,
            format=format,
            day_first=day_first,
            skipped=skipped,
        )
    return [records_from(items, problems, source=source, time=time, day_first=day_first)]


def _rebatched(batches: Iterable[list[Record]]) -> Iterator[list[Record]]:
    batch: list[Record] = []
    size = 0
    for record in chain.from_iterable(batches):
        if len(batch) == BATCH_RECORDS or size > BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
        batch.append(record)
        if record.text:
            size += len(record.text) + (REPORT_COST if record.belief is None else 0)
    if batch:
        yield batch


class _Repeats:
    """Counts the records of one input that a later one with the same id stands in for."""

    def __init__(self, replace: bool) -> None:
        self.replace = replace
        self.counts: Counter[str] = Counter()
        self.problems: list[str] = []

    def __call__(self, earlier: Record, later: Record) -> None:
        self.counts["unchanged" if earlier.digest == later.digest else "replaced"] += 1
        if earlier.digest != later.digest and not self.replace:
            self.problems.append(conflict(later, earlier.place, content(earlier)))


def _store_at_once(
    db: Database, network: str, records: list[Record], replace: bool, texts: list[str]
) -> Counter[str]:
    """One transaction both checks and stores, so a refusal undoes everything."""
    repeats = _Repeats(replace)
    latest: dict[str, Record] = {}
    for record in records:
        if record.id in latest:
            repeats(latest[record.id], record)
        latest[record.id] = record
    if repeats.problems or (replace and len(records) > REPLACED_AT_ONCE):
        return _store_in_batches(db, network, [records], replace, Problems(), texts)
    distinct = list(latest.values())
    texts += [record.id for record in distinct if record.belief is None]
    return repeats.counts + db.write(
        partial(store_batch, batch=Batch(network, distinct), replace=replace)
    )


def _store_in_batches(
    db: Database,
    network: str,
    batches: Iterable[list[Record]],
    replace: bool,
    problems: Problems,
    texts: list[str],
) -> Counter[str]:
    structure, writes = db.read(lambda tx: (current_structure(tx, network), store.write_count(tx)))
    repeats = _Repeats(replace)
    with closing(Spool()) as spool, collecting_rarely():
        all_new = _check(db, structure, batches, spool, repeats, problems)

        def readied() -> Iterator[Batch]:
            numbers = count(writes + 1)
            for records, new in zip(spool, all_new, strict=True):
                if len(texts) <= READ_BY_ID:
                    texts.extend(record.id for record in records if record.belief is None)
                size = REPLACED_AT_ONCE if replace and not new else BATCH_RECORDS
                for start, number in zip(range(0, len(records), size), numbers, strict=False):
                    yield Batch(network, records[start : start + size], number if new else None)

        counts = repeats.counts
        try:
            for done in overlapped(
                lambda batch: db.write(partial(store_batch, batch=batch, replace=replace)),
                readied(),
            ):
                counts += done
                db.progress("Storing records", counts.total(), len(spool))
        except InputError as error:
            # Another writer took an id or removed a hypothesis after the input was checked.
            faults = [problem for problem in error.problems if problem != NOTHING_STORED]
            stored = f"{counts['added'] + counts['replaced']:,} earlier records were stored."
            raise type(error)(*faults, stored) from error
    return counts


def _check(
    db: Database,
    structure: Structure,
    batches: Iterable[list[Record]],
    spool: Spool,
    repeats: _Repeats,
    problems: Problems,
) -> list[bool]:
    """Spool the input and raise its faults together. Say of each batch whether its ids are new."""

    def spooled() -> Iterator[list[Record]]:
        for batch in batches:
            match_hypotheses(structure, batch)
            for problem in unknown_hypotheses(structure, batch):
                problems.add(problem)
            spool.append(batch)
            yield batch

    def against_store(tx: Transaction, batch: list[Record]) -> tuple[bool, list[str]]:
        known = find_known(tx, batch)
        return not known, [] if repeats.replace else conflicts(tx, batch, known)

    all_new, invalid_only = [], True
    for new, clashes in overlapped(
        lambda batch: db.read(partial(against_store, batch=batch)), spooled()
    ):
        all_new.append(new)
        for problem in clashes:
            problems.add(problem)
            invalid_only = False
        db.progress("Checking records", len(spool), None)
    spool.drop_repeats(repeats)
    for problem in repeats.problems:
        problems.add(problem)
        invalid_only = False
    try:
        problems.raise_if_any()
    except InputError as error:
        raise (InputError if invalid_only else ConflictError)(*error.problems) from None
    return all_new
