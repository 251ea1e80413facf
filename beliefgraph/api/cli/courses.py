"""Commands that choose a course of action from past cases, and add to them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from beliefgraph.api.cli import plans
from beliefgraph.api.cli.plans import AsOf, Force, Into, Note, Seconds, Seed, SolverName
from beliefgraph.api.cli.terminal import Json, NetworkName, group, perform, say, table

if TYPE_CHECKING:
    from beliefgraph.reasoning.decide.courses.choosing import Suggestions
    from beliefgraph.reasoning.decide.courses.operations import Course

app = group()
courses = group("Choose a course of action from past cases, and add to them.")
app.add_typer(courses, name="courses")

CourseName = Annotated[str, typer.Argument(metavar="COURSE")]


@courses.command()
def load(
    file: Path,
    network: Annotated[
        str | None, typer.Option("--network", "-n", help="Default: the file's.")
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite stored courses.")] = False,
    json: Json = False,
) -> None:
    """Store the courses and criteria of a YAML or JSON file."""
    from beliefgraph.reasoning.decide.courses.operations import load_courses

    perform(
        json,
        lambda db: load_courses(db, file, network, replace),
        lambda n: say(
            f'Courses of "{n.network}": {n.added:,} added, {n.unchanged:,} unchanged,'
            f" {n.replaced:,} replaced."
        ),
    )


@courses.command("list")
def list_(
    network: Annotated[str | None, typer.Argument(metavar="[NETWORK]")] = None, json: Json = False
) -> None:
    """List the stored courses."""
    from beliefgraph.reasoning.decide.courses.operations import list_courses

    perform(
        json,
        lambda db: list_courses(db, network),
        lambda found: table(
            ["network", "course", "outcome", "made from", ""],
            ((c.network, c.name, c.outcome, c.made_from, c.description) for c in found),
            "No courses yet. Load some with `beliefgraph courses load FILE`.",
        ),
    )


@courses.command()
def show(network: NetworkName, course: CourseName, json: Json = False) -> None:
    """Show a course: its situation, its measures, its outcome and its plan."""
    from beliefgraph.reasoning.decide.courses.operations import show_course

    perform(json, lambda db: show_course(db, network, course), _show_course)


def _show_course(course: "Course") -> None:
    from beliefgraph.formats.structured import dump_yaml

    say(f"# Stored by {course.made_by} on {course.made_at:%Y-%m-%d}.")
    say(dump_yaml(course.spec().document()).rstrip())


@courses.command()
def export(network: NetworkName, file: Path, force: Force = False, json: Json = False) -> None:
    """Write a network's courses and criteria as YAML or JSON."""
    from beliefgraph.reasoning.decide.courses.operations import export_courses

    perform(
        json,
        lambda db: plans.write_document(file, export_courses(db, network), force),
        plans.show_written,
    )


@courses.command()
def delete(network: NetworkName, course: CourseName, json: Json = False) -> None:
    """Delete a course. Plans that were made from it stay."""
    from beliefgraph.reasoning.decide.courses.operations import delete_course

    perform(
        json, lambda db: delete_course(db, network, course), lambda c: say(f'Deleted "{c.name}".')
    )


@courses.command()
def suggest(
    network: NetworkName,
    nearest: Annotated[int, typer.Option(min=1, help="Retrieve this many, and score them.")] = 5,
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=WEIGHT", help='Change a criterion: outcome=3 or "cost=low 2".'),
    ] = None,
    borrow: Annotated[
        list[str] | None, typer.Option(metavar="NETWORK", help="Consider its courses too.")
    ] = None,
    as_of: AsOf = None,
    json: Json = False,
) -> None:
    """Retrieve the courses most like the assessment, score them, and explain the order."""
    from beliefgraph.reasoning.decide.courses.choosing import suggest_courses

    perform(
        json,
        lambda db: suggest_courses(
            db, network, nearest, plans.assignments(by), borrow or (), as_of
        ),
        show_suggestions,
    )


def show_suggestions(found: "Suggestions") -> None:
    """Print courses in order, with each criterion's share of the score."""
    say(found.summary)
    if not found.courses:
        return
    say("")
    table(
        [
            "",
            "course",
            "score",
            *(f"= {name}" if n == 0 else f"+ {name}" for n, name in enumerate(found.criteria)),
        ],
        ((c.rank, c.name, c.score, *(each.share for each in c.criteria)) for c in found.courses),
    )
    for course in found.courses:
        home = f' (of "{course.network}")' * (course.network != found.network)
        most = course.differences[0]
        now = "is not in this network"
        if most.belief is not None:
            now = f"is now {most.belief:.2f} for and {most.disbelief:.2f} against"
        say(
            "",
            f"{course.rank}. {course.name}{home}. {course.description or ''}".rstrip(),
            f"   {course.why}",
            f"   Its situation is {course.similarity:.0%} alike.",
            f'   Least alike is "{most.hypothesis}", which was'
            f" {most.belief_then:.2f} for and {most.disbelief_then:.2f} against, and {now}.",
        )


@courses.command()
def edit(
    network: NetworkName,
    course: CourseName,
    set: Annotated[
        list[str],
        typer.Option(metavar="PATH=VALUE", help="As in plan.tasks.flush.duration=4. null removes."),
    ],
    into: Into = None,
    json: Json = False,
) -> None:
    """Change a course, in place or as a new one."""
    from beliefgraph.reasoning.decide.courses.operations import edit_course

    perform(
        json,
        lambda db: edit_course(db, network, course, plans.assignments(set), into),
        _show_course,
    )


@courses.command()
def plan(
    network: NetworkName,
    course: CourseName,
    seconds: Seconds = 10,
    name: Annotated[str | None, typer.Option(help="Default: NETWORK-COURSE.")] = None,
    borrow: Annotated[
        str | None, typer.Option(metavar="NETWORK", help="The network that holds the course.")
    ] = None,
    solver: SolverName = "auto",
    seed: Seed = 0,
    as_of: AsOf = None,
    json: Json = False,
) -> None:
    """Turn a course into a detailed plan, and watch its assumptions."""
    from beliefgraph.reasoning.decide.courses.choosing import plan_course

    perform(
        json,
        lambda db: plan_course(
            db,
            network,
            course,
            seconds,
            name=name,
            borrow=borrow,
            solver=solver,
            seed=seed,
            as_of=as_of,
        ),
        plans.show_made,
    )


@courses.command()
def keep(
    network: NetworkName,
    course: CourseName,
    outcome: Annotated[str, typer.Option(help=plans.OUTCOME)],
    into: Into = None,
    note: Note = None,
    as_of: AsOf = None,
    json: Json = False,
) -> None:
    """Keep a course as a new case, with its outcome and the assessment as its situation."""
    from beliefgraph.reasoning.decide.courses.operations import keep_course

    perform(
        json,
        lambda db: keep_course(db, network, course, outcome, into, note, as_of),
        lambda kept: say(f'Kept as "{kept.name}", with an outcome of {kept.outcome:g}.'),
    )
