"""Changes to an ontology: making one, and looking back over them."""

from collections import Counter
from collections.abc import Callable, Sequence

from pydantic import BaseModel, Field

from beliefgraph.errors import ConflictError, InputError, NotFoundError
from beliefgraph.ontology import store
from beliefgraph.ontology.commit import Committed, Note, commit
from beliefgraph.ontology.linking import relink
from beliefgraph.ontology.manchester.render import render
from beliefgraph.ontology.statements import Delta, difference, owner_of, triples_of
from beliefgraph.ontology.store import Version
from beliefgraph.ontology.vocabulary import RDF
from beliefgraph.ontology.workspace import Workspace
from beliefgraph.schema.database import Database
from beliefgraph.schema.transaction import Transaction

LISTED = 200
"""A change lists this many statements on each side. `diff` lists any number."""


class Change(BaseModel):
    """The difference between two versions, as axioms."""

    ontology: str
    version: int
    changed: bool
    added: list[str]
    removed: list[str]
    statements_added: int = Field(description="All of them, where the list is cut short")
    statements_removed: int
    warnings: list[str] = []


def as_change(tx: Transaction, done: Committed, listed: bool = True) -> Change:
    """Describe a change that has been committed."""
    change = _described(Workspace(tx, done.ontology.name), done.delta, LISTED * listed)
    change.version = done.ontology.version
    return change


def _described(space: Workspace, delta: Delta, limit: int) -> Change:
    space.load(map(owner_of, delta.removed[: 10 * limit]))
    added = render(space, delta.added[:limit])
    # What was removed is written with the labels that it had.
    for statement in delta.removed[: 10 * limit]:
        space.add(statement)
    removed = render(space, delta.removed[:limit])
    rewritten = set(added) & set(removed)
    return Change(
        ontology=space.ontology.name,
        version=space.ontology.version,
        changed=bool(delta.added or delta.removed),
        added=[axiom for axiom in added if axiom not in rewritten],
        removed=[axiom for axiom in removed if axiom not in rewritten],
        statements_added=len(delta.added),
        statements_removed=len(delta.removed),
    )


def change_ontology(
    db: Database, name: str, edit: Callable[[Workspace], Note], base: int | None = None
) -> Change:
    """Edit in one transaction. With `base`, refuse if a touched term has changed since then."""

    def work(tx: Transaction) -> tuple[Change, Committed]:
        space = Workspace(tx, name)
        if base is not None:
            _check_version(space, base)
        try:
            note = edit(space)
        except NotFoundError as error:
            if base is None or base == space.ontology.version:
                raise
            since = f"It has changed since version {base}: see `ontology diff`."
            raise ConflictError(*error.problems, since) from error
        if base is not None:
            _refuse_conflict(space, base)
        # Described first: a search of the index costs more once the transaction has written.
        old, new = dict(space.old), {owner: list(some) for owner, some in space.new.items()}
        change = _described(space, difference(old, new), LISTED)
        done = commit(tx, space.ontology, old, new, note)
        change.version = done.ontology.version
        return change, done

    change, done = db.write(work)
    if done.renamed:
        relink(db, done.renamed)
    return change


def history(db: Database, name: str, limit: int = 50) -> list[Version]:
    """Return the changes to an ontology, newest first."""
    return db.read(lambda tx: store.versions(tx, store.require(tx, name).name, limit))


def diff(
    db: Database, name: str, since: int | None = None, until: int | None = None, limit: int = 10_000
) -> Change:
    """Return what changed between two versions. By default, that is the last change."""

    def work(tx: Transaction) -> Change:
        space = Workspace(tx, name)
        last = space.ontology.version if until is None else _check_version(space, until)
        first = max(last - 1, 1) if since is None else _check_version(space, since)
        net: Counter[str] = Counter()
        for _, _, delta in store.deltas(tx, name, min(first, last), max(first, last)):
            net.update(delta.added)
            net.subtract(delta.removed)
        sides = [sorted((+net).elements()), sorted((-net).elements())]
        change = _described(space, Delta(*(sides if first <= last else sides[::-1])), limit)
        change.version = last
        return change

    return db.read(work)


def undo(db: Database, name: str, version: int | None = None) -> Change:
    """Take back one change, as a new version. By default, the latest that is not yet undone."""

    def edit(space: Workspace) -> Note:
        standing = _standing(store.versions(space.tx, name, space.ontology.version))
        number = version
        if number is None:
            number = next((v.version for v in standing if not v.undoes), 1)
        if _check_version(space, number) == 1:
            raise InputError(
                f'Version 1 of "{name}" cannot be undone. Delete the ontology instead.'
            )
        if number not in {v.version for v in standing}:
            raise ConflictError(f"Version {number} has been undone already.")
        (_, _, delta), *later = store.deltas(space.tx, name, number - 1, space.ontology.version)
        space.load(map(owner_of, delta.added + delta.removed))
        _refuse_if_built_on(
            space, number, delta, later, {v.version for v in standing if not v.undoes}
        )
        for statement in delta.added:
            space.remove(statement)
        for statement in delta.removed:
            space.add(statement, again="\n" in statement)
        return Note("undo", f"Undo version {number}", number)

    return change_ontology(db, name, edit)


def _standing(versions: Sequence[Version]) -> list[Version]:
    undone: set[int | None] = set()
    standing = []
    for each in versions:
        if each.version not in undone:
            standing.append(each)
            undone.add(each.undoes)
    return standing


def _refuse_if_built_on(
    space: Workspace,
    number: int,
    delta: Delta,
    later: list[tuple[int, str, Delta]],
    standing: set[int],
) -> None:
    """A later change builds on one if it took back a part, or uses a term that it brought."""
    added, removed = set(delta.added), set(delta.removed)
    vanishing = (
        {
            owner
            for owner in set(map(owner_of, added))
            if space.term(owner).kinds
            and not any(s.startswith(f"{owner} {RDF.type} ") for s in set(space.own(owner)) - added)
            and any(
                s.startswith(f"{owner} {RDF.type} ") for s in added.intersection(space.own(owner))
            )
        }
        if later
        else set()
    )
    for version, author, other in reversed(later):
        uses = any(n in vanishing for s in other.added for t in triples_of(s) for n in t)
        if version in standing and (
            uses or added & set(other.removed) or removed & set(other.added)
        ):
            raise ConflictError(
                f"Version {version}, by {author}, builds on version {number}. Undo it first."
            )


def _check_version(space: Workspace, version: int) -> int:
    if not 1 <= version <= space.ontology.version:
        raise NotFoundError(
            f'"{space.ontology.name}" has the versions 1 to {space.ontology.version},'
            f" not {version}."
        )
    return version


def _refuse_conflict(space: Workspace, base: int) -> None:
    mine = {owner for owner in space.new if space.new[owner] != space.old[owner]}
    for version, author, delta in store.deltas(
        space.tx, space.ontology.name, base, space.ontology.version
    ):
        theirs = Delta(*([s for s in side if owner_of(s) in mine] for side in delta))
        if theirs.added or theirs.removed:
            told = _described(space, theirs, 5)
            raise ConflictError(
                f"{author} changed the same term in version {version}, after your version {base}."
                " Nothing was changed. Their change:",
                *(f"  - {axiom}" for axiom in told.removed),
                *(f"  + {axiom}" for axiom in told.added),
            )
