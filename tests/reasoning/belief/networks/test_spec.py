from datetime import UTC, datetime

import pytest

from beliefgraph.errors import InputError
from beliefgraph.reasoning.belief.networks.spans import duration_seconds, period_bounds
from beliefgraph.reasoning.belief.networks.spec import LinkSpec, parse_network


def network(*links, **fields):
    hypotheses = [{"id": id, "statement": "It is so."} | fields for id in "abc"]
    return {
        "name": "n",
        "hypotheses": hypotheses,
        "links": [{"from": a, "to": b} for a, b in links],
    }


def test_a_cycle_is_refused_with_its_path():
    with pytest.raises(
        InputError, match=r"cycle: (a -> b -> c -> a|b -> c -> a -> b|c -> a -> b -> c)"
    ):
        parse_network(network("ab", "bc", "ca"), "n.yaml")
    with pytest.raises(InputError, match="a -> a"):
        parse_network(network("aa"), "n.yaml")


def test_every_fault_is_named_with_its_place():
    document = network("ab")
    document["hypotheses"][0] |= {"halflife": "3d"}
    document["hypotheses"][1] = {"id": "b", "half_life": 14}
    document["links"][0]["weight"] = 1.5
    with pytest.raises(InputError) as raised:
        parse_network(document, "n.yaml")
    first, second, third, fourth, last = raised.value.problems
    assert first == 'n.yaml, hypothesis 1: "halflife" is not a known key. Did you mean "half_life"?'
    assert second == 'n.yaml, hypothesis 2: "statement" is missing.'
    assert third.startswith('n.yaml, hypothesis 2: half_life "14" is not a length of time')
    assert fourth.startswith("n.yaml, link 1: weight")
    assert last == "Nothing was stored."


def test_a_file_as_people_type_it():
    typed = {
        "Name": 7,
        "Hypotheses": [
            {
                "ID": 1,
                "Statement": " So. ",
                "Half life": "2 Weeks",
                "Combine": "ALL",
                "Examples": "One.",
            }
        ],
        "Links": None,
    }
    [hypothesis] = parse_network(typed, "n.yaml").hypotheses
    assert (hypothesis.id, hypothesis.combine, hypothesis.examples) == ("1", "all", ["One."])


@pytest.mark.parametrize(
    ("given", "combine", "weights"),
    [
        ({}, "fuse", (0.8, 0)),
        ({"weight": -0.5}, "any", (-0.5, 0.5)),
        ({"weight": 0.5, "if_false": 0}, "all", (0.5, 0)),
        ({"if_false": -0.7}, "fuse", (0, -0.7)),
        ({"weight": "0,5"}, "fuse", (0.5, 0)),
    ],
)
def test_a_weight_is_short_for_two(given, combine, weights):
    assert LinkSpec.model_validate({"from": "a", "to": "b"} | given).weights(combine) == weights


@pytest.mark.parametrize(
    ("text", "hours"),
    [("14d", 336), ("1.5 hours", 1.5), ("1d 12h", 36), ("P2W", 336), ("90min", 1.5), ("1y", 8766)],
)
def test_half_lives(text, hours):
    assert duration_seconds(text) == hours * 3600


@pytest.mark.parametrize("text", ["6m", "0d", "-3d", "soon", "3 d x"])
def test_a_half_life_that_is_unclear_is_refused(text):
    with pytest.raises(ValueError, match=text):
        duration_seconds(text)


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("2024", (2024, 1, 1), (2025, 1, 1)),
        ("2024-12", (2024, 12, 1), (2025, 1, 1)),
        ("2023 to 5 March 2024", (2023, 1, 1), (2024, 3, 6)),
    ],
)
def test_a_period_includes_its_last_day(text, start, end):
    assert period_bounds(text) == (datetime(*start, tzinfo=UTC), datetime(*end, tzinfo=UTC))


@pytest.mark.parametrize("field", ["half_life", "alerts"])
@pytest.mark.parametrize("filler", ["9", " "])
def test_a_long_run_in_a_span_or_a_condition_is_refused(field, filler):
    text = f"3{filler * 300_000}x 3"
    given = {"id": "a", "statement": "A.", field: [text] if field == "alerts" else text}
    with pytest.raises(InputError):
        parse_network({"name": "n", "hypotheses": [given]}, "n.yaml")
