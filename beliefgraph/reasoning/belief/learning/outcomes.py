"""Reads a table of past cases: a row for each case, and a column for each hypothesis."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from beliefgraph.errors import InputError, did_you_mean
from beliefgraph.formats.structured import load_structured
from beliefgraph.formats.tables import read_tables
from beliefgraph.reasoning.belief.learning.fitting import Cases, Outcome
from beliefgraph.reasoning.belief.structure import Structure
from beliefgraph.reasoning.belief.weights import Floats, weights_of_evidence

PROBLEMS_SHOWN = 100
_SIDES = ("belief", "disbelief")
_SIDE = re.compile(r"(.+?)[ ._:]+(belief|disbelief)")
_WORDS = {
    **dict.fromkeys(("true", "yes", "t", "y"), 1.0),
    **dict.fromkeys(("false", "no", "f", "n"), 0.0),
    **dict.fromkeys(("", "?", "-", "unknown", "na", "n/a", "nan", "none", "null"), math.nan),
}
_ROUNDING = 1e-9

Past = str | Path | Iterable[Mapping[str, Any]]


class _Sheet(NamedTuple):
    name: str
    header: list[str]
    rows: list[tuple[str, Sequence[Any]]]
    """Each with its place, for messages."""


def read_cases(
    structure: Structure, past: Past, outcomes: Sequence[str] = ()
) -> tuple[Cases, list[str]]:
    """Return the cases that have an outcome, and the columns that were not used.

    Unless named, the outcomes are the hypotheses that other columns feed and that feed none.
    """
    sheet = _sheet(structure, past)
    columns, ignored = _columns(structure, sheet)
    values = _values(sheet, columns)
    network = structure.network
    feeders = {node: set(network.ancestors([node])) - {node} for node in values}
    feeding = set().union(*feeders.values())
    targets = list(dict.fromkeys(map(structure.number, outcomes))) or [
        node for node in values if node not in feeding and feeders[node] & values.keys()
    ]
    seen = [node for node in values if node not in targets]
    if not targets:
        raise InputError(
            f"{sheet.name}: needs a column for a hypothesis and for an indicator of it."
        )
    for node in targets:
        if node not in values:
            raise InputError(f'{sheet.name}: has no column "{structure.ids[node]}".')
        if feeders[node].isdisjoint(seen):
            raise InputError(f'{sheet.name}: no column is an indicator of "{structure.ids[node]}".')
    used = [node for node in seen if any(node in feeders[target] for target in targets)]
    weights = np.stack([_as_weights(values[node]) for node in used], axis=1)
    cases = Cases(np.array(used), weights, [Outcome(node, values[node]) for node in targets])
    known = np.isfinite(np.vstack([values[node] for node in targets])).any(axis=0)
    ignored += [structure.ids[node] for node in seen if node not in used]
    return cases.only(np.flatnonzero(known)), ignored


def _sheet(structure: Structure, past: Past) -> _Sheet:
    name = "The cases"
    if isinstance(past, str | Path):
        path, name = Path(past), str(past)
        if path.suffix.lower() not in (".json", ".yaml", ".yml"):
            ids = [id.casefold() for id in structure.ids]
            expected = {*ids, *(f"{id}{gap}belief" for id in ids for gap in " ._")}
            tables = [table for table in read_tables(path, name, expected) if not table.hidden]
            if not tables:
                raise InputError(f"{name}: is empty.")
            table = max(tables, key=lambda t: len(expected & {c.casefold() for c in t.header}))
            rows = [(f"{table.name}, row {number}", cells) for number, cells in table.rows()]
            return _Sheet(table.name, table.header, list(rows))
        past = load_structured(path)
    objects: list[Any] = list(past) if isinstance(past, Iterable) else [None]
    if not all(isinstance(each, Mapping) for each in objects):
        raise InputError(f"{name}: should be a list of objects, one for each case.")
    keys = list(dict.fromkeys(key for each in objects for key in each))
    return _Sheet(
        name,
        [str(key).strip() for key in keys],
        [(f"{name}, case {n}", [*map(each.get, keys)]) for n, each in enumerate(objects, 1)],
    )


def _columns(structure: Structure, sheet: _Sheet) -> tuple[dict[int, dict[str, int]], list[str]]:
    """Return each hypothesis's columns by side, where "" is a plain one, and the other names."""
    numbers = {id.casefold(): n for id, n in structure.numbers.items()} | structure.numbers
    columns: dict[int, dict[str, int]] = {}
    ignored = []
    for position, name in enumerate(sheet.header):
        id, side = name if name in numbers else name.casefold(), ""
        if id not in numbers and (sided := _SIDE.fullmatch(id)):
            id, side = sided.groups()
        if id not in numbers:
            ignored += [name] * bool(name)
            continue
        sides = columns.setdefault(numbers[id], {})
        if side in sides or (sides and "" in (side, *sides)):
            raise InputError(f'{sheet.name}: "{structure.ids[numbers[id]]}" is given twice.')
        sides[side] = position
    if not columns:
        hint = next(filter(None, (did_you_mean(name, structure.ids) for name in ignored)), "")
        raise InputError(f'{sheet.name}: no column names a hypothesis of "{structure.name}".{hint}')
    return columns, ignored


def _values(sheet: _Sheet, columns: dict[int, dict[str, int]]) -> dict[int, Floats]:
    problems: list[str] = []

    def column(position: int) -> Floats:
        found = np.array([_share(cells[position]) for _, cells in sheet.rows], float)
        problems.extend(
            f'{sheet.rows[row][0]}: {sheet.header[position]} is "{sheet.rows[row][1][position]}",'
            " which is not true, false, empty or a number from 0 to 1."
            for row in np.flatnonzero((found < 0) | (found > 1))[:PROBLEMS_SHOWN]
        )
        return found

    values = {}
    for node, sides in columns.items():
        if "" in sides:
            values[node] = column(sides[""])[None]
            continue
        empty = np.full(len(sheet.rows), np.nan)
        both = np.array([column(sides[side]) if side in sides else empty for side in _SIDES])
        values[node] = np.where(np.isnan(both).all(axis=0), np.nan, np.nan_to_num(both))
        problems.extend(
            f"{sheet.rows[row][0]}: {' and '.join(sheet.header[n] for n in sides.values())}"
            " add to more than 1."
            for row in np.flatnonzero(both.sum(axis=0) > 1 + _ROUNDING)[:PROBLEMS_SHOWN]
        )
    if problems:
        raise InputError(*problems[:PROBLEMS_SHOWN])
    return values


def _share(cell: Any) -> float:
    """Return a cell as a number, NaN if it is not known, and -1 if it cannot be read."""
    text = str(cell).strip().lower()
    if text in _WORDS:
        return _WORDS[text]
    try:
        return float(text.removesuffix("%").replace(",", ".")) / (100 if text[-1] == "%" else 1)
    except ValueError:
        return -1


def _as_weights(values: Floats) -> Floats:
    """A probability counts as a hedge does: one half says nothing."""
    if len(values) == 1:
        values = np.maximum((2 * values - 1) * [[1], [-1]], 0)
    return np.array(weights_of_evidence(*np.nan_to_num(values)))
