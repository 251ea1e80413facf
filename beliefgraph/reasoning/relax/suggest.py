"""Finds the nearest queries that have answers, best first.

Each maximal succeeding set leaves some conditions unmet. The rows that miss just those say how
little they must change. Every suggestion is run before it is offered.
"""

import heapq
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate, count, islice, product

from beliefgraph.errors import InputError
from beliefgraph.reasoning.relax import answers, hops
from beliefgraph.reasoning.relax.fixes import DROPPED, Fix, dropping, merged
from beliefgraph.reasoning.relax.lattice import bits, union
from beliefgraph.reasoning.relax.misses import Misses, NearMiss
from beliefgraph.reasoning.relax.nearness import SLIP
from beliefgraph.reasoning.relax.passes import Start
from beliefgraph.reasoning.relax.query import Condition, Hop, Query, Scope
from beliefgraph.reasoning.relax.results import Answer, Change, Options, Suggestion
from beliefgraph.reasoning.relax.store import Prober
from beliefgraph.reasoning.relax.syntax import Edit

ALTERNATIVES = 3
"""The most suggestions that come from one look at the near misses, besides merged ones."""
MAX_SETS = 500
"""Of the succeeding sets, the largest so many are started from."""
MAX_COMBINATIONS = 50
RETRIES = 6
MAX_FURTHER = 12
"""Sets of conditions that are looked at in case a second slip hides behind the first."""
BEFORE_DROPPING = 0.99 * DROPPED
PAIRED = 10.0
"""Added where a hop is dropped and both its ends stay: every node is then paired with every one."""
PROBE_SHARE = 0.5
"""Of the time left, what one step may take, so that a slow one leaves some for the rest."""


@dataclass
class Plan:
    """Fixes that may give answers."""

    fixes: Sequence[Fix]
    is_minimal: bool
    """Whether it changes no more conditions than it must, so that every row misses them all."""
    wider: Callable[[int], "Plan | None"] | None = None
    """Gives the next plan, if this one is so many answers short."""

    @property
    def changed(self) -> int:
        return union(fix.condition.bit for fix in self.fixes)

    def edits(self, query: Query) -> list[Edit]:
        cut = union(fix.condition.bit for fix in self.fixes if fix.cuts)
        return [*query.cuts(cut), *(edit for fix in self.fixes for edit in fix.edits)]


