import pytest

from beliefgraph.errors import LimitError


def test_inferences_stand_apart_and_go_stale(deli, edges, cli):
    asserted = edges()
    found = cli("ontology", "reason", "deli", "--json").json
    assert found["consistent"]
    assert [iri.rpartition("#")[2] for iri in found["unsatisfiable"]] == ["HamCheese", "Soup"]
    assert ("Parisien", "Cheese sandwich") in set(edges("INFERRED_SUBCLASS_OF")) - set(asserted)
    assert edges("INFERRED_INSTANCE_OF") == [("lunch", "Parisien")]
    assert edges() == asserted
    assert deli.show("deli", "Soup").stale is False
    deli.add("deli", "supper Type Soup")
    assert deli.show("deli", "Soup").stale
    assert not deli.reason("deli").consistent
    assert edges("INFERRED_SUBCLASS_OF") == []
    (why,) = deli.explain("deli").explanations
    assert len(why.axioms) == 4
    assert "supper Type Soup" in why.axioms


def test_explanations_are_minimal(deli):
    ham_cheese, soup = deli.explain("deli").explanations
    assert sorted(ham_cheese.axioms) == [
        "Cheese DisjointWith Ham",
        "HamCheese SubClassOf Cheese",
        "HamCheese SubClassOf Ham",
    ]
    assert soup.axioms == [
        "Soup SubClassOf 'has filling' some Ham",
        "'has filling' Domain Sandwich",
        "DisjointClasses: Filling, Sandwich, Soup",
    ]
    (why,) = deli.explain("deli", "lunch Type has filling some Cheese").explanations
    assert [axiom.split()[0] for axiom in why.axioms] == ["lunch", "Brie", "Parisien"]
    assert not deli.explain("deli", "Brie SubClassOf Ham").explanations[0].entailed


def test_queries(deli):
    answer = deli.query("deli", "has filling some Cheese")
    found = [
        [t.label for t in terms]
        for terms in (answer.equivalents, answer.subclasses, answer.instances)
    ]
    assert found == [["Cheese sandwich"], ["Parisien"], ["lunch"]]
    counted = deli.sparql("deli", "SELECT (COUNT(?c) AS ?n) { ?c rdfs:subClassOf+ :Filling }")
    assert counted.rows == [{"n": 4}]


def test_reasoning_stops_at_its_limits(deli, turtle):
    with pytest.raises(LimitError, match=r"0\.05 seconds"):
        deli.reason("deli", seconds=0.05)
    deli.import_file(
        turtle("".join(f":C{n} rdfs:subClassOf :C{n + 1} .\n" for n in range(4500))), "long"
    )
    with pytest.raises(LimitError, match="16 MB"):
        deli.reason("long", megabytes=16)
    assert [each.stale for each in deli.list()] == [None, None]
