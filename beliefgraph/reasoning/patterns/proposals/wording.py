"""Tells a subject from sentences that merely share a word."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from beliefgraph.reasoning.patterns.search.length import lg
from beliefgraph.reasoning.patterns.search.surprise import excess_bits

LED_BY = 0.45
"""A group is led by a word that this share of its sentences hold."""
CLOSED = 0.15
"""In natural text about half the words occur once. Below this share, it is made from a list."""
BORROWED = 0.7
"""Beside a chance phrase, at least this share of the words occur in other sentences too."""
MARGIN = 3.0


def content_words(text: str) -> list[str]:
    """Return a text's words in lower case, without the commonest of English."""
    return [w for w in re.findall(r"\w\w+", text.lower()) if w not in ENGLISH_STOP_WORDS]


class Vocabulary:
    """The words of all the sentences, against which a group's own stand out."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._words = [frozenset(content_words(text)) for text in texts]
        self._counts = Counter(word for words in self._words for word in words)
        self._closed = list(self._counts.values()).count(1) < CLOSED * len(self._counts)

    def _marked(self, some: Sequence[frozenset[str]]) -> list[tuple[float, str, int]]:
        """Return each word that recurs in some sentences, with its bits and its count."""
        counts = {w: n for w, n in Counter(w for words in some for w in words).items() if n > 1}
        chances = np.array([self._counts[word] for word in counts]) / len(self._words)
        bits = excess_bits(np.array(list(counts.values())), len(some), chances)
        return sorted(zip(bits.tolist(), counts, counts.values(), strict=True), reverse=True)

    def keywords(self, rows: NDArray[np.intp] | Sequence[int], most: int) -> list[str]:
        """Return the words that best mark a group out."""
        marked = self._marked([self._words[row] for row in rows])
        return [word for _, word, _ in sorted(marked, key=lambda m: (-m[0], -m[2], m[1]))[:most]]

    def is_one_phrase(self, rows: NDArray[np.intp]) -> bool:
        """Return whether a group is only the sentences that hold some short phrase.

        In random sentences, those that name one thing are near each other. But the phrase then
        says nothing of the words beside it.
        """
        marked = self._marked([self._words[row] for row in rows])
        least = 0 if self._closed else LED_BY * len(rows)
        leading = [word for bits, word, count in marked if bits > 1 and count >= least]
        if not leading:
            return False
        holders = [words for words in self._words if leading[0] in words]
        phrase = frozenset.intersection(*holders)
        if 2 * len(phrase) * len(holders) >= sum(map(len, holders)):
            return False
        own = Counter(word for words in holders for word in words - phrase)
        if sum(n for word, n in own.items() if self._counts[word] > n) < BORROWED * own.total():
            return False
        beside = self._marked([words - phrase for words in holders])
        return not beside or beside[0][0] < lg(len(frozenset().union(*holders))) + MARGIN
