"""Tells near copies from independent texts, and finds candidates without comparing every pair.

A text is its set of word pairs. MinHash bands (Broder 1997; Indyk and Motwani 1998) turn that set
into tokens, of which near copies almost surely share one and unrelated texts almost never do.
"""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from hashlib import blake2b
from itertools import pairwise

import numpy as np

BANDS, ROWS = 32, 3
"""Texts that have half their pairs in common share a band 99% of the time; at 0.05, 0.4%."""
SAME = 0.6
"""The share of pairs that makes a copy: about one word in eight may be changed."""
OVERLAP, CONTAINED = 0.4, 0.85
"""A copy may also be cut short or padded out, if nearly all of the shorter is in the longer."""
SHORT = 60
"""In fewer words than this, another number or a "not" makes another claim."""
CANDIDATES = 8
_CHUNK = 4096

_WORD = re.compile(r"\w+(?:['\u2019]\w+)?")
_NEGATION = re.compile(
    r"no|not|never|none|nor|neither|without|false|untrue|den(y|ie[sd])|\w+n't|cannot"
)
# Stored sketches depend on these, so they come from a fixed hash and not from a generator.
_FACTORS = np.array(
    [int.from_bytes(blake2b(bytes([n]), digest_size=8).digest()) | 1 for n in range(BANDS * ROWS)],
    np.uint64,
)


class Shingles:
    """What comparing needs to know of one text."""

    def __init__(self, text: str) -> None:
        head: list[str] = []

        def words() -> Iterator[str]:
            for found in _WORD.finditer(text):
                word = found[0].casefold().replace("\u2019", "'")
                if len(head) < SHORT:
                    head.append(word)
                yield word

        hashes = (zlib.crc32(f"{a} {b}".encode()) for a, b in pairwise(words()))
        self.pairs = np.unique(np.fromiter(hashes, np.uint64))
        self.words = len(head)
        """Counted up to `SHORT`."""
        self._numbers = {word for word in head if any(map(str.isdigit, word))}
        self._negations = sum(1 for word in head if _NEGATION.fullmatch(word))

    def sketch(self) -> list[str]:
        """Return one token for each band."""
        least = np.full(len(_FACTORS), np.iinfo(np.uint64).max, np.uint64)
        for start in range(0, len(self.pairs), _CHUNK):
            mixed = (self.pairs[start : start + _CHUNK, None] + np.uint64(1)) * _FACTORS
            mixed = (mixed ^ (mixed >> np.uint64(32))) * _FACTORS[::-1]
            least = np.minimum(least, mixed.min(axis=0))
        bands = least.astype("<u8").reshape(BANDS, ROWS)
        return [blake2b(band.tobytes(), digest_size=5).hexdigest() for band in bands]

    def copies(self, other: "Shingles") -> bool:
        """Tell whether the two are near copies."""
        if max(self.words, other.words) < SHORT:
            same_numbers = self._numbers <= other._numbers or other._numbers <= self._numbers
            if not same_numbers or bool(self._negations) != bool(other._negations):
                return False
        common = len(np.intersect1d(self.pairs, other.pairs, assume_unique=True))
        share = common / max(len(self.pairs) + len(other.pairs) - common, 1)
        shorter = min(len(self.pairs), len(other.pairs))
        return share >= SAME or (share >= OVERLAP and common >= CONTAINED * shorter)


def candidate_pairs(sketches: Mapping[str, list[str]]) -> set[tuple[str, str]]:
    """Pair each text with the last few before it that share a band."""
    seen: defaultdict[str, list[str]] = defaultdict(list)
    pairs: set[tuple[str, str]] = set()
    for id, tokens in sketches.items():
        for token in tokens:
            pairs.update((id, other) for other in seen[token][-CANDIDATES:])
            seen[token].append(id)
    return pairs
