"""How to search. The options that SUBDUE has keep its names and meanings."""

from typing import Any, Literal, Self

from pydantic import BaseModel, Field, field_validator, model_validator

Measure = Literal["mdl", "size", "setcover", "separation", "surprise"]
_SUBDUE_NUMBERS = {"1": "mdl", "2": "size", "3": "setcover"}


class Options(BaseModel, extra="forbid", frozen=True):
    """What is left out takes the default that suits the measure."""

    eval: Measure | None = Field(
        None, description="mdl for a graph, surprise for evidence, separation with negatives"
    )
    beam: int | None = Field(None, ge=1, le=10_000, description="Patterns kept at each size")
    limit: int | None = Field(None, ge=0, description="Patterns to extend, in all")
    minsize: int = Field(1, ge=1, description="The fewest vertices in a pattern")
    maxsize: int | None = Field(None, ge=1, description="The most vertices in a pattern")
    nsubs: int = Field(3, ge=1, le=1000, description="Patterns to report from each iteration")
    iterations: int | None = Field(None, ge=0, description="0 goes on until nothing is gained")
    overlap: bool = Field(False, description="Instances may share vertices")
    prune: bool = Field(False, description="Drop a pattern that is worth less than its parent")
    threshold: float = Field(0, ge=0, le=1, description="Edits allowed, as a share of the size")
    seconds: float | None = Field(None, gt=0, description="Return the best found by then")

    @field_validator("eval", mode="before")
    @classmethod
    def _by_any_name(cls, given: Any) -> Any:
        name = "".join(filter(str.isalnum, str(given).lower()))
        return None if given is None else _SUBDUE_NUMBERS.get(name, name)

    @model_validator(mode="after")
    def _sizes_agree(self) -> Self:
        if self.maxsize and self.maxsize < self.minsize:
            raise ValueError("minsize is above maxsize")
        return self
