"""Stored patterns a little at a time: their shapes first, and their instances by the page."""

import json

from pydantic import BaseModel, Field

from beliefgraph.errors import NotFoundError
from beliefgraph.reasoning.patterns import store
from beliefgraph.reasoning.patterns.kept import require_mining
from beliefgraph.reasoning.patterns.results import Mined, Shape
from beliefgraph.schema.database import Database
from beliefgraph.schema.transaction import Transaction


class Outline(Shape):
    """A pattern without its instances."""

    count: int = Field(description="Its positive instances, when it was mined")


class Gallery(BaseModel):
    """A mining, and the outlines of its patterns, those that were given first."""

    mining: Mined
    patterns: list[Outline]


class Member(BaseModel):
    """A node of an instance."""

    id: str
    text: str | None = Field(description="Null if it is gone, or no longer counts")


class Occurrence(BaseModel):
    """An instance of a pattern."""

    number: int
    positive: bool
    vertices: list[int]
    edges: list[int]
    members: list[Member]


def outline_mining(db: Database, name: str) -> Gallery:
    """Return a stored mining's patterns, without their instances."""
    held, rows = db.read(lambda tx: (require_mining(tx, name), store.outlines(tx, name)))
    return Gallery(
        mining=Mined.model_validate_json(held["document"]),
        patterns=[Outline(**json.loads(document), count=count) for document, count in rows],
    )


def list_instances(db: Database, id: str, limit: int = 20, skip: int = 0) -> list[Occurrence]:
    """Return a page of a pattern's instances, the positive ones first."""
    name = id.rpartition("-")[0]

    def work(tx: Transaction) -> list[Occurrence]:
        kind = require_mining(tx, name)["kind"]
        if (found := store.instances(tx, name, id, skip, limit)) is None:
            raise NotFoundError(f'No pattern "{id}".')
        count, documents = found
        instances = [json.JSONDecoder().raw_decode(each)[0] for each in documents]
        ids = [member for each in instances for member in each["ids"]]
        texts = store.members(tx, kind, ids) if ids else {}
        return [
            Occurrence(
                **each,
                number=number,
                positive=number <= count,
                members=[Member(id=member, text=texts.get(member)) for member in each["ids"]],
            )
            for number, each in enumerate(instances, skip + 1)
        ]

    return db.read(work)
