"""The syntaxes, and how a file's ending or first words tell which it has."""

import re
from pathlib import Path
from typing import Literal, get_args

from beliefgraph.errors import InputError, did_you_mean

Syntax = Literal[
    "rdfxml", "turtle", "ntriples", "jsonld", "owlxml", "functional", "manchester", "obo"
]
SYNTAXES: tuple[Syntax, ...] = get_args(Syntax)
ENDINGS: dict[str, Syntax] = {
    ".owl": "rdfxml",
    ".rdf": "rdfxml",
    ".xml": "rdfxml",
    ".ttl": "turtle",
    ".nt": "ntriples",
    ".jsonld": "jsonld",
    ".json": "jsonld",
    ".owx": "owlxml",
    ".ofn": "functional",
    ".omn": "manchester",
    ".obo": "obo",
}
MEDIA_TYPES: dict[Syntax, str] = {
    "rdfxml": "application/rdf+xml",
    "turtle": "text/turtle",
    "ntriples": "application/n-triples",
    "jsonld": "application/ld+json",
    "owlxml": "application/owl+xml",
    "functional": "text/owl-functional",
    "manchester": "text/owl-manchester",
    "obo": "text/obo",
}

_REMARKS = re.compile(r"(?:\s+|[#!][^\n]*)*+")
_OPENINGS: list[tuple[str, Syntax]] = [
    (r"<\?xml|<!|<[\w.:-]+\s", "rdfxml"),
    (r"(Prefix|Ontology)\s*\(", "functional"),
    (r"(Prefix|Ontology|Class|ObjectProperty|Individual):\s", "manchester"),
    (r"(format-version|data-version|ontology|default-namespace):|\[(Term|Typedef)\]", "obo"),
    (r"\{|\[\s*\{|\[\s*\]\s*$", "jsonld"),
]


def named_syntax(name: str) -> Syntax:
    """Return the syntax with this name, or with this ending."""
    known = {syntax: syntax for syntax in SYNTAXES} | {e[1:]: s for e, s in ENDINGS.items()}
    if (key := name.lower().lstrip(".")) not in known:
        raise InputError(
            f'"{name}" names no syntax.{did_you_mean(key, known)} Use one of: {", ".join(ENDINGS)}'
        )
    return known[key]


def syntax_of(start: str, file: Path) -> Syntax:
    """Return the syntax of text that starts so. "rdfxml" stands for both kinds of XML."""
    remarks = _REMARKS.match(start)
    opening = start[remarks.end() if remarks else 0 :]
    found = next((syntax for form, syntax in _OPENINGS if re.match(form, opening)), None)
    by_ending = ENDINGS.get(file.suffix.lower(), "turtle")
    return found or ("turtle" if by_ending in ("rdfxml", "owlxml") else by_ending)
