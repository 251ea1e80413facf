"""Ranking and signals on the store, through each way in. The ports are fiction."""

import numpy as np
import pytest
from scipy.stats import spearmanr

from beliefgraph.api.ranking import Query
from beliefgraph.errors import ConflictError, InputError
from beliefgraph.reasoning.cases.files import read_cases
from beliefgraph.reasoning.cases.saving import save_cases
from beliefgraph.reasoning.decide.ranking import genetic

PORTS = [
    {"port": "Averly", "cost": 100, "distance": 40, "closure": "strike"},
    {"port": "Brandt", "cost": 115, "distance": 42, "closure": "delay"},
    {"port": "Corvane", "cost": None, "distance": 90, "closure": None},
    {"port": "Dunmere", "cost": 300, "distance": 95, "closure": "strike"},
]
QUESTION = "cost low, distance about 40, belief(closure) low"


def order(ranking):
    return [each.option for each in ranking.options]


def test_a_ranking_rests_on_beliefs_and_says_when_they_move(harbour):
    save_cases(harbour.db, "ports", read_cases(PORTS), "a test")
    first = harbour.ranking.rank(QUESTION, "ports", name="ports")
    assert order(first) == ["Averly", "Brandt", "Corvane", "Dunmere"]
    assert first.options[2].unknown == ["cost low", "belief(closure) low"]
    assert sum(first.options[1].shares.values()) == pytest.approx(first.options[1].score)
    assert harbour.ranking.show("ports") == first
    with pytest.raises(ConflictError):
        harbour.ranking.rank(QUESTION, "ports", name="ports")

    supposed = harbour.ranking.what_if("ports", beliefs={"strike": 1})
    assert supposed.summary == "Brandt would be first, in place of Averly."
    ways = harbour.ranking.goal("ports", "brandt", fixed=["cost", "distance"]).ways
    assert {way.steps[0].subject for way in ways} == {"strike", "delay"}

    harbour.ingest({"hypothesis": "strike", "belief": 0.9}, "harbour")
    harbour.ingest({"hypothesis": "delay", "belief": 0, "disbelief": 0.99}, "harbour")
    changes = harbour.ranking.show("ports").changes
    assert "Belief in harbour/strike has gone from 0.00 to 0.90." in changes
    assert order(harbour.ranking.again("ports"))[0] == "Brandt"
    assert harbour.ranking.show("ports").changes == []
    rows = harbour.cypher("MATCH (r:Ranking) RETURN r.best[0] AS best, r.rests_on AS on")
    assert rows == [{"best": "Brandt", "on": ["harbour/strike", "harbour/delay"]}]

    query = Query(query="MATCH (h:Hypothesis) RETURN h.id, h.belief")
    assert order(harbour.ranking.rank("belief high", query, above=0.5, store=False)) == ["strike"]
    harbour.delete_network("harbour", with_evidence=True)
    assert "The hypothesis harbour/delay is gone." in harbour.ranking.show("ports").changes


def test_a_column_that_was_empty_gets_its_sets_once_it_has_values(graph):
    graph.ranking.rank("cost low", [each | {"cost": None} for each in PORTS], name="empty")
    again = graph.ranking.again("empty", PORTS, store=False)
    assert again.options == graph.ranking.rank("cost low", PORTS, store=False).options


def applicants(seed, count):
    values = np.random.default_rng(seed).integers(0, 100, (count, 3)).tolist()
    return [{"id": f"p{n}", "a": a, "b": b, "c": c} for n, (a, b, c) in enumerate(values)]


@pytest.mark.parametrize("method", ["weights", "committee"])
def test_past_decisions_rank_unseen_options(graph, method, monkeypatch):
    monkeypatch.setattr(genetic, "RESTARTS", 1)
    past = [p | {"hired": "yes" if 3 * p["a"] - p["b"] > 100 else "no"} for p in applicants(0, 80)]
    learnt = graph.ranking.learn(
        "a high, b low, c high", past, "hired", method=method, name="hiring"
    )
    assert learnt.learning.held_out > 0.9 > learnt.learning.before
    found = graph.ranking.again("hiring", applicants(1, 100), top=100).options
    merit = [3 * each.values["a"] - each.values["b"] for each in found]
    assert spearmanr(merit, [each.score for each in found]).statistic > 0.9
    with pytest.raises(InputError, match="--best"):
        graph.ranking.learn("a high", [p | {"x": p["id"][:2]} for p in past], "x")


