"""Action rules, Chase, the learners and pivots on a real store. All cases are fictional."""

import json
import subprocess
import sys
from itertools import product

import pytest

from beliefgraph.reasoning.cases import models
from beliefgraph.reasoning.cases.files import read_cases
from beliefgraph.reasoning.cases.saving import save_cases
from beliefgraph.reasoning.cases.sets import load_cases

ACTIONS = ["--target", "result", "--to", "well", "--stable", "age", "--flexible", "drug,diet"]
WEAPONS = """@prefix : <http://example.org/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Weapon a owl:Class . :Firearm a owl:Class ; rdfs:subClassOf :Weapon .
:Rifle a owl:Class ; rdfs:subClassOf :Firearm . :Pistol a owl:Class ; rdfs:subClassOf :Firearm .
:Bomb a owl:Class ; rdfs:subClassOf :Weapon ."""


def store(graph, name, rows):
    save_cases(graph.db, name, read_cases(rows), "a test")


def patients():
    return [
        {"age": age, "drug": drug, "diet": diet, "result": "well" if drug == "B" else "ill"}
        for age, drug, diet, _ in product(["young", "old"], "AB", ["rich", "light"], range(10))
    ]


@pytest.fixture
def clinic(graph):
    rows = patients()
    rows[0]["drug"] = rows[-1]["result"] = None
    store(graph, "clinic", rows)
    return graph


def test_action_rules_are_found_stored_and_applied(clinic, cli, http):
    asked = ["cases", "actions", "clinic", *ACTIONS, "--from", "ill", "--support", 5]
    found = cli(*asked, "--name", "cures", "--cost", "drug=7", "--json").json
    [rule] = found["rules"]
    assert rule["changes"] == [{"attribute": "drug", "from": "A", "to": "B"}] and rule["cost"] == 7
    assert found["search_seconds"] > 0
    assert len(cli(*asked, "--all", "--json").json["rules"]) == found["found"] == 15
    assert "not proven causes" in cli(*asked).out
    assert "The terms rule out 15" in cli(*asked, "--forbid", "drug=A->B").out
    [answer] = models.predict(clinic.db, "cures", patients()[:1])
    assert (answer.prediction, answer.rule) == ("well", "drug: A -> B")
    assert "1. drug: A -> B." in cli("cases", "advise", "clinic", *ACTIONS, "--row", 1).out

    body = {"target": "result", "from": "ill", "to": "well", "flexible": ["drug"]}
    served = http.reader.post("/cases/clinic/actions", json=body).json()
    assert served["rules"] == [rule | {"cost": 1}]
    assert http.reader.put("/cases/clinic/actions/mine", json=body).status_code == 403


def test_filled_values_are_marked_can_be_cleared_and_stay_out_of_a_masked_copy(
    clinic, cli, http, tmp_path
):
    before = load_cases(clinic.db, "clinic").records()
    dry = http.reader.post("/cases/clinic/imputation", json={}).json()
    assert load_cases(clinic.db, "clinic").records() == before
    fills = cli("cases", "impute", "clinic", "--json").json
    assert [(f["row"], f["column"], f["value"]) for f in fills] == [
        (0, "drug", "A"),
        (79, "result", "well"),
    ]
    assert fills == dry and fills[0]["rules"][0]["rule"] == "result = ill"
    cli("cases", "impute", "clinic", "--columns", "drug")
    table = load_cases(clinic.db, "clinic")
    assert (list(table["drug"].filled), list(table["result"].filled)) == ([0], [79])

    file = tmp_path / "masked.csv"
    report = cli("cases", "hide", "clinic", "result", "-o", file, "--name", "open", "--json").json
    assert (report["by_column"], report["after"]["rebuilt"]) == ({"drug": 78}, 0)
    assert not read_cases(file)["result"].known.any()
    assert load_cases(clinic.db, "open").records() == report["table"]

    assert len(cli("cases", "impute", "clinic", "--clear", "--json").json) == 2
    assert load_cases(clinic.db, "clinic").records() == before


