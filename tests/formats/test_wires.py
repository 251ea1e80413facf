import re

import pytest

from tests.ingest.inputs.reading import read

WIRES = """\
AVX-WIRE-0001 (DESK)

   PORT AVERLY, 4 FEB 90 (HARBOUR -
PRESS) -- [REPORT] [ANN ROE] [TEXT] THE UNION
DENIED TODAY THAT CRANE OPERATORS HAD WALKED OUT OF BERTH
B-747
AT DAWN.

   SHIPS ARE WAITING.

AVX-WIRE-0002

   KESSLING (NORLAND), NO DATE (DOMESTIC SERVICE) -- [TEXT] ALL IS CALM.

AVX-WIRE-0003

   KESSLING, 25 JAN -- [EXCERPT] TALKS BEGAN.
"""


def test_each_message_is_a_report_with_its_date_and_agency(tmp_path):
    first, second, third = read(tmp_path / "a.txt", WIRES)
    assert (first.id, first.source, str(first.time.date())) == (
        "AVX-WIRE-0001",
        "HARBOUR-PRESS",
        "1990-02-04",
    )
    assert first.text.startswith("THE UNION DENIED TODAY")
    assert first.text.endswith("B-747 AT DAWN.\n\n   SHIPS ARE WAITING.")
    assert first.properties == {"dateline": "PORT AVERLY", "rubrics": ["REPORT", "ANN ROE"]}
    assert (second.source, second.time) == ("KESSLING (NORLAND) DOMESTIC SERVICE", None)
    assert (third.text, third.time, third.properties["date"]) == ("TALKS BEGAN.", None, "25 JAN")


def test_datelines_alone_part_the_messages(tmp_path):
    records = read(tmp_path / "a.txt", re.sub("AVX.*", "", WIRES))
    assert [record.text[-10:] for record in records] == ["E WAITING.", "L IS CALM.", "LKS BEGAN."]


def test_framed_military_messages(tmp_path):
    message = (
        "ZCZC AB{0}\nR 04143{0}Z MAR 24\nFM HARBOUR WATCH\nTO HQ\nBT\nSHIP {0} SAILED.\nBT\nNNNN\n"
    )
    records = read(tmp_path / "a.txt", message.format(1) + message.format(2))
    assert [(r.text, r.source, r.time.minute) for r in records] == [
        ("SHIP 1 SAILED.", "HARBOUR WATCH", 31),
        ("SHIP 2 SAILED.", "HARBOUR WATCH", 32),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "CVE-2099-0001\n\nA flaw in the crane.\n\nCVE-2099-0002\n\nA flaw in the gate.",
        "Monday, 4 March - Cranes stood.\n\nTuesday, 5 March - Ships waited.",
    ],
)
def test_an_ordinary_report_stays_whole(tmp_path, text):
    assert [record.text for record in read(tmp_path / "a.txt", text)] == [text]
