"""A pattern in words, in DOT and in SVG."""

import re
from collections import Counter
from html import escape
from itertools import combinations

import numpy as np

from beliefgraph.reasoning.patterns.search.discovery import Drawing

EDGES_TOLD = 8
LETTER, LINE, GAP = 7.5, 28.0, 60.0
"""In pixels: a character's width, a vertex's height, and the least room for an edge."""
LONGEST_SHOWN = 40
_NOT_XML = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def listing(parts: list[str]) -> str:
    """Return "a, b and c"."""
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def _quoted(label: str) -> str:
    return label if label.startswith(('"', "any ", "SUB_", "PS_")) else f'"{label}"'


def describe_answers(drawing: Drawing) -> str:
    """Return a star of answers as a phrase."""
    order = ("who", "what", "where", "when", "why", "how")
    edges = sorted(drawing.edges, key=lambda e: order.index(e[2]) if e[2] in order else len(order))
    parts = [f"{question} is {_quoted(drawing.vertices[b])}" for _, b, question, _ in edges]
    if not parts:
        return f"an answer is {_quoted(drawing.vertices[0])}"
    hub = drawing.vertices[edges[0][0]]
    return listing([f"{hub} holds"] * hub.startswith(("SUB_", "PS_")) + parts)


def describe_shape(drawing: Drawing) -> str:
    """Return any shape as a phrase. Vertices that share a label are numbered."""
    totals, seen, names = Counter(drawing.vertices), Counter[str](), []
    for label in drawing.vertices:
        seen[label] += 1
        names.append(f"{label} #{seen[label]}" if totals[label] > 1 else label)
    parts = [
        f"{names[a]} {'leads' if directed else 'is joined'} by {_quoted(label)} to {names[b]}"
        for a, b, label, directed in drawing.edges[:EDGES_TOLD]
    ]
    if rest := len(drawing.edges) - len(parts):
        parts.append(f"there {'is 1 more edge' if rest == 1 else f'are {rest} more edges'}")
    return listing(parts) or f"a vertex is labelled {_quoted(names[0])}"


def to_dot(drawing: Drawing) -> str:
    """Return the drawing in Graphviz's language."""

    def text(label: str) -> str:
        plain = _NOT_XML.sub(" ", label).replace("\\", "\\\\").replace('"', '\\"')
        return '"' + plain.replace("&", "&amp;") + '"'

    lines = [f"v{n} [label={text(label)}];" for n, label in enumerate(drawing.vertices)]
    lines += [
        f"v{a} -> v{b} [label={text(label)}{'' if directed else ', dir=none'}];"
        for a, b, label, directed in drawing.edges
    ]
    return "digraph pattern {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def _shown(label: str) -> str:
    plain = _NOT_XML.sub(" ", label)
    return plain if len(plain) <= LONGEST_SHOWN else plain[: LONGEST_SHOWN - 1] + "\u2026"


def to_svg(drawing: Drawing) -> str:
    """Return the drawing as a picture, laid out by Kamada and Kawai's method."""
    import networkx

    labels = [_shown(label) for label in drawing.vertices] or ["No pattern"]
    halves = np.array([[LETTER * len(label) / 2 + 12, LINE / 2] for label in labels])
    plain = networkx.empty_graph(len(labels))
    plain.add_edges_from(edge[:2] for edge in drawing.edges)
    steps = dict(networkx.shortest_path_length(plain))
    apart = {a: {b: steps[a].get(b, 3) for b in plain} for a in plain}
    places = np.array(list(networkx.kamada_kawai_layout(plain, apart).values()))
    room = GAP + LETTER * max((len(_shown(edge[2])) for edge in drawing.edges), default=0)
    scales = [
        (halves[a, 0] + halves[b, 0] + room) / max(np.linalg.norm(places[a] - places[b]), 0.05)
        for a, b in combinations(plain, 2)
    ]
    places *= max(scales, default=1) * np.array([1, 0.7])
    places += GAP - (places - halves).min(axis=0)
    width, height = (places + halves).max(axis=0) + GAP
    parts, drawn = [], Counter[tuple[int, int]]()

    def words(x: float, y: float, label: str, style: str = "") -> str:
        return f'<text x="{x:.0f}" y="{y + 4:.0f}"{style}>{escape(label)}</text>'

    for a, b, label, directed in drawing.edges:
        nth = drawn[min(a, b), max(a, b)]
        drawn[min(a, b), max(a, b)] += 1
        if a == b:
            start, end = places[a] + [-8, -LINE / 2], places[a] + [8, -LINE / 2]
            bend = places[a] - [0, 60 + 30 * nth]
        else:
            along = (places[max(a, b)] - places[min(a, b)]) / (
                np.linalg.norm(places[a] - places[b]) + 1e-9
            )
            aside = (-1) ** nth * 44 * ((nth + 1) // 2)
            bend = (places[a] + places[b]) / 2 + aside * np.array([-along[1], along[0]])
            start, end = (
                places[v]
                + (bend - places[v]) / np.abs((bend - places[v]) / halves[v]).max().clip(1)
                for v in (a, b)
            )
        path = "M{:.0f} {:.0f}Q{:.0f} {:.0f} {:.0f} {:.0f}".format(*start, *bend, *end)
        arrow = ' marker-end="url(#arrow)"' * directed
        parts.append(f'<path d="{path}" fill="none" stroke="#667"{arrow}/>')
        halo = ' fill="#445" stroke="#fff" stroke-width="4" paint-order="stroke"'
        x, y = (start + end) / 4 + bend / 2
        parts.append(words(x, y, _shown(label), halo))
    for (x, y), (half, _), label in zip(places, halves, labels, strict=True):
        box = (
            f'x="{x - half:.0f}" y="{y - LINE / 2:.0f}" width="{2 * half:.0f}" height="{LINE:.0f}"'
        )
        parts += [f'<rect {box} rx="8" fill="#e8eefc" stroke="#35508f"/>', words(x, y, label)]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}"'
        f' viewBox="0 0 {width:.0f} {height:.0f}" font-family="sans-serif" font-size="13"'
        ' text-anchor="middle">\n<marker id="arrow" viewBox="0 0 10 10" refX="10" refY="5"'
        ' markerWidth="9" markerHeight="9" orient="auto"><path d="M0 0L10 5L0 10z" fill="#667"/>'
        '</marker>\n<rect width="100%" height="100%" fill="#fff"/>\n'
        + "\n".join(parts)
        + "\n</svg>\n"
    )
