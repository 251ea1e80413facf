"""Review a plan, propose a new one, adopt it, and close it with its outcome."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel, Field, TypeAdapter

from beliefgraph.errors import ConflictError, InputError
from beliefgraph.reasoning.belief.assess import Assessment, assess
from beliefgraph.reasoning.decide.courses import choosing
from beliefgraph.reasoning.decide.courses import operations as courses
from beliefgraph.reasoning.decide.courses import store as course_store
from beliefgraph.reasoning.decide.courses.spec import MAX_COURSES, Ending
from beliefgraph.reasoning.decide.plans import making, records, store
from beliefgraph.reasoning.decide.plans.goals import Judge
from beliefgraph.reasoning.decide.plans.reading import failing, parse_plan, validated
from beliefgraph.reasoning.decide.plans.records import PlanSummary, Record
from beliefgraph.reasoning.decide.plans.results import NoPlanError, Plan
from beliefgraph.reasoning.decide.plans.search import SECONDS, Effort, Solver
from beliefgraph.reasoning.decide.replanning.advice import Review
from beliefgraph.reasoning.decide.replanning.model import Costs
from beliefgraph.reasoning.decide.replanning.remainder import remainder, settle
from beliefgraph.reasoning.decide.replanning.simulation import RUNS, Comparison, compare_policies
from beliefgraph.reasoning.decide.replanning.watching import changed_hands, check_plan
from beliefgraph.schema.database import Database
from beliefgraph.schema.transaction import Transaction


class Proposed(BaseModel):
    """A new plan, which waits to be adopted."""

    review: Review = Field(description="Of the plan in force")
    reason: str
    course: str | None
    plan: Plan


class Closed(BaseModel):
    """A plan that is over."""

    name: str
    version: int
    outcome: float | None
    course: courses.Course | None = Field(description="The new case that it is kept as")


def _reviewed(db: Database, record: Record) -> tuple[Review, Assessment | None]:
    assessment = assess(db, record.network) if record.network else None
    return record.review(making.masses_in(assessment), datetime.now(UTC)), assessment


def review_plan(db: Database, name: str, version: int | None = None) -> Review:
    """Say whether to go on, to find out more or to plan again, and what each would cost."""
    return _reviewed(db, Record.of(db.read(lambda tx: records.find(tx, name, version))))[0]


def simulate_policies(
    db: Database,
    name: str | None = None,
    costs: Mapping[str, Any] | None = None,
    runs: int = RUNS,
    seed: int = 0,
) -> Comparison:
    """Compare the optimal policy with fixed rules, under a plan's costs as changed by `costs`."""
    own = Record.of(db.read(lambda tx: records.find(tx, name))).watch.costs if name else Costs()
    changed = validated(Costs, own.model_dump() | dict(costs or {}), "The costs")
    return compare_policies(changed, runs, seed)


