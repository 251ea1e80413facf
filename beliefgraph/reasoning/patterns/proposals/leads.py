"""What documents from outside say of a subject, and which of it a network lacks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import networkx
import numpy as np

from beliefgraph.language.names import name_key
from beliefgraph.language.reading import read_statement
from beliefgraph.language.sentences import find_sentences
from beliefgraph.reasoning.patterns.proposals.clusters import Vectors
from beliefgraph.reasoning.patterns.proposals.links import add_if_new
from beliefgraph.reasoning.patterns.proposals.model import (
    Proposal,
    ProposedLink,
    Quotation,
    free_id,
)
from beliefgraph.reasoning.patterns.proposals.statements import Encode, cause_and_effect
from beliefgraph.reasoning.patterns.proposals.wording import content_words

SENTENCES = 200
"""The sentences that are compared in meaning: those that share most words with the subject."""
SHORTEST, LONGEST = 5, 70
"""In words. Anything else is a heading, a menu or a table."""
RELEVANT, SAYS, RESTATES = 0.3, 0.55, 0.8
"""Likeness at which a sentence is on the subject, is about a hypothesis, and is that one again."""
SUMMARY = 5
VARIETY = 0.4
"""In the summary, the weight of being unlike what has been said (Carbonell and Goldstein 1998)."""
_STEM = 5


class Relevant(NamedTuple):
    """The sentences on the subject, nearest first."""

    quotations: list[Quotation]
    vectors: Vectors
    likeness: Vectors


def _stems(text: str) -> set[str]:
    return {word[:_STEM] for word in content_words(text)}


def relevant_sentences(
    pages: Iterable[Quotation], words: str, subject: Vectors, encode: Encode
) -> Relevant:
    """Return the sentences of whole pages that bear on a subject."""
    wanted = _stems(words)
    ranked: dict[str, tuple[float, Quotation]] = {}
    for page in pages:
        before = 0
        for start, end in find_sentences(page.text):
            text = " ".join(page.text[start:end].split())
            shared = len(wanted & _stems(text))
            if SHORTEST <= len(text.split()) <= LONGEST:
                ranked.setdefault(text, (shared + before / 4, page))
            before = shared
    best = sorted(ranked, key=lambda text: -ranked[text][0])[:SENTENCES]
    vectors = encode(best)
    likeness = vectors @ subject
    order = [at for at in np.argsort(-likeness, kind="stable") if likeness[at] >= RELEVANT]
    quotations = [ranked[best[at]][1].model_copy(update={"text": best[at]}) for at in order]
    return Relevant(quotations, vectors[order], likeness[order])


def summarise(found: Relevant) -> list[Quotation]:
    """Return a few sentences that are near the subject and unlike each other."""
    chosen: list[int] = []
    for _ in range(min(SUMMARY, len(found.quotations))):
        said = (found.vectors @ found.vectors[chosen].T).max(axis=1, initial=0)
        worth = np.where(said < 0.9, (1 - VARIETY) * found.likeness - VARIETY * said, -np.inf)
        if np.isfinite(worth.max()):
            chosen.append(int(worth.argmax()))
    return [found.quotations[at] for at in chosen]


def side_of(vector: Vectors, known: Mapping[str, Vectors], least: float = SAYS) -> str | None:
    """Return the hypothesis that some words are about, if there is one."""
    likeness = {id: float((texts @ vector).max()) for id, texts in known.items()}
    best = max(likeness, key=likeness.__getitem__, default=None)
    return best if best and likeness[best] >= least else None


def find_leads(
    found: Relevant,
    known: Mapping[str, Vectors],
    links: Sequence[tuple[str, str]],
    familiar: Iterable[str],
    focus: str | None,
    encode: Encode,
) -> Iterator[Proposal]:
    """Yield causes, effects and names that the network lacks. `focus` is the hypothesis asked of.

    `familiar` holds the network's own words and the names in its evidence.
    """
    network = networkx.DiGraph(list(links))
    met = "\n".join(f" {name_key(text)} " for text in familiar)
    for quotation, vector, likeness in zip(*found, strict=True):
        shared = {"found_by": "search", "strength": float(likeness), "quotation": quotation}
        if lead := _causal(quotation.text, known, network, encode):
            yield Proposal.model_validate(shared | lead)
            continue
        answers = read_statement(quotation.text).answers
        names = [a.name for q in ("who", "where") for a in answers.get(q, ()) if a.proper]
        names = [name for name in names if f" {name_key(name)} " not in met]
        if names and not side_of(vector, known, RESTATES):
            met += f"\n {name_key(names[0])} "
            id = free_id(names[0], known)
            lead = {"id": id, "kind": "hypothesis", "statement": quotation.text}
            lead["reason"] = f'It names "{names[0]}", which the network and its evidence do not.'
            link = ProposedLink.between(id, focus) if focus else None
            yield Proposal.model_validate(shared | lead | {"concept": names[0], "link": link})


def _causal(
    text: str, known: Mapping[str, Vectors], network: "networkx.DiGraph[str]", encode: Encode
) -> dict[str, object] | None:
    if not (sides := cause_and_effect(text)):
        return None
    vectors = encode(sides)
    cause, effect = (side_of(vector, known) for vector in vectors)
    if cause and cause == effect:
        # The two sides of one sentence share its names. The nearer is the hypothesis.
        nearer = int((known[cause] @ vectors.T).max(axis=0).argmax())
        cause, effect = (None, effect) if nearer else (cause, None)
    if cause and effect:
        if not add_if_new(network, link := ProposedLink.between(cause, effect)):
            return None
        return {
            "id": free_id(f"{cause} to {effect}", ()),
            "kind": "link",
            "statement": f'"{sides[0]}" indicates "{sides[1]}"',
            "reason": "It gives one of the network's hypotheses as a cause of another.",
            "link": link,
        }
    if not (cause or effect):
        return None
    statement = sides[1] if cause else sides[0]
    id = free_id(" ".join(content_words(statement.removesuffix(" occurred."))[:4]), known)
    return {
        "id": id,
        "kind": "hypothesis",
        "statement": statement,
        "reason": f'It gives {"an effect" if cause else "a cause"} of "{cause or effect}".',
        "link": ProposedLink.between(cause or id, effect or id),
    }
