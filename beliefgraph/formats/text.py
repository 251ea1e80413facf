"""Bytes as text: UTF-8, or UTF-16 and UTF-32 as Windows tools write them."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO, TextIO

from beliefgraph.errors import InputError, LimitError

MAX_WHOLE_BYTES = 256 * 2**20
"""The largest file that is read in one piece. Tables and JSON Lines are streamed, at any size."""
MAX_LINE = 64 * 2**20
"""The most characters in one line, cell or record of a file that is streamed."""


@contextmanager
def open_bytes(path: Path, name: str) -> Iterator[BinaryIO]:
    """Open a file, turning the system's refusal into a message."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"{name}: cannot be read: {error.strerror}.") from error
    with file:
        yield file


def read_bytes(path: Path, name: str) -> bytes:
    """Return a whole file, unless it is over `MAX_WHOLE_BYTES`."""
    with open_bytes(path, name) as file:
        data = file.read(MAX_WHOLE_BYTES + 1)
    if len(data) > MAX_WHOLE_BYTES:
        raise LimitError(
            f"{name}: is over {MAX_WHOLE_BYTES >> 20} MB. Split it into smaller files."
        )
    return data


@contextmanager
def open_text(path: Path, name: str) -> Iterator[TextIO]:
    """Open a file for streaming. Every line ends in a line feed, however it was saved."""
    with open_bytes(path, name) as file:
        encoding = json.detect_encoding(file.read(4))
    try:
        with path.open(encoding=encoding) as text:
            yield text
    except UnicodeError as error:
        with path.open(encoding=encoding, errors="replace") as text:
            line = next((n for n, line in enumerate(text, 1) if "\ufffd" in line), 1)
        raise InputError(
            f"{name}, line {line}: is not UTF-8 text."
            ' Save the file as UTF-8 (in Excel: "CSV UTF-8").'
        ) from error


def lines_of(file: TextIO, name: str) -> Iterator[str]:
    """Yield a file's lines, refusing one that is over `MAX_LINE` before it fills the memory."""
    for number, line in enumerate(iter(partial(file.readline, MAX_LINE), ""), 1):
        if len(line) == MAX_LINE:
            raise LimitError(f"{name}, line {number}: is over {MAX_LINE >> 20} MB.")
        yield line


def read_text(path: Path, name: str) -> str:
    """Return a whole text file, unless it is over `MAX_WHOLE_BYTES`."""
    with open_text(path, name) as file:
        if path.stat().st_size > MAX_WHOLE_BYTES:
            raise LimitError(f"{name}: is over {MAX_WHOLE_BYTES >> 20} MB. Split it into parts.")
        return file.read()
