"""The courses of action that suit a network's assessment, with the means to edit and keep them."""

from functools import partial
from pathlib import Path

from markupsafe import Markup
from nicegui import ui

from beliefgraph.api.workbench.calls import call
from beliefgraph.api.workbench.shell import address, on_change, page
from beliefgraph.api.workbench.widgets.beliefs import belief_bar
from beliefgraph.api.workbench.widgets.choices import network_heading
from beliefgraph.api.workbench.widgets.files import download, upload
from beliefgraph.api.workbench.widgets.panels import (
    Panel,
    action,
    columns,
    dialog,
    done,
    guarded,
    row,
)
from beliefgraph.api.workbench.widgets.tables import Column, Table
from beliefgraph.api.workbench.widgets.text import chip, heading, link, markup, note, text
from beliefgraph.formats.structured import dump_yaml, parse_structured
from beliefgraph.reasoning.decide.courses import choosing, operations
from beliefgraph.reasoning.decide.courses.matching import CriterionShare, Difference, Suggestion
from beliefgraph.reasoning.decide.plans.pictures import COLOURS

OUTCOMES = ["success", "partial", "failure"]
_SWATCH = Markup('<span style="display:inline-block;height:.75rem;width:{};background:{}"></span>')


@page("/decide/courses", "Courses", tab=50)
async def courses(network: str = "") -> None:
    """Order a network's courses for its present assessment."""
    about = "Past cases like the present assessment, ordered by weighted criteria."
    if not (name := await network_heading("Courses of action", about, "/decide/courses", network)):
        return
    weights: dict[str, float] = {}
    shown: list[object] = []

    async def again() -> None:
        found = await call(choosing.suggest_courses, name, int(nearest.value or 1), weights)
        stored = await call(operations.list_courses, name)
        if shown == [found.courses, stored]:
            return
        if shown and list(found.criteria) != list(first.criteria):
            ui.navigate.reload()
        shown[:] = found.courses, stored
        with order.clear():
            if not found.courses:
                note(found.summary)
            for each in found.courses:
                _card(each)
        library.show(stored)

    async def weigh(criterion: str, field: ui.number) -> None:
        weights[criterion] = field.value or 0
        await again()

    async def load(files: list[Path]) -> None:
        loaded = await call(operations.load_courses, files[0], name, replace.value)
        done(f"{loaded.added:,} added, {loaded.replaced:,} replaced.")
        await again()

    async def export() -> None:
        download(f"{name}-courses.yaml", dump_yaml(await call(operations.export_courses, name)))

    first = await call(choosing.suggest_courses, name)
    with columns("3fr 1fr"):
        order = Panel(plain=True)
        with Panel(plain=True):
            with Panel("Weights"):
                for number, (criterion, given) in enumerate(first.criteria.items()):
                    with row().classes("no-wrap"):
                        markup(_SWATCH.format(".75rem", COLOURS[number % len(COLOURS)]))
                        field = ui.number(criterion, value=given.weight, min=0).classes("grow")
                    field.props("debounce=300")
                    field.on_value_change(guarded(partial(weigh, criterion, field)))
                nearest = ui.number("Cases to retrieve", value=choosing.NEAREST, min=1, max=50)
                nearest.on_value_change(guarded(again))
            with Panel("Add courses"):
                upload("Drop a YAML file of courses", load)
                replace = ui.checkbox("Replace those of the same name")
    with Panel("All courses") as panel:
        with panel.head:
            action("Export", export, icon="download")
        listed: list[Column[operations.Course]] = [
            Column("Course", lambda c: c.name, link=lambda c: _address(name, c.name)),
            Column("Description", lambda c: c.description),
            Column("Outcome", lambda c: c.outcome),
            Column("Made from", lambda c: c.made_from),
            Column("Stored", lambda c: c.made_at),
        ]
        library = Table("All courses", listed, size=10, nothing="None yet.")
    await again()
    on_change(again)


