"""The analyst has the last word: what to look at first, and how to put it right."""

from typing import Any, Literal, get_args

import numpy as np
from pydantic import BaseModel, Field

from beliefgraph.errors import InputError, NotFoundError
from beliefgraph.ingest.origins.assign import Stale, group_sentences
from beliefgraph.ingest.reading import store
from beliefgraph.ingest.reading.route import as_stored
from beliefgraph.ingest.records import store as records_store
from beliefgraph.reasoning.belief import ledger
from beliefgraph.reasoning.belief import store as belief_store
from beliefgraph.reasoning.belief.claims import counted_once
from beliefgraph.reasoning.belief.structure import Structure, current_structure
from beliefgraph.reasoning.belief.weights import masses, weights_of_evidence
from beliefgraph.reasoning.classify.scoring import Stance, side
from beliefgraph.reasoning.classify.topics import Bearing
from beliefgraph.schema.database import Database
from beliefgraph.schema.transaction import Transaction

Ruling = Literal["for", "against", "neither", "unrelated"]

STRENGTH = 0.9
"""What a sentence is worth when an analyst has read it, before its source's reliability."""
CONSIDERED = 5000
"""The queue is ranked from this many of the least sure readings."""


class ReviewItem(BaseModel):
    """A reading that deserves a look."""

    evidence: str
    text: str
    source: str | None
    origin: str
    hypothesis: str
    statement: str
    stance: Stance
    belief: float
    disbelief: float
    hedge: str | None
    note: str | None
    doubt: float = Field(description="How unsure the reader was, from 0 to 1")
    stake: float = Field(description="How far another reading could move this and linked beliefs")
    priority: float = Field(description="Doubt times stake")


class Corrected(BaseModel):
    """The outcome of a correction."""

    evidence: str
    hypothesis: str | None
    stance: Ruling
    beliefs: dict[str, float] = Field(description="The new belief of each hypothesis it touched")


def review_queue(db: Database, network: str, limit: int = 20) -> list[ReviewItem]:
    """Return the readings that are least sure and matter most, first."""

    def work(tx: Transaction) -> list[ReviewItem]:
        structure = current_structure(tx, network)
        rows = store.doubtful(tx, network, CONSIDERED)
        if not rows:
            return []
        states = ledger.read_states(tx, structure, range(len(structure.ids)))
        items = [
            ReviewItem(
                **row,
                stance=side(row["belief"], row["disbelief"]),
                stake=stake,
                priority=stake * row["doubt"],
            )
            for row, stake in zip(rows, _stakes(structure, states, rows), strict=True)
        ]
        return sorted(items, key=lambda item: (-item.priority, item.evidence))[:limit]

    return db.read(work)


def _stakes(
    structure: Structure, states: dict[int, ledger.State], rows: list[dict[str, Any]]
) -> list[float]:
    """Take each item as its origin's only one, and try it firmly on either side."""
    nodes = [structure.numbers[row["hypothesis"]] for row in rows]
    reliability = [
        structure.unrated_reliability if r["reliability"] is None else r["reliability"]
        for r in rows
    ]
    now = np.array([states[node].fused[:2] for node in nodes]).T
    own = weights_of_evidence(
        [r["belief"] for r in rows], [r["disbelief"] for r in rows], reliability
    )
    without = np.maximum(now - own, 0)
    moves = [
        np.abs(
            np.array(masses(*(without + weights_of_evidence(b, d, reliability)))) - masses(*now)
        )[:2].sum(axis=0)
        for b, d in ((STRENGTH, 0), (0, STRENGTH))
    ]
    reach = np.ones(len(structure.ids))
    for node in reversed(structure.network.order):
        for link in (
            structure.network.links[number] for number in structure.network.incoming(node)
        ):
            reach[link.source] += max(abs(link.if_true), abs(link.if_false)) * reach[node]
    return [float(stake) for stake in np.maximum(*moves) * np.minimum(reach, len(reach))[nodes]]


def correct(
    db: Database,
    network: str,
    evidence: str,
    stance: Ruling,
    hypothesis: str | None = None,
    strength: float = STRENGTH,
) -> Corrected:
    """Say what a sentence means for a hypothesis, or that it is `unrelated` to one or to all.

    The belief moves at once. The ruling survives every later reading, and becomes an example.
    """
    if stance not in get_args(Ruling):
        raise InputError(f'A stance is one of {", ".join(get_args(Ruling))}, not "{stance}".')
    if hypothesis is None and stance != "unrelated":
        raise InputError(f'Say which hypothesis the sentence is "{stance}".')
    if not 0 < strength <= 1:
        raise InputError(f"A strength is above 0 and at most 1, not {strength}.")

    def work(tx: Transaction) -> Corrected:
        structure = current_structure(tx, network)
        if hypothesis is not None:
            structure.number(hypothesis)
        id, standing = _sentence(tx, network, evidence)
        before = standing["bearings"]
        after = [b for b in before if hypothesis is not None and b["hypothesis"] != hypothesis]
        stale: Stale = set()
        if hypothesis is not None and stance != "unrelated":
            numbers = strength * (stance == "for"), strength * (stance == "against")
            ruled = Bearing(hypothesis, 0.0, *numbers, hedge=None, model="analyst", doubt=0.0)
            after.append(
                as_stored(ruled, bool(standing["supersedes"])) | {"corrected_by": tx.author}
            )
            stale = (
                group_sentences(tx, {id: standing["text"]}) if standing["needs_sketch"] else stale
            )
        store.set_correction(tx, network, id, hypothesis, stance)
        store.set_bearings(tx, network, [(id, counted_once(structure, after))])
        touched = sorted({bearing["hypothesis"] for bearing in before + after})
        ledger.recount_all(tx, stale | {(network, each) for each in touched})
        tx.record_change(
            "correct", id, before, {"network": network, "hypothesis": hypothesis, "stance": stance}
        )
        stored = belief_store.stored_numbers(tx, network)
        beliefs = {each: stored[each]["belief"] for each in touched}
        return Corrected(evidence=id, hypothesis=hypothesis, stance=stance, beliefs=beliefs)

    return db.write(work)


def _sentence(tx: Transaction, network: str, given: str) -> tuple[str, dict[str, Any]]:
    """Find a sentence by its id, or by that of a report which has no other."""
    ids = [
        id for id, retracted in records_store.resolve(tx, [given]).get(given, []) if not retracted
    ]
    if len(ids) > 1:
        raise InputError(
            f'"{given}" is a report of {len(ids)} sentences. Name one, such as "{min(ids)}".'
        )
    standing = store.standing(tx, network, ids[0]) if ids else None
    if not standing:
        raise NotFoundError(f'No evidence "{given}".')
    if not standing["read"]:
        raise InputError(
            f'"{given}" is not a text in network "{network}".'
            " To change judged evidence, ingest it again with --replace."
        )
    return ids[0], standing
