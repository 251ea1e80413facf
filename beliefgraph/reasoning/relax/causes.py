"""Finds the causes of an empty answer, by passes where the query allows and by probes elsewhere."""

from dataclasses import dataclass
from functools import cache

from beliefgraph.errors import InputError
from beliefgraph.reasoning.relax.answers import as_subquery
from beliefgraph.reasoning.relax.lattice import Border, Probe, search, search_all, union
from beliefgraph.reasoning.relax.passes import Passes, Start
from beliefgraph.reasoning.relax.query import Branch, Query
from beliefgraph.reasoning.relax.store import Prober
from beliefgraph.reasoning.relax.syntax import Span

MAX_EXHAUSTIVE = 7
"""Up to this many conditions, a query that is not monotone has every subset tried."""


@dataclass
class Diagnosis:
    """What is known of one branch. It is filled in as the search goes, and outlives a timeout."""

    branch: Branch
    border: Border
    passes: Passes | None = None
    fails: bool = False
    """Whether the branch is known to be empty, even if no cause is."""

    @property
    def succeeds(self) -> bool:
        return self.border.covers(self.branch.conditions)

    @property
    def causes(self) -> list[int]:
        leading = self.passes.border.causes if self.passes and not self.border.complete else []
        return list(dict.fromkeys([*self.border.causes, *leading]))

    def start(self, kept: int) -> Start | None:
        """Return known nodes from which every answer to some conditions can be reached."""
        return self.passes.start(kept) if self.passes else None


def diagnose(query: Query, prober: Prober, found: Diagnosis) -> None:
    """Complete the border of a branch."""
    branch = found.branch
    if branch.leading and branch.anchor is not None:
        _pass_over(query, prober, found)
    if found.succeeds:
        found.border.close([])
    if found.border.complete or (found.border.one_is_enough and found.causes):
        return
    probe = _probe(query, prober, found)
    if _has_answers(found, probe):
        return
    if branch.monotone or branch.conditions.bit_count() > MAX_EXHAUSTIVE:
        if not branch.monotone:
            prober.note(
                "In this query a dropped condition can also remove rows, because an aggregate,"
                " LIMIT or OPTIONAL MATCH is filtered afterwards. There may be other causes.",
                incomplete=True,
            )
        search(found.border, probe)
    else:
        search_all(found.border, probe)


def settle(query: Query, prober: Prober, found: Diagnosis) -> None:
    """After a search that was cut short, find out at least whether the branch is empty."""
    if not (found.succeeds or found.fails or found.causes):
        _has_answers(found, _probe(query, prober, found))


def _has_answers(found: Diagnosis, probe: Probe) -> bool:
    found.fails = not probe(found.branch.conditions)
    if not found.fails:
        found.border.succeed(found.branch.conditions)
        found.border.close([])
    return not found.fails


def _pass_over(query: Query, prober: Prober, found: Diagnosis) -> None:
    branch, one_is_enough = found.branch, found.border.one_is_enough
    for last_try in (False, True):
        found.passes = Passes(query, branch, prober, Border(branch.leading, one_is_enough))
        if not branch.filters_later and branch.leading == branch.conditions:
            found.border = found.passes.border
        try:
            return found.passes.run()
        except InputError:
            found.passes, found.border = None, Border(branch.conditions, one_is_enough)
            if last_try or not _guard_with_labels(query, branch):
                return None
            prober.note(
                "A computed condition cannot be evaluated on every node, so it was tried only"
                " together with its labels."
            )
    return None


def _guard_with_labels(query: Query, branch: Branch) -> bool:
    """Make each condition that computes something need the labels of its variables."""
    labels = [c for c in query.each(branch.leading) if c.kind in ("label", "type") and not c.within]
    guarded = False
    for condition in query.each(branch.leading & query.of_kind("where")):
        if not (condition.comparisons and all(c.bare for c in condition.comparisons)):
            guards = union(label.bit for label in labels if label.variables <= condition.variables)
            condition.needs |= guards
            guarded |= bool(guards)
    return guarded


def _probe(query: Query, prober: Prober, found: Diagnosis) -> Probe:
    branch = found.branch

    @cache
    def has_answers(kept: int) -> bool | None:
        if found.passes and found.passes.border.rules_out(kept):
            return False
        edits = query.cuts(branch.conditions & ~kept)
        if kept & query.of_kind("window"):
            text = as_subquery(query, edits, [branch])
        else:
            text = query.edited(edits + branch.totals, Span(branch.span.start, branch.result_start))
        try:
            return bool(prober.rows(f"{text} RETURN 1 LIMIT 1"))
        except InputError as error:
            if kept == branch.conditions:
                raise
            reason = str(error).splitlines()[0]
            prober.note(f"Some sets of conditions cannot be run alone: {reason}", incomplete=True)
            return None

    return lambda conditions: has_answers(query.closed(conditions))
