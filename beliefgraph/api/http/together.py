"""Routes that put networks together, and exchange them with other tools."""

from fastapi import Response

from beliefgraph.api.http.access import FILE_BODY, AsReader, AsWriter, Upload, guarded_router
from beliefgraph.api.http.networks import AsOf
from beliefgraph.formats.layouts import Layout
from beliefgraph.ingest import together
from beliefgraph.reasoning.belief.together import diagrams, importing
from beliefgraph.reasoning.belief.together.algebra import Operation
from beliefgraph.reasoning.belief.together.combining import Combination, Side

router = guarded_router("Networks together")

_MEDIA = {"svg": "image/svg+xml", "dot": "text/vnd.graphviz", "graphml": "application/xml"}


@router.get("/combinations/{operation}")
def preview_combination(
    db: AsReader, operation: Operation, first: str, second: str, prefer: Side = "first"
) -> Combination:
    """Show the union, intersection or difference of two networks, and where they disagree."""
    return together.combine_networks(db, operation, first, second, None, prefer)


@router.post("/combinations/{operation}")
def combine(
    db: AsWriter, operation: Operation, first: str, second: str, into: str, prefer: Side = "first"
) -> Combination:
    """Store it as a new network. Evidence that both hold counts once."""
    return together.combine_networks(db, operation, first, second, into, prefer)


@router.get("/network-formats")
def network_formats() -> list[importing.NetworkFormat]:
    """List the formats that can be imported."""
    return importing.network_formats()


@router.post("/networks/{name}/import", openapi_extra=FILE_BODY)
def import_network(
    db: AsWriter, name: str, file: Upload, reverse: bool = False, force: bool = False
) -> importing.Imported:
    """Make a network from BIF, XDSL, Hugin NET, GraphML or DOT, and say what that lost."""
    return together.import_network(db, file, name, reverse=reverse, force=force)


@router.get("/networks/{name}/drawing", response_class=Response)
def draw(
    db: AsReader,
    name: str,
    format: diagrams.Format = "svg",
    layout: Layout = "layered",
    hypothesis: str | None = None,
    as_of: AsOf = None,
) -> Response:
    """Return a network with its beliefs as SVG, DOT or GraphML."""
    drawing = diagrams.draw(db, name, format, layout, hypothesis, as_of)
    return Response(drawing.text, media_type=_MEDIA[format])
