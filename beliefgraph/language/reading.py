"""From a report's text to its claims."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from beliefgraph.language.claims import QUESTIONS, Answer, Claim
from beliefgraph.language.sentences import find_sentences


def read_claims(text: str, time: datetime | None) -> Iterator[Claim]:
    """Yield one claim for each sentence, in order."""
    for start, end in find_sentences(text):
        yield Claim(text[start:end], (start, end), time)


def deepen(claims: Sequence[Claim]) -> None:
    """Improve the answers of these claims in place."""


def claim_from_answers(answers: Mapping[str, Sequence[str]], time: datetime | None) -> Claim:
    """Return the claim of a record that gives some of the six questions and no text."""
    given = {q: [Answer(name) for name in answers[q]] for q in QUESTIONS if answers.get(q)}
    text = " ".join(answer.name for found in given.values() for answer in found)
    return Claim(text, time=time, answers=given)


def read_statement(text: str) -> Claim:
    """Read a hypothesis's statement as one claim."""
    return Claim(text, (0, len(text)))
