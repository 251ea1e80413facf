"""The least edit to one condition that lets a stored value through."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from beliefgraph.reasoning.relax.nearness import SLIP, Near
from beliefgraph.reasoning.relax.query import Comparison, Condition, Query
from beliefgraph.reasoning.relax.results import ChangeKind
from beliefgraph.reasoning.relax.syntax import Edit, Token, apply, quoted, span_of, split
from beliefgraph.reasoning.relax.terms import MIRRORED
from beliefgraph.reasoning.relax.values import Value

DROPPED = 1.0
WIDENED, WIDEST = 0.05, 0.7
"""Widening costs from the first to the second, and half way at one standard deviation."""
PER_EXTRA_VALUE = 0.01
RANGES = ("<", "<=", ">", ">=")
TEXT_OPERATORS = ("STARTS WITH", "ENDS WITH", "CONTAINS")


@dataclass(frozen=True)
class Fix:
    """A change to one condition. With no edits, it drops the condition."""

    condition: Condition
    kind: ChangeKind
    distance: float
    words: str
    edits: tuple[Edit, ...] = ()
    replaces: bool = False
    """Whether the condition is cut, and the edits put another in its place."""
    reading: "Reading | None" = None
    value: Value | None = None
    near: Near | None = None

    @property
    def cuts(self) -> bool:
        return self.replaces or not self.edits


def dropping(condition: Condition) -> Fix:
    """Return the last resort."""
    return Fix(condition, "dropped", DROPPED, f"{condition.text} is dropped")


class Slip(NamedTuple):
    """A correction that comes before any change of value, such as a property's right name."""

    near: Near
    words: str
    edits: tuple[Edit, ...]


