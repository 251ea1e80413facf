"""Writes a stored ontology in any syntax."""

from typing import TYPE_CHECKING

from pydantic import BaseModel, Field

from beliefgraph.child import Budget
from beliefgraph.ontology import store
from beliefgraph.ontology.imports import closure
from beliefgraph.ontology.java.launch import StandIns, in_java
from beliefgraph.ontology.statements import Statement, everything
from beliefgraph.ontology.store import Ontology
from beliefgraph.ontology.syntax.kinds import Syntax, named_syntax
from beliefgraph.ontology.workspace import read_steadily
from beliefgraph.schema.database import Database
from beliefgraph.schema.transaction import Transaction

if TYPE_CHECKING:
    pass
from beliefgraph.ontology.exchange import declarations_in
from beliefgraph.schema.pipeline import collecting_rarely

LOSSES_SHOWN = 5


class Exported(BaseModel):
    """An ontology as text."""

    ontology: str
    version: int
    syntax: Syntax
    triples: int
    text: str = Field(exclude=True, repr=False)
    lost: list[str] = Field(description="What this syntax cannot hold. The RDF syntaxes hold all")
    warnings: list[str]


def export_ontology(db: Database, name: str, syntax: str = "turtle") -> Exported:
    """Return an ontology as text. `syntax` is a name or a file's ending."""
    from beliefgraph.ontology.syntax import writing

    chosen = named_syntax(syntax)

    def read(tx: Transaction) -> tuple[Ontology, list[Statement], str]:
        ontology, known = store.require(tx, name), ""
        if chosen not in writing.WRITERS:
            imported = closure(store.ontologies(tx), ontology.imports, ontology).ontologies[1:]
            known = declarations_in(tx, imported)
        return ontology, everything(store.descriptions(tx, ontology)), known

    with collecting_rarely(all_kept=True):
        ontology, statements, known = read_steadily(db, read)
        text = writing.WRITERS.get(chosen, writing.rdfxml)(statements, ontology.prefixes)
    lost: list[str] = []
    if chosen not in writing.WRITERS:
        prefixes = writing.usable_prefixes(ontology.prefixes)
        text, lost = in_java(
            db,
            f"Writing {name}",
            Budget(),
            "owlapi:from_triples",
            text,
            StandIns(ontology.imports, known),
            chosen,
            prefixes,
        )
    warning = (
        f"This syntax leaves out or rewrites {len(lost):,} of the axioms and triples."
        " Turtle and RDF/XML hold them all. Among them:"
    )
    return Exported(
        ontology=name,
        version=ontology.version,
        syntax=chosen,
        triples=ontology.triples,
        text=text,
        lost=lost,
        warnings=[warning, *(f"  {each[:300]}" for each in lost[:LOSSES_SHOWN])] if lost else [],
    )
