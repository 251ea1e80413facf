"""The networks here are fiction."""

import numpy as np
import pytest

from beliefgraph.errors import InputError, LimitError
from beliefgraph.formats.networks.bayes import read_bif, read_hugin, read_xdsl
from beliefgraph.formats.networks.diagrams import read_dot, read_graphml

VARIABLES = """network "Quay" { property author = "nobody"; }
variable wind { type discrete [ 3 ] { calm, <20, gale }; property position = (1, 2); }
/* A comment. */ variable crew { type discrete[2] { "yes" "no" }; }
variable late { type discrete [ 2 ] { yes, no }; } // Another.
probability ( wind ) { table 0.5, 0.3, 0.2; }
probability ( crew ) { table 9e-1 0.1; }
"""
ROWS = """probability ( late | wind, crew ) {
  (gale, no) 0.6, 0.4; (calm, yes) 0.1, 0.9; (calm, no) 0.2, 0.8;
  default 0.3, 0.7; (<20, no) 0.4, 0.6; (gale, yes) 0.5, 0.5; }"""
FLAT = 'probability ( "late" "wind" "crew" ) { table .1 .2 .3 .4 .5 .6 .9 .8 .7 .6 .5 .4; }'
HUGIN = """net { node_size = (80 40); } % A comment.
node wind { label = "Wind, 100%"; states = ("calm" "<20" "gale"); }
discrete node crew { states = ("yes" "no"); }
node late { states = ("yes" "no"); }
utility cost { }
potential (wind) { data = (5 3 2); }
potential (crew |) { data = (0.9 0.1); }
potential (late | wind crew) { data = (((.1 .9) (.2 .8)) ((.3 .7) (.4 .6)) ((.5 .5) (.6 .4))); }
potential (cost | late) { data = (-5 0); }"""
XDSL = """<smile version="1.0" id="Quay"><nodes>
<cpt id="wind"><state id="calm"/><state id="&lt;20"/><state id="gale"/>
  <probabilities>0.5 0.3 0.2</probabilities></cpt>
<cpt id="crew"><state id="yes"/><state id="no"/><probabilities>0.9 0.1</probabilities></cpt>
<cpt id="late"><state id="yes"/><state id="no"/><parents>wind crew</parents>
  <probabilities>.1 .9 .2 .8 .3 .7 .4 .6 .5 .5 .6 .4</probabilities></cpt>
<deterministic id="idle"><state id="yes"/><state id="no"/><parents>crew</parents>
  <resultingstates>no yes</resultingstates></deterministic>
</nodes></smile>"""
GRAPHML = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="urn:yed">
<key id="w" for="edge" attr.name="weight"><default>0.5</default></key><key id="g" for="node"/>
<graph edgedefault="directed">
<node id="a"><data key="g"><y:ShapeNode><y:NodeLabel>A strike</y:NodeLabel></y:ShapeNode></data>
</node><node id="b"/>
<edge source="a" target="b"/></graph></graphml>"""


@pytest.fixture
def read(tmp_path):
    def reading(reader, text, encoding="utf-8"):
        (tmp_path / "file").write_text(text, encoding, newline="\r\n")
        return reader(tmp_path / "file", "file")

    return reading


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("reader", "text"),
    [
        (read_bif, VARIABLES + ROWS),
        (read_bif, VARIABLES + FLAT),
        (read_hugin, HUGIN),
        (read_xdsl, XDSL),
    ],
    ids=["rows", "flat", "hugin", "xdsl"],
)
def test_every_format_gives_the_same_tables(read, reader, text, encoding):
    variables = read(reader, text, encoding).variables
    assert variables["wind"].states == ["calm", "<20", "gale"]
    assert variables["wind"].table == pytest.approx([0.5, 0.3, 0.2])
    assert variables["late"].parents == ["wind", "crew"]
    assert variables["late"].table[..., 0] == pytest.approx(np.arange(1, 7).reshape(3, 2) / 10)


def test_agrum_lists_parents_the_other_way_round(read):
    signed = '<extensions><genie app="aGrUM 3.3.1"/></extensions></smile>'
    text = XDSL.replace("wind crew", "crew wind").replace("</smile>", signed)
    late = read(read_xdsl, text).variables["late"]
    assert (late.parents, late.table[2, 0, 0]) == (["wind", "crew"], pytest.approx(0.5))


def test_other_kinds_of_node(read):
    assert read(read_hugin, HUGIN).others == {"cost": "utility"}
    assert read(read_xdsl, XDSL).variables["idle"].table.tolist() == [[0, 1], [1, 0]]


def test_dot_as_people_write_it(read):
    diagram = read(
        read_dot,
        """# A line for the preprocessor.
        Strict DiGraph "the port" { rankdir=LR; edge [weight=.5]
          subgraph cluster_0 { node [combine=any]; a [label="Say \\"no\\"\\n" + "twice"] 2 }
          {a 2} -> c:n -> "node" [weight=-0.3]; é, f -> c  // A comment.
          f [label=<<b>Fog</b> &amp; rain>] c -> g [dir=back] }""",
    )
    assert (diagram.name, diagram.attributes) == ("the port", {"rankdir": "LR"})
    assert diagram.nodes["a"] == {"combine": "any", "label": 'Say "no"\ntwice'}
    assert (diagram.nodes["c"], diagram.nodes["f"]) == ({}, {"label": "Fog & rain"})
    assert [(a, b, attributes["weight"]) for a, b, attributes in diagram.edges] == [
        *[("a", "c", "-0.3"), ("2", "c", "-0.3"), ("c", "node", "-0.3")],
        *[("é", "c", ".5"), ("f", "c", ".5"), ("g", "c", ".5")],
    ]


def test_graphml_takes_defaults_and_drawn_labels(read):
    diagram = read(read_graphml, GRAPHML)
    assert diagram.nodes == {"a": {"label": "A strike"}, "b": {}}
    assert diagram.edges == [("a", "b", {"weight": "0.5"})]


@pytest.mark.parametrize(
    ("reader", "text", "message"),
    [
        (read_bif, "", "declares no discrete variable"),
        (read_bif, VARIABLES + ROWS[:-9], "ends too soon"),
        (read_bif, VARIABLES + ROWS.replace("crew )", "crow )"), 'line 7: .*Did you mean "crew"'),
        (read_bif, VARIABLES + ROWS.replace("gale, no", "gale, maybe"), "line 8: .* not states"),
        (read_bif, VARIABLES + ROWS.replace("default 0.3, 0.7;", ""), "is missing"),
        (read_bif, VARIABLES + FLAT.replace(".1", "x"), "'x' is not a number"),
        (read_hugin, HUGIN.replace("(5 3 2)", "(5 3)"), "line 6: has 2 numbers, but needs 3"),
        (read_hugin, "*Vertices 3", "line 1: .* should come here"),
        (read_xdsl, XDSL[:-3], "not well-formed"),
        (read_xdsl, XDSL.replace(".6 .4<", ".6 .9<"), "line 5: .* add up to 1"),
        (read_dot, "graph { a -- b }", "no direction"),
        (read_dot, 'digraph {\na [label="x] }', "line 2: a quotation is not closed"),
        (read_graphml, GRAPHML.replace('target="b"', 'target="z"'), 'line 6: no node "z"'),
        (read_graphml, GRAPHML.replace('"directed"', '"undirected"'), "no direction"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 50 else "",
)
def test_a_fault_is_named_with_its_line(read, reader, text, message):
    with pytest.raises(InputError, match=message):
        read(reader, text)


def test_deep_nesting_is_refused(read):
    with pytest.raises(LimitError):
        read(read_dot, "digraph " + "{" * 5000)
