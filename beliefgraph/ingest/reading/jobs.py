"""A reading in the background. Its state is stored, so any server can report or resume it."""

import time
import uuid
from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel

from beliefgraph.errors import BeliefGraphError, NotFoundError
from beliefgraph.ingest.reading.pending import read_pending
from beliefgraph.reasoning.belief.structure import current_structure
from beliefgraph.schema.connection import OutageError
from beliefgraph.schema.database import Database
from beliefgraph.schema.transaction import Transaction, lookup, native

PROGRESS_SECONDS = 1.0


class Job(BaseModel):
    """Reads all that waits in one network."""

    id: str
    network: str
    author: str
    created_at: datetime
    state: Literal["waiting", "running", "done", "failed"] = "waiting"
    stage: str | None = None
    done: int = 0
    total: int | None = None
    error: str | None = None


def create_job(db: Database, network: str) -> Job:
    """Store a job, for `run_job` to do."""

    def work(tx: Transaction) -> Job:
        current_structure(tx, network)
        job = Job(id=uuid.uuid4().hex, network=network, author=tx.author, created_at=tx.now)
        tx.run("CREATE (:Job $job)", job=job.model_dump())
        return job

    return db.write(work)


def get_job(db: Database, id: str) -> Job:
    """Return a job's state and progress."""
    if not (found := db.fetch(lookup("MATCH (j:Job {id: $id}) RETURN j {.*}", id=id))):
        raise NotFoundError(f'No job "{id}".')
    return _job(found[0])


def unfinished_jobs(db: Database) -> list[Job]:
    """Return the jobs that wait or were interrupted, oldest first."""
    query = (
        "MATCH (j:Job) WHERE j.state IN ['waiting', 'running'] RETURN j {.*} ORDER BY j.created_at"
    )
    return [_job(found) for found in db.fetch(lookup(query))]


def run_job(db: Database, job: Job) -> None:
    """Do a job. An outage, or an error from `db.progress`, leaves it to be resumed."""
    last = 0.0

    def note(**changes: Any) -> None:
        db.write(
            lambda tx: tx.run(
                "MATCH (j:Job {id: $id}) SET j += $changes", id=job.id, changes=changes
            )
        )

    def progress(stage: str, done: int, total: int | None) -> None:
        nonlocal last
        db.progress(stage, done, total)
        if done == total or time.monotonic() - last > PROGRESS_SECONDS:
            note(stage=stage, done=done, total=total)
            last = time.monotonic()

    note(state="running")
    try:
        read_pending(db.acting(job.author, progress), job.network)
    except OutageError:
        raise
    except BeliefGraphError as error:
        note(state="failed", error=str(error))
    else:
        note(state="done")


def _job(stored: dict[str, Any]) -> Job:
    return Job(**{key: native(value) for key, value in stored.items()})
