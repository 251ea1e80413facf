"""Routes for proposals and draft networks. None searches outside: that fetches addresses."""

from typing import Annotated, Any

from fastapi import Query
from pydantic import BaseModel, Field

from beliefgraph.api.http.access import (
    AsReader,
    AsWriter,
    BodyText,
    body_schema,
    guarded_router,
    records_in,
)
from beliefgraph.reasoning.patterns.proposals import rulings
from beliefgraph.reasoning.patterns.proposals.model import Accepted, Drift, Proposal, Proposals

router = guarded_router("Proposals")


class Changes(BaseModel, extra="forbid"):
    """What to change in a proposal as it is accepted."""

    hypothesis: str | None = Field(None, description="The new hypothesis's id")
    statement: str | None = None
    weight: float | None = None
    link: bool = True


@router.post("/networks/{name}/proposals")
def propose(db: AsWriter, name: str, limit: Annotated[int, Query(ge=1, le=100)] = 10) -> Proposals:
    """Find the hypotheses and links that a network has missed in its evidence."""
    from beliefgraph.ingest.discovery import proposing

    return proposing.propose(db, name, limit)


@router.get("/networks/{name}/proposals")
def list_proposals(db: AsReader, name: str, all: bool = False) -> Proposals:
    """List the proposals that wait, or all of them."""
    return rulings.list_proposals(db, name, all)


@router.get("/networks/{name}/proposals/{id}")
def show_proposal(db: AsReader, name: str, id: str) -> Proposal:
    """Return one proposal."""
    return rulings.show_proposal(db, name, id)


@router.post("/networks/{name}/proposals/{id}/accept")
def accept_proposal(db: AsWriter, name: str, id: str, changes: Changes | None = None) -> Accepted:
    """Add a proposal to the network, and route the stored evidence to it."""
    from beliefgraph.ingest.discovery import proposing

    return proposing.accept_proposal(db, name, id, **(changes.model_dump() if changes else {}))


@router.post("/networks/{name}/proposals/{id}/reject")
def reject_proposal(db: AsWriter, name: str, id: str) -> Proposal:
    """Turn a proposal down, so that it is not made again."""
    return rulings.reject(db, name, id)


@router.get("/networks/{name}/none-of-the-above")
def none_of_the_above(db: AsReader, name: str) -> Drift:
    """Return the share of reports that fit no hypothesis, and whether it has risen."""
    return rulings.none_of_the_above(db, name)


@router.post("/draft", openapi_extra=body_schema({"type": "array", "items": {"type": "object"}}))
def draft_network(
    db: AsReader,
    body: BodyText,
    name: str = "draft",
    hypotheses: Annotated[int, Query(ge=1, le=500)] = 12,
) -> dict[str, Any]:
    """Draft a network from records that hold text. Stores nothing."""
    from beliefgraph.ingest.discovery import drafting

    return drafting.draft_network(db, records_in(body), name, hypotheses).document()
