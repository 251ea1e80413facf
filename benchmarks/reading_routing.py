"""Score routing on CLINC, TRAM and the fictional incidents, all with the same defaults.

Usage: python -m benchmarks.reading_routing DATA_FOLDER [EXAMPLES_EACH [OFFSET]]
"""

import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

from beliefgraph.language.reading import read_statement
from beliefgraph.reasoning.classify.reader import Reader, Topic
from beliefgraph.reasoning.classify.scoring import score_routing
from benchmarks.reading_data import incidents, read_lines


def topics(rows: list[dict[str, Any]], count: int, offset: int) -> list[Topic]:
    """Make a hypothesis of each label, with evenly spaced examples from `offset` on."""
    texts = defaultdict(list)
    for row in rows:
        texts[row["label"]].append(row["text"])
    return [
        Topic(
            label,
            label.replace("_", " "),
            tuple(
                own[(at * len(own) // min(count, len(own)) + offset) % len(own)]
                for at in range(min(count, len(own)))
            ),
        )
        for label, own in texts.items()
    ]


def show(name: str, known: list[Topic], rows: list[dict[str, Any]]) -> None:
    examples = {text for topic in known for text in topic.examples}
    rows = [row for row in rows if row["text"] not in examples]
    reader, claims = Reader(known), [read_statement(row["text"]) for row in rows]
    found = [match and match.hypothesis for match in reader.nearest(claims, reader.embed(claims))]
    score = score_routing([row["label"] for row in rows], found)
    none = "" if score.none_recall is None else f"   none of the above {score.none_recall:.1%}"
    print(
        f"{name:10} {score.rows:5} rows   in scope {score.accuracy:.1%}{none}   {reader.classifier}"
    )


def main(folder: Path, count: int = 5, offset: int = 0) -> None:
    show(
        "CLINC",
        topics(read_lines(folder, "clinc-train"), count, offset),
        read_lines(folder, "clinc-dev"),
    )
    tram = read_lines(folder, "tram")
    show("TRAM", topics(tram, count, offset), tram)
    fiction = incidents()
    rows = [{"text": text, "label": None} for text in fiction["unrelated"]]
    for statement, kinds in fiction["check"].items():
        rows += [{"text": text, "label": statement} for text in kinds["for"] + kinds["against"]]
    show("incidents", [Topic(statement, statement) for statement in fiction["check"]], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
