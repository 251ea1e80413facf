"""A query as a set of conditions, each of which can be cut from its text.

A set of conditions is an integer: condition n is bit n.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from beliefgraph.reasoning.relax.lattice import members
from beliefgraph.reasoning.relax.syntax import Edit, Span, Token, Tokens, apply, quoted

Kind = Literal["where", "property", "label", "type", "direction", "hop", "window"]
HIDDEN = "_relax_"
"""What the names start with that probes add to a query."""


@dataclass(eq=False)
class Element:
    """A node or a relationship of a pattern."""

    name: str
    """Its variable, or one made up for it."""
    named: bool
    span: Span
    shown: str = ""
    """What stands for it in a condition's text."""
    takes_where: bool = True
    brackets: bool = True

    @property
    def variable(self) -> str:
        return quoted(self.name)

    def naming(self) -> list[Edit]:
        """Return the edits that give it its variable."""
        at = self.span.start + 1
        name = f"{self.name} " if self.brackets else f"[{self.name}]"
        return [] if self.named else [Edit(at, at, name)]


class Length(NamedTuple):
    """How many relationships a hop may stand for, and where that is written."""

    span: Span
    least: int
    most: int | None
    quantifier: bool = False
    """Written `{1,3}` after the arrow, and not `*1..3` inside it."""


@dataclass(eq=False)
class Hop:
    """A relationship pattern and the nodes at its ends."""

    left: Element
    right: Element
    span: Span
    link: Element
    clause: int
    length_at: int
    """Where a length would be written."""
    length: Length | None = None
    bit: int = 0
    """The condition that the hop is there at all, or 0 if the query cannot do without it."""
    parts: int = 0
    """The conditions on its type, direction and properties."""
    arrow: str = ""
    path: str | None = None
    """The variable of the path that it is part of."""
    loose_ends: tuple[Element, ...] = ()
    """The ends at which the pattern stops."""


class Comparison(NamedTuple):
    """`subject operator value`, where the value is the same for every row."""

    subject: str
    operator: str
    """As if the subject stood on the left."""
    value: Tokens
    span: Span
    sign: Span | None = None
    """Where the operator is, unless this is an inline property."""
    flipped: bool = False
    owner: str | None = None
    key: Token | None = None
    """The property that the subject reads from the variable `owner`."""
    bare: bool = True
    """Whether the subject is that property and nothing more."""


Scope = tuple[tuple[str, Span], ...]
"""Stretches of the query, each with words to put before it, that bind a condition's variables."""


@dataclass(eq=False)
class Condition:
    """Something that a row must meet."""

    number: int
    kind: Kind
    text: str
    words: str
    span: Span
    scope: Scope
    test: str | None = None
    """An expression that says whether a row meets it, if one can."""
    variables: frozenset[str] = frozenset()
    needs: int = 0
    """The conditions without which it has no meaning: a type needs its hop."""
    within: int = 0
    """The subqueries that it stands in."""
    comparisons: tuple[Comparison, ...] = ()
    """Any one of these meets it."""
    names: Tokens = ()
    """The labels or types, any one of which meets it."""
    element: Element | None = None
    hop: Hop | None = None
    cut: Edit | None = None
    """What removes it, unless its series sees to that."""

    @property
    def bit(self) -> int:
        return 1 << self.number


@dataclass
class Series:
    """Conditions that share separators, and a keyword or brackets that go with the last one."""

    span: Span
    parts: list["Series | Condition"]

    def is_gone(self, dropped: int) -> bool:
        return all(_is_gone(part, dropped) for part in self.parts)

    def cuts(self, dropped: int) -> Iterator[Edit]:
        """Yield the edits that remove some, but not all, of the parts."""
        kept = [at for at, part in enumerate(self.parts) if not _is_gone(part, dropped)]
        for at, part in enumerate(self.parts):
            if at in kept:
                yield from part.cuts(dropped) if isinstance(part, Series) else ()
            elif isinstance(part, Condition) and part.cut:
                yield part.cut
            elif at < kept[-1]:
                yield Edit(part.span.start, self.parts[at + 1].span.start)
            else:
                yield Edit(self.parts[at - 1].span.end, part.span.end)


