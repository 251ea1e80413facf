from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
import rdflib
from rdflib.compare import isomorphic

from beliefgraph.errors import ForbiddenError, InputError
from beliefgraph.ontology import exchange


@pytest.fixture
def listener():
    """A server of this test's own, which notes whatever is asked of it."""
    asked = []

    class Noting(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

        do_POST = do_GET  # noqa: N815

    with HTTPServer(("127.0.0.1", 0), Noting) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


@pytest.mark.parametrize("ending", ["owx", "ofn", "omn"])
def test_the_owl_syntaxes_keep_every_axiom(deli, tmp_path, ending):
    file = tmp_path / f"deli.{ending}"
    assert not deli.export_file("deli", file).lost
    deli.import_file(file.rename(file.with_suffix(".owl")), "back")
    for term in ("Cheese sandwich", "Brie", "Sandwich", "lunch"):
        assert sorted(deli.show("back", term).axioms) == sorted(deli.show("deli", term).axioms)


def test_obo_gives_a_hierarchy_and_says_what_it_cannot_hold(graph, tmp_path, edges, listener):
    address, asked = listener
    (file := tmp_path / "x.obo").write_text(
        f"format-version: 1.2\nontology: x\nimport: {address}/y.obo\n\n"
        "[Term]\nid: X:1\nname: bread\n\n"
        '[Term]\nid: X:2\nname: rye bread\nsynonym: "pumpernickel" EXACT []\nis_a: X:1\n'
    )
    assert graph.ontology.import_file(file).missing_imports == [f"{address}/y.obo"]
    assert edges() == [("rye bread", "bread")]
    graph.ontology.add("x", 'pumpernickel rdfs:label "Roggenbrot"@de')
    exported = graph.ontology.export("x", "obo")
    assert "is_a: X:1" in exported.text
    assert exported.lost
    assert not asked


def test_nothing_is_fetched(graph, turtle, tmp_path, listener):
    address, asked = listener
    o = graph.ontology
    files = {
        "a.ofn": f"Ontology(<x:a> Import(<{address}/b>) Declaration(Class(<x:A>)))",
        "b.omn": f"Ontology: <x:b>\nImport: <{address}/b>\nClass: <x:A>",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
        assert f"{address}/b" in o.import_file(tmp_path / name).warnings[0]
    (file := tmp_path / "c.jsonld").write_text(
        f'{{"@id": "x:a", "x:p": {{"@context": "{address}/c"}}}}'
    )
    with pytest.raises(InputError):
        o.import_file(file)
    module = (
        "<http://www.lesfleursdunormal.fr/static/_downloads/owlready_ontology.owl#python_module>"
    )
    o.import_file(
        turtle(
            f"<x:d> a owl:Ontology ; owl:imports <{address}/d> ;"
            f' {module} "no_such_module" . :A a owl:Class .'
        )
    )
    assert [each.name for each in o.to_owlready("deli").classes()] == ["A"]
    assert o.reason("deli").missing_imports == [f"{address}/d"]
    for query in (
        f"SELECT * FROM <{address}/e> {{?s ?p ?o}}",
        f"ASK {{ FILTER EXISTS {{ SERVICE <{address}/f> {{?s ?p ?o}} }} }}",
    ):
        with pytest.raises(ForbiddenError):
            o.sparql("deli", query)
    with pytest.raises(InputError, match="Only SELECT"):
        o.sparql("deli", f"LOAD <{address}/g>")
    assert not asked


def test_imports_come_from_a_catalog_a_folder_and_the_store(graph, turtle, tmp_path, edges):
    o = graph.ontology
    turtle("<x:mid> a owl:Ontology ; owl:imports <x:top> . :B rdfs:subClassOf :C .", "mid.ttl")
    turtle("<x:top> a owl:Ontology . :C a owl:Class .", "shelf/unlike.ttl")
    (tmp_path / "catalog-v001.xml").write_text(
        '<catalog><uri name="x:middle" uri="mid.ttl"/></catalog>'
    )
    main = turtle("<x:main> a owl:Ontology ; owl:imports <x:middle> . :A rdfs:subClassOf :B .")
    first = o.import_file(main)
    assert (first.also_imported, first.missing_imports) == (["mid"], ["x:top"])
    assert o.import_file(main, imports=[tmp_path / "shelf"]).also_imported == ["unlike"]
    assert o.import_file(main, "second").warnings == []
    assert edges() == [("A", "B"), ("B", "C")]
    assert o.add("deli", "A DisjointWith C").changed


def test_ontologies_share_concepts_and_part_without_harm(graph, deli, turtle, edges):
    before = edges(), deli.export("deli").text
    other = ':Brie rdfs:subClassOf :Cheese, :French ; rdfs:label "Soft one" .'
    other += " :Mild skos:narrower :Edam ."
    deli.import_file(turtle(other, "a.ttl"))
    assert set(edges()) - set(before[0]) >= {("Soft one", "French"), ("Edam", "Mild")}
    assert edges().count(("Soft one", "Cheese")) == 1
    deli.drop("a")
    assert (edges(), deli.export("deli").text) == before
    assert ("Cheese sandwich", "Sandwich") in before[0]
    assert edges("INSTANCE_OF") == [("lunch", "Parisien")]
    deli.drop("deli")
    assert graph.cypher("MATCH (n:!Change&!BeliefGraphStore) RETURN n") == []


@pytest.mark.parametrize("staged_from", [1, 5000])
def test_a_new_version_replaces_the_old(graph, deli, tmp_path, edges, monkeypatch, staged_from):
    monkeypatch.setattr(exchange, "STAGED_FROM", staged_from)
    file = tmp_path / "deli.ttl"
    assert not deli.import_file(file).changed
    file.write_text(
        file.read_text().replace(
            '"Ham" ; rdfs:subClassOf :Filling', '"Ham" ; rdfs:subClassOf :Meat'
        )
        + ":Meat a owl:Class ."
    )
    done = deli.import_file(file)
    assert (done.removed, done.added) == (
        ["Ham SubClassOf Filling"],
        ["Ham SubClassOf Meat", "Class: Meat"],
    )
    assert [edge for edge in edges() if edge[0] == "Ham"] == [("Ham", "Meat")]
    assert isomorphic(deli.to_rdflib("deli"), rdflib.Graph().parse(file))
    assert done.triples == len(deli.to_rdflib("deli"))
    assert len(graph.cypher("MATCH (t:OntologyTerm) RETURN DISTINCT t.edition")) == 1
    deli.undo("deli")
    assert ("Ham", "Filling") in edges()
