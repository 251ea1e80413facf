"""Routes that explain and relax a query, and that answer other sites."""

from typing import Annotated

from fastapi import Body

from beliefgraph.api.http.access import FOR_SITES, AsReader, AsWriter, guarded_router
from beliefgraph.api.http.database import QUERY_BODY, CypherQuery, query_limits
from beliefgraph.reasoning.relax import definitions, sharing
from beliefgraph.reasoning.relax.definitions import Question, Rules
from beliefgraph.reasoning.relax.operations import relax_within
from beliefgraph.reasoning.relax.results import Options, Relaxation
from beliefgraph.reasoning.relax.sharing import SharedLabel

router = guarded_router("Failing queries")


class FailingQuery(Options, CypherQuery):
    """A query that only reads, and how to relax it."""


@router.post("/relax", openapi_extra=QUERY_BODY)
def relax(db: AsReader, given: FailingQuery) -> Relaxation:
    """Say why a query finds nothing, and offer the nearest queries that succeed.

    All its probes together get the time that one query to `/cypher` does.
    """
    return relax_within(db, given.query, given.parameters, given, query_limits(db))


@router.post("/definitions", openapi_extra=QUERY_BODY | FOR_SITES)
def define(db: AsReader, question: Question) -> Rules:
    """Define a condition by other attributes. This is all that a site token may do."""
    return definitions.define(db, question)


@router.get("/shared-labels")
def list_shared(db: AsReader) -> list[SharedLabel]:
    """List the labels that other sites may ask about."""
    return sharing.list_shared(db)


@router.put("/shared-labels/{label}")
def share(
    db: AsWriter, label: str, hide: Annotated[list[str] | None, Body(embed=True)] = None
) -> SharedLabel:
    """Let other sites learn rules from the nodes with a label."""
    return sharing.share_label(db, label, hide or ())


@router.delete("/shared-labels/{label}")
def unshare(db: AsWriter, label: str) -> SharedLabel:
    """Stop answering other sites about a label."""
    return sharing.unshare_label(db, label)
