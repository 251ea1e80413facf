"""Reads whatever is stored and not yet read. The graph says what that is, so reading resumes."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from beliefgraph.ingest.reading import store
from beliefgraph.reasoning.belief import store as belief_store
from beliefgraph.reasoning.belief.structure import no_such_network
from beliefgraph.schema.database import Database
from beliefgraph.schema.transaction import Transaction


class Read(BaseModel):
    """How much was read."""

    sentences: int
    routed: int = Field(description="Of those, the ones that bear on a hypothesis")


def read_pending(
    db: Database, network: str | None = None, only: Sequence[str] | None = None
) -> Read:
    """Split and route what waits in one network or all: everything, or `only` these records."""

    def behind(tx: Transaction) -> list[str]:
        names = belief_store.network_names(tx)
        if network is not None and network not in names:
            raise no_such_network(tx, network)
        wanted = names if network is None else [network]
        return [name for name in wanted if only is not None or tx.get(belief_store.unread(name))[0]]

    read = Read(sentences=0, routed=0)
    if not (networks := db.read(behind)):
        return read
    from beliefgraph.ingest.reading.route import route_waiting
    from beliefgraph.ingest.reading.split import split_reports

    split_reports(db, network, only)
    if only is not None and network is None:
        networks = db.read(lambda tx: store.networks_of(tx, only))
    for name in networks:
        sentences, routed = route_waiting(db, name, only)
        read.sentences += sentences
        read.routed += routed
    return read