@dataclass(eq=False)
class Reading:
    """One way to read a comparison, with what its constant is."""

    query: Query
    condition: Condition
    comparison: Comparison
    target: Value
    subject: str
    test: str
    slip: Slip | None = None

    def corrected(self) -> Fix | None:
        """Return the fix for a row that meets this reading as it stands."""
        if self.slip is None:
            return None
        near, words, edits = self.slip
        return Fix(self.condition, near.kind, near.distance, words, edits, reading=self)

    def admit(
        self, stored: Value, spread: float, near: Mapping[str, Mapping[str, Near]]
    ) -> Fix | None:
        """Return the least change that lets a value through. `near` is by text asked for."""
        operator = self.comparison.operator
        if stored.family == "list" and operator == "=" and self.target in stored.items:
            written = self.query.source(span_of(self.comparison.value))
            why = Near("type", SLIP, "the property holds a list")
            return self._rewritten(f"{written} IN {self.subject}", why)
        ways = [
            (way, target, value)
            for target in (self.target.items if operator == "IN" else [self.target])
            for value in self._comparable(stored, target)
            if (way := self._nearness(target, value, spread, near))
        ]
        if not ways:
            return None
        way, target, value = min(ways, key=lambda each: each[0].distance)
        fix = self._bounded(value, way) if operator in RANGES else self._swapped(target, value, way)
        return fix and replace(fix, value=value, near=way)

    def _comparable(self, stored: Value, target: Value) -> list[Value]:
        """Return the parts of a stored value that the constant could be changed to."""
        operator = self.comparison.operator
        if operator in TEXT_OPERATORS and stored.family == target.family == "text":
            return [Value(part, "text") for part in pieces(stored.plain, target.plain, operator)]
        if operator == "HOLDS":
            return stored.items if stored.family == "list" else []
        return [stored] if operator in ("=", "IN", *RANGES) else []

    def _nearness(
        self, target: Value, value: Value, spread: float, near: Mapping[str, Mapping[str, Near]]
    ) -> Near | None:
        operator, converts = self.comparison.operator, value.family != target.family
        retyped = Near("type", SLIP, f"it is stored as {_FAMILY_WORDS.get(value.family, 'a time')}")
        on_scale = value.scale and value.scale == target.scale
        if on_scale and (
            converts or value.family != "text" or value.scale == "calendar" or operator in RANGES
        ):
            gap = float(value.position or 0) - float(target.position or 0)
            inside = {"<": gap < 0, "<=": gap <= 0, ">": gap > 0, ">=": gap >= 0}
            if converts and inside.get(operator, gap == 0):
                return retyped
            if operator in TEXT_OPERATORS:
                return None
            share = abs(gap) / (abs(gap) + spread)
            distance = WIDENED + (WIDEST - WIDENED) * share + SLIP * converts
            return Near("widened", distance, "the nearest stored value")
        if operator in RANGES:
            return None
        if "boolean" in (value.family, target.family):
            same = _TRUTHS.get(str(value.plain).lower(), 0) == _TRUTHS.get(
                str(target.plain).lower()
            )
            return retyped if converts and same else None
        both_text = value.family == target.family == "text"
        return near.get(target.plain, {}).get(value.plain) if both_text else None

    def _literal(self, value: Value) -> str:
        strings = (t for token in self.comparison.value for t in (token, *token.inside))
        return value.literal(next((t.text[0] for t in strings if t.kind == "string"), "'"))

    def _swapped(self, target: Value, value: Value, near: Near) -> Fix | None:
        tokens = self.comparison.value
        if self.comparison.operator != "IN":
            return self._fix([Edit(*span_of(tokens), self._literal(value))], near)
        if len(tokens) == 1 and len(items := split(tokens[0].inside, {","})) == len(
            self.target.items
        ):
            span = span_of(items[self.target.items.index(target)])
            if tokens[0].kind == "[" and near.kind in ("case", "type", "spelling"):
                return self._fix([Edit(*span, self._literal(value))], near)
        return self._listed([value], near)

    def _listed(self, values: Sequence[Value], near: Near) -> Fix | None:
        """Return the fix that accepts some values as well as those asked for."""
        tokens, more = self.comparison.value, ", ".join(map(self._literal, values))
        written = self.query.source(span_of(tokens))
        if self.comparison.operator == "=":
            return self._rewritten(f"{self.subject} IN [{written}, {more}]", near)
        if self.comparison.operator != "IN":
            return None
        if len(tokens) == 1 and tokens[0].kind == "[" and not _is_comprehension(tokens[0]):
            at = tokens[0].inside[-1].end
            return self._fix([Edit(at, at, f", {more}")], near)
        return self._fix([Edit(tokens[-1].end, tokens[-1].end, f" + [{more}]")], near)

    def _bounded(self, value: Value, near: Near) -> Fix | None:
        comparison, target = self.comparison, self.target
        assert comparison.sign
        operator = comparison.operator if near.kind == "type" else comparison.operator[0] + "="
        bound = value if near.kind != "type" else _converted(target, value)
        if value.family == "text" and target.family == "number":
            number = self._literal(target) if near.kind == "type" else value.plain.strip()
            return self._rewritten(f"toFloat({self.subject}) {operator} {number}", near)
        sign = MIRRORED[operator] if comparison.flipped else operator
        edits = [
            Edit(*comparison.sign, sign),
            Edit(*span_of(comparison.value), self._literal(bound)),
        ]
        return self._fix(edits, near)

    def standing_in(self, predicate: str) -> Fix | None:
        """Return the edits that put a rule in the comparison's place."""
        return self._rewritten(predicate, Near("meaning", 0, "a learnt rule"))

    def _rewritten(self, predicate: str, near: Near) -> Fix | None:
        """Return the fix that puts another predicate in the comparison's place."""
        element = self.condition.element
        if self.comparison.sign:
            is_chained = self.condition.cut is not None
            return None if is_chained else self._fix([Edit(*self.comparison.span, predicate)], near)
        if element is None or not element.takes_where:
            return None
        at = element.span.end - 1
        edits = [*element.naming(), Edit(at, at, f" WHERE {predicate}")]
        return replace(self._fix(edits, near, predicate), replaces=True)

    def _fix(self, edits: list[Edit], near: Near, becomes: str | None = None) -> Fix:
        span, slip = self.comparison.span, self.slip
        edits = [*edits, *(slip.edits if slip else ())]
        becomes = becomes or apply(self.query.text, edits, span)
        reason = f"{slip.near.reason}; {near.reason}" if slip else near.reason
        words = f"{self.query.source(span)} becomes {becomes} ({reason})"
        distance = near.distance + (slip.near.distance if slip else 0)
        return Fix(self.condition, near.kind, distance, words, tuple(edits), reading=self)

    def admit_all(self, values: Sequence[Value], near: Near) -> Fix | None:
        """Return the fix that lets several values through, of which `near` is the farthest."""
        target = self.target
        alike = all(value.family == target.family != "text" for value in values)
        if self.comparison.operator == "=" and alike:
            ordered = sorted([target, *values], key=lambda value: value.position or 0)
            low, high = self._literal(ordered[0]), self._literal(ordered[-1])
            return self._rewritten(f"{low} <= {self.subject} <= {high}", near)
        return self._listed(values, near)


