"""Commands for networks, their hypotheses and their links."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from beliefgraph.api.cli import together
from beliefgraph.api.cli.beliefs import AsOf
from beliefgraph.api.cli.terminal import (
    Json,
    NetworkName,
    group,
    json_text,
    perform,
    say,
    table,
    warn,
    write_file,
)
from beliefgraph.errors import InputError
from beliefgraph.words import counted

if TYPE_CHECKING:
    from beliefgraph.reasoning.belief.networks.operations import NetworkDetails
    from beliefgraph.reasoning.belief.networks.versions import NetworkSaved
    from beliefgraph.schema.database import Database

app = group()
networks = group("Load, show, combine, import, export and delete networks.")
hypotheses = group("Add, change and remove a network's hypotheses.")
links = group("Add, change and remove a network's links.")
app.add_typer(networks, name="network")
networks.add_typer(together.app)
app.add_typer(hypotheses, name="hypothesis")
app.add_typer(links, name="link")

_WRITTEN = ("yaml", "yml", "json")
_DRAWN = ("svg", "dot", "gv", "graphml", "png", "pdf")
"""The last two only get a message, rather than YAML under their name."""

Indicator = Annotated[str, typer.Argument(metavar="FROM")]
Target = Annotated[str, typer.Argument(metavar="TO")]


@networks.command()
def load(
    file: Path,
    force: Annotated[
        bool, typer.Option("--force", help="Even if it undoes changes made in the store.")
    ] = False,
    json: Json = False,
) -> None:
    """Create or update a network from a YAML or JSON file."""
    from beliefgraph.ingest.reading.edits import load_network

    perform(json, lambda db: load_network(db, file, force), _show_saved)


@networks.command("list")
def list_(json: Json = False) -> None:
    """List the networks."""
    from beliefgraph.reasoning.belief.networks.operations import list_networks

    perform(
        json,
        list_networks,
        lambda found: table(
            [
                "network",
                "version",
                "hypotheses",
                "links",
                "reports",
                "changed",
                "by",
                "description",
            ],
            (
                (
                    n.name,
                    n.version,
                    n.hypotheses,
                    n.links,
                    n.reports,
                    f"{n.changed_at:%Y-%m-%d}",
                    n.changed_by,
                    n.description,
                )
                for n in found
            ),
            "No networks yet. Try `beliefgraph demo`, or `beliefgraph network load FILE`.",
        ),
    )


@networks.command()
def show(network: NetworkName, json: Json = False) -> None:
    """Show a network's hypotheses, links and versions."""
    from beliefgraph.reasoning.belief.networks.operations import show_network

    perform(json, lambda db: show_network(db, network), _show_details)


@networks.command()
def export(
    network: NetworkName,
    file: Annotated[
        Path | None, typer.Argument(help="YAML, unless it ends in .json, .svg, .dot or .graphml.")
    ] = None,
    format: Annotated[str | None, typer.Option(help="By default, the file's ending.")] = None,
    layout: Annotated[
        str | None, typer.Option(help="Of a drawing: layered, radial, circular or spring.")
    ] = None,
    hypothesis: Annotated[str | None, typer.Option(help="Draw only it and its indicators.")] = None,
    as_of: AsOf = None,
    version: Annotated[
        int | None, typer.Option(min=1, max=10**9, help="An earlier version.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Overwrite the file.")] = False,
    json: Json = False,
) -> None:
    """Write a network to a file, or print it. A drawing shows its beliefs too."""
    from beliefgraph.formats.structured import dump_yaml
    from beliefgraph.reasoning.belief.networks.operations import export_network

    kind = (format or (file.suffix if file else "")).lower().lstrip(".")
    if kind in _DRAWN or (format and kind not in _WRITTEN) or layout or hypothesis or as_of:
        if version:
            raise InputError("Only the current version is drawn, since it shows the beliefs.")
        _draw(network, file, kind or "dot", layout or "layered", hypothesis, as_of, force, json)
        return

    def operation(db: "Database") -> dict[str, Any]:
        document = export_network(db, network, version).document()
        if file:
            write_file(file, written(document), force)
        return document

    def written(document: dict[str, Any]) -> str:
        return json_text(document) + "\n" if kind == "json" else dump_yaml(document)

    perform(json, operation, lambda d: say(f"Wrote {file}." if file else written(d).rstrip()))


def _draw(
    network: str,
    file: Path | None,
    format: str,
    layout: str,
    hypothesis: str | None,
    as_of: str | None,
    force: bool,
    json: bool,
) -> None:
    from beliefgraph.reasoning.belief.together import diagrams

    def operation(db: "Database") -> diagrams.Drawing:
        drawing = diagrams.draw(db, network, format, layout, hypothesis, as_of)
        if file:
            write_file(file, drawing.text, force)
        return drawing

    perform(json, operation, lambda d: say(f"Wrote {file}." if file else d.text.rstrip()))


@networks.command()
def delete(
    network: NetworkName,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Even if it holds evidence.")] = False,
    json: Json = False,
) -> None:
    """Delete a network for good, with the evidence that no other network holds."""
    from beliefgraph.ingest.records.removal import delete_network

    perform(
        json,
        lambda db: delete_network(db, network, yes),
        lambda gone: say(
            f'Deleted "{gone.name}", with {counted(gone.reports, "report")} and'
            f" {counted(gone.evidence, 'piece')} of evidence."
        ),
    )


