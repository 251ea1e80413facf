"""The values of a JSON list or of JSON Lines, one at a time and in bounded memory."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from beliefgraph.errors import InputError, LimitError
from beliefgraph.formats.structured import parse_json, parse_json_at
from beliefgraph.formats.text import MAX_LINE, MAX_WHOLE_BYTES, lines_of, open_text

CHUNK = 2**20
_SPACE = re.compile(r"[\s\ufeff]*")


class Item(NamedTuple):
    where: str
    """`line 3` or `record 3`; empty for a value that is alone in its file."""
    value: Any
    size: int


def read_json_items(path: Path, name: str, complain: Callable[[str], None]) -> Iterator[Item]:
    """Yield the members of a list, or the values that follow each other, whichever the file has.

    A broken line of JSON Lines goes to `complain`. Any other fault ends the reading, and raises.
    """
    with open_text(path, name) as file:
        by_line = _is_json_lines(file)
    with open_text(path, name) as file:
        yield from _lines(file, name, complain) if by_line else _Stream(file, name).items()


def _is_json_lines(file: TextIO) -> bool:
    """Say whether the file has several lines, and an object alone on one of the first two."""
    lines = [line for line in file.read(CHUNK).split("\n", 20) if line.strip()]
    if len(lines) < 2 or lines[0].lstrip().startswith("["):
        return False
    for line in lines[:2]:
        try:
            if line.startswith("{") and json.loads(line):
                return True
        except (ValueError, RecursionError):
            pass
    return False


def _lines(file: TextIO, name: str, complain: Callable[[str], None]) -> Iterator[Item]:
    for number, line in enumerate(lines_of(file, name), 1):
        if text := line.strip("\ufeff\x1a\x1e \t\n"):
            try:
                yield Item(f"line {number}", parse_json(text, name, number), len(text))
            except InputError as error:
                complain(str(error))


class _Stream:
    """A window on the file that grows until it holds the next value."""

    def __init__(self, file: TextIO, name: str) -> None:
        self._file, self._name = file, name
        self._text, self._at, self._line = "", 0, 1

    def items(self) -> Iterator[Item]:
        number = 0
        while mark := self._peek():
            if mark != "[":
                value, size = self._value(MAX_WHOLE_BYTES)
                number += 1
                yield Item(f"record {number}" if number > 1 or self._peek() else "", value, size)
                continue
            self._at += 1
            while self._peek() != "]":
                number += 1
                yield Item(f"record {number}", *self._value(MAX_LINE))
                mark = self._peek()
                if mark == ",":
                    self._at += 1
                elif mark != "]":
                    cause = 'Expecting "," or "]"' if mark else "the list is not closed"
                    raise InputError(f"{self._place()}: is not valid JSON: {cause}.")
            self._at += 1

    def _place(self) -> str:
        return f"{self._name}, line {self._line + self._text.count(chr(10), 0, self._at)}"

    def _peek(self) -> str:
        while True:
            if space := _SPACE.match(self._text, self._at):
                self._at = space.end()
            if self._at < len(self._text) or not self._grow():
                return self._text[self._at : self._at + 1]

    def _grow(self) -> bool:
        more = self._file.read(max(CHUNK, len(self._text) - self._at))
        if more:
            self._line += self._text.count("\n", 0, self._at)
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def _value(self, limit: int) -> tuple[Any, int]:
        while True:
            try:
                value, end = parse_json_at(self._text, self._at, self._name, self._line)
            except InputError as error:
                if len(self._text) - self._at > limit:
                    raise LimitError(
                        f"{self._place()}: one value is over {limit >> 20} MB."
                    ) from error
                if not (self._is_cut_short(error.__cause__) and self._grow()):
                    raise
            else:
                size, self._at = end - self._at, end
                return value, size

    def _is_cut_short(self, cause: BaseException | None) -> bool:
        longest_token = len("\\ud83d\\ude00")
        return isinstance(cause, json.JSONDecodeError) and (
            cause.msg.startswith("Unterminated") or cause.pos >= len(self._text) - longest_token
        )
