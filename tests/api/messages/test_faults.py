"""A short form of benchmarks/faults, on the tests' database, which it therefore does not kill."""

import pytest

from beliefgraph.api.messages import consumer
from beliefgraph.ingest.messages.handling import Message
from beliefgraph.schema.connection import OutageError
from beliefgraph.schema.database import Database
from benchmarks.faults.trial import Trial

FAULTS = [
    ("cut", "api-2", "closed", "after"),
    ("kill", "consumer-2", "api-1"),
    ("freeze", "api-2"),
    ("cut_broker", "closed"),
]


def test_under_faults_nothing_is_lost_or_doubled_and_service_resumes(graph, broker_url, tmp_path):
    trial = Trial(graph, broker_url, tmp_path, 1, {"BELIEFGRAPH_STALL_SECONDS": "2"})
    assert trial.run(FAULTS) == []
    assert trial.load.raised and trial.load.retracted and trial.load.ratings

    # The audit must be able to fail.
    graph.delete_network("calm", with_evidence=True)
    graph.erase([lost := min(trial.load.records.keys() - trial.load.retracted)])
    graph.alerts.delete([graph.alerts.list()[0].number])
    found = trial.load.audit(graph)
    assert f"evidence lost: {lost}" in found
    assert {"alert lost", "belief differs from a calm load"} < {f.split(":")[0] for f in found}


def test_an_outage_that_lets_reads_through_makes_no_dead_letter(harbour, monkeypatch):
    def refuse(db, work):
        raise OutageError("The disk is full.")

    monkeypatch.setattr(Database, "write", refuse)
    message = Message(b'{"hypothesis": "strike", "belief": 0.5}', "q", "harbour")
    with pytest.raises(OutageError):
        consumer._Consumer(harbour.db, "q", None)._carry_out(message)
