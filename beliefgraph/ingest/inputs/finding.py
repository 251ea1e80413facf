"""Which files the inputs name, and what format each is in."""

import csv
import os
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from beliefgraph.errors import InputError
from beliefgraph.formats.tables import DELIMITERS
from beliefgraph.formats.text import open_bytes, open_text
from beliefgraph.ingest.inputs.fields import FIELDS
from beliefgraph.ingest.inputs.problems import Problems

FORMATS = {
    **dict.fromkeys(["csv", "tsv", "tab", "xlsx", "xlsm", "xlsb", "xls", "ods", "excel"], "table"),
    **dict.fromkeys(["json", "jsonl", "ndjson"], "json"),
    **dict.fromkeys(["txt", "text"], "text"),
    **dict.fromkeys(["md", "markdown"], "markdown"),
}
"""The reader for each file ending, and for each name that `format` takes."""


@dataclass(frozen=True)
class File:
    path: Path
    name: str
    """For messages: as the user wrote it."""
    base_name: str | None

    def place(self, where: str) -> str:
        return f"{self.name}, {where}" if where else self.name


def find_files(
    inputs: Sequence[str | Path], problems: Problems, skipped: list[str], any_name: bool
) -> Iterator[File]:
    """Yield each file. A pipe is copied to a file first, since readers look ahead."""
    for given in [inputs] if isinstance(inputs, str | Path) else inputs:
        path = Path(given)
        try:
            if str(given) == "-":
                yield from _spooled(sys.stdin.buffer, "stdin")
            elif os.path.isdir(given):  # noqa: PTH112 (Path("") would be the current folder)
                yield from _folder(path, skipped, any_name)
            elif path.is_fifo():
                with open_bytes(path, str(given)) as pipe:
                    yield from _spooled(pipe, str(given))
            elif path.is_file():
                yield _file(path)
            else:
                problems.add(f"{given}: there is no such file or folder.")
        except OSError as error:
            problems.add(f"{error.filename or given}: cannot be read: {error.strerror}.")
        except InputError as error:
            problems.add(str(error))


def format_of(file: File) -> str:
    """Return the reader for a file: by its ending, or by its content if that says nothing."""
    kind = FORMATS.get(Path(file.base_name or "").suffix[1:].lower())
    if kind not in (None, "text"):
        return kind
    with open_text(file.path, file.name) as text:
        head = text.read(4096).lstrip()
    if kind is None and re.match(r'(\[\s*)?\{\s*"|\[\s*\]', head):
        return "json"
    return "table" if _is_header(head.partition("\n")[0]) else "text"


def _is_header(line: str) -> bool:
    for delimiter in DELIMITERS:
        names = {name.strip().casefold() for name in next(csv.reader([line], delimiter=delimiter))}
        if len(names.intersection(FIELDS)) >= 2:
            return True
    return False


def _file(path: Path) -> File:
    name = os.fsencode(path).decode(errors="replace")
    return File(path, name, Path(name).name)


def _spooled(stream: BinaryIO, name: str) -> Iterator[File]:
    with TemporaryDirectory(prefix="beliefgraph-") as folder:
        path = Path(folder, "input")
        with path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        yield File(path, name, None)


def _folder(folder: Path, skipped: list[str], any_name: bool) -> Iterator[File]:
    found = False
    for file in _walk(folder, skipped, any_name):
        found = True
        yield file
    if not found:
        raise InputError(f"{folder}: holds no file in a format that can be read.")


def _walk(folder: Path, skipped: list[str], any_name: bool) -> Iterator[File]:
    for path in sorted(folder.iterdir()):
        file = _file(path)
        if path.name.startswith((".", "~$")) or path.name == "__MACOSX":
            skipped.append(f"{file.name}: is hidden or temporary.")
        elif path.is_symlink() and not path.resolve().is_relative_to(folder.resolve()):
            skipped.append(f"{file.name}: is a link that leads out of its folder.")
        elif path.is_dir() and not path.is_symlink():
            yield from _walk(path, skipped, any_name)
        elif not path.is_file():
            skipped.append(f"{file.name}: is not a plain file.")
        elif not any_name and path.suffix[1:].lower() not in FORMATS:
            skipped.append(f"{file.name}: its ending names no format that can be read.")
        elif path.stat().st_size == 0:
            skipped.append(f"{file.name}: is empty.")
        else:
            yield file
