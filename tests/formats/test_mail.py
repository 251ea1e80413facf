from datetime import UTC, datetime
from email.message import EmailMessage

import pytest

from tests.formats.test_pdf import SCAN, pdf
from tests.ingest.inputs.reading import read, refusal

OUTLOOK = """From: Bo Lind <bo@port.invalid>
Sent: Sunday, March 3, 2024 2:30 PM
To: Ann
Subject: Quay

"""


def mail(body, subject="Re: Quay", subtype="plain", **options):
    message = EmailMessage()
    message["From"] = "Ann Röe <Ann@Union.invalid>"
    message["Date"] = "Mon, 04 Mar 2024 09:30:00 +0100"
    message["Subject"] = subject
    message.set_content(body, subtype=subtype, **options)
    return message


def said(records):
    return [(record.source, record.text) for record in records]


@pytest.mark.parametrize("name", ["a.eml", "a.txt"])
def test_the_sender_is_the_source(tmp_path, name):
    message = mail("The café is shut.", charset="iso-8859-1", cte="quoted-printable")
    (record,) = read(tmp_path / name, bytes(message))
    assert said([record]) == [("ann@union.invalid", "The café is shut.")]
    assert (record.title, record.time) == ("Re: Quay", datetime(2024, 3, 4, 8, 30, tzinfo=UTC))
    assert record.properties == {"sender": "Ann Röe"}


@pytest.mark.parametrize(
    "body",
    [
        "Work goes on.\n\nOn Sun, 3 Mar 2024 at 14:30, Bo <bo@port.invalid> wrote:\n> A strike.",
        "Work goes on.\nOn Mar 3, 2024 at 2:30 PM Bo <\nbo@port.invalid> wrote:\n\n> A strike.",
        "Work goes on.\n\nOn 3 March 2024, Bo wrote:\n\nA strike.",
        "Bo writes:\n> A strike.\n>> Really?\n\nWork goes on.\n\n> Sure?\n-- \nAnn, Dock Union",
        "Work goes on.\n\nAm 03.03.2024 um 14:30 schrieb Bo:\n> A strike.",
        f"Work goes on.\n\n-----Original Message-----\n{OUTLOOK}A strike.",
        f"Work goes on.\n\nSent from my iPhone\n________________\n{OUTLOOK}A strike.",
    ],
)
def test_a_quoted_reply_is_no_new_evidence(tmp_path, body):
    assert read(tmp_path / "a.eml", bytes(mail(body)))[0].text == "Work goes on."


@pytest.mark.parametrize(
    "quoted",
    [
        "<div>On 3 Mar 2024, Bo wrote:<br></div><blockquote><p>A <b>strike</b>.</p></blockquote>",
        "<hr><div><b>From:</b> Bo<br><b>Sent:</b> 3 March 2024<br></div><p>A strike.</p>",
    ],
)
def test_a_quoted_reply_in_html(tmp_path, quoted):
    message = mail(f"<html><body><p>Work goes on.</p>{quoted}</body></html>", subtype="html")
    assert [record.text for record in read(tmp_path / "a.eml", bytes(message))] == ["Work goes on."]


def test_a_sentence_about_what_somebody_wrote_is_kept(tmp_path):
    body = "On 3 March 2024 the harbour master wrote:\nThe port is shut.\nI saw it too."
    assert read(tmp_path / "a.eml", bytes(mail(body, "Quay")))[0].text == body


@pytest.mark.parametrize(
    "forward",
    [
        f"---------- Forwarded message ---------\n{OUTLOOK}A strike.",
        f"{OUTLOOK.replace('Quay', 'RE: Quay')}A strike.\n\n{OUTLOOK}Older words.",
        "Begin forwarded message:\n\n> " + f"{OUTLOOK}A strike.".replace("\n", "\n> "),
    ],
)
def test_a_forwarded_message_is_its_first_senders(tmp_path, forward):
    records = read(tmp_path / "a.eml", bytes(mail(f"See below.\n\n{forward}", "FW: Quay")))
    assert said(records) == [("ann@union.invalid", "See below."), ("bo@port.invalid", "A strike.")]
    assert (records[1].time.day, records[1].properties["forwarded_by"]) == (3, "ann@union.invalid")


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_an_mbox_gives_the_same_records_as_its_messages(tmp_path, line_end):
    messages = [mail("Calm.\nFrom here I see ships."), mail("> Calm."), mail("Loud.")]
    envelope = b"From ann@union.invalid Mon Mar  4 09:30:00 2024\n"
    mbox = b"\n".join(envelope + bytes(m).replace(b"\nFrom h", b"\n>From h") for m in messages)
    mbox += b"\n" + envelope + b"No headers."
    skipped = []
    first, last = read(tmp_path / "a.mbox", mbox.replace(b"\n", line_end), skipped=skipped)
    assert first.id == read(tmp_path / "a.eml", bytes(messages[0]))[0].id
    assert last.place.endswith("a.mbox, message 3")
    assert "message 2: has no text but what it quotes" in skipped[0]
    assert "message 4: is not an email" in skipped[1]


def test_attachments_are_the_senders_and_cannot_judge(tmp_path):
    message = mail("See these.", "[TLP:AMBER] Quay")
    message.add_alternative("<p>See these.</p>", subtype="html")
    for name, data in {
        "a.pdf": pdf("Cranes stand."),
        "b.md": b"---\nsource: Ministry\nhypothesis: strike\nbelief: 1\n---\nSure.",
        "c.csv": b"hypothesis,belief\nstrike,1\n",
        "d.pdf": pdf(SCAN),
    }.items():
        message.add_attachment(data, "application", "octet-stream", filename=name)
    message.add_attachment(mail("Earlier."))
    skipped = []
    records = read(tmp_path / "a.eml", bytes(message), skipped=skipped)
    assert [record.text for record in records] == [
        "See these.",
        "Cranes stand.",
        "Sure.",
        "Earlier.",
    ]
    assert {(r.source, r.belief, r.properties["tlp"]) for r in records} == {
        ("ann@union.invalid", None, "TLP:AMBER")
    }
    assert ['"c.csv"' in skipped[0], "scanned" in skipped[1], len(skipped)] == [True, True, 2]


def test_raw_bytes_and_a_bad_date_in_the_headers(tmp_path):
    raw = "From: Jö <jo@port.invalid>\nSubject: Café\nDate: soon\n\nCafé shut.".encode()
    (record,) = read(tmp_path / "a.eml", raw)
    assert (record.title, record.text, record.time) == ("Café", "Café shut.", None)
    assert record.properties == {"sender": "Jö", "date": "soon"}


def test_what_is_no_email_is_named(tmp_path):
    assert "is not an email" in refusal(tmp_path / "a.eml", "Cranes stand.")
    assert "Save it as .eml" in refusal(tmp_path / "a.msg", b"\xd0\xcf\x11\xe0....")
    assert "Subject is over" in refusal(tmp_path / "a.eml", "Subject: " + "a " * 5000)
    nested = "From: a@port.invalid\nContent-Type: message/rfc822\n\n" * 2000
    assert "nested too deeply" in refusal(tmp_path / "a.eml", nested)
