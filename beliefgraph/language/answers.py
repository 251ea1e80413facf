"""The six answers that one sentence gives, from its phrases."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from beliefgraph.language.claims import Answer
from beliefgraph.language.dates import name_period, resolve_time
from beliefgraph.language.lexicon import (
    BE,
    MEANS,
    PLACE_PREFIXES,
    PLACES,
    parts_of_speech,
    phrase_set,
    word_set,
)
from beliefgraph.language.mentions import Mention, Referent, Sort, is_common, name_runs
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
from beliefgraph.language.tagging import TAKES_INFINITIVE, Word

# How surely a cue marks an answer. "After the vote" may give a reason, or only a time.
SURE, LIKELY, POSSIBLE = 1.0, 0.7, 0.4


_INSIDE = word_set("in at near outside inside across throughout around off within aboard")
_TOWARDS = word_set("on from to into through along over toward towards")
_MOVED = word_set(
    "withdrew withdrawn fled retreated advanced travelled traveled sailed flew flown marched "
    "headed heading diverted deployed evacuated"
)
_REACHED = word_set("invaded entered hit struck bombed shelled attacked visited reached occupied")
_REASONS = phrase_set(
    "because,because of,due to,owing to,thanks to,as a result of,as a consequence of,"
    "in response to,in retaliation for,in revenge for,in protest at,in protest against,"
    "in protest over,in protest of,on account of,on suspicion of,citing,in order,in an effort,"
    "in an attempt,in a bid"
)
_CAUSED = word_set("caused triggered prompted sparked provoked motivated driven forced")
_CAUSES = _CAUSED - {"driven"} | word_set("causes triggers prompts sparks provokes")
_CAUSED_WITH = {"by": _CAUSED, "from": word_set("stemmed stems resulted"), "on": word_set("blamed")}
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
_WEAK_REASONS = word_set("after following amid")
_MANNERS = phrase_set("using,via,by means of")
_FUTURE = word_set("will 'll wo shall plan plans planned scheduled expected due next upcoming")
_SETTLEMENTS = word_set("city town village port province region district island suburb outskirts")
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
        if subject is not None and verb and phrases[subject].lower == "it":
            that = [at for at in content if verb < at < verb + 4 and phrases[at].lower == "that"]
            if that and subject not in self.mentions:  # "It is likely that ..."
                subject, verb = find_clause(phrases, that[0] + 1, content.stop)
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

    def between(self, start: int, end: int) -> Answer:
        """Return any words as an answer, resolved if they are a name, a pronoun or a time."""
        for at, phrase in enumerate(self.sentence.phrases):
            if phrase.end <= start or phrase.start >= end:
                continue
            if phrase.kind is Kind.TIME and end <= phrase.end:
                return self._time(at, phrase.words[0])
            mention = self.mentions.get(at)
            if mention and (mention.referent.proper or mention.pronoun):
                # The words may add a title before the name, or its short form after it.
                reach = phrase.end + (len(phrase.aside) + 3 if phrase.aside else 0)
                if mention.start < end <= reach:
                    return self.mention(at)
            if phrase.kind is not Kind.PREPOSITION:
                break
        # Words that begin or end a quotation take the mark that pairs with the one they hold.
        for opens, closes in self.sentence.quotations:
            if opens + 1 == start and closes < end:
                start = opens
            elif start <= opens and end < closes <= end + 2:
                end = closes
        return self._words(start, end)

    def nouns(self, start: int, end: int) -> Iterator[tuple[Answer, Referent]]:
        """Yield the things that some words name: two for "Ana Ruiz and a driver at the gate"."""
        phrases, first = self.sentence.phrases, True
        for at, mention in self.mentions.items():
            # Whoever tells of an event has no part in it, unless a group is owning up.
            owns_up = mention.referent.sort is not Sort.PERSON and not (
                at and phrases[at - 1].finite
            )
            if (
                start < phrases[at].end
                and phrases[at].start < end
                and (at in self.content or owns_up)
            ):
                link = "" if first else phrases[at - 1].lower
                if (link == "of" and mention.referent.proper) or link in ("", ",", "and", "or"):
                    yield self._noun(at), mention.referent
                first = False

    def _noun(self, at: int) -> Answer:
        """Return a name, or else the whole of "a column of rebels"."""
        last = noun_end(self.sentence.phrases, at)
        whole = self.mentions[at].referent.proper or last == at
        return self.mention(at) if whole else self.stretch(at, last)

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
                yield Found(self._noun(at), at)
                last = noun_end(phrases, at)
                owner = (
                    self.mentions[last].referent if last > at and last in self.mentions else None
                )
                if owner and owner.proper and owner.sort is not Sort.PLACE:
                    yield Found(self.mention(last), last)  # "members of the FMLN"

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

    def clause_last(self, verb: int) -> int:
        """Return the last phrase of the clause that a verb leads."""
        return self._trim(verb, self._clause_end(verb + 1))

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
        dangles = end < len(phrases) and phrases[end].kind in (Kind.NOUN, Kind.TIME)
        bare = all(phrase.kind is Kind.MODIFIER for phrase in phrases[first + 1 : last])
        if last > first and bare and not dangles and phrases[last].lower in ("over", "off", "on"):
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
                yield Found(self._place(at), at - 1, strength)
            if not self.mentions[at].referent.proper:
                yield from self._places_within(phrases[at])

    def _place(self, at: int) -> Answer:
        """Return "downtown Seattle" or "Hebei province" in full, under the bare name."""
        named, phrase = self.mention(at), self.sentence.phrases[at]
        whole = self._words(phrase.start, phrase.end)
        return replace(named, span=whole.span, words=whole.words)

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
            common = " " in referent.name and all(is_common(word) for word in phrases[at].words)
            return SURE if placed or not (titled or common or referent.sort is Sort.BODY) else 0.0
        verb = next((p.head.lower for p in phrases[max(at - 2, 0) : at] if p.kind is Kind.VERB), "")
        if (
            verb in _MOVED
            and link in _TOWARDS
            and not (referent.role or referent.sort is Sort.BODY)
        ):
            return LIKELY
        if placed and before and before.head.lower in _REACHED:
            return LIKELY
        if link in _TOWARDS and at + 2 in self.mentions and phrases[at + 1].lower == ",":
            wider = self.mentions[at + 2].referent  # "from Kherson, Ukraine"
            if wider.proper and wider.sort is Sort.PLACE and not referent.role:
                return SURE
        follows_place = at > 1 and phrases[at - 2].head.lower in PLACES
        if (
            link == "of"
            and follows_place
            and (placed or phrases[at - 2].head.lower in _SETTLEMENTS)
        ):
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
        for at, phrase in enumerate(self.sentence.phrases):
            for word in phrase.words:
                if word.tag == "TIME":
                    own = at in self.content and not self._is_background(at)
                    yield Found(self._time(at, word), at, SURE if own else POSSIBLE)

    def _is_background(self, time: int) -> bool:
        """Whether a time dates an aside: "founded in 1850", or "the worst since 2019"."""
        before = self.sentence.phrases[self.content.start : time]
        if before and before[-1].lower == "since":
            words = [word.lower for phrase in before[-6:] for word in phrase.words]
            if any(
                w in ("first", "most", "least") or parts_of_speech().get(w) == "JJS" for w in words
            ):
                return True
        comma = max((at for at, p in enumerate(before) if p.kind is Kind.COMMA), default=0)
        if not comma or comma + 1 == len(before):
            return False
        opener = before[comma + 1]
        if opener.kind is Kind.RELATIVE:
            return opener.lower != "when"
        main = find_clause(self.sentence.phrases, self.content.start, self.content.stop).verb
        return (
            opener.head.tag == "VBD"
            and opener.words[1:] == []
            and main != self.content.start + comma + 1
        )

    def _time(self, at: int, word: Word) -> Answer:
        phrases = self.sentence.phrases
        since = at > 0 and phrases[at - 1].lower == "since"
        future = not since and at in self.content and _is_future(phrases, self.content, at)
        period = resolve_time(word.text, self.time, future=future)
        if period and self.time and since:
            period = period[0], max(period[1], self.time)
        answer = self._words(word.start, word.end)
        return (
            replace(answer, name=name_period(period, self.time), period=period)
            if period
            else answer
        )

    def _why(self, subject: int | None, verb: int | None) -> Iterator[Found]:
        phrases = self.sentence.phrases
        if subject is not None and verb is not None and verb + 1 in self.mentions:
            causes = phrases[verb].head.lower in _CAUSES and not phrases[verb].passive
            if causes:
                yield Found(self.stretch(subject, self._trim(subject, verb)), -1, LIKELY)
        said: set[str] = set()
        for at in self.content:
            phrase, last = phrases[at], phrases[at - 1].head.lower if at else ""
            if phrase.lower in _REASONS or last in _CAUSED_WITH.get(phrase.lower, ()):
                yield from self._after(at, SURE)
            elif (phrase.lower in ("over", "against", "amid") and said & _DISPUTES) or (
                phrase.lower == "for" and said & _PUNISHED and not _is_duration(phrases, at + 1)
            ):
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
            means = following.head.lower in MEANS
            uses = phrase.head.lower in ("used", "uses", "exploited") and not phrase.passive
            if phrase.lower == "by" and following.words[0].tag == "VBG":
                yield from self._after(at, SURE)
            elif following.kind is not Kind.NOUN or following.head.tag == "PRP":
                continue
            elif phrase.lower == "when" and any(p.passive for p in phrases[:at]):
                yield from self._after(at, POSSIBLE)  # "Two were hurt when a crane fell."
            elif phrase.lower in _MANNERS or (means and phrase.lower in ("with", "by", "through")):
                last = noun_end(phrases, conjuncts(phrases, at + 1)[-1])
                yield Found(self.stretch(at + 1, last), at)
            elif uses and phrase.finite:
                yield Found(self.stretch(at + 1, noun_end(phrases, at + 1)), -1)


def _is_future(phrases: Sequence[Phrase], content: range, time: int) -> bool:
    """Whether the verb that a time goes with, the last before it or else the first, looks ahead."""
    if time and phrases[time - 1].lower in ("until", "till"):
        return not any(p.words[0].tag == "VBD" for p in phrases[content.start : time])
    verbs = [at for at in content if phrases[at].finite]
    verb = max((at for at in verbs if at < time), default=verbs[0] if verbs else content.start)
    clause = phrases[verb : max(time, verb + 2)]
    return any(word.lower in _FUTURE for phrase in clause for word in phrase.words) or (
        not verbs
        and any(phrase.words[0].tag == "TO" for phrase in clause if phrase.kind is Kind.VERB)
    )


def _is_duration(phrases: Sequence[Phrase], at: int) -> bool:
    units = ("minute", "hour", "day", "week", "month", "year", "time", "life")
    return at < len(phrases) and phrases[at].head.lower.removesuffix("s") in units
