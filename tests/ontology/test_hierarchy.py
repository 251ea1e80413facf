import math

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from beliefgraph.errors import NotFoundError
from beliefgraph.ontology.hierarchy import Concept, Hierarchy


def hierarchy(edges, equivalents=()):
    names = {name for edge in (*edges, *equivalents) for name in edge}
    return Hierarchy([Concept(name, name) for name in names], edges, equivalents)


def test_the_three_distances_by_their_definitions():
    arms = hierarchy(
        [("bomb", "weapon"), ("gun", "weapon"), ("truck bomb", "bomb"), ("van", "vehicle")]
    )
    assert arms.written_path("truck bomb", "gun") == "truck bomb < bomb < weapon > gun"
    assert arms.distance("truck bomb", "gun", "path") == 3
    assert arms.distance("truck bomb", "gun") == pytest.approx(1 - 2 * 1 / (3 + 2))
    assert arms.distance("truck bomb", "gun", "lin") == pytest.approx(math.log(4) / math.log(7))
    assert [arms.distance("van", "gun", m) for m in ("path", "wu-palmer", "lin")] == [
        math.inf,
        1,
        1,
    ]
    assert arms.siblings("gun") == ["bomb"]


@given(st.sets(st.tuples(st.sampled_from("abcdefg"), st.sampled_from("abcdefg")), min_size=1))
def test_paths_agree_with_brute_force_even_among_cycles(edges):
    ours, steps = hierarchy(edges), dict(nx.all_pairs_shortest_path_length(nx.DiGraph(edges)))
    for a in steps:
        for b in steps:
            shortest = min(
                (steps[a][t] + steps[b][t] for t in steps[a] if t in steps[b]), default=math.inf
            )
            assert ours.distance(a, b, "path") == shortest
            assert len(ours.path(a, b) or ()) == (shortest + 1 if shortest < math.inf else 0)
            for measure in ("wu-palmer", "lin"):
                assert 0 <= ours.distance(a, b, measure) == ours.distance(b, a, measure) <= 1
                assert ours.distance(a, a, measure) == 0


def test_equivalent_concepts_are_no_step_apart():
    found = hierarchy([("lorry", "vehicle"), ("pickup", "truck")], [("truck", "lorry")])
    assert found.ancestors("pickup") == {"pickup": 0, "truck": 1, "lorry": 1, "vehicle": 2}


def test_a_label_comes_before_a_synonym_whatever_the_spelling():
    found = Hierarchy(
        [Concept("x:1", "Truck bomb", ["VBIED"]), Concept("x:2", "Battery", ["Truck bomb"])]
    )
    for name in ("TruckBomb", "truck bombs", "VBIED", "<x:1>"):
        assert found.find(name) == ["x:1"]
    assert found.find("batteries") == ["x:2"]
    with pytest.raises(NotFoundError, match='Did you mean "Truck bomb"'):
        found.require("Truk bomb")
