"""Runs the benchmarks behind docs/figures.md, one after another, and keeps what each prints.

python -m benchmarks [PATTERN...] [--data FOLDER] [--work FOLDER] [--subdue PROGRAM] [--list]

A pattern, such as "fusion*", picks runs by name. The peers are installed from PyPI into the work
folder on first use. A run whose public data or program is missing is named and left out.
"""

import argparse
import os
import subprocess
import sys
import sysconfig
import tempfile
import time
import venv
from fnmatch import fnmatch
from pathlib import Path
from string import Template

from beliefgraph import BeliefGraph, Settings

ROOT = Path(__file__).parents[1]
RUNS = {
    "everything": "everything --seed 2",
    "ingest": "ingest_speed bulk single queue million",
    "files": "reading_files",
    "workbench": "workbench_speed",
    "fusion-kernel": "fusion_kernel",
    "fusion-network": "fusion_network speed",
    "fusion-sampler": "fusion_network accuracy",
    "fusion-frames": "fusion_frames $data/fusion/published.json",
    "inquiry-override": "inquiry_learning override",
    "inquiry-fit": "inquiry_learning fit",
    "inquiry-kernel": "inquiry_speed kernel",
    "inquiry-store": "inquiry_speed store",
    "reading-stance": "reading_stance $data/text",
    "reading-climate": "climate_run $data/text/climate.jsonl",
    "reading-routing": "reading_routing $data/text",
    "reading-routing-15": "reading_routing $data/text 15",
    "reading-speed": "reading_speed $data/text",
    "reading-news": "questions_news $data/text",
    "reading-incidents": "questions_incidents $data/text",
    "reading-voice": "voice_mail",
    "ontology-speed": "ontology_speed $data/ontologies",
    "ontology-fidelity": "ontology_fidelity $data/ontologies",
    "ontology-routing": "ontology_routing $data/text $data/ontologies/d3fend.ttl",
    "ontology-linking": "ontology_linking",
    "relax-speed": "relax_speed $work/relax --queries 2 --seed 2",
    "relax-sites": "relax_sites $data/cases --seed 2",
    "patterns-subdue": "patterns_speed compare $subdue $data/graphs/Chemical_340.g",
    "patterns-scale": "patterns_speed scale",
    "patterns-planted": "patterns_planted",
    "patterns-clinc": "patterns_missing $data/text clinc-dev",
    "patterns-tram": "patterns_missing $data/text tram",
    "cases-tree": "cases_tree accuracy $data/cases",
    "cases-tree-speed": "cases_tree speed",
    "cases-actions": "cases_actions $data/cases --peer $action_rules",
    "cases-chase": "cases_chase $data/cases",
    "cases-learners": "cases_learners $data/cases",
    "decide-ranking": "decide_ranking_speed",
    "decide-learning": "decide_ranking_learning",
    "decide-rules": "decide_rules $peers",
    "decide-plans": "decide_plans $data/plans",
    "decide-replanning": "decide_replanning",
    "decide-signals": "decide_signals $data/series",
    "faults": "faults",
}
ONE_THREAD = {"reading-speed", "inquiry-override", "inquiry-fit"}
PEERS = [
    *("pybelief==0.1.0", "py_dempster_shafer==0.7", "evtools-dst==0.27.1", "c50py==0.5.2"),
    *("pymcdm==1.4.0", "clipspy==1.0.6", "scikit-fuzzy==0.5.0"),
]
APART = {"action_rules": ["action-rules==2.1.2"], "rdflib_neo4j": ["rdflib-neo4j"]}
"""These pin other versions of NumPy and the driver, so each has an environment of its own."""


def environment(folder, packages, shared=False):
    """Return an interpreter with these packages and, if `shared`, all of this one's as well."""
    python, installed = folder / "bin" / "python", folder / "installed"
    if not installed.exists() or installed.read_text().split() != packages:
        venv.create(folder, clear=True, with_pip=True)
        if shared:
            site = Path(sysconfig.get_path("purelib", vars={"base": folder}))
            ours = sysconfig.get_path("purelib")
            (site / "shared.pth").write_text(f"import site; site.addsitedir({ours!r})\n")
        subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
        installed.write_text(" ".join(packages))
    return python


def run(name, values):
    """Return what became of one run."""
    template = Template(RUNS[name])
    if lacking := [f"--{each}" for each in template.get_identifiers() if not values[each]]:
        return f"left out, for want of {' and '.join(lacking)}"
    arguments = [Template(word).substitute(values) for word in RUNS[name].split()]
    began, file = time.monotonic(), values["work"] / f"{name}.txt"
    with tempfile.TemporaryDirectory() as home, file.open("w") as out:
        variables = {key: value for key, value in os.environ.items() if key != "NEO4J_URI"}
        variables |= {"BELIEFGRAPH_HOME": home, "RDFLIB_NEO4J_PYTHON": str(values["rdflib_neo4j"])}
        variables |= {"OMP_NUM_THREADS": "1"} if name in ONE_THREAD else {}
        command = [values["peers"], "-m", f"benchmarks.{arguments[0]}", *arguments[1:]]
        try:
            status = subprocess.run(command, cwd=ROOT, env=variables, stdout=out).returncode
        finally:
            BeliefGraph(Settings(home=home, NEO4J_URI=None)).stop()
    print(file.read_text(), end="")
    return f"{'FAILED after' if status else 'took'} {time.monotonic() - began:.0f} s"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"])
    parser.add_argument("--data", type=Path, help="the public data, as docs/figures.md lays it out")
    parser.add_argument("--work", type=Path, default=ROOT / "build" / "benchmarks")
    parser.add_argument("--subdue", type=Path, help="C SUBDUE's program")
    parser.add_argument("--list", action="store_true", help="only name the runs")
    given = parser.parse_args()
    names = [name for name in RUNS if any(fnmatch(name, each) for each in given.patterns)]
    if not names:
        parser.error("no run has such a name. --list names them.")
    if given.list:
        return print(*(f"{name:20}{RUNS[name]}" for name in names), sep="\n")
    paths = {"data": given.data, "work": given.work, "subdue": given.subdue}
    values = {name: path and path.resolve() for name, path in paths.items()}
    values["peers"] = environment(values["work"] / "peers", PEERS, shared=True)
    values |= {name: environment(values["work"] / name, each) for name, each in APART.items()}
    outcomes = []
    for name in names:
        print(f"\n## {name}\n", flush=True)
        outcomes.append(f"{name}: {run(name, values)}")
        print(outcomes[-1], flush=True)
    print("\n## In all\n", *outcomes, sep="\n")
    return sys.exit(any("FAILED" in each for each in outcomes))


if __name__ == "__main__":
    main()
