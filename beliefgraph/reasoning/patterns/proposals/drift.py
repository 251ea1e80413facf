"""Notices when more reports than before fit no hypothesis."""

from collections.abc import Sequence

import numpy as np

from beliefgraph.reasoning.patterns.proposals.model import Drift
from beliefgraph.reasoning.patterns.search.length import entropy, lg
from beliefgraph.schema.times import from_micros

LEAST_REPORTS = 5
"""On each side of a change."""
LEAST_RISE = 0.1
MARGIN = 3.0
"""Bits asked beyond those that name the moment of the change."""


def find_drift(times: Sequence[int], unrouted: Sequence[bool]) -> Drift:
    """Look for the moment at which two shares, the later one higher, code the reports best."""
    total = len(times)
    order = np.argsort(times, kind="stable")
    moments, missed = np.array(times)[order], np.cumsum(np.array(unrouted, bool)[order])
    drift = Drift(reports=total, share=missed[-1] / total if total else 0)
    cuts = np.flatnonzero(np.diff(moments)) + 1
    cuts = cuts[(cuts >= LEAST_REPORTS) & (total - cuts >= LEAST_REPORTS)]
    if not len(cuts):
        return drift
    early, late = missed[cuts - 1], missed[-1] - missed[cuts - 1]
    before, after = early / cuts, late / (total - cuts)
    saved = entropy(missed[-1], total - missed[-1]) - entropy(early, cuts - early)
    saved = (saved - entropy(late, total - cuts - late)) * (after - before >= LEAST_RISE)
    best = int(saved.argmax())
    if saved[best] > lg(len(cuts)) + MARGIN:
        drift.rising, drift.since = True, from_micros(int(moments[cuts[best]]))
        drift.before, drift.after = float(before[best]), float(after[best])
        drift.warning = (
            f"Since {drift.since:%Y-%m-%d %H:%M} UTC, {drift.after:.0%} of reports fit no"
            f" hypothesis, up from {drift.before:.0%}. The network may be missing something."
        )
    return drift
