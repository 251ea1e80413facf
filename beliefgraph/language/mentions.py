"""Whom or what each noun phrase means, given what the report has said so far."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import groupby, takewhile
from typing import NamedTuple

from beliefgraph.language.lexicon import (
    BE,
    BODIES,
    FEMALE,
    MALE,
    PLACE_PREFIXES,
    PLACES,
    ROLES,
    SPOKESPEOPLE,
    names_people,
    parts_of_speech,
    word_set,
)
from beliefgraph.language.phrases import Kind, Phrase, Sentence, is_governed
from beliefgraph.language.places import is_known_place, is_nationality
from beliefgraph.language.tagging import Word

# The names that a reader keeps in mind. It bounds the memory that a long report takes.
REMEMBERED = 2000
# How many sentences back "he" can reach, and "it" or "they", which fit far more things.
REACH_OF_HE, REACH_OF_IT = 4, 1

_DIVISIONS = word_set("province region district area department state city county oblast")
_COMPANIES = word_set("company firm group organisation organization")
_ALSO_OPEN_NAMES = word_set("general major king prince queen master guard pilot chief")
_ALSO_SURNAMES = word_set("hill hills park field forest lake church")
_POINTERS = word_set("the a an this that these those")
_GENDERS = dict.fromkeys(MALE, "he") | dict.fromkeys(FEMALE, "she")
_PRONOUNS = {"he": "he", "him": "he", "she": "she", "her": "she", "it": "it", "they": "they"}
# "It is unclear whether", "it appears that": here "it" stands for nothing.
_AFTER_EMPTY_IT = word_set(
    "appears appeared seems seemed reported said believed thought expected understood known "
    "learned learnt feared alleged claimed confirmed announced rumoured rumored rained raining "
    "likely unlikely possible impossible probable clear unclear true false certain doubtful time"
)


class Sort(Enum):
    PERSON = auto()
    BODY = auto()
    PLACE = auto()
    PEOPLE = auto()
    """Such as "the rebels" or "a passenger", whom no pronoun but "they" is taken to mean."""
    OTHER = auto()


@dataclass(slots=True)
class Referent:
    """Someone or something that a report speaks of."""

    name: str
    sort: Sort
    proper: bool = False
    plural: bool = False
    gender: str | None = None
    role: str | None = None
    body: str | None = None
    """Whose spokesperson or officer it is."""


class Mention(NamedTuple):
    """The words of a noun phrase that point at a referent, as offsets in their sentence."""

    referent: Referent
    start: int
    end: int
    pronoun: bool = False


class Memory:
    """What a reader carries from one sentence of a report to the next."""

    def __init__(self) -> None:
        self.surnames: dict[str, None] = {}
        """In lower case. They tell "Stone said" from "Stone fell" where capitals cannot."""
        self._known: dict[str, Referent] = {}
        self._recent: deque[list[tuple[Referent, bool]]] = deque(maxlen=REACH_OF_HE + 1)
        """For each of the last sentences, whom a pronoun may mean, and if a quotation said it."""

    def read(self, sentence: Sentence) -> dict[int, Mention]:
        """Return the mention in each noun phrase, by its index. An unclear pronoun has none."""
        phrases = sentence.phrases
        mentions: dict[int, Mention] = {}
        subjects: list[tuple[Referent, bool]] = []
        others: list[tuple[Referent, bool]] = []
        self._recent.appendleft(subjects)
        for at, phrase in enumerate(phrases):
            if phrase.kind is Kind.NOUN and (mention := self._mention(sentence, at)):
                mentions[at] = mention
                leads = not is_governed(phrases, at) and not (at and phrases[at - 1].finite)
                (subjects if leads else others).append(
                    (mention.referent, sentence.is_quoted(phrase.start))
                )
        self._describe_people(sentence, mentions)
        subjects += [other for other in others if other[0].sort is Sort.PERSON]
        for remembered in (self._known, self.surnames):
            while len(remembered) > REMEMBERED:
                del remembered[next(iter(remembered))]
        return mentions

    def _mention(self, sentence: Sentence, at: int) -> Mention | None:
        phrase = sentence.phrases[at]
        if phrase.words[0].tag in ("PRP", "EX") or phrase.head.tag == "DT":
            referent = self._antecedent(sentence, at)
            return Mention(referent, phrase.start, phrase.end, pronoun=True) if referent else None
        if name := _abbreviated(phrase) or _head_name(phrase, list(name_runs(phrase))):
            mention = self._named(sentence, phrase, name)
            ahead = sentence.phrases[at + 1 : at + 2]
            if name[-1].lower in _ALSO_SURNAMES and ahead and ahead[0].lower in ("said", "says"):
                mention.referent.sort = Sort.PERSON
                self._introduce(mention.referent, name, None)
            if mention.referent.sort is Sort.PERSON and not names_people(name[-1].lower):
                self.surnames[name[-1].lower] = None
            return mention
        referent = self._described(sentence, at)
        return Mention(referent, phrase.start, phrase.end)

    def _named(self, sentence: Sentence, phrase: Phrase, words: list[Word]) -> Mention:
        before = [word for word in phrase.words if word.start < words[0].start]
        if before and before[-1].tag == '"' and any(word.tag == '"' for word in words):
            words = [before.pop(), *words]
        titles = [word.lower for word in before if word.lower in ROLES]
        titled = bool(before) and before[-1].lower in ROLES
        gender = next((_GENDERS[title] for title in titles if title in _GENDERS), None)
        name, key = sentence.words(words[0].start, words[-1].end), _key(words)
        referent = self._known.get(f"{gender} {key}") or self._known.get(key)
        if not referent or (gender and referent.gender not in (None, gender)):
            sort = _sort_of_name(name, words, phrase, titled)
            plural = sort is not Sort.PERSON and phrase.words[0].lower == "the" and key[-1] == "s"
            referent = Referent(name, sort, proper=True, plural=plural)
            self._introduce(referent, words, phrase.aside)
        if titled:
            referent.sort, referent.gender = Sort.PERSON, referent.gender or gender
            self._appoint(referent, titles, self._body_before(sentence, phrase))
        if referent.gender:
            self._known[f"{referent.gender} {words[-1].lower}"] = referent
        return Mention(referent, words[0].start, words[-1].end)

    def _introduce(self, referent: Referent, words: list[Word], aside: str | None) -> None:
        """Learn a name, and the short forms by which the report may go on to call it."""
        self._known.setdefault(_key(words), referent)
        if aside and aside.isupper() and aside.isalpha() and referent.sort is Sort.BODY:
            self._known[aside.lower()] = referent
        if len(words) == 1:
            return
        short = [words[-1].lower]
        if not is_common(words[0]) or len(words[1].lower) == 1:
            short += [_key(words[-2:]), _key([words[0], words[-1]])]
        if referent.sort is not Sort.PERSON:
            self._known[f"the {words[-1].lower}"] = referent
            initials = "".join(w.lower[0] for w in words if w.lower not in ("of", "for", "the"))
            short = [initials] if len(initials) > 2 and initials not in parts_of_speech() else []
            if words[0].lower in (PLACE_PREFIXES if referent.sort is Sort.PLACE else BODIES):
                self._known[f"the {words[0].lower}"] = referent
            if referent.sort is Sort.BODY and words[-1].lower in ("inc", "ltd", "corp", "plc"):
                short.append(_key(words[:-1]))
                self._known |= {f"the {company}": referent for company in _COMPANIES}
        for form in short:
            self._known.setdefault(form, referent)

    def _appoint(self, person: Referent, titles: Sequence[str], body: str | None) -> None:
        speaks = [title for title in titles if title in SPOKESPEOPLE]
        person.role, person.body = person.role or (speaks or titles)[-1], person.body or body
        self._known |= {f"the {title}": person for title in titles}
        if body:
            self._known[f"the {body.lower()} {titles[-1]}"] = person

    def _described(self, sentence: Sentence, at: int) -> Referent:
        """Return what "the union" points back at, or a new referent for "a union"."""
        phrase = sentence.phrases[at]
        head = phrase.head.lower
        narrowed = at + 1 < len(sentence.phrases) and sentence.phrases[at + 1].lower == "of"
        body = self.body_of(sentence, at) if head in ROLES else None
        if not at and phrase.lower in BODIES and f"the {head}" in self._known:
            return self._known[f"the {head}"]  # A headline leaves out "the".
        if phrase.words[0].lower == "the":
            key = f"the {body.lower()} {head}" if body else None if narrowed else phrase.lower
            if key in self._known:
                return self._known[key]
        first = phrase.words[phrase.words[0].lower in _POINTERS and len(phrase.words) > 1]
        referent = Referent(sentence.words(first.start, phrase.end), Sort.OTHER)
        referent.plural = phrase.head.tag == "NNS"
        if head in ROLES:
            referent.sort, referent.gender = Sort.PERSON, _GENDERS.get(head)
            referent.role, referent.body = head, body
            if head in SPOKESPEOPLE:
                self._known[f"the {head}"] = referent
        elif head in BODIES or head in PLACES:
            referent.sort = Sort.BODY if head in BODIES else Sort.PLACE
        elif names_people(head):
            referent.sort = Sort.PEOPLE
        return referent

    def body_of(self, sentence: Sentence, at: int) -> str | None:
        """Return the body in "a port authority spokesman" or "a statement from the union"."""
        phrases = sentence.phrases
        link = at + 1 + (at + 1 < len(phrases) and phrases[at + 1].lower in ("issued", "published"))
        if link + 1 < len(phrases) and phrases[link].lower in ("for", "of", "from", "by"):
            words = phrases[link + 1].words
            if phrases[link + 1].kind is Kind.NOUN and words[0].tag != "PRP":
                return self._body_named(sentence, words)
        return self._body_before(sentence, phrases[at])

    def _body_before(self, sentence: Sentence, phrase: Phrase) -> str | None:
        titles = (at for at, word in enumerate(phrase.words) if word.lower in ROLES)
        return self._body_named(sentence, phrase.words[: next(titles, len(phrase.words) - 1)])

    def _body_named(self, sentence: Sentence, words: list[Word]) -> str | None:
        words = [word for word in words if word.tag not in ("DT", "POS", "PRP$")]
        while words and words[0].tag == "JJ" and words[0].lower not in ("armed", "foreign"):
            del words[0]
        if not words:
            return None
        known = self._known.get(_key(words)) or self._known.get(f"the {_key(words)}")
        return known.name if known else sentence.words(words[0].start, words[-1].end)

    def _describe_people(self, sentence: Sentence, mentions: dict[int, Mention]) -> None:
        """Make one person of "Jan Novak, a spokesman for the port", in either order."""
        phrases = sentence.phrases
        for at, mention in list(mentions.items()):
            described = mention.referent
            if described.proper or not described.role or mention.pronoun:
                continue
            after = at + (4 if at + 2 in mentions and phrases[at + 1].lower in ("for", "of") else 2)
            for other, comma in ((at - 2, at - 1), (after, after - 1)):
                if other not in mentions or phrases[comma].kind is not Kind.COMMA:
                    continue
                named = mentions[other].referent
                could_be = named.proper and named.sort in (Sort.PERSON, Sort.OTHER)
                if could_be and not is_governed(phrases, other) and _closed(phrases, at, other):
                    named.sort, named.gender = Sort.PERSON, named.gender or described.gender
                    self._appoint(named, [described.role], described.body)
                    mentions[at] = mention._replace(referent=named)
                    self._recent[0][:] = [
                        (named if r is described else r, q) for r, q in self._recent[0]
                    ]
                    break

    def _antecedent(self, sentence: Sentence, at: int) -> Referent | None:
        phrases = sentence.phrases
        pronoun = _PRONOUNS.get(phrases[at].lower)
        if not pronoun or (pronoun == "it" and _is_empty_it(phrases[at + 1 : at + 6])):
            return None
        is_object = at > 0 and not (at + 1 < len(phrases) and phrases[at + 1].kind is Kind.VERB)
        if is_object and pronoun == "it":
            return None
        reach = REACH_OF_HE if pronoun in ("he", "she") else REACH_OF_IT
        # An object is not its own sentence's subject: that would be "himself".
        own = [r for r, _ in self._recent[0][-1:] if phrases[at].lower in ("him", "her")]
        # Nobody calls himself "he", so a pronoun does not look into or out of a quotation.
        quoted = sentence.is_quoted(phrases[at].start)
        for candidates in list(self._recent)[: reach + 1]:
            fitting = [
                r for r, q in candidates if q == quoted and _fits(pronoun, r) and r not in own
            ]
            if fitting:
                found = next((r for r in fitting if r.gender == pronoun), fitting[0])
                if pronoun in ("he", "she"):
                    found.sort, found.gender = Sort.PERSON, pronoun
                return found
        return None


def _closed(phrases: Sequence[Phrase], described: int, named: int) -> bool:
    """Whether the later of two phrases is set off by commas, and is not a clause's own subject."""
    for phrase in phrases[max(described, named) + 1 :]:
        if phrase.kind in (Kind.COMMA, Kind.STOP) or phrase.finite:
            return not phrase.finite
    return True


