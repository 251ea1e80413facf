from datetime import UTC, datetime

import pytest
import stix2

from beliefgraph.formats.stix import BELIEF_EXTENSION, TLP_2, Judgement, assessment_bundle
from tests.ingest.inputs.reading import read

TIME = datetime(2024, 3, 4, tzinfo=UTC)
HYPOTHESES = [
    Judgement("strike", "The dockers are on strike.", 0.8, 0.05, 0.15, "very likely"),
    Judgement("fire", "The depot is on fire.", 0.1, 0.6, 0.3, "unlikely"),
    Judgement("fog", "Fog has closed the port.", 0.0, 0.0, 1.0, "unknown"),
]


def of_type(bundle, *kinds):
    return [found for found in bundle["objects"] if found["type"] in kinds]


@pytest.mark.parametrize("hypotheses", [HYPOTHESES, []])
def test_the_bundle_is_valid_and_whole(hypotheses):
    bundle = assessment_bundle(
        "harbour", TIME, hypotheses, ["tlp:amber+strict", "Members only"], "Ann"
    )
    assert len(stix2.parse(bundle, allow_custom=False).objects) == len(bundle["objects"])
    ids = [found["id"] for found in bundle["objects"]]
    assert len(set(ids)) == len(ids)
    for found in of_type(bundle, "report", "note", "opinion"):
        assert len(found["object_marking_refs"]) == 3
        assert {
            found["created_by_ref"],
            *found["object_refs"],
            *found["object_marking_refs"],
        } <= set(ids)


def test_the_numbers_and_the_sides():
    bundle = assessment_bundle("harbour", TIME, HYPOTHESES)
    assert [note["confidence"] for note in of_type(bundle, "note")] == [80, 10, 0]
    opinions = [opinion["opinion"] for opinion in of_type(bundle, "opinion")]
    assert opinions == ["strongly-agree", "disagree", "neutral"]
    assert of_type(bundle, "note")[1]["extensions"][BELIEF_EXTENSION]["disbelief"] == 0.6
    assert bundle == assessment_bundle("harbour", TIME, HYPOTHESES)
    assert bundle["id"] != assessment_bundle("harbour", TIME, HYPOTHESES[:1])["id"]


@pytest.mark.parametrize(
    ("markings", "refs"),
    [
        ([], None),
        (["TLP:CLEAR"], [stix2.TLP_WHITE.id]),
        (["TLP:WHITE", "red", "TLP:AMBER+STRICT"], [stix2.TLP_RED.id]),
        (["TLP:AMBER", "tlp:amber+strict"], [stix2.TLP_AMBER.id, TLP_2["TLP:AMBER+STRICT"]]),
    ],
)
def test_the_strictest_level_carries_over(markings, refs):
    bundle = assessment_bundle("harbour", TIME, HYPOTHESES, markings)
    told = of_type(bundle, "report", "note", "opinion")
    assert [found.get("object_marking_refs") for found in told] == [refs] * 7


def test_another_site_reads_each_hypothesis_once_on_its_stronger_side(tmp_path):
    bundle = assessment_bundle("harbour", TIME, HYPOTHESES, ["TLP:AMBER"], "Ann")
    records = read(tmp_path / "a.json", bundle)
    assert [(record.text, record.certainty) for record in records] == [
        ("The dockers are on strike.", 0.9),
        ("It is not true that the depot is on fire.", 0.8),
        ("It is not known whether Fog has closed the port.", None),
    ]
    assert {(r.source, r.properties["tlp"]) for r in records} == {("Ann", "TLP:AMBER")}
