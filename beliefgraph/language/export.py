"""Write a Hugging Face model as ONNX, in 8-bit integers where that leaves its answers alone.

`runtime` runs this module as a program, with the arguments NAME TASK FOLDER.
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch
import transformers
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from beliefgraph.language import deberta

Feed = dict[str, NDArray[np.int64]]
Forward = Callable[[dict[str, torch.Tensor]], torch.Tensor]

# Attention's cost grows with the square of this, and few models were trained on more.
MAX_TOKENS = 512
# The share of a channel's range that moves from the activations to the weights.
SMOOTHING = 0.7
# The channels of a layer that stay in floating point. More gained nothing when measured.
OUTLIERS = 32
# A table with more rows than this is of words, not of positions.
MIN_VOCABULARY = 5000
# The largest error of the integer model, relative to the output's size, that is accepted.
MAX_ERROR = 0.2

_MODEL_CLASSES = {
    "entailment": "AutoModelForSequenceClassification",
    "question-answering": "AutoModelForQuestionAnswering",
}

# Varied text, all of it fiction, from which each channel's range is taken.
SAMPLES = (
    ("Crane operators walked out at dawn.", "Dock workers are on strike."),
    ("The ministry denied on 3 May 2021 that 4,200 troops had crossed.", "Troops crossed."),
    ("what is the balance of my savings account", "Who is asking?"),
    ("GUNMEN ATTACKED THE POWER STATION IN SAN TELMO, POLICE SAID.", "Nobody was attacked."),
    ("The loader runs cmd.exe /c and writes %TEMP%\\a.dll to disk", "It is malware"),
    ("I don't think she knew that he'd left, did she?", "He had left"),
    (
        "In a trial of 312 patients (mean age 54), the drug did not shorten the illness, although "
        "fever fell sooner; the authors, who were paid by its maker, call for a larger study.",
        "The drug cures the illness in most of the people who take it.",
    ),
    (
        '"Rainfall has risen by 12% since 1950," said Dr. Ana Reyes of the Averly Institute, '
        "but the glaciers are still shrinking and the sea is warmer than at any time on record.",
        "Where is the climate changing?",
    ),
)


class _Traced(torch.nn.Module):
    """The model as a function of one unpadded text."""

    def __init__(self, model: torch.nn.Module, names: list[str], forward: Forward) -> None:
        super().__init__()
        self.model, self.names, self.call = model, names, forward

    def forward(self, *given: torch.Tensor) -> torch.Tensor:
        mask = {"attention_mask": torch.ones_like(given[0])}
        return self.call(dict(zip(self.names, given, strict=True)) | mask)


def export(name: str, task: str, folder: Path) -> None:
    """Write model.onnx with its weights, tokenizer.json and about.json into `folder`."""
    model, tokenizer, forward, about = (_embedding if task == "embedding" else _head)(name, task)
    paired = task in ("entailment", "question-answering")
    asked = {"return_token_type_ids": True} if task == "entailment" else {}
    encoded = [tokenizer(*pair[: 1 + paired], **asked) for pair in SAMPLES]
    names = [key for key in ("input_ids", "token_type_ids") if key in encoded[0]]
    feeds = [{key: np.array([one[key]], np.int64) for key in names} for one in encoded]
    path = folder / "model.onnx"
    torch.onnx.export(
        _Traced(model, names, forward).eval(),
        tuple(torch.from_numpy(ids) for ids in feeds[0].values()),
        path,
        input_names=names,
        dynamic_axes={key: {1: "tokens"} for key in names},
        opset_version=17,
        dynamo=False,
    )
    # Past 2 GB the weights lie in files beside the graph, and the model stays as it is.
    if len(list(folder.iterdir())) == 1:
        _shrink(path, feeds)
        _make_ready(path)
    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "about.json").write_text(json.dumps(about), encoding="utf-8")


def _embedding(name: str, task: str) -> tuple[Any, Any, Forward, dict[str, Any]]:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(name, device="cpu").float()
    prompt = model.prompts.get(model.default_prompt_name or "") or ""
    limit = min(model.max_seq_length or MAX_TOKENS, MAX_TOKENS)
    about = {"labels": [], "prompt": prompt, "max_tokens": limit}
    return model, model.tokenizer, lambda given: model(given)["sentence_embedding"], about


def _head(name: str, task: str) -> tuple[Any, Any, Forward, dict[str, Any]]:
    kind = getattr(transformers, _MODEL_CLASSES[task])
    model = kind.from_pretrained(name).float()
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)

    def forward(given: dict[str, torch.Tensor]) -> torch.Tensor:
        output = model(**given)
        return torch.stack([output.start_logits, output.end_logits], dim=-1)

    labels = [label for _, label in sorted(model.config.id2label.items())]
    limit = min(tokenizer.model_max_length, MAX_TOKENS)
    about = {"labels": labels, "prompt": "", "max_tokens": limit}
    if task == "entailment":
        return model, tokenizer, deberta.Classifier(model, limit), about
    return model, tokenizer, forward, about


def _shrink(path: Path, feeds: list[Feed]) -> None:
    """Fold the graph's constants, then keep an integer form of it if that answers alike."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    folded = path.with_name("folded.onnx")
    options.optimized_model_filepath = str(folded)
    onnxruntime.InferenceSession(path, options)
    folded.replace(path)
    model = onnx.load(path)
    exact = np.concatenate([found[0].ravel() for found in _run(model, feeds)])
    _quantise(model, feeds)
    rough = np.concatenate([found[0].ravel() for found in _run(model, feeds)])
    if np.linalg.norm(rough - exact) <= MAX_ERROR * np.linalg.norm(exact):
        onnx.save(model, path)


