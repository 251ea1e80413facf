"""Sends probes. Each one passes the guard for other people's Cypher, within one time budget."""

import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from threading import Thread
from typing import Any, TypeVar

from beliefgraph.errors import LimitError
from beliefgraph.schema.cypher import Limits, Row, guarded_cypher
from beliefgraph.schema.database import Database

T = TypeVar("T")

LEAST_SECONDS = 0.01
"""Neo4j takes a timeout that rounds to 0 milliseconds to mean none."""


class OverBudgetError(Exception):
    """A probe needed more time, memory or rows than it was allowed."""


def in_background(work: Callable[[], T]) -> Future[T]:
    """Start work that cannot be interrupted. It is left to finish alone if time runs out."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    Thread(target=run, daemon=True).start()
    return outcome


class Prober:
    """Runs variants of one query, with its parameters."""

    def __init__(
        self, db: Database, parameters: Mapping[str, Any], limits: Limits, seconds: float
    ) -> None:
        self.db, self.parameters, self.limits = db, parameters, limits
        self.sent = 0
        self.notes: list[str] = []
        self.complete = True
        self._deadline = time.monotonic() + seconds

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def check_time(self) -> None:
        """Raise `OverBudgetError` if the time is up."""
        if self.seconds_left < LEAST_SECONDS:
            raise OverBudgetError

    def rows(self, query: str, /, **more: Any) -> list[Row]:
        """Run a probe."""
        self.check_time()
        self.sent += 1
        seconds = max(min(self.limits.seconds, self.seconds_left), LEAST_SECONDS)
        try:
            return guarded_cypher(
                self.db, query, {**self.parameters, **more}, self.limits._replace(seconds=seconds)
            )
        except LimitError as error:
            raise OverBudgetError from error

    def value(self, query: str, /, **more: Any) -> Any:
        """Run a probe that returns one value."""
        [[value]] = (row.values() for row in self.rows(query, **more))
        return value

    def note(self, text: str, incomplete: bool = False) -> None:
        """Keep something that the user should know."""
        self.complete &= not incomplete
        if text not in self.notes:
            self.notes.append(text)

    @contextmanager
    def stage(self, work: str, share: float = 1) -> Iterator[None]:
        """Give some work a share of the time that is left, and carry on if it needs more."""
        deadline = self._deadline
        self._deadline -= max(self.seconds_left, 0) * (1 - share)
        try:
            yield
        except OverBudgetError:
            self.note(f"The search for {work} is incomplete: it ran out of time or memory.", True)
        finally:
            self._deadline = deadline
