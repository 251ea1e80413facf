"""The chances that a sentence is for a statement, against it, or neither.

The entailment model alone is too shy with long sentences, and calls any two different events a
contradiction. So its logits and its inner states are weighed together with plain cues, by a
logistic regression that benchmarks/reading_fit.py fits.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from math import log1p

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from beliefgraph.language import entailment
from beliefgraph.language.runtime import Floats
from beliefgraph.reasoning.classify.framing import NEGATION, Framing, stems
from beliefgraph.reasoning.classify.particulars import Agreement

Chances = NDArray[np.float64]
Cues = dict[str, float]

FOR, AGAINST, NEITHER = range(3)
# A sentence can be on the subject of a particular event and say nothing of whether it happened,
# far more often than with a general claim. These cues have a further weight for such statements.
_DIFFER_WHEN_PARTICULAR = (
    "entails",
    "contradicts",
    "closeness",
    "predicate shared",
    "names shared",
    "names implied",
    "sentence negated",
    "contrasted",
)


@dataclass(frozen=True, slots=True)
class Pair:
    """A sentence and the statement that it is read against."""

    framing: Framing
    statement: str
    agreement: Agreement
    closeness: float
    """Their likeness in meaning."""

    @property
    def premise(self) -> str:
        """The sentence, under a heading of the names that it takes as understood."""
        implied = ", ".join(self.agreement.implied)
        return f"{implied}: {self.framing.text}" if implied else self.framing.text


def examine(pairs: Sequence[Pair]) -> Iterator[tuple[Cues, Floats]]:
    """Yield each pair's cues and the model's states, at the cost of one call of the model."""
    rows = entailment.entail([(pair.premise, pair.statement) for pair in pairs])
    for pair, row in zip(pairs, rows, strict=True):
        cues = _plain_cues(pair)
        cues["entails"] = float(row[FOR] - row[NEITHER]) / 4
        cues["contradicts"] = float(row[AGAINST] - row[NEITHER]) / 4
        for cue in _DIFFER_WHEN_PARTICULAR:
            cues[f"{cue}, particular"] = cues[cue] * cues["particular"]
        yield cues, row[NEITHER + 1 :]


def _plain_cues(pair: Pair) -> Cues:
    framing, said, stated = pair.framing, stems(pair.framing.text), stems(pair.statement)
    negative = bool(NEGATION.search(pair.statement))
    return {
        "constant": 1,
        "closeness": 3 * pair.closeness,
        "shared words": 2 * len(said & stated) / max(len(stated), 1),
        "sentence length": log1p(len(said)),
        "statement length": log1p(len(stated)),
        "sentence negated": framing.negated,
        "statement negated": negative,
        "both negated": framing.negated and negative,
        "contrasted": framing.contrasted,
        "denied": framing.affirmed is not None,
        "granted": framing.granted,
        "disbelieved": framing.disbelieved,
        "imagined": framing.imagined,
        "hedged": framing.hedge is not None,
        "names implied": bool(pair.agreement.implied),
        "names shared": pair.agreement.shared,
        "names displaced": pair.agreement.displaced,
        "predicate shared": framing.predicate,
        "particular": pair.agreement.particular,
    }


@cache
def _weights() -> tuple[dict[str, Chances], Chances]:
    stored = json.loads(files(__package__).joinpath("stance.json").read_text(encoding="utf-8"))
    return {cue: np.array(row) for cue, row in stored["cues"].items()}, np.array(stored["states"])


def judge(pairs: Sequence[Pair]) -> list[Chances]:
    """Return the chances of for, against and neither for each pair."""
    by_cue, by_state = _weights()
    return [
        softmax(by_state @ states + sum(cues[cue] * row for cue, row in by_cue.items()))
        for cues, states in examine(pairs)
    ]
