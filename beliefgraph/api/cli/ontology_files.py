"""Commands that bring ontologies in and out, look through them, and put them to work."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from beliefgraph.api.cli.terminal import Json, Limit, Skip, group, perform, say, table, warn
from beliefgraph.words import counted

if TYPE_CHECKING:
    from beliefgraph.api.ontology import Ontologies
    from beliefgraph.ontology.browse import Branch, Distance, Shown, Usages
    from beliefgraph.ontology.exchange import Imported
    from beliefgraph.ontology.exporting import Exported
    from beliefgraph.ontology.history import Change
    from beliefgraph.ontology.linking import Linked
    from beliefgraph.ontology.reasoner import Named

T = TypeVar("T")

commands = group()

Name = Annotated[str, typer.Argument(metavar="ONTOLOGY")]
Term = Annotated[str, typer.Argument(help="A label, a prefixed name or an IRI.")]


def act(as_json: bool, operation: "Callable[[Ontologies], T]", show: Callable[[T], None]) -> T:
    """Run an ontology operation, and print its result and its warnings."""
    from beliefgraph.api.ontology import Ontologies

    result = perform(as_json, lambda db: operation(Ontologies(db)), show)
    warn(*getattr(result, "warnings", ()))
    return result


def show_change(change: "Change") -> None:
    """Print the axioms that went and came."""
    if not change.changed:
        say(f'No change: "{change.ontology}" is at version {change.version}.')
        return
    say(
        f'"{change.ontology}", version {change.version}:'
        f" {counted(change.statements_added, 'statement')}"
        f" added, {change.statements_removed:,} removed."
    )
    say(*(f"- {axiom}" for axiom in change.removed), *(f"+ {axiom}" for axiom in change.added))


def show_terms(title: str, terms: "Sequence[Named]") -> None:
    """Print some terms on one line, if there are any."""
    if terms:
        say(f"{title}: {', '.join(term.label for term in terms)}")


@commands.command("import")
def import_file(
    file: Path,
    name: Annotated[str | None, typer.Option(help="By default, the file's.")] = None,
    imports: Annotated[
        list[Path] | None,
        typer.Option("--imports", "--catalog", help="A catalog file or a folder for owl:imports."),
    ] = None,
    json: Json = False,
) -> None:
    """Store a file. A new version replaces the old, and the difference is shown."""

    def show(done: "Imported") -> None:
        say(f'"{done.ontology}" holds {counted(done.triples, "triple")}, read as {done.syntax}.')
        say(*(f'Its import is stored as "{other}".' for other in done.also_imported))
        if done.version > 1 or not done.changed:
            show_change(done)

    act(json, lambda o: o.import_file(file, name, imports or ()), show)


@commands.command()
def export(
    name: Name,
    file: Annotated[Path, typer.Argument(help="Its ending gives the syntax. - is stdout.")],
    syntax: Annotated[str | None, typer.Option(help="In place of the ending.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Overwrite the file.")] = False,
    json: Json = False,
) -> None:
    """Write an ontology: .owl, .rdf, .ttl, .nt, .jsonld, .owx, .ofn, .omn or .obo."""

    def show(done: "Exported") -> None:
        say(f'Wrote version {done.version} of "{name}" to {file}, as {done.syntax}.')

    def pipe(done: "Exported") -> None:
        sys.stdout.buffer.write(done.text.encode())

    if str(file) == "-":
        act(json, lambda o: o.export(name, syntax or "turtle"), pipe)
    else:
        act(json, lambda o: o.export_file(name, file, syntax, force), show)


@commands.command()
def create(
    name: Name,
    iri: Annotated[str | None, typer.Option(help="New terms get their IRIs under it.")] = None,
    json: Json = False,
) -> None:
    """Start an empty ontology."""
    act(json, lambda o: o.create(name, iri), lambda made: say(f'Created "{name}": {made.iri}'))


@commands.command()
def incidents(name: str = "incidents", json: Json = False) -> None:
    """Store the incident ontology that comes with beliefgraph, to use and to edit."""
    act(
        json,
        lambda o: o.import_incidents(name),
        lambda done: say(f'"{name}" holds {done.triples:,} triples.'),
    )


@commands.command("list")
def list_ontologies(json: Json = False) -> None:
    """List the ontologies."""
    inferred = {None: "none", True: "stale", False: "up to date"}
    act(
        json,
        lambda o: o.list(),
        lambda found: table(
            ["name", "version", "triples", "inferences", "IRI"],
            ([o.name, o.version, o.triples, inferred[o.stale], o.iri] for o in found),
            "No ontologies. Add one with `ontology import FILE`.",
        ),
    )


@commands.command()
def search(
    name: Name,
    text: str,
    kind: Annotated[str | None, typer.Option(help="Such as class or individual.")] = None,
    limit: Limit = 20,
    json: Json = False,
) -> None:
    """Find terms by label, synonym, code or definition."""
    wanted: Any = kind
    act(
        json,
        lambda o: o.search(name, text, wanted, limit),
        lambda found: table(["label", "kind", "IRI"], ([t.label, t.kinds, t.iri] for t in found)),
    )


@commands.command()
def show(name: Name, term: Term, json: Json = False) -> None:
    """Show a term's axioms, and what lies above and below it."""

    def shown(found: "Shown") -> None:
        say(f"{found.label} <{found.iri}>, at version {found.version}")
        say(*(f"  {axiom}" for axiom in found.axioms))
        for other, axioms in found.imported.items():
            say(f'From "{other}":', *(f"  {axiom}" for axiom in axioms))
        stale = " (stale)" if found.stale else ""
        show_terms("Parents", found.parents)
        show_terms("Children", found.children)
        show_terms("Instances", found.instances)
        show_terms(f"Inferred parents{stale}", found.inferred_parents)
        show_terms(f"Inferred children{stale}", found.inferred_children)

    act(json, lambda o: o.show(name, term), shown)


