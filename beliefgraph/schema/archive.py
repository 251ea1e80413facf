"""The backup file: gzipped JSON Lines, with a header, nodes, relationships and a closing count."""

import gzip
import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pytz
from neo4j.spatial import CartesianPoint, Point, WGS84Point
from neo4j.time import Date, DateTime, Duration, Time

from beliefgraph.errors import InputError
from beliefgraph.schema.migrations import refuse_newer

KIND = "beliefgraph backup"
MAX_LINE = 2**30
"""Room for the longest report, escaped."""
_WGS84 = (4326, 4979)
_PLAIN = {str, int, float, bool}


def line(entry: Any) -> str:
    """Return one line of the file."""
    return _encode(entry) + "\n"


def stored(properties: dict[str, Any], times: Iterable[Sequence[str]] = ()) -> dict[str, Any]:
    """Tag the values that JSON would otherwise take for plain lists.

    `times` are more properties: each a key, and a datetime as text that Neo4j wrote.
    """
    if not _PLAIN.issuperset(map(type, properties.values())):
        properties = {key: _untupled(value) for key, value in properties.items()}
    for key, text in times:
        properties[key] = {"instant": text}
    return properties


def _untupled(value: Any) -> Any:
    if isinstance(value, list) and value and isinstance(value[0], tuple):
        return [_tagged(each) for each in value]
    return _tagged(value) if isinstance(value, tuple) else value


def _tagged(value: Any) -> dict[str, Any]:
    """A property is never a map, so a map can stand for a value that JSON lacks."""
    match value:
        case DateTime():
            zone = getattr(value.tzinfo, "zone", None)
            return {"datetime": value.iso_format(), "zone": None if zone == "UTC" else zone}
        case Date():
            return {"date": value.iso_format()}
        case Time():
            return {"time": value.iso_format()}
        case Duration():
            return {"duration": list(value)}
        case Point():
            return {"point": list(value), "srid": value.srid}
    return {"bytes": value.hex()}


_encode = json.JSONEncoder(separators=(",", ":"), default=_tagged, check_circular=False).encode


def restored(properties: dict[str, Any]) -> tuple[dict[str, Any], list[tuple[str, ...]]]:
    """Return what `stored` was given. A time's zone, if it was written apart, comes third."""
    plain, times = {}, []
    for key, value in properties.items():
        if type(value) in _PLAIN:
            plain[key] = value
        elif isinstance(value, dict) and "instant" in value:
            times.append((key, *value["instant"].split(" ")))
        else:
            plain[key] = _untagged(value)
    return plain, times


def _untagged(value: Any) -> Any:
    match value:
        case [dict(), *_]:
            return [_untagged(each) for each in value]
        case {"datetime": text, "zone": zone}:
            time = DateTime.from_iso_format(text)
            return time.astimezone(pytz.timezone(zone)) if zone else time
        case {"date": text}:
            return Date.from_iso_format(text)
        case {"time": text}:
            return Time.from_iso_format(text)
        case {"duration": [months, days, seconds, nanoseconds]}:
            return Duration(months=months, days=days, seconds=seconds, nanoseconds=nanoseconds)
        case {"point": coordinates, "srid": srid}:
            return (WGS84Point if srid in _WGS84 else CartesianPoint)(coordinates)
        case {"bytes": text}:
            return bytes.fromhex(text)
    return value


def entries(file: Path) -> Iterator[Any]:
    """Yield a backup's header, then its entries. Damage raises an error before the end."""
    number = 0
    try:
        with gzip.open(file) as lines:
            header = json.loads(lines.readline(MAX_LINE))
            if header["kind"] != KIND:
                raise ValueError(header["kind"])
            refuse_newer(header["format"], str(file))
            yield header
            while isinstance(entry := json.loads(lines.readline(MAX_LINE)), list):
                number += 1
                yield entry
            if entry["entries"] != number or lines.read(1):
                raise ValueError(entry)
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError, KeyError, TypeError) as error:
        cause = (
            f"is cut short or damaged after entry {number:,}"
            if number
            else "is not a whole beliefgraph backup"
        )
        raise InputError(f"{file}: {cause}. Nothing was changed.") from error
    except OSError as error:
        raise InputError(f"{file}: cannot be read: {error.strerror}.") from error
