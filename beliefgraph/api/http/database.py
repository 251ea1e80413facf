"""Routes that query the database and check it."""

from typing import Any

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from beliefgraph.api.http.access import AsReader, AsWriter, guarded_router
from beliefgraph.errors import UnavailableError
from beliefgraph.reasoning.belief.check import CheckResult, check
from beliefgraph.schema.cypher import Limits, Row, guarded_cypher
from beliefgraph.schema.database import Database
from beliefgraph.schema.transaction import lookup

router = guarded_router("Database")
open_router = APIRouter(tags=["Database"])

QUERY_BODY = {"x-max-body": 2**20}


class CypherQuery(BaseModel):
    """A query that only reads."""

    query: str = Field(examples=["MATCH (h:Hypothesis) RETURN h.id, h.belief, h.verdict"])
    parameters: dict[str, Any] | None = None


def query_limits(db: Database) -> Limits:
    """Return what one query over HTTP may cost."""
    return Limits(db.settings.query_seconds, db.settings.query_rows)


@open_router.get("/health")
def health(request: Request) -> dict[str, str]:
    """Answer 200 while the database does. Needs no token."""
    try:
        request.app.state.db.fetch(lookup("RETURN 1"), patient=False)
    except UnavailableError as error:
        # The cause names the database's address, which a caller with no token may not learn.
        raise UnavailableError("The database does not answer.") from error
    return {"status": "ok"}


@router.post("/cypher", openapi_extra=QUERY_BODY)
def cypher(db: AsReader, given: CypherQuery) -> list[Row]:
    """Run Cypher that only reads the graph, whatever the token's role."""
    return guarded_cypher(db, given.query, given.parameters, query_limits(db))


@router.post("/check")
def check_beliefs(db: AsWriter, repair: bool = False) -> CheckResult:
    """Work out every stored belief again from its evidence. Writers wait meanwhile."""
    return check(db, repair)
