"""The timing of everything leaves nothing out, and the page of figures names every run."""

import re
import shlex

from beliefgraph.api.http.app import create_app
from beliefgraph.schema.database import Database
from benchmarks.__main__ import RUNS
from benchmarks.everything.ways import commands, read_steps
from tests.manual.pages import ROOT

UNTIMED_COMMANDS = {
    # These run until they are stopped, or wait on a download or on another server.
    *("serve", "consume", "fetch", "db start", "db stop", "demo", "reader model"),
    *("alert deliver", "alert forget", "site add", "site remove"),
}
UNTIMED_ROUTES = {"DELETE /alerts/channels/{name}"}


def names(command, path=""):
    if not hasattr(command, "commands"):
        return {path.strip()}
    return {
        name for word, each in command.commands.items() for name in names(each, f"{path} {word}")
    }


def test_every_command_is_timed():
    lines = [shlex.split(step.command) for step in read_steps() if step.command]
    timed = {" ".join(words[:count]) for words in lines for count in (1, 2)}
    assert names(commands()) - timed == UNTIMED_COMMANDS


def test_every_route_is_timed():
    sent = [step.request.partition("?")[0] for step in read_steps() if step.request]
    paths = create_app(Database()).openapi()["paths"]
    routes = {f"{method.upper()} {path}" for path in paths for method in paths[path]}
    patterns = {route: re.sub(r"{\w+}", "[^/]+", route) for route in routes}
    untimed = {r for r in routes if not any(re.fullmatch(patterns[r], each) for each in sent)}
    assert untimed == UNTIMED_ROUTES


def test_every_run_has_a_module_and_its_figures():
    page = (ROOT / "docs" / "figures.md").read_text(encoding="utf-8")
    assert [name for name in RUNS if f"`{name}`" not in page] == []
    modules = {ROOT / "benchmarks" / line.split()[0] for line in RUNS.values()}
    assert [m for m in modules if not (m.is_dir() or m.with_suffix(".py").exists())] == []
