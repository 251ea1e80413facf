"""Reads the conditions in a graph pattern: labels, types, properties, directions and hops."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

from beliefgraph.reasoning.relax.query import (
    HIDDEN,
    Comparison,
    Condition,
    Element,
    Hop,
    Kind,
    Length,
    Query,
    Scope,
    Series,
)
from beliefgraph.reasoning.relax.syntax import (
    Edit,
    Span,
    Token,
    Tokens,
    mentions,
    sections,
    span_of,
    split,
)
from beliefgraph.reasoning.relax.terms import has


@dataclass
class Place:
    """Where in a query conditions are being read."""

    query: Query
    variables: set[str]
    scope: Scope
    clause: int
    within: int = 0
    hops_may_go: bool = False
    nodes: list[str] = field(default_factory=list)
    plain: bool = True
    """Whether the patterns so far are chains of nodes and relationships, and nothing more."""

    def add(self, kind: Kind, text: str, words: str, span: Span, **more: Any) -> Condition:
        """Add a condition to the query."""
        conditions = self.query.conditions
        condition = Condition(len(conditions), kind, text, words, span, self.scope, **more)
        condition.within = self.within
        condition.needs |= self.within
        conditions.append(condition)
        return condition

    def used(self, tokens: Tokens) -> frozenset[str]:
        """Return the variables in an expression."""
        return frozenset(token.name for token in mentions(tokens)) & self.variables


ReadWhere = Callable[[Place, Tokens], None]


def read_pattern(place: Place, tokens: Tokens, read_where: ReadWhere) -> None:
    """Add the conditions of the comma-separated paths of a MATCH."""
    boxes = (token.inside for token in tokens if token.kind in ("(", "[") and token.inside)
    place.variables.update(box[0].name for box in boxes if box[0].kind == "name")
    for path in split(tokens, {","}):
        _PathReader(place, read_where).read(path, place.hops_may_go)


def _is_group(token: Token) -> bool:
    """Return whether parentheses hold a path, and not a node."""
    head = list(takewhile(lambda t: t.kind != "WHERE", token.inside))
    return has(head, "-") or (bool(head) and head[0].kind == "(")


class _PathReader:
    def __init__(self, place: Place, read_where: ReadWhere) -> None:
        self.place, self.query, self.read_where = place, place.query, read_where

    def read(self, tokens: Tokens, hops_may_go: bool) -> None:
        name = tokens[0].name if len(tokens) > 1 and tokens[1].kind == "=" else None
        if name:
            self.place.variables.add(name)
            tokens = tokens[2:]
        stops = [at for at, token in enumerate(tokens) if token.kind == "("]
        if stops[0] or any(_is_group(tokens[at]) for at in stops):
            self.place.plain = hops_may_go = False
        nodes = {at: self._element(tokens[at]) for at in stops if not _is_group(tokens[at])}
        self.place.nodes += [node.name for node in nodes.values()]
        for at, following in zip(stops, [*stops[1:], None], strict=True):
            if at not in nodes:
                path, *where = sections(tokens[at].inside, {"WHERE"})
                self._group(path, where, _length(None, tokens[min(at + 1, len(tokens) - 1)]))
                continue
            self._contents(tokens[at], nodes[at])
            if following in nodes and has(arrow := tokens[at + 1 : following], "-"):
                hop = self._hop(arrow, nodes[at], nodes[following], hops_may_go)
                hop.path = name
                stops_at = ((hop.right, following == stops[-1]), (hop.left, at == stops[0]))
                hop.loose_ends = tuple(node for node, is_last in stops_at if is_last)

    def _group(self, path: Tokens, where: list[Tokens], repeats: Length | None) -> None:
        conditions, hops = len(self.query.conditions), len(self.query.hops)
        self.read(path, False)
        for each in where:
            self.read_where(self.place, each)
        if repeats:
            # Outside the group its variables are lists, on which its tests mean nothing.
            for condition in self.query.conditions[conditions:]:
                condition.test, condition.comparisons = None, ()
            for hop in self.query.hops[hops:]:
                hop.length = repeats

    def _element(self, token: Token) -> Element:
        inside = token.inside
        named = bool(inside) and inside[0].kind == "name"
        name = inside[0].name if named else f"{HIDDEN}{token.start}"
        self.place.variables.add(name)
        labels = self._labels(token)
        shown = inside[0].text if named else self.query.source(span_of(labels)) if labels else ""
        element = Element(name, named, span_of([token]), shown, not has(inside, "WHERE"))
        self.query.elements[name] = element
        return element

    @staticmethod
    def _labels(token: Token) -> Tokens:
        head = list(takewhile(lambda t: t.kind not in ("WHERE", "{", "*"), token.inside))
        return next((head[at:] for at, t in enumerate(head) if t.kind in (":", "IS")), ())

    def _hop(self, arrow: Tokens, left: Element, right: Element, may_go: bool) -> Hop:
        box = next((token for token in arrow if token.kind == "["), None)
        dash = next(token for token in arrow if token.kind == "-")
        link = self._element(box or dash)
        link.brackets = bool(box)
        head = takewhile(lambda token: token.kind not in ("WHERE", "{"), box.inside if box else ())
        length_at = max((token.end for token in head), default=link.span.start + 1)
        hop = Hop(left, right, span_of(arrow), link, self.place.clause, length_at)
        hop.length = _length(box, arrow[-1])
        if hop.length:
            link.takes_where = False
            self.place.plain &= not hop.length.quantifier
        ends, first = frozenset({left.name, right.name}), len(self.query.conditions)
        a, b = _called(left), _called(right)
        if may_go:
            length = self.query.source(hop.length.span) if hop.length else ""
            dashes = f"--{length}" if length[:1] != "*" else f"-[{length}]-"
            hop.bit = self.place.add(
                "hop",
                f"({left.shown}){dashes}({right.shown})",
                f"{a} is linked to {b}{_steps(hop.length)}",
                hop.span,
                variables=ends,
                cut=Edit(*hop.span, ", "),
            ).bit
        if box:
            self._contents(box, link, hop)
        heads = [token for token in arrow if token.kind in ("<", ">")]
        if len(heads) == 1:
            hop.arrow, span = heads[0].kind, span_of(heads)
            source = left if hop.arrow == ">" else right
            self.place.add(
                "direction",
                f"({left.shown}){'-->' if hop.arrow == '>' else '<--'}({right.shown})",
                f"the link runs from {a} to {b}"
                if source is left
                else f"the link runs from {b} to {a}",
                span,
                test=None if hop.length else f"startNode({link.variable}) = {source.variable}",
                variables=frozenset({link.name}),
                cut=Edit(*span),
            )
        for condition in self.query.conditions[first:]:
            condition.hop = condition.hop or hop
            if condition.bit != hop.bit:
                condition.needs |= hop.bit
                hop.parts |= condition.bit
        self.query.hops.append(hop)
        return hop

    def _contents(self, token: Token, element: Element, hop: Hop | None = None) -> None:
        if labels := self._labels(token):
            parts = [labels[1:]] if has(labels, "|") else split(labels[1:], {":", "&"})
            found = [self._label(part, element, hop) for part in parts]
            self.query.series.append(Series(span_of(labels), [*found]))
        head = list(takewhile(lambda t: t.kind != "WHERE", token.inside))
        if head and head[-1].kind == "{" and head[-1].inside:
            found = [self._property(e, element, hop) for e in split(head[-1].inside, {","})]
            self.query.series.append(Series(span_of(head[-1:]), [*found]))
        if where := token.inside[len(head) :]:
            self.read_where(self.place, where)

    def _label(self, tokens: Tokens, element: Element, hop: Hop | None) -> Condition:
        written = self.query.source(span_of(tokens))
        said = written.replace("|", " or ").replace("&", " and ").replace("!", "not ")
        is_choice = all(token.kind in ("name", "|", ":") for token in tokens)
        if hop:
            text = f"({hop.left.shown})-[:{written}]-({hop.right.shown})"
            words = f"{_called(hop.left)} is linked to {_called(hop.right)} by {said}"
        else:
            text = f"{element.shown}:{written}" if element.named else f"(:{written})"
            words = f"{element.shown if element.named else 'a node'} is labelled {said}"
        return self.place.add(
            "type" if hop else "label",
            text,
            words,
            span_of(tokens),
            test=None if hop and hop.length else f"{element.variable}:{written.replace('|:', '|')}",
            variables=frozenset({element.name}),
            names=[token for token in tokens if token.kind == "name"] if is_choice else (),
            element=element,
        )

    def _property(self, entry: Tokens, element: Element, hop: Hop | None) -> Condition:
        key, value, span = entry[0], entry[2:], span_of(entry)
        subject, written = f"{element.variable}.{key.text}", self.query.source(span_of(value))
        test = f"{subject} = {written if len(value) == 1 else f'({written})'}"
        inline = f"{element.shown} {{{self.query.source(span)}}}".strip()
        text = test if element.named else f"[{inline}]" if hop else f"({inline})"
        others, repeats = self.place.used(value), bool(hop and hop.length)
        comparison = Comparison(subject, "=", value, span, owner=element.name, key=key)
        return self.place.add(
            "property",
            text,
            text,
            span,
            test=None if repeats else test,
            variables=others | {element.name},
            comparisons=() if others or repeats else (comparison,),
            element=element,
        )


def _called(node: Element) -> str:
    return node.shown if node.named else f"({node.shown})" if node.shown else "some node"


def _steps(length: Length | None) -> str:
    if length is None:
        return ""
    if length.most is None:
        return f" in {length.least} or more steps"
    return f" in {length.least}{'' if length.least == length.most else f' to {length.most}'} steps"


def _length(box: Token | None, last: Token) -> Length | None:
    if last.kind in ("+", "*"):
        return Length(span_of([last]), int(last.kind == "+"), None, True)
    if last.kind == "{":
        return Length(span_of([last]), *_bounds(last.inside, ",", 0), True)
    head = list(takewhile(lambda t: t.kind not in ("WHERE", "{"), box.inside if box else ()))
    star = next((head[at:] for at, token in enumerate(head) if token.kind == "*"), None)
    return Length(span_of(star), *_bounds(star[1:], "..", 1)) if star else None


def _bounds(tokens: Tokens, separator: str, least: int) -> tuple[int, int | None]:
    bounds = [int(part[0].text) if part else None for part in split(tokens, {separator})]
    return least if bounds[0] is None else bounds[0], bounds[-1]
