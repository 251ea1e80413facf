"""Put a plain question to a passage, with a model that quotes it or finds no answer."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from beliefgraph.language.claims import Span
from beliefgraph.language.runtime import Floats, load_model

# Trained on SQuAD 2.0, a third of whose questions have no answer, so it can decline.
QUESTION_MODEL = "deepset/tinyroberta-squad2"
# In word pieces. Longer answers are nearly always two answers and what lies between them.
LONGEST_ANSWER = 30
# The likeliest starts and ends that are paired up.
BREADTH = 12


class Reply(NamedTuple):
    """A stretch of the passage that may answer the question."""

    span: Span
    share: float
    """Its probability, given that the passage holds an answer."""
    margin: float
    """The log odds of this answer against there being none."""


def ask(pairs: Sequence[tuple[str, str]], model: str = QUESTION_MODEL) -> list[list[Reply]]:
    """Return the replies to each question about its passage, likeliest first."""
    reader = load_model(model, "question-answering")
    encodings = [reader.tokenizer.encode(question, passage) for question, passage in pairs]
    return [
        _replies(logits, [side == 1 for side in encoding.sequence_ids], encoding.offsets, passage)
        for (_, passage), encoding, logits in zip(
            pairs, encodings, reader.run(encodings), strict=True
        )
    ]


def _replies(logits: Floats, inside: list[bool], offsets: list[Span], passage: str) -> list[Reply]:
    tokens = np.flatnonzero(inside)
    starts, ends = (tokens[np.argsort(-logits[tokens, side])[:BREADTH]] for side in (0, 1))
    scores: dict[Span, float] = {}
    for start in starts:
        for end in ends[(ends >= start) & (ends < start + LONGEST_ANSWER)]:
            span = _whole_words(passage, offsets[start][0], offsets[end][1])
            score = float(logits[start, 0] + logits[end, 1])
            if span[0] < span[1]:
                scores[span] = float(np.logaddexp(scores.get(span, -np.inf), score))
    if not scores:
        return []
    total, none = np.logaddexp.reduce(list(scores.values())), float(logits[0].sum())
    replies = [Reply(span, float(np.exp(s - total)), s - none) for span, s in scores.items()]
    return sorted(replies, key=lambda reply: -reply.share)


def _whole_words(passage: str, start: int, end: int) -> Span:
    """Widen a span that cuts a word, and drop the marks at its ends."""
    while start < end and not (passage[start].isalnum() or passage[start] in "$\u00a3\u20ac"):
        start += 1
    while end > start and not (passage[end - 1].isalnum() or passage[end - 1] == "%"):
        end -= 1
    while 0 < start < end and passage[start - 1].isalnum():
        start -= 1
    while start < end < len(passage) and passage[end].isalnum():
        end += 1
    return start, end
