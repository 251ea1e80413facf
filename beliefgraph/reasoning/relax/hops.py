"""Changes to the shape of a pattern: an arrow reversed, a path made longer, a hop removed."""

from collections.abc import Iterator

from beliefgraph.reasoning.relax.fixes import DROPPED, Fix, dropping
from beliefgraph.reasoning.relax.query import Condition, Hop, Query
from beliefgraph.reasoning.relax.syntax import Edit, apply, mentions

REVERSED = 0.3
LONGER, PER_STEP = 0.4, 0.15
MORE_STEPS = (1, 2, 3)


def reversing(query: Query, direction: Condition) -> Fix:
    """Return the fix that turns an arrow round."""
    hop = direction.hop
    assert hop
    last_dash = query.text.rindex("-", *hop.span) + 1
    at, head = (hop.span.start, "<") if hop.arrow == ">" else (last_dash, ">")
    edits = (Edit(*direction.span), Edit(at, at, head))
    words = f"{_shown(query, hop)} becomes {_shown(query, hop, *edits)} (the arrow is reversed)"
    return Fix(direction, "reversed", REVERSED, words, edits)


def _shown(query: Query, hop: Hop, *edits: Edit) -> str:
    return f"({hop.left.shown}){apply(query.text, edits, hop.span)}({hop.right.shown})"


def lengthenings(query: Query, hop: Hop) -> Iterator[Fix]:
    """Yield the fixes that allow a hop more steps, or fewer."""
    length = hop.length
    least, most = (length.least, length.most) if length else (1, 1)
    bounds = [(1, most, 1)] if least > 1 else []
    bounds += [(least, most + more, more) for more in MORE_STEPS] if most is not None else []
    stands_for = query.each(hop.bit) or [
        Condition(len(query.conditions), "hop", _shown(query, hop), "", hop.span, (), hop=hop)
    ]
    for low, high, steps in bounds:
        text = f"*{low}..{high or ''}"
        if length:
            edit = Edit(*length.span, f"{{{low},{high or ''}}}" if length.quantifier else text)
        else:
            edit = Edit(hop.length_at, hop.length_at, text if hop.link.brackets else f"[{text}]")
        reason = "a shorter path" if low < least else "a longer path"
        words = f"{_shown(query, hop)} becomes {_shown(query, hop, edit)} ({reason})"
        if length and length.quantifier:
            words = f"{query.source(length.span)} becomes {edit.text} ({reason})"
        yield Fix(stands_for[0], "longer", LONGER + PER_STEP * steps, words, (edit,))


def could_help(query: Query, hop: Hop, cause: int) -> bool:
    """Return whether another length could end a cause. More steps do nothing for one end alone."""
    conditions = query.each(cause)
    nodes = {name for c in conditions if c.hop is not hop for name in c.variables}
    at_least_two = hop.length is not None and hop.length.least > 1
    return at_least_two or len(nodes) > 1 or any(c.hop not in (None, hop) for c in conditions)


def pruning(query: Query, hop: Hop) -> list[Fix]:
    """Return the fixes that remove a hop with the node at its end, if nothing else needs that."""
    for node in hop.loose_ends:
        own = [c for c in query.conditions if node.name in c.variables and c.bit != hop.bit]
        own += [c for c in query.each(hop.parts) if c not in own]
        start, end = min(hop.span.start, node.span.start), max(hop.span.end, node.span.end)
        spans = [(start, end), *(c.span for c in own if c.kind != "hop")]
        uses = (t for t in mentions(query.tokens) if t.name in (node.name, hop.link.name))
        if all(any(a <= token.start < b for a, b in spans) for token in uses):
            [condition] = query.each(hop.bit)
            words = f"{_shown(query, hop)} is dropped, with ({node.shown})"
            removal = Fix(condition, "dropped", DROPPED, words, (Edit(start, end),))
            return [removal, *map(dropping, own)]
    return []
