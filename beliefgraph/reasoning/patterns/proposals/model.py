"""What is proposed, and what it is proposed from."""

import re
from collections.abc import Container, Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from beliefgraph.reasoning.belief.networks.versions import NetworkSaved

CAUTIOUS_WEIGHT = 0.3
"""For a link that nothing has measured. The analyst can raise it."""
ID_LENGTH = 60


class Item(NamedTuple):
    """A piece of evidence, as one network sees it."""

    id: str
    text: str | None = None
    origin: str | None = None
    report: str | None = None
    time: int = 0
    """In microseconds."""
    dated: bool = False
    answers: Sequence[Sequence[str]] = ()
    read: bool = False
    routed: bool = False
    supports: str | None = None
    """The nearest hypothesis that it speaks for."""
    distance: float = 0.0


class ProposedLink(BaseModel):
    """A link from an indicator to the hypothesis that it bears on."""

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    source: str = Field(alias="from")
    target: str = Field(alias="to")
    weight: float = CAUTIOUS_WEIGHT

    @classmethod
    def between(cls, source: str, target: str, weight: float = CAUTIOUS_WEIGHT) -> "ProposedLink":
        """Return the link between two hypotheses."""
        return cls.model_validate({"from": source, "to": target, "weight": weight})


class Quotation(BaseModel):
    """Words from outside the graph. They are a lead, and no evidence."""

    text: str
    address: str
    title: str | None = None
    publisher: str = Field(description="The site, or the document, that would be their source")
    tlp: str | None = Field(None, description="The marking of their document")


class Cited(BaseModel):
    """A piece of evidence that a proposal rests on."""

    id: str
    text: str | None
    report: str | None
    origin: str | None


class Proposal(BaseModel):
    """A hypothesis or a link that the network lacks."""

    id: str = Field(description="For a hypothesis, also the id that it would have")
    kind: Literal["hypothesis", "link"]
    found_by: Literal["meaning", "pattern", "co-occurrence", "search"]
    status: Literal["waiting", "accepted", "rejected"] = "waiting"
    statement: str
    reason: str
    strength: float = Field(description="It orders proposals. About 1 is the least worth a look")
    link: ProposedLink | None = Field(None, description="The link, or where the hypothesis goes")
    examples: list[str] = []
    answers: dict[str, list[str]] = Field({}, description="The answers that its evidence shares")
    evidence: list[Cited] = []
    origins: int = 0
    concept: str | None = Field(None, description="A name that the network does not know")
    quotation: Quotation | None = None
    decided_by: str | None = None
    decided_at: datetime | None = None


class Drift(BaseModel):
    """The share of reports that fit no hypothesis."""

    reports: int
    share: float
    rising: bool = False
    since: datetime | None = None
    before: float | None = None
    after: float | None = None
    warning: str | None = None


class Proposals(BaseModel):
    """What waits for the analyst, strongest first."""

    network: str
    proposals: list[Proposal]
    none_of_the_above: Drift


class Accepted(BaseModel):
    """What accepting a proposal did."""

    proposal: Proposal
    network: NetworkSaved
    routed: int = Field(description="Pieces of evidence that now bear on the new hypothesis")


def cited(items: Sequence[Item]) -> list[Cited]:
    """Return evidence as a proposal shows it."""
    return [Cited(id=i.id, text=i.text, report=i.report, origin=i.origin) for i in items]


def free_id(words: str, taken: Container[str]) -> str:
    """Return a short id made from words, that is not taken."""
    stem = "-".join(re.findall(r"\w+", words.lower()))[:ID_LENGTH].strip("-") or "new"
    id, number = stem, 1
    while id in taken:
        number += 1
        id = f"{stem}-{number}"
    return id
