"""Write a file and read it as `ingest` would. All samples in these tests are fiction."""

import json

import pytest

from beliefgraph.errors import InputError
from beliefgraph.ingest.inputs import Problems, read_records


def write(path, content):
    if not isinstance(content, str | bytes):
        content = json.dumps(content)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read(path, content=None, **options):
    if content is not None:
        write(path, content)
    problems = Problems()
    records = [record for batch in read_records([path], problems, **options) for record in batch]
    problems.raise_if_any()
    return records


def refusal(path, content=None, **options):
    """Return the problems, one a line, with the folder left out."""
    with pytest.raises(InputError) as raised:
        read(path, content, **options)
    *problems, last = raised.value.problems
    assert last == "Nothing was stored."
    return "\n".join(problems).replace(f"{path.parent}/", "")
