"""Files and objects become validated records. Nothing here touches the store."""

from beliefgraph.ingest.inputs.files import FORMATS, read_records
from beliefgraph.ingest.inputs.objects import records_from
from beliefgraph.ingest.inputs.problems import Problems
from beliefgraph.ingest.record import Record

__all__ = ["FORMATS", "Problems", "Record", "read_records", "records_from"]
