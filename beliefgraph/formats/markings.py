"""Handling markings, and the order of those of the Traffic Light Protocol."""

import re
from collections.abc import Iterable
from typing import Any

LEVELS = ("TLP:CLEAR", "TLP:WHITE", "TLP:GREEN", "TLP:AMBER", "TLP:AMBER+STRICT", "TLP:RED")
"""From the loosest. TLP 2.0 renamed WHITE as CLEAR."""

_LEVEL = r"(CLEAR|WHITE|GREEN|AMBER(?: ?[-+_ ] ?STRICT)?|RED)\b"
_IN_TEXT = re.compile(rf"\bTLP ?[-:_ ] ?{_LEVEL}", re.IGNORECASE)
_ALONE = re.compile(rf"(?:TLP ?[-:_ ]? ?)?{_LEVEL}", re.IGNORECASE)


def tlp_level(marking: str) -> str | None:
    """Return the level that a marking such as `tlp:amber` or `Amber` names, if it names one."""
    found = _ALONE.fullmatch(marking.strip())
    return _spelled(found[1]) if found else None


def levels_in(text: str) -> list[str]:
    """Return the levels that a text mentions."""
    return [_spelled(level) for level in _IN_TEXT.findall(text)] if "tlp" in text.lower() else []


def strictest(markings: Iterable[str]) -> str | None:
    """Return the strictest TLP level among markings of any kind."""
    levels = (level for marking in markings for level in [tlp_level(marking), *levels_in(marking)])
    return max(filter(None, levels), key=LEVELS.index, default=None)


def marked(markings: Iterable[str]) -> dict[str, Any]:
    """Return the properties `markings` and `tlp`, as far as there are any."""
    kept = sorted({tlp_level(marking) or marking for marking in markings})
    return {name: value for name, value in (("markings", kept), ("tlp", strictest(kept))) if value}


def _spelled(level: str) -> str:
    return "TLP:AMBER+STRICT" if level.upper().endswith("STRICT") else f"TLP:{level.upper()}"
