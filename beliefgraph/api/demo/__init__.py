"""A fictional case, from reports to explained beliefs and a change of plan."""

from pathlib import Path

from pydantic import BaseModel

from beliefgraph.errors import ConflictError
from beliefgraph.ingest.intake import Ingested, ingest
from beliefgraph.ingest.reading.edits import load_network
from beliefgraph.ingest.search.operations import Evidence, unrouted
from beliefgraph.reasoning.belief.assess import Assessment, assess
from beliefgraph.reasoning.belief.explain import Explanation, explain
from beliefgraph.reasoning.belief.networks.operations import list_networks
from beliefgraph.reasoning.belief.sources import rate_source
from beliefgraph.reasoning.decide.courses.choosing import Suggestions, plan_course, suggest_courses
from beliefgraph.reasoning.decide.courses.operations import load_courses
from beliefgraph.reasoning.decide.plans.operations import delete_plan, list_plans
from beliefgraph.reasoning.decide.plans.results import Plan
from beliefgraph.reasoning.decide.replanning.operations import Proposed, replan
from beliefgraph.reasoning.patterns.proposals.model import Proposals
from beliefgraph.schema.database import Database

NETWORK = "demo"
ONTOLOGY = "demo-incidents"
EXPLAINED = "contaminated"
PLAN = "demo-response"
PLANNED_AT = "2024-03-04 10:00"
"""By then the illness was known, and nothing of its cause."""
RATINGS = {
    "Harrowmere Clinic": "A",
    "Oss Valley Laboratory": "A",
    "Harrowmere Constabulary": "B",
    "Oss Valley Wire": "B",
    "Harrowmere Courier": "C",
    "Wake Up Harrowmere": "E",
}
_FOLDER = Path(__file__).parent


class Decision(BaseModel):
    """A plan made on the first reports, and what the later ones make of it."""

    first_choice: Suggestions
    first_plan: Plan
    proposed: Proposed


class Demo(BaseModel):
    """The fictional case, once it is read."""

    ingested: Ingested
    unrouted: list[Evidence]
    assessment: Assessment
    explanation: Explanation
    proposals: Proposals
    decision: Decision


def run_demo(db: Database) -> Demo:
    """Load and read the fictional case. Its evidence reaches no other network."""
    from beliefgraph.ingest.discovery.proposing import propose
    from beliefgraph.ontology.exchange import INCIDENTS, import_ontology
    from beliefgraph.ontology.linking import relink

    if any(network.name == NETWORK and not network.fiction for network in list_networks(db)):
        raise ConflictError(f'You have a network of your own named "{NETWORK}". It was left alone.')
    import_ontology(db, INCIDENTS, ONTOLOGY, fiction=True)
    load_network(db, _FOLDER / "network.yaml", force=True)
    for source, grade in RATINGS.items():
        rate_source(db, source, grade)
    ingested = ingest(db, _FOLDER / "reports.csv", NETWORK)
    relink(db)
    return Demo(
        ingested=ingested,
        unrouted=unrouted(db, NETWORK),
        assessment=assess(db, NETWORK),
        explanation=explain(db, NETWORK, EXPLAINED),
        proposals=propose(db, NETWORK),
        decision=_decide(db),
    )


def _decide(db: Database) -> Decision:
    """The genetic algorithm plans, so that every install gives the same result."""
    load_courses(db, _FOLDER / "courses.yaml", replace=True)
    if any(plan.name == PLAN for plan in list_plans(db, NETWORK)):
        delete_plan(db, PLAN)
    choice = suggest_courses(db, NETWORK, as_of=PLANNED_AT)
    course = choice.courses[0].name
    first = plan_course(db, NETWORK, course, name=PLAN, solver="genetic", as_of=PLANNED_AT)
    proposed = replan(db, PLAN, solver="genetic")
    return Decision(first_choice=choice, first_plan=first, proposed=proposed)
