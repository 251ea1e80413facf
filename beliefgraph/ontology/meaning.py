"""The concept whose name is nearest in meaning to an entity's."""

import hashlib
import secrets
from collections.abc import Sequence

import numpy as np

from beliefgraph.language.embedding import DEFAULT_EMBEDDING_MODEL, embedder
from beliefgraph.language.runtime import Floats
from beliefgraph.ontology.hierarchy import Hierarchy
from beliefgraph.ontology.vocabulary import spaced
from beliefgraph.schema.database import Database

NEAR = 0.62
"""The least cosine for a link. Chosen with benchmarks/ontology_linking.py."""
NAMES_AT_ONCE = 256


def nearest_concepts(
    db: Database, hierarchy: Hierarchy, names: Sequence[str]
) -> list[tuple[str, float] | None]:
    """Return for each name the nearest concept and its cosine, if any is near."""
    known = [
        (concept.iri, spaced(name))
        for concept in sorted(hierarchy.concepts.values())
        if not concept.deprecated
        for name in (concept.label, *concept.synonyms)
    ]
    if not known or not names:
        return [None] * len(names)
    vectors, found = _vectors(db, [name for _, name in known]), []
    for start in range(0, len(names), NAMES_AT_ONCE):
        db.progress("Comparing meanings", start, len(names))
        cosines = embedder().encode(names[start : start + NAMES_AT_ONCE]) @ vectors.T
        for row in cosines:
            best = int(row.argmax())
            found.append(
                (known[best][0], round(float(row[best]), 3)) if row[best] >= NEAR else None
            )
    return found


def _vectors(db: Database, names: list[str]) -> Floats:
    """Encode names, through a cache of 256 files: an edit then costs one file, not all."""
    folder = db.settings.cache / "concepts"
    folder.mkdir(parents=True, exist_ok=True)
    shelves: dict[int, list[str]] = {}
    for name in sorted(set(names)):
        shelves.setdefault(hashlib.sha256(name.encode()).digest()[0], []).append(name)
    vectors: dict[str, Floats] = {}
    for some in shelves.values():
        digest = hashlib.sha256(repr((DEFAULT_EMBEDDING_MODEL, some)).encode()).hexdigest()
        if not (file := folder / f"{digest[:32]}.npy").exists():
            db.progress("Encoding concepts", len(vectors), len(names))
            draft = folder / f"{secrets.token_hex(8)}.part.npy"
            np.save(draft, embedder().encode(some))
            draft.replace(file)
        vectors.update(zip(some, np.load(file), strict=True))
    return np.stack([vectors[name] for name in names])
