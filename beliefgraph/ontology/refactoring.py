"""Changes that reach every use of a term: rename, merge, move and delete."""

from collections.abc import Callable, Iterable

from beliefgraph.errors import ConflictError, InputError, NotFoundError
from beliefgraph.ontology import links, store
from beliefgraph.ontology.imports import closure
from beliefgraph.ontology.manchester.render import REIFYING, axiom_key, render
from beliefgraph.ontology.parts import Part, parts_of, rejoin
from beliefgraph.ontology.statements import (
    Statement,
    line,
    members,
    outgoing,
    owner_of,
    statements_in,
    triples_of,
)
from beliefgraph.ontology.terms import LABELS, role
from beliefgraph.ontology.vocabulary import (
    BUILT_IN,
    OWL,
    RDF,
    RDFS,
    SKOS,
    Kind,
    Triple,
    literal,
    local_name,
    value_of,
)
from beliefgraph.ontology.workspace import Workspace, identifier, mentions, squeeze

USES_SHOWN = 8
_GATHERINGS = (OWL.members, OWL.distinctMembers)
_CLASHES = (OWL.disjointWith, OWL.propertyDisjointWith, OWL.differentFrom)
_COMPARISONS = (*_CLASHES, OWL.equivalentClass, OWL.equivalentProperty, OWL.sameAs)


def stating(space: Workspace, part: Part) -> list[Statement]:
    """Return the ontology's statements that hold the same axiom."""
    key = axiom_key(part)
    named = [
        n for s, _, o in part.triples for n in (s, o) if n[0] == "<" and not n.startswith(BUILT_IN)
    ]
    if isinstance(part.root, str) or part.root[1] in _CLASHES or not named:
        candidates = space.usages(named[0] if named else part.triples[0][2])
    else:
        space.load(named[:2])
        candidates = [s for node in dict.fromkeys(named[:2]) for s in space.own(node)]
    return [s for s in candidates if any(axiom_key(each) == key for each in parts_of(s))]


def drop(
    space: Workspace, statements: Iterable[Statement], unwanted: Callable[[Part], bool]
) -> None:
    """Remove some axioms from statements, and keep whatever else those hold."""
    for statement in list(statements):
        parts = parts_of(statement)
        if len(kept := [part for part in parts if not unwanted(part)]) < len(parts):
            _replace(space, statement, rejoin(kept))


def drop_triples(
    space: Workspace, statements: Iterable[Statement], unwanted: Callable[[Triple], bool]
) -> None:
    """Remove some triples, and the annotations on them."""
    drop(space, statements, lambda part: bool((triple := _stated(part)) and unwanted(triple)))


def place(space: Workspace, node: str, parent_name: str) -> str:
    """Put a term under another, by the link that suits its kind. Return the parent."""
    link, kinds = _parent_link(space, node)
    parent = space.require(parent_name, kinds)
    if link != RDF.type and node in _above(space, parent, link):
        label = space.term(node).label
        raise InputError(
            f'"{parent_name}" is "{label}" or lies under it, so this would make a cycle.'
        )
    space.add(line((node, link, parent)))
    return parent


def move(space: Workspace, node: str, to: str, out_of: str | None) -> None:
    """Put a term under another, in place of all its named parents or of one."""
    link = _parent_link(space, node)[0]
    parents = _parents(space.own(node), node, link)
    if out_of and out_of not in parents:
        labels = (space.term(each).label for each in (node, out_of))
        raise NotFoundError('"{}" is not stated to be directly under "{}".'.format(*labels))
    left = set([out_of] if out_of else parents) - {place(space, node, to)}
    drop_triples(space, space.own(node), lambda t: _parent_in(t, node, link) in left)


def rename(space: Workspace, node: str, to: str, keep_iri: bool, force: bool) -> None:
    """Give a term another label or IRI."""
    term, target = space.term(node), space.expand(to)
    if not target:
        if taken := set(space.find(to, term.kinds, synonyms=False)) - {node}:
            raise ConflictError(f'"{to}" is taken, by {min(taken)}. To make them one, use merge.')
        spelt = squeeze(local_name(node)) == squeeze(identifier(term.label, "class"))
        if spelt and not keep_iri:
            kind: Kind = min(term.kinds) if term.kinds else "class"
            target = f"{node[: node.rindex(local_name(node))]}{identifier(to, kind)}>"
        _relabel(space, node, to)
    if target and target != node:
        if space.exists(target):
            raise ConflictError(f"{target} is in use. To make them one, use merge.")
        _refuse_if_needed(space, node, force, by_name=False)
        _substitute(space, node, target)


