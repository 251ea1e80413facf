import pytest

from beliefgraph.errors import ConflictError, InputError
from beliefgraph.formats.structured import dump_yaml


@pytest.fixture
def port(harbour):
    harbour.set_hypothesis("harbour", "storm", statement="A storm is coming.")
    harbour.set_hypothesis("harbour", "prices", statement="Prices will rise.")
    harbour.set_link("harbour", "storm", "delay", 0.8)
    harbour.set_link("harbour", "delay", "prices", 0.5)
    records = [{"hypothesis": "strike", "belief": 0.9}, {"hypothesis": "storm", "belief": 0.5}]
    harbour.ingest(records, "harbour")
    return harbour


def test_an_override_is_shown_then_stored_then_undone(port, cli, tmp_path):
    file = tmp_path / "harbour.yaml"
    file.write_text(dump_yaml(port.export_network("harbour").document()))
    before = port.assess("harbour")["delay"].belief
    command = ["override", "harbour", "delay", "--belief", 0.4, "--disbelief", 0.1]
    shown = cli(*command, "--json").json
    assert [shown["belief"], shown["disbelief"]] == pytest.approx([0.4, 0.1], abs=1e-3)
    assert {"from", "to", "if_true", "if_false"} <= shown["links"][0].keys()
    assert port.assess("harbour")["delay"].belief == before

    stored = cli(*command, "--apply", "--reason", "The agent rang.", "--json").json
    after = port.assess("harbour")
    assert stored["links"] == shown["links"]
    assert after["delay"].belief == pytest.approx(shown["belief"])
    assert [(o["id"], o["belief"]) for o in shown["others"]] == [
        ("prices", pytest.approx(after["prices"].belief))
    ]
    version = port.show_network("harbour").history[0]
    assert (version.author, version.reason) == ("tester", "The agent rang.")
    with pytest.raises(ConflictError, match="would undo"):
        port.load_network(file)

    cli("undo", stored["change"])
    assert port.assess("harbour")["delay"].belief == pytest.approx(before)


def test_overrides_are_undone_latest_first(port):
    first, second = (
        port.inquiry.override("harbour", "delay", b, 0, apply=True) for b in (0.5, 0.3)
    )
    with pytest.raises(ConflictError, match="has been changed since"):
        port.undo(first.change)
    port.undo(second.change)
    port.undo(first.change)
    assert {link.if_true for link in port.show_network("harbour").links} == {0.8, 0.5}


def test_a_locked_link_stays_and_is_named_when_it_stands_in_the_way(port, cli):
    cli("link", "lock", "harbour", "strike", "delay")
    port.set_link("harbour", "strike", "delay", 0.7)
    assert port.export_network("harbour").document()["links"][0]["locked"]
    met = port.inquiry.override("harbour", "delay", 0.7, 0)
    assert met.reached
    assert [link.source for link in met.links] == ["storm"]
    missed = port.inquiry.override("harbour", "delay", 0.9, 0)
    assert (missed.reached, missed.belief) == (False, pytest.approx(1 - 0.37 * 0.5))
    assert "Locked links hold it back: strike -> delay" in missed.why[0]
    assert "storm -> delay at full weight" in missed.why[1]


def test_a_target_out_of_reach_is_stored_only_on_request(port, cli):
    command = ["override", "harbour", "delay", "--belief", 0.99, "--apply", "--json"]
    assert not cli(*command, code=1).json["applied"]
    cli(*command, "--nearest")
    assert port.assess("harbour")["delay"].belief == pytest.approx(0.95)


def test_other_obstacles_are_named(port):
    assert "No link leads" in port.inquiry.override("harbour", "strike", 0.2, 0).why[0]
    port.ingest({"hypothesis": "delay", "belief": 0.6}, "harbour")
    assert "take none away" in port.inquiry.override("harbour", "delay", 0.1, 0).why[0]
    with pytest.raises(InputError, match="add to more than 1"):
        port.inquiry.override("harbour", "delay", 0.7, 0.5)


def test_a_reader_may_look_but_not_apply(port, http):
    address, body = "/networks/harbour/hypotheses/delay/override", {"belief": 0.5, "disbelief": 0}
    assert http.reader.post(address, json=body).json()["reached"]
    assert http.reader.post(address, json=body | {"apply": True}).status_code == 403
    assert http.writer.put("/networks/harbour/links/lock?from=storm&to=delay").is_success
    assert len(http.writer.post(address, json=body | {"apply": True}).json()["links"]) == 1
    assert port.history("harbour")[0].author == "a writer"