_FAMILY_WORDS = {"number": "a number", "text": "text", "boolean": "true or false", "date": "a date"}
_ZONE = re.compile(r"(?<=:\d\d)(\.\d+)?[Z+-].*")
_TRUTHS = {"true": 1, "yes": 1, "1": 1, "false": -1, "no": -1, "0": -1}


def _is_comprehension(token: Token) -> bool:
    return not token.inside or any(each.kind in ("IN", "|") for each in token.inside)


def _converted(target: Value, like: Value) -> Value:
    """Return a constant in the type of a stored value on the same scale."""
    if like.family == "number":
        number = float(target.position or 0)
        return Value(int(number) if number.is_integer() else number, "number")
    if like.family == "date":
        return Value(target.plain[:10], "date")
    return Value(
        _ZONE.sub("", target.plain) if like.family == "localdatetime" else target.plain, like.family
    )


def pieces(stored: str, asked: str, operator: str) -> list[str]:
    """Return the stretches of a text that a prefix, suffix or substring may have been meant as."""
    size = len(asked)
    if operator == "STARTS WITH":
        return [stored[:n] for n in (size, size + 1, size - 1)]
    if operator == "ENDS WITH":
        return [stored[-n:] for n in (size, size + 1, size - 1)]
    from rapidfuzz.fuzz import partial_ratio_alignment

    best = partial_ratio_alignment(asked.lower(), stored.lower(), score_cutoff=60)
    if best is None:
        return []
    start, end = best.dest_start, best.dest_end
    while start > 0 and stored[start - 1].isalnum():
        start -= 1
    while end < len(stored) and stored[end].isalnum():
        end += 1
    return [stored[start:end].strip(), stored[best.dest_start : best.dest_end]]


def renamed(query: Query, condition: Condition, token: Token, name: str, near: Near) -> Fix:
    """Return the fix that puts one label or type in place of another."""
    words = f"{token.text} becomes {quoted(name)} ({near.reason})"
    edit = Edit(token.start, token.end, quoted(name))
    return Fix(
        condition, near.kind, near.distance, words, (edit,), value=Value(name, "text"), near=near
    )


def merged(query: Query, fixes: Sequence[Fix | None]) -> Fix | None:
    """Return one fix that does the work of several. None stands for a row that needs none."""
    needed = list({fix.edits: fix for fix in fixes if fix}.values())
    if not needed:
        return None
    last = max(needed, key=lambda fix: fix.distance)
    reading, condition = last.reading, last.condition
    if last.kind == "dropped" or any(fix.reading is not reading for fix in needed):
        return dropping(condition)
    is_range = reading and reading.comparison.operator in RANGES
    if is_range or (len(needed) == 1 and (all(fixes) or not last.value)):
        return last
    values = [fix.value for fix in needed if fix.value]
    if not last.near:
        return dropping(condition)
    near = last.near._replace(distance=last.near.distance + PER_EXTRA_VALUE)
    if len(values) > 1:
        reasons = {"widened": "the nearest stored values", "ontology": f"kinds of {near.under}"}
        near = near._replace(reason=reasons.get(near.kind, near.reason))
    join: Callable[[Sequence[Value], Near], Fix | None] = (
        reading.admit_all if reading else lambda names, way: _any_name(query, condition, names, way)
    )
    return join(values, near) or dropping(condition)


def _any_name(query: Query, condition: Condition, names: Sequence[Value], near: Near) -> Fix:
    span = span_of(condition.names)
    choice = "|".join([query.source(span), *(quoted(name.plain) for name in names)])
    words = f"{query.source(span)} becomes {choice} ({near.reason})"
    joined = "&" in query.text[span.start - 1 : span.end + 1]
    edit = Edit(*span, f"({choice})" if joined else choice)
    return Fix(condition, near.kind, near.distance, words, (edit,))
