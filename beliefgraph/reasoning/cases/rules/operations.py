"""Reduces a tree to a table of rules, and refines an analyst's rules against a set."""

from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from beliefgraph.reasoning.cases.models import save_model
from beliefgraph.reasoning.cases.rules.model import RuleTable
from beliefgraph.reasoning.cases.rules.parsing import parse_rules
from beliefgraph.reasoning.cases.rules.refining import Revision, refined
from beliefgraph.reasoning.cases.rules.rule import Rule
from beliefgraph.reasoning.cases.saving import save_cases
from beliefgraph.reasoning.cases.sets import load_cases
from beliefgraph.reasoning.cases.table import CaseTable
from beliefgraph.reasoning.cases.tree.operations import load_tree
from beliefgraph.reasoning.names import checked_name
from beliefgraph.schema.database import Database
from beliefgraph.workers import spread

FOLDS, MOST_FOLDED = 5, 20_000


class RuleRow(BaseModel):
    """A row of a rule table. An attribute that is absent from `tests` does not matter."""

    tests: dict[str, str]
    outcome: str
    cases: float
    confidence: float
    text: str


class Reduction(BaseModel):
    """A tree's informative attributes, and its rules."""

    target: str
    attributes: dict[str, float]
    """Each one's share of what the tree's questions tell."""
    dropped: list[str]
    leaves: int
    rules: list[RuleRow]


class Refinement(BaseModel):
    """An analyst's rules, set against the cases."""

    target: str
    cases: int
    accuracy_before: float
    """A case that no rule covers counts as having been given the commonest outcome among such."""
    accuracy: float
    accuracy_held_out: float | None
    """Of refining on four fifths of the cases and judging on the rest, five times."""
    revisions: list[Revision]
    rules: list[str]


def reduce_tree(
    db: Database,
    model: str,
    compact: bool = True,
    name: str | None = None,
    cases_as: str | None = None,
    max_cells: int | None = None,
) -> Reduction:
    """Return a tree as a rule table, which is stored as the model `name` if that is given.

    `cases_as` names a new set for the cases with only the informative attributes.
    """
    stored, tree = load_tree(db, model)
    table = load_cases(db, stored.set, max_cells)
    found = RuleTable.of_tree(tree, table, compact)
    if cases_as is not None:
        kept = table.observed().select([*tree.by_name, tree.target.name])
        save_cases(db, cases_as, kept, f'"{stored.set}", reduced by "{model}"')
    if name is not None:
        save_model(db, name, found, stored.set, len(table))
    return Reduction(
        target=tree.target.name,
        attributes=tree.importance(),
        dropped=[each for each in tree.considered if each not in tree.by_name],
        leaves=tree.size,
        rules=[
            RuleRow(
                tests={c.attribute: c.test(tree.by_name[c.attribute]) for c in rule.conditions},
                text=rule.text(tree.attributes, tree.target.name),
                **rule.model_dump(include={"outcome", "cases", "confidence"}),
            )
            for rule in found.rules
        ],
    )


def refine_rules(
    db: Database,
    set: str,
    rules: str,
    target: str | None = None,
    name: str | None = None,
    source: str = "The rules",
    max_cells: int | None = None,
) -> Refinement:
    """Set rules, one a line, against a set's cases and mend them. `name` stores the result."""
    if name is not None:
        checked_name(name)
    table = load_cases(db, set, max_cells)
    given, target = parse_rules(rules, source, table, target and table[target].name)
    outcome = table.outcome(target)
    table = table.replacing(outcome)
    model, revisions = refined(given, table, target)
    if name is not None:
        save_model(db, name, model, set, len(table))
    judged = table.take(outcome.known)
    held_out = None
    if 4 * FOLDS <= len(judged) <= MOST_FOLDED:
        folds = np.random.default_rng(0).permutation(len(judged)) % FOLDS
        trials = [
            _Trial(given, judged.take(folds != n), judged.take(folds == n), target)
            for n in range(FOLDS)
        ]
        held_out = sum(spread(_right_when_held_out, trials)) / len(judged)
    before = RuleTable.counted(given, outcome.attribute, table, table.attributes)
    return Refinement(
        target=target,
        cases=len(judged),
        accuracy_before=_right(before, judged) / max(len(judged), 1),
        accuracy=_right(model, judged) / max(len(judged), 1),
        accuracy_held_out=held_out,
        revisions=revisions,
        rules=model.explain(),
    )


class _Trial(NamedTuple):
    rules: list[Rule]
    training: CaseTable
    held: CaseTable
    target: str


def _right_when_held_out(trial: _Trial) -> int:
    return _right(refined(trial.rules, trial.training, trial.target)[0], trial.held)


def _right(model: RuleTable, table: CaseTable) -> int:
    return int((model.classify(table) == table[model.target.name].data).sum())
