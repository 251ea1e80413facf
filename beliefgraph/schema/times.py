"""Times cross the wire as microseconds since 1970, which the driver packs far faster than dates."""

from datetime import UTC, datetime, timedelta

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


def to_micros(time: datetime) -> int:
    """Return the microseconds since 1970."""
    return (time - _EPOCH) // _MICROSECOND


def from_micros(micros: int) -> datetime:
    """Return the time in UTC."""
    return _EPOCH + _MICROSECOND * micros


def cypher_micros(time: str) -> str:
    """Return Cypher for the microseconds of a stored time, or null if it is no datetime."""
    return (
        f"CASE WHEN {time} IS :: ZONED DATETIME"
        f" THEN {time}.epochMillis * 1000 + {time}.microsecond % 1000 END"
    )


def cypher_time(micros: str) -> str:
    """Return Cypher for the datetime at some microseconds, which may be negative or null."""
    rest = f"(({micros} % 1000000 + 1000000) % 1000000)"
    return (
        f"CASE WHEN {micros} IS NOT NULL"
        f" THEN datetime.fromepoch(({micros} - {rest}) / 1000000, {rest} * 1000) END"
    )
