"""What every reader of documents yields."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any


@dataclass(slots=True)
class Document:
    """One report. What its file does not say is None."""

    text: str
    where: str = ""
    """Its place in a file that holds several: `message 3`."""
    id: str | None = None
    title: str | None = None
    time: datetime | str | None = None
    """When it was reported. Text is a date as written, which may need the user to settle it."""
    source: str | None = None
    origin: str | None = None
    certainty: float | None = None
    extras: dict[str, Any] = field(default_factory=dict)

    def fields(self) -> dict[str, Any]:
        """Return the document as the fields of a record."""
        own = ("id", "title", "time", "source", "origin", "text")
        return self.extras | {n: value for n in own if (value := getattr(self, n)) is not None}
