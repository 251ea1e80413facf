"""Reads axioms: one as Protégé shows it (`A SubClassOf B`), or frames as a file has them."""

from difflib import get_close_matches
from itertools import pairwise

from beliefgraph.ontology.manchester.expressions import (
    ALL_PROPERTIES,
    INDIVIDUALS,
    PROPERTIES,
    Expressions,
)
from beliefgraph.ontology.manchester.words import (
    FRAMES,
    GROUPS,
    LINKS,
    OPERATORS,
    PROPERTY_LINKS,
    SECTIONS,
)
from beliefgraph.ontology.statements import Statement, statements_in
from beliefgraph.ontology.vocabulary import (
    CHARACTERISTICS,
    DECLARATIONS,
    OWL,
    RDF,
    Kind,
    Triple,
)
from beliefgraph.ontology.workspace import Workspace

Annotations = list[tuple[str, str]]

_OF_PROPERTIES = (
    "SubPropertyOf",
    "SubPropertyChain",
    "InverseOf",
    "Domain",
    "Range",
    "Characteristics",
)
_OF_INDIVIDUALS = ("Type", "Types", "SameAs", "DifferentFrom", "Facts")
_BY_LOWER = {name.lower(): name for name in SECTIONS}
_HEADS = (*FRAMES, *GROUPS, *CHARACTERISTICS)


def parse_axioms(text: str, space: Workspace, declare: bool = False) -> list[Statement]:
    """Return the statements that some text makes. With `declare`, a frame adds its term."""
    reader = _Axioms(text, space, declare)
    reader.read()
    return statements_in(reader.triples)


def parse_expression(text: str, space: Workspace) -> tuple[str, list[Triple]]:
    """Return the node of a class expression, and its triples."""
    reader = Expressions(text, space)
    node = reader.expression()
    if reader.token.kind != "end":
        reader.expected('"and", "or" or the end', OPERATORS)
    return node, reader.triples


