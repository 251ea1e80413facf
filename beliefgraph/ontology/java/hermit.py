"""HermiT's tasks. This runs in the child process, once Java has started."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from jpype import JClass

from beliefgraph.errors import InputError
from beliefgraph.ontology.java.owlapi import api, factory, new_ontology, parse, write

Pairs = list[tuple[str, str]]

INCONSISTENT = (
    "The ontology is inconsistent, so everything follows from it. See `ontology explain`."
)


def _reasoner(ontology: Any) -> Any:
    config = JClass("org.semanticweb.HermiT.Configuration")()
    config.ignoreUnsupportedDatatypes = True
    config.throwInconsistentOntologyException = False
    return JClass("org.semanticweb.HermiT.Reasoner")(config, ontology)


def _iris(entities: Iterable[Any]) -> list[str]:
    return sorted(each.toStringID() for each in entities if not each.isBuiltIn())


def classify(rdfxml: str) -> dict[str, Any]:
    """Return consistency, the unsatisfiable classes, and the direct parents and types."""
    ontology, shape = parse(rdfxml, "rdfxml")
    reasoner = _reasoner(ontology)
    subclasses: Pairs = []
    equivalents: Pairs = []
    types: Pairs = []
    found = {
        "consistent": bool(reasoner.isConsistent()),
        "unsatisfiable": [],
        "edges": (subclasses, equivalents, types),
        "unread": sorted(
            str(t).strip() for t in shape.getOntologyLoaderMetaData().getUnparsedTriples()
        ),
        "datatypes": _iris(ontology.getDatatypesInSignature()),
    }
    if not found["consistent"]:
        return found
    reasoner.classifyClasses()
    found["unsatisfiable"] = empty = _iris(reasoner.getUnsatisfiableClasses().getEntities())
    reasoner.precomputeInferences(api("reasoner.InferenceType").CLASS_ASSERTIONS)
    skipped = set(empty)
    for each in ontology.getClassesInSignature():
        if not each.isBuiltIn() and (iri := each.toStringID()) not in skipped:
            above = reasoner.getSuperClasses(each, True).getFlattened()
            subclasses += [(iri, parent) for parent in _iris(above)]
            # By class: asking each individual for its types walks the whole hierarchy each time.
            types += [(one, iri) for one in _iris(reasoner.getInstances(each, True).getFlattened())]
            if (same := reasoner.getEquivalentClasses(each)).getSize() > 1:
                equivalents += [(iri, other) for other in _iris(same.getEntities()) if other != iri]
    return found


def _asked(ontology: Any, rdfxml: str) -> list[Any]:
    """Return the logical axioms of a question, read with the ontology's kinds of term."""
    declare = factory().getOWLDeclarationAxiom
    known = JClass("java.util.HashSet")()
    for entity in ontology.getSignature():
        known.add(declare(entity))
    return sorted(parse(rdfxml, "rdfxml", axioms=known)[0].getLogicalAxioms())


def query(rdfxml: str, question: str, direct: bool) -> dict[str, Any]:
    """Return what lies around the class expression that `question` gives a subclass."""
    ontology = parse(rdfxml, "rdfxml")[0]
    asked = _asked(ontology, question)[0].getSuperClass()
    reasoner = _reasoner(ontology)
    if not reasoner.isConsistent():
        raise InputError(INCONSISTENT)
    empty = set(_iris(reasoner.getUnsatisfiableClasses().getEntities()))
    below = _iris(reasoner.getSubClasses(asked, direct).getFlattened())
    return {
        "satisfiable": bool(reasoner.isSatisfiable(asked)),
        "equivalents": _iris(reasoner.getEquivalentClasses(asked).getEntities()),
        "superclasses": _iris(reasoner.getSuperClasses(asked, direct).getFlattened()),
        "subclasses": [iri for iri in below if iri not in empty],
        "instances": sorted(
            i.toStringID() for i in reasoner.getInstances(asked, direct).getFlattened()
        ),
    }


