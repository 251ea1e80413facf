"""Combinations of networks that hold text, read by the real models. The reports are fiction."""

import pytest

FOG = "Thick fog covers the airport at Dunmoor."


def test_a_union_reads_each_side_for_the_other_and_keeps_corrections(harbour):
    hypotheses = harbour.export_network("harbour").document()["hypotheses"][:1]
    hypotheses.append({"id": "fog", "statement": "There is fog at Dunmoor airport."})
    harbour.load_network({"name": "weather", "hypotheses": hypotheses})
    shared = {"id": "s", "text": "Dock workers at Port Averly went on strike.", "source": "Wire"}
    harbour.ingest([shared, {"text": FOG}], "harbour")
    harbour.ingest(shared, "weather")

    harbour.inquiry.combine("union", "harbour", "weather", into="both")
    both = harbour.assess("both")
    assert both["strike"].belief == pytest.approx(harbour.assess("harbour")["strike"].belief)
    assert (both["fog"].belief > 0.3, both["strike"].evidence, both.unread) == (True, 1, 0)

    harbour.correct("weather", harbour.show_evidence("s")[0].id, "against", "strike")
    harbour.inquiry.combine("intersection", "harbour", "weather", into="common")
    ruled = harbour.assess("weather")["strike"].disbelief
    assert harbour.assess("common")["strike"].disbelief == pytest.approx(ruled)
    assert ruled > 0
