"""Finds every minimal failing and maximal succeeding set of conditions (Godfrey 1997).

Sets are integers, one bit for each condition. The method is dualize and advance (Gunopulos and
others 2003): the smallest sets that no known success covers are the only candidates for a cause.
Each either fails, and is one, or leads to a new success.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations

Probe = Callable[[int], bool | None]
"""Says whether a set of conditions has answers, or None if that could not be found out."""


def members(conditions: int) -> Iterator[int]:
    """Yield the numbers in a set."""
    while conditions:
        yield (conditions & -conditions).bit_length() - 1
        conditions &= conditions - 1


def bits(conditions: int) -> list[int]:
    """Return a set's members, each as a set of one."""
    return [1 << number for number in members(conditions)]


def within(part: int, whole: int) -> bool:
    """Return whether one set is a subset of another."""
    return not part & ~whole


def union(sets: Iterable[int]) -> int:
    """Return what is in any of the sets."""
    joined = 0
    for each in sets:
        joined |= each
    return joined


def minimal(sets: Iterable[int]) -> list[int]:
    """Return the sets that hold no other, smallest first."""
    kept: list[int] = []
    for each in sorted(set(sets), key=lambda s: (s.bit_count(), s)):
        if not any(within(other, each) for other in kept):
            kept.append(each)
    return kept


class Border:
    """What is known of where success ends and failure begins."""

    def __init__(self, conditions: int, one_is_enough: bool = False) -> None:
        self.conditions, self.one_is_enough = conditions, one_is_enough
        self.causes: list[int] = []
        self._covering: list[int] = []
        self._undecided: set[int] = set()
        self._uncovered = [0]
        self._unused: list[int] = []

    @property
    def succeeding(self) -> list[int]:
        """The largest sets that are known to have answers."""
        return [each for each in self._covering if each not in self._undecided]

    @property
    def candidates(self) -> list[int]:
        """The smallest sets of which nothing is known."""
        settled = set(self.causes)
        if self.one_is_enough and settled:
            return []
        while self.advance():
            pass
        return [each for each in self._uncovered if each not in settled]

    @property
    def complete(self) -> bool:
        return not (self._unused or self.candidates)

    def pass_over(self, conditions: int) -> None:
        """Note that a set cannot be probed, so that the search goes on to larger ones."""
        self._undecided.add(conditions)
        self.succeed(conditions)

    def close(self, causes: list[int]) -> None:
        """End the search with causes that were found some other way."""
        self.causes, self._uncovered, self._unused = causes, [], []

    def covers(self, conditions: int) -> bool:
        """Return whether a set is known to succeed."""
        return any(within(conditions, known) for known in self._covering)

    def rules_out(self, conditions: int) -> bool:
        """Return whether a set is known to fail."""
        return any(within(cause, conditions) for cause in self.causes)

    def succeed(self, met: int) -> None:
        """Note that a set has answers."""
        if self.covers(met):
            return
        self._covering = [*(known for known in self._covering if not within(known, met)), met]
        # Data that changes during the search can overturn a cause.
        self.causes = [cause for cause in self.causes if not within(cause, met)]
        self._unused.append(met)

    def advance(self) -> bool:
        """Take one success into the candidates, as Berge does. Return whether there was one.

        With many conditions this is the costly step, so a caller with a deadline takes it singly.
        """
        if not self._unused:
            return False
        met = self._unused.pop(0)
        kept = [each for each in self._uncovered if not within(each, met)]
        covered = [each for each in self._uncovered if within(each, met)]
        self._uncovered = list(kept)
        for bit in bits(self.conditions & ~met):
            rivals = [each for each in kept if each & bit]
            grown = (each | bit for each in covered)
            self._uncovered += [g for g in grown if not any(within(r, g) for r in rivals)]
        return True


def search(border: Border, probe: Probe) -> None:
    """Complete the border with a probe for which fewer conditions never give fewer answers."""

    def grown(met: int, more: list[int]) -> int:
        trial = met | union(more)
        if not border.rules_out(trial) and (border.covers(trial) or probe(trial)):
            border.succeed(trial)
            return trial
        if len(more) <= 1:
            return met
        half = len(more) // 2
        return grown(grown(met, more[:half]), more[half:])

    while candidates := border.candidates:
        candidate = min(candidates, key=int.bit_count)
        found = probe(candidate)
        if found is False:
            border.causes.append(candidate)
        else:
            (border.succeed if found else border.pass_over)(candidate)
            grown(candidate, bits(border.conditions & ~candidate))


def search_all(border: Border, probe: Probe) -> None:
    """Complete the border with no assumption, by trying every set that could matter."""
    singles = bits(border.conditions)
    levels = [[sum(c) for c in combinations(singles, n)] for n in range(len(singles) + 1)]
    for level in reversed(levels):
        for each in level:
            if not border.covers(each) and probe(each):
                border.succeed(each)
    causes: list[int] = []
    for level in levels:
        for each in level:
            if not any(within(cause, each) for cause in causes) and probe(each) is False:
                causes.append(each)
    border.close(causes)
