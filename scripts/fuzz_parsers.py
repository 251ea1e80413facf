"""Give each parser changed copies of good inputs, and list what else than an input error came out.

python -m scripts.fuzz_parsers [PARSER ...] [--seconds 10] [--seed 0] [--keep FOLDER]
"""

import argparse
import itertools
import signal
import tempfile
import time
import traceback
import warnings
from pathlib import Path
from random import Random

from benchmarks.scratch_store import scratch_graph
from tests.bad_input.mutation import as_bytes, sample
from tests.bad_input.parsers import NEEDING_A_STORE, PARSERS, survives

SLOW_SECONDS = 2
"""Of CPU time, for an input of a few kilobytes."""


class TooSlow(BaseException):
    pass


def interrupt(*_):
    raise TooSlow


def fuzz(name, parser, options, folder):
    """Return the number of distinct faults."""
    for good in parser.good:
        parser(good, sample(good) if parser.takes_file else good, folder)
    random, faults, read = Random(options.seed), set(), 0
    end = time.process_time() + options.seconds
    for tried, good in enumerate(itertools.cycle(parser.good)):
        if time.process_time() > end:
            break
        text = parser.bad(good, random)
        signal.setitimer(signal.ITIMER_VIRTUAL, SLOW_SECONDS)
        try:
            read += survives(parser, good, text, folder)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [frame for frame in frames if "beliefgraph/" in frame.filename][-1]
            place = f"{own.filename.rpartition('beliefgraph/')[2]}:{own.lineno}"
            if (kind := f"{type(error).__name__} at {place}") not in faults:
                faults.add(kind)
                kept = options.keep / f"{name.replace(' ', '-')}-{options.seed}-{tried}"
                kept.write_bytes(as_bytes(text))
                print(f"  {kind}: {own.line}\n    {str(error)[:150]!a} from {kept}")
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    print(f"{name}: {tried:,} inputs, {read:,} read, {len(faults)} faults", flush=True)
    return len(faults)


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("parsers", nargs="*", default=[*PARSERS, *NEEDING_A_STORE])
    arguments.add_argument("--seconds", type=float, default=10, help="of CPU, for each parser")
    arguments.add_argument("--seed", type=int, default=0)
    arguments.add_argument("--keep", type=Path, help="where the inputs that fail are written")
    options = arguments.parse_args()
    options.keep = options.keep or Path(tempfile.mkdtemp(prefix="fuzz-"))
    options.keep.mkdir(parents=True, exist_ok=True)
    signal.signal(signal.SIGVTALRM, interrupt)
    warnings.simplefilter("error", RuntimeWarning)
    faults = 0
    with tempfile.TemporaryDirectory() as folder:
        for name in options.parsers:
            if name in PARSERS:
                faults += fuzz(name, PARSERS[name], options, Path(folder))
                continue
            with scratch_graph() as graph, NEEDING_A_STORE[name](graph) as parser:
                faults += fuzz(name, parser, options, Path(folder))
    raise SystemExit(faults > 0)


if __name__ == "__main__":
    main()
