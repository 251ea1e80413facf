"""Finds the causes in a run of plain MATCH clauses with a few passes, in place of many probes.

A pass asks for the rows that meet any of several candidate sets, and for each row which of all the
conditions it meets. If it ends before its limit, every candidate that no row met is a cause. The
nodes that it found are kept, so that later queries can start from them and not from a scan.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import islice, product
from operator import and_
from typing import Any, NamedTuple

from beliefgraph.reasoning.relax.lattice import Border, bits, minimal, union, within
from beliefgraph.reasoning.relax.query import HIDDEN, Branch, Condition, Hop, Query
from beliefgraph.reasoning.relax.store import Prober
from beliefgraph.reasoning.relax.syntax import quoted

SAMPLE_ROWS = 2_000
PASS_ROWS = 20_000
MAX_TERMS = 60
"""Candidates in one pass. Planning a longer filter costs more than a second pass."""
RARE = 0.005
"""A success met by less than this share of the sample is worth keeping the nodes of."""
IDS = f"{HIDDEN}ids"


class Shape(NamedTuple):
    """The part of the pattern that a pass matches."""

    built_in: int
    """The conditions that are written into it, since no expression can test them."""
    nodes: frozenset[str]


class Start(NamedTuple):
    """Nodes, among which one variable's value lies in every answer."""

    variable: str
    ids: list[str]

    @property
    def clause(self) -> str:
        name = quoted(self.variable)
        return f"MATCH ({name}) WHERE elementId({name}) IN ${IDS} WITH {name} "


class _Settled(NamedTuple):
    """A pass that ran to its end."""

    terms: list[int]
    seen: int
    driver: str
    ids: dict[int, list[str]]