class _Axioms(Expressions):
    def __init__(self, text: str, space: Workspace, declare: bool) -> None:
        super().__init__(text, space)
        self._declare = declare
        self._names: dict[int, tuple[str, int]] = {}

    def read(self) -> None:
        self._declare_frames()
        if not self._is_head():
            self._single()
        while self.token.kind != "end":
            head = self.take(*(f"{name}:" for name in _HEADS))
            if not head:
                keywords = [f"{name}:" for name in (*SECTIONS, *_HEADS)]
                self.expected("the end of the axiom", [*OPERATORS, *keywords])
            if head[:-1] in FRAMES:
                self._frame(FRAMES[head[:-1]])
            elif head[:-1] in GROUPS:
                self._group(head[:-1])
            else:
                self._state(self.prop(), RDF.type, CHARACTERISTICS[head[:-1]], [])

    def _is_head(self) -> bool:
        return self.token.text.lower() in {f"{name.lower()}:" for name in _HEADS}

    def _declare_frames(self) -> None:
        """Declare the term of every frame first, so that one can use a later one."""
        heads = {f"{name.lower()}:": kind for name, kind in FRAMES.items()}
        for at, token in enumerate(self.tokens if self._declare else ()):
            if token.kind == "word" and (kind := heads.get(token.text.lower())):
                for name, after in self.names_at(at + 1)[:1]:
                    node = self.space.term_for(name, kind)
                    self._names[at + 1] = node, after

    def _frame(self, kind: Kind) -> None:
        if self.at in self._names:
            subject, self.at = self._names[self.at]
        else:
            subject = self.name([kind])
        if not self._next_section(peek=True):
            self.triples.append((subject, RDF.type, DECLARATIONS[kind]))
        while section := self._next_section():
            self._section(subject, section)

    def _next_section(self, peek: bool = False) -> str | None:
        section = self.token.kind == "word" and _BY_LOWER.get(self.token.text.lower().rstrip(":"))
        self.at += bool(section and not peek)
        return section or None

    def _single(self) -> None:
        words = [(n, t) for n, t in enumerate(self.tokens) if t.kind == "word"]
        bare = [(n, t.text.rstrip(":")) for n, t in words if n and t.text != "Annotations:"]
        found = [(n, w) for n, w in bare if w in SECTIONS]
        found += [(n, w) for n, w in bare if w.lower() in _BY_LOWER]
        if not found:
            for self.at, word in bare:
                if get_close_matches(word.lower(), _BY_LOWER, 1, 0.8) and not self.peek():
                    self.expected("a keyword", SECTIONS)
            self.at = 0
            negative = self.take("not")
            self._fact(self.name(), bool(negative), [])
            return
        place, section = found[0][0], _BY_LOWER[found[0][1].lower()]
        named = self.peek(ALL_PROPERTIES)
        is_property = section in PROPERTY_LINKS and named and named[1] == place
        is_property = is_property and not self.peek(["class"])
        if section in _OF_PROPERTIES or is_property:
            chain = self.several(lambda: self.prop(ALL_PROPERTIES), "o")
        elif section in _OF_INDIVIDUALS:
            chain = [self.name(INDIVIDUALS if self.peek(INDIVIDUALS) else ())]
        elif (named := self.peek(["datatype"])) and self.is_a(named[0], "datatype"):
            chain = [self.name(["datatype"])]
        else:
            chain = [self.expression()]
        if self.at != place:
            self.expected(f'"{section}"', OPERATORS)
        self.at += 1
        if len(chain) > 1 and section == "SubPropertyOf":
            notes = self._annotations()
            self._state(self.name(PROPERTIES), OWL.propertyChainAxiom, self.listed(chain), notes)
        elif len(chain) > 1:
            self.at -= 1
            self.expected('"SubPropertyOf" after a chain')
        else:
            self._section(chain[0], section)

    def _annotations(self) -> Annotations:
        def one() -> tuple[str, str]:
            return self.name(["annotation-property"]), self.value() or self.name()

        return self.several(one) if self.take("Annotations:") else []

    def _section(self, subject: str, section: str) -> None:
        if section in ("DisjointUnionOf", "HasKey"):
            notes = self._annotations()
            items = self.several(self.prop if section == "HasKey" else self.expression)
            self._state(subject, LINKS[section], self.listed(items), notes)
        else:
            self.several(lambda: self._item(subject, section, self._annotations()))

    def _item(self, subject: str, section: str, notes: Annotations) -> None:
        is_property = self.is_a(subject, *PROPERTIES) and not self.is_a(subject, "class")
        link = LINKS.get(section, RDF.type)
        if section in ("Facts", "Annotations"):
            self._fact(subject, bool(self.take("not")), notes)
            return
        if section == "Characteristics":
            word = self.take(*CHARACTERISTICS) or self.expected("a characteristic", CHARACTERISTICS)
            target = CHARACTERISTICS[word]
        elif section == "SubPropertyChain":
            target = self.listed(self.several(self.prop, "o"))
        elif section in PROPERTY_LINKS and is_property:
            link, target = PROPERTY_LINKS[section], self.prop()
        elif section in ("SubPropertyOf", "InverseOf"):
            alike = [kind for kind in ALL_PROPERTIES if self.is_a(subject, kind)]
            target = self.prop(alike or ALL_PROPERTIES)
        elif section in ("SameAs", "DifferentFrom"):
            target = self.name(INDIVIDUALS)
        else:
            data = (
                self.takes_data(subject) if section == "Range" else self.is_a(subject, "datatype")
            )
            target = self.expression(data)
        self._state(subject, link, target, notes)

    def _fact(self, subject: str, negative: bool, notes: Annotations) -> None:
        if not self.names_at(self.at):
            self.expected("a keyword such as SubClassOf, or a property")
        prop = self.name(ALL_PROPERTIES)
        notes = notes or self._annotations()
        value = self.value_for(prop)
        if not negative:
            self._state(subject, prop, value, notes)
            return
        self.blank(
            (RDF.type, OWL.NegativePropertyAssertion),
            (OWL.sourceIndividual, subject),
            (OWL.assertionProperty, prop),
            (OWL.targetValue if value[0] == '"' else OWL.targetIndividual, value),
            *notes,
        )

    def _group(self, name: str) -> None:
        notes, (link, kind) = self._annotations(), GROUPS[name]
        if "Individual" in name:
            items = self.several(lambda: self.name(INDIVIDUALS))
        else:
            items = self.several(self.expression if "Classes" in name else self.prop)
        if len(items) < 2:
            self.expected("a comma and a second member")
        if kind and len(items) > 2:
            gathering = OWL.distinctMembers if kind == OWL.AllDifferent else OWL.members
            self.blank((RDF.type, kind), (gathering, self.listed(items)), *notes)
        else:
            for first, second in pairwise(items):
                self._state(first, link, second, notes)

    def _state(self, subject: str, link: str, target: str, notes: Annotations) -> None:
        self.triples.append((subject, link, target))
        if notes:
            self.blank(
                (RDF.type, OWL.Axiom),
                (OWL.annotatedSource, subject),
                (OWL.annotatedProperty, link),
                (OWL.annotatedTarget, target),
                *notes,
            )
