"""Commands that import graphs and find the patterns in them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from beliefgraph.api.cli.terminal import Json, Limit, Skip, group, perform, say, table, write_file
from beliefgraph.errors import ConflictError, InputError
from beliefgraph.words import counted

if TYPE_CHECKING:
    from beliefgraph.reasoning.patterns.graphs import GraphSummary
    from beliefgraph.reasoning.patterns.results import Classified, Mined, Pattern
    from beliefgraph.schema.database import Database

app = group()
graph_commands = group("Import, list, export and delete graphs to mine.")
pattern_commands = group("Show, draw and use the patterns that `mine` stored.")
app.add_typer(graph_commands, name="graph")
app.add_typer(pattern_commands, name="pattern")

Force = Annotated[bool, typer.Option("--force", help="Overwrite the file.")]
Undirected = Annotated[bool, typer.Option("--undirected", help="Read .g's `e` as undirected.")]
Network = Annotated[str | None, typer.Option("--network", "-n", help="This network's evidence.")]
Unrouted = Annotated[bool, typer.Option("--unrouted", help="Only what fits no hypothesis.")]
Since = Annotated[str | None, typer.Option(metavar="TIME", help="Evidence from this time on.")]
Until = Annotated[str | None, typer.Option(metavar="TIME", help="Evidence before this time.")]
Query = Annotated[str | None, typer.Option(help="Cypher for nodes, relationships or paths.")]
Label = Annotated[str | None, typer.Option(help="The property or attribute that holds labels.")]
Number = int | None
IDS_SHOWN = 5


def _sized(graph: "GraphSummary | Mined") -> str:
    size = f"{counted(graph.vertices, 'vertex', 'vertices')} and {counted(graph.edges, 'edge')}"
    if graph.negatives:
        return f"{size}, in {graph.positives:,} positive and {graph.negatives:,} negative examples"
    return f"{size}, in {graph.positives:,} examples" if graph.positives > 1 else size


@graph_commands.command("import")
def import_(
    file: Path,
    name: Annotated[str | None, typer.Option(help="By default, the file's.")] = None,
    negatives: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A file of negative examples.")
    ] = None,
    undirected: Undirected = False,
    label: Label = None,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite another graph.")] = False,
    json: Json = False,
) -> None:
    """Store a graph from SUBDUE's .g or JSON, gSpan's format or GraphML."""
    from beliefgraph.reasoning.patterns.graphs import import_graph

    given = file.stem if name is None else name
    perform(
        json,
        lambda db: import_graph(db, file, given, negatives, undirected, label, replace),
        lambda graph: say(f'Graph "{graph.name}" has {_sized(graph)}.'),
    )


@graph_commands.command("list")
def list_graphs(json: Json = False) -> None:
    """List the imported graphs."""
    from beliefgraph.reasoning.patterns import graphs

    perform(
        json,
        graphs.list_graphs,
        lambda found: table(
            ["graph", "vertices", "edges", "positive", "negative"],
            ((g.name, g.vertices, g.edges, g.positives, g.negatives) for g in found),
        ),
    )


def _written(file: Path, text: str, force: bool) -> dict[str, str]:
    write_file(file, text, force)
    return {"file": str(file)}


def _say_written(written: dict[str, str]) -> None:
    say(f"Wrote {written['file']}.")


@graph_commands.command()
def export(name: str, file: Path, force: Force = False, json: Json = False) -> None:
    """Write an imported graph as .g."""
    from beliefgraph.reasoning.patterns.graphs import export_graph

    perform(json, lambda db: _written(file, export_graph(db, name), force), _say_written)


@graph_commands.command("delete")
def delete_graph(name: str, json: Json = False) -> None:
    """Delete an imported graph, and the patterns found in it."""
    from beliefgraph.reasoning.patterns import graphs

    perform(json, lambda db: graphs.delete_graph(db, name), lambda _: say(f'Deleted "{name}".'))


@app.command()
def mine(
    context: typer.Context,
    graph: Annotated[str | None, typer.Argument(help="Without one, evidence is mined.")] = None,
    network: Network = None,
    unrouted: Unrouted = False,
    since: Since = None,
    until: Until = None,
    positive: Annotated[
        str | None, typer.Option(metavar="HYPOTHESIS", help="Learn what marks its evidence out.")
    ] = None,
    query: Query = None,
    negative_query: Annotated[
        str | None, typer.Option(help="Negative examples. Each row of both queries is then one.")
    ] = None,
    label: Label = None,
    generalise: Annotated[
        bool | None, typer.Option(help="Widen labels through the ontologies. Evidence does.")
    ] = None,
    eval: Annotated[
        str | None, typer.Option(help="mdl (1), size (2), setcover (3), separation or surprise.")
    ] = None,
    beam: Annotated[Number, typer.Option(help="Patterns kept at each size: 4.")] = None,
    limit: Annotated[Number, typer.Option(help="Patterns to extend: half the edges.")] = None,
    minsize: Annotated[int, typer.Option(help="The fewest vertices in a pattern.")] = 1,
    maxsize: Annotated[Number, typer.Option(help="The most vertices in a pattern.")] = None,
    nsubs: Annotated[int, typer.Option(help="Patterns to report from each iteration.")] = 3,
    iterations: Annotated[Number, typer.Option(help="0 goes on until nothing is gained.")] = None,
    overlap: Annotated[bool, typer.Option("--overlap", help="Let instances overlap.")] = False,
    prune: Annotated[bool, typer.Option("--prune", help="Drop what loses value.")] = False,
    threshold: Annotated[float, typer.Option(help="Edits allowed, as a share of the size.")] = 0,
    seconds: Annotated[float | None, typer.Option(help="Return the best found by then.")] = None,
    ps: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Patterns to compress with first.")
    ] = None,
    undirected: Undirected = False,
    name: Annotated[str | None, typer.Option(help="Store the result under this name.")] = None,
    save: Annotated[bool, typer.Option(help="Store the patterns.")] = True,
    compress: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the compressed graph as .g.")
    ] = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Find the patterns in an imported graph, in evidence, or in what a query returns."""
    from beliefgraph.formats.text import read_text
    from beliefgraph.reasoning.patterns import mining
    from beliefgraph.reasoning.patterns.options import Options
    from beliefgraph.reasoning.patterns.selection import Selection

    if compress and compress.exists() and not force:
        raise ConflictError(f"{compress} exists. Give --force to overwrite it.")
    if undirected and not ps:
        raise InputError("--undirected applies to --ps. For the graph, give it to `graph import`.")

    def among(fields: Any) -> dict[str, Any]:
        return {key: value for key, value in context.params.items() if key in fields}

    def operation(db: "Database") -> "Mined":
        mined = mining.mine(
            db,
            among(Selection.model_fields),
            among(Options.model_fields),
            name=name,
            given=read_text(ps, str(ps)) if ps else None,
            given_name=str(ps),
            undirected=undirected,
            compressed=bool(compress),
            save=save,
        )
        if compress:
            write_file(compress, mined.compressed or "", force)
        return mined.model_copy(update={"compressed": None})

    perform(json, operation, _show_mined)


