"""Plain text and Markdown."""

from collections.abc import Iterator
from pathlib import Path

from beliefgraph.errors import InputError
from beliefgraph.formats.document import Document
from beliefgraph.formats.text import read_text


def read_notes(path: Path, name: str) -> Iterator[Document]:
    """Yield the report in a text file."""
    text = read_text(path, name)
    if not text.strip():
        raise InputError(f"{name}: is empty.")
    yield Document(text)
