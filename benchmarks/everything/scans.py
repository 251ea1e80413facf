"""Finds the statements whose plans read a whole label, type or index that has grown large."""

import re
from contextlib import contextmanager
from unittest.mock import patch

import neo4j

MANY = 2000
"""A scan of fewer nodes or relationships than this takes under a millisecond."""


@contextmanager
def overheard():
    """Yield a dictionary that gathers each statement that is run, with its parameters."""
    statements = {}

    def listening(kind):
        run = kind.run

        def listen(self, query, parameters=None, **more):
            statements.setdefault(getattr(query, "text", query), (parameters or {}) | more)
            return run(self, query, parameters, **more)

        return patch.object(kind, "run", listen)

    with (
        listening(neo4j.Session),
        listening(neo4j.Transaction),
        listening(neo4j.ManagedTransaction),
    ):
        yield statements


def large_scans(graph, statements):
    """Return each scan in these statements' plans, as its operator and what it reads."""
    found = set()
    with graph.db.session() as session:
        for query, parameters in statements.items():
            if re.match(r"\s*(EXPLAIN|PROFILE|SHOW|TERMINATE|DROP|CREATE \w* ?(IND|CON))", query):
                continue
            for operator, details in _scans(
                session.run(f"EXPLAIN {query}", parameters).consume().plan
            ):
                if session.run(_counting(operator, details)).value()[0] >= MANY:
                    found.add(f"{operator} {details}")
    return sorted(found)


def _scans(plan, stopped=False):
    """A scan straight under a limit, or under a test of existence, ends at once."""
    operator = plan["operatorType"].partition("@")[0]
    if operator.endswith("Scan") and not stopped:
        yield operator, plan["args"]["Details"]
    for place, child in enumerate(plan.get("children", [])):
        yield from _scans(child, operator == "Limit" or (place and operator.endswith("SemiApply")))


def _counting(operator, details):
    name = "".join(re.findall(r":\w+", details)[:1])
    pattern = f"()-[x{name}]->()" if "Relationship" in operator else f"(x{name})"
    return f"MATCH {pattern} RETURN count(x)"
