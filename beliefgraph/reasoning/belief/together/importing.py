"""Takes in a network from another tool's file."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from beliefgraph.errors import BeliefGraphError, ConflictError, InputError, UnavailableError
from beliefgraph.formats.networks import bayes, diagrams
from beliefgraph.reasoning.belief.networks import store, versions
from beliefgraph.reasoning.belief.networks.differences import differences, facts
from beliefgraph.reasoning.belief.networks.spec import parse_network
from beliefgraph.reasoning.belief.together import bayesian, plugins
from beliefgraph.reasoning.belief.together.diagrams import from_diagram
from beliefgraph.reasoning.belief.together.plugins import Converted
from beliefgraph.schema.database import Database
from beliefgraph.schema.transaction import Transaction

_BAYESIAN: dict[str, Callable[[Path, str], bayes.BayesianNetwork]] = {
    "bif": bayes.read_bif,
    "xdsl": bayes.read_xdsl,
    "net": bayes.read_hugin,
    "hugin": bayes.read_hugin,
}
_DIAGRAMS: dict[str, Callable[[Path, str], diagrams.Diagram]] = {
    "graphml": diagrams.read_graphml,
    "dot": diagrams.read_dot,
    "gv": diagrams.read_dot,
}
_NO_NAME = {"", "g", "unknown", "unnamed", "no_name", "network1"}
"""What tools write when a network has no name."""


class Imported(versions.NetworkSaved):
    """A network that was made from another tool's file."""

    format: str
    lost: list[str] = Field(description="What the file held that the network does not")


class NetworkFormat(BaseModel):
    """A file ending that can be imported."""

    format: str
    plugin: str | None = Field(description="The entry point that reads it, if not built in")


def network_formats() -> list[NetworkFormat]:
    """Return the formats that can be imported. A plugin takes the place of a built-in reader."""
    found: dict[str, str | None] = dict.fromkeys([*_BAYESIAN, *_DIAGRAMS])
    found |= {name: point.value for name, point in plugins.installed().items()}
    return [NetworkFormat(format=name, plugin=plugin) for name, plugin in found.items()]


def convert_file(file: Path, format: str, reverse: bool = False) -> Converted:
    """Read a file of a known format. With `reverse`, every link runs against its arc or edge."""
    name, points = str(file), plugins.installed()
    if format in points:
        converted = _by_plugin(points[format].load, file, format)
    elif format in _BAYESIAN:
        return bayesian.convert(_BAYESIAN[format](file, name), reverse)
    elif format in _DIAGRAMS:
        converted = from_diagram(_DIAGRAMS[format](file, name))
    else:
        known = ", ".join(each.format for each in network_formats())
        raise InputError(
            f'{name}: nothing reads the format "{format}". Give --format, with one of {known}.'
            " YAML and JSON go to `network load`."
        )
    for link in converted.document.get("links", ()) if reverse else ():
        link["from"], link["to"] = link.get("to"), link.get("from")
    return converted


def _by_plugin(load: Callable[[], plugins.Importer], file: Path, format: str) -> Converted:
    try:
        importer = load()
    except Exception as error:
        raise UnavailableError(f'The plugin for "{format}" cannot be loaded: {error}') from error
    try:
        document, lost = importer(file)
        return Converted(dict(document), [str(each) for each in lost])
    except BeliefGraphError:
        raise
    except Exception as error:
        raise InputError(f'{file}: the plugin for "{format}" failed: {error!r}') from error


def import_network(
    db: Database,
    file: str | Path,
    name: str | None = None,
    *,
    format: str | None = None,
    reverse: bool = False,
    force: bool = False,
) -> Imported:
    """Store a network from BIF, XDSL, Hugin NET, GraphML, DOT or a plugin's format.

    It is named as the file names it, or else after the file. A different network of that name is
    replaced only with `force`, and keeps its evidence and its earlier versions.
    """
    path = Path(file)
    format = (format or path.suffix).lower().lstrip(".")
    document, lost = convert_file(path, format, reverse)
    given = str(document.get("name") or "")
    named: dict[str, Any] = {"name": name or (path.stem if given.lower() in _NO_NAME else given)}
    spec = parse_network(document | named, str(file))

    def work(tx: Transaction) -> versions.NetworkSaved:
        stored = store.read(tx, spec.name)
        if stored and not force and differences(facts(versions.as_spec(stored)), facts(spec)):
            raise ConflictError(
                f'Another network is named "{spec.name}". Give --name, or --force to replace it.'
            )
        return versions.save(tx, stored, spec, f"imported from {path.name}")

    return Imported(**db.write(work).model_dump(), format=format, lost=list(lost))
