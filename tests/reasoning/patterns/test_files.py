import json

import pytest

from beliefgraph.errors import InputError
from beliefgraph.reasoning.patterns.files import parse_patterns, read_graph, write_g

CLEAN = "XP\nv 1 a\nv 2 b\nu 1 2 x\n"
GRAPHML = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="k" for="node" attr.name="label"><default>b</default></key>
<key id="e" for="edge" attr.name="label"/>
<graph edgedefault="undirected"><edge source="n" target="m"><data key="e">x</data></edge>
<node id="n"><data key="k">a</data></node><node id="m"/></graph></graphml>"""
JSON = [
    {"vertex": {"id": "7", "attributes": {"label": "a"}}},
    {"edge": {"source": "7", "target": 9, "attributes": {"label": "x"}, "directed": "false"}},
    {"vertex": {"id": 9, "attributes": {"label": "b"}}},
]


@pytest.fixture
def again(tmp_path):
    def read(text, name="graph.g", encoding="utf-8", **options):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return write_g(read_graph(tmp_path / name, **options))

    return read


@pytest.mark.parametrize(
    ("text", "name", "encoding"),
    [
        ("% note\r\nv 1 a%b\r\nv\t2 b u 1 2 x", "g.g", "utf-8-sig"),
        (CLEAN, "g.g", "utf-16"),
        ("t # 0\nv 0 a\nv 1 b\ne 0 1 x\nt # -1\n", "molecules", "utf-8"),
        (GRAPHML, "g.graphml", "utf-8"),
        (json.dumps(JSON), "g.json", "utf-8"),
    ],
)
def test_every_format_gives_the_same_graph(again, text, name, encoding):
    assert again(text, name, encoding) == CLEAN


def test_labels_and_edges_mean_what_they_do_to_subdue(again):
    text = 'XN\nv 1 n\nXP\nv 1 1.0\nv 2 "a % b"\ne 1 2 1e0\nv 3 100\nd 3 3 -0'
    expected = 'XP\nv 1 1\nv 2 "a % b"\nv 3 100\n{} 1 2 1\nd 3 3 0\nXN\nv 1 n\n'
    assert again(text) == expected.format("d") == again(again(text))
    assert again(text, undirected=True) == expected.format("u")


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        ("v 1 a\nv 3 b", "g.g", "g.g, line 2: vertex 2 is due"),
        ("v 1 a\nXP\nv 1 a\nd 1 2 x", "g.g", 'line 4: the edge names vertex "2"'),
        ("v 1 two words", "g.g", "needs double quotes"),
        ("v 1 a\nd 1 1", "g.g", "line 2: the file ends"),
        ("v 1\nv 2 b\n", "g.g", "line 1: the vertex has no label"),
        ("% nothing", "g.g", "holds no vertex"),
        ("t # 0\nv 0 a\nv 0 b", "g.txt", "line 3: vertex .0. is given twice"),
        ('[{"vertex": {}}]', "g.json", "item 1"),
        ("<graphml><graph>", "g.graphml", "not well-formed"),
    ],
)
def test_a_fault_is_named_with_its_place(again, text, name, message):
    with pytest.raises(InputError, match=message):
        again(text, name)


def test_a_given_pattern_must_be_connected():
    assert len(parse_patterns("PS v 1 a PS v 1 a v 2 b d 1 2 x", "given")) == 2
    with pytest.raises(InputError, match="pattern 1: must be one connected"):
        parse_patterns("PS v 1 a v 2 b", "given")
