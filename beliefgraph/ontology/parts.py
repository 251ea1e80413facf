"""The axioms within a statement. Most hold one; blank nodes that are shared tie several."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from beliefgraph.ontology.statements import Statement, statements_in, triples_of
from beliefgraph.ontology.vocabulary import Triple


class Part(NamedTuple):
    """A triple about a named term, or a blank node that nothing points to, and all below it."""

    root: Triple | str
    triples: list[Triple]


def parts_of(statement: Statement) -> list[Part]:
    """Return the parts of a statement. Together they hold all its triples."""
    triples = triples_of(statement)
    about = defaultdict(list)
    for triple in triples:
        about[triple[0]].append(triple)

    def below(start: str) -> list[Triple]:
        nodes, seen, found = [start], {start}, []
        for node in nodes:
            for triple in about.get(node, ()) if node[0] == "_" else ():
                found.append(triple)
                if triple[2] not in seen:
                    seen.add(triple[2])
                    nodes.append(triple[2])
        return found

    parts = [Part(t, [t, *below(t[2])]) for t in triples if t[0][0] == "<"]
    covered = {t[0] for part in parts for t in part.triples}
    pointed_to = {t[2] for t in triples}
    for node in sorted(about, key=pointed_to.__contains__):
        if node not in covered:
            parts.append(Part(node, below(node)))
            covered.update(t[0] for t in parts[-1].triples)
    return parts


def rejoin(parts: Iterable[Part]) -> list[Statement]:
    """Return the statements that some parts of one statement make."""
    return statements_in(triple for part in parts for triple in part.triples)
