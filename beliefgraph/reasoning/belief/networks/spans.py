"""Half-lives and periods, as a network's author writes them."""

import re
from datetime import MAXYEAR, UTC, datetime, timedelta

from beliefgraph.errors import InputError
from beliefgraph.formats.dates import parse_time

_DAY = 86_400
_UNITS = {
    word: seconds
    for seconds, words in {
        1: "s,sec,second",
        60: "min,minute",
        3600: "h,hr,hour",
        _DAY: "d,day",
        7 * _DAY: "w,wk,week",
        365.25 * _DAY / 12: "mo,month",
        365.25 * _DAY: "y,yr,year",
    }.items()
    for word in words.split(",")
}
_AMOUNT = re.compile(r"(?<!\d)(\d++(?:\.\d++)?|\.\d++)\s*+([a-z]+)[\s,]*")
_OPEN = ".."
EARLIEST, LATEST = datetime(1, 1, 2, tzinfo=UTC), datetime(9999, 1, 1, tzinfo=UTC)


def duration_seconds(text: str) -> float:
    """Return the seconds in `14d`, `2 weeks` or `1d 12h`."""
    written = re.sub(r"^pt?|(?<=d)t(?=\d)", "", text.strip().lower())
    parts = _AMOUNT.findall(written)
    units = [_UNITS.get(unit) or _UNITS.get(unit.removesuffix("s")) for _, unit in parts]
    if any(unit == "m" for _, unit in parts):
        raise ValueError(f'"{text}" could be minutes or months: write "min" or "mo"')
    if not parts or None in units or _AMOUNT.sub("", written):
        raise ValueError(f'"{text}" is not a length of time such as 36h, 14d, 2w, 6mo or 1y')
    seconds = sum(float(n) * (unit or 0) for (n, _), unit in zip(parts, units, strict=True))
    if seconds < 0.001:
        raise ValueError(f'"{text}" must be longer than nothing')
    return seconds


def period_text(start: object, end: object) -> str:
    """Write a period given as its two ends, either of which may be open."""
    return f"{start or _OPEN} to {end or _OPEN}"


def period_bounds(text: str) -> tuple[datetime, datetime]:
    """Return the first instant of `2024`, `2024-03` or `2024-03-01 to ..`, and the one after it."""
    first, _, last = (part.strip() for part in text.partition(" to "))
    start = EARLIEST if first == _OPEN else _bounds(first)[0]
    end = LATEST if last == _OPEN else _bounds(last or first)[1]
    if end <= start:
        raise ValueError(f'"{text}" ends before it starts')
    return start, end


def _bounds(text: str) -> tuple[datetime, datetime]:
    if found := re.fullmatch(r"(\d{4})(?:-(\d\d?))?", text):
        year, month = int(found[1]), int(found[2] or 1)
        years, next_month = divmod(month - 1 + (1 if found[2] else 12), 12)
        start = datetime(year, month, 1, tzinfo=UTC)
        if year + years > MAXYEAR:
            return start, LATEST
        return start, datetime(year + years, next_month + 1, 1, tzinfo=UTC)
    try:
        time = parse_time(text)
    except InputError as error:
        raise ValueError(f"{error} A year (2024) or a month (2024-03) will do too") from error
    # 9999-12-31 is how many databases write "no end".
    return time, time if ":" in text else time + min(timedelta(days=1), LATEST - time)
