"""Chase beside a random forest, on hidden cells of public tables; and Chase's reverse.

    python -m benchmarks.cases_chase DATA

DATA holds the UCI tables vote, soybean and credit-g as ARFF, and NAME.hidden.csv, which lists the
cells to hide. The forest is scikit-learn's, with 100 trees for each column, on one-hot values.
"""

import argparse
import csv
import time
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from beliefgraph.reasoning.cases.chase.coded import Coded
from beliefgraph.reasoning.cases.chase.imputing import fill_table
from beliefgraph.reasoning.cases.chase.masking import mask_table
from beliefgraph.reasoning.cases.files import read_cases

TABLES = ("vote", "soybean", "credit-g")


def one_hot(table, without):
    return np.hstack(
        [
            c.data[:, None]
            if c.attribute.numeric
            else c.data[:, None] == np.arange(len(c.attribute.values))
            for c in table.predictors(without)
        ]
    )


def forest(table, name):
    known = table[name].known
    fitted = RandomForestClassifier(random_state=0)
    return fitted.fit(one_hot(table, name)[known], table[name].data[known])


def imputation(table, hidden):
    gappy = table.replacing(*(table[name].hiding(rows) for name, rows in hidden.items()))
    started = time.process_time()
    cases = Coded(gappy)
    fills = {(f.row, f.column): f for f in fill_table(cases, cases.with_gaps()).fills}
    seconds, ours, stated, theirs = time.process_time() - started, [], [], []
    for name, rows in hidden.items():
        truth = table[name].cells()
        ours += [fills[row, name].value == truth[row] for row in rows]
        stated += [fills[row, name].confidence for row in rows]
        guesses = forest(gappy, name).predict(one_hot(gappy, name)[rows])
        theirs += list(guesses == table[name].data[rows])
    return len(ours), np.mean(ours), np.mean(stated), np.mean(theirs), seconds


def reverse(table):
    """Mask the class of every other row. Chase and a forest then learn from the rest, and guess."""
    target, rows = table.names[-1], np.arange(0, len(table), 2)
    started = time.process_time()
    report, published = mask_table(table, target, rows.tolist())
    seconds, truth = time.process_time() - started, table[target].cells()
    cases = Coded(published)
    fills = fill_table(cases, [cases.place(target)]).fills
    again = sum(fill.value == truth[fill.row] for fill in fills) / len(rows)
    guesses = forest(published, target).predict(one_hot(published, target)[rows])
    names = published[target].attribute.values
    rival = np.mean([names[code] == truth[row] for code, row in zip(guesses, rows, strict=True)])
    return report, again, rival, seconds


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data
    tables = {name: read_cases(folder / f"{name}.arff") for name in TABLES}
    print("table      cells  Chase  stated  forest  seconds")
    for name, table in tables.items():
        hidden = {}
        for cell in csv.DictReader((folder / f"{name}.hidden.csv").read_text().splitlines()):
            hidden.setdefault(cell["column"], []).append(int(cell["row"]))
        print("{:10}{:6}{:7.1%}{:8.1%}{:8.1%}{:9.1f}".format(name, *imputation(table, hidden)))
    print("table      cases  cells a case  proven  rebuilt  Chase anew  forest  commonest  seconds")
    for name, table in tables.items():
        found, again, rival, seconds = reverse(table)
        print(
            f"{name:10}{found.cases:6}{found.further_cells / found.cases:14.1f}{found.fewest:8}"
            f"{found.before.rebuilt:5} ->{found.after.rebuilt:2}{again:11.1%}{rival:8.1%}"
            f"{found.baseline:11.1%}{seconds:9.1f}"
        )


if __name__ == "__main__":
    main()
