"""The one path by which evidence enters the graph, with its source and its entities."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from beliefgraph.language.claims import QUESTIONS, Answer
from beliefgraph.language.names import name_key
from beliefgraph.schema.times import cypher_time, to_micros
from beliefgraph.schema.transaction import Transaction

MAX_KEY = 1000
"""Neo4j indexes about 8,000 bytes, and a character takes up to four."""

Answers = Mapping[str, Sequence[Answer | str]]


class Draft(NamedTuple):
    """A node that is about to be stored."""

    id: str
    digest: str | None
    origin: str | None
    time: int | None
    """In microseconds. Without one the node is stored as undated, at its arrival."""
    text: str | None
    properties: dict[str, Any] | None
    source: str | None
    answers: Answers | None
    place: Sequence[Any]
    """What the `Kind`'s own Cypher needs, which it finds in `place`."""


class Kind(NamedTuple):
    """The labels of one kind of node, and the Cypher that ties each, as `e`, into the graph."""

    labels: str
    attach: str
    prepare: str = ""
    """A subquery that runs once, before any node is made."""


_SOURCES = (
    "CALL () { UNWIND $sources AS id MERGE (s:Source {id: id}) RETURN collect(s) AS sources }"
)
ENTITIES = """CALL () {
    UNWIND $entities AS given
    OPTIONAL MATCH (exact:EntityAlias {key: '=' + given[1]})
    OPTIONAL MATCH (alias:EntityAlias {key: given[0]})
    MERGE (x:Entity {key: coalesce(exact.entity, alias.entity, given[0])})
    ON CREATE SET x.name = given[1]
    RETURN collect(x) AS entities, collect([nullIf(given[1], x.name)]) AS spellings }"""


def link_answers(mentions: str, properties: str = "") -> str:
    """Return Cypher that links `e` to the entities in a row of `Mentions`."""
    return "\n".join(
        f"""FOREACH (m IN {mentions}[{number}] | FOREACH (x IN [entities[m[0]]] |
            CREATE (e)-[:{question.upper()} {{{properties}
                name: spellings[m[0]][0], start: m[1], end: m[2]}}]->(x)))"""
        for number, question in enumerate(QUESTIONS)
    )


class Mentions:
    """Numbers the names in one statement, so that each entity is looked up once."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def row(self, answers: Answers | None) -> list[list[list[int]] | None] | None:
        """Return, for each question, each entity's number and the span of its words."""
        if not answers:
            return None
        return [self._listed(answers[q]) if q in answers else None for q in QUESTIONS]

    def _listed(self, answers: Sequence[Answer | str]) -> list[list[int]]:
        numbers = self._numbers
        if len(answers) == 1 and isinstance(answers[0], str):
            return [[numbers.setdefault(answers[0], len(numbers))]]
        found: dict[str, list[int]] = {}
        for answer in answers:
            if isinstance(answer, str):
                name, span = answer, None
            else:
                name, span = answer.name[:MAX_KEY], None if answer.in_title else answer.span
            if (key := name_key(name)) not in found:
                found[key] = [numbers.setdefault(name, len(numbers)), *(span or ())]
        return list(found.values())

    @property
    def entities(self) -> list[tuple[str, str]]:
        """The key and name of each entity, for `ENTITIES`."""
        return [(index_key(name), name) for name in self._numbers]


def index_key(name: str) -> str:
    """Return the key that a name's spellings share, short enough for an index."""
    key = name_key(name)
    return key if len(key) <= MAX_KEY else hashlib.sha256(key.encode()).hexdigest()


def link_to_concepts(tx: Transaction, keys: Iterable[str]) -> None:
    """Link new entities to the concepts that they name. With no ontology, this sends nothing."""
    if tx.links_entities:
        from beliefgraph.ontology.linking import link_new

        link_new(tx, list(keys))


class Nodes:
    """Drafts in the form that the statement takes: lists, which the driver packs fastest."""

    def __init__(self, drafts: Iterable[Draft]) -> None:
        sources: dict[str, int] = {}
        mentions = Mentions()
        self._rows = [
            [
                *draft[:6],
                draft.source and sources.setdefault(draft.source, len(sources)),
                mentions.row(draft.answers),
                draft.place,
            ]
            for draft in drafts
        ]
        self.sources, self._entities = list(sources), mentions.entities

    def create(self, tx: Transaction, kind: Kind, **parameters: Any) -> None:
        """Queue their creation. `parameters` are for the kind's own Cypher."""
        if self._rows:
            tx.queue(
                _statement(kind, bool(self._entities)),
                rows=self._rows,
                sources=self.sources,
                entities=self._entities,
                author=tx.author,
                now=to_micros(tx.now),
                **parameters,
            )
            link_to_concepts(tx, (key for key, _ in self._entities))


@lru_cache
def _statement(kind: Kind, with_answers: bool) -> str:
    return f"""{kind.prepare} {_SOURCES} {ENTITIES if with_answers else ""}
        WITH *, {cypher_time("$now")} AS now
        UNWIND $rows AS row WITH *, row[8] AS place, row[3] AS micros
        CREATE (e:{kind.labels} {{
            id: row[0], digest: row[1], origin: row[2], text: row[4],
            time: coalesce({cypher_time("micros")}, now),
            undated: CASE WHEN micros IS NULL THEN true END,
            ingested_at: now, ingested_by: $author}})
        FOREACH (properties IN row[5] | SET e += properties)
        FOREACH (s IN sources[row[6]] | CREATE (e)-[:FROM]->(s))
        {link_answers("row[7]") if with_answers else ""}
        {kind.attach}"""
