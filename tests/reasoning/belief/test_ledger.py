"""What is stored, after any run of changes, is what the definition gives."""

import math
import random
import time
from datetime import UTC, datetime, timedelta

import pytest

NOW = datetime.now(UTC)


def numbers(hypothesis):
    return pytest.approx((hypothesis.belief, hypothesis.disbelief, hypothesis.unknown), abs=1e-6)


def load(graph, *ids, links=(), **fields):
    hypotheses = [{"id": id, "statement": f"{id}.", **fields} for id in ids]
    graph.load_network({"name": "n", "hypotheses": hypotheses, "links": list(links)})


def item(origin, belief, disbelief=0, on="h", **fields):
    return {"hypothesis": on, "origin": origin, "belief": belief, "disbelief": disbelief} | fields


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        ([(1, 0.6, 0.1), (2, 0.5, 0.2)], (0.759036, 0.132530, 0.108434)),
        ([(1, 0.6, 0)] * 10, (0.6, 0, 0.4)),
        ([(1, 0.6, 0), (1, 0.3, 0), (1, 0, 0.4), (2, 0.5, 0)], (0.705882, 0.117647, 0.176471)),
    ],
)
def test_origins_fuse_as_defined_one_record_at_a_time(graph, items, expected):
    load(graph, "h")
    for number, each in enumerate(items):
        graph.ingest(item(*each, id=f"e{number}"), "n")
    assert expected == numbers(graph.assess("n")["h"])


def test_a_shared_indicator_counts_once_and_plain_cypher_sees_it(graph):
    pairs = ["sa", "sb", "at", "bt"]
    load(
        graph,
        *"sabt",
        links=[{"from": a, "to": b, "if_true": 0.8, "if_false": -0.8} for a, b in pairs],
    )
    graph.ingest(item(1, 0.6, 0.1, on="s"), "n")
    [row] = graph.cypher(
        "MATCH (h:Hypothesis {id: 't'}) RETURN [h.belief, h.disbelief, h.unknown] AS m"
    )
    assert row["m"] == pytest.approx([0.522240, 0.087040, 0.390720], abs=1e-6)
    assert "Rests on a single origin: 1." in graph.assess("n")["t"].notes


def test_heavy_conflict_is_contested_and_said_to_be_further_up(graph):
    load(graph, "h", "up", links=[{"from": "h", "to": "up"}])
    graph.ingest([item(n, *((0.9, 0) if n < 600 else (0, 0.9))) for n in range(1100)], "n")
    assessed = graph.assess("n")
    assert (assessed["h"].verdict, assessed["h"].belief) == ("contested", pytest.approx(1))
    assert assessed["h"].weight_against == pytest.approx(500 * math.log(10))
    assert "Rests on a contested hypothesis: h." in assessed["up"].notes


def brute_force(records, ratings, at, half_life):
    largest = {}
    for record in records:
        if record["time"] <= at:
            b, d = (
                record[side] * ratings.get(record["source"], 1) for side in ("belief", "disbelief")
            )
            kept = 0.5 ** ((at - record["time"]) / half_life) if half_life else 1
            weights = [kept * math.log(1 + side / (1 - b - d)) for side in (b, d)]
            origin = record["origin"] or record["id"]
            largest[origin] = list(map(max, weights, largest.get(origin, (0, 0))))
    return pytest.approx([sum(w[side] for w in largest.values()) for side in (0, 1)], abs=1e-6)


@pytest.mark.parametrize("half_life", [None, timedelta(days=10)])
def test_any_run_of_changes_matches_brute_force(graph, half_life):
    chance = random.Random(7)
    load(graph, "a", "b", "c", links=[{"from": "a", "to": "c"}], half_life=half_life and "10d")
    live, retracted, ratings = {}, {}, {}

    def record(id):
        belief = chance.choice([0, round(chance.random() * 0.9, 3)])
        return item(
            chance.choice([None, "x", "y", "e1", "e2"]),
            belief,
            chance.choice([0, round(chance.random() * (0.95 - belief), 3)]),
            on=chance.choice("ab"),
            id=id,
            source=chance.choice([None, "s", "t"]),
            time=NOW - timedelta(days=chance.randint(-5, 40), hours=12),
        )

    for _ in range(60):
        action = chance.random()
        if action < 0.65 or not live:
            batch = {
                id: record(id)
                for id in (f"e{chance.randrange(60)}" for _ in range(chance.randint(1, 3)))
            }
            graph.ingest(list(batch.values()), "n", replace=True)
            live |= batch
            retracted = {id: each for id, each in retracted.items() if id not in batch}
        elif action < 0.8:
            id = chance.choice(sorted(live))
            graph.retract(id)
            retracted[id] = live.pop(id)
        elif action < 0.88 and retracted:
            id = chance.choice(sorted(retracted))
            graph.reinstate(id)
            live[id] = retracted.pop(id)
        else:
            source = chance.choice("st")
            ratings[source] = graph.rate_source(
                source, chance.choice(["A", "d", 0.5, 0])
            ).reliability
        for as_of in (None, NOW - timedelta(days=20)):
            assessed = graph.assess("n", as_of)
            for id in "ab":
                on_it = [each for each in live.values() if each["hypothesis"] == id]
                found = [assessed[id].weight_for, assessed[id].weight_against]
                assert found == brute_force(on_it, ratings, assessed.as_of, half_life)
        assert graph.check().differences == []


