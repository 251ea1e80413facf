"""Fit the reader's stance weights on the "tune" part of each set, and write stance.json.

Usage: python -m benchmarks.reading_fit DATA_FOLDER
"""

import json
import sys
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from beliefgraph.reasoning.classify import stance
from beliefgraph.reasoning.classify.scoring import STANCES
from benchmarks.reading_data import STANCE_SETS, reports, stance_rows

# What one row of each set counts for, so that the largest does not decide for all kinds of text.
ROW_WEIGHTS = {"climate": 0.6, "health": 1.0, "commitment": 1.5, "incidents": 4.0}


def labelled_pairs(folder: Path, name: str) -> tuple[list[stance.Pair], list[int]]:
    """Return the pairs that reach the model, unless a hedge or a passage blurs their label."""
    pairs, labels = [], []
    for row, reader, claims in reports(stance_rows(folder, name, "tune")):
        if len(claims) > 1 and row.stance != "neither":
            claims = []
        for case in reader.cases(claims[:1], [row.statement] * len(claims[:1])):
            hedge = case and case.pair.framing.hedge
            if case and not case.settled and not (hedge and hedge.probability <= 0.5):
                pairs.append(case.pair)
                labels.append(STANCES.index(row.stance))
    return pairs, labels


def fit(cues: list[stance.Cues], labels: list[int], weights: list[float]) -> dict[str, list[float]]:
    table = np.array([list(row.values()) for row in cues], float)
    model = LogisticRegression(fit_intercept=False, max_iter=2000).fit(table, labels, weights)
    return dict(zip(cues[0], model.coef_.T.round(3).tolist(), strict=True))


def main(folder: Path) -> None:
    pairs, labels, weights = [], [], []
    for name in STANCE_SETS:
        found, known = labelled_pairs(folder, name)
        pairs += found
        labels += known
        weights += [ROW_WEIGHTS[name]] * len(found)
    first = stance.first_look(pairs)
    both = [a | b for a, b in zip(first, stance.second_look(pairs), strict=True)]
    looks = {"first": fit(first, labels, weights), "second": fit(both, labels, weights)}
    text = json.dumps(looks).replace("], ", "],\n  ").replace("}, ", "},\n ")
    Path(stance.__file__).with_suffix(".json").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
