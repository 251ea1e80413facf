"""Load and edit courses of action, and keep them with their outcomes."""

import json
from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from beliefgraph.errors import ConflictError, InputError, NotFoundError, did_you_mean
from beliefgraph.formats.structured import load_structured
from beliefgraph.reasoning.belief.assess import assess
from beliefgraph.reasoning.belief.structure import current_structure
from beliefgraph.reasoning.decide.courses import store
from beliefgraph.reasoning.decide.courses.spec import CourseSpec, Library, parse_library
from beliefgraph.reasoning.decide.plans import making
from beliefgraph.reasoning.decide.plans.formulas import Formula
from beliefgraph.reasoning.decide.plans.reading import edited
from beliefgraph.schema.database import Database
from beliefgraph.schema.transaction import Transaction


class Course(CourseSpec):
    """A stored course."""

    network: str
    made_at: datetime
    made_by: str

    def spec(self) -> CourseSpec:
        """Return it as a file would give it."""
        return CourseSpec.model_construct(
            **{key: getattr(self, key) for key in CourseSpec.model_fields}
        )


class CoursesLoaded(BaseModel):
    """The outcome of loading courses."""

    network: str
    added: int
    unchanged: int
    replaced: int


def load_courses(
    db: Database,
    courses: str | Path | Mapping[str, Any],
    network: str | None = None,
    replace: bool = False,
) -> CoursesLoaded:
    """Store the courses and criteria of a YAML or JSON file, or of what such a file holds.

    One that is stored already with other content is refused, unless `replace` is given.
    """
    is_file = isinstance(courses, str | Path)
    place = str(courses) if is_file else "The courses"
    library = parse_library(
        load_structured(courses) if isinstance(courses, str | Path) else dict(courses), place
    )
    if not (name := network or library.network):
        raise InputError(f"{place}: say which network they are for.")
    return db.write(lambda tx: put(tx, name, library, replace, place))


def put(
    tx: Transaction, network: str, library: Library, replace: bool, place: str
) -> CoursesLoaded:
    """Store courses within a transaction."""
    statements = {h["id"]: h["statement"] for h in current_structure(tx, network).hypotheses}
    names = [course.name for course in library.courses]
    before = {
        each["name"]: json.loads(each["document"]) for each in store.courses(tx, [network], names)
    }
    if problems := [p for course in library.courses for p in _strangers(course, statements, place)]:
        raise NotFoundError(*problems[:20], "Nothing was stored.")
    rows = []
    for course in library.courses:
        stored = before.get(course.name, {}).get("situation", {})
        for id, standing in course.situation.items():
            was = stored.get(id, {}).get("statement")
            standing.statement = standing.statement or was or statements[id]
        if (document := course.document()) != before.get(course.name):
            shown = course.model_dump(include={"name", "description", "outcome"})
            rows.append(shown | {"document": json.dumps(document)})
    replaced = {row["name"]: before[row["name"]] for row in rows if row["name"] in before}
    if replaced and not replace:
        raise ConflictError(
            *(f'Course "{name}" is stored with other content.' for name in list(replaced)[:20]),
            "Give it another name, or --replace. Nothing was stored.",
        )
    store.write(tx, network, rows)
    criteria, old = (
        library.document().get("criteria"),
        json.loads(store.criteria(tx, network) or "null"),
    )
    if criteria and criteria != old:
        store.set_criteria(tx, network, json.dumps(criteria))
        tx.record_change("course criteria", network, old, criteria)
    if rows:
        tx.record_change("courses", network, replaced or None, [row["name"] for row in rows])
    return CoursesLoaded(
        network=network,
        added=len(rows) - len(replaced),
        unchanged=len(names) - len(rows),
        replaced=len(replaced),
    )


def _strangers(course: CourseSpec, known: Mapping[str, str], place: str) -> Iterator[str]:
    """A hypothesis that the network lacks is a slip, unless the course says what it states."""
    formulas = [Formula(m, {}) for m in course.measures.values() if isinstance(m, str)]
    named = [
        *course.situation,
        *(each["hypothesis"] for each in (course.plan or {}).get("assumptions", [])),
        *(term.ids[0] for formula in formulas for term in formula.terms),
    ]
    for id in dict.fromkeys(named):
        if id not in known and not (id in course.situation and course.situation[id].statement):
            yield f'{place}, course "{course.name}": no hypothesis "{id}".{did_you_mean(id, known)}'


def _course(found: dict[str, Any]) -> Course:
    kept = {key: found[key] for key in ("network", "made_at", "made_by")}
    return Course(**json.loads(found["document"]), **kept)


def courses_of(tx: Transaction, networks: list[str] | None) -> list[Course]:
    for network in networks or ():
        current_structure(tx, network)
    return [_course(each) for each in store.courses(tx, networks)]


