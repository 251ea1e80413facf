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
_LONGEST_NAME = 4
_IN_A_NAME = {"of", "the", "and", "for", "de"}
_LETTER = re.compile(r"\w")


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


def is_letterhead(sentence: str, start: int, text: str) -> bool:
    """Say whether a sentence at some place in a text only states the date or source of the rest."""
    labelled = start < _HEAD_CHARACTERS and _LABELLED.fullmatch(sentence)
    if not (labelled and _LETTER.search(text, start + len(sentence))):
        return False
    label, words = labelled[1].lower(), labelled[2].split()
    if label == "source":
        # "Source: Iran to cut exports" is a headline.
        is_name = all(word in _IN_A_NAME or not word.islower() for word in words[1:])
        return is_name and len(words) <= _LONGEST_NAME
    return _LABELS.get(label, label) == "date" and not labelled[2].endswith(".")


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
