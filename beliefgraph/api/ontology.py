"""The ontology operations, as `graph.ontology`."""

from pathlib import Path

from beliefgraph.api.binding import Operations, method
from beliefgraph.errors import ConflictError, InputError
from beliefgraph.ingest.reading.edits import then_reading
from beliefgraph.ontology import (
    browse,
    concepts,
    editing,
    exchange,
    exporting,
    history,
    linking,
    outline,
    rdf,
    reasoner,
)
from beliefgraph.ontology import lint as linting
from beliefgraph.ontology.edits import Add, Remove
from beliefgraph.ontology.exchange import Imported
from beliefgraph.ontology.exporting import Exported
from beliefgraph.ontology.history import Change
from beliefgraph.ontology.manchester import completion


class Ontologies(Operations):
    """Import, edit, check and export ontologies. After a change, stored text is routed again."""

    import_file = method(then_reading(exchange.import_ontology))
    export = method(exporting.export_ontology)
    create = method(exchange.create_ontology)
    list = method(exchange.list_ontologies)
    drop = method(then_reading(exchange.delete_ontology))

    search = method(browse.search)
    show = method(browse.show)
    usages = method(browse.usages)
    tree = method(browse.tree)
    branch = method(outline.branch)
    reveal = method(outline.reveal)
    terms = method(outline.terms)
    complete = method(completion.complete)

    edit = method(then_reading(editing.edit))
    add_terms = method(then_reading(editing.add_terms))
    diff = method(history.diff)
    undo = method(then_reading(history.undo))
    history = method(history.history)

    reason = method(reasoner.reason)
    last_reasoning = method(reasoner.last_reasoning)
    query = method(reasoner.query)
    explain = method(reasoner.explain)
    lint = method(linting.lint)
    sparql = method(rdf.sparql)
    to_rdflib = method(rdf.to_rdflib)
    to_owlready = method(rdf.to_owlready)

    hierarchy = method(concepts.load_hierarchy)
    distance = method(browse.distance)
    link = method(linking.link_entities)
    links = method(linking.list_links)

    def import_incidents(self, name: str = "incidents") -> Imported:
        """Store the incident ontology that comes with beliefgraph, to use and to edit."""
        if any(each.name == name for each in self.list()):
            raise ConflictError(f'There is an ontology "{name}" already. It was left alone.')
        return self.import_file(exchange.INCIDENTS, name)

    def add(
        self, name: str, *axioms: str, base: int | None = None, message: str | None = None
    ) -> Change:
        """Add axioms in Manchester syntax, as one version."""
        return self.edit(name, [Add(axiom=each) for each in axioms], base, message)

    def remove(
        self, name: str, *axioms: str, base: int | None = None, message: str | None = None
    ) -> Change:
        """Remove axioms in Manchester syntax, as one version."""
        return self.edit(name, [Remove(axiom=each) for each in axioms], base, message)

    def export_file(
        self, name: str, file: str | Path, syntax: str | None = None, force: bool = False
    ) -> Exported:
        """Write an ontology in the syntax that the file's ending names."""
        file = Path(file)
        exported = self.export(name, syntax or file.suffix or file.name)
        data = exported.text.encode()
        try:
            if not force and file.is_file() and file.stat().st_size and file.read_bytes() != data:
                raise ConflictError(f"{file} exists. Give --force to overwrite it.")
            file.write_bytes(data)
        except OSError as error:
            raise InputError(f"{file}: cannot be written: {error.strerror}.") from error
        return exported
