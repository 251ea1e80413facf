import numpy as np

from beliefgraph.reasoning.classify.trained import train


def points(angles):
    return np.column_stack([np.cos(angles), np.sin(angles)]).astype(np.float32)


def likeness(first, second):
    return np.exp(2 * (first @ second.T - 1))


def fit(centres, labels):
    angles = np.repeat(centres, 15) + np.random.default_rng(0).normal(0, 0.05, 15 * len(centres))
    known, labels = points(angles), np.repeat(labels, 15)
    return known, train(likeness(known, known), labels, np.ones(len(labels), bool))


def test_compact_classes_keep_the_centroid():
    _, trained = fit([0, 2, 4], [0, 1, 2])
    assert trained.name == "centroid"
    assert trained.accuracies == dict.fromkeys(
        ["centroid", "linear", "nearest neighbours", "SVM"], 1
    )


def test_a_class_in_scattered_parts_gets_a_trained_classifier():
    known, trained = fit([0, 3, 3.2, 3.4, 0.6], [0, 0, 0, 0, 1])
    assert trained.accuracies[trained.name] > trained.accuracies["centroid"] + 0.1
    assert trained.predict(likeness(points([0, 0.6, 3]), known)).tolist() == [0, 1, 0]
