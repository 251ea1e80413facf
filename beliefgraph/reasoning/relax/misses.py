"""Looks at the rows that miss some conditions, and finds the fix that each of them needs."""

import statistics
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from itertools import accumulate
from typing import Any, NamedTuple

from beliefgraph.errors import InputError
from beliefgraph.reasoning.relax import fixes, values
from beliefgraph.reasoning.relax.causes import Diagnosis
from beliefgraph.reasoning.relax.fixes import DROPPED, TEXT_OPERATORS, Fix, Reading, Slip
from beliefgraph.reasoning.relax.lattice import union, within
from beliefgraph.reasoning.relax.nearness import KIN, NO_TYPO, SLIP, Near, Vocabulary
from beliefgraph.reasoning.relax.passes import IDS, Start
from beliefgraph.reasoning.relax.query import HIDDEN, Condition, Query, Scope
from beliefgraph.reasoning.relax.store import Prober
from beliefgraph.reasoning.relax.syntax import Edit, apply, quoted, span_of
from beliefgraph.reasoning.relax.terms import properties_in
from beliefgraph.reasoning.relax.values import NULL, Value

NEAREST = 1_000
"""The distinct near misses that are fetched, beyond the answers asked for."""
MAX_NEAREST = 100_000
SURVEY_ROWS = 3_000
SPREAD_ROWS = 500
MAX_KEYS = 3
MAX_TEXT = 2_000
"""Of a stored text, so much is compared."""
_TIMES = "DATE | ZONED DATETIME | LOCAL DATETIME"


class NearMiss(NamedTuple):
    """Rows that need the same fixes, one for each condition looked at. None means it is met."""

    fixes: tuple[Fix | None, ...]
    rows: int


Table = list[list[Any]]
"""Rows of a count and then cells: each a stored value, its type, and whether it met a test."""


class _Survey(NamedTuple):
    sets: set[int]
    places: dict[Condition, int]
    """Where in a row a condition's own test is. Its columns follow."""
    rows: list[list[Any]]


