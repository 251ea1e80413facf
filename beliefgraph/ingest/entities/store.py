"""The Cypher behind entities: their mentions, and the analyst's merges and splits."""

from collections.abc import Sequence
from typing import Any

from beliefgraph.ingest.records.store import ANSWERS
from beliefgraph.language.claims import QUESTIONS
from beliefgraph.schema.transaction import Transaction, lookup

GLANCE = 500
_SPELLINGS = f"COLLECT {{ MATCH (x)<-[m:{ANSWERS}]-() RETURN DISTINCT coalesce(m.name, x.name) }}"


def summaries(tx: Transaction, containing: str, limit: int) -> list[dict[str, Any]]:
    return tx.column(
        f"""MATCH (x:Entity) WHERE toLower(x.name) CONTAINS toLower($containing)
            OR ($containing <> '' AND EXISTS {{
                (x)<-[m:{ANSWERS}]-() WHERE toLower(m.name) CONTAINS toLower($containing) }})
        WITH x, COUNT {{ (x)<-[:{ANSWERS}]-() }} AS links ORDER BY links DESC, x.name LIMIT $limit
        RETURN x {{.name, spellings: {_SPELLINGS},
            evidence: COUNT {{ MATCH (x)<-[:{ANSWERS}]-(e:Evidence) RETURN DISTINCT e }},
            questions: COLLECT {{ MATCH (x)<-[m:{ANSWERS}]-()
                RETURN DISTINCT toLower(type(m)) }}}}""",
        containing=containing,
        limit=limit,
    )


def page(
    tx: Transaction, part: str, questions: Sequence[str], skip: int, limit: int
) -> list[dict[str, Any]]:
    """Return entities in the order of their index, if their key or an alias holds `part`.

    Adding '' keeps the planner from seeking for each alternative, which would lose that order.
    """
    count = {q: f"COUNT {{ (x)<-[:{q.upper()}]-() }}" for q in QUESTIONS}
    aliased = [key for alias, key in aliases(tx).items() if part and part in alias]
    found = tx.column(
        f"""MATCH (x:Entity) WHERE x.key >= ''
        AND (x.key + '' CONTAINS $part OR x.key + '' IN $also)
        AND {" + ".join(count[question] for question in questions)} > 0
        WITH x ORDER BY x.key SKIP $skip LIMIT $limit
        RETURN x {{.name, mentions: [{", ".join(count.values())}],
            spellings: COLLECT {{ MATCH (x)<-[m:{ANSWERS}]-() WITH x, m LIMIT {GLANCE}
                RETURN DISTINCT coalesce(m.name, x.name) AS spelling ORDER BY spelling }}}}""",
        part=part,
        also=aliased,
        skip=skip,
        limit=limit,
    )
    return [
        each | {"mentions": {q: n for q, n in zip(QUESTIONS, each["mentions"], strict=True) if n}}
        for each in found
    ]


def actors_and_places(tx: Transaction) -> list[str]:
    return tx.get(lookup("MATCH (x:Entity) WHERE EXISTS { (x)<-[:WHO|WHERE]-() } RETURN x.name"))


def aliases(tx: Transaction) -> dict[str, str]:
    return {row[0]: row[1] for row in tx.rows("MATCH (a:EntityAlias) RETURN a.key, a.entity")}


def set_aliases(tx: Transaction, targets: dict[str, str | None]) -> None:
    tx.run(
        """UNWIND $rows AS row MERGE (a:EntityAlias {key: row[0]}) SET a.entity = row[1]
        WITH a WHERE a.entity IS NULL DELETE a""",
        rows=list(targets.items()),
    )


def spellings(tx: Transaction, keys: Sequence[str]) -> dict[str, tuple[str, list[str]]]:
    """Return each stored entity's name, and the spellings under which it is mentioned."""
    rows = tx.rows(
        f"UNWIND $keys AS key MATCH (x:Entity {{key: key}}) RETURN key, x.name, {_SPELLINGS}",
        keys=keys,
    )
    return {row[0]: (row[1], row[2]) for row in rows}


def move_mentions(tx: Transaction, moves: Sequence[tuple[str, str, str]]) -> int:
    """Move mentions, each given by its entity's key, its spelling, and the key to move to."""
    relink = "\n".join(
        f"""FOREACH (_ IN CASE WHEN type(m) = '{question.upper()}' THEN [1] END |
            CREATE (e)-[moved:{question.upper()}]->(new)
            SET moved = properties(m), moved.name = nullIf(move[1], new.name))"""
        for question in QUESTIONS
    )
    count: int = tx.value(
        f"""UNWIND $moves AS move MERGE (new:Entity {{key: move[2]}}) ON CREATE
        SET new.name = move[1]
        WITH move, new MATCH (old:Entity {{key: move[0]}})<-[m:{ANSWERS}]-(e)
        WHERE coalesce(m.name, old.name) = move[1]
        {relink} DELETE m RETURN count(*)""",
        moves=moves,
    )
    tx.run(
        f"""UNWIND $keys AS key MATCH (x:Entity {{key: key}})
        WHERE NOT EXISTS {{ (x)<-[:{ANSWERS}]-() }} DETACH DELETE x""",
        keys=list({move[0] for move in moves}),
    )
    return count


def rename(tx: Transaction, key: str, name: str) -> None:
    tx.run(
        f"""MATCH (x:Entity {{key: $key}})
        CALL (x) {{ MATCH (x)<-[m:{ANSWERS}]-()
            SET m.name = nullIf(coalesce(m.name, x.name), $name) }}
        SET x.name = $name""",
        key=key,
        name=name,
    )
