"""Sets the default tree beside J48, c50py and scikit-learn's tree.

python -m benchmarks.cases_tree accuracy FOLDER   # NAME.arff or NAME.csv, with NAME.folds if any
python -m benchmarks.cases_tree speed [ROWS] [ROWS_FOR_C50PY]

The outcome is each file's last column. A peer that is not installed is left out.
"""

import os
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from beliefgraph.reasoning.cases.files import read_cases
from beliefgraph.reasoning.cases.table import Attribute, CaseTable, Column
from beliefgraph.reasoning.cases.tree.model import Tree
from benchmarks import cases_tree_peers as peers

TEST_ROWS = 50_000


def ours(train, test):
    tree = Tree.fit(train, train.names[-1])
    return tree.classify(test), tree.size


def accuracy(folder):
    learners = [ours] + [peers.j48] * ("WEKA_JAR" in os.environ)
    learners += [peers.c50py] * bool(find_spec("c50py"))
    print("| Table |", " | ".join(f"{each.__name__}, % and leaves" for each in learners), "|")
    results = []
    for file in sorted(Path(folder).iterdir()):
        if file.suffixes not in ([".arff"], [".csv"]):
            continue
        table = read_cases(file)
        table = table.select(c.name for c in table.columns if not c.attribute.ignored)
        given = file.with_suffix(".folds")
        drawn = np.random.default_rng(0).permutation(len(table)) % 10
        folds = np.loadtxt(given, int) if given.exists() else drawn
        results.append([cross_validated(each, table, folds) for each in learners])
        print(row(file.stem, results[-1]), flush=True)
    print(row("mean", np.mean(results, axis=0)))


def cross_validated(learner, table, folds):
    right, leaves = 0, []
    for fold in np.unique(folds):
        test = table.take(folds == fold)
        classes, size = learner(table.take(folds != fold), test)
        right += (classes == test.columns[-1].data).sum()
        leaves.append(size)
    return 100 * right / len(table), np.mean(leaves)


def row(name, results):
    return f"| {name} | " + " | ".join(f"{a:.1f} | {leaves:.1f}" for a, leaves in results) + " |"


def invented(rows, seed):
    """Seven numbers and three nominal attributes, of which two and one are noise; 10% wrong."""
    rng = np.random.default_rng(seed)
    x, codes = rng.normal(size=(7, rows)), rng.integers(6, size=(3, rows), dtype=np.int32)
    score = x[0] * x[1] + np.sin(2 * x[2]) + 0.5 * x[3] + (codes[0] % 3 == 1) * x[4]
    outcome = (score + 0.8 * (codes[1] % 2) > 0.4) ^ (rng.random(rows) < 0.1)
    columns = [Column(Attribute(name=f"x{n}", kind="numeric"), each) for n, each in enumerate(x)]
    for number, each in enumerate(codes):
        columns.append(Column(Attribute(name=f"c{number}", values=tuple("abcdef")), each))
    target = Column(Attribute(name="y", values=("no", "yes")), outcome.astype(np.int32))
    return CaseTable((*columns, target))


def timed(name, rows, fit, judge):
    start = time.process_time()
    model = fit()
    seconds = time.process_time() - start
    right, leaves = judge(model)
    print(
        f"| {name} | {rows:,} | {seconds:.1f} | {100 * right.mean():.1f} | {leaves:,} |", flush=True
    )


def race(rows, with_c50py):
    train, test = invented(rows, 1), invented(TEST_ROWS, 2)
    y, truth = train["y"].data, test["y"].data
    for branching in ("bipolar", "heuristic"):
        timed(
            branching,
            rows,
            lambda: Tree.fit(train, "y", branching=branching),  # noqa: B023
            lambda tree: (tree.classify(test) == truth, tree.size),
        )
    x, asked = (np.column_stack([c.data for c in t.columns[:-1]]) for t in (train, test))
    timed(
        "scikit-learn",
        rows,
        lambda: DecisionTreeClassifier(random_state=0).fit(x, y),
        lambda tree: (tree.predict(asked) == truth, tree.get_n_leaves()),
    )
    if with_c50py:
        x, asked = peers.c50py_rows(train), peers.c50py_rows(test)
        timed(
            "c50py",
            rows,
            lambda: peers.c50py_tree(train).fit(x, y),
            lambda tree: (tree.predict(asked) == truth, len(tree.export_rules())),
        )


def speed(rows=1_000_000, rows_for_c50py=100_000):
    Tree.fit(invented(100, 0), "y")
    print("| Tree | Rows | CPU seconds | % right | Leaves |")
    for size in sorted({int(rows), int(rows_for_c50py)}):
        race(size, size <= int(rows_for_c50py) and find_spec("c50py"))


if __name__ == "__main__":
    {"accuracy": accuracy, "speed": speed}[sys.argv[1]](*sys.argv[2:])
