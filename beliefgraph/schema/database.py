"""Runs work on the store in transactions, again after a fault, and explains what fails."""

import copy
import getpass
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any, Self, TypeVar

import neo4j
from neo4j.exceptions import AuthError, DriverError, Neo4jError

from beliefgraph.errors import InputError, LimitError, UnavailableError
from beliefgraph.progress import Progress, silent
from beliefgraph.schema import migrations
from beliefgraph.schema.connection import RETRY_SECONDS, Connection, OutageError, error_code
from beliefgraph.schema.server import ROOM_TO_WRITE, PrivateServer
from beliefgraph.schema.transaction import (
    UNFINISHED_RESTORE,
    ChangedMeanwhileError,
    Lookup,
    Permit,
    Transaction,
    has_committed,
)
from beliefgraph.settings import Settings, settings_from_environment

T = TypeVar("T")

# Where no logging is set up, Python would print each deadlock that the driver gets over.
logging.getLogger("neo4j").addHandler(logging.NullHandler())

_NO_BOOKMARK = "The bookmark is not one that this database gave."
_ENDED = ("Transaction.Terminated", "Transaction.LockClientStopped")
_FAILED = ("TransactionStartFailed", "TransactionLogError", "TransactionCommitFailed")


class Database:
    """Runs work in transactions, on behalf of one author. Threads may share it."""

    def __init__(self, settings: Settings | None = None, progress: Progress = silent) -> None:
        self.settings = settings or settings_from_environment()
        self.progress = progress
        self.author = self.settings.author or _login_name()
        self.permit: Permit | None = None
        self._after: neo4j.Bookmarks | None = None
        self._connection = Connection(self.settings)

    @property
    def server(self) -> PrivateServer | None:
        """The private server, unless `NEO4J_URI` names another."""
        return self._connection.server

    def acting(self, author: str | None = None, progress: Progress | None = None) -> Self:
        """Return a view on the same connection, with another author or listener."""
        view = copy.copy(self)
        view.author, view.progress = author or self.author, progress or self.progress
        return view

    def after(self, bookmark: str | None) -> Self:
        """Return a view that waits for the writes that another process's `bookmark` stands for."""
        if not bookmark:
            return self
        if not (bookmark.isascii() and bookmark.isprintable()):
            raise InputError(_NO_BOOKMARK)
        view = copy.copy(self)
        view._after = neo4j.Bookmarks.from_raw_values(bookmark.replace(",", " ").split())
        return view

    @property
    def bookmark(self) -> str | None:
        """What stands for all that this process has written, where the database is a cluster."""
        bookmarks = self._connection.bookmarks
        return ",".join(sorted(bookmarks.get_bookmarks())) if bookmarks else None

    def read(self, work: Callable[[Transaction], T]) -> T:
        """Run `work` in a transaction that cannot write."""

        def attempt(session: neo4j.Session) -> T:
            with session.begin_transaction() as raw:
                result = work(tx := Transaction(raw, self.author, False, self.permit))
                tx.finish()
                return result

        return self.retrying(attempt, writing=False)

    def write(self, work: Callable[[Transaction], T]) -> T:
        """Run `work` under the write lock. After a fault it may run again, but it commits once."""
        if self.server and (full := self.server.lack_of_room(ROOM_TO_WRITE)):
            raise OutageError(full)
        patience, spent = self.settings.stall_seconds, 0
        in_doubt: tuple[T, Transaction] | None = None
        with suppress(IndexError):
            spent = self._connection.spent_stubs.popleft()

        def attempt(session: neo4j.Session) -> tuple[T, Transaction]:
            nonlocal in_doubt, patience
            if in_doubt and (stub := in_doubt[1].stub):
                with self.locking(session) as raw:
                    if has_committed(raw, stub):
                        return in_doubt
            in_doubt, began = None, time.monotonic()
            try:
                with self.locking(session, patience) as raw:
                    result = work(tx := Transaction(raw, self.author, True, self.permit, spent))
                    tx.finish()
                    in_doubt = result, tx
                    raw.commit()
                    return in_doubt
            except Neo4jError as error:
                if error_code(error).endswith(_ENDED):
                    # It was taken for stalled, and was only thinking.
                    patience = max(patience, 2 * (time.monotonic() - began))
                raise

        try:
            result, done = self.retrying(attempt, writing=True)
        except BaseException:
            if spent:
                self._connection.spent_stubs.append(spent)
            raise
        if stub := done.stub or spent:
            self._connection.spent_stubs.append(stub)
        for follow in done.after_commit.values():
            follow(self)
        return result

    def fetch(self, wanted: Lookup, patient: bool = True) -> list[Any]:
        """Run one lookup in a single round trip. Unless `patient`, do not wait out an outage."""
        seconds = RETRY_SECONDS if patient else 0
        return self.retrying(lambda s: s.run(*wanted).value(), writing=False, seconds=seconds)

    @contextmanager
    def locking(
        self, session: neo4j.Session, patience: float | None = None
    ) -> Iterator[neo4j.Transaction]:
        """Begin a transaction that will take the write lock. It is undone unless it is committed.

        Writers who wait behind it end it, once it has been idle for `patience` seconds.
        """
        with (
            self._connection.lookout.writing(patience or self.settings.stall_seconds) as metadata,
            closing(session.begin_transaction(metadata)) as raw,
        ):
            yield raw

    def retrying(
        self, work: Callable[[neo4j.Session], T], *, writing: bool, seconds: float = RETRY_SECONDS
    ) -> T:
        """Run `work` on a session of a prepared store, again if the server goes and comes back."""
        deadline, pause, restarted = None, 0.05, False
        while True:
            try:
                if not self._connection.prepared:
                    self.prepare()
                with self._session(writing) as session:
                    return work(session)
            except ChangedMeanwhileError as error:
                if deadline and time.monotonic() > deadline:
                    raise UnavailableError("The store keeps changing under this read.") from error
            except (DriverError, Neo4jError) as error:
                if error_code(error).endswith("DeadlockDetected"):
                    # Neo4j takes some long queues for deadlocks. That is no outage, however often.
                    deadline, pause = None, 0.05
                lost = isinstance(error, neo4j.exceptions.IncompleteCommit)
                lost = lost or (not writing and error_code(error).endswith("EntityNotFound"))
                lost = lost or (writing and error_code(error).endswith(_ENDED))
                again = (error.is_retryable() or lost) and not _is_memory(error)
                if not restarted and self._connection.end_if_failed(error):
                    deadline, restarted = None, True
                elif not (again and self._connection.prepared) or (
                    deadline and time.monotonic() > deadline
                ):
                    raise self._explained(error) from error
            time.sleep(pause)
            pause = min(2 * pause, 2)
            self._connection.reopen(self.progress)
            deadline = deadline or time.monotonic() + seconds

    def prepare(self) -> None:
        """Connect, and create or upgrade the store."""
        try:
            self._prepare()
        except UnavailableError as error:
            if not self._connection.end_if_failed(error.__cause__):
                raise
            self._prepare()

    def _prepare(self) -> None:
        with self.session() as session:
            if not self.server:
                # A wrong address is told at once, where a managed transaction would keep trying.
                session.run("RETURN 1").consume()
            marker = migrations.read_marker(session)
            if marker and marker.get("restoring"):
                raise UnavailableError(UNFINISHED_RESTORE)
            migrations.prepare(session, marker)
        self._connection.prepared = True

    @contextmanager
    def session(self) -> Iterator[neo4j.Session]:
        """Open a plain session on the database, whatever state the store is in."""
        try:
            self._connection.reopen(self.progress)
            with self._session(True) as session:
                yield session
        except (DriverError, Neo4jError) as error:
            raise self._explained(error) from error

    def _session(self, writing: bool) -> neo4j.Session:
        return self._connection.driver(self.progress).session(
            database=self._connection.database,
            default_access_mode=neo4j.WRITE_ACCESS if writing else neo4j.READ_ACCESS,
            bookmark_manager=self._connection.bookmarks,
            bookmarks=self._after,
            fetch_size=10_000,
        )

    def _explained(self, error: DriverError | Neo4jError) -> Exception:
        where = "The private database" if self.server else f"Neo4j at {self.settings.neo4j_uri}"
        message = getattr(error, "message", None) or str(error)
        if isinstance(error, AuthError):
            return UnavailableError(
                f"{where} refused the login. Check NEO4J_USERNAME and NEO4J_PASSWORD."
            )
        if "InvalidBookmark" in error_code(error):
            return InputError(_NO_BOOKMARK)
        if "too large to index" in message:
            return LimitError("A name, an id or a key is too long for the database's indexes.")
        if _is_memory(error):
            return LimitError(
                f"{where} ran out of memory for one transaction, and undid it. For the private"
                " database, raise BELIEFGRAPH_HEAP and run `beliefgraph db stop`."
            )
        if isinstance(error, DriverError):
            return OutageError(f"{where} does not answer: {message.splitlines()[0]}")
        passing = error.is_retryable() or error_code(error).endswith(_ENDED + _FAILED)
        return (OutageError if passing else UnavailableError)(f"{where} reported: {message}")

    def recheck(self) -> None:
        """Check the store's format and indexes again before the next use."""
        self._connection.prepared = False

    def close(self) -> None:
        """Close the connection. The private server keeps running."""
        self._connection.close()


def _is_memory(error: Exception) -> bool:
    return "OutOfMemory" in error_code(error)


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "unknown"
