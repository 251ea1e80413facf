"""How well hidden preferences are recovered: Spearman's correlation on 2,000 unseen options.

    python -m benchmarks.decide_ranking_learning

A simulated judge scores degrees by hidden weights, or by a hidden tree, and errs by a tenth of
the scores' standard deviation. Weights are drawn evenly from all that add to 1.
"""

import sys

import numpy as np
from scipy.stats import spearmanr

from beliefgraph.reasoning.decide.ranking.learners import MEMBERS, learn
from beliefgraph.reasoning.decide.ranking.preferences import from_decisions, from_orders
from beliefgraph.reasoning.decide.ranking.scoring import Tree, flat

CRITERIA, TRIALS, NOISE, GOAL = 10, 10, 0.1, 0.95
TREE = Tree("mean", (Tree("min", (0, 1), (1, 1)), Tree("max", (2, 3), (1, 1)), 4), (3, 2, 1))


def judged(hidden, rng, count, criteria=CRITERIA):
    degrees = rng.random((criteria, count))
    deviation = hidden(rng.random((criteria, 1000))).std()
    return degrees, hidden(degrees) + rng.normal(0, NOISE * deviation, count)


def ratings(hidden, rng, count, criteria=CRITERIA):
    return from_decisions(*judged(hidden, rng, count, criteria), np.zeros(count, int))


def yes_or_no(hidden, rng, count):
    degrees, merit = judged(hidden, rng, count)
    return from_decisions(degrees, 1.0 * (merit > np.quantile(merit, 0.7)), np.zeros(count, int))


def rounds(hidden, rng, count):
    given = [judged(hidden, rng, 5) for _ in range(count)]
    return from_orders([degrees[:, np.argsort(-merit)] for degrees, merit in given])


def recovery(method, hidden, preferences, rng):
    count = len(preferences.degrees)
    unseen, asked = rng.random((count, 2000)), flat([1] * count)
    learnt = learn(method, asked, preferences) if method else asked
    return spearmanr(learnt(unseen), hidden(unseen)).statistic


def main():
    lessons = [
        ("nothing: equal weights", None, ratings, 5),
        ("50 rated options", "weights", ratings, 50),
        ("200 decisions, yes or no", "weights", yes_or_no, 200),
        *((f"{n} rounds of five options", "weights", rounds, n) for n in (3, 6, 12)),
    ]
    print(f"Hidden weights of {CRITERIA} criteria, {TRIALS} trials: mean, worst")
    worst = {}
    for name, method, teach, count in lessons:
        found = []
        for trial in range(TRIALS):
            rng = np.random.default_rng(100 + trial)
            hidden = flat(rng.dirichlet(np.ones(CRITERIA)).tolist())
            found.append(recovery(method, hidden, teach(hidden, rng, count), rng))
        worst[name] = min(found)
        print(f"  {name:28} {np.mean(found):.3f} {min(found):.3f}")
    print("A hidden tree over five of six criteria, from 150 rated options")
    for method in (*MEMBERS, "committee"):
        rng = np.random.default_rng(100)
        print(f"  {method:28} {recovery(method, TREE, ratings(TREE, rng, 150, 6), rng):.3f}")
    return 0 if min(worst["50 rated options"], worst["200 decisions, yes or no"]) >= GOAL else 1


if __name__ == "__main__":
    sys.exit(main())