def test_evidence_dated_ahead_counts_once_its_time_has_come(graph):
    load(graph, "h")
    graph.ingest(item("later", 0.9, time=NOW + timedelta(days=400)), "n")
    graph.ingest(item("soon", 0.6, time=(soon := datetime.now(UTC) + timedelta(seconds=1))), "n")
    assert graph.assess("n", soon - timedelta(seconds=0.5))["h"].belief == 0
    time.sleep(1)
    assert graph.assess("n")["h"].belief == pytest.approx(0.6)
    graph.ingest(item("now", 0.5), "n")
    assert graph.cypher("MATCH (h:Hypothesis) RETURN h.belief AS b") == [{"b": pytest.approx(0.8)}]
    assert graph.check().ok


def test_an_effect_is_the_belief_less_that_without_the_origin(graph):
    load(graph, "h", "up", links=[{"from": "h", "to": "up"}])
    records = [
        item("wire", 0.6, id="w1", text="They walked out."),
        item("wire", 0.4, on="up", id="w2"),
        item("port", 0, 0.5, id="p"),
        item("blog", 0.1, id="b"),
    ]
    graph.ingest(records, "n")
    explained = graph.explain("n", "up")
    sizes = [abs(origin.effect) for origin in explained.origins]
    assert sizes == sorted(sizes, reverse=True)
    assert explained.origins[0].evidence[0].text == "They walked out."
    for origin in explained.origins:
        ids = [quotation.id for quotation in origin.evidence]
        graph.retract(ids)
        assert origin.effect == pytest.approx(explained.belief - graph.assess("n")["up"].belief)
        graph.reinstate(ids)
    assert explained.links[0].effect == pytest.approx(explained.belief - 0.4)


@pytest.mark.parametrize(
    "damage",
    [
        "MATCH (h:Hypothesis {id: 'up'}) SET h.belief = 0.99",
        "MATCH (h:Hypothesis {id: 'h'}) SET h.own_for = 'much', h.verdict = null,"
        " h.weight_for = [1]",
        "MATCH (e:Evidence {id: 'a'}) DETACH DELETE e",
        "MATCH (:Evidence {id: 'b'})-[b:BEARS_ON]->() SET b.belief = 0.9",
        "MATCH (e:Evidence {id: 'b'}) SET e.origin = 'other'",
        "MATCH (s:Source) SET s.reliability = 0.5",
        "MATCH ()-[l:INDICATES]->() SET l.if_true = 0.1",
        "MATCH (h:Hypothesis {id: 'h'}) CREATE (:Evidence {id: 'c'})-[:BEARS_ON {belief:"
        " 0.3}]->(h)",
        "MATCH ()-[b:BEARS_ON]->() REMOVE b.voice",
    ],
)
def test_check_finds_and_repairs_what_a_users_cypher_left(graph, damage):
    load(graph, "h", "up", links=[{"from": "h", "to": "up"}])
    graph.ingest([item("x", 0.6, id="a", source="s"), item("x", 0.3, id="b")], "n")
    assert graph.check().ok
    graph.cypher(damage, write=True)
    assert not graph.check().ok
    assert graph.check(repair=True).repaired
    graph.ingest(item("x", 0.7), "n")
    assert graph.check().differences == []


def test_check_names_numbers_that_are_no_evidence(graph):
    load(graph, "h")
    graph.ingest(item("x", 0.6, id="a"), "n")
    graph.cypher("MATCH ()-[b:BEARS_ON]->() SET b.belief = 'high'", write=True)
    result = graph.check(repair=True)
    assert not result.ok
    assert 'Evidence "a"' in result.faults[0]
    assert graph.assess("n")["h"].belief == 0
