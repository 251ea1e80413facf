"""The chances that a sentence is for a statement, against it, or neither.

The entailment model alone is too shy with long sentences, and calls any two different events a
contradiction. So its logits are weighed together with plain cues, by a logistic regression that
benchmarks/reading_fit.py fits. A pair that is still unsure gets a second look from the model.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from math import log1p

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from beliefgraph.language import entailment
from beliefgraph.language.tagging import tag_words
from beliefgraph.reasoning.classify.framing import NEGATION, Framing, stems
from beliefgraph.reasoning.classify.particulars import Agreement

Chances = NDArray[np.float64]
Cues = dict[str, float]

FOR, AGAINST, NEITHER = range(3)
# After the first look, a side this likely, or no side likelier than the other figure, is final.
SURE, HOPELESS = 0.9, 0.15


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


def first_look(pairs: Sequence[Pair]) -> list[Cues]:
    """Return each pair's cues, at the cost of one call of the model."""
    logits = entailment.entail([(pair.premise, pair.statement) for pair in pairs])
    return [_plain_cues(pair) | _leanings("", row) for pair, row in zip(pairs, logits, strict=True)]


def second_look(pairs: Sequence[Pair]) -> list[Cues]:
    """Return more cues, from the statement's opposite and from the pair the other way round.

    A true contradiction holds both ways and bears out the opposite. A mere change of subject
    does neither.
    """
    opposite = entailment.entail([(pair.premise, _opposite(pair.statement)) for pair in pairs])
    reverse = entailment.entail([(pair.statement, pair.premise) for pair in pairs])
    return [
        _leanings("opposite ", one) | _leanings("reverse ", other)
        for one, other in zip(opposite, reverse, strict=True)
    ]


@lru_cache(maxsize=1 << 12)
def _opposite(statement: str) -> str:
    words = tag_words(statement)
    named = words and words[0].tag == "NNP"
    return "It is not true that " + (statement if named else statement[:1].lower() + statement[1:])


def _leanings(view: str, logits: NDArray[np.float32]) -> Cues:
    chances = softmax(logits)
    return {
        f"{view}entails": float(logits[FOR] - logits[NEITHER]) / 4,
        f"{view}contradicts": float(logits[AGAINST] - logits[NEITHER]) / 4,
        f"{view}chance entails": float(chances[FOR]),
        f"{view}chance contradicts": float(chances[AGAINST]),
    }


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
    }


@cache
def _weights() -> dict[str, dict[str, list[float]]]:
    text = files(__package__).joinpath("stance.json").read_text(encoding="utf-8")
    weights: dict[str, dict[str, list[float]]] = json.loads(text)
    return weights


def _weigh(cues: Cues, look: str) -> Chances:
    logits = sum(cues[cue] * np.array(weights) for cue, weights in _weights()[look].items())
    chances: Chances = softmax(logits)
    return chances


def judge(pairs: Sequence[Pair]) -> list[Chances]:
    """Return the chances of for, against and neither for each pair."""
    cues = first_look(pairs)
    chances = [_weigh(found, "first") for found in cues]
    unsure = [at for at, found in enumerate(chances) if HOPELESS < found[:NEITHER].max() < SURE]
    for at, more in zip(unsure, second_look([pairs[at] for at in unsure]), strict=True):
        chances[at] = _weigh(cues[at] | more, "second")
    return chances
