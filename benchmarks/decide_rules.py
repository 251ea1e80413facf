"""Forward chaining beside CLIPS, and fuzzy inference beside scikit-fuzzy, in CPU seconds.

    python -m benchmarks.decide_rules PEER_PYTHON

PEER_PYTHON is the interpreter of an environment that has clipspy and scikit-fuzzy. The script runs
itself there for the peers' figures, and checks that both sides give the same answers.
"""

import json
import random
import subprocess
import sys
import time
import zlib

import numpy as np

NODES = 1000
PEER_ROWS, ROWS = 5000, 1_000_000

CLOSURE = """
rule step: if edge(?a, ?b) then path(?a, ?b)
rule onward: if path(?a, ?b) and edge(?b, ?c) then path(?a, ?c)
"""
TIPPING = """
fuzzy tipping:
  input food: poor = triangle(0, 0, 5), fair = triangle(0, 5, 10), good = triangle(5, 10, 10)
  input service: poor = triangle(0, 0, 5), fair = triangle(0, 5, 10), good = triangle(5, 10, 10)
  output tip from 0 to 25:
    low = triangle(0, 0, 13), medium = triangle(0, 13, 25), high = triangle(13, 25, 25)
  if food is poor or service is poor then tip is low
  if service is fair then tip is medium
  if service is good or food is good then tip is high
end
"""


def graphs():
    rng = random.Random(1)
    pairs = {(rng.randrange(NODES), rng.randrange(NODES)) for _ in range(2 * NODES)}
    return {"chain": [(n, n + 1) for n in range(NODES - 1)], "random": sorted(pairs)}


def meals(rows):
    return np.random.default_rng(1).uniform(0, 10, (rows, 2)).T.copy()


def timed(work):
    began = time.process_time()
    result = work()
    return time.process_time() - began, result


def digest(paths):
    return [len(paths), zlib.crc32(repr(sorted(paths)).encode())]


def clips_closure(edges):
    import clips

    engine = clips.Environment()
    engine.build("(defrule step (edge ?a ?b) => (assert (path ?a ?b)))")
    engine.build("(defrule onward (path ?a ?b) (edge ?b ?c) => (assert (path ?a ?c)))")
    seconds, _ = timed(
        lambda: [engine.assert_string(f"(edge {a} {b})") for a, b in edges] and engine.run()
    )
    return seconds, digest([tuple(f) for f in engine.facts() if f.template.name == "path"])


def skfuzzy_tipping(step, rows):
    import skfuzzy
    from skfuzzy import control

    food, service = (control.Antecedent(np.arange(11), name) for name in ("food", "service"))
    tip = control.Consequent(np.arange(0, 25 + step / 2, step), "tip")
    for each in (food, service):
        each.automf(names=["poor", "fair", "good"])
    for name, corners in {"low": [0, 0, 13], "medium": [0, 13, 25], "high": [13, 25, 25]}.items():
        tip[name] = skfuzzy.trimf(tip.universe, corners)
    rules = [
        control.Rule(food["poor"] | service["poor"], tip["low"]),
        control.Rule(service["fair"], tip["medium"]),
        control.Rule(service["good"] | food["good"], tip["high"]),
    ]
    simulation = control.ControlSystemSimulation(control.ControlSystem(rules))
    simulation.input["food"], simulation.input["service"] = meals(rows)
    return timed(simulation.compute)[0], simulation.output["tip"].tolist()


def peers():
    found = {name: clips_closure(edges) for name, edges in graphs().items()}
    found |= {"tipping": skfuzzy_tipping(1, PEER_ROWS), "fine": skfuzzy_tipping(0.01, 100)}
    print(json.dumps(found))


def main(python):
    from beliefgraph import BeliefGraph
    from beliefgraph.api.rules import Draft
    from beliefgraph.reasoning.decide.rules.compiler import compile_rules
    from beliefgraph.reasoning.decide.rules.forward import chain_forward

    peer = json.loads(subprocess.check_output([python, __file__, "--peers"]))
    for name, edges in graphs().items():
        facts = {"edge": dict.fromkeys(edges, "given")}
        seconds, model = timed(lambda: chain_forward(compile_rules(CLOSURE, name), facts))  # noqa: B023
        theirs, paths = peer[name]
        assert digest(model.concluded("path")) == paths
        print(
            f"Closure, {name}, {paths[0]:,} paths: {seconds:.2f} s; CLIPS {theirs:.2f} s;"
            f" {theirs / seconds:.1f} times as fast"
        )
        del model

    rules = BeliefGraph().rules

    def tips(rows):
        inputs = dict(zip(("food", "service"), meals(rows), strict=True))
        return timed(lambda: rules.infer(Draft(TIPPING), inputs).outputs["tip"].values)

    fine = np.abs(np.subtract(tips(100)[1], peer["fine"][1])).max()
    theirs = PEER_ROWS / peer["tipping"][0]
    for rows in (PEER_ROWS, ROWS):
        seconds, values = tips(rows)
        print(
            f"Tipping, {rows:,} rows: {rows / seconds:,.0f} a second; scikit-fuzzy {theirs:,.0f};"
            f" {rows / seconds / theirs:.0f} times as fast"
        )
    coarse = np.abs(np.subtract(values[:PEER_ROWS], peer["tipping"][1])).max()
    print(f"Largest difference: {coarse:.1g} at the peer's step of 1, and {fine:.1g} at 0.01")


if __name__ == "__main__":
    peers() if sys.argv[1] == "--peers" else main(sys.argv[1])
