"""One claim counts once, however many linked hypotheses it bears on."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from beliefgraph.reasoning.belief import store
from beliefgraph.reasoning.belief.structure import Structure
from beliefgraph.schema.transaction import Transaction


class Candidate(NamedTuple):
    """One of a claim's bearings."""

    hypothesis: str
    distance: float
    takes_side: bool
    corrected: bool


def yields(structure: Structure, candidates: Sequence[Candidate]) -> dict[str, str]:
    """Return the hypotheses on which a claim carries no weight, each with the one where it does.

    Of rivals, the analyst's reading wins, and then the nearest. One that takes no side has no
    weight to count twice, so it displaces nothing.
    """
    kept: list[str] = []
    displaced = {}
    sided = [candidate for candidate in candidates if candidate.takes_side]
    for candidate in sorted(sided, key=lambda c: (not c.corrected, c.distance, c.hypothesis)):
        node = structure.numbers[candidate.hypothesis]
        rivals = (id for id in kept if structure.network.rivals(node, structure.numbers[id]))
        if (winner := next(rivals, None)) is None:
            kept.append(candidate.hypothesis)
        else:
            displaced[candidate.hypothesis] = winner
    return displaced


def count_claims_once(tx: Transaction, structure: Structure) -> set[int]:
    """Apply the rule again after the links have changed. Return the hypotheses to recount."""
    changes = []
    for evidence, bearings in store.shared_claims(tx, structure.name):
        displaced = yields(structure, [Candidate(*bearing[:4]) for bearing in bearings])
        changes += [
            (evidence, hypothesis, displaced.get(hypothesis))
            for hypothesis, *_, stored in bearings
            if displaced.get(hypothesis) != stored
        ]
    store.set_yields(tx, structure.name, changes)
    return {structure.numbers[hypothesis] for _, hypothesis, _ in changes}


def counted_once(structure: Structure, bearings: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return one claim's bearings, as they are stored, with the rule applied."""
    candidates = [
        Candidate(
            b["hypothesis"],
            b["distance"],
            b["read_belief"] + b["read_disbelief"] > 0,
            "corrected_by" in b,
        )
        for b in bearings
    ]
    displaced = yields(structure, candidates)
    return [
        bearing | {"belief": 0.0, "disbelief": 0.0, "yields_to": displaced[bearing["hypothesis"]]}
        if bearing["hypothesis"] in displaced
        else {name: value for name, value in bearing.items() if name != "yields_to"}
        | {"belief": bearing["read_belief"], "disbelief": bearing["read_disbelief"]}
        for bearing in bearings
    ]
