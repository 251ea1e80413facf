"""Defines a condition by other attributes, for this graph or for another site that asks.

The method is Raś and Dardzińska's collaborative query answering: what one site does not record,
another describes in terms that both share.
"""

import operator
import time
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, Field, FiniteFloat

from beliefgraph.errors import ConflictError, ForbiddenError, LimitError
from beliefgraph.ontology.hierarchy import Hierarchy
from beliefgraph.reasoning.relax import values
from beliefgraph.reasoning.relax.nearness import Vocabulary
from beliefgraph.reasoning.relax.rules import MAX_RULES, MAX_TERMS, RuleLearner
from beliefgraph.reasoning.relax.sharing import list_shared
from beliefgraph.reasoning.relax.store import OverBudgetError, Prober
from beliefgraph.reasoning.relax.syntax import quoted
from beliefgraph.reasoning.relax.values import Value
from beliefgraph.schema.cypher import Limits
from beliefgraph.schema.database import Database

TRAINING_ROWS = 20_000
MAX_NOMINAL = 100
"""A longer text is prose, and no attribute."""
MAX_ATTRIBUTES = 200
SUPPORT_STEP = 5
"""Another site is told the support rounded down to this, which blurs the effect of one row."""

Name = Annotated[str, Field(min_length=1, max_length=1_000)]
Constant = (
    bool
    | Annotated[int, Field(ge=-(2**63), lt=2**63)]
    | FiniteFloat
    | Annotated[str, Field(max_length=1_000)]
)
Family = Literal["number", "text", "boolean"]
Operator = Literal["IN", "<", "<=", ">", ">="]
_ORDERS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Question(BaseModel):
    """A condition to define, and the attributes that the definition may use."""

    labels: list[Name] = Field(max_length=20, description="Of the nodes that it is asked about")
    attribute: Name
    operator: Operator
    values: list[Constant] = Field(min_length=1, max_length=1_000)
    under: Name | None = Field(None, description="The coarser concept that the asker records")
    attributes: dict[Name, Family] = Field(max_length=MAX_ATTRIBUTES)
    concepts: dict[Name, dict[Name, Name]] = Field(
        {}, max_length=MAX_ATTRIBUTES + 1, description="By attribute, the IRI that a value means"
    )
    min_confidence: float = Field(0.7, gt=0, le=1)
    seconds: float = Field(10, gt=0, le=86_400, description="How long the asker will wait")


class SharedTerm(BaseModel):
    """A test of one attribute."""

    attribute: Name
    operator: Literal["=", "<=", ">"]
    value: Constant


class SharedRule(BaseModel):
    """Terms that together point to the condition."""

    terms: list[SharedTerm] = Field(min_length=1, max_length=MAX_TERMS)
    support: int = Field(ge=0)
    confidence: float = Field(ge=0, le=1)


class Rules(BaseModel):
    """All that a site gives out."""

    rules: list[SharedRule] = Field(max_length=MAX_RULES)
    disagreed: list[Name] = Field(
        [], max_length=MAX_ATTRIBUTES, description="Attributes that mean something else here"
    )


class Table(NamedTuple):
    """The nodes that record an attribute: its values, and their other attributes by name."""

    target: list[Value]
    columns: dict[str, list[Any]]


def family_of(column: Sequence[Any]) -> Family | None:
    """Return the commonest kind of value in a column."""
    kinds: dict[type, Family] = {bool: "boolean", int: "number", float: "number", str: "text"}
    found = Counter(kinds[type(value)] for value in column if value is not None)
    return found.most_common(1)[0][0] if found else None


def attribute_cypher(value: str) -> str:
    """Return Cypher that says whether a stored value can be an attribute."""
    return (
        f"CASE WHEN {value} IS :: STRING THEN size({value}) <= {MAX_NOMINAL} "
        f"ELSE {value} IS :: INTEGER | FLOAT | BOOLEAN END"
    )


def read_table(prober: Prober, label: str | None, target: str, names: Collection[str]) -> Table:
    """Read the nodes to learn from."""
    stored = f"n.{quoted(target)}"
    rows = prober.value(
        f"""MATCH (n{f":{quoted(label)}" if label else ""}) WHERE {stored} IS NOT NULL
        WITH n LIMIT {TRAINING_ROWS}
        RETURN collect([{values.typed(stored)},
            [k IN $attributes | CASE WHEN {attribute_cypher("n[k]")} THEN n[k] END]])""",
        attributes=list(names),
    )
    columns = {name: [row[1][at] for row in rows] for at, name in enumerate(names)}
    return Table([values.read(*row[0]) for row in rows], columns)


