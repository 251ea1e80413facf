"""Whether a claim has the place, the actor and the time that a hypothesis is about."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import lru_cache
from itertools import groupby

from scipy.special import softmax

from beliefgraph.language import entailment
from beliefgraph.language.claims import Claim, Period
from beliefgraph.language.lexicon import BODIES, PLACE_PREFIXES, PLACES, ROLES, word_set
from beliefgraph.language.names import name_key
from beliefgraph.language.tagging import Word, tag_words

# An event that ended this long before its report is history, not the present state of things.
HISTORY = timedelta(days=365)
# An undated event is taken to lie within this of its report.
NEWS = timedelta(days=31)
# A statement of one event is seldom longer than this many words, or has more names than this.
SHORT, MAX_IMPLIED = 14, 3
# Each pair of rival names costs a short call of the entailment model.
MAX_RIVALS = 4
LONGEST_ACRONYM = 4
# The model gives real parts of a place from about this chance upwards, and other places nearly 0.
LIES_IN = 0.4

_KINDS = BODIES | PLACE_PREFIXES | PLACES | ROLES
_LINKS = word_set("of the and for de la al el")
_AT = word_set("in at near through across outside")
_CAPITALISED = re.compile(r"\b[^\W\da-z][\w-]*")
# Terms with a capital that name no place or actor: "vitamin C", "COVID-19".
_TERM = re.compile(r"(?:^|\s)\w$|-\d")
_CURRENT = re.compile(
    r"\b(?:will|(?:is|are)(?: not| now| still)? (?:\w+ing|on|under|about to|closed|shut|open)"
    r"|there (?:is|are))\b",
    re.IGNORECASE,
)
_PRESENT = re.compile(r"\b(?:is|are|has|have|will|now|still|remains?|continues?)\b", re.IGNORECASE)
_FUTURE = re.compile(r"\b(?:will|would|plans?|planned|expect\w*|due|next|going to)\b", re.I)
# A time after one of these is where something began or what it is compared with.
_UNBOUNDED = (
    r"\b(?:since|from|after|than|before|until|by|like|unlike|compared (?:to|with)|as)"
    r"\s+(?:\w+\s+){0,2}"
)


@dataclass(frozen=True, slots=True)
class Name:
    """A proper name in a sentence."""

    text: str
    own: frozenset[str]
    """The keys of the words that tell it from others of its kind: "averly" of "Port Averly"."""
    kinds: frozenset[str]
    """The words that say what it is: "port", or "pipeline" of "the Dorna pipeline"."""
    initials: str
    question: str | None
    """"who" or "where", if it answers one."""
    speaks: bool


@dataclass(frozen=True, slots=True)
class Particulars:
    """The names and times of a claim or of a hypothesis's statement."""

    claim: Claim
    names: tuple[Name, ...]
    keys: frozenset[str]
    """The key of every word and name, and each name's initials."""
    periods: tuple[Period, ...]


@dataclass(frozen=True, slots=True)
class Agreement:
    """How a claim's particulars compare with a hypothesis's."""

    shared: float = 0.0
    """The share of the hypothesis's names that the claim has."""
    implied: tuple[str, ...] = ()
    """The hypothesis's names that the claim leaves out, with no other in their place."""
    conflict: str | None = None
    """What differs, in words for the analyst."""
    rivals: tuple[tuple[str, str], ...] = ()
    """For a conflict that is not certain, each name wanted and a name found in its role."""
    displaced: bool = False
    """Whether the claim has none of the hypothesis's names, and has others."""
    particular: bool = False
    """Whether the hypothesis is of one named event or state, rather than a general claim."""
    certain: bool = False
    """Whether the conflict is beyond doubt. Two names may mean one thing, or its part."""
    omitted: str | None = None
    """A party to the hypothesis that the claim leaves out, though it names another."""


def find_particulars(claim: Claim) -> Particulars:
    """Return the names and times in a claim."""
    text = claim.resolved or claim.text
    words = tag_words(text)
    names = tuple(_names(words, claim))
    keys = {name_key(part) for word in words for part in (word.text, *word.text.split("-")) if part}
    keys |= {key for name in names for key in (name_key(name.text), name.initials) if key}
    periods = tuple(
        answer.period
        for answer in claim.answers.get("when", ())
        if answer.period and not _is_unbounded(answer.words or answer.name, claim.text)
    )
    return Particulars(claim, names, frozenset(keys), periods)


