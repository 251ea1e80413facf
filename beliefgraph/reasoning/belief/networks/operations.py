"""Load, list, show, export and edit networks."""

import hashlib
import json
from collections.abc import Callable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from beliefgraph.errors import ConflictError, NotFoundError, did_you_mean
from beliefgraph.formats.structured import load_structured
from beliefgraph.reasoning.belief.networks import store, versions
from beliefgraph.reasoning.belief.networks.differences import facts, undone
from beliefgraph.reasoning.belief.networks.spec import NetworkSpec, parse_network
from beliefgraph.reasoning.belief.networks.versions import NetworkSaved
from beliefgraph.reasoning.belief.structure import no_such_network
from beliefgraph.schema.database import Database
from beliefgraph.schema.transaction import Transaction

FILES_REMEMBERED = 200
_LAST_FILE, _LAST_LOAD = "last file", "last load"


class NetworkSummary(BaseModel):
    """A network in brief."""

    name: str
    version: int
    description: str | None
    fiction: bool
    hypotheses: int
    links: int
    reports: int
    changed_at: datetime
    changed_by: str


class NetworkVersion(BaseModel):
    """One version in a network's history."""

    version: int
    author: str
    time: datetime
    changes: list[str]
    reason: str | None = None


class NetworkDetails(NetworkSpec):
    """A network with its history."""

    retired: dict[str, int] = Field(description="Removed hypotheses, and the evidence each keeps")
    history: list[NetworkVersion]


def load_network(
    db: Database, network: str | Path | Mapping[str, Any] | NetworkSpec, force: bool = False
) -> NetworkSaved:
    """Create or update a network from a YAML or JSON file, or from what such a file holds.

    One that would undo a change made in the store since it was loaded or exported is refused,
    unless `force` is given.
    """
    file = None
    if isinstance(network, str | Path):
        spec = parse_network(load_structured(network), str(network))
        file = hashlib.sha256(bytes(Path(network).resolve())).hexdigest()[:16]
    else:
        document = network.document() if isinstance(network, NetworkSpec) else dict(network)
        spec = parse_network(document, "The network")

    def work(tx: Transaction) -> NetworkSaved:
        stored = store.read(tx, spec.name)
        loads: dict[str, int] = json.loads(stored.get("loads", "{}")) if stored else {}
        # A file is taken to start from the version that it last gave, or else the one it names.
        key = f"{file} {spec.version}" if file else _LAST_LOAD
        latest = loads.get(_LAST_FILE if file else _LAST_LOAD)
        base = (loads.get(key) if file else None) or spec.version or latest or 1
        if stored and not force:
            _refuse_undoing(
                tx, versions.as_spec(stored), base, spec, str(network) if file else "This"
            )
        saved = versions.save(tx, stored, spec)
        keys = {key, _LAST_LOAD, *([_LAST_FILE] if file else [])}
        kept = [item for item in loads.items() if item[0] not in keys][-FILES_REMEMBERED:]
        store.set_loads(tx, spec.name, json.dumps(dict(kept) | dict.fromkeys(keys, saved.version)))
        return saved

    return db.write(work)


def _refuse_undoing(
    tx: Transaction, stored: NetworkSpec, base: int, spec: NetworkSpec, place: str
) -> None:
    # A version that this store never had comes from another one, and says nothing of this.
    known = base <= (stored.version or 0)
    start = versions.earlier_version(tx, spec.name, base if known else 1)
    if lost := undone(facts(start), facts(stored), facts(spec)):
        raise ConflictError(
            f'{place} would undo changes made to network "{spec.name}" since version'
            f" {start.version}:",
            *(f"  {change}" for change in lost),
            "Export the network and edit that, or load this with --force. Nothing was stored.",
        )


def list_networks(db: Database) -> list[NetworkSummary]:
    """Return every network, by name."""
    return [NetworkSummary(**summary) for summary in db.read(store.summaries)]


def export_network(db: Database, name: str, version: int | None = None) -> NetworkSpec:
    """Return a network as a file would describe it: as it stands, or as an earlier version."""

    def work(tx: Transaction) -> NetworkSpec:
        current = versions.as_spec(stored_network(tx, name))
        return current if version is None else versions.earlier_version(tx, name, version)

    return db.read(work)


