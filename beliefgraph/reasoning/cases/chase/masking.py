"""Masks a confidential column, with as few other cells as keep Chase from rebuilding it."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import BaseModel, Field

from beliefgraph.errors import InputError, LimitError
from beliefgraph.reasoning.cases.chase.coded import Coded
from beliefgraph.reasoning.cases.chase.filling import Chase
from beliefgraph.reasoning.cases.chase.hiding import hide as search
from beliefgraph.reasoning.cases.saving import save_cases
from beliefgraph.reasoning.cases.sets import load_cases
from beliefgraph.reasoning.cases.table import CaseTable, Column
from beliefgraph.reasoning.names import checked_name
from beliefgraph.schema.database import Database


class Exposure(BaseModel):
    """What a run of Chase makes of the hidden values."""

    rebuilt: int
    guessed: float = Field(description="The share whose heaviest value is true, by any margin")


class Masking(BaseModel):
    """What was hidden, and the check that it suffices."""

    column: str
    cases: int = Field(description="Those whose value is confidential")
    further_cells: int
    by_column: dict[str, int]
    cells: list[tuple[int, str]] = Field(description="Each further cell, as its row and column")
    fewest: int = Field(description="The cases for which no smaller set of cells would do")
    before: Exposure = Field(description="With only the confidential cells hidden")
    after: Exposure
    baseline: float = Field(description="The share that has the commonest value")
    withheld: list[int] = Field(description="Rows left out, since kept columns give them away")
    unchecked: list[str] = Field(description="Columns that only name or describe, kept whole")
    columns: list[str]
    table: list[dict[str, Any]]


def mask_table(
    table: CaseTable,
    column: str,
    rows: Sequence[int] | None = None,
    keep: Sequence[str] = (),
    margin: float = 0.1,
    exact: bool = False,
    seconds: float = math.inf,
) -> tuple[Masking, CaseTable]:
    """Return the report and the masked table, which has no filled value: any might be a leak."""
    deadline, table = time.monotonic() + seconds, table.observed()
    cases = Coded(table)
    secret = cases.place(column)
    if not 0 < margin < 1:
        raise InputError("The margin is above 0 and below 1.")
    if wrong := [row for row in rows or () if not 0 <= row < len(table)]:
        raise InputError(f"{table.name}: has no row {wrong[0]}. They count from 0.")
    private = np.arange(len(table)) if rows is None else np.unique(np.array(rows, np.intp))
    at_risk = private[table[column].known[private]]
    if not len(at_risk):
        raise InputError(f'{table.name}: none of these cases has a value of "{column}".')
    kept = [table[name].name for name in keep]
    hideable = np.array([each.name not in kept for each in cases.columns])

    def check() -> None:
        if time.monotonic() > deadline:
            raise LimitError(f"The search took over {seconds:g} seconds. Use the command line.")

    chase = Chase(cases.scales, cases.learn(range(len(cases.columns))))
    found = search(chase, cases.codes[at_risk], secret, hideable, margin, exact, check)
    safe = ~found.rebuilt_after
    cells = found.cells & safe[:, None]
    hidden = {each.name: at_risk[cells[:, at]] for at, each in enumerate(cases.columns)}
    hidden = {name: where for name, where in hidden.items() if len(where)}
    masked = table.replacing(*(table[n].hiding(r) for n, r in {**hidden, column: private}.items()))
    masked = masked.take(np.setdiff1d(np.arange(len(table)), at_risk[~safe]))
    masked = masked.replacing(*map(_without_hidden_values, masked.columns))
    counts = sorted(((name, len(where)) for name, where in hidden.items()), key=lambda e: -e[1])
    report = Masking(
        column=column,
        cases=len(at_risk),
        further_cells=cells.sum(),
        by_column=dict(counts),
        cells=sorted((row, name) for name, where in hidden.items() for row in where.tolist()),
        fewest=found.fewest.sum(),
        before=Exposure(rebuilt=found.rebuilt_before.sum(), guessed=found.guessed_before.mean()),
        after=Exposure(
            rebuilt=found.rebuilt_after.sum(),
            guessed=found.guessed_after.mean(),
        ),
        baseline=np.bincount(cases.codes[at_risk, secret]).max() / len(at_risk),
        withheld=at_risk[~safe].tolist(),
        unchecked=[each.name for each in table.columns if each.attribute.ignored],
        columns=masked.names,
        table=masked.records(),
    )
    return report, masked


def _without_hidden_values(column: Column) -> Column:
    """Values are listed in the order of their first cases, which would tell what those hold."""
    if column.attribute.kind != "nominal":
        return column
    names = column.attribute.values
    shown = {
        *column.data[column.known].tolist(),
        *(int(c) for s in column.vague.values() for c in s),
    }
    order = sorted(shown, key=names.__getitem__)
    codes = np.full(len(names) + 1, -1, np.int32)
    codes[order] = np.arange(len(order))
    return replace(
        column,
        attribute=column.attribute.model_copy(update={"values": tuple(names[c] for c in order)}),
        data=codes[column.data],
        vague={
            row: {int(codes[int(c)]): w for c, w in s.items()} for row, s in column.vague.items()
        },
    )


def hide(
    db: Database,
    set: str,
    column: str,
    rows: Sequence[int] | None = None,
    keep: Sequence[str] = (),
    margin: float = 0.1,
    name: str | None = None,
    exact: bool = False,
    max_cells: int | None = None,
    seconds: float = math.inf,
) -> Masking:
    """Return a masked copy of a set, and store it as a set if it is given a `name`.

    `rows` are the confidential cases, by default all. No cell of a column in `keep` is hidden.
    With `exact`, every smaller set of cells is tried, however long that takes.
    """
    name = name and checked_name(name)
    table = load_cases(db, set, max_cells)
    db.progress("Finding what to hide", 0, None)
    report, masked = mask_table(table, column, rows, keep, margin, exact, seconds)
    if name:
        save_cases(db, name, masked, f'"{set}" with "{column}" masked')
    return report
