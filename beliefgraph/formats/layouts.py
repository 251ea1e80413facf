"""Where the boxes of a picture go. Positions are centres, in pixels, and no two boxes overlap."""

import graphlib
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from beliefgraph.errors import LimitError

Layout = Literal["layered", "radial", "circular", "spring"]
Points = NDArray[np.float64]
Pairs = Sequence[tuple[int, int]]

MAX_SPRING = 500
"""Kamada and Kawai's method takes every pair of boxes at every step."""
MAX_BENDS = 20_000
"""Past this, arrows that skip layers are drawn straight."""
SWEEPS = 8
SPACING = 18.0
"""Between two boxes of one layer."""


class Placed(NamedTuple):
    """The centre of each box, and the points that some arrows pass through, by their number."""

    centres: Points
    bends: dict[int, Points]


def lay_out(layout: Layout, halves: Points, arrows: Pairs, room: float) -> Placed:
    """Place boxes of these half sizes, with `room` for an arrow between them.

    The layered and radial layouts need arrows that form no cycle.
    """
    if len(halves) < 2:
        return Placed(np.zeros_like(halves), {})
    if layout == "spring":
        return Placed(_spring(halves, arrows, room), {})
    layers, chains = _layers(len(halves), arrows, bent=layout == "layered")
    if layout == "layered":
        return _columns(layers, chains, halves, room)
    rings = layers[::-1] if layout == "radial" else [[box for layer in layers for box in layer]]
    return Placed(_rings(rings, halves, room), {})


def _layers(boxes: int, arrows: Pairs, bent: bool) -> tuple[list[list[int]], list[list[int]]]:
    """Sort boxes into layers with few crossings (Sugiyama, Tagawa and Toda 1981).

    Also return each arrow's chain. Numbers from `boxes` up are bends, one in each layer skipped.
    """
    heads: dict[int, list[int]] = {box: [] for box in range(boxes)}
    for tail, head in arrows:
        heads[tail].append(head)
    depth = [0] * boxes
    for box in graphlib.TopologicalSorter(heads).static_order():
        depth[box] = max((depth[head] + 1 for head in heads[box]), default=0)
    if bent:
        # A box that feeds nothing stands next to those that feed it, which keeps arrows short.
        ends: dict[int, int] = {}
        for tail, head in arrows:
            if not heads[head]:
                ends[head] = min(ends.get(head, depth[tail]), depth[tail])
        depth = [ends[box] - 1 if box in ends else depth[box] for box in range(boxes)]
    bent = bent and sum(depth[a] - depth[b] - 1 for a, b in arrows) <= MAX_BENDS
    chains = []
    for tail, head in arrows:
        skipped = range(depth[tail] - 1, depth[head], -1) if bent else range(0)
        chains.append([tail, *range(len(depth), len(depth) + len(skipped)), head])
        depth += skipped
    layers: list[list[int]] = [[] for _ in range(max(depth) + 1)]
    for item, level in enumerate(depth):
        layers[-1 - level].append(item)
    earlier: list[list[int]] = [[] for _ in depth]
    later: list[list[int]] = [[] for _ in depth]
    for tail, head in (pair for chain in chains for pair in pairwise(chain)):
        earlier[head].append(tail)
        later[tail].append(head)
    rank = {item: (n + 0.5) / len(layer) for layer in layers for n, item in enumerate(layer)}
    for sweep in range(SWEEPS + 1):
        near = earlier if sweep % 2 else later
        for layer in layers if sweep % 2 else layers[::-1]:
            pull = {i: sum(rank[n] for n in near[i] or [i]) / (len(near[i]) or 1) for i in layer}
            layer.sort(key=pull.__getitem__)
            rank |= {item: (n + 0.5) / len(layer) for n, item in enumerate(layer)}
    return layers, chains


def _columns(
    layers: list[list[int]], chains: list[list[int]], halves: Points, room: float
) -> Placed:
    sizes = np.zeros((sum(map(len, layers)), 2))
    sizes[: len(halves)] = halves
    centres, reach, left = np.zeros_like(sizes), np.zeros(len(sizes)), 0.0
    for layer in layers:
        half, heights = sizes[layer, 0].max(), 2 * sizes[layer, 1] + SPACING
        centres[layer, 0] = left + half
        centres[layer, 1] = np.cumsum(heights) - heights / 2 - heights.sum() / 2
        reach[layer] = half
        left += 2 * half + room
    # An arrow crosses a layer level, so that it passes between the boxes.
    across = centres[:, None] + reach[:, None, None] * [[-1, 0], [1, 0]]
    bends = {n: across[chain[1:-1]].reshape(-1, 2) for n, chain in enumerate(chains)}
    return Placed(centres[: len(halves)], bends)


def _rings(rings: list[list[int]], halves: Points, room: float) -> Points:
    width = 2 * np.hypot(*halves.T).max()
    centres, radius = np.zeros_like(halves), -width - room
    for ring in rings:
        needed = (width + SPACING) / 2 / np.sin(np.pi / len(ring)) if len(ring) > 1 else 0
        radius = max(radius + width + room, needed)
        angles = 2 * np.pi * (np.arange(len(ring)) + 0.5) / len(ring)
        centres[ring] = radius * np.column_stack([np.cos(angles), np.sin(angles)])
    return centres


def _spring(halves: Points, arrows: Pairs, room: float) -> Points:
    import networkx

    if len(halves) > MAX_SPRING:
        raise LimitError(f"The spring layout takes up to {MAX_SPRING} boxes. Choose another.")
    plain = networkx.empty_graph(len(halves))
    plain.add_edges_from(arrows)
    steps = dict(networkx.shortest_path_length(plain))
    far = max(max(row.values()) for row in steps.values()) + 1
    apart = {a: {b: steps[a].get(b, far) for b in plain} for a in plain}
    centres: Points = np.array(list(networkx.kamada_kawai_layout(plain, apart).values()))
    # Stretch it until arrows have room on the whole, and then move down any box that overlaps.
    lengths = [float(np.linalg.norm(centres[a] - centres[b])) for a, b in arrows if a != b]
    centres *= (2 * halves[:, 0].max() + room) / max(float(np.median(lengths or [1.0])), 1e-3)
    order = np.argsort(centres[:, 1], kind="stable")
    for done, box in enumerate(order):
        above = order[:done]
        clear = halves[above] + halves[box] + SPACING
        level = np.abs(centres[above, 0] - centres[box, 0]) < clear[:, 0]
        centres[box, 1] = (centres[above, 1] + clear[:, 1])[level].max(initial=centres[box, 1])
    return centres
