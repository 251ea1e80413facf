"""What the reader is given of a hypothesis, and what it returns."""

from collections.abc import Sequence
from dataclasses import dataclass

from beliefgraph.language.claims import Period


@dataclass(frozen=True, slots=True)
class Topic:
    """A hypothesis, as the reader sees it."""

    id: str
    statement: str
    examples: Sequence[str] = ()
    """What a report in favour looks like."""
    counter_examples: Sequence[str] = ()
    """Sentences that the analyst ruled are not about it."""
    period: Period | None = None
    """The time that it is about."""
    examples_against: Sequence[str] = ()
    """What a report against it looks like."""
    related: Sequence[str] = ()
    """Sentences that are about it, whatever their side. They guide routing alone."""


@dataclass(frozen=True, slots=True)
class Match:
    """A hypothesis that a claim is about. `distance` runs from 0, the same, to 1."""

    hypothesis: str
    distance: float


@dataclass(frozen=True, slots=True)
class Bearing:
    """What one claim says of one hypothesis. With 0 and 0, it is about it and takes no side."""

    hypothesis: str
    distance: float
    belief: float
    disbelief: float
    hedge: str | None
    """The phrase of the hedge table that set the strength."""
    model: str
    """The model that decided the side."""
    doubt: float
    """How unsure the reading is, from 0 to 1."""
    note: str | None = None
    """Why the claim counts for less than it seems to, in words for the analyst."""
    path: str | None = None
    """The way through an ontology from a concept that the claim names to the hypothesis's."""
