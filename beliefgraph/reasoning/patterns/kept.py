"""Lists, shows, draws and deletes the minings that were kept."""

from typing import Any, Literal

from beliefgraph.errors import InputError, NotFoundError, did_you_mean
from beliefgraph.reasoning.patterns import graphs, pictures, store
from beliefgraph.reasoning.patterns.results import (
    Mined,
    MiningSummary,
    Pattern,
)
from beliefgraph.reasoning.patterns.search.discovery import (
    Drawing,
)
from beliefgraph.schema.database import Database
from beliefgraph.schema.transaction import Transaction


def require_mining(tx: Transaction, name: str) -> dict[str, Any]:
    """Return a mining's properties, or raise an error that names the nearest."""
    if not (found := store.minings(tx, name)):
        hint = did_you_mean(name, (each["name"] for each in store.minings(tx)))
        raise NotFoundError(f'No mining "{name}".{hint}')
    return found[0]


def list_minings(db: Database) -> list[MiningSummary]:
    """Return the stored minings, by name."""
    return [MiningSummary(**each) for each in db.read(store.minings)]


def show_mining(db: Database, name: str) -> Mined:
    """Return a stored mining, less the instances whose evidence is since retracted or gone."""
    held, rows = db.read(lambda tx: (require_mining(tx, name), store.patterns(tx, name)))
    mined = Mined.model_validate_json(held["document"])
    for row in rows:
        pattern = Pattern.model_validate_json(row["document"])
        if row["live"] is not None:
            live = set(row["live"])
            for side in (pattern.instances, pattern.negative_instances):
                kept = [instance for instance in side if live.issuperset(instance.ids)]
                pattern.withdrawn += len(side) - len(kept)
                side[:] = kept
        (mined.patterns if pattern.iteration else mined.given).append(pattern)
    return mined


def delete_mining(db: Database, name: str) -> MiningSummary:
    """Delete a mining and its patterns."""

    def work(tx: Transaction) -> MiningSummary:
        held = MiningSummary(**require_mining(tx, name))
        store.retire(tx, "Mining", name)
        tx.record_change("mining delete", name, held.model_dump())
        return held

    deleted = db.write(work)
    graphs.sweep(db)
    return deleted


def show_pattern(db: Database, id: str) -> Pattern:
    """Return one stored pattern."""
    name = id.rpartition("-")[0]
    if db.read(lambda tx: store.minings(tx, name)):
        mined = show_mining(db, name)
        for pattern in (*mined.given, *mined.patterns):
            if pattern.id == id:
                return pattern
    raise NotFoundError(f'No pattern "{id}". An id is a mining\'s name, "-" and a number.')


def _drawn(drawing: Drawing, format: str) -> str:
    if format not in ("svg", "dot"):
        raise InputError(f'A picture is svg or dot, not "{format}".')
    return pictures.to_svg(drawing) if format == "svg" else pictures.to_dot(drawing)


def draw_pattern(db: Database, id: str, format: Literal["svg", "dot"] | str = "svg") -> str:
    """Return a picture of a stored pattern."""
    return _drawn(show_pattern(db, id).drawing(), format)


def draw_lattice(db: Database, name: str, format: Literal["svg", "dot"] | str = "svg") -> str:
    """Return a picture of how a mining's patterns contain one another."""
    mined = show_mining(db, name)
    named = [(p, len(p.instances)) for p in (*mined.given, *mined.patterns) if p.name]
    return _drawn(pictures.lattice(name, named), format)
