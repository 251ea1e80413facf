"""Words of estimative probability, and the probability that each stands for."""

import re
from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import NamedTuple

from beliefgraph.errors import InputError

# The medians of Zoni Nation's survey of 46 people, "Perceptions of Probability".
_SURVEYED = {
    "almost certainly": 0.95,
    "highly likely": 0.9,
    "very good chance": 0.8,
    "probably": 0.75,
    "probable": 0.7,
    "likely": 0.7,
    "we believe": 0.7,
    "better than even": 0.6,
    "about even": 0.5,
    "probably not": 0.265,
    "we doubt": 0.25,
    "unlikely": 0.2,
    "improbable": 0.15,
    "little chance": 0.15,
    "chances are slight": 0.1,
    "highly unlikely": 0.05,
    "almost no chance": 0.02,
}

# The middle of the band, for the phrases of ICD 203 that the survey lacks.
_DIRECTIVE = {
    "almost certain": 0.95,  # As the survey has its adverb, at the edge of the band.
    "nearly certain": 0.97,
    "very likely": 0.875,
    "highly probable": 0.875,
    "roughly even chance": 0.5,
    "roughly even odds": 0.5,
    "very unlikely": 0.125,
    "highly improbable": 0.125,
    "improbably": 0.325,
    "remote chance": 0.03,
    "remote possibility": 0.03,
}
# Neither source rates these. Each is set beside the rated phrase that is nearest to it.
_EVERYDAY = (
    dict.fromkeys(["virtually certain", "all but certain"], 0.97)
    | dict.fromkeys(["extremely likely"], 0.95)
    | dict.fromkeys(
        ["most likely", "very probably", "good chance", "reportedly", "apparently"], 0.8
    )
    | dict.fromkeys(["allegedly", "presumably", "supposedly", "more likely than not"], 0.7)
    | dict.fromkeys(["may", "might", "could", "possibly", "perhaps", "maybe"], 0.65)
    | dict.fromkeys(["unconfirmed", "rumoured", "rumored", "it is possible"], 0.65)
    | dict.fromkeys(["even chance", "even odds", "as likely as not"], 0.5)
    | dict.fromkeys(["doubtful", "i doubt"], 0.25)
    | dict.fromkeys(["slim chance", "slight chance", "chances are slim"], 0.1)
    | dict.fromkeys(["extremely unlikely", "most unlikely"], 0.05)
)

DEFAULT_HEDGES: Mapping[str, float] = MappingProxyType(_SURVEYED | _DIRECTIVE | _EVERYDAY)

_NEGATED = re.compile(
    r"(?:\bnot|n['\u2019]t|\bno longer|\bhardly)\s+(?:at all\s+)?$", re.IGNORECASE
)
# "Twice as likely" compares two rates, and says nothing of how sure the writer is.
_COMPARED = re.compile(r"\b(?:more|less|least|as|equally|how)\s+$", re.IGNORECASE)
_BEFORE_THE_MONTH = re.compile(
    r"(?:\b(?:in|on|of|since|until|by|from|last|next|early|late|mid)|\d(?:st|nd|rd|th)?)[\s-]+$",
    re.IGNORECASE,
)
_ABILITY = re.compile(r"\s+(?:not|hardly|barely|only|see|hear|feel|tell|smell|remember)\b")
_MANNER_OF_SPEAKING = re.compile(r"(?:\s+\w+){0,2}?\s+(?:say|said|think|thought|believe|imagine)")
_MODALS = ("may", "might", "could")
# By a phrase's shape, the words that leave the sentence whole and take the doubt out of it.
_CERTAIN = (
    (re.compile(r"^(we|i) .*"), r"\1 know"),
    (re.compile(r"^(?:chances are .*|it is .*)"), "it is certain"),
    (re.compile(r".*\b(?:chance|odds|possibility|probability|likelihood)$"), "certainty"),
    (re.compile(r".*(?:likely(?: \w+ not)?|certain|able|ible|ful|even|rumou?red)$"), "certain"),
    (re.compile(r"^unconfirmed$"), "confirmed"),
)


class Hedge(NamedTuple):
    """A hedge as it stands in a sentence."""

    phrase: str
    probability: float
    start: int
    end: int
    certain: str
    """What would stand from `start` to `end` if the writer were sure."""

    def remove(self, text: str) -> str:
        """Return the text that it was found in, as a sure writer would have put it."""
        space = " " if text[self.start].lower() == "n" else ""  # The "is" of "isn't" stays a word.
        return " ".join(f"{text[: self.start]}{space}{self.certain}{text[self.end :]}".split())


class Hedges:
    """Finds the phrases of a hedge table in text, the longest first."""

    def __init__(self, table: Mapping[str, float] = DEFAULT_HEDGES) -> None:
        wrong = [
            f'The hedge "{phrase}" needs words, and a probability from 0 to 1, not {chance}.'
            for phrase, chance in table.items()
            if not phrase.strip() or not 0 <= chance <= 1
        ]
        if wrong:
            raise InputError(*wrong)
        plain = {" ".join(phrase.lower().split()): chance for phrase, chance in table.items()}
        self._table = sorted(plain.items(), key=lambda row: -len(row[0]))
        forms = (r"\s+".join(map(re.escape, phrase.split())) for phrase, _ in self._table)
        either = "|".join(f"({form})" for form in forms).replace("'", "['\u2019]") or "(?!)"
        self._pattern = re.compile(rf"(?<![\w-])(?:{either})(?![\w'\u2019-])", re.IGNORECASE)

    def find(self, text: str) -> Iterator[Hedge]:
        """Yield each hedge in `text`. A negated one, such as "not likely", is turned over."""
        for found in self._pattern.finditer(text):
            phrase, chance = self._table[(found.lastindex or 1) - 1]
            start, end = found.span()
            before, after = text[max(0, start - 20) : start], text[end : end + 30].lower()
            if _COMPARED.search(before) or _is_other_word(found[0], before, after, text):
                continue
            certain = _certain(phrase, after)
            if negated := _NEGATED.search(before):
                start -= len(negated[0])
                phrase, chance = f"not {phrase}", 1 - chance
            yield Hedge(phrase, chance, start, end, certain)


def _is_other_word(word: str, before: str, after: str, text: str) -> bool:
    """Tell the hedge from the month or name May, and from "could see" and "you might say"."""
    if word.lower() == "could" and _ABILITY.match(after):
        return True
    if word.lower() in _MODALS and _MANNER_OF_SPEAKING.match(after):
        return True
    if word.lower() != "may" or word == "may":
        return False
    dated = _BEFORE_THE_MONTH.search(before) or after.lstrip()[:1].isdigit()
    return bool(dated) or not (text.isupper() or text.istitle())


def _certain(phrase: str, after: str) -> str:
    following = after.split()[:1]
    if phrase in _MODALS:
        return "must" if following in (["have"], ["be"]) else "will"
    if phrase.endswith("likely") and following not in (["to"], ["that"]) and after[1:2].isalpha():
        return "certainly"
    for shape, words in _CERTAIN:
        if shape.match(phrase):
            return shape.sub(words, phrase, count=1)
    return ""
