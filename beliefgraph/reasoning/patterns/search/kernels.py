"""The inner loops of the search.

Each is plain Python that calls no other, so that it runs as it stands on a small graph, and
compiled by Numba on a large one. Arrays named in `Scratch` are left as they were found.
"""

import math
from typing import Any, NamedTuple

import numpy as np

Array = Any
OUT, IN, UNDIRECTED = 0, 1, 2
_PRIME = 2_147_483_647


class Adjacency(NamedTuple):
    """Each vertex's edges. An edge is listed at both its ends, and a loop once."""

    start: Array
    edge: Array
    other: Array
    kind: Array
    """Three times the edge's label, plus `OUT`, `IN` or `UNDIRECTED`."""
    labels: Array
    example: Array
    variant_start: Array
    variants: Array
    """For each label, itself and the wider ones."""
    reach: Array
    """How many extensions a vertex can give."""


class Scratch(NamedTuple):
    """Working space, so that a call costs no more than the instances that it is given."""

    place: Array
    """-1 for each vertex."""
    count: Array
    """0 for each vertex."""
    used: Array
    """False for each edge."""
    seen: Array
    """False for each example."""
    tally: Array
    """Four zeros for each vertex."""


def extensions(graph: Adjacency, scratch: Scratch, vertices: Array, edges: Array) -> Any:
    """Grow each instance by each edge that touches it, and group the results by what was added.

    Return where each group starts, each result's row and half-edge, and for each group the
    shape's vertex, the other end (-1 if it is new), the edge's kind and the new vertex's label.
    """
    start, edge, other, kinds = graph.start, graph.edge, graph.other, graph.kind
    place, used = scratch.place, scratch.used
    size, names = vertices.shape[1], len(graph.variant_start)
    room = 0
    for v in vertices.ravel():
        room += int(graph.reach[v])
    found = np.empty((room, 3), np.int32)
    steps = np.empty((room, 4), np.int32)
    groups = {-1: -1}
    total = 0
    for row in range(len(vertices)):
        for i in range(size):
            place[vertices[row, i]] = i
        for i in range(edges.shape[1]):
            used[edges[row, i]] = True
        for i in range(size):
            v = vertices[row, i]
            for half in range(start[v], start[v + 1]):
                if used[edge[half]]:
                    continue
                j, kind = int(place[other[half]]), int(kinds[half])
                if j >= 0 and (kind % 3 == IN or (kind % 3 == UNDIRECTED and j < i)):
                    continue
                own = graph.labels[other[half]]
                first = graph.variant_start[own]
                for at in range(first, first + 1 if j >= 0 else graph.variant_start[own + 1]):
                    label = 0 if j >= 0 else int(graph.variants[at])
                    key = ((i * (size + 1) + j + 1) * 3 * names + kind) * names + label
                    group = groups.get(key, -1)
                    if group < 0:
                        group = len(groups) - 1
                        groups[key] = group
                        steps[group, 0], steps[group, 1] = i, j
                        steps[group, 2], steps[group, 3] = kind, label
                    found[total, 0], found[total, 1], found[total, 2] = group, row, half
                    total += 1
        for i in range(size):
            place[vertices[row, i]] = -1
        for i in range(edges.shape[1]):
            used[edges[row, i]] = False
    count = len(groups) - 1
    bounds = np.zeros(count + 2, np.int64)
    for at in range(total):
        bounds[found[at, 0] + 2] += 1
    for group in range(count):
        bounds[group + 2] += bounds[group + 1]
    rows, halves = np.empty(total, np.int32), np.empty(total, np.int32)
    for at in range(total):
        to = bounds[found[at, 0] + 1]
        rows[to], halves[to] = found[at, 1], found[at, 2]
        bounds[found[at, 0] + 1] += 1
    return bounds[: count + 1], rows, halves, steps[:count].copy()