def explain(rdfxml: str, question: str, most: int) -> list[tuple[str | None, str | None]]:
    """Justify the axioms of `question`, or else each fault, up to `most` of them.

    Return for each the unsatisfiable class, if any, and a minimal set of axioms in RDF/XML.
    """
    ontology = parse(rdfxml, "rdfxml")[0]
    goals = _asked(ontology, question) if question else []
    if question and not goals:
        raise InputError("That is not a logical axiom, so no reasoner can explain it.")
    reasoner = _reasoner(ontology)
    if not reasoner.isConsistent():
        if question:
            raise InputError(INCONSISTENT)
        axioms = sorted(ontology.getLogicalAxioms())
        return [(None, _text(_minimal(axioms, lambda some: not _about(some).isConsistent())))]
    if question:
        holds = all(reasoner.isEntailed(goal) for goal in goals)
        return [(None, _justify(ontology, goals) if holds else None)]
    empty = sorted(reasoner.getUnsatisfiableClasses().getEntitiesMinusBottom())[:most]
    nothing, under = factory().getOWLNothing(), factory().getOWLSubClassOfAxiom
    return [(each.toStringID(), _justify(ontology, [under(each, nothing)])) for each in empty]


def _about(axioms: list[Any], terms: Iterable[Any] = ()) -> Any:
    declared = [factory().getOWLDeclarationAxiom(term) for term in terms if not term.isBuiltIn()]
    return _reasoner(new_ontology(JClass("java.util.ArrayList")(axioms + declared)))


def _justify(ontology: Any, goals: list[Any]) -> str:
    terms = {term for goal in goals for term in goal.getSignature()}
    extractor = JClass("uk.ac.manchester.cs.owlapi.modularity.SyntacticLocalityModuleExtractor")
    star = JClass("uk.ac.manchester.cs.owlapi.modularity.ModuleType").STAR
    module = extractor(ontology.getOWLOntologyManager(), ontology, star).extract(
        JClass("java.util.HashSet")(JClass("java.util.ArrayList")(list(terms)))
    )

    def follows(axioms: list[Any]) -> bool:
        reasoner = _about(axioms, terms)
        return all(reasoner.isEntailed(goal) for goal in goals)

    axioms = list(_nearest_first(sorted(a for a in module if a.isLogicalAxiom()), terms))
    if not follows(axioms):
        axioms = sorted(ontology.getLogicalAxioms())
    return _text(_minimal(axioms, follows))


def _nearest_first(axioms: list[Any], terms: set[Any]) -> Iterator[Any]:
    """Order axioms by their steps from some terms: a justification then tends to be short."""
    waiting = [
        (axiom, {t.toStringID() for t in axiom.getSignature() if not t.isBuiltIn()})
        for axiom in axioms
    ]
    waiting.sort(key=lambda each: len(each[1]))
    reached = {term.toStringID() for term in terms}
    while near := [each for each in waiting if each[1] & reached]:
        waiting = [each for each in waiting if not each[1] & reached]
        reached = reached.union(*(names for _, names in near))
        yield from (axiom for axiom, _ in near)
    yield from (axiom for axiom, _ in waiting)


def _minimal(axioms: list[Any], follows: Callable[[list[Any]], bool]) -> list[Any]:
    """Return a subset from which none can be left out, by QuickXplain (Junker 2004)."""

    def search(kept: list[Any], grew: bool, rest: list[Any]) -> list[Any]:
        if grew and follows(kept):
            return []
        if len(rest) <= 1:
            return rest
        first, second = rest[: len(rest) // 2], rest[len(rest) // 2 :]
        late = search(kept + first, True, second)
        return search(kept + late, bool(late), first) + late

    return search([], True, axioms)


def _text(axioms: list[Any]) -> str:
    return write(new_ontology(JClass("java.util.ArrayList")(axioms)), "rdfxml")
