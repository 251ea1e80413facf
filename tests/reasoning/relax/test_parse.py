import pytest

from beliefgraph.errors import InputError, LimitError
from beliefgraph.reasoning.relax.parse import parse


def without(text, *conditions):
    query = parse(text, {})
    dropped = [c.bit for c in query.conditions if c.text in conditions]
    assert len(dropped) == len(conditions), [c.text for c in query.conditions]
    return query.edited(query.cuts(sum(dropped)))


@pytest.mark.parametrize(
    ("where", "conditions"),
    [
        ("a = 1 AND (b = 2 OR c = 3)", ["a = 1", "(b = 2 OR c = 3)"]),
        ("a = 1 AND b = 2 OR c = 3", ["a = 1 AND b = 2 OR c = 3"]),
        ("(a = 1 and b = 2) AND c", ["a = 1", "b = 2", "c"]),
        ("NOT (a AND b) AND c", ["NOT (a AND b)", "c"]),
        ("1 <= n.x < 5", ["1 <= n.x", "n.x < 5"]),
        ("n.s = 'x AND y' /* AND z */ AND n.and", ["n.s = 'x AND y'", "n.and"]),
        ("CASE WHEN a AND b THEN true END AND c", ["CASE WHEN a AND b THEN true END", "c"]),
        ("n.end IS NULL AND limit > 1 AND order.by", ["n.end IS NULL", "limit > 1", "order.by"]),
        ("n.s STARTS WITH 'a' AND case.x = 1e-3", ["n.s STARTS WITH 'a'", "case.x = 1e-3"]),
        ("any(v IN n.l WHERE v > 1 AND v < 3)", ["any(v IN n.l WHERE v > 1 AND v < 3)"]),
    ],
)
def test_a_where_is_split_only_where_that_keeps_its_meaning(where, conditions):
    assert [c.text for c in parse(f"MATCH (n) WHERE {where} RETURN n", {}).conditions] == conditions


@pytest.mark.parametrize(
    ("text", "dropped", "expected"),
    [
        ("(n:A:B&!C)", ["n:B"], "(n:A:!C)"),
        ("(n:A {x: 1, y: 2})", ["n:A", "n.y = 2"], "(n {x: 1})"),
        ("(n {x: 1})", ["n.x = 1"], "(n)"),
        ("(a)<-[:R*1..2]-(b)", ["(a)<--(b)", "(a)-[:R]-(b)"], "(a)-[*1..2]-(b)"),
        ("(a)-->(b)", ["(a)--(b)", "(a)-->(b)"], "(a), (b)"),
        ("(n WHERE n.x > 1)", ["n.x > 1"], "(n)"),
        ("(n) WHERE 1 < n.x < 5", ["1 < n.x"], "(n) WHERE n.x < 5"),
        ("(n) WHERE a AND 1 < n.x < 5", ["1 < n.x", "n.x < 5"], "(n) WHERE a"),
        ("(n) WHERE a AND (b AND c) AND d", ["a", "c", "d"], "(n) WHERE (b)"),
        ("(n) // all\nWHERE a", ["a"], "(n) // all\n"),
        ("(n:A) USING INDEX n:A(x) WHERE n.x = 1", ["n.x = 1"], "(n:A)"),
        ("(n) WHERE EXISTS { (n)--(m) WHERE m.x }", ["m.x"], "(n) WHERE EXISTS { (n)--(m) }"),
    ],
)
def test_a_cut_leaves_the_rest_as_it_was_typed(text, dropped, expected):
    assert without(f"MATCH {text} RETURN 1", *dropped) == f"MATCH {expected} RETURN 1"


def test_an_optional_match_has_conditions_only_if_something_filters_after_it():
    start = "MATCH (a) OPTIONAL MATCH (a)--(b:B)"
    assert not parse(f"{start} RETURN b", {}).conditions
    filtered = parse(f"{start} WITH b WHERE b IS NULL RETURN b", {})
    assert [c.text for c in filtered.conditions] == ["b:B", "b IS NULL"]
    assert not filtered.branches[0].monotone


@pytest.mark.parametrize(("test", "monotone"), [("n >= 2", True), ("n < 2", False)])
def test_only_a_lower_bound_on_a_count_is_monotone(test, monotone):
    text = f"MATCH (a:A)--(b) WITH a, count(b) AS n WHERE {test} RETURN a"
    assert parse(text, {}).branches[0].monotone == monotone


@pytest.mark.parametrize(
    ("text", "error", "named"),
    [
        ("SHOW INDEXES", InputError, "starts with SHOW"),
        ("MATCH (n) WHERE n.x LIMIT 2 RETURN n", InputError, "LIMIT as a clause of its own"),
        ("CALL db.labels()", InputError, "does not end in RETURN"),
        ("MATCH (n) WHERE n.s = 'a\\u0027 RETURN n", InputError, "escape"),
        (f"MATCH (n) WHERE {' AND '.join(['n.x'] * 61)} RETURN n", LimitError, "61 conditions"),
        (f"RETURN {'(' * 60}1{')' * 60}", LimitError, "nest"),
    ],
)
def test_a_shape_that_cannot_be_handled_is_named(text, error, named):
    with pytest.raises(error, match=named):
        parse(text, {})


def test_a_part_that_is_left_whole_is_named():
    text = "CALL () { MATCH (n:A) RETURN n UNION MATCH (n:B) RETURN n } RETURN n"
    assert "UNION inside CALL" in parse(text, {}).notes[0]
