"""Applies edits, singly, together or from a spreadsheet. Each call is one version, or nothing."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_args

from pydantic import TypeAdapter, ValidationError

from beliefgraph.errors import InputError, NotFoundError, did_you_mean, invalid
from beliefgraph.ontology import refactoring
from beliefgraph.ontology.commit import Note
from beliefgraph.ontology.edits import Add, Edit, annotate
from beliefgraph.ontology.history import Change, change_ontology
from beliefgraph.ontology.manchester.expressions import ALL_PROPERTIES
from beliefgraph.ontology.manchester.words import SECTIONS
from beliefgraph.ontology.vocabulary import DECLARATIONS, RDFS, SKOS, Kind, literal
from beliefgraph.ontology.workspace import Workspace, squeeze
from beliefgraph.schema.database import Database

PROBLEMS_SHOWN = 20
TRIPLES_A_ROW = 100
"""Asking for one row's terms takes about as long as reading this much of the whole ontology."""

_EDITS: TypeAdapter[list[Edit]] = TypeAdapter(list[Edit])
_COLUMNS = {
    **dict.fromkeys(("label", "name", "term", "preflabel", "preferredlabel"), "label"),
    **dict.fromkeys(("iri", "id", "uri"), "iri"),
    **dict.fromkeys(("kind", "type"), "kind"),
    **dict.fromkeys(("parent", "parents", "broader", "superclass", "isa"), "parent"),
    **dict.fromkeys(("synonym", "synonyms", "altlabel", "altlabels"), "synonym"),
    **dict.fromkeys(("definition", "description"), "definition"),
    **dict.fromkeys(("comment", "comments", "note", "notes", "remarks"), "comment"),
    **{name.lower(): name for name in SECTIONS if name not in ("Type", "Annotations")},
}
_KINDS: dict[str, Kind] = {squeeze(kind): kind for kind in get_args(Kind)}
_KINDS |= {
    f"owl:{node.rpartition('#')[2][:-1].lower()}": kind for kind, node in DECLARATIONS.items()
}


def edit(
    db: Database,
    name: str,
    edits: Sequence[Edit | Mapping[str, Any]],
    base: int | None = None,
    message: str | None = None,
) -> Change:
    """Apply edits in order, as one version.

    `base` is the version that the editor saw. If anyone has changed one of the same terms since,
    this is refused.
    """
    try:
        checked = _EDITS.validate_python(edits)
    except ValidationError as error:
        raise invalid(error, "Edits") from error

    def apply(space: Workspace) -> Note:
        for number, each in enumerate(checked, 1):
            try:
                each.apply(space)
            except InputError as error:
                if len(checked) == 1:
                    raise
                raise type(error)(f"Edit {number}: {error}", "Nothing was changed.") from error
        return Note(checked[0].action if len(checked) == 1 else "edit", message)

    return change_ontology(db, name, apply, base)


def add_terms(
    db: Database, name: str, file: str | Path, base: int | None = None, message: str | None = None
) -> Change:
    """Add or update a term for each row of a spreadsheet. If any row is bad, nothing is stored."""
    from beliefgraph.formats.tables import read_tables

    rows: list[tuple[str, dict[str, str]]] = []
    for table in read_tables(Path(file), str(file), _COLUMNS):
        if table.hidden:
            continue
        if not {"label", "iri"} & {_column(c)[0] for c in table.header}:
            raise InputError(
                f'{table.name}: has no column "label".{did_you_mean("label", table.header)}'
            )
        for number, cells in table.rows():
            texts = (c if isinstance(c, str) else str(table.typed(c)) for c in cells)
            texts = (unicodedata.normalize("NFC", text).strip() for text in texts)
            row = {column: text for column, text in zip(table.columns, texts, strict=True) if text}
            rows.append((f"{table.name}, row {number}", row))
    if not rows:
        raise InputError(f"{file}: has no rows.")

    def apply(space: Workspace) -> Note:
        _Sheet(space).add(rows)
        return Note("add terms", message or Path(file).name)

    return change_ontology(db, name, apply, base)


