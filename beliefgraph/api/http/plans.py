"""Routes for courses of action and detailed plans."""

from typing import Annotated, Any

from fastapi import Body, Query, Response

from beliefgraph.api.http.access import AsReader, AsWriter, BodyText, body_schema, guarded_router
from beliefgraph.api.http.networks import AsOf
from beliefgraph.errors import InputError
from beliefgraph.formats.structured import parse_structured
from beliefgraph.ingest.plan_progress import report_progress
from beliefgraph.reasoning.decide.courses import choosing
from beliefgraph.reasoning.decide.courses import operations as courses
from beliefgraph.reasoning.decide.plans import operations as plans
from beliefgraph.reasoning.decide.plans.reading import plan_in
from beliefgraph.reasoning.decide.plans.records import PlanSummary
from beliefgraph.reasoning.decide.plans.results import Plan
from beliefgraph.reasoning.decide.plans.search import SECONDS, Solver
from beliefgraph.reasoning.decide.plans.spec import Rounding
from beliefgraph.reasoning.decide.replanning import operations as replanning
from beliefgraph.reasoning.decide.replanning.advice import Review, State
from beliefgraph.reasoning.decide.replanning.simulation import RUNS, Comparison

router = guarded_router("Plans")

MAX_SECONDS, MAX_RUNS = 60, 100_000
Seconds = Annotated[float, Query(gt=0, le=MAX_SECONDS, description="To search for")]
Seed = Annotated[int, Query(ge=0, lt=2**31)]
Version = Annotated[int | None, Query(ge=1, le=10**9, description="Default: the one in force")]
Outcome = Annotated[str, Query(description="From 0 to 1, or failure, partial or success")]
Changes = Annotated[dict[str, Any], Body()]
_FILE = {
    **body_schema({"type": "object"}, "application/json", "application/yaml", "text/plain"),
    "x-max-body": 16 * 2**20,
}


@router.put("/plans/{name}", openapi_extra=_FILE)
def make_plan(
    db: AsWriter,
    name: str,
    body: BodyText,
    seconds: Seconds = SECONDS,
    network: str | None = None,
    solver: Solver = "auto",
    seed: Seed = 0,
    rounding: Rounding | None = None,
    as_of: AsOf = None,
    store: bool = True,
) -> Plan:
    """Solve JSON, YAML, PSPLIB, VRPLIB or TSPLIB. If no plan exists, 422 names what clashes."""
    return plans.make_plan(
        db,
        plan_in(body, "The body"),
        seconds,
        name=name,
        network=network,
        solver=solver,
        seed=seed,
        rounding=rounding,
        as_of=as_of,
        store=store,
    )


@router.get("/plans")
def list_plans(
    db: AsReader, network: str | None = None, superseded: bool = False
) -> list[PlanSummary]:
    """List the stored plans, each with its advice."""
    return plans.list_plans(db, network, superseded)


@router.get("/plans/{name}")
def show_plan(db: AsReader, name: str, version: Version = None) -> plans.PlanDetails:
    """Return a plan, what it was made from, and its progress."""
    return plans.show_plan(db, name, version)


@router.get("/plans/{name}/drawing", response_class=Response)
def draw_plan(db: AsReader, name: str, version: Version = None) -> Response:
    """Return its Gantt chart, or its map of routes, as SVG."""
    return Response(plans.draw_plan(db, name, version), media_type="image/svg+xml")


@router.delete("/plans/{name}")
def delete_plan(db: AsWriter, name: str) -> plans.PlanDeleted:
    """Delete every version of a plan, and its progress."""
    return plans.delete_plan(db, name)


@router.post("/plans/{name}/progress")
def progress(
    db: AsWriter, name: str, state: State, item: str | None = None, at: str | None = None
) -> Review:
    """Report progress, which is evidence, and review the plan."""
    return report_progress(db, name, state, item, at)


@router.get("/plans/{name}/review")
def review(db: AsReader, name: str, version: Version = None) -> Review:
    """Say whether to go on, to find out more or to plan again."""
    return replanning.review_plan(db, name, version)


@router.post("/plans/{name}/replan")
def replan(
    db: AsWriter,
    name: str,
    seconds: Seconds = SECONDS,
    course: str | None = None,
    solver: Solver = "auto",
    seed: Seed = 0,
) -> replanning.Proposed:
    """Propose a new version, for the beliefs and the progress as they now stand."""
    return replanning.replan(db, name, seconds, course=course, solver=solver, seed=seed)


