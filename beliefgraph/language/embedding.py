"""Texts as unit vectors, close together where they mean much the same."""

from collections import OrderedDict
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from threading import Lock

import numpy as np

from beliefgraph.language.runtime import Floats, Model, edition, load_model

DEFAULT_EMBEDDING_MODEL = "sentence-transformers/all-mpnet-base-v2"

# Texts tokenised at a time, so that memory does not grow with the input.
_CHUNK = 512
# Vectors kept for `recall`: about 60 MB with the default model.
_REMEMBERED = 20_000
# What the default model gives for unrelated sentences is under this. Some models give 0.7.
_USUAL_FLOOR = 0.05
_UNRELATED = (
    "The bakery opens at six.",
    "Saturn has many moons.",
    "She lost the match in three sets.",
    "Interest rates rose again.",
    "Update the printer's driver.",
    "The senate passed the bill.",
    "Otters eat shellfish.",
    "He plays the cello badly.",
)


class Embedder:
    """A sentence-transformers model, loaded at first use."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._remembered: OrderedDict[str, Floats] = OrderedDict()
        self._remembering = Lock()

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

    @cached_property
    def edition(self) -> str:
        """What changes whenever the vectors would."""
        return edition(self.name, "embedding")

    def lacks(self, texts: Sequence[str]) -> list[str]:
        """Return those that `recall` would have to encode."""
        return [text for text in texts if text not in self._remembered]

    def remember(self, vectors: Mapping[str, Floats]) -> None:
        """Take vectors that this edition made earlier, for `recall`."""
        with self._remembering:
            self._remembered.update((text, vector.copy()) for text, vector in vectors.items())

    def recall(self, texts: Sequence[str]) -> Floats:
        """Encode texts that will be asked for again, as a network's are after each edit."""
        with self._remembering:
            kept = self._remembered
            new = [text for text in dict.fromkeys(texts) if text not in kept]
            kept.update(zip(new, map(np.copy, self.encode(new)), strict=True))
            vectors = np.empty((len(texts), self.dimensions), np.float32)
            for at, text in enumerate(texts):
                vectors[at] = kept[text]
                kept.move_to_end(text)
            while len(kept) > _REMEMBERED:
                kept.popitem(last=False)
            return vectors

    @cached_property
    def _floor(self) -> float:
        vectors = self.encode(_UNRELATED)
        cosines = (vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]
        return min(max(float(cosines.mean()) - _USUAL_FLOOR, 0.0), 0.99)

    def likeness(self, cosines: Floats) -> Floats:
        """Rescale cosines so that, with any model, unrelated texts are near 0 and the same is 1."""
        return (cosines - self._floor) / (1 - self._floor)


@lru_cache(maxsize=4)
def embedder(name: str = DEFAULT_EMBEDDING_MODEL) -> Embedder:
    """Return the embedder for a sentence-transformers model, by its name or folder."""
    return Embedder(name)
