"""What every reader of documents yields."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

Skip = Callable[[str], None]
"""Takes a sentence that names what a reader passed over, and why."""


@dataclass(slots=True)
class Document:
    """One report. What its file does not say is None."""

    text: str
    where: str = ""
    """Its place in a file that holds several: `message 3`."""
    id: str | None = None
    id_per_source: bool = False
    """Whether other sources may send their own view under the same id."""
    title: str | None = None
    time: datetime | str | None = None
    """The date that it states. Text is a date as written, which may prove to be none."""
    saved: datetime | None = None
    """When the file was made: a weaker sign than a stated date, or than the user's word."""
    source: str | None = None
    anonymous_origin: str | None = None
    """The origin if there is no source, so that one author's many documents are one voice."""
    certainty: float | None = None
    extras: dict[str, Any] = field(default_factory=dict)


@dataclass(slots=True)
class Attachment:
    """A file inside a message, and what the message says of it."""

    file_name: str
    data: bytes
    message: Document
