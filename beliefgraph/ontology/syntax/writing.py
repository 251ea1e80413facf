"""Writes statements in the RDF syntaxes, in an order that depends only on their content."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from html import escape
from typing import Any

from beliefgraph.errors import InputError
from beliefgraph.ontology.statements import Statement, flatten, line
from beliefgraph.ontology.vocabulary import OWL, PREFIXES, RDF, XSD, value_of

MAX_NESTING = 24
"""Deeper blank nodes are written apart, under their names."""

_PREFIX = re.compile(r"([A-Za-z]([\w.-]*[\w-])?)?", re.ASCII)
_TURTLE_LOCAL = re.compile(r"(\w([\w.-]*[\w-])?)?", re.ASCII)
_XML_LOCAL = re.compile(r"[^\W\d][\w.-]*$")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Layout:
    """Triples by subject. A blank node that is used once is written where it is used."""

    def __init__(self, statements: Iterable[Statement]) -> None:
        self.about: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        self.uses: Counter[str] = Counter()
        self._written: set[str] = set()
        for s, p, o in flatten(statements):
            self.about[s].append((p, o))
            if o[0] == "_":
                self.uses[o] += 1
        for pairs in self.about.values():
            pairs.sort(key=lambda pair: (pair[0] != RDF.type, pair))

    def subjects(self) -> Iterator[str]:
        """Yield each subject that has not been written inside another: the header comes first."""
        for subject in sorted(self.about, key=self._place):
            if subject not in self._written:
                self._written.add(subject)
                yield subject

    def _place(self, subject: str) -> tuple[int, str, str]:
        pairs = self.about[subject]
        if subject[0] == "<":
            return int((RDF.type, OWL.Ontology) not in pairs), subject[:-1], ""
        if self.uses[subject] == 1:
            return 3, "", subject
        source = next((o for p, o in pairs if p == OWL.annotatedSource and o[0] == "<"), None)
        return (1, source[:-1], subject) if source else (2, "", subject)

    def nests(self, node: str, depth: int) -> bool:
        """Say whether a node is to be written here, and note that it is."""
        if self.uses.get(node) != 1 or node in self._written or depth > MAX_NESTING:
            return False
        self._written.add(node)
        return True

    def items(self, node: str, depth: int, literals: bool = True) -> list[str] | None:
        """Return the items of a plain list that is to be written here, and note that it is."""
        cells: dict[str, str] = {}
        while node != RDF.nil:
            pairs = self.about.get(node, [])
            if (
                self.uses.get(node) != 1
                or node in cells
                or node in self._written
                or [p for p, _ in pairs] != [RDF.first, RDF.rest]
                or (pairs[0][1][0] == '"' and not literals)
            ):
                return None
            cells[node], node = pairs[0][1], pairs[1][1]
        if not cells or depth > MAX_NESTING:
            return None
        self._written.update(cells)
        return list(cells.values())


def usable_prefixes(prefixes: Mapping[str, str]) -> dict[str, str]:
    """Return an ontology's prefixes that every syntax can write, with the four of OWL."""
    own = {p: iri for p, iri in prefixes.items() if _PREFIX.fullmatch(p) and ":" in iri}
    own = {p: iri for p, iri in own.items() if not p.lower().startswith("xml")}
    return dict(sorted((own | {p: PREFIXES[p] for p in ("rdf", "rdfs", "owl", "xsd")}).items()))


def shortener(prefixes: Mapping[str, str]) -> Callable[[str], str]:
    """Return a function that writes an IRI as a prefixed name, where Turtle allows."""
    longest_first = sorted(prefixes.items(), key=lambda each: (-len(each[1]), each[0]))

    @cache
    def short(node: str) -> str:
        for prefix, iri in longest_first:
            if node.startswith(iri, 1) and _TURTLE_LOCAL.fullmatch(
                node, len(iri) + 1, len(node) - 1
            ):
                return f"{prefix}:{node[len(iri) + 1 : -1]}"
        return node

    return short


def ntriples(statements: Iterable[Statement], prefixes: Mapping[str, str] | None = None) -> str:
    """Return sorted N-Triples."""
    return "".join(sorted(f"{line(triple)}\n" for triple in flatten(statements)))


def turtle(statements: Iterable[Statement], prefixes: Mapping[str, str]) -> str:
    """Return Turtle, with a line for each value."""
    layout, prefixes = Layout(statements), usable_prefixes(prefixes)
    short = shortener(prefixes)

    def term(node: str, depth: int) -> str:
        if node[0] == "<":
            return short(node)
        if node[0] == '"':
            text, _, datatype = node.rpartition("^^")
            return f"{text}^^{short(datatype)}" if node[-1] == ">" else node
        inner, outer = "\n" + "    " * (depth + 1), "\n" + "    " * depth
        if items := layout.items(node, depth):
            return f"({''.join(inner + term(item, depth + 1) for item in items)}{outer})"
        return f"[{values(node, depth + 1)}{outer}]" if layout.nests(node, depth) else node

    def values(subject: str, depth: int) -> str:
        return "".join(
            f"\n{'    ' * depth}{'a' if p == RDF.type else short(p)} {term(o, depth)} ;"
            for p, o in layout.about.get(subject, ())
        )

    blocks = ["".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in prefixes.items())]
    for subject in layout.subjects():
        name = short(subject) if subject[0] == "<" or layout.uses[subject] else "[]"
        blocks.append(f"{name}{values(subject, 1)}\n.\n")
    return "\n".join(blocks)


