"""The analyst's say over origins: list them, merge them, split them."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, Field

from beliefgraph.errors import InputError, NotFoundError
from beliefgraph.ingest.origins import store
from beliefgraph.ingest.origins.assign import reassign
from beliefgraph.ingest.records import store as records_store
from beliefgraph.ingest.records.drafts import MAX_KEY
from beliefgraph.reasoning.belief import ledger
from beliefgraph.reasoning.belief.structure import current_structure
from beliefgraph.schema.database import Database
from beliefgraph.schema.transaction import Transaction


class Origin(BaseModel):
    """One independent voice."""

    origin: str
    evidence: int
    sources: list[str]
    hypotheses: list[str]
    merged: list[str] = Field(description="Origins that an analyst has merged into it")


class OriginsChanged(BaseModel):
    """The outcome of a merge or a split."""

    origin: str
    evidence: int = Field(description="Pieces of evidence that were moved")
    change: int = Field(description="The number to give to `undo`")


def list_origins(db: Database, network: str, limit: int = 100) -> list[Origin]:
    """Return the origins that bear on a network, those with most evidence first."""

    def work(tx: Transaction) -> list[Origin]:
        current_structure(tx, network)
        aliases = store.all_aliases(tx)
        return [
            Origin(
                **found,
                merged=sorted(name for name, to in aliases.items() if to == found["origin"]),
            )
            for found in store.summaries(tx, network, limit)
        ]

    return db.read(work)


def merge_origins(db: Database, origins: Sequence[str], into: str) -> OriginsChanged:
    """Count origins as one voice with `into`, in their later evidence too."""
    _check_name(into)

    def work(tx: Transaction) -> OriginsChanged:
        aliases = store.all_aliases(tx)
        target = aliases.get(into, into)
        names = {aliases.get(name, name) for name in origins} - {target}
        evidence = store.evidence_of(tx, list(names))
        if missing := names.difference(origin for _, origin in evidence):
            raise NotFoundError(
                *(f'No evidence has the origin "{name}".' for name in sorted(missing))
            )
        merged = dict.fromkeys(
            [*names, *(name for name, to in aliases.items() if to in names)], target
        )
        before = {"aliases": {name: aliases.get(name) for name in merged}}
        restore_origins(tx, {"aliases": merged})
        change = tx.record_change("origin merge", target, before, {"aliases": merged})
        return OriginsChanged(origin=target, evidence=len(evidence), change=change)

    return db.write(work)


def split_origin(db: Database, evidence: Sequence[str], into: str) -> OriginsChanged:
    """Give evidence, or whole reports, the origin `into`, whatever the reader made of them."""
    _check_name(into)

    def work(tx: Transaction) -> OriginsChanged:
        found = records_store.resolve(tx, evidence)
        if missing := [id for id in evidence if id not in found]:
            raise NotFoundError(*(f'No evidence or report "{id}".' for id in missing))
        if merged := store.all_aliases(tx).get(into):
            raise InputError(
                f'"{into}" is merged into "{merged}". Undo that, or choose another name.'
            )
        pins = {id: into for each in found.values() for id, _ in each}
        before = restore_origins(tx, {"pins": pins})
        change = tx.record_change("origin split", into, {"pins": before}, {"pins": pins})
        return OriginsChanged(origin=into, evidence=len(before), change=change)

    return db.write(work)


def restore_origins(tx: Transaction, state: dict[str, Any]) -> dict[str, str | None]:
    """Set merges and fixed origins as a change recorded them. Return how they were fixed."""
    aliases = state.get("aliases", {})
    current = store.all_aliases(tx)
    speaking = list({current.get(name, name) for name in aliases})
    moved = [id for id, _ in store.evidence_of(tx, speaking)] if aliases else []
    store.set_aliases(tx, aliases)
    pinned = dict(store.pin(tx, list(state.get("pins", {}).items())))
    ledger.recount_all(tx, reassign(tx, [*moved, *pinned]))
    return pinned


def _check_name(name: str) -> None:
    if not 0 < len(name.strip()) <= MAX_KEY:
        raise InputError(f"An origin's name has 1 to {MAX_KEY:,} characters.")
