"""Stores a new version of a network, with its beliefs, and loses no evidence."""

import json
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, Field

from beliefgraph.errors import NotFoundError
from beliefgraph.reasoning.belief import ledger
from beliefgraph.reasoning.belief.claims import count_claims_once
from beliefgraph.reasoning.belief.frames.seating import JOINER, Seating, group_properties
from beliefgraph.reasoning.belief.networks import store
from beliefgraph.reasoning.belief.networks.differences import differences, facts
from beliefgraph.reasoning.belief.networks.spans import period_bounds
from beliefgraph.reasoning.belief.networks.spec import HypothesisSpec, LinkSpec, NetworkSpec
from beliefgraph.reasoning.belief.structure import Structure, current_structure, silence_id
from beliefgraph.schema.transaction import Transaction

_SETTINGS = ("description", "fiction", "unrated_reliability")
_READ_FIELDS = ("statement", "examples", "concepts", "period")
"""A change to any of these changes what evidence is routed to a hypothesis."""


class NetworkSaved(BaseModel):
    """The outcome of loading or editing a network."""

    name: str
    version: int
    created: bool
    hypotheses: int
    links: int
    changes: list[str] = Field(description="What differs from the version before")
    warnings: list[str] = Field([], description="Of concepts that no stored ontology has")


def as_spec(stored: dict[str, Any]) -> NetworkSpec:
    """Return a stored network as a file would describe it, valid or not."""
    hypotheses = [HypothesisSpec.from_properties(given) for given in stored["hypotheses"]]
    combine = {hypothesis.id: hypothesis.combine for hypothesis in hypotheses}
    links = [
        LinkSpec.between(a, b, pro, con, locked, combine[b])
        for a, b, pro, con, locked in stored["links"]
    ]
    settings = {key: stored[key] for key in ("name", "version", *_SETTINGS) if key in stored}
    return NetworkSpec.model_construct(hypotheses=hypotheses, links=links, **settings)


def earlier_version(tx: Transaction, name: str, version: int) -> NetworkSpec:
    """Return a network as it was saved under a version number."""
    document = store.version_document(tx, name, version)
    if document is None:
        raise NotFoundError(f'Network "{name}" has no version {version}.')
    return NetworkSpec.model_validate(json.loads(document) | {"version": version})


def save(
    tx: Transaction,
    stored: dict[str, Any] | None,
    spec: NetworkSpec,
    reason: str | None = None,
    recorded: bool = True,
    groups: Sequence[str] = (),
) -> NetworkSaved:
    """Make `spec` the network's current version, unless it is that already.

    A caller that records the change in its own words gives `recorded=False`. `groups` are those of
    frames' members on which it is about to put evidence.
    """
    old = as_spec(stored) if stored else None
    changes = differences(facts(old), facts(spec)) if old else []
    reordered = old and [h.id for h in old.hypotheses] != [h.id for h in spec.hypotheses]
    if reordered and not changes:
        changes = ["hypotheses reordered"]
    version = (stored["version"] if stored else 0) + (1 if changes or not old else 0)
    if changes or not old:
        _write(tx, old, spec, version, stored["topics_version"] if stored else 0, groups)
        document = json.dumps(spec.document() | {"version": None}, ensure_ascii=False)
        store.write_version(
            tx,
            {"network": spec.name, "version": version, "document": document, "changes": changes}
            | {"author": tx.author, "time": tx.now, "reason": reason},
        )
    if recorded and (changes or not old):
        tx.record_change(
            "network save",
            spec.name,
            {"version": version - 1},
            {"version": version, "changes": changes},
        )
    return NetworkSaved(
        name=spec.name,
        version=version,
        created=not old,
        hypotheses=len(spec.hypotheses),
        links=len(spec.links),
        changes=changes,
    )


