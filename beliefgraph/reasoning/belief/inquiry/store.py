"""The Cypher behind questions about an assessment."""

from collections.abc import Sequence
from typing import Any

from beliefgraph.reasoning.belief import store
from beliefgraph.schema.transaction import Transaction

_BEARS = "-[:BEARS_ON]->(h:Hypothesis) WHERE h.network = $network"


def sourced_bearings(tx: Transaction, network: str, ids: Sequence[str]) -> list[list[Any]]:
    """Return the columns of `Bearings`, and one more that holds each item's source, or ""."""
    query, parameters = store.bearings_on(network, ids)
    columns: list[list[Any]] = tx.value(
        f"{query} + [collect(coalesce(toStringOrNull(s.id), ''))]", **parameters
    )
    return columns


def under_records(tx: Transaction, network: str, ids: Sequence[str]) -> list[list[Any]]:
    """Return each stored id, with the evidence that it stands for and the hypotheses under that.

    A report's id stands for its sentences.
    """
    rows = tx.rows(
        f"""UNWIND $ids AS id CALL (id) {{
            MATCH (e:Evidence {{id: id}}) RETURN e
            UNION ALL MATCH (:Report {{id: id}})<-[:QUOTES]-(e:Evidence) RETURN e }}
        OPTIONAL MATCH (e){_BEARS} RETURN id, collect(DISTINCT e.id), collect(DISTINCT h.id)""",
        network=network,
        ids=ids,
    )
    return [list(row) for row in rows]


def under_sources(tx: Transaction, network: str, ids: Sequence[str]) -> dict[str, list[str]]:
    """Return the hypotheses that each stored source speaks of."""
    rows = tx.rows(
        f"""UNWIND $ids AS id MATCH (s:Source {{id: id}})
        OPTIONAL MATCH (s)<-[:FROM]-(:Evidence){_BEARS} RETURN id, collect(DISTINCT h.id)""",
        network=network,
        ids=ids,
    )
    return {row[0]: row[1] for row in rows}


def under_origins(tx: Transaction, network: str, names: Sequence[str]) -> dict[str, list[str]]:
    """Return the hypotheses that each origin speaks of, if any."""
    rows = tx.rows(
        """MATCH (h:Hypothesis {network: $network})<-[:BEARS_ON]-(e:Evidence)
        WHERE e.origin IN $names RETURN e.origin, collect(DISTINCT h.id)""",
        network=network,
        names=names,
    )
    return {row[0]: row[1] for row in rows}
