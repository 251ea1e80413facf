"""A pattern as a Cypher query that finds it."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations

from beliefgraph.reasoning.patterns.search.discovery import Drawing

Alternatives = Mapping[str, Sequence[str]]
"""For each wider label, the labels that it stands for."""


def literal(value: str | int | float) -> str:
    """Return a value as Cypher. Text stays text."""
    if not isinstance(value, str):
        return str(value).lower() if math.isfinite(value) else f"toFloat('{value}')"
    escaped = value.replace("\\", "\\\\").replace("'", "\\'")
    return "'" + re.sub(r"[\x00-\x1f\x7f]", lambda c: f"\\u{ord(c[0]):04x}", escaped) + "'"


def identifier(name: str) -> str:
    """Return a label, a type or a property's name as Cypher."""
    if re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
        return name
    # Cypher reads \u0060 as a backtick before it reads anything else.
    return "`" + re.sub(r"`|\\u0060", "``", name) + "`"


def _is(subject: str, label: str, wider: Alternatives) -> str:
    if label in wider:
        return f"{subject} IN [{', '.join(map(literal, wider[label]))}]"
    return f"{subject} = {literal(label)}"


def _matching(
    drawing: Drawing,
    wider: Alternatives,
    vertex: Callable[[str, str], str],
    edge: Callable[[str, str, bool], str],
    kinds: tuple[str, str] = ("", ""),
) -> str:
    paths = [
        f"(v{a}{kinds[0]})-[e{n}{kinds[1]}]-{'>' * directed}(v{b}{kinds[0]})"
        for n, (a, b, _, directed) in enumerate(drawing.edges)
    ]
    tests = [vertex(f"v{n}", label) for n, label in enumerate(drawing.vertices)]
    tests += [edge(f"e{n}", label, way) for n, (_, _, label, way) in enumerate(drawing.edges)]
    meanings = [set(wider.get(label, [label])) for label in drawing.vertices]
    tests += [
        f"v{a} <> v{b}"
        for a, b in combinations(range(len(meanings)), 2)
        if meanings[a] & meanings[b]
    ]
    returned = ", ".join(f"v{n}" for n in range(len(meanings)))
    where = "\nAND ".join(tests)
    return f"MATCH {', '.join(paths) or f'(v0{kinds[0]})'}\nWHERE {where}\nRETURN {returned}"


def in_graph(drawing: Drawing, wider: Alternatives, graph: str) -> str:
    """Return a query for every occurrence in an imported graph, overlapping ones too."""
    return f"MATCH (g:ImportedGraph {{name: {literal(graph)}}})\n" + _matching(
        drawing,
        wider,
        lambda v, label: (
            _is(f"{v}.label", label, wider)
            + " AND v0.graph = g.key AND v0.number > 0" * (v == "v0")
        ),
        lambda e, label, way: f"{e}.label = {literal(label)} AND {'NOT ' * (not way)}{e}.directed",
        (":GraphVertex", ":EDGE"),
    )


def in_store(
    drawing: Drawing, wider: Alternatives, tests: Mapping[tuple[bool, str], set[str]]
) -> str:
    """Return a query for every occurrence in the store. In `tests`, NUL stands for a variable."""

    def test(is_edge: bool, variable: str, label: str) -> str:
        labels = [label] if is_edge else wider.get(label, [label])
        choices = sorted(each for name in labels for each in tests.get((is_edge, name), ["false"]))
        joined = " OR ".join(choices).replace("\0", variable)
        return f"({joined})" if len(choices) > 1 else joined

    return _matching(
        drawing, wider, lambda v, label: test(False, v, label), lambda e, own, _: test(True, e, own)
    )


def in_evidence(drawing: Drawing, wider: Alternatives, condition: str, answers: str) -> str:
    """Return a query for the evidence that holds a pattern's answers."""
    asked = [(label.upper(), drawing.vertices[target]) for _, target, label, _ in drawing.edges]
    asked = asked or [(answers, drawing.vertices[0])]
    paths = ", ".join(
        f"(e:Evidence)-[:{answers if not kind.isalpha() else kind}]->(a{n}:Entity)"
        for n, (kind, _) in enumerate(asked)
    )
    tests = [_is(f"a{n}.name", label, wider) for n, (_, label) in enumerate(asked)]
    where = "\nAND ".join([*tests, condition])
    return f"MATCH {paths}\nWHERE {where}\nRETURN DISTINCT e.id AS id, e.text AS text"


def by_links(id: str) -> str:
    """Return a query for the stored instances, where they are not all of one exact shape."""
    return (
        f"MATCH (:Pattern {{id: {literal(id)}}})-[c:COVERS]->(x) WHERE NOT x:Retracted\n"
        "RETURN c.instance AS instance, collect(x) AS members ORDER BY instance"
    )
