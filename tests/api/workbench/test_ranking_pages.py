import numpy as np
from playwright.sync_api import expect

from beliefgraph.api.signals import Effort
from beliefgraph.reasoning.cases.files import read_cases
from beliefgraph.reasoning.cases.saving import save_cases

PORTS = [
    {"port": "Averly", "cost": 100, "days": 9, "closure": "strike"},
    {"port": "<b>Brandt</b>", "cost": 180, "days": 2, "closure": "delay"},
    {"port": "Corvane", "cost": None, "days": 12, "closure": None},
    {"port": "Dunmere", "cost": 300, "days": 10, "closure": "strike"},
]


def test_a_ranking_is_asked_for_questioned_and_taught(visit, harbour):
    save_cases(harbour.db, "ports", read_cases(PORTS), "a test")
    page = visit("/decide/ranking")
    question = page.get_by_label("What you want")
    question.fill("csot low")
    question.press("Enter")
    expect(page.get_by_role("region", name="Question")).to_contain_text('Did you mean "cost"?')
    question.fill("cost low weight 2, days low, belief(closure) low")
    page.get_by_role("button", name="Rank", exact=True).click()
    order = page.get_by_role("region", name="Order")
    expect(order).to_contain_text("Averly is first of 4")
    page.wait_for_function("window.did_handshake")

    page.get_by_role("button", name="Seek").click()
    expect(page.get_by_role("region", name="What must change")).to_contain_text("would be first if")
    page.get_by_role("button", name="Find the front").click()
    expect(page.get_by_role("region", name="Pareto front")).to_contain_text("3 of the 4 options")
    page.get_by_label("Hypothesis").click()
    page.get_by_role("option", name="harbour/delay").click()
    page.get_by_role("button", name="Suppose").click()
    expect(page.get_by_role("region", name="What if")).to_contain_text("would")
    page.get_by_role("button", name="Move <b>Brandt</b> up").click()
    page.get_by_role("button", name="Learn this order").click()
    expect(order).to_contain_text("<b>Brandt</b> is first of 4")
    harbour.ingest({"hypothesis": "strike", "belief": 0.9}, "harbour")
    expect(order).to_contain_text("Belief in harbour/strike has gone from 0.00 to 0.90.")

    reader = visit("/decide/ranking", role="reader", dark=True)
    reader.get_by_label("What you want").fill("days high")
    reader.get_by_role("button", name="Rank", exact=True).click()
    expect(reader.get_by_role("region", name="Order")).to_contain_text("Corvane is first")
    assert len(harbour.ranking.list()) == 1


def test_dropped_series_are_classified(visit, graph, tmp_path):
    rows = np.random.default_rng(0).normal(size=(12, 16)) * np.tile([1, 20], 6)[:, None]
    series = [
        {"values": row, "label": ["calm", "rough"][n % 2]} for n, row in enumerate(rows.tolist())
    ]
    graph.signals.learn(series, "sea", effort=Effort(4, 20, 1))
    np.savetxt(tmp_path / "today.csv", rows[1::2], delimiter=",")
    page = visit("/decide/signals")
    page.get_by_role("link", name="sea", exact=True).click()
    expect(page.get_by_role("region", name="Features")).to_be_visible()
    page.wait_for_function("window.did_handshake")
    page.locator("input[type=file]").set_input_files(tmp_path / "today.csv")
    expect(page.get_by_role("region", name="Classify")).to_contain_text('6 series: 6 "rough"')