@commands.command()
def usages(name: Name, term: Term, limit: Limit = 1000, json: Json = False) -> None:
    """List the axioms of other terms that use one."""

    def shown(found: "Usages") -> None:
        say(f"{found.label} is used in {counted(found.count, 'statement')}.")
        say(*(f"  {axiom}" for axiom in found.axioms))

    act(json, lambda o: o.usages(name, term, limit), shown)


@commands.command()
def tree(
    name: Name,
    top: Annotated[str | None, typer.Argument(help="Start from this concept.")] = None,
    depth: Annotated[int, typer.Option(min=0)] = 3,
    inferred: Annotated[bool, typer.Option("--inferred", help="As the reasoner has it.")] = False,
    json: Json = False,
) -> None:
    """Show the hierarchy."""

    def shown(branches: "list[Branch]") -> None:
        say(
            *(
                f"{'  ' * b.depth}{b.label}{f' ({b.children})' if b.children else ''}"
                for b in branches
            )
        )

    act(json, lambda o: o.tree(name, top, depth, inferred), shown)


@commands.command()
def branch(
    name: Name,
    parent: Annotated[str | None, typer.Argument(help="Without one, the topmost.")] = None,
    inferred: Annotated[bool, typer.Option("--inferred", help="As the reasoner had it.")] = False,
    limit: Limit = 50,
    skip: Skip = 0,
    json: Json = False,
) -> None:
    """List the concepts directly under one, a page at a time."""
    act(
        json,
        lambda o: o.branch(name, parent, inferred, limit, skip),
        lambda level: table(["label", "IRI"], ([c.label, c.iri] for c in level.concepts)),
    )


@commands.command()
def terms(
    name: Name,
    text: Annotated[str, typer.Argument(help="Part of a label, a synonym or a code.")] = "",
    kind: Annotated[str | None, typer.Option(help="Such as object-property.")] = None,
    limit: Limit = 50,
    skip: Skip = 0,
    json: Json = False,
) -> None:
    """List the terms of a kind, or by part of a name, a page at a time."""
    wanted: Any = kind
    act(
        json,
        lambda o: o.terms(name, text, wanted, limit, skip),
        lambda found: table(["label", "kind", "IRI"], ([t.label, t.kinds, t.iri] for t in found)),
    )


@commands.command()
def complete(name: Name, text: str, limit: Limit = 8, json: Json = False) -> None:
    """List the keywords and terms that could finish the last word of an axiom."""
    act(
        json,
        lambda o: o.complete(name, text, None, limit),
        lambda found: say(*(text[: found.start] + option.text for option in found.options)),
    )


@commands.command()
def distance(
    first: Term,
    second: Term,
    ontology: Annotated[
        list[str] | None, typer.Option("--ontology", "-o", help="By default, all.")
    ] = None,
    json: Json = False,
) -> None:
    """Measure how far apart two concepts are: shortest path, Wu-Palmer and Lin."""

    def shown(found: "Distance") -> None:
        if not found.meeting or found.steps is None:
            say("They have no shared ancestor.")
            return
        say(found.written)
        say(
            f"{counted(found.steps, 'step')}."
            f" Distance by Wu-Palmer {found.wu_palmer:.3f}, by Lin {found.lin:.3f}."
        )

    act(json, lambda o: o.distance(first, second, ontology or ()), shown)


def _show_links(linked: "Linked") -> None:
    ways = ", ".join(f"{count:,} by {way}" for way, count in sorted(linked.by.items()))
    say(f"{counted(linked.entities, 'entity', 'entities')} linked{ways and f': {ways}'}.")
    table(
        ["entity", "concept", "by", "score"],
        ([k.entity, k.label, k.by, k.score] for k in linked.links),
        "",
    )


@commands.command()
def link(
    name: Name,
    meaning: Annotated[bool, typer.Option(help="Also link by meaning, from now on.")] = True,
    limit: Limit = 100,
    json: Json = False,
) -> None:
    """Link entities to concepts by meaning. Labels and synonyms link without being asked."""
    act(json, lambda o: o.link(name, meaning, limit), _show_links)


@commands.command()
def links(name: Name, limit: Limit = 100, json: Json = False) -> None:
    """List the entities that are linked to an ontology's concepts."""
    act(json, lambda o: o.links(name, limit), _show_links)