def replan(
    db: Database,
    name: str,
    seconds: float = SECONDS,
    *,
    course: str | None = None,
    solver: Solver = "auto",
    seed: int = 0,
    objectives: Sequence[Judge] = (),
    constraints: Sequence[Judge] = (),
) -> Proposed:
    """Propose a new version of a plan. The one in force stays so until this is adopted.

    Broken assumptions are met by their `otherwise`, or else by the best course that has none
    broken. With none broken, the work that remains is planned again from now.
    """
    found = db.read(lambda tx: records.in_force(tx, name, whole=True))
    record = Record.of(found)
    review, assessment = _reviewed(db, record)
    source = parse_plan(json.loads(found["source"] or found["spec"]))
    broken = [each.hypothesis for each in review.assumptions if each.broken]
    unmet = [a.hypothesis for a in source.assumptions if a.hypothesis in broken and not a.otherwise]
    cause = f"The assumption on {', '.join(broken)} is broken. " if broken else ""
    if course or unmet:
        if assessment is None:
            raise InputError(f'Plan "{name}" has no network, and so no courses to choose from.')
        chosen = course or _best_course(db, assessment, unmet)
        draft = choosing.course_draft(
            courses.show_course(db, assessment.network, chosen), assessment, name
        )
        if source.start and draft.spec.unit and not draft.spec.start:
            draft.spec.start = datetime.now(UTC)
        how = "was asked for" if course else "suits best of those whose assumptions hold"
        reason = f'{cause}Course "{chosen}" {how}.'
    else:
        if found["in_python"] and not (objectives or constraints):
            raise InputError(
                f'Plan "{name}" was made with the functions {", ".join(found["in_python"])},'
                " which are not stored. Plan it again from Python, and give them."
            )
        source = failing(source, broken) if broken else source
        plan: Plan = TypeAdapter(Plan).validate_json(found["result"])
        settled = settle(json.loads(found["settled"]), plan, record.progress)
        spec, notes = remainder(source, settled, review.now)
        origin = record.file, record.course, record.course_network
        draft = making.Draft(
            spec,
            assessment,
            *origin,
            source=source,
            begins=review.now,
            settled=settled,
            notes=notes,
        )
        how = "with the changes that the plan gives for that" if broken else "as it stands"
        reason = f"{cause}The work that remains is planned again, {how}."
    draft = replace(
        draft, replaces=record, reason=reason, objectives=objectives, constraints=constraints
    )
    made = making.save(db, draft, making.solved(db, draft, Effort(seconds, seed=seed), solver))
    return Proposed(review=review, reason=reason, course=draft.course, plan=made)


def _best_course(db: Database, assessment: Assessment, unmet: list[str]) -> str:
    for each in choosing.suggest(db, assessment, MAX_COURSES, {}, ()).courses:
        if each.has_plan and not each.broken:
            return each.name
    raise NoPlanError(
        f"The assumption on {', '.join(unmet)} is broken, and no stored course has a plan whose"
        ' assumptions hold. Load one that has, or give the assumption an "otherwise".'
    )


def adopt_plan(db: Database, name: str) -> PlanSummary:
    """Put the proposed version of a plan in force."""

    def work(tx: Transaction) -> PlanSummary:
        proposed = records.versions(tx, name)[0]
        if proposed.status != "proposed":
            raise ConflictError(f'No new version of "{name}" is proposed. Run `plans replan`.')
        current = Record.of(records.in_force(tx, name))
        if any(report.item and report.time > proposed.made_at for report in current.progress):
            raise ConflictError(
                f"Progress has been reported since version {proposed.version} was proposed."
                " Run `plans replan` again."
            )
        store.supersede(tx, name, ["current"])
        store.update(tx, name, proposed.version, status="current")
        changed_hands(tx, name, proposed.network)
        check_plan(tx, Record.of(store.read(tx, name, proposed.version, False)))
        tx.record_change("plan adopt", name, current.version, proposed.version)
        return records.versions(tx, name)[0]

    return db.write(work)


def close_plan(
    db: Database,
    name: str,
    outcome: float | str | None = None,
    into: str | None = None,
    note: str | None = None,
) -> Closed:
    """End a plan. With an outcome it is kept as a new course, for the beliefs it was made on."""
    result = validated(Ending, {"outcome": outcome}, f'Plan "{name}"').outcome

    def work(tx: Transaction) -> Closed:
        found = records.in_force(tx, name, whole=True)
        record, kept = Record.of(found), None
        if result is not None and record.network and record.basis:
            plan = json.loads(found["source"] or found["spec"])
            document = {"name": name, "description": plan.get("description")}
            for each in course_store.courses(
                tx, [record.course_network or ""], [record.course or ""]
            ):
                document = json.loads(each["document"])
            document |= {
                "plan": {
                    k: v
                    for k, v in plan.items()
                    if k not in ("name", "network", "start", "description")
                },
                "outcome": result,
                "note": note,
                "made_from": f'plan "{name}", version {record.version}',
            }
            kept = courses.keep(tx, record.network, document, record.basis, into)
        store.supersede(tx, name, ["proposed"])
        store.update(tx, name, record.version, status="closed", outcome=result, advice=None)
        changed_hands(tx, name, record.network)
        tx.record_change("plan close", name, after={"outcome": result, "note": note})
        return Closed(name=name, version=record.version, outcome=result, course=kept)

    return db.write(work)
