"""Which field of a record each column or key stands for."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache

from beliefgraph.errors import InputError
from beliefgraph.ingest.inputs.values import as_name, shown

QUESTIONS = ("who", "what", "where", "when", "why", "how")
FIELDS = (
    *("id", "hypothesis", "belief", "disbelief", "source", "origin", "time", "title", "text"),
    *QUESTIONS,
)
RESERVED = frozenset(
    {"digest", "undated", "ingested_at", "ingested_by", "retracted_at", "retracted_by"}
    | {"embedding", "embedding_model", "file", "kind", "speaker", "certainty", "copy_group"}
    | {"sketch", "default_origin", "origin_given", "supersedes", "read_to", "resolved"}
    | {"answers", "period_start", "period_end", "origin_pinned", "group_origin", "named"}
)
"""The store's own properties. A field of one of these names is kept as `given_<name>`."""

_LIKENESS = {"belief": 0.8, "disbelief": 0.8, "hypothesis": 0.8, "source": 0.83, "origin": 0.83}
"""The fields that change a belief, and how like one a name must be to count as a slip for it."""
_OTHER_WORDS = frozenset(
    {"relief", "believer", "believed", "hypothetical", "resource", "course", "sourced", "original"}
    | {"originid", "sourceid", "sourceip", "outsource", "hypnosis"}
)
_DRESSED = re.compile(
    r"(belief|disbelief|hypothesis)(id|name|key|score|value|mass|level|pct|percent)"
)
_SHORT = {"hyp": "hypothesis", "hypo": "hypothesis", "believe": "belief", "beleive": "belief"}


@dataclass(frozen=True, slots=True)
class Layout:
    """The meaning of each position in a row."""

    fields: dict[str, int]
    extras: dict[str, int]
    """By the name under which each is kept, sorted, so that their order changes no digest."""
    slips: dict[int, tuple[str, str]]
    """For a column that looks like a misspelt field: its name and that field."""


@lru_cache(maxsize=1024)
def layout_of(names: tuple[Hashable, ...]) -> Layout:
    """Return the layout of a header. The error names no place: the caller knows it."""
    fields: dict[str, int] = {}
    extras: dict[str, int] = {}
    for position, given in enumerate(names):
        try:
            name = as_name(given)
        except InputError as error:
            raise InputError(f"a field's name {error}") from error
        if name is None or "\0" in name:
            raise InputError(f"{shown(given)} cannot be the name of a field.")
        if name.casefold() in FIELDS:
            name, kept = name.casefold(), fields
        else:
            name, kept = f"given_{name}" if name in RESERVED else name, extras
        if name in kept:
            raise InputError(f'the field "{name}" is given twice.')
        kept[name] = position
    slips = {
        position: (name, meant)
        for name, position in extras.items()
        if (meant := _meant(name)) and meant not in fields
    }
    return Layout(fields, dict(sorted(extras.items())), slips)


@lru_cache(maxsize=4096)
def _meant(name: str) -> str | None:
    letters = re.sub(r"[\W\d_]", "", name.casefold())
    if dressed := _DRESSED.fullmatch(letters):
        return dressed[1]
    if letters in _OTHER_WORDS or letters in _SHORT or len(letters) > len("hypothesises"):
        return _SHORT.get(letters)
    likeness = {field: SequenceMatcher(None, letters, field).ratio() for field in _LIKENESS}
    field = max(likeness, key=likeness.__getitem__)
    if field in ("source", "origin") and (len(letters) > len(field) or letters != name.casefold()):
        return None
    return field if likeness[field] >= _LIKENESS[field] else None
