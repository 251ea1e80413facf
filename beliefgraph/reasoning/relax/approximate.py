"""Approximate answers: rules stand in for a lacking property, or a value that is too fine."""

import math
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from pydantic import ValidationError

from beliefgraph.errors import InputError
from beliefgraph.reasoning.relax import answers, definitions, sites, values
from beliefgraph.reasoning.relax.definitions import MAX_ATTRIBUTES, Question, SharedRule
from beliefgraph.reasoning.relax.fixes import RANGES, Reading
from beliefgraph.reasoning.relax.lattice import union
from beliefgraph.reasoning.relax.misses import Misses
from beliefgraph.reasoning.relax.passes import IDS
from beliefgraph.reasoning.relax.query import HIDDEN, Condition
from beliefgraph.reasoning.relax.results import (
    ApproximateAnswer,
    Approximation,
    Definition,
    Options,
    Relaxation,
    SiteReply,
)
from beliefgraph.reasoning.relax.store import in_background
from beliefgraph.reasoning.relax.syntax import Edit, quoted

MAX_MISSED = 3
"""The most conditions that rules stand in for at once."""
MAX_TRIED = 4
SAMPLE_NODES = 1_000
MAX_COARSE = 3
_SLIPS = ("case", "type", "spelling")


class _Gap(NamedTuple):
    """Nodes on which a condition cannot be tested."""

    guard: str
    """Cypher that picks them out."""
    question: Question


