"""What reading finds in one sentence, before any hypothesis is considered."""

from dataclasses import dataclass, field
from datetime import datetime

QUESTIONS = ("who", "what", "where", "when", "why", "how")

Span = tuple[int, int]
"""The start and end of some words, in characters from the start of the report's text."""

Period = tuple[datetime, datetime]
"""From the first instant up to, but not including, the second. Both are in UTC."""


@dataclass(frozen=True, slots=True)
class Answer:
    """One answer to one question."""

    name: str
    """Whom or what the words mean: the full name for a pronoun, the date for "last Tuesday"."""
    span: Span | None = None
    """Where the words stand. An answer that a record gave outright has none."""
    period: Period | None = None
    """For `when`, the time that the words resolve to."""
    proper: bool = False
    """Whether `name` is a proper name, as "Port Averly" is and "dock workers" is not."""
    words: str | None = None
    """The report's own words at `span`, with line breaks as spaces."""
    in_title: bool = False
    """Whether `span` counts from the start of the report's title rather than of its text."""


@dataclass(slots=True)
class Claim:
    """A sentence of a report, or a record that answers some of the six questions."""

    text: str
    span: Span | None = None
    time: datetime | None = None
    """When it was reported, if that is known."""
    answers: dict[str, list[Answer]] = field(default_factory=dict)
    """By question, best first. A question that the text does not answer is absent."""
    resolved: str | None = None
    """The text with pronouns replaced by whom they mean, where that differs from `text`."""
    speaker: str | None = None
    """Whom the claim is attributed to, in a form that is the same from one report to the next."""
    speaks_for: str | None = None
    """The body for which a named speaker is the spokesperson. Other reports may name only it."""
    supersedes: bool = False
    """Whether the speaker corrects an earlier claim or says that a state has ended."""
    certainty: float | None = None
    """The probability that the source itself put on the claim, as a STIX confidence does."""
