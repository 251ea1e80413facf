"""The causes of random queries on a real Neo4j, against brute force over every subset."""

import random
from itertools import combinations, permutations, product

import pytest

from beliefgraph.reasoning.relax import passes

NODES, LINKS = 9, 11


@pytest.fixture
def tangle(graph):
    """A random graph, as stored and as lists. It holds the store's own nodes too."""
    rng = random.Random(5)
    nodes = [
        {"label": rng.choice("AB"), "x": rng.randrange(4), "y": rng.choice([0, 1, 2, None])}
        for _ in range(NODES)
    ]
    links = [
        (rng.randrange(NODES), rng.randrange(NODES), rng.choice("RS"), rng.randrange(3))
        for _ in range(LINKS)
    ]
    parts = [
        f"(n{n}:{v['label']} {{x: {v['x']}, y: {'null' if v['y'] is None else v['y']}}})"
        for n, v in enumerate(nodes)
    ]
    parts += [f"(n{a})-[:{kind} {{w: {w}}}]->(n{b})" for a, b, kind, w in links]
    graph.cypher(f"CREATE {', '.join(parts)}", write=True)
    return [*nodes, {"label": None, "x": None, "y": None}], links


def random_query(rng, hops):
    """Return a chain's text, and its conditions as {text: (hop that it needs, test)}."""
    names, conditions, where, pattern = "abc"[: hops + 1], {}, [], ""
    for at, name in enumerate(names):
        inside = name
        if rng.random() < 0.5:
            label = rng.choice("AB")
            inside += f":{label}"
            conditions[inside] = None, lambda n, r, at=at, v=label: n[at]["label"] == v
        if rng.random() < 0.5:
            x = rng.randrange(4)
            inside += f" {{x: {x}}}"
            conditions[f"{name}.x = {x}"] = None, lambda n, r, at=at, v=x: n[at]["x"] == v
        if rng.random() < 0.6 or not hops:
            y = rng.randrange(3)
            where.append(f"{name}.y >= {y}")
            conditions[where[-1]] = (
                None,
                lambda n, r, at=at, v=y: (n[at]["y"] or 0) >= v and n[at]["y"] is not None,
            )
        pattern += f"({inside})"
        if at < hops:
            left, right, kind, w = name, names[at + 1], rng.choice("RS"), rng.randrange(3)
            forward = rng.random() < 0.5
            pattern += f"-[r{at}:{kind}]->" if forward else f"<-[r{at}:{kind}]-"
            conditions[f"({left})--({right})"] = at, lambda n, r: True
            conditions[f"({left})-[:{kind}]-({right})"] = (
                at,
                lambda n, r, at=at, v=kind: r[at][0] == v,
            )
            arrow = f"({left}){'-->' if forward else '<--'}({right})"
            conditions[arrow] = at, lambda n, r, at=at, v=forward: v in r[at][2]
            if rng.random() < 0.4:
                where.append(f"r{at}.w = {w}")
                conditions[where[-1]] = at, lambda n, r, at=at, v=w: r[at][1] == v
    if hops and rng.random() < 0.4:
        where.append(f"a.x < {names[-1]}.x")
        conditions[where[-1]] = (
            None,
            lambda n, r: None not in (n[0]["x"], n[-1]["x"]) and n[0]["x"] < n[-1]["x"],
        )
    return f"MATCH {pattern}{' WHERE ' if where else ''}{' AND '.join(where)}", conditions


def met_by_each_match(nodes, links, hops, conditions, present):
    """Yield the conditions that each match meets, where only some hops are there."""
    for ends in product(range(len(nodes)), repeat=hops + 1):
        for chosen in permutations(links, len(present)):
            taken = dict(zip(present, chosen, strict=True))
            if all({a, b} == {ends[at], ends[at + 1]} for at, (a, b, *_) in taken.items()):
                r = {
                    at: (k, w, {a == ends[at], b != ends[at]}) for at, (a, b, k, w) in taken.items()
                }
                n = [nodes[at] for at in ends]
                yield frozenset(
                    text
                    for text, (hop, test) in conditions.items()
                    if (hop is None or hop in present) and test(n, r)
                )


def brute_force(nodes, links, hops, conditions, keep_hops):
    """Return the minimal failing and the maximal succeeding sets, each with the hops it needs."""
    shapes = [c for size in range(hops + 1) for c in combinations(range(hops), size)]
    met = {
        each
        for present in (shapes[-1:] if keep_hops else shapes)
        for each in met_by_each_match(nodes, links, hops, conditions, present)
    }
    largest = {each for each in met if not any(each < other for other in met)}
    causes = set()
    for size in range(len(conditions) + 1):
        for subset in map(frozenset, combinations(conditions, size)):
            if not any(subset <= each for each in largest) and not any(c <= subset for c in causes):
                causes.add(subset)
    closed = {with_hops(cause, conditions) for cause in causes}
    return {each for each in closed if not any(other < each for other in closed)}, largest


def with_hops(texts, conditions):
    hops = {
        f"({'abc'[at]})--({'abc'[at + 1]})" for t in texts if (at := conditions[t][0]) is not None
    }
    return frozenset(texts) | (hops & set(conditions))


@pytest.mark.parametrize(
    ("hops", "queries", "rows", "ending"),
    [
        (0, 4, None, "RETURN a"),
        (1, 6, None, "RETURN count(*)"),
        (1, 3, 3, "RETURN a"),
        (2, 2, None, "RETURN a"),
        (1, 2, None, "UNWIND [1] AS one RETURN a"),
    ],
    ids=["one node", "one hop", "passes that fill up", "two hops", "by probes"],
)
def test_random_queries(graph, tangle, monkeypatch, hops, queries, rows, ending):
    if rows:
        monkeypatch.setattr(passes, "SAMPLE_ROWS", rows)
        monkeypatch.setattr(passes, "PASS_ROWS", rows)
    rng, keep_hops = random.Random(f"{hops} {rows} {ending}"), ending.startswith("UNWIND")
    while queries:
        text, conditions = random_query(rng, hops)
        if keep_hops:
            del conditions["(a)--(b)"]
        causes, largest = brute_force(*tangle, hops, conditions, keep_hops)
        assert bool(graph.cypher(f"{text} RETURN 1")) == (not causes)
        if causes:
            found = graph.relax(f"{text} {ending}", limit=0, seconds=600)
            assert (found.empty, found.complete) == (True, True)
            assert {with_hops(cause, conditions) for cause in found.causes} == causes, text
            assert set(map(frozenset, found.succeeding)) == largest, text
            queries -= 1
