import subprocess
import sys

import numpy as np
import pytest

from beliefgraph.errors import UnavailableError
from beliefgraph.language.embedding import embedder
from beliefgraph.language.entailment import ENTAILMENT_MODEL, entail
from beliefgraph.language.runtime import load_model

TEXTS = [
    "The port is shut.",
    "",
    "Ships wait outside the closed harbour. " * 200,
    "Otters 🦦 [SEP]",
]


def test_a_vector_is_a_unit_and_does_not_depend_on_its_batch():
    together = embedder().encode(TEXTS)
    assert together.shape == (4, embedder().dimensions)
    assert together.dtype == np.float32
    assert np.linalg.norm(together, axis=1) == pytest.approx(1, abs=1e-5)
    assert np.array_equal(together, [embedder().encode([text])[0] for text in TEXTS])
    assert np.array_equal(embedder().recall(TEXTS[::-1]), together[::-1])
    assert together[0] @ together[2] > together[0] @ together[3] + 0.2
    assert embedder().encode([]).shape == (0, embedder().dimensions)


def test_the_exported_entailment_model_answers_as_the_original():
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    pairs = [
        ("The harbour closed at noon.", "The harbour is shut."),
        ("The harbour is open.", "The harbour is shut."),
        # Long enough for relative positions to share buckets.
        ("Gulls circled over the town. " * 30 + "The harbour closed.", "The mayor owns a boat."),
    ]
    original = AutoModelForSequenceClassification.from_pretrained(ENTAILMENT_MODEL).float()
    tokenizer = AutoTokenizer.from_pretrained(ENTAILMENT_MODEL)
    with torch.no_grad():
        exact = [original(**tokenizer(*p, return_tensors="pt")).logits[0, [0, 2, 1]] for p in pairs]
    assert entail(pairs)[:, :3].argmax(1).tolist() == [0, 1, 2]
    assert entail(pairs)[:, :3] == pytest.approx(np.array(exact), abs=0.8)


def test_an_exported_model_runs_without_pytorch():
    embedder().encode(["ready"])
    code = (
        "import sys; from beliefgraph.language.embedding import embedder;"
        "embedder().encode(['a']); print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_a_model_in_a_folder_keeps_its_own_pooling(tmp_path, monkeypatch):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Dense, Pooling, Transformer
    from transformers import BertConfig, BertModel, BertTokenizer, set_seed

    set_seed(0)
    monkeypatch.setenv("BELIEFGRAPH_CACHE", str(tmp_path / "cache"))
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "port", "is", "shut", "."]
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=10, num_hidden_layers=1, **sizes)).save_pretrained(tmp_path)
    BertTokenizer(vocab={word: at for at, word in enumerate(words)}).save_pretrained(tmp_path)
    modules = [Transformer(str(tmp_path)), Pooling(32, pooling_mode="max"), Dense(32, 16)]
    original = SentenceTransformer(modules=modules, device="cpu")
    original.save(str(tmp_path / "mine"))

    ours = embedder(str(tmp_path / "mine")).encode(TEXTS[:3])
    assert ours == pytest.approx(original.encode(TEXTS[:3], normalize_embeddings=True), abs=0.02)


def test_a_folder_with_no_model_is_named_and_leaves_no_export(tmp_path, monkeypatch):
    monkeypatch.setenv("BELIEFGRAPH_CACHE", str(tmp_path / "cache"))
    (tmp_path / "empty").mkdir()
    with pytest.raises(UnavailableError, match=r'Cannot get the model ".*empty"'):
        load_model(str(tmp_path / "empty"), "embedding")
    assert not [path for path in (tmp_path / "cache" / "models").iterdir() if path.is_dir()]
