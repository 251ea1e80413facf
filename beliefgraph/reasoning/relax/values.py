"""Stored values and the query's constants, with their Cypher types."""

import json
import math
import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple

_TEMPORAL = {
    "DATE": "date",
    "ZONED DATETIME": "datetime",
    "LOCAL DATETIME": "localdatetime",
    "ZONED TIME": "time",
    "LOCAL TIME": "localtime",
    "DURATION": "duration",
}
_FAMILIES = {"INTEGER": "number", "FLOAT": "number", "STRING": "text", "BOOLEAN": "boolean"}
_DURATION = re.compile(r"(-?[\d.]+)([YMWDHS])")
_DAY = 86_400
_DATE_UNITS = {"Y": 365.25 * _DAY, "M": 30.44 * _DAY, "W": 7 * _DAY, "D": _DAY}
_TIME_UNITS = {"H": 3600.0, "M": 60, "S": 1}


class Value(NamedTuple):
    """A value as JSON holds it. The family is `number`, `text`, `list`, `date` and so on."""

    plain: Any
    family: str

    def literal(self, quote: str = "'") -> str:
        """Return the value as Cypher."""
        if self.family in _TEMPORAL.values():
            return f"{self.family}({_string(self.plain, quote)})"
        if self.family == "text":
            return _string(self.plain, quote)
        return json.dumps(self.plain).replace("e+", "e")

    @property
    def items(self) -> list["Value"]:
        """The members of a list, or else the value alone."""
        return list(self.plain) if self.family == "list" else [self]

    @property
    def is_temporal(self) -> bool:
        return self.family in _TEMPORAL.values()

    @property
    def position(self) -> float | None:
        """Where a number, a time, or text that spells one lies on its scale."""
        if self.family == "number":
            return float(self.plain)
        if self.family == "duration":
            days, _, clock = self.plain.partition("T")
            halves = ((days, _DATE_UNITS), (clock, _TIME_UNITS))
            return sum(
                float(n) * per[u] for half, per in halves for n, u in _DURATION.findall(half)
            )
        if self.family == "text" and (number := number_in(self.plain)) is not None:
            return number
        if self.family == "text" or self.is_temporal:
            day = "1970-01-01T" if self.family in ("time", "localtime") else ""
            with suppress(ValueError, OverflowError):
                moment = datetime.fromisoformat(day + self.plain.partition("[")[0])
                return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        return None

    @property
    def scale(self) -> str | None:
        """Values can be compared, once converted, if they share this."""
        if self.position is None:
            return None
        if self.family == "text":
            return "number" if number_in(self.plain) is not None else "calendar"
        return "calendar" if "date" in self.family else self.family


NULL = Value(None, "null")


def portable(expression: str) -> str:
    """Return Cypher for a value, with a time as Neo4j spells it: equality needs its zone's name."""
    return (
        f"CASE WHEN {expression} IS :: ZONED DATETIME | LOCAL DATETIME "
        f"THEN toStringOrNull({expression}) ELSE {expression} END"
    )


def typed(expression: str) -> str:
    """Return Cypher for a value and its type, as `read` takes them."""
    return f"[{portable(f'({expression})')}, valueType({expression})]"


def read(plain: Any, cypher_type: str) -> Value:
    """Return a value from what `typed` gave."""
    name = cypher_type.replace(" NOT NULL", "")
    if name.startswith("LIST<"):
        inner = name[5:-1]
        return Value(tuple(read(each, _type_of(each, inner)) for each in plain), "list")
    family = _FAMILIES.get(name) or _TEMPORAL.get(name)
    if plain is None:
        return NULL
    if family is None or (family == "number" and isinstance(plain, str)):
        return Value(str(plain), "other")
    return Value(plain, family)


def constant(plain: Any) -> Value:
    """Return a number, a text or a truth value."""
    return read(plain, _type_of(plain, "|"))


def _type_of(plain: Any, among: str) -> str:
    if "|" not in among:
        return among
    return {bool: "BOOLEAN", int: "INTEGER", float: "FLOAT", str: "STRING"}.get(type(plain), "ANY")


def number_in(text: str) -> float | None:
    """Return the number that a text spells."""
    with suppress(ValueError):
        return number if math.isfinite(number := float(text)) else None
    return None


def _string(text: str, quote: str) -> str:
    escaped = text.replace("\\", "\\\\").replace(quote, "\\" + quote)
    for character, escape in (("\n", "\\n"), ("\r", "\\r"), ("\t", "\\t")):
        escaped = escaped.replace(character, escape)
    return quote + escaped + quote
