"""The six questions for a report's main event."""

from datetime import datetime

from beliefgraph.language.claims import QUESTIONS, Answer


def main_event(
    title: str | None, text: str, time: datetime | None, *, quick: bool = False
) -> dict[str, list[Answer]]:
    """Return the answers to each of the six questions, best first."""
    answers: dict[str, list[Answer]] = {question: [] for question in QUESTIONS}
    if title:
        answers["what"].append(Answer(title, (0, len(title)), words=title, in_title=True))
    return answers
