"""Runs a function in a process of its own, so that its time and memory can be limited."""

import faulthandler
import os
import pickle
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from threading import BoundedSemaphore
from typing import Any, NamedTuple

from beliefgraph.errors import BeliefGraphError, InputError, LimitError, UnavailableError

POLL_SECONDS = 0.05
OVERHEAD_MEGABYTES = 400
"""What Python and Java's own machinery take, beside the heap."""
MIN_MEGABYTES = 16

_turns = BoundedSemaphore(max(2, os.cpu_count() or 1))


class Budget(NamedTuple):
    """What one job may cost."""

    seconds: float = 300
    megabytes: int = 2048

    def out_of_memory(self, job: str) -> LimitError:
        """Return the error for a job that needs more."""
        return LimitError(f"{job} needs over {self.megabytes:,} MB of memory, and was stopped.")


def run_apart(job: str, budget: Budget, function: str, *arguments: Any) -> Any:
    """Return what `module:function` gives. `job` names the work in an error."""
    import psutil

    if not 0 < budget.seconds <= 10**6 or budget.megabytes < MIN_MEGABYTES:
        raise InputError(f"Allow more than 0 seconds, and at least {MIN_MEGABYTES} MB of memory.")
    with _turns, tempfile.TemporaryDirectory() as folder:
        request, answer, log = (Path(folder, name) for name in ("request", "answer", "log"))
        request.write_bytes(pickle.dumps((budget.seconds, function, arguments)))
        with log.open("wb") as out:
            process = psutil.Popen(
                [sys.executable, "-m", __name__],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=out,
            )
        deadline = time.monotonic() + budget.seconds
        try:
            while process.poll() is None:
                if time.monotonic() > deadline:
                    raise LimitError(f"{job} ran for {budget.seconds:g} seconds, and was stopped.")
                with suppress(psutil.Error):
                    if process.memory_info().rss >> 20 > budget.megabytes + OVERHEAD_MEGABYTES:
                        raise budget.out_of_memory(job)
                time.sleep(POLL_SECONDS)
        finally:
            with suppress(psutil.Error):
                process.kill()
            process.wait()
        if not answer.exists():
            said = log.read_text(errors="replace").strip()
            if "OutOfMemoryError" in said:
                raise budget.out_of_memory(job)
            raise UnavailableError(f"{job} failed: {said.rpartition(chr(10))[2][:500]}")
        result, refusal = pickle.loads(answer.read_bytes())
    if refusal:
        raise refusal
    return result


def _serve() -> None:
    seconds, function, arguments = pickle.loads(Path("request").read_bytes())
    # Ends this process even if the one that watches it has been killed.
    faulthandler.dump_traceback_later(seconds + 5, exit=True)
    module, _, name = function.partition(":")
    try:
        outcome: Any = getattr(import_module(module), name)(*arguments), None
    except BeliefGraphError as error:
        outcome = None, error
    Path("answer").write_bytes(pickle.dumps(outcome))
    os._exit(0)


if __name__ == "__main__":
    _serve()
