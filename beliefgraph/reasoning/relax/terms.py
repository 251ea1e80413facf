"""Reads expressions: the comparisons in a WHERE term, and the items of a projection."""

from collections.abc import Collection

from beliefgraph.reasoning.relax.query import Comparison, Projection
from beliefgraph.reasoning.relax.syntax import (
    Span,
    Token,
    Tokens,
    mentions,
    sections,
    sequences,
    span_of,
    split,
)

MIRRORED = {"=": "=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_OPERATORS = {*MIRRORED, "<>", "!=", "=~", "IN", "STARTS WITH", "ENDS WITH", "CONTAINS"}
_AGGREGATES = frozenset(
    {"count", "sum", "avg", "min", "max", "collect", "stdev", "stdevp"}
    | {"percentilecont", "percentiledisc"}
)
MODIFIERS = frozenset({"WHERE", "ORDER BY", "SKIP", "OFFSET", "LIMIT", "YIELD", "USING"})


def unwrapped(tokens: Tokens) -> Tokens:
    """Return an expression without the parentheses around it."""
    while len(tokens) == 1 and tokens[0].kind == "(":
        tokens = tokens[0].inside
    return tokens


def has(tokens: Tokens, *kinds: str) -> bool:
    """Return whether a token of one of the kinds stands outside all brackets."""
    return any(token.kind in kinds for token in tokens)


def is_pattern(tokens: Tokens) -> bool:
    """Return whether an expression is a path, such as `(a)-[:KNOWS]->()`."""
    shape = "".join(token.kind for token in tokens).replace("<", "").replace(">", "")
    return shape != "(" and shape.replace("-[-(", "").replace("--(", "") == "("


def chained(tokens: Tokens) -> tuple[Tokens, Tokens] | None:
    """Return the two halves of `a < x < b`."""
    signs = [at for at, token in enumerate(tokens) if token.kind in _OPERATORS]
    if len(signs) != 2 or has(tokens, "NOT", "OR", "XOR", "IS NULL", "IS NOT NULL", "IS"):
        return None
    if any(tokens[at].kind not in MIRRORED for at in signs) or _has_arrow(tokens):
        return None
    return tokens[: signs[1]], tokens[signs[0] + 1 :]


def _has_arrow(tokens: Tokens) -> bool:
    shape = "".join(token.kind for token in tokens)
    return any(arrow in shape for arrow in ("->", "(<--", "(<-["))


def comparisons(text: str, tokens: Tokens, variables: Collection[str]) -> list[Comparison]:
    """Return the comparisons with a constant, any of which makes a term true."""
    tokens = unwrapped(tokens)
    if has(tokens, "OR"):
        return [c for part in split(tokens, {"OR"}) for c in comparisons(text, part, variables)]
    if has(tokens, "NOT", "XOR", "AND") or _has_arrow(tokens):
        return []

    def varies(side: Tokens) -> bool:
        return any(token.name in variables for token in mentions(side))

    signs = [at for at, t in enumerate(tokens) if t.kind in _OPERATORS or t.kind == "IS NOT NULL"]
    if len(signs) != 1:
        return []
    sign = tokens[signs[0]]
    subject, value, operator = tokens[: signs[0]], tokens[signs[0] + 1 :], sign.kind
    flipped = varies(value)
    if flipped:
        subject, value = value, subject
        operator = "HOLDS" if operator == "IN" else MIRRORED.get(operator, "")
    if not operator or operator in ("<>", "!=") or varies(value) or not varies(subject):
        return []
    owner, key = _property_in(subject, variables)
    return [
        Comparison(
            text[slice(*span_of(subject))],
            operator,
            value,
            span_of(tokens),
            Span(sign.start, sign.end),
            flipped,
            owner,
            key,
            bare=len(subject) == 3 and subject[2] is key,
        )
    ]


def properties_in(tokens: Tokens) -> list[tuple[str, Token]]:
    """Return each `owner.key` in an expression."""
    return [
        (run[at - 1].name, run[at + 1])
        for run in sequences(tokens)
        for at in range(1, len(run) - 1)
        if [token.kind for token in run[at - 1 : at + 2]] == ["name", ".", "name"]
        and (at < 2 or run[at - 2].kind != ".")
    ]


def _property_in(tokens: Tokens, variables: Collection[str]) -> tuple[str | None, Token | None]:
    found = [each for each in properties_in(tokens) if each[0] in variables]
    return found[0] if len(found) == 1 else (None, None)


def projection(clause: Tokens) -> Projection:
    """Return the items of a WITH or a RETURN."""
    body = sections(clause, MODIFIERS)[0][1:]
    distinct = body[0] if body[0].kind == "DISTINCT" else None
    items = split(body[1:] if distinct else body, {","})
    return Projection(span_of(body), items, distinct, [i for i in items if _aggregates(i)])


def _aggregates(tokens: Tokens) -> bool:
    for at, token in enumerate(tokens):
        word = tokens[at - 1].text.lower() if at else ""
        if token.kind == "(" and word in _AGGREGATES:
            return True
        is_subquery = token.kind == "{" and word in ("exists", "count", "collect")
        if not is_subquery and _aggregates(token.inside):
            return True
    return False


def alias(item: Tokens) -> str | None:
    """Return the variable that an item of a projection binds."""
    named = len(item) == 1 or item[-2].kind == "AS"
    is_literal = item[-1].text.lower() in ("true", "false", "null")
    return item[-1].name if named and item[-1].kind == "name" and not is_literal else None
