"""Texts as unit vectors, close together where they mean much the same."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from beliefgraph.language.runtime import Floats, Model, load_model

DEFAULT_EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"

# Texts tokenised at a time, so that memory does not grow with the input.
_CHUNK = 512


class Embedder:
    """A sentence-transformers model, loaded at first use."""

    def __init__(self, name: str) -> None:
        self.name = name

    @cached_property
    def _model(self) -> Model:
        return load_model(self.name, "embedding")

    @cached_property
    def dimensions(self) -> int:
        """The length of each vector."""
        return len(self._model.run([self._model.tokenizer.encode("text")])[0])

    def encode(self, texts: Sequence[str]) -> Floats:
        """Return a unit vector for each text. It does not depend on the other texts."""
        vectors = np.empty((len(texts), self.dimensions), np.float32)
        for start in range(0, len(texts), _CHUNK):
            chunk = [self._model.prompt + text for text in texts[start : start + _CHUNK]]
            encodings = [self._model.tokenizer.encode(text) for text in chunk]
            for at, vector in enumerate(self._model.run(encodings), start):
                vectors[at] = vector / (np.linalg.norm(vector) or 1)
        return vectors


def embedder(name: str = DEFAULT_EMBEDDING_MODEL) -> Embedder:
    """Return the embedder for a sentence-transformers model, by its name or folder."""
    return Embedder(name)
