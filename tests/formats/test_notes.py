from datetime import UTC, datetime

import pytest

from tests.ingest.inputs.reading import read, refusal

MARCH_4 = datetime(2024, 3, 4, tzinfo=UTC)
GIVEN = datetime(2020, 1, 1, tzinfo=UTC)


def test_a_text_has_one_id_wherever_and_however_it_is_saved(tmp_path):
    (first,) = read(tmp_path / "a.txt", "Cranes stand.\nShips wait.\n")
    (second,) = read(tmp_path / "b/c.md", "Cranes stand. \r\nShips wait.".encode("utf-16"))
    (third,) = read(tmp_path / "d.json", {"text": "Cranes stand.\nShips wait."})
    assert first.id == second.id == third.id
    assert (first.time, first.title, first.source) == (None, None, None)


@pytest.mark.parametrize(
    "text",
    [
        "---\ntitle: Strike\ndate: 2024-03-04\nsource: Gazette\n---\nCranes stand.",
        "---\nTitle: Strike\ntime: 4 March 2024\nsource: Gazette\n---\nCranes stand.",
        "# Strike\n\n**Date:** March 4, 2024\n**Source:** Gazette\n\nCranes stand.",
        "MEMO\nSubject: Strike\nSource: Gazette\n4 March 2024\n\nCranes stand.",
        "# Strike\n\nPORT AVERLY, March 4, 2024 (Gazette) - Cranes stand.",
    ],
)
def test_a_document_states_its_own_date_and_source(tmp_path, text):
    (record,) = read(tmp_path / "a.md", text, time=GIVEN, source="Other")
    assert (record.title, record.time, record.source) == ("Strike", MARCH_4, "Gazette")
    assert record.text.endswith("Cranes stand.")


def test_a_date_in_the_body_is_not_the_documents(tmp_path):
    assert read(tmp_path / "a.txt", "A meeting is planned.\nDate: 4 March 2024\n")[0].time is None


def test_an_ambiguous_date_needs_the_users_word(tmp_path):
    path = tmp_path / "a.txt"
    assert "day or the month first" in refusal(path, "Date: 04/03/2024\n\nCranes stand.")
    assert read(path, day_first=True)[0].time == MARCH_4
    assert read(path, time=GIVEN)[0].time == GIVEN


def test_front_matter_may_judge(tmp_path):
    (record,) = read(tmp_path / "a.md", "---\nid: 1.10\nhypothesis: strike\nbelief: .6\n---\nSeen.")
    assert (record.id, record.belief, record.text) == ("1.10", 0.6, "Seen.")


def test_a_stray_nul_is_dropped_but_binary_data_is_refused(tmp_path):
    assert read(tmp_path / "a.txt", "Calm.\0\nAll day.")[0].text == "Calm.\nAll day."
    assert "is not text" in refusal(tmp_path / "a.md", "ELF\0\0\1" * 20)


def test_a_blank_file_is_not_stored(tmp_path):
    assert refusal(tmp_path / "a.txt", " \n") == "a.txt: is empty."
