"""Whether one text bears another out, contradicts it, or does neither."""

from collections.abc import Sequence

import numpy as np

from beliefgraph.language.runtime import Floats, load_model

ENTAILMENT_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"

_LABELS = ("entailment", "contradiction", "neutral")


def entail(pairs: Sequence[tuple[str, str]]) -> Floats:
    """Return a row for each (text, statement).

    It holds the logits of for, against and neither, and then the model's inner states, which say
    more of how the two relate than the logits do.
    """
    if not pairs:
        return np.empty((0, len(_LABELS)), np.float32)
    model = load_model(ENTAILMENT_MODEL, "entailment")
    rows = np.stack(model.run([model.tokenizer.encode(*pair) for pair in pairs]))
    rows[:, : len(_LABELS)] = rows[:, [model.labels.index(label) for label in _LABELS]]
    return rows
