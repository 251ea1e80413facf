"""A claim's answers as stored text, so that it can be routed again without being read again."""

import json
from collections.abc import Mapping, Sequence

from beliefgraph.language.claims import Answer
from beliefgraph.schema.times import from_micros, to_micros


def answers_to_json(answers: Mapping[str, Sequence[Answer]]) -> str:
    """Return each answer as a list: name, span, period, whether it is a proper name, and words."""
    rows = {
        question: [
            [a.name, a.span, a.period and [to_micros(time) for time in a.period], a.proper, a.words]
            for a in found
        ]
        for question, found in answers.items()
    }
    return json.dumps(rows, ensure_ascii=False, separators=(",", ":"))


def answers_from_json(text: str | None) -> dict[str, list[Answer]]:
    """Return the answers that `answers_to_json` was given."""
    return {
        question: [
            Answer(
                name,
                span and (span[0], span[1]),
                period and (from_micros(period[0]), from_micros(period[1])),
                proper,
                words,
            )
            for name, span, period, proper, words in rows
        ]
        for question, rows in json.loads(text or "{}").items()
    }
