"""Action rules on Telco churn, beside action-rules 2.1.2.

    python -m benchmarks.cases_actions DATA [--peer PYTHON]

DATA holds telco.csv. PYTHON is an interpreter that has action-rules, which needs an environment
of its own. Times are CPU seconds from the table in memory to every rule as an object.
"""

import argparse
import json
import subprocess
import time
from pathlib import Path

import numpy as np

from beliefgraph.reasoning.cases.actions.operations import ActionQuestion, search
from beliefgraph.reasoning.cases.files import read_cases

STABLE = ["gender", "SeniorCitizen", "Partner"]
FLEXIBLE = ["PhoneService", "InternetService", "OnlineSecurity", "DeviceProtection"]
FLEXIBLE += ["TechSupport", "StreamingTV"]
MORE = ["OnlineBackup", "Contract", "PaperlessBilling", "PaymentMethod"]
RUNS = {
    "usual": (STABLE, FLEXIBLE, 20, 0.6),
    "hard": ([*STABLE, "Dependents"], FLEXIBLE + MORE, 50, 0.7),
}
PEER = """
import json, sys, time, pandas
from action_rules import ActionRules
stable, flexible, support, confidence = json.loads(sys.argv[2])
table = pandas.read_csv(sys.argv[1], sep=";")
miner = ActionRules(2, 1, support, confidence, support, confidence)
started = time.process_time()
miner.fit(table, stable, flexible, "Churn", "Yes", "No")
seconds, found = time.process_time() - started, miner.get_rules()
print(json.dumps([seconds, json.loads(found.get_export_notation()), found.get_dominant_rules()]))
"""


def ours(table, run, all=True):
    stable, flexible, support, confidence = run
    asked = ActionQuestion(
        **{"target": "Churn", "from": "Yes", "to": "No", "min_stable": 2, "all": all},
        **{"stable": stable, "flexible": flexible, "support": support, "confidence": confidence},
    )
    started = time.process_time()
    rules = search(table, asked)[0].rules
    return time.process_time() - started, rules


def our_key(rule):
    changes = frozenset((each.attribute, each.before, each.after) for each in rule.changes)
    numbers = (rule.support_from, rule.support_to, round(rule.uplift, 9))
    return frozenset((rule.stable | rule.kept).items()), changes, numbers


def their_key(rule):
    same = frozenset((each["attribute"], each["value"]) for each in rule["stable"])
    changes = frozenset((e["attribute"], e["undesired"], e["desired"]) for e in rule["flexible"])
    supports = (rule[f"support of {side} part"] for side in ("undesired", "desired"))
    return same, changes, (*supports, round(rule["uplift"], 9))


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer")
    given = parser.parse_args()
    table = read_cases(file := given.data / "telco.csv")
    for name, run in RUNS.items():
        (seconds, rules), (_, dominant) = ours(table, run), ours(table, run, all=False)
        print(f"{name}: {len(rules):,} rules, {len(dominant):,} dominant, {seconds:.3f} s")
        if given.peer:
            command = [given.peer, "-c", PEER, file, json.dumps(run)]
            took, theirs, best = json.loads(subprocess.check_output(command))
            same = set(map(our_key, rules)) == set(map(their_key, theirs))
            same_best = set(map(our_key, dominant)) == {their_key(theirs[n]) for n in best}
            print(
                f"  action-rules: {len(theirs):,} rules, {took:.2f} s, {took / seconds:.0f} times"
            )
            print(f"  the same rules: {same}; the same dominant rules: {same_best}")
    stable, flexible, support, confidence = RUNS["hard"]
    larger = table.take(np.tile(np.arange(len(table)), 10))
    seconds, rules = ours(larger, (stable, flexible, 10 * support, confidence))
    print(f"hard, with ten times the rows and the support: {len(rules):,} rules, {seconds:.2f} s")


if __name__ == "__main__":
    main()
