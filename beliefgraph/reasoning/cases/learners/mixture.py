"""Bayesian clustering of mixed data, after AutoClass (Cheeseman and Stutz 1996).

Within a class, the attributes are independent: numbers are normal, and other values multinomial.
A missing value says nothing. The number of classes is that with the greatest marginal likelihood,
in the Cheeseman-Stutz approximation.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, Field

from beliefgraph.errors import InputError
from beliefgraph.reasoning.cases.learners.encoding import (
    FARTHEST,
    MAX_VALUES,
    Encoding,
    Feature,
    Floats,
    Options,
    blamed,
    checked,
)
from beliefgraph.reasoning.cases.model import Model, Prediction
from beliefgraph.reasoning.cases.table import CaseTable, Column, label
from beliefgraph.workers import spread

SEARCHED_CASES = 10_000
MAX_STEPS = 200
PATIENCE = 3
"""The search stops after this many numbers of classes without a better score."""
MOVES, MOVE_BUDGET = 100, 1_500_000
"""The most moves of split and merge, and the most moves times cases times classes."""
VALUE_PRIOR = 0.5
"""Jeffreys's prior for the shares of an attribute's values."""
MEAN_PRIOR, SPREAD_PRIOR, PRIOR_VARIANCE = 0.05, 1.0, 0.1
"""A weak normal-gamma prior on a standardised number: two counts of cases, and a variance."""


class MixtureOptions(Options):
    classes: int | None = Field(None, ge=1, le=200, description="If not given, it is found")
    max_classes: int = Field(30, ge=1, le=200)
    restarts: int = Field(4, ge=1, le=50, description="For each number of classes")


class Part(BaseModel):
    """One attribute's sufficient statistics: a count for each value, or 1, x and x squared."""

    attribute: str
    codes: list[int] = []
    number: Feature | None = None
    blur: float = 0
    """The variance that rounding has removed, so that equal numbers make no class of no width."""

    @property
    def width(self) -> int:
        return 3 if self.number else len(self.codes)

    def statistics(self, column: Column) -> Floats:
        if not self.number:
            shares = [Feature(attribute=self.attribute, code=c).of(column) for c in self.codes]
            return np.nan_to_num(np.column_stack(shares))
        x = ((self.number.of(column) - self.number.mean) / self.number.scale).clip(
            -FARTHEST, FARTHEST
        )
        powers: Floats = np.nan_to_num(np.column_stack([~np.isnan(x), x, x * x + self.blur]))
        return powers

    def normal(self, totals: Floats) -> tuple[Floats, Floats, Floats]:
        """Return each class's mean, and the shape and rate of its precision."""
        count, total, squares = totals
        mean = total / (count + MEAN_PRIOR)
        rate = SPREAD_PRIOR * PRIOR_VARIANCE + (squares - total * mean) / 2
        return mean, SPREAD_PRIOR + count / 2, rate

    def factors(self, totals: Floats) -> Floats:
        """Return what turns a case's statistics into its log likelihood in each class."""
        if not self.number:
            logarithms: Floats = np.log((totals + VALUE_PRIOR) / (totals + VALUE_PRIOR).sum(axis=0))
            return logarithms
        mean, shape, rate = self.normal(totals)
        precision = shape / rate
        constant = (np.log(precision / (2 * np.pi)) - precision * mean**2) / 2
        return np.array([constant, precision * mean, -precision / 2])

    def evidence(self, totals: Floats) -> float:
        """Return the log marginal likelihood of the statistics."""
        from scipy.special import gammaln

        if not self.number:
            return _dirichlet(totals, VALUE_PRIOR)
        _, shape, rate = self.normal(totals)
        each = gammaln(shape) - shape * np.log(rate) - totals[0] * np.log(2 * np.pi) / 2
        each += np.log(MEAN_PRIOR / (MEAN_PRIOR + totals[0])) / 2
        each += SPREAD_PRIOR * np.log(SPREAD_PRIOR * PRIOR_VARIANCE) - gammaln(SPREAD_PRIOR)
        return float(each.sum())


def _dirichlet(counts: Floats, prior: float) -> float:
    from scipy.special import gammaln

    whole = prior * len(counts)
    values = (gammaln(counts + prior) - gammaln(prior)).sum()
    return float(values + (gammaln(whole) - gammaln(counts.sum(axis=0) + whole)).sum())


def _statistics(parts: Sequence[Part], table: CaseTable) -> Floats:
    return np.hstack([part.statistics(table[part.attribute]) for part in parts])


