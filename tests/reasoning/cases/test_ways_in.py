import pytest

from beliefgraph.errors import ForbiddenError, InputError, LimitError
from beliefgraph.reasoning.alerts.operations import list_alerts
from beliefgraph.reasoning.cases import store
from beliefgraph.reasoning.cases.files import read_cases
from beliefgraph.reasoning.cases.fills import load_fills, save_fills
from beliefgraph.reasoning.cases.sets import Fill
from tests.reasoning.cases.samples import WEATHER, awkward, loans, weather

STORMS = [case | {"outlook": "overcast", "windy": "true", "play": "no"} for case in weather()]


@pytest.fixture
def file(tmp_path):
    (tmp_path / "weather.csv").write_text(WEATHER)
    return tmp_path / "weather.csv"


def test_from_a_file_to_predictions_swaps_rules_and_exports(cli, file, tmp_path):
    assert cli("cases", "import", file, "--name", "w", "--json").json["added"] == 14
    assert cli("cases", "import", file, "--name", "w", "--json").json["added"] == 0
    grow = "cases", "tree", "w", "--target", "play", "--name", "m", "--branching", "efficient"
    assert cli(*grow, "--json").json["leaves"] == 5
    answers = cli("cases", "predict", "m", file, "--json").json
    assert [each["prediction"] for each in answers] == [case["play"] for case in weather()]
    assert answers[2]["rule"] == "if outlook = overcast then play = yes"
    assert "near equal" in cli("cases", "node", "m", 0).out

    assert "Nothing was stored" in cli("cases", "swap", "m", 0, "humidity", "--dry-run").out
    assert "[swapped]" not in cli("cases", "model", "m").out
    assert (
        cli("cases", "swap", "m", 0, "humidity", "--json").json["nodes"][0]["attribute"]
        == "humidity"
    )
    assert cli("cases", "swap", "m", 0, "--undo", "--json").json["leaves"] == 5
    assert "one outcome" in cli("cases", "swap", "m", 2, "windy", code=1).err

    assert "Not needed: 1" in cli("cases", "reduce", "m", "--name", "r", "--cases-as", "small").out
    (rules := tmp_path / "rules.txt").write_text(cli("cases", "model", "r").out)
    assert "Your rules get 100.0%" in cli("cases", "refine", "small", rules).out
    assert "0 contradictions" in cli("cases", "odd", "m").out

    cli("cases", "export", "m", tmp_path / "m.xlsx")
    assert (tmp_path / "m.xlsx").read_bytes().startswith(b"PK")
    assert "--force" in cli("cases", "export", "m", tmp_path / "m.xlsx", code=1).err
    assert "not a tree" in cli("cases", "export", "r", tmp_path / "r.py", code=1).err

    cli("cases", "delete", "w")
    assert len(cli("cases", "predict", "m", file, "--json").json) == 14
    cli("cases", "forget", "m")
    assert [each["name"] for each in cli("cases", "models", "--json").json] == ["r"]
    assert cli("cypher", "MATCH (c:Case) RETURN count(c) AS n", "--json").json == [{"n": 14}]


def test_a_case_has_the_users_columns_and_nothing_else(cli, graph, tmp_path):
    (file := tmp_path / "a.csv").write_text(
        "id,name,row,a `b`,zip,size\n007,NA,5,?,10,l\n7,x, ,y,20,s\n"
    )
    cli("cases", "import", file, "--name", "s", "--nominal", "zip", "--ordered", "size=s,m,l")
    found = graph.cypher(
        "MATCH (c:Case)-[m:IN_SET]->(:CaseSet {name: 's'}) RETURN c ORDER BY m.row"
    )
    assert [each["c"] for each in found] == [
        {"id": "007", "name": "NA", "row": 5, "a `b`": "?", "zip": "10", "size": "l"},
        {"id": "7", "name": "x", "a `b`": "y", "zip": "20", "size": "s"},
    ]
    assert graph.cases.load_cases("s")["a `b`"].cells() == [None, "y"]
    assert "--replace" in cli("cases", "import", file, "--name", "s", code=1).err
    cli("cases", "import", file, "--name", "s", "--replace", "--keep", "?", "--unknown", "NA")
    assert (
        graph.cases.case_rows("s", 0, 1)[0].values.items() >= {"a `b`": "?", "name": None}.items()
    )
    assert "small" in cli("cases", "attribute", "s", "zip", "--bands", "small,large").out
    assert "not among" in cli("cases", "attribute", "s", "size", "--order", "s,m", code=1).err
    assert "small up to" in cli("cases", "show", "s").out


