"""Find the words that say when, and resolve them against a report's date."""

# ruff: noqa: SIM905

import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta

from beliefgraph.language.claims import Period, Span

DAY = timedelta(days=1)
# A date with no year that is at most this far ahead is taken as coming, whatever the tense.
NEAR = timedelta(days=45)

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_WEEKDAYS = "mon tue wed thu fri sat sun".split()
_NUMBERS = {"a": 1, "an": 1} | {
    word: number
    for number, word in enumerate(
        "one two three four five six seven eight nine ten eleven twelve".split(), 1
    )
}
_DAYS_AWAY = {"today": 0, "tonight": 0, "yesterday": -1, "tomorrow": 1}
_STEPS = {"this": 0, "last": -1, "past": -1, "next": 1, "coming": 1}
_LENGTHS = {
    "minute": timedelta(minutes=1),
    "hour": timedelta(hours=1),
    "day": DAY,
    "week": 7 * DAY,
    "fortnight": 14 * DAY,
}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12, "decade": 120}

_LONG_MONTH = "january|february|april|june|july|september|october|november|december"
_MONTH = (
    rf"(?:{_LONG_MONTH}|march|may|august|(?:jan|feb|mar|apr|ju[nl]|aug|sept?|oct|nov|dec)\b\.?)"
)
_WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_DAY = r"(?:[12]\d|3[01]|0?[1-9])(?:st|nd|rd|th)?"
_YEAR = r"(?:1[6-9]|2[01])\d\d"
_PART = r"(?:morning|afternoon|evening|night)"
_UNIT = r"(?:minute|hour|day|week|fortnight|month|quarter|year|decade)"
_COUNT = rf"(?:\d{{1,3}}|{'|'.join(_NUMBERS)})"
_END = r"(?![\w%]|[.,:]\d)"
_BEFORE_A_DATE = "in since during by until till from of before after through for between".split()
_CUED = "(?:" + "|".join(rf"(?<=\b{word}\s)" for word in _BEFORE_A_DATE) + r"|(?<=^))"
_COUNTED = r"(?!\s+(?:people|[a-z]{3,}(?<![su])s)\b(?<!\bthis)(?<!\bbecomes)\s*(?:[.,]|were|are|$))"
_CLOCK = (
    r"(?:\d{1,2}(?:[:.]\d\d)?\s?[ap](?:\.m\.?|m\b)|\d{1,2}:\d\d(?::\d\d)?|(?:(?<=\bat\s)"
    r"|(?<=\babout\s))(?:[01]\d|2[0-3])[0-5]\d(?=\s*[^\w\s]|\s+(?:on|hours|gmt|utc|local|today"
    r"|yesterday|and|this|last)\b)|midnight|noon|midday|dawn|dusk|daybreak)"
    r"(?:\s+(?:local\s+time|hours|gmt|utc|[ecmp][sd]?t|[bi]st|ces?t)\b)?"
)
_FORMS = {
    "iso": rf"{_YEAR}[-/]\d\d?[-/]\d\d?(?:T\d\d:\d\d[\d:.]*(?:Z|[+-]\d\d:?\d\d)?)?",
    "numeric": rf"\d\d?[/.-]\d\d?[/.-]{_YEAR}",
    "dated": rf"(?:{_WEEKDAY},?\s+)?(?:(?:{_DAY}(?:\s?[-\u2013]\s?|\s+(?:and|to)\s+))?{_DAY}"
    rf"[\s-]+(?:of\s+)?{_MONTH}(?:,?[\s-]+{_YEAR}|[\s-]\d\d(?=\s*[^\w\s]|\s*$))?"
    rf"|{_MONTH}\s+{_DAY}(?:[-\u2013]{_DAY})?(?:,?\s+{_YEAR})?)(?:\s+(?:last|this|next)\s+year)?",
    "month": rf"{_MONTH},?\s+(?:of\s+)?(?:{_YEAR}|(?:last|this|next)\s+year)|{_LONG_MONTH}"
    rf"|(?:last|next|early|late|mid)[\s-]+{_MONTH}|{_CUED}(?<!^)(?:march|may|august)",
    "quarter": rf"(?:q[1-4]|(?:first|second|third|fourth)\s+quarter)\s+(?:of\s+)?{_YEAR}",
    "weekday": rf"(?:(?:last|this|next)\s+)?{_WEEKDAY}(?:\s+(?:of\s+)?(?:last|this|next)\s+week)?",
    "near": rf"(?:the\s+day\s+(?:before|after)\s+)?(?:{'|'.join(_DAYS_AWAY)})"
    rf"|this\s+{_PART}|last\s+night",
    "recent": rf"the\s+(?:last|past|next|coming)\s+(?:{_COUNT}\s+)?{_UNIT}s?(?!\s+of\b)",
    "calendar": r"(?:last|this|next)\s+(?:weekend|week|month|quarter|year)|the\s+weekend",
    "ago": rf"{_COUNT}\s+{_UNIT}s?\s+(?:ago|from\s+now)",
    "year": rf"(?:{_CUED}|(?:early|late|mid|spring|summer|autumn|winter)[\s-]+|(?<=\bthe\s))"
    rf"{_YEAR}"
    rf"(?:'?s|(?:\s?[-\u2013]\s?|\s+(?:and|to)\s+){_YEAR})?{_COUNTED}",
    "vague": rf"(?:last|this|next)\s+(?:spring|summer|autumn|fall|winter)|overnight"
    rf"|(?:a\s+few|several|some|many)\s+{_UNIT}s\s+ago|{_COUNT}\s+{_UNIT}s?\s+(?:earlier|later)",
}
_DATE = "|".join(f"(?P<{name}>{form})" for name, form in _FORMS.items())
_TIME = re.compile(
    rf"(?<![\w$\u00a3\u20ac./-])(?:(?:{_CLOCK},?\s+(?:on\s+)?)?(?:(?:early|earlier|late|later)\s+"
    rf"(?:on\s+)?)??(?:{_DATE}){_END}(?:\s+{_PART}\b)?(?:,?\s+at\s+{_CLOCK}{_END})?|{_CLOCK}{_END})",
    re.IGNORECASE,
)
# Most sentences name no time, and this rules them out at a tenth of the cost.
_HINT = re.compile(
    rf"\d|day|night|morrow|week|month|year|ago\b|noon|dawn|dusk|morning|evening|last\s|next\s|past\s"
    rf"|this\s|later|earlier|from\snow|coming\s|\b{_MONTH}"
)
_PIECE = re.compile(r"\d+|[a-z]+")


