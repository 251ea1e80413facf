"""CPU time and peak memory of reading and validating judged records, with no database.

python -m benchmarks.reading_files [ROWS]
"""

import csv
import json
import random
import resource
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from beliefgraph.ingest.inputs import Problems, read_records, records_from


def rows(count: int) -> Iterator[dict[str, Any]]:
    chance = random.Random(0)
    for number in range(count):
        yield {
            "id": f"r{number}",
            "hypothesis": f"h{chance.randrange(1000)}",
            "belief": round(chance.random() * 0.6, 3),
            "disbelief": round(chance.random() * 0.3, 3),
            "source": f"source {chance.randrange(50)}",
            "time": datetime.fromtimestamp(1_700_000_000 + number, UTC).isoformat(),
        }


def write(path: Path, count: int) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            table = csv.DictWriter(file, list(next(rows(1))))
            table.writeheader()
            table.writerows(rows(count))
        elif path.suffix == ".jsonl":
            file.writelines(json.dumps(row) + "\n" for row in rows(count))
        else:
            file.writelines("[,"[n > 0] + json.dumps(row) for n, row in enumerate(rows(count)))
            file.write("]")


def measure(path: Path) -> str:
    problems = Problems()
    start = time.process_time()
    count = sum(map(len, read_records([path], problems)))
    each = (time.process_time() - start) / count * 1e6
    problems.raise_if_any()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    return f"{path.suffix:7}{count:>10,} records {each:6.1f} µs each {megabytes:6.0f} MB"


def main(count: int) -> None:
    with TemporaryDirectory() as folder:
        for ending in ("csv", "jsonl", "json"):
            path = Path(folder, f"records.{ending}")
            write(path, count)
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                print(fresh.submit(measure, path).result())
    singles = list(rows(10_000))
    start = time.process_time()
    for row in singles:
        records_from([row], Problems())
    print(f"one object at a time: {(time.process_time() - start) / len(singles) * 1e6:.0f} µs")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
