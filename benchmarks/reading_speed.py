"""Time the reader beside the same models called plainly through sentence-transformers.

Usage: OMP_NUM_THREADS=1 python -m benchmarks.reading_speed DATA_FOLDER
"""

import random
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np
from sentence_transformers import CrossEncoder, SentenceTransformer

from beliefgraph.language.embedding import DEFAULT_EMBEDDING_MODEL, embedder
from beliefgraph.language.entailment import ENTAILMENT_MODEL, entail
from beliefgraph.language.reading import read_claims
from beliefgraph.reasoning.classify.reader import Reader, Topic
from beliefgraph.reasoning.classify.scoring import STANCES, side
from benchmarks.reading_data import REPORTED, read_lines, stance_rows

T = TypeVar("T")

PAIRS = 200
# Of the feed's sentences, one in ten is about a hypothesis.
RELEVANT, IRRELEVANT = 30, 270
# The plain reader's bar for "about", on the cosine. It is the reader's own for ten statements.
PLAIN_BAR = 0.35


def timed(work: Callable[[], T]) -> tuple[T, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def show(name: str, count: int, ours: float, plain: float, quality: str) -> None:
    print(
        f"{name:12} {count / ours:6.1f} against {count / plain:6.1f} a CPU second: "
        f"{plain / ours:.1f} times. {quality}"
    )


def main(folder: Path) -> None:
    plain_embedder = SentenceTransformer(DEFAULT_EMBEDDING_MODEL, device="cpu")
    plain_judge = CrossEncoder(ENTAILMENT_MODEL, device="cpu").float()
    columns = [
        plain_judge.config.label2id[label] for label in ("entailment", "contradiction", "neutral")
    ]

    def judge_plainly(pairs: list[tuple[str, str]]) -> np.ndarray:
        return plain_judge.predict(pairs, batch_size=8)[:, columns]

    draw = random.Random(0)
    pairs = [
        (r.text, r.statement) for r in draw.sample(stance_rows(folder, "climate", "check"), PAIRS)
    ]
    texts = [text for text, _ in pairs]
    for warm in (embedder().encode, plain_embedder.encode):
        warm(texts[:4])
    for warm_pairs in (entail, judge_plainly):
        warm_pairs(pairs[:4])

    vectors, ours = timed(lambda: embedder().encode(texts))
    exact, plain = timed(lambda: plain_embedder.encode(texts))
    show(
        "embedding",
        PAIRS,
        ours,
        plain,
        f"Mean cosine to float32 {(vectors * exact).sum(1).mean():.4f}",
    )
    logits, ours = timed(lambda: entail(pairs)[:, :3])
    exact, plain = timed(lambda: judge_plainly(pairs))
    show(
        "entailment",
        PAIRS,
        ours,
        plain,
        f"Same answer {np.mean(logits.argmax(1) == exact.argmax(1)):.1%}",
    )

    rows = stance_rows(folder, "incidents", "check")
    statements = sorted({row.statement for row in rows})
    feed = [
        (r.text, set() if r.stance == "neither" else {(r.statement, r.stance)})
        for r in draw.sample(rows, RELEVANT)
    ]
    others = sorted({row["text"] for row in read_lines(folder, "commitment")})
    feed += [(text, set()) for text in draw.sample(others, IRRELEVANT)]
    sentences = [text for text, _ in feed]

    def read() -> list[set[tuple[str, str]]]:
        reader = Reader([Topic(statement, statement) for statement in statements])
        claims = [next(read_claims(text, REPORTED)) for text in sentences]
        found = reader.read(claims, reader.embed(claims))
        return [{(b.hypothesis, side(b.belief, b.disbelief)) for b in some} for some in found]

    def read_plainly() -> list[set[tuple[str, str]]]:
        cosines = plain_embedder.encode(sentences) @ plain_embedder.encode(statements).T
        nearest = [statements[at] for at in cosines.argmax(1)]
        stances = judge_plainly(list(zip(sentences, nearest, strict=True))).argmax(1)
        return [
            {(statement, STANCES[at])} if cosine >= PLAIN_BAR else set()
            for statement, at, cosine in zip(nearest, stances, cosines.max(1), strict=True)
        ]

    def right(found: list[set[tuple[str, str]]]) -> float:
        sided = [{one for one in some if one[1] != "neither"} for some in found]
        return float(
            np.mean([some == wanted for some, (_, wanted) in zip(sided, feed, strict=True)])
        )

    (found, ours), (plainly, plain) = timed(read), timed(read_plainly)
    show(
        "whole reader",
        len(feed),
        ours,
        plain,
        f"Right {right(found):.1%} against {right(plainly):.1%}",
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
