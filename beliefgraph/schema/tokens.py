"""Tokens for the HTTP API. Only a hash is stored, so a reader's Cypher learns no token."""

import hashlib
import secrets
from datetime import datetime
from typing import Literal, NamedTuple, get_args

from pydantic import BaseModel, Field

from beliefgraph.errors import ConflictError, InputError, NotFoundError
from beliefgraph.schema.database import Database
from beliefgraph.schema.transaction import Lookup, Transaction, lookup, native

Role = Literal["reader", "writer", "site"]
MAX_NAME = 200


class TokenSummary(BaseModel):
    """A token, without its secret."""

    name: str
    role: Role
    created_at: datetime
    created_by: str


class NewToken(TokenSummary):
    """A token that has just been made."""

    token: str = Field(description="Shown this once")


class Caller(NamedTuple):
    """Who holds a token. Changes are recorded under the name."""

    name: str
    role: Role


def create_token(db: Database, name: str, role: Role = "reader") -> NewToken:
    """Make a token. A reader sees everything, a writer also changes it, and a site gets rules."""
    if role not in get_args(Role):
        raise InputError(f'A role is reader, writer or site, not "{role}".')
    if not 0 < len(name.strip()) <= MAX_NAME:
        raise InputError(f"A token's name has 1 to {MAX_NAME} characters.")
    secret = f"bg_{secrets.token_urlsafe(32)}"

    def work(tx: Transaction) -> NewToken:
        if tx.value("MATCH (t:AccessToken {name: $name}) RETURN true", name=name):
            raise ConflictError(
                f'There is already a token "{name}". Revoke it, or use another name.'
            )
        summary = TokenSummary(name=name, role=role, created_at=tx.now, created_by=tx.author)
        tx.run("CREATE (:AccessToken $token)", token=dict(summary) | {"hash": _hash(secret)})
        tx.record_change("token create", name, after=role)
        return NewToken(**dict(summary), token=secret)

    return db.write(work)


def list_tokens(db: Database) -> list[TokenSummary]:
    """Return every token's name and role."""
    found = db.fetch(lookup("MATCH (t:AccessToken) RETURN t {.*} ORDER BY t.name"))
    return [TokenSummary(**{key: native(value) for key, value in token.items()}) for token in found]


def revoke_token(db: Database, name: str) -> TokenSummary:
    """End a token. It is refused from the next request on."""

    def work(tx: Transaction) -> TokenSummary:
        token = tx.value(
            "MATCH (t:AccessToken {name: $name}) WITH t, t {.*} AS was DELETE t RETURN was",
            name=name,
        )
        if token is None:
            raise NotFoundError(f'No token "{name}".')
        tx.record_change("token revoke", name, before=token["role"])
        return TokenSummary(**{key: native(value) for key, value in token.items()})

    return db.write(work)


def holder(secret: str) -> Lookup:
    """The name and role of a token, if it is a live one."""
    return lookup("MATCH (t:AccessToken {hash: $hash}) RETURN [t.name, t.role]", hash=_hash(secret))


def find_caller(db: Database, secret: str, sites: bool = False) -> Caller | None:
    """Return the holder of a token, if it is a live one. A site's counts only with `sites`."""
    found = db.fetch(holder(secret))
    return Caller(*found[0]) if found and (sites or found[0][1] != "site") else None


def _hash(secret: str) -> str:
    # A token is 256 random bits, so a slow or salted hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
