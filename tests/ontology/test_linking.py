"""The ontology at work, on invented reports."""

from beliefgraph.ontology.edits import Annotate
from beliefgraph.ontology.exchange import INCIDENTS, import_ontology


def judged(**answers):
    return {"hypothesis": "strike", "belief": 0.5, **answers}


def test_old_and_new_entities_link_and_follow_edits(harbour, edges):
    o = harbour.ontology
    harbour.ingest(
        [judged(how=["two truck bombs", "a zapper", "a shotgun"], who="Imke Dorran")], "harbour"
    )
    o.import_incidents()
    harbour.ingest([judged(how="a lorry at the gate")], "harbour")
    by_name = [("a lorry at the gate", "Truck"), ("two truck bombs", "Truck bomb")]
    assert edges("INSTANCE_OF") == by_name
    assert harbour.cypher(
        "MATCH (x:Entity)-[:INSTANCE_OF]->()-[:SUBCLASS_OF*]->({label: 'Explosive'}) RETURN x.name"
    ) == [{"x.name": "two truck bombs"}]
    o.edit("incidents", [Annotate(term="Weapon", property="synonym", value="zapper")])
    assert ("a zapper", "Weapon") in edges("INSTANCE_OF")
    o.undo("incidents")
    assert edges("INSTANCE_OF") == by_name
    meant = {link.entity: link.iri for link in o.link("incidents").links if link.by == "meaning"}
    assert "urn:beliefgraph:incidents#Firearm" in o.hierarchy().ancestors(meant["a shotgun"])
    assert "Imke Dorran" not in meant
    o.drop("incidents")
    assert edges("INSTANCE_OF") == []


def test_fiction_goes_with_its_network(graph, edges):
    hypotheses = [{"id": "strike", "statement": "Dock workers are on strike."}]
    for name, thing in (("tale", "a van"), ("real", "a bus")):
        graph.load_network({"name": name, "fiction": name == "tale", "hypotheses": hypotheses})
        graph.ingest([{"how": thing}], name, read=False)
    import_ontology(graph.db, INCIDENTS, fiction=True)
    assert edges("INSTANCE_OF") == [("a van", "Van")]
    graph.delete_network("tale")
    assert graph.ontology.list() == []


def test_routing_uses_the_ontology_unless_it_came_with_fiction(graph, edges):
    hypothesis = {
        "id": "bomb",
        "statement": "An explosive went off at the depot.",
        "concepts": ["Explosive"],
    }
    graph.load_network({"name": "depot", "hypotheses": [hypothesis]})
    graph.ingest([{"text": "A truck bomb went off at the depot."}], "depot")

    def quotation():
        return graph.explain("depot", "bomb").origins[0].evidence[0]

    plain = quotation()
    graph.ontology.import_file(INCIDENTS, "fiction", fiction=True)
    assert (quotation().distance, quotation().path, edges("INSTANCE_OF")) == (
        plain.distance,
        None,
        [],
    )
    graph.ontology.import_incidents()
    assert quotation().path == "Truck bomb < Vehicle bomb < Bomb < Explosive"
    assert quotation().distance < plain.distance
    graph.ontology.drop("incidents")
    assert (quotation().distance, quotation().path) == (plain.distance, None)
