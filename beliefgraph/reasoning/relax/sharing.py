"""Which of this graph's nodes other sites may learn rules from. By default, none."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from beliefgraph.errors import NotFoundError, did_you_mean
from beliefgraph.reasoning.relax.syntax import quoted
from beliefgraph.schema.database import Database
from beliefgraph.schema.transaction import Transaction, lookup


class SharedLabel(BaseModel):
    """Nodes about which other sites may ask."""

    label: str
    hidden: list[str] = Field(description="Properties that no rule defines or uses")


def share_label(db: Database, label: str, hide: Sequence[str] = ()) -> SharedLabel:
    """Let holders of a site token learn rules from the nodes with a label."""
    labels = db.fetch(lookup("CALL db.labels()"))
    if label not in labels:
        raise NotFoundError(f'No node has the label "{label}".{did_you_mean(label, labels)}')
    if hide:
        keys = db.fetch(lookup(f"MATCH (n:{quoted(label)}) UNWIND keys(n) AS k RETURN DISTINCT k"))
        if wrong := [name for name in hide if name not in keys]:
            raise NotFoundError(
                *(f'No {label} has the property "{n}".{did_you_mean(n, keys)}' for n in wrong),
                "Nothing was shared.",
            )
    shared = SharedLabel(label=label, hidden=sorted(set(hide)))

    def work(tx: Transaction) -> None:
        before = tx.value(
            """MERGE (s:SharedLabel {label: $label}) WITH s, s.hidden AS was
            SET s.hidden = $hidden RETURN was""",
            **dict(shared),
        )
        tx.record_change("site share", label, before, shared.hidden)

    db.write(work)
    return shared


def unshare_label(db: Database, label: str) -> SharedLabel:
    """Stop answering other sites about a label."""

    def work(tx: Transaction) -> SharedLabel:
        hidden = tx.value(
            "MATCH (s:SharedLabel {label: $label}) WITH s, s.hidden AS was DELETE s RETURN was",
            label=label,
        )
        if hidden is None:
            raise NotFoundError(f'The label "{label}" is not shared.')
        tx.record_change("site unshare", label, before=hidden)
        return SharedLabel(label=label, hidden=hidden)

    return db.write(work)


def list_shared(db: Database) -> list[SharedLabel]:
    """Return the labels that other sites may ask about."""
    found = db.fetch(lookup("MATCH (s:SharedLabel) RETURN s {.label, .hidden} ORDER BY s.label"))
    return [SharedLabel(**each) for each in found]
