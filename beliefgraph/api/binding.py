"""Turns operations, which take a database first, into typed methods."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from beliefgraph.schema.database import Database

P = ParamSpec("P")
R = TypeVar("R")


class Operations:
    """A set of operations on one database."""

    def __init__(self, db: Database) -> None:
        self.db = db


def method(
    operation: Callable[Concatenate[Database, P], R],
) -> Callable[Concatenate[Operations, P], R]:
    """Return the operation as a method of `Operations`, with its signature and docstring."""

    @wraps(operation)
    def bound(self: Operations, /, *args: P.args, **kwargs: P.kwargs) -> R:
        return operation(self.db, *args, **kwargs)

    return bound
