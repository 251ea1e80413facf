import random

import pytest

from beliefgraph.errors import InputError
from beliefgraph.ontology.hierarchy import Concept, Hierarchy
from beliefgraph.reasoning.patterns.options import Options
from beliefgraph.reasoning.patterns.search.discovery import Drawing, discover, first_matches
from beliefgraph.reasoning.patterns.selection import narrowed, star_graph, widen
from tests.reasoning.patterns.samples import answers, best, build, chain, planted

PORTS = Hierarchy(
    [Concept(name, name) for name in ("Place", "Port", "Averly", "Brack", "Corin", "Farm")],
    [
        ("Averly", "Port"),
        ("Brack", "Port"),
        ("Corin", "Port"),
        ("Port", "Place"),
        ("Farm", "Place"),
    ],
)


def stars(records):
    pairs = ([(q, a) for q, a in record.items() if q != "id"] for record in records)
    return star_graph((f"{at:05}", some, True) for at, some in enumerate(pairs)).graph


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("measure", ["mdl", "size"])
def test_a_planted_ring_is_found_whole(seed, measure):
    graph, rings = planted(600, 30, seed)
    found = best(graph, eval=measure)[0]
    assert (len(found.drawing.vertices), len(found.drawing.edges), len(found.instances)) == (
        5,
        6,
        30,
    )
    assert len({frozenset(v) for v, _ in found.instances} & set(map(frozenset, rings))) >= 28
    assert found == best(graph, eval=measure)[0]


def test_the_size_measure_counts_vertices_and_edges():
    assert best(build(*[chain(*"abc")] * 4), eval=2)[0].value == pytest.approx(20 / (5 + 4))


def test_sizes_limit_and_time_bound_the_search():
    graph, _ = planted(600, 30, 0)
    assert {len(p.drawing.vertices) for p in best(graph, maxsize=3, nsubs=5)} <= {2, 3}
    assert len(best(graph, nsubs=7)) == 7
    assert min(len(p.drawing.vertices) for p in best(graph, minsize=6)) >= 6
    assert max(len(p.drawing.edges) for p in best(graph, limit=5)) == 1
    hurried = discover(graph, Options(seconds=1e-9))
    assert not hurried.complete and len(hurried.patterns[0].drawing.edges) == 1


def test_pruning_stops_where_the_value_falls():
    graph = build(*[chain(*"ab")] * 20, *[chain(*"abcd")] * 2)
    assert any(len(p.drawing.vertices) == 4 for p in best(graph, nsubs=20))
    assert all(
        "a" not in p.drawing.vertices or "c" not in p.drawing.vertices or "d" in p.drawing.vertices
        for p in best(graph, nsubs=20, prune=True)
    )


def test_instances_share_a_hub_only_with_overlap():
    hub = ["hub", *"ab" * 6], [e for n in range(1, 13, 2) for e in ((0, n, "to"), (n, n + 1, "to"))]
    assert best(build(hub), minsize=3) == []
    shared = best(build(hub), minsize=3, maxsize=3, overlap=True, nsubs=1, eval="size")[0]
    assert sorted(shared.drawing.vertices) == ["a", "b", "hub"] and len(shared.instances) == 6


def test_a_threshold_takes_in_near_instances():
    graph = build(*[chain(*"abcde")] * 6, *(chain("a", "b", f"x{n}", "d", "e") for n in range(4)))
    assert len(best(graph, minsize=5)[0].instances) == 6
    assert len(best(graph, threshold=0.15)[0].instances) == 10


def test_compressing_again_builds_a_lattice_of_original_vertices():
    graph = build(*[chain(*"abc")] * 40, *[chain(*"abcxyabc")] * 6)
    result = discover(graph, Options(iterations=0), compressed=True)
    first, second = (p for p in result.patterns if p.name)
    assert (first.name, sorted(first.drawing.vertices), len(first.instances)) == (
        "SUB_1",
        list("abc"),
        52,
    )
    assert sorted(second.drawing.vertices) == ["SUB_1", "SUB_1", "x", "y"]
    vertices, edges = min(second.instances, key=lambda members: min(members[0]))
    assert (sorted(vertices), sorted(edges)) == (list(range(120, 128)), list(range(80, 87)))
    assert (len(result.compressed.labels), len(result.compressed.sources)) == (46, 0)


def test_given_patterns_compress_first():
    given = Drawing(["a", "b"], [(0, 1, "to", True)])
    found = discover(build(*[chain(*"abc")] * 5), Options(), [given]).patterns
    assert (found[0].name, len(found[0].instances)) == ("PS_1", 5)
    assert sorted(found[1].drawing.vertices) == ["PS_1", "c"]


def test_a_model_learns_either_of_two_marks_and_classifies_new_examples():
    def sample(rng, count, marks):
        found = []
        while len(found) < count:
            text = "".join(rng.choices("abcdef", k=7))
            if ("abc" in text or "fed" in text) == marks:
                found.append(chain(*text))
        return found

    rng = random.Random(0)
    learnt = best(build(*sample(rng, 60, True), negative=sample(rng, 200, False)))
    rules = [(p.name, p.drawing, True) for p in learnt if p.name]
    assert sorted("".join(sorted(drawing.vertices)) for _, drawing, _ in rules) == ["abc", "def"]
    new = build(*sample(rng, 20, True), negative=sample(rng, 20, False))
    matched = first_matches(new, rules, Options(eval="separation"))
    assert [at is not None for at in matched] == [True] * 20 + [False] * 20


def test_set_cover_counts_examples_on_both_sides():
    graph = build(*[chain(*"ab")] * 3, chain(*"cc"), negative=[chain(*"ab"), *[chain(*"ba")] * 3])
    assert best(graph, eval="set cover")[0].value == pytest.approx((3 + 3) / 8)


def test_separation_needs_negative_examples():
    with pytest.raises(InputError, match="negative"):
        best(build(chain(*"ab")), eval="separation")


@pytest.mark.parametrize("seed", range(3))
def test_a_plant_in_one_report_of_200_ranks_first_and_alone(seed):
    plant = {"who": "who 12", "what": "what 20", "where": "where 15"}
    (found,) = best(stars(answers(10_000, seed, plant)), eval="surprise")
    assert set(found.drawing.vertices[1:]) == set(plant.values()) and len(found.instances) >= 50


@pytest.mark.parametrize("seed", range(5))
def test_noise_holds_no_surprise_even_where_answers_go_missing_together(seed):
    records = answers(3000, seed)
    records += [{"where": record["where"]} for record in answers(3000, seed + 100)]
    assert best(stars(records), eval="surprise") == []


@pytest.mark.parametrize("measure", ["surprise", "mdl"])
def test_attacks_on_three_ports_make_one_pattern(measure):
    attacks = [
        {"who": "Kestrel", "what": "attack", "where": p} for p in ("Averly", "Brack", "Corin")
    ]
    others = [{"who": f"w{n}", "what": f"x{n}", "where": f"p{n}"} for n in range(60)]
    graph = narrowed(widen(stars([*attacks * 6, *others, {"where": "Farm"}]), PORTS, []))
    found = best(graph, eval=measure)[0]
    assert "any Port" in found.drawing.vertices and len(found.instances) == 18
