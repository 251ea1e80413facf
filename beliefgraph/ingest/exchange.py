"""An assessment in the form that threat-intelligence platforms exchange."""

from datetime import datetime
from typing import Any

from beliefgraph.formats.stix import assessment_bundle
from beliefgraph.ingest.search import store
from beliefgraph.reasoning.belief.assess import assess
from beliefgraph.schema.database import Database


def export_stix(db: Database, network: str, as_of: datetime | str | None = None) -> dict[str, Any]:
    """Return the assessment as a STIX 2.1 bundle, under the strictest marking of its evidence."""
    assessment = assess(db, network, as_of)
    markings = db.read(lambda tx: store.markings(tx, network))
    return assessment_bundle(network, assessment.as_of, assessment.hypotheses, markings, db.author)
