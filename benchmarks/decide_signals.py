"""Classify sets of the UCR archive with evolved features, beside the nearest neighbour.

    python -m benchmarks.decide_signals FOLDER [SEEDS]

FOLDER holds NAME_TRAIN.tsv and NAME_TEST.tsv. Each seed, four by default, learns once from the
training half with the default effort. The nearest neighbour is by Euclidean distance.
"""

import sys
import time
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

from beliefgraph.reasoning.decide.signals.files import read_signals
from beliefgraph.reasoning.decide.signals.learning import Effort, learn_classifier
from beliefgraph.reasoning.decide.signals.operations import STRANGE


def beats_the_neighbour(file, seeds):
    train, test = read_signals(file), read_signals(str(file).replace("_TRAIN.", "_TEST."))
    names, classes = np.unique(train.labels, return_inverse=True)
    known, new = (each.at_length(len(train.values[0])) for each in (train, test))
    neighbour = (names[classes[cdist(new, known).argmin(axis=1)]] == test.labels).mean()
    print(f"{file.name.removesuffix('_TRAIN.tsv')}: nearest neighbour {neighbour:.1%}")
    accuracies = []
    for seed in range(seeds):
        start = time.process_time()
        classifier, unseen = learn_classifier(known, classes, Effort(), seed)
        taken, values = time.process_time() - start, classifier.values(new)
        chances = classifier.probabilities(values)
        accuracies.append((names[chances.argmax(axis=1)] == test.labels).mean())
        print(
            f"  seed {seed}: {accuracies[-1]:.1%}; foretold {(unseen == classes).mean():.1%},"
            f" mean confidence {chances.max(axis=1).mean():.1%},"
            f" {(classifier.strangeness(values) >= STRANGE).sum()} unlike, {taken:.1f} CPU s"
        )
    print(f"  mean {np.mean(accuracies):.1%}")
    return np.mean(accuracies) > neighbour


def main():
    seeds = int(sys.argv[2]) if len(sys.argv) > 2 else 4
    files = sorted(Path(sys.argv[1]).glob("*_TRAIN.tsv"))
    beaten = [beats_the_neighbour(file, seeds) for file in files]
    return 0 if beaten and all(beaten) else 1


if __name__ == "__main__":
    sys.exit(main())
