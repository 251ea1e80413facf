"""Works out each sentence's origin, with the same result in whatever order reports arrive.

A sentence's origin is the first there is of: the one that an analyst fixed, the one that its
record gave, whom it is attributed to, and its report's. A report's is its source, or itself. Near
copies, of a report or of one sentence, take the origin of the first of them.
"""

import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from beliefgraph.ingest.origins import store
from beliefgraph.ingest.origins.copies import CANDIDATES, Shingles, candidate_pairs
from beliefgraph.ingest.records.drafts import MAX_KEY, index_key
from beliefgraph.reasoning.belief import ledger
from beliefgraph.reasoning.belief.store import hypotheses_under
from beliefgraph.schema.transaction import Transaction

FEWEST_WORDS: dict[store.Label, int] = {"Report": 5, "Evidence": 8}
"""Independent witnesses can say anything shorter in the very same words."""

Stale = set[tuple[str, str]]
"""The network and id of each hypothesis that must be counted again."""


def speaker_origins(tx: Transaction, names: Iterable[str]) -> dict[str, str]:
    """Return the origin of each speaker or source. Spellings of one name share it."""
    keys = {name: index_key(name) for name in sorted(set(names))}
    found = (
        store.speakers(tx, [(key, name[:MAX_KEY]) for name, key in keys.items()]) if keys else {}
    )
    return {name: found[key] for name, key in keys.items()}


def join_spokespeople(tx: Transaction, bodies: Mapping[str, str]) -> Stale:
    """Count people as the bodies that they speak for, in earlier reports too."""
    origins = speaker_origins(tx, [*bodies, *bodies.values()])
    rows = [(index_key(person), origins[body]) for person, body in bodies.items()]
    return reassign(tx, store.set_spokespeople(tx, rows)) if rows else set()


def group_reports(tx: Transaction, texts: Mapping[str, str]) -> None:
    """Find the copies of reports that have just been stored, and update origins and beliefs."""
    ledger.recount_all(tx, _group_reports(tx, texts))


def _group_reports(tx: Transaction, texts: Mapping[str, str]) -> Stale:
    _join_copies(tx, "Report", texts)
    reports = store.report_voices(tx, list(texts))
    leaders = _leaders(reports)
    spoken = speaker_origins(tx, (r["source"] for r in leaders.values() if r["source"]))
    changes = []
    for report in reports:
        first = leaders[report["id"]]
        origin = first["given"] or spoken.get(first["source"]) or first["id"]
        if origin != report["group_origin"]:
            changes.append((report["id"], origin))
    return reassign(tx, store.set_group_origins(tx, changes))


def group_sentences(tx: Transaction, texts: Mapping[str, str]) -> Stale:
    """Find the copies of sentences among those that bear on something, and update origins."""
    return reassign(tx, _join_copies(tx, "Evidence", texts))


@contextmanager
def regrouping(tx: Transaction, ids: Sequence[str]) -> Iterator[Stale]:
    """Around the deletion of these nodes: regroup their copies, then recount all that is stale."""
    reports = store.dissolve_groups(tx, "Report", ids)
    sentences = store.dissolve_groups(tx, "Evidence", ids)
    stale: Stale = set()
    yield stale
    if reports:
        stale |= _group_reports(
            tx, {id: text for id, text, _ in store.texts(tx, "Report", reports)}
        )
    if sentences:
        _join_copies(
            tx, "Evidence", {id: text for id, text, _ in store.texts(tx, "Evidence", sentences)}
        )
        stale |= reassign(tx, sentences)
    ledger.recount_all(tx, stale)


def reassign(tx: Transaction, ids: Sequence[str]) -> Stale:
    """Work out the origin of this evidence and its copies again."""
    if not ids:
        return set()
    evidence = store.evidence_voices(tx, ids)
    leaders = _leaders(evidence)
    wanted = {}
    for each in evidence:
        first = leaders[each["id"]]
        copied = first["given"] or first["speaker"] or first["fallback"]
        wanted[each["id"]] = each["origin_pinned"] or each["given"] or copied
    aliases = dict(tx.get(store.aliases(list(set(wanted.values())))))
    origins = {id: aliases.get(origin, origin) for id, origin in wanted.items()}
    moved = [(e["id"], origins[e["id"]]) for e in evidence if origins[e["id"]] != e["origin"]]
    if not moved:
        return set()
    store.set_origins(tx, moved)
    return set(hypotheses_under(tx, [id for id, _ in moved]))


def _leaders(nodes: Sequence[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """Return the first of each node's copies. An arrival says nothing of who was first."""

    def rank(node: dict[str, Any]) -> tuple[Any, ...]:
        time = 0 if node["undated"] else node["time"] or 0
        named = (not node["given"], not node.get("speaker"))
        return (
            *named,
            bool(node["undated"]),
            time,
            not node["source"],
            node["source"] or "",
            node["id"],
        )

    first: dict[str, dict[str, Any]] = {}
    for node in sorted(nodes, key=rank):
        first.setdefault(node["copy_group"], node)
    return {n["id"]: first[n["copy_group"]] if n["copy_group"] else n for n in nodes}


def _join_copies(tx: Transaction, label: store.Label, texts: Mapping[str, str]) -> list[str]:
    """Put each text in one group with its copies. Return the ids of those that have any."""
    shingles = {id: Shingles(text) for id, text in texts.items()}
    sketches = {id: s.sketch() for id, s in shingles.items() if s.words >= FEWEST_WORDS[label]}
    if not sketches:
        return []
    pairs = candidate_pairs(sketches).union(store.similar(tx, label, sketches, CANDIDATES))
    store.set_sketches(tx, label, sketches)
    groups: dict[str, str | None] = {}
    if others := list({other for _, other in pairs}.difference(shingles)):
        for id, text, group in store.texts(tx, label, others):
            shingles[id], groups[id] = Shingles(text), group
    from scipy.cluster.hierarchy import DisjointSet

    sets = DisjointSet(shingles)
    by_group: dict[str, str] = {}
    for id, group in groups.items():
        sets.merge(id, by_group.setdefault(group, id) if group else id)
    for id, other in sorted(pairs):
        if not sets.connected(id, other) and shingles[id].copies(shingles[other]):
            sets.merge(id, other)
    joined = []
    for members in sets.subsets():
        if len(members) > 1 and not members.isdisjoint(sketches):
            former = sorted({group for id in members if (group := groups.get(id))})
            name = former[0] if former else uuid.uuid4().hex
            joined.append({"name": name, "members": sorted(members), "former": former[1:]})
    if joined:
        store.join_groups(tx, label, joined)
    return [id for group in joined for id in group["members"]]
