"""The people and the places in these reports are fiction."""

from datetime import UTC, datetime

import pytest

from beliefgraph.language.claims import QUESTIONS
from beliefgraph.language.events import main_event

THURSDAY = datetime(2024, 3, 14, 9, tzinfo=UTC)
TITLE = "Union blocks main gate at Port Averly | The Herald"
TEXT = """Subscribe now

The Averly Dockers Union blocked the main gate at Port Averly with trucks on
Tuesday because of unpaid wages. The union last struck in Velsk in 2019.
Mayor Ana Ruiz urged calm."""


@pytest.mark.parametrize("quick", [True, False])
def test_the_main_event_comes_before_the_background(quick):
    event = main_event(TITLE, TEXT, THURSDAY, quick=quick)
    assert {question: answers[0].words for question, answers in event.items()} == {
        "who": "Averly Dockers Union",
        "what": "blocks main gate",
        "where": "Port Averly",
        "when": "Tuesday",
        "why": "unpaid wages",
        "how": "trucks",
    }
    assert event["when"][0].name == "2024-03-12"
    for answer in (answer for answers in event.values() for answer in answers):
        source = TITLE if answer.in_title else TEXT
        assert " ".join(source[slice(*answer.span)].split()) == answer.words


def test_the_model_finds_a_reason_that_no_cue_marks():
    text = "The ferry was cancelled on Monday. The reason was a broken rudder."
    assert not main_event(None, text, THURSDAY, quick=True)["why"]
    assert "broken rudder" in main_event(None, text, THURSDAY)["why"][0].words


@pytest.mark.parametrize("quick", [True, False])
def test_what_is_not_told_stays_empty(quick):
    event = main_event(None, "Ana Ruiz resigned.", THURSDAY, quick=quick)
    assert [question for question in QUESTIONS if event[question]] == ["who", "what"]


@pytest.mark.parametrize("title", [None, "", "  ", "Re: "])
def test_an_empty_report_has_no_event(title):
    assert main_event(title, "", None) == {question: [] for question in QUESTIONS}


def test_the_dateline_is_the_place_when_no_other_is_given():
    event = main_event(None, "VELSK (Herald) - The mayor resigned today.", THURSDAY, quick=True)
    assert event["where"][0].words == "VELSK"
