"""Read a report's sentences in order, each in the light of those before it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from beliefgraph.language.answers import Parse
from beliefgraph.language.attribution import Speaker, find_attribution, find_speaker
from beliefgraph.language.claims import Answer, Span
from beliefgraph.language.dates import resolve_time
from beliefgraph.language.mentions import Memory
from beliefgraph.language.phrases import Sentence, find_phrases
from beliefgraph.language.sentences import MAX_SENTENCE, find_sentences

# A quotation mark that stays open for more sentences than this was a slip.
LONGEST_QUOTATION = 12

# "SAN SALVADOR, 18 FEB 90 (DPA) -- [TEXT]", "LONDON (Reuters) -" and "WASHINGTON --"
_DATELINE = re.compile(
    r"(?P<place>[^\W\da-z][^\W\da-z.']*(?:[ .'-]{1,2}[^\W\da-z]+){0,3})"
    r"(?:, [A-Z][A-Za-z. ]{1,20}?| \([A-Z ]{1,20}\)(?=,))?"
    r"(?:, (?P<date>\d\d? [A-Za-z]{3,9}\.?(?: \d{2,4})?|[A-Za-z]{3,9}\.? \d\d?(?:, \d{4})?))?"
    r"(?P<agency>\s\([^()]{1,80}\))?\s*(?:--|[\u2013\u2014]|(?<=\)\s)-)\s*(?:\[[^\]]{0,120}\]\s*)*"
)
# "Averly, March 14 (Reuters) -": the agency marks it as a dateline, where capitals do not.
_AGENCY_LINE = re.compile(
    r"(?P<place>[A-Z][\w.'-]*(?: [A-Z][\w.'-]*){0,3})(?:, (?P<date>[\w., ]{3,30}))?"
    r" (?P<agency>\([^()]{1,40}\)) [-\u2013\u2014]{1,2} "
)
_OPENING = re.compile(r"(?<![^\s(\[:-])(?P<opening>[\"'\u201c\u2018])(?=[^\s\d]|(?<![\u2018'])\d)")
_MARK = re.compile(rf"{_OPENING.pattern}|(?:[\"\u201d]|(?<![sS])['\u2019])(?!\w)")
_HEADLINE = re.compile(
    r"(?i:\s|re:|fwd?:|\[[^\]]{1,30}\])*+(?P<words>.+?)(?:\s[|\u2013\u2014-](?:\s[A-Z][\w.]*){1,4})?\s*\Z",
    re.DOTALL,
)
_NOT_DATELINES = ("UPDATE", "BREAKING", "CORRECTION", "URGENT", "FLASH", "EXCLUSIVE", "NOTE")


@dataclass(slots=True)
class Utterance:
    """A sentence, and whose words it reports."""

    parse: Parse
    attributed: bool
    """Whether it names a source at all, even an anonymous one."""
    speaker: Speaker | None
    dateline: Answer | None
    """The place from which the report was filed, where the sentence opens with one."""
    continues: bool
    """Whether it goes on with a quotation that an earlier sentence opened."""
    left_open: bool


class Discourse:
    """One reading of one report."""

    def __init__(self, time: datetime | None) -> None:
        self.time = time.replace(tzinfo=UTC) if time and not time.tzinfo else time
        self._dated = time is not None
        self._memory = Memory()
        self._mark = ""
        self._open_for = 0

    def read(self, text: str) -> Iterator[Utterance]:
        for start, end in find_sentences(text):
            yield self.read_sentence(text[start:end], start)

    def read_sentence(self, text: str, offset: int = 0) -> Utterance:
        start, place = self._dateline(text, offset)
        phrases = find_phrases(text, start, self._memory.surnames)
        continues = bool(self._mark) and not _OPENING.match(text)
        sentence = Sentence(text, offset, phrases, list(self._quotations(text, continues)))
        mentions = self._memory.read(sentence)
        found = find_attribution(sentence.phrases)
        speaker = found and find_speaker(sentence, found.source, mentions, self._memory)
        content = found.content if found else range(len(sentence.phrases))
        parse = Parse(sentence, mentions, content, self.time)
        return Utterance(parse, bool(found), speaker, place, continues, bool(self._mark))

    def _quotations(self, text: str, continues: bool) -> Iterator[Span]:
        """Yield a sentence's quoted stretches, and note whether the last is left open."""
        self._open_for = self._open_for + 1 if continues else 0
        if not continues or self._open_for >= LONGEST_QUOTATION:
            self._mark = ""
        start = 0
        for found in _MARK.finditer(text):
            mark = '"' if found[0] in '"\u201c\u201d' else "'"
            if found["opening"] and not self._mark:
                self._mark, start = mark, found.start()
            elif not found["opening"] and self._mark == mark:
                self._mark = ""
                yield start, found.end()
        if self._mark:
            yield start, len(text)

    def read_headline(self, title: str | None) -> Parse | None:
        """Read a title, without "Re:" before it or the name of the paper after it."""
        found = _HEADLINE.match((title or "")[:MAX_SENTENCE])
        parse = found and self.read_sentence(found["words"], found.start("words")).parse
        return parse if parse and parse.sentence.phrases else None

    def _dateline(self, text: str, offset: int) -> tuple[int, Answer | None]:
        found = _DATELINE.match(text) or _AGENCY_LINE.match(text)
        if not found or (text.isupper() and not (found["date"] or found["agency"])):
            return 0, None
        if found["date"] and not self._dated and (day := resolve_time(found["date"], None)):
            self.time = day[0]
        place = found["place"]
        answer = Answer(place, (offset, offset + len(place)), proper=True, words=place)
        return found.end(), None if place in _NOT_DATELINES else answer
