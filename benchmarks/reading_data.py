"""The labelled sets that the reading benchmarks share."""

import json
import zlib
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from beliefgraph.language.claims import Claim
from beliefgraph.language.reading import read_claims
from beliefgraph.reasoning.classify.reader import Reader, Topic
from beliefgraph.reasoning.classify.scoring import Stance

REPORTED = datetime(2026, 3, 10, tzinfo=UTC)
STANCE_SETS = ("climate", "health", "commitment", "incidents")


class Row(NamedTuple):
    statement: str
    text: str
    stance: Stance


def read_lines(folder: Path, name: str) -> list[dict[str, Any]]:
    with (folder / f"{name}.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def incidents() -> dict[str, Any]:
    text = Path(__file__).with_name("reading_incidents.yaml").read_text(encoding="utf-8")
    return dict(yaml.safe_load(text))


def stance_rows(folder: Path, name: str, part: str) -> list[Row]:
    """Return the "tune" or the "check" part of a set. A third of the statements check."""
    if name == "incidents":
        return [
            Row(statement, text, "neither" if kind == "elsewhere" else kind)
            for statement, kinds in incidents()[part].items()
            for kind, texts in kinds.items()
            for text in texts
        ]
    return [
        Row(row["claim"], row["text"], row.get("stance") or _committed(row["certainty"]))
        for row in read_lines(folder, name)
        if (zlib.crc32(row["claim"].encode()) % 3 == 0) == (part == "check")
    ]


def _committed(certainty: float) -> Stance:
    return "for" if certainty >= 1 else "against" if certainty <= -1 else "neither"


def reports(rows: Sequence[Row]) -> Iterator[tuple[Row, Reader, list[Claim]]]:
    """Yield each row's sentences, and a reader whose hypotheses have their statements as ids."""
    reader = Reader([Topic(text, text) for text in sorted({row.statement for row in rows})])
    for row in rows:
        yield row, reader, list(read_claims(row.text, REPORTED))
