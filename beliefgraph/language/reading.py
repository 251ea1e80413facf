"""From a report's text to its claims."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from beliefgraph.formats.notes import is_letterhead
from beliefgraph.language.answers import LIKELY, Parse
from beliefgraph.language.attribution import Speaker, supersedes
from beliefgraph.language.claims import QUESTIONS, Answer, Claim
from beliefgraph.language.dates import name_period, resolve_time
from beliefgraph.language.discourse import LONGEST_QUOTATION, Discourse, Utterance
from beliefgraph.language.lexicon import parts_of_speech
from beliefgraph.language.phrases import Kind, Sentence
from beliefgraph.language.sentences import MAX_SENTENCE
from beliefgraph.language.tagging import tag_words

_LINKS = {"where": "at ", "why": "because of ", "how": "by "}


def read_claims(text: str, time: datetime | None) -> Iterator[Claim]:
    """Yield a claim for each sentence, in order. `time` is when the text was reported."""
    speaker: Speaker | None = None
    for passage in _passages(Discourse(time).read(text)):
        first = passage[0].parse.sentence
        sources = [utterance for utterance in passage if utterance.attributed]
        if sources:
            speaker = sources[-1 if first.is_quoted(0) else 0].speaker
        elif not all(_is_all_quoted(utterance.parse.sentence) for utterance in passage):
            speaker = None  # But a bare quotation goes on with the speaker before it.
        for utterance in passage:
            sentence = utterance.parse.sentence
            if not is_letterhead(sentence.text, sentence.offset, text):
                yield _claim(utterance, speaker, time)


def _is_all_quoted(sentence: Sentence) -> bool:
    return all(p.kind is Kind.STOP or sentence.is_quoted(p.start) for p in sentence.phrases)


def _passages(utterances: Iterable[Utterance]) -> Iterator[list[Utterance]]:
    """Group the sentences that one quotation runs through, since they share a speaker."""
    passage: list[Utterance] = []
    for utterance in utterances:
        # Each paragraph of a long quotation opens with a mark, and only the last closes.
        if passage and not utterance.continues:
            yield passage
            passage = []
        passage.append(utterance)
        if len(passage) > LONGEST_QUOTATION:
            for unquoted in passage:
                unquoted.parse.sentence.quotations.clear()
                yield [unquoted]
            passage = []
        elif not utterance.left_open:
            yield passage
            passage = []
    yield from ([utterance] for utterance in passage)


def _claim(utterance: Utterance, speaker: Speaker | None, time: datetime | None) -> Claim:
    parse = utterance.parse
    text, offset = parse.sentence.text, parse.sentence.offset
    claim = Claim(text, (offset, offset + len(text)), time, resolved=_resolved(parse))
    for question, found in parse.answers().items():
        likely: dict[str, Answer] = {}
        for item in found:
            if item.strength >= LIKELY:
                likely.setdefault(item.answer.name, item.answer)
        if likely:
            claim.answers[question] = list(likely.values())
    if speaker:
        claim.speaker, claim.speaks_for = speaker
    claim.supersedes = supersedes(text)
    return claim


def _resolved(parse: Parse) -> str | None:
    """Return the sentence with a name for each pronoun or "the port" that looks back."""
    text, named = parse.sentence.text, set()
    pieces, done = [], 0
    for at, (referent, start, end, pronoun) in parse.mentions.items():
        definite = referent.proper and parse.sentence.phrases[at].words[0].start == start
        definite = definite and text[start : start + 4].lower() == "the "
        if (pronoun or definite) and referent.name not in named and referent.name not in text:
            name = referent.name if referent.proper else _definite(referent.name, text[start])
            pieces += [text[done:start], name.upper() if text.isupper() else name]
            done = end
        named.add(referent.name)
    return "".join(pieces) + text[done:] if pieces else None


def _definite(name: str, replaced: str) -> str:
    """Return "the dock workers" for "Dock workers", with a capital if `replaced` is one."""
    name = name[0].lower() + name[1:] if name[1:].islower() else name
    if parts_of_speech().get(name.split()[0].lower()) not in ("DT", "PRP$", "IN"):
        name = f"the {name}"
    return name[0].upper() + name[1:] if replaced.isupper() else name


def claim_from_answers(answers: Mapping[str, Sequence[str]], time: datetime | None) -> Claim:
    """Return the claim of a record that gives some of the six questions and no text."""
    given = {
        question: found
        for question in QUESTIONS
        if (found := [_given(question, w, time) for w in answers.get(question, ()) if w.strip()])
    }
    parts: list[str] = []
    for question, found in given.items():
        words = " and ".join(answer.words or answer.name for answer in found)
        linked = tag_words(words)[0].tag in ("IN", "TO", "RB")
        parts.append(words if linked or not parts else _LINKS.get(question, "") + words)
    return Claim(" ".join(parts), time=time, answers=given)


def _given(question: str, words: str, time: datetime | None) -> Answer:
    words = " ".join(words.split())
    if question == "when":
        period = resolve_time(words, time)
        return Answer(name_period(period, time) if period else words, None, period, words=words)
    proper = question in ("who", "where") and tag_words(words)[-1].tag == "NNP"
    proper = proper or (question == "where" and words.istitle())
    return Answer(words, proper=proper, words=words)


def read_statement(text: str) -> Claim:
    """Read a hypothesis's statement as one claim."""
    claim = _claim(Discourse(None).read_sentence(text[:MAX_SENTENCE]), None, None)
    return replace(claim, text=text, span=(0, len(text)))
