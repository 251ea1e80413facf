"""How close a text is to each hypothesis, in meaning and in wording."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from beliefgraph.language.embedding import Embedder
from beliefgraph.language.runtime import Floats
from beliefgraph.reasoning.classify import trained
from beliefgraph.reasoning.classify.topics import Topic
from beliefgraph.reasoning.classify.wording import Wording

# Wording's share of a likeness. Jargon gains from more, and everyday language loses.
WORDING = 0.2
# With a statement alone, a text must be this close. More hypotheses give more chance likenesses,
# so the bar rises with the logarithm of their number.
BAR, BAR_PER_LOG = 0.235, 0.02
# With examples, the bar lies this far under how close the median example is to its fellows.
BAR_UNDER_TYPICAL = 0.195
HIGHEST_BAR = 0.44
# A hypothesis with this many examples takes its bar wholly from them, and can be trained on.
ENOUGH_EXAMPLES = 5
# Where examples vary more than most, so will reports: scores rise by this power of the ratio.
LEEWAY = 0.6
# A sentence that the analyst set aside rules out only texts that are at least this like it.
LIKE_A_RULING = 0.5
# Texts this alike are the same sentence, give or take a mark.
SAME = 0.97


@dataclass(frozen=True, slots=True)
class Closeness:
    """One text against every hypothesis. A likeness of 1 is the same text, and 0 is unrelated."""

    scores: Floats
    """For each hypothesis, the likeness to the centre of its statement and examples."""
    bars: Floats
    """The score that makes the text about each. It is infinite where the analyst ruled it out."""
    likeness: Floats
    """To each of the router's `texts`."""
    meaning: Floats
    """The same, in meaning alone."""


class Router:
    """Holds the statements, the examples and the analyst's rulings of one network."""

    def __init__(
        self, topics: Sequence[Topic], embedder: Embedder, background: Sequence[str]
    ) -> None:
        groups = [[t.statement, *t.examples, *t.examples_against, *t.related] for t in topics]
        rulings = [(at, text) for at, t in enumerate(topics) for text in t.counter_examples]
        rulings += [(-1, text) for text in background]
        self.texts = [text for group in groups for text in group] + [text for _, text in rulings]
        self._sizes = np.array([len(group) for group in groups])
        self.starts = np.concatenate([[0], np.cumsum(self._sizes)])
        """Where each hypothesis's texts start: statement, examples for, against, and related."""
        self._ruled = np.array([at for at, _ in rulings], np.intp)
        self._embedder, self._vectors = embedder, embedder.recall(self.texts)
        self._wording = Wording(self.texts)
        self._pieces = self._wording.known.T.tocsr()
        self._learners = np.flatnonzero(self._sizes > ENOUGH_EXAMPLES)
        self._lengths, self._bars = self._measure()
        self._taught = np.empty(0, np.intp)
        self.classifier = self._train()

    def _blend(self, cosines: Floats, wording: csr_matrix) -> Floats:
        blend: Floats = (1 - WORDING) * self._embedder.likeness(
            cosines
        ) + WORDING * wording.toarray()
        return blend

    def _among(self, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> Floats:
        known = self._wording.known
        return self._blend(
            self._vectors[rows] @ self._vectors[columns].T, known[rows] @ known[columns].T
        )

    def _measure(self) -> tuple[Floats, Floats]:
        """Return the length of each hypothesis's summed texts, and its bar."""
        lengths, typical = np.ones(len(self._sizes), np.float32), []
        for at, (start, end) in enumerate(pairwise(self.starts)):
            if end - start > 1:
                rows = np.arange(start, end)
                blocks = np.array_split(rows, len(rows) // 1000 + 1)
                sums = np.concatenate([self._among(block, rows).sum(1) for block in blocks])
                lengths[at] = np.sqrt(max(sums.sum(), 1))
                typical += list(((sums - 1) / np.sqrt((sums.sum() - 2 * sums + 1).clip(1)))[1:])
        if len(self._learners):
            tightness = lengths[self._learners] / self._sizes[self._learners]
            lengths[self._learners] *= (tightness / np.median(tightness)) ** LEEWAY
        bare = BAR + BAR_PER_LOG * np.log(len(self._sizes))
        learnt = (
            np.clip(np.median(typical) - BAR_UNDER_TYPICAL, BAR, HIGHEST_BAR) if typical else bare
        )
        trust = np.minimum((self._sizes - 1) / ENOUGH_EXAMPLES, 1)
        return lengths, (bare + trust * (learnt - bare)).astype(np.float32)

    def _train(self) -> trained.Trained | None:
        if not 2 <= len(self._learners) <= trained.MAX_EXAMPLES // (ENOUGH_EXAMPLES + 1):
            return None
        sizes = self._sizes[self._learners]
        limits = range(ENOUGH_EXAMPLES + 1, sizes.max() + 1)
        most = max(n for n in limits if np.minimum(sizes, n).sum() <= trained.MAX_EXAMPLES)
        picks = [
            np.linspace(0, size - 1, min(size, most)).round().astype(np.intp) for size in sizes
        ]
        self._taught = np.concatenate(
            [self.starts[at] + p for at, p in zip(self._learners, picks, strict=True)]
        )
        labels = np.repeat(np.arange(len(picks)), [len(pick) for pick in picks])
        return trained.train(
            self._among(self._taught, self._taught), labels, np.concatenate(picks) > 0
        )

    def compare(self, texts: Sequence[str], vectors: Floats) -> Iterator[Closeness]:
        """Yield each text's closeness. One at a time, so that rounding is the same in any batch."""
        for pieces, vector in zip(self._wording.encode(texts), vectors, strict=True):
            cosines = self._vectors @ vector
            likeness = self._blend(cosines, pieces @ self._pieces)[0]
            own, starts = likeness[: self.starts[-1]], self.starts[:-1]
            scores: Floats
            scores, nearest = (
                (np.add.reduceat(own, starts) / self._lengths).astype(np.float32),
                np.maximum.reduceat(own, starts),
            )
            self._reorder(scores, likeness)
            # The centre of varied examples is far from each, yet a near copy of one belongs.
            scores = np.maximum(scores, np.where(nearest >= SAME, nearest, 2 * nearest - 1)).clip(
                0, 1
            )
            yield Closeness(
                scores,
                self._bars_for(likeness, nearest),
                likeness,
                self._embedder.likeness(cosines),
            )

    def _reorder(self, scores: Floats, likeness: Floats) -> None:
        """Let the classifier say which hypothesis is nearest. The centres still say how near."""
        if self.classifier and self.classifier.name != "centroid":
            chosen = self._learners[self.classifier.predict(likeness[None, self._taught])[0]]
            nearest = self._learners[scores[self._learners].argmax()]
            scores[[chosen, nearest]] = scores[[nearest, chosen]]

    def _bars_for(self, likeness: Floats, nearest: Floats) -> Floats:
        """Rule out each hypothesis whose own texts are less like this one than a ruling is."""
        rulings = likeness[self.starts[-1] :]
        if rulings.max(initial=0) < LIKE_A_RULING:
            return self._bars
        against = np.zeros(len(nearest) + 1, np.float32)
        np.maximum.at(against, self._ruled, rulings)
        against = np.maximum(against[:-1], against[-1])
        ruled_out = (against >= LIKE_A_RULING) & (against > nearest)
        return np.where(ruled_out, np.float32(np.inf), self._bars)
