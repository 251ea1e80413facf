"""Stores learned weights as a new version of the network, and takes them back."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from beliefgraph.errors import ConflictError
from beliefgraph.reasoning.belief.networks import versions
from beliefgraph.reasoning.belief.networks.operations import stored_network
from beliefgraph.reasoning.belief.structure import Structure
from beliefgraph.schema.database import Database
from beliefgraph.schema.transaction import Transaction

Weights = Mapping[int, Sequence[float]]
"""`if_true` and `if_false`, by the link's position in the network."""


class LinkMove(BaseModel):
    """A link with its new weights."""

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    source: str = Field(alias="from")
    target: str = Field(alias="to")
    if_true: float
    if_false: float
    was_if_true: float
    was_if_false: float

    @property
    def size(self) -> float:
        """The squared distance that its weights move."""
        return (self.if_true - self.was_if_true) ** 2 + (self.if_false - self.was_if_false) ** 2


class Revision(BaseModel):
    """New weights for a network's links, and whether they are stored."""

    network: str
    summary: str
    links: list[LinkMove] = Field(description="Those that move, the furthest first")
    applied: bool = False
    version: int | None = Field(None, description="The version of the network that holds them")
    change: int | None = Field(None, description="The number that `undo` takes")


def link_moves(structure: Structure, weights: Weights) -> list[LinkMove]:
    """Describe the links whose weights differ from those stored."""
    moves = []
    for number, (if_true, if_false) in weights.items():
        link = structure.network.links[number]
        moves.append(
            LinkMove(
                source=structure.ids[link.source],
                target=structure.ids[link.target],
                if_true=if_true,
                if_false=if_false,
                was_if_true=link.if_true,
                was_if_false=link.if_false,
            )
        )
    return sorted((move for move in moves if move.size), key=lambda move: -move.size)


def store_revision(
    db: Database, structure: Structure, revision: Revision, action: str, about: dict[str, Any]
) -> None:
    """Store the weights with what they were for, and note that in the revision."""

    def work(tx: Transaction) -> tuple[int, int]:
        stored = stored_network(tx, structure.name)
        if stored["stamp"] != structure.stamp:
            raise ConflictError(
                f'Network "{structure.name}" changed while the weights were being worked out.'
                " Nothing was stored. Try again."
            )
        new = {(k.source, k.target): (k.if_true, k.if_false) for k in revision.links}
        version = _save(tx, stored, new, about["reason"] or action)
        before = {"network": structure.name, "links": [k.model_dump() for k in revision.links]}
        return version, tx.record_change(
            action, structure.name, before, about | {"version": version}
        )

    if revision.links:
        revision.version, revision.change = db.write(work)
        revision.applied = True


def restore_weights(tx: Transaction, before: dict[str, Any]) -> None:
    """Give links their earlier weights again, unless one has been changed or removed since."""
    stored = stored_network(tx, before["network"])
    current = {(link[0], link[1]): (link[2], link[3]) for link in stored["links"]}
    moves = [LinkMove(**link) for link in before["links"]]
    if changed := [
        k for k in moves if current.get((k.source, k.target)) != (k.if_true, k.if_false)
    ]:
        raise ConflictError(
            *(f"Link {k.source} -> {k.target} has been changed since." for k in changed),
            "Undo that change first, or set the weights with `link set`.",
        )
    old = {(k.source, k.target): (k.was_if_true, k.was_if_false) for k in moves}
    _save(tx, stored, old, "undo")


def _save(
    tx: Transaction,
    stored: dict[str, Any],
    weights: Mapping[tuple[str, str], tuple[float, float]],
    reason: str,
) -> int:
    links = [[a, b, *weights.get((a, b), old), locked] for a, b, *old, locked in stored["links"]]
    spec = versions.as_spec(stored | {"links": links})
    return versions.save(tx, stored, spec, reason, recorded=False).version
