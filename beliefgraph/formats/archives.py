"""The ZIP archives that Word documents and workbooks are."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from beliefgraph.errors import InputError, LimitError

ZIP = b"PK\x03\x04"
OLE = b"\xd0\xcf\x11\xe0"
"""How .xls, .doc and every Office file with a password begin."""


@contextmanager
def open_archive(path: Path, name: str, kind: str, limit: int) -> Iterator[ZipFile]:
    """Open an archive whose XML unpacks to at most `limit` bytes. `kind` is for messages."""
    try:
        with ZipFile(path) as archive:
            parts = (part for part in archive.infolist() if "/media/" not in part.filename)
            if sum(part.file_size for part in parts) > limit:
                raise LimitError(f"{name}: unpacks to over {limit >> 20:,} MB. Split it.")
            yield archive
    # A part that is missing is a KeyError, bad XML a SyntaxError, a password a RuntimeError.
    except (BadZipFile, zlib.error, EOFError, KeyError, SyntaxError, RuntimeError) as error:
        raise InputError(f"{name}: is not {kind}, or is damaged.") from error


def parse_part(archive: ZipFile, part: str) -> Any:
    """Return the root of an XML part. Entities are not expanded and nothing is fetched."""
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, no_network=True)
    return etree.fromstring(archive.read(part), parser)
