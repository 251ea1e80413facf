"""The six questions for a report's main event.

A report states its main event in its headline and its lead, and returns to it afterwards. So each
opening sentence votes for its own answers, with a weight that grows with its likeness to the
headline and falls with its distance from the top.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from heapq import nlargest
from itertools import accumulate, islice

from beliefgraph.language.answers import Found, Parse
from beliefgraph.language.claims import QUESTIONS, Answer
from beliefgraph.language.discourse import Discourse, Utterance
from beliefgraph.language.mentions import Sort
from beliefgraph.language.names import name_key
from beliefgraph.language.passages import Passage
from beliefgraph.language.phrases import Kind, find_clause
from beliefgraph.language.places import is_country

OPENING = 20
"""How many sentences are read. The cost of a report is the same however long it is."""
MOST_ANSWERS = 3
# A sentence counts this much less than the one before it.
DECAY = 0.85
# A report is of something that happened within about a week.
RECENT = timedelta(days=8)
# The model reads this many characters of the weightiest sentences.
PASSAGE = 1000
# What the headline and the model count for, where the lead counts 1.
HEADLINE, MODEL = 1.5, 0.6

# The votes that an answer needs, where the lead has 1. A place or a time is often given once and
# late, but a reason or a means that far down belongs to some other event.
LEAST_VOTES = dict.fromkeys(QUESTIONS, 0.15) | {"where": 0.04, "when": 0.02}
_ASKED = {
    "why": ("What was the reason?", "Why did it happen?"),
    "how": ("How did it happen?",),
}


@dataclass(slots=True)
class _Voter:
    parse: Parse
    answers: dict[str, list[Found]]
    weight: float
    in_title: bool = False

    def tied(self, answer: Answer) -> Answer:
        return replace(answer, in_title=True) if self.in_title else answer


class _Ballot:
    """The votes for the answers to one question."""

    def __init__(self) -> None:
        self._votes: defaultdict[str, float] = defaultdict(float)
        self._answers: dict[str, Answer] = {}

    def add(self, answer: Answer, weight: float) -> None:
        key = name_key(answer.name)
        self._votes[key] += weight
        shown = self._answers.setdefault(key, answer)
        # Of the ways in which the report puts it, show the name in full, and never a pronoun.
        if (
            answer.words == answer.name
            and shown.name not in (shown.words or "")
            and not shown.period
        ):
            self._answers[key] = answer

    def best(self, least: float) -> list[Answer]:
        keys = nlargest(MOST_ANSWERS, self._votes, key=self._votes.__getitem__)
        return [self._answers[key] for key in keys if self._votes[key] >= least]


def main_event(
    title: str | None, text: str, time: datetime | None, *, quick: bool = False
) -> dict[str, list[Answer]]:
    """Return the answers to each of the six questions, best first.

    `quick` leaves out the model, which finds the reasons and manners that no cue word marks.
    """
    discourse = Discourse(time)
    opening = list(islice(discourse.read(text), OPENING))
    headline = discourse.read_headline(title)
    voters = _voters(headline, opening)
    ballots = {question: _Ballot() for question in QUESTIONS}
    if voters:
        _vote_who(ballots["who"], voters)
        _vote_what(ballots["what"], voters)
        _vote_where(ballots["where"], voters, opening)
        _vote_when(ballots["when"], voters, discourse.time)
        for question in _ASKED:
            for voter in voters:
                for found in voter.answers[question]:
                    weight = voter.weight**2 * found.strength**2
                    ballots[question].add(voter.tied(found.answer), weight)
        if not quick:
            _vote_by_model(ballots, voters)
    return {question: ballot.best(LEAST_VOTES[question]) for question, ballot in ballots.items()}


def _stems(parse: Parse) -> set[str]:
    words = (word for phrase in parse.sentence.phrases for word in phrase.words)
    return {
        word.lower[:5]
        for word in words
        if word.tag[:2] in ("NN", "VB", "JJ", "CD") and len(word.lower) > 2
    }


def _voters(headline: Parse | None, opening: Sequence[Utterance]) -> list[_Voter]:
    """Return the headline and then the sentences, weightiest first."""
    topic = _stems(headline) if headline else set()
    voters, nearness = [], 1.0
    for utterance in opening:
        parse = utterance.parse
        answers = parse.answers()
        likeness = len(topic & _stems(parse)) / len(topic) if topic else 0.0
        # A caption, a byline or a button is short or has no verb, and pushes the lead no lower.
        prose = any(p.finite for p in parse.sentence.phrases) and len(parse.sentence.phrases) > 5
        weight = nearness * (0.4 + likeness) * (1 if prose else 0.3)
        voters.append(_Voter(parse, answers, weight))
        nearness *= DECAY if prose else 1
    voters.sort(key=lambda voter: -voter.weight)
    top = voters[0].weight if voters else 1
    for voter in voters:
        voter.weight /= top
    return [_Voter(headline, headline.answers(), 1.0, True), *voters] if headline else voters


def _vote_who(ballot: _Ballot, voters: Sequence[_Voter]) -> None:
    for voter in voters:
        for rank, found in enumerate(voter.answers["who"]):
            weight = voter.weight**2 * (HEADLINE if voter.in_title else 1) * DECAY**rank
            ballot.add(voter.tied(found.answer), weight * _agency(voter.parse, found))


def _agency(parse: Parse, found: Found) -> float:
    """How like an actor a subject is: a name, then people, then a thing or a bare number."""
    mention = parse.mentions.get(found.cue)
    head = parse.sentence.phrases[found.cue].head
    if found.answer.proper:
        return 1.0 if mention and mention.referent.sort is Sort.PLACE else 1.3
    if head.tag in ("CD", "PRP") or head.lower in ("dozens", "hundreds", "thousands"):
        return 0.3
    return 1.0 if mention and mention.referent.sort is not Sort.OTHER else 0.6


def _vote_what(ballot: _Ballot, voters: Sequence[_Voter]) -> None:
    for voter in voters[:2]:
        for rank, answer in enumerate(_happenings(voter.parse, voter.in_title)):
            weight = voter.weight * (HEADLINE if voter.in_title else 1) * DECAY**rank
            ballot.add(voter.tied(answer), weight)


def _happenings(parse: Parse, in_title: bool) -> Iterator[Answer]:
    """Yield what happened, in words that stand alone: "meet at the port", not "meet"."""
    phrases = parse.sentence.phrases
    content = range(len(phrases)) if in_title else parse.content
    subject, verb = find_clause(phrases, content.start, content.stop)
    if verb is None:
        if in_title and len(phrases) > 1:
            labels = [at + 1 for at, phrase in enumerate(phrases[:-1]) if phrase.lower == ":"]
            yield parse.stretch(max(labels, default=0), len(phrases) - 1)
        return
    whole = replace(parse, content=content)
    last = whole.clause_last(verb)
    has_object = last > verb and phrases[verb + 1].kind is Kind.NOUN
    actor = parse.mentions.get(subject) if subject is not None else None
    if not has_object and subject is not None and not (actor and actor.referent.proper):
        yield parse.stretch(subject, last)
    for found in whole.answers()["what"]:
        short = found.cue == verb and len(found.answer.name.split()) < 3
        yield parse.stretch(verb, last) if short else found.answer


def _vote_by_model(ballots: dict[str, _Ballot], voters: Sequence[_Voter]) -> None:
    from beliefgraph.language.asking import ask

    parses = [voter.parse for voter in voters if not voter.in_title]
    lengths = accumulate((len(parse.sentence.text) for parse in parses), initial=0)
    chosen = [parse for parse, before in zip(parses, lengths, strict=False) if before < PASSAGE]
    chosen.sort(key=lambda parse: parse.sentence.offset)
    passage = Passage(chosen, voters[0].parse if voters[0].in_title else None)
    asked = [(question, words) for question, forms in _ASKED.items() for words in forms]
    replies = ask([(words, passage.text) for _, words in asked])
    for (question, _), found in zip(asked, replies, strict=True):
        if found and found[0].margin > 0 and (answer := passage.answer(found[0].span)):
            ballots[question].add(answer, MODEL * (1 + found[0].share))


def _vote_where(ballot: _Ballot, voters: Sequence[_Voter], opening: Sequence[Utterance]) -> None:
    for voter in voters:
        inner: Found | None = None
        for found in sorted(voter.answers["where"], key=lambda found: found.cue):
            answer = found.answer
            exact = 0.3 if not answer.proper else 0.4 if is_country(answer.name) else 1
            weight = voter.weight * found.strength * exact
            ballot.add(voter.tied(answer), weight)
            # In "Croydon, south London", a vote for the wider place is one for the narrower too.
            if inner and inner.answer.proper and found.cue == inner.cue + 2:
                ballot.add(voter.tied(inner.answer), weight)
            inner = found
    for utterance in opening:
        if utterance.dateline:
            ballot.add(utterance.dateline, 0.4)


def _vote_when(ballot: _Ballot, voters: Sequence[_Voter], time: datetime | None) -> None:
    for voter in voters:
        for found in voter.answers["when"]:
            period = found.answer.period
            recent = period and time and time - RECENT <= period[0] <= time + timedelta(days=1)
            ballot.add(
                voter.tied(found.answer),
                voter.weight * (1 if recent else 0.1 if period and time else 0.3),
            )
