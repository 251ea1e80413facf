import pytest

from beliefgraph.errors import InputError


def name(graph, *names):
    graph.ingest(
        [{"hypothesis": "strike", "belief": 0.1, "who": each} for each in names], "harbour"
    )


def entities(graph):
    return {entity.name: sorted(entity.spellings) for entity in graph.list_entities()}


def test_spellings_join_and_groups_that_share_an_alias_do_not(harbour):
    name(harbour, "APT 28", "apt28", ["Grey Heron", "Group Nine"], ["Red Kite", "Group Nine"])
    assert entities(harbour) == {
        "APT 28": ["APT 28", "apt28"],
        "Grey Heron": ["Grey Heron"],
        "Group Nine": ["Group Nine"],
        "Red Kite": ["Red Kite"],
    }


def test_a_merge_holds_for_later_evidence_and_is_undone_for_that_too(harbour):
    name(harbour, "Grey Heron", "Red Kite")
    merged = harbour.merge_entities(["red kite"], "Grey Heron")
    name(harbour, "RED KITE")
    assert entities(harbour) == {"Grey Heron": ["Grey Heron", "RED KITE", "Red Kite"]}
    harbour.undo(merged.change)
    assert sorted(entities(harbour).values()) == [["Grey Heron"], ["RED KITE", "Red Kite"]]


@pytest.mark.parametrize("spelling", ["US", "us"])
def test_a_split_holds_for_later_evidence_and_is_undone(harbour, spelling):
    name(harbour, "US", "us")
    split = harbour.split_entity(spelling)
    harbour.ingest({"hypothesis": "delay", "belief": 0.1, "who": spelling}, "harbour")
    assert entities(harbour) == {"US": ["US"], "us": ["us"]}
    with pytest.raises(InputError, match="two or more spellings"):
        harbour.split_entity(spelling)
    harbour.undo(split.change)
    assert list(entities(harbour).values()) == [["US", "us"]]


def test_names_that_are_nearly_the_same_are_suggested(harbour):
    name(harbour, "Imke Dorran", "Imke Doran", "Tobias Wrenn")
    assert [(p.first, p.second) for p in harbour.suggest_merges()] == [
        ("Imke Doran", "Imke Dorran")
    ]
