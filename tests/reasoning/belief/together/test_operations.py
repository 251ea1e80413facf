"""The networks here are fiction."""

import pytest

from beliefgraph.errors import ConflictError, InputError


def network(name, ids, links, **more):
    hypotheses = [{"id": id, "statement": f"There is {id}."} for id in ids]
    listed = [{"from": a, "to": b, "weight": weight} for a, b, weight in links]
    return {"name": name, "hypotheses": hypotheses, "links": listed, **more}


@pytest.fixture
def pair(graph):
    graph.load_network(network("east", "abc", [("a", "b", 0.8), ("b", "c", 0.5)]))
    graph.load_network(network("west", "abcd", [("a", "b", 0.4), ("c", "a", 1), ("d", "b", 1)]))
    shared = {"id": "shared", "hypothesis": "a", "belief": 0.6}
    wire = {"hypothesis": "a", "origin": "wire"}
    graph.ingest([shared, wire | {"id": "e", "belief": 0.5}], "east")
    graph.ingest(
        [shared, wire | {"id": "w", "belief": 0.3}, wire | {"id": "x", "belief": 0.9}], "west"
    )
    graph.retract("x")
    return graph


def links(result):
    return [(link["from"], link["to"], link["weight"]) for link in result.network.get("links", [])]


def test_a_union_counts_shared_evidence_once_and_goes_on_following_it(pair):
    result = pair.inquiry.combine("union", "east", "west", into="both")
    assert links(result) == [("a", "b", 0.8), ("b", "c", 0.5), ("d", "b", 1)]
    assert [(d.about, d.field, d.first, d.second) for d in result.disagreements] == [
        ("link a -> b", "if_true", 0.8, 0.4),
        ("link c -> a", "cycle", False, True),
    ]
    assert (result.evidence, result.shared_evidence) == (3, 1)
    assert pair.assess("both")["a"].belief == pytest.approx(1 - 0.4 * 0.5)
    pair.ingest({"hypothesis": "a", "origin": "wire", "belief": 0.4}, "both")
    assert pair.assess("both")["a"].belief == pytest.approx(1 - 0.4 * 0.5)
    pair.reinstate("x")
    pair.delete_network("west", with_evidence=True)
    assert pair.assess("both")["a"].belief == pytest.approx(1 - 0.4 * 0.1)
    assert pair.assess("east")["a"].belief == pytest.approx(1 - 0.4 * 0.5)
    assert pair.check().differences == []


def test_intersection_and_difference(pair, cli, http):
    common = pair.inquiry.combine("intersection", "east", "west", prefer="second")
    assert (links(common), len(common.network["hypotheses"])) == ([("a", "b", 0.4)], 3)
    rest = cli("network", "difference", "east", "west", "--json").json
    assert rest == http.reader.get("/combinations/difference?first=east&second=west").json()
    assert [h["id"] for h in rest["network"]["hypotheses"]] == ["b", "c"]
    assert len(pair.list_networks()) == 2
    assert http.reader.post("/combinations/union?first=east&second=west&into=x").status_code == 403
    assert "would close a cycle" in cli("network", "union", "east", "west").out


def test_a_combination_overwrites_nothing_and_keeps_fiction_apart(pair):
    with pytest.raises(ConflictError):
        pair.inquiry.combine("union", "east", "west", into="east")
    pair.load_network(network("story", "a", [], fiction=True))
    with pytest.raises(InputError, match="fiction"):
        pair.inquiry.combine("union", "east", "story", into="mixed")


@pytest.mark.parametrize("ending", ["dot", "graphml"])
def test_a_drawing_comes_back_as_the_same_network(graph, cli, tmp_path, ending):
    odd = 'node <"é"> & \\'
    given = network("port", ["a", odd], [("a", odd, -1 / 3)], unrated_reliability=0.5)
    given["hypotheses"][0] |= {"half_life": "14d", "examples": ['He said "go".', "A\\n&amp;"]}
    given["hypotheses"][1] |= {"combine": "all", "description": "Two\nlines."}
    given["links"][0]["locked"] = True
    graph.load_network(given)
    file = tmp_path / f"port.{ending}"
    cli("network", "export", "port", file, "--layout", "circular")
    cli("network", "import", file, "--name", "again")
    assert graph.export_network("again").document() == given | {"name": "again", "version": 1}


def test_import_and_drawing_over_http(harbour, http):
    address = "/networks/harbour/import?filename=sketch.dot"
    text = 'digraph { fog [label="Fog is coming."]; fog -> late [label=0.6]; x -> late [weight=5] }'
    assert http.writer.post(address, content=text).status_code == 409
    assert "x -> late" in http.writer.post(address + "&force=true", content=text).json()["lost"][0]
    assert [link.if_true for link in harbour.show_network("harbour").links] == [0.6, 0.8]
    drawn = http.reader.get("/networks/harbour/drawing?hypothesis=fog")
    assert drawn.headers["content-type"] == "image/svg+xml"
    assert "Fog is coming." in drawn.text
    assert "late" not in drawn.text


def test_an_installed_plugin_is_found_by_its_entry_point(graph, tmp_path, monkeypatch):
    (tmp_path / "lines_plugin.py").write_text(
        "def read(path):\n"
        "    rows = [line.split(':') for line in path.read_text().splitlines()]\n"
        "    return {'hypotheses': [{'id': a, 'statement': b} for a, b in rows]}, ['Links.']\n"
    )
    (metadata := tmp_path / "lines_plugin-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: lines-plugin\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(
        "[beliefgraph.network_formats]\nlines = lines_plugin:read\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    (file := tmp_path / "port.lines").write_text("fog:Fog is coming.")
    imported = graph.inquiry.import_network(file)
    assert (imported.name, imported.hypotheses, imported.lost) == ("port", 1, ["Links."])
    file.write_text("no colon")
    with pytest.raises(InputError, match='the plugin for "lines" failed'):
        graph.inquiry.import_network(file)
