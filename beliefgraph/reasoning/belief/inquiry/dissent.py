"""The sources that say otherwise than the rest."""

from datetime import datetime

import numpy as np
from pydantic import BaseModel, Field

from beliefgraph.reasoning.belief import store
from beliefgraph.reasoning.belief.inquiry.testimony import Testimony, read_testimony
from beliefgraph.reasoning.belief.standing import Mass, fused_weights
from beliefgraph.reasoning.belief.tally import UNRATED
from beliefgraph.reasoning.belief.weights import Codes, strongest, verdicts
from beliefgraph.schema.database import Database
from beliefgraph.schema.times import from_micros
from beliefgraph.schema.transaction import Transaction

SHOWN = 100
DISPUTES_SHOWN = 10
_SIDES = {"supported": 1, "refuted": -1}


class Dispute(BaseModel):
    """A hypothesis on which a source takes one side, and the rest settle on the other."""

    hypothesis: str
    says: bool = Field(description="Whether the source holds it true")
    evidence: str = Field(description="The id of its strongest item on that side")
    text: str | None = None
    rest: Mass = Field(description="The hypothesis without what this source says of it")


class Dissenter(BaseModel):
    """A source, or the origin of evidence that has none."""

    source: str
    reliability: float | None
    compared: int = Field(description="Hypotheses that it takes a side on and the rest settle")
    disagrees: int = Field(description="Of those, the ones on which it takes the other side")
    disputes: list[Dispute]


class Dissent(BaseModel):
    """Sources that disagree with the rest, the most persistent first. They may be right."""

    network: str
    as_of: datetime
    summary: str
    sources: list[Dissenter]


def dissent(
    db: Database,
    network: str,
    hypothesis: str | None = None,
    as_of: datetime | str | None = None,
    limit: int = SHOWN,
) -> Dissent:
    """Point out the dissenting sources in a network, or on one hypothesis and its indicators."""

    def work(tx: Transaction) -> Dissent:
        testimony = read_testimony(tx, network, hypothesis, as_of)
        count, sources = dissenters(testimony, limit)
        disputes = [dispute for source in sources for dispute in source.disputes]
        pairs = [(dispute.evidence, dispute.hypothesis) for dispute in disputes]
        for dispute, quoted in zip(disputes, store.quotations(tx, network, pairs), strict=True):
            dispute.text = quoted.get("text")
        who = f"{count:,} sources disagree" if count > 1 else f"{count or 'No'} source disagrees"
        return Dissent(
            network=network,
            as_of=from_micros(testimony.at),
            summary=f"{who} with what the rest have settled.",
            sources=sources,
        )

    return db.read(work)


def dissenters(testimony: Testimony, limit: int = SHOWN) -> tuple[int, list[Dissenter]]:
    """Return how many sources dissent, and the first of them, without the evidence's text."""
    structure, tally, (names, codes) = testimony.structure, testimony.tally, testimony.suppliers
    nodes, supplier, *lost = testimony.shares(codes)
    rest = np.maximum(fused_weights(structure.network, testimony.own)[:, nodes] - lost, 0)
    keys = nodes * len(names) + supplier
    row_of = np.searchsorted(keys, tally.node * len(names) + codes)
    voices = strongest(row_of, tally.origin, *tally.weights)
    says = np.bincount(voices.node, voices.weight_for - voices.weight_against, len(keys))
    settled = np.array([_SIDES.get(verdict, 0) for verdict in verdicts(*rest)], int)

    # A single weaker voice on the other side is not "the rest".
    node_voices = tally.voices
    leaning = np.sign(node_voices.weight_for - node_voices.weight_against)
    backing = np.where(
        settled > 0,
        *(np.bincount(node_voices.node, leaning == s, len(structure.ids))[nodes] for s in (1, -1)),
    )
    compared = (says != 0) & (settled != 0)
    outweighed = np.abs(rest[0] - rest[1]) > np.abs(says)
    against = compared & (says * settled < 0) & (outweighed | (backing > 1))
    totals, counts = (
        np.bincount(supplier[each], minlength=len(names)) for each in (compared, against)
    )
    # Laplace's rule of succession puts 9 times in 10 before once in one.
    ranked = np.lexsort((-counts, -(counts + 1) / (totals + 2)))
    ranked = ranked[counts[ranked] > 0]

    strength = np.where(says[row_of] > 0, *tally.weights)
    by_strength = np.argsort(strength, kind="stable")
    item: Codes = np.zeros(len(keys), np.intp)
    np.maximum.at(item, row_of[by_strength], np.arange(len(by_strength)))
    item = by_strength[item]
    found = []
    for code in ranked[:limit]:
        rows = np.flatnonzero(against & (supplier == code))
        rows = rows[np.argsort(-np.abs(says[rows]), kind="stable")[:DISPUTES_SHOWN]]
        rating = testimony.bearings.reliability[item[rows[0]]]
        disputes = [
            Dispute(
                hypothesis=structure.ids[nodes[row]],
                says=bool(says[row] > 0),
                evidence=testimony.bearings.evidence[item[row]],
                rest=Mass.of(rest[:, row]),
            )
            for row in rows
        ]
        found.append(
            Dissenter(
                source=names[code],
                reliability=None if rating == UNRATED else rating,
                compared=totals[code],
                disagrees=counts[code],
                disputes=disputes,
            )
        )
    return len(ranked), found
