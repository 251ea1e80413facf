"""Works out all that a briefing might say. None of it has passed the ceiling yet."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from beliefgraph.reasoning.alerts.responses import advise
from beliefgraph.reasoning.belief.assess import HypothesisAssessment, assess
from beliefgraph.reasoning.belief.effects import origin_effects
from beliefgraph.reasoning.belief.frames.competing import compete
from beliefgraph.reasoning.belief.inquiry.dissent import dissenters
from beliefgraph.reasoning.belief.inquiry.gaps import Gap, find_out_next
from beliefgraph.reasoning.belief.inquiry.testimony import read_testimony
from beliefgraph.reasoning.belief.timeline.changes import changes
from beliefgraph.reasoning.belief.timeline.clocks import past_moment
from beliefgraph.reasoning.briefing.estimative import Footing
from beliefgraph.reasoning.briefing.sides import sides
from beliefgraph.schema.database import Database
from beliefgraph.schema.times import from_micros

QUOTED_FOR, QUOTED_AGAINST = 3, 2
"""Pieces of evidence on a judgement's stronger side, and on its weaker."""
CHANGES, CAUSES, OBJECTIONS, FRAMES, TELLING, CONCLUSIONS, GAPS_EACH = 6, 2, 8, 5, 3, 5, 2
"""How many of each a briefing gives."""


class Finding(NamedTuple):
    """One hypothesis, with the ids of the evidence to quote for it and against."""

    assessed: HypothesisAssessment
    probability: float
    footing: Footing
    origins: tuple[int, int]
    quoted: tuple[list[str], list[str]]


class Findings:
    """A network's assessment, or that of one hypothesis and all that feeds it."""

    def __init__(
        self,
        db: Database,
        network: str,
        hypothesis: str | None,
        since: datetime | str,
        as_of: datetime | str | None,
        hidden: Collection[str],
        limit: int,
    ) -> None:
        self.assessment = assess(db, network, as_of)
        at = self.assessment.as_of
        self.since = from_micros(past_moment(since, at))
        self._testimony = db.read(lambda tx: read_testimony(tx, network, hypothesis, at))
        structure = self.structure = self._testimony.structure
        graph, numbers = structure.network, structure.numbers
        within = set(graph.ancestors([numbers[hypothesis]]) if hypothesis else numbers.values())
        # A hypothesis may have been removed between the two reads.
        self.assessed = {h.id: h for h in self.assessment.hypotheses if numbers.get(h.id) in within}
        shown = [h for h in self.assessed.values() if h.id not in hidden]
        feeding = {link.source for link in graph.links if link.target in within}
        conclusions = {link.target for link in graph.links} - feeding
        shown.sort(
            key=lambda h: (h.id != hypothesis, numbers[h.id] not in conclusions, *_interest(h))
        )
        self._contested = {
            numbers[h.id] for h in self.assessed.values() if h.verdict == "contested"
        }
        chosen, self.left_out = shown[:limit], max(len(shown) - limit, 0)
        # Evidence on any member of a frame bears on them all.
        silent = (h for h in shown if not h.evidence and (not h.frame or h.unknown == 1))
        self.unheard = [h for h in silent if not graph.parents(numbers[h.id])]

        frames = list(dict.fromkeys(h.frame for h in chosen if h.frame))
        self.frames = [compete(db, network, frame, as_of=at, limit=TELLING) for frame in frames]
        chances = {h.id: h.pignistic for frame in self.frames for h in frame.hypotheses}
        self.judged = [self._finding(h, chances.get(h.id)) for h in chosen]
        self.advice = {a.id: a.summary for a in advise(structure, chosen, chances)}

        _, objectors = dissenters(self._testimony)
        disputes = (each for source in objectors for each in source.disputes)
        named = self.assessed.keys() - hidden
        settled = {id for id in named if numbers[id] not in self._contested}
        self.disputes = [each for each in disputes if each.hypothesis in settled][:OBJECTIONS]
        by = "known" if as_of is None else "reported"
        moves = changes(db, network, self.since, as_of and at, by, limit=CHANGES + len(hidden))
        self.moved = [each for each in moves.hypotheses if each.id in named]
        self.gaps: list[tuple[HypothesisAssessment, Gap]] = [
            (each, gap)
            for each in [h for h in chosen if graph.parents(numbers[h.id])][:CONCLUSIONS]
            for gap in find_out_next(db, network, each.id, as_of, GAPS_EACH).indicators
            if gap.id not in hidden
        ]

    def _finding(self, assessed: HypothesisAssessment, chance: float | None) -> Finding:
        structure, ids = self.structure, self._testimony.bearings.evidence
        node = structure.numbers[assessed.id]
        pro, con = sides(self._testimony, node)
        leads = 1 if assessed.weight_for >= assessed.weight_against else -1
        (stronger, weaker), most = (pro, con)[::leads], (QUOTED_FOR, QUOTED_AGAINST)[::leads]
        small, large = sorted((assessed.weight_for, assessed.weight_against))
        graph, testimony = structure.network, self._testimony
        under = set(graph.ancestors([node])) - set(graph.mates(node))
        contested = graph.ancestors(under & self._contested)
        own_for, own_against = testimony.own
        effects = origin_effects(graph, node, own_for, own_against, testimony.tally.losses)
        mass, falls = ((assessed.belief, effects.belief), (assessed.disbelief, effects.disbelief))[
            leads < 0
        ]
        footing = Footing(
            assessed.verdict,
            assessed.unknown,
            len(stronger.rows),
            len(weaker.rows),
            small / large if large else 0.0,
            stronger.best_rating,
            stronger.all_rated,
            float(stronger.pulls[contested].sum() / (stronger.pulls.sum() or 1)),
            mass - float(falls.max(initial=0)),
        )
        return Finding(
            assessed,
            assessed.belief + assessed.unknown / 2 if chance is None else chance,
            footing,
            (len(pro.rows), len(con.rows)),
            ([ids[row] for row in pro.rows[: most[0]]], [ids[row] for row in con.rows[: most[1]]]),
        )

    def evidence(self) -> list[str]:
        """Return the ids of all the evidence that is to be quoted."""
        causes = (cause for moved in self.moved[:CHANGES] for cause in moved.causes[:CAUSES])
        return [
            *(cause.evidence for cause in causes if cause.evidence),
            *(id for finding in self.judged for side in finding.quoted for id in side),
            *(row.id for frame in self.frames[:FRAMES] for row in frame.matrix if row.evidence),
            *(dispute.evidence for dispute in self.disputes),
        ]


def _interest(assessed: HypothesisAssessment) -> tuple[int, float]:
    order = ("supported", "contested", "refuted", "unknown")
    return order.index(assessed.verdict), -round(max(assessed.belief, assessed.disbelief), 9)