def test_the_commands_teach_and_question_a_ranking_of_a_file(cli, tmp_path):
    (file := tmp_path / "ports.csv").write_text("port,cost,days\nA,10,9\nB,50,2\nC,60,10\nD,,5\n")
    asked = cli("rank", "ask", "cost low weight 1.5, days low", "--file", file, "--name", "p")
    assert asked.out.startswith("A is first of 4, with 0.61. What is unknown could put D ahead.")
    file.unlink()
    assert "It would be first if cost were" in cli("rank", "goal", "p", "B").out
    moved = cli("rank", "what-if", "p", "--value", "D:cost=10", "--weight", "days=2", "--json").json
    assert moved["options"][0]["option"] == "D"
    front = cli("rank", "pareto", "p", "--json").json
    assert {each["option"] for each in front["options"]} == {"A", "B", "D"}
    assert cli("rank", "prefer", "p", "B", "A", "--json").json["options"][0]["option"] == "B"
    assert cli("rank", "prefer", "p", "--undo").out.startswith("A is first of 4, with 0.61.")
    assert 'no option "E"' in cli("rank", "prefer", "p", "E", "A", code=1).err
    cli("rank", "delete", "p")
    assert cli("rank", "list", "--json").json == []


def test_over_http_a_reader_may_ask_and_a_writer_may_store(http):
    body = {"question": "cost low, distance high", "records": PORTS}
    assert http.reader.post("/rank", json=body).json()["name"] is None
    assert http.reader.post("/rankings", json=body).status_code == 403
    name = http.writer.post("/rankings", json=body).json()["name"]
    taught = http.writer.post(f"/rankings/{name}/rounds", json={"order": ["Dunmere", "Averly"]})
    assert taught.json()["rounds"] == [["Dunmere", "Averly"]]
    assert http.reader.post(f"/rankings/{name}/goal", json={"option": "Averly"}).json()["ways"]
    assert http.writer.post(f"/rankings/{name}/again", json={"top": 1}).json()["name"] == name
    supposed = http.reader.post(f"/rankings/{name}/what-if", json={"weights": {"distance": 0}})
    assert supposed.json()["options"][0]["option"] == "Averly"
    writing = {"question": "x low", "query": "CREATE (n) RETURN 1 AS x"}
    assert http.reader.post("/rank", json=writing).status_code == 403
    assert http.reader.post("/rank", json={"question": "x low", "file": "a.csv"}).status_code == 422


def test_the_class_of_a_series_is_evidence(harbour, http, cli, tmp_path):
    chance = np.random.default_rng(0)

    def crane(idle):
        return (chance.normal(0, 0.1, 32) + (not idle) * np.sin(np.arange(32))).round(4).tolist()

    series = [{"values": crane(n % 2), "label": ["busy", "idle"][n % 2]} for n in range(24)]
    body = {"series": series, "members": 4, "population": 20, "generations": 2}
    assert http.writer.put("/signals/cranes", json=body).json()["accuracy"] == 1

    file = tmp_path / "today.csv"
    np.savetxt(file, [crane(True), crane(True), 1e4 * np.array(crane(False))], delimiter=",")
    said = cli("signals", "classify", "cranes", file, "--json").json["predictions"]
    assert [(each["prediction"], each["unlike"]) for each in said[:2]] == [("idle", False)] * 2
    assert said[2]["unlike"]
    report = ("signals", "report", "cranes", file, "-n", "harbour", "--means", "idle=strike")
    assert cli(*report, "--json").json["added"] == 3
    assert cli(*report, "--json").json["unchanged"] == 3
    strike = harbour.assess("harbour")["strike"]
    surest = max(each["confidence"] for each in said[:2])
    assert (strike.belief, strike.disbelief) == (pytest.approx(2 * surest - 1, abs=1e-4), 0)
    cli("signals", "delete", "cranes")
    assert http.reader.get("/signals").json() == []
