"""XML files."""

from pathlib import Path
from typing import Any

from beliefgraph.errors import InputError
from beliefgraph.formats.text import read_bytes


def read_xml(path: Path, name: str) -> Any:
    """Return the root of an XML file. Entities are not expanded and nothing is fetched."""
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, no_network=True)
    try:
        root = etree.fromstring(read_bytes(path, name).lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"{name}: is not well-formed XML: {error.msg}.") from error
    if next(root.iter(etree.Entity), None) is not None:
        raise InputError(f"{name}: uses entities of its own, which are not read.")
    return root
