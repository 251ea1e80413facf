"""Suggests the courses of action that suit an assessment, and plans one."""

import json
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from beliefgraph.errors import InputError
from beliefgraph.reasoning.belief.assess import Assessment, assess
from beliefgraph.reasoning.decide.courses import store
from beliefgraph.reasoning.decide.courses.matching import (
    USUAL_CRITERIA,
    Case,
    Present,
    Suggestion,
    rank_courses,
)
from beliefgraph.reasoning.decide.courses.operations import Course, courses_of, show_course
from beliefgraph.reasoning.decide.courses.spec import Criterion, parse_library
from beliefgraph.reasoning.decide.plans import making
from beliefgraph.reasoning.decide.plans.reading import parse_plan
from beliefgraph.reasoning.decide.plans.results import Plan
from beliefgraph.reasoning.decide.plans.search import SECONDS, Effort, Solver
from beliefgraph.schema.database import Database

NEAREST = 5


class Suggestions(BaseModel):
    """The courses that suit an assessment, best first."""

    network: str
    as_of: datetime
    summary: str
    considered: int = Field(description="Stored courses, of which the nearest were scored")
    criteria: dict[str, Criterion]
    courses: list[Suggestion]


def suggest_courses(
    db: Database,
    network: str,
    nearest: int = NEAREST,
    criteria: Mapping[str, Any] | None = None,
    borrow: Sequence[str] = (),
    as_of: datetime | str | None = None,
) -> Suggestions:
    """Retrieve the courses most like the assessment, score them, and explain the order.

    `criteria` change the stored ones for this once. `borrow` adds other networks' courses.
    """
    if nearest < 1:
        raise InputError("At least one course must be retrieved.")
    return suggest(db, assess(db, network, as_of), nearest, criteria or {}, borrow)


def suggest(
    db: Database,
    assessment: Assessment,
    nearest: int,
    changes: Mapping[str, Any],
    borrow: Sequence[str],
) -> Suggestions:
    """Suggest courses for an assessment that is at hand."""
    network = assessment.network
    courses, stored = db.read(
        lambda tx: (courses_of(tx, [network, *borrow]), store.criteria(tx, network))
    )
    usual = {name: criterion.model_dump() for name, criterion in USUAL_CRITERIA.items()}
    measured = {*usual, *(name for course in courses for name in course.measures)}
    given = {name: each for name, each in json.loads(stored or "{}").items() if name in measured}
    given = given if any(each.get("weight", 1) for each in given.values()) else usual
    for name, change in changes.items():
        is_weight = isinstance(change, int | float)
        given[name] = given.get(name, {}) | {"weight": change} if is_weight else change
    criteria = parse_library({"criteria": given}, "The criteria").criteria or {}
    cases = [Case(course.network, course) for course in courses]
    ranked = rank_courses(cases, assessment, criteria, nearest)
    summary = "No stored course shares a hypothesis with this network."
    if ranked:
        best = ranked[0]
        summary = f'"{best.name}" suits best, with a score of {best.score:.2f}. {best.why}'
    elif not courses:
        summary = "No course of action is stored yet. Load some with `courses load FILE`."
    return Suggestions(
        network=network,
        as_of=assessment.as_of,
        summary=summary,
        considered=len(courses),
        criteria=criteria,
        courses=ranked,
    )


def course_draft(course: Course, assessment: Assessment, name: str) -> making.Draft:
    """Return a course's plan, with its assumptions in the ids of the assessment's network."""
    if course.plan is None:
        raise InputError(
            f'Course "{course.name}" has no plan. Give it tasks or stops under "plan".'
        )
    present, case = Present(assessment), Case(course.network, course)
    assumptions = [
        each
        | {"hypothesis": getattr(present.find(case, each["hypothesis"]), "id", each["hypothesis"])}
        for each in course.plan.get("assumptions", [])
    ]
    ours = {"name": name, "network": assessment.network, "assumptions": assumptions}
    spec = parse_plan(
        {"description": course.description} | course.plan | ours, f'Course "{course.name}"'
    )
    return making.Draft(spec, assessment, course=course.name, course_network=course.network)


def plan_course(
    db: Database,
    network: str,
    course: str,
    seconds: float = SECONDS,
    *,
    name: str | None = None,
    borrow: str | None = None,
    solver: Solver = "auto",
    seed: int = 0,
    as_of: datetime | str | None = None,
) -> Plan:
    """Turn a course, of this network or the one to `borrow` from, into a stored, detailed plan."""
    found = show_course(db, borrow or network, course)
    draft = course_draft(found, assess(db, network, as_of), name or f"{network}-{course}"[:200])
    return making.save(db, draft, making.solved(db, draft, Effort(seconds, seed=seed), solver))
