"""Who is signed in, and the database as they may use it."""

import secrets
import time
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NoReturn, TypeVar

import neo4j

from beliefgraph.errors import ForbiddenError
from beliefgraph.schema.connection import RETRY_SECONDS
from beliefgraph.schema.database import Database
from beliefgraph.schema.tokens import Caller, find_caller

T = TypeVar("T")

MAX_SESSIONS = 10_000
"""Past this, the one that was used longest ago ends."""
READ_ONLY = "You are signed in as a reader, who can change nothing."


class SignedOutError(ForbiddenError):
    """The token was revoked, or the user signed out in another tab."""


class ReadOnlyDatabase(Database):
    """A view on a database that refuses every way to a write, whichever operation asks."""

    def __init__(self, db: Database) -> None:
        vars(self).update(vars(db))
        self._whole = db

    def retrying(
        self, work: Callable[[neo4j.Session], T], *, writing: bool, seconds: float = RETRY_SECONDS
    ) -> T:
        if writing:
            raise ForbiddenError(READ_ONLY)
        return self._whole.retrying(work, writing=False, seconds=seconds)

    def prepare(self) -> None:
        self._whole.prepare()

    def session(self) -> NoReturn:
        raise ForbiddenError(READ_ONLY)


@dataclass
class Session:
    """One browser's sign-in. The browser holds only `id`, never the token."""

    caller: Caller
    db: Database
    token: str | None = field(repr=False)
    id: str = field(default_factory=lambda: secrets.token_urlsafe(32), repr=False)
    ended: bool = False
    checked_at: float = field(default_factory=time.monotonic)
    drafts: dict[str, Any] = field(default_factory=dict)

    @property
    def may_write(self) -> bool:
        return self.caller.role == "writer"

    def is_live(self, within: float = 0) -> bool:
        """Ask the store whether the token stands, unless that was asked `within` these seconds."""
        if self.token and not self.ended and time.monotonic() - self.checked_at >= within:
            if find_caller(self.db, self.token) != self.caller:
                self.ended = True
            self.checked_at = time.monotonic()
        return not self.ended


class Sessions:
    """The sign-ins of one server. They end with it, as does its own token."""

    def __init__(self, db: Database, own_token: str) -> None:
        self._db, self._own_token = db, own_token
        self._by_id = OrderedDict[str, Session]()

    def for_token(self, token: str) -> Session | None:
        """Return a new session for the holder of a live token."""
        own = secrets.compare_digest(token.encode(errors="replace"), self._own_token.encode())
        caller = Caller(self._db.author, "writer") if own else find_caller(self._db, token)
        if not caller:
            return None
        db = self._db.acting(caller.name)
        view = db if caller.role == "writer" else ReadOnlyDatabase(db)
        return Session(caller, view, None if own else token)

    def add(self, session: Session) -> None:
        self._by_id[session.id] = session
        if len(self._by_id) > MAX_SESSIONS:
            self._by_id.popitem(last=False)[1].ended = True

    def find(self, id: str) -> Session | None:
        if session := self._by_id.get(id):
            self._by_id.move_to_end(id)
        return session
