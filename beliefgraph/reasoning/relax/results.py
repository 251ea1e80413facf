"""What `relax` takes and returns."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

ChangeKind = Literal[
    "case",
    "type",
    "spelling",
    "widened",
    "ontology",
    "meaning",
    "reversed",
    "longer",
    "dropped",
]


class Options(BaseModel):
    """How to relax a query. A condition is named by its text, a part of it, or its number."""

    model_config = ConfigDict(extra="forbid")

    pin: list[str | int] = Field([], description="Conditions that must stay as they are")
    weights: dict[str | int, Annotated[float, Field(gt=0, le=1e6)]] = Field(
        {}, description="What a change to a condition costs; 1 if not given"
    )
    at_least: int = Field(1, ge=1, le=10**9, description="The answers that a suggestion must give")
    limit: int = Field(5, ge=0, le=100, description="At most this many suggestions")
    rows: int = Field(5, ge=0, le=100_000, description="The rows to show of each suggestion")
    seconds: float = Field(30, gt=0, le=86_400, description="The time budget")
    meaning: bool = Field(True, description="Look for names close in meaning, with a text model")
    sites: bool = Field(True, description="Ask registered sites to define what this graph lacks")
    min_confidence: float = Field(0.7, gt=0, le=1, description="Of a rule that defines a value")


class ListedCondition(BaseModel):
    """One condition of the query."""

    number: int
    text: str
    kind: str


class Change(BaseModel):
    """What a suggestion does to one condition."""

    condition: str
    kind: ChangeKind
    words: str
    distance: float


class Answer(BaseModel):
    """A row of a suggestion."""

    values: dict[str, Any]
    misses: list[str] = Field(description="The original conditions that the row does not meet")


class Suggestion(BaseModel):
    """A nearby query that has answers. It takes the same parameters as the original."""

    query: str
    changes: list[Change]
    distance: float = Field(description="The sum over its changes; dropping a condition is 1")
    count: int = Field(description="The rows that it returns")
    matches: int = Field(description="The count or, for one total, the rows that went into it")
    rows: list[Answer]


class Definition(BaseModel):
    """A rule that stands in for a condition which this graph cannot test."""

    condition: str
    rule: str = Field(description="As Cypher")
    support: int = Field(description="The rows that met both the rule and the condition")
    confidence: float
    site: str | None = Field(description="Where it was learnt; null is here")


class ApproximateAnswer(Answer):
    """A row that probably meets the conditions that it misses."""

    confidence: float
    rules: list[Definition]


class Approximation(BaseModel):
    """The query, with learnt rules in place of what this graph does not record."""

    query: str
    definitions: list[Definition]
    count: int
    rows: list[ApproximateAnswer]


class SiteReply(BaseModel):
    """How one site answered."""

    site: str
    state: Literal["answered", "slow", "down", "refused"]
    rules: int = 0
    detail: str = ""


class Relaxation(BaseModel):
    """Why a query is empty, and what to ask in its place."""

    empty: bool | None = Field(description="Null if the time ran out before that was known")
    causes: list[list[str]] = Field(description="Each minimal set of conditions that fails")
    explanations: list[str] = Field(description="Each cause in words")
    succeeding: list[list[str]] = Field(description="Each maximal set that has answers")
    suggestions: list[Suggestion]
    approximations: list[Approximation] = []
    sites: list[SiteReply] = []
    conditions: list[ListedCondition]
    complete: bool
    notes: list[str]
    probes: int = Field(description="The queries that were sent")
    seconds: float
