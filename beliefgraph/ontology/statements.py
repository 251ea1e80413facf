"""Cuts a graph into statements, the units that are stored, compared and undone.

A statement is one triple without blank nodes, or all the triples that some blank nodes tie
together: a restriction, a list, an annotated axiom. Its text is N-Triples with the blank nodes
numbered by structure, so the same axiom has the same text in any file.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from typing import NamedTuple

from beliefgraph.ontology.vocabulary import OWL, RDF, SKOS, Triple

Statement = str
Descriptions = dict[str, list[Statement]]
"""Sorted statements by their owner: an IRI in brackets, or a hash for a general axiom."""

REFINEMENTS = 6
"""Rounds that tell apart blank nodes on a cycle. Too few can only make a diff longer."""
DOWNWARD = frozenset({SKOS.narrower, SKOS.narrowerTransitive, SKOS.narrowMatch})
"""The object owns these, so that a term's own statements give all its parents."""


class Delta(NamedTuple):
    """What turns one version into another."""

    added: list[Statement]
    removed: list[Statement]


def line(triple: Triple) -> str:
    """Return a triple as a line of N-Triples."""
    return f"{triple[0]} {triple[1]} {triple[2]} ."


def triples_of(statement: Statement) -> list[Triple]:
    """Return the triples of a statement."""
    return [(s, p, o) for s, p, o in (each[:-2].split(" ", 2) for each in statement.split("\n"))]


def describe(lines: Iterable[str]) -> Descriptions:
    """Return the statements in distinct lines of N-Triples."""
    found: defaultdict[str, list[Statement]] = defaultdict(list)
    tied: list[Triple] = []
    for each in lines:
        s, p, rest = each.split(" ", 2)
        if s[0] == "_" or rest[0] == "_":
            tied.append((s, p, rest[:-2]))
        else:
            found[rest[:-2] if p in DOWNWARD and rest[0] == "<" else s].append(each)
    for component in _components(tied):
        triples = _numbered(component)
        statement = "\n".join(map(line, triples))
        found[_owner(triples, statement)].append(statement)
    for statements in found.values():
        statements.sort()
    return dict(found)


def statements_in(triples: Iterable[Triple]) -> list[Statement]:
    """Return the statements that some triples make."""
    return everything(describe(map(line, dict.fromkeys(triples))))


def everything(descriptions: Descriptions) -> list[Statement]:
    """Return every statement, in a stable order."""
    return [statement for owner in sorted(descriptions) for statement in descriptions[owner]]


def owner_of(statement: Statement) -> str:
    """Return the term under which a statement is stored."""
    triples = triples_of(statement)
    s, p, o = triples[0]
    if len(triples) == 1 and p in DOWNWARD and s[0] == o[0] == "<":
        return o
    return _owner(triples, statement)


def flatten(statements: Iterable[Statement]) -> Iterator[Triple]:
    """Yield the triples of statements, with blank nodes named apart, and alike in any version."""
    seen: Counter[Statement] = Counter()
    for statement in statements:
        if "_:b0" not in statement:
            yield from triples_of(statement)
            continue
        seen[statement] += 1
        stem = f"_:n{_hash(f'{seen[statement]} {statement}')}"
        for s, p, o in triples_of(statement):
            yield stem + s[2:] if s[0] == "_" else s, p, stem + o[2:] if o[0] == "_" else o


def difference(old: Descriptions, new: Descriptions) -> Delta:
    """Return the statements that one has and the other lacks."""
    delta = Delta([], [])
    for owner in sorted(o for o in old.keys() | new.keys() if old.get(o) != new.get(o)):
        before, after = Counter(old.get(owner, ())), Counter(new.get(owner, ()))
        delta.added.extend((after - before).elements())
        delta.removed.extend((before - after).elements())
    return delta


def outgoing(triples: Iterable[Triple]) -> defaultdict[str, dict[str, str]]:
    """Return, for each subject, one object of each predicate."""
    found: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for s, p, o in triples:
        found[s][p] = o
    return found


def members(head: str, nodes: dict[str, dict[str, str]]) -> list[str]:
    """Return the items of an RDF list, as far as it is well formed."""
    items: dict[str, str] = {}
    while head not in items and RDF.first in nodes.get(head, ()):
        items[head] = nodes[head][RDF.first]
        head = nodes[head].get(RDF.rest, RDF.nil)
    return list(items.values())


def _owner(triples: list[Triple], statement: Statement) -> str:
    if triples[0][0][0] == "<":
        return triples[0][0]
    sources = (OWL.annotatedSource, OWL.sourceIndividual)
    named = next((o for _, p, o in triples if p in sources and o[0] == "<"), None)
    return named or f"_:{_hash(statement)}"


def _hash(text: str) -> str:
    return blake2b(text.encode(), digest_size=8).hexdigest()


def _components(triples: list[Triple]) -> Iterable[list[Triple]]:
    leader: dict[str, str] = {}

    def find(node: str) -> str:
        while (up := leader.setdefault(node, node)) != node:
            leader[node] = node = leader[up]
        return node

    for s, _, o in triples:
        if s[0] == o[0] == "_":
            leader[find(o)] = find(s)
    groups = defaultdict(list)
    for triple in triples:
        groups[find(triple[0] if triple[0][0] == "_" else triple[2])].append(triple)
    return groups.values()


def _numbered(triples: list[Triple]) -> list[Triple]:
    """Number the blank nodes depth first, in an order that depends only on the structure."""
    below: dict[str, list[tuple[str, str]]] = {}
    above: dict[str, list[tuple[str, str]]] = {}
    for s, p, o in triples:
        if s[0] == "_":
            below.setdefault(s, []).append((p, o))
        if o[0] == "_":
            below.setdefault(o, [])
            above.setdefault(o, []).append((p, s))
    names: dict[str, str] = {}
    if len(below) == 1:
        names = dict.fromkeys(below, "_:b0")
    else:
        colour = _colours(below, above)
        ranked = sorted(
            below, key=lambda n: (any(s in below for _, s in above.get(n, ())), colour[n])
        )
        waiting = ranked[::-1]
        while waiting:
            if (node := waiting.pop()) not in names:
                names[node] = f"_:b{len(names)}"
                onward = [(p, colour[o], o) for p, o in below[node] if o in below]
                waiting += [o for _, _, o in sorted(onward, key=lambda e: e[:2], reverse=True)]
    return sorted((names.get(s, s), p, names.get(o, o)) for s, p, o in triples)


def _colours(
    below: dict[str, list[tuple[str, str]]], above: dict[str, list[tuple[str, str]]]
) -> dict[str, str]:
    colour: dict[str, str] = {}

    def paint(node: str) -> str:
        sides = (below[node], above.get(node, ()))
        seen = [sorted(p + colour.get(n, "_" if n in below else n) for p, n in s) for s in sides]
        return _hash(repr(seen))

    unpainted = {node: sum(o in below for _, o in edges) for node, edges in below.items()}
    ready = [node for node, count in unpainted.items() if not count]
    for node in ready:
        colour[node] = paint(node)
        for _, s in above.get(node, ()):
            if s in below:
                unpainted[s] -= 1
                if not unpainted[s]:
                    ready.append(s)
    is_tree = len(colour) == len(below) and all(len(edges) == 1 for edges in above.values())
    for _ in range(0 if is_tree else REFINEMENTS):
        colour = {node: _hash(colour.get(node, "") + paint(node)) for node in below}
    return colour
