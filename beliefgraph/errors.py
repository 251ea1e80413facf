"""The errors that a user can act on. Each way in shows their message and no traceback."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class BeliefGraphError(Exception):
    """The base of every error that this package raises on purpose."""


class InputError(BeliefGraphError):
    """The input is wrong. Each of `problems` names a place and a cause."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems: Sequence[str] = problems


class NotFoundError(InputError):
    """The input names something that the store does not hold."""


class ConflictError(InputError):
    """The input would overwrite something that the store holds."""


class LimitError(InputError):
    """The input is past a stated limit of size, nesting or time."""


class ForbiddenError(BeliefGraphError):
    """The caller may not do this."""


class UnavailableError(BeliefGraphError):
    """The database, a download, a model or an optional package cannot be had."""


def invalid(error: "ValidationError", name: str) -> InputError:
    """Return a model's faults, each with its place in the input that `name` stands for."""
    problems = []
    for fault in error.errors():
        steps = (f"entry {step + 1}" if isinstance(step, int) else step for step in fault["loc"])
        cause = fault["msg"].removeprefix("Value error, ")
        problems.append(f"{', '.join([name, *steps])}: {cause}.")
    return InputError(*problems)


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Return a sentence that offers the nearest known word, or nothing if none is near."""
    from rapidfuzz.fuzz import ratio
    from rapidfuzz.process import extractOne

    nearest = extractOne(word, list(known), scorer=ratio, processor=str.lower, score_cutoff=60)
    return f' Did you mean "{nearest[0]}"?' if nearest else ""


def pointing(text: str, start: int, end: int, cause: str) -> InputError:
    """Return an error that shows the line, with the place underlined."""
    first = text.rfind("\n", 0, start) + 1
    line = text[first:].partition("\n")[0].replace("\t", " ")
    column = start - first
    cut = max(0, column - 60)
    place = f"Line {text.count(chr(10), 0, start) + 1}, column" if "\n" in text else "Column"
    marks = " " * (column - cut) + "^" * max(1, min(end - start, 60))
    return InputError(f"{place} {column + 1}: {cause}\n  {line[cut : column + 80]}\n  {marks}")
