"""OWLAPI's parsers and writers. This runs in the child process, once Java has started.

Each parser is called directly, on text, and every import is answered with an empty ontology: so
nothing in a file can make OWLAPI open another.
"""

from functools import cache
from pathlib import Path
from typing import Any

from jpype import JClass, JException, JProxy

from beliefgraph.errors import InputError
from beliefgraph.ontology.java.launch import first_lines

_PARSERS = {
    "rdfxml": "org.semanticweb.owlapi.rdf.rdfxml.parser.RDFXMLParser",
    "owlxml": "org.semanticweb.owlapi.owlxml.parser.OWLXMLParser",
    "functional": "org.semanticweb.owlapi.functional.parser.OWLFunctionalSyntaxOWLParser",
    "manchester": "org.semanticweb.owlapi.manchestersyntax.parser.ManchesterOWLSyntaxOntologyParser",
    "obo": "org.semanticweb.owlapi.oboformat.OBOFormatOWLAPIParser",
}
_WRITERS = {
    "ntriples": ("NTriplesDocumentFormat", "rio.RioNTriplesStorerFactory"),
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


def parse(text: str, syntax: str, declarations: Any = None) -> tuple[Any, Any]:
    """Return an ontology and its format. `declarations` stand in for what it imports."""
    ontology = new_ontology()
    manager = ontology.getOWLOntologyManager()
    nothing = Path("nothing").resolve()
    nothing.touch()
    empty = api("model.IRI").create(nothing.as_uri())
    mapper = JProxy(api("model.OWLOntologyIRIMapper"), {"getDocumentIRI": lambda iri: empty})
    manager.getIRIMappers().add(mapper)
    silent = api("model.MissingImportHandlingStrategy").SILENT
    config = api("model.OWLOntologyLoaderConfiguration")().setMissingImportHandlingStrategy(silent)
    manager.setOntologyLoaderConfiguration(config)
    if declarations is not None:
        manager.addAxioms(ontology, declarations)
    source = api("io.StringDocumentSource")(text)
    return ontology, JClass(_PARSERS[syntax])().parse(source, ontology, config)


def write(ontology: Any, syntax: str, prefixes: dict[str, str] | None = None) -> str:
    """Return an ontology as text, with no declaration that it lacks."""
    name, storer = _WRITERS[syntax]
    shape = api(f"formats.{name}")()
    shape.setAddMissingTypes(False)
    if syntax == "obo":
        shape.setParameter("obo.validation", JClass("java.lang.Boolean").FALSE)
    elif shape.isPrefixOWLOntologyFormat():
        for prefix, iri in (prefixes or {}).items():
            shape.setPrefix(f"{prefix}:", iri)
    ontology.getOWLOntologyManager().setOntologyFormat(ontology, shape)
    target = api("io.StringDocumentTarget")()
    api(storer)().createStorer().storeOntology(ontology, target, shape)
    return str(target.toString())


def to_triples(text: str, syntax: str, name: str, known: str) -> tuple[str, dict[str, str]]:
    """Return a file as N-Triples, with its prefixes. `known` is what it imports, in RDF/XML."""
    borrowed = None
    if known:
        borrowed = parse(known, "rdfxml")[0].getAxioms(api("model.AxiomType").DECLARATION)
    try:
        ontology, shape = parse(text, syntax, borrowed)
    except JClass("java.lang.Exception") as error:
        raise InputError(f"{name}: {first_lines(error)}") from None
    prefixes = shape.getPrefixName2PrefixMap() if shape.isPrefixOWLOntologyFormat() else {}
    return write(ontology, "ntriples"), {str(p)[:-1]: str(prefixes[p]) for p in prefixes}


def from_triples(
    rdfxml: str, known: str, syntax: str, prefixes: dict[str, str]
) -> tuple[str, list[str]]:
    """Return an ontology in another syntax, and what a reader would not find in it."""
    ontology, shape = parse(
        rdfxml, "rdfxml", (known and parse(known, "rdfxml")[0].getAxioms()) or None
    )
    unread = shape.getOntologyLoaderMetaData().getUnparsedTriples()
    lost = sorted(str(triple) for triple in unread)
    text = write(ontology, syntax, prefixes)
    try:
        back = parse(text, syntax)[0]
    except JException as error:
        raise InputError(
            f"This ontology cannot be written in that syntax: {first_lines(error)}"
        ) from None
    missing = JClass("java.util.HashSet")(ontology.getAxioms())
    missing.removeAll(back.getAxioms())
    missing.addAll(ontology.getAnnotations())
    missing.removeAll(back.getAnnotations())
    return text, lost + sorted(str(each) for each in missing if "_:genid" not in str(each))
