"""Which files the inputs name, and what format each is in."""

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
from beliefgraph.formats.archives import OLE, ZIP, open_archive
from beliefgraph.formats.tables import DELIMITERS
from beliefgraph.formats.text import open_bytes, open_text
from beliefgraph.ingest.inputs.fields import FIELDS
from beliefgraph.ingest.inputs.problems import Problems

_ENDINGS = {
    "table": "csv tsv tab xlsx xlsm xls ods excel",
    "json": "json jsonl ndjson stix misp",
    "text": "txt text md markdown wire",
    "pdf": "pdf",
    "word": "docx docm doc word",
    "page": "html htm xhtml",
    "mail": "eml mbox mbx msg email",
    "feed": "rss atom xml",
    "voice": "wav mp3 flac ogg opus",
}
FORMATS = {ending: kind for kind, endings in _ENDINGS.items() for ending in endings.split()}
"""The reader for each file ending, and for each name that `format` takes."""

_SIGNATURES = {
    "pdf": rb"%PDF-",
    "voice": rb"RIFF....WAVE|ID3[\2-\4]|\xff[\xe3\xf3\xfb]|fLaC|OggS",
    "feed": rb"(\xef\xbb\xbf)?\s*(<[?!][^>]*>\s*)*<(rss|feed|rdf:RDF)\b",
    "page": rb"(?i)(\xef\xbb\xbf)?\s*(<[?!][^>]*>\s*)*<(!doctype html|html|head|body)\b",
    "mail": rb"From \S+ [^\n]*\d:\d\d|(?=[\w-]+: )([\w\t -][^\n]*\n)*?"
    rb"(From: [^\n]*@|Received: |MIME-Version: )",
}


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
    """Return the reader for a file: by its ending, or by its content if that says little."""
    ending = Path(file.base_name or "").suffix[1:].lower()
    if ending in FORMATS and ending not in ("txt", "msg"):
        return FORMATS[ending]
    with open_bytes(file.path, file.name) as data:
        start = data.read(4096)
    if start.startswith(ZIP):
        return "word" if _is_word(file) else "table"
    if start.startswith(OLE):
        return FORMATS.get(ending, "table")
    for kind, signature in _SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            return kind
    with open_text(file.path, file.name) as text:
        head = text.read(4096).lstrip()
    if re.match(r'(\[\s*)?\{\s*"|\[\s*\]\s*$', head):
        return "json"
    return "table" if any(map(_is_header, head.split("\n")[:10])) else "text"


def _is_word(file: File) -> bool:
    with open_archive(file.path, file.name, "a document or a workbook", sys.maxsize) as archive:
        return any(part.startswith("word/") for part in archive.namelist())


def _is_header(line: str) -> bool:
    """Tell a header from prose, which may well hold "who, what, where"."""
    for delimiter in DELIMITERS:
        names = [name.strip('" ').casefold() for name in line.split(delimiter)]
        known = set(names).intersection(FIELDS)
        is_bare = not line.startswith("|") and not line.rstrip().endswith((".", "?", ":"))
        if is_bare and len(known) >= 2 and all(len(name.split()) <= 3 for name in names):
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


def _is_beside_page(folder: Path) -> bool:
    page = folder.name.removesuffix("_files")
    return any((folder.parent / f"{page}.{ending}").exists() for ending in ("html", "htm"))


def _walk(folder: Path, skipped: list[str], any_name: bool) -> Iterator[File]:
    for path in sorted(folder.iterdir()):
        file = _file(path)
        if path.name.startswith((".", "~$")) or path.name == "__MACOSX":
            skipped.append(f"{file.name}: is hidden or temporary.")
        elif path.is_symlink() and not path.resolve().is_relative_to(folder.resolve()):
            skipped.append(f"{file.name}: is a link that leads out of its folder.")
        elif path.name.endswith("_files") and _is_beside_page(path):
            skipped.append(f"{file.name}: holds the pictures and adverts of a saved page.")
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
