"""The driver: on the user's Neo4j if `NEO4J_URI` is set, else on the private one."""

from collections import deque
from contextlib import suppress
from threading import RLock
from typing import Any

import neo4j
from neo4j.exceptions import ConfigurationError, DriverError, Neo4jError

from beliefgraph.errors import InputError, UnavailableError
from beliefgraph.progress import Progress, silent
from beliefgraph.schema.server import ROOM_TO_START, PrivateServer
from beliefgraph.schema.stalls import Lookout
from beliefgraph.settings import Settings

RETRY_SECONDS = 30
"""As long as the driver's own managed transactions keep trying."""


class OutageError(UnavailableError):
    """The database is away or cannot write, through no fault of the work that it was given."""


class Connection:
    """A driver that is opened on first use, and again after the server has gone away."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._lock = RLock()
        self._driver: neo4j.Driver | None = None
        self._address: tuple[str, Any] | None = None
        self.server = None if settings.neo4j_uri else PrivateServer(settings)
        self.prepared = False
        self.bookmarks: neo4j.api.BookmarkManager | None = None
        self.database = "neo4j" if self.server else settings.neo4j_database
        self.lookout = Lookout(self._side_session)
        self.spent_stubs: deque[int] = deque()

    def _side_session(self) -> neo4j.Session:
        if not (driver := self._driver):
            raise OutageError("The connection is closed.")
        return driver.session(database=self.database)

    def driver(self, progress: Progress) -> neo4j.Driver:
        return self._driver or self.reopen(progress)

    def reopen(self, progress: Progress) -> neo4j.Driver:
        with self._lock:
            address = self._find(progress)
            if self._driver and address == self._address:
                return self._driver
            try:
                driver = neo4j.GraphDatabase.driver(
                    address[0],
                    auth=address[1],
                    telemetry_disabled=True,
                    notifications_min_severity="OFF",
                    connection_timeout=10,
                    max_transaction_retry_time=RETRY_SECONDS,
                )
            except (ConfigurationError, ValueError) as error:
                raise InputError(f"NEO4J_URI is not a Neo4j address: {error}") from error
            self.close()
            self._driver, self._address = driver, address
            if address[0].startswith("neo4j"):
                self.bookmarks = neo4j.GraphDatabase.bookmark_manager()
            return driver

    def _find(self, progress: Progress) -> tuple[str, Any]:
        if self.server:
            return self.server.start(progress).uri, ("neo4j", self.server.password)
        password = self._settings.neo4j_password
        login = (self._settings.neo4j_username, password.get_secret_value()) if password else None
        return str(self._settings.neo4j_uri), login

    def end_if_failed(self, error: BaseException | None) -> bool:
        """End a private server that runs but has given up, as it does after a failed write."""
        code, server = error_code(error), self.server
        if not (server and (".DatabaseError." in code or code.endswith("DatabaseUnavailable"))):
            return False
        if running := server.running():
            with suppress(DriverError, Neo4jError):
                with self.driver(silent).session(database="system") as session:
                    if not any(session.run("SHOW DATABASES YIELD statusMessage").value()):
                        return False
                if full := server.lack_of_room(ROOM_TO_START):
                    raise OutageError(full) from error
                server.stop(running)
        return True

    def close(self) -> None:
        with self._lock:
            if self._driver:
                self._driver.close()
            self._driver = None


def error_code(error: BaseException | None) -> str:
    """Return Neo4j's code for an error, or nothing."""
    return getattr(error, "code", None) or ""
