"""A small invented ontology of sandwiches, with two faulty classes."""

import pytest

PREFIXES = """@prefix : <http://example.org/deli#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
DELI = """
<http://example.org/deli> a owl:Ontology .
:hasFilling a owl:ObjectProperty ; rdfs:label "has filling" ; rdfs:domain :Sandwich .
:partOf a owl:ObjectProperty . :grams a owl:DatatypeProperty .
:Food a owl:Class ; rdfs:label "Food" .
:Sandwich a owl:Class ; rdfs:label "Sandwich"@en, "Butterbrot"@de ; rdfs:subClassOf :Food .
:Filling a owl:Class ; rdfs:label "Filling" ; rdfs:subClassOf :Food .
:Soup a owl:Class ; rdfs:label "Soup" ;
    rdfs:subClassOf :Food,
    [ a owl:Restriction ; owl:onProperty :hasFilling ; owl:someValuesFrom :Ham ] .
:Cheese a owl:Class ; rdfs:label "Cheese" ; rdfs:subClassOf :Filling ; owl:disjointWith :Ham .
:Ham a owl:Class ; rdfs:label "Ham" ; rdfs:subClassOf :Filling .
:Brie a owl:Class ; rdfs:label "Brie" ; rdfs:subClassOf :Cheese .
[] a owl:Axiom ; owl:annotatedSource :Brie ; owl:annotatedProperty rdfs:subClassOf ;
    owl:annotatedTarget :Cheese ; rdfs:comment "Says the menu" .
:HamCheese a owl:Class ; rdfs:subClassOf :Ham, :Cheese .
:CheeseSandwich a owl:Class ; rdfs:label "Cheese sandwich" ; owl:equivalentClass [ a owl:Class ;
    owl:intersectionOf ( :Sandwich
    [ a owl:Restriction ; owl:onProperty :hasFilling ; owl:someValuesFrom :Cheese ] ) ] .
:Parisien a owl:Class ; rdfs:label "Parisien" ;
    rdfs:subClassOf :Sandwich,
    [ a owl:Restriction ; owl:onProperty :hasFilling ; owl:someValuesFrom :Brie ] .
[] a owl:AllDisjointClasses ; owl:members ( :Sandwich :Filling :Soup ) .
:lunch a owl:NamedIndividual, :Parisien . :supper a owl:NamedIndividual .
"""


@pytest.fixture
def turtle(tmp_path):
    """Write a Turtle file under the usual prefixes."""

    def write(text, name="deli.ttl"):
        (file := tmp_path / name).parent.mkdir(exist_ok=True)
        file.write_text(PREFIXES + text, encoding="utf-8")
        return file

    return write


@pytest.fixture
def deli(graph, turtle):
    """The ontology operations, on a store that holds "deli"."""
    graph.ontology.import_file(turtle(DELI))
    return graph.ontology


@pytest.fixture
def edges(graph):
    """Return the labels at the ends of each relationship of a type."""
    return lambda kind="SUBCLASS_OF": sorted(
        tuple(row.values())
        for row in graph.cypher(
            f"MATCH (a)-[:{kind}]->(b) RETURN coalesce(a.label, a.name), b.label"
        )
    )