def _address(network: str, name: str) -> str:
    return address("/decide/course", network=network, name=name)


def _card(course: Suggestion) -> None:
    with Panel(f"{course.rank}. {course.name}") as panel:
        with panel.head:
            if course.broken:
                chip("assumption broken", "against")
            chip(f"score {course.score:.2f}")
            link("Edit or keep", _address(course.network, course.name))
            if course.has_plan:
                _plan_button(course.network, course.name, course.rank == 1)
        if course.description:
            text(course.description, "p")
        parts = (
            _SWATCH.format(f"{each.share:.1%}", COLOURS[number % len(COLOURS)])
            for number, each in enumerate(course.criteria)
        )
        markup(Markup().join(parts)).style("background: var(--sunken); display: flex")
        note(course.why)
        with ui.element("details"):
            text(f"Its situation is {course.similarity:.0%} alike", "summary")
            with columns("3fr 2fr"):
                situation: list[Column[Difference]] = [
                    Column("Hypothesis", lambda d: d.hypothesis),
                    Column("Then", draw=lambda d: belief_bar(d.belief_then, d.disbelief_then)),
                    Column("Now", draw=_now),
                ]
                Table("Situation", situation).show(course.differences)
                shares: list[Column[CriterionShare]] = [
                    Column("Criterion", lambda c: c.criterion),
                    Column("Value", lambda c: c.value),
                    Column("Share", lambda c: c.share),
                ]
                Table("Criteria", shares).show(course.criteria)


def _now(difference: Difference) -> object:
    if difference.belief is None or difference.disbelief is None:
        return note("Not in this network")
    return belief_bar(difference.belief, difference.disbelief)


def _plan_button(network: str, name: str, primary: bool) -> None:
    async def plan() -> None:
        made = await call(choosing.plan_course, network, name)
        ui.navigate.to(address("/decide/plan", name=made.name))

    action("Plan it", plan, writes=True, icon="view_timeline", primary=primary)


@page("/decide/course", "Courses")
async def course(network: str = "", name: str = "") -> None:
    """Edit a course as its file would give it, or keep it with an outcome."""

    async def save() -> None:
        document = parse_structured(editor.value, "The course")
        saved = await call(operations.save_course, network, document, name)
        done("Saved.")
        if saved.name != name:
            ui.navigate.to(_address(network, saved.name))

    async def delete() -> None:
        await call(operations.delete_course, network, name)
        ui.navigate.to(address("/decide/courses", network=network))

    def ask_outcome() -> None:
        async def keep() -> None:
            given = outcome.value, into.value or None, remark.value or None
            kept = await call(operations.keep_course, network, name, *given)
            ui.navigate.to(_address(network, kept.name))

        with dialog("Keep as a new case"):
            note("Its situation will be the present assessment.")
            outcome, into, remark = outcome_fields()
            action("Keep", keep, writes=True, primary=True)

    found = await call(operations.show_course, network, name)
    with heading(name, f"A course of {network}, stored by {found.made_by}."):
        if found.plan:
            _plan_button(network, name, True)
        action("Keep with its outcome", ask_outcome, writes=True, icon="bookmark_add")
        action("Delete", delete, writes=True, icon="delete", confirm=f'Delete "{name}"?')
    with Panel("Edit") as panel:
        with panel.head:
            action("Save", save, writes=True, icon="save")
        note("Change the name to save it as a new course.")
        editor = ui.textarea("The course, as YAML", value=dump_yaml(found.spec().document()))
        editor.classes("w-full code").props("rows=24 spellcheck=false")


def outcome_fields() -> tuple[ui.select, ui.input, ui.input]:
    """Add the fields for how something went, the new case's name, and a note."""
    return (
        ui.select(OUTCOMES, value=OUTCOMES[0], label="Outcome"),
        ui.input("Name of the new case"),
        ui.input("What happened"),
    )