def _write(
    tx: Transaction,
    old: NetworkSpec | None,
    spec: NetworkSpec,
    version: int,
    topics_version: int,
    groups: Sequence[str],
) -> None:
    before = {hypothesis.id: hypothesis for hypothesis in old.hypotheses} if old else {}

    def changed(*fields: str) -> set[str]:
        return {
            h.id
            for h in spec.hypotheses
            if h.id not in before or any(getattr(h, f) != getattr(before[h.id], f) for f in fields)
        }

    reread = changed(*_READ_FIELDS)
    removed = before.keys() - {hypothesis.id for hypothesis in spec.hypotheses}
    topics_version += 1 if reread or removed or not old else 0
    store.write_network(
        tx,
        spec.name,
        spec.model_dump(include=set(_SETTINGS))
        | {"version": version, "topics_version": topics_version}
        | {"changed_at": tx.now, "changed_by": tx.author},
    )
    expecting = changed("expected_by", "if_unseen")
    expecting |= changed("statement", "tlp") & {h.id for h in spec.hypotheses if h.expected_by}
    silent = [h for h in spec.hypotheses if h.expected_by and h.id in expecting]
    ended = [id for id, h in before.items() if h.expected_by and id in expecting | removed]
    store.remove_silences(tx, [silence_id(spec.name, id) for id in ended + [h.id for h in silent]])
    nodes = _nodes(spec, [*store.groups(tx, spec.name), *groups])
    store.write_hypotheses(
        tx,
        spec.name,
        [h | ({"changed_in": topics_version} if h["id"] in reread else {}) for h in nodes],
    )
    store.write_links(tx, spec.name, _links(spec))
    store.write_silences(tx, spec.name, [_silence(spec.name, h) for h in silent])

    structure = current_structure(tx, spec.name)
    everything = range(len(structure.ids))
    recount = {structure.numbers[id] for id in changed("half_life") | expecting}
    reseated = old and _seats(old) != _seats(spec)
    if reseated:
        recount.update(structure.seating.places)
        recount.update(structure.numbers[id] for id in changed("frame", "among"))
        recount.update(structure.numbers[h.id] for h in spec.hypotheses if h.frame)
    if old and old.unrated_reliability != spec.unrated_reliability:
        recount.update(everything)
    if old and (_pairs(old) != _pairs(spec) or removed or reseated or changed()):
        recount |= count_claims_once(tx, structure)
    ledger.recount(tx, structure, recount, relinked=everything)


def structure_of(spec: NetworkSpec, groups: Sequence[str]) -> Structure:
    """Return the structure that a version had, with those of the groups that fit its frames."""
    return Structure(
        {"name": spec.name, "stamp": "", "topics_version": 0}
        | {"unrated_reliability": spec.unrated_reliability, "hypotheses": _nodes(spec, groups)}
        | {"links": [link[:4] for link in _links(spec)]}
    )


def _nodes(spec: NetworkSpec, groups: Sequence[str]) -> list[dict[str, Any]]:
    nodes = [
        hypothesis.properties() | {"position": position, "implied": None}
        for position, hypothesis in enumerate(spec.hypotheses)
    ]
    seating, taken = Seating(nodes), {hypothesis.id for hypothesis in spec.hypotheses}
    fit = [
        id for id in dict.fromkeys(groups) if id not in taken and seating.place(id.split(JOINER))
    ]
    return nodes + [group_properties(id, position) for position, id in enumerate(fit, len(nodes))]


def _links(spec: NetworkSpec) -> list[list[Any]]:
    combine = {hypothesis.id: hypothesis.combine for hypothesis in spec.hypotheses}
    return [[k.source, k.target, *k.weights(combine[k.target]), k.locked] for k in spec.links]


def _silence(network: str, hypothesis: HypothesisSpec) -> list[Any]:
    by = hypothesis.expected_by or ""
    evidence = {"id": silence_id(network, hypothesis.id), "time": period_bounds(by)[1]}
    text = f"Expected by {by}, and not reported: {hypothesis.statement}"
    return [hypothesis.id, hypothesis.if_unseen, evidence | {"text": text, "tlp": hypothesis.tlp}]


def _seats(spec: NetworkSpec) -> list[tuple[Any, ...]]:
    return [(h.id, h.frame, h.among, h.half_life) for h in spec.hypotheses if h.frame or h.among]


def _pairs(spec: NetworkSpec) -> set[tuple[str, str]]:
    return {(link.source, link.target) for link in spec.links}
