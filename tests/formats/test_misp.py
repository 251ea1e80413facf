import pytest

from tests.ingest.inputs.reading import read, refusal


def tags(*names):
    return [{"name": name} for name in names]


INFO = "Grey Heron attacks the port"
EVENT = {
    "uuid": "e1",
    "info": INFO,
    "date": "2024-03-04",
    "Orgc": {"name": "Port CERT"},
    "Org": {"name": "Hub"},
    "Tag": tags("tlp:green", 'admiralty-scale:information-credibility="2"'),
    "Attribute": [
        {
            "uuid": "a1",
            "type": "text",
            "value": "Cranes were locked.",
            "Tag": tags('osint:certainty="93"'),
        },
        {"uuid": "a2", "type": "text", "value": "Withdrawn.", "deleted": True},
        {
            "uuid": "a3",
            "type": "domain",
            "value": "heron.invalid",
            "Tag": tags("tlp:red"),
            "Sighting": [
                {"type": "1", "Organisation": {"name": "Bank"}, "date_sighting": "1711377000"}
            ],
        },
    ],
    "EventReport": [{"uuid": "r1", "name": "Timeline", "content": "It began at dawn."}],
    "Opinion": [
        {"uuid": "o1", "opinion": "20", "comment": "Wrong tools.", "Orgc": {"name": "Lab"}}
    ],
}


@pytest.mark.parametrize(
    "form", [EVENT, {"Event": EVENT}, [{"Event": EVENT}], {"response": [{"Event": EVENT}]}]
)
def test_each_voice_in_an_event_is_its_own_record(tmp_path, form):
    records = read(tmp_path / "a.json", form)
    assert [(r.source, r.text, r.certainty, r.properties["tlp"]) for r in records] == [
        ("Port CERT", f"{INFO}.", 0.7, "TLP:RED"),
        ("Lab", f"It is not true that {INFO}.\n\nWrong tools.", 0.8, "TLP:GREEN"),
        ("Port CERT", "Cranes were locked.", 0.93, "TLP:GREEN"),
        ("Bank", "heron.invalid is a false positive.", None, "TLP:RED"),
        ("Port CERT", "It began at dawn.", 0.7, "TLP:GREEN"),
    ]
    assert records[0].properties["indicators"] == ["domain: heron.invalid"]
    assert [record.time.day for record in records] == [4, 4, 4, 25, 4]
    assert len({record.id for record in records}) == 5


def test_a_malformed_event_is_named(tmp_path):
    problem = refusal(tmp_path / "a.json", {"Event": EVENT | {"Attribute": ["x"]}})
    assert problem == "a.json, event e1: a property is missing or has the wrong type."
