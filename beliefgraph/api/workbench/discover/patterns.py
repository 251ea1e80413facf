"""A mining's patterns as pictures, their lattice, and one pattern with its instances."""

import asyncio
from collections.abc import Sequence
from functools import partial

from markupsafe import Markup
from nicegui import ui

from beliefgraph.api.workbench.calls import call
from beliefgraph.api.workbench.shell import address, page
from beliefgraph.api.workbench.widgets.empty import empty
from beliefgraph.api.workbench.widgets.files import download
from beliefgraph.api.workbench.widgets.graphs import MAX_BOXES, Graph
from beliefgraph.api.workbench.widgets.panels import Panel, action, columns, row
from beliefgraph.api.workbench.widgets.tables import Column, Table
from beliefgraph.api.workbench.widgets.text import chip, facts, heading, link, markup, note, text
from beliefgraph.errors import NotFoundError
from beliefgraph.formats.pictures import Picture
from beliefgraph.reasoning.patterns import pictures
from beliefgraph.reasoning.patterns.gallery import (
    Gallery,
    Occurrence,
    Outline,
    list_instances,
    outline_mining,
)
from beliefgraph.reasoning.patterns.kept import delete_mining
from beliefgraph.reasoning.patterns.results import PatternEdge
from beliefgraph.reasoning.patterns.selection import HUB
from beliefgraph.words import counted

CARDS = 9
THUMBNAIL_BOXES = 40
MEMBERS_SHOWN = 12
_WIDER, _EARLIER, _CENTRE = "#cdeedb", "#ffe2bd", "#e3e7ee"


def _address(pattern: Outline) -> str:
    return address("/discover/pattern", id=pattern.id)


def _picture(pattern: Outline) -> Picture:
    drawn = pictures.picture(pattern.drawing())
    fills = [
        _EARLIER if label in pattern.contains else _CENTRE if label == HUB else None
        for label in pattern.vertices
    ]
    boxes = [
        box._replace(fill=fill or (_WIDER if label.startswith("any ") else box.fill), hint=label)
        for box, label, fill in zip(drawn.boxes, pattern.vertices, fills, strict=False)
    ]
    return drawn._replace(name=pattern.description, boxes=boxes)


def _layout(pattern: Outline) -> str:
    """A star or a tree reads best from left to right."""
    return "layered" if len(pattern.edges) < len(pattern.vertices) else "spring"


@page("/discover/mining", "Mining")
async def mining(name: str = "", view: str = "patterns", skip: int = 0) -> None:
    async def delete() -> None:
        await call(delete_mining, name)
        ui.navigate.to("/discover")

    found = await call(outline_mining, name)
    mined, patterns = found.mining, found.patterns
    about = (
        f"{counted(len(patterns), 'pattern')} among {counted(mined.vertices, 'vertex', 'vertices')}"
        f" and {counted(mined.edges, 'edge')}, by {mined.options.eval}."
    )
    with heading(
        name, about + " The time ran out: these are the best so far." * (not mined.complete)
    ):
        views = {"patterns": "Patterns", "lattice": "Lattice"}
        ui.toggle(views, value=view if view in views else "patterns").classes(
            "choice"
        ).on_value_change(
            lambda event: ui.navigate.to(address("/discover/mining", name=name, view=event.value))
        )
        question = f'Delete "{name}" and its patterns?'
        action("Delete", delete, writes=True, icon="delete", confirm=question)
    if not patterns:
        advice = "Nothing recurs enough. Try more evidence, smaller patterns or another measure."
        with empty("No pattern was found", advice, icon="hub", demo=False):
            link("Search again", "/discover")
    elif view == "lattice":
        await _lattice(found)
    else:
        await pattern_cards(patterns[(skip := max(skip, 0)) : skip + CARDS])
        _turning(name, skip, len(patterns))


async def pattern_cards(patterns: Sequence[Outline]) -> None:
    """Add a picture and a sentence for each pattern."""
    with columns("repeat(auto-fill, minmax(22rem, 1fr))").style("align-items: stretch"):
        for each in patterns:
            with Panel() as card:
                card.props["aria-label"] = each.id
                with row():
                    link(each.id, _address(each)).classes("font-medium grow")
                    _badges(each)
                if len(each.vertices) <= THUMBNAIL_BOXES:
                    await Graph(layout=_layout(each), height="9.5rem", tools=False).show(
                        _picture(each)
                    )
                text(each.description, "p").classes("line-clamp-3")
                with row().classes("mt-auto"):
                    note(_gain(each)).classes("grow")
                    link(counted(each.count, "instance"), _address(each))


def _turning(name: str, skip: int, total: int) -> None:
    with row().classes("gap-x-5"):
        if skip:
            link(
                "Earlier patterns",
                address("/discover/mining", name=name, skip=max(skip - CARDS, 0)),
            )
        if skip + CARDS < total:
            link("Later patterns", address("/discover/mining", name=name, skip=skip + CARDS))


