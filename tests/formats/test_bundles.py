import pytest

from beliefgraph.formats.stix import TLP_1, TLP_2
from tests.ingest.inputs.reading import read, refusal

TIME = "2024-03-04T00:00:00.000Z"


def sdo(id, **properties):
    return {"type": id.split("--")[0], "id": id, "created": TIME, "modified": TIME, **properties}


BACKGROUND = [
    sdo("identity--a", name="Port CERT"),
    sdo("identity--b", name="Bank CERT"),
    sdo("threat-actor--1", name="Grey Heron"),
    sdo("campaign--1", name="Low Tide", object_marking_refs=[TLP_1["TLP:GREEN"]]),
]
LINK = sdo(
    "relationship--1",
    relationship_type="attributed-to",
    source_ref="campaign--1",
    target_ref="threat-actor--1",
    created_by_ref="identity--a",
    confidence=80,
)
CLAIM = "Low Tide is attributed to Grey Heron."


def bundle(*objects):
    return {"type": "bundle", "id": "bundle--1", "objects": [*BACKGROUND, *objects]}


def stated(tmp_path, *objects, **options):
    return read(tmp_path / "a.json", bundle(*objects), **options)


def test_author_confidence_and_markings_are_kept(tmp_path):
    (record,) = stated(tmp_path, LINK)
    assert (record.text, record.source, record.certainty) == (CLAIM, "Port CERT", 0.9)
    assert (record.time.year, record.properties["tlp"]) == (2024, "TLP:GREEN")
    assert record.properties["confidence"] == 80


def test_each_author_keeps_their_own_view_of_one_object(tmp_path):
    records = stated(tmp_path, LINK, LINK | {"created_by_ref": "identity--b", "confidence": 0})
    assert [(r.id, r.certainty) for r in records] == [
        ("relationship--1@Port CERT", 0.9),
        ("relationship--1@Bank CERT", 0.5),
    ]


@pytest.mark.parametrize(
    ("opinion", "text", "certainty"),
    [
        ("strongly-agree", CLAIM, 0.9),
        ("neutral", f"It is not known whether {CLAIM}", None),
        ("disagree", f"It is not true that {CLAIM}", 0.7),
    ],
)
def test_an_opinion_is_its_authors_own_record(tmp_path, opinion, text, certainty):
    view = sdo(
        "opinion--1", opinion=opinion, object_refs=[LINK["id"]], created_by_ref="identity--b"
    )
    first, second = stated(tmp_path, LINK, view)
    assert (first.certainty, second.source, second.properties["tlp"]) == (
        0.9,
        "Bank CERT",
        "TLP:GREEN",
    )
    assert (second.text, second.certainty) == (text, certainty)


def test_the_last_version_counts_and_a_revoked_one_does_not(tmp_path):
    later = LINK | {"modified": "2024-03-04T00:00:00.5Z", "confidence": 30}
    assert [record.certainty for record in stated(tmp_path, later, LINK)] == [0.65]
    skipped = []
    assert stated(tmp_path, LINK, later | {"revoked": True}, skipped=skipped) == []
    assert "relationship--1: is revoked" in skipped[0]


def test_a_marking_on_a_part_counts_for_the_whole(tmp_path):
    terms = sdo("marking-definition--1", definition={"statement": "Members only"})
    parts = [{"marking_ref": TLP_2["TLP:AMBER+STRICT"], "selectors": ["confidence"]}]
    link = LINK | {"granular_markings": parts, "object_marking_refs": [terms["id"]]}
    (record,) = stated(tmp_path, terms, link)
    assert record.properties["tlp"] == "TLP:AMBER+STRICT"
    assert record.properties["markings"] == ["Members only", "TLP:AMBER+STRICT", "TLP:GREEN"]


def test_objects_without_an_author_are_one_voice(tmp_path):
    notes = [sdo(f"note--{n}", content=f"Ship {n} sailed.") for n in (1, 2)]
    assert [r.origin for r in stated(tmp_path, *notes)] == ["unnamed STIX author"] * 2
    named = read(tmp_path / "a.json", source="Feed")
    assert {(record.source, record.origin) for record in named} == {("Feed", None)}


def test_a_bare_name_is_no_evidence(tmp_path):
    skipped = []
    (record,) = stated(tmp_path, sdo("tool--1", name="Hook", aliases=["Gaff"]), skipped=skipped)
    assert record.text == "Hook is also known as Gaff."
    assert skipped[0].endswith("state nothing by themselves: 1 threat-actor, 1 campaign.")


def test_an_envelope_and_a_list_read_as_the_bundle_does(tmp_path):
    objects = bundle(LINK)["objects"]
    forms = (bundle(LINK), {"more": False, "objects": objects}, objects)
    assert len({tuple(r.digest for r in read(tmp_path / "a.json", form)) for form in forms}) == 1


def test_each_bad_object_is_named(tmp_path):
    bad = [3, LINK | {"confidence": 120}, sdo("sighting--1"), sdo("note--1", content=["x"])]
    assert refusal(tmp_path / "a.json", bundle(*bad)).split("\n") == [
        "a.json, object 5: is not a STIX object with a type and an id.",
        "a.json, relationship--1: confidence 120 is not a number from 0 to 100.",
        "a.json, sighting--1: a property is missing or has the wrong type.",
        "a.json, note--1: a property is missing or has the wrong type.",
    ]
