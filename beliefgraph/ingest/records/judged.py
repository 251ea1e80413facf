"""Stores judged records. All that can be is made ready before the write lock is taken."""

from collections.abc import Sequence
from typing import Any

from beliefgraph.ingest.origins import store as origins_store
from beliefgraph.ingest.record import Record
from beliefgraph.ingest.records import store
from beliefgraph.ingest.records.drafts import Draft, Nodes
from beliefgraph.reasoning.belief import ledger
from beliefgraph.reasoning.belief import store as belief_store
from beliefgraph.reasoning.belief.structure import Structure
from beliefgraph.reasoning.belief.tally import UNRATED, Bearings
from beliefgraph.schema.times import to_micros
from beliefgraph.schema.transaction import Lookup, Transaction


def extra_properties(record: Record, **more: Any) -> dict[str, Any] | None:
    """Return what a record stores beyond the properties that all evidence has."""
    if not (more or record.title or record.certainty is not None):
        return record.properties
    more["title"], more["certainty"] = record.title, record.certainty
    return (record.properties or {}) | more


class Judgements:
    """The judged records of a batch, readied for `guess`: the network as it was last seen."""

    def __init__(
        self,
        records: Sequence[Record],
        guess: Structure | None = None,
        aliases: dict[str, str] | None = None,
    ) -> None:
        self._records = records = [record for record in records if record.belief is not None]
        self._aliases = aliases or {}
        given = [record.origin or record.id for record in records]
        self._origins = (
            [self._aliases.get(origin, origin) for origin in given] if aliases else given
        )
        self._hypotheses = [record.hypothesis or "" for record in records]
        self._ids = [record.id for record in records]
        self._times = [to_micros(record.time) if record.time else None for record in records]
        self._numbers = {id: number for number, id in enumerate(dict.fromkeys(self._hypotheses))}
        self._places: list[list[Any]] = [
            [self._numbers[r.hypothesis or ""], r.belief, r.disbelief, None] for r in records
        ]
        self._nodes = Nodes(
            Draft(
                r.id,
                r.digest,
                origin,
                time,
                r.text,
                extra_properties(r) if origin == own else extra_properties(r, default_origin=own),
                r.source,
                r.answers,
                place,
            )
            for r, own, origin, time, place in zip(
                records, given, self._origins, self._times, self._places, strict=True
            )
        )
        self._ratings_lookup = belief_store.ratings(self._nodes.sources)
        self._aliases_lookup = origins_store.aliases(list(dict.fromkeys(given)))
        fits = records and guess and guess.numbers.keys() >= self._numbers.keys()
        self._addition = self._add_to(guess) if guess and fits else None

    def _add_to(self, structure: Structure) -> ledger.Addition:
        return ledger.Addition(structure, self._hypotheses, self._ids, self._origins)

    def lookups(self) -> list[Lookup]:
        """Return what `store` will read if the guess was right."""
        own = [self._ratings_lookup, self._aliases_lookup] if self._records else []
        return [*own, *(self._addition.lookups if self._addition else ())]

    def store(self, tx: Transaction, structure: Structure) -> None:
        """Queue the evidence, and the beliefs that follow from it."""
        records, now = self._records, to_micros(tx.now)
        if not records:
            return
        if (aliases := dict(tx.get(self._aliases_lookup))) != self._aliases:
            Judgements(records, structure, aliases).store(tx, structure)
            return
        ratings, no = dict(tx.get(self._ratings_lookup)), [False] * len(records)
        new = Bearings(
            self._hypotheses,
            self._ids,
            self._origins,
            [place[1] for place in self._places],
            [place[2] for place in self._places],
            [ratings.get(record.source, UNRATED) for record in records],
            no,
            [now if time is None else time for time in self._times],
            no,
            [0] * len(records),
        )
        addition = self._addition
        if not addition or addition.structure is not structure:
            addition = self._add_to(structure)
        for place, voice in zip(self._places, addition.apply(tx, new), strict=True):
            place[3] = voice
        self._nodes.create(tx, store.JUDGED, network=structure.name, hypotheses=list(self._numbers))
