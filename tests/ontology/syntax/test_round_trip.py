"""The RDF syntaxes, with rdflib as the independent reader."""

import random

import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st
from rdflib.compare import isomorphic

from beliefgraph.errors import InputError
from beliefgraph.ontology.statements import describe, everything, line
from beliefgraph.ontology.syntax.reading import read_document, read_rdf
from beliefgraph.ontology.syntax.writing import WRITERS
from beliefgraph.schema.database import Database

RDFLIB = {"rdfxml": "xml", "turtle": "turtle", "ntriples": "nt", "jsonld": "json-ld"}
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
AWKWARD = r"""
:A a owl:Class, owl:NamedIndividual, :A, <http://example.org/1> ;
    rdfs:label "colour"@en-GB, "color"@en-US, "", " ", "a\r\nb\t<&>\"'\\ \u2028 _:b0 😀" ;
    :n "01"^^xsd:integer, "1"^^xsd:integer, "1.50"^^xsd:decimal, "1"^^xsd:boolean, "x"^^:own ;
    <http://example.org/other/p.q> ( 1 ( :A [] ) () ), ( :A [ :p :A ] ), [], [] ;
    skos:narrower :B ; rdfs:subClassOf _:shared .
:B rdfs:subClassOf _:shared . _:shared owl:onProperty :p .
[] a owl:Axiom ; owl:annotatedSource :A ; owl:annotatedTarget _:shared ; rdfs:comment "why" .
_:x :p _:y . _:y :p _:x .
"""


@pytest.fixture(autouse=True)
def exact_literals(monkeypatch):
    monkeypatch.setattr(rdflib, "NORMALIZE_LITERALS", False)


def read(file):
    return read_document(Database(), file)


@pytest.mark.parametrize("syntax", WRITERS)
def test_every_triple_comes_back(syntax, turtle, tmp_path):
    document = read(source := turtle(AWKWARD))
    text = WRITERS[syntax](everything(document.descriptions), document.prefixes)
    assert "en-GB" in text
    assert isomorphic(
        rdflib.Graph().parse(data=text, format=RDFLIB[syntax]), rdflib.Graph().parse(source)
    )
    (again := tmp_path / "any.owl").write_bytes(text.encode())
    assert read(again).descriptions == document.descriptions


NODES = st.sampled_from(["_:a", "_:b", "_:c", "_:d", "<x:a>", f"<{RDF}nil>"])
LINKS = st.sampled_from([f"<{RDF}first>", f"<{RDF}rest>", "<x:p>"])


@settings(max_examples=60)
@given(st.sets(st.tuples(NODES, LINKS, NODES), max_size=8))
def test_any_tangle_of_blank_nodes_comes_back(triples):
    source = "\n".join(map(line, triples))
    statements = everything(describe(map(line, triples)))
    for syntax, write in WRITERS.items():
        back = everything(read_rdf(write(statements, {}).encode(), syntax, "text").descriptions)
        graphs = (
            rdflib.Graph().parse(data=t, format="nt")
            for t in (source, WRITERS["ntriples"](back, {}))
        )
        assert isomorphic(*graphs), syntax


def test_the_order_and_the_blank_names_of_a_file_do_not_show(turtle):
    lines = rdflib.Graph().parse(turtle(AWKWARD)).serialize(format="nt").rstrip("\n").split("\n")
    texts = set()
    for seed in range(5):
        random.Random(seed).shuffle(lines)
        data = "\n".join(lines).replace("_:n", f"_:r{seed}").encode()
        texts.add(
            WRITERS["turtle"](everything(read_rdf(data, "ntriples", "text").descriptions), {})
        )
    assert len(texts) == 1


def test_long_lists_and_deep_nests_are_written(turtle):
    text = f":A :p ({' :B' * 3000}) ; :q {'[ :q ' * 1500} 1 {']' * 1500} ."
    described = read(turtle(text)).descriptions
    for syntax, write in WRITERS.items():
        assert (
            read_rdf(write(everything(described), {}).encode(), syntax, "text").descriptions
            == described
        )


def test_turtle_from_windows_keeps_its_literals(tmp_path):
    (file := tmp_path / "a.ttl").write_bytes(
        '# Note\r\n<x:a> <x:p> """é\r\n""" .'.encode("utf-8-sig")
    )
    assert everything(read(file).descriptions) == ['<x:a> <x:p> "é\\r\\n" .']


def test_xml_is_read_as_its_standard_says(tmp_path):
    (file := tmp_path / "a.owl").write_bytes(
        f"""<?xml version="1.0" encoding="UTF-16"?><!DOCTYPE r [<!ENTITY e "http://example.org/">]>
        <rdf:RDF xmlns:rdf="{RDF}" xmlns="&e;"><rdf:Description rdf:about="&e;a">
        <p>x\r\ny</p><q rdf:parseType="Literal"><b xmlns="">é</b> z</q>
        </rdf:Description></rdf:RDF>""".encode("utf-16")
    )
    assert [s.split(" ", 2)[2] for s in everything(read(file).descriptions)] == [
        '"x\\ny" .',
        f'"<b>é</b> z"^^<{RDF}XMLLiteral> .',
    ]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.ttl", "@prefix : <x:> .\n:a :b missing:c .", r"a\.ttl, line 2: .*missing"),
        ("a.owl", "<a b='c'>\n<b></a>", "not well-formed XML.*line 2"),
        ("a.owl", "<!DOCTYPE html><html></html>", "neither RDF/XML nor OWL/XML"),
        ("a.owl", " \n", "is empty"),
        ("a.jsonld", '{"@context": "context.jsonld"}', "nothing is fetched"),
        ("a.owl", '<!DOCTYPE r [<!ENTITY e SYSTEM "other.txt">]><r>&e;</r>', "Entity 'e'"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, name, text, cause):
    (tmp_path / "other.txt").write_text("not to be read")
    (file := tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        read(file)
