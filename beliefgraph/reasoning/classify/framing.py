"""How a sentence holds what it says of a statement: asserted, denied, hedged, asked or supposed.

An entailment model takes "if the dockers strike" and "are they on strike?" too nearly at their
word, and misses many denials. These rules look only at the part of the sentence that shares the
statement's words, so that "The strike goes on, but talks may resume" is not a hedged strike.
"""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import median_low

from beliefgraph.language.hedges import Hedge, Hedges
from beliefgraph.language.lexicon import AUXILIARIES, word_set


def _any(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


_WORD = re.compile(r"[^\W_]+")
_EMPTY = AUXILIARIES | word_set(
    "a an the of in on at to for from by with as and or but that this these those it its there "
    "their they he she his her him them we i you our your my not no will would can could may "
    "might should than then so if s t which who what about into through any some also more"
)
_PARTS = re.compile(
    r";|(?<=\w\w)[.!?]\s|,?\s(?:but|although|though|whereas)\s|,\s(?:and|while|so|yet)\s", re.I
)

_NOT = r"not|\w+n't|cannot|never|no|nobody|none|neither|nor"
NEGATION = _any(rf"(?!not only)(?:{_NOT}|nothing|without|hardly|lack\w*|fail(?:s|ed)? to|unable)")
_CONTRAST = _any(
    "false|untrue|myth|hoax|fake|wrong|end(?:s|ed)|over(?=\\W*$|,)|call(?:s|ed) off|refus\\w+"
    "|stopp?(?:s|ed)?|normal(?:ly)?|usual|reopen\\w*|re(?:sum|turn|stor|start)\\w*|negative|remain\\w*"
)
# What follows one of these is taken for granted, even in a question or a condition.
_FACTIVE = _any(
    r"(?:reali[sz]|notic|recogni[sz]|discover|remember|regret|forg[eo]t|understand|understood)\w*"
    r"(?! (?:if|whether))|aware(?= that)|(?<!don't )(?<!do not )(?<!you )kn[eo]ws?(?! (?:if|whether|of)\b)(?= \w)"
    r"|(?<=did you )know|(?<=do you )know(?= that)|bothers?(?= \w+ that)"
)
_THINK = (
    r"think|thinks|thought|believe[sd]?|suppose[sd]?|expect(?:s|ed)?|feel|felt|imagined?|seems?"
)
_DISBELIEVED = _any(rf"(?:{_NOT})(?: \w+){{0,2}} (?:{_THINK})")
_IMAGINED = _any(
    r"(?:might|may|could|would|perhaps|maybe)(?: \w+){0,3} (?:think|thought|say|said|believed?"
    r"|imagined?|assumed?|suspect|feel|felt)"
)
_ASKED = re.compile(r"\?\W*$")
_TAG_QUESTION = re.compile(r",\s*(?:\w+n't|do|does|did|is|are|was|can|would) \w+\?\W*$", re.I)
_OPEN = _any(
    r"whether(?! or not)|(?:ask|wonder|know|knew|unclear|sure|clear|see|say|check|determin)\w*"
    r"(?: \w+)? if|(?:neither confirm\w* n|not confirm\w* )or den\w+"
    r"|(?:not|cannot|\w+n't|declined to|refused to|unable to)(?: be| been| yet)* (?:confirm|verif)\w*"
)
_CONDITION = re.compile(
    r"\b(?:(?<!as )(?<!even )(?<!, )if(?! (?:any|anything|not|so)\b\W*[,.])|(?<=, )if(?! any| not)|unless"
    r"|in the event|in case(?! of)|provided that|assuming|supposing|(?:as|so) long as)\b"
    r"|^\W*(?:should|suppose|imagine|were(?=(?: \w+){1,6} to )|had(?= [^,]+,.* would))\b",
    re.IGNORECASE,
)
_WISHED = _any(
    r"hop(?:e|es|ed|ing)(?= that| \w+ (?:\w+ )?(?:will|would))|wish(?:es|ed)?|pretend\w*"
    r"|demand(?:s|ed|ing) that|call(?:s|ed|ing) (?:for|on)(?=(?: \S+){1,6} to )|urg(?:es|ed|ing)"
    r"|threaten(?:s|ed|ing)? to"
)
_TALK = r"(?:report|claim|rumou?r|allegation|accusation|suggestion|speculation|stor(?:y|ie)|talk|idea|notion)s?"
_UNTRUE = (
    r"false|untrue|baseless|unfounded|groundless|incorrect|wrong|fabricated|nonsense|fake|not true"
)
# Each way to deny, and the words that would affirm the same thing.
_DENIALS = (
    (
        _any(
            r"(?<!was )(?<!were )(?<!been )(?<!being )(?<!are )(?<!is )den(?:y|ies|ied|ying)"
            r"(?! (?:\w+ )?(?:access|entry|bail|permission|visas?|service)\b)(?: any)?"
        ),
        "confirmed",
    ),
    (
        _any(
            r"(?:dismiss|reject|refut|disput|debunk|rebut|contradict|quash)\w*"
            rf"(?=(?: \S+){{0,3}} {_TALK}\b| that\b)|rul(?:e|es|ed|ing) out"
        ),
        "confirmed",
    ),
    (
        _any(
            rf"(?:(?<=is )|(?<=are )|(?<=was )|(?<=were )|(?<=as ))(?:\w+ly )?(?:{_UNTRUE})(?! \w+s\b)"
        ),
        "true",
    ),
    (_any(r"an? (?:hoax|myth|lie|fabrication|false alarm)"), "real"),
    (_any(r"no(?= (?:\w+ )?(?:evidence|signs?|indications?|proof|trace|truth)\b)"), "clear"),
    (_any(r"false(?:ly)?(?= (?:report|claim|rumou?r))"), ""),
)
_UNDONE = re.compile(rf"\b(?:{_NOT}|declined to|refused to)(?: \w+){{0,2}} $", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Framing:
    """How one sentence holds one statement."""

    text: str
    """The sentence without its hedge."""
    hedge: Hedge | None
    withheld: str | None
    """Why the sentence asserts nothing of the statement, if it does not."""
    affirmed: str | None
    """For a denial, the sentence as it would affirm the same thing."""
    negated: bool
    contrasted: bool
    """Whether it has a word that reverses a state without negating it, such as "reopened"."""
    granted: bool
    disbelieved: bool
    imagined: bool

    def affirming(self) -> "Framing":
        """Return the framing of what a denial denies."""
        text = self.affirmed or self.text
        return replace(
            self, text=text, affirmed=None, negated=bool(NEGATION.search(text)), contrasted=False
        )


@lru_cache(maxsize=1 << 12)
def stems(text: str) -> frozenset[str]:
    """Return the beginnings of the words that carry a text's content."""
    return frozenset(_stem(word) for word in _WORD.findall(text.lower()) if word not in _EMPTY)


def _stem(word: str) -> str:
    return word.removesuffix("s")[:5]


def frame(text: str, statement: str, hedges: Hedges) -> Framing:
    """Return how `text` holds `statement`."""
    text, statement = (" ".join(t.replace("\u2019", "'").split()) for t in (text, statement))
    start, focus, end = _focus(text, stems(statement))
    part, lead = text[start:end], text[start:focus]
    granted = any(
        len(stems(text[start + f.end() : end]) & stems(statement)) > 1
        for f in _FACTIVE.finditer(lead)
    )
    hedge = _hedge(text, statement, start, end, hedges)
    affirmed = _affirmed(text, statement, start, end)
    return Framing(
        text=hedge.remove(text) if hedge else text,
        hedge=hedge,
        withheld=None if granted else _withheld(part, lead, statement),
        affirmed=affirmed,
        negated=bool(NEGATION.search(part)) and not (hedge and hedge.probability < 0.5),
        contrasted=bool(_CONTRAST.search(part)),
        granted=granted,
        disbelieved=not granted and bool(_DISBELIEVED.search(lead)),
        imagined=not granted and bool(_IMAGINED.search(lead)),
    )


def _focus(text: str, wanted: frozenset[str]) -> tuple[int, int, int]:
    """Return the start of the part that shares most words, the middle of those, and its end."""
    shared = [(w.start(), _stem(w[0].lower())) for w in _WORD.finditer(text)]
    shared = [(at, stem) for at, stem in shared if stem in wanted]
    if not shared:
        return 0, len(text), len(text)
    edges = [0, *(found.start() + 1 for found in _PARTS.finditer(text)), len(text)]
    start, end = max(
        zip(edges, edges[1:], strict=False),
        key=lambda part: len({stem for at, stem in shared if part[0] <= at < part[1]}),
    )
    inside = [at for at, _ in shared if start <= at < end]
    return start, max(inside[-1] if len(inside) < 3 else 0, median_low(inside)), end


def _withheld(part: str, lead: str, statement: str) -> str | None:
    if _ASKED.search(part) and not _TAG_QUESTION.search(part):
        return "It asks a question."
    if _OPEN.search(part) and not _OPEN.search(statement):
        opened = _OPEN.search(lead) or "whether" not in part.lower()
        if opened:
            return "It leaves the matter open."
    if _CONDITION.search(part) and not _CONDITION.search(statement):
        supposed = _CONDITION.search(lead) or re.search(
            r"\b(?:will|would|could|might|may)\b", part, re.I
        )
        if supposed:
            return "It states a condition."
    if _WISHED.search(lead) and not _WISHED.search(statement):
        return "It states a wish, a demand or a threat."
    return None


def _hedge(text: str, statement: str, start: int, end: int, hedges: Hedges) -> Hedge | None:
    """Return the most doubtful hedge, unless the statement is hedged and so can match it."""
    if any(hedges.find(statement)):
        return None
    within = (hedge for hedge in hedges.find(text) if start <= hedge.start < end)
    return min(within, key=lambda hedge: hedge.probability, default=None)


def _affirmed(text: str, statement: str, start: int, end: int) -> str | None:
    """Return a denial turned into an affirmation, unless the statement is itself of a denial."""
    if any(pattern.search(statement) for pattern, _ in _DENIALS):
        return None
    for pattern, affirming in _DENIALS:
        for found in pattern.finditer(text):
            # "Some say that the port is shut, but the mayor denied it" denies the part before.
            looks_back = found.start() >= end and len(stems(text[found.end() :])) < 2
            if (start <= found.start() < end or looks_back) and not _UNDONE.search(
                text, 0, found.start()
            ):
                return (
                    text[: found.start()]
                    + affirming
                    + re.sub(r"(?i)\bany ", "", text[found.end() :])
                )
    return None
