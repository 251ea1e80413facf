import doctest
import random

from hypothesis import given
from hypothesis import strategies as st

from beliefgraph.reasoning.relax import rules
from beliefgraph.reasoning.relax.rules import RuleLearner

ROW = st.fixed_dictionaries(
    {
        "size": st.none() | st.integers(0, 30) | st.floats(0, 30),
        "colour": st.sampled_from([None, "red", "blue"]),
        "good": st.sampled_from([None, True, False]),
    }
)


def columns(rows):
    return {name: [row[name] for row in rows] for name in rows[0]}


@given(st.lists(ROW, min_size=1, max_size=60), st.integers(2, 5))
def test_every_rule_has_the_support_and_confidence_that_counting_gives(rows, least):
    for value, found in RuleLearner(columns(rows), least).rules_for("good", 0.6).items():
        for rule in found:
            covered = [row["good"] for row in rows if row["good"] is not None and rule.holds(row)]
            assert (rule.covered, rule.support) == (len(covered), covered.count(value))
            assert rule.support >= least
            assert rule.confidence >= 0.6
            assert "good" not in {term.attribute for term in rule.terms}


def test_a_planted_definition_is_found_among_noise():
    rng = random.Random(1)
    rows = [
        {"size": rng.randrange(10), "colour": rng.choice("rgb"), "noise": rng.random()}
        for _ in range(600)
    ]
    planted = [(row["size"] > 6 and row["colour"] == "r") or row["size"] == 0 for row in rows]
    found = RuleLearner(columns(rows)).define(planted)
    assert [any(rule.holds(row) for rule in found) for row in rows] == planted
    assert len(found) == 2


def test_rules_that_fit_noise_are_known_to_be_overconfident():
    rng = random.Random(2)
    rows = [{name: rng.random() for name in "abcdefgh"} for _ in range(400)]
    learner, known = RuleLearner(columns(rows)), [True] * len(rows)
    assert learner.optimism([rng.random() < 0.5 for _ in rows], known) > 0.25
    assert learner.optimism([row["a"] > 0.5 for row in rows], known) < 0.03


def test_the_example_runs():
    assert doctest.testmod(rules) == (0, 2)
