"""Group a sentence's words into phrases, and find the subject and verb of a clause."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from beliefgraph.language.lexicon import AUXILIARIES, BE, BODIES, phrase_set, word_set
from beliefgraph.language.tagging import FINITE, NOUNS, Word, tag_words


class Kind(Enum):
    NOUN = auto()
    VERB = auto()
    TIME = auto()
    PREPOSITION = auto()
    SUBORDINATOR = auto()
    RELATIVE = auto()
    AND = auto()
    MODIFIER = auto()
    COMMA = auto()
    QUOTE = auto()
    STOP = auto()


@dataclass(slots=True)
class Phrase:
    kind: Kind
    words: list[Word]
    aside: str | None = None
    """What stands in brackets straight after it, such as its short form."""
    lower: str = field(init=False)

    def __post_init__(self) -> None:
        self.lower = " ".join([word.lower for word in self.words])

    @property
    def start(self) -> int:
        return self.words[0].start

    @property
    def end(self) -> int:
        return self.words[-1].end

    @property
    def head(self) -> Word:
        """Its last word, but for a verb's particle or a name's number."""
        last = self.words[-1]
        return self.words[-2] if last.tag in ("RP", "CD") and len(self.words) > 1 else last

    @property
    def finite(self) -> bool:
        return self.kind is Kind.VERB and self.words[0].tag in FINITE

    @property
    def passive(self) -> bool:
        return self.head.tag == "VBN" and any(word.lower in BE for word in self.words[:-1])


@dataclass(slots=True)
class Sentence:
    """A sentence in phrases. Its words count from its own start, which is `offset` in a report."""

    text: str
    offset: int
    phrases: list[Phrase]
    quotations: list[tuple[int, int]]
    """The stretches within quotation marks, which may have opened in an earlier sentence."""

    def is_quoted(self, at: int) -> bool:
        return any(start <= at < end for start, end in self.quotations)

    def words(self, start: int, end: int) -> str:
        """Return the text between two of its own offsets, on one line."""
        return " ".join(self.text[start:end].split())


class Clause(NamedTuple):
    """Indexes into a sentence's phrases. A headline or a fragment may lack a subject or a verb."""

    subject: int | None
    verb: int | None


_SUBORDINATORS = word_set(
    "that because although though while whilst if unless whether whereas when once how why"
)
_ALSO_OPEN_CLAUSES = word_set("after before as since until")
_PARTICLES = word_set("out up down off away back")
_COMPOUNDS = sorted(
    compound.split()
    for compound in phrase_set(
        "as a result of,as a consequence of,in response to,in retaliation for,in revenge for,"
        "in protest at,in protest against,in protest over,in protest of,on account of,by means of,"
        "on suspicion of,in front of,because of,due to,owing to,thanks to,according to,next to,"
        "close to,ahead of,out of,such as,as well as,in order,in an effort,in an attempt,in a bid"
    )
)
_COMPOUND_STARTS = frozenset(compound[0] for compound in _COMPOUNDS)
_ABOUT = frozenset(
    tuple(pair.split()) for pair in phrase_set("at least,more than,less than,fewer than,up to")
)
_SINGLE = {
    "TIME": Kind.TIME,
    "CC": Kind.AND,
    "IN": Kind.PREPOSITION,
    "TO": Kind.PREPOSITION,
    "RP": Kind.PREPOSITION,
    "PRP": Kind.NOUN,
    "EX": Kind.NOUN,
    ",": Kind.COMMA,
    "-": Kind.COMMA,
    '"': Kind.QUOTE,
    ".": Kind.STOP,
    ":": Kind.STOP,
} | dict.fromkeys(["WDT", "WP", "WP$", "WRB"], Kind.RELATIVE)
# One letter for each word, so that a phrase is a regular expression.
_LETTERS = (
    dict.fromkeys(NOUNS, "n")
    | dict.fromkeys(["DT", "PRP$"], "d")
    | {"JJ": "j", "CD": "c", "POS": "p", "RB": "r", "TO": "t", "MD": "x", "VB": "b", "TIME": "w"}
    | dict.fromkeys(["VBD", "VBZ", "VBP", "VBG", "VBN"], "v")
)
_NOUN_PHRASE = re.compile(
    r"(?:q+(?=[dc]))?(?:d{1,2}w?|wp)?(?:r?j(?:,(?=jn))?|[nc]p?|n&(?=n)){0,24}[nc]|d(?![jr])"
)
_QUOTED_MODIFIER = re.compile(r'(?<=[dj ])"([jnc]{1,5})"(?=j{0,3}n)')
_VERB_PHRASE = re.compile(r"(?:tr?(?=b)|(?:xr{0,3}){0,4})[vbx]")