def find_times(text: str) -> Iterator[Span]:
    """Yield where `text` names a time."""
    if _HINT.search(text.lower()):
        for found in _TIME.finditer(text):
            if not _is_other_word(found):
                yield found.span()


def _is_other_word(found: re.Match[str]) -> bool:
    """Tell "12 may resign", "500 march on" and "April Reyes" from dates."""
    words, rest = found[0], found.string[found.end() : found.end() + 3]
    if words.endswith((" may", " march", " mar")) and not found.string.islower():
        return True
    if words.isalpha() and not words.islower() and (found["month"] or not found.lastgroup):
        before = found.string[max(0, found.start() - 12) : found.start()].lower().split()[-1:]
        return (
            rest[:1] == " "
            and rest[1:2].isupper()
            and not set(before) & {*_BEFORE_A_DATE, "at", "the"}
        )
    return False


def resolve_time(words: str, reported: datetime | None, *, future: bool = False) -> Period | None:
    """Return the period that `words` mean, or None if they or the missing date leave it open.

    Days begin at midnight in the zone of `reported`. `future` is the tense of the sentence, which
    decides which Tuesday or which 3 March is meant.

    >>> resolve_time("last Tuesday", datetime(2024, 3, 14, tzinfo=UTC))[0].date().isoformat()
    '2024-03-12'
    """
    found = _TIME.search(f"in {' '.join(words.split())}")
    if not found or not found.lastgroup or found.lastgroup == "vague":
        return None
    if reported and not reported.tzinfo:
        reported = reported.replace(tzinfo=UTC)
    pieces = _PIECE.findall(found[found.lastgroup].lower())
    try:
        if found.lastgroup in _ABSOLUTE:
            period = _ABSOLUTE[found.lastgroup](pieces, reported, future)
        else:
            period = _RELATIVE[found.lastgroup](pieces, reported, future) if reported else None
        return period and (period[0].astimezone(UTC), period[1].astimezone(UTC))
    except (ValueError, OverflowError):  # "31 February", or "999 decades ago"
        return None


