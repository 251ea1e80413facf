import pytest
import rdflib
from rdflib.compare import isomorphic

from beliefgraph.errors import InputError
from beliefgraph.ontology.manchester.axioms import parse_axioms
from beliefgraph.ontology.manchester.render import render
from beliefgraph.ontology.syntax.writing import ntriples
from beliefgraph.ontology.workspace import Workspace

AS_WRITTEN = """
Brie SubClassOf Cheese and (not Ham)
'Cheese sandwich' EquivalentTo Sandwich and ('has filling' only (Cheese or Ham))
'has filling' some Ham SubClassOf Sandwich
Soup SubClassOf inverse partOf min 2 Food
Soup SubClassOf grams exactly 1
Soup SubClassOf grams some xsd:integer[>= 5, < 10]
Soup SubClassOf grams value 2.5
Soup SubClassOf partOf Self
Soup EquivalentTo {lunch, supper}
Filling DisjointUnionOf Ham, Cheese
Soup HasKey grams, partOf
partOf o 'has filling' SubPropertyOf partOf
partOf InverseOf 'has filling'
partOf DisjointWith 'has filling'
grams Range xsd:integer or xsd:decimal
Transitive: partOf
DisjointClasses: Ham, Brie, Soup
lunch Type partOf value supper
lunch partOf supper
not lunch grams 3
lunch DifferentFrom supper
Soup rdfs:comment "Say \\"hot\\""@en-GB
""".strip().splitlines()
MISTAKES = {
    "Brie SubClassOf Sandwich and 'has filling' some Chese": ("Chese", 'Did you mean "Cheese"'),
    "Brie SubClassOf partOf sme Ham": ("sme", 'Did you mean "some"'),
    "Brie SubClassOf prtOf some Ham": ("prtOf", 'Did you mean "partOf"'),
    "Brie SubClasOf Ham": ("SubClasOf", 'Did you mean "SubClassOf"'),
    "Brie SubClassOf Ham some Food": ("Ham", "declared as class"),
    "Brie SubClassOf partOf min many": ("many", "a whole number"),
    "Brie SubClassOf Ham Soup": ("Soup", "the end of the axiom"),
    "lunch grams supper": ("supper", "a number"),
    "Brie SubClassOf 'Ham": ("'", "never closed"),
    f"Brie SubClassOf {'(' * 5000}": ("(", "nested more than"),
}


def test_axioms_are_read_written_and_refused(deli, turtle):
    def work(tx):
        space = Workspace(tx, "deli")
        for axiom in AS_WRITTEN:
            assert render(space, parse_axioms(axiom, space)) == [axiom]
        typed = parse_axioms(
            "cheese sandwich subclassof has filling max 2 Ham or Soup and Food", space
        )
        expected = turtle(
            """:CheeseSandwich rdfs:subClassOf [ a owl:Class ; owl:unionOf (
            [ a owl:Restriction ; owl:onProperty :hasFilling ; owl:onClass :Ham ;
              owl:maxQualifiedCardinality "2"^^xsd:nonNegativeInteger ]
            [ a owl:Class ; owl:intersectionOf ( :Soup :Food ) ] ) ] ."""
        )
        assert isomorphic(
            rdflib.Graph().parse(data=ntriples(typed), format="nt"), rdflib.Graph().parse(expected)
        )
        for axiom, (word, cause) in MISTAKES.items():
            with pytest.raises(InputError, match=cause) as refusal:
                parse_axioms(axiom, space)
            _, shown, marks = str(refusal.value).split("\n")
            assert shown[marks.index("^") : len(marks)] == word

    deli.db.read(work)
