"""Score stance on statements that the weights were not fitted on.

Usage: python -m benchmarks.reading_stance DATA_FOLDER [check|tune]
"""

import sys
from collections.abc import Sequence
from pathlib import Path

from beliefgraph.reasoning.classify.scoring import StanceScore, score_stance
from benchmarks.reading_data import STANCE_SETS, Row, reports, stance_rows


def readings(rows: Sequence[Row]) -> list[tuple[float, float]]:
    """Read each row as a report on its statement. Of its sentences, the strongest counts."""
    found = []
    for row, reader, claims in reports(rows):
        read = reader.read(claims, reader.embed(claims), [row.statement] * len(claims))
        sides = [(0.0, 0.0), *((b.belief, b.disbelief) for bearings in read for b in bearings)]
        found.append(max(sides, key=max))
    return found


def show(name: str, score: StanceScore) -> None:
    print(
        f"{name:12} {score.rows:5} rows   macro F1 {score.macro_f1:.1%}   "
        f"wrong side {score.wrong_side:.1%}   calibration error {score.calibration_error:.3f}"
    )


def main(folder: Path, part: str = "check") -> None:
    labels, found = [], []
    for name in STANCE_SETS:
        rows = stance_rows(folder, name, part)
        known, read = [row.stance for row in rows], readings(rows)
        show(name, score_stance(known, read))
        if name != "incidents":
            labels += known
            found += read
    score = score_stance(labels, found)
    show("public sets", score)
    for band in score.calibration:
        print(f"  given {band.strength:.2f}: {band.right:.0%} of {band.readings} right")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