def _fits(pronoun: str, referent: Referent) -> bool:
    if pronoun == "they":
        return referent.plural or referent.sort is Sort.BODY
    if pronoun == "it":
        return not referent.plural and referent.sort not in (Sort.PERSON, Sort.PEOPLE)
    unsorted = referent.proper and referent.sort is Sort.OTHER and referent.name.isalpha()
    person = referent.sort is Sort.PERSON or (unsorted and not referent.plural)
    return person and referent.gender in (None, pronoun)


def _is_empty_it(following: Sequence[Phrase]) -> bool:
    if any(word.lower in _AFTER_EMPTY_IT for phrase in following[:2] for word in phrase.words):
        return True
    # "It was a shock" and "it is hard to say", but not "it is closed".
    if len(following) < 2 or following[0].head.lower not in BE:
        return False
    leads_on = any(p.words[0].lower in ("that", "to", "for", "whether") for p in following[2:])
    return following[1].kind is Kind.NOUN or (following[1].kind is Kind.MODIFIER and leads_on)


def _key(words: Sequence[Word]) -> str:
    return " ".join([word.lower for word in words])


def name_runs(phrase: Phrase) -> Iterator[list[Word]]:
    """Yield each run of proper nouns in a phrase."""
    for proper, run in groupby(phrase.words, lambda word: word.tag == "NNP" or word.lower == "&"):
        if proper:
            yield list(run)


