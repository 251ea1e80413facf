"""One source's view of another's claim, put as a sentence that the reader can weigh."""

import re


def as_sentence(text: str) -> str:
    """Return a name or a phrase with a full stop."""
    text = text.strip()
    return text if not text or text.endswith((".", "!", "?")) else f"{text}."


def first_sentence(text: str) -> str:
    """Return the sentence that a description leads with."""
    return re.split(r"(?<=[a-z\d)]{2}[.!?])\s+(?=[A-Z])|\n\s*\n", text.strip(), maxsplit=1)[0]


def opinion_of(claim: str, agreement: float) -> tuple[str, float | None]:
    """Return what is said by agreeing with a claim to a degree from 0 to 1, and how surely."""
    if agreement > 0.5:
        return as_sentence(claim), agreement
    claim = re.sub(r"^(The|An?|This|These)\b(?= )", lambda word: word[0].lower(), claim)
    if agreement == 0.5:
        return as_sentence(f"It is not known whether {claim}"), None
    return as_sentence(f"It is not true that {claim}"), round(1 - agreement, 9)
