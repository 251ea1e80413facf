"""Fills the gaps in a set, and says for each value which rules speak for it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, reduce
from operator import and_

import numpy as np
from pydantic import BaseModel, Field

from beliefgraph.errors import ConflictError, InputError
from beliefgraph.reasoning.cases import store
from beliefgraph.reasoning.cases.chase.coded import MAX_VALUES, Coded
from beliefgraph.reasoning.cases.chase.filling import (
    NEAR_BANDS,
    SETTLED,
    Borrowed,
    Chase,
    Outcome,
    strongest_rules,
)
from beliefgraph.reasoning.cases.chase.voters import MISSING, Places, State, Weights
from beliefgraph.reasoning.cases.fills import load_fills, save_fills
from beliefgraph.reasoning.cases.quantiles import condition_text, values_text
from beliefgraph.reasoning.cases.saving import attributes_text
from beliefgraph.reasoning.cases.sets import CaseSet, Fill, find_set, load_set
from beliefgraph.reasoning.cases.table import Attribute, CaseTable, Column
from beliefgraph.reasoning.relax.results import SiteReply
from beliefgraph.schema.database import Database
from beliefgraph.schema.transaction import Transaction

SHOWN_RULES = 3
CANDIDATE_RULES = 8
SHOWN_VALUES = 5


class Reason(BaseModel):
    """A rule that the case meets."""

    rule: str
    support: int = Field(description="The cases that are known to meet it and to have the value")
    confidence: float
    site: str | None = None

    def __str__(self) -> str:
        where = f", at {self.site}" if self.site else ""
        return f"{self.rule} ({self.confidence:.0%} right, support {self.support:,}{where})"


class FilledValue(Fill):
    """An inferred value. A number's confidence is that it lies in `range`."""

    weights: dict[str, float] = Field(description="The heaviest values, or bands of a number")
    range: str | None = None
    round: int
    rules: list[Reason] = Field(description="The strongest of the rules that voted")
    leans_on: list[str] = Field(description="The columns whose filled values those rules test")


class Imputation(BaseModel):
    """The filled values, by row."""

    fills: list[FilledValue]
    gaps: int
    rounds: int
    stored: bool = False
    sites: list[SiteReply] = []


def fill_table(
    cases: Coded,
    attributes: Sequence[int],
    min_confidence: float = 0,
    borrowed: Mapping[int, Sequence[Borrowed]] | None = None,
) -> Imputation:
    """Return values for the gaps in some attributes."""
    settled = max(SETTLED, min_confidence)
    chase = Chase(cases.scales, cases.learn(attributes), borrowed or {}, settled)
    outcome = chase.run(cases.codes, cases.vague)
    fills = [
        fill
        for at in attributes
        for fill in _Filler(cases, chase, outcome, at).fills(min_confidence)
    ]
    return Imputation(
        fills=sorted(fills, key=lambda fill: fill.row),
        gaps=sum(len(each.rows) for each in outcome.filled.values()),
        rounds=max((fill.round for fill in fills), default=0),
    )


class _Filler:
    """Puts one attribute's weights into values and words."""

    def __init__(self, cases: Coded, chase: Chase, outcome: Outcome, at: int) -> None:
        self.cases, self.chase, self.outcome, self.at = cases, chase, outcome, at
        self.attribute, self.voters = cases.columns[at].attribute, chase.voters[at]
        self.meeting, self.local = cache(cases.meeting), cache(self._local)
        self.numbers = cache(self._numbers)

    def fills(self, min_confidence: float) -> Iterator[FilledValue]:
        rows, weights, rounds = self.outcome.filled[self.at]
        best, weight = self.chase.choose(self.at, weights)
        kept = (rounds > 0) & (weight >= min_confidence) & (best < MAX_VALUES)
        rows, rounds, best = rows[kept], rounds[kept], best[kept]
        weights, weight = weights[kept], weight[kept]
        seen, names = self.outcome.seen(rows, rounds), self.attribute.values
        for n, (code, rules) in enumerate(
            zip(best.tolist(), self._rules(rows, seen, best), strict=True)
        ):
            tested = sorted({at for _, attributes in rules for at in attributes})
            heaviest = np.argsort(-weights[n], kind="stable")[:SHOWN_VALUES].tolist()
            yield FilledValue(
                row=rows[n],
                column=self.attribute.name,
                value=self._value(code, weights[n]),
                confidence=round(float(weight[n]), 4),
                why=str(rules[0][0]),
                weights={names[c]: w for c in heaviest if (w := round(float(weights[n, c]), 4))},
                range=values_text(self.attribute, self._near(code))
                if self.attribute.cuts
                else None,
                round=rounds[n],
                rules=[reason for reason, _ in rules],
                leans_on=[
                    self.cases.columns[at].name
                    for at in tested
                    if self.cases.codes[rows[n], at] == MISSING
                ],
            )

    def _near(self, code: int) -> frozenset[int]:
        reach = NEAR_BANDS * bool(self.attribute.cuts)
        return frozenset(
            range(max(code - reach, 0), min(code + reach + 1, len(self.attribute.values)))
        )

    def _numbers(self, code: int) -> list[float]:
        numbers = self.cases.table[self.attribute.name].data
        return sorted(numbers[self.cases.codes[:, self.at] == code].tolist())

    def _value(self, code: int, weights: Weights) -> str | float:
        """Return the value or, for a band, the known number at the median of the weights."""
        if not self.cases.table[self.attribute.name].attribute.numeric:
            return self.attribute.values[code]
        if self.attribute.cuts:
            numbers, part = self.numbers(code), (0.5 - weights[:code].sum()) / weights[code]
            number = numbers[min(int(part * len(numbers)), len(numbers) - 1)]
        else:
            number = float(self.attribute.values[code])
        return int(number) if number.is_integer() and abs(number) < 2**53 else number

    def _local(self, rule: int, code: int) -> tuple[Reason, frozenset[int]]:
        """Return a rule as counted on the known values alone, and the attributes that it tests."""
        assert self.voters
        tests = self.voters.conditions(rule, self.cases.scales)
        known = self.meeting(self.at, range(len(self.attribute.values)))
        covered = reduce(and_, (self.meeting(*test) for test in tests.items()), known)
        support = (covered & self.meeting(self.at, self._near(code))).bit_count()
        words = (condition_text(self.cases.columns[at].attribute, c) for at, c in tests.items())
        text, share = " and ".join(words) or "any case", support / max(covered.bit_count(), 1)
        return Reason(rule=text, support=support, confidence=round(share, 4)), frozenset(tests)

    def _rules(
        self, rows: Places, seen: State, best: Places
    ) -> Iterator[list[tuple[Reason, frozenset[int]]]]:
        theirs: dict[int, list[tuple[Reason, frozenset[int]]]] = {}
        for rule in sorted(self.chase.borrowed.get(self.at, ()), key=lambda r: -r.confidence):
            reason = Reason(
                rule=rule.text, support=rule.support, confidence=rule.confidence, site=rule.site
            )
            met = rule.met(rows, seen, self.cases.codes) * (best == rule.code)
            for n in np.flatnonzero(met).tolist():
                theirs.setdefault(n, []).append(
                    (reason, frozenset(t.attribute for t in rule.tests))
                )
        ours = self.voters and strongest_rules(self.voters, seen, best, CANDIDATE_RULES)
        for n, code in enumerate(best.tolist()):
            found = theirs.get(n, [])[: SHOWN_RULES - bool(ours)]
            for number in next(ours) if ours else ():
                reason, tested = self.local(number, code)
                # A rule and its own refinement say the same thing.
                if reason.support and not any(t <= tested or tested <= t for _, t in found):
                    found.append((reason, tested))
            yield found[:SHOWN_RULES] or [self.local(0, code)]