def show_network(db: Database, name: str) -> NetworkDetails:
    """Return a network with its history, and both weights of every link."""

    def work(tx: Transaction) -> NetworkDetails:
        spec = versions.as_spec(stored_network(tx, name))
        combine = {hypothesis.id: hypothesis.combine for hypothesis in spec.hypotheses}
        for link in spec.links:
            link.if_true, link.if_false = link.weights(combine[link.target])
        history = [NetworkVersion(**version) for version in store.versions(tx, name)]
        return NetworkDetails.model_construct(
            **dict(spec), retired=store.retired(tx, name), history=history
        )

    return db.read(work)


def edit_network(db: Database, name: str, edit: Callable[[dict[str, Any]], None]) -> NetworkSaved:
    """Store a new version, made by changing the network's document in place."""

    def work(tx: Transaction) -> NetworkSaved:
        stored = stored_network(tx, name)
        document: dict[str, Any] = {"hypotheses": [], "links": []}
        document |= versions.as_spec(stored).document()
        edit(document)
        return versions.save(tx, stored, parse_network(document, f'Network "{name}"'))

    return db.write(work)


def set_hypothesis(db: Database, /, network: str, id: str, **fields: Any) -> NetworkSaved:
    """Add a hypothesis, or change the given fields of one. A field set to None is cleared."""

    def edit(document: dict[str, Any]) -> None:
        if not any(hypothesis["id"] == id for hypothesis in document["hypotheses"]):
            document["hypotheses"].append({"id": id})
        next(h for h in document["hypotheses"] if h["id"] == id).update(fields)

    return edit_network(db, network, edit)


def remove_hypothesis(db: Database, network: str, id: str) -> NetworkSaved:
    """Remove a hypothesis and its links. Its evidence is kept, and counts again if it returns."""

    def edit(document: dict[str, Any]) -> None:
        ids = [hypothesis["id"] for hypothesis in document["hypotheses"]]
        if id not in ids:
            raise NotFoundError(f'No hypothesis "{id}" in "{network}".{did_you_mean(id, ids)}')
        del document["hypotheses"][ids.index(id)]
        document["links"] = [k for k in document["links"] if id not in (k["from"], k["to"])]

    return edit_network(db, network, edit)


def set_link(
    db: Database,
    network: str,
    source: str,
    target: str,
    weight: float | None = None,
    if_true: float | None = None,
    if_false: float | None = None,
) -> NetworkSaved:
    """Add a link, or replace the weights of the one between these two hypotheses."""
    link = {
        "from": source,
        "to": target,
        "weight": weight,
        "if_true": if_true,
        "if_false": if_false,
    }

    def edit(document: dict[str, Any]) -> None:
        links = {(each["from"], each["to"]): each for each in document["links"]}
        locked = {"locked": links.get((source, target), {}).get("locked")}
        document["links"] = list((links | {(source, target): link | locked}).values())

    return edit_network(db, network, edit)


def remove_link(db: Database, network: str, source: str, target: str) -> NetworkSaved:
    """Remove a link."""

    def edit(document: dict[str, Any]) -> None:
        links = {(each["from"], each["to"]): each for each in document["links"]}
        if links.pop((source, target), None) is None:
            raise no_such_link(network, source, target)
        document["links"] = list(links.values())

    return edit_network(db, network, edit)


def lock_link(
    db: Database, network: str, source: str, target: str, locked: bool = True
) -> NetworkSaved:
    """Keep overrides and fitting from changing a link's weights, or let them again."""

    def edit(document: dict[str, Any]) -> None:
        links = {(each["from"], each["to"]): each for each in document["links"]}
        if (source, target) not in links:
            raise no_such_link(network, source, target)
        links[source, target]["locked"] = locked

    return edit_network(db, network, edit)


def no_such_link(network: str, source: str, target: str) -> NotFoundError:
    """Return the error for a link that a network lacks."""
    return NotFoundError(f'No link {source} -> {target} in network "{network}".')


def stored_network(tx: Transaction, name: str) -> dict[str, Any]:
    """Return a network as the graph holds it, or say that there is none such."""
    if (stored := store.read(tx, name)) is None:
        raise no_such_network(tx, name)
    return stored
