"""RDF nodes, held as N-Triples writes them: `<iri>`, `_:b0` or `"text"@en`."""

import json
import re
import unicodedata
from typing import Literal, NamedTuple

from beliefgraph.errors import InputError

Triple = tuple[str, str, str]
Kind = Literal[
    "class",
    "concept",
    "object-property",
    "data-property",
    "annotation-property",
    "datatype",
    "individual",
]
"""A "concept" is one of SKOS."""

MAX_IRI = 2000
"""Neo4j indexes about 8,000 bytes, and a character takes up to four."""


class Namespace:
    """Gives the node for each name in a vocabulary: `OWL.Class`."""

    def __init__(self, iri: str) -> None:
        self.iri = iri

    def __getattr__(self, name: str) -> str:
        if name.startswith("_"):
            raise AttributeError(name)
        node = self.__dict__[name] = f"<{self.iri}{name}>"
        return node


RDF = Namespace("http://www.w3.org/1999/02/22-rdf-syntax-ns#")
RDFS = Namespace("http://www.w3.org/2000/01/rdf-schema#")
OWL = Namespace("http://www.w3.org/2002/07/owl#")
XSD = Namespace("http://www.w3.org/2001/XMLSchema#")
SKOS = Namespace("http://www.w3.org/2004/02/skos/core#")
OBO = Namespace("http://purl.obolibrary.org/obo/")
OBO_IN_OWL = Namespace("http://www.geneontology.org/formats/oboInOwl#")
DCTERMS = Namespace("http://purl.org/dc/terms/")

PREFIXES = {
    "rdf": RDF.iri,
    "rdfs": RDFS.iri,
    "owl": OWL.iri,
    "xsd": XSD.iri,
    "skos": SKOS.iri,
    "dcterms": DCTERMS.iri,
    "dc": "http://purl.org/dc/elements/1.1/",
    "obo": OBO.iri,
    "oboInOwl": OBO_IN_OWL.iri,
}
"""Known in every ontology, unless it gives the name another meaning."""
BUILT_IN = tuple(f"<{each.iri}" for each in (RDF, RDFS, OWL, XSD))

DECLARATIONS: dict[Kind, str] = {
    "class": OWL.Class,
    "concept": SKOS.Concept,
    "object-property": OWL.ObjectProperty,
    "data-property": OWL.DatatypeProperty,
    "annotation-property": OWL.AnnotationProperty,
    "datatype": RDFS.Datatype,
    "individual": OWL.NamedIndividual,
}
CHARACTERISTICS = {
    "Functional": OWL.FunctionalProperty,
    "InverseFunctional": OWL.InverseFunctionalProperty,
    "Transitive": OWL.TransitiveProperty,
    "Symmetric": OWL.SymmetricProperty,
    "Asymmetric": OWL.AsymmetricProperty,
    "Reflexive": OWL.ReflexiveProperty,
    "Irreflexive": OWL.IrreflexiveProperty,
}

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_WORD = re.compile(r"[^\W_]+[+#]*")
_PLURAL = re.compile(r"(?<=\w\w)(?:(?<![sui])s|(?<=ss|ch|sh|us)es|(?<=x)es)\b")


class Value(NamedTuple):
    """The parts of a literal."""

    text: str
    language: str = ""
    datatype: str = ""


def value_of(node: str) -> Value:
    """Take a literal apart."""
    end = node.rindex('"')
    text, rest = node[1:end], node[end + 1 :]
    if "\\" in text:
        text = json.loads(node[: end + 1], strict=False)
    return Value(text, rest[1:]) if rest[:1] == "@" else Value(text, "", rest[2:])


def literal(text: str, language: str = "", datatype: str = "") -> str:
    """Return the node of a literal, escaped exactly as the parser would give it."""
    from pyoxigraph import Literal as Escaped

    try:
        Escaped(text, language=language or None)
    except (TypeError, ValueError) as error:
        raise InputError(f"{text[:60]!a}@{language} cannot be a literal: {error}.") from error
    suffix = f"^^{datatype}" if datatype not in ("", XSD.string) else ""
    return f"{Escaped(text)}{f'@{language}' if language else suffix}"


def local_name(iri: str) -> str:
    """Return the last part of an IRI, which may be in angle brackets."""
    iri = iri.strip("<>").rstrip("/#")
    return iri[(max(iri.rfind("#"), iri.rfind("/")) + 1) or iri.rfind(":") + 1 :]


def words(name: str) -> list[str]:
    """Return the words of a name in lower case and in the singular."""
    plain = _CAMEL.sub(" ", name if name.isascii() else unicodedata.normalize("NFKC", name))
    return _WORD.findall(_PLURAL.sub("", plain.casefold().replace("ies", "ys")))


def fold(name: str) -> str:
    """Return what the spellings of a name share: "TruckBomb" and "truck bombs" are alike."""
    return "".join(words(name)) or name


def is_acronym(name: str) -> bool:
    """Say whether a name is a few capitals, which mean something else in lower case."""
    return len(name) <= 4 and name.isalpha() and name.isupper()


def spaced(name: str) -> str:
    """Return a name as words: "TruckBomb" gives "Truck Bomb". One that has spaces is left alone."""
    return name if " " in name else _CAMEL.sub(" ", name).replace("_", " ")
