"""Score readings against labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

Stance = Literal["for", "against", "neither"]
STANCES: tuple[Stance, ...] = ("for", "against", "neither")

# A weaker reading moves a belief too little to be said to take a side.
MIN_SIDE = 0.25


@dataclass(frozen=True, slots=True)
class RoutingScore:
    """Shares run from 0 to 1, and are None where no row can show them."""

    rows: int
    accuracy: float | None
    """Of the rows that have a hypothesis, those sent to it."""
    none_recall: float | None
    """Of the rows that have none, those sent to none."""


@dataclass(frozen=True, slots=True)
class Band:
    """The readings whose strength rounds to one tenth."""

    strength: float
    """Their mean belief or disbelief."""
    right: float
    """The share of them that took the labelled side."""
    readings: int


@dataclass(frozen=True, slots=True)
class StanceScore:
    """Shares run from 0 to 1, and are None where no row can show them."""

    rows: int
    macro_f1: float | None
    """The mean F1 of the stances that occur, as a label or as a reading."""
    wrong_side: float | None
    """Of the rows where both label and reading take a side, those where they differ."""
    calibration_error: float | None
    """The mean gap between a band's strength and its share right, weighted by its readings."""
    calibration: list[Band]
    confusion: dict[Stance, dict[Stance, int]]
    """Rows by label, then by reading."""


def side(belief: float, disbelief: float) -> Stance:
    """Return the side that a reading takes."""
    if belief == disbelief or max(belief, disbelief) < MIN_SIDE:
        return "neither"
    return "for" if belief > disbelief else "against"


def score_routing(labels: Sequence[str | None], found: Sequence[str | None]) -> RoutingScore:
    """Compare the hypotheses found with the labelled ones. None is none of the above."""
    pairs = list(zip(labels, found, strict=True))
    return RoutingScore(
        len(pairs),
        _mean([label == routed for label, routed in pairs if label is not None]),
        _mean([routed is None for label, routed in pairs if label is None]),
    )


def score_stance(labels: Sequence[Stance], readings: Sequence[tuple[float, float]]) -> StanceScore:
    """Compare each (belief, disbelief) with its label. A claim with no bearing is (0, 0)."""
    confusion = {label: dict.fromkeys(STANCES, 0) for label in STANCES}
    tenths: dict[int, list[tuple[float, bool]]] = {}
    for label, reading in zip(labels, readings, strict=True):
        taken = side(*reading)
        confusion[label][taken] += 1
        if taken != "neither":
            tenths.setdefault(int(max(reading) * 10 + 0.5), []).append(
                (max(reading), taken == label)
            )
    sizes = {
        s: sum(confusion[s].values()) + sum(row[s] for row in confusion.values()) for s in STANCES
    }
    wrong = confusion["for"]["against"] + confusion["against"]["for"]
    both = wrong + confusion["for"]["for"] + confusion["against"]["against"]
    bands = []
    for _, band in sorted(tenths.items()):
        strength, right = np.mean(band, axis=0).tolist()
        bands.append(Band(strength, right, len(band)))
    gap = sum(abs(band.strength - band.right) * band.readings for band in bands)
    return StanceScore(
        rows=len(labels),
        macro_f1=_mean([2 * confusion[s][s] / size for s, size in sizes.items() if size]),
        wrong_side=wrong / both if both else None,
        calibration_error=gap / sum(band.readings for band in bands) if bands else None,
        calibration=bands,
        confusion=confusion,
    )


def _mean(values: Sequence[float]) -> float | None:
    return sum(values) / len(values) if values else None
