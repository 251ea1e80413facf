"""The page of action rules, on a fictional clinic."""

from itertools import product

from playwright.sync_api import expect

from beliefgraph.reasoning.cases.files import read_cases
from beliefgraph.reasoning.cases.models import list_models
from beliefgraph.reasoning.cases.saving import save_cases


def choose(page, field, option):
    page.get_by_role("combobox", name=field, exact=True).click()
    page.get_by_role("option", name=option, exact=True).click()
    page.keyboard.press("Escape")


def test_rules_are_found_stored_and_turned_into_advice(visit, graph):
    rows = [
        {"age": age, "drug": drug, "result": "ill" if drug == "A" else "well"}
        for age, drug, _ in product(["young", "old"], ["A", "<b>B</b>"], range(30))
    ]
    save_cases(graph.db, "clinic", read_cases(rows), "a test")
    page = visit("/learn/actions")
    page.get_by_role("button", name="Find rules").click()
    expect(page.get_by_role("alert").filter(has_text='Choose "From"')).to_be_visible()
    for field, option in {"From": "ill", "To": "well", "Stable": "age", "Flexible": "drug"}.items():
        choose(page, field, option)
    page.get_by_label("Model name").fill("cures")
    page.get_by_role("button", name="Store rules").click()
    rules = page.get_by_role("region", name="Rules")
    expect(rules).to_contain_text("drug: A → <b>B</b>")
    expect(rules).to_contain_text("not proven causes")
    assert [(each.name, each.size) for each in list_models(graph.db)] == [("cures", 1)]
    page.get_by_label("Row of a case").fill("0")
    page.get_by_role("button", name="Advise").click()
    expect(page.get_by_role("region", name="Advice for row 0")).to_contain_text(
        "drug: A → <b>B</b>"
    )