def test_a_set_comes_back_as_it_went_in_batches_and_a_cut_load_leaves_nothing(graph, monkeypatch):
    monkeypatch.setattr(store, "CELLS_AT_ONCE", 300)
    cases = awkward(100, 0)
    graph.cases.import_cases(cases[:70], "s")
    graph.cases.import_cases(cases[70:], "s", "append")
    assert graph.cases.load_cases("s").records() == read_cases(cases).records()

    def interrupt(stage, done, total):
        if stage == "Storing cases":
            raise KeyboardInterrupt

    monkeypatch.setattr(graph.db, "progress", interrupt)
    with pytest.raises(KeyboardInterrupt):
        graph.cases.import_cases(loans(90), "s", "replace")
    assert graph.cypher("MATCH (c:Case) RETURN count(c) AS n") == [{"n": 100}]
    with pytest.raises(LimitError):
        graph.cases.load_cases("s", max_cells=10)
    with pytest.raises(InputError, match='no column "sise"'):
        graph.cases.import_cases([{"sise": 1}], "s", "append")


def test_a_fill_never_replaces_a_known_value(graph):
    graph.cases.import_cases([{"a": "x"}, {"a": "?"}, {"a": None}], "s")
    fills = [Fill(row=row, column="a", value="z", confidence=0.8) for row in range(3)]
    assert save_fills(graph.db, "s", fills) == 2
    assert load_fills(graph.db, "s") == fills[1:]
    graph.cypher("MATCH (c:Case)-[:IN_SET {row: 2}]->() SET c.a = 'mine'", write=True)
    assert graph.cases.load_cases("s")["a"].filled == {1: 0.8}
    save_fills(graph.db, "s", [])
    assert graph.cases.load_cases("s")["a"].cells() == ["x", None, "mine"]


def test_new_cases_alert_only_when_the_structure_changes(graph):
    graph.cases.import_cases(weather(), "w")
    graph.cases.grow_tree("w", "play", "follows", branching="efficient")
    graph.cases.grow_tree("w", "play", "frozen", branching="efficient", frozen=True)
    graph.cases.import_cases(weather()[2:3], "w", "append")
    assert not list_alerts(graph.db)
    for _ in range(2):
        graph.cases.import_cases(STORMS, "w", "append")
    alerts = list_alerts(graph.db)
    assert [each.subject for each in alerts].count("frozen") == 1
    assert "follows" in [each.subject for each in alerts]
    assert not any("overcast" in each.message for each in alerts)
    answers = [graph.cases.predict(name, STORMS[:1])[0] for name in ("follows", "frozen")]
    assert [each.prediction for each in answers] == ["no", "yes"]


def test_evidence_is_cases_too(harbour):
    def report(count, source, belief):
        records = [{"id": f"{source}{n}", "belief": belief, "source": source} for n in range(count)]
        harbour.ingest([each | {"hypothesis": "strike"} for each in records], network="harbour")

    query = """MATCH (s)<-[:FROM]-(e:Evidence)-[b:BEARS_ON]->()
        RETURN s.id AS source, b.belief > 0.5 AS strong ORDER BY e.id"""
    report(3, "wire", 0.8)
    assert harbour.cases.import_query(query, "live").cases == 3
    harbour.cases.import_query(query, "copy", snapshot=True)
    assert harbour.cases.grow_tree("live", "strong", "m").leaves == 1
    report(3, "blog", 0.2)
    assert [harbour.cases.show_set(name).cases for name in ("live", "copy")] == [6, 3]
    (change,) = harbour.cases.update_trees("live")
    assert change.changes == ['node 0 asks "source", where it was a leaf']
    with pytest.raises(ForbiddenError):
        harbour.cases.import_query("CREATE (n:Thing) RETURN n", "bad")


def test_over_http(http):
    assert http.writer.put("/cases/w?filename=w.csv", content=WEATHER).json()["cases"] == 14
    tree = {"name": "m", "target": "play", "branching": "efficient"}
    assert http.reader.post("/cases/w/trees", json=tree).status_code == 403
    assert http.writer.post("/cases/w/trees", json=tree).json()["leaves"] == 5
    answer = http.reader.post("/models/m/predictions", json={"outlook": "overcast"}).json()
    assert answer[0]["prediction"] == "yes"
    tried = http.reader.get("/models/m/nodes/0/swap?attribute=humidity").json()
    assert (tried["nodes"][0]["attribute"], tried["stored"]) == ("humidity", False)
    assert http.reader.get("/models/m/nodes/0").json()["attribute"] == "outlook"
    rules = {"rules": "if outlook = sunny then play = no"}
    assert http.reader.post("/cases/w/refinement", json=rules).json()["accuracy"] == 1
    assert (
        "attachment"
        in http.reader.get("/models/m/export?format=page").headers["content-disposition"]
    )
    assert http.writer.post("/cases/w/rows", json=["weather.csv"]).status_code == 422
    assert http.writer.post("/cases/w/rows", json=STORMS).json()["trees"][0]["changes"]
    change = {"column": "temperature", "order": ["cool", "mild", "hot"]}
    assert http.writer.patch("/cases/w/attributes", json=change).json()["direction"] == "rising"
    assert len(http.reader.get("/cases/w/rows?offset=20").json()) == 8
