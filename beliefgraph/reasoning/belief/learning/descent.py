"""Minimises a function of link weights, which lie in [-1, 1] and have a corner at 0."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from beliefgraph.reasoning.belief.weights import Floats

Objective = Callable[[Floats], tuple[float, Floats]]
"""From weights to a value and its slopes by `Slopes.chances`, without the axis for scenarios."""

# How often weights that stop at 0 may be sent on to the other side.
CROSSINGS = 5
# A slope smaller than this counts as level.
LEVEL = 1e-7
# The furthest that the first step moves a weight. A long one would land among the corners.
FIRST_STEP = 0.2
STEEPEST = 1e12


def descend(
    objective: Objective,
    start: Floats,
    anchor: Floats,
    free: NDArray[np.bool_],
    steps: int,
    crossings: int = CROSSINGS,
    gain: float = 1e-10,
) -> tuple[Floats, float]:
    """Minimise the objective plus half the squared distance from `anchor`, over `free` weights.

    Each weight keeps to one side of 0 while L-BFGS-B runs, which makes the problem smooth. Those
    that stop at 0 change sides if the other slopes down more, and the search goes on. It ends when
    a step gains less than the share `gain` of the value. Return the weights and the value.
    """
    from scipy.optimize import Bounds, minimize

    weights = start.copy()
    last: dict[bytes, tuple[float, Floats]] = {}

    def at(values: Floats) -> tuple[float, Floats]:
        """Return the value, and its slopes by the size of each weight if positive or negative."""
        if (key := values.tobytes()) not in last:
            weights[free] = values
            value, chances = objective(weights)
            moved = values - anchor[free]
            last.clear()
            last[key] = value + float(moved @ moved) / 2, chances[:, free] + [moved, -moved]
        return last[key]

    def on_side(sizes: Floats, unit: Floats) -> tuple[float, Floats]:
        value, slopes = at(sizes * unit + 0.0)
        return value, np.where(unit > 0, slopes[0], slopes[1]) * np.abs(unit)

    values, sign = start[free] + 0.0, None
    for _ in range(crossings + 1):
        rising, falling = at(values)[1]
        down = falling < np.minimum(rising, 0) - LEVEL
        wanted = np.where((values < 0) | ((values == 0) & down), -1.0, 1.0)
        if sign is not None and not (np.minimum(rising, falling) < -LEVEL)[wanted != sign].any():
            break
        sign = wanted
        # A power of two, so that scaling by it keeps every weight exact.
        steepest = np.abs(np.where(sign > 0, rising, falling)).max(initial=FIRST_STEP)
        scale = 2 ** np.ceil(np.log2(min(steepest, STEEPEST) / FIRST_STEP) / 2)
        found = minimize(
            on_side,
            np.abs(values) * scale,
            (sign / scale,),
            method="L-BFGS-B",
            jac=True,
            bounds=Bounds(0, scale),
            options={"maxfun": steps, "maxiter": steps, "ftol": gain, "gtol": LEVEL / scale},
        )
        values = found.x * sign / scale + 0.0
    value = at(values)[0]
    weights[free] = values
    return weights, value
