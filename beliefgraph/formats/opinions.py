"""One source's view of another's claim, put as a sentence that the reader can weigh."""

import re


def as_sentence(text: str) -> str:
    """Return a name or a phrase with a full stop."""
    text = text.strip()
    return text if not text or text.endswith((".", "!", "?")) else f"{text}."


def first_sentence(text: str) -> str:
    """Return the sentence that a description leads with."""
    return re.split(r"(?<=[a-z\d)]{2}[.!?])\s+(?=[A-Z])|\n\s*\n", text.strip(), maxsplit=1)[0]


def certainty_of(confidence: float) -> float:
    """Return the probability that an author puts on what they assert with a confidence of 0 to 1.

    Low confidence in a claim is no claim to the contrary, so it never goes under even odds.
    """
    return round((1 + confidence) / 2, 9)


def opinion_of(claim: str, agreement: float) -> tuple[str, float | None]:
    """Return what is said by agreeing with a claim to a degree from 0 to 1, and how surely."""
    if agreement > 0.5:
        return as_sentence(claim), agreement
    claim = re.sub(r"^(The|An?|This|These)\b(?= )", lambda word: word[0].lower(), claim)
    if agreement == 0.5:
        return as_sentence(f"It is not known whether {claim}"), None
    return as_sentence(f"It is not true that {claim}"), round(1 - agreement, 9)
