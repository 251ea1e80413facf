from datetime import UTC, datetime

import pytest
from fpdf import FPDF
from PIL import Image

from tests.ingest.inputs.reading import read, refusal

MADE = datetime(2024, 3, 4, 12, tzinfo=UTC)
SCAN = None


def pdf(*pages, head="", foot="", password=None):
    made = FPDF()
    made.set_font("helvetica")
    made.set_creation_date(MADE)
    made.set_title("Harbour report")
    if password:
        made.set_encryption("owner", password)
    for number, page in enumerate(pages, 1):
        made.add_page()
        if head:
            made.text(20, 12, head)
        if page is SCAN:
            made.image(Image.new("L", (50, 70), 200), 0, 0, 210, 297)
        for row, line in enumerate((page or "").split("\n")):
            made.text(20, 40 + 6 * row, line)
        if foot:
            made.text(20, 285, foot.format(number))
    return bytes(made.output())


def words(record):
    return " ".join(record.text.split())


@pytest.mark.parametrize("foot", ["Page {} of 3", "{}", "Harbour Office, sheet {}"])
def test_a_sentence_runs_on_past_heads_and_feet(tmp_path, foot):
    pages = pdf("The cranes have", "stood still since", "Monday.", head="TLP:AMBER", foot=foot)
    (record,) = read(tmp_path / "a.pdf", pages)
    assert record.text == "TLP:AMBER\n\nThe cranes have\nstood still since\nMonday."
    assert (record.title, record.time, record.properties["tlp"]) == (
        "Harbour report",
        MADE,
        "TLP:AMBER",
    )


def test_lines_that_only_look_alike_are_no_running_feet(tmp_path):
    made = FPDF()
    made.set_font("helvetica")
    for ships in (7, 3, 12):
        made.add_page()
        made.text(20, 285, f"Ships waiting: {ships}")
    assert read(tmp_path / "a.pdf", bytes(made.output()))[0].text.count("Ships waiting") == 3


def test_a_word_cut_at_a_lines_end_is_whole_again(tmp_path):
    page = "The crane oper-\nators held a walk-\nout today. The walk-out goes on."
    (record,) = read(tmp_path / "a.pdf", pdf(page))
    assert words(record) == "The crane operators held a walk-out today. The walk-out goes on."


def test_a_stated_date_beats_the_users_which_beats_the_files(tmp_path):
    given = datetime(2020, 1, 1, tzinfo=UTC)
    assert read(tmp_path / "a.pdf", pdf("Cranes stand."), time=given)[0].time == given
    assert read(tmp_path / "a.pdf", pdf("Date: 2 May 2019\nCalm."), time=given)[0].time.year == 2019


@pytest.mark.parametrize("foot", ["", "Scanned by Harbour Office {}"])
def test_a_scan_is_named(tmp_path, foot):
    assert "looks like a scanned PDF" in refusal(tmp_path / "a.pdf", pdf(SCAN, SCAN, foot=foot))


def test_scanned_pages_among_others_are_named(tmp_path):
    skipped = []
    (record,) = read(tmp_path / "a.pdf", pdf("Cranes stand.", SCAN), skipped=skipped)
    assert record.text == "Cranes stand."
    assert "a.pdf, page 2: scanned" in skipped[0]


def test_a_locked_or_broken_file_is_named(tmp_path):
    assert refusal(tmp_path / "a.pdf", pdf("x", password="p")) == "a.pdf: has a password."
    assert "is damaged" in refusal(tmp_path / "a.pdf", pdf("x")[:200])