def _show_mined(mined: "Mined") -> None:
    stepwise = mined.options.iterations != 1
    shown = [p for p in (*mined.given, *mined.patterns) if p.name or not stepwise]
    for pattern in shown:
        _show_pattern(pattern, stepwise or not pattern.iteration)
        say("")
    searched = _sized(mined)
    if mined.selection.kind == "evidence":
        searched = f"{counted(mined.positives + mined.negatives, 'piece')} of evidence with answers"
    say(
        f"{'' if mined.patterns else 'No pattern was found. '}Searched {searched}"
        f" by {mined.options.eval}, in {mined.search_seconds:.2f} s."
        + " The time ran out, so these are the best so far."
        * (not mined.complete)
    )


def _show_pattern(pattern: "Pattern", named: bool = False) -> None:
    say(f"{pattern.id}{f' ({pattern.name})' if named else ''}: {pattern.description}")
    gain = f"Saves {pattern.bits:,.0f} bits" if pattern.bits > 0 else "Saves no bits"
    within = f" Contains {', '.join(pattern.contains)}." if pattern.contains else ""
    gone = f" {pattern.withdrawn:,} of those no longer count." if pattern.withdrawn else ""
    say(f"  {gain}; value {pattern.value:.5f}.{within}{gone}")


@pattern_commands.command("list")
def list_patterns(
    mining: Annotated[str | None, typer.Argument(help="Without one, the minings.")] = None,
    json: Json = False,
) -> None:
    """List the stored minings, or the patterns of one."""
    from beliefgraph.reasoning.patterns.kept import list_minings, show_mining

    if mining is not None:
        perform(json, lambda db: show_mining(db, mining), _show_mined)
        return
    perform(
        json,
        list_minings,
        lambda found: table(
            ["mining", "of", "measure", "patterns", "when", "by"],
            ((m.name, m.kind, m.measure, m.patterns, f"{m.at:%Y-%m-%d}", m.by) for m in found),
        ),
    )


