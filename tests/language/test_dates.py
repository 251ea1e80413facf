from datetime import UTC, datetime, timedelta, timezone

import pytest

from beliefgraph.language.dates import find_times, name_period, resolve_time

THURSDAY = datetime(2024, 3, 14, 9, tzinfo=UTC)


@pytest.mark.parametrize(
    ("words", "period"),
    [
        ("last Tuesday", "2024-03-12"),
        ("last Thursday", "2024-03-07"),
        ("Thursday", "2024-03-14"),
        ("Friday", "2024-03-08"),
        ("next Monday", "2024-03-18"),
        ("Tuesday last week", "2024-03-05"),
        ("YESTERDAY MORNING", "2024-03-13"),
        ("the day before yesterday", "2024-03-12"),
        ("two days ago", "2024-03-12"),
        ("last week", "2024-03-04/2024-03-10"),
        ("the weekend", "2024-03-09/2024-03-10"),
        ("last month", "2024-02"),
        ("last year", "2023"),
        ("December", "2023-12"),
        ("28 December", "2023-12-28"),
        ("March 3, 2019", "2019-03-03"),
        ("3-5 March", "2024-03-03/2024-03-05"),
        ("4 FEB 90", "1990-02-04"),
        ("25/12/2020", "2020-12-25"),
        ("2020-12-25T10:00:00Z", "2020-12-25"),
        ("6.10am on Wednesday", "2024-03-13"),
        ("Q2 2021", "2021-04-01/2021-06-30"),
        ("the 1990s", "1990-01-01/1999-12-31"),
        ("2019", "2019"),
    ],
)
def test_words_resolve_against_the_date_of_the_report(words, period):
    assert name_period(resolve_time(words, THURSDAY), THURSDAY) == period


def test_the_tense_decides_which_friday():
    assert resolve_time("Friday", THURSDAY, future=True)[0].day == 15


@pytest.mark.parametrize("words", ["03/04/2020", "31 February 2020", "at dawn", "some days ago"])
def test_what_is_open_is_not_guessed(words):
    assert resolve_time(words, THURSDAY) is None


def test_only_a_full_date_resolves_in_an_undated_report():
    assert resolve_time("yesterday", None) is None
    assert resolve_time("3 March 2019", None)[0] == datetime(2019, 3, 3, tzinfo=UTC)


def test_today_is_the_day_where_the_report_was_written():
    sydney = datetime(2024, 3, 14, 1, tzinfo=timezone(timedelta(hours=11)))
    period = resolve_time("today", sydney)
    assert period[0] == datetime(2024, 3, 13, 13, tzinfo=UTC)
    assert name_period(period, sydney) == "2024-03-14"


@pytest.mark.parametrize(
    "text",
    [
        "Up to 12 may resign.",
        "April Reyes said so.",
        "A crowd of 2000 people.",
        "It exploits CVE-2021-44228.",
        "It cost $1999.",
        "They march on the port.",
    ],
)
def test_other_words_are_not_times(text):
    assert not list(find_times(text))
