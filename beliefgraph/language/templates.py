"""A domain's finer characteristics of an event, each asked for by a plain question."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from heapq import nlargest
from importlib.resources import files
from itertools import chain, islice, product
from math import log2
from operator import itemgetter
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from beliefgraph.errors import InputError, NotFoundError, did_you_mean
from beliefgraph.formats.structured import load_structured, parse_structured
from beliefgraph.language.answers import Parse
from beliefgraph.language.claims import Answer, Span
from beliefgraph.language.dates import find_times
from beliefgraph.language.discourse import Discourse
from beliefgraph.language.mentions import Referent, Sort
from beliefgraph.language.names import name_key
from beliefgraph.language.passages import Passage

BUILT_IN = ("incident",)
# In characters: a paragraph, as the model saw in training.
PASSAGE = 700
# Each question is put to this many passages: the opening one and the nearest in meaning.
NEAREST = 4
# A reply that the model thinks less likely than this is not taken for being of the right kind.
LEAST_SHARE = 0.01
# Later passages tell of other events, so each doubling of the distance costs this in log odds.
LATENESS = 4.0
# A second answer is given only if its log odds are this near the first's.
WIDEST_GAP = 9.0
# With a passage, a question of this length still fits the model.
LONGEST_QUESTION = 300

_NUMBER = re.compile(
    r"\d|\b(?:no|none|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|(?:dozen|score|hundred|thousand|\w+illion)s?"
    r"|several|half)\b",
    re.IGNORECASE,
)

_SORTS: dict[str, Callable[[Referent], bool]] = {
    "person": lambda r: r.proper and not r.plural and r.sort in (Sort.PERSON, Sort.OTHER),
    "people": lambda r: r.sort in (Sort.PERSON, Sort.PEOPLE) or r.name.lower().endswith("forces"),
    "organisation": lambda r: r.sort is Sort.BODY or (r.proper and r.sort is Sort.OTHER),
    "actor": lambda r: _SORTS["people"](r) or _SORTS["organisation"](r),
    "place": lambda r: (
        r.sort is Sort.PLACE or (r.proper and r.sort is not Sort.BODY and not (r.role or r.gender))
    ),
    "thing": lambda r: r.sort in (Sort.PLACE, Sort.OTHER),
}

Question = Annotated[str, Field(min_length=1, max_length=LONGEST_QUESTION)]


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


class Characteristic(BaseModel):
    """One thing to find out. In a file, a question alone stands for the whole entry."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, str_strip_whitespace=True, coerce_numbers_to_str=True
    )

    question: Annotated[list[Question], BeforeValidator(_listed), Field(min_length=1)]
    """One question, or several whose answers are pooled."""
    answer: Literal[
        "words", "person", "people", "organisation", "actor", "place", "thing", "number", "time"
    ] = "words"
    """What an answer must be. A person is named; an actor is people or an organisation."""
    near: Annotated[list[Question], BeforeValidator(_listed)] = []
    """The answer's sentence must hold a word that starts with one of these."""
    most: int = Field(3, ge=1)
    only_if: Annotated[list[str], BeforeValidator(_listed)] = []
    """It is asked only if one of these characteristics, which come before it, has an answer."""

    @field_validator("answer", mode="before")
    @classmethod
    def _however_spelled(cls, value: Any) -> Any:
        return (
            name_key(value).replace("organization", "organisation")
            if isinstance(value, str)
            else value
        )

    @model_validator(mode="before")
    @classmethod
    def _from_question(cls, value: Any) -> Any:
        return {"question": value} if isinstance(value, str | list) else value

    def is_near(self, text: str) -> bool:
        cues = "|".join(r"\s+".join(map(re.escape, cue.split())) for cue in self.near)
        return bool(re.search(rf"(?<!\w)(?:{cues})", text, re.IGNORECASE))