class Passes:
    """The search over the leading clauses of one branch."""

    def __init__(self, query: Query, branch: Branch, prober: Prober, border: Border) -> None:
        self.query, self.branch, self.prober, self.border = query, branch, prober, border
        self._conditions = [c for c in query.each(branch.leading) if not c.within]
        self._repeated = {hop.link.name for hop in branch.hops if hop.length}
        self._inner = {
            c.bit: union(i.bit for i in query.each(branch.leading) if i.within & c.bit)
            for c in self._conditions
        }
        self._testable = union(
            c.bit
            for c in self._conditions
            if c.test and not self._inner[c.bit] and not c.variables & self._repeated
        )
        self._sample: Counter[int] = Counter()
        self._witnesses: dict[int, dict[Hop, str]] = {}
        self._settled: list[_Settled] = []
        self._asked: set[int] = set()

    def run(self) -> None:
        """Complete the border."""
        query, border = self.query, self.border
        frame = query.of_kind("label", "type", "direction", "hop") & self.branch.leading
        frame = query.closed(union(c.bit for c in query.each(frame) if not c.within))
        if len(self._components(frame)) == 1:
            self._sample = self._pass(self._shape(frame), [frame], None, SAMPLE_ROWS)
        while not border.covers(border.conditions):
            self.prober.check_time()
            if border.advance():
                continue
            if not (candidates := border.candidates):
                break
            if not self._infer(candidates):
                self._try(candidates)

    def start(self, conditions: int) -> Start | None:
        """Return the fewest known nodes that every answer to the conditions must use."""
        leading = self.query.each(conditions & self.branch.leading)
        kept = union(c.bit for c in leading if within(self.query.closed(c.bit), conditions))
        starts = [
            Start(done.driver, sorted({i for m, ids in found if within(met, m) for i in ids}))
            for done in self._settled
            if any(within(term, kept) for term in done.terms)
            for met, found in [(kept & done.seen, done.ids.items())]
        ]
        return min(starts, key=lambda start: len(start.ids), default=None)

    def _hops(self, conditions: int, nodes: set[str]) -> list[Hop]:
        hops = self.branch.hops
        return [h for h in hops if h.bit & conditions or (not h.bit and h.left.name in nodes)]

    def _components(self, conditions: int) -> list[tuple[int, set[str]]]:
        """Split a closed set into parts that share no variable. Give each with its variables."""
        ties = [(c.bit, set(c.variables)) for c in self._conditions if c.bit & conditions]
        ties += [
            (0, {hop.left.name, hop.right.name, hop.link.name})
            for hop in self.branch.hops
            if within(hop.bit, conditions)
        ]
        parts: list[tuple[int, set[str]]] = []
        for bit, names in ties:
            joined = [part for part in parts if part[1] & names]
            parts = [part for part in parts if not part[1] & names]
            met = bit | (self._inner.get(bit, 0) & conditions) | union(p[0] for p in joined)
            parts.append((met, names.union(*(part[1] for part in joined))))
        return [part for part in parts if part[0] or not conditions]

    def _shape(self, conditions: int) -> Shape:
        names = set[str]().union(*(part[1] for part in self._components(conditions)))
        return Shape(conditions & ~self._testable, frozenset(names & set(self.branch.nodes)))

    def _follows(self, conditions: int) -> bool:
        """Return whether a set must succeed, because its unconnected parts do."""
        if self.border.covers(conditions):
            return True
        parts = self._components(conditions)
        if len(parts) < 2 or not all(self.border.covers(part[0]) for part in parts):
            return False
        linked = [(met, hops) for met, names in parts if (hops := self._hops(met, names))]
        clauses = [clause for _, hops in linked for clause in {hop.clause for hop in hops}]
        if len(clauses) == len(set(clauses)):
            return True
        # One MATCH never uses a relationship twice, so the parts need answers that share none.
        choices = [
            islice(
                (
                    {witness[hop] for hop in hops}
                    for known, witness in self._witnesses.items()
                    if within(met, known) and all(hop in witness for hop in hops)
                ),
                5,
            )
            for met, hops in linked
        ]
        return any(len(set().union(*pick)) == sum(map(len, pick)) for pick in product(*choices))

    def _infer(self, candidates: list[int]) -> bool:
        """Record the successes that need no query. Return whether there were any."""
        found = False
        for candidate in candidates:
            self.prober.check_time()
            met = self.query.closed(candidate)
            if not self.border.covers(candidate) and self._follows(met):
                for bit in bits(self.branch.leading & ~met):
                    met = wider if self._follows(wider := self.query.closed(met | bit)) else met
                self.border.succeed(met)
                found = True
        return found

    def _share(self, conditions: int) -> float:
        """Estimate the share of rows that meet some conditions."""
        hits = sum(rows for met, rows in self._sample.items() if within(conditions, met))
        return (hits + 0.5 ** conditions.bit_count()) / (self._sample.total() + 1)

    def _local(self, conditions: int, node: str) -> int:
        own = union(c.bit for c in self._conditions if c.variables == {node})
        return conditions & self._testable & own

    def _driver(self, term: int, shape: Shape) -> str | None:
        """Return the node whose own conditions leave the fewest rows."""
        nodes = [n for n in sorted(shape.nodes) if self._local(term, n) or len(shape.nodes) == 1]
        return min(nodes, key=lambda node: self._share(self._local(term, node)), default=None)

    def _try(self, candidates: list[int]) -> None:
        """Run one pass, for the candidates that share the simplest shape."""
        groups: dict[tuple[Any, ...], list[int]] = defaultdict(list)
        shapes = {each: self._shape(self.query.closed(each)) for each in candidates}
        simplest = min(shapes.values(), key=lambda s: (len(s.nodes), s.built_in.bit_count()))
        for each in (each for each in candidates if shapes[each] == simplest):
            term = self.query.closed(each)
            if len(self._components(term)) > 1:
                groups[None, each].append(each)
            elif start := self.start(term):
                groups[start.variable, "known"].append(each)
            else:
                groups[self._driver(term, simplest), "scan"].append(each)
        (driver, way), chosen = max(groups.items(), key=lambda group: len(group[1]))
        chosen = sorted(chosen, key=int.bit_count)[:MAX_TERMS]
        terms = [self.query.closed(each) for each in chosen]
        start, limit = None, PASS_ROWS if isinstance(way, str) else 1
        if way == "known":
            ids = {i for term in terms if (known := self.start(term)) for i in known.ids}
            start = Start(driver, sorted(ids))
        wanted = self._wanted(simplest) if way == "scan" else []
        found = self._pass(simplest, minimal(terms + wanted), driver, limit, start)
        if found.total() < limit:
            self.border.causes += [each for each in chosen if not self.border.covers(each)]
        else:
            crowded = (t for t in wanted if _rows_meeting(t, found) * 2 * len(wanted) >= limit)
            self._asked.update(crowded)

    def _wanted(self, shape: Shape) -> list[int]:
        """Return the rare successes, whose nodes the suggestions will need."""
        if self.branch.filters_later:
            return []
        reach = shape.built_in | self._measured(shape)
        parts = {known & reach for known in self.border.succeeding} - self._asked
        rare = [p for p in parts if self._share(p) < RARE and self._shape(p) == shape]
        return [part for part in sorted(rare)[:MAX_TERMS] if part and not self.start(part)]

    def _measured(self, shape: Shape) -> int:
        """Return the conditions that can be tested on each row of a shape."""
        hops = self._hops(shape.built_in, set(shape.nodes))
        names = shape.nodes | {hop.link.name for hop in hops if not hop.length}
        return union(c.bit for c in self.query.each(self._testable) if c.variables <= names)

    def _test(self, condition: Condition) -> str:
        guards = self.query.each(condition.needs & self._testable)
        if not guards:
            return str(condition.test)
        return f"CASE WHEN {' AND '.join(map(self._test, guards))} THEN {condition.test} END"

    def _any_of(self, terms: Sequence[int]) -> str:
        """Return a test for any of the sets. It tries first what rules out the most."""
        branches, left = [], list(terms)
        while left:
            uses = Counter(bit for term in left for bit in bits(term))
            bit = max(uses, key=lambda each: uses[each] * (1.01 - self._share(each)))
            rests = [term & ~bit for term in left if term & bit]
            left = [term for term in left if not term & bit]
            test = self._test(*self.query.each(bit))
            if 0 not in rests:
                test = f"CASE WHEN {test} THEN {self._any_of(rests)} END"
            branches.append(f"WHEN {test} THEN true")
        # CASE keeps this order, and keeps the planner from multiplying the terms out.
        return f"CASE {' '.join(branches)} END"

    def _where(self, terms: Iterable[int], more: Iterable[str] = ()) -> str:
        sets = minimal(terms)
        common = reduce(and_, sets)
        tests = [*map(self._test, self.query.each(common)), *more]
        if len(sets) > 1:
            tests.append(self._any_of([each & ~common for each in sets]))
        return f"WHERE {' AND '.join(tests)} " if tests else ""

    def _matches(self, shape: Shape, terms: list[int], hops: list[Hop], bound: str | None) -> str:
        """Return the clauses that match a shape and keep the rows that meet any of the terms."""
        query, common = self.query, reduce(and_, terms)
        arrows, paths = 0, defaultdict(list)
        for hop in hops:
            arrow = hop.parts & common & query.of_kind("direction") & self._testable
            arrows |= arrow
            link = f"-[{hop.link.variable}]-"
            if hop.length:
                link = query.edited(query.cuts(hop.parts & ~common), hop.span)
            elif arrow:
                link = f"{link}>" if hop.arrow == ">" else f"<{link}"
            paths[hop.clause].append(f"({hop.left.variable}){link}({hop.right.variable})")
        ends = {end.name for hop in hops for end in (hop.left, hop.right)}
        alone = [f"({quoted(name)})" for name in sorted(shape.nodes - ends - {bound})]
        clauses = [f"MATCH {', '.join(each)} " for each in (*paths.values(), alone) if each]
        written = [
            f"({query.edited(query.cuts(self._inner[c.bit] & ~common), c.span)})"
            for c in self._conditions
            if c.bit & shape.built_in and c.kind == "where"
        ]
        where = self._where((term & self._testable & ~arrows for term in terms), written)
        return ("".join(clauses) or ("WITH * " if bound else f"WITH 1 AS {HIDDEN}one ")) + where

    def _pass(
        self,
        shape: Shape,
        terms: list[int],
        driver: str | None,
        limit: int,
        start: Start | None = None,
    ) -> Counter[int]:
        """Return how many rows meet each set of conditions, of those that meet any term."""
        hops = self._hops(shape.built_in, set(shape.nodes))
        single = [hop for hop in hops if not hop.length]
        opening, bound = "", None
        if start:
            opening, bound = start.clause, start.variable
        elif driver and hops and len(terms) > 1:
            # The planner cannot see into the filter, so it is told where to begin.
            own = self._where(self._local(term, driver) for term in terms)
            opening, bound = f"MATCH ({quoted(driver)}) {own}WITH {quoted(driver)} ", driver
        measured = self._measured(shape)
        tests = [(self._test(c), c.bit) for c in self.query.each(measured)]
        tests += [
            (str(c.test), c.bit | self._inner[c.bit])
            for c in self._conditions
            if self._inner[c.bit] and c.variables <= shape.nodes and not c.needs
        ]
        met = " + ".join(f"CASE WHEN {test} THEN {bit} ELSE 0 END" for test, bit in tests) or "0"
        names = [*map(quoted, sorted(shape.nodes)), *{hop.link.variable: 0 for hop in single}]
        driver = driver or min(shape.nodes, default=None)
        groups = self.prober.value(
            f"{opening}{self._matches(shape, terms, hops, bound)}"
            f"WITH {'DISTINCT ' if single != hops else ''}{', '.join(names) or '*'} LIMIT {limit} "
            f"WITH {met} AS {HIDDEN}met, count(*) AS {HIDDEN}rows, "
            f"collect(DISTINCT {f'elementId({quoted(driver)})' if driver else 'null'}) AS {IDS}, "
            f"min([{', '.join(f'elementId({h.link.variable})' for h in single)}]) AS {HIDDEN}links "
            f"WITH collect([{HIDDEN}met, {HIDDEN}rows, {HIDDEN}links, {IDS}]) AS groups, "
            f"sum({HIDDEN}rows) AS total "
            f"RETURN [g IN groups | CASE WHEN total < {limit} THEN g ELSE g[..3] END]",
            **({IDS: start.ids} if start else {}),
        )
        found = Counter({group[0] | shape.built_in: group[1] for group in groups})
        for mask, _, links, *_ in sorted(groups, key=lambda group: -group[0].bit_count()):
            self.prober.check_time()
            self._witnesses[mask | shape.built_in] = dict(zip(single, links, strict=True))
            self.border.succeed(mask | shape.built_in)
        if driver and found.total() < limit:
            ids: dict[int, list[str]] = defaultdict(list)
            for group in groups:
                ids[group[0] | shape.built_in] += group[3]
            self._settled.append(_Settled(terms, measured | shape.built_in, driver, ids))
        return found


def _rows_meeting(term: int, found: Counter[int]) -> int:
    return sum(rows for met, rows in found.items() if within(term, met))
