import pytest

from beliefgraph.errors import InputError
from beliefgraph.language.hedges import Hedges


@pytest.mark.parametrize(
    ("text", "phrase", "probability", "sure"),
    [
        (
            "It is highly unlikely that he left.",
            "highly unlikely",
            0.05,
            "It is certain that he left.",
        ),
        ("He is LIKELY to go.", "likely", 0.7, "He is certain to go."),
        ("He will likely go.", "likely", 0.7, "He will certainly go."),
        ("He isn't likely to go.", "not likely", 0.3, "He is certain to go."),
        ("He will probably not go.", "probably not", 0.265, "He will go."),
        ("We\ndoubt that he left.", "we doubt", 0.25, "we know that he left."),
        ("There is little chance of rain.", "little chance", 0.15, "There is certainty of rain."),
        ("He may have left.", "may", 0.65, "He must have left."),
    ],
)
def test_a_hedge_has_a_probability_and_a_sure_form(text, phrase, probability, sure):
    (hedge,) = Hedges().find(text)
    assert (hedge.phrase, hedge.probability) == (phrase, pytest.approx(probability))
    assert hedge.remove(text) == sure


@pytest.mark.parametrize(
    "text",
    [
        "They struck in May.",
        "THEY STRUCK ON 3 MAY.",
        "Theresa May spoke.",
        "Smokers are more likely to fall ill.",
        "The ship could not dock.",
        "The mayor left.",
    ],
)
def test_words_that_only_look_like_hedges(text):
    assert not list(Hedges().find(text))


def test_the_users_table_replaces_the_default():
    hedges = Hedges({"Word (has) it": 0.6})
    assert [h.probability for h in hedges.find("word (has) it that he probably left")] == [0.6]
    assert not list(Hedges({}).find("He probably left."))


def test_every_bad_row_of_a_table_is_named():
    with pytest.raises(InputError) as error:
        Hedges({"surely": 90, " ": 0.5, "fine": 0.5})
    assert len(error.value.problems) == 2
    assert "surely" in error.value.problems[0]
