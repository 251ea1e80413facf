"""Check that public ontologies come back whole, and that reasoning on pizza.owl is as published.

Usage: python -m benchmarks.ontology_fidelity ONTOLOGIES_FOLDER

rdflib reads both the original and each export. The two are compared after canonicalisation, with
"a"^^xsd:string taken as "a", which RDF 1.1 defines it to be.
"""

import sys
from pathlib import Path

import pyoxigraph
import rdflib

from beliefgraph import BeliefGraph

NAME = "fidelity-benchmark"
SYNTAXES = {".owl": "xml", ".ttl": "turtle", ".nt": "nt", ".jsonld": "json-ld"}


def canonical(text: str | bytes, ending: str) -> set[str]:
    lines = rdflib.Graph().parse(data=text, format=SYNTAXES[ending]).serialize(format="nt")
    dataset = pyoxigraph.Dataset(pyoxigraph.parse(lines, pyoxigraph.RdfFormat.N_TRIPLES))
    dataset.canonicalize(pyoxigraph.CanonicalizationAlgorithm.UNSTABLE)
    return set(map(str, dataset))


def pizza(graph: BeliefGraph, folder: Path) -> None:
    graph.ontology.import_file(folder / "pizza.owl", NAME)
    graph.ontology.reason(NAME)
    rows = graph.cypher(
        """MATCH (a:Concept)
            -[:INFERRED_SUBCLASS_OF|INFERRED_EQUIVALENT_TO {ontology: $name}]->+(b)
        WHERE a <> b RETURN DISTINCT a.iri, b.iri""",
        {"name": NAME},
    )
    ours = {tuple(row.values()) for row in rows}
    lines = (folder / "pizza-subclass-pairs.tsv").read_text().splitlines()
    published = {tuple(line.split("\t")[:2]) for line in lines}
    print(
        f"pizza: {len(ours & published)} of {len(published)} pairs,"
        f" and {len(ours - published)} others"
    )
    for each in graph.ontology.explain(NAME).explanations:
        print(f"  {each.claim}: {len(each.axioms)} axioms")
    graph.ontology.drop(NAME)


def main(folder: Path) -> None:
    rdflib.NORMALIZE_LITERALS = False
    with BeliefGraph() as graph:
        pizza(graph, folder)
        for file in sorted(f for f in folder.iterdir() if f.suffix in SYNTAXES):
            original = canonical(file.read_bytes(), file.suffix)
            graph.ontology.import_file(file, NAME)
            same = [
                e for e in SYNTAXES if canonical(graph.ontology.export(NAME, e).text, e) == original
            ]
            print(
                f"{file.name}, {len(original):,} triples: the same in {' '.join(same)}", flush=True
            )
            graph.ontology.drop(NAME)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