def _is_gone(part: Series | Condition, dropped: int) -> bool:
    return part.is_gone(dropped) if isinstance(part, Series) else bool(part.bit & dropped)


class Projection(NamedTuple):
    """The items of a WITH or a RETURN."""

    span: Span
    items: list[Tokens]
    distinct: Token | None
    aggregates: list[Tokens]

    @property
    def is_total(self) -> bool:
        """Whether it gives one row even when it is given none."""
        return len(self.aggregates) == len(self.items)


@dataclass
class Branch:
    """A query, or one side of a UNION."""

    span: Span
    result: Projection
    result_start: int
    conditions: int = 0
    leading: int = 0
    """The conditions of the plain MATCH clauses that it starts with."""
    nodes: list[str] = field(default_factory=list)
    hops: list[Hop] = field(default_factory=list)
    """The node variables and hops of those clauses."""
    filters_later: bool = False
    monotone: bool = True
    """Whether dropping a condition can only add rows."""
    totals: list[Edit] = field(default_factory=list)
    """Edits after which an aggregate over no rows gives no row."""
    anchor: int | None = None
    """Where a clause can be put that binds one of `nodes` first."""
    limit: int | None = None
    last_scope: Scope = ()


@dataclass
class Query:
    """A user's query, with all that is known of its shape."""

    text: str
    tokens: Tokens
    conditions: list[Condition] = field(default_factory=list)
    branches: list[Branch] = field(default_factory=list)
    series: list[Series] = field(default_factory=list)
    hops: list[Hop] = field(default_factory=list)
    elements: dict[str, Element] = field(default_factory=dict)
    hints: list[Edit] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """The shapes in it that are left as they are."""

    def each(self, conditions: int) -> list[Condition]:
        """Return the conditions of a set."""
        return [self.conditions[number] for number in members(conditions)]

    def of_kind(self, *kinds: Kind) -> int:
        """Return the set of the conditions of some kinds."""
        return sum(each.bit for each in self.conditions if each.kind in kinds)

    def closed(self, conditions: int) -> int:
        """Return the conditions with all that they need."""
        for condition in self.each(conditions):
            if condition.needs:
                conditions |= self.closed(condition.needs)
        return conditions

    def naming(self, conditions: list[Condition]) -> list[Edit]:
        """Return the edits after which the tests of some conditions can be evaluated."""
        ends = (end.name for c in conditions if c.hop for end in (c.hop.left, c.hop.right))
        names = {*ends, *(name for c in conditions for name in c.variables)}
        return [edit for n in names & set(self.elements) for edit in self.elements[n].naming()]

    def cuts(self, dropped: int) -> list[Edit]:
        """Return the edits that remove conditions."""
        edits = [c.cut for c in self.each(dropped) if c.cut and c.kind != "where"]
        for series in self.series:
            gone = series.is_gone(dropped)
            edits += [self.removal(series.span)] if gone else series.cuts(dropped)
        return edits

    def removal(self, span: Span) -> Edit:
        """Return the edit that removes a stretch, and the space before it."""
        before = self.text[: span.start].rstrip()
        after = self.text[span.end : span.end + 1]
        if after.isalnum() or after in ("_", "`"):
            return Edit(*span, " ")
        in_comment = "//" in before.rpartition("\n")[2] and "\n" in self.text[len(before) : span[0]]
        return Edit(span.start if in_comment else len(before), span.end)

    def edited(self, edits: Iterable[Edit], span: Span | None = None) -> str:
        """Return the text with edits. Planner hints go, since they may no longer apply."""
        return apply(self.text, [*edits, *self.hints], span)

    def source(self, span: Span) -> str:
        """Return a stretch of the text as it was written."""
        return self.text[span.start : span.end]
