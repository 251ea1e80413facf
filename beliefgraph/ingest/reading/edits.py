"""The edits after which stored text is routed again. Each returns once that is done."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from beliefgraph.ingest.reading import readers
from beliefgraph.ingest.reading.pending import read_pending
from beliefgraph.reasoning.belief.networks import operations
from beliefgraph.reasoning.belief.networks.versions import NetworkSaved
from beliefgraph.schema.database import Database

P = ParamSpec("P")
R = TypeVar("R")


def _then_reading(
    edit: Callable[Concatenate[Database, P], R],
) -> Callable[Concatenate[Database, P], R]:
    @wraps(edit)
    def edited(db: Database, /, *args: P.args, **kwargs: P.kwargs) -> R:
        result = edit(db, *args, **kwargs)
        read_pending(db, result.name if isinstance(result, NetworkSaved) else None)
        return result

    return edited


load_network = _then_reading(operations.load_network)
set_hypothesis = _then_reading(operations.set_hypothesis)
configure_reader = _then_reading(readers.configure_reader)
