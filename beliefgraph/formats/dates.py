"""Dates as people write them. A time with no zone is taken to be in UTC."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from beliefgraph.errors import InputError

LANGUAGES = ["en", "de", "fr", "es", "it", "pt", "nl"]
"""Trying all of dateparser's 200 languages takes seconds, and finds dates in ordinary words."""
MAX_LENGTH = 80
"""Longer than any date with its weekday, time and zone spelled out."""
CENTURY_PIVOT = 69
"""A two-digit year from this one up is in the 1900s, as in POSIX."""

_MONTH_WORDS = (
    *("january", "february", "march", "april", "may", "june", "july", "august", "september"),
    *("october", "november", "december"),
)
_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_YEAR_FIRST = re.compile(r"(?<![\d:])(\d{4})([/.-])(\d\d?)\2(\d\d?)(?!\d)")
_NO_YEAR = re.compile(r"\d\d?[/.-]\d\d?\.?( .*)?")
_EPOCH = re.compile(r"(\d{9,10}(\.\d+)?)|\d{12,13}")
_DATE_TIME_GROUP = re.compile(r"(\d\d)(\d\d)(\d\d)Z ?([A-Za-z]{3}) ?(\d\d|\d{4})")
_IN_ENGLISH = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?:(\d\d?)(?:st|nd|rd|th)?[ -]([a-z]+)\.?|([a-z]+)\.? (\d\d?)(?:st|nd|rd|th)?)"
    r",?[ -](\d{4}|\d\d)(?![\d:.]| ?[ap]m)(?: at)?",
    re.IGNORECASE,
)
_MONTHS = {
    spelling: number
    for number, month in enumerate(_MONTH_WORDS, 1)
    for spelling in (month, month[:3], month[:4])
}
_MONTH_NAME = re.compile(r"[^\W\d_]{3}")


class AmbiguousDateError(InputError):
    """A date such as 03/04/2024, whose day and month could be either way round."""


def parse_time(text: str, day_first: bool | None = None) -> datetime:
    """Return the time that `text` names, in UTC. The error names no place: the caller knows it.

    A date needs its year, month and day. "Yesterday" is refused: it would change with each run.
    """
    try:
        # fromisoformat takes any character as the "T", so it would misread seconds since 1970.
        if text[4:5] == "-":
            return as_utc(datetime.fromisoformat(text))
    except (ValueError, OverflowError):
        pass
    try:
        time = _parse_spelling(" ".join(text.split()), day_first)
    except (ValueError, OverflowError):
        time = None
    if time is None:
        raise InputError(
            f'"{text[:MAX_LENGTH]}" is not a date with a year, a month and a day.'
            " Write it as 2024-03-25 or 2024-03-25 14:30."
        )
    return time


def as_utc(time: datetime) -> datetime:
    """Return the same moment in UTC."""
    if time.tzinfo is UTC:
        return time
    return time.astimezone(UTC) if time.tzinfo else datetime.combine(time, time.time(), UTC)


def settle_day_first(texts: Iterable[str]) -> bool | None:
    """Say whether a file's dates put the day first; None if none shows it, or they disagree."""
    orders = set()
    for text in texts:
        if date := _YEAR_LAST.search(text[:MAX_LENGTH]):
            first, second = int(date[1]), int(date[3])
            if min(first, second) <= 12 < max(first, second) <= 31:
                orders.add(first > 12)
    return orders.pop() if len(orders) == 1 else None


@lru_cache(maxsize=4096)
def _parse_spelling(text: str, day_first: bool | None) -> datetime | None:
    if len(text) > MAX_LENGTH:
        return None
    if epoch := _EPOCH.fullmatch(text):
        if len(text) == 12 and text.startswith(("19", "20")):
            return datetime.fromisoformat(f"{text[:8]}T{text[8:]}Z")
        return datetime.fromtimestamp(float(text) / (1 if epoch[1] else 1000), UTC)
    if re.fullmatch(r"(19|20)\d{6}(T.*|\d{6})?", text):
        return as_utc(datetime.fromisoformat(re.sub(r"^(\d{8})(?=\d)", r"\1T", text)))
    if group := _DATE_TIME_GROUP.fullmatch(text):
        return _parse_words(f"{group[1]} {group[4]} {_year(group[5])} {group[2]}:{group[3]}")
    if (date := _IN_ENGLISH.match(text)) and (month := _MONTHS.get((date[2] or date[3]).lower())):
        return _with_clock(_year(date[5]), month, int(date[1] or date[4]), date)
    if date := _YEAR_FIRST.search(text):
        return _with_clock(int(date[1]), int(date[3]), int(date[4]), date)
    if date := _YEAR_LAST.search(text):
        day, month = _day_and_month(date, day_first)
        return _with_clock(_year(date[4]), month, day, date)
    if _NO_YEAR.fullmatch(text) and not re.search(r"\d{4}", text):
        return None
    return _parse_words(text) if _MONTH_NAME.search(text) and re.search(r"\d", text) else None


def _year(digits: str) -> int:
    year = int(digits)
    if len(digits) == 4:
        return year
    return year + (1900 if year >= CENTURY_PIVOT else 2000)


def _day_and_month(date: re.Match[str], day_first: bool | None) -> tuple[int, int]:
    first, second = int(date[1]), int(date[3])
    if day_first is None:
        if first != second and 1 <= first <= 12 and 1 <= second <= 12:
            raise AmbiguousDateError(
                f'"{date[0]}" could have the day or the month first.'
                " Write it as year-month-day, or give --day-first or --month-first."
            )
        day_first = first > 12
    return (first, second) if day_first else (second, first)


def _with_clock(year: int, month: int, day: int, date: re.Match[str]) -> datetime | None:
    """Join a date with the rest of its text, sparing dateparser's millisecond where possible."""
    midnight = datetime(year, month, day, tzinfo=UTC)
    rest = f"{date.string[: date.start()]} {date.string[date.end() :]}".strip(" ,")
    clock = re.fullmatch(r"(?:(\d\d?):(\d\d)(?::(\d\d))? ?(?:([AP])M)? ?(?:UTC|GMT|Z)?)?", rest)
    if not clock:
        return _parse_words(f"{day} {_MONTH_WORDS[month - 1]} {year} {rest.removeprefix('T')}")
    hour, minute, second = (int(part or 0) for part in clock.groups()[:3])
    if clock[4] and hour <= 12:
        hour = hour % 12 + 12 * (clock[4] == "P")
    return midnight.replace(hour=hour, minute=minute, second=second)


def _parse_words(text: str) -> datetime | None:
    time = _parser().get_date_data(text).date_obj
    return as_utc(time) if time else None


@lru_cache(maxsize=1)
def _parser() -> Any:
    from dateparser.date import DateDataParser

    settings = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    return DateDataParser(
        languages=LANGUAGES, try_previous_locales=False, use_given_order=True, settings=settings
    )
