"""Some of a report's sentences as one text for a model, and the way back to the report."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace

from beliefgraph.language.answers import Parse
from beliefgraph.language.claims import Answer, Span
from beliefgraph.language.mentions import Referent
from beliefgraph.language.phrases import Kind, Sentence

_RUN = re.compile(r"\S+")
_SMALL = ("of", "for", "the", "de", "la")


class Passage:
    """Sentences on one line, in ordinary letter case, since the model learned on no other."""

    def __init__(self, parses: Sequence[Parse], headline: Parse | None = None) -> None:
        self._headline = headline
        self._starts: list[int] = []
        self._origins: list[tuple[Parse, int]] = []
        self.text = ""
        for parse in [headline, *parses] if headline else parses:
            if not parse.sentence.phrases:
                continue
            for run in _RUN.finditer(_recased(parse.sentence), *_extent(parse)):
                self._starts.append(len(self.text))
                self._origins.append((parse, run.start()))
                self.text += run[0] + " "
            if self.text[-2:-1].isalnum():
                self.text = self.text[:-1] + ". "
        self.text = self.text.rstrip()

    def answer(self, span: Span) -> Answer | None:
        """Return the report's words for a span of `text`, unless it runs across sentences."""
        (parse, start), (other, last) = self.sentence_at(span[0]), self.sentence_at(span[1] - 1)
        if parse is not other:
            return None
        return replace(parse.between(start, last + 1), in_title=parse is self._headline)

    def nouns(self, span: Span) -> Iterator[tuple[Answer, Referent]]:
        """Yield each thing that a span of `text` names."""
        (parse, start), (other, last) = self.sentence_at(span[0]), self.sentence_at(span[1] - 1)
        for answer, referent in parse.nouns(start, last + 1) if parse is other else ():
            yield replace(answer, in_title=parse is self._headline), referent

    def sentence_at(self, at: int) -> tuple[Parse, int]:
        """Return the sentence in which an offset of `text` lies, and the offset there."""
        run = bisect_right(self._starts, at) - 1
        parse, start = self._origins[run]
        return parse, start + at - self._starts[run]


def _extent(parse: Parse) -> Span:
    """Leave out a dateline and a closing ", the police chief said", which mislead the model."""
    phrases = parse.sentence.phrases
    last = parse.content.stop - 1
    cut = 0 < last < len(phrases) - 1 and phrases[last].kind is Kind.COMMA
    return phrases[0].start, phrases[last - 1].end if cut else len(parse.sentence.text)


def _recased(sentence: Sentence) -> str:
    """Return a sentence in capitals as it would be typed. Every offset stays as it is."""
    if not sentence.text.isupper() or len(sentence.text.lower()) != len(sentence.text):
        return sentence.text
    letters = list(sentence.text.lower())
    capitals = [sentence.phrases[0].start]
    for phrase in sentence.phrases:
        capitals += [w.start for w in phrase.words if w.tag == "NNP" and w.lower not in _SMALL]
    for at in capitals:
        letters[at] = sentence.text[at]
    return "".join(letters)
