"""New hypotheses from a network's evidence: by clusters of meaning, and by patterns of answers."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from beliefgraph.language.claims import QUESTIONS
from beliefgraph.language.reading import claim_from_answers
from beliefgraph.reasoning.patterns.graph import Graph
from beliefgraph.reasoning.patterns.options import Options
from beliefgraph.reasoning.patterns.pictures import describe_answers, listing
from beliefgraph.reasoning.patterns.proposals.clusters import (
    Vectors,
    find_clusters,
    partition,
    unit,
)
from beliefgraph.reasoning.patterns.proposals.model import Item, Proposal, cited, free_id
from beliefgraph.reasoning.patterns.proposals.statements import (
    Encode,
    as_sentence,
    assertions,
    statement_for,
)
from beliefgraph.reasoning.patterns.proposals.wording import Vocabulary, content_words
from beliefgraph.reasoning.patterns.search.discovery import discover

EXAMPLES = 8
KEYWORDS = 3
BITS_PER_GAIN = 20.0
"""Puts the bits of a pattern or a link on the scale of a cluster's gain, to order them together."""
RELATED = 0.15
"""A new hypothesis is attached to nothing that is less like it than this."""


class Sentences(NamedTuple):
    """Evidence that is text, with its vectors."""

    items: Sequence[Item]
    vectors: Vectors


def by_meaning(
    sentences: Sentences, hypotheses: Sequence[Vectors] | None, encode: Encode
) -> Iterator[Proposal]:
    """Yield a proposal for each cluster, best first. With no network, yield every subject."""
    items, vectors = sentences
    vocabulary = Vocabulary([item.text or "" for item in items])
    unrouted = np.array([not item.routed for item in items], bool)
    for rows, gain in (
        partition(vectors)
        if hypotheses is None
        else find_clusters(vectors, unrouted, hypotheses, vocabulary)
    ):
        members = [items[row] for row in rows]
        texts = assertions([member.text or "" for member in members])
        statement = statement_for(texts, unit(vectors[rows].sum(axis=0)), encode)
        keywords = vocabulary.keywords(rows, KEYWORDS) or content_words(statement)[:KEYWORDS]
        loose = int(unrouted[rows].sum())
        fit = f"{loose:,} fit no hypothesis, and the rest fit one poorly"
        fit = {0: "They fit their hypotheses poorly", len(rows): "They fit no hypothesis"}.get(
            loose, fit
        )
        yield _proposal(
            members,
            id=free_id(" ".join(keywords), ()),
            found_by="meaning",
            statement=statement,
            reason=f"{len(rows):,} sentences are alike ({listing(keywords)}). {fit}.",
            strength=gain,
            examples=[texts[at] for at in _spread(len(texts))],
            answers=_shared_answers(members),
        )


def _spread(count: int) -> list[int]:
    """Return places through the more central part of a group."""
    reach = max(min(count, EXAMPLES), 3 * count // 4)
    return sorted(set(np.linspace(0, reach - 1, EXAMPLES).round().astype(int).tolist()))


def _shared_answers(members: Sequence[Item]) -> dict[str, list[str]]:
    counts = Counter((question, name) for item in members for question, name in item.answers)
    shared: dict[str, list[str]] = {}
    for (question, name), count in sorted(counts.items(), key=lambda each: (-each[1], each[0])):
        if count > max(1, len(members) // 5):
            shared.setdefault(question, []).append(name)
    return shared


def _proposal(members: Sequence[Item], **fields: Any) -> Proposal:
    origins = len({item.origin or item.id for item in members})
    return Proposal(kind="hypothesis", evidence=cited(members), origins=origins, **fields)


def unexplained_stars(items: Sequence[Item]) -> list[tuple[str, list[Sequence[str]], bool]]:
    """Return the answers of unrouted evidence, but for `when`. A repeated sentence counts once."""
    distinct = {
        (item.text, item.origin) if item.report else item.id: item
        for item in items
        if item.read and not item.routed
    }
    stars = ((i.id, [a for a in i.answers if a[0] != "when"], True) for i in distinct.values())
    return [star for star in stars if star[1]]


def by_pattern(
    stars: Graph, ids: Sequence[str | None], items: Mapping[str, Item], most: int
) -> Iterator[Proposal]:
    """Yield a proposal for each surprising set of answers, best first."""
    options = Options.model_validate({"eval": "surprise", "nsubs": most})
    for found in discover(stars, options).patterns:
        members = [items[ids[vertices[0]] or ""] for vertices, _ in found.instances]
        answers: dict[str, list[str]] = {}
        for _, leaf, question, _ in sorted(
            found.drawing.edges, key=lambda e: QUESTIONS.index(e[2])
        ):
            answers.setdefault(question, []).append(found.drawing.vertices[leaf])
        statement = as_sentence(claim_from_answers(answers, None).text)
        texts = list(dict.fromkeys(item.text for item in members if item.text))
        yield _proposal(
            members,
            id=free_id(" ".join(content_words(statement)[:6]), ()),
            found_by="pattern",
            statement=statement,
            reason=f"In {len(members):,} pieces of evidence that fit no hypothesis,"
            f" {describe_answers(found.drawing)}. That saves {found.bits:,.0f} bits over chance.",
            strength=1 + found.bits / BITS_PER_GAIN,
            examples=texts[:EXAMPLES],
            answers=answers,
        )


def nearest_hypothesis(
    centre: Vectors, own: set[str], statements: Mapping[str, Vectors], sentences: Sentences
) -> str | None:
    """Return the hypothesis whose own words, or best supporting sentence, is nearest a finding."""
    likeness = {id: float((texts @ centre).max()) for id, texts in statements.items()}
    supported = dict.fromkeys(likeness, 0.0)
    nearness = sentences.vectors @ centre if sentences.items else centre[:0]
    for item, near in zip(sentences.items, nearness, strict=True):
        if item.supports in supported and item.id not in own:
            supported[item.supports] = max(supported[item.supports], float(near))
    scores = {id: (near + max(near, supported[id])) / 2 for id, near in likeness.items()}
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] >= RELATED else None
