from threading import Event

from beliefgraph.api.http import worker
from beliefgraph.ingest.reading import jobs
from beliefgraph.schema.connection import OutageError


def test_a_job_outlasts_an_outage(harbour, monkeypatch):
    outages, finished = [OutageError("The disk is full.")] * 2, Event()

    def read_pending(db, network):
        if outages:
            raise outages.pop()
        finished.set()

    monkeypatch.setattr(jobs, "read_pending", read_pending)
    monkeypatch.setattr(worker, "PAUSE_SECONDS", 0)
    running = worker.Worker(harbour.db)
    job = running.start(harbour.db, "harbour")
    assert finished.wait(60)
    running.stop()
    assert jobs.get_job(harbour.db, job.id).state == "done"
