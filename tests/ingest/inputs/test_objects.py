import subprocess
import sys
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beliefgraph.errors import InputError
from beliefgraph.ingest.inputs import Problems, records_from
from beliefgraph.ingest.inputs.fields import FIELDS
from beliefgraph.ingest.inputs.problems import MAX_SHOWN

JUDGED = {"hypothesis": "strike", "belief": 0.6}


def one(given, **options):
    problems = Problems()
    records = records_from([given], problems, **options)
    problems.raise_if_any()
    return records[0]


def test_the_missing_number_is_zero():
    record = one({"hypothesis": "strike", "disbelief": 0.4})
    assert (record.belief, record.disbelief) == (0.0, 0.4)
    assert one({"hypothesis": "strike", "belief": 0}).disbelief == 0.0
    assert one({"hypothesis": "strike", "text": "Cranes stand."}).belief is None


def test_the_digest_never_changes():
    assert one(JUDGED).digest == "4d2b2fb7f3504b0c4d39baaf99632a23"
    assert one(JUDGED).id == "4d2b2fb7f3504b0c4d39baaf99632a23"[:20]


def test_the_digest_sees_every_field_but_the_id():
    changes = [{}, {"belief": 0.5}, {"disbelief": 0.1}, {"time": "2024-03-04"}, {"n": 1}, {"n": 2}]
    changes += [{field: "x"} for field in ("hypothesis", "source", "origin", "title", "text")]
    changes += [{"who": "x"}, {"where": "x"}, {"who": ["x", "y"]}, {"who": "x, y"}]
    assert len({one(JUDGED | change).digest for change in changes}) == len(changes)
    assert one(JUDGED | {"id": "r1"}).digest == one(JUDGED).digest


def test_what_nobody_can_see_makes_no_new_record():
    plain = one({"text": "Café closed.\nAll day.", "source": "Café Radio", "a": 1, "b": 2})
    odd = {"b": 2.0, "a": "1", "Source ": "Cafe\u0301\xa0Radio", "id": "", "who": []}
    odd = one(odd | {"text": " Cafe\u0301 closed. \r\nAll day.\n"})
    assert (odd.id, odd.source) == (plain.id, "Café Radio")


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (JUDGED | {"disbelief": 0.5}, "belief 0.6 and disbelief 0.5 add to more than 1."),
        (JUDGED | {"belief": 70}, "belief 70 is not between 0 and 1. For a percentage, write 70%."),
        (JUDGED | {"belief": -0.1}, "not between 0 and 1"),
        (JUDGED | {"belief": 10**400}, "not a number"),
        (JUDGED | {"belief": "high"}, 'belief "high" is not a number from 0 to 1.'),
        (JUDGED | {"belief": True}, "is not a number"),
        (JUDGED | {"disbelief": float("nan")}, "disbelief is NaN"),
        ({"belief": 0.5, "text": "x"}, "but no hypothesis"),
        ({"hypothesis": "strike", "who": "dockers"}, "no belief, disbelief or text"),
        ({"title": "x", "text": " "}, "has no text"),
        ({}, "has no text"),
        ([1], "is not an object"),
        ({"text": {"a": 1}}, "text must be text"),
        ({"who": [["a"]]}, "who must be text"),
        ({"text": "x\ud83d"}, "half a character"),
        ({"text": "x", "tags": ["\ud83d"]}, "half a character"),
        ({"text": "x", "\ud83d": 1}, "half a character"),
        ({"text": "x", "": 1}, "cannot be the name of a field"),
        ({"text": "x", "thing": object()}, "cannot be stored"),
        ({"text": "x", "Text": "y"}, '"text" is given twice'),
        ({"text": "x", "kind": 1, "given_kind": 2}, "given twice"),
        ({"text": "x", "time": "yesterday"}, "is not a date"),
        ({"text": "x", "time": "03/04/2024"}, "could have the day or the month first"),
        *[({"text": "x", f: "n" * 1001}, "over 1,000") for f in ("id", "source", "origin", "who")],
    ],
)
def test_a_bad_record_is_named_and_left_out(given, cause):
    problems = Problems()
    assert [r.id for r in records_from([JUDGED | {"id": "ok"}, given], problems)] == ["ok"]
    (message,) = problems.messages
    assert message.startswith("records, record 2: ")
    assert cause in message
    message.encode()


@pytest.mark.parametrize(
    "name",
    ["beleif", "Beliefs", "belief_score", "belief (%)", "disbelif", "dis-belief", "unbelief"],
)
def test_a_misspelt_number_does_not_turn_a_judgement_into_a_report(name):
    with pytest.raises(InputError, match="looks like a misspelt"):
        one({"hypothesis": "strike", "text": "Cranes stand.", name: 0.9})