def survey(
    graph: Adjacency,
    scratch: Scratch,
    vertices: Array,
    bounds: Array,
    rows: Array,
    halves: Array,
    positives: int,
    overlap: bool,
) -> Array:
    """Count, for each group and side: instances, the edge ends on them, and examples covered."""
    start, taken, used, seen = graph.start, scratch.count, scratch.used, scratch.seen
    counts = np.zeros((len(bounds) - 1, 2, 3), np.int64)
    for group in range(len(bounds) - 1):
        for at in range(bounds[group], bounds[group + 1]):
            row, new = rows[at], graph.other[halves[at]]
            example = graph.example[new]
            side = 0 if example < positives else 1
            if not seen[example]:
                seen[example] = True
                counts[group, side, 2] += 1
            free = not used[graph.edge[halves[at]]] if overlap else taken[new] == 0
            for i in range(0 if overlap else vertices.shape[1]):
                if not free or taken[vertices[row, i]]:
                    free = False
                    break
            if not free:
                continue
            used[graph.edge[halves[at]]] = True
            counts[group, side, 0] += 1
            for i in range(vertices.shape[1] + 1):
                v = vertices[row, i] if i < vertices.shape[1] else new
                if not taken[v]:
                    taken[v] = 1
                    counts[group, side, 1] += start[v + 1] - start[v]
        for at in range(bounds[group], bounds[group + 1]):
            new = graph.other[halves[at]]
            seen[graph.example[new]] = False
            taken[new] = 0
            if used[graph.edge[halves[at]]]:
                used[graph.edge[halves[at]]] = False
                for i in range(vertices.shape[1]):
                    taken[vertices[rows[at], i]] = 0
    return counts


def crowding(scratch: Scratch, vertices: Array) -> Array:
    """Return how often each instance's vertices are used by any instance."""
    count, crowded = scratch.count, np.zeros(len(vertices), np.int64)
    for v in vertices.ravel():
        count[v] += 1
    for row in range(len(vertices)):
        for i in range(vertices.shape[1]):
            crowded[row] += count[vertices[row, i]]
    for v in vertices.ravel():
        count[v] = 0
    return crowded


def pack(scratch: Scratch, vertices: Array, order: Array) -> Array:
    """Take instances in the given order, passing over any that shares a vertex with one taken."""
    taken, chosen = scratch.count, np.zeros(len(vertices), np.bool_)
    for row in order:
        free = True
        for i in range(vertices.shape[1]):
            if taken[vertices[row, i]]:
                free = False
                break
        if free:
            chosen[row] = True
            for i in range(vertices.shape[1]):
                taken[vertices[row, i]] = 1
    for v in vertices.ravel():
        taken[v] = 0
    return chosen


def thin(graph: Adjacency, scratch: Scratch, vertices: Array, most: int, work: int) -> Array:
    """Keep at most `most` instances around any vertex, and no more than `work` extensions.

    An instance counts at its busiest vertex, so that the work stays linear around a hub.
    """
    count, reach, kept = scratch.count, graph.reach, np.zeros(len(vertices), np.bool_)
    for row in range(len(vertices)):
        busiest, cost = vertices[row, 0], 0
        for i in range(vertices.shape[1]):
            v = vertices[row, i]
            cost += int(reach[v])
            if reach[v] > reach[busiest] or (reach[v] == reach[busiest] and v < busiest):
                busiest = v
        if count[busiest] < most and cost <= work:
            count[busiest] += 1
            work -= cost
            kept[row] = True
    for v in vertices.ravel():
        count[v] = 0
    return kept


