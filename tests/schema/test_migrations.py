import pytest

from beliefgraph.errors import ConflictError, UnavailableError
from beliefgraph.schema import migrations


def run(graph, query):
    with graph.db.session() as session:
        return session.run(query).value()


def test_a_newer_format_is_refused_by_name(harbour):
    run(harbour, "MATCH (s:BeliefGraphStore) SET s.format = 99")
    try:
        with pytest.raises(UnavailableError, match="format 99"):
            harbour.rate_source("wire", 0.5)
        with pytest.raises(UnavailableError, match="format 99"):
            harbour.db.prepare()
    finally:
        run(harbour, f"MATCH (s:BeliefGraphStore) SET s.format = {migrations.FORMAT}")


def test_a_migration_that_is_cut_off_runs_again_and_then_no_more(graph, monkeypatch):
    current, attempts = migrations.FORMAT, []

    def migrate(session):
        attempts.append(1)
        if len(attempts) == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(migrations, "FORMAT", current + 1)
    monkeypatch.setitem(migrations.MIGRATIONS, current + 1, migrate)
    try:
        with pytest.raises(KeyboardInterrupt):
            graph.db.prepare()
        assert graph.status().format == current
        graph.db.prepare()
        graph.db.prepare()
        assert (graph.status().format, len(attempts)) == (current + 1, 2)
    finally:
        run(graph, f"MATCH (s:BeliefGraphStore) SET s.format = {current}")


def test_a_database_with_nodes_under_our_labels_is_refused_and_left_alone(graph):
    run(graph, "MATCH (s:BeliefGraphStore) DELETE s CREATE (:Source), (:Report), (:Customer)")
    with pytest.raises(ConflictError, match=r"Report \(1\), Source \(1\)\."):
        graph.db.prepare()
    run(graph, "MATCH (n:Source|Report) DELETE n")
    graph.db.prepare()
    assert run(graph, "MATCH (n:Customer) RETURN count(n)") == [1]