def find_phrases(sentence: str, start: int = 0, names: Container[str] = ()) -> list[Phrase]:
    """Return the phrases of `sentence` from `start` on, without what stands in brackets."""
    words, asides = _without_asides(tag_words(sentence, start, names), sentence)
    letters = _letters(words)
    phrases: list[Phrase] = []
    at = 0
    while at < len(words):
        kind, end = _phrase_at(words, letters, at)
        phrases.append(Phrase(kind, words[at:end], asides.get(end)))
        at = end
    return list(_with_long_names(phrases))


def _without_asides(words: list[Word], sentence: str) -> tuple[list[Word], dict[int, str]]:
    kept: list[Word] = []
    asides: dict[int, str] = {}
    opened: int | None = None
    for at, word in enumerate(words):
        kept.append(word)
        if word.tag == "(" and (at or words[-1].tag != ")"):
            opened = len(kept) - 1
        elif word.tag == ")" and opened is not None:
            asides[opened] = sentence[kept[opened].end : word.start]
            del kept[opened:]
            opened = None
    return kept, asides


def _letters(words: list[Word]) -> str:
    letters = [_LETTERS.get(word.tag, word.tag if word.tag in ',"' else " ") for word in words]
    for at, word in enumerate(words):
        if (word.lower in AUXILIARIES and word.tag != "VB") or (
            word.lower in ("be", "have") and letters[at - 1] != "t"
        ):
            letters[at] = "x"
        elif word.lower == "&":
            letters[at] = "&"
        elif word.tag == "CD" and at > 1 and (words[at - 2].lower, words[at - 1].lower) in _ABOUT:
            letters[at - 2 : at] = "qq"
    return _QUOTED_MODIFIER.sub(r"j\1j", "".join(letters))


def _phrase_at(words: list[Word], letters: str, at: int) -> tuple[Kind, int]:
    word = words[at]
    if word.lower in _COMPOUND_STARTS:
        ahead = [w.lower for w in words[at : at + 4]]
        for compound in _COMPOUNDS:
            end = at + len(compound)
            if ahead[: len(compound)] == compound and letters[end - 1 : end + 1] != "tb":
                return Kind.PREPOSITION, end
    if found := _NOUN_PHRASE.match(letters, at):
        return Kind.NOUN, found.end()
    if found := _VERB_PHRASE.match(letters, at):
        return Kind.VERB, _verb_end(words, letters, found.end())
    if word.lower in _SUBORDINATORS and word.tag not in ("WDT", "PRP"):
        return Kind.SUBORDINATOR, at + 1
    return _SINGLE.get(word.tag, Kind.MODIFIER), at + 1


def _verb_end(words: list[Word], letters: str, end: int) -> int:
    if words[end - 1].lower in ("be", "have") and letters[end : end + 1] == "v":
        end += 1
    ahead = [word.lower for word in words[end : end + 2]]
    if ahead and ahead[0] in _PARTICLES and ahead[-1] != "of":
        words[end].tag = "RP"
        end += 1
    return end


def _with_long_names(phrases: list[Phrase]) -> Iterator[Phrase]:
    """Make one phrase of "Ministry of Health" and of "Gulf of Aden"."""
    at = 0
    while at < len(phrases):
        phrase = phrases[at]
        while at + 2 < len(phrases) and _continues_name(phrase, phrases[at + 1], phrases[at + 2]):
            link, rest = phrases[at + 1 : at + 3]
            for word in (*link.words, *rest.words[: rest.words[0].lower == "the"]):
                word.tag = "NNP"
            phrase = Phrase(Kind.NOUN, phrase.words + link.words + rest.words, rest.aside)
            at += 2
        yield phrase
        at += 1


def _continues_name(phrase: Phrase, link: Phrase, rest: Phrase) -> bool:
    last = phrase.words[-1]
    if last.tag != "NNP" or link.words[0].lower not in ("of", "for") or rest.kind is not Kind.NOUN:
        return False
    named = rest.words[rest.words[0].lower == "the" :]
    opens = last.lower in BODIES or last.lower in ("gulf", "strait", "bay", "republic", "states")
    return opens and bool(named) and named[0].tag == "NNP"


def find_clause(phrases: Sequence[Phrase], start: int, end: int) -> Clause:
    """Return the main clause among `phrases[start:end]`."""
    while start < end and phrases[start].kind in (Kind.QUOTE, Kind.AND, Kind.MODIFIER, Kind.COMMA):
        start += 1
    if start < end and _opens_side_clause(phrases[start]):
        for comma in range(start, end):
            if phrases[comma].kind is Kind.COMMA:
                clause = _plain_clause(phrases, comma + 1, end)
                if clause.subject is not None and clause.verb is not None:
                    return clause
    return _plain_clause(phrases, start, end)


