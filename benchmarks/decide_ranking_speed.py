"""Rank a million options by ten criteria, beside pymcdm.

    pip install pymcdm
    python -m benchmarks.decide_ranking_speed

Each side starts from the values in memory and ends with the best ten. Here that includes reading
the question, taking the sets from the data and working out the ten's shares. pymcdm's TOPSIS runs
as it comes and without its validation; its weighted sum is the nearest method to the one here.
Times are the least CPU seconds of three interleaved rounds.
"""

import sys
import time
import warnings

import numpy as np
from pymcdm.methods import TOPSIS, WSM

from beliefgraph.reasoning.cases.table import Attribute, CaseTable, Column
from beliefgraph.reasoning.decide.ranking.field import Field
from beliefgraph.reasoning.decide.ranking.scoring import shares
from beliefgraph.reasoning.decide.ranking.words import read_question

OPTIONS, CRITERIA, ROUNDS, GOAL = 1_000_000, 10, 3, 5
WEIGHTS = np.arange(1, CRITERIA + 1) / sum(range(CRITERIA + 1))
TYPES = np.resize([1, -1], CRITERIA)
QUESTION = ", ".join(f"c{n} {'low' if n % 2 else 'high'} weight {n + 1}" for n in range(CRITERIA))


def table_of(matrix):
    columns = enumerate(np.ascontiguousarray(matrix.T))
    return CaseTable(tuple(Column(Attribute(name=f"c{n}", kind="numeric"), c) for n, c in columns))


def ours(table):
    field = Field(table, *read_question(QUESTION, table))
    best = field.best(10)
    shares(field.scorer, field.degrees(best))
    field.contenders(best[0])
    return field.scores


def theirs(method, matrix, **options):
    scores = method(matrix, WEIGHTS, TYPES, **options)
    np.argpartition(scores, -10)
    return scores


def seconds(job):
    start = time.process_time()
    job()
    return time.process_time() - start


def main():
    warnings.simplefilter("ignore")
    rng = np.random.default_rng(0)
    matrix = rng.uniform(1, 100, (OPTIONS, CRITERIA))
    table, tenth = table_of(matrix), table_of(matrix[: OPTIONS // 10])
    holed = table_of(np.where(rng.random(matrix.shape) < 0.01, np.nan, matrix))
    jobs = {
        "beliefgraph": lambda: ours(table),
        "beliefgraph, a tenth of the options": lambda: ours(tenth),
        "beliefgraph, 1% missing": lambda: ours(holed),
        "pymcdm TOPSIS": lambda: theirs(TOPSIS(), matrix),
        "pymcdm TOPSIS, unvalidated": lambda: theirs(TOPSIS(), matrix, validation=False),
        "pymcdm WSM, unvalidated": lambda: theirs(WSM(), matrix, validation=False),
    }
    rounds = [[seconds(job) for job in jobs.values()] for _ in range(ROUNDS)]
    best = dict(zip(jobs, np.min(rounds, axis=0), strict=True))
    for name, taken in best.items():
        print(f"{name:38} {taken:7.3f} s {taken / best['beliefgraph']:6.1f} times")
    alike = np.corrcoef(ours(table), jobs["pymcdm TOPSIS, unvalidated"]())[0, 1]
    print(f"The scores' correlation with those of TOPSIS is {alike:.3f}.")
    return 0 if best["pymcdm TOPSIS"] >= GOAL * best["beliefgraph"] else 1


if __name__ == "__main__":
    sys.exit(main())
