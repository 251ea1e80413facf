"""Compare the optimal policy for planning again with fixed thresholds, never and always.

    python -m benchmarks.decide_replanning

Each figure is the mean cost of 100,000 simulated plans. All policies meet the same chance events.
"""

from beliefgraph.reasoning.decide.replanning.model import Costs
from beliefgraph.reasoning.decide.replanning.simulation import compare_policies

RUNS = 100_000
SETTINGS = {
    "the defaults": {},
    "hazard 0.1": {"hazard": 0.1},
    "planning_again 5": {"planning_again": 5},
    "finding_out 20": {"finding_out": 20},
    "steps 50": {"steps": 50},
}


def main():
    print("costs | optimal | two thresholds | one threshold | never | always | largest error")
    for name, changes in SETTINGS.items():
        played = compare_policies(Costs(**changes), RUNS).policies
        cells = [f"{each.cost:,.1f}" for each in played]
        print(name, *cells, f"{max(each.error for each in played):.2f}", sep=" | ")


if __name__ == "__main__":
    main()