def _split(parts: Sequence[Part], totals: Floats) -> "zip[tuple[Part, Floats]]":
    return zip(parts, np.split(totals, np.cumsum([p.width for p in parts])[:-1]), strict=True)


def _memberships(
    parts: Sequence[Part], statistics: Floats, totals: Floats, sizes: Floats
) -> Floats:
    from scipy.special import softmax

    factors = np.vstack([part.factors(own) for part, own in _split(parts, totals)])
    # Laid out class by class, since NumPy is slow to sum across short rows.
    shares: Floats = softmax(factors.T @ statistics.T + np.log(sizes + 1)[:, None], axis=0).T
    return shares


class _Try(NamedTuple):
    score: float
    totals: Floats
    sizes: Floats


def _settle(parts: Sequence[Part], statistics: Floats, shares: Floats) -> _Try:
    """Run expectation maximisation. A class that loses its last case is dropped."""
    from scipy.special import entr, gammaln

    for _ in range(MAX_STEPS):
        before = shares[:, shares.sum(axis=0) >= 0.5]
        shares = _memberships(parts, statistics, statistics.T @ before, before.sum(axis=0))
        if np.abs(shares - before).sum() < 5e-4 * len(shares):
            break
    totals, sizes = statistics.T @ shares, shares.sum(axis=0)
    score = sum(part.evidence(own) for part, own in _split(parts, totals))
    # The classes can be numbered in any order, and each order is as likely.
    score += _dirichlet(sizes, 1) + entr(shares).sum() + gammaln(len(sizes) + 1)
    return _Try(float(score), totals, sizes)


def _start(task: tuple[Sequence[Part], Floats, Floats, int, int]) -> _Try:
    import warnings

    from sklearn.cluster import KMeans

    parts, statistics, points, count, seed = task
    with warnings.catch_warnings(action="ignore"):
        nearest = KMeans(count, n_init=1, max_iter=10, random_state=seed).fit_predict(points)
    return _settle(parts, statistics, np.eye(count)[nearest])


def _parts(table: CaseTable, encoding: Encoding) -> list[Part]:
    parts = []
    for name in encoding.names:
        column = table[name]
        if column.attribute.numeric:
            number = next(each for each in encoding.features if each.attribute == name)
            numbers = number.of(column)
            step = np.median(np.diff(np.unique(numbers[~np.isnan(numbers)]))) / number.scale
            parts.append(Part(attribute=name, number=number, blur=step**2 / 12))
        else:
            named = [int(code) for each in column.vague.values() for code in each]
            counts = np.bincount([*column.data[column.known], *named])
            codes = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), MAX_VALUES)]
            parts.append(Part(attribute=name, codes=codes.tolist()))
    return parts


