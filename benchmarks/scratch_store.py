"""A private database in a temporary folder, and an API server on it, for the benchmarks."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager

from beliefgraph import BeliefGraph

COMMAND = [sys.executable, "-m", "beliefgraph"]


@contextmanager
def scratch_graph():
    """Yield the facade on an empty store. Commands started meanwhile use it too."""
    with tempfile.TemporaryDirectory() as home:
        os.environ.pop("NEO4J_URI", None)
        os.environ["BELIEFGRAPH_HOME"] = home
        with BeliefGraph() as graph:
            try:
                yield graph
            finally:
                graph.stop()


@contextmanager
def api_server(graph):
    """Yield the address of a running `beliefgraph serve`, and headers that let one write."""
    token = graph.create_token("benchmark", "writer").token
    with subprocess.Popen(
        [*COMMAND, "serve", "--port", "0", "--json"], stdout=subprocess.PIPE
    ) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            yield url, {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        finally:
            server.terminate()
