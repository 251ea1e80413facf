"""From claims to their bearings on hypotheses."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
from scipy.special import softmax

from beliefgraph.language.claims import Claim
from beliefgraph.language.embedding import DEFAULT_EMBEDDING_MODEL, embedder
from beliefgraph.language.entailment import ENTAILMENT_MODEL, entail
from beliefgraph.language.hedges import DEFAULT_HEDGES
from beliefgraph.language.runtime import Floats
from beliefgraph.reasoning.classify.topics import Bearing, Match, Topic

__all__ = ["Bearing", "Match", "Reader", "Topic"]


class Reader:
    """Reads claims against a network's hypotheses."""

    def __init__(
        self,
        topics: Sequence[Topic],
        *,
        model: str = DEFAULT_EMBEDDING_MODEL,
        hedges: Mapping[str, float] = DEFAULT_HEDGES,
        background: Sequence[str] = (),
    ) -> None:
        self.topics, self.model = list(topics), model
        self._embedder = embedder(model)
        self._centres = np.zeros((len(topics), self._embedder.dimensions), np.float32)
        for at, topic in enumerate(topics):
            total = self._embedder.encode([topic.statement, *topic.examples]).sum(0)
            self._centres[at] = total / np.linalg.norm(total)

    def embed(self, claims: Sequence[Claim]) -> Floats:
        """Return each claim's vector."""
        return self._embedder.encode([claim.resolved or claim.text for claim in claims])

    def nearest(self, claims: Sequence[Claim], vectors: Floats) -> list[Match | None]:
        """Return the hypothesis that each claim is most about, or None for none of the above."""
        return [
            Match(self.topics[row.argmax()].id, max(0.0, float(1 - row.max())))
            if row.max(initial=0) > 0.4
            else None
            for row in vectors @ self._centres.T
        ]

    def read(
        self,
        claims: Sequence[Claim],
        vectors: Floats,
        named: Sequence[str | None] | None = None,
        only: Collection[str] | None = None,
    ) -> list[list[Bearing]]:
        """Return each claim's bearings, nearest first."""
        statements = {topic.id: topic.statement for topic in self.topics}
        found: list[list[Bearing]] = []
        for at, (claim, match) in enumerate(
            zip(claims, self.nearest(claims, vectors), strict=True)
        ):
            if named and (name := named[at]):
                match = Match(name, match.distance if match else 1.0)
            if not match or (only is not None and match.hypothesis not in only):
                found.append([])
                continue
            chances = softmax(entail([(claim.text, statements[match.hypothesis])])[0])
            b, d = (0.9 * float(p) if p > 0.5 else 0.0 for p in chances[:2])
            doubt = float(1 - chances.max())
            found.append(
                [Bearing(match.hypothesis, match.distance, b, d, None, ENTAILMENT_MODEL, doubt)]
            )
        return found