class Misses:
    """The near misses of one branch."""

    def __init__(
        self, query: Query, prober: Prober, vocabulary: Vocabulary, diagnosis: Diagnosis
    ) -> None:
        self.query, self.prober, self.vocabulary = query, prober, vocabulary
        self.diagnosis, self.branch = diagnosis, diagnosis.branch
        self.readings = cache(self._readings)
        self._renamings = cache(self._find_renamings)
        self._spreads = cache(self._find_spreads)

    def is_known(self, condition: Condition) -> bool:
        """Return whether the pattern has rows that meet a condition, so that it is no slip."""
        frame = self.query.of_kind("label", "type", "direction", "hop") | condition.within
        allowed = condition.bit | (0 if condition.names else frame)
        return not any(c & condition.bit and within(c, allowed) for c in self.diagnosis.causes)

    @cached_property
    def _targets(self) -> dict[int, Value]:
        """The constant of each comparison, by where it starts."""
        each = self.query.each(self.branch.conditions)
        spans = [span_of(c.value) for one in each for c in one.comparisons if c.value]
        with suppress(InputError):
            found = self.prober.value(
                f"RETURN [{', '.join(values.typed(self.query.source(span)) for span in spans)}]"
            )
            return {s.start: values.read(*pair) for s, pair in zip(spans, found, strict=True)}
        return {}

    def _readings(self, condition: Condition) -> list[Reading]:
        readings = []
        for comparison in condition.comparisons:
            target = (
                self._targets.get(comparison.value[0].start, NULL) if comparison.value else NULL
            )
            test = self.query.source(comparison.span) if comparison.sign else str(condition.test)
            plain = Reading(self.query, condition, comparison, target, comparison.subject, test)
            readings += [plain, *self._misread(plain)]
        return readings

    def _misread(self, plain: Reading) -> Iterator[Reading]:
        """Yield the comparison with another property's name, or ignoring case."""
        comparison, key = plain.comparison, plain.comparison.key
        if comparison.operator == "=~" and plain.target.family == "text":
            pattern = Value(f"(?i){plain.target.plain}", "text").literal()
            edits = (Edit(*span_of(comparison.value), pattern),)
            test = apply(self.query.text, edits, comparison.span)
            slip = Slip(Near("case", SLIP, "letter case"), f"{plain.test} becomes {test}", edits)
            yield replace(plain, test=test, slip=slip)
        if key is None:
            return
        keys = self.vocabulary.names["key"]
        near = self.vocabulary.near(key.name, keys, known=key.name in keys)
        everywhere = properties_in(self.query.tokens) if key.name not in keys else []
        places = [
            key,
            *(t for owner, t in everywhere if (owner, t.name) == (comparison.owner, key.name)),
        ]
        for name in sorted(near, key=lambda name: near[name].distance)[:MAX_KEYS]:
            old, new = f".{key.text}", f".{quoted(name)}"
            edits_ = tuple({Edit(token.start, token.end, quoted(name)) for token in places})
            way = near[name]
            if way.distance > NO_TYPO and not self.is_known(plain.condition):
                way = way._replace(distance=way.distance - NO_TYPO * (way.kind == "spelling"))
            slip = Slip(way, f"{key.text} becomes {quoted(name)} ({way.reason})", edits_)
            subject = plain.subject.replace(old, new)
            yield replace(
                plain,
                subject=subject,
                test=plain.test.replace(plain.subject, subject, 1),
                slip=slip,
            )

    def _find_renamings(self, condition: Condition) -> dict[str, Fix]:
        """Return, for each stored label or type near one in a condition, the fix that admits it."""
        stored = self.vocabulary.names["type" if self._is_type(condition) else "label"]
        found = [
            fixes.renamed(self.query, condition, token, name, near)
            for token in condition.names
            for name, near in self.vocabulary.near(token.name, stored, token.name in stored).items()
        ]
        return {f.value.plain: f for f in sorted(found, key=lambda f: -f.distance) if f.value}

    def _is_type(self, condition: Condition) -> bool:
        links = {hop.link.name for hop in self.query.hops}
        return condition.kind == "type" or bool(condition.variables & links)

    def renamings(self, condition: Condition) -> list[Fix]:
        """Return the other labels or types that a condition may have meant."""
        return list(self._renamings(condition).values())

    def least(self, condition: Condition) -> float:
        """Return the least that a fix of a condition is likely to cost."""
        floors = [fix.distance for fix in self.renamings(condition)]
        for reading in self.readings(condition):
            targets = reading.target.items
            if reading.slip:
                floors.append(reading.slip.near.distance)
            elif any(t.scale for t in targets) or not self.is_known(condition):
                floors += [SLIP] if reading.comparison.value else []
            elif texts := [t.plain for t in targets if t.family == "text"]:
                floors.append(KIN if any(map(self.vocabulary.hierarchy.find, texts)) else NO_TYPO)
        return min([*floors, DROPPED])

    def rows_in_scope(
        self,
        conditions: Sequence[Condition],
        dropped: int,
        edits: Sequence[Edit],
        start: Start | None,
    ) -> str:
        """Return the clauses that bind the variables of conditions that share a scope."""
        query, first = self.query, conditions[0]
        opening = start.clause if start and self.branch.anchor is not None else ""
        edits = [*edits, *query.naming(list(conditions)), *query.cuts(dropped | first.within)]
        return opening + " ".join(words + query.edited(edits, span) for words, span in first.scope)

    def _find_spreads(self, scope: Scope) -> dict[Reading, float]:
        """Return the standard deviation of each number or time, in a sample of the pattern."""
        query = self.query
        conditions = [c for c in query.each(self.branch.conditions) if c.scope == scope]
        scaled = [r for c in conditions for r in self.readings(c) if _is_scaled(r)]
        frame = query.of_kind("label", "type", "direction")
        broken = union(c for c in self.diagnosis.causes if within(c, frame))
        dropped = (query.of_kind("where", "property") | broken) & self.branch.conditions
        with suppress(InputError):
            sample = self.prober.value(
                f"{self.rows_in_scope([r.condition for r in scaled], dropped, (), None)} "
                f"WITH [{', '.join(values.typed(r.subject) for r in scaled)}] AS {HIDDEN}row "
                f"LIMIT {SPREAD_ROWS} RETURN collect({HIDDEN}row)"
            )
            return {r: _deviation(row[at] for row in sample) for at, r in enumerate(scaled)}
        return {}

    def _spread(self, reading: Reading) -> float:
        if not _is_scaled(reading):
            return 1
        scales = [item for item in reading.target.items if item.scale]
        usual = 30 * 86_400 if scales[0].scale == "calendar" else abs(scales[0].position or 0)
        return self._spreads(reading.condition.scope).get(reading) or usual or 1

    def _gap(self, reading: Reading, stored: str, given: dict[str, Any]) -> str:
        """Return Cypher for a rough distance from 0 to 1, to fetch the nearest values first."""
        gaps = []
        for target in reading.target.items[:20] if reading.comparison.value else ():
            name = f"{HIDDEN}{len(given)}"
            if target.scale in ("number", "calendar"):
                given[name] = [target.position, self._spread(reading)]
                number = f"toFloatOrNull({stored})"
                if target.scale == "calendar":
                    seconds = f"duration.inSeconds(datetime('1970-01-01'), {stored}).seconds"
                    number = f"CASE WHEN {stored} IS :: {_TIMES} THEN {seconds} END"
                gaps.append(f"1 - ${name}[1] / (abs({number} - ${name}[0]) + ${name}[1])")
            elif target.family == "text":
                text = target.plain.lower()
                pairs = sorted({text[at : at + 2] for at in range(max(len(text) - 1, 1))})
                given[name] = [pairs[:40], self.vocabulary.kin(target.plain)]
                lower = f"toLower(toStringOrNull({stored}))"
                extra = f"abs(size({lower}) - {len(text)}) / 2.0"
                extra = "0" if reading.comparison.operator in TEXT_OPERATORS else extra
                lacking = f"size([{HIDDEN}p IN ${name}[0] WHERE NOT {lower} CONTAINS {HIDDEN}p])"
                gaps.append(
                    f"CASE WHEN {lower} IN ${name}[1] THEN 0.1 WHEN {lower} IS NOT NULL "
                    f"THEN 1 - 3.0 / (3 + {lacking} + {extra}) END"
                )
        return _smallest(gaps)

    def find(
        self,
        conditions: Sequence[Condition],
        dropped: int,
        edits: Sequence[Edit],
        start: Start | None,
        at_least: int,
    ) -> list[NearMiss]:
        """Return what the rows need that are left when conditions of one scope are dropped."""
        table = None if edits else self._from_survey(conditions, dropped)
        if table is None:
            table = self._nearest(conditions, dropped, edits, start, at_least)
        cells = (list(column) for column in list(zip(*table, strict=True))[1:])
        needs = [self._fixes(condition, cells) for condition in conditions] if table else []
        return [NearMiss(tuple(row), t[0]) for t, *row in zip(table, *needs, strict=True)]

    def _columns(self, condition: Condition) -> list[tuple[str, str]]:
        """Return what to look at for a condition: each a stored value, and a test."""
        columns = [(reading.subject, reading.test) for reading in self.readings(condition)]
        if not condition.names:
            return columns
        variable = quoted(next(iter(condition.variables)))
        names = f"[type({variable})]" if self._is_type(condition) else f"labels({variable})"
        return [(names, str(condition.test)), *columns]

    def _nearest(
        self,
        conditions: Sequence[Condition],
        dropped: int,
        edits: Sequence[Edit],
        start: Start | None,
        at_least: int,
    ) -> Table:
        """Fetch the distinct near misses that are roughly nearest."""
        given: dict[str, Any] = {IDS: start.ids} if start else {}
        columns: dict[str, str] = {}
        gaps, ties = [], []
        for condition in conditions:
            for stored, test in self._columns(condition):
                columns[f"{HIDDEN}c{len(columns)}"] = f"[{stored}, {test}]"
            own = []
            for name, reading in zip(
                reversed(columns), self.readings(condition)[::-1], strict=False
            ):
                gap = self._gap(reading, f"{name}[0]", given)
                own.append(f"CASE WHEN {name}[1] THEN 0 ELSE {gap} END")
                ties.append(f"{name}[0]{' DESC' if '>' in reading.comparison.operator else ''}")
            gaps.append(_smallest(own))
        table: Table = self.prober.value(
            f"{self.rows_in_scope(conditions, dropped, edits, start)} "
            f"WITH {', '.join(f'{pair} AS {name}' for name, pair in columns.items())}, "
            f"count(*) AS {HIDDEN}rows ORDER BY {', '.join([' + '.join(gaps), *ties])} "
            f"LIMIT {min(NEAREST + at_least, MAX_NEAREST)} "
            f"RETURN collect([{HIDDEN}rows] + {_cells(columns)})",
            **given,
        )
        return table

    @cached_property
    def _survey(self) -> _Survey | None:
        """Fetch the near misses of many sets in one query, from the few nodes that they lie at.

        Planning a query takes longer than reading a thousand such rows.
        """
        query, branch = self.query, self.branch
        inner = union(c.within | c.bit for c in query.conditions if c.within)
        plain = query.each(branch.leading & query.of_kind("where", "property") & ~inner)
        plain = [c for c in plain if c.test and c.scope == branch.last_scope]
        reach = union(condition.bit for condition in plain)
        starts = {
            missed: start
            for met in self.diagnosis.border.succeeding
            if within(missed := branch.conditions & ~met, reach)
            if (start := self.diagnosis.start(met)) and len(start.ids) <= SURVEY_ROWS / 10
        }
        if branch.filters_later or len(starts) < 2:
            return None
        variable = statistics.mode(start.variable for start in starts.values())
        starts = {missed: start for missed, start in starts.items() if start.variable == variable}
        ids = sorted({each for start in starts.values() for each in start.ids})
        pairs = [
            f"[{stored}, {test}]"
            for c in plain
            for stored, test in [("0", c.test), *self._columns(c)]
        ]
        with suppress(InputError):
            rows = self.prober.value(
                f"{self.rows_in_scope(plain, reach, (), Start(variable, ids))} "
                f"WITH {_cells(pairs)} AS {HIDDEN}row LIMIT {SURVEY_ROWS} "
                f"RETURN collect({HIDDEN}row)",
                **{IDS: ids},
            )
            places = accumulate((1 + len(self._columns(c)) for c in plain), initial=0)
            if len(rows) < SURVEY_ROWS:
                return _Survey(set(starts), dict(zip(plain, places, strict=False)), rows)
        return None

    def _from_survey(self, conditions: Sequence[Condition], dropped: int) -> Table | None:
        survey = self._survey
        if survey is None or dropped not in survey.sets:
            return None
        kept = [at for condition, at in survey.places.items() if not condition.bit & dropped]
        wanted = [
            survey.places[c] + 1 + n for c in conditions for n in range(len(self._columns(c)))
        ]
        table: dict[str, list[Any]] = {}
        for row in survey.rows:
            if all(row[at][2] for at in kept):
                cells = [row[at] for at in wanted]
                table.setdefault(repr(cells), [0, *cells])[0] += 1
        return list(table.values())

    def _fixes(self, condition: Condition, cells: Iterator[list[Any]]) -> list[Fix | None]:
        """Return the best fix of one condition for each row, taking its columns from `cells`."""
        ways: list[list[Fix | None]] = []
        last_resort = fixes.dropping(condition)
        if condition.names:
            known = self._renamings(condition)
            ways.append(
                [
                    None if met else _best([last_resort, *(known[n] for n in names if n in known)])
                    for names, _, met in next(cells)
                ]
            )
        for reading in self.readings(condition):
            column = [(values.read(plain, kind), met) for plain, kind, met in next(cells)]
            near = self._near(reading, [value for value, met in column if not met])
            admit = cache(lambda v, r=reading, n=near: r.admit(v, self._spread(r), n))
            corrected = reading.corrected()
            ways.append([corrected if met else admit(v) or last_resort for v, met in column])
            self.prober.check_time()
        return [_best([*row, last_resort]) for row in zip(*ways, strict=True)]

    def _near(self, reading: Reading, stored: list[Value]) -> dict[str, dict[str, Near]]:
        """Return, for each text that is asked for, the stored texts near it."""
        operator, found = reading.comparison.operator, {}
        texts = [item.plain for value in stored for item in value.items if item.family == "text"]
        for target in reading.target.items if operator not in (*fixes.RANGES, "=~") else ():
            if target.family == "text":
                asked, among = target.plain, texts
                if operator in TEXT_OPERATORS:
                    among = [part for text in texts for part in fixes.pieces(text, asked, operator)]
                known = self.is_known(reading.condition)
                found[asked] = self.vocabulary.near(asked, dict.fromkeys(among), known)
        return found


