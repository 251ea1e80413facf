"""Routes stored sentences to hypotheses. Models run between transactions, never inside one."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from beliefgraph import workers
from beliefgraph.ingest.origins.assign import Stale, group_sentences
from beliefgraph.ingest.reading import store
from beliefgraph.ingest.reading.answers import answers_from_json
from beliefgraph.ingest.reading.readers import Brief, read_brief
from beliefgraph.language.claims import Claim
from beliefgraph.language.runtime import Floats
from beliefgraph.reasoning.belief import ledger
from beliefgraph.reasoning.belief.claims import counted_once
from beliefgraph.reasoning.belief.structure import current_structure
from beliefgraph.reasoning.classify.topics import Bearing, Match
from beliefgraph.schema.database import Database
from beliefgraph.schema.times import from_micros
from beliefgraph.schema.transaction import Transaction

SENTENCES_A_CORE, MOST_AT_ONCE = 64, 4096
"""A batch is at worst about half a minute of reading: all that an interruption can lose."""


class _Reading(NamedTuple):
    """What the reader made of one sentence."""

    evidence: dict[str, Any]
    standing: dict[str, float]
    """The hypotheses whose old bearing still holds, each with its distance now."""
    bearings: list[Bearing]
    new_vector: list[float] | None


def route_waiting(db: Database, network: str, only: Sequence[str] | None) -> tuple[int, int]:
    """Route all that waits in a network. Return how much was read, and how much bears on any."""
    read = routed = 0
    total, size = None, min(SENTENCES_A_CORE * workers.width(), MOST_AT_ONCE)
    while True:
        brief, waiting = db.read(partial(_fetch, network=network, only=only, size=size))
        if not waiting:
            if brief.has_ontology:
                from beliefgraph.ontology.linking import link_by_meaning

                link_by_meaning(db)
            return read, routed
        if total is None:
            version = brief.structure.topics_version
            total = db.read(
                partial(store.count_waiting, network=network, version=version, only=only)
            )
            db.progress("Reading sentences", 0, total)
        done = db.write(partial(_store, brief=brief, readings=_read(brief, waiting)))
        read, routed = read + len(done), routed + sum(done)
        db.progress("Reading sentences", read, max(read, total))


def _fetch(
    tx: Transaction, network: str, only: Sequence[str] | None, size: int
) -> tuple[Brief, list[dict[str, Any]]]:
    brief = read_brief(tx, network)
    version, vector = brief.structure.topics_version, brief.settings.vector_property
    return brief, store.waiting(tx, network, version, only, vector, size)


def _read(brief: Brief, waiting: list[dict[str, Any]]) -> list[_Reading]:
    if not brief.topics:
        return [_Reading(evidence, {}, [], None) for evidence in waiting]
    reader = brief.reader()
    claims = [_claim(evidence) for evidence in waiting]
    lacking = [at for at, evidence in enumerate(waiting) if evidence["vector"] is None]
    made = dict(zip(lacking, reader.embed([claims[at] for at in lacking]).tolist(), strict=True))
    vectors = np.array([e["vector"] or made[at] for at, e in enumerate(waiting)], np.float32)
    # A report on a hypothesis that has been removed waits for it to return.
    live = [at for at, e in enumerate(waiting) if e["named"] in (None, *brief.structure.numbers)]

    def rows(some: list[int]) -> tuple[list[Claim], Floats, list[str | None]]:
        return [claims[at] for at in some], vectors[some], [waiting[at]["named"] for at in some]

    # Hypotheses compete for a sentence, so it is routed afresh. But its stance on one that has
    # not changed is as it was, and that spares the costly model.
    again = [at for at in live if waiting[at]["bears_on"] and waiting[at]["read_at"]]
    routes = dict(zip(again, reader.routed(*rows(again)), strict=True))
    standing = {at: _still_standing(brief, waiting[at], routes[at]) for at in again}
    to_weigh: defaultdict[frozenset[str] | None, list[int]] = defaultdict(list)
    for at in live:
        lacks = (
            frozenset(m.hypothesis for m in routes[at]).difference(standing[at])
            if at in routes
            else None
        )
        to_weigh[lacks].append(at)
    bearings = {
        at: [_with_path(brief, claims[at], bearing) for bearing in found]
        for only, some in to_weigh.items()
        if only != frozenset()
        for at, found in zip(some, reader.read(*rows(some), only), strict=True)
    }
    return [
        _Reading(evidence, standing.get(at, {}), bearings.get(at, []), made.get(at))
        for at, evidence in enumerate(waiting)
    ]


def _still_standing(
    brief: Brief, evidence: dict[str, Any], routes: list[Match]
) -> dict[str, float]:
    hypotheses, numbers = brief.structure.hypotheses, brief.structure.numbers
    return {
        match.hypothesis: match.distance
        for match in routes
        if match.hypothesis in evidence["bears_on"]
        and (hypotheses[numbers[match.hypothesis]]["changed_in"] or 0) <= evidence["read_at"]
    }


def _with_path(brief: Brief, claim: Claim, bearing: Bearing) -> Bearing:
    number = brief.structure.numbers[bearing.hypothesis]
    return replace(bearing, path=brief.guide.path(claim, number)) if brief.guide else bearing


def _claim(evidence: dict[str, Any]) -> Claim:
    return Claim(
        evidence["text"] or "",
        time=from_micros(evidence["time"] or 0),
        answers=answers_from_json(evidence["answers"]),
        resolved=evidence["resolved"],
        speaker=evidence["speaker"],
        supersedes=bool(evidence["supersedes"]),
        certainty=evidence["certainty"],
    )


def _store(tx: Transaction, brief: Brief, readings: list[_Reading]) -> list[bool]:
    """Store the readings that still hold, and say of each whether it bears on anything."""
    structure = current_structure(tx, brief.structure.name)
    if structure.topics_version != brief.structure.topics_version:
        return []
    brief.keep_vectors(tx)
    by_id = {reading.evidence["id"]: reading for reading in readings}
    claimed = [(id, r.evidence["text"] or "", r.evidence["read_at"]) for id, r in by_id.items()]
    standings = store.mark_read(tx, structure.name, structure.topics_version, claimed)
    changed, first, unsketched, bears = [], [], {}, []
    stale: Stale = set()
    for standing in standings:
        id, before = standing["id"], standing["bearings"]
        after = counted_once(
            structure, _merged(by_id[id], before, standing["corrected"], structure.numbers)
        )
        bears.append(bool(after))
        if after and standing["needs_sketch"]:
            unsketched[id] = by_id[id].evidence["text"]
        if before and after != before:
            stale.update((structure.name, bearing["hypothesis"]) for bearing in before + after)
        elif after and not before:
            first.append(id)
        if after != before:
            changed.append((id, after))
    vectors = [(s["id"], by_id[s["id"]].new_vector) for s in standings if by_id[s["id"]].new_vector]
    store.set_vectors(tx, brief.settings.model, brief.settings.vector_property, vectors)
    stale |= group_sentences(tx, unsketched)
    store.set_bearings(tx, structure.name, changed)
    ledger.count_in(tx, structure, first)
    ledger.recount_all(tx, stale)
    return bears


def _merged(
    reading: _Reading,
    before: list[dict[str, Any]],
    corrected: list[str | None],
    live: dict[str, int],
) -> list[dict[str, Any]]:
    """Join a new reading with the old one. Whatever an analyst has ruled on stays as ruled."""
    kept = [bearing for bearing in before if bearing["hypothesis"] in corrected]
    kept += [
        bearing | {"distance": reading.standing[bearing["hypothesis"]]}
        for bearing in before
        if bearing["hypothesis"] in reading.standing.keys() - corrected
    ]
    closed = {*corrected, *(bearing["hypothesis"] for bearing in kept)}
    new = [
        b for b in reading.bearings if b.hypothesis in live and not closed & {None, b.hypothesis}
    ]
    return kept + [as_stored(bearing, bool(reading.evidence["supersedes"])) for bearing in new]


def as_stored(bearing: Bearing, supersedes: bool) -> dict[str, Any]:
    """Return a bearing's properties. Only a claim that takes a side can undo an earlier one."""
    properties = asdict(bearing) | {
        "read_belief": bearing.belief,
        "read_disbelief": bearing.disbelief,
        "supersedes": (supersedes and bearing.belief + bearing.disbelief > 0) or None,
    }
    return {name: value for name, value in properties.items() if value is not None}
