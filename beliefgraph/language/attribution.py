"""Whom a sentence is attributed to, and whether it takes back or ends what was said before."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from beliefgraph.language.lexicon import BODIES, SPOKESPEOPLE, word_set
from beliefgraph.language.mentions import Memory, Mention, Referent, Sort
from beliefgraph.language.phrases import Kind, Phrase, Sentence, find_clause
from beliefgraph.language.tagging import likeliest_tag


def _forms(verbs: str) -> frozenset[str]:
    stems = verbs.split()
    return frozenset(
        v
        for s in stems
        for v in (s, s + ("es" if s[-1] == "s" else "s"), s.removesuffix("e") + "ed")
    )


_SAYING = _forms(
    "acknowledge affirm allege announce argue assert believe caution claim comment complain "
    "concede conclude confirm declare disclose estimate explain insist predict recall reiterate "
    "remark report reveal suggest tweet warn assess suspect"
) | word_set(
    "say says said tell tells told write writes wrote deny denies denied admit admits admitted "
    "testified clarified clarifies replied stresses stressed emphasized emphasised thinks"
)
# These report speech only before a clause or after a quotation: not in "added two cranes".
_ALSO_SAYING = _forms("add note state maintain repeat indicate observe continue post")
_TAKING_BACK = _forms("retract correct recant") | word_set("withdrew withdraws withdrawn")
_GO_BETWEEN = word_set("reported reports")
_DOCUMENTS = word_set("statement communique report bulletin release notice advisory letter")
_ANONYMOUS = word_set(
    "official officer witness resident worker analyst researcher informant man woman boy girl "
    "soldier activist journalist reporter doctor driver aide adviser advisor lawyer suspect"
)
_VAGUE = word_set("local state one another several some many its their our his her armed security")
_ANY_BODY = word_set("company firm group organisation organization media news")
_MIDDLE_INITIAL = re.compile(r"(?<=\w\w) (?:[A-Z]\.? )+(?=\w\w)")

_EARLIER = r"(?:earlier|previous|initial|prior|original|last|yesterday's|\w+day's)"
_CLAIM = r"(?:claim|statement|report|remark|comment|account|allegation|assessment|message|figure)s?"
_CORRECTION = re.compile(
    rf"^\W*(?:correction|corrected|retraction|clarification)\s*[:.,\u2013\u2014-]"
    rf"|\b(?:retract|recant)(?:s|ed|ing)?\b|\bmisspoke\b|\b(?:takes?|took) (?:\w+ )?back what\b"
    rf"|\b(?:correct(?:s|ed|ing)?|withdr[ae]w(?:s|n|ing)?|revis(?:e[sd]?|ing)|disregard|ignore"
    rf"|takes? back|took back|contrary to|correction to) (?:\w+ ){{0,2}}?(?:{_EARLIER}|his|her|its"
    rf"|their|my|our) (?:\w+ ){{0,2}}?{_CLAIM}\b|\bcorrect(?:s|ed|ing) (?:him|her|it|my)self\b"
    rf"|\b{_EARLIER} {_CLAIM}\b[^.;]{{0,80}}? (?:was|were|is|are) (?:wrong|mistaken|incorrect|false"
    rf"|inaccurate|untrue|in error|a mistake|an error)\b|\bcontrary to what (?:i|we|he|she)\b"
    rf"|\b(?:i|we|he|she|they) (?:was|were|had been) (?:wrong|mistaken)\b|\bafter all\b(?! \w)"
)
_MEASURE = r"(?:ban|blockade|curfew|sanctions|embargo|siege|restrictions|warning|alert|lockdown)"
_ENDINGS = (
    r"no longer|ceased|re-?open(?:ed|s)|resume[ds]|call(?:s|ed)? (?:\w+ ){0,3}?off",
    r"(?<!-)end(?:ed|s)(?! (?:without|of|in (?:failure|deadlock|stalemate))\b)",
    r"(?:comes?|came|brought) to an end",
    rf"lift(?:s|ed) (?:\w+ ){{0,3}}(?:{_MEASURE}|state of)",
    r"(?:is|are|was|were|'s)(?: now| finally| officially| all)? over"
    r"(?= *(?:[^\w\s$]|$|(?:and|now|after|as)\b))",
    r"(?:strike|walkout|blockade|protest|boycott)s? (?:\w+ ){0,6}suspended",
    r"(?:returned|returns?|back) (?:to|at) (?:work|normal)",
    r"(?:been|was|were|is|are)(?: now| fully)? (?:restored|resolved|settled|cancell?ed|rescinded"
    r"|revoked|finished|extinguished|lifted(?! (?:from|onto|into|above)))",
    r"(?:has|have)(?: now)? (?:stopped|finished)(?! *\w)",
)
_ENDING = re.compile(rf"\b(?:{'|'.join(_ENDINGS)})\b(?! up\b)")
_ANY_MORE = re.compile(r"(?:\bnot|n't)\b[^.;]{0,60}\bany ?(?:more|longer)\b")
_NOT_SO = re.compile(
    r"\b(?:not|never|no|nor|if|unless|whether|until|before|once|will|would|could|may|might|should"
    r"|must|to|den(?:y|ies|ied)|doubts?|hopes?|rumou?rs?|refus\w+|far from|yet to)\b|n't\b"
)
# "To" rules out an ending only straight before it, as in "threatened to call off".
_HARMLESS_TO = re.compile(r"\bto (?!(?:be |have |have been )?$)")


class Attribution(NamedTuple):
    """The phrases of a sentence that name who is speaking, and those that hold what is said."""

    source: range
    content: range


class Speaker(NamedTuple):
    name: str
    body: str | None = None


def find_attribution(phrases: Sequence[Phrase]) -> Attribution | None:
    """Find "X said that ...", "..., X said", "..., said X" or "according to X"."""
    if found := _passed_on(phrases):
        return found
    saying = [at for at in range(len(phrases)) if _is_saying(phrases, at)]
    for verb in reversed(saying):
        if found := _trailing(phrases, verb):
            return found
    for at, phrase in enumerate(phrases):
        if phrase.lower == "according to" or (phrase.lower == "per" and not at):
            return _according_to(phrases, at)
    if [p.kind for p in phrases[:3]] == [Kind.NOUN, Kind.STOP, Kind.QUOTE] and phrases[3:]:
        return Attribution(range(1), range(3, len(phrases)))  # Jan Novak: "..."
    going_on = [at for at, p in enumerate(phrases) if p.lower in ("saying", "adding", "warning")]
    going_on = [at for at in going_on if at and phrases[at - 1].kind is Kind.COMMA]
    if saying or going_on:
        subject, main = find_clause(phrases, 0, len(phrases))
        if subject is not None and main is not None and (main in saying or going_on):
            return Attribution(
                range(subject, main), _reported(phrases, main if main in saying else going_on[0])
            )
    return None


def _passed_on(phrases: Sequence[Phrase]) -> Attribution | None:
    """Find the first voice in "the paper quoted X as saying" or "the paper reported, citing X"."""
    lowers = [phrase.head.lower for phrase in phrases]
    if "saying" in lowers and (said := lowers.index("saying")) > 1 and lowers[said - 1] == "as":
        quoted = next(
            (at for at in range(said) if lowers[at] in ("quoted", "cited", "quotes")), None
        )
        if quoted is not None:
            breaks = [at + 1 for at in range(quoted) if _is_break(phrases[at])]
            start = breaks[-1] if breaks and breaks[-1] < quoted else 0
            source = range(start, quoted) if phrases[quoted].passive else range(quoted + 1, said)
            return Attribution(source, _reported(phrases, said))
    for at in range(1, len(phrases) - 1):
        if lowers[at] in ("citing", "quoting") and not _GO_BETWEEN.isdisjoint(lowers[:at]):
            inner = find_attribution(phrases[: at - _is_break(phrases[at - 1])])
            return Attribution(range(at + 1, len(phrases)), inner.content if inner else range(at))
    return None


def _is_saying(phrases: Sequence[Phrase], at: int) -> bool:
    phrase = phrases[at]
    if not phrase.finite or phrase.passive or any(w.lower in ("not", "n't") for w in phrase.words):
        return False
    if phrase.head.lower in _ALSO_SAYING:
        rest = phrases[at + 1 :]
        ends = not rest or rest[0].kind in (Kind.STOP, Kind.COMMA, Kind.SUBORDINATOR)
        if phrase.head.lower.startswith("continu"):
            return ends and any(p.kind is Kind.QUOTE for p in phrases[:at])
        return ends or any(p.finite for p in rest[:4])
    return phrase.head.lower in _SAYING or phrase.head.lower in _TAKING_BACK


def _is_break(phrase: Phrase) -> bool:
    return phrase.kind in (Kind.COMMA, Kind.QUOTE)


def _next_break(phrases: Sequence[Phrase], start: int) -> int:
    ends = (Kind.COMMA, Kind.QUOTE, Kind.STOP)
    return next((at for at in range(start, len(phrases)) if phrases[at].kind in ends), len(phrases))


def _trailing(phrases: Sequence[Phrase], verb: int) -> Attribution | None:
    rest = phrases[verb + 1 : _next_break(phrases, verb + 1)]
    if not verb or any(p.finite or p.lower == "that" for p in rest):
        return None
    told = phrases[verb].head.lower in ("told", "tells")
    if _is_break(phrases[verb - 1]) and rest and rest[0].kind is Kind.NOUN and not told:
        start, source = verb, range(verb + 1, len(phrases))
    else:
        breaks = [at + 1 for at in range(verb) if _is_break(phrases[at])]
        if breaks[-1:] == [verb]:
            del breaks[-2:]  # "..., Jan Novak, the port's spokesman, said"
        if not breaks:
            return None
        start, source = breaks[-1], range(breaks[-1] + (phrases[breaks[-1]].lower == "as"), verb)
        if phrases[source.start].kind is not Kind.NOUN:
            return None
    said = phrases[:start]
    if said[-1].kind is not Kind.QUOTE and find_clause(phrases, 0, start).verb is None:
        return None
    if said[0].kind is Kind.SUBORDINATOR and sum(p.finite for p in said) < 2:
        return None
    return Attribution(source, range(start))


def _according_to(phrases: Sequence[Phrase], at: int) -> Attribution:
    if any(phrase.finite for phrase in phrases[:at]):
        return Attribution(range(at + 1, len(phrases)), range(at))
    verb = next((n for n in range(at, len(phrases)) if phrases[n].finite), len(phrases))
    commas = [n for n in range(at, verb) if phrases[n].kind is Kind.COMMA]
    end = commas[-1] if commas else min(at + 2, len(phrases))
    return Attribution(range(at + 1, end), range(end if end + 1 < verb else 0, len(phrases)))


def _reported(phrases: Sequence[Phrase], verb: int) -> range:
    """Return the clause after "told reporters on Monday that", or all if no clause follows."""
    end = len(phrases)
    inner = next((at for at in range(verb + 1, end) if phrases[at].finite), None)
    if inner is None:
        return range(end)
    start = verb + 1 + (phrases[verb].head.lower in ("told", "tells", "tell") and verb + 2 < inner)
    while start + 2 < inner and Kind.TIME in (phrases[start].kind, phrases[start + 1].kind):
        start += 1
    start += start + 1 < inner and phrases[start].kind is Kind.TIME
    for at in range(start, inner):
        if phrases[at].lower in ("that", ":") or phrases[at].kind is Kind.QUOTE:
            return range(at + 1, end)
        if phrases[at].kind in (Kind.RELATIVE, Kind.SUBORDINATOR) and at > start:
            return range(end)
    return range(end) if phrases[inner - 1].kind is Kind.AND else range(start, end)


def find_speaker(
    sentence: Sentence, source: range, mentions: dict[int, Mention], memory: Memory
) -> Speaker | None:
    """Name the source as other reports would, or return None if it could be anybody."""
    at = next((at for at in source if sentence.phrases[at].kind is Kind.NOUN), None)
    if at is None or at not in mentions:
        return None
    referent = mentions[at].referent
    if referent.proper:
        body = referent.body if referent.role in SPOKESPEOPLE else None
        usual = _MIDDLE_INITIAL.sub(" ", referent.name)
        return Speaker(usual, body if body and _is_particular(body) else None)
    if sentence.phrases[at].head.lower in _DOCUMENTS:
        body = memory.body_of(sentence, at)
        return Speaker(body) if body and _is_particular(body) else None
    name = _unnamed_voice(referent)
    place = mentions.get(at + 2)
    if not name and referent.name.lower() in BODIES and place and place.referent.proper:
        name = f"{place.referent.name} {referent.name}"  # "police in Averly"
    return Speaker(name) if name else None


def _unnamed_voice(referent: Referent) -> str | None:
    body = referent.body
    if referent.sort is Sort.BODY:
        return referent.name if _is_particular(referent.name) else None
    if not body or referent.role in _ANONYMOUS or body.lower() in _ANY_BODY:
        return None
    if referent.role in SPOKESPEOPLE:
        return body if _is_particular(body) else f"{body} spokesperson"
    return f"{body} {referent.role}" if _is_particular(body) else None


def _is_particular(body: str) -> bool:
    """Whether these words pick out one body, as "health ministry" does and "police" does not."""
    words = body.lower().split()
    if words[0] in _VAGUE:
        return len(words) > 2 and words[0] == "state"
    if len(words) > 1:
        return words[-1] not in _ANY_BODY or body[0].isupper()
    return likeliest_tag(body, True) == "NNP" or (body.isupper() and len(body) < 4)


def supersedes(text: str) -> bool:
    """Whether a sentence corrects an earlier claim, or says outright that a state has ended."""
    lower = " ".join(text.lower().replace("\u2019", "'").split())
    if lower.rstrip("\"\u201d')").endswith("?"):
        return False
    for found in (*_CORRECTION.finditer(lower), *_ENDING.finditer(lower)):
        lead = lower[: found.start()]
        if not lead.startswith(("if ", "unless ", "once ", "when ")):
            lead = re.split(r"[,;:] (?!that\b)|\bbut\b", lead)[-1]
            if not _NOT_SO.search(_HARMLESS_TO.sub("", lead)):
                return True
    return bool(_ANY_MORE.search(lower))