def is_common(word: Word) -> bool:
    """Whether a word is also written in lower case, as "Stone" is and "Novak" is not."""
    return parts_of_speech().get(word.lower, "NNP") != "NNP"


def _abbreviated(phrase: Phrase) -> list[Word]:
    """Return the name in "THE NATIONAL LIBERATION ARMY (ELN)", which no capitals mark."""
    short = phrase.aside or ""
    if not (
        1 < len(short) < 7 and short.isalpha() and short.isupper() and phrase.head.text.isupper()
    ):
        return []
    words = [*takewhile(lambda word: word.tag not in ("DT", "POS", '"'), reversed(phrase.words))]
    return words[: len(short) + 1][::-1] if len(words) > 1 else []


def _head_name(phrase: Phrase, runs: list[list[Word]]) -> list[Word]:
    """Return the name that the whole phrase stands for, without titles; "Clinton aide" has none."""
    words, last = phrase.words, phrase.words[-1]
    if last.tag == "CD" and len(words) > 1 and words[-2].lower in PLACE_PREFIXES:
        return (runs[-1] if runs and runs[-1][-1] is words[-2] else [words[-2]]) + [last]
    if not runs:
        return []
    run = runs[-1]
    rest = [word for word in words if word.start > run[-1].start]
    if rest:
        national = is_nationality(run[-1].lower) and last.lower not in BODIES
        if national or len(rest) > 2 or any(w.tag == "POS" for w in rest):
            return []
        if len(rest) == 1 and last.lower in _DIVISIONS:
            return run
        numbered = len(rest) == 1 and last.tag == "CD"
        return run + rest if numbered or last.lower in BODIES or last.lower in PLACES else []
    if (last.lower in BODIES or last.lower in PLACES) and last.lower not in _ALSO_SURNAMES:
        return run if len(run) > 1 else []
    if len(run) == 2 and run[0].lower in ("source", "agent") and last.text.isupper():
        return run[1:]
    titles = [at for at, word in enumerate(run) if word.lower in ROLES]
    if titles and titles[-1] == len(run) - 1:
        is_surname = len(run) > 1 and last.lower in ("king", "bishop", "pope", "lord", "foreman")
        if not is_surname:
            return []
        del titles[-1]
    name = run[titles[-1] + 1 :] if titles else run
    if len(run) == 2 and run[0].lower in _ALSO_OPEN_NAMES and last.lower in parts_of_speech():
        return run
    return name


def _sort_of_name(name: str, words: list[Word], phrase: Phrase, titled: bool) -> Sort:
    first, last = words[0].lower, words[-1].lower
    if titled:
        return Sort.PERSON
    if any(word.lower in BODIES for word in words) and last not in PLACES:
        return Sort.BODY
    prefixed = first in PLACE_PREFIXES and len(words) > 1
    if prefixed or last in PLACES or phrase.head.lower in _DIVISIONS or is_known_place(name):
        return Sort.PLACE
    short = (
        phrase.aside and phrase.aside.isupper() and phrase.aside[0] == name[0] and len(words) > 2
    )
    if short or phrase.words[0].tag == "DT":
        return Sort.BODY
    spelled = all(word.text[0].isalpha() and word.text[-1] > "9" for word in words[-1:])
    return Sort.PERSON if 1 < len(words) < 6 and spelled else Sort.OTHER
