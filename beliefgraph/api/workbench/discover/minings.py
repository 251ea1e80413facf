"""The stored searches for patterns, and starting one."""

from pathlib import Path
from typing import Any

from nicegui import ui

from beliefgraph.api.demo import NETWORK as DEMO
from beliefgraph.api.http.database import query_limits
from beliefgraph.api.http.patterns import SEARCH_SECONDS
from beliefgraph.api.workbench.calls import call
from beliefgraph.api.workbench.discover.patterns import pattern_cards
from beliefgraph.api.workbench.shell import address, on_change, page
from beliefgraph.api.workbench.widgets.empty import empty
from beliefgraph.api.workbench.widgets.files import upload
from beliefgraph.api.workbench.widgets.panels import Panel, action, columns, done, kept, row
from beliefgraph.api.workbench.widgets.tables import Column, Table
from beliefgraph.api.workbench.widgets.text import heading, note, text
from beliefgraph.errors import InputError
from beliefgraph.reasoning.belief.networks.operations import list_networks
from beliefgraph.reasoning.patterns.gallery import outline_mining
from beliefgraph.reasoning.patterns.graphs import import_graph, list_graphs
from beliefgraph.reasoning.patterns.kept import list_minings
from beliefgraph.reasoning.patterns.mining import mine
from beliefgraph.reasoning.patterns.results import MiningSummary

PREVIEWED = 4
_QUERY = "query:"
_MEASURES = {
    "": "Whatever suits the data",
    "surprise": "Surprise: more often than chance",
    "mdl": "Compression, in bits",
    "size": "Compression, in vertices and edges",
    "separation": "Separation of positive from negative",
    "setcover": "Set cover",
}


@page("/discover", "Patterns", tab=10)
async def minings(network: str = "") -> None:
    heading("Patterns", "What recurs in the evidence, in a graph of your own, or in any query.")
    networks = [each.name for each in await call(list_networks)]
    graphs = [each.name for each in await call(list_graphs)]
    with columns("1fr 25rem"):
        if found := await call(list_minings):
            with Panel(plain=True):
                _listing(found)
                latest = await call(outline_mining, max(found, key=lambda each: each.at).name)
                if latest.patterns:
                    text(f"The best of {latest.mining.name}", "h3")
                    await pattern_cards(latest.patterns[:PREVIEWED])
        elif networks or graphs:
            advice = "Choose what to search, and press Find patterns."
            empty("No patterns yet", advice, icon="hub", demo=DEMO not in networks)
        else:
            empty("Nothing to search yet", "Add reports to a network, or drop a graph.", icon="hub")
        _Form(networks, graphs, network)


def _listing(found: list[MiningSummary]) -> None:
    async def again() -> None:
        table.show(await call(list_minings))

    with Panel("Minings"):
        table = Table(
            "Minings",
            [
                Column[MiningSummary](
                    "Mining",
                    lambda m: m.name,
                    link=lambda m: address("/discover/mining", name=m.name),
                ),
                Column("Of", lambda m: m.kind),
                Column("Measure", lambda m: m.measure),
                Column("Patterns", lambda m: m.patterns),
                Column("When", lambda m: m.at),
                Column("By", lambda m: m.by),
            ],
            size=8,
        ).show(found)
        on_change(again)


class _Form:
    def __init__(self, networks: list[str], graphs: list[str], network: str) -> None:
        options = {
            **{f"network:{name}": f"The evidence of {name}" for name in networks},
            **{f"unrouted:{name}": f"What fits no hypothesis of {name}" for name in networks},
            **{f"graph:{name}": f"The graph {name}" for name in graphs},
            _QUERY: "What a Cypher query returns",
        }
        first = f"network:{network}" if network in networks else next(iter(options))
        with Panel("Find patterns"):
            self._what = ui.select(options, value=first, label="In")
            self._query = kept(ui.textarea("Nodes, relationships or paths"), "discover/query")
            self._query.props("rows=3").bind_visibility_from(self._what, "value", value=_QUERY)
            with row().classes("flex-nowrap"):
                self._numbers = {
                    name: ui.number(label, value=value, min=1, precision=0).classes("grow")
                    for name, label, value in (
                        ("iterations", "Rounds", 3),
                        ("nsubs", "Best of each", 3),
                        ("minsize", "Least vertices", 2),
                    )
                }
            note("Each round compresses with its best pattern, so that later ones can contain it.")
            with ui.element("details"):
                text("More options", "summary")
                with ui.element("div").classes("stack pt-2"):
                    self._name = ui.input("Name, if not the usual one")
                    self._measure = ui.select(_MEASURES, value="", label="Measure")
                    self._loose = ui.number(
                        "Share of edits allowed", value=0, min=0, max=1, step=0.1
                    )
                    self._overlap = ui.checkbox("Instances may overlap")
            action("Find patterns", self._mine, writes=True, icon="search", primary=True)
            upload("Drop a graph here: .g, JSON, gSpan or GraphML", self._dropped)

    async def _dropped(self, paths: list[Path]) -> None:
        made = await call(import_graph, paths[0], paths[0].stem)
        key = f"graph:{made.name}"
        self._what.set_options(
            {**dict(self._what.options), key: f"The graph {made.name}"}, value=key
        )
        done(f"Stored {made.name}: {made.vertices:,} vertices and {made.edges:,} edges.")

    async def _mine(self) -> None:
        kind, _, name = self._what.value.partition(":")
        if kind == "query" and not (name := (self._query.value or "").strip()):
            raise InputError("Type the query whose answer is to be searched.")
        selection = {"network": name, "unrouted": True} if kind == "unrouted" else {kind: name}
        options: dict[str, Any] = {
            **{key: field.value for key, field in self._numbers.items() if field.value is not None},
            "eval": self._measure.value or None,
            "threshold": self._loose.value or 0,
            "overlap": self._overlap.value,
            "seconds": SEARCH_SECONDS,
        }
        called = (self._name.value or "").strip() or None
        mined = await call(
            lambda db: mine(db, selection, options, name=called, limits=query_limits(db))
        )
        ui.navigate.to(address("/discover/mining", name=mined.name))
