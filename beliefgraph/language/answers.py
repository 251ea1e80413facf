"""The six answers that one sentence gives, from its phrases."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from beliefgraph.language.claims import Answer
from beliefgraph.language.dates import name_period, resolve_time
from beliefgraph.language.lexicon import BE, MEANS, PLACE_PREFIXES, PLACES, word_set
from beliefgraph.language.mentions import Mention, Sort, name_runs
from beliefgraph.language.phrases import (
    Kind,
    Phrase,
    Sentence,
    conjuncts,
    find_clause,
    noun_end,
    opens_clause,
    preceding,
)
from beliefgraph.language.places import is_country, is_known_place
from beliefgraph.language.tagging import TAKES_INFINITIVE

# How surely a cue marks an answer. "After the vote" may give a reason, or only a time.
SURE, LIKELY, POSSIBLE = 1.0, 0.7, 0.4


def _phrase_set(phrases: str) -> frozenset[str]:
    return frozenset(phrases.split(","))


_INSIDE = word_set("in at near outside inside across throughout around off within aboard")
_TOWARDS = word_set("on from to into through along over toward towards")
_REASONS = _phrase_set(
    "because,because of,due to,owing to,thanks to,as a result of,as a consequence of,"
    "in response to,in retaliation for,in revenge for,in protest at,in protest against,"
    "in protest over,in protest of,on account of,on suspicion of,citing,in order,in an effort,"
    "in an attempt,in a bid"
)
_CAUSED = word_set("caused triggered prompted sparked provoked motivated driven forced")
_CAUSES = _CAUSED - {"driven"} | word_set("causes triggers prompts sparks provokes")
_CAUSED_WITH = {"from": word_set("stemmed stems resulted results"), "on": word_set("blamed")}
_DISPUTES = word_set(
    "strike strikes struck striking walked walkout protest protests protested protesting "
    "demonstrated rioted clashed dispute row resigned resigns quit sued arrested charged jailed "
    "fined sacked fired sanctioned criticised criticized angry anger outrage outraged stoppage"
)
_PUNISHED = word_set(
    "arrested charged jailed fined sacked fired sanctioned criticised criticized convicted "
    "sentenced punished expelled apologised apologized detained closed"
)
_PURPOSES = word_set("demand protest prevent avoid stop force press secure steal gain ensure")
_WEAK_REASONS = word_set("after following amid as over when")
_MANNERS = _phrase_set("using,via,by means of")
_FUTURE = word_set("will 'll wo shall plan plans planned scheduled expected due next upcoming")
_CLAUSE_ENDS = (Kind.COMMA, Kind.STOP)
_TRAILING = (Kind.PREPOSITION, Kind.AND, Kind.QUOTE, Kind.SUBORDINATOR, Kind.RELATIVE)


class Found(NamedTuple):
    """An answer, the phrase at which its cue stands, and how surely the cue marks it."""

    answer: Answer
    cue: int
    strength: float = SURE


@dataclass(slots=True)
class Parse:
    """A sentence that has been read, with what is needed to put questions to it."""

    sentence: Sentence
    mentions: dict[int, Mention]
    content: range
    """The phrases that hold what is claimed, without "the minister said that"."""
    time: datetime | None

    def answers(self) -> dict[str, list[Found]]:
        """Return what may answer each question, best first."""
        phrases, content = self.sentence.phrases, self.content
        subject, verb = find_clause(phrases, content.start, content.stop)
        found = {"where": self._where(), "when": self._when(), "why": self._why(subject, verb)}
        rest = {q: sorted(items, key=lambda item: -item.strength) for q, items in found.items()}
        rest["how"] = sorted(self._how(), key=lambda item: -item.strength)
        cues = {item.cue for items in rest.values() for item in items if item.strength >= LIKELY}
        what = self._what(subject, verb, cues)
        return {"who": list(self._who(subject, verb)), "what": list(what)} | rest

    def stretch(self, first: int, last: int) -> Answer:
        """Return the phrases from `first` to `last` as an answer."""
        return self._words(self.sentence.phrases[first].start, self.sentence.phrases[last].end)

    def _words(self, start: int, end: int, name: str | None = None) -> Answer:
        words, offset = self.sentence.words(start, end), self.sentence.offset
        return Answer(name or words, (offset + start, offset + end), None, bool(name), words)

    def mention(self, at: int) -> Answer:
        """Return the noun phrase at `at` under the name of what it means."""
        referent, start, end, _ = self.mentions[at]
        words, offset = self.sentence.words(start, end), self.sentence.offset
        return Answer(referent.name, (offset + start, offset + end), None, referent.proper, words)

    def _who(self, subject: int | None, verb: int | None) -> Iterator[Found]:
        if subject is None or verb is None:
            return
        phrases = self.sentence.phrases
        actors = [at for at in conjuncts(phrases, subject) if at < verb]
        if phrases[verb].head.tag in ("VBN", "VBD") and phrases[verb].head.lower not in _CAUSED:
            ahead = range(verb + 1, self._clause_end(verb + 1))
            agent = next((at + 1 for at in ahead if phrases[at].lower == "by"), None)
            if agent in self.mentions and (phrases[verb].passive or agent == verb + 2):
                head = phrases[agent].head
                if head.tag != "CD" and head.lower not in MEANS and head.lower != "%":
                    actors = conjuncts(phrases, agent) + actors
        for at in actors:
            if at in self.mentions:
                last = noun_end(phrases, at)
                whole = self.mentions[at].referent.proper or last == at
                yield Found(self.mention(at) if whole else self.stretch(at, last), at)
                if not whole and last in self.mentions and self.mentions[last].referent.proper:
                    if self.mentions[last].referent.sort is not Sort.PLACE:
                        yield Found(self.mention(last), last)

    def _what(self, subject: int | None, verb: int | None, cues: set[int]) -> Iterator[Found]:
        phrases = self.sentence.phrases
        if verb is None and subject is not None and len(phrases) > 1:
            yield Found(self.stretch(subject, noun_end(phrases, subject)), subject, POSSIBLE)
        while verb is not None:
            start = verb + 1
            while start < self.content.stop and phrases[start].kind is Kind.TIME:
                start += 1
            end = self._clause_end(start)
            bare = phrases[verb].head.lower in BE
            end = next((at for at in range(start + bare, end) if at in cues), end)
            yield Found(self.stretch(verb, self._trim(verb, end)), verb)
            end = self._clause_end(start)
            more = end + 1 < self.content.stop and phrases[end].kind is Kind.AND
            verb = end + 1 if more and phrases[end + 1].finite else None

    def _clause_end(self, start: int) -> int:
        phrases, stop = self.sentence.phrases, self.content.stop
        for at in range(start, stop):
            phrase = phrases[at]
            if phrase.kind in _CLAUSE_ENDS or (at > start and opens_clause(phrases, at)):
                return at
            if phrase.kind is Kind.AND and any(p.finite for p in phrases[at + 1 : at + 3]):
                return at
        return max(start, stop)

    def _trim(self, first: int, end: int) -> int:
        """Return the last phrase before `end` that an answer can close with."""
        phrases, last = self.sentence.phrases, end - 1
        if last == first + 1 and phrases[last].lower in ("over", "off", "on"):
            return last
        while last > first and phrases[last].kind in (*_TRAILING, Kind.TIME):
            last -= 1
        return max(first, last)

    def _after(self, cue: int, strength: float, skip: int = 1) -> Iterator[Found]:
        """Yield the rest of the clause after a cue, if anything is there."""
        first = cue + skip
        while first < self.content.stop and self.sentence.phrases[first].kind is Kind.QUOTE:
            first += 1
        end = self._clause_end(first)
        if end > first and self.sentence.phrases[first].kind is not Kind.TIME:
            yield Found(self.stretch(first, self._trim(first, end)), cue, strength)

    def _where(self) -> Iterator[Found]:
        phrases = self.sentence.phrases
        for at in self.content:
            if at not in self.mentions or self.mentions[at].pronoun:
                continue
            if strength := self._place_strength(at):
                yield Found(self.mention(at), at - 1, strength)
            if not self.mentions[at].referent.proper:
                yield from self._places_within(phrases[at])

    def _place_strength(self, at: int) -> float:
        phrases, referent = self.sentence.phrases, self.mentions[at].referent
        before = preceding(phrases, at)
        link = before.lower if before else ""
        placed = referent.sort is Sort.PLACE
        if not referent.proper:
            named = link and noun_end(phrases, at) > at and phrases[at + 2].head.tag == "NNP"
            return LIKELY if placed and not named and link in _INSIDE else 0.0
        if link in _INSIDE:
            titled = referent.role or referent.gender
            return SURE if placed or not (titled or referent.sort is Sort.BODY) else 0.0
        follows_place = at > 1 and phrases[at - 2].head.lower in PLACES
        if link == "of" and follows_place and not referent.role:
            return SURE
        if link == "," and at - 2 in self.mentions and referent.sort in (Sort.PLACE, Sort.OTHER):
            closed = at + 1 == len(phrases) or phrases[at + 1].kind is not Kind.VERB
            if closed and phrases[at - 2].head.tag == "NNP" and self._place_strength(at - 2):
                return LIKELY
        return LIKELY if placed and (link in _TOWARDS or not is_country(referent.name)) else 0.0

    def _places_within(self, phrase: Phrase) -> Iterator[Found]:
        """Yield the place in "the Rotterdam strike" or "Port Averly's dockers"."""
        for run in name_runs(phrase):
            name = self.sentence.words(run[0].start, run[-1].end)
            built = len(run) > 1 and (run[0].lower in PLACE_PREFIXES or run[-1].lower in PLACES)
            if built or is_known_place(name):
                strength = POSSIBLE if is_country(name) else LIKELY
                yield Found(self._words(run[0].start, run[-1].end, name), -1, strength)

    def _when(self) -> Iterator[Found]:
        """Yield the claim's own times. "Said on Monday that" dates only the saying."""
        phrases, offset = self.sentence.phrases, self.sentence.offset
        for at, phrase in enumerate(phrases):
            for word in phrase.words:
                if word.tag != "TIME":
                    continue
                inside = at in self.content
                clause = phrases[self.content.start : self.content.stop] if inside else []
                link = phrases[at - 1].lower if at else ""
                future = link != "since" and _is_future(clause)
                period = resolve_time(word.text, self.time, future=future)
                if period and self.time and link == "since":
                    period = period[0], max(period[1], self.time)
                words = " ".join(word.text.split())
                name = name_period(period, self.time) if period else words
                span = (offset + word.start, offset + word.end)
                yield Found(
                    Answer(name, span, period, False, words), at, SURE if inside else POSSIBLE
                )

    def _why(self, subject: int | None, verb: int | None) -> Iterator[Found]:
        phrases = self.sentence.phrases
        if subject is not None and verb is not None and phrases[verb].head.lower in _CAUSES:
            if not phrases[verb].passive and verb + 1 in self.mentions:
                yield Found(self.stretch(subject, self._trim(subject, verb)), -1, LIKELY)
        said: set[str] = set()
        for at in self.content:
            phrase, last = phrases[at], phrases[at - 1].head.lower if at else ""
            if phrase.lower in _REASONS or last in _CAUSED_WITH.get(phrase.lower, ()) or (phrase.lower == "by" and last in _CAUSED):
                yield from self._after(at, SURE)
            elif (phrase.lower in ("over", "against", "amid") and said & _DISPUTES) or (phrase.lower == "for" and said & _PUNISHED and not _is_duration(phrases, at + 1)):
                yield from self._after(at, LIKELY)
            elif phrase.kind is Kind.VERB and phrase.words[0].tag == "TO":
                if phrase.head.lower in _PURPOSES and last not in TAKES_INFINITIVE:
                    yield from self._after(at, LIKELY, skip=0)
            elif phrase.lower in _WEAK_REASONS:
                yield from self._after(at, POSSIBLE)
            said.update(word.lower for word in phrase.words)

    def _how(self) -> Iterator[Found]:
        phrases = self.sentence.phrases
        for at in self.content[:-1]:
            phrase, following = phrases[at], phrases[at + 1]
            means = following.kind is Kind.NOUN and following.head.lower in MEANS
            uses = phrase.head.lower in ("used", "uses", "exploited") and not phrase.passive
            if phrase.lower == "by" and following.words[0].tag == "VBG":
                yield from self._after(at, SURE)
            elif following.kind is not Kind.NOUN:
                continue
            elif phrase.lower in _MANNERS or (means and phrase.lower in ("with", "by", "through")):
                last = noun_end(phrases, conjuncts(phrases, at + 1)[-1])
                yield Found(self.stretch(at + 1, last), at)
            elif uses and phrase.kind is Kind.VERB:
                yield Found(self.stretch(at + 1, noun_end(phrases, at + 1)), -1)


def _is_future(clause: Sequence[Phrase]) -> bool:
    return any(word.lower in _FUTURE for phrase in clause for word in phrase.words)


def _is_duration(phrases: Sequence[Phrase], at: int) -> bool:
    units = ("minute", "hour", "day", "week", "month", "year", "time", "life")
    return at < len(phrases) and phrases[at].head.lower.removesuffix("s") in units
