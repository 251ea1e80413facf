"""The `beliefgraph` command. A command imports what it needs when it runs, so help is quick."""

import gc
import os
import sys
from importlib import import_module
from typing import Annotated, Any

import typer

from beliefgraph.api.cli import (
    actions,
    alerts,
    beliefs,
    briefing,
    cases,
    cases_trees,
    chase,
    courses,
    database,
    entities,
    evidence,
    frames,
    history,
    inquiry,
    learners,
    learning,
    messages,
    networks,
    ontology,
    patterns,
    pivot,
    plans,
    proposals,
    ranking,
    reading,
    relax,
    rules,
    serving,
    signals,
    sources,
    timeline,
)
from beliefgraph.api.cli.terminal import group, warn
from beliefgraph.errors import BeliefGraphError

COLLECT_AFTER = 50_000
"""New objects. Python's own 700 has it search for cycles all through imports and large results."""

app = group()
for commands in (
    beliefs,
    inquiry,
    frames,
    timeline,
    alerts,
    briefing,
    learning,
    networks,
    messages,
    evidence,
    sources,
    entities,
    history,
    reading,
    ontology,
    relax,
    rules,
    ranking,
    courses,
    plans,
    signals,
    patterns,
    proposals,
    actions,
    cases,
    cases_trees,
    chase,
    learners,
    pivot,
    database,
    serving,
):
    app.add_typer(commands.app)


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"beliefgraph {version('beliefgraph')}")
        raise typer.Exit


@app.callback()
def main(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Reports in, explained beliefs out. Start with `beliefgraph demo`."""


def run() -> None:
    """Run the command line. An error that the user can act on gets a message and no traceback."""
    arguments = sys.argv[1:]
    if arguments[:1] == ["--json"]:
        arguments = [*arguments[1:], "--json"]
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # One thread for NumPy's small sums: starting a pool costs more than they do.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(COLLECT_AFTER)
    if arguments and {"--help", "--version"}.isdisjoint(arguments):
        _import_driver()
    try:
        app(arguments, prog_name="beliefgraph")
    except BeliefGraphError as error:
        warn(error)
        sys.exit(1)


def _import_driver() -> None:
    """The driver would import pandas and PyArrow, which doubles its time, to no purpose here."""
    modules: dict[str, Any] = sys.modules
    hidden = [name for name in ("pandas", "pyarrow") if name not in modules]
    modules.update(dict.fromkeys(hidden))
    import_module("neo4j")
    for name in hidden:
        del modules[name]
