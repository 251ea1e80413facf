import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from beliefgraph.reasoning.classify.scoring import STANCES, score_routing, score_stance, side

STRENGTH = st.floats(0, 0.5)


@given(st.lists(st.tuples(st.sampled_from(STANCES), st.tuples(STRENGTH, STRENGTH)), min_size=1))
def test_macro_f1_is_scikit_learns(rows):
    labels, readings = zip(*rows, strict=True)
    wanted = f1_score(labels, [side(*reading) for reading in readings], average="macro")
    assert score_stance(labels, readings).macro_f1 == pytest.approx(wanted)


def test_wrong_side_and_calibration():
    labels = ["for", "for", "against", "neither", "for"]
    score = score_stance(labels, [(0.7, 0), (0.7, 0), (0.7, 0), (0, 0.7), (0.2, 0)])
    assert score.wrong_side == pytest.approx(1 / 3)
    assert [(band.right, band.readings) for band in score.calibration] == [(0.5, 4)]
    assert score.calibration_error == pytest.approx(0.2)
    assert score.confusion["for"] == {"for": 2, "against": 0, "neither": 1}


def test_routing_scores_none_of_the_above_apart():
    score = score_routing(["a", "b", "b", None, None], ["a", "a", None, None, "b"])
    assert (score.accuracy, score.none_recall) == (pytest.approx(1 / 3), 0.5)


def test_no_rows_give_no_scores():
    assert score_routing([], []).accuracy is None
    assert score_stance([], []).macro_f1 is None
