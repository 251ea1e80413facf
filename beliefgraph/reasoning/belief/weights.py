"""Evidence on one hypothesis, as two weights that add under Dempster's rule (Shafer 1976, ch. 5).

Every function but `verdict` and `fuse` takes plain floats or arrays, and broadcasts.
"""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]
Verdict = Literal["contested", "supported", "refuted", "unknown"]

# No report is certain. This keeps every weight finite, and so rules out total conflict.
MIN_UNKNOWN = 1e-9
# A hypothesis is contested when the smaller weight reaches both this and a share of the larger.
CONTESTED_WEIGHT = 0.5
CONTESTED_SHARE = 0.5
# The belief, or disbelief, that settles a hypothesis.
SETTLED = 0.5
# A value that meets a threshold exactly may come back from logarithms this far short of it.
_ROUNDING = 1e-12


class Voices(NamedTuple):
    """Parallel arrays, with one entry for each origin on each hypothesis that it speaks of."""

    node: Codes
    origin: Codes
    weight_for: Floats
    weight_against: Floats


def weights_of_evidence(
    belief: ArrayLike, disbelief: ArrayLike, reliability: ArrayLike = 1.0
) -> tuple[Floats, Floats]:
    """Return the weights for and against of items from a source of the given reliability."""
    b = np.multiply(belief, reliability, dtype=np.float64)
    d = np.multiply(disbelief, reliability, dtype=np.float64)
    committed = b + d
    # Only b/u and d/u matter, so raising u has the effect of scaling b and d, with no subtraction.
    unknown = np.maximum(1 - committed, committed * (MIN_UNKNOWN / (1 - MIN_UNKNOWN)))
    return np.log1p(b / unknown), np.log1p(d / unknown)


def item_weights(belief: float, disbelief: float, reliability: float = 1.0) -> tuple[float, float]:
    """Return `weights_of_evidence` for one item, as plain floats."""
    weight_for, weight_against = weights_of_evidence(belief, disbelief, reliability)
    return float(weight_for), float(weight_against)


def masses(weight_for: ArrayLike, weight_against: ArrayLike) -> tuple[Floats, Floats, Floats]:
    """Return belief, disbelief and unknown, which stand as e^for - 1 : e^against - 1 : 1."""
    pro, con = np.asarray(weight_for, np.float64), np.asarray(weight_against, np.float64)
    larger = np.maximum(pro, con)
    belief = np.exp(pro - larger) * _committed(pro)
    disbelief = np.exp(con - larger) * _committed(con)
    unknown = np.exp(-larger)
    total = belief + disbelief + unknown
    return belief / total, disbelief / total, unknown / total


def conflict(weight_for: ArrayLike, weight_against: ArrayLike) -> Floats:
    """Return the mass that Dempster's rule discards when it sets the two sides together."""
    return _committed(weight_for) * _committed(weight_against)


def _committed(weight: ArrayLike) -> Floats:
    """Return 1 - e^-weight, the mass that a weight commits when nothing opposes it."""
    return np.abs(np.expm1(-np.asarray(weight, np.float64)))


def verdict(weight_for: float, weight_against: float) -> Verdict:
    """Return in one word what the two weights say."""
    smaller, larger = sorted((weight_for, weight_against))
    if smaller * (1 + _ROUNDING) >= max(CONTESTED_WEIGHT, CONTESTED_SHARE * larger):
        return "contested"
    belief, disbelief, _ = masses(weight_for, weight_against)
    if belief >= SETTLED - _ROUNDING:
        return "supported"
    return "refuted" if disbelief >= SETTLED - _ROUNDING else "unknown"


def decay(age_seconds: ArrayLike, half_life_seconds: ArrayLike) -> Floats:
    """Return the share of its weights that evidence keeps at an age.

    An item dated after the time asked about keeps none. An infinite half-life means no decay.
    """
    age = np.asarray(age_seconds, np.float64)
    kept: Floats = np.exp2(-np.abs(age) / np.asarray(half_life_seconds)) * (age >= 0)
    return kept


def fuse(
    hypothesis: ArrayLike,
    origin: ArrayLike,
    weight_for: ArrayLike,
    weight_against: ArrayLike,
    hypotheses: int,
) -> tuple[Floats, Floats]:
    """Return the weights of each hypothesis: the largest within an origin, summed across origins.

    The first four arguments run in parallel, one entry per item. Codes count from 0.
    """
    voices = strongest(hypothesis, origin, weight_for, weight_against)
    return (
        np.bincount(voices.node, voices.weight_for, hypotheses).astype(np.float64, copy=False),
        np.bincount(voices.node, voices.weight_against, hypotheses).astype(np.float64, copy=False),
    )


def strongest(
    hypothesis: ArrayLike, origin: ArrayLike, weight_for: ArrayLike, weight_against: ArrayLike
) -> Voices:
    """Return each origin's largest weights on each hypothesis (Denoeux's cautious rule)."""
    nodes, origins = np.asarray(hypothesis, np.intp), np.asarray(origin, np.intp)
    pairs, voice = np.unique(nodes * (origins.max(initial=0) + 1) + origins, return_inverse=True)
    largest_for, largest_against = np.zeros((2, len(pairs)))
    np.maximum.at(largest_for, voice, np.asarray(weight_for, np.float64))
    np.maximum.at(largest_against, voice, np.asarray(weight_against, np.float64))
    node, speaker = np.divmod(pairs, origins.max(initial=0) + 1)
    return Voices(node, speaker, largest_for, largest_against)
