"""Run a Hugging Face model with ONNX Runtime, from a copy that is exported once."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Literal

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from beliefgraph import workers
from beliefgraph.errors import UnavailableError
from beliefgraph.settings import Settings

if TYPE_CHECKING:
    from tokenizers import Encoding

Floats = NDArray[np.float32]
Task = Literal["embedding", "entailment", "question-answering"]
_Inputs = Sequence[tuple[list[int], list[int]]]

# Part of each export's folder name: raise it when an export would come out differently.
EXPORT_FORMAT = 3
# On a cluster, a piece of work must be worth its round trip.
INPUTS_SENT_TOGETHER = 8

_loading = Lock()


class Model:
    """An exported model. Several threads may use it at once.

    Each text runs alone and unpadded. Integer arithmetic takes its scale from the whole input,
    so in a batch one text would change the result of another.
    """

    def __init__(self, name: str, task: Task, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self._name, self._task = name, task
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
        inputs = [(encoding.ids, encoding.type_ids) for encoding in encodings]
        work, step = self.run_here, 1
        if workers.on_a_cluster():
            work, step = partial(_load_and_run, self._name, self._task), INPUTS_SENT_TOGETHER
        pieces = [inputs[start : start + step] for start in range(0, len(inputs), step)]
        return [row for rows in workers.spread(work, pieces, threads=True) for row in rows]

    def run_here(self, inputs: _Inputs) -> list[Floats]:
        """Return the output for each text's token ids and type ids."""
        names = ("input_ids", "token_type_ids")[: 1 + self._typed]
        rows = (
            {n: np.array([v], np.int64) for n, v in zip(names, i, strict=False)} for i in inputs
        )
        return [self._session.run(None, given)[0][0].copy() for given in rows]


def _load_and_run(name: str, task: Task, inputs: _Inputs) -> list[Floats]:
    return load_model(name, task).run_here(inputs)


def load_model(name: str, task: Task) -> Model:
    """Return a model by its Hugging Face name or its folder, exporting it at first use."""
    with _loading:
        return _load(name, task, _export_folder(name, task, Settings().cache))


def exported(name: str, task: Task, cache: Path) -> Path:
    """Return the folder of a model's export within a cache, making it if need be."""
    return _made(name, task, _export_folder(name, task, cache))


def _made(name: str, task: Task, folder: Path) -> Path:
    if not folder.exists():
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{folder}.lock"):
                if not folder.exists():
                    _export(name, task, folder)
        except OSError as error:
            raise UnavailableError(f'Cannot keep the model "{name}": {error}') from error
    return folder


@cache
def _load(name: str, task: Task, folder: Path) -> Model:
    _made(name, task, folder)
    try:
        return Model(name, task, folder)
    except Exception as error:  # Neither ONNX Runtime nor tokenizers has a narrower base class.
        raise UnavailableError(
            f'The copy of the model "{name}" cannot be loaded. Delete {folder} to make it again.'
        ) from error


def _export_folder(name: str, task: Task, cache: Path) -> Path:
    return cache / "models" / edition(name, task)


def edition(name: str, task: Task) -> str:
    """Return the name of a model's export, which changes whenever its results would."""
    identity = [name, task, str(EXPORT_FORMAT)]
    if name and Path(name).is_dir():
        # A model that is trained again in the same folder is another model.
        files = sorted(path for path in Path(name).resolve().rglob("*") if path.is_file())
        identity += [f"{path} {path.stat().st_size} {path.stat().st_mtime_ns}" for path in files]
    digest = hashlib.sha256("\n".join(identity).encode()).hexdigest()[:12]
    readable = re.sub(r"[^\w.-]+", "-", Path(name).name)[:60]
    return f"{readable}-{digest}"


def _export(name: str, task: Task, folder: Path) -> None:
    """Export in a process of its own, so that PyTorch and its memory leave with it."""
    draft = Path(f"{folder}.partial")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    print(f"Fetching and preparing the model {name}. This happens once.", file=sys.stderr)
    done = subprocess.run(
        [sys.executable, "-P", "-m", "beliefgraph.language.export", name, task, str(draft)],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        shutil.rmtree(draft)
        cause = (done.stderr.strip().splitlines() or [f"exit status {done.returncode}"])[-1]
        raise UnavailableError(
            f'Cannot get the model "{name}". Check its name or folder, and that Hugging Face '
            f"can be reached. The cause: {cause}"
        )
    draft.rename(folder)