def name_period(period: Period, reported: datetime | None) -> str:
    """Write a period as ISO 8601 does: "2024", "2024-03", "2024-03-12" or "first day/last day"."""
    zone = reported.tzinfo if reported and reported.tzinfo else UTC
    start, end = (moment.astimezone(zone) for moment in period)
    if start.day == end.day == 1 and end - start > DAY:
        months = (end.year - start.year) * 12 + end.month - start.month
        if months == 1 or (months == 12 and start.month == 1):
            return f"{start:%Y-%m}" if months == 1 else str(start.year)
    if end - start <= DAY + timedelta(hours=1):  # The day on which clocks go back is longer.
        return start.date().isoformat()
    return f"{start.date()}/{(end - timedelta(microseconds=1)).date()}"


def _days(year: int, month: int, day: int, reported: datetime | None, count: int = 1) -> Period:
    start = datetime(year, month, day, tzinfo=reported.tzinfo if reported else UTC)
    return start, start + count * DAY


def _months(year: int, month: int, count: int, reported: datetime | None) -> Period:
    """Return `count` months from `month`, which may lie outside 1 to 12."""
    start, end = (divmod(year * 12 + month - 1 + step, 12) for step in (0, count))
    return _days(start[0], start[1] + 1, 1, reported)[0], _days(end[0], end[1] + 1, 1, reported)[0]


def _day_of(moment: datetime, away: int = 0, count: int = 1) -> Period:
    day = moment + away * DAY
    return _days(day.year, day.month, day.day, moment, count)


def _month_in(pieces: list[str]) -> int:
    return next(_MONTHS.index(piece[:3]) + 1 for piece in pieces if piece[:3] in _MONTHS)


def _step_in(pieces: list[str]) -> int | None:
    return next((_STEPS[piece] for piece in pieces if piece in _STEPS), None)


def _numbers_in(pieces: list[str]) -> list[int]:
    return [int(piece) for piece in pieces if piece.isdigit()]


def _iso(pieces: list[str], reported: datetime | None, future: bool) -> Period:
    year, month, day = _numbers_in(pieces)[:3]
    return _days(year, month, day, reported)


def _numeric(pieces: list[str], reported: datetime | None, future: bool) -> Period | None:
    first, second, year = _numbers_in(pieces)
    if first != second and max(first, second) <= 12:
        return None  # 03/04 is March to some writers and April to others.
    return _days(year, min(first, second), max(first, second), reported)


def _dated(pieces: list[str], reported: datetime | None, future: bool) -> Period | None:
    month, days = _month_in(pieces), _numbers_in(pieces)
    day_first = next(p for p in pieces if p.isdigit() or p[:3] in _MONTHS).isdigit()
    year = days.pop() if days[-1] > 31 or (day_first and pieces[-1].isdigit()) else None
    first = days[0] if days[0] <= days[-1] else days[-1]
    count = days[-1] - first + 1
    if year is not None:
        # Two digits are read as POSIX reads them: 69 to 99 are of the last century.
        year += 0 if year > 99 else 1900 if year >= 69 else 2000
        return _days(year, month, first, reported, count)
    if not reported:
        return None
    if pieces[-1] == "year":
        return _days(reported.year + _STEPS[pieces[-2]], month, first, reported, count)
    return _nearest(lambda year: _days(year, month, first, reported, count), reported, future)


def _month(pieces: list[str], reported: datetime | None, future: bool) -> Period | None:
    month, step = _month_in(pieces), _step_in(pieces)
    if pieces[-1].isdigit():
        return _months(int(pieces[-1]), month, 1, reported)
    if not reported:
        return None
    if step is None:
        return _nearest(lambda year: _months(year, month, 1, reported), reported, future)
    if pieces[-1] != "year" and (month - reported.month) * step > 0:
        step = 0
    return _months(reported.year + step, month, 1, reported)


