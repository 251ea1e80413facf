"""Whether one text bears another out, contradicts it, or does neither."""

from collections.abc import Sequence

import numpy as np

from beliefgraph.language.runtime import Floats, load_model

ENTAILMENT_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"

_LABELS = ("entailment", "contradiction", "neutral")


def entail(pairs: Sequence[tuple[str, str]]) -> Floats:
    """Return the logits of for, against and neither, for each (text, statement)."""
    if not pairs:
        return np.empty((0, len(_LABELS)), np.float32)
    model = load_model(ENTAILMENT_MODEL, "sequence-classification")
    logits = np.stack(model.run([model.tokenizer.encode(*pair) for pair in pairs]))
    return logits[:, [model.labels.index(label) for label in _LABELS]]
