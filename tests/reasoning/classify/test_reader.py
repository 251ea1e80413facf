"""All the reports here are fiction."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest

from beliefgraph.errors import NotFoundError
from beliefgraph.language import entailment
from beliefgraph.language.reading import read_claims
from beliefgraph.reasoning.classify.reader import Reader, Topic
from beliefgraph.reasoning.classify.scoring import score_stance
from benchmarks.reading_data import incidents, stance_rows
from benchmarks.reading_stance import readings

NOW = datetime(2026, 3, 10, tzinfo=UTC)
STRIKE = Topic("strike", "Dock workers at Port Averly are on strike.")
DELAY = Topic("delay", "Shipments through Port Averly will be late.")
BREACH = Topic("breach", "Norvane Bank has suffered a data breach.")
TOPICS = [STRIKE, DELAY, BREACH]
FEED = [
    "Dockers at Port Averly are on strike, and shipments will be delayed.",
    "A rare owl was seen in the park.",
    "Norvane Bank denied that it had been hacked.",
    "Is there a strike at Port Averly?",
]


def claims_of(texts, time=NOW):
    return [next(read_claims(text, time)) for text in texts]


def read(texts, topics=TOPICS, named=None, only=None, time=NOW, **options):
    reader, claims = Reader(topics, **options), claims_of(texts, time)
    return reader.read(claims, reader.embed(claims), named, only)


def bearing(text, topic=STRIKE, **options):
    ((found,),) = read([text], [topic], [topic.id], **options)
    return found


def lean(text, topic=STRIKE, **options):
    found = bearing(text, topic, **options)
    return found.belief - found.disbelief


def test_the_check_set_is_read_well():
    rows = stance_rows(None, "incidents", "check")
    score = score_stance([row.stance for row in rows], readings(rows))
    assert score.macro_f1 > 0.8
    assert score.confusion["against"]["for"] == 0


def test_unrelated_news_takes_no_side_and_seldom_costs_a_call(monkeypatch):
    calls, entail = [], entailment.entail
    monkeypatch.setattr(entailment, "entail", lambda pairs: calls.extend(pairs) or entail(pairs))
    fiction = incidents()
    found = read(fiction["unrelated"], [Topic(text, text) for text in fiction["check"]])
    assert not [b for some in found for b in some if b.belief or b.disbelief]
    assert len(calls) <= 3


@pytest.mark.parametrize(
    "text",
    [
        "The port authority denied that any strike is under way.",
        "The union denies that dock workers at Port Averly are on strike.",
        "Reports that dock workers at Port Averly are on strike are false.",
        "Some say that dock workers at Port Averly are on strike, but the union denied it.",
        "THE MINISTRY REJECTED CLAIMS THAT DOCK WORKERS AT PORT AVERLY ARE ON STRIKE.",
        "Dock workers at Port Averly aren\u2019t on strike.",
        "Dock workers at Port Averly are no longer on strike.",
        "There is no evidence that dock workers at Port Averly are on strike.",
    ],
)
def test_a_denial_lowers_belief(text):
    (found,) = read([text], only={"strike"})[0]
    assert found.belief == 0
    assert found.disbelief > 0.4


@pytest.mark.parametrize(
    "text",
    [
        "Dock workers at Port Averly are on strike, the union said.",
        "Dock workers at Port Averly are on strike because they were denied a pay rise.",
        "Dock workers at Port Averly are on strike, but the union denied that it had used force.",
        "Dock workers at Port Averly are on strike, and talks may resume if the minister agrees.",
        "Dock workers at Port Averly have been on strike since 2024.",
        "Did you know that dock workers at Port Averly are on strike?",
        "Unlike those at Port Selden, dock workers at Port Averly are on strike.",
        "The dockers have gone on strike.",
    ],
)
def test_support_survives_what_stands_around_it(text):
    assert lean(text) > 0.5


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("Are dock workers at Port Averly on strike?", "question"),
        ("If dock workers at Port Averly are on strike, we will reroute.", "condition"),
        ("It is unclear whether dock workers at Port Averly are on strike.", "open"),
        ("Dock workers at Port Averly threatened to go on strike.", "threat"),
        ("Dock workers at Port Averly plan to strike next month.", "plan"),
        ("do you think dock workers at Port Averly are on strike", "question"),
        ("Dock workers at Port Selden are on strike.", "Port Selden"),
        ("Dock workers in Rotterdam are not on strike.", "Rotterdam"),
        ("Dock workers at Port Averly went on strike in 2019.", "time"),
    ],
)
def test_what_takes_no_side_says_why(text, why):
    found = bearing(text)
    assert (found.belief, found.disbelief) == (0, 0)
    assert why in found.note


def test_another_actor_is_not_support():
    topic = Topic("apt", "APT28 attacked the ministry.")
    assert lean("APT28 attacked the ministry on Monday.", topic) > 0.5
    assert lean("APT29 attacked the ministry on Monday.", topic) == 0
    assert lean("Sandworm attacked the ministry on Monday.", topic) == 0


def test_a_part_of_a_place_is_not_another_place():
    topic = Topic("floods", "There are floods in Poland.")
    assert lean("There are floods in Warsaw.", topic) > 0.5
    assert lean("There are floods in Oslo.", topic) == 0
    assert lean("Moscow denied that it will invade.", Topic("war", "Russia will invade.")) < -0.5


@pytest.mark.parametrize(
    ("text", "statement"),
    [
        ("The weather at Port Averly is fine.", STRIKE.statement),
        ("Teachers in Averly are on strike.", STRIKE.statement),
        ("The tap water in Brackwater is full of lead.", "The tap water in Harrowmere is safe."),
        ("The Danube has not flooded Passau.", "The Tarn river has flooded Millbrook."),
    ],
)
def test_being_on_the_subject_is_not_a_side(text, statement):
    assert lean(text, Topic("topic", statement)) == 0


def test_each_port_gets_its_own_strike():
    selden = Topic("selden", "Dock workers at Port Selden are on strike.")
    found = read(
        [f"Dockers at Port {port} are striking." for port in ("Selden", "Orm")], [STRIKE, selden]
    )
    assert [[b.hypothesis for b in some] for some in found] == [["selden"], []]


def test_a_period_bounds_the_event_and_an_undated_report():
    topic = replace(
        STRIKE, period=(datetime(2019, 1, 1, tzinfo=UTC), datetime(2020, 1, 1, tzinfo=UTC))
    )
    assert lean("Dock workers at Port Averly went on strike in May 2019.", topic) > 0.5
    assert lean("Dock workers at Port Averly went on strike yesterday.", topic) == 0
    assert lean(STRIKE.statement, topic) == 0
    assert lean(STRIKE.statement, topic, time=datetime(2019, 6, 1, tzinfo=UTC)) > 0.5


@pytest.mark.parametrize(
    ("hedge", "wanted"),
    [
        ("highly likely", 0.8),
        ("likely", 0.4),
        ("about even", 0),
        ("unlikely", -0.6),
        ("not likely", -0.4),
    ],
)
def test_a_hedge_sets_the_strength(hedge, wanted):
    found = bearing(f"It is {hedge} that dock workers at Port Averly are on strike.")
    assert found.belief - found.disbelief == pytest.approx(wanted)
    assert (found.hedge, found.model) == (hedge, entailment.ENTAILMENT_MODEL)


def test_the_users_hedges_and_the_sources_certainty_count():
    text = "Dock workers at Port Averly are reputedly on strike."
    assert lean(text, hedges={"reputedly": 0.6}) == pytest.approx(0.2)
    reader = Reader([STRIKE])
    (said, denied) = claims_of([STRIKE.statement, "There is no strike at Port Averly."])
    claims = [said, replace(said, certainty=0.75), replace(denied, certainty=0.1)]
    (plain,), (scaled,), (doubted,) = reader.read(claims, reader.embed(claims))
    assert scaled.belief == pytest.approx(plain.belief / 2)
    assert doubted.belief == 0


def test_a_sentence_goes_to_several_hypotheses_or_to_none():
    both, none = read(FEED[:2])
    assert {b.hypothesis for b in both if b.belief > 0.4} == {"strike", "delay"}
    assert none == []
    assert read(FEED[1:2], named=["strike"]) == [[]]
    assert read(FEED, topics=[]) == [[]] * len(FEED)


def test_examples_teach_what_the_statement_does_not_say():
    text = "Crane operators walked out at dawn."
    assert bearing(text).disbelief == 0
    taught = replace(STRIKE, examples=(text,), examples_against=("The cranes are all working.",))
    assert lean(text, taught) > 0.9
    assert lean("The crane operators walked out this morning.", taught) > 0.4
    assert lean("The crane operators did not walk out.", taught) < 0
    assert lean("All of the cranes are working today.", taught) < 0


def test_an_example_brings_its_own_names_and_no_others():
    taught = replace(STRIKE, examples=("Crane operators at Kessel walked out.",))
    assert lean("Crane operators at Kessel walked out at dawn.", taught) > 0.4
    assert lean("Crane operators in Rotterdam walked out at dawn.", taught) == 0


def test_a_ruling_keeps_its_like_away_and_no_more():
    film = "A film about the dock workers' strike at Port Averly opens on Friday."
    texts = [film.replace("Friday", "Sunday"), "Dock workers at Port Averly began a strike."]
    assert all(read(texts, [STRIKE]))
    for found in (
        read(texts, [replace(STRIKE, counter_examples=(film,))]),
        read(texts, [STRIKE], background=[film]),
    ):
        assert [bool(some) for some in found] == [False, True]


def test_results_do_not_depend_on_batch_order_threads_or_only():
    reader, claims = Reader(TOPICS), claims_of(FEED)
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda claim: reader.read([claim], reader.embed([claim]))[0], claims))
    assert read(FEED[::-1])[::-1] == alone
    assert read(FEED, only={"delay"}) == [
        [b for b in some if b.hypothesis == "delay"] for some in alone
    ]
    nearest = reader.nearest(claims, reader.embed(claims))
    assert [m and m.hypothesis for m in nearest] == [
        some[0].hypothesis if some else None for some in alone
    ]


def test_a_further_distance_joins_the_others():
    reader = Reader(TOPICS, distances=[lambda claim: np.array([1, 0, 0], np.float32)])
    claims = claims_of([STRIKE.statement])
    assert reader.nearest(claims, reader.embed(claims))[0].hypothesis == "delay"


def test_an_unknown_named_hypothesis_is_refused():
    with pytest.raises(NotFoundError, match='Did you mean "strike"'):
        read(FEED[:1], named=["strke"])


@pytest.mark.parametrize(
    ("statement", "part"),
    [
        ("The Low Tide campaign is attributed to Grey Heron.", "Low Tide is a campaign."),
        ("The Low Tide campaign is attributed to Grey Heron.", "Grey Heron is a threat actor."),
        ("Norvane Bank has bought Quillon Trust.", "Quillon Trust is a small lender."),
    ],
)
def test_a_second_party_is_not_taken_as_understood(statement, part):
    topic = Topic("claim", statement)
    assert lean(statement, topic) > 0.8
    assert lean(part, topic) <= 0
