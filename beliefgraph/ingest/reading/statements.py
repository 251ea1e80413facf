"""Keeps the vectors of a network's statements and examples, which each process would make anew.

Corrected sentences are left out: they are reports' text, which must go when a report is erased.
"""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np

from beliefgraph.ingest.reading import store
from beliefgraph.language.embedding import embedder
from beliefgraph.schema.transaction import Transaction


def _keys(model: str, texts: Sequence[str]) -> list[str]:
    edition = embedder(model).edition
    return [blake2b(f"{edition}\0{text}".encode(), digest_size=12).hexdigest() for text in texts]


def lend_vectors(tx: Transaction, network: str, model: str, texts: Sequence[str]) -> None:
    """Give the embedder the stored vectors of those of these texts that it has not met."""
    if lacking := embedder(model).lacks(texts):
        for keys, data in tx.get(store.statement_vectors(network, with_vectors=True)):
            rows = np.frombuffer(data, "<f4").reshape(len(keys), -1)
            stored = dict(zip(keys, rows, strict=True))
            named = zip(lacking, _keys(model, lacking), strict=True)
            embedder(model).remember({text: stored[key] for text, key in named if key in stored})


def keep_vectors(tx: Transaction, network: str, model: str, texts: Sequence[str]) -> None:
    """Store the vectors of these texts, if the embedder has them all and the store does not."""
    if texts and not embedder(model).lacks(texts):
        keys = _keys(model, texts)
        if [[keys]] != tx.get(store.statement_vectors(network, with_vectors=False)):
            data = embedder(model).recall(texts).astype("<f4").tobytes()
            store.set_statement_vectors(tx, network, keys, data)
