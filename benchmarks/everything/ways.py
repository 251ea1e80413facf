"""Takes one step through Python, the command line or HTTP, and gives its seconds."""

import io
import json
import os
import shlex
import subprocess
import time
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from string import Template
from typing import Any, NamedTuple
from unittest.mock import patch

import typer
import yaml

from beliefgraph.api.cli.main import app
from benchmarks.scratch_store import COMMAND

LOOKUPS = {
    "change": "MATCH (c:Change) RETURN max(c.number)",
    "alert": "MATCH (a:Alert) RETURN max(a.number)",
    "job": "MATCH (j:Job) RETURN max(j.id)",
    "leaf": "MATCH (h:Hypothesis {network: 'main'}) RETURN 'h' + (count(h) - 6)",
    "proposal": "MATCH (p:Proposal {network: 'news', status: 'waiting'}) RETURN min(p.id)",
}


class Step(NamedTuple):
    area: str
    command: str | None
    request: str | None
    body: Any = None

    @property
    def name(self):
        return self.command or self.request

    def filled(self, graph):
        """Return the step with the ids that this store has given, or None if it lacks one."""
        wanted = Template(self.name).get_identifiers()
        ids = {name: next(iter(graph.cypher(LOOKUPS[name])[0].values())) for name in wanted}
        if None in ids.values():
            return None
        lines = (line and Template(line).substitute(ids) for line in (self.command, self.request))
        return Step(self.area, *lines, self.body)


class StepError(Exception):
    pass


def read_steps():
    areas = yaml.safe_load(Path(__file__).with_name("steps.yaml").read_text())
    return [Step(area, *step) for area, steps in areas.items() for step in steps]


@cache
def commands():
    return typer.main.get_command(app)


def by_python(graph, step):
    """Time the operation that the command calls, on a connection that is already open."""
    view, times = graph.db.acting(), [time.perf_counter()]
    view.close = lambda: times.append(time.perf_counter())

    def lend(**_):
        times[0] = time.perf_counter()
        return view

    with (
        patch("beliefgraph.schema.database.Database", lend),
        redirect_stdout(io.StringIO()),
        redirect_stderr(io.StringIO()),
    ):
        try:
            commands().main([*shlex.split(step.command), "--json"], standalone_mode=False)
        except Exception as error:
            raise StepError(f"{type(error).__name__}: {error}") from error
    return [*times, time.perf_counter()][1] - times[0]


def by_command(step):
    began = time.perf_counter()
    done = subprocess.run(
        [*COMMAND, *shlex.split(step.command)],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])},
    )
    if done.returncode:
        raise StepError(done.stderr)
    return time.perf_counter() - began


def by_http(client, step):
    """Return None if the request is past a limit that only servers have."""
    body, headers = _loaded(step.body), {"Content-Type": "application/octet-stream"}
    if body is not None and not isinstance(body, bytes):
        body, headers = json.dumps(body), {"Content-Type": "application/json"}
    began = time.perf_counter()
    answer = client.request(*step.request.split(" ", 1), content=body, headers=headers)
    if answer.status_code == 413:
        return None
    if not answer.is_success:
        raise StepError(f"{answer.status_code}: {answer.text}")
    return time.perf_counter() - began


def _loaded(body):
    if isinstance(body, dict):
        return {key: _loaded(value) for key, value in body.items()}
    if not (isinstance(body, str) and body.startswith(("@", "<"))):
        return body
    file = Path(body[1:])
    if body[0] == "@":
        return file.read_bytes()
    return json.loads(file.read_text()) if file.suffix == ".json" else file.read_text()
