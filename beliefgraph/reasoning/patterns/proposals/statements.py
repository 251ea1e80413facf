"""Puts findings into words, taken from the reports themselves."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from beliefgraph.language.tagging import tag_words
from beliefgraph.reasoning.patterns.proposals.clusters import Vectors

Encode = Callable[[Sequence[str]], Vectors]

TRIED = 5
"""Sentences of a group from which its statement may be cut."""
MOST_WORDS = 30
PER_WORD = 0.008
"""Likeness given up for a statement that is a word shorter."""
_FINITE = ("VBD", "VBZ", "VBP", "MD")
_ASIDE = re.compile(r",|\s(?:on|at|in|near|from|for|after|before|during|since|while|last|and)\s")
_ADJUNCT = r"(?:,?\s(?:which|that))?(?:\s(?:has|have|had|is|are|was|were|been|being|often|also))*"
_BACKWARD = re.compile(
    rf"{_ADJUNCT},?\s(?:because(?: of)?|due to|owing to|as a result of|result(?:ed|s)? from"
    r"|(?:caused|triggered|brought on|prompted) by|blamed on)\s",
    re.IGNORECASE,
)
_FORWARD = re.compile(
    rf"{_ADJUNCT}(?:\s(?:can|will|may))?,?\s"
    r"(?:caus(?:ed|es|ing)|(?<=can )cause|(?<=will )cause|l(?:ed|eads?|eading) to"
    r"|result(?:ed|s|ing)? in|trigger(?:ed|s|ing)|brought about|gave rise to)\s",
    re.IGNORECASE,
)
_FRONTED = re.compile(r"(?:because(?: of)?|due to|owing to|as a result of)\s(.+?),\s(.+)", re.I)
_DENIED = re.compile(
    r"\b(?:no|not|never|nor|nobody|nothing|none|denie[sd]|unlikely|whether)\b|n[\u2019']t\b", re.I
)
_TOLD = re.compile(r",\s(?:according to\s.*|[^,]*\b(?:said|says|reported))$")
_TELLING = re.compile(r"^[^,]{0,80}\b(?:said|says|reported|found|repeat) that\s")


def assertions(texts: Sequence[str]) -> list[str]:
    """Return the sentences that neither deny nor ask. Examples must speak for a hypothesis.

    Where nearly all deny or ask, that is the group's subject, and all are returned.
    """
    plain = [text for text in texts if not (_DENIED.search(text) or text.endswith("?"))]
    return plain if 4 * len(plain) > len(texts) else list(texts)


def as_sentence(words: str) -> str:
    """Return words with a capital and a full stop."""
    words = " ".join(words.split()).rstrip(",;: ")
    return words[:1].upper() + words[1:] + "." * (not words.endswith((".", "?", "!", '"')))


def _has_verb(words: str) -> bool:
    return any(word.tag in _FINITE for word in tag_words(words))


def _cuts(text: str) -> list[str]:
    """Return a sentence, and its beginnings that are clauses and end before a time or a place."""
    plain = _TOLD.sub("", text.rstrip(".")) if _TOLD.search(text.rstrip(".")) else text
    cuts = [" ".join(_TELLING.sub("", plain).split()[:MOST_WORDS])]
    for aside in _ASIDE.finditer(cuts[0]):
        start = cuts[0][: aside.start()]
        tags = [word.tag for word in tag_words(start)]
        if len(tags) > 3 and tags[-1].startswith(("NN", "VBN")) and _has_verb(start):
            cuts.append(start)
    return [as_sentence(cut) for cut in cuts]


def statement_for(texts: Sequence[str], centre: Vectors, encode: Encode) -> str:
    """Return the short clause, among the central sentences, that is nearest a group's centre."""
    cuts = list(dict.fromkeys(cut for text in texts[:TRIED] for cut in _cuts(text)))
    costs = [PER_WORD * len(cut.split()) for cut in cuts]
    return cuts[int(np.argmax(encode(cuts) @ centre - costs))]


def cause_and_effect(sentence: str) -> tuple[str, str] | None:
    """Return both as statements, where a sentence says that one thing brought about another."""
    text = _TOLD.sub("", " ".join(sentence.split()).rstrip(".!"))
    if text.endswith("?"):
        return None
    if fronted := _FRONTED.fullmatch(text):
        sides = fronted[1], fronted[2]
    elif cue := _BACKWARD.search(text) or _FORWARD.search(text):
        left, right = text[: cue.start()], text[cue.end() :]
        if _DENIED.search(left):
            return None
        sides = (right, left) if cue.re is _BACKWARD else (left, right)
    else:
        return None
    if not all(len(side.split()) > 1 for side in sides):
        return None
    cause, effect = (as_sentence(s if _has_verb(s) else f"{s} occurred") for s in sides)
    return cause, effect
