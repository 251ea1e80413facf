"""Routes for action rules, Chase, the other learners and pivots. Each has a limit of size."""

from typing import Any

from pydantic import BaseModel, Field

from beliefgraph.api.http.access import AsReader, AsWriter, guarded_router
from beliefgraph.api.http.database import QUERY_BODY
from beliefgraph.errors import LimitError
from beliefgraph.reasoning.cases.actions import advice
from beliefgraph.reasoning.cases.actions.advice import Advice, CaseQuestion
from beliefgraph.reasoning.cases.actions.operations import (
    SERVED_CELLS,
    SERVED_RULES,
    SERVED_SECONDS,
    ActionQuestion,
    ActionRules,
    find_actions,
)
from beliefgraph.reasoning.cases.chase import imputing, masking
from beliefgraph.reasoning.cases.chase.imputing import FilledValue
from beliefgraph.reasoning.cases.chase.masking import Masking
from beliefgraph.reasoning.cases.fills import load_fills
from beliefgraph.reasoning.cases.learners import operations as learning
from beliefgraph.reasoning.cases.learners.operations import Anomalies, Clustering, Comparison
from beliefgraph.reasoning.cases.learners.selection import Method, RankedAttribute
from beliefgraph.reasoning.cases.models import ShownModel
from beliefgraph.reasoning.cases.pivot import operations as pivoting
from beliefgraph.reasoning.cases.pivot.tabulating import Pivot, PivotQuestion
from beliefgraph.reasoning.cases.sets import Fill

router = guarded_router("Learning from cases")

LEARNT_CELLS = 200_000
"""A learner cannot be stopped, so its time is bounded by the size of the set."""
MAX_EVIDENCE = 200_000


class _Request(BaseModel, extra="forbid"):
    pass


class ImputeRequest(_Request):
    columns: list[str] = []
    min_confidence: float = 0


class FillRequest(ImputeRequest):
    sites: bool = False
    ask: dict[str, list[str]] = {}


class HideRequest(_Request):
    column: str
    rows: list[int] | None = None
    keep: list[str] = []
    margin: float = 0.1
    exact: bool = False


class _Selecting(_Request):
    select: int | None = None
    select_by: Method = "rank"
    ontologies: list[str] = []


class FitRequest(_Selecting):
    name: str
    kind: str
    target: str | None = None
    options: dict[str, Any] = {}


class CompareRequest(_Selecting):
    target: str
    kinds: list[str] = []
    folds: int = Field(5, le=10)
    noise: float = 0.1
    missing: float = 0.2


class ClusterRequest(_Request):
    classes: int | None = None
    target: str | None = None


class AnomalyRequest(_Request):
    method: learning.Detection = "mahalanobis"
    share: float = 0.05
    target: str | None = None
    usual: str | None = None
    limit: int = Field(20, ge=1, le=10_000)


class SelectRequest(_Request):
    target: str | None = None
    count: int | None = None
    by: Method = "rank"


def _actions(db: AsReader, name: str, asked: ActionQuestion, model: str | None) -> ActionRules:
    if (asked.limit or 0) > SERVED_RULES:
        raise LimitError(f"One request gives at most {SERVED_RULES:,} rules.")
    asked.limit = asked.limit or SERVED_RULES
    return find_actions(db, name, asked, model, SERVED_CELLS, SERVED_SECONDS)


@router.post("/cases/{name}/actions", openapi_extra=QUERY_BODY)
def actions(db: AsReader, name: str, asked: ActionQuestion) -> ActionRules:
    """Find action rules: the best 20,000, in a set of up to 2 million cells, within 60 seconds."""
    return _actions(db, name, asked, None)


@router.put("/cases/{name}/actions/{model}", openapi_extra=QUERY_BODY)
def store_actions(db: AsWriter, name: str, model: str, asked: ActionQuestion) -> ActionRules:
    """Find action rules, and store them as a model."""
    return _actions(db, name, asked, model)


