"""The people and the places in these reports are fiction."""

import tracemalloc
from collections import deque
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beliefgraph.language.reading import claim_from_answers, read_claims, read_statement

THURSDAY = datetime(2024, 3, 14, 9, tzinfo=UTC)


def names(claim):
    return {question: [a.name for a in answers] for question, answers in claim.answers.items()}


def last(text):
    return list(read_claims(text, THURSDAY))[-1]


@pytest.mark.parametrize("case", [str, str.upper])
def test_a_sentence_answers_all_six(case):
    text = "Dock workers blocked the gate at Port Averly with trucks last Tuesday"
    text += " because of unpaid wages."
    assert names(last(case(text))) == {
        "who": [case("Dock workers")],
        "what": [case("blocked the gate")],
        "where": [case("Port Averly")],
        "when": ["2024-03-12"],
        "why": [case("unpaid wages")],
        "how": [case("trucks")],
    }


def test_a_question_that_is_not_answered_stays_empty():
    assert names(last("The cranes stand idle.")) == {"who": ["cranes"], "what": ["stand idle"]}


@pytest.mark.parametrize(
    ("text", "question", "expected"),
    [
        ("A warehouse was burned by masked men.", "who", ["masked men", "warehouse"]),
        ("Maria Lopez met Jan Novak in Madrid.", "who", ["Maria Lopez"]),
        ("Dockers walked out, the mayor of Velsk said.", "who", ["Dockers"]),
        ("It is likely that a trawler cut the cable.", "who", ["trawler"]),
        ("Two gunmen shot the mayor.", "what", ["shot the mayor"]),
        ("Rebels seized the dam and cut the road.", "what", ["seized the dam", "cut the road"]),
        ("Work stopped at the port of Averly.", "where", ["Averly"]),
        ("Troops have withdrawn from Velsk.", "where", ["Velsk"]),
        ("The Rotterdam strike goes on.", "where", ["Rotterdam"]),
        ("Novak said in Madrid that dockers struck in Velsk.", "where", ["Velsk"]),
        ("Novak said on Monday that dockers struck in 2019.", "when", ["2019"]),
        ("Novak said on Monday the dockers had left.", "when", None),
        ("Ships will sail on Friday.", "when", ["2024-03-15"]),
        ("Dockers left on Friday and will stay away.", "when", ["2024-03-08"]),
        ("They have been striking since Monday.", "when", ["2024-03-11/2024-03-14"]),
        ("Dockers, who last struck in 2019, walked out today.", "when", ["2024-03-14"]),
        ("Port Averly, founded in 1850, was hit by a strike.", "when", None),
        ("Dockers are on strike for the first time since 2019.", "when", None),
        ("Averly, March 14 (Herald) - Dockers walked out.", "who", ["Dockers"]),
        ("**Dockers** at [Velsk](https://example.org/a) walked out.", "where", ["Velsk"]),
        ("Workers strike in Hamburg.", "what", ["strike"]),
        ("Our informant reports that rebels took the dam.", "who", ["rebels"]),
        ("Dockers walked out over pay.", "why", ["pay"]),
        ("The plane flew over the hills.", "why", None),
        ("Dockers struck to demand higher pay.", "why", ["to demand higher pay"]),
        ("They got in by cutting the fence.", "how", ["cutting the fence"]),
        ("She met with the board.", "how", None),
    ],
)
def test_each_question_finds_its_own_words(text, question, expected):
    assert names(last(text)).get(question) == expected


@pytest.mark.parametrize(
    ("text", "who"),
    [
        ("Jan Novak runs the gate. He resigned.", "Jan Novak"),
        ("Jan Novak runs the gate. Mr Novak resigned.", "Jan Novak"),
        ("Mr Jan Novak met Ms Ana Ruiz. She resigned.", "Ana Ruiz"),
        ("Mr Jan Novak came. Mrs Eva Novak came. Mrs Novak resigned.", "Eva Novak"),
        ("Crane operators met at dawn. They resigned.", "Crane operators"),
        ("The Averly Dockers Union (ADU) met. The ADU voted.", "Averly Dockers Union"),
        ("The Averly Dockers Union met. The union voted.", "Averly Dockers Union"),
        ("THE NATIONAL LIBERATION ARMY (ELN) MET. THE ELN VOTED.", "NATIONAL LIBERATION ARMY"),
    ],
)
def test_pronouns_and_short_names_resolve(text, who):
    assert names(last(text))["who"] == [who]


