"""Each answer is set against really making the change in the store. The case is fiction."""

import pytest

from beliefgraph.errors import InputError, NotFoundError

NETWORK = {
    "name": "port",
    "hypotheses": [
        {"id": id, "statement": f"There is {id}."}
        for id in ("strike", "storm", "queue", "customs", "delay")
    ],
    "links": [
        {"from": "strike", "to": "queue", "if_true": 0.9, "if_false": -0.1},
        {"from": "strike", "to": "delay", "weight": 0.5},
        {"from": "queue", "to": "delay", "weight": 0.7},
        {"from": "storm", "to": "delay", "weight": 0.9},
        {"from": "customs", "to": "delay", "weight": 0.1},
    ],
}
RECORDS = [
    dict(zip(("id", "hypothesis", "belief", "disbelief", "source", "origin"), row, strict=True))
    | {"time": f"2024-03-0{day}", "text": f"Item {row[0]}."}
    for day, row in enumerate(
        [
            ("a", "strike", 0.6, 0, "wire", "union"),
            ("b", "strike", 0.5, 0, "paper", "union"),
            ("c", "strike", 0.7, 0, "wire", "agent"),
            ("d", "strike", 0, 0.4, "ministry", "minister"),
            ("e", "queue", 0.3, 0.1, "paper", "agent"),
        ],
        1,
    )
]


@pytest.fixture
def port(graph):
    graph.load_network(NETWORK)
    graph.ingest(RECORDS, "port")
    return graph


def numbers(assessment):
    return [n for h in assessment.hypotheses for n in (h.belief, h.disbelief)]


def belief(graph):
    return graph.assess("port")["delay"].belief


def test_what_if_stores_nothing_and_matches_the_real_change(port):
    before = numbers(port.assess("port"))
    added = [
        {"id": "new", "hypothesis": "storm", "belief": 0.8, "source": "paper"},
        {"id": "copy", "hypothesis": "strike", "belief": 0.55, "origin": "union"},
        {"id": "d", "hypothesis": "customs", "disbelief": 0.2},
    ]
    supposed = port.inquiry.what_if("port", added, remove="a", rate={"paper": "D"})
    assert numbers(port.assess("port")) == before
    port.ingest(added, "port", replace=True)
    port.retract("a")
    port.rate_source("paper", "D")
    assert numbers(supposed) == pytest.approx(numbers(port.assess("port")))
    assert {shift.id for shift in supposed.changed} == {h["id"] for h in NETWORK["hypotheses"]}


def test_what_if_names_what_it_cannot_find(port):
    with pytest.raises(NotFoundError) as refused:
        port.inquiry.what_if("port", remove="zz", without_origins="nobody", rate={"wier": 0.5})
    assert len(refused.value.problems) == 3
    assert 'Did you mean "wire"' in str(refused.value)
    with pytest.raises(InputError, match='Did you mean "storm"'):
        port.inquiry.what_if("port", {"hypothesis": "strom", "belief": 0.5})


def test_sensitivity_matches_rating_sources_losing_origins_and_moving_links(port):
    port.rate_source("paper", 0.5)
    found = port.inquiry.sensitivity("port", "delay")
    assert len(found.origins) == len(found.sources) == 3
    for each in found.origins:
        without = port.inquiry.what_if("port", without_origins=each.origin).hypotheses[-1]
        assert found.belief - each.effect == pytest.approx(without.belief)
    for each in found.sources:
        ends = [port.inquiry.what_if("port", rate={each.source: r}).hypotheses[-1] for r in (0, 1)]
        assert found.belief - each.effect == pytest.approx(ends[0].belief)
        assert each.belief_if_trusted == pytest.approx(ends[1].belief)
    link = found.links[0]
    assert (link.source, link.target) == ("queue", "delay")
    port.set_link("port", "queue", "delay", 0.9)
    assert link.belief_range[1] == pytest.approx(belief(port))


def test_the_flipping_origins_do_flip_the_verdict(port):
    found = port.inquiry.flip("port", "delay")
    assert (found.now.verdict, found.origins, found.proven) == ("supported", ["agent"], True)
    port.retract(["c", "e"])
    assert port.assess("port")["delay"].verdict == found.without.verdict == "unknown"


def test_the_unknown_indicator_with_a_strong_link_is_worth_most(port):
    gaps = {gap.id: gap for gap in port.inquiry.find_out_next("port", "delay").indicators}
    assert gaps["storm"].worth > 5 * gaps["customs"].worth
    port.ingest({"hypothesis": "storm", "belief": 0.9}, "port")
    assert gaps["storm"].if_true.belief == pytest.approx(belief(port))


def test_metrics_and_dissent(port):
    found = {h.id: h for h in port.inquiry.metrics("port", "2024-03-11").hypotheses}
    delay = found["delay"]
    assert (delay.coverage, delay.staleness, found["strike"].staleness) == (1 / 3, 6, 7)
    assert (found["storm"].staleness, found["storm"].relies_on) == (None, None)
    without = port.inquiry.what_if("port", without_sources="wire").hypotheses[-1].belief
    assert (delay.relies_on, delay.reliance) == ("wire", pytest.approx(1 - without / belief(port)))
    assert found["strike"].conflict == pytest.approx(0.88 * 0.4)

    (source,) = port.inquiry.dissent("port").sources
    (dispute,) = source.disputes
    assert (source.source, dispute.hypothesis, dispute.text) == ("ministry", "strike", "Item d.")
    assert dispute.rest.belief == pytest.approx(0.88)


def test_every_question_has_an_answer_with_no_evidence(harbour):
    ask = harbour.inquiry
    assert ask.sensitivity("harbour", "strike").links == []
    assert ask.sensitivity("harbour", "delay").links[0].belief_range == (0, 0)
    assert ask.flip("harbour", "delay").origins == []
    assert ask.find_out_next("harbour", "delay").indicators[0].if_true.belief == pytest.approx(0.72)
    assert ask.metrics("harbour").ignorance == 1
    assert ask.dissent("harbour").sources == []
    assert "other way" in ask.paths("harbour", "strike", "delay").summary


@pytest.mark.parametrize("question", ["sensitivity", "flip", "next", "paths", "metrics", "dissent"])
def test_the_command_and_the_route_agree(port, cli, http, question):
    whole = question in ("metrics", "dissent")
    arguments = [question, "port", *([] if whole else ["delay"])]
    arguments += [] if question == "paths" else ["--as-of", "2024-04-01"]
    address = f"/networks/port/{'' if whole else 'hypotheses/delay/'}{question}?as_of=2024-04-01"
    assert cli(*arguments, "--json").json == http.reader.get(address).json()
    assert "strike" in cli(*arguments).out or question == "flip"


def test_what_if_by_command_and_by_a_reader(port, cli, http):
    told = cli("what-if", "port", "--believe", "storm=0.9", "--rate", "wire=E", "--json").json
    body = {"add": [{"hypothesis": "storm", "belief": 0.9}], "rate": {"wire": 0.1}}
    assert (
        http.reader.post("/networks/port/what-if", json=body).json()["changed"] == told["changed"]
    )
    assert http.reader.post("/networks/port/what-if", json={"add": ["a.csv"]}).status_code == 422