def _asking(table: CaseTable, ask: Mapping[str, Sequence[str]]) -> CaseTable:
    """Return the table with the columns and the values that only other sites know."""
    for name, values in ask.items():
        if name not in table:
            blank = np.full(len(table), MISSING, np.int32)
            table = table.replacing(Column(Attribute(name=name), blank))
        column = table[name]
        if column.attribute.kind != "nominal" or not (name and values):
            raise InputError(f'"{name}": only a nominal column can be asked for, with its values.')
        known = tuple(dict.fromkeys([*column.attribute.values, *values]))
        attribute = column.attribute.model_copy(update={"values": known})
        table = table.replacing(replace(column, attribute=attribute))
    return table


def impute(
    db: Database,
    set: str,
    columns: Sequence[str] = (),
    min_confidence: float = 0,
    sites: bool = False,
    ask: Mapping[str, Sequence[str]] | None = None,
    dry_run: bool = False,
    max_cells: int | None = None,
) -> Imputation:
    """Fill a set's gaps, or those of some columns, in place of their earlier filled values.

    With `sites`, other sites' rules vote too. `ask` names columns and values that only they know.
    """
    if not 0 <= min_confidence <= 1:
        raise InputError("The least confidence is from 0 to 1.")
    found, table = load_set(db, set, max_cells=max_cells)
    cases = Coded(_asking(table.observed(), ask or {}))
    attributes, replies = cases.with_gaps(), list[SiteReply]()
    if columns:
        named = [cases.place(name) for name in (*columns, *(ask or ()))]
        attributes = [at for at in attributes if at in named]
    borrowed: Mapping[int, Sequence[Borrowed]] = {}
    if sites or ask:
        from beliefgraph.reasoning.cases.chase.borrowing import borrow

        db.progress("Asking the sites", 0, None)
        borrowed, replies = borrow(db, cases, attributes)
    db.progress("Learning rules", 0, None)
    result = fill_table(cases, attributes, min_confidence, borrowed)
    result.sites, result.stored = replies, not (dry_run or found.query)
    if result.stored:
        _store(db, found, result.fills, [*columns, *(ask or ())] if columns else None)
    return result


def _store(db: Database, found: CaseSet, fills: Sequence[Fill], only: Sequence[str] | None) -> None:
    known = [attribute.name for attribute in found.attributes]
    new = [Attribute(name=n) for n in dict.fromkeys(f.column for f in fills) if n not in known]

    def widen(tx: Transaction) -> int:
        if find_set(tx, found.name).version != found.version:
            raise ConflictError(f'"{found.name}" has changed meanwhile. Run the command again.')
        store.update_set(tx, found.name, {"attributes": attributes_text([*found.attributes, *new])})
        return tx.number

    version = db.write(widen) if new else found.version
    kept = [f for f in load_fills(db, found.name) if f.column not in only] if only else []
    marks = [Fill(**fill.model_dump(include={*Fill.model_fields})) for fill in fills]
    save_fills(db, found.name, [*kept, *marks], version)


def clear_fills(db: Database, set: str) -> list[Fill]:
    """Make a set's filled values unknown again, and return what they were."""
    fills = load_fills(db, set)
    save_fills(db, set, [])
    return fills