def _opens_side_clause(phrase: Phrase) -> bool:
    if phrase.kind is Kind.VERB:
        return phrase.words[0].lower not in AUXILIARIES
    return phrase.kind in (Kind.SUBORDINATOR, Kind.PREPOSITION) and phrase.lower != "that"


def _plain_clause(phrases: Sequence[Phrase], start: int, end: int) -> Clause:
    first = next((at for at in range(start, end) if phrases[at].finite), start)
    # "Correction: the port is open" has a label before its subject.
    start = max((at + 1 for at in range(start, first) if phrases[at].lower == ":"), default=start)
    nouns = [at for at in range(start, end) if phrases[at].kind is Kind.NOUN]
    subject = next((at for at in nouns if at == start or not is_governed(phrases, at)), None)
    verbs = list(_main_verbs(phrases, start if subject is None else subject + 1, end))
    if not verbs:
        return Clause(subject, None)
    verb = verbs[1] if len(verbs) > 1 and _is_participle(phrases, *verbs[:2]) else verbs[0]
    if subject is None:
        subject = next((at for at in reversed(nouns) if at < verb), None)
    return Clause(subject, verb)


def is_governed(phrases: Sequence[Phrase], at: int) -> bool:
    """Whether the phrase is the object of a preposition or of a verb that has no subject."""
    before = preceding(phrases, at)
    return before is not None and (
        before.kind is Kind.PREPOSITION or (before.kind is Kind.VERB and not before.finite)
    )


def preceding(phrases: Sequence[Phrase], at: int) -> Phrase | None:
    """Return the phrase before this one, looking past a quotation mark."""
    at -= 2 if at and phrases[at - 1].kind is Kind.QUOTE else 1
    return phrases[at] if at >= 0 else None


def _main_verbs(phrases: Sequence[Phrase], start: int, end: int) -> Iterator[int]:
    """Yield the finite verbs that no relative clause takes."""
    relative = taken = False
    for at in range(start, end):
        phrase = phrases[at]
        if phrase.kind is Kind.RELATIVE:
            relative = True
        elif phrase.finite:
            taken = relative or (taken and phrases[at - 1].kind is Kind.AND)
            relative = False
            if not taken:
                yield at


def _is_participle(phrases: Sequence[Phrase], verb: int, following: int) -> bool:
    """Tell "a report published by the agency says" from "a mob gathered at the gate, he says"."""
    phrase, between = phrases[verb], phrases[verb + 1 : following]
    if len(phrase.words) > 1 or phrase.head.tag != "VBD":
        return False
    if phrases[verb - 1].kind is Kind.COMMA and phrases[following - 1].kind is Kind.COMMA:
        return True
    if not between or between[0].kind is not Kind.PREPOSITION:
        return not between
    if between[0].lower == "by" and phrases[following - 1].kind is Kind.COMMA:
        return True
    return not any(
        opens_clause(phrases, at)
        or phrases[at].kind in (Kind.COMMA, Kind.AND, Kind.STOP)
        or (phrases[at].kind is Kind.NOUN and not is_governed(phrases, at))
        for at in range(verb + 1, following)
    )


def opens_clause(phrases: Sequence[Phrase], at: int) -> bool:
    """Whether a clause of its own begins here, as it does at "because" and may at "after"."""
    phrase = phrases[at]
    if phrase.kind in (Kind.SUBORDINATOR, Kind.RELATIVE):
        return True
    return phrase.kind is Kind.PREPOSITION and phrase.lower in _ALSO_OPEN_CLAUSES


def noun_end(phrases: Sequence[Phrase], at: int, links: Sequence[str] = ("of",)) -> int:
    """Return the last phrase of "the head of the port's board", given its first."""
    while (
        at + 2 < len(phrases)
        and phrases[at + 1].lower in links
        and phrases[at + 2].kind is Kind.NOUN
    ):
        at += 2
    return at


def conjuncts(phrases: Sequence[Phrase], at: int) -> list[int]:
    """Return each noun phrase of the list that starts here: "A, B and C"."""
    found, listed = [at], 1
    while at + 2 < len(phrases) and phrases[at + 1].kind in (Kind.COMMA, Kind.AND):
        closing = phrases[at + 1].kind is Kind.AND or phrases[at + 2].kind is Kind.AND
        at += 3 if phrases[at + 2].kind is Kind.AND else 2
        if at >= len(phrases) or phrases[at].kind is not Kind.NOUN:
            break
        found.append(at)
        if closing:
            listed = len(found)
            break
    return found[:listed]