class _Sheet:
    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._problems: dict[str, str] = {}
        self._usual: Kind = "class"

    def add(self, rows: list[tuple[str, dict[str, str]]]) -> None:
        if len(rows) * TRIPLES_A_ROW > self._space.ontology.triples:
            self._space.load_all()
        self._space.look_up(
            item for _, row in rows for cell in row.values() for item in _items(cell)
        )
        # A row's parent may be in a later row, and so not yet tell that the terms are of SKOS.
        parents = (
            p for _, row in rows for c in row if _column(c)[0] == "parent" for p in _items(row[c])
        )
        found = (node for name in dict.fromkeys(parents) for node in self._space.find(name))
        if any("concept" in self._space.term(node).kinds for node in found):
            self._usual = "concept"
        declared = []
        # All are declared first, so that a row can name a parent from a later row.
        for place, row in rows:
            with self._noting(place):
                declared.append((place, row, self._declare(row)))
        for place, row, node in declared:
            for column, text in row.items():
                with self._noting(f'{place}, column "{column}"'):
                    self._fill(node, column, text)
        if self._problems:
            raise InputError(*self._problems.values(), "Nothing was stored.")

    @contextmanager
    def _noting(self, place: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._problems.setdefault(str(error), f"{place}: {error}")
            if len(self._problems) == PROBLEMS_SHOWN:
                raise InputError(*self._problems.values(), "Nothing was stored.") from error

    def _declare(self, row: dict[str, str]) -> str:
        given: dict[str | None, str] = {}
        languages: dict[str | None, str] = {}
        for column, text in reversed(row.items()):
            use, _, language = _column(column)
            languages[use] = language
            given[use] = " ".join(text.split())
        label, iri = given.get("label"), given.get("iri")
        if not (name := label or iri):
            raise InputError("has neither a label nor an IRI.")
        if iri and not self._space.expand(iri):
            known = self._space.find(iri, synonyms=False)
            iri = known[0] if len(known) == 1 else self._space.mint(iri, "class")
        kind = self._kind(given.get("kind"), iri or name, _items(given.get("parent", "")))
        return self._space.term_for(name, kind, iri, languages.get("label", ""))

    def _kind(self, word: str | None, name: str, parents: list[str]) -> Kind:
        """Return the kind that is given, else the term's own, else its parent's."""
        if word and squeeze(word) not in _KINDS:
            kinds = get_args(Kind)
            raise InputError(
                f'"{word}" is not one of {", ".join(kinds)}.{did_you_mean(word, kinds)}'
            )
        if word:
            return _KINDS[squeeze(word)]
        for each in (name, *parents):
            for node in self._space.find(each, synonyms=False):
                if found := self._space.term(node).kinds:
                    return min(found)
        return self._usual

    def _fill(self, node: str, column: str, text: str) -> None:
        space = self._space
        use, name, language = _column(column)
        term = space.term(node)
        if use == "parent":
            for parent in _items(text):
                refactoring.place(space, node, parent)
        elif use == "synonym":
            for synonym in _items(text):
                annotate(space, node, SKOS.altLabel, literal(synonym, language), False)
        elif use == "label":
            held = (v.text for v in term.labels if language in ("", v.language))
            if squeeze(text) not in map(squeeze, held):
                link = SKOS.prefLabel if "concept" in term.kinds else RDFS.label
                annotate(space, node, link, literal(" ".join(text.split()), language), True)
        elif use == "definition" and text != term.definition:
            annotate(space, node, SKOS.definition, literal(text, language), True)
        elif use == "comment":
            annotate(space, node, RDFS.comment, literal(text, language), False)
        elif use in SECTIONS:
            for item in text.split("|"):
                Add(axiom=f"{node} {use} {item}").apply(space)
        elif not use:
            self._fill_property(node, name, language, text)

    def _fill_property(self, node: str, name: str, language: str, text: str) -> None:
        space = self._space
        try:
            link = space.require(name, ALL_PROPERTIES)
        except NotFoundError as error:
            raise InputError(f"{error} Declare that property, or remove the column.") from error
        if "object-property" in space.term(link).kinds:
            is_one = "individual" in space.term(node).kinds
            form = "{} {} {}" if is_one else "{} SubClassOf {} some {}"
            for item in _items(text):
                Add(axiom=form.format(node, link, space.require(item))).apply(space)
        else:
            annotate(space, node, link, literal(text, language, _datatype(space, link)), True)


def _column(header: str) -> tuple[str | None, str, str]:
    """Return what a column is for, its name, and its language."""
    name, _, language = (part.strip() for part in header.partition("@"))
    return _COLUMNS.get(squeeze(name)), name, language


def _items(cell: str) -> list[str]:
    return [item for item in re.split(r"\s*[|;\n]\s*", cell) if item]


def _datatype(space: Workspace, link: str) -> str:
    ranges = (s[:-2].split(" ", 2) for s in space.own(link) if "\n" not in s)
    return next((o for _, p, o in ranges if p == RDFS.range and "XMLSchema#" in o), "")