def _cells(pairs: Iterable[str]) -> str:
    """Return Cypher that turns pairs of a value and a test into cells."""
    pair = f"{HIDDEN}pair"
    return (
        f"[{pair} IN [{', '.join(pairs)}] | [CASE WHEN {pair}[0] IS :: STRING "
        f"THEN left({pair}[0], {MAX_TEXT}) ELSE {values.portable(f'{pair}[0]')} END, "
        f"valueType({pair}[0]), {pair}[1]]]"
    )


def _is_scaled(reading: Reading) -> bool:
    return any(item.scale for item in reading.target.items)


def _best(ways: Sequence[Fix | None]) -> Fix | None:
    return min(ways, key=lambda fix: fix.distance if fix else -1)


def _smallest(gaps: list[str]) -> str:
    if len(gaps) <= 1:
        return f"coalesce({gaps[0]}, 1)" if gaps else "1"
    least, gap = f"{HIDDEN}least", f"{HIDDEN}gap"
    return (
        f"reduce({least} = 1.0, {gap} IN [{', '.join(gaps)}] | "
        f"CASE WHEN {gap} < {least} THEN {gap} ELSE {least} END)"
    )


def _deviation(pairs: Iterator[list[Any]]) -> float:
    positions = [at for pair in pairs if (at := values.read(*pair).position) is not None]
    return statistics.stdev(positions) if len(positions) > 1 else 0
