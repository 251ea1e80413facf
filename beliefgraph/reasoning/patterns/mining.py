"""Mine a selection, keep what was found, and classify with it."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from pydantic import BaseModel, ValidationError

from beliefgraph.errors import ConflictError, InputError, invalid
from beliefgraph.reasoning.belief.networks.spec import MAX_NAME
from beliefgraph.reasoning.belief.structure import current_structure
from beliefgraph.reasoning.names import checked_name
from beliefgraph.reasoning.patterns import graphs, pictures, queries, store
from beliefgraph.reasoning.patterns.files import parse_patterns, read_graph, write_g
from beliefgraph.reasoning.patterns.kept import show_mining
from beliefgraph.reasoning.patterns.options import Options
from beliefgraph.reasoning.patterns.results import (
    Classified,
    Instance,
    Mined,
    Pattern,
    PatternEdge,
)
from beliefgraph.reasoning.patterns.search.discovery import (
    COVERING,
    Discovered,
    Drawing,
    discover,
    first_matches,
    settled,
)
from beliefgraph.reasoning.patterns.selection import (
    HUB,
    Selected,
    Selection,
    generalised,
    narrowed,
    select,
)
from beliefgraph.schema.cypher import Limits
from beliefgraph.schema.database import Database
from beliefgraph.schema.transaction import Transaction
from beliefgraph.words import counted

M = TypeVar("M", bound=BaseModel)
Selecting = str | Selection | Mapping[str, Any] | None
"""An imported graph's name, or a `Selection` or its fields."""


def _validated(model: type[M], given: M | Mapping[str, Any] | None) -> M:
    try:
        return model.model_validate(given or {})
    except ValidationError as error:
        raise invalid(error, model.__name__) from error


def _selection(given: Selecting) -> Selection:
    return _validated(Selection, {"graph": given} if isinstance(given, str) else given)


def mine(
    db: Database,
    selection: Selecting = None,
    options: Options | Mapping[str, Any] | None = None,
    *,
    name: str | None = None,
    given: str | None = None,
    given_name: str = "The given patterns",
    undirected: bool = False,
    compressed: bool = False,
    save: bool = True,
    limits: Limits | None = None,
) -> Mined:
    """Find the patterns in a selection, and store them in place of any mining of the same name.

    `given` is .g text, whose patterns compress the graph first. With `compressed`, the result
    holds the graph as compressed. With `limits`, a query may only read, and within them.
    """
    chosen, asked = _selection(selection), _validated(Options, options)
    name = checked_name(_usual_name(chosen) if name is None else name)
    drawings = parse_patterns(given, given_name, undirected) if given is not None else []
    selected = select(db, chosen, limits)
    graph = selected.graph = narrowed(selected.graph)
    if (chosen.positive or chosen.negative_query) and not (graph.positives and graph.negatives):
        raise InputError(f"There is no {'negative' if graph.positives else 'positive'} example.")
    asked = settled(asked, graph, "surprise" if chosen.kind == "evidence" else "mdl")
    found = discover(graph, asked, drawings, compressed, db.progress)
    mined = Mined(
        name=name,
        selection=chosen,
        options=asked,
        vertices=len(graph.labels),
        edges=len(graph.sources),
        positives=graph.positives,
        negatives=graph.negatives,
        search_seconds=found.seconds,
        complete=found.complete,
        compressed=found.compressed and write_g(found.compressed),
    )
    presenter = _Presenter(mined, selected)
    for number, each in enumerate(found.patterns, 1):
        (mined.patterns if each.iteration else mined.given).append(presenter.present(number, each))
    if save:
        _save(db, mined, selected)
    return mined


def _usual_name(selection: Selection) -> str:
    what = "unrouted" if selection.unrouted else selection.positive or selection.kind
    name = selection.graph or "-".join(filter(None, [selection.network, what]))
    return name.replace("/", "-")[:MAX_NAME]


class _Presenter:
    """Puts patterns in the terms of the store, in the order that they were found."""

    def __init__(self, mined: Mined, selected: Selected) -> None:
        self._mined, self._selected, graph = mined, selected, selected.graph
        self._examples = graph.example.tolist()
        self._vertices = int(np.count_nonzero(~graph.negative))
        self._edges = int(np.count_nonzero(~graph.negative[graph.sources]))
        names = graph.names
        self._wider = {names[w]: sorted(names[n] for n in some) for w, some in graph.below.items()}
        self._earlier: list[str] = []

    def present(self, number: int, found: Discovered) -> Pattern:
        sides: tuple[list[Instance], list[Instance]] = ([], [])
        examples: tuple[set[int], set[int]] = (set(), set())
        keys = self._selected.keys
        for vertices, edges in sorted(found.instances, key=lambda members: min(members[0])):
            negative = vertices[0] >= self._vertices
            example = self._examples[vertices[0]]
            ids = [key for v in vertices if (key := keys[v])] if keys else []
            if keys and not ids:
                ids = [keys[int(np.searchsorted(self._selected.graph.example, example))] or ""]
            examples[negative].add(example)
            sides[negative].append(
                Instance(
                    vertices=[v + 1 - negative * self._vertices for v in vertices],
                    edges=[e + 1 - negative * self._edges for e in edges],
                    ids=ids,
                )
            )
        drawing, id = found.drawing, f"{self._mined.name}-{number}"
        contains = [name for name in self._earlier if name in drawing.vertices]
        self._earlier += [found.name] if found.name else []
        hits, misses = map(len, examples)
        return Pattern(
            id=id,
            iteration=found.iteration,
            name=found.name,
            description=self._sentence(drawing, len(sides[0]), hits, misses),
            value=found.value,
            bits=found.bits,
            vertices=list(drawing.vertices),
            edges=[
                PatternEdge.model_validate({"from": a, "to": b, "label": label, "directed": way})
                for a, b, label, way in drawing.edges
            ],
            contains=contains,
            positives=hits,
            negatives=misses,
            cypher=queries.by_links(id)
            if contains or self._mined.options.threshold or drawing.vertices == [HUB]
            else self._query(drawing),
            instances=sides[0],
            negative_instances=sides[1],
        )

    def _sentence(self, drawing: Drawing, count: int, hits: int, misses: int) -> str:
        mined = self._mined
        evidence = mined.selection.kind == "evidence"
        what = (pictures.describe_answers if evidence else pictures.describe_shape)(drawing)
        where = counted(count, "place")
        if mined.negatives:
            where = (
                f"{hits:,} of {mined.positives:,} positive examples"
                f" and {misses:,} of {mined.negatives:,} negative ones"
            )
        elif evidence:
            where = f"{hits:,} of {mined.positives:,} pieces of evidence"
        return f"In {where}, {what}{', or nearly so' * bool(mined.options.threshold)}."

    def _query(self, drawing: Drawing) -> str:
        selection, selected = self._mined.selection, self._selected
        if selection.graph:
            return queries.in_graph(drawing, self._wider, selection.graph)
        if selection.query:
            return queries.in_store(drawing, self._wider, selected.tests)
        return queries.in_evidence(drawing, self._wider, selected.condition, store.ANSWERS)


