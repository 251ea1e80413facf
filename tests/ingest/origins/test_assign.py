"""All the reports here are fiction."""

from itertools import permutations

import pytest

from beliefgraph.errors import ConflictError

STORY = "Dock workers at Port Averly went on strike at dawn after talks over pay broke down."
OTHER = "A strike by dock workers has shut Port Averly."


def origins(graph):
    return {o.origin: o.evidence_count for o in graph.explain("harbour", "strike").origins}


def test_reprints_share_the_first_ones_origin_in_any_order(harbour):
    reports = [
        {"id": "a", "source": "Harbour Wire", "time": "2024-03-04", "text": STORY},
        {"id": "b", "source": "Echo", "time": "2024-03-05", "text": f"{STORY} More follows."},
        {"id": "c", "text": STORY.replace("at dawn", "today")},
    ]
    network, beliefs = harbour.export_network("harbour"), []
    for order in list(permutations(reports))[::2]:
        for report in order:
            harbour.ingest(report, "harbour")
        assert origins(harbour) == {"Harbour Wire": 3}
        assert harbour.check().ok
        beliefs.append(harbour.assess("harbour")["strike"].belief)
        harbour.delete_network("harbour", with_evidence=True)
        harbour.load_network(network)
    assert beliefs == pytest.approx([beliefs[0]] * 3)
    assert 0.3 < beliefs[0] <= 0.6


def test_a_sentence_lifted_into_another_report_is_no_second_voice(harbour):
    filler = "The council met on Tuesday to discuss parking. A new library opens in May."
    harbour.ingest(
        {"source": "Digest", "time": "2024-03-06", "text": f"{filler} {STORY}"}, "harbour"
    )
    harbour.ingest({"source": "Harbour Wire", "time": "2024-03-04", "text": STORY}, "harbour")
    assert origins(harbour) == {"Harbour Wire": 2}
    assert harbour.check().ok


def test_copies_part_again_when_the_first_is_replaced(harbour):
    harbour.ingest(
        [
            {"id": "a", "source": "A", "time": "2024-03-04", "text": STORY},
            {"source": "B", "text": STORY},
        ],
        "harbour",
    )
    harbour.ingest({"id": "a", "source": "A", "text": OTHER}, "harbour", replace=True)
    assert origins(harbour) == {"A": 1, "B": 1}
    assert harbour.check().ok


def test_outlets_that_paraphrase_one_spokesman_are_one_origin(harbour):
    texts = [
        "Jan Novak said that dock workers at Port Averly are on strike.",
        "A strike by dock workers has begun at Port Averly, according to Jan Novak.",
        '"Our dock workers at Port Averly are striking," said Jan Novak,'
        " a spokesman for Averly Port Authority.",
        "Averly Port Authority confirmed that Port Averly dock workers have gone on strike.",
    ]
    for number, text in enumerate(texts):
        harbour.ingest({"source": f"Outlet {number}", "text": text}, "harbour")
    assert origins(harbour) == {"Averly Port Authority": 4}
    assert harbour.check().ok


def test_an_origin_that_says_it_has_ended_stops_its_earlier_claim(harbour):
    harbour.ingest(
        {
            "source": "Wire",
            "time": "2024-03-09",
            "text": "The strike by dock workers at Port Averly has ended.",
        },
        "harbour",
    )
    harbour.ingest({"source": "Wire", "time": "2024-03-04", "text": STORY}, "harbour")
    assert harbour.assess("harbour", "2024-03-05")["strike"].belief > 0.3
    assert harbour.assess("harbour")["strike"].belief == 0
    harbour.ingest({"source": "Wire", "time": "2024-03-20", "text": OTHER}, "harbour")
    assert harbour.assess("harbour")["strike"].belief > 0.2
    assert harbour.check().ok


def test_the_analyst_merges_and_splits_origins_and_undoes_both(harbour):
    def judged(id, origin):
        harbour.ingest(
            {"id": id, "hypothesis": "strike", "belief": 0.5, "origin": origin}, "harbour"
        )

    def belief():
        assert harbour.check().ok
        return pytest.approx(harbour.assess("harbour")["strike"].belief)

    for id in "abc":
        judged(id, id.upper())
    first = harbour.merge_origins(["A"], "B")
    judged("later", "A")
    assert belief() == 0.75
    second = harbour.merge_origins(["B"], "C")
    assert belief() == 0.5
    split = harbour.split_origin(["later"], "D")
    assert belief() == 0.75
    with pytest.raises(ConflictError, match="Undo it first"):
        harbour.undo(first.change)
    for done in (split, second, first):
        harbour.undo(done.change)
    assert origins(harbour) == {"A": 2, "B": 1, "C": 1}
    assert belief() == 0.875
