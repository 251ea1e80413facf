"""The edits after which stored text is routed again. Each returns once that is done."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Concatenate, ParamSpec, TypeVar

from beliefgraph.ingest.reading import readers
from beliefgraph.ingest.reading.pending import read_pending
from beliefgraph.reasoning.belief.networks import operations
from beliefgraph.reasoning.belief.networks.versions import NetworkSaved
from beliefgraph.schema.database import Database

P = ParamSpec("P")
R = TypeVar("R")


def then_reading(
    edit: Callable[Concatenate[Database, P], R],
) -> Callable[Concatenate[Database, P], R]:
    """Return an edit that also reads whatever it leaves waiting."""

    @wraps(edit)
    def edited(db: Database, /, *args: P.args, **kwargs: P.kwargs) -> R:
        result = edit(db, *args, **kwargs)
        read_pending(db, result.name if isinstance(result, NetworkSaved) else None)
        if isinstance(result, NetworkSaved):
            from beliefgraph.ontology.linking import unknown_concepts

            result.warnings = db.read(partial(unknown_concepts, only=result.name))
        return result

    return edited


load_network = then_reading(operations.load_network)
set_hypothesis = then_reading(operations.set_hypothesis)
remove_hypothesis = then_reading(operations.remove_hypothesis)
configure_reader = then_reading(readers.configure_reader)