def _verdict(question: Question, stored: Value, hierarchy: Hierarchy) -> bool | None:
    """Return whether a stored value meets the condition, or None if it cannot tell."""
    asked = [values.constant(each) for each in question.values]
    if question.operator != "IN":
        here, there = stored.position, asked[0].position
        if here is None or there is None or stored.scale != asked[0].scale:
            return None
        return _ORDERS[question.operator](here, there)
    if stored in asked or (stored.is_temporal and stored.plain in question.values):
        return True
    if stored.family != "text":
        return False
    own = hierarchy.find(stored.plain)
    above = {iri for concept in own for iri in hierarchy.ancestors(concept)}
    meant = [iri for each in asked if each.family == "text" for iri in hierarchy.find(each.plain)]
    if above.intersection(meant):
        return True
    too_coarse = any(concept in hierarchy.ancestors(iri) for iri in meant for concept in own)
    outside = question.under and not above.intersection(hierarchy.find(question.under))
    return None if too_coarse or outside else False


def learn(
    question: Question, table: Table, hierarchy: Hierarchy, least: int, seconds: float
) -> Rules:
    """Return the rules that rest on at least so many rows."""
    deadline = time.monotonic() + seconds
    verdicts = {value: _verdict(question, value, hierarchy) for value in set(table.target)}
    disagreed = [
        name
        for name, column in table.columns.items()
        if family_of(column) not in (None, question.attributes[name])
        or _differs(question.concepts.get(name, {}), hierarchy)
    ]
    shared = {name: column for name, column in table.columns.items() if name not in disagreed}
    learner = RuleLearner(shared, least)
    task = (
        [verdicts[value] is True for value in table.target],
        [verdicts[value] is not None for value in table.target],
        question.min_confidence,
        [question.attribute],
    )
    # The first run leaves time for the three that check it.
    rules = learner.define(*task, lambda: time.monotonic() > deadline - seconds * 2 / 3)
    optimism = learner.optimism(*task, lambda: time.monotonic() > deadline) if rules else 0
    return Rules(
        rules=[
            SharedRule(
                terms=[SharedTerm(**term._asdict()) for term in rule.terms],
                support=rule.support,
                confidence=round(rule.confidence - optimism, 2),
            )
            for rule in rules
            if rule.confidence - optimism >= question.min_confidence
        ],
        disagreed=disagreed,
    )


def _differs(meanings: Mapping[str, str], hierarchy: Hierarchy) -> bool:
    return any((own := hierarchy.find(name)) and iri not in own for name, iri in meanings.items())


def define(db: Database, question: Question) -> Rules:
    """Answer another site: rules about a shared label, none resting on too few rows."""
    shared = next((each for each in list_shared(db) if each.label in question.labels), None)
    if shared is None:
        labels = " or ".join(question.labels) or "without a label"
        raise ForbiddenError(f"Nodes {labels} are not shared. Its owner can run `site share`.")
    seconds = min(question.seconds, db.settings.query_seconds)
    prober = Prober(db, {}, Limits(seconds, 1), seconds)
    names = [name for name in question.attributes if name not in shared.hidden]
    try:
        hierarchy = Vocabulary(prober, meaning=False).hierarchy
        table = read_table(prober, shared.label, question.attribute, names)
    except OverBudgetError as error:
        raise LimitError(f"Reading the nodes took over {seconds:g} seconds.") from error
    if question.attribute in shared.hidden or not table.target:
        return Rules(rules=[])
    unknown = question.under and not hierarchy.find(question.under)
    if unknown or _differs(question.concepts.get(question.attribute, {}), hierarchy):
        raise ConflictError(f"The sites do not share the ontology of {question.attribute}.")
    least = db.settings.rule_min_rows
    found = learn(question, table, hierarchy, least, prober.seconds_left * 0.8)
    for rule in found.rules:
        rule.support = max(rule.support - rule.support % SUPPORT_STEP, least)
    return found
