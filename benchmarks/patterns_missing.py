"""Removes one hypothesis at a time, and counts how often it is among the first three proposals.

python -m benchmarks.patterns_missing DATA_FOLDER clinc-dev|tram [VECTORS.npy]

Each label with at least ten rows is a hypothesis with five evenly spaced examples. The other rows
are the evidence. A proposal is right if at least half its rows have the removed label. Labels in
even places set the constants, so only odd places are removed here: of over 100, every other one.
"""

import sys
from itertools import islice
from pathlib import Path

import numpy as np

from beliefgraph.language.claims import Claim
from beliefgraph.language.embedding import embedder
from beliefgraph.reasoning.classify.reader import Reader, Topic
from beliefgraph.reasoning.patterns.proposals.clusters import find_clusters
from beliefgraph.reasoning.patterns.proposals.wording import Vocabulary
from benchmarks.reading_data import read_lines

EXAMPLES, LEAST_ROWS = 5, 10


def main(folder, name, cache=None):
    rows, model = read_lines(Path(folder), name), embedder()
    texts, labels = [row["text"] for row in rows], np.array([str(row["label"]) for row in rows])
    vectors = np.load(cache) if cache and Path(cache).exists() else model.encode(texts)
    if cache:
        np.save(cache, vectors)
    topics, examples = {}, {}
    for label in dict.fromkeys(labels[labels != "None"].tolist()):
        own = np.flatnonzero(labels == label)
        examples[label] = np.unique(own[np.linspace(0, len(own) - 1, EXAMPLES).round().astype(int)])
        shown = [texts[at] for at in examples[label]]
        topics[label] = Topic(label, shown[0] if name == "tram" else label.replace("_", " "), shown)
    known = {label: model.recall([t.statement, *t.examples]) for label, t in topics.items()}

    def nearest(hypotheses, some):
        matches = Reader(hypotheses).nearest([Claim(texts[at]) for at in some], vectors[some])
        return [match.hypothesis if match else "" for match in matches]

    whole = np.array(nearest(list(topics.values()), np.arange(len(rows))), object)
    ranks = []
    for removed in list(topics)[1 :: 4 if len(topics) > 100 else 2]:
        if (labels == removed).sum() < LEAST_ROWS:
            continue
        others = [label for label in topics if label != removed]
        routes, orphans = whole.copy(), np.flatnonzero(whole == removed)
        routes[orphans] = nearest([topics[label] for label in others], orphans)
        pool = np.setdiff1d(np.arange(len(rows)), np.concatenate([examples[o] for o in others]))
        words = Vocabulary([texts[at] for at in pool])
        found = find_clusters(vectors[pool], routes[pool] == "", [known[o] for o in others], words)
        right = [(labels[pool[c.members]] == removed).mean() >= 0.5 for c in islice(found, 3)]
        ranks.append(right.index(True) + 1 if any(right) else 0)
    hits = np.count_nonzero(ranks)
    print(f"{name}: {hits} of {len(ranks)} in the first three ({hits / len(ranks):.0%});", end=" ")
    print(f"{ranks.count(1)} first")


if __name__ == "__main__":
    main(*sys.argv[1:])
