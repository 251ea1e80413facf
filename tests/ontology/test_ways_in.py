import re
import shlex


def test_the_commands(deli, cli, tmp_path):
    def run(*words, code=0):
        return cli("ontology", *words, code=code)

    assert "+ Edam SubClassOf Cheese" in run("declare", "deli", "Edam", "--parent", "Cheese").out
    for command, shown in {
        "list": "deli",
        "search deli eda": "deli#Edam",
        "show deli Cheese": "Children: Brie, Edam",
        "usages deli Brie": "Parisien",
        "tree deli Filling": "\n    Edam",
        "distance Edam Ham": "Edam < Cheese < Filling > Ham",
        "annotate deli Edam comment Red -m Colour": "version 3",
        "rename deli Edam Gouda": "+ Class: Gouda",
        "move deli Gouda Filling": "- Gouda SubClassOf Cheese",
        "deprecate deli Gouda": "owl:deprecated true",
        "merge deli Gouda Brie": '"Gouda"',
        "delete-term deli HamCheese": "- Class: HamCheese",
        "undo deli": "+ Class: HamCheese",
        "history deli": "Colour",
        "diff deli 1 2": "Edam",
        "lint deli": "missing-label",
        "links deli": "0 entities",
    }.items():
        assert shown in run(*command.split()).out, command
    (file := tmp_path / "out.owl").write_text("mine")
    assert "--force" in run("export", "deli", file, code=1).err
    run("export", "deli", file, "--force")
    assert not run("import", file, "--name", "deli", "--json").json["changed"]
    assert 'Did you mean "deli"' in run("show", "delli", "Ham", code=1).err


def test_http(deli, http, tmp_path):
    text = http.reader.get("/ontologies/deli", params={"syntax": "ttl"}).text
    put = {"url": "/ontologies/copy?filename=a.ttl", "content": text}
    assert http.reader.put(**put).status_code == 403
    assert http.writer.put(**put).json()["triples"] == deli.list()[1].triples
    edit = {"base": 1, "edits": [{"action": "add", "axiom": "Ham SubClassOf Food"}]}
    assert http.reader.post("/ontologies/copy/edits", json=edit).status_code == 403
    assert http.writer.post("/ontologies/copy/edits", json=edit).json()["version"] == 2
    edit["edits"] = [{"action": "move", "term": "Ham", "to": "Soup"}]
    assert http.writer.post("/ontologies/copy/edits", json=edit).status_code == 409
    assert http.reader.get("/ontologies/copy/history").json()[0]["author"] == "a writer"
    for path in (
        "term?term=Ham",
        "usages?term=Ham",
        "search?text=ham",
        "tree",
        "diff",
        "lint",
        "links",
    ):
        assert http.reader.get(f"/ontologies/copy/{path}").raise_for_status().json()
    assert (
        http.reader.get("/concepts/distance?first=Brie&second=Ham&ontology=deli").json()["steps"]
        == 3
    )
    for path in ("undo", "reason", "links", "terms?filename=a.csv"):
        assert http.reader.post(f"/ontologies/copy/{path}").status_code == 403
    assert http.reader.delete("/ontologies/copy").status_code == 403


def test_the_manuals_examples_run(graph, cli, pytestconfig, tmp_path, monkeypatch, capsys):
    manual = (pytestconfig.rootpath / "docs" / "ontology.md").read_text(encoding="utf-8")
    blocks = re.findall(r"```(\w*)\n(.*?)```", manual, re.DOTALL)
    shell, _, cypher, axioms, mistake, python = (text for _, text in blocks)
    monkeypatch.chdir(tmp_path)
    shown = [cli(*shlex.split(line, comments=True)[1:]).out for line in shell.splitlines()]
    assert "Bombing EquivalentTo Attack and (uses some Explosive)" in shown[2]
    assert graph.cypher(cypher) == []
    for axiom in axioms.splitlines():
        assert graph.ontology.add("incidents", axiom).changed
    assert (
        cli("ontology", "add", "incidents", mistake.splitlines()[1].strip(), code=1).err == mistake
    )
    exec(python, {})
    assert "LimpetMine" in capsys.readouterr().out
