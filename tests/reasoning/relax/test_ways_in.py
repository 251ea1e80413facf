from urllib.parse import unquote

import pytest

from beliefgraph.api.http import database
from beliefgraph.schema import cypher

TOO_OLD = "MATCH (p:Person) WHERE p.age > $age RETURN p.name"


def test_the_command_gives_causes_and_suggestions(people, cli):
    found = cli("relax", TOO_OLD, "-p", "age=99", "--weight", "p.age > $age=2", "--json").json
    assert found["causes"] == [["p.age > $age"]]
    assert [(s["count"], s["query"]) for s in found["suggestions"]] == [
        (1, "MATCH (p:Person) WHERE p.age >= 64 RETURN p.name"),
        (4, "MATCH (p:Person) RETURN p.name"),
    ]
    assert found["suggestions"][1]["distance"] == 2
    shown = cli("relax", TOO_OLD, "-p", "age=99").out
    assert "Nothing matches where p.age > $age." in shown
    assert "Cyril" in shown


@pytest.mark.parametrize("returned", ["p", "count(p)"])
def test_an_empty_result_shows_a_cause_and_the_way_on(people, cli, returned):
    warning = cli("cypher", f"MATCH (p:Persn) RETURN {returned}", "--json").err
    assert "No node has the label Persn." in warning
    assert "beliefgraph relax" in warning


def test_a_zero_that_is_an_answer_gets_no_cause(people, cli):
    assert not cli("cypher", "MATCH (p:Person) RETURN count(p.height)").err


def test_over_http_every_probe_passes_the_guard(people, http, monkeypatch):
    checked, guard = [], cypher.refuse_unless_reading
    monkeypatch.setattr(cypher, "refuse_unless_reading", lambda *a: checked.append(a) or guard(*a))
    body = {"query": TOO_OLD, "parameters": {"age": 99}, "limit": 1, "seconds": 5000}
    found = http.reader.post("/relax", json=body).json()
    assert found["causes"] == [["p.age > $age"]]
    assert len(checked) == found["probes"] + 1
    assert max(seconds for *_, seconds in checked) <= people.db.settings.query_seconds


@pytest.mark.parametrize(
    ("query", "status"),
    [
        ("MATCH (p) DETACH DELETE p RETURN 1", 403),
        ("CALL dbms.listConfig() YIELD name RETURN name", 403),
        ("MATCH (p RETURN p", 422),
    ],
)
def test_over_http_a_query_is_refused_as_cypher_refuses_it(people, http, query, status):
    assert http.writer.post("/relax", json={"query": query}).status_code == status


def test_over_http_an_empty_result_names_a_cause_in_a_header(people, http, monkeypatch):
    monkeypatch.setattr(database, "CAUSE_SECONDS", 60)
    body = {"query": "MATCH (p {city: 'Łó\\ndź'})\nRETURN p"}
    reply = http.reader.post("/cypher", json=body)
    assert reply.json() == []
    assert "p.city = 'Łó\\ndź'" in unquote(reply.headers["Empty-Because"])
    assert "Empty-Because" not in http.reader.post("/cypher?why=false", json=body).headers