@pytest.mark.parametrize("noun", ["Dockers", "Militants", "Airstrikes", "Saboteurs", "Police"])
def test_a_capital_that_only_opens_the_sentence_makes_no_name(noun):
    assert [a.proper for a in last(f"{noun} hit the town.").answers["who"]] == [False]


def test_the_resolved_text_names_what_the_sentence_points_back_at():
    assert last("A storm hit Port Averly. The port is shut.").resolved == "Port Averly is shut."
    assert (
        last("Dock workers met. They are on strike.").resolved == "The dock workers are on strike."
    )


@pytest.mark.parametrize(
    "text",
    [
        "The crane fell. It is unclear why.",
        "The crane fell. It was a shock.",
        'Jan Novak spoke. "He should resign."',
        "He resigned.",
    ],
)
def test_a_pronoun_that_points_at_nothing_is_left(text):
    assert last(text).resolved is None


def test_a_dateline_dates_the_report_and_is_no_answer():
    text = "SAN SALVADOR, 18 FEB 90 (DPA) -- [TEXT] REBELS ATTACKED A SUBSTATION YESTERDAY."
    (claim,) = read_claims(text, None)
    assert names(claim) == {
        "who": ["REBELS"],
        "what": ["ATTACKED A SUBSTATION"],
        "when": ["1990-02-17"],
    }


def test_a_statement_is_one_claim_with_its_place_and_period():
    claim = read_statement("Dock workers at Port Averly struck in 2019. They won.")
    assert [(a.name, a.proper) for a in claim.answers["where"]] == [("Port Averly", True)]
    assert claim.answers["when"][0].period[0].year == 2019


def test_given_answers_make_a_claim():
    given = {"who": ["dockers", " "], "what": ["struck"], "where": ["Velsk"], "when": ["yesterday"]}
    claim = claim_from_answers(given | {"why": []}, THURSDAY)
    assert claim.text == "dockers struck at Velsk yesterday"
    assert names(claim) == given | {"who": ["dockers"], "when": ["2024-03-13"]}
    assert claim.answers["where"][0].proper
    assert not claim.answers["who"][0].proper


WORDS = str.split(
    "Jan Novak Mr. the a This spokesman for of port Port said says told that , . : ? \" ' ( ) -- "
    "it he her they is was be not to by in at on over and because according quoted as saying "
    "citing struck used Monday 2019 5 THE ARMY (ELN) 's & who when \n İß 北京",
    " ",
)


@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.lists(st.sampled_from(WORDS), max_size=14).map(" ".join) | st.text(max_size=30))
def test_every_answer_is_tied_to_its_words(text):
    for claim in read_claims(text, THURSDAY):
        assert text[slice(*claim.span)] == claim.text
        for answers in claim.answers.values():
            for answer in answers:
                assert answer.name
                assert claim.span[0] <= answer.span[0] < answer.span[1] <= claim.span[1]
                assert " ".join(text[slice(*answer.span)].split()) == answer.words


def test_memory_does_not_grow_with_the_report(monkeypatch):
    monkeypatch.setattr("beliefgraph.language.mentions.REMEMBERED", 50)

    def peak(count):
        text = " ".join(f'"Gate {n} is shut, Mr Jan Nov{n}ak said.' for n in range(count))
        deque(read_claims(text, THURSDAY), maxlen=0)  # Fills the bounded caches of words.
        tracemalloc.start()
        deque(read_claims(text, THURSDAY), maxlen=0)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(1000) < 2 * peak(100)


def test_an_initial_before_a_small_letter_ends_no_answer():
    claim = last("The wells are contaminated with E. coli bacteria.")
    assert claim.answers["what"][0].words == "are contaminated with E. coli bacteria"


@pytest.mark.parametrize(
    ("line", "is_claim"),
    [
        ("Source: County Roads", False),
        ("**Date:** 6 November 2024", False),
        ("Subject: Bridge closed", True),
        ("Source: the dam has burst.", True),
        ("Source: Iran to cut exports", True),
        ("Source: Port of Averly", False),
        ("Source: an officer who saw the dam burst at dawn today", True),
    ],
)
def test_a_letterhead_is_no_claim(line, is_claim):
    claims = list(read_claims(f"{line}\n\nThe bridge is shut.", None))
    assert len(claims) == 1 + is_claim
    assert claims[-1].text == "The bridge is shut."
    assert len(list(read_claims(line, None))) == 1
