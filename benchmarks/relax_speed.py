"""Explain and relax failing queries of 10 conditions on a million nodes, beside a lattice search.

    python -m benchmarks.relax_speed FOLDER [--queries 3] [--seed 1]

FOLDER becomes the home of a private server, which is filled with fiction on the first run. The
baseline sends one `LIMIT 1` query for each probe, and never probes a set whose outcome follows from
those before. Both sides find every cause, and must agree; then the same code makes the first three
suggestions for each. Times are CPU seconds of the client and the server together.
"""

import argparse
import random
import time
from pathlib import Path

import psutil

from beliefgraph import BeliefGraph, Settings
from beliefgraph.reasoning.relax.causes import Diagnosis, diagnose
from beliefgraph.reasoning.relax.lattice import Border, search
from beliefgraph.reasoning.relax.misses import Misses
from beliefgraph.reasoning.relax.nearness import Vocabulary
from beliefgraph.reasoning.relax.parse import parse
from beliefgraph.reasoning.relax.results import Options
from beliefgraph.reasoning.relax.store import Prober
from beliefgraph.reasoning.relax.suggest import Suggester
from beliefgraph.schema.cypher import Limits

PEOPLE, COMPANIES, GOAL = 900_000, 100_000, 5
PERSON = {"age": 80, "income": 100_000, "height": 60, "score": 1_000, "trips": 200, "debt": 50_000}
PERSON |= {"calls": 500}
PERSON_KINDS = {"city": 20, "job": 12}
COMPANY, COMPANY_KINDS = {"size": 5_000, "founded": 120}, {"sector": 30}


def drawn(number, numbers, kinds, salt):
    """Return a map of properties that are a hash of a number, the same on every run."""
    fields = []
    for at, (name, values) in enumerate((numbers | kinds).items(), salt):
        value = f"toInteger(abs(sin({number} * {12.9898 + 7.233 * at}) * 43758545.3)) % {values}"
        fields.append(f"{name}: {value}" if name in numbers else f"{name}: '{name}' + {value}")
    return f"{{{', '.join(fields)}}}"


def fill(graph):
    if graph.cypher("MATCH (p:Person) RETURN count(p) AS n")[0]["n"]:
        return
    each = PEOPLE // COMPANIES
    graph.cypher(
        f"""UNWIND range(1, {COMPANIES}) AS c CALL (c) {{
            CREATE (o:Company {drawn("c", COMPANY, COMPANY_KINDS, 20)})
            WITH o UNWIND range(c * {each}, c * {each} + {each - 1}) AS i
            CREATE (:Person {drawn("i", PERSON, PERSON_KINDS, 0)})-[:WORKS_FOR]->(o)
        }} IN TRANSACTIONS OF 2000 ROWS""",
        write=True,
    )


def terms(rng, variable, numbers, kinds, count, rarest, commonest):
    for name in rng.sample([*numbers, *kinds], count):
        if name in kinds:
            yield f"{variable}.{name} = '{name}{rng.randrange(kinds[name])}'"
        else:
            edge = max(round(numbers[name] * rng.uniform(rarest, commonest)), 1)
            yield f"{variable}.{name} {rng.choice([f'< {edge}', f'>= {numbers[name] - edge}'])}"


def one_node(rng):
    where = terms(rng, "p", PERSON, PERSON_KINDS, 9, 0.03, 0.4)
    return f"MATCH (p:Person) WHERE {' AND '.join(where)} RETURN p.age"


def one_slip(rng):
    where = [*terms(rng, "p", PERSON, {}, 7, 0.3, 0.9), "p.job <> 'job0'"]
    where.insert(rng.randrange(8), f"p.city = 'City{rng.randrange(20)}'")
    return f"MATCH (p:Person) WHERE {' AND '.join(where)} RETURN p.age"


def one_hop(rng):
    where = [*terms(rng, "p", PERSON, PERSON_KINDS, 3, 0.005, 0.06)]
    where += terms(rng, "o", COMPANY, COMPANY_KINDS, 2, 0.005, 0.06)
    return f"MATCH (p:Person)-[:WORKS_FOR]->(o:Company) WHERE {' AND '.join(where)} RETURN p.age"


def by_probes(query, prober, found):
    """The baseline. Without the hop, each end is looked for alone, as a careful person would."""
    everything, hop = found.branch.conditions, query.of_kind("hop")

    def probe(kept):
        kept = query.closed(kept)
        if kept & hop == hop:
            return bool(prober.rows(f"{query.edited(query.cuts(everything & ~kept))} LIMIT 1"))
        tests = {v: [c.test for c in query.each(kept) if v in c.variables] for v in "po"}
        ends = (f"EXISTS {{ ({v}) WHERE {' AND '.join(t) or 'true'} }}" for v, t in tests.items())
        return prober.value(f"RETURN {' AND '.join(ends)}")

    search(found.border, probe)


def measure(graph, text, find_causes):
    """Return the causes, the probes, and the seconds until the causes and the suggestions."""
    server = psutil.Process(graph.status().pid)

    def clock():
        return time.process_time() + sum(server.cpu_times()[:2])

    began, query = clock(), parse(text, {})
    prober = Prober(graph.db, {}, Limits(3600, 10**6), 3600)
    found = Diagnosis(query.branches[0], Border(query.branches[0].conditions))
    find_causes(query, prober, found)
    probes, for_causes = prober.sent, clock() - began
    suggester = Suggester(query, prober, Options(limit=3), 0, {})
    suggester.run([Misses(query, prober, Vocabulary(prober, meaning=False), found)])
    assert len(query.conditions) == 10 and prober.complete and suggester.found
    return set(found.causes), probes, for_causes, clock() - began


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--queries", type=int, default=3, help="of each kind")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", action="store_true", help="leave the server running")
    given = parser.parse_args()
    rng = random.Random(given.seed)
    graph = BeliefGraph(Settings(home=given.folder, NEO4J_URI=None))
    fill(graph)
    measure(graph, one_hop(rng), diagnose)  # Warms the page cache and the compiler.
    print("kind      causes  queries     causes, s      and suggestions, s")
    totals = [0.0] * 4
    for kind in (one_node, one_hop, one_slip):
        for _ in range(given.queries):
            while graph.cypher(f"{(text := kind(rng))} LIMIT 1"):
                pass
            ours, plain = measure(graph, text, diagnose), measure(graph, text, by_probes)
            assert ours[0] == plain[0], text
            totals = [a + b for a, b in zip(totals, (*ours[2:], *plain[2:]), strict=True)]
            print(
                f"{kind.__name__:9} {len(ours[0]):6} {ours[1]:3} /{plain[1]:4}"
                f" {ours[2]:6.1f} /{plain[2]:6.1f} {ours[3]:6.1f} /{plain[3]:6.1f}"
                f" {plain[3] / ours[3]:5.1f} times",
                flush=True,
            )
    print(f"Causes: {totals[2] / totals[0]:.1f} times as fast.")
    print(f"With suggestions: {totals[3] / totals[1]:.1f} times as fast; the goal is {GOAL}.")
    print(f"Against the baseline's causes alone: {totals[2] / totals[1]:.1f}.")
    if not given.keep:
        graph.stop()


if __name__ == "__main__":
    main()