def merge(space: Workspace, node: str, into: str, force: bool) -> None:
    """Replace a term by another throughout."""
    term, target = space.term(node), space.term(into)
    if node == into or (term.kinds and target.kinds and term.kinds.isdisjoint(target.kinds)):
        raise InputError(f'"{term.label}" and "{target.label}" must be two terms of one kind.')
    _refuse_if_needed(space, node, force, by_name=False)
    # The two are one from now on. What put one under the other would make a cycle, and what told
    # them apart would leave nothing.
    for lower, upper in ((node, into), (into, node)):
        _detach(space, lower, upper)
    drop_triples(
        space, space.usages(node), lambda t: {t[0], t[2]} == {node, into} and t[1] in _COMPARISONS
    )
    for statement in space.usages(node):
        if mentions(statement, into):
            _leave_group(space, statement, node)
    drop_triples(space, space.own(node), lambda t: t[1] == OWL.deprecated)
    _make_synonyms(space, node, {name.text for name in target.labels})
    if not term.labels:
        space.add(line((into, SKOS.altLabel, literal(term.label))))
    _substitute(space, node, into)


def _detach(space: Workspace, lower: str, upper: str) -> None:
    link = _parent_link(space, lower)[0]
    leading = {
        p for p in _parents(space.own(lower), lower, link) if upper in _above(space, p, link)
    }
    drop_triples(space, space.own(lower), lambda t: _parent_in(t, lower, link) in leading)


def _make_synonyms(space: Workspace, node: str, needless: set[str]) -> None:
    """Turn a term's labels into synonyms, with their annotations."""
    for statement in list(space.own(node)):
        stated = _stated(parts_of(statement)[0])
        if stated and stated[1] in LABELS and stated[2][0] == '"':
            swap = {stated[1]: SKOS.altLabel}
            triples = [
                (s, swap.get(p, p) if s == node else p, swap.get(o, o))
                for s, p, o in triples_of(statement)
            ]
            _replace(
                space,
                statement,
                statements_in([] if value_of(stated[2]).text in needless else triples),
            )


def delete(space: Workspace, node: str, force: bool) -> None:
    """Remove a term. Its children and members go to its parents."""
    _refuse_if_needed(space, node, force, by_name=True)
    link = _parent_link(space, node)[0]
    parents = _parents(space.own(node), node, link) if link != RDF.type else []
    for statement in space.usages(node):
        _leave_group(space, statement, node)
    lost = []
    for statement in space.usages(node):
        owner, triple = owner_of(statement), _stated(parts_of(statement)[0])
        under = triple and next(
            (k for k in (link, RDF.type) if _parent_in(triple, owner, k) == node), None
        )
        if under and owner != node:
            for parent in set(parents) - {owner}:
                space.add(line((owner, under, parent)))
        elif owner != node and not (triple and triple[1] in _CLASHES and triple[2] == node):
            lost.append(statement)
    if lost and not force:
        axioms = render(space, lost[:USES_SHOWN])
        raise ConflictError(
            f'Deleting "{space.term(node).label}" would remove {len(lost):,} more axioms.'
            " Give --force to do so, or deprecate it instead. Among them:",
            *(f"  {axiom[:200]}" for axiom in axioms),
        )
    drop(space, space.usages(node), lambda part: any(mentions(line(t), node) for t in part.triples))


def _replace(space: Workspace, statement: Statement, others: Iterable[Statement]) -> None:
    space.remove(statement)
    for other in others:
        space.add(other)


def _stated(part: Part) -> Triple | None:
    """Return the triple that a part states or annotates."""
    if not isinstance(part.root, str):
        return part.root
    about = outgoing(part.triples)[part.root]
    if all(link in about for link in REIFYING[1:]):
        return about[REIFYING[1]], about[REIFYING[2]], about[REIFYING[3]]
    return None


def _parent_link(space: Workspace, node: str) -> tuple[str, list[Kind]]:
    kinds = space.term(node).kinds
    if "concept" in kinds:
        return SKOS.broader, ["concept"]
    if "class" in kinds or not kinds:
        return RDFS.subClassOf, ["class"]
    if properties := [kind for kind in kinds if kind.endswith("property")]:
        return RDFS.subPropertyOf, properties
    return RDF.type, ["class"]


