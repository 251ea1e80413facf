import numpy as np
import pytest

from beliefgraph.errors import InputError
from beliefgraph.reasoning.belief.learning.fitting import Cases, Learner, Outcome
from tests.reasoning.belief.enumeration import dense_network


def past(count=2000):
    """Fiction: a delay follows 80% of strikes, and 30% of the other weeks."""
    rng = np.random.default_rng(1)
    strikes = rng.random(count) < 0.5
    delays = rng.random(count) < np.where(strikes, 0.8, 0.3)
    return [{"strike": bool(s), "delay": bool(d)} for s, d in zip(strikes, delays, strict=True)]


def test_the_slopes_of_the_loss_match_finite_differences():
    rng = np.random.default_rng(2)
    learner = Learner(dense_network(rng, 6, 0.6, ("fuse", "all", "any")), [4, 5])
    values = np.where(rng.random((1, 9)) < 0.2, np.nan, rng.random((1, 9)))
    outcomes = [Outcome(4, values), Outcome(5, rng.random((2, 9)) / 2)]
    cases, counts = Cases(np.arange(4), rng.exponential(1, (2, 4, 9)), outcomes), rng.random(9)
    loss, slopes = learner.loss(cases, counts, learner.weights)
    for place, weight in np.ndenumerate(learner.weights):
        moved = learner.weights.copy()
        moved[place] += np.sign(weight) * 1e-7
        difference = (learner.loss(cases, counts, moved)[0] - loss) / 1e-7
        assert slopes[int(weight < 0)][place] == pytest.approx(difference, abs=1e-5)


def test_fitting_finds_the_rates_and_can_be_undone(harbour, http):
    body = {"cases": past(), "apply": True}
    assert http.reader.post("/networks/harbour/fit", json=body).status_code == 403
    found = http.writer.post("/networks/harbour/fit", json=body).json()
    (link,) = harbour.show_network("harbour").links
    assert [link.if_true, link.if_false] == pytest.approx([0.6, -0.4], abs=0.06)
    assert (found["training"]["cases"], found["held_back"]["cases"]) == (1500, 500)
    assert found["held_back"]["after"] == pytest.approx(0.185, abs=0.02)
    assert found["held_back"]["before"] > found["held_back"]["after"]
    harbour.undo(found["change"])
    assert harbour.show_network("harbour").links[0].if_true == 0.8


def test_a_table_as_people_type_it_gives_the_same_fit(harbour, cli, tmp_path):
    file = tmp_path / "past.csv"
    rows = [
        f"{n};{'Yes' if c['strike'] else 'no'};{c['delay']:d},0" for n, c in enumerate(past(40))
    ]
    file.write_text("\r\n".join(["Past weeks", "", "Week; Strike;DELAY", *rows, "41;yes;?"]))
    found = cli("fit", "harbour", file, "--json").json
    assert found["links"] == harbour.inquiry.fit("harbour", past(40)).model_dump()["links"]
    assert found["ignored"] == ["Week"]
    assert "held back" in cli("fit", "harbour", file).out


def test_stated_masses_are_met(harbour):
    cases = [{"strike.belief": b, "delay.belief": 0.3 * b} for b in np.linspace(0.5, 1, 400)]
    assert harbour.inquiry.fit("harbour", cases).links[0].if_true == pytest.approx(0.3, abs=2e-3)


@pytest.mark.parametrize(
    ("cases", "message"),
    [
        ([{"strike": "maybe", "delay": 1}], 'case 1: strike is "maybe"'),
        ([{"strke": 1}], 'Did you mean "strike"'),
        ([{"delay": 1}], "an indicator of it"),
        ([{"strike": 1, "delay": 1}], "at least 4 cases"),
    ],
)
def test_bad_cases_are_refused(harbour, cases, message):
    with pytest.raises(InputError, match=message):
        harbour.inquiry.fit("harbour", cases)
