from itertools import combinations
from typing import get_args
from xml.etree import ElementTree

import networkx
import numpy as np
import pytest

from beliefgraph.formats.layouts import Layout, lay_out
from beliefgraph.formats.pictures import Arrow, Box, Picture, to_graphml, to_svg

LABEL = '<b>Smith & "Sons"</b>'


@pytest.mark.parametrize("layout", get_args(Layout))
@pytest.mark.parametrize("boxes", [0, 1, 2, 25])
def test_no_two_boxes_overlap(layout, boxes):
    rng = np.random.default_rng(boxes)
    halves = rng.uniform(10, 120, (boxes, 2))
    arrows = [pair for pair in combinations(range(boxes), 2) if rng.random() < 0.1]
    centres = lay_out(layout, halves, arrows, 60).centres
    for a, b in combinations(range(boxes), 2):
        assert (np.abs(centres[a] - centres[b]) >= halves[a] + halves[b]).any()
    assert layout != "layered" or all(centres[a, 0] < centres[b, 0] for a, b in arrows)


def test_layers_undo_a_needless_crossing():
    _, y = lay_out("layered", np.ones((4, 2)), [(0, 3), (1, 2)], 60).centres.T
    assert (y[0] < y[1]) == (y[3] < y[2])


def test_text_stays_text_for_other_readers():
    boxes = [Box(LABEL, [LABEL + "\x01"], data={"belief": 0.5}), Box("b", ["b"])]
    picture = Picture(LABEL, boxes, [Arrow(0, 1, LABEL, data={"locked": True}), Arrow(1, 1)])
    texts = ElementTree.fromstring(to_svg(picture, "spring")).iterfind(".//{*}text")
    assert [(text.text or "").strip() for text in texts] == [LABEL, "", LABEL, "b"]
    graph = networkx.parse_graphml(to_graphml(picture, "spring"))
    assert graph.nodes[LABEL]["belief"] == 0.5
    assert graph.edges[LABEL, "b"] == {"label": LABEL, "locked": True}