@dataclass
class Suggester:
    """The best-first search, over all the branches of a query."""

    query: Query
    prober: Prober
    options: Options
    pinned: int
    weights: Mapping[int, float]
    found: list[Suggestion] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._queue: list[tuple[float, int, Callable[[], None]]] = []
        self._order = count()
        self._looked: set[int] = set()
        self._lengthened: set[tuple[Hop, int]] = set()
        self._tried: set[str] = set()
        self._accepted: list[Plan] = []
        self._further = 0

    def run(self, branches: Sequence[Misses]) -> None:
        """Fill `found`, nearest first."""
        for misses in branches:
            everything = misses.branch.conditions
            border = misses.diagnosis.border
            allowed = (met for met in border.succeeding if not everything & ~met & self.pinned)
            most = MAX_SETS if border.complete else self.options.limit
            largest = heapq.nlargest(most, allowed, key=int.bit_count)
            for met in largest:
                self._consider(misses, everything & ~met, border.complete)
            if largest and not border.complete:
                # Time is short, so the suggestion that is surest to work comes first.
                plan = Plan([*map(dropping, self.query.each(everything & ~largest[0]))], False)
                if not plan.changed & self.query.of_kind("hop"):
                    self._push(0, partial(self._verify, misses, plan))
            for hop in self.query.hops:
                if (
                    not hop.bit
                    and misses.branch.span.start <= hop.span.start < misses.branch.span.end
                ):
                    self._lengthen(misses, hop, 0)
        while self._queue and len(self.found) < self.options.limit:
            self.prober.check_time()
            with self.prober.stage("suggestions", PROBE_SHARE), suppress(InputError):
                heapq.heappop(self._queue)[-1]()

    def _push(self, distance: float, step: Callable[[], None]) -> None:
        heapq.heappush(self._queue, (round(distance, 9), next(self._order), step))

    def _weight(self, condition: Condition) -> float:
        return self.weights.get(condition.number, 1)

    def _distance(self, fixes: Sequence[Fix | None]) -> float:
        return sum(self._weight(fix.condition) * fix.distance for fix in fixes if fix)

    def _consider(self, misses: Misses, missed: int, is_minimal: bool) -> None:
        """Queue a look at the rows that miss some conditions."""
        query = self.query
        missed |= union(
            c.bit for c in query.conditions if c.within & missed or (c.hop and c.hop.bit & missed)
        )
        if missed & self.pinned or missed in self._looked:
            return
        self._looked.add(missed)
        conditions = query.each(missed)
        gone = [hop for hop in query.hops if hop.bit & missed]
        for hop in query.hops:
            if hop.bit and (hop.bit | hop.parts) & missed and len(gone) <= 1 and is_minimal:
                self._lengthen(misses, hop, missed & ~hop.bit & ~hop.parts)
        if gone:
            self._drop_hops(misses, gone, missed, is_minimal)
            return
        outer = [c for c in conditions if not c.within & missed]
        plan = Plan([*map(dropping, outer)], is_minimal, partial(self._go_further, misses, missed))
        self._offer(misses, plan)
        if len(outer) == len(conditions) and conditions:
            floor = SLIP * sum(map(self._weight, conditions))
            self._push(floor, partial(self._bound, misses, conditions, is_minimal))

    def _others(self, misses: Misses, missed: int) -> list[int]:
        """Return the sets with one more condition."""
        free = misses.branch.conditions & ~missed & ~self.query.of_kind("hop") & ~self.pinned
        return [missed | bit for bit in bits(free)]

    def _go_further(self, misses: Misses, missed: int, short: int) -> None:
        """Queue the next sets, since dropping these conditions left the query short of answers."""
        for more in self._others(misses, missed):
            self._consider(misses, more, False)

    def _second_slip(self, misses: Misses, missed: int) -> None:
        """Before a condition is dropped, see whether two small changes would do."""
        conditions = self.query.each(missed)
        if self.found or self._further >= MAX_FURTHER or missed in self._looked:
            return
        if all(self._least(misses, condition) < DROPPED for condition in conditions):
            self._further += 1
            self._looked.add(missed)
            self._bound(misses, conditions, False)

    def _least(self, misses: Misses, condition: Condition) -> float:
        return hops.REVERSED if condition.kind == "direction" else misses.least(condition)

    def _bound(self, misses: Misses, conditions: list[Condition], is_minimal: bool) -> None:
        """Queue a look at the near misses, for when nothing can be nearer than they might be."""
        least = {condition: self._least(misses, condition) for condition in conditions}
        missed = union(condition.bit for condition in conditions)
        for more in self._others(misses, missed) if is_minimal else ():
            self._push(BEFORE_DROPPING, partial(self._second_slip, misses, more))
        if all(distance >= DROPPED for distance in least.values()):
            return
        # Any text may also be stored in another letter case.
        floors = {c: SLIP if c.comparisons and least[c] < DROPPED else least[c] for c in conditions}
        floor = sum(self._weight(condition) * floors[condition] for condition in conditions)
        open_ = [c for c in conditions if least[c] < DROPPED and c.test and c.kind != "direction"]
        choices = [self._choices(misses, c) for c in conditions if c not in open_]
        for settled in islice(product(*choices), MAX_COMBINATIONS):
            distance = max(floor, self._distance(settled))
            self._push(distance, partial(self._look, misses, settled, open_, is_minimal))

    def _choices(self, misses: Misses, condition: Condition) -> list[Fix]:
        """Return the fixes of a condition that need no look at the data."""
        if condition.kind == "direction":
            both_ways = [dropping(condition)] if self.options.at_least > 1 else []
            return [hops.reversing(self.query, condition), *both_ways]
        nearest = sorted(misses.renamings(condition), key=lambda fix: fix.distance)
        return nearest[:ALTERNATIVES] or [dropping(condition)]

    def _lengthen(self, misses: Misses, hop: Hop, others: int) -> None:
        if hop.bit & self.pinned or (hop, others) in self._lengthened:
            return
        self._lengthened.add((hop, others))
        parts = self.query.each(hop.parts & ~self.pinned)
        types = [dropping(c) for c in parts if c.kind == "type"]
        arrows = [c for c in parts if c.kind == "direction"]
        variants = [[], [hops.reversing(self.query, c) for c in arrows], types]
        variants.append([*types, *map(dropping, arrows)])
        variants = [variants[0], *filter(None, variants[1:])]
        rest = self.query.each(others)
        for more in variants:
            changed = others | union(fix.condition.bit for fix in more)
            left = (cause for cause in misses.diagnosis.causes if not cause & changed)
            if not all(hops.could_help(self.query, hop, cause) for cause in left):
                continue
            for longer in hops.lengthenings(self.query, hop):
                settled = [longer, *more]
                floor = self._distance(settled) + SLIP * len(rest)
                self._push(floor, partial(self._look_beyond, misses, settled, rest))

    def _look_beyond(self, misses: Misses, settled: list[Fix], rest: list[Condition]) -> None:
        open_ = [c for c in rest if c.test and misses.least(c) < DROPPED]
        if len(open_) == len(rest):
            self._look(misses, settled, open_, True)

    def _drop_hops(self, misses: Misses, gone: list[Hop], missed: int, is_minimal: bool) -> None:
        pruned = [hops.pruning(self.query, hop) for hop in gone]
        fixes = {c: dropping(c) for c in self.query.each(missed)}
        fixes |= {fix.condition: fix for some in pruned for fix in some}
        plan = Plan(list(fixes.values()), is_minimal)
        if plan.changed & self.pinned:
            plan, pruned = Plan([*map(dropping, self.query.each(missed))], is_minimal), [[]]
        if all(pruned):
            self._offer(misses, plan)
        else:
            self._push(PAIRED, lambda: None if self.found else self._verify(misses, plan))

    def _start(self, misses: Misses, fixes: Sequence[Fix], also: int = 0) -> Start | None:
        changed = also | union(fix.condition.bit for fix in fixes)
        if any(
            f.kind == "longer" and not f.condition.bit & misses.branch.conditions for f in fixes
        ):
            return None
        return misses.diagnosis.start(misses.branch.conditions & ~changed)

    def _look(
        self, misses: Misses, settled: Sequence[Fix], open_: list[Condition], is_minimal: bool
    ) -> None:
        """Queue the plans that the near misses call for."""
        if self._is_dominated(settled):
            return
        dropped = union(condition.bit for condition in open_)
        cut = dropped | union(fix.condition.bit for fix in settled if fix.cuts)
        edits = [edit for fix in settled for edit in fix.edits]
        start = self._start(misses, settled, dropped)
        scopes: dict[Scope, list[Condition]] = {}
        for condition in open_:
            scopes.setdefault(condition.scope, []).append(condition)
        tables = [misses.find(c, cut, edits, start, self.options.at_least) for c in scopes.values()]
        by_scope = [list(self._plans(table, is_minimal)) for table in tables]
        for plans in islice(product(*by_scope), MAX_COMBINATIONS):
            wider = plans[0].wider if len(plans) == 1 else None
            fixes = [*settled, *(fix for plan in plans for fix in plan.fixes)]
            self._offer(misses, Plan(fixes, is_minimal, wider and partial(_with, settled, wider)))

    def _plans(self, table: list[NearMiss], is_minimal: bool) -> Iterator[Plan]:
        table = sorted(table, key=lambda miss: (self._distance(miss.fixes), -miss.rows))
        totals = list(accumulate(miss.rows for miss in table))

        def merging(some: Sequence[NearMiss]) -> list[Fix]:
            columns = zip(*(miss.fixes for miss in some), strict=True)
            return [fix for column in columns if (fix := merged(self.query, column))]

        def nearest(rows: int, tries: int = 0) -> Plan | None:
            end = next((at + 1 for at, total in enumerate(totals) if total >= rows), None)
            if end is None or tries > RETRIES:
                return None
            return Plan(
                merging(table[:end]),
                is_minimal,
                lambda short: nearest(totals[end - 1] + short * 2 ** max(tries - 1, 0), tries + 1),
            )

        if first := nearest(self.options.at_least):
            yield first
        others = {_sort_of(table[0]): table[0]} if first and self.options.at_least == 1 else {}
        for miss in table:
            if miss.rows >= self.options.at_least and _sort_of(miss) not in others:
                others[_sort_of(miss)] = miss
                yield Plan(merging([miss]), is_minimal)
                if len(others) >= ALTERNATIVES:
                    break
        kin = [m for m in table if any(f and f.near and f.near.under for f in m.fixes)]
        family = [miss for miss in kin if _under(miss) == _under(kin[0])]
        if len(family) > 1:
            yield Plan(merging(family), is_minimal)

    def _offer(self, misses: Misses, plan: Plan) -> None:
        self._push(self._distance(plan.fixes), partial(self._verify, misses, plan))

    def _is_dominated(self, fixes: Sequence[Fix]) -> bool:
        """Return whether a suggestion that was accepted makes only some of these changes."""

        def sort(fix: Fix) -> object:
            return (fix.condition.span, fix.kind if fix.kind == "longer" else fix.edits)

        mine = set(map(sort, fixes))
        return any(set(map(sort, plan.fixes)) <= mine for plan in self._accepted)

    def _verify(self, misses: Misses, plan: Plan) -> None:
        query, edits = self.query, plan.edits(self.query)
        text = query.edited(edits)
        if text in self._tried or self._is_dominated(plan.fixes):
            return
        changed = [fix.condition for fix in plan.fixes]
        tested = [c for c in changed if c.test and c.scope == misses.branch.last_scope]
        tested = [] if plan.is_minimal or len(query.branches) > 1 else tested
        result = answers.run(
            query,
            self.prober,
            [*edits, *query.naming(tested)],
            self.options.rows,
            self._start(misses, plan.fixes),
            f"[{', '.join(str(c.test) for c in tested)}]" if tested else None,
        )
        if (short := self.options.at_least - result.matches) > 0:
            if plan.wider and (wider := plan.wider(short)):
                self._offer(misses, wider)
            return
        self._tried.add(text)
        self._accepted.append(plan)
        rows = []
        for values, marks in result.rows:
            best: list[bool] = max(marks, key=lambda mark: mark.count(True), default=[])
            met = [condition for condition, is_met in zip(tested, best, strict=False) if is_met]
            rows.append(Answer(values=values, misses=[c.text for c in changed if c not in met]))
        self.found.append(
            Suggestion(
                query=text,
                changes=[self._change(fix) for fix in plan.fixes],
                distance=round(self._distance(plan.fixes), 4),
                count=result.count,
                matches=result.matches,
                rows=rows,
            )
        )

    def _change(self, fix: Fix) -> Change:
        distance = round(self._distance([fix]), 4)
        return Change(
            condition=fix.condition.text, kind=fix.kind, words=fix.words, distance=distance
        )


def _with(settled: Sequence[Fix], wider: Callable[[int], Plan | None], short: int) -> Plan | None:
    plan = wider(short)
    onward = plan and plan.wider and partial(_with, settled, plan.wider)
    return plan and Plan([*settled, *plan.fixes], plan.is_minimal, onward or None)


def _sort_of(miss: NearMiss) -> tuple[object, ...]:
    """Return what makes a near miss more than a farther version of another."""

    def sort(fix: Fix | None) -> object:
        if fix and fix.kind == "widened" and fix.reading and fix.value:
            first = fix.reading.target.items[0]
            return (fix.reading, (fix.value.position or 0) > (first.position or 0))
        return fix and fix.edits

    return tuple(map(sort, miss.fixes))


def _under(miss: NearMiss) -> tuple[object, ...]:
    return tuple(fix and ((fix.near and fix.near.under) or fix.edits) for fix in miss.fixes)