def rdfxml(statements: Iterable[Statement], prefixes: Mapping[str, str]) -> str:
    """Return RDF/XML, nested as ontology editors write it."""
    layout, prefixes = Layout(statements), usable_prefixes(prefixes)
    by_iri = {iri: prefix for prefix, iri in prefixes.items()} | {RDF.iri: "rdf"}
    out: list[str] = []

    @cache
    def tag(node: str) -> tuple[str, str]:
        local = _XML_LOCAL.search(node, 1, len(node) - 1)
        if not local:
            raise InputError(f"RDF/XML has no way to write the property {node}. Use Turtle.")
        space = node[1 : local.start()]
        if space not in by_iri:
            return local[0], f" xmlns={_quoted(space)}"
        return f"{by_iri[space]}:{local[0]}".lstrip(":"), ""

    def element(node: str, depth: int, named: bool, described: bool = True) -> None:
        pad, pairs = "  " * depth, list(layout.about.get(node, ())) if described else []
        name = "rdf:Description"
        if pairs and pairs[0][0] == RDF.type and pairs[0][1].startswith(OWL.iri, 1):
            name = tag(pairs.pop(0)[1])[0] if pairs[0][1][len(OWL.iri) + 1 : -1].isalpha() else name
        opening = f"{pad}<{name}{reference(node, 'about') if named else ''}"
        out.append(f"{opening}>" if pairs else f"{opening}/>")
        for p, o in pairs:
            value(p, o, depth + 1)
        if pairs:
            out.append(f"{pad}</{name}>")

    def reference(node: str, attribute: str) -> str:
        if node[0] == "_":
            return f' rdf:nodeID="{node[2:]}"'
        return f" rdf:{attribute}={_quoted(node[1:-1])}"

    def value(p: str, o: str, depth: int) -> None:
        name, space = tag(p)
        # An element that sets the default namespace would change the names inside it.
        if space:
            name, space = f"_:{name}", space.replace("xmlns", "xmlns:_", 1)
        pad = "  " * depth
        if o[0] == '"':
            text, language, datatype = value_of(o)
            if _NOT_IN_XML.search(text):
                raise InputError(f"XML cannot hold the control character in {o[:80]}. Use Turtle.")
            space += f' xml:lang="{language}"' if language else ""
            space += reference(datatype, "datatype") if datatype else ""
            out.append(
                f"{pad}<{name}{space}>{escape(text, False).replace(chr(13), '&#13;')}</{name}>"
            )
        elif o[0] == "_" and (items := layout.items(o, depth // 2, literals=False)):
            out.append(f'{pad}<{name}{space} rdf:parseType="Collection">')
            for item in items:
                nested = layout.nests(item, depth // 2)
                element(item, depth + 1, not nested, nested)
            out.append(f"{pad}</{name}>")
        elif layout.nests(o, depth // 2):
            out.append(f"{pad}<{name}{space}>")
            element(o, depth + 1, False)
            out.append(f"{pad}</{name}>")
        else:
            out.append(f"{pad}<{name}{space}{reference(o, 'resource')}/>")

    spaces = "".join(f"\n    {f'xmlns:{p}'.rstrip(':')}={_quoted(i)}" for p, i in prefixes.items())
    out.append(f'<?xml version="1.0" encoding="UTF-8"?>\n<rdf:RDF{spaces}>')
    for subject in layout.subjects():
        element(subject, 1, subject[0] == "<" or layout.uses[subject] > 0)
    return "\n".join([*out, "</rdf:RDF>\n"])


def _quoted(text: str) -> str:
    return f'"{escape(text)}"'


def jsonld(statements: Iterable[Statement], prefixes: Mapping[str, str] | None = None) -> str:
    """Return expanded JSON-LD, which needs no context."""
    layout = Layout(statements)

    def term(node: str, depth: int) -> dict[str, Any]:
        if node[0] == '"':
            text, language, datatype = value_of(node)
            kind = {"@type": datatype[1:-1]} if datatype not in ("", XSD.string) else {}
            return {"@value": text} | ({"@language": language} if language else kind)
        if node[0] == "_" and (items := layout.items(node, depth)):
            return {"@list": [term(item, depth + 1) for item in items]}
        return values(node, depth + 1) if layout.nests(node, depth) else {"@id": node.strip("<>")}

    def values(subject: str, depth: int) -> dict[str, Any]:
        found = defaultdict(list)
        for p, o in layout.about.get(subject, ()):
            typed = p == RDF.type and o[0] == "<"
            found["@type" if typed else p[1:-1]].append(o[1:-1] if typed else term(o, depth))
        return found

    nodes = [{"@id": subject.strip("<>")} | values(subject, 1) for subject in layout.subjects()]
    return json.dumps(nodes, indent=1, ensure_ascii=False) + "\n"


WRITERS: dict[str, Callable[[Iterable[Statement], Mapping[str, str]], str]] = {
    "rdfxml": rdfxml,
    "turtle": turtle,
    "ntriples": ntriples,
    "jsonld": jsonld,
}