class Mixture(Model):
    """Classes, the largest first. A target, if one is named, is left out."""

    kind: str = "mixture"
    parts: list[Part]
    totals: list[list[float]]
    sizes: list[float]
    scores: dict[int, float]
    """The best log marginal likelihood for each number of classes that was tried."""

    @classmethod
    def fit(cls, table: CaseTable, target: str | None, **options: Any) -> Self:
        chosen = checked(MixtureOptions, options)
        if (chosen.classes or 1) > len(table):
            raise InputError(f"{table.name}: has fewer cases than {chosen.classes} classes.")
        if len(table) > SEARCHED_CASES:
            table = table.take(np.random.default_rng(0).permutation(len(table))[:SEARCHED_CASES])
        encoding = Encoding.of(table, target)
        parts, points = _parts(table, encoding), encoding.standard(table)
        statistics = _statistics(parts, table)
        tries: list[_Try] = []
        count, most, stale = chosen.classes or 1, min(chosen.max_classes, len(table)), 0
        while not tries or (count <= most and stale < PATIENCE and not chosen.classes):
            seeds = range(chosen.restarts if count > 1 else 1)
            found = spread(_start, [(parts, statistics, points, count, seed) for seed in seeds])
            better = max(t.score for t in found) > max((t.score for t in tries), default=-np.inf)
            tries, stale = tries + found, 0 if better else stale + 1
            count += 1 + count // 6
        best = max(tries, key=lambda each: (len(each.sizes) == chosen.classes, each.score))
        tries.append(best := _rearranged(parts, statistics, points, best))
        while len(best.sizes) > 1 and not chosen.classes:
            tries += (fewer := _without_one(parts, statistics, best))
            if (rival := max(fewer, key=lambda each: each.score)).score <= best.score:
                break
            best = rival
        order = np.argsort(-best.sizes, kind="stable")
        scores = {len(each.sizes): each.score for each in sorted(tries, key=lambda t: t.score)}
        return cls(
            target=None,
            attributes=tuple(table[name].attribute for name in encoding.names),
            parts=parts,
            totals=best.totals[:, order].tolist(),
            sizes=best.sizes[order].tolist(),
            scores=dict(sorted(scores.items())),
        )

    @property
    def size(self) -> int:
        return len(self.sizes)

    def memberships(self, table: CaseTable) -> Floats:
        """Return, by case, the probability of each class."""
        totals, sizes, found = np.array(self.totals), np.array(self.sizes), []
        for rows in np.array_split(np.arange(len(table)), len(table) // SEARCHED_CASES + 1):
            statistics = _statistics(self.parts, table.take(rows))
            found.append(_memberships(self.parts, statistics, totals, sizes))
        return np.vstack(found)

    def predict(self, table: CaseTable) -> list[Prediction]:
        shares = self.memberships(table)
        chosen = shares.argmax(axis=1)
        effects = [
            (part.statistics(table[part.attribute]) * _contrast(part, own).T[chosen]).sum(axis=1)
            for part, own in _split(self.parts, np.array(self.totals))
        ]
        reasons = blamed(table, [part.attribute for part in self.parts], np.column_stack(effects))
        return [
            Prediction(
                prediction=f"class {code + 1}",
                confidence=max(own),
                rule=reason or "no one value speaks for it",
                probabilities={f"class {n}": share for n, share in enumerate(own, 1) if share},
            )
            for code, own, reason in zip(chosen, shares.round(4).tolist(), reasons, strict=True)
        ]

    def traits(self, code: int, most: int = 4) -> list[str]:
        """Return what most sets a class apart from all the cases, by cross entropy."""
        found = []
        for (part, own), attribute in zip(
            _split(self.parts, np.array(self.totals)), self.attributes, strict=True
        ):
            gains = own[:, code] * _contrast(part, own)[:, code]
            if part.number:
                mean, shape, rate = (each[code] for each in part.normal(own))
                scale, usual = part.number.scale, part.number.mean
                numbers = (usual + mean * scale, (rate / shape) ** 0.5 * scale, usual)
                text = "about {} +/- {} (all {})".format(
                    *(label(float(f"{n:.4g}")) for n in numbers)
                )
            else:
                at = gains.argmax()
                share, usual = (
                    own[at, code] / max(own[:, code].sum(), 1e-9),
                    own[at].sum() / own.sum(),
                )
                text = f"= {attribute.values[part.codes[at]]} in {share:.0%} (all {usual:.0%})"
            found.append((-gains.sum(), f"{attribute.name} {text}"))
        return [text for loss, text in sorted(found)[:most] if loss < 0]

    def explain(self) -> list[str]:
        return [
            f"class {code + 1}, {size / sum(self.sizes):.0%}: {'; '.join(self.traits(code))}"
            for code, size in enumerate(self.sizes)
        ]


def _contrast(part: Part, totals: Floats) -> Floats:
    return part.factors(totals) - part.factors(totals.sum(axis=1, keepdims=True))


def _rearranged(parts: Sequence[Part], statistics: Floats, points: Floats, best: _Try) -> _Try:
    """Leave local optima by sharing out one class and splitting another (Ueda et al. 2000)."""
    random, count = np.random.default_rng(0), len(best.sizes)
    for _ in range(min(MOVES, MOVE_BUDGET // (len(points) * count)) if count > 2 else 0):
        kept = np.arange(count) != random.integers(count)
        shares = _memberships(parts, statistics, best.totals[:, kept], best.sizes[kept])
        first = random.integers(len(points))
        code = shares[first].argmax()
        second = random.choice(len(points), p=shares[:, code] / shares[:, code].sum())
        near = (
            np.subtract(*(np.linalg.norm(points - points[n], axis=1) for n in (first, second))) < 0
        )
        shares = np.column_stack([shares, shares[:, code] * near])
        shares[near, code] = 0
        rival = _settle(parts, statistics, shares)
        best = rival if len(rival.sizes) == count and rival.score > best.score else best
    return best


def _without_one(parts: Sequence[Part], statistics: Floats, best: _Try) -> list[_Try]:
    """Return what comes of sharing out each of the smallest classes among the rest."""
    kept = (np.arange(len(best.sizes)) != code for code in np.argsort(best.sizes)[:5])
    starts = (_memberships(parts, statistics, best.totals[:, k], best.sizes[k]) for k in kept)
    return [_settle(parts, statistics, shares) for shares in starts]
