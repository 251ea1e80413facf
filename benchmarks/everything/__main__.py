"""Times every operation through Python, the command line and HTTP, at three sizes.

python -m benchmarks.everything [--sizes small usual large] [--ways python cli http] [--seed 1]

Each way does the whole of steps.yaml once, on an empty store and with its own copy of the inputs.
Times are wall clock. An untimed small round comes first, so that Neo4j has planned each statement
and the models are loaded. Through Python, the plans of the statements are searched for scans.
"""

import argparse
import sys
import tempfile
from contextlib import ExitStack, chdir
from pathlib import Path
from statistics import median

import httpx

from benchmarks.everything import scans, ways
from benchmarks.everything.inputs import SIZES, write_inputs
from benchmarks.scratch_store import api_server, scratch_graph

WAYS = ("python", "cli", "http")


def empty(graph):
    """Remove all but the marker and the server's token."""
    with graph.db.session() as session:
        for pattern, kept in ("()-[n]->()", "false"), ("(n)", "n:BeliefGraphStore|AccessToken"):
            session.run(
                f"MATCH {pattern} WHERE NOT {kept} CALL (n) {{ DELETE n }} IN TRANSACTIONS OF"
                " 20000 ROWS"
            ).consume()


def take(graph, client, way, step, scanned):
    """Return a step's seconds. One that this way lacks or refuses is done, untimed, in Python."""
    if way == "http" and step.request and (seconds := ways.by_http(client, step)) is not None:
        return seconds
    if not step.command:
        return None
    if way == "cli":
        return ways.by_command(step)
    with scans.overheard() as statements:
        seconds = ways.by_python(graph, step)
    if way == "python":
        scanned.update((step.name, scan) for scan in scans.large_scans(graph, statements))
        return seconds
    return None


def work(graph, client, way, size, seed, scanned):
    """Yield each step and its seconds."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for each in ("library", "inbox"):
            Path(each).mkdir()
        write_inputs(Path(), SIZES[size], seed)
        empty(graph)
        for step in ways.read_steps():
            # Backups have no route, take long, and leave the store as it was.
            if way == "http" and not step.request and step.command.startswith("db "):
                continue
            try:
                filled = step.filled(graph)
                seconds = filled and take(graph, client, way, filled, scanned)
            except ways.StepError as error:
                print(f"FAILED {way} {size} {step.name}: {str(error)[:400]}", file=sys.stderr)
                seconds = float("nan")
            if seconds is not None:
                print(f"{way:6} {size:5} {seconds:8.3f}  {step.name[:90]}", file=sys.stderr)
                yield step, seconds


def report(times, scanned):
    columns = list(times)
    steps = [
        step for step in ways.read_steps() if any(step.name in each for each in times.values())
    ]
    head = " | ".join(f"{way}, {size}" for way, size in columns)

    def table(title, rows):
        print(f"\n| {title} | {head} |\n|{' --- |' * (len(columns) + 1)}")
        for name, cells in rows:
            print(f"| {name} |", " | ".join("" if c is None else f"{c:.3f}" for c in cells), "|")

    def medians(area):
        names = [step.name for step in steps if step.area == area]
        return [median(each[name] for name in names if name in each) for each in times.values()]

    table("Seconds", ((f"`{s.name}`", [times[c].get(s.name) for c in columns]) for s in steps))
    table(
        "Median seconds",
        ((area, medians(area)) for area in dict.fromkeys(step.area for step in steps)),
    )
    print("\n| Step | Scan |\n| --- | --- |")
    for name, scan in sorted(scanned):
        print(f"| `{name}` | `{scan}` |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=WAYS)
    parser.add_argument("--seed", type=int, default=1)
    given, times, scanned = parser.parse_args(), {}, set()
    with scratch_graph() as graph:
        for way in given.ways:
            with ExitStack() as stack:
                client = None
                if way == "http":
                    url, headers = stack.enter_context(api_server(graph))
                    client = httpx.Client(base_url=url, headers=headers, timeout=None)
                if way != "cli" or way == given.ways[0]:
                    list(work(graph, client, "http" if client else "python", "small", 0, set()))
                for size in given.sizes:
                    timed = work(graph, client, way, size, given.seed, scanned)
                    times[way, size] = {step.name: seconds for step, seconds in timed}
    report(times, scanned)
    sys.exit(any(seconds != seconds for each in times.values() for seconds in each.values()))


if __name__ == "__main__":
    main()
