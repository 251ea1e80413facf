"""Imports and combinations of networks, after which any text that they hold is routed again."""

from beliefgraph.ingest.reading.edits import then_reading
from beliefgraph.ingest.reading.pending import read_pending
from beliefgraph.reasoning.belief.together import combining, importing
from beliefgraph.reasoning.belief.together.algebra import Operation
from beliefgraph.schema.database import Database

import_network = then_reading(importing.import_network)


def combine_networks(
    db: Database,
    operation: Operation,
    first: str,
    second: str,
    into: str | None = None,
    prefer: combining.Side = "first",
) -> combining.Combination:
    """Take the union, intersection or difference of two networks, and store it `into` a new one.

    Each network's text is then read for the hypotheses that came from the other.
    """
    result = combining.combine_networks(db, operation, first, second, into, prefer)
    if result.name:
        read_pending(db, result.name)
    return result
