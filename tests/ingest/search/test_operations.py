import pytest

TEXTS = {
    "path": r"The tool wrote C:\Temp\run.exe and called 203.0.113.9/gate (twice).",
    "cranes": "Crane operators walked out at dawn.",
    "dawn": "At dawn the operators of the ferry walked in.",
}


@pytest.fixture
def stored(harbour):
    harbour.ingest(
        [
            {"id": id, "hypothesis": "strike", "belief": 0.1, "text": text}
            for id, text in TEXTS.items()
        ],
        "harbour",
    )
    return harbour


def ids(found):
    return [evidence.id for evidence in found]


def test_words_and_phrases_are_found_whatever_else_is_typed(stored):
    assert ids(stored.search("203.0.113.9/gate (twice")) == ["path"]
    assert ids(stored.search(r"C:\Temp\run.exe")) == ["path"]
    assert ids(stored.search('"operators walked"')) == ["cranes"]
    assert ids(stored.search("CRANES AND NOT walking"))[0] == "cranes"
    for typed in [
        *'+-&|!(){}[]^"~*?:\\/ ',
        "",
        "AND",
        "the",
        "\ud800",
        "zz " * 5000,
        "z" * 50_000,
        "z-" * 3000,
    ]:
        assert stored.search(typed) == []


def test_meaning_finds_other_words_and_not_what_is_retracted(stored):
    assert ids(stored.search("malware contacted a server", semantic=True))[0] == "path"
    stored.retract("path")
    assert "path" not in ids(
        stored.search("malware contacted a server", semantic=True) + stored.search("gate")
    )


def test_an_export_carries_the_strictest_marking(stored):
    stored.ingest(
        {"hypothesis": "strike", "belief": 0.2, "text": "TLP:AMBER A source saw pickets."},
        "harbour",
    )
    objects = stored.export_stix("harbour")["objects"]
    [amber] = [o["id"] for o in objects if o.get("name") == "TLP:AMBER"]
    assert all(amber in o["object_marking_refs"] for o in objects if o["type"] == "opinion")
