"""From the chances of each side to a belief or a disbelief."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from beliefgraph.language.entailment import ENTAILMENT_MODEL
from beliefgraph.reasoning.classify.particulars import Agreement
from beliefgraph.reasoning.classify.stance import AGAINST, FOR, NEITHER, Chances, Pair, judge
from beliefgraph.reasoning.classify.topics import Bearing, Match

# A side is taken if it is this likely, and this many times as likely as the other.
MIN_CHANCE, MIN_ODDS = 0.35, 2.4
# No reading of one sentence is surer than this.
MAX_STRENGTH = 0.95
# A reading less sure than this is tried against the nearest example too.
SURE = 0.8
# A general claim is often borne out by a case with other names, if support is this likely.
DESPITE_A_RIVAL = 0.8
# Rules err too, so what they alone decide keeps some claim to be reviewed.
RULE_DOUBT = 0.25
RULES = "rules"

_OPPOSITE = [AGAINST, FOR, NEITHER]


@dataclass(frozen=True, slots=True)
class Example:
    """The example of a hypothesis that a claim is most like."""

    text: str
    in_favour: bool
    closeness: float
    same: bool


@dataclass(frozen=True, slots=True)
class Case:
    """One claim against one hypothesis."""

    match: Match
    pair: Pair
    example: Example | None
    certainty: float | None

    @property
    def settled(self) -> str | None:
        """Why the claim takes no side whatever the model might say, if that is so."""
        agreement = self.pair.agreement
        return agreement.conflict if agreement.certain else self.pair.framing.withheld


def weigh(cases: Sequence[Case]) -> list[Bearing]:
    """Return each case's bearing."""
    open_ = {
        at: case for at, case in enumerate(cases) if not case.settled and not _is_example(case)
    }
    chances = dict(zip(open_, _judge([case.pair for case in open_.values()]), strict=True))
    guided = {
        at: (case.pair, case.example)
        for at, case in open_.items()
        if case.example and not case.pair.agreement.conflict and chances[at][:NEITHER].max() < SURE
    }
    by_example = _judge([_against_example(*both) for both in guided.values()])
    for (at, (pair, example)), found in zip(guided.items(), by_example, strict=True):
        chances[at] = _with_example(chances[at], found, pair, example)
    return [_bearing(case, chances.get(at)) for at, case in enumerate(cases)]


def _is_example(case: Case) -> bool:
    return case.example is not None and case.example.same


def _is_negative(pair: Pair) -> bool:
    return pair.framing.negated or pair.framing.affirmed is not None


def _judge(pairs: Sequence[Pair]) -> list[Chances]:
    """Judge each pair, and each denial also by what it denies."""
    chances = judge(pairs)
    affirmed = {
        at: replace(pair, framing=pair.framing.affirming())
        for at, pair in enumerate(pairs)
        if pair.framing.affirmed
    }
    for at, denied in zip(affirmed, judge(list(affirmed.values())), strict=True):
        # A denial is support only where what it denies is itself against the statement.
        support = min(chances[at][FOR], denied[AGAINST]) * (denied[AGAINST] > 0.5)
        against = min(max(chances[at][AGAINST], denied[FOR]), 1 - support)
        chances[at] = np.array([support, against, 1 - support - against])
    return chances


def _against_example(pair: Pair, example: Example) -> Pair:
    return Pair(pair.framing, example.text, Agreement(), example.closeness)


def _with_example(direct: Chances, found: Chances, pair: Pair, example: Example) -> Chances:
    """Take the example's reading where it is surer: to say what it says is to take its side.

    To differ from an example is not to take the other side, unless by denying it.
    """
    if found[AGAINST] > found[FOR] and not (example.in_favour and _is_negative(pair)):
        return direct
    if example.in_favour and _is_negative(pair) and direct[AGAINST] >= MIN_CHANCE:
        return direct
    found = found if example.in_favour else found[_OPPOSITE]
    return found if found[:NEITHER].max() > direct[:NEITHER].max() else direct


def _bearing(case: Case, chances: Chances | None) -> Bearing:
    blank = Bearing(case.match.hypothesis, case.match.distance, 0.0, 0.0, None, RULES, RULE_DOUBT)
    if case.example and case.example.same:
        known = replace(blank, doubt=0.0, note="It is one of the hypothesis's examples.")
        return _sided(known, case, MAX_STRENGTH if case.example.in_favour else -MAX_STRENGTH)
    if chances is None:
        return replace(blank, note=case.settled)
    doubt = float(-(chances * np.log(chances.clip(1e-9))).sum() / np.log(len(chances)))
    read = replace(blank, model=ENTAILMENT_MODEL, doubt=min(max(doubt, 0.0), 1.0))
    support, against = float(chances[FOR]), float(chances[AGAINST])
    agreement = case.pair.agreement
    if agreement.conflict and (agreement.particular or support < DESPITE_A_RIVAL):
        return replace(read, note=agreement.conflict)
    if max(support, against) < max(MIN_CHANCE, MIN_ODDS * min(support, against)):
        return read
    partial = agreement.particular and agreement.omitted and not case.pair.framing.predicate
    if partial and support > against:
        return replace(read, note=f"It says nothing of {agreement.omitted}.")
    strength = min(max(support, against), MAX_STRENGTH)
    return _sided(read, case, strength if support > against else -strength)


def _sided(bearing: Bearing, case: Case, lean: float) -> Bearing:
    """Give a bearing its lean, from -1 to 1, as far as the writer and the source stand by it."""
    hedge = case.pair.framing.hedge
    if hedge and not _is_example(case):
        force = 2 * hedge.probability - 1
        lean = np.sign(lean * force) * min(abs(lean), abs(force))
        bearing = replace(bearing, hedge=hedge.phrase)
    if case.certainty is not None:
        force = 2 * case.certainty - 1
        # A denial that its own source doubts is still no support.
        lean = 0.0 if lean < 0 and force < 0 else lean * force
    return replace(bearing, belief=max(0.0, float(lean)), disbelief=max(0.0, float(-lean)))
