"""The learners on public tables.

    python -m benchmarks.cases_learners DATA [--kinds tree,network]

DATA holds six UCI tables as ARFF, and NAME.folds with each row's fold. The class comes last.
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score, roc_auc_score
from sklearn.svm import OneClassSVM

from beliefgraph.reasoning.cases.files import read_cases
from beliefgraph.reasoning.cases.learners.encoding import Encoding
from beliefgraph.reasoning.cases.model import learner

TABLES = ("vote", "soybean", "credit-g", "car", "labor", "hypothyroid")
KINDS = "tree,hyperplanes,network,boosting,committee"


def accuracy(kind, table, folds):
    target, right, sizes = table.names[-1], 0, []
    for fold in np.unique(folds):
        model = learner(kind).fit(table.take(folds != fold), target)
        right += (
            model.classify(table.take(folds == fold)) == table[target].data[folds == fold]
        ).sum()
        sizes.append(model.size)
    return right / len(table), np.mean(sizes)


def clustering(table):
    truth = table[table.names[-1]].data
    for classes in (None, len(set(truth))):
        model = learner("mixture").fit(table, table.names[-1], classes=classes)
        index = adjusted_rand_score(truth, model.memberships(table).argmax(axis=1))
        yield f"{'told' if classes else 'found'} {model.size} classes, {index:.3f}"


def detection(table, folds):
    """Learn from the commonest class in half the folds, and score the other half."""
    column, training, test = (
        table.columns[-1],
        table.take(folds % 2 == 0),
        table.take(folds % 2 == 1),
    )
    usual = np.bincount(column.data).argmax()
    odd = test[column.name].data != usual
    for kind in ("svm", "pca", "mahalanobis"):
        model = learner(kind).fit(training, column.name, usual=column.attribute.values[usual])
        yield f"{kind} {roc_auc_score(odd, model.scores(test)):.3f}"
    normal = training.take(training[column.name].data == usual)
    encoding = Encoding.of(normal, column.name)
    scores = -OneClassSVM().fit(encoding.standard(normal)).score_samples(encoding.standard(test))
    yield f"scikit-learn's SVM {roc_auc_score(odd, scores):.3f}"


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--kinds", default=KINDS)
    given = parser.parse_args()
    tables = {name: read_cases(given.data / f"{name}.arff") for name in TABLES}
    folds = {name: np.loadtxt(given.data / f"{name}.folds", int) for name in TABLES}
    print(f"{'accuracy':12}", *(f"{name:>11}" for name in (*TABLES, "mean", "size")))
    for kind in filter(None, given.kinds.split(",")):
        right, sizes = np.array([accuracy(kind, tables[n], folds[n]) for n in TABLES]).T
        shares = (f"{share:11.1%}" for share in (*right, right.mean()))
        print(f"{kind:12}", *shares, f"{sizes.mean():11.0f}", flush=True)
    for name in ("vote", "soybean"):
        print(f"adjusted Rand index, {name}:", "; ".join(clustering(tables[name])))
    for name in ("vote", "hypothyroid"):
        print(f"AUC, {name}:", "; ".join(detection(tables[name], folds[name])))


if __name__ == "__main__":
    main()