def collapse(
    graph: Adjacency,
    scratch: Scratch,
    vertices: Array,
    edges: Array,
    row_lengths: Array,
    cell_rows: Array,
    parallel: Array,
    lengths_seen: Array,
    parallel_seen: Array,
    left: int,
) -> Any:
    """Measure the adjacency matrix that is left when disjoint instances become vertices.

    Only the instances' surroundings are visited. The two histograms are changed in place.
    Return the bits for its rows, the longest row, its cells, the most parallel edges, and the
    edge ends on the new vertices.
    """
    start, edge, other, kinds = graph.start, graph.edge, graph.other, graph.kind
    owner, change, used, tally = scratch.place, scratch.count, scratch.used, scratch.tally
    size = vertices.shape[1]
    leaders = np.empty(len(vertices), np.int32)
    for row in range(len(vertices)):
        leaders[row] = vertices[row].max()
        for i in range(size):
            if vertices[row, i] >= 0:
                owner[vertices[row, i]] = row
    for e in edges.ravel():
        if e >= 0:
            used[e] = True
    lengths, most, ends = np.zeros(len(vertices), np.int64), 0, 0
    for row in range(len(vertices)):
        # Count the edges to each neighbour, then those after its first undirected one, then clear.
        for sweep in range(3):
            for i in range(size):
                v = vertices[row, i]
                if v < 0:
                    continue
                for half in range(start[v], start[v + 1]):
                    e, w, way = edge[half], other[half], kinds[half] % 3
                    beyond = owner[w]
                    if sweep == 0 and (beyond < 0 or v <= w):
                        parallel_seen[parallel[e]] -= 1
                        if cell_rows[e] >= 0:
                            change[cell_rows[e]] -= 1
                    if used[e] or (beyond == row and v > w):
                        continue
                    to = w if beyond < 0 else leaders[beyond]
                    if sweep == 0:
                        ends += 2 if beyond == row else 1
                        if way != UNDIRECTED:
                            tally[to, OUT if beyond == row else way] += 1
                        elif tally[to, 2] == 0 or e < tally[to, 2]:
                            tally[to, 2] = e + 1
                    elif sweep == 1:
                        if 0 < tally[to, 2] <= e + 1:
                            tally[to, 3] += 1
                    else:
                        if tally[to, OUT] or (tally[to, 2] and (beyond < 0 or beyond >= row)):
                            lengths[row] += 1
                        if tally[to, IN] and beyond < 0:
                            change[w] += 1
                        most = max(most, tally[to, OUT], tally[to, IN], tally[to, 3])
                        tally[to, 0] = tally[to, 1] = tally[to, 2] = tally[to, 3] = 0
    for v in vertices.ravel():
        if v >= 0:
            lengths_seen[row_lengths[v]] -= 1
            for half in range(start[v], start[v + 1]):
                w = other[half]
                if owner[w] < 0 and change[w]:
                    lengths_seen[row_lengths[w]] -= 1
                    lengths_seen[row_lengths[w] + change[w]] += 1
                    change[w] = 0
    for v in vertices.ravel():
        if v >= 0:
            owner[v], change[v] = -1, 0
    for e in edges.ravel():
        if e >= 0:
            used[e] = False
    bits, longest, cells = 0.0, 0, 0
    for at in range(len(lengths_seen) + len(lengths)):
        old = at < len(lengths_seen)
        length = at if old else lengths[at - len(lengths_seen)]
        times = lengths_seen[at] if old else 1
        if times and length:
            choices = math.lgamma(left + 1) - math.lgamma(length + 1)
            bits += times * (choices - math.lgamma(left - length + 1))
            longest, cells = max(longest, length), cells + times * length
    for times in range(len(parallel_seen)):
        if parallel_seen[times]:
            most = max(most, times)
    return bits / math.log(2), longest, cells, most, ends


