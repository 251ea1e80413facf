import pytest

from beliefgraph.reasoning.patterns.proposals.statements import assertions, cause_and_effect

FOG, CLOSED = "Thick fog occurred.", "The port was closed."


@pytest.mark.parametrize(
    ("sentence", "sides"),
    [
        ("The port was closed because of thick fog.", (FOG, CLOSED)),
        ("Owing to thick fog, the port was closed, officials said.", (FOG, CLOSED)),
        ("Thick fog has led to long delays.", (FOG, "Long delays occurred.")),
        ("Long delays were caused by thick fog.", (FOG, "Long delays occurred.")),
        ("The port was closed, which caused long delays.", (CLOSED, "Long delays occurred.")),
        ("Long delays were not caused by thick fog.", None),
        ("The main cause of the fire is unknown.", None),
        ("Was the port closed because of thick fog?", None),
    ],
)
def test_a_cause_is_told_from_its_effect(sentence, sides):
    assert cause_and_effect(sentence) == sides


def test_a_denial_is_no_example():
    assert assertions(["Cable was cut.", "No cable was cut.", "Was it cut?"]) == ["Cable was cut."]
