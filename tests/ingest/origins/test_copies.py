import random

import pytest

from beliefgraph.ingest.origins.copies import Shingles, candidate_pairs

WIRE = (
    "Crane operators at Port Averly walked out at dawn on Monday after talks over pay broke down."
)


@pytest.mark.parametrize(
    ("other", "copy"),
    [
        (WIRE.upper(), True),
        (f"AVERLY (Harbour Wire) - {WIRE} Reporting by the night desk.", True),
        (WIRE.replace("walked out", "stopped work"), True),
        (WIRE.replace("walked out", "never walked out"), False),
        (
            "Talks over pay failed,"
            " and the crane operators of Port Averly have now left their cabs.",
            False,
        ),
    ],
)
def test_a_copy_may_be_trimmed_or_dressed_but_not_turned_round(other, copy):
    assert Shingles(WIRE).copies(Shingles(other)) is copy


def test_short_texts_that_differ_in_a_number_are_two_claims():
    first, second = (
        Shingles(f"Sensor {n} in the north warehouse shows a rising temperature this morning.")
        for n in (12, 13)
    )
    assert not first.copies(second)


def test_sketches_find_what_comparing_every_pair_finds():
    chance = random.Random(3)
    vocabulary = [f"w{chr(97 + n % 26)}{chr(97 + n // 26)}" for n in range(600)]
    texts = {}
    for number in range(60):
        words = chance.choices(vocabulary, k=80)
        texts[f"{number}"] = Shingles(" ".join(words))
        texts[f"{number} copy"] = Shingles(
            " ".join(w if chance.random() > 0.08 else "x" for w in words)
        )
    candidates = candidate_pairs({id: text.sketch() for id, text in texts.items()})
    copies = {(a, b) for a in texts for b in texts if a > b and texts[a].copies(texts[b])}
    assert len(copies) > 50
    assert copies <= candidates
    assert len(candidates) < 2 * len(copies)
