import numpy as np
import pytest

from beliefgraph.formats.networks.bayes import BayesianNetwork, Variable
from beliefgraph.reasoning.belief.together.bayesian import convert


def binary(chances, *parents, states=("yes", "no")):
    chances = np.array(chances, float)
    return Variable(list(states), None, list(parents), np.stack([chances, 1 - chances], axis=-1))


def converted(reverse=False, **variables):
    return convert(BayesianNetwork("fiction", variables), reverse)


def test_one_parent_keeps_its_table():
    document, lost = converted(rain=binary(0.2), late=binary([0.9, 0.1], "rain"))
    (link,) = document["links"]
    prior = 0.2 * 0.9 + 0.8 * 0.1
    assert link["if_true"] + (1 - link["if_true"]) * prior == pytest.approx(0.9, abs=1e-4)
    assert (1 + link["if_false"]) * prior == pytest.approx(0.1, abs=1e-4)
    assert [loss.split(".")[0] for loss in lost] == ["Priors", "Inference both ways"]


def test_reversed_links_follow_bayes_rule():
    (link,) = converted(True, rain=binary(0.2), late=binary([0.9, 0.1], "rain")).document["links"]
    assert (link["from"], link["to"]) == ("late", "rain")
    assert link["if_true"] + (1 - link["if_true"]) * 0.2 == pytest.approx(0.18 / 0.26, abs=1e-4)


def test_the_true_state_need_not_come_first():
    rain = binary(0.8, states=("False", "True"))
    document, _ = converted(rain=rain, late=binary([0.1, 0.9], "rain"))
    assert document["hypotheses"][0]["statement"] == "rain is true."
    assert document["links"][0]["if_true"] > 0


def test_logic_becomes_a_gate_and_what_cannot_be_kept_is_named():
    document, lost = converted(
        a=binary(0.5),
        b=binary(0.5),
        either=binary([[1, 1], [1, 0]], "a", "b"),
        differ=binary([[0, 1], [1, 0]], "a", "b"),
        tide=Variable(["low", "normal", "high"], table=np.array([0.5, 0.3, 0.2])),
    )
    by_id = {hypothesis["id"]: hypothesis for hypothesis in document["hypotheses"]}
    assert (by_id["either"]["combine"], by_id["differ"]["combine"]) == ("any", None)
    assert by_id["tide"]["statement"] == "tide is low or high."
    assert any(loss.endswith(": 0.500 for differ.") for loss in lost)
    assert any(loss.startswith("States") and loss.endswith(": tide.") for loss in lost)