@router.post("/plans/{name}/adopt")
def adopt(db: AsWriter, name: str) -> PlanSummary:
    """Put the proposed version in force."""
    return replanning.adopt_plan(db, name)


@router.post("/plans/{name}/close")
def close(
    db: AsWriter,
    name: str,
    outcome: str | None = None,
    into: str | None = None,
    note: str | None = None,
) -> replanning.Closed:
    """End a plan. With an outcome, keep it as a new course of action."""
    return replanning.close_plan(db, name, outcome, into, note)


def _mapping(text: str | None, name: str) -> dict[str, Any]:
    if not isinstance(value := parse_structured(text or "{}", name), dict):
        raise InputError(f"{name}: should be a mapping of keys to values.")
    return value


@router.get("/replanning-policies")
def simulate(
    db: AsReader,
    plan: str | None = None,
    costs: Annotated[str | None, Query(description='JSON, as in {"planning_again": 40}')] = None,
    runs: Annotated[int, Query(ge=2, le=MAX_RUNS)] = RUNS,
    seed: Seed = 0,
) -> Comparison:
    """Compare the optimal policy with the best fixed threshold, never and always."""
    return replanning.simulate_policies(db, plan, _mapping(costs, "costs"), runs, seed)


@router.post("/networks/{name}/courses", openapi_extra=_FILE)
def load_courses(
    db: AsWriter, name: str, body: BodyText, replace: bool = False
) -> courses.CoursesLoaded:
    """Store courses and criteria, given as in their file."""
    return courses.load_courses(db, _mapping(body, "The body"), name, replace)


@router.get("/networks/{name}/courses")
def export_courses(db: AsReader, name: str) -> dict[str, Any]:
    """Return a network's courses and criteria, as in their file."""
    return courses.export_courses(db, name)


@router.get("/networks/{name}/suggested-courses")
def suggest_courses(
    db: AsReader,
    name: str,
    nearest: Annotated[int, Query(ge=1, le=1000)] = choosing.NEAREST,
    criteria: Annotated[str | None, Query(description='JSON, as in {"cost": "low 2"}')] = None,
    borrow: Annotated[list[str] | None, Query(description="Other networks to consider")] = None,
    as_of: AsOf = None,
) -> choosing.Suggestions:
    """Retrieve the courses most like the assessment, score them, and explain the order."""
    return choosing.suggest_courses(
        db, name, nearest, _mapping(criteria, "criteria"), borrow or (), as_of
    )


@router.get("/networks/{name}/courses/{course}")
def show_course(db: AsReader, name: str, course: str) -> courses.Course:
    """Return one course."""
    return courses.show_course(db, name, course)


@router.patch("/networks/{name}/courses/{course}")
def edit_course(
    db: AsWriter, name: str, course: str, changes: Changes, into: str | None = None
) -> courses.Course:
    """Change a course at paths such as `plan.tasks.flush.duration`, in place or as a new one."""
    return courses.edit_course(db, name, course, changes, into)


@router.delete("/networks/{name}/courses/{course}")
def delete_course(db: AsWriter, name: str, course: str) -> courses.Course:
    """Delete a course. Plans that were made from it stay."""
    return courses.delete_course(db, name, course)


@router.post("/networks/{name}/courses/{course}/plan")
def plan_course(
    db: AsWriter,
    name: str,
    course: str,
    seconds: Seconds = SECONDS,
    plan: Annotated[str | None, Query(description="The plan's name")] = None,
    borrow: str | None = None,
    solver: Solver = "auto",
    seed: Seed = 0,
    as_of: AsOf = None,
) -> Plan:
    """Turn a course into a detailed plan, and watch its assumptions."""
    return choosing.plan_course(
        db, name, course, seconds, name=plan, borrow=borrow, solver=solver, seed=seed, as_of=as_of
    )


@router.post("/networks/{name}/courses/{course}/keep")
def keep_course(
    db: AsWriter,
    name: str,
    course: str,
    outcome: Outcome,
    into: str | None = None,
    note: str | None = None,
    as_of: AsOf = None,
) -> courses.Course:
    """Keep a course as a new case, with its outcome and the assessment as its situation."""
    return courses.keep_course(db, name, course, outcome, into, note, as_of)
