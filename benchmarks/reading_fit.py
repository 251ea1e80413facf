"""Fit the reader's stance weights on the "tune" part of each set, and write stance.json.

Usage: python -m benchmarks.reading_fit DATA_FOLDER
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from beliefgraph.reasoning.classify import stance
from beliefgraph.reasoning.classify.scoring import STANCES
from benchmarks.reading_data import STANCE_SETS, reports, stance_rows

# What one row of each set counts for, so that the largest does not decide for all kinds of text.
ROW_WEIGHTS = {"climate": 0.6, "health": 1.0, "commitment": 1.5, "incidents": 4.0}
# How free the weights of the three states are beside those of the cues, by cross-validation.
STATE_SCALES = (0.1, 0.03, 0.05)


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


def fit(pairs: list[stance.Pair], labels: list[int], weights: list[float]) -> dict[str, Any]:
    cues, rows = zip(*stance.examine(pairs), strict=True)
    table, states = np.array([list(row.values()) for row in cues], float), np.array(rows, float)
    middle, scale = states.mean(0), np.repeat(STATE_SCALES, states.shape[1] // 3) / states.std(0)
    model = LogisticRegression(C=0.2, max_iter=1000)
    model.fit(np.hstack([table, (states - middle) * scale]), labels, weights)
    by_cue = dict(zip(cues[0], model.coef_.T, strict=False))
    by_state = (model.coef_[:, table.shape[1] :] * scale).round(5)
    by_cue["constant"] = by_cue["constant"] + model.intercept_ - by_state @ middle
    return {
        "cues": {cue: row.round(3).tolist() for cue, row in by_cue.items()},
        "states": by_state.tolist(),
    }


def main(folder: Path) -> None:
    pairs, labels, weights = [], [], []
    for name in STANCE_SETS:
        found, known = labelled_pairs(folder, name)
        pairs += found
        labels += known
        weights += [ROW_WEIGHTS[name]] * len(found)
    text = json.dumps(fit(pairs, labels, weights)).replace("], ", "],\n").replace("}, ", "},\n")
    Path(stance.__file__).with_suffix(".json").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