def _nearest(in_year: Callable[[int], Period], reported: datetime, future: bool) -> Period:
    period = in_year(reported.year)
    if period[1] <= reported - NEAR and future:
        return in_year(reported.year + 1)
    if period[0] > reported + NEAR and (not future or period[0] > reported + 365 * DAY - NEAR):
        return in_year(reported.year - 1)
    return period


def _quarter(pieces: list[str], reported: datetime | None, future: bool) -> Period:
    ordinals = ["first", "second", "third", "fourth"]
    quarter = int(pieces[1]) - 1 if pieces[0] == "q" else ordinals.index(pieces[0])
    return _months(int(pieces[-1]), 3 * quarter + 1, 3, reported)


def _year(pieces: list[str], reported: datetime | None, future: bool) -> Period:
    years = _numbers_in(pieces)
    count = 10 if pieces[-1] == "s" and years[0] % 10 == 0 else max(years) - min(years) + 1
    return _months(min(years), 1, 12 * count, reported)


def _weekday(pieces: list[str], reported: datetime, future: bool) -> Period:
    weekday = next(_WEEKDAYS.index(piece[:3]) for piece in pieces if piece.endswith("day"))
    away, step = weekday - reported.weekday(), _step_in(pieces)
    if pieces[-1] == "week":
        return _day_of(reported, away + 7 * _STEPS[pieces[-2]])
    if step:
        return _day_of(reported, step * (step * away % 7 or 7))
    return _day_of(reported, away % 7 if future else -(-away % 7))


def _near(pieces: list[str], reported: datetime, future: bool) -> Period:
    if pieces[0] == "last":
        yesterday = _day_of(reported, -1)[0]
        return yesterday.replace(hour=18), (yesterday + DAY).replace(hour=6)
    return _day_of(reported, _DAYS_AWAY.get(pieces[-1], 0) * (2 if pieces[0] == "the" else 1))


def _calendar(pieces: list[str], reported: datetime, future: bool) -> Period:
    step, unit = _step_in(pieces) or 0, pieces[-1]
    if unit == "weekend":
        behind = pieces[0] != "last" and not (future or step) and reported.weekday() < 5
        return _day_of(reported, 5 - reported.weekday() + 7 * (step - behind), 2)
    if unit == "week":
        return _day_of(reported, 7 * step - reported.weekday(), 7)
    count = _MONTHS_IN[unit]
    first = (reported.month - 1) // count * count + 1
    return _months(reported.year, first + step * count, count, reported)


def _away(count: int, unit: str, reported: datetime) -> Period:
    """Return the time `count` units from the report, as exact as the unit is."""
    if unit in ("minute", "hour", "day"):
        return _day_of(reported + count * _LENGTHS[unit])
    if unit in _LENGTHS:
        return _day_of(reported + count * _LENGTHS[unit], -3, 7)
    if unit in ("year", "decade"):
        return _months(reported.year + count * _MONTHS_IN[unit] // 12, 1, 12, reported)
    return _months(reported.year, reported.month + count * _MONTHS_IN[unit], 1, reported)


def _count(word: str) -> int:
    return int(word) if word.isdigit() else _NUMBERS.get(word, 1)


def _ago(pieces: list[str], reported: datetime, future: bool) -> Period:
    sign = -1 if pieces[-1] == "ago" else 1
    return _away(sign * _count(pieces[0]), pieces[1].removesuffix("s"), reported)


def _recent(pieces: list[str], reported: datetime, future: bool) -> Period:
    unit, count = pieces[-1].removesuffix("s"), _STEPS[pieces[1]] * _count(pieces[2])
    length = _LENGTHS.get(unit) or _MONTHS_IN[unit] * 365 * DAY / 12
    far, today = _day_of(reported + count * length), _day_of(reported)
    return min(far[0], today[0]), max(far[1], today[1])


_ABSOLUTE: dict[str, Callable[[list[str], datetime | None, bool], Period | None]] = {
    "iso": _iso,
    "numeric": _numeric,
    "dated": _dated,
    "month": _month,
    "quarter": _quarter,
    "year": _year,
}
_RELATIVE = {
    "weekday": _weekday,
    "near": _near,
    "calendar": _calendar,
    "ago": _ago,
    "recent": _recent,
}