def _is_unbounded(words: str, text: str) -> bool:
    last = re.escape(words.split()[-1]) if words.strip() else ""
    return bool(re.search(_UNBOUNDED + last, text, re.IGNORECASE))


def _names(words: list[Word], claim: Claim) -> Iterator[Name]:
    at = 0
    for proper, group in groupby(words, key=lambda word: word.tag == "NNP"):
        run = list(group)
        before = words[at - 1].lower if at else ""
        at += len(run)
        own = frozenset(name_key(w.text) for w in run if w.lower not in _KINDS | _LINKS)
        if not proper or not own:
            continue
        kinds = {word.lower for word in run if word.lower in _KINDS}
        if at < len(words) and words[at].tag == "NN" and words[at].lower not in ROLES:
            kinds.add(words[at].lower)
        answered = (
            question
            for question in ("where", "who")
            for answer in claim.answers.get(question, ())
            if answer.proper and own & _keys(answer.name)
        )
        yield Name(
            text=" ".join(word.text for word in run),
            own=own,
            kinds=frozenset(kinds),
            initials="".join(w.lower[0] for w in run if w.lower not in _LINKS)
            if len(run) > 1
            else "",
            question=next(answered, "where" if before in _AT else None),
            speaks=bool(own & _keys(f"{claim.speaker or ''} {claim.speaks_for or ''}")),
        )


def _keys(name: str) -> set[str]:
    return {name_key(word) for word in name.split()}


def names_in(texts: Iterable[str]) -> frozenset[str]:
    """Return the keys of the words in some texts that could be names."""
    return frozenset(name_key(word) for text in texts for word in _CAPITALISED.findall(text))


def compare(
    claim: Particulars, statement: Particulars, period: Period | None, known: frozenset[str]
) -> Agreement:
    """Compare a claim with a hypothesis's statement, and with its period if it names one.

    `known` holds the names in the hypothesis's examples, which belong to it and rival nothing.
    """
    if conflict := _other_time(claim, statement, period):
        return Agreement(conflict=conflict, certain=True)
    return replace(_compare_names(claim, statement, known), particular=_is_particular(statement))


def _is_particular(statement: Particulars) -> bool:
    named = any(not (_is_coded(name) or _TERM.search(name.text)) for name in statement.names)
    return _is_short(statement) and (named or bool(_CURRENT.search(statement.claim.text)))


def _is_short(statement: Particulars) -> bool:
    return len(statement.claim.text.split()) <= SHORT


def _is_coded(name: Name) -> bool:
    """Whether a name has digits, as diseases, chemicals and models do. These go by many names."""
    return any(character.isdigit() for character in name.text)


def _compare_names(claim: Particulars, statement: Particulars, known: frozenset[str]) -> Agreement:
    if not statement.names:
        return Agreement()
    missing = [name for name in statement.names if not _mentions(claim, name)]
    others = [name for name in claim.names if not (name.own <= known or _mentions(statement, name))]
    shared = 1 - len(missing) / len(statement.names)
    pairs = [(wanted, other) for wanted in missing for other in others]
    for wanted, other in pairs:
        if _same_kind(wanted, other):
            return Agreement(shared, conflict=_differs(wanted.text, other.text), certain=True)
    displaced = len(missing) == len(statement.names)
    rivals = tuple(
        (wanted.text, other.text)
        for wanted, other in pairs
        if _may_rival(wanted, other, _is_short(statement), displaced)
        and not _has_role(claim, statement, wanted)
    )
    if rivals:
        return Agreement(shared, conflict=_differs(*rivals[0]), rivals=rivals[:MAX_RIVALS])
    if any(not other.speaks for other in others):
        return Agreement(shared, displaced=displaced)
    # A second party is what the statement claims, as "X" is in "Y is the work of X". To take it
    # as understood would put the claim into the sentence.
    understood = (
        name
        for name in missing
        if name.question == "where" or (displaced and name == statement.names[0])
    )
    implied = tuple(dict.fromkeys(name.text for name in understood if not _is_coded(name)))
    parties = (name.text for name in missing if not displaced and name.text not in implied)
    return Agreement(
        shared, implied if len(statement.names) <= MAX_IMPLIED else (), omitted=next(parties, None)
    )