def find_course(tx: Transaction, network: str, name: str) -> Course:
    """Return a course, or say that there is none such."""
    if not (found := store.courses(tx, [network], [name])):
        hint = did_you_mean(name, [course.name for course in courses_of(tx, [network])])
        raise NotFoundError(f'No course "{name}" in network "{network}".{hint}')
    return _course(found[0])


def list_courses(db: Database, network: str | None = None) -> list[Course]:
    """Return the courses of a network, or of all, by name."""
    return db.read(lambda tx: courses_of(tx, [network] if network else None))


def show_course(db: Database, network: str, name: str) -> Course:
    """Return one course."""
    return db.read(lambda tx: find_course(tx, network, name))


def export_courses(db: Database, network: str) -> dict[str, Any]:
    """Return a network's courses and criteria, as a file would give them."""
    courses, criteria = db.read(lambda tx: (courses_of(tx, [network]), store.criteria(tx, network)))
    documents = [course.spec().document() for course in courses]
    return {
        "network": network,
        **({"criteria": json.loads(criteria)} if criteria else {}),
        "courses": documents,
    }


def delete_course(db: Database, network: str, name: str) -> Course:
    """Delete a course. Plans that were made from it stay."""

    def work(tx: Transaction) -> Course:
        course = find_course(tx, network, name)
        store.delete(tx, network, name)
        tx.record_change("course delete", network, course.spec().document())
        return course

    return db.write(work)


def edit_course(
    db: Database, network: str, name: str, changes: Mapping[str, Any], into: str | None = None
) -> Course:
    """Change a course at paths such as `plan.tasks.flush.duration`. None removes a thing.

    With `into`, the result is a new course, which has no outcome yet, and the old one stays.
    """

    def work(tx: Transaction) -> Course:
        document = find_course(tx, network, name).spec().document()
        if into:
            document |= {"outcome": None, "note": None, "made_from": f'course "{name}"'}
        if edited(document, changes).get("name") != name:
            raise InputError("To rename a course, save it under the new name and delete the old.")
        return _put_one(tx, network, edited(document, changes) | {"name": into or name}, not into)

    return db.write(work)


def save_course(db: Database, network: str, course: Any, replacing: str | None = None) -> Course:
    """Store one course, given as in its file. It overwrites none but the one it is `replacing`."""
    same = isinstance(course, dict) and str(course.get("name")) == replacing
    return db.write(lambda tx: _put_one(tx, network, course, same))


def _put_one(tx: Transaction, network: str, document: dict[str, Any], replace: bool) -> Course:
    library = parse_library({"courses": [document]}, "The edit")
    put(tx, network, library, replace, "The edit")
    return find_course(tx, network, library.courses[0].name)


def keep_course(
    db: Database,
    network: str,
    name: str,
    outcome: float | str,
    into: str | None = None,
    note: str | None = None,
    as_of: datetime | str | None = None,
) -> Course:
    """Keep a course as a new case: with its outcome, and the assessment as its situation."""
    masses = making.masses_in(assess(db, network, as_of))

    def work(tx: Transaction) -> Course:
        document = find_course(tx, network, name).spec().document()
        made = {"outcome": outcome, "note": note, "made_from": f'course "{name}"'}
        return keep(tx, network, document | made, masses, into)

    return db.write(work)


def keep(
    tx: Transaction,
    network: str,
    document: dict[str, Any],
    masses: Mapping[str, tuple[float, float]],
    into: str | None,
) -> Course:
    """Store a new case. Its situation has the hypotheses that the old one had, or else all."""
    statements = {h["id"]: h["statement"] for h in current_structure(tx, network).hypotheses}
    old = {id: each for id, each in document.get("situation", {}).items() if id in masses}
    assumed = [each["hypothesis"] for each in (document.get("plan") or {}).get("assumptions", [])]
    situation = {
        id: {"statement": statements.get(id, id), **old.get(id, {})}
        | {"belief": _cut(masses[id][0]), "disbelief": _cut(masses[id][1])}
        for id in ([*old, *assumed] if old else masses)
        if id in masses
    }
    taken = {each["name"] for each in store.courses(tx, [network])}
    if into in taken:
        raise ConflictError(f'Network "{network}" has a course "{into}". Give another name.')
    names = (document["name"][:190] + f" {n}" * (n > 1) for n in range(1, len(taken) + 2))
    name = into or next(name for name in names if name not in taken)
    return _put_one(tx, network, document | {"name": name, "situation": situation}, False)


def _cut(mass: float) -> float:
    """Round down, so that a belief and a disbelief never add to more than 1."""
    return int(mass * 10_000 + 1e-6) / 10_000
