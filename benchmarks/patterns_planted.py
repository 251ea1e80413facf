"""Plants a who + what + where among 10,000 reports of independent answers, and ranks it.

python -m benchmarks.patterns_planted [TRIALS]
"""

import sys

import numpy as np

from beliefgraph.reasoning.patterns.options import Options
from beliefgraph.reasoning.patterns.search.discovery import discover
from beliefgraph.reasoning.patterns.selection import star_graph

REPORTS = 10_000
ANSWERS = {"who": 500, "what": 50, "where": 100, "when": 52}


def trial(seed, share):
    """Return the answers of each pattern found, and the plant's. Answers follow Zipf's law."""
    rng, columns, plant = np.random.default_rng(seed), [], set()
    for question, size in ANSWERS.items():
        weights = 1 / np.arange(1, size + 1)
        ranks = rng.choice(size, REPORTS, p=weights / weights.sum())
        if question != "when":
            ranks[: round(share * REPORTS)] = rank = rng.integers(9, 30)
            plant.add(f"{question} {rank}")
        columns.append([(question, f"{question} {rank}") for rank in ranks])
    stars = ((f"{at:05}", row, True) for at, row in enumerate(zip(*columns, strict=True)))
    found = discover(star_graph(stars).graph, Options(eval="surprise"))
    return [set(pattern.drawing.vertices[1:]) for pattern in found.patterns], plant, found.seconds


if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else 20
    for share in (0.005, 0.001, 0):
        results = [trial(seed, share) for seed in range(trials)]
        first = sum(found[:1] == [plant] for found, plant, _ in results)
        false = sum(any(not each <= plant for each in found) for found, plant, _ in results)
        seconds = np.median([seconds for *_, seconds in results])
        print(
            f"{share:.1%}: first in {first} of {trials}; {false} with a false one; {seconds:.2f} s"
        )
