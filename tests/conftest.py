"""One real Neo4j for the whole run, emptied before each test that uses it.

It is the official image where a Docker engine answers, and a private server elsewhere. Set
BELIEFGRAPH_TEST_HOME to a scratch folder to keep a private one running between runs.
"""

import json
import os
import secrets
import sys
from contextlib import ExitStack, contextmanager, suppress
from types import SimpleNamespace

import hypothesis
import pytest

from beliefgraph import BeliefGraph, Settings

IMAGE = "neo4j:5.26-community"
KEPT_HOME = os.environ.get("BELIEFGRAPH_TEST_HOME")

# The tests empty their database, so they must never reach the one that the user has set.
for variable in list(os.environ):
    if variable.startswith(("NEO4J_", "BELIEFGRAPH_")) and not variable.endswith(
        ("CACHE", "MIRROR")
    ):
        del os.environ[variable]

# Java's optimising compiler costs more than it saves in a short run.
os.environ.setdefault("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


def docker_answers():
    import docker

    with suppress(docker.errors.DockerException):
        return docker.from_env(timeout=5).ping()
    return False


@contextmanager
def container():
    from testcontainers.neo4j import Neo4jContainer

    password = secrets.token_hex(12)
    with Neo4jContainer(IMAGE, password=password) as neo4j:
        yield {"NEO4J_URI": neo4j.get_connection_url(), "NEO4J_PASSWORD": password}


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    """The facade on the run's server. The environment names it too, for commands."""
    with pytest.MonkeyPatch.context() as patch, ExitStack() as stack:
        patch.setenv("BELIEFGRAPH_HOME", KEPT_HOME or str(tmp_path_factory.mktemp("home")))
        patch.setenv("BELIEFGRAPH_AUTHOR", "tester")
        if not KEPT_HOME and docker_answers():
            for name, value in stack.enter_context(container()).items():
                patch.setenv(name, value)
        graph = stack.enter_context(BeliefGraph(Settings()))
        if graph.db.server and not KEPT_HOME:
            stack.callback(graph.stop)
        yield graph


@pytest.fixture
def graph(store):
    """The facade on an empty store."""
    with store.db.session() as session:
        session.run("MATCH (n) WHERE NOT n:BeliefGraphStore DETACH DELETE n").consume()
        session.run(
            "MATCH (s:BeliefGraphStore) SET s = s {.id, .format, .fingerprint, .writes}"
        ).consume()
    store.db.prepare()
    return store


@pytest.fixture
def harbour(graph):
    """A store with the fictional network "harbour", in which a strike indicates a delay."""
    graph.load_network(
        {
            "name": "harbour",
            "hypotheses": [
                {"id": "strike", "statement": "Dock workers at Port Averly are on strike."},
                {"id": "delay", "statement": "Shipments through Port Averly will be late."},
            ],
            "links": [{"from": "strike", "to": "delay", "weight": 0.8}],
        }
    )
    return graph


@pytest.fixture
def cli(graph, capsys, monkeypatch):
    """Run a command in this process. The result has `code`, `out`, `err` and `json`."""
    from beliefgraph.api.cli.main import run

    def command(*arguments, code=0):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["beliefgraph", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            run()
        out, err = capsys.readouterr()
        assert ended.value.code == code, err
        parsed = json.loads(out) if "--json" in arguments and out else None
        return SimpleNamespace(code=code, out=out, err=err, json=parsed)

    return command


@pytest.fixture
def http(graph):
    """Clients of the HTTP API: `writer`, `reader` and `nobody`."""
    from fastapi.testclient import TestClient

    from beliefgraph.api.http.app import create_app

    app = create_app(graph.db)

    def holder(role):
        token = graph.create_token(f"a {role}", role).token
        return TestClient(app, headers={"Authorization": f"Bearer {token}"})

    with TestClient(app) as nobody:
        yield SimpleNamespace(writer=holder("writer"), reader=holder("reader"), nobody=nobody)
