"""OWLAPI's parsers and writers. This runs in the child process, once Java has started.

Each parser is called directly, on text, and every import is answered with an empty ontology: so
nothing in a file can make OWLAPI open another.
"""

import re
from functools import cache
from pathlib import Path
from typing import Any

from jpype import JClass, JException, JProxy, JString

from beliefgraph.errors import InputError
from beliefgraph.ontology.java.launch import StandIns, first_lines

NO_IMPORTS = StandIns([], "")

_SAME_ANYWAY = re.compile(r"^Declaration|_:genid")
"""Use implies a declaration, and an anonymous individual is renamed whenever it is read."""
_PARSERS = {
    "rdfxml": "rdf.rdfxml.parser.RDFXMLParser",
    "owlxml": "owlxml.parser.OWLXMLParser",
    "functional": "functional.parser.OWLFunctionalSyntaxOWLParser",
    "manchester": "manchestersyntax.parser.ManchesterOWLSyntaxOntologyParser",
    "obo": "oboformat.OBOFormatOWLAPIParser",
}
_WRITERS = {
    "rdfxml": ("RDFXMLDocumentFormat", "rdf.rdfxml.renderer.RDFXMLStorerFactory"),
    "owlxml": ("OWLXMLDocumentFormat", "owlxml.renderer.OWLXMLStorerFactory"),
    "functional": (
        "FunctionalSyntaxDocumentFormat",
        "functional.renderer.FunctionalSyntaxStorerFactory",
    ),
    "manchester": (
        "ManchesterSyntaxDocumentFormat",
        "manchestersyntax.renderer.ManchesterSyntaxStorerFactory",
    ),
    "obo": ("OBODocumentFormat", "oboformat.OBOFormatStorerFactory"),
}


def api(name: str) -> Any:
    """Return a class of OWLAPI."""
    return JClass(f"org.semanticweb.owlapi.{name}")


@cache
def factory() -> Any:
    """Return the maker of axioms."""
    return JClass("uk.ac.manchester.cs.owl.owlapi.OWLDataFactoryImpl")()


def new_ontology(axioms: Any = None) -> Any:
    """Return an ontology whose manager knows no parser, and so can load nothing by itself."""
    impl = "uk.ac.manchester.cs.owl.owlapi"
    manager = JClass(f"{impl}.OWLOntologyManagerImpl")(
        factory(), JClass(f"{impl}.concurrent.NoOpReadWriteLock")()
    )
    builder = JClass(f"{impl}.concurrent.NonConcurrentOWLOntologyBuilder")()
    manager.getOntologyFactories().add(JClass(f"{impl}.OWLOntologyFactoryImpl")(builder))
    ontology = manager.createOntology()
    if axioms is not None:
        manager.addAxioms(ontology, JClass("java.util.HashSet")(axioms))
    return ontology


def parse(
    text: str, syntax: str, imported: StandIns = NO_IMPORTS, axioms: Any = None
) -> tuple[Any, Any]:
    """Return an ontology and its format. The text is read into one that has `axioms`."""
    ontology = new_ontology(axioms)
    manager = ontology.getOWLOntologyManager()
    nothing = Path("nothing").resolve()
    nothing.touch()
    empty = api("model.IRI").create(nothing.as_uri())
    declared = (
        parse(imported.declarations, "rdfxml")[0].getAxioms() if imported.declarations else None
    )
    for iri in set(imported.iris):
        stand_in = manager.createOntology(api("model.IRI").create(iri))
        if declared:
            manager.addAxioms(stand_in, declared)
    mapper = JProxy(api("model.OWLOntologyIRIMapper"), {"getDocumentIRI": lambda iri: empty})
    manager.getIRIMappers().add(mapper)
    silent = api("model.MissingImportHandlingStrategy").SILENT
    config = api("model.OWLOntologyLoaderConfiguration")().setMissingImportHandlingStrategy(silent)
    manager.setOntologyLoaderConfiguration(config)
    source = api("io.StringDocumentSource")(text)
    shape = api(_PARSERS[syntax])().parse(source, ontology, config)
    manager.getIRIMappers().clear()
    return ontology, shape


def write(
    ontology: Any, syntax: str, prefixes: dict[str, str] | None = None, declare: bool = False
) -> str:
    """Return an ontology as text. RDF can tell the kind of a term only if it may `declare` it."""
    name, storer = _WRITERS[syntax]
    shape = api(f"formats.{name}")()
    shape.setAddMissingTypes(declare)
    if syntax == "obo":
        shape.setParameter(JString("obo.validation"), JClass("java.lang.Boolean").FALSE)
    elif shape.isPrefixOWLOntologyFormat():
        for prefix, iri in (prefixes or {}).items():
            shape.setPrefix(f"{prefix}:", iri)
    ontology.getOWLOntologyManager().setOntologyFormat(ontology, shape)
    target = api("io.StringDocumentTarget")()
    api(storer)().createStorer().storeOntology(ontology, target, shape)
    return str(target.toString())


def to_triples(text: str, syntax: str, name: str, imported: StandIns) -> tuple[str, dict[str, str]]:
    """Return a file as RDF/XML, with its prefixes."""
    try:
        ontology, shape = parse(text, syntax, imported)
    except JClass("java.lang.Exception") as error:
        raise InputError(f"{name}: {first_lines(error)}") from None
    prefixes = shape.getPrefixName2PrefixMap() if shape.isPrefixOWLOntologyFormat() else {}
    return write(ontology, "rdfxml", declare=True), {
        str(p)[:-1]: str(prefixes[p]) for p in prefixes
    }


def from_triples(
    rdfxml: str, imported: StandIns, syntax: str, prefixes: dict[str, str]
) -> tuple[str, list[str]]:
    """Return an ontology in another syntax, and what a reader would not find in it."""
    ontology, shape = parse(rdfxml, "rdfxml", imported)
    unread = shape.getOntologyLoaderMetaData().getUnparsedTriples()
    lost = sorted(str(triple).strip() for triple in unread)
    text = write(ontology, syntax, prefixes)
    try:
        back = parse(text, syntax, imported)[0]
    except JException as error:
        raise InputError(
            f"This ontology cannot be written in that syntax: {first_lines(error)}"
        ) from None
    missing = JClass("java.util.HashSet")(ontology.getAxioms())
    missing.removeAll(back.getAxioms())
    missing.addAll(ontology.getAnnotations())
    missing.removeAll(back.getAnnotations())
    return text, lost + sorted(
        " ".join(each.split()) for each in map(str, missing) if not _SAME_ANYWAY.search(each)
    )
