"""`python -m beliefgraph` is the `beliefgraph` command."""

from beliefgraph.api.cli.main import run

run()
