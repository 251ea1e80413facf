from hypothesis import given
from hypothesis import strategies as st

from beliefgraph.reasoning.relax.lattice import Border, search, search_all, within

ALL = 2**6 - 1
SETS = range(ALL + 1)


def by_definition(succeeds):
    good, bad = [s for s in SETS if succeeds(s)], [s for s in SETS if not succeeds(s)]
    causes = {s for s in bad if not any(o != s and within(o, s) for o in bad)}
    return causes, {s for s in good if not any(o != s and within(s, o) for o in good)}


@given(st.lists(st.integers(0, ALL), max_size=12))
def test_the_search_finds_the_whole_border(rows):
    def succeeds(conditions):
        return any(within(conditions, row) for row in rows)

    border = Border(ALL)
    search(border, succeeds)
    assert border.complete
    assert (set(border.causes), set(border.succeeding)) == by_definition(succeeds)


@given(st.sets(st.integers(0, ALL), max_size=20))
def test_the_exhaustive_search_assumes_nothing(failing):
    border = Border(ALL)
    search_all(border, lambda conditions: conditions not in failing)
    assert (set(border.causes), set(border.succeeding)) == by_definition(lambda s: s not in failing)


def test_a_set_that_cannot_be_probed_is_neither_a_cause_nor_a_success():
    border = Border(0b11)
    search(border, {0b00: True, 0b01: None, 0b10: True, 0b11: False}.get)
    assert (border.causes, border.succeeding) == ([0b11], [0b10])
