"""Directed graphs with attributes, from GraphML and DOT."""

import html
import re
from dataclasses import dataclass, field
from itertools import pairwise, product
from pathlib import Path
from typing import Any, NamedTuple

from beliefgraph.errors import InputError, LimitError
from beliefgraph.formats.markup import read_xml
from beliefgraph.formats.networks.tokens import C_COMMENT, Tokens, grammar
from beliefgraph.formats.text import read_text

MAX_EDGES = 1_000_000
MAX_DEPTH = 100
UNDIRECTED = "an edge has no direction, but a link runs from an indicator to a hypothesis"

_DOT = grammar(
    rf"{C_COMMENT}|(?<![^\n])#[^\n]*",
    r"-?\d*\.\d+|-?\d+\.?(?!\w)|[\w\x80-\U0010ffff]+",
    r"->|--",
)
_ESCAPES = {"n": "\n", "l": "\n", "r": "\n", "\n": "", '"': '"', "\\": "\\"}

Attributes = dict[str, str]


class Edge(NamedTuple):
    """An edge, from its source to its target."""

    source: str
    target: str
    attributes: Attributes


@dataclass
class Diagram:
    """A graph's name and attributes, its nodes' attributes by id, and its edges."""

    name: str = ""
    attributes: Attributes = field(default_factory=dict)
    nodes: dict[str, Attributes] = field(default_factory=dict)
    edges: list[Edge] = field(default_factory=list)


def read_graphml(path: Path, name: str) -> Diagram:
    """Read GraphML, with the labels that yEd draws. Nested graphs are flattened."""
    root = read_xml(path, name)
    graphs = root.findall("{*}graph")
    if len(graphs) != 1:
        raise InputError(f"{name}: should hold one GraphML graph, but holds {len(graphs)}.")
    keys = {key.get("id"): key for key in root.iterfind("{*}key")}
    names = {id: key.get("attr.name") or id for id, key in keys.items()}

    def attributes(part: Any, kind: str) -> Attributes:
        held = {
            names[id]: key.findtext("{*}default")
            for id, key in keys.items()
            if key.get("for", "all") in (kind, "all")
        }
        held |= {names.get(d.get("key"), d.get("key")): d.text for d in part.iterfind("{*}data")}
        drawn = part.findtext(f"{{*}}data//{{*}}{kind.title()}Label")
        held = {"label": drawn} | {key: text for key, text in held.items() if text and text.strip()}
        return {str(key): text.strip() for key, text in held.items() if text and text.strip()}

    def fault(part: Any, cause: str) -> InputError:
        return InputError(f"{name}, line {part.sourceline}: {cause}.")

    diagram = Diagram(graphs[0].get("id", ""), attributes(graphs[0], "graph"))
    for part in graphs[0].iter("{*}hyperedge"):
        raise fault(part, "hyperedges are not read")
    for part in graphs[0].iter("{*}node"):
        if not part.get("id") or part.get("id") in diagram.nodes:
            raise fault(part, "every node needs an id of its own")
        diagram.nodes[part.get("id")] = attributes(part, "node")
    for part in graphs[0].iter("{*}edge"):
        usual = "false" if part.getparent().get("edgedefault") == "undirected" else "true"
        if part.get("directed", usual).lower() not in ("true", "1"):
            raise fault(part, UNDIRECTED)
        ends = part.get("source"), part.get("target")
        if strangers := [end for end in ends if end not in diagram.nodes]:
            raise fault(part, f'no node "{strangers[0]}"')
        diagram.edges.append(Edge(*ends, attributes(part, "edge")))
    return diagram


def read_dot(path: Path, name: str) -> Diagram:
    """Read Graphviz's language. Subgraphs are flattened, and ports are passed over."""
    return _DotReader(Tokens(read_text(path, name), name, _DOT)).graph()


