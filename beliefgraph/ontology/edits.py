"""The edits that can be made to an ontology. Terms are given by label, prefixed name or IRI."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from beliefgraph.errors import ConflictError, InputError, NotFoundError
from beliefgraph.ontology import refactoring
from beliefgraph.ontology.manchester.axioms import parse_axioms
from beliefgraph.ontology.manchester.render import axiom_key, render
from beliefgraph.ontology.parts import parts_of
from beliefgraph.ontology.statements import line
from beliefgraph.ontology.vocabulary import OBO, OWL, RDFS, SKOS, XSD, Kind, literal, value_of
from beliefgraph.ontology.workspace import Workspace

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class _Edit(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Declare(_Edit):
    """Add a class, a property, an individual or a SKOS concept."""

    action: Literal["declare"] = "declare"
    label: Text
    kind: Kind = "class"
    iri: Text | None = None
    parents: list[Text] = Field([], description="For an individual, its types")
    synonyms: list[Text] = []
    definition: Text | None = None
    language: str = ""

    def apply(self, space: Workspace) -> None:
        named = space.find(self.iri or self.label, [self.kind], synonyms=False)
        if taken := [node for node in named if self.kind in space.term(node).kinds]:
            raise ConflictError(f'"{self.iri or self.label}" is there already: {taken[0]}.')
        node = space.term_for(self.label, self.kind, self.iri, self.language)
        for parent in self.parents:
            refactoring.place(space, node, parent)
        notes = [(SKOS.altLabel, text) for text in self.synonyms]
        for link, text in notes + [(SKOS.definition, self.definition or "")] * bool(
            self.definition
        ):
            space.add(line((node, link, literal(text, self.language))))


class Add(_Edit):
    """Add axioms in Manchester syntax."""

    action: Literal["add"] = "add"
    axiom: Text = Field(examples=["CheesePizza EquivalentTo Pizza and hasTopping some Cheese"])

    def apply(self, space: Workspace) -> None:
        statements = parse_axioms(self.axiom, space, declare=True)
        for statement in statements:
            parts = parts_of(statement)
            annotated = OWL.annotatedSource in statement
            if annotated or not all(refactoring.stating(space, part) for part in parts):
                space.add(statement)


class Remove(_Edit):
    """Remove axioms, with their annotations, however the file wrote them."""

    action: Literal["remove"] = "remove"
    axiom: Text

    def apply(self, space: Workspace) -> None:
        wanted = {
            axiom_key(p): (s, p) for s in parse_axioms(self.axiom, space) for p in parts_of(s)
        }
        for key, (statement, part) in wanted.items():
            if not (holding := refactoring.stating(space, part)):
                raise NotFoundError(
                    f'"{space.ontology.name}" does not state: {render(space, [statement])[0]}'
                )
            refactoring.drop(space, holding, lambda each, key=key: axiom_key(each) == key)  # type: ignore[misc]


class Annotate(_Edit):
    """Give a term a label, a synonym, a definition or any other annotation."""

    action: Literal["annotate"] = "annotate"
    term: Text
    property: Text
    value: str
    language: str = ""
    replace: bool = Field(False, description="Remove its other values in this language")

    def apply(self, space: Workspace) -> None:
        node = space.require(self.term)
        link = space.require(self.property, ["annotation-property"])
        annotate(space, node, link, literal(self.value, self.language), self.replace)


class Rename(_Edit):
    """Change a term's label, and its IRI too if that spells the label. Or give a new IRI."""

    action: Literal["rename"] = "rename"
    term: Text
    to: Text
    keep_iri: bool = False
    force: bool = Field(False, description="Even if another ontology or a hypothesis uses it")

    def apply(self, space: Workspace) -> None:
        refactoring.rename(space, _editable(space, self.term), self.to, self.keep_iri, self.force)


class Merge(_Edit):
    """Make one term part of another, which takes its axioms, and its labels as synonyms."""

    action: Literal["merge"] = "merge"
    term: Text
    into: Text
    force: bool = False

    def apply(self, space: Workspace) -> None:
        refactoring.merge(space, _editable(space, self.term), space.require(self.into), self.force)


class Move(_Edit):
    """Put a term under another, in place of all its named parents or of one."""

    action: Literal["move"] = "move"
    term: Text
    to: Text
    out_of: Text | None = None

    def apply(self, space: Workspace) -> None:
        old = space.require(self.out_of) if self.out_of else None
        refactoring.move(space, space.require(self.term), self.to, old)


class Deprecate(_Edit):
    """Mark a term as no longer to be used. Its axioms stay."""

    action: Literal["deprecate"] = "deprecate"
    term: Text
    replaced_by: Text | None = None
    reason: Text | None = None

    def apply(self, space: Workspace) -> None:
        node = space.require(self.term)
        annotate(space, node, OWL.deprecated, literal("true", datatype=XSD.boolean), True)
        if self.replaced_by:
            if (successor := space.require(self.replaced_by)) == node:
                raise InputError("A term cannot replace itself.")
            space.add(line((node, OBO.IAO_0100001, successor)))
        if self.reason:
            space.add(line((node, RDFS.comment, literal(self.reason))))


class Delete(_Edit):
    """Remove a term and the axioms that use it. What was under it moves up."""

    action: Literal["delete"] = "delete"
    term: Text
    force: bool = Field(False, description="Even if other axioms, ontologies or hypotheses use it")

    def apply(self, space: Workspace) -> None:
        refactoring.delete(space, _editable(space, self.term), self.force)


Edit = Annotated[
    Declare | Add | Remove | Annotate | Rename | Merge | Move | Deprecate | Delete,
    Field(discriminator="action"),
]


def annotate(space: Workspace, node: str, link: str, value: str, replace: bool) -> None:
    """Add an annotation, and with `replace` remove the others in its language."""
    language = value_of(value).language.lower()

    def replaced(triple: tuple[str, str, str]) -> bool:
        s, p, o = triple
        return (
            (s, p, o[0]) == (node, link, '"')
            and o != value
            and value_of(o).language.lower() == language
        )

    if replace:
        refactoring.drop_triples(space, space.own(node), replaced)
    space.add(line((node, link, value)))


def _editable(space: Workspace, name: str) -> str:
    node = space.require(name)
    if owners := [
        o for o, some in space.imported(node).items() if len(some) > len(space.own(node))
    ]:
        raise InputError(f'"{name}" belongs to the imported ontology "{owners[0]}". Edit it there.')
    if not space.exists(node):
        raise InputError(f'"{name}" is built in, and cannot be changed.')
    return node
