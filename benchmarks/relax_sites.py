"""Answer queries about a hidden column from another site's rules, on public tables.

    python -m benchmarks.relax_sites DATA [--seed 1]

DATA holds the UCI tables vote, car, soybean, credit-g and hypothyroid as ARFF. Each is split at
random between two servers, each with a Neo4j of its own. One keeps the class column. The other
lacks it, and is asked for each class in turn. Its approximate answers are scored against the
hidden column, summed over the classes.
"""

import argparse
import csv
import json
import os
import random
import shlex
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from beliefgraph import BeliefGraph, Settings

TABLES = ("vote", "car", "soybean", "credit-g", "hypothyroid")


def read_arff(path):
    """Return the rows of a dense ARFF file, and the name of its last column."""
    header, _, body = path.read_text().replace("@DATA", "@data").rpartition("@data")
    kinds = [
        shlex.split(line)[1:3]
        for line in header.splitlines()
        if line.lower().startswith("@attribute")
    ]
    lines = (line for line in body.splitlines() if line.strip() and not line.startswith("%"))
    rows = [
        {
            name: cell.strip() if kind.startswith("{") else float(cell)
            for (name, kind), cell in zip(kinds, cells, strict=True)
            if cell.strip() != "?"
        }
        for cells in csv.reader(lines, quotechar="'", skipinitialspace=True)
    ]
    return rows, kinds[-1][0]


def score(asker, holder, rows, target):
    half = len(rows) // 2
    hidden = [row[target] for row in rows[half:]]
    lacking = [row | {target: None, "row": f"r{n}"} for n, row in enumerate(rows[half:])]
    for graph, part in ((holder, rows[:half]), (asker, lacking)):
        graph.cypher("MATCH (n:Row) DELETE n", write=True)
        graph.cypher("UNWIND $rows AS row CREATE (n:Row) SET n = row", {"rows": part}, write=True)
    holder.sites.share("Row")
    answers = []
    for value in sorted(set(hidden)):
        query = f"MATCH (n:Row) WHERE n.`{target}` = $value RETURN n.row AS row"
        found = asker.relax(query, {"value": value}, meaning=False, rows=len(rows), seconds=300)
        assert found.complete, found.notes
        for row in (row for each in found.approximations for row in each.rows):
            answers.append((hidden[int(row.values["row"][1:])] == value, row.confidence))
    right = sum(is_right for is_right, _ in answers)
    stated = sum(confidence for _, confidence in answers) / len(answers)
    return len(hidden), right / len(answers), right / len(hidden), stated


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    with ExitStack() as stack:
        homes = [stack.enter_context(tempfile.TemporaryDirectory()) for _ in range(2)]
        asker, holder = (
            BeliefGraph(Settings(home=h, NEO4J_URI=None, site_seconds=60)) for h in homes
        )
        stack.callback(asker.stop)
        stack.callback(holder.stop)
        server = subprocess.Popen(
            [sys.executable, "-m", "beliefgraph", "serve", "--port", "0", "--json"],
            env=os.environ | {"BELIEFGRAPH_HOME": homes[1], "NEO4J_URI": ""},
            stdout=subprocess.PIPE,
        )
        stack.enter_context(server)
        stack.callback(server.terminate)
        url = json.loads(server.stdout.readline())["url"]
        asker.sites.add("holder", url, holder.create_token("asker", "site").token)
        print("table        rows  precision  recall  stated confidence")
        for name in TABLES:
            rows, target = read_arff(given.data / f"{name}.arff")
            random.Random(given.seed).shuffle(rows)
            count, precision, recall, stated = score(asker, holder, rows, target)
            print(f"{name:12}{count:5}{precision:11.1%}{recall:8.1%}{stated:10.1%}", flush=True)


if __name__ == "__main__":
    main()