class _DotReader:
    def __init__(self, tokens: Tokens) -> None:
        self._tokens, self._diagram = tokens, Diagram()

    def graph(self) -> Diagram:
        tokens = self._tokens
        tokens.skip("strict")
        if tokens.at("graph"):
            raise tokens.fault('this is a "graph", whose edges have no direction: write "digraph"')
        tokens.expect("digraph")
        self._diagram.name = "" if tokens.at("{") else self._id()
        self._block({"graph": self._diagram.attributes, "node": {}, "edge": {}}, 0)
        if tokens.next.kind != "end":
            raise tokens.unexpected("the end of the file")
        return self._diagram

    def _block(self, defaults: dict[str, Attributes], depth: int) -> list[str]:
        """Read the statements in braces, and return the nodes that they name."""
        tokens, named = self._tokens, []
        if depth > MAX_DEPTH:
            raise LimitError(f"{tokens.place()}: subgraphs are nested over {MAX_DEPTH} deep.")
        tokens.expect("{")
        while not tokens.skip("}"):
            if tokens.at(*defaults):
                defaults[tokens.take().text.lower()].update(self._attributes())
            elif not tokens.skip(";", ","):
                named += self._statement(defaults, depth)
        return list(dict.fromkeys(named))

    def _statement(self, defaults: dict[str, Attributes], depth: int) -> list[str]:
        tokens, edges = self._tokens, self._diagram.edges
        is_block = tokens.at("subgraph", "{")
        first = None if is_block else self._id()
        if first is not None and tokens.skip("="):
            defaults["graph"][first] = self._id()
            return []
        ends = [self._end(first, defaults, depth)]
        while tokens.skip("->"):
            ends.append(self._end(None, defaults, depth))
        if tokens.at("--"):
            raise tokens.fault(UNDIRECTED)
        given = self._attributes()
        for node in ends[0] if len(ends) == 1 and not is_block else ():
            self._diagram.nodes[node].update(given)
        attributes = defaults["edge"] | given
        for sources, targets in pairwise(ends):
            if len(edges) + len(sources) * len(targets) > MAX_EDGES:
                raise LimitError(f"{tokens.place()}: has over {MAX_EDGES:,} edges.")
            pairs = (targets, sources) if attributes.get("dir") == "back" else (sources, targets)
            edges += [Edge(a, b, attributes) for a, b in product(*pairs)]
        return [node for end in ends for node in end]

    def _end(self, id: str | None, defaults: dict[str, Attributes], depth: int) -> list[str]:
        """Read one end of an edge: nodes with commas between them, or a subgraph."""
        tokens, nodes = self._tokens, []
        if id is None and tokens.at("subgraph", "{"):
            if tokens.skip("subgraph") and not tokens.at("{"):
                self._id()
            return self._block({kind: dict(held) for kind, held in defaults.items()}, depth + 1)
        while True:
            nodes.append(self._id() if id is None else id)
            self._diagram.nodes.setdefault(nodes[-1], dict(defaults["node"]))
            while tokens.skip(":"):
                self._id()
            if not tokens.skip(","):
                return nodes
            id = None

    def _attributes(self) -> Attributes:
        tokens, found = self._tokens, {}
        while tokens.skip("["):
            while not tokens.skip("]"):
                key = self._id()
                tokens.expect("=")
                found[key] = html.unescape(self._id()) if key == "label" else self._id()
                tokens.skip(",", ";")
        return found

    def _id(self) -> str:
        tokens = self._tokens
        if tokens.at("<"):
            return self._markup()
        text = tokens.name()
        while tokens.skip("+"):
            text += tokens.name()
        return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[0]), text, flags=re.S)

    def _markup(self) -> str:
        """Return the words of a label in angle brackets."""
        tokens, start, depth = self._tokens, self._tokens.next.start, 0
        for bracket in re.compile("[<>]").finditer(tokens.text, start):
            depth += 1 if bracket[0] == "<" else -1
            if not depth:
                tokens.resume(bracket.end())
                inside = tokens.text[start + 1 : bracket.start()]
                return " ".join(re.sub("<[^<>]*>", " ", inside).split())
        raise tokens.fault('a "<" is not closed')