@router.post("/cases/{name}/advice", openapi_extra=QUERY_BODY)
def advise(db: AsReader, name: str, asked: CaseQuestion) -> Advice:
    """Give the cheapest changes for one case."""
    return advice.advise(db, name, asked, SERVED_CELLS, SERVED_SECONDS)


@router.post("/cases/{name}/imputation", openapi_extra=QUERY_BODY)
def impute(db: AsReader, name: str, given: ImputeRequest) -> list[FilledValue]:
    """Give values for the gaps in a set of up to 200,000 cells, and store nothing."""
    return imputing.impute(db, name, **dict(given), dry_run=True, max_cells=LEARNT_CELLS).fills


@router.put("/cases/{name}/fills", openapi_extra=QUERY_BODY)
def fill(db: AsWriter, name: str, given: FillRequest) -> list[FilledValue]:
    """Fill the gaps, and mark each value as filled."""
    return imputing.impute(db, name, **dict(given), max_cells=LEARNT_CELLS).fills


@router.get("/cases/{name}/fills")
def fills(db: AsReader, name: str) -> list[Fill]:
    """List the filled values, each with its reason."""
    return load_fills(db, name)


@router.delete("/cases/{name}/fills")
def clear_fills(db: AsWriter, name: str) -> list[Fill]:
    """Make the filled values unknown again."""
    return imputing.clear_fills(db, name)


@router.post("/cases/{name}/masking", openapi_extra=QUERY_BODY)
def hide(db: AsReader, name: str, given: HideRequest) -> Masking:
    """Give a copy of a set from which Chase cannot rebuild a column."""
    return masking.hide(db, name, **dict(given), max_cells=LEARNT_CELLS, seconds=SERVED_SECONDS)


@router.post("/cases/{name}/models", openapi_extra=QUERY_BODY)
def fit(db: AsWriter, name: str, given: FitRequest) -> ShownModel:
    """Learn a model of any kind from up to 200,000 cells, and store it."""
    return learning.fit(db, set=name, **dict(given), max_cells=LEARNT_CELLS)


@router.post("/cases/{name}/comparison", openapi_extra=QUERY_BODY)
def compare(db: AsReader, name: str, given: CompareRequest) -> Comparison:
    """Cross-validate learners on up to 200,000 cells. None starts after 60 seconds."""
    return learning.compare(db, name, **dict(given), max_cells=LEARNT_CELLS, seconds=SERVED_SECONDS)


@router.post("/cases/{name}/clusters", openapi_extra=QUERY_BODY)
def cluster(db: AsReader, name: str, given: ClusterRequest) -> Clustering:
    """Find the classes in up to 200,000 cells."""
    return learning.cluster(db, name, **dict(given), max_cells=LEARNT_CELLS)


@router.post("/cases/{name}/anomalies", openapi_extra=QUERY_BODY)
def anomalies(db: AsReader, name: str, given: AnomalyRequest) -> Anomalies:
    """List the strangest cases in up to 200,000 cells."""
    return learning.find_anomalies(db, name, **dict(given), max_cells=LEARNT_CELLS)


@router.post("/cases/{name}/selection", openapi_extra=QUERY_BODY)
def select_attributes(db: AsReader, name: str, given: SelectRequest) -> list[RankedAttribute]:
    """Choose attributes, by ranking or by clustering."""
    return learning.select_attributes(db, name, **dict(given), max_cells=LEARNT_CELLS)


@router.post("/cases/{name}/pivot", openapi_extra=QUERY_BODY)
def pivot_cases(db: AsReader, name: str, asked: PivotQuestion) -> Pivot:
    """Cross-tabulate a set of up to 2 million cells."""
    return pivoting.pivot_cases(db, name, asked, SERVED_CELLS)


@router.post("/networks/{name}/pivot", openapi_extra=QUERY_BODY)
def pivot_evidence(db: AsReader, name: str, asked: PivotQuestion) -> Pivot:
    """Cross-tabulate up to 200,000 pieces of a network's evidence."""
    return pivoting.pivot_evidence(db, name, asked, MAX_EVIDENCE)
