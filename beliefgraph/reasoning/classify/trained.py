"""Pick by cross-validation the classifier that best tells a network's examples apart.

Each works on likenesses alone: it is fitted to those among the examples, and then takes a text's
likeness to each example.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solve
from sklearn.svm import SVC

from beliefgraph.language.runtime import Floats

Labels = NDArray[np.intp]
Predict = Callable[[Floats], Labels]

FOLDS = 5
NEIGHBOURS = 5
RIDGE = 1.0
SVM_COST = 4.0
# Fitting takes the cube of the number of examples, and this many take a few seconds.
MAX_EXAMPLES = 3000
# A gain in accuracy smaller than this is too often chance to give up the simplest method for.
MIN_GAIN = 0.01


@dataclass(frozen=True, slots=True)
class Trained:
    """The chosen classifier, and the cross-validated accuracy of each that was tried."""

    name: str
    accuracies: dict[str, float]
    predict: Predict


def _members(labels: Labels) -> Floats:
    return np.eye(labels.max() + 1, dtype=np.float32)[labels]


def _centres(likeness: Floats, labels: Labels) -> Floats:
    members = _members(labels)
    centres: Floats = members / np.sqrt(((likeness @ members) * members).sum(0))
    return centres


def _centroid(likeness: Floats, labels: Labels) -> Predict:
    weights = _centres(likeness, labels)
    return lambda given: (given @ weights).argmax(1)


def _linear(likeness: Floats, labels: Labels) -> Predict:
    """Ridge regression, added to the centroids, which steady it where examples are few."""
    ridged = likeness + RIDGE * np.eye(len(labels), dtype=np.float32)
    weights = solve(ridged, _members(labels), assume_a="pos") + _centres(likeness, labels)
    return lambda given: (given @ weights).argmax(1)


def _neighbours(likeness: Floats, labels: Labels) -> Predict:
    def predict(given: Floats) -> Labels:
        nearest = np.argsort(-given, axis=1, kind="stable")[:, :NEIGHBOURS]
        votes = np.take_along_axis(given, nearest, 1).clip(0) ** 4
        return np.array(
            [np.bincount(*row).argmax() for row in zip(labels[nearest], votes, strict=True)]
        )

    return predict


def _svm(likeness: Floats, labels: Labels) -> Predict:
    predict: Predict = SVC(C=SVM_COST, kernel="precomputed").fit(likeness, labels).predict
    return predict


_METHODS = {
    "centroid": _centroid,
    "linear": _linear,
    "nearest neighbours": _neighbours,
    "SVM": _svm,
}


def train(likeness: Floats, labels: Labels, tested: NDArray[np.bool_]) -> Trained:
    """Choose and fit a classifier. `labels` count from 0 and are sorted; each has several rows.

    Rows that are not `tested`, such as the statements, are always trained on.
    """
    folds = np.where(tested, np.cumsum(tested) % FOLDS, -1)
    # An SVM fits one model for each pair of labels, which only many examples of each repay.
    plenty = np.median(np.bincount(labels)) > 2 * FOLDS
    right = {name: 0 for name in _METHODS if name != "SVM" or plenty}
    for fold in range(FOLDS):
        kept, left = folds != fold, folds == fold
        among, across = likeness[np.ix_(kept, kept)], likeness[np.ix_(left, kept)]
        for name in right:
            right[name] += int((_METHODS[name](among, labels[kept])(across) == labels[left]).sum())
    accuracies = {name: count / int(tested.sum()) for name, count in right.items()}
    best = max(accuracies, key=lambda name: accuracies[name] + MIN_GAIN * (name == "centroid"))
    return Trained(best, accuracies, _METHODS[best](likeness, labels))
