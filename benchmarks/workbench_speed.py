"""Time the workbench's pages in Chromium, on a large store and on one a tenth of its size.

    python -m benchmarks.workbench_speed [small] [large] [--keep FOLDER]

The large store has 500 hypotheses, 300,000 judged records and 50,000 concepts, from a fixed seed.
With `--keep`, each store is built once, in that folder. A page counts as usable once its socket is
open and what it was opened for can be seen. Each figure is the median of three, after one visit
that warms the caches. CPU seconds are those of `serve` and Neo4j together, and of the browser.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import sync_playwright

from beliefgraph import BeliefGraph
from benchmarks.scratch_store import COMMAND

SIZES = {"small": (50, 30_000, 5_000), "large": (500, 300_000, 50_000)}
REPEATS = 3
GRAPH = "/assess/network?network=speed"
PAGES = {
    "Networks": ("/", ".cause"),
    "Graph": (GRAPH, ".box"),
    "Graph, with the reasons for the top hypothesis": (f"{GRAPH}&hypothesis=h0", ".quote"),
    "Graph, with the reasons for an indicator": (f"{GRAPH}&hypothesis=last", ".quote"),
    "An indicator's history": (f"{GRAPH}&hypothesis=last&show=history", ".plot"),
    "Sensitivity of the top hypothesis": (f"{GRAPH}&hypothesis=h0&show=sensitivity", ".span"),
    "Changes": ("/assess/changes", "[aria-label='New verdicts'] a"),
    "Competing hypotheses": ("/assess/matrix", ".matrix .quote"),
    "Evidence in its report": ("/read/evidence?id=e7", "mark"),
    "Search": ("/read/search?q=crane", "text=/reports a crane/"),
    "Sources": ("/read/sources", "td"),
    "Ontology tree": ("/ontology/terms?name=speed", "text=Concept 0"),
}
THINGS = ["crane", "tanker", "picket", "storm", "convoy", "barge", "permit", "warehouse"]


def build(graph, hypotheses, records, concepts):
    """A tree with four indicators to a node, a tenth of them shared, and one frame of rivals."""
    chance = random.Random(1)
    nodes = [{"id": f"h{n}", "statement": f"Invented claim {n} holds."} for n in range(hypotheses)]
    for node in nodes[-6:-2]:
        node["frame"] = "cause"
    pairs = {(n, (n - 1) // 4) for n in range(1, hypotheses)}
    pairs |= {(n, (n - 1) // 4 + 1) for n in range(hypotheses // 4 + 2, hypotheses, 10)}
    links = [{"from": f"h{a}", "to": f"h{b}", "weight": 0.6} for a, b in sorted(pairs)]
    graph.load_network({"name": "speed", "hypotheses": nodes, "links": links})
    start = datetime(2024, 1, 1, tzinfo=UTC)
    graph.ingest(
        (
            {
                "id": f"e{n}",
                "hypothesis": f"h{n % hypotheses}",
                chance.choice(["belief", "belief", "disbelief"]): round(chance.random() / 100, 5),
                "source": f"Source {chance.randrange(200)}",
                "time": start + timedelta(minutes=n),
                "text": f"Observer {n} reports a {chance.choice(THINGS)}.",
            }
            for n in range(records)
        ),
        "speed",
    )
    with tempfile.TemporaryDirectory() as folder:
        lines = [
            "@prefix : <urn:speed:> . @prefix owl: <http://www.w3.org/2002/07/owl#> .",
            "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .",
        ]
        for n in range(concepts):
            parent = f"; rdfs:subClassOf :c{(n - 1) // 8}" if n else ""
            lines.append(f':c{n} a owl:Class; rdfs:label "Concept {n}" {parent} .')
        Path(folder, "speed.ttl").write_text("\n".join(lines))
        graph.ontology.import_file(Path(folder, "speed.ttl"), "speed")


def cpu(processes):
    return sum(sum(each.cpu_times()[:2]) for each in processes if each.is_running())


def timed(name, step, servers):
    browsers = [p for p in psutil.Process().children(recursive=True) if "chrom" in p.name()]
    step()
    runs = []
    for _ in range(REPEATS):
        before = time.perf_counter(), cpu(servers), cpu(browsers)
        step()
        after = time.perf_counter(), cpu(servers), cpu(browsers)
        runs.append([b - a for a, b in zip(before, after, strict=True)])
    print(
        "| {} | {:.2f} | {:.2f} | {:.2f} |".format(name, *map(median, zip(*runs, strict=True))),
        flush=True,
    )


def measure(browser, served, servers, last):
    context = browser.new_context(base_url=served["url"], viewport={"width": 1366, "height": 768})
    context.set_default_timeout(120_000)
    page = context.new_page()
    page.goto(served["url"] + "/health")
    before = cpu(servers)
    page.goto(served["sign_in"])
    print(f"The first visit to a server that has just started: {cpu(servers) - before:.2f} CPU s.")

    def opening(address, wanted):
        def step():
            page.goto(address.replace("=last", f"={last}"))
            page.wait_for_function("window.did_handshake")
            page.locator(wanted).first.wait_for()

        return step

    print("| Page | Seconds | Server CPU | Browser CPU |\n| --- | --- | --- | --- |")
    for name, (address, wanted) in PAGES.items():
        timed(name, opening(address, wanted), servers)

    other = context.new_page()
    other.goto(f"{GRAPH}&hypothesis=h0&show=history")
    other.get_by_role("button", name="Work out its history").click()
    step, seconds = opening(*PAGES["Graph"]), []
    while not other.locator(".plot").count():
        began = time.perf_counter()
        step()
        seconds.append(time.perf_counter() - began)
    print(
        f"The graph, while another tab replays all the evidence: median {median(seconds):.2f} s,"
        f" at worst {max(seconds):.2f} s, over {len(seconds)} visits in {sum(seconds):.0f} s."
    )
    context.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=list(SIZES))
    parser.add_argument("--keep", type=Path)
    given = parser.parse_args()
    os.environ.pop("NEO4J_URI", None)
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        program = os.environ.get("CHROMIUM") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
        for size in given.sizes:
            os.environ["BELIEFGRAPH_HOME"] = str(Path(given.keep or scratch, size))
            with BeliefGraph() as graph:
                try:
                    if not graph.ontology.list():
                        build(graph, *SIZES[size])
                    print("\n{:,} hypotheses, {:,} records, {:,} concepts".format(*SIZES[size]))
                    serve(browser, graph)
                finally:
                    graph.stop()


def serve(browser, graph):
    command = [*COMMAND, "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            pids = server.pid, graph.db.server.start().pid
            last = graph.assess("speed").hypotheses[-1].id
            served = json.loads(server.stdout.readline())
            measure(browser, served, list(map(psutil.Process, pids)), last)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