@pattern_commands.command()
def show(id: str, json: Json = False) -> None:
    """Show one pattern, some of its instances, and the Cypher that finds it."""
    from beliefgraph.reasoning.patterns.kept import show_pattern

    def whole(pattern: "Pattern") -> None:
        _show_pattern(pattern)
        for instance in pattern.instances[:IDS_SHOWN]:
            say("  - " + ", ".join(instance.ids or map(str, instance.vertices)))
        say("", pattern.cypher)

    perform(json, lambda db: show_pattern(db, id), whole)


@pattern_commands.command()
def instances(id: str, limit: Limit = 20, skip: Skip = 0, json: Json = False) -> None:
    """List a pattern's instances, a page at a time."""
    from beliefgraph.reasoning.patterns.gallery import list_instances

    perform(
        json,
        lambda db: list_instances(db, id, limit, skip),
        lambda found: table(
            ["instance", "example", "members"],
            (
                (
                    each.number,
                    "positive" if each.positive else "negative",
                    [m.text or f"{m.id} (gone)" for m in each.members] or each.vertices,
                )
                for each in found
            ),
        ),
    )


@pattern_commands.command()
def draw(id: str, file: Path, force: Force = False, json: Json = False) -> None:
    """Draw a pattern, as .svg or .dot by the file's ending."""
    from beliefgraph.reasoning.patterns.kept import draw_pattern

    format = file.suffix[1:].lower()
    perform(json, lambda db: _written(file, draw_pattern(db, id, format), force), _say_written)


@pattern_commands.command()
def lattice(mining: str, file: Path, force: Force = False, json: Json = False) -> None:
    """Draw how a mining's patterns contain one another, as .svg or .dot."""
    from beliefgraph.reasoning.patterns.kept import draw_lattice

    format = file.suffix[1:].lower()
    perform(json, lambda db: _written(file, draw_lattice(db, mining, format), force), _say_written)


@pattern_commands.command()
def classify(
    model: Annotated[str, typer.Argument(help="A mining that had negative examples.")],
    file: Annotated[Path | None, typer.Argument(help="A graph's file.")] = None,
    graph: Annotated[str | None, typer.Option(help="An imported graph.")] = None,
    network: Network = None,
    unrouted: Unrouted = False,
    since: Since = None,
    until: Until = None,
    query: Query = None,
    label: Label = None,
    undirected: Undirected = False,
    json: Json = False,
) -> None:
    """Say which new examples are positive. Stores nothing."""
    from beliefgraph.reasoning.patterns import mining

    selection = {"graph": graph, "network": network, "unrouted": unrouted, "query": query}
    selection |= {"since": since, "until": until, "label": label}
    if bool(file) == any(selection.values()):
        raise InputError("Give either a file, or a graph, a network, times or a query.")

    def listed(found: "list[Classified]") -> None:
        say(f"{sum(each.positive for each in found):,} of {len(found):,} are positive.")
        words = {True: "positive", False: "negative"}
        table(
            ["example", "class", "confidence", "pattern"],
            ((c.id or c.example, words[c.positive], c.confidence, c.pattern) for c in found),
        )

    perform(json, lambda db: mining.classify(db, model, file or selection, undirected), listed)


@pattern_commands.command("delete")
def delete_mining(mining: str, json: Json = False) -> None:
    """Delete a mining and its patterns."""
    from beliefgraph.reasoning.patterns.kept import delete_mining as delete

    perform(json, lambda db: delete(db, mining), lambda _: say(f'Deleted "{mining}".'))
