"""Dempster's rule on general frames, beside three Python libraries, and the published examples.

    pip install pybelief py_dempster_shafer evtools-dst
    python -m benchmarks.fusion_frames [published.json]

Each side starts from its own kind of mass function. A library counts as a peer only where its
result agrees with the definition, worked out in extended precision. Times
are the least CPU seconds of a few rounds. The file holds worked examples from the literature.
"""

import json
import sys
import time
from functools import partial, reduce
from pathlib import Path

import numpy as np
import pybelief
import pyds
from evtools.combinations import dempster
from evtools.dsvector import DSVector

from beliefgraph import MassFunction, combine

AGREEMENT = 1e-9


def names(frame, bits):
    return frozenset(name for at, name in enumerate(frame) if bits >> at & 1)


def contenders(frame, inputs):
    """Yield each side's name, its job, and how to read its result as masses by subset."""
    sets = [{names(frame, bits): mass for bits, mass in each.items()} for each in inputs]
    ours = [MassFunction(frame, each) for each in sets]
    yield "beliefgraph", partial(combine, ours), MassFunction.focal_sets
    theirs = [pyds.MassFunction(each) for each in sets]
    yield "pyds", partial(reduce, pyds.MassFunction.combine_conjunctive, theirs), dict
    theirs = [pybelief.MassFunction(frame, each) for each in inputs]
    yield (
        "pybelief",
        partial(reduce, pybelief.MassFunction.combine_dempster, theirs),
        lambda mass: {names(frame, bits): mass[bits] for bits in range(2 ** len(frame))},
    )
    for method in ("sparse", "dense"):
        theirs = [DSVector.from_sparse(frame, each) for each in sets]
        job = partial(reduce, partial(dempster, method=method), theirs)
        yield f"evtools, {method}", job, lambda mass: mass.sparse


def exactly(frame, inputs):
    """The definition in extended precision, whose range no product here can leave."""
    subsets = np.arange(2 ** len(frame))
    result = (subsets == subsets[-1]).astype(np.longdouble)
    for each in inputs:
        met = np.zeros_like(result)
        for bits, mass in each.items():
            np.add.at(met, subsets & bits, result * mass)
        met[0] = 0
        result = met / met.sum()
    return {names(frame, bits): float(mass) for bits, mass in enumerate(result)}


def race(title, size, inputs, goal):
    frame = [f"h{n}" for n in range(size)]
    truth, times = exactly(frame, inputs), {}
    print(title)
    for name, job, read in contenders(frame, inputs):
        rounds = []
        try:
            while len(rounds) < 20 and sum(rounds) < 1:
                start, result = time.process_time(), job()
                rounds.append(time.process_time() - start)
        except ValueError as error:
            print(f"  {name:16} raises: {error}"[:100])
            continue
        found = read(result)
        gap = max(abs(found.get(subset, 0) - mass) for subset, mass in truth.items())
        print(f"  {name:16} {min(rounds) * 1000:9.2f} ms, out by {gap:.0e}")
        if gap < AGREEMENT:
            times[name] = min(rounds)
    ours = times.pop("beliefgraph")
    print(f"  {min(times.values()) / ours:.1f} times the fastest correct peer (goal {goal})")
    return min(times.values()) / ours >= goal


def published(file):
    missed = checks = 0
    for example in json.loads(Path(file).read_text()):
        frame = example["frame"]
        inputs = [
            MassFunction(frame, {tuple(k): v for k, v in m.items()}) for m in example["inputs"]
        ]
        for check in example["checks"]:
            result = combine(inputs[: check["first_n_inputs"]], check["rule"])
            gap = max(abs(result[tuple(k)] - v) for k, v in check["published"].items())
            checks, missed = checks + 1, missed + (gap > check["tolerance"])
    print(f"{checks - missed} of {checks} published results are within their tolerance.")
    return not missed


def main():
    rng = np.random.default_rng(0)

    def mass(subsets):
        return dict(zip(subsets, rng.dirichlet([1] * len(subsets)).tolist(), strict=True))

    sparse = [mass([*(rng.choice(1022, 7, replace=False) + 1).tolist(), 1023]) for _ in range(1000)]
    dense = [mass(range(1, 4096)) for _ in range(2)]
    met = [
        race("1,000 masses with 8 focal sets each, frame of 10", 10, sparse, 10),
        race("2 dense masses, frame of 12", 12, dense, 2),
        *map(published, sys.argv[1:]),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
