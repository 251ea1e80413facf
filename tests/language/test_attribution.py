"""The people and the places in these reports are fiction."""

import pytest

from beliefgraph.language.attribution import supersedes
from beliefgraph.language.names import name_key
from beliefgraph.language.reading import read_claims


def speakers(text):
    return [claim.speaker for claim in read_claims(text, None)]


@pytest.mark.parametrize("case", [str, str.upper])
@pytest.mark.parametrize(
    "text",
    [
        "Port spokesman Jan Novak said on Tuesday that dockers are on strike.",
        "Dockers are on strike, port authority spokesman Jan Novak told reporters.",
        "Dockers are on strike, said Jan Novak, spokesman for the port authority.",
        "Dockers are on strike, Jan Novak, the port's spokesman, said.",
        "Dockers are on strike, according to Jan Novak.",
        "According to spokesman Jan Novak, dockers are on strike.",
        "A spokesman for the port, Jan Novak, said dockers are on strike.",
        "Jan Novak, who speaks for the port, confirmed the strike.",
        "Dr. Jan P. Novak denied that dockers are on strike.",
        "Jan Novak was quoted as saying that dockers are on strike.",
        "The Herald quoted Jan Novak as saying that dockers are on strike.",
        "Dockers are on strike, the Herald reported, citing Jan Novak.",
        "Jan Novak held a briefing, saying that dockers are on strike.",
        'Jan Novak: "Dockers are on strike."',
        "Jan Novak met reporters. He said dockers are on strike.",
        "Jan Novak met reporters. Dockers are on strike, Mr Novak added.",
        "Spokesman Jan Novak met reporters. The spokesman said dockers are on strike.",
    ],
)
def test_paraphrases_of_one_spokesman_have_one_speaker(text, case):
    assert name_key(speakers(case(text))[-1]) == name_key("Jan Novak")


@pytest.mark.parametrize("case", [str, str.upper])
@pytest.mark.parametrize("name", ["Maria Lopez", "Mark Stone", "Omar al-Rashid", "Sean O'Brien"])
def test_a_name_made_of_common_words_is_still_a_name(name, case):
    assert speakers(case(f"{name} said dockers are on strike.")) == [case(name)]


@pytest.mark.parametrize(
    "text",
    [
        "A spokesman for the Averly Port Authority said dockers are on strike.",
        "Dockers are on strike, an Averly Port Authority spokeswoman said.",
        "The Averly Port Authority confirmed the strike.",
        "A statement from the Averly Port Authority said dockers are on strike.",
        "The Averly Port Authority met. Dockers are on strike, the authority said.",
    ],
)
def test_an_unnamed_spokesperson_is_the_body(text):
    assert speakers(text)[-1] == "Averly Port Authority"


def test_a_named_spokesperson_keeps_the_body_beside_the_name():
    text = "Dockers left, said Jan Novak, a spokesman for the Averly Port Authority."
    (claim,) = read_claims(text, None)
    assert (claim.speaker, claim.speaks_for) == ("Jan Novak", "Averly Port Authority")


@pytest.mark.parametrize(
    "text",
    [
        "Officials said dockers are on strike.",
        "Dockers are on strike, a source close to Jan Novak said.",
        "Dockers are on strike, according to witnesses.",
        "Police said dockers are on strike.",
        "A company spokesman said dockers are on strike.",
        "An Averly Port Authority official said dockers are on strike.",
        "He said dockers are on strike.",
        "It was reported that dockers are on strike.",
        "Jan Novak is on strike.",
        "Jan Novak added two cranes.",
        "Jan Novak was told that dockers are on strike.",
        "Jan Novak did not say whether dockers are on strike.",
    ],
)
def test_a_voice_that_could_be_anybody_is_no_speaker(text):
    assert speakers(text) == [None]


@pytest.mark.parametrize("marks", ['""', "\u201c\u201d", "''"])
def test_a_quotation_has_one_speaker_throughout(marks):
    text = "{0}We are out. Nobody works,{1} said Ana Ruiz. {0}The gate is shut.{1} Ships wait."
    assert speakers(text.format(*marks)) == ["Ana Ruiz", "Ana Ruiz", "Ana Ruiz", None]


def test_an_unclosed_quotation_does_not_take_the_rest_of_the_report():
    assert speakers('Ana Ruiz said: "We are out. ' + "Ships wait. " * 20)[1:] == [None] * 20


@pytest.mark.parametrize(
    "text",
    [
        "The strike has ended.",
        "THE STRIKE IS\nOVER.",
        "The strike at Port Averly is now over, Novak said.",
        "The strike ended in a deal.",
        "The strike has been suspended.",
        "The union called off the strike.",
        "Dockers are no longer on strike.",
        "Dockers are not on strike any more.",
        "Dockers have returned to work.",
        "The government lifted the curfew.",
        "According to Novak, the port has reopened.",
        "Correction: there is no strike.",
        "Novak retracted his statement.",
        "Novak now says he was wrong.",
        "Our earlier report of a strike was incorrect.",
    ],
)
def test_corrections_and_endings_supersede(text):
    assert supersedes(text)


@pytest.mark.parametrize(
    "text",
    [
        "Dockers are on strike.",
        "There is no strike.",
        "The strike has not ended.",
        "The strike is far from over.",
        "The strike is over pay.",
        "Has the strike ended?",
        "If the strike ends, ships will sail.",
        "The union may call off the strike.",
        "The union refused to call off the strike.",
        "Novak denied that the strike has ended.",
        "Dockers have stopped work.",
        "Talks ended without a deal.",
        "It is an open-ended strike.",
        "The crane lifted a box.",
    ],
)
def test_other_sentences_do_not(text):
    assert not supersedes(text)