def _parent_in(triple: Triple, node: str, link: str) -> str | None:
    s, p, o = triple
    if link == SKOS.broader and (p, o) == (SKOS.narrower, node):
        return s
    is_declaration = p == RDF.type and o.startswith((*BUILT_IN, f"<{SKOS.iri}"))
    return o if (s, p, o[0]) == (node, link, "<") and not is_declaration else None


def _parents(statements: Iterable[Statement], node: str, link: str) -> list[str]:
    found = (_parent_in(triples_of(each)[0], node, link) for each in statements)
    return [parent for parent in dict.fromkeys(found) if parent]


def _above(space: Workspace, node: str, link: str) -> set[str]:
    seen, level = {node}, {node}
    while level:
        space.load(level)
        found = {p for each in level for p in _parents(space.own(each), each, link)}
        level = found.union(*(space.term(each).parents for each in level)) - seen
        seen |= level
    return seen


def _relabel(space: Workspace, node: str, to: str) -> None:
    term = space.term(node)
    old = term.label
    changed = False
    for statement in list(space.own(node)):
        triple = _stated(parts_of(statement)[0])
        if triple and triple[2][0] == '"' and role(triple[1]) == "label":
            text, language, datatype = value_of(triple[2])
            if text == old:
                new = literal(to, language, datatype)
                triples = (
                    (s, p, new if o == triple[2] else o) for s, p, o in triples_of(statement)
                )
                _replace(space, statement, statements_in(triples))
                changed = True
    if not changed:
        space.add(line((node, RDFS.label, literal(to))))
    if _hypotheses(space, {squeeze(old)}) and squeeze(old) != squeeze(to):
        space.add(line((node, SKOS.altLabel, literal(old))))


def _substitute(space: Workspace, old: str, new: str) -> None:
    def swap(node: str) -> str:
        typed = node.endswith(f'"^^{old}')
        return new if node == old else node.removesuffix(old) + new if typed else node

    for statement in space.usages(old):
        triples = triples_of(statement)
        _replace(
            space, statement, statements_in((swap(s), swap(p), swap(o)) for s, p, o in triples)
        )


def _leave_group(space: Workspace, statement: Statement, node: str) -> None:
    """Take a term out of a group of disjoint or different ones. The rest stay so."""
    triples = triples_of(statement)
    nodes = outgoing(triples)
    head = next((o for _, p, o in triples if p in _GATHERINGS), "")
    items = members(head, nodes)
    if node not in items:
        return
    if len(items) < 3:
        space.remove(statement)
        return
    cell = next(each for each, about in nodes.items() if about.get(RDF.first) == node)
    rest = nodes[cell].get(RDF.rest, RDF.nil)
    kept = ((s, p, rest if o == cell else o) for s, p, o in triples if s != cell)
    _replace(space, statement, statements_in(kept))


def _hypotheses(space: Workspace, names: set[str]) -> list[str]:
    return [
        f'the hypothesis "{id}" of "{network}"'
        for network, id, concepts in links.hypothesis_concepts(space.tx, space.ontology.fiction)
        if any(squeeze(name.strip("<>")) in names for name in concepts)
    ]


def _refuse_if_needed(space: Workspace, node: str, force: bool, by_name: bool) -> None:
    """Refuse to take away an IRI that a hypothesis or an importing ontology relies on."""
    if force:
        return
    term, stored = space.term(node), store.ontologies(space.tx)
    names = {squeeze(name) for name in (node[1:-1], *(term.names if by_name else ()))}
    importing = {
        each.edition: each.name
        for each in stored.values()
        if any(
            o.name == space.ontology.name != each.name
            for o in closure(stored, each.imports).ontologies
        )
    }
    found = store.terms_at(space.tx, importing, [node])
    found += store.terms_with(space.tx, importing, [store.mention_key(node)])
    users = {importing[e] for e, _, some in found if any(mentions(s, node) for s in some)}
    if needed := [f'the ontology "{name}"' for name in sorted(users)] + _hypotheses(space, names):
        raise ConflictError(
            f'"{term.label}" is used by {", ".join(needed[:USES_SHOWN])}. Deprecate it instead, or'
            " give --force."
        )