class Template(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str = Field(min_length=1)
    description: str = ""
    characteristics: dict[str, Characteristic] = Field(min_length=1)

    @model_validator(mode="after")
    def _conditions_come_first(self) -> Self:
        earlier: list[str] = []
        for name, characteristic in self.characteristics.items():
            for needed in characteristic.only_if:
                if needed not in earlier:
                    raise ValueError(
                        f'"{name}" is asked only if "{needed}" has an answer, but no "{needed}" '
                        f"comes before it.{did_you_mean(needed, earlier)}"
                    )
            earlier.append(name)
        return self


def load_template(name_or_path: str | Path) -> Template:
    """Return a built-in template by its name, or the one in a YAML or JSON file."""
    name = str(name_or_path)
    if name_or_path in BUILT_IN:
        text = files("beliefgraph.language").joinpath(f"{name}.yaml").read_text(encoding="utf-8")
        given = parse_structured(text, name)
    elif Path(name).suffix or Path(name).exists():
        given = load_structured(name)
    else:
        raise NotFoundError(
            f'No template is called "{name}". Give a file, or one of: {", ".join(BUILT_IN)}.'
        )
    if not isinstance(given, dict):
        raise InputError(
            f'{name}: is not a template, which lists questions under "characteristics".'
        )
    try:
        return Template.model_validate({"name": Path(name).stem} | given)
    except ValidationError as error:
        raise InputError(*_problems(name, error)) from error


def _problems(name: str, error: ValidationError) -> Iterator[str]:
    for problem in error.errors():
        place, cause = problem["loc"], problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            known = (Characteristic if len(place) > 1 else Template).model_fields
            cause = f"is not a known key.{did_you_mean(str(place[-1]), known)}"
        elif problem["type"] == "model_type":
            cause = "needs a question."
        where = ", ".join([name, ".".join(map(str, place))]) if place else name
        yield f"{where}: {cause}{'' if cause[-1] in '.?' else '.'}"


def fill_template(
    template: Template, title: str | None, text: str, time: datetime | None
) -> dict[str, list[Answer]]:
    """Return each characteristic's answers, best first, or none where the report gives none."""
    entries = template.characteristics
    nearest = _nearest(list(entries.values()), _passages(title, text, time))
    filled: dict[str, list[Answer]] = {}
    for (name, entry), passages in zip(entries.items(), nearest, strict=True):
        applies = not entry.only_if or any(filled[needed] for needed in entry.only_if)
        filled[name] = _fill(entry, passages) if applies else []
    return filled


def _passages(title: str | None, text: str, time: datetime | None) -> Iterator[Passage]:
    discourse = Discourse(time)
    headline = Discourse(time).read_headline(title)
    parses: list[Parse] = []
    length = 0
    for utterance in discourse.read(text):
        size = len(utterance.parse.sentence.text)
        if parses and length + size > PASSAGE:
            yield Passage(parses, headline)
            headline, parses, length = None, [], 0
        parses.append(utterance.parse)
        length += size
    if parses or headline:
        yield Passage(parses, headline)


def _nearest(entries: list[Characteristic], passages: Iterator[Passage]) -> list[list[Passage]]:
    """Choose each characteristic's passages in one pass, keeping no others."""
    opening = list(islice(passages, NEAREST + 1))
    if len(opening) <= NEAREST:
        return [[p for p in opening if entry.is_near(p.text)] for entry in entries]
    from beliefgraph.language.embedding import embedder

    asked = embedder().encode([" ".join(entry.question) for entry in entries])
    best: list[list[tuple[float, Passage]]] = [[] for _ in entries]
    for passage in chain(opening, passages):
        likeness = asked @ embedder().encode([passage.text])[0] + (passage is opening[0])
        for entry, kept, score in zip(entries, best, likeness, strict=True):
            if entry.is_near(passage.text):
                kept[:] = nlargest(NEAREST, [*kept, (score, passage)], key=itemgetter(0))
    return [[passage for _, passage in kept] for kept in best]


def _fill(entry: Characteristic, passages: list[Passage]) -> list[Answer]:
    from beliefgraph.language.asking import ask

    asked = list(product(entry.question, passages))
    scored: list[tuple[float, Answer]] = []
    for (_, passage), replies in zip(asked, ask([(q, p.text) for q, p in asked]), strict=True):
        for span, share, margin in replies:
            sentence = passage.sentence_at(span[0])[0].sentence
            if margin > 0 and share > LEAST_SHARE and entry.is_near(sentence.text):
                found = _of_kind(entry.answer, passage, span)
                score = margin - LATENESS * log2(1 + sentence.offset / PASSAGE)
                scored += [(score, answer) for answer in found]
                if found:
                    break
    scored.sort(key=itemgetter(0), reverse=True)
    rivals = (answer for score, answer in scored if score > scored[0][0] - WIDEST_GAP)
    return _distinct(rivals)[: entry.most]


def _of_kind(kind: str, passage: Passage, span: Span) -> list[Answer]:
    if kind in _SORTS:
        return [answer for answer, referent in passage.nouns(span) if _SORTS[kind](referent)]
    if kind == "time":
        times = (
            time for time in find_times(passage.text) if time[0] < span[1] and span[0] < time[1]
        )
        return [answer for time in times if (answer := passage.answer(time))]
    answer = passage.answer(span)
    if not answer or not answer.words:
        return []
    if kind == "number":  # "The next ten weeks" is wanted as a length here, and not as a period.
        return [replace(answer, name=answer.words)] if _NUMBER.search(answer.words) else []
    return [answer]


def _distinct(answers: Iterable[Answer]) -> list[Answer]:
    """Drop each answer whose words lie within a better one's, or hold them."""
    kept: list[tuple[set[str], Answer]] = []
    for answer in answers:
        words = {name_key(word) for word in answer.name.split()} - {"a", "an", "the"}
        if not any(words <= other or other <= words for other, _ in kept):
            kept.append((words, answer))
    return [answer for _, answer in kept]
