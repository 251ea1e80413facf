"""How reliable each source is. A rating applies to all its evidence, old and new."""

from pydantic import BaseModel, Field

from beliefgraph.errors import InputError, did_you_mean
from beliefgraph.reasoning.belief import ledger, store
from beliefgraph.schema.database import Database
from beliefgraph.schema.transaction import Transaction

ADMIRALTY = {"A": 0.95, "B": 0.8, "C": 0.6, "D": 0.35, "E": 0.1, "F": None}
"""F means that the reliability cannot be judged."""
MAX_ID = 1000


class Source(BaseModel):
    """Who supplied evidence."""

    id: str
    reliability: float | None = Field(description="From 0 to 1; null until it is rated")
    grade: str | None = Field(description="The Admiralty letter, if it was rated with one")
    evidence: int


class Rating(Source):
    """A source, after a change to its rating."""

    previous: float | None
    note: str | None = None


def list_sources(db: Database) -> list[Source]:
    """Return every source, by id."""
    return [Source(**source) for source in db.read(store.sources)]


def rate_source(db: Database, source: str, reliability: float | str | None) -> Rating:
    """Rate a source from 0 to 1, or with an Admiralty letter. F or None makes it unrated."""
    value, grade = parse_rating(reliability)
    source = source.strip()
    if not 0 < len(source) <= MAX_ID:
        raise InputError(f"A source's id has 1 to {MAX_ID:,} characters.")

    def work(tx: Transaction) -> Rating:
        before = next(iter(store.sources(tx, source)), {"reliability": None, "evidence": 0})
        note = None
        if not before["evidence"]:
            others = [other["id"] for other in store.sources(tx) if other["id"] != source]
            note = f"No evidence comes from this source yet.{did_you_mean(source, others)}"
        store.rate(tx, source, value, grade)
        if value != before["reliability"]:
            ledger.recount_all(tx, store.hypotheses_under_source(tx, source))
            tx.record_change("source rate", source, before["reliability"], value)
        return Rating(
            id=source,
            reliability=value,
            grade=grade,
            evidence=before["evidence"],
            previous=before["reliability"],
            note=note,
        )

    return db.write(work)


def parse_rating(reliability: float | str | None) -> tuple[float | None, str | None]:
    """Return a reliability, or None for unrated, and its Admiralty letter if it has one."""
    if reliability is None:
        return None, None
    text = str(reliability).strip().upper().replace(",", ".")
    if text in ADMIRALTY:
        return ADMIRALTY[text], text
    try:
        value = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        value = -1
    if not 0 <= value <= 1:
        raise InputError(f'"{reliability}" is not a number from 0 to 1, or a letter from A to F.')
    return value, None
