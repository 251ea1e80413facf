"""The people and the places in these reports are fiction."""

from datetime import UTC, datetime

import pytest

from beliefgraph.errors import InputError
from beliefgraph.language.templates import fill_template, load_template

THURSDAY = datetime(2024, 3, 14, 9, tzinfo=UTC)
REPORT = """Masked guerrillas attacked a power substation in Velsk on Tuesday with
grenades. Ana Ruiz was killed, and twelve people were injured. The Dorna Liberation Front
claimed responsibility."""


@pytest.fixture
def template(tmp_path):
    def load(text):
        path = tmp_path / "ships.yaml"
        path.write_text(text, encoding="utf-8")
        return load_template(path)

    return load


@pytest.mark.parametrize("case", [str, str.upper])
def test_the_incident_template_finds_what_is_told_and_no_more(case):
    text = case(REPORT)
    filled = fill_template(load_template("incident"), None, text, THURSDAY)
    expected = {
        "perpetrator": "Masked guerrillas",
        "target": "power substation",
        "victim": "Ana Ruiz",
        "weapon": "grenades",
        "injured": "twelve",
        "claimed_by": "Dorna Liberation Front",
        "place": "Velsk",
        "time": "2024-03-12",
    }
    assert {name: filled[name][0].name for name in expected} == {
        name: case(words) for name, words in expected.items()
    }
    assert not any(filled[name] for name in ("ransom", "arrested", "malware", "evacuated"))
    for answer in (answer for answers in filled.values() for answer in answers):
        assert " ".join(text[slice(*answer.span)].split()) == answer.words


def test_plain_questions_find_their_answers_deep_in_a_long_report(template):
    ships = template(
        "characteristics:\n  cargo: What was the ship carrying?\n  age: How old is the pilot?"
    )
    filler = "The council met to discuss the budget for schools and libraries. " * 60
    filled = fill_template(
        ships, "Notes", f"{filler}The ship was carrying copper ore. {filler}", None
    )
    assert ships.name == "ships"
    assert {name: [a.words for a in found] for name, found in filled.items()} == {
        "cargo": ["copper ore"],
        "age": [],
    }


def test_neither_the_teller_nor_an_older_event_is_taken_for_the_incident():
    text = "Gunmen attacked a bus in Velsk on Tuesday, police chief Jan Novak said. "
    text += "The attack lasted ten minutes. " + "The road is closed while it is searched. " * 40
    text += "A bus was burned in Dorna in 1999."
    filled = fill_template(load_template("incident"), None, text, THURSDAY)
    assert [answer.name for answer in filled["perpetrator"]] == ["Gunmen"]
    assert (filled["place"][0].name, filled["time"][0].name) == ("Velsk", "2024-03-12")


def test_a_condition_that_fails_leaves_the_question_unasked(template):
    entries = "characteristics:\n  fine: {question: 'What was the fine?', near: fine}\n"
    entries += "  cargo: {question: 'What was the ship carrying?', only_if: fine}"
    assert not fill_template(template(entries), None, "The ship was carrying ore.", None)["cargo"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("- Who?", "ships.yaml: is not a template"),
        ("characteristics: {}", "ships.yaml, characteristics: "),
        ("characteristics:\n  cargo:", "characteristics.cargo: needs a question"),
        ("characteristics:\n  cargo: ' '", "characteristics.cargo.question"),
        (
            "characteristics:\n  a: {question: Who, naer: x}",
            'a.naer: is not a known key. Did you mean "near"',
        ),
        (
            "characteristics:\n  a: {question: Who, answer: ship}",
            "a.answer: Input should be 'words'",
        ),
        ("characteristics:\n  a: {question: Who, only_if: b}", 'no "b" comes before it'),
    ],
)
def test_a_faulty_template_is_refused_with_the_place_and_cause(template, text, message):
    with pytest.raises(InputError, match=message):
        template(text)


def test_an_entry_may_be_typed_loosely(template):
    entry = template("characteristics:\n  a: {question: Who, answer: Organization, near: [747]}")
    assert (entry.characteristics["a"].answer, entry.characteristics["a"].near) == (
        "organisation",
        ["747"],
    )


def test_an_unknown_name_lists_the_known():
    with pytest.raises(InputError, match="one of: incident"):
        load_template("incidents")
