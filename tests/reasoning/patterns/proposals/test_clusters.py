import random

import numpy as np

from beliefgraph.reasoning.patterns.proposals.clusters import find_clusters, partition, unit
from beliefgraph.reasoning.patterns.proposals.wording import Vocabulary

RNG = np.random.default_rng(0)


def around(centre, count):
    return unit(centre + unit(RNG.normal(size=(count, 256)))).astype(np.float32)


KNOWN, MISSING = unit(RNG.normal(size=(2, 256)))
NOISE = around(0, 60)


def clusters(vectors, routed=0):
    unrouted = np.arange(len(vectors)) >= routed
    words = Vocabulary([f"word{n}" for n in range(len(vectors))])
    found = find_clusters(vectors, unrouted, [around(KNOWN, 6)], words)
    return [sorted(cluster.members) for cluster in found]


def test_the_missing_subject_is_found_and_the_known_one_is_not():
    vectors = np.concatenate([around(KNOWN, 20), around(MISSING, 10), NOISE])
    assert clusters(vectors, routed=20) == [list(range(20, 30))]
    assert [len(cluster.members) for cluster in partition(vectors)] == [20, 10]


def test_noise_and_copies_of_one_sentence_are_no_subject():
    assert clusters(np.concatenate([NOISE, NOISE[:1].repeat(20, axis=0)])) == []


def test_sentences_that_only_share_a_word_are_no_subject():
    rng = random.Random(0)
    slots = [[f"{slot}{n}" for n in range(10)] for slot in ("who", "did", "thing", "place")]
    texts = [" ".join(map(rng.choice, slots)) for _ in range(150)]
    rows = np.flatnonzero(["thing3" in text for text in texts])
    assert Vocabulary(texts).is_one_phrase(rows)
    for row in rows[2:]:
        texts[row] += " stolen"
    assert not Vocabulary(texts).is_one_phrase(rows)
