"""Wire messages, many to a file: each with a number, a dateline, or ZCZC and NNNN around it."""

import re
from itertools import pairwise

from beliefgraph.formats.document import Document, Skip

_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]{0,6}\.?"
DATELINE = re.compile(
    r"(?P<place>[A-Z][^\W\d]+(?:[ .'/-]{1,2}[^\W\d]+){0,4}"
    r"(?: \([^()]{2,40}\)|, [A-Z][\w. ]{1,25}?)?)"
    rf"(?:,? (?P<date>\d\d? {_MONTH}(?: \d\d(?:\d\d)?)?|{_MONTH} \d\d?(?:, \d{{4}})?)|, NO DATE"
    r"|(?= \((?:AP|AFP|Reuters|REUTERS|UPI)\)))"
    r"(?:\s+[(\[](?P<agency>(?:[^()\[\]]|\([^()]{1,30}\)){1,80})[)\]])?\s*(?:--?|[\u2013\u2014])\s+"
)
"""`SAN SALVADOR, 18 FEB 90 (DPA) -- ` and its like."""

_NUMBER = re.compile(
    r"^[ \t]*(?P<id>[A-Z][A-Z\d]*(?:-[A-Z\d]+)*-\d{3,})(?: +\([^()\n]*\))?[ \t]*$", re.MULTILINE
)
_FRAME = re.compile(r"^[ \t\x01\x03]*(?:ZCZC\b.*|NNNN)[ \t\x03]*$", re.MULTILINE)
_PARAGRAPH = re.compile(r"(?:\A|\n[ \t]*\n)\s*")
_RUBRIC = re.compile(r"\s*\[([^\[\]]{1,400})\]")
_PLAIN_RUBRICS = {"TEXT", "EXCERPT", "EXCERPTS", "CONTINUED"}
_TIME_GROUP = re.compile(r"\b\d{6}Z ?[A-Z]{3} ?\d\d(?:\d\d)?\b")
_SENDER = re.compile(r"^[ \t]*FM +(.+)$", re.MULTILINE)
_BREAK = re.compile(r"^[ \t]*BT[ \t]*$", re.MULTILINE)


def wire_messages(text: str, name: str, skip: Skip) -> list[Document]:
    """Return the messages in a text, or nothing if it is not a file of wire messages."""
    numbers = [found for found in _NUMBER.finditer(text) if _stands_alone(found)]
    parts: list[tuple[str | None, str]]
    if _FRAME.search(text):
        parts = [(None, part) for part in _FRAME.split(text)]
    elif numbers and _is_numbered(text, numbers):
        ends = [number.start() for number in numbers[1:]] + [len(text)]
        parts = [(None, text[: numbers[0].start()])]
        parts += [(n["id"], text[n.end() : end]) for n, end in zip(numbers, ends, strict=True)]
    else:
        starts = [at.end() for at in _PARAGRAPH.finditer(text) if _opens_message(text, at.end())]
        if len(starts) < 2 and not (starts and text.isupper()):
            return []
        parts = [(None, text[start:end]) for start, end in pairwise([0, *starts, len(text)])]
    messages: list[Document] = []
    for number, part in parts:
        if part.strip() or number:
            message = _message(part.strip(), number, f"message {number or len(messages) + 1}")
            if message.text.strip():
                messages.append(message)
            else:
                skip(f"{name}, {message.where}: has no text.")
    return messages


def agency_of(dateline: re.Match[str]) -> str | None:
    """Return who sent a message. Every country has a "domestic service", so it needs its place."""
    agency = re.sub(r" ?- ?", "-", " ".join((dateline["agency"] or "").split()))
    return f"{dateline['place']} {agency}" if agency == "DOMESTIC SERVICE" else agency or None


def _stands_alone(number: re.Match[str]) -> bool:
    """Tell a message's number from a code that wrapping left alone on a line."""
    above = number.string[max(number.start() - 200, 0) : number.start()].split("\n")[-2:][0]
    return not above.strip() or bool(DATELINE.match(number.string[number.end() :][:300].lstrip()))


def _is_numbered(text: str, numbers: list[re.Match[str]]) -> bool:
    """Tell a file of messages from a report that has codes, such as CVE numbers, as headings."""
    after = numbers[0].end()
    if DATELINE.match(text[after : after + 300].lstrip()):
        return True
    return text.isupper() and not text[: numbers[0].start()].strip()


def _opens_message(text: str, at: int) -> bool:
    dateline = DATELINE.match(text, at, at + 300)
    # "Monday, 4 March - ..." opens an entry in a diary, not a message.
    return bool(dateline and (dateline["agency"] or text[at : dateline.end() + 40].isupper()))


def _message(text: str, number: str | None, where: str) -> Document:
    message = Document(text, where, id=number)
    if dateline := DATELINE.match(text):
        message.time, message.source = dateline["date"], agency_of(dateline)
        at, rubrics = dateline.end(), []
        while rubric := _RUBRIC.match(text, at):
            at = rubric.end()
            rubrics.append(" ".join(rubric[1].split()))
        # Without its dateline the first line is short, and would pass for a headline.
        message.text = re.sub(r"(?<=\S) *\n(?=\S)", " ", text[at:])
        message.extras = {
            "dateline": " ".join(dateline["place"].split()),
            "rubrics": [rubric for rubric in rubrics if rubric not in _PLAIN_RUBRICS] or None,
        }
    elif len(parts := _BREAK.split(text)) > 1:
        # Military messages: a heading, then the text between two lines of BT.
        sender, sent = _SENDER.search(parts[0]), _TIME_GROUP.search(parts[0])
        message.source = sender[1] if sender else None
        message.time = sent[0] if sent else None
        message.text = "\n".join(parts[1:])
        message.extras = {"heading": parts[0]}
    else:
        # A slug or a headline may stand above the dateline.
        lines = (DATELINE.match(line.strip()) for line in text[:1000].split("\n")[:8])
        if dateline := next(filter(None, lines), None):
            message.time, message.source = dateline["date"], agency_of(dateline)
    return message