def _save(db: Database, mined: Mined, selected: Selected) -> None:
    selection, every = mined.selection, [*mined.given, *mined.patterns]
    searchable = {"id", "name", "iteration", "description", "value", "bits", "cypher", "contains"}
    rows = [
        pattern.model_dump(include=searchable)
        | {"number": at, "instances": len(pattern.instances), "document": pattern.model_dump_json()}
        for at, pattern in enumerate(every)
    ]
    properties = {
        "name": mined.name,
        "kind": selection.kind,
        "measure": mined.options.eval,
        "network": selection.network,
        "graph_key": selected.graph_key,
        "document": mined.model_dump_json(exclude={"given", "patterns", "compressed"}),
    }

    def publish(tx: Transaction) -> None:
        if selection.network:
            current_structure(tx, selection.network)
        held = [each["key"] for each in store.graphs(tx, selection.graph or "")]
        if selection.graph and held != [selected.graph_key]:
            raise ConflictError(f'Graph "{selection.graph}" was replaced while it was mined.')
        before = [each["document"] for each in store.minings(tx, mined.name)]
        store.publish(tx, "Mining", key, properties)
        after = mined.model_dump(include={"selection", "options"}, exclude_defaults=True)
        tx.record_change("mine", mined.name, before[0] if before else None, after)

    offset = int(np.count_nonzero(~selected.graph.negative))
    with graphs.draft(db) as key:
        db.write(partial(store.add_patterns, key=key, patterns=rows))
        link = partial(store.link_members, key=key, kind=selection.kind, graph=selected.graph_key)
        for at, pattern in enumerate(every):
            members: list[tuple[int, int | str]] = []
            for n, instance in enumerate([*pattern.instances, *pattern.negative_instances], 1):
                shift = offset * (n > len(pattern.instances))
                members += [(n, v + shift) for v in instance.vertices if selection.graph]
                members += [(n, id) for id in instance.ids if id not in selected.unlinked]
            for start in range(0, len(members), store.ROWS_AT_ONCE):
                db.write(partial(link, number=at, rows=members[start : start + store.ROWS_AT_ONCE]))
        db.write(publish)


def classify(
    db: Database,
    model: str,
    examples: Selecting | Path,
    undirected: bool = False,
    limits: Limits | None = None,
) -> list[Classified]:
    """Classify examples by a mining that had negative ones. It stores nothing.

    An example is positive if it holds any of the best patterns. `examples` is a selection, in
    which a query's rows are the examples, or the `Path` of a graph's file.
    """
    mined = show_mining(db, model)
    if not mined.negatives:
        raise InputError(f'"{model}" was mined with no negative examples, so it is no model.')
    if isinstance(examples, Path):
        selected = Selected(read_graph(examples, undirected=undirected))
    else:
        plain = _selection(examples).model_copy(update={"generalise": False})
        selected = select(db, plain, limits, by_row=True)
    graph, named = selected.graph, [p for p in (*mined.given, *mined.patterns) if p.name]
    if any(label.startswith("any ") for pattern in named for label in pattern.vertices):
        graph = db.read(partial(generalised, graph=graph, network=mined.selection.network))
    rules = [(p.name or "", p.drawing(), bool(p.iteration)) for p in named]
    counted = [p for p in named if p.iteration]
    counted = counted if mined.options.eval in COVERING else counted[:1]
    missed = mined.positives - sum(pattern.positives for pattern in counted)
    passed = max(mined.negatives - sum(pattern.negatives for pattern in counted), 0)
    firsts = np.searchsorted(graph.example, np.arange(graph.positives + graph.negatives))
    found = []
    for example, at in enumerate(first_matches(graph, rules, mined.options)):
        right, wrong = (
            (passed, missed) if at is None else (named[at].positives, named[at].negatives)
        )
        key = selected.keys[firsts[example]] if firsts[example] < len(selected.keys) else None
        found.append(
            Classified(
                example=example + 1,
                id=key,
                positive=at is not None,
                confidence=(right + 1) / (right + wrong + 2),
                pattern=None if at is None else named[at].id,
                given=example < graph.positives,
            )
        )
    return found
