"""Score the six questions on Giveme5W1H's gold standard, beside that tool's stored answers.

Usage: python -m benchmarks.questions_news DATA_FOLDER
"""

import argparse
import json
import re
import time
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean
from typing import Any

from beliefgraph.language.claims import QUESTIONS
from beliefgraph.language.events import main_event
from beliefgraph.language.reading import read_claims

IGNORED = frozenset(["a", "an", "the", "of", "in", "on", "at", "to"])

Row = dict[str, Any]


def word_f1(answer: str, gold: str) -> float:
    found, wanted = (
        Counter(word for word in re.findall(r"\w+", text.lower()) if word not in IGNORED)
        for text in (answer, gold)
    )
    shared = (found & wanted).total()
    return 2 * shared / (found.total() + wanted.total()) if shared else 0.0


def scores(rows: Sequence[Row], answers: Sequence[dict[str, str]]) -> list[float]:
    """Return, for each question, the best F1 against any gold answer, where there is one."""
    return [
        100
        * mean(
            max(word_f1(first.get(question) or "", gold) for gold in row["gold"][question])
            for row, first in zip(rows, answers, strict=True)
            if row["gold"].get(question)
        )
        for question in QUESTIONS
    ]


def first_answers(row: Row, *, quick: bool) -> dict[str, str]:
    reported = datetime.fromisoformat(row["time"]).replace(tzinfo=UTC) if row["time"] else None
    event = main_event(row["title"], row["text"], reported, quick=quick)
    return {question: found[0].words or "" for question, found in event.items() if found}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds news.jsonl")
    lines = (parser.parse_args().data / "news.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    readers: dict[str, Callable[[Row], dict[str, str]]] = {
        "Giveme5W1H": lambda row: row["peer"],
        "quick": lambda row: first_answers(row, quick=True),
        "full": lambda row: first_answers(row, quick=False),
    }
    parts = {"tuned": [r for n, r in enumerate(rows) if n % 3 != 2], "held out": rows[2::3]}
    print(f"{'':22}", *(f"{name:>6}" for name in (*QUESTIONS, "mean", "CPU ms")))
    for name, reader in readers.items():
        reader(rows[0])
        for part, chosen in parts.items():
            started = time.process_time()
            answers = [reader(row) for row in chosen]
            cost = 1000 * (time.process_time() - started) / len(chosen)
            found = scores(chosen, answers)
            print(f"{name:12}{part:10}", *(f"{n:6.1f}" for n in (*found, mean(found), cost)))
    started = time.process_time()
    count = sum(1 for row in rows for _ in read_claims(row["text"], datetime.now(UTC)))
    print(f"every sentence: {count / (time.process_time() - started):.0f} a CPU second")


if __name__ == "__main__":
    main()