class Approximator:
    """Adds approximations and the sites' replies to a result."""

    def __init__(self, misses: Misses, options: Options, pinned: int, result: Relaxation) -> None:
        self.misses, self.options, self.pinned, self.result = misses, options, pinned, result
        self.query, self.prober, self.vocabulary = misses.query, misses.prober, misses.vocabulary
        self._learnt: dict[str, list[tuple[str | None, SharedRule]]] = {}

    def run(self) -> None:
        """Try the smallest sets of unmet conditions that rules could stand in for."""
        slips = {
            change.condition
            for suggestion in self.result.suggestions
            for change in suggestion.changes
            if change.kind in _SLIPS and all(c.kind != "dropped" for c in suggestion.changes)
        }
        sets = map(self.query.each, self.candidates(self.misses, self.pinned))
        for conditions in [s for s in sets if not slips & {c.text for c in s}][:MAX_TRIED]:
            with suppress(InputError, ValidationError):
                self._approximate(conditions)

    @staticmethod
    def candidates(misses: Misses, pinned: int) -> list[int]:
        """Return the sets of unmet conditions that each compare one property of a node."""
        query, branch = misses.query, misses.branch
        links = {hop.link.name for hop in query.hops}
        definable = union(
            condition.bit
            for condition in query.each(branch.conditions & ~pinned)
            if len(condition.comparisons) == 1 and not condition.within
            for comparison in condition.comparisons
            if comparison.bare and comparison.operator in ("=", "IN", *RANGES)
            if comparison.owner in query.elements and comparison.owner not in links
        )
        sets = (branch.conditions & ~met for met in misses.diagnosis.border.succeeding)
        fitting = (s for s in sets if 0 < s.bit_count() <= MAX_MISSED and not s & ~definable)
        return sorted(fitting, key=int.bit_count)

    def _approximate(self, conditions: list[Condition]) -> None:
        query, missed = self.query, union(condition.bit for condition in conditions)
        start = self.misses.diagnosis.start(self.misses.branch.conditions & ~missed)
        defined: list[list[tuple[str, Definition]]] = []
        edits: list[Edit] = []
        cut = 0
        for condition in conditions:
            reading = self.misses.readings(condition)[0]
            ways = [
                way for gap in self._gaps(reading, missed) for way in self._define(reading, gap)
            ]
            ways.sort(key=lambda way: -way[1].confidence)
            fix = ways and reading.standing_in(f"({' OR '.join(f'({test})' for test, _ in ways)})")
            if not fix:
                return
            defined.append(ways)
            edits += fix.edits
            cut |= condition.bit if fix.cuts else 0
        edits += query.cuts(cut)
        in_scope = all(c.scope == self.misses.branch.last_scope for c in conditions)
        picks = (
            f"CASE {' '.join(f'WHEN {test} THEN {n}' for n, (test, _) in enumerate(ways))} END"
            for ways in defined
        )
        mark = f"[{', '.join(picks)}]" if in_scope else None
        found = answers.run(query, self.prober, edits, self.options.rows, start, mark)
        if not found.matches:
            return
        rows = []
        for row, marks in found.rows:
            # Without a mark, the row is only known to meet some rule: the weakest is assumed.
            used = max(
                (
                    [ways[n][1] for ways, n in zip(defined, each, strict=True)]
                    for each in marks or [[-1] * len(defined)]
                ),
                key=_confidence,
            )
            missing = [condition.text for condition in conditions]
            rows.append(
                ApproximateAnswer(
                    values=row, misses=missing, confidence=_confidence(used), rules=used
                )
            )
        self.result.approximations.append(
            Approximation(
                query=query.edited(edits),
                definitions=[definition for ways in defined for _, definition in ways],
                count=found.count,
                rows=rows,
            )
        )

    def _gaps(self, reading: Reading, missed: int) -> Iterator[_Gap]:
        """Yield the near misses that lack the property, or hold a broader concept."""
        comparison, hierarchy = reading.comparison, self.vocabulary.hierarchy
        asked = reading.target.items if comparison.operator == "IN" else [reading.target]
        if not comparison.key or any(each.family in ("null", "list", "other") for each in asked):
            return
        texts = [e.plain for e in asked if e.family == "text" and comparison.operator not in RANGES]
        above = {
            name.lower()
            for text in texts
            for concept in hierarchy.find(text)
            for iri, steps in hierarchy.ancestors(concept).items()
            for name in (iri, hierarchy.label(iri), *hierarchy.concepts[iri].synonyms)
            if steps
        }
        node, subject = quoted(str(comparison.owner)), comparison.subject
        start = self.misses.diagnosis.start(self.misses.branch.conditions & ~missed)
        key = f"{HIDDEN}key"
        sample = self.prober.value(
            f"{self.misses.rows_in_scope([reading.condition], missed, (), start)} "
            f"WITH DISTINCT {node} "
            f"WHERE {subject} IS NULL OR toLower(toStringOrNull({subject})) IN ${HIDDEN}above "
            f"WITH {node} LIMIT {SAMPLE_NODES} RETURN collect([{subject}, labels({node}), "
            f"[{key} IN keys({node}) WHERE {definitions.attribute_cypher(f'{node}[{key}]')} "
            f"| [{key}, {node}[{key}]]]])",
            **{f"{HIDDEN}above": sorted(above), IDS: start.ids if start else []},
        )
        columns: dict[str, list[Any]] = {}
        for name, value in (pair for row in sample for pair in row[2]):
            columns.setdefault(name, []).append(value)
        columns.pop(comparison.key.name, None)
        names = sorted(columns, key=lambda name: (-len(columns[name]), name))[:MAX_ATTRIBUTES]
        labels = Counter(label for row in sample for label in row[1])
        meanings = {
            name: {
                v: iris[0]
                for v in set(column)
                if isinstance(v, str) and (iris := hierarchy.find(v))
            }
            for name, column in [*((n, columns[n]) for n in names), (comparison.key.name, texts)]
        }
        for coarse, _ in Counter(row[0] for row in sample).most_common(MAX_COARSE) if names else ():
            literal = values.constant(coarse).literal()
            yield _Gap(
                f"{subject} IS NULL" if coarse is None else f"{subject} = {literal}",
                Question.model_validate(
                    {
                        "labels": [label for label, _ in labels.most_common(20)],
                        "attribute": comparison.key.name,
                        "operator": "IN" if comparison.operator == "=" else comparison.operator,
                        "values": [each.plain for each in asked],
                        "under": coarse,
                        "attributes": {
                            name: definitions.family_of(columns[name]) for name in names
                        },
                        "concepts": {name: known for name, known in meanings.items() if known},
                        "min_confidence": self.options.min_confidence,
                    }
                ),
            )

    def _define(self, reading: Reading, gap: _Gap) -> Iterator[tuple[str, Definition]]:
        """Yield each rule for a gap, with the Cypher that applies it."""
        node, key = quoted(str(reading.comparison.owner)), gap.question.model_dump_json()
        if key not in self._learnt:
            self._learnt[key] = self._learn(gap.question)
        for site, rule in self._learnt[key]:
            text = " AND ".join(
                f"{node}.{quoted(t.attribute)} {t.operator} {values.constant(t.value).literal()}"
                for t in rule.terms
            )
            definition = Definition(
                condition=reading.condition.text,
                rule=text,
                support=rule.support,
                confidence=rule.confidence,
                site=site,
            )
            yield f"{gap.guard} AND {text}", definition

    def _learn(self, question: Question) -> list[tuple[str | None, SharedRule]]:
        """Learn here, while every site that has not yet failed is asked."""
        prober, settings = self.prober, self.prober.db.settings
        prober.check_time()
        question.seconds = min(prober.seconds_left * 0.6, settings.site_seconds)
        deadline = time.monotonic() + question.seconds
        failed = {reply.site for reply in self.result.sites if reply.state in ("slow", "down")}
        asked = [
            (site, in_background(partial(sites.ask, site, question)))
            for site in (sites.registered(prober.db) if self.options.sites else ())
            if site.name not in failed
        ]
        rules: list[tuple[str | None, SharedRule]] = []
        if question.attribute in self.vocabulary.names["key"]:
            with prober.stage("definitions", 0.5):
                rules += [(None, rule) for rule in self._learn_here(question)]
        for site, pending in asked:
            try:
                reply, found = pending.result(max(deadline - time.monotonic(), 0))
                rules += [(site.name, rule) for rule in found.rules]
            except TimeoutError:
                reply = sites.too_slow(site, question)
            self._record(reply)
        return rules

    def _learn_here(self, question: Question) -> list[SharedRule]:
        """Learn from nodes with the same label or, if none records the attribute, from any."""
        for label in (*question.labels[:1], None):
            table = definitions.read_table(
                self.prober, label, question.attribute, question.attributes
            )
            if table.target:
                break
        least, seconds = self.prober.db.settings.rule_min_rows, self.prober.seconds_left
        return definitions.learn(question, table, self.vocabulary.hierarchy, least, seconds).rules

    def _record(self, reply: SiteReply) -> None:
        self.result.sites.append(reply)
        if reply.state != "answered":
            self.prober.note(f'Site "{reply.site}" gave no rules. {reply.detail}', incomplete=True)


def _confidence(rules: list[Definition]) -> float:
    return round(math.prod(rule.confidence for rule in rules), 4)
