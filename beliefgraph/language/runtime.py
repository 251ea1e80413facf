"""Run a Hugging Face model with ONNX Runtime, from a copy that is exported once."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Literal

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from beliefgraph.errors import UnavailableError
from beliefgraph.settings import Settings

if TYPE_CHECKING:
    from tokenizers import Encoding

Floats = NDArray[np.float32]
Task = Literal["embedding", "entailment", "question-answering"]

# Part of each export's folder name: raise it when an export would come out differently.
EXPORT_FORMAT = 2

_loading = Lock()


class Model:
    """An exported model. Several threads may use it at once.

    Each text runs alone and unpadded. Integer arithmetic takes its scale from the whole input,
    so in a batch one text would change the result of another.
    """

    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        about = json.loads((folder / "about.json").read_text(encoding="utf-8"))
        self.labels: list[str] = about["labels"]
        self.prompt: str = about["prompt"]
        self.max_tokens: int = about["max_tokens"]
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(self.max_tokens)
        # "[SEP]" in a report is the report's text, not a mark for the model.
        self.tokenizer.encode_special_tokens = True
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        # A plan is kept for each length of input, which grows with the variety of the text.
        options.enable_mem_pattern = False
        # Without this, x64 processors that lack VNNI overflow in 8-bit products.
        options.add_session_config_entry("session.x64quantprecision", "1")
        self._session = onnxruntime.InferenceSession(
            folder / "model.onnx", options, providers=["CPUExecutionProvider"]
        )
        self._typed = any(given.name == "token_type_ids" for given in self._session.get_inputs())

    def run(self, encodings: Sequence["Encoding"]) -> list[Floats]:
        """Return the output for each of `self.tokenizer`'s encodings.

        That is a vector for "embedding", the row of `deberta.Classifier` for "entailment", and
        tokens by (start, end) logits for "question-answering".
        """
        if len(encodings) < 2 or _threads() == 1:
            return [self._run_one(encoding) for encoding in encodings]
        with ThreadPoolExecutor(_threads()) as pool:
            return list(pool.map(self._run_one, encodings))

    def _run_one(self, encoding: "Encoding") -> Floats:
        given = {"input_ids": np.array([encoding.ids], np.int64)}
        if self._typed:
            given["token_type_ids"] = np.array([encoding.type_ids], np.int64)
        output: Floats = self._session.run(None, given)[0][0].copy()
        return output


def load_model(name: str, task: Task) -> Model:
    """Return a model by its Hugging Face name or its folder, exporting it at first use."""
    with _loading:
        return _load(name, task, _export_folder(name, task))


@cache
def _load(name: str, task: Task, folder: Path) -> Model:
    if not folder.exists():
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{folder}.lock"):
                if not folder.exists():
                    _export(name, task, folder)
        except OSError as error:
            raise UnavailableError(f'Cannot keep the model "{name}": {error}') from error
    try:
        return Model(folder)
    except Exception as error:  # Neither ONNX Runtime nor tokenizers has a narrower base class.
        raise UnavailableError(
            f'The copy of the model "{name}" cannot be loaded. Delete {folder} to make it again.'
        ) from error


def _export_folder(name: str, task: Task) -> Path:
    identity = [name, task, str(EXPORT_FORMAT)]
    if name and Path(name).is_dir():
        # A model that is trained again in the same folder is another model.
        files = sorted(path for path in Path(name).resolve().rglob("*") if path.is_file())
        identity += [f"{path} {path.stat().st_size} {path.stat().st_mtime_ns}" for path in files]
    digest = hashlib.sha256("\n".join(identity).encode()).hexdigest()[:12]
    readable = re.sub(r"[^\w.-]+", "-", Path(name).name)[:60]
    return Settings().cache / "models" / f"{readable}-{digest}"


def _export(name: str, task: Task, folder: Path) -> None:
    """Export in a process of its own, so that PyTorch and its memory leave with it."""
    partial = Path(f"{folder}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    print(f"Fetching and preparing the model {name}. This happens once.", file=sys.stderr)
    done = subprocess.run(
        [sys.executable, "-P", "-m", "beliefgraph.language.export", name, task, str(partial)],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        shutil.rmtree(partial)
        cause = (done.stderr.strip().splitlines() or [f"exit status {done.returncode}"])[-1]
        raise UnavailableError(
            f'Cannot get the model "{name}". Check its name or folder, and that Hugging Face '
            f"can be reached. The cause: {cause}"
        )
    partial.rename(folder)


@cache
def _threads() -> int:
    """Return how many texts run at once: one for each core, or `OMP_NUM_THREADS`."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    if asked.isdecimal() and int(asked):
        return int(asked)
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
