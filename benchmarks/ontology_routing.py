"""Score routing on TRAM with and without the ATT&CK techniques of D3FEND.

Usage: python -m benchmarks.ontology_routing TEXT_FOLDER D3FEND_FILE

Each technique is a hypothesis, with its name as the statement and its code as its concept. The
phrases of half the reports chose the constants of ontology/routing.py; the other half is scored.
"""

import sys
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

from beliefgraph.language.claims import Claim
from beliefgraph.language.reading import read_statement
from beliefgraph.language.runtime import Floats
from beliefgraph.ontology.hierarchy import Concept, Hierarchy
from beliefgraph.ontology.routing import Guide
from beliefgraph.ontology.syntax.reading import read_rdf
from beliefgraph.ontology.terms import read_term
from beliefgraph.reasoning.classify.reader import Reader
from benchmarks.reading_data import read_lines
from benchmarks.reading_routing import topics


def hierarchy_in(file: Path) -> Hierarchy:
    described = read_rdf(file.read_bytes(), "turtle", file.name).descriptions
    terms = {n[1:-1]: t for n, some in described.items() if (t := read_term(n, some)).is_concept}
    return Hierarchy(
        (
            Concept(i, t.label, t.synonyms, t.definition, t.deprecated, t.codes)
            for i, t in terms.items()
        ),
        ((i, p[1:-1]) for i, t in terms.items() for p in t.parents if p[1:-1] in terms),
    )


def is_scored(row: dict[str, Any]) -> bool:
    return zlib.crc32(row["report"].encode()) % 2 == 1


def score(
    hierarchy: Hierarchy, rows: list[dict[str, Any]], claims: list[Claim], vectors: Floats
) -> None:
    for count in (0, 5):
        plain = [
            replace(
                t, statement=hierarchy.label(hierarchy.require(t.id)), examples=t.examples[:count]
            )
            for t in topics(rows, 5, 0)
        ]
        guide = Guide(hierarchy, [[topic.id] for topic in plain])
        described = [replace(t, related=guide.descriptions(at)) for at, t in enumerate(plain)]
        examples = {text for topic in plain for text in topic.examples}
        kept = [n for n, row in enumerate(rows) if is_scored(row) and row["text"] not in examples]
        for name, reader in (
            ("no ontology", Reader(plain)),
            ("names and hierarchy", Reader(plain, distances=[guide])),
            ("and definitions", Reader(described, distances=[guide])),
        ):
            found = reader.nearest([claims[n] for n in kept], vectors[kept])
            right = sum(
                bool(m and m.hypothesis == rows[n]["label"])
                for n, m in zip(kept, found, strict=True)
            )
            print(
                f"{count} examples, {len(kept):,} phrases, {name}: {right / len(kept):.1%}",
                flush=True,
            )


def main(folder: Path, file: Path) -> None:
    rows = read_lines(folder, "tram")
    claims = [read_statement(row["text"]) for row in rows]
    score(hierarchy_in(file), rows, claims, Reader([]).embed(claims))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
