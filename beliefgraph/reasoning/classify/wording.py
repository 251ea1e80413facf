"""Likeness in wording, which catches the names, codes and jargon that a model of meaning blurs."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.preprocessing import normalize

_PIECES = HashingVectorizer(
    analyzer="char_wb",
    ngram_range=(3, 5),
    n_features=1 << 18,
    alternate_sign=False,
    norm=None,
    dtype=np.float32,
)


class Wording:
    """TF-IDF over runs of three to five characters.

    Runs that the known texts lack still count in a text's length. Otherwise, against a small
    network, a sentence that shared one syllable with a hypothesis would look just like it.
    """

    def __init__(self, known: Sequence[str]) -> None:
        counts = _PIECES.transform(known)
        holders = np.bincount(counts.indices, minlength=counts.shape[1])
        self._rarity = (1 + np.log((1 + len(known)) / (1 + holders))).astype(np.float32)
        self.known: csr_matrix = self._weigh(counts)

    def encode(self, texts: Sequence[str]) -> csr_matrix:
        """Return a unit row for each text."""
        return self._weigh(_PIECES.transform(texts))

    def _weigh(self, counts: csr_matrix) -> csr_matrix:
        counts.data = (1 + np.log(counts.data)) * self._rarity[counts.indices]
        return normalize(counts)