@pytest.mark.parametrize("name", ["hypotesis", "hypotheses", "hypothesis_id", "soruce", "orgin"])
def test_a_misspelt_name_is_refused(name):
    with pytest.raises(InputError, match="looks like a misspelt"):
        one({"text": "Cranes stand.", name: "strike"})


@pytest.mark.parametrize("name", ["relief", "brief", "score", "resource", "source_url", "region"])
def test_other_words_are_properties(name):
    assert one({"text": "x", name: 0.5}).properties == {name: 0.5}


@pytest.mark.parametrize("written", ["0.7", " .7", "0,7", "70%", "70 %", Decimal("0.7"), "7e-1"])
def test_spellings_of_a_number(written):
    assert one(JUDGED | {"belief": written}).belief == 0.7


def test_a_rounding_error_past_one_is_mended():
    record = one(JUDGED | {"disbelief": 0.4000000000000002})
    assert record.belief + record.disbelief <= 1


def test_properties_are_what_neo4j_can_hold():
    given = {"map": {"b": 1, "a": [None]}, "mixed": [1, "a"], "big": 2**64, "numbers": (1, 2.5)}
    given |= {"nan": float("nan"), "inf": float("inf"), "numpy": np.int32(3), "kind": "memo"}
    assert one({"text": "x"} | given).properties == {
        "map": '{"a": [null], "b": 1}',
        "mixed": '[1, "a"]',
        "big": "18446744073709551616",
        "numbers": [1.0, 2.5],
        "inf": "inf",
        "numpy": 3,
        "given_kind": "memo",
    }


def test_times_are_in_utc():
    noon = datetime(2024, 3, 4, 12, tzinfo=UTC)
    east = noon.astimezone(timezone(timedelta(hours=2)))
    for time in (east, noon.replace(tzinfo=None), 1709553600, np.datetime64("2024-03-04T12:00")):
        found = one({"text": "x", "time": time}).time
        assert (found, found.tzinfo) == (noon, UTC)
    assert one({"text": "x", "time": date(2024, 3, 4)}).time == noon.replace(hour=0)


def test_defaults_fill_only_what_is_lacking():
    time = datetime(2024, 1, 1, tzinfo=UTC)
    filled = one({"text": "x"}, source="Radio", time=time)
    assert filled.digest == one({"text": "x", "source": "Radio", "time": time}).digest
    own = one({"text": "x", "source": "Own", "time": "2023-05-06"}, source="Radio", time=time)
    assert (own.source, own.time.year) == ("Own", 2023)


def test_rows_without_an_origin_do_not_share_one():
    assert one(JUDGED | {"origin": "N/A"}).origin is None


def test_answers_may_be_lists_written_out():
    for who in (["Ann", "Bo", "Ann"], '["Ann", "Bo"]', "['Ann', 'Bo']"):
        assert one({"who": who}).answers == {"who": ["Ann", "Bo"]}
    assert one({"who": "[redacted]", "when": 2019}).answers == {
        "who": ["[redacted]"],
        "when": ["2019"],
    }


def test_a_marking_in_the_words_or_a_field_sets_tlp():
    assert one({"text": "TLP:AMBER Cranes stand.", "tlp": "green"}).properties["tlp"] == "TLP:AMBER"
    assert one({"text": "x", "marking": "red"}).properties == {"marking": "red"}


def test_problems_are_capped_and_counted():
    problems = Problems()
    assert not problems
    records_from([{}] * (MAX_SHOWN + 5), problems)
    with pytest.raises(InputError) as raised:
        problems.raise_if_any()
    assert raised.value.problems[-2:] == ("... and 5 more.", "Nothing was stored.")


SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters())
VALUES = st.recursive(SCALARS, lambda v: st.lists(v) | st.dictionaries(st.text(), v), max_leaves=5)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.dictionaries(st.sampled_from([*FIELDS, "x"]), VALUES, max_size=3), max_size=6))
def test_any_object_is_a_record_or_a_problem_whatever_comes_with_it(objects):
    together = records_from(objects, Problems(), day_first=True)
    alone = []
    for given_object in objects:
        problems = Problems()
        found = records_from([given_object], problems, day_first=True)
        assert bool(found) != bool(problems)
        alone += found
    assert [record.digest for record in together] == [record.digest for record in alone]


def test_one_record_loads_no_heavy_library():
    code = (
        "import sys; from beliefgraph.ingest.inputs import *;"
        "records_from([{'text': 'x', 'time': '4 March 2024'}], Problems());"
        "print({'polars', 'numpy', 'dateparser', 'lxml'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
