from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beliefgraph.errors import InputError
from beliefgraph.formats.dates import AmbiguousDateError, parse_time, settle_day_first

SPELLINGS = [
    "2024-03-25T14:30:00Z",
    "2024-03-25 16:30+02:00",
    "2024/3/25 14:30",
    "25.03.2024 14:30",
    "3/25/24 2:30 PM",
    "3/25/2024 2:30 pm",
    "25/03/2024 15:30 +0100",
    "Mon, 25 Mar 2024 09:30:00 -0500",
    "Monday, March 25, 2024 2:30 PM",
    "Mon, Mar 25, 2024 at 2:30\u202fPM",
    "March 25th, 2024 9:30 AM EST",
    "25-Mar-24 14:30",
    "25. März 2024 14:30",
    "Mon Mar 25 14:30:00 2024",
    "251430Z MAR 24",
    "20240325T143000Z",
    "202403251430",
    "1711377000",
    "1711377000000",
]


@pytest.mark.parametrize("text", SPELLINGS)
def test_spellings_of_one_moment(text):
    assert parse_time(text) == datetime(2024, 3, 25, 14, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    "text",
    [
        *("yesterday", "March 2024", "25 March", "03/04", "2024", "45376", "14:30", "may"),
        *("2024-02-30", "31/31/2024", "2024-03-25 25:00", "25 March 14:30", "2024-03", "4 FEB"),
    ],
)
def test_what_is_no_whole_date_is_refused(text):
    with pytest.raises(InputError, match="is not a date"):
        parse_time(text)


def test_day_and_month_are_never_guessed():
    with pytest.raises(AmbiguousDateError):
        parse_time("03/04/2024")
    assert [parse_time("03/04/2024", first).month for first in (True, False)] == [4, 3]
    assert parse_time("04/04/2024").month == 4


def test_a_file_settles_the_order_only_if_it_agrees_with_itself():
    assert settle_day_first(["03/04/2024", "13/04/2024"]) is True
    assert settle_day_first(["04/13/2024", "2024-03-25"]) is False
    assert settle_day_first(["04/13/2024", "13/04/2024"]) is None


def test_two_digit_years():
    assert [parse_time(f"4 FEB {year}").year for year in ("90", "24")] == [1990, 2024]


@settings(derandomize=True, deadline=None)
@given(
    st.datetimes(datetime.fromisoformat("1971-01-01"), datetime.fromisoformat("2060-01-01")),
    st.sampled_from(["%d/%m/%Y %I:%M %p", "%d %B %Y %H:%M", "%b %d, %y %H:%M", "%d%H%MZ %b %y"]),
)
def test_what_is_written_is_read_back(time, form):
    time = time.replace(second=0, microsecond=0, tzinfo=UTC)
    assert parse_time(time.strftime(form), day_first=True) == time
