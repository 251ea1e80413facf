"""A network as its file describes it."""

import re
from collections import Counter
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from beliefgraph.errors import InputError, did_you_mean
from beliefgraph.reasoning.belief.networks.spans import duration_seconds, period_bounds, period_text

DEFAULT_WEIGHT = 0.8
UNRATED_RELIABILITY = 0.6
MAX_NAME = 200
"""Names and ids are index keys, which Neo4j limits to about 8,000 bytes."""


def _text(value: Any) -> Any:
    return str(value) if isinstance(value, int | float) and not isinstance(value, bool) else value


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _period(value: Any) -> Any:
    if isinstance(value, dict) and value and set(value) <= {"from", "to", "start", "end"}:
        return period_text(value.get("from", value.get("start")), value.get("to", value.get("end")))
    return period_text(*value) if isinstance(value, list) and len(value) == 2 else _text(value)


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return value.replace(",", ".") if isinstance(value, str) else value


def _valid(parse: Any) -> AfterValidator:
    return AfterValidator(lambda text: parse(text) and text)


Text = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1), BeforeValidator(_text)
]
Name = Annotated[Text, Field(max_length=MAX_NAME)]
Texts = Annotated[list[Text], BeforeValidator(_listed)]
Weight = Annotated[float, Field(ge=-1, le=1, allow_inf_nan=False), BeforeValidator(_number)]
Share = Annotated[float, Field(ge=0, le=1, allow_inf_nan=False), BeforeValidator(_number)]
Combine = Annotated[
    Literal["fuse", "all", "any"], BeforeValidator(lambda v: v.lower() if isinstance(v, str) else v)
]


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", validate_by_name=True, serialize_by_alias=True)

    @model_validator(mode="before")
    @classmethod
    def _plain_keys(cls, given: Any) -> Any:
        """Take `Half life` for `half_life`, and a key with no value as not given."""
        if not isinstance(given, dict):
            return given
        keys = [re.sub(r"[ -]", "_", str(key).strip().lower()) for key in given]
        if twice := [key for key, count in Counter(keys).items() if count > 1]:
            raise ValueError(f'"{twice[0]}" is given twice')
        return {k: v for k, v in zip(keys, given.values(), strict=True) if v is not None}


class HypothesisSpec(_Part):
    """A statement that may be true."""

    id: Name
    statement: Text
    description: Text | None = None
    combine: Combine = "fuse"
    half_life: Annotated[Text, _valid(duration_seconds)] | None = None
    period: Annotated[Text, BeforeValidator(_period), _valid(period_bounds)] | None = None
    examples: Texts = []
    concepts: Texts = []


class LinkSpec(_Part):
    """A link from an indicator to the hypothesis that it bears on."""

    source: Name = Field(alias="from")
    target: Name = Field(alias="to")
    weight: Weight | None = None
    if_true: Weight | None = None
    if_false: Weight | None = None
    locked: bool = Field(False, description="Whether overrides and fitting must leave it alone")

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if None not in (self.weight, self.if_true) and self.weight != self.if_true:
            raise ValueError("give weight or if_true, not both")
        return self

    def weights(self, combine: str) -> tuple[float, float]:
        """Return `if_true` and `if_false`, for a link into a node that combines in this way."""
        if self.weight is None and (self.if_true, self.if_false) != (None, None):
            return self.if_true or 0.0, self.if_false or 0.0
        weight = DEFAULT_WEIGHT if self.weight is None else self.weight
        implied = 0.0 if combine == "fuse" else 0.0 - weight
        return weight, implied if self.if_false is None else self.if_false

    @classmethod
    def between(
        cls, source: str, target: str, if_true: float, if_false: float, locked: bool, combine: str
    ) -> "LinkSpec":
        """Return the link in its shortest form."""
        ends: dict[str, Any] = {"source": source, "target": target, "locked": locked}
        short = cls.model_construct(**ends, weight=if_true)
        if short.weights(combine) == (if_true, if_false):
            return short
        return cls.model_construct(**ends, if_true=if_true, if_false=if_false)


class NetworkSpec(_Part):
    """A network of hypotheses."""

    name: Name
    version: int | None = Field(
        None, ge=1, description="The stored version that this was made from"
    )
    description: Text | None = None
    fiction: bool = False
    unrated_reliability: Share = UNRATED_RELIABILITY
    hypotheses: list[HypothesisSpec] = []
    links: list[LinkSpec] = []

    def document(self) -> dict[str, Any]:
        """Return what a file would hold, leaving out defaults."""
        return self.model_dump(exclude_defaults=True)


_KEYS = [
    field.alias or name
    for part in (NetworkSpec, HypothesisSpec, LinkSpec)
    for name, field in part.model_fields.items()
]


def parse_network(document: Any, place: str) -> NetworkSpec:
    """Validate a network, reporting every fault together. `place` names it in messages."""
    if not isinstance(document, dict):
        raise InputError(f"{place}: a network is a mapping with a name, hypotheses and links.")
    try:
        spec = NetworkSpec.model_validate(document)
    except ValidationError as error:
        problems = [_described(dict(fault)) for fault in error.errors()]
    else:
        problems = _structural_problems(spec)
    if problems:
        raise InputError(*(f"{place}{problem}" for problem in problems), "Nothing was stored.")
    return spec


def _described(fault: dict[str, Any]) -> str:
    path = list(fault["loc"])
    where = ""
    if len(path) > 1 and isinstance(path[1], int):
        where = f", {'link' if path[0] == 'links' else 'hypothesis'} {path[1] + 1}"
        path = path[2:]
    key = path[0] if path else None
    if fault["type"] == "extra_forbidden":
        return f'{where}: "{key}" is not a known key.{did_you_mean(str(key), _KEYS)}'
    if fault["type"] == "missing":
        return f'{where}: "{key}" is missing.'
    cause = fault["msg"].removeprefix("Value error, ").replace("Input should", "should")
    cause = re.sub(r"a valid dictionary.*", "a mapping of keys to values", cause)
    if fault["type"] != "value_error":
        cause += f", not {str(fault['input'])[:60]!r}"
    return f"{where}: {key} {cause}." if key else f"{where}: {cause}."


def _structural_problems(spec: NetworkSpec) -> list[str]:
    from beliefgraph.reasoning.belief.graph import BeliefNetwork, CycleError, Link

    problems = []
    if "/" in spec.name:
        problems.append(': the name cannot hold "/", since it is part of an address.')
    numbers: dict[str, int] = {}
    for number, hypothesis in enumerate(spec.hypotheses):
        if numbers.setdefault(hypothesis.id, number) != number:
            problems.append(f', hypothesis {number + 1}: the id "{hypothesis.id}" is given twice.')
    pairs: dict[tuple[str, str], int] = {}
    for number, link in enumerate(spec.links, 1):
        problems += [
            f', link {number}: no hypothesis "{end}".{did_you_mean(end, numbers)}'
            for end in (link.source, link.target)
            if end not in numbers
        ]
        if pairs.setdefault((link.source, link.target), number) != number:
            problems.append(f", link {number}: {link.source} -> {link.target} is given twice.")
    if not problems:
        try:
            links = [Link(numbers[source], numbers[target], 1, 0) for source, target in pairs]
            BeliefNetwork(["fuse"] * len(numbers), links)
        except CycleError as cycle:
            path = " -> ".join(spec.hypotheses[number].id for number in cycle.path)
            problems.append(f": the links form a cycle: {path}.")
    return problems