def _make_ready(path: Path) -> None:
    """Fuse the graph now, and lay the weights beside it, which processes then map and share."""
    options = onnxruntime.SessionOptions()
    # The level above this one would suit only this machine's processor.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(ready := path.with_name("ready.onnx"))
    options.add_session_config_entry(
        "session.optimized_model_external_initializers_file_name", "weights.bin"
    )
    onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    ready.replace(path)


def _run(model: onnx.ModelProto, feeds: list[Feed]) -> list[list[NDArray[np.float32]]]:
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.x64quantprecision", "1")
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    names = [given.name for given in session.get_inputs()]
    return [session.run(None, {name: feed[name] for name in names}) for feed in feeds]


def _ranges(model: onnx.ModelProto, names: list[str], feeds: list[Feed]) -> dict[str, Any]:
    """Return the largest size that each channel of the named activations reaches."""
    model.graph.output.extend(helper.make_empty_tensor_value_info(name) for name in names)
    runs = _run(model, feeds)
    del model.graph.output[1:]
    return {
        name: np.max([np.abs(run[at]).reshape(-1, run[at].shape[-1]).max(0) for run in runs], 0)
        for at, name in enumerate(names, 1)
    }


def _quantise(model: onnx.ModelProto, feeds: list[Feed]) -> None:
    """Turn each dense layer into an 8-bit one, and keep the table of words in 16 bits."""
    graph = model.graph
    stored = {tensor.name: tensor for tensor in graph.initializer}
    shapes = {name: tuple(tensor.dims) for name, tensor in stored.items()}
    dense = [
        n for n in graph.node if n.op_type == "MatMul" and len(shapes.get(n.input[1], ())) == 2
    ]
    ranges = _ranges(model, sorted({node.input[0] for node in dense}), feeds)
    rewritten = _Graph()
    for node in graph.node:
        if node.op_type == "MatMul" and len(shapes.get(node.input[1], ())) == 2:
            weight = numpy_helper.to_array(stored[node.input[1]])
            rewritten.dense(node.input[0], weight, ranges[node.input[0]], node.output[0])
        elif node.op_type == "Gather" and _is_word_table(stored.get(node.input[0])):
            table = numpy_helper.to_array(stored[node.input[0]]).astype(np.float16)
            rows = rewritten.add("Gather", table, node.input[1])
            rewritten.add("Cast", rows, output=node.output[0], to=onnx.TensorProto.FLOAT)
        else:
            rewritten.nodes.append(node)
    used = {name for node in rewritten.nodes for name in node.input}
    kept = [tensor for tensor in graph.initializer if tensor.name in used] + rewritten.constants
    graph.CopyFrom(helper.make_graph(rewritten.nodes, graph.name, graph.input, graph.output, kept))


def _is_word_table(tensor: onnx.TensorProto | None) -> bool:
    if tensor is None or tensor.data_type != onnx.TensorProto.FLOAT:
        return False
    return len(tensor.dims) == 2 and tensor.dims[0] > MIN_VOCABULARY


class _Graph:
    """The nodes and new constants of a graph that is being rewritten."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self._smoothed: dict[tuple[str, bool], str] = {}

    def add(self, operator: str, *given: str | NDArray[Any], output: str = "", **more: Any) -> str:
        """Add a node, and return the name of its output."""
        names = []
        for value in given:
            if not isinstance(value, str):
                self.constants.append(numpy_helper.from_array(value, f"c{len(self.constants)}"))
                value = self.constants[-1].name
            names.append(value)
        output = output or f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **more))
        return output

    def dense(self, source: str, weight: NDArray[Any], reach: NDArray[Any], output: str) -> None:
        """Add `source @ weight` in 8 bits, where each channel of `source` runs up to `reach`.

        A few channels of a transformer run a hundred times larger than the rest, and would take
        the whole 8-bit range. So each channel is divided by a factor that its weights then carry
        (Xiao et al. 2023). After the activation function that is not enough, and the largest
        channels stay in floating point (Dettmers et al. 2022).
        """
        factor = np.maximum(reach, np.median(reach) + 1e-6) ** SMOOTHING
        smoothing, scaled = 1 / factor, weight * factor[:, None]
        narrows = weight.shape[0] >= 2 * weight.shape[1] > OUTLIERS
        largest = np.sort(np.argsort(reach)[-OUTLIERS:])
        if narrows:
            smoothing[largest] = scaled[largest] = 0
        if (source, narrows) not in self._smoothed:
            self._smoothed[source, narrows] = self.add("Mul", source, smoothing.astype(np.float32))
        step = (np.abs(scaled).max(0) / 127 + 1e-12).astype(np.float32)
        product = self.add(
            "DynamicQuantizeMatMul",
            self._smoothed[source, narrows],
            np.round(scaled / step).astype(np.int8),
            step,
            output="" if narrows else output,
            domain="com.microsoft",
        )
        if narrows:
            rest = self.add("MatMul", self.add("Gather", source, largest, axis=-1), weight[largest])
            self.add("Add", product, rest, output=output)


if __name__ == "__main__":
    try:
        export(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
    except Exception as error:
        sys.exit(str(error).strip().partition("\n")[0] or type(error).__name__)