def _badges(pattern: Outline) -> None:
    chip(f"round {pattern.iteration}" if pattern.iteration else "given")
    if pattern.name:
        chip(pattern.name, "for").props["title"] = (
            "The best of its round, by its name in later ones"
        )


def _gain(pattern: Outline) -> str:
    saves = f"Saves {pattern.bits:,.0f} bits" if pattern.bits > 0 else "Saves no bits"
    return saves + f"; contains {', '.join(pattern.contains)}" * bool(pattern.contains)


async def _lattice(found: Gallery) -> None:
    named = [each for each in found.patterns if each.name]
    drawn = named[: MAX_BOXES - 1]
    picture = pictures.picture(
        pictures.lattice(found.mining.name, [(each, each.count) for each in drawn])
    )
    by_box = dict(zip((box.id for box in picture.boxes[1:]), drawn, strict=True))
    cards = {
        id: Markup('<b>{}</b><span class="line-clamp-3 text-xs">{}</span>{}').format(
            each.name,
            each.description,
            Markup('<span class="note">{}</span>').format(counted(each.count, "instance")),
        )
        for id, each in by_box.items()
    }
    with Panel("Lattice"):
        note("The best pattern of each round. An arrow leads from a part to what contains it.")
        graph = Graph(
            height="22rem",
            on_select=lambda id: ui.navigate.to(_address(by_box[id])) if id in by_box else None,
        )
        await graph.show(picture._replace(name="Lattice"), cards=cards)
        Table(
            "Lattice",
            [
                Column[Outline]("Pattern", lambda p: p.name, link=_address),
                Column("Contains", lambda p: p.contains),
                Column("Instances", lambda p: p.count),
                Column("In words", lambda p: p.description),
            ],
        ).show(named)


@page("/discover/pattern", "Pattern")
async def pattern(id: str = "") -> None:
    found = await call(outline_mining, id.rpartition("-")[0])
    if not (shown := next((each for each in found.patterns if each.id == id), None)):
        raise NotFoundError(f'No pattern "{id}".')

    async def save() -> None:
        download(f"{id}.svg", await asyncio.to_thread(pictures.to_svg, shown.drawing()))

    with heading(id, shown.description):
        _badges(shown)
        link(f"All of {found.mining.name}", address("/discover/mining", name=found.mining.name))
        action("SVG", save, icon="download")
    with columns("1fr 1fr"):
        with Panel("Shape") as shape:
            with shape.working():
                await Graph(layout=_layout(shown), height="17rem").show(_picture(shown))
            _about(shown, found)
        with Panel("Instances"):
            kind = found.mining.selection.kind
            listed = [
                Column[Occurrence]("No.", lambda each: each.number),
                Column("Instance", _members, draw=partial(_instance, kind == "evidence")),
            ]
            if found.mining.negatives:
                listed += [
                    Column("Example", lambda each: "positive" if each.positive else "negative")
                ]
            await Table("Instances", listed, size=10, download=id).fetch(
                lambda skip, limit: call(list_instances, id, limit, skip),
                None if found.mining.negatives else shown.count,
            )


def _about(shown: Outline, found: Gallery) -> None:
    facts({"Instances": shown.count, "Bits saved": round(shown.bits), "Value": shown.value})
    related = {
        "Contains": [each for each in found.patterns if each.name in shown.contains],
        "Is part of": [each for each in found.patterns if shown.name in each.contains],
    }
    for title, some in related.items():
        if some:
            with row():
                note(title)
                for each in some:
                    link(each.name or each.id, _address(each))
    with ui.element("details"):
        text("The shape as text", "summary")
        Table(
            "Edges",
            [
                Column[PatternEdge](
                    "From", lambda e: f"{e.source + 1}. {shown.vertices[e.source]}"
                ),
                Column("Edge", lambda e: e.label + " (either way)" * (not e.directed)),
                Column("To", lambda e: f"{e.target + 1}. {shown.vertices[e.target]}"),
            ],
            size=10,
        ).show(shown.edges)
    with ui.element("details"):
        text("The Cypher that finds it", "summary")
        text(shown.cypher, "pre")
    link("Run it as a query", address("/query", q=shown.cypher))


def _members(instance: Occurrence) -> list[str]:
    return [each.text or each.id for each in instance.members] or list(map(str, instance.vertices))


def _instance(of_evidence: bool, instance: Occurrence) -> None:
    parts = [
        Markup("<s>{}</s> (no longer counts)").format(each.id)
        if each.text is None
        else Markup('<a href="{}">{}</a>').format(address("/read/evidence", id=each.id), each.text)
        if of_evidence
        else Markup.escape(each.text)
        for each in instance.members[:MEMBERS_SHOWN]
    ]
    vertices = f"Vertices {', '.join(map(str, instance.vertices[: 4 * MEMBERS_SHOWN]))}"
    markup(Markup("; ").join(parts) or Markup.escape(vertices))
