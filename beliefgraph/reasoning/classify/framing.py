"""How a sentence holds what it says of a statement: asserted, denied, hedged, asked or supposed.

An entailment model takes "if the dockers strike" and "are they on strike?" too nearly at their
word, and misses many denials. These rules look only at the part of the sentence that shares the
statement's words, so that "The strike goes on, but talks may resume" is not a hedged strike.
"""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import dropwhile, pairwise
from statistics import median_high

from beliefgraph.language.hedges import Hedge, Hedges
from beliefgraph.language.lexicon import AUXILIARIES, word_set
from beliefgraph.language.tagging import FINITE, tag_words


def _any(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


_WORD = re.compile(r"[^\W_]+")
_EMPTY = AUXILIARIES | word_set(
    "a an the of in on at to for from by with as and or but that this these those it its there "
    "their they he she his her him them we i you our your my not no will would can could may "
    "might should than then so if s t which who what about into through any some also more"
)
_PARTS = re.compile(
    r";|(?<=\w\w)[.!?]\s|,?\s(?:but|although|though|whereas)\s|,\s(?:and|while|so|yet)\s"
    r"|^\W*(?:although|though|while|despite|because|after|contrary to)\b[^,]+,",
    re.IGNORECASE,
)
# Once the statement's words are past, one of these opens a remark on something else.
_ASIDE = re.compile(r",\s(?:which|who|\w+ing)\b|\s(?:because|after|and (?=\w+ \w))", re.IGNORECASE)

_NOT = r"not|\w+n't|cannot|never|no|nobody|none|neither|nor"
NEGATION = _any(rf"(?!not only)(?:{_NOT}|nothing|without|hardly|lack\w*|fail(?:s|ed)? to|unable)")
_CONTRAST = _any(
    "false|untrue|myth|hoax|fake|wrong|end(?:s|ed)|over(?=\\W*$|,)|call(?:s|ed) off"
    "|refus\\w+|stopp?(?:s|ed)?|normal(?:ly)?|usual|reopen\\w*"
    "|re(?:sum|turn|stor|start)\\w*|negative|remain\\w*"
)
# What follows one of these is taken for granted, even in a question or a condition.
_FACTIVE = _any(
    r"(?:reali[sz]|notic|recogni[sz]|remember|regret|forg[eo]t|understand|understood)\w*"
    r"(?! (?:if|whether))|aware(?= that)|(?<!don't )(?<!do not )(?<!you )"
    r"kn[eo]w[sn]?(?! (?:if|whether|of|as|to|for)\b)(?= \w)|(?<=n't you )know"
    r"|(?<=did you )know"
    r"|(?<=do you )know(?= that)|bothers?(?= \w+ that)"
)
_THINK = (
    r"think|thinks|thought|believe[sd]?|suppose[sd]?|expect(?:s|ed)?|feel|felt|imagined?|seems?"
)
_DISBELIEVED = _any(rf"(?:{_NOT})(?: \w+){{0,2}} (?:{_THINK})")
_IMAGINED = _any(
    r"(?:might|may|could|would|perhaps|maybe)(?: \w+){0,3} (?:think|thought|say|said|believed?"
    r"|imagined?|assumed?|suspect|feel|felt)"
)
_ASKED = re.compile(r"(?:(?!, but |[;.!:] )[^?])*\?", re.IGNORECASE)
# Speech that is written down often loses its question marks.
_INVERTED = re.compile(r"(?:^|[,:] )(?:\w+ )?(?:do|does|did)(?:n't)? (?:you|they|we|s?he) \w", re.I)
_MODAL = _any("will|would|could|might|may")
_TAG_QUESTION = re.compile(r",\s*(?:\w+n't|do|does|did|is|are|was|can|would) \w+\?\W*$", re.I)
_WHETHER = _any(
    r"whether(?! or not)|(?:not|\w+n't)(?: necessarily)? (?:mean|saying|prove)|"
    r"(?:ask|wonder|know|knew|unclear|sure|clear|see|say|check|determin)\w*"
    r"(?: \w+)? if"
)
_UNCONFIRMED = _any(
    r"(?:neither confirm\w* n|not confirm\w* )or den\w+"
    r"|(?:not|cannot|\w+n't|declined to|refused to|unable to)"
    r"(?: be| been| yet)* (?:confirm|verif)\w*"
)
_CONDITION = re.compile(
    r"\b(?:(?<!as )(?<!even )(?<!, )if(?! (?:any|anything|not|so)\b\W*[,.])"
    r"|(?<=, )if(?! any| not)|unless|in the event|in case(?! of)"
    r"|provided that|assuming|supposing|(?:as|so) long as)\b"
    r"|^\W*(?:should|suppose|imagine|were(?=(?: \w+){1,6} to )|had(?= [^,]+,.* would))\b",
    re.IGNORECASE,
)
_WISHED = _any(
    r"hop(?:e|es|ed|ing)(?= that| \w+ (?:\w+ )?(?:will|would))|wish(?:es|ed)?|pretend\w*"
    r"|demand(?:s|ed|ing) that|call(?:s|ed|ing) (?:for|on)(?=(?: \S+){1,6} to )|urg(?:es|ed|ing)"
    r"|threaten(?:s|ed|ing)? to"
)
_PLANNED = _any(
    r"(?:plan(?:s|ned|ning)?|intend(?:s|ed|ing)?|vot(?:e|es|ed|ing)|prepar(?:e|es|ed|ing)) to"
)
_FORECAST = _any(r"will|would|going to|about to|plan\w*|intend\w*|prepar\w*|vot\w+|want\w*")
_TALK = (
    r"(?:report|claim|rumou?r|allegation|accusation|suggestion"
    r"|speculation|stor(?:y|ie)|talk|idea|notion)s?"
)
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
            rf"(?:(?<=is )|(?<=are )|(?<=was )|(?<=were )|(?<=as ))"
            rf"(?:\w+ly )?(?:{_UNTRUE})(?! \w+s\b)"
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
    predicate: float
    """The share of the words of the statement's predicate that the sentence has."""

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
    start, focus, end = _focus(text, statement)
    part, lead = text[start:end], text[start:focus]
    factives = (found.end() for found in _FACTIVE.finditer(lead))
    granted = next((at for at in factives if len(stems(part[at:]) & stems(statement)) > 1), 0)
    hedge = _hedge(text, statement, start + granted, end, hedges)
    affirmed = _affirmed(text, statement, start, end)
    return Framing(
        text=hedge.remove(text) if hedge else text,
        hedge=hedge,
        withheld=None if granted else _withheld(text, start, focus, end, statement),
        affirmed=affirmed,
        negated=bool(NEGATION.search(part)) and not (hedge and hedge.probability < 0.5),
        contrasted=bool(_CONTRAST.search(part)),
        granted=bool(granted),
        disbelieved=not granted and bool(_DISBELIEVED.search(lead)),
        imagined=not granted and bool(_IMAGINED.search(lead)),
        predicate=len(_predicate(statement) & stems(part)) / max(len(_predicate(statement)), 1),
    )


@lru_cache(maxsize=1 << 12)
def _predicate(statement: str) -> frozenset[str]:
    """Return the stems of what a statement says of its subject, without names."""
    words = dropwhile(lambda word: word.tag not in FINITE, tag_words(statement))
    return stems(" ".join(word.text for word in words if word.tag != "NNP"))


def _focus(text: str, statement: str) -> tuple[int, int, int]:
    """Return the part that shares most words with the statement: its start, its point, its end."""
    found = ((word.start(), _stem(word[0].lower())) for word in _WORD.finditer(text))
    shared = [(at, stem) for at, stem in found if stem in stems(statement)]
    if not shared:
        return 0, len(text), len(text)
    start, end = max(
        pairwise([0, *(edge.end() for edge in _PARTS.finditer(text)), len(text)]),
        key=lambda part: sum(
            1 + (stem in _predicate(statement))
            for stem in {stem for at, stem in shared if part[0] <= at < part[1]}
        ),
    )
    firsts = {stem: at for at, stem in reversed(shared) if start <= at < end}
    said = [at for stem, at in firsts.items() if stem in _predicate(statement)]
    if not said:
        return start, max(firsts.values()), end
    aside = _ASIDE.search(text, max(firsts.values()), end)
    return start, median_high(said), aside.start() if aside else end


def _withheld(text: str, start: int, focus: int, end: int, statement: str) -> str | None:
    def has(pattern: re.Pattern[str], until: int) -> bool:
        found = pattern.search(text[start:end])
        return found is not None and start + found.start() < until and not pattern.search(statement)

    if (_ASKED.match(text, focus) or has(_INVERTED, focus)) and not _TAG_QUESTION.search(text):
        return "It asks a question."
    if has(_WHETHER, focus) or has(_UNCONFIRMED, end):
        return "It leaves the matter open."
    if has(_CONDITION, end if _MODAL.search(text, start, end) else focus):
        return "It states a condition."
    if has(_WISHED, focus):
        return "It states a wish, a demand or a threat."
    if has(_PLANNED, focus) and not (
        _FORECAST.search(statement) or NEGATION.search(text, start, focus)
    ):
        return "It states a plan, not that the thing has happened."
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
