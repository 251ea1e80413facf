from xml.etree import ElementTree

import pytest

from beliefgraph.errors import ConflictError, NotFoundError
from beliefgraph.ingest.intake import ingest
from beliefgraph.reasoning.patterns.files import write_g
from tests.reasoning.patterns.samples import answers, build, chain

ODD = "it's\\u0027<b>&`"
PLANT = {"who": "O'Hara's crew", "what": "cut cable", "where": "Weir Road"}


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "chains.g"
    path.write_text(write_g(build(*[chain("a", ODD, "c")] * 4, chain("c", "a"))))
    return path


def test_a_graph_is_mined_stored_found_by_its_query_and_drawn(graph, cli, file, tmp_path):
    cli("graph", "import", file, "--name", "g")
    packed = tmp_path / "packed.g"
    found = cli("mine", "g", "--compress", packed, "--json").json["patterns"][0]
    assert sorted(found["vertices"]) == ["a", "c", ODD]
    assert set(found["edges"][0]) == {"from", "to", "label", "directed"}
    assert [sorted(each["edges"]) for each in found["instances"]] == [
        [1, 2],
        [3, 4],
        [5, 6],
        [7, 8],
    ]
    rows = graph.cypher(found["cypher"])
    assert sorted([row[f"v{n}"]["number"] for n in range(3)] for row in rows) == [
        each["vertices"] for each in found["instances"]
    ]
    assert packed.read_text().count("v 1 SUB_1") == 4
    assert graph.patterns.export_graph("g") == file.read_text()
    assert ODD in ElementTree.fromstring(graph.patterns.draw_pattern("g-1")).itertext()
    assert graph.patterns.draw_pattern("g-1", "dot").count("->") == 2

    assert cli("mine", "g", "--json").json["patterns"][0] == found
    covered = "MATCH (:Pattern {id: 'g-1'})-[:COVERS]->(v) RETURN count(v) AS n"
    assert graph.cypher(covered) == [{"n": 12}]
    by_query = graph.patterns.mine({"query": "MATCH (n) RETURN n"}, {"minsize": 3}).patterns[0]
    assert (len(by_query.instances), len(graph.cypher(by_query.cypher))) == (4, 4)


def test_another_graph_replaces_one_only_when_asked_and_takes_its_patterns(graph, file):
    patterns = graph.patterns
    assert patterns.import_graph(file, "g") == patterns.import_graph(file, "g")
    patterns.mine("g")
    file.write_text("v 1 a")
    with pytest.raises(ConflictError):
        patterns.import_graph(file, "g")
    patterns.import_graph(file, "g", replace=True)
    assert patterns.list_minings() == [] and patterns.mine("g").patterns == []
    patterns.delete_graph("g")
    assert graph.cypher("MATCH (n:!Change&!BeliefGraphStore) RETURN n") == []


def test_evidence_patterns_follow_retraction_and_deletion(harbour):
    records = answers(300, 0, PLANT, every=25)
    dated = [record | {"time": f"2024-0{1 + at // 150}-01"} for at, record in enumerate(records)]
    ingest(harbour.db, dated, "harbour", read=False)
    patterns = harbour.patterns
    (found,) = patterns.mine({"network": "harbour"}).patterns
    planted = [record["id"] for record in records[::25]]
    assert [each.ids[0] for each in found.instances] == planted
    assert sorted(row["id"] for row in harbour.cypher(found.cypher)) == planted
    assert 'who is "O\'Hara\'s crew", what is "cut cable" and where' in found.description
    (late,) = patterns.mine({"since": "2024-02-01"}).patterns
    assert len(late.instances) == len(harbour.cypher(late.cypher)) == 6

    harbour.retract(planted[0])
    shown = patterns.show_pattern(found.id)
    assert (len(shown.instances), shown.withdrawn) == (11, 1)
    harbour.delete_network("harbour", with_evidence=True)
    assert harbour.cypher("MATCH (n:Pattern|Entity) RETURN n") == []
    with pytest.raises(NotFoundError):
        patterns.show_pattern(found.id)


def test_a_model_over_http_and_what_a_reader_may_not_do(http):
    text = write_g(build(*[chain(*"abc")] * 3, negative=[chain(*"cba")] * 3))
    asked = {"selection": {"graph": "g"}}
    assert http.reader.put("/graphs/g?filename=g.g", content=text).status_code == 403
    assert http.writer.put("/graphs/g?filename=g.g", content=text).json()["negatives"] == 3
    assert http.reader.post("/mine", json=asked).json()["patterns"][0]["value"] == pytest.approx(1)
    assert http.reader.put("/minings/m", json=asked).status_code == 403
    assert http.reader.get("/minings").json() == []
    http.writer.put("/minings/m", json=asked).raise_for_status()
    new = write_g(build(chain(*"cba"), chain(*"xabc")))
    classified = http.reader.post("/minings/m/classify-file?filename=new.g", content=new).json()
    assert [each["positive"] for each in classified] == [False, True]
    assert http.reader.get("/minings/m/lattice").headers["content-type"] == "image/svg+xml"
    for query in ("CREATE (n) RETURN n", "SHOW USERS"):
        for selection in ({"query": query}, {"query": "RETURN 1", "negative_query": query}):
            assert http.writer.post("/mine", json={"selection": selection}).status_code == 403
    assert http.reader.post("/mine", json=asked | {"options": {"beam": 0}}).status_code == 422
