"""A record that has passed validation."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any


@dataclass(slots=True)
class Record:
    """One row, object or document of the input. What the input did not give is None."""

    place: str
    """Where it stood, for messages: `reports.csv, row 14`."""
    id: str
    digest: str
    """A hash of the content, the same in whichever format the content came."""
    hypothesis: str | None = None
    belief: float | None = None
    """Belief and disbelief are both numbers or both None."""
    disbelief: float | None = None
    source: str | None = None
    origin: str | None = None
    time: datetime | None = None
    """In UTC."""
    title: str | None = None
    text: str | None = None
    answers: dict[str, list[str]] | None = None
    """By question, for those of the six that the record answers."""
    certainty: float | None = None
    """The probability that the source put on its text: 0.9 for a STIX confidence of 80."""
    properties: dict[str, Any] | None = None
    """The other fields, as values that Neo4j can hold."""
    file: str | None = None
    """The base name of the file that it came from. It is no part of the content."""
