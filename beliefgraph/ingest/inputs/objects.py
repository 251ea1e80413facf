"""Records from dictionaries: those of Python, of HTTP, of JSON files and of documents."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from beliefgraph.errors import InputError
from beliefgraph.ingest.inputs.fields import layout_of
from beliefgraph.ingest.inputs.problems import Problems
from beliefgraph.ingest.inputs.validation import Defaults, Faults, Validator
from beliefgraph.ingest.inputs.values import shown
from beliefgraph.ingest.record import Record


def records_from(
    objects: Iterable[Any] | Mapping[str, Any],
    problems: Problems,
    *,
    source: str | None = None,
    time: datetime | None = None,
    day_first: bool | None = None,
    name: str = "records",
) -> list[Record]:
    """Return the valid records among `objects`, in order. Each other one goes to `problems`."""
    listed = [objects] if isinstance(objects, Mapping | str) else list(objects)
    defaults = Defaults.checked(source, time, day_first)
    places = [f"{name}, record {number}" for number in range(1, len(listed) + 1)]
    return validate(listed, places, Validator(defaults, None, lambda: times_in(listed)), problems)


def validate(
    objects: Sequence[Any],
    places: Sequence[str],
    validator: Validator,
    problems: Problems,
    certainties: Sequence[float | None] | None = None,
) -> list[Record]:
    """Return the valid records, taking the objects that have the same keys as one table."""
    faults: Faults = {}
    alike: dict[tuple[Any, ...], list[int]] = {}
    for index, given in enumerate(objects):
        if type(given) is dict or isinstance(given, Mapping):
            alike.setdefault(tuple(given), []).append(index)
        else:
            faults[index] = [f'{shown(given)} is not an object such as {{"text": "..."}}.']
    found: dict[int, Record] = {}
    for keys, indexes in alike.items():
        try:
            layout = layout_of(keys)
        except InputError as error:
            faults.update({index: [str(error)] for index in indexes})
            continue
        records, causes = validator.records(
            layout,
            list(zip(*(objects[index].values() for index in indexes), strict=True)),
            [places[index] for index in indexes],
            certainties and [certainties[index] for index in indexes],
        )
        found.update(zip(indexes, records, strict=True))
        faults.update({indexes[row]: cause for row, cause in causes.items()})
    report(faults, places, problems)
    return [found[index] for index in range(len(objects)) if index not in faults]


def report(faults: Faults, places: Sequence[str], problems: Problems) -> None:
    """Add each fault to `problems`, in the order of the rows."""
    for index in sorted(faults):
        for cause in faults[index]:
            problems.add(f"{places[index]}: {cause}")


def times_in(objects: Iterable[Any]) -> Iterator[Any]:
    """Yield what the objects give as their times."""
    for given in objects:
        if isinstance(given, Mapping):
            yield from (v for key, v in given.items() if str(key).strip().casefold() == "time")
