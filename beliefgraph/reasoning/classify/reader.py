"""From claims to their bearings on hypotheses: route, compare the particulars, take a side."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from beliefgraph.errors import NotFoundError, did_you_mean
from beliefgraph.language.claims import Claim
from beliefgraph.language.embedding import DEFAULT_EMBEDDING_MODEL, embedder
from beliefgraph.language.hedges import DEFAULT_HEDGES, Hedges
from beliefgraph.language.reading import read_statement
from beliefgraph.language.runtime import Floats
from beliefgraph.reasoning.classify.framing import frame
from beliefgraph.reasoning.classify.particulars import (
    Agreement,
    Particulars,
    compare,
    find_particulars,
    names_in,
    reconcile,
)
from beliefgraph.reasoning.classify.routing import Closeness, Router
from beliefgraph.reasoning.classify.stance import Pair
from beliefgraph.reasoning.classify.strength import Case, Example, weigh
from beliefgraph.reasoning.classify.topics import Bearing, Match, Topic

__all__ = ["Bearing", "Distance", "Match", "Reader", "Topic"]

Distance = Callable[[Claim], Floats]
"""A further distance, such as one in an ontology: what to add for each topic, in their order."""

# The hypotheses whose particulars are compared with a claim's.
SHORTLIST = 12
# Each hypothesis that a claim is sent to costs a call of the entailment model. So it goes to the
# nearest few, and to more only if they are very close, as rival accounts of one event are.
FEW, MOST = 3, 6
WITHIN, VERY_CLOSE = 0.25, 0.7
# Distance taken off for having all a hypothesis's names, and added for a rival to one of them.
SHARED_NAMES, RIVAL_NAME = 0.05, 0.1
# A sentence of a report on a named hypothesis is about something else below this likeness.
UNRELATED = 0.1
# An example speaks for a sentence that is at least this like it, and more than the statement is.
LIKE_AN_EXAMPLE = 0.5
# A second hypothesis must be this far over its bar, or else about as near as the first.
SPARE, TIED = 0.1, 0.04
# A claim that falls short of every bar by less than this is still tried on the nearest hypothesis,
# and bears on it if it is this firmly for it, or this firmly against.
NEAR_MISS, FIRMLY_FOR, FIRMLY_AGAINST = 0.05, 0.4, 0.8
# Claims read at a time, so that memory does not grow with the input.
CHUNK = 64


@dataclass(frozen=True, slots=True)
class _Route:
    topic: int
    score: float
    agreement: Agreement
    spare: float
    """How far the score is over the bar."""


class Reader:
    """Reads claims against one version of a network. Several threads may share it.

    `background` holds sentences that the analyst marked as none of the above. No result depends
    on the other claims in a call, or on their order.
    """

    def __init__(
        self,
        topics: Sequence[Topic],
        *,
        model: str = DEFAULT_EMBEDDING_MODEL,
        hedges: Mapping[str, float] = DEFAULT_HEDGES,
        background: Sequence[str] = (),
        distances: Sequence[Distance] = (),
    ) -> None:
        self.topics, self.model = tuple(topics), model
        self._places = {topic.id: at for at, topic in enumerate(self.topics)}
        self._embedder, self._hedges = embedder(model), Hedges(hedges)
        self._background, self._distances = tuple(background), tuple(distances)

    @cached_property
    def _router(self) -> Router:
        return Router(self.topics, self._embedder, self._background)

    @cached_property
    def _known(self) -> list[frozenset[str]]:
        return [names_in([*topic.examples, *topic.examples_against]) for topic in self.topics]

    @property
    def classifier(self) -> str:
        """What picks the nearest hypothesis: "centroid", or what cross-validation found better."""
        chosen = self._router.classifier if self.topics else None
        return chosen.name if chosen else "centroid"

    def embed(self, claims: Sequence[Claim]) -> Floats:
        """Return each claim's vector."""
        return self._embedder.encode([_text(claim) for claim in claims])

    def nearest(self, claims: Sequence[Claim], vectors: Floats) -> list[Match | None]:
        """Return the hypothesis that each claim is most about, or None for none of the above."""
        return [
            self._match(routes[0]) if routes and routes[0].spare >= 0 else None
            for routes in self._all_routes(claims, vectors, None)
        ]

    def routed(
        self, claims: Sequence[Claim], vectors: Floats, named: Sequence[str | None] | None = None
    ) -> list[list[Match]]:
        """Return the hypotheses that `read` would weigh for each claim, nearest first."""
        return [
            list(map(self._match, routes)) for routes in self._all_routes(claims, vectors, named)
        ]

    def _all_routes(
        self, claims: Sequence[Claim], vectors: Floats, named: Sequence[str | None] | None
    ) -> list[list[_Route]]:
        places = [self._place(name) for name in named or [None] * len(claims)]
        if not self.topics:
            return [[] for _ in claims]
        return [routes for chunk in self._route(claims, vectors, places) for _, _, routes in chunk]

    def _match(self, route: _Route) -> Match:
        return Match(self.topics[route.topic].id, 1 - route.score)

    def read(
        self,
        claims: Sequence[Claim],
        vectors: Floats,
        named: Sequence[str | None] | None = None,
        only: Collection[str] | None = None,
    ) -> list[list[Bearing]]:
        """Return each claim's bearings, nearest first.

        `named` gives, for each claim, the one hypothesis that its record is a report on, or None
        to route it. `only` leaves out the bearings on other hypotheses, and the work of them.
        """
        places = [self._place(name) for name in named or [None] * len(claims)]
        if not self.topics:
            return [[] for _ in claims]
        found: list[list[Bearing]] = []
        for chunk in self._route(claims, vectors, places):
            routed = [
                (len(found) + at, route, self._case(claim, near, route))
                for at, (claim, near, routes) in enumerate(chunk)
                for route in routes
                if only is None or self.topics[route.topic].id in only
            ]
            found += [[] for _ in chunk]
            bearings = weigh([case for _, _, case in routed])
            for (at, route, _), bearing in zip(routed, bearings, strict=True):
                firm = bearing.belief >= FIRMLY_FOR or bearing.disbelief >= FIRMLY_AGAINST
                if firm or route.spare >= 0:
                    found[at].append(bearing)
        return found

    def cases(self, claims: Sequence[Claim], named: Sequence[str]) -> list[Case | None]:
        """Return what `read` would weigh for each claim, for fitting the weights."""
        chunks = self._route(claims, self.embed(claims), [self._place(name) for name in named])
        return [
            self._case(c, near, routes[0]) if routes else None
            for chunk in chunks
            for c, near, routes in chunk
        ]

    def _place(self, name: str | None) -> int | None:
        if name is not None and name not in self._places:
            raise NotFoundError(f'No hypothesis "{name}".{did_you_mean(name, self._places)}')
        return None if name is None else self._places[name]

    def _route(
        self, claims: Sequence[Claim], vectors: Floats, named: Sequence[int | None]
    ) -> Iterator[list[tuple[Claim, Closeness, list[_Route]]]]:
        for start in range(0, len(claims), CHUNK):
            part = slice(start, start + CHUNK)
            compared = self._router.compare([_text(claim) for claim in claims[part]], vectors[part])
            rows = [
                (claim, self._adjust(claim, near), name)
                for claim, near, name in zip(claims[part], compared, named[part], strict=True)
            ]
            yield [(claim, near, self._routes(claim, near, name)) for claim, near, name in rows]

    def _adjust(self, claim: Claim, near: Closeness) -> Closeness:
        for distance in self._distances:
            near = replace(near, scores=near.scores - distance(claim))
        return near

    def _routes(self, claim: Claim, near: Closeness, named: int | None) -> list[_Route]:
        shortlist = _shortlist(near, named)
        if not shortlist:
            return []
        particulars, routes = find_particulars(claim), []
        for at in shortlist:
            topic = self.topics[at]
            agreement = compare(
                particulars, _stated(topic.statement), topic.period, self._known[at]
            )
            example = self._example(near, at)
            if example and example.same:
                agreement = Agreement()
            score = float(near.scores[at]) + SHARED_NAMES * agreement.shared
            score -= RIVAL_NAME * bool(agreement.conflict)
            spare = 0.0 if named is not None else score - float(near.bars[at])
            if named is not None or (spare >= -NEAR_MISS and not agreement.certain):
                routes.append(_Route(at, min(max(score, 0.0), 1.0), agreement, spare))
        routes.sort(key=lambda route: (-route.score, self.topics[route.topic].id))
        return _choose(routes)

    def _example(self, near: Closeness, at: int) -> Example | None:
        """Return the example most like the claim, if it is a better guide than the statement."""
        topic, start = self.topics[at], self._router.starts[at]
        end = start + 1 + len(topic.examples) + len(topic.examples_against)
        best = int(near.likeness[start:end].argmax())
        if not best or near.likeness[start + best] < LIKE_AN_EXAMPLE:
            return None
        text, in_favour = self._router.texts[start + best], best <= len(topic.examples)
        return Example(
            text, in_favour, float(near.meaning[start + best]), near.likeness[start + best] > 0.995
        )

    def _case(self, claim: Claim, near: Closeness, route: _Route) -> Case:
        topic = self.topics[route.topic]
        framing = frame(_text(claim), topic.statement, self._hedges)
        closeness = float(near.meaning[self._router.starts[route.topic]])
        agreement = route.agreement if framing.withheld else reconcile(route.agreement)
        return Case(
            self._match(route),
            Pair(framing, topic.statement, agreement, closeness),
            self._example(near, route.topic),
            claim.certainty,
        )


def _text(claim: Claim) -> str:
    return claim.resolved or claim.text


def _choose(routes: list[_Route]) -> list[_Route]:
    over = [route for route in routes if route.spare >= 0]
    chosen = [r for r in over if over[0].score - r.score <= (WITHIN if r.spare >= SPARE else TIED)]
    return chosen[:FEW] + [r for r in chosen[FEW:MOST] if r.score >= VERY_CLOSE] or routes[:1]


def _shortlist(near: Closeness, named: int | None) -> list[int]:
    if named is not None:
        return [named] if near.scores[named] >= UNRELATED else []
    possible = np.flatnonzero(near.scores + SHARED_NAMES + NEAR_MISS >= near.bars)
    return [
        int(at) for at in possible[np.argsort(-near.scores[possible], kind="stable")[:SHORTLIST]]
    ]


@lru_cache(maxsize=1 << 12)
def _stated(statement: str) -> Particulars:
    return find_particulars(read_statement(statement))
