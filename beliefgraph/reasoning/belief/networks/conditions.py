"""Conditions on a hypothesis, as a network's author writes them: `belief >= 0.7`, `contested`."""

import operator
import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple, get_args

from beliefgraph.errors import did_you_mean
from beliefgraph.reasoning.belief.weights import Verdict, conflict, masses, verdict

MEASURES = ("belief", "disbelief", "unknown", "plausibility", "probability", "conflict")
_COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    ">=": operator.ge,
    ">": operator.gt,
    "<=": operator.le,
    "<": operator.lt,
}
_SPELLINGS = {"≥": ">=", "≤": "<=", "at least": ">=", "at most": "<=", "above": ">", "below": "<"}
_COMPARED = re.compile(
    rf"(?:([a-z]*?) ?(?:is )?({'|'.join([*_COMPARISONS, *_SPELLINGS])}) ?)?"
    r"(\d++(?:[.,]\d++)?|[.,]\d++) ?(%?)"
)
_VERDICT = re.compile(r"(?:verdict ?(?:==?|is|:)? ?)?([a-z]+)")
_DIGITS = 12
"""A value that meets a level exactly may come back from logarithms a little short of it."""


class Condition(NamedTuple):
    """A measure compared with a level or, if `sign` is empty, the verdict named by `measure`."""

    measure: str
    sign: str = ""
    level: float = 0.0

    def __str__(self) -> str:
        if not self.sign:
            return f"verdict is {self.measure}"
        return f"{self.measure} {self.sign} {self.level:.12g}"

    def holds(self, weight_for: float, weight_against: float) -> bool:
        """Say whether a hypothesis with these weights meets the condition."""
        if not self.sign:
            return verdict(weight_for, weight_against) == self.measure
        value = round(self.value(weight_for, weight_against), _DIGITS)
        return _COMPARISONS[self.sign](value, self.level)

    def value(self, weight_for: float, weight_against: float) -> float:
        """Return the measure that is compared."""
        belief, disbelief, unknown = map(float, masses(weight_for, weight_against))
        clash = float(conflict(weight_for, weight_against))
        values = (belief, disbelief, unknown, belief + unknown, belief + unknown / 2, clash)
        return values[MEASURES.index(self.measure)]


@lru_cache(maxsize=4096)
def parse_condition(text: str) -> Condition:
    """Read one condition. A bare number is the least belief."""
    written = " ".join(text.lower().split())
    if found := _COMPARED.fullmatch(written):
        measure, sign = found[1] or "belief", found[2] or ">="
        level = round(float(found[3].replace(",", ".")) / (100 if found[4] else 1), _DIGITS)
        if measure not in MEASURES:
            hint = did_you_mean(measure, MEASURES).rstrip("?") or f" Use {', '.join(MEASURES)}"
            raise ValueError(f'"{text}" names no measure.{hint}')
        if level > 1:
            raise ValueError(f'"{text}" needs a level from 0 to 1, or a percentage')
        return Condition(measure, _SPELLINGS.get(sign, sign), level)
    if (found := _VERDICT.fullmatch(written)) and found[1] in get_args(Verdict):
        return Condition(found[1])
    raise ValueError(f'"{text}" is not a condition such as "belief >= 0.7" or "contested"')


def parse_conditions(text: str) -> list[Condition]:
    """Read conditions that are joined by "and"."""
    parts = re.split(r"(?<!\s)\s++and\s+", text, flags=re.IGNORECASE)
    return [parse_condition(part) for part in parts]