@hypotheses.command("set")
def set_hypothesis(
    network: NetworkName,
    id: str,
    statement: Annotated[str | None, typer.Option(help="What may be true, as a sentence.")] = None,
    example: Annotated[
        list[str] | None, typer.Option(help="A report in favour. Repeat it for more.")
    ] = None,
    concept: Annotated[
        list[str] | None, typer.Option(help="An ontology label or IRI. Repeat it for more.")
    ] = None,
    half_life: Annotated[str | None, typer.Option(help='Such as 14d; "" for none.')] = None,
    period: Annotated[str | None, typer.Option(help='Such as 2024-03; "" for none.')] = None,
    combine: Annotated[str | None, typer.Option(help="fuse, all or any.")] = None,
    frame: Annotated[
        str | None, typer.Option(help='The frame that it competes in; "" for none.')
    ] = None,
    among: Annotated[
        list[str] | None, typer.Option(help="A frame's member that makes it true.")
    ] = None,
    expected_by: Annotated[
        str | None, typer.Option(help='When it should have been seen; "" for never.')
    ] = None,
    if_unseen: Annotated[
        str | None, typer.Option(help="The disbelief of silence after that.")
    ] = None,
    json: Json = False,
) -> None:
    """Add a hypothesis or change one, and route the stored evidence again."""
    from beliefgraph.ingest.reading import edits

    given = {
        "statement": statement,
        "examples": example,
        "concepts": concept,
        "half_life": half_life,
        "period": period,
        "combine": combine,
        "frame": frame,
        "among": among,
        "expected_by": expected_by,
        "if_unseen": if_unseen,
    }
    fields = {name: value or None for name, value in given.items() if value is not None}
    perform(json, lambda db: edits.set_hypothesis(db, network, id, **fields), _show_saved)


@hypotheses.command("remove")
def remove_hypothesis(network: NetworkName, id: str, json: Json = False) -> None:
    """Remove a hypothesis and its links. Its evidence is kept."""
    from beliefgraph.ingest.reading import edits

    perform(json, lambda db: edits.remove_hypothesis(db, network, id), _show_saved)


@links.command("set")
def set_link(
    network: NetworkName,
    source: Indicator,
    target: Target,
    weight: Annotated[
        float | None, typer.Option(help="From -1 to 1; 0.8 if nothing is given.")
    ] = None,
    if_true: Annotated[float | None, typer.Option(help="Its weight when FROM is true.")] = None,
    if_false: Annotated[float | None, typer.Option(help="Its weight when FROM is false.")] = None,
    json: Json = False,
) -> None:
    """Add a link, or replace the one that is there."""
    from beliefgraph.reasoning.belief.networks import operations

    perform(
        json,
        lambda db: operations.set_link(db, network, source, target, weight, if_true, if_false),
        _show_saved,
    )


@links.command("remove")
def remove_link(
    network: NetworkName, source: Indicator, target: Target, json: Json = False
) -> None:
    """Remove a link."""
    from beliefgraph.reasoning.belief.networks import operations

    perform(json, lambda db: operations.remove_link(db, network, source, target), _show_saved)


@links.command("lock")
def lock_link(network: NetworkName, source: Indicator, target: Target, json: Json = False) -> None:
    """Keep `override` and `fit` from changing a link."""
    from beliefgraph.reasoning.belief.networks import operations

    perform(json, lambda db: operations.lock_link(db, network, source, target), _show_saved)


@links.command("unlock")
def unlock_link(
    network: NetworkName, source: Indicator, target: Target, json: Json = False
) -> None:
    """Let `override` and `fit` change a link again."""
    from beliefgraph.reasoning.belief.networks import operations

    perform(json, lambda db: operations.lock_link(db, network, source, target, False), _show_saved)


def _show_saved(saved: "NetworkSaved") -> None:
    outcome = "created" if saved.created else "updated" if saved.changes else "unchanged"
    size = counted(saved.hypotheses, "hypothesis", "hypotheses")
    size += f" and {counted(saved.links, 'link')}"
    say(f'Network "{saved.name}" {outcome}: version {saved.version}, with {size}.')
    say(*(f"  {change}" for change in saved.changes))
    warn(*saved.warnings)


def _show_details(network: "NetworkDetails") -> None:
    say(f"{network.name}, version {network.version}. {network.description or ''}", "")
    table(
        ["hypothesis", "combine", "half-life", "period", "frame", "statement"],
        (
            (h.id, h.combine, h.half_life, h.period, h.frame or h.among, h.statement)
            for h in network.hypotheses
        ),
        "No hypotheses.",
    )
    say("")
    table(
        ["from", "to", "if true", "if false", ""],
        ((k.source, k.target, k.if_true, k.if_false, "locked" * k.locked) for k in network.links),
        "No links.",
    )
    for id, evidence in network.retired.items():
        say(f'Removed hypothesis "{id}" keeps {counted(evidence, "piece")} of evidence.')
    say("")
    table(
        ["version", "time", "by", "changes", "reason"],
        (
            (v.version, f"{v.time:%Y-%m-%d %H:%M}", v.author, "\n".join(v.changes), v.reason)
            for v in network.history
        ),
    )
