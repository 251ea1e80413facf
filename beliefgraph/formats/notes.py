"""Plain text and Markdown, and what the first lines of any document say of it."""

import re
from collections.abc import Iterator
from pathlib import Path

from beliefgraph.errors import InputError
from beliefgraph.formats.document import Document, Skip
from beliefgraph.formats.structured import parse_structured
from beliefgraph.formats.text import read_text
from beliefgraph.formats.wires import DATELINE, agency_of, wire_messages

HEAD_LINES = 8
"""A letterhead or a memo's header ends within this many lines that are not empty."""

_FRONT_MATTER = re.compile(r"---[ \t]*\n(\w[\w -]*:.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_LABELLED = re.compile(
    r"[-*_| ]*(date|dated|dtg|published|source|title|subject)[*_ ]*[:|][*_\s]*(.{1,300}?)[*_| ]*",
    re.IGNORECASE,
)
_LABELS = {"dated": "date", "dtg": "date", "published": "date", "subject": "title"}
_BARE_DATE = re.compile(
    r"(?:\w+day,? )?(?:\d\d?\w{0,2} [^\W\d]{3,9},? \d{4}|[^\W\d]{3,9}\.? \d\d?\w{0,2},? \d{4})"
    r"|\d{4}-\d\d-\d\d"
)
_LONGEST_HEADING = 100
_HEAD_CHARACTERS = HEAD_LINES * _LONGEST_HEADING
_LONGEST_NAME = 6
"""Words. More after "Source:" may be what a source says."""


def read_notes(path: Path, name: str, skip: Skip) -> Iterator[Document]:
    """Yield the report in a text file, or each of its wire messages."""
    text = read_text(path, name).strip("\ufeff\x1a\0")
    # A fixed-width export leaves a few of these; a binary file has them all through.
    if text.count("\0") > max(len(text) // 100, 3):
        raise InputError(f"{name}: is not text, nor in any other format that can be read.")
    text = text.replace("\0", "")
    if not text.strip():
        raise InputError(f"{name}: is empty.")
    if front := _FRONT_MATTER.match(text):
        yield _with_front_matter(front, name)
    else:
        yield from wire_messages(text, name, skip) or [headed(text)]


def headed(text: str) -> Document:
    """Return a document with the title, date and source that its first lines state."""
    stated: dict[str, str | None] = {}
    lines = [line.strip() for line in text[:4000].split("\n") if line.strip()][:HEAD_LINES]
    for number, line in enumerate(lines):
        if dateline := DATELINE.match(line):
            stated = {"date": dateline["date"], "source": agency_of(dateline)} | stated
            break
        if labelled := _LABELLED.fullmatch(line):
            label = labelled[1].lower()
            stated.setdefault(_LABELS.get(label, label), labelled[2])
        elif _BARE_DATE.fullmatch(line.strip("*_")):
            stated.setdefault("date", line.strip("*_"))
        elif number == 0 and line.startswith("# "):
            stated["title"] = line.strip("# ")
        elif len(line) > _LONGEST_HEADING or (line.endswith(".") and ":" not in line):
            # The body has begun: a date or a source from here on is that of something in it.
            break
    title, date, source = map(stated.get, ("title", "date", "source"))
    return Document(text, title=title, time=date, source=source)


def is_letterhead(sentence: str, start: int) -> bool:
    """Say whether words at some place in a text only state its date or its source."""
    labelled = start < _HEAD_CHARACTERS and _LABELLED.fullmatch(sentence)
    if not labelled or _LABELS.get(labelled[1].lower(), labelled[1].lower()) == "title":
        return False
    return len(labelled[2].split()) <= _LONGEST_NAME and not labelled[2].endswith((".", "!", "?"))


def _with_front_matter(front: re.Match[str], name: str) -> Document:
    """Take YAML front matter as the record's other fields."""
    fields = parse_structured(f"\n{front[1]}", name)
    if not isinstance(fields, dict):
        return headed(front.string)
    document = headed(front.string[front.end() :])
    document.extras = fields
    if "date" in fields:
        document.time = str(fields.pop("date") or "") or document.time
    return document
