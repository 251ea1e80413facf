"""Runs an edited query for its count and its first rows."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from beliefgraph.reasoning.relax.passes import IDS, Start
from beliefgraph.reasoning.relax.query import HIDDEN, Branch, Query
from beliefgraph.reasoning.relax.store import Prober
from beliefgraph.reasoning.relax.syntax import Edit, Span, quoted, span_of
from beliefgraph.reasoning.relax.terms import alias
from beliefgraph.schema.cypher import Row

COUNTED_ROWS = 100
"""Up to this many rows, the query that fetches them also counts them."""
MARK, _MATCHES = f"{HIDDEN}mark", f"{HIDDEN}matches"


class Answers(NamedTuple):
    """What a query returns."""

    count: int  # type: ignore[assignment]
    matches: int
    """The same, except that an aggregate over everything counts the rows that went into it."""
    rows: list[tuple[Row, list[Any]]]
    """Each with the values that the caller's mark took on it."""


def _columns(query: Query, edits: list[Edit], branch: Branch) -> list[str]:
    return [alias(item) or query.edited(edits, span_of(item)) for item in branch.result.items]


def as_subquery(
    query: Query, edits: list[Edit], branches: Sequence[Branch], more_columns: str = ""
) -> str:
    """Return a CALL that gives the rows of an edited query, under the same names."""
    added = []
    for branch in branches:
        end = branch.result.span.end
        for item, name in zip(branch.result.items, _columns(query, edits, branch), strict=True):
            if not alias(item) and item[0].kind != "*":
                added.append(Edit(item[-1].end, item[-1].end, f" AS {quoted(name)}"))
        added += [*branch.totals, Edit(end, end, more_columns)]
    span = Span(branches[0].span.start, branches[-1].span.end)
    return f"CALL () {{ {query.edited([*edits, *added], span)} }}"


def run(
    query: Query,
    prober: Prober,
    edits: Iterable[Edit],
    rows: int,
    start: Start | None = None,
    mark: str | None = None,
) -> Answers:
    """Run an edited query. `mark` is an expression to evaluate on each match."""
    edits, given = list(edits), {}
    first = query.branches[0]
    if len(query.branches) > 1:
        mark = None
    elif start and first.anchor is not None:
        edits.append(Edit(first.anchor, first.anchor, start.clause))
        given[IDS] = start.ids
    totals = all(branch.result.is_total for branch in query.branches)
    added = f", count(*) AS {_MATCHES}" if totals else ""
    if mark:
        gathers = first.result.distinct or first.result.aggregates
        added += f", {f'collect(DISTINCT {mark})' if gathers else f'[{mark}]'} AS {MARK}"
    call = as_subquery(query, edits, query.branches, added)
    limit = min(max(rows, COUNTED_ROWS) + 1, prober.limits.rows)
    found = prober.rows(f"{call} RETURN * LIMIT {limit}", **given)
    count = len(found) if len(found) < limit else prober.value(f"{call} RETURN count(*)", **given)
    matches = sum(row[_MATCHES] for row in found) if totals else count
    order = _columns(query, edits, first)
    shown = [(_in_order(row, order), row.get(MARK, [])) for row in found[:rows]]
    return Answers(count if matches else 0, matches, shown)


def _in_order(row: Row, order: list[str]) -> Row:
    names = [*(name for name in order if name in row), *row]
    return {name: row[name] for name in names if not name.startswith(HIDDEN)}
