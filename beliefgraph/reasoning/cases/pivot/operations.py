"""Pivots a set of cases, or the evidence of a network."""

from functools import cache
from typing import Any

from beliefgraph.errors import LimitError
from beliefgraph.language.claims import QUESTIONS
from beliefgraph.ontology.concepts import load_hierarchy
from beliefgraph.ontology.links import is_fiction
from beliefgraph.reasoning.belief.structure import current_structure
from beliefgraph.reasoning.cases.pivot import store
from beliefgraph.reasoning.cases.pivot.levels import Field
from beliefgraph.reasoning.cases.pivot.tabulating import (
    Facts,
    Pivot,
    PivotQuestion,
    named,
    tabulate,
)
from beliefgraph.reasoning.cases.sets import load_cases
from beliefgraph.schema.database import Database
from beliefgraph.schema.times import from_micros
from beliefgraph.schema.transaction import Transaction, native

HOUR = 3_600_000_000
"""In microseconds. No heading is finer, so a time that is only grouped by need not be either."""


def pivot_cases(
    db: Database, set: str, question: PivotQuestion, max_cells: int | None = None
) -> Pivot:
    """Cross-tabulate a set. A filled value counts as unknown."""
    table = load_cases(db, set, max_cells).observed()
    fields = {n: Field(table[n].cells(), table[n].attribute) for n in named(question, table.names)}
    hierarchy = cache(lambda: load_hierarchy(db, question.ontologies or None))
    return tabulate(Facts(range(len(table)), fields), question, hierarchy)


def pivot_evidence(
    db: Database, network: str, question: PivotQuestion, max_evidence: int | None = None
) -> Pivot:
    """Cross-tabulate a network's evidence, that which fits no hypothesis too."""

    def work(tx: Transaction) -> tuple[Facts, bool]:
        current_structure(tx, network)
        count, keys = store.survey(tx, network)
        if max_evidence is not None and count > max_evidence:
            raise LimitError(f"There are over {max_evidence:,} items. Use the command line.")
        names = named(question, list(dict.fromkeys([*store.FIELDS, "time", "origin", *keys])))
        ids, *columns = store.facts(tx, network, names)
        linked = store.concepts(tx, network) if {*names} & {*QUESTIONS} else {}
        fields = {
            name: Field(
                _cells(column, 1 if name == question.value or name in question.where else HOUR),
                concepts=linked if name in QUESTIONS else {},
                varies=name in store.OF_BEARING,
            )
            for name, column in zip(names, columns, strict=True)
        }
        return Facts(ids, fields), is_fiction(tx, network)

    facts, fiction = db.read(work)
    hierarchy = cache(lambda: load_hierarchy(db, question.ontologies or None, fiction=fiction))
    return tabulate(facts, question, hierarchy)


def _cells(column: list[Any], step: int) -> list[Any]:
    """Times are cut to a whole number of steps."""
    time = cache(lambda steps: from_micros(steps * step))

    def cell(value: Any) -> Any:
        if isinstance(value, dict):
            return time(value["micros"] // step)
        return tuple(map(native, value)) if isinstance(value, list) else value

    return list(map(cell, column))