def signature(labels: Array, edges: Array) -> int:
    """Return a number that isomorphic shapes share, by Weisfeiler and Leman's refinement."""
    colours = labels + 1
    for _ in range(min(len(labels), 6)):
        heard = np.zeros(len(labels), np.int64)
        for at in range(len(edges)):
            a, b, kind = edges[at, 0], edges[at, 1], 3 * edges[at, 2] + 1
            loop = 7919 if a == b else 0
            forth = (colours[b] * 48_271 + (kind + edges[at, 3]) * 69_621 + loop) % _PRIME
            back = (colours[a] * 48_271 + (kind + 2 * edges[at, 3]) * 69_621 + loop) % _PRIME
            heard[a] += forth * forth % _PRIME * forth % _PRIME
            heard[b] += back * back % _PRIME * back % _PRIME
        for v in range(len(labels)):
            colours[v] = (colours[v] * 16_807 + heard[v]) % _PRIME
    total = 0
    for colour in colours:
        total += int(colour * colour % _PRIME * colour % _PRIME)
    return total


def match(
    graph: Adjacency,
    scratch: Scratch,
    taken: Array,
    roots: Array,
    labels: Array,
    plan: Array,
    budget: int,
    threshold: float,
    every: bool,
    overlap: bool,
    effort: int,
    found: Array,
) -> int:
    """Fill `found` with instances that are at most `budget` edits from a shape, and count them.

    Each row of `plan` is an edge: a vertex already placed, its other end, its kind, and whether
    that end is new. A row of `found` holds the vertices and then the edges in the plan's order.
    Unless `overlap`, vertices that are `taken` are avoided and those found become so. Unless
    `every`, a root gives one instance at most. A root is given up after `effort` steps.
    """
    start, placed, used = graph.start, scratch.count, scratch.used
    size, depth_needed = len(labels), len(plan)
    fits = np.zeros((size, len(graph.variant_start) - 1), np.bool_)
    for label in range(fits.shape[1]):
        for at in range(graph.variant_start[label], graph.variant_start[label + 1]):
            for i in range(size):
                fits[i, label] |= graph.variants[at] == labels[i]
    first = plan[0, 0] if depth_needed else 0
    image = np.full(size + depth_needed, -1, np.int32)
    cursor, cost = np.zeros(depth_needed + 1, np.int64), np.zeros(depth_needed + 1, np.int64)
    total = 0
    for root in roots:
        cost[0] = 0 if fits[first, graph.labels[root]] else 1
        if cost[0] > budget or (taken[root] and not overlap) or total == len(found):
            continue
        image[first], placed[root] = root, 1
        depth, cursor[0], steps, done = 0, 0, 0, False
        while depth >= 0:
            if depth == depth_needed:
                if cost[depth] <= threshold * (image >= 0).sum() + 1e-9:
                    for i in range(len(image)):
                        found[total, i] = image[i]
                        if i < size and image[i] >= 0:
                            taken[image[i]] = True
                    total += 1
                    done = total == len(found) or not every
                depth -= 1
                continue
            i, j, kind, new = plan[depth, 0], plan[depth, 1], plan[depth, 2], plan[depth, 3]
            if image[size + depth] >= 0:
                used[image[size + depth]], image[size + depth] = False, -1
            if new and image[j] >= 0:
                placed[image[j]], image[j] = 0, -1
            v, at = image[i], cursor[depth]
            choices = start[v + 1] - start[v] if v >= 0 else 0
            cursor[depth] += 1
            steps += 1
            if at > choices or done or steps > effort:
                depth -= 1
                continue
            # The last choice is to go without the edge, and without the vertex that it brings.
            price, half = cost[depth] + 1 + new, start[max(v, 0)] + at
            if at < choices:
                w = graph.other[half]
                if used[graph.edge[half]] or (not new and w != image[j]):
                    continue
                if new and (placed[w] or (taken[w] and not overlap)):
                    continue
                price = cost[depth] + int(graph.kind[half] // 3 != kind // 3)
                price += int(graph.kind[half] % 3 != kind % 3)
                price += int(new == 1 and not fits[j, graph.labels[w]])
            if price > budget:
                continue
            if at < choices:
                image[size + depth], used[graph.edge[half]] = graph.edge[half], True
                if new:
                    image[j], placed[graph.other[half]] = graph.other[half], 1
            depth += 1
            cursor[depth], cost[depth] = 0, price
        placed[root] = 0
    return total