def _mentions(text: Particulars, name: Name) -> bool:
    """Whether `text` has the name, its initials, a shorter form of it or its adjective."""
    if name.own <= text.keys or name_key(name.text) in text.keys:
        return True
    if len(name.initials) > 1 and any(name.initials in other.own for other in text.names):
        return True
    return any(
        other.own < name.own
        or any(_is_derived(a, b) for a in other.own - name.own for b in name.own - other.own)
        for other in text.names
    )


def _is_derived(first: str, second: str) -> bool:
    """Whether one is the other's adjective or people, as "Syrian" is of "Syria"."""
    short, long = sorted((first, second), key=len)
    stem = short[:-1] if short[-1] in "aeoy" else short
    return len(stem) > 3 and bool(
        re.fullmatch(rf"{re.escape(stem)}[aeo]?(?:i?ans?|is?|ese|ic|a|s)", long)
    )


def _same_kind(wanted: Name, other: Name) -> bool:
    """Whether they are two of a kind: two ports, or APT28 and APT29."""
    numbered = [re.sub(r"\d+", "#", name_key(name.text)) for name in (wanted, other)]
    if "#" in numbered[0] and numbered[0] == numbered[1]:
        return True
    return bool(wanted.kinds & other.kinds) and (
        not other.speaks or other.question is not None or wanted.question == "who"
    )


def _may_rival(wanted: Name, other: Name, short: bool, displaced: bool) -> bool:
    """Whether `other` stands where `wanted` should: in its role, or as the only name there is."""
    if _TERM.search(wanted.text) or _TERM.search(other.text):
        return False
    coded = _is_coded(wanted) or _is_coded(other)
    if wanted.question is not None and wanted.question == other.question:
        return short or not coded
    acronym = other.text.isupper() and len(other.text) <= LONGEST_ACRONYM
    return short and displaced and not (coded or acronym or other.speaks)


def _differs(wanted: str, other: str) -> str:
    return f"It names {other}, not {wanted}."


def reconcile(agreement: Agreement) -> Agreement:
    """Drop a conflict of names if each rival is part of what it rivals, as Warsaw is of Poland."""
    if not agreement.rivals:
        return agreement
    wanted = tuple(dict.fromkeys(name for name, _ in agreement.rivals))
    if set(wanted) == {name for name, other in agreement.rivals if _lies_in(other, name)}:
        return replace(agreement, implied=wanted, conflict=None, rivals=())
    return agreement


@lru_cache(maxsize=1 << 12)
def _lies_in(part: str, whole: str) -> bool:
    (row,) = entailment.entail([(f"It happened in {part}.", f"It happened in {whole}.")])
    return bool(softmax(row[:3])[0] >= LIES_IN)


def _has_role(claim: Particulars, statement: Particulars, wanted: Name) -> bool:
    """Whether the claim has another of the statement's places, and so only adds detail to it."""
    places = (name for name in statement.names if name.question == wanted.question == "where")
    return any(_mentions(claim, name) for name in places)


def _other_time(claim: Particulars, statement: Particulars, period: Period | None) -> str | None:
    text, reported = claim.claim.text, claim.claim.time
    wanted = (period,) if period else statement.periods
    if wanted and claim.periods:
        meets = any(a[0] < b[1] and b[0] < a[1] for a in wanted for b in claim.periods)
        # "On Monday the union said that it will strike" dates the saying, not the strike.
        foretells = (
            _FUTURE.search(text)
            and reported
            and all(start <= reported < wanted[0][0] for start, _ in claim.periods)
        )
        return None if meets or foretells else "It is about another time."
    if period and reported:
        early = period[0] - reported > (HISTORY if _FUTURE.search(text) else NEWS)
        late = reported - period[1] > NEWS and _PRESENT.search(text)
        return "It was reported outside the hypothesis's period." if early or late else None
    if not wanted and claim.periods and reported and _CURRENT.search(statement.claim.text):
        past = all(reported - end > HISTORY for _, end in claim.periods)
        if past and not _PRESENT.search(text):
            return "It is about an earlier time."
    return None