def test_another_site_fills_a_column_that_this_set_lacks(graph, cli, tmp_path, monkeypatch):
    """The other site is a real server on the same store, which is asked only over HTTP."""
    store(
        graph,
        "theirs",
        [
            row | {"dose": 10 + 30 * (row["drug"] == "B") + n % 20}
            for n, row in enumerate(patients())
        ],
    )
    store(graph, "ours", [{"dose": dose} for dose in (*range(11, 25), 55)])
    graph.sites.share("Case")
    command = [sys.executable, "-m", "beliefgraph", "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            monkeypatch.setenv("BELIEFGRAPH_SITE_SECONDS", "120")
            graph.sites.add("ward", url, graph.create_token("us", "site").token)
            fills = cli("cases", "impute", "ours", "--ask", "result=ill,well", "--json").json
        finally:
            server.terminate()
            graph.sites.remove("ward")
    assert {f["rules"][0]["site"] for f in fills} == {"ward"}
    stored = load_cases(graph.db, "ours")["result"]
    assert stored.cells() == ["ill"] * 14 + ["well"] and len(stored.filled) == 15


def test_learners_are_compared_fitted_and_asked(clinic, cli, http):
    asked = ["--target", "result", "--kinds", "hyperplanes,boosting", "--folds", 2, "--select", 1]
    compared = cli("cases", "compare", "clinic", *asked, "--json").json
    assert compared["cases"] == 79 and all(t["accuracy"] > 0.95 for t in compared["learners"])
    body = {"name": "net", "kind": "network", "target": "result", "options": {"units": 3}}
    assert http.reader.post("/cases/clinic/models", json=body).status_code == 403
    assert http.writer.post("/cases/clinic/models", json=body).json()["set"] == "clinic"
    assert models.predict(clinic.db, "net", patients()[-1:])[0].prediction == "well"
    assert "into 2 classes" in cli("cases", "cluster", "clinic", "--classes", 2).out
    assert "of 80 cases" in cli("cases", "anomalies", "clinic", "--method", "svm").out
    ranked = cli("cases", "select", "clinic", "--target", "result", "--json").json
    assert ranked[0]["attribute"] == "drug"


def test_the_ontology_serves_cascades_and_pivots_of_cases_and_evidence(
    harbour, cli, http, tmp_path
):
    (file := tmp_path / "weapons.ttl").write_text(WEAPONS)
    cli("ontology", "import", file, "--name", "weapons")
    kinds = [("shot", "rifle"), ("shot", "pistol"), ("blast", "bomb")] * 20
    store(harbour, "attacks", [{"sound": sound, "weapon": weapon} for sound, weapon in kinds])
    cli("cases", "fit", "attacks", "--kind", "cascade", "--target", "weapon", "--name", "arms")
    answers = models.predict(harbour.db, "arms", [{"sound": "shot"}, {"sound": "blast"}])
    assert [each.prediction for each in answers] == ["Firearm", "bomb"]
    rows = cli("cases", "pivot", "attacks", "--rows", "weapon:level2", "--json").json["rows"]
    assert [(r["keys"], r["total"]) for r in rows] == [(["Bomb"], 20), (["Firearm"], 40), ([], 60)]

    records = [
        {"hypothesis": "strike", "belief": 0.6, "how": ["rifle", "pistol"], "time": "2025-01-05"},
        {"hypothesis": "strike", "belief": 0.2, "how": "rifle", "time": "2025-02-05", "desk": "n"},
        {"hypothesis": "delay", "disbelief": 0.5, "how": "bomb", "time": "2025-02-06"},
    ]
    harbour.ingest(records, network="harbour")
    body = {"rows": ["how:parent"], "columns": ["time:month"], "value": "belief"}
    found = http.reader.post("/networks/harbour/pivot", json=body).json()
    assert found["columns"] == [["2025-01"], ["2025-02"]]
    assert found["rows"][0] == {"keys": ["Firearm"], "cells": [0.6, 0.2], "total": 0.4}
    asked = ["--rows", "hypothesis,stance", "--columns", "desk", "--where", "how=Weapon"]
    lines = cli("cases", "pivot", "--network", "harbour", *asked).out.splitlines()
    assert lines[3].split() == ["strike", "for", "1", "1", "2"]
