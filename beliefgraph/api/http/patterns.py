"""Routes for imported graphs and for patterns."""

from typing import Literal

from fastapi import Response
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel, Field

from beliefgraph.api.http.access import (
    FILE_BODY,
    AsReader,
    AsWriter,
    Limit,
    Skip,
    Upload,
    guarded_router,
)
from beliefgraph.api.http.database import QUERY_BODY, query_limits
from beliefgraph.reasoning.patterns import gallery, graphs, kept, mining
from beliefgraph.reasoning.patterns.graphs import GraphSummary
from beliefgraph.reasoning.patterns.options import Options
from beliefgraph.reasoning.patterns.results import Classified, Mined, MiningSummary, Pattern
from beliefgraph.reasoning.patterns.selection import Selection
from beliefgraph.schema.database import Database

router = guarded_router("Patterns")

SEARCH_SECONDS = 60.0
"""The most that one request may search for. It then returns the best so far."""
Format = Literal["svg", "dot"]
_MEDIA = {"svg": "image/svg+xml", "dot": "text/vnd.graphviz"}


class MiningRequest(BaseModel, extra="forbid"):
    """What to mine, and how."""

    selection: Selection = Field(default_factory=lambda: Selection.model_validate({}))
    options: Options = Field(default_factory=lambda: Options.model_validate({}))
    given: str | None = Field(None, description="Patterns to compress with first, as .g text")
    compressed: bool = Field(False, description="Also return the compressed graph as .g text")


def _mine(db: Database, request: MiningRequest, name: str | None) -> Mined:
    seconds = min(request.options.seconds or SEARCH_SECONDS, SEARCH_SECONDS)
    return mining.mine(
        db,
        request.selection,
        request.options.model_copy(update={"seconds": seconds}),
        name=name,
        given=request.given,
        compressed=request.compressed,
        save=name is not None,
        limits=query_limits(db),
    )


@router.get("/graphs")
def list_graphs(db: AsReader) -> list[GraphSummary]:
    """List the imported graphs."""
    return graphs.list_graphs(db)


@router.put("/graphs/{name}", openapi_extra=FILE_BODY)
def import_graph(
    db: AsWriter,
    name: str,
    file: Upload,
    undirected: bool = False,
    label: str | None = None,
    replace: bool = False,
) -> GraphSummary:
    """Store a graph from SUBDUE's .g or JSON, gSpan's format or GraphML."""
    return graphs.import_graph(db, file, name, None, undirected, label, replace)


@router.get("/graphs/{name}", response_class=PlainTextResponse)
def export_graph(db: AsReader, name: str) -> str:
    """Return a graph as .g text."""
    return graphs.export_graph(db, name)


@router.delete("/graphs/{name}")
def delete_graph(db: AsWriter, name: str) -> GraphSummary:
    """Delete a graph, and the patterns found in it."""
    return graphs.delete_graph(db, name)


@router.post("/mine", openapi_extra=QUERY_BODY)
def mine(db: AsReader, request: MiningRequest) -> Mined:
    """Find patterns, and store nothing."""
    return _mine(db, request, None)


@router.put("/minings/{name}", openapi_extra=QUERY_BODY)
def mine_and_store(db: AsWriter, name: str, request: MiningRequest) -> Mined:
    """Find patterns, and store them under a name."""
    return _mine(db, request, name)


@router.get("/minings")
def list_minings(db: AsReader) -> list[MiningSummary]:
    """List the stored minings."""
    return kept.list_minings(db)


@router.get("/minings/{name}")
def show_mining(db: AsReader, name: str) -> Mined:
    """Return a stored mining with its patterns."""
    return kept.show_mining(db, name)


@router.delete("/minings/{name}")
def delete_mining(db: AsWriter, name: str) -> MiningSummary:
    """Delete a mining and its patterns."""
    return kept.delete_mining(db, name)


@router.get("/minings/{name}/lattice")
def draw_lattice(db: AsReader, name: str, format: Format = "svg") -> Response:
    """Draw how a mining's patterns contain one another."""
    return Response(kept.draw_lattice(db, name, format), media_type=_MEDIA[format])


@router.post("/minings/{name}/classify", openapi_extra=QUERY_BODY)
def classify_examples(db: AsReader, name: str, examples: Selection) -> list[Classified]:
    """Classify stored examples by a mining that had negative ones."""
    return mining.classify(db, name, examples, limits=query_limits(db))


@router.post("/minings/{name}/classify-file", openapi_extra=FILE_BODY)
def classify_file(
    db: AsReader, name: str, file: Upload, undirected: bool = False
) -> list[Classified]:
    """Classify the examples in a graph's file."""
    return mining.classify(db, name, file, undirected)


@router.get("/patterns/{id}")
def show_pattern(db: AsReader, id: str) -> Pattern:
    """Return one stored pattern."""
    return kept.show_pattern(db, id)


@router.get("/minings/{name}/outline")
def outline_mining(db: AsReader, name: str) -> gallery.Gallery:
    """Return a stored mining's patterns, without their instances."""
    return gallery.outline_mining(db, name)


@router.get("/patterns/{id}/instances")
def list_instances(
    db: AsReader, id: str, limit: Limit = 20, skip: Skip = 0
) -> list[gallery.Occurrence]:
    """List a pattern's instances, a page at a time."""
    return gallery.list_instances(db, id, limit, skip)


@router.get("/patterns/{id}/picture")
def draw_pattern(db: AsReader, id: str, format: Format = "svg") -> Response:
    """Draw a stored pattern."""
    return Response(kept.draw_pattern(db, id, format), media_type=_MEDIA[format])
