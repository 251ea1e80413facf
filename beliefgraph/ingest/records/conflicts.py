"""Messages that show two records with one id."""

import json
from datetime import datetime
from typing import Any

from beliefgraph.ingest.record import Record
from beliefgraph.language.claims import QUESTIONS

SHOWN = 160
"""Characters of each value, from just before the first that differs."""
_FIELDS = ("hypothesis", "belief", "disbelief", "source", "origin", "time", "title", "text")
_STORE_ONLY = frozenset(
    {"id", "digest", "undated", "ingested_at", "ingested_by", "retracted_at"}
    | {"retracted_by", "file", "copy_group", "group_origin", "default_origin", "origin_pinned"}
    | {"read_to", "answers", "resolved", "speaker"}
)


def content(record: Record) -> dict[str, Any]:
    """Return what a record says, without what it leaves out."""
    given = {field: getattr(record, field) for field in (*_FIELDS, "certainty")}
    given |= (record.answers or {}) | (record.properties or {})
    return {field: value for field, value in given.items() if value is not None}


def stored_content(stored: dict[str, Any]) -> dict[str, Any]:
    """Return what a stored record said, without what the store filled in."""
    filled = {"time"} if stored.get("undated") else set()
    filled |= {"origin"} if stored.get("origin") == stored["id"] else set()
    order = {field: at for at, field in enumerate((*_FIELDS, *QUESTIONS))}
    kept = sorted(stored.keys() - _STORE_ONLY - filled, key=lambda f: (order.get(f, len(order)), f))
    return {field: stored[field] for field in kept}


def conflict(record: Record, other_place: str, other: dict[str, Any]) -> str:
    """Say that a record's id is taken, and show both contents."""
    new = content(record)
    return (
        f'{record.place}: the id "{record.id}" is already used for other content.'
        " Give --replace (over HTTP, ?replace=true) to replace it.\n"
        f"  {other_place}: {_shown(other, new)}\n  here: {_shown(new, other)}"
    )


def _shown(values: dict[str, Any], other: dict[str, Any]) -> str:
    short = {field: _shortened(value, other.get(field)) for field, value in values.items()}
    return json.dumps(short, ensure_ascii=False, default=_plain)


def _shortened(value: Any, other: Any) -> Any:
    if not isinstance(value, str) or len(value) <= SHOWN:
        return value
    pairs = enumerate(zip(value, other if isinstance(other, str) else "", strict=False))
    start = max(next((at for at, (a, b) in pairs if a != b), 0) - SHOWN // 4, 0)
    return f"{'…' * (start > 0)}{value[start : start + SHOWN]}…"


def _plain(value: Any) -> str:
    return value.isoformat() if isinstance(value, datetime) else str(value)
