"""Plan each instance in a folder, by the default solvers and by the genetic algorithm alone.

    python -m benchmarks.decide_plans FOLDER [--seconds 10] [--cpu]

Best known values come from `optima.csv` (instance, optimum), from a CVRPLIB `.sol` beside the
instance, or from the table below. Each `.sol` is first driven through the reader and the check,
which must give its cost: that tests the rounding and the numbering. With `--cpu` the limit is on
CPU seconds over all threads, for a machine that is busy. Compiling is done before the clock starts.
"""

import argparse
import csv
import re
import time
from pathlib import Path

from beliefgraph.reasoning.decide.plans.goals import Goals
from beliefgraph.reasoning.decide.plans.reading import read_plan
from beliefgraph.reasoning.decide.plans.routes.checking import check_routes
from beliefgraph.reasoning.decide.plans.routes.fleet import Fleet
from beliefgraph.reasoning.decide.plans.search import Effort
from beliefgraph.reasoning.decide.plans.solving import solve

TSPLIB_OPTIMA = {"berlin52": 7542}
GOALS = {"auto": 0.02, "genetic": 0.05}


def published_cost(spec, solution):
    """A `.sol` numbers customers from 1 without the depot, and the instance numbers it too."""
    text, fleet = solution.read_text(), Fleet(spec, Goals(spec))
    routes = [[int(n) - 1 for n in line.split()] for line in re.findall(r"#\d+:(.*)", text)]
    trips, _, broken = check_routes(fleet, dict(enumerate(routes)))
    cost = float(re.search(r"Cost:? *([\d.]+)", text)[1])
    if broken or abs(sum(trip.distance for trip in trips) - cost) > 1e-6:
        raise SystemExit(f"{solution.name} does not come out as published: {broken}")
    return cost


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cpu", action="store_true")
    given = parser.parse_args()
    clock, known = time.process_time if given.cpu else time.monotonic, dict(TSPLIB_OPTIMA)
    if (optima := given.folder / "optima.csv").exists():
        rows = csv.DictReader(optima.read_text().splitlines())
        known |= {row["instance"]: float(row["optimum"]) for row in rows}
    print(f"{'instance':12}{'best':>7}" + f"{'found':>9}{'over':>7}{'bound':>7}{'s':>5}" * 2)
    worst = dict.fromkeys(GOALS, 0.0)
    for file in sorted(given.folder.iterdir()):
        if file.suffix not in (".sm", ".mm", ".vrp", ".tsp"):
            continue
        spec, solution = read_plan(file), file.with_suffix(".sol")
        best = published_cost(spec, solution) if solution.exists() else known[file.stem]
        solve(spec, Effort(0.01, 1), "genetic")
        line = f"{file.stem:12}{best:7g}"
        for solver in GOALS:
            plan = solve(spec, Effort(given.seconds, seed=given.seed, clock=clock), solver)
            worst[solver] = max(worst[solver], over := plan.objective / best - 1)
            line += f"{plan.objective:9g}{over:7.2%}{plan.bound or 0:7g}{plan.seconds:5.1f}"
        print(line, flush=True)
    for solver, goal in GOALS.items():
        print(
            f"{solver}: at worst {worst[solver]:.2%} over the best known. The goal is {goal:.0%}."
        )


if __name__ == "__main__":
    main()
