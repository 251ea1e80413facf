"""Proposes what a network has missed, and routes the stored evidence to what is accepted."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

import numpy as np

from beliefgraph.ingest.intake import ingest
from beliefgraph.ingest.reading.pending import read_pending
from beliefgraph.ingest.reading.readers import Brief, read_brief
from beliefgraph.language.embedding import embedder
from beliefgraph.reasoning.patterns.proposals import hypotheses, rulings, store
from beliefgraph.reasoning.patterns.proposals.clusters import Vectors, unit
from beliefgraph.reasoning.patterns.proposals.hypotheses import BITS_PER_GAIN, Sentences
from beliefgraph.reasoning.patterns.proposals.links import find_links
from beliefgraph.reasoning.patterns.proposals.model import (
    Accepted,
    Item,
    Proposal,
    Proposals,
    ProposedLink,
    cited,
    free_id,
)
from beliefgraph.reasoning.patterns.selection import generalised, narrowed, star_graph
from beliefgraph.schema.database import Database

PROPOSALS = 10
SENTENCES = 5000
"""Clustered at a time: this many of the newest unrouted, and as many of the worst fitting."""
VECTORS_AT_ONCE = 1000
SAME_SUBJECT = 0.8
"""A cluster whose centre is this near that of a rejected one is the same proposal."""


def propose(db: Database, network: str, limit: int = PROPOSALS) -> Proposals:
    """Find the hypotheses and links that a network lacks. They replace those that were waiting."""
    read_pending(db, network)
    brief, items, held = db.read(
        lambda tx: (
            read_brief(tx, network),
            store.evidence(tx, network),
            store.proposals(tx, network),
        )
    )
    ruled = [proposal for proposal, _ in held if proposal.status != "waiting"]
    found = _hypotheses(db, brief, items, ruled, limit)
    links = (p for p in _links(brief, items) if not any(rulings.is_same(p, r) for r in ruled))
    found = sorted([*found, *islice(links, limit)], key=lambda proposal: -proposal.strength)[:limit]
    db.write(lambda tx: rulings.offer(tx, network, found, lambda old: old.found_by != "search"))
    return rulings.list_proposals(db, network)


def linked_pairs(brief: Brief) -> list[tuple[str, str]]:
    """Return the ends of a network's links."""
    ids = brief.structure.ids
    return [(ids[link.source], ids[link.target]) for link in brief.structure.network.links]


def hypothesis_vectors(brief: Brief) -> dict[str, Vectors]:
    """Return the vectors of each hypothesis's statement and examples."""
    recall = embedder(brief.settings.model).recall
    return {
        topic.id: recall(
            [topic.statement, *topic.examples, *topic.examples_against, *topic.related]
        )
        for topic in brief.topics
    }


def _links(brief: Brief, items: Sequence[Item]) -> Iterator[Proposal]:
    statements = {topic.id: topic.statement for topic in brief.topics}
    for link, bits, reason, evidence in find_links(items, linked_pairs(brief)):
        yield Proposal(
            id=free_id(f"{link.source} to {link.target}", ()),
            kind="link",
            found_by="co-occurrence",
            statement=f'"{statements[link.source]}" indicates "{statements[link.target]}"',
            reason=reason,
            strength=1 + bits / BITS_PER_GAIN,
            link=link,
            evidence=cited(evidence),
            origins=len({item.origin or item.id for item in evidence}),
        )


def _sentences(db: Database, brief: Brief, items: Sequence[Item]) -> Sentences:
    quoted = [item for item in items if item.read and item.report and item.text]
    loose = sorted((item for item in quoted if not item.routed), key=lambda item: -item.time)
    poor = sorted((item for item in quoted if item.routed), key=lambda item: -item.distance)
    chosen, parts = [*loose[:SENTENCES], *poor[:SENTENCES]], []
    for start in range(0, len(chosen), VECTORS_AT_ONCE):
        some = chosen[start : start + VECTORS_AT_ONCE]
        ids, key = [item.id for item in some], brief.settings.vector_property
        stored = db.read(partial(store.vectors, ids=ids, key=key))
        # A network with no hypotheses has had no need of vectors.
        lacking = [item.text or "" for item, held in zip(some, stored, strict=True) if not held]
        made = iter(embedder(brief.settings.model).encode(lacking) if lacking else ())
        parts.append(np.array([held or next(made) for held in stored], np.float32))
        db.progress("Comparing sentences", start + len(some), len(chosen))
    return Sentences(chosen, np.concatenate(parts) if parts else np.empty((0, 0), np.float32))


def _hypotheses(
    db: Database, brief: Brief, items: Sequence[Item], ruled: Sequence[Proposal], limit: int
) -> list[Proposal]:
    stars, network = star_graph(hypotheses.unexplained_stars(items)), brief.structure.name
    graph = narrowed(db.read(lambda tx: generalised(tx, stars.graph, network)))
    by_id = {item.id: item for item in items}
    found = list(hypotheses.by_pattern(graph, stars.keys, by_id, min(limit + len(ruled), 1000)))
    sentences = _sentences(db, brief, items)
    if not (found or sentences.items):
        return []
    encode, known = embedder(brief.settings.model).recall, hypothesis_vectors(brief)
    if sentences.items:
        clusters = hypotheses.by_meaning(sentences, list(known.values()), encode)
        found += islice(clusters, limit + len(ruled))

    def centre(proposal: Proposal) -> Vectors:
        return unit(encode([proposal.statement, *proposal.examples]).sum(axis=0))

    refused = [centre(p) for p in ruled if p.found_by == "meaning" and p.status == "rejected"]
    kept: list[Proposal] = []
    for proposal in sorted(found, key=lambda proposal: -proposal.strength):
        if len(kept) == limit or any(rulings.is_same(proposal, old) for old in (*ruled, *kept)):
            continue
        middle = centre(proposal)
        if any(middle @ other >= SAME_SUBJECT for other in refused):
            continue
        proposal.id = free_id(proposal.id, known)
        own = {piece.id for piece in proposal.evidence}
        if target := hypotheses.nearest_hypothesis(middle, own, known, sentences):
            proposal.link = ProposedLink.between(proposal.id, target)
        kept.append(proposal)
    return kept


def accept_proposal(
    db: Database,
    network: str,
    id: str,
    hypothesis: str | None = None,
    statement: str | None = None,
    weight: float | None = None,
    link: bool = True,
) -> Accepted:
    """Add a proposal to the network, and route the stored evidence to it.

    A new hypothesis may be given another id or statement, and with `link=False` stands alone.
    The quotation behind a lead becomes a report.
    """
    added, saved = db.write(
        lambda tx: rulings.accept(tx, network, id, hypothesis, statement, weight, link)
    )
    if quoted := added.quotation:
        report = {"text": quoted.text, "source": quoted.publisher, "address": quoted.address}
        ingest(db, report | quoted.model_dump(include={"title", "tlp"}, exclude_none=True), network)
    read_pending(db, network)
    routed = db.read(lambda tx: store.bearing_on(tx, network, added.id))
    return Accepted(proposal=added, network=saved, routed=routed)
