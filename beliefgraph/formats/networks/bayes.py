"""Discrete Bayesian networks, from BIF, Hugin NET and GeNIe's XDSL."""

import graphlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beliefgraph.errors import InputError, LimitError, did_you_mean
from beliefgraph.formats.markup import read_xml
from beliefgraph.formats.networks.tokens import C_COMMENT, Tokens, grammar
from beliefgraph.formats.text import read_text

MAX_CELLS = 2**24
"""In all tables together. The largest published networks have about a million."""
MAX_PARENTS = 24
SUM_WITHIN = 0.02
"""How far a row may be from adding up to 1, for files that round to two places."""

_BIF = grammar(f"{C_COMMENT}|[,|]", r'(?:(?!//|/\*)[^\s,|{}()\[\];"])+', r"[{}()\[\];]")
_HUGIN = grammar(r"%[^\n]*", r'[^\s%{}()|;="]+', r"[{}()|;=]")

Table = NDArray[np.float64]
Place = Callable[[], str]
"""Lines are counted only for a message."""


@dataclass
class Variable:
    """A variable. Its table goes by [each parent's state, its own], and is None if not given."""

    states: list[str]
    label: str | None = None
    parents: list[str] = field(default_factory=list)
    table: Table | None = None


@dataclass
class BayesianNetwork:
    """Variables by name, and the nodes of other kinds that the file has, each with its kind."""

    name: str = ""
    variables: dict[str, Variable] = field(default_factory=dict)
    others: dict[str, str] = field(default_factory=dict)
    _cells: int = 0

    def order(self) -> list[str]:
        """Return the variables, each after its parents."""
        parents = {name: variable.parents for name, variable in self.variables.items()}
        return list(graphlib.TopologicalSorter(parents).static_order())

    def add(self, name: str, variable: Variable, place: Place) -> None:
        """Declare a variable."""
        if name in self.variables:
            raise InputError(f'{place()}: "{name}" is declared twice.')
        if not variable.states or len(set(variable.states)) < len(variable.states):
            raise InputError(f'{place()}: "{name}" needs states, each with a name of its own.')
        self.variables[name] = variable

    def shape(self, family: Sequence[str], place: Place) -> tuple[int, ...]:
        """Give the first of a family the rest as parents, and return the shape of its table."""
        for name in family or [""]:
            if name not in self.variables:
                hint = did_you_mean(name, self.variables)
                raise InputError(f'{place()}: no variable "{name}" is declared.{hint}')
        child, *parents = family
        if self.variables[child].table is not None or len(set(family)) < len(family):
            raise InputError(f'{place()}: the table of "{child}", or a parent in it, comes twice.')
        shape = tuple(len(self.variables[name].states) for name in (*parents, child))
        self._cells += math.prod(shape)
        if self._cells > MAX_CELLS or len(parents) > MAX_PARENTS:
            raise LimitError(
                f"{place()}: is past {MAX_CELLS:,} probabilities, or {MAX_PARENTS} parents."
            )
        self.variables[child].parents = parents
        return shape

    def set_table(self, name: str, table: Table, place: Place, counts: bool = False) -> None:
        """Check a table and keep it. With `counts`, its rows need not add up to 1."""
        sums = table.sum(axis=-1, keepdims=True)
        sound = np.isfinite(sums) & (sums > 0) if counts else np.abs(sums - 1) <= SUM_WITHIN
        if not (sound.all() and (table >= 0).all()):
            raise InputError(
                f'{place()}: a row of the table of "{name}" is missing, or is not a set of'
                " probabilities that add up to 1."
            )
        self.variables[name].table = table / sums

    def checked(self, name: str) -> "BayesianNetwork":
        """Return the network, unless it is empty or its arcs run in a circle."""
        if not self.variables:
            raise InputError(f"{name}: declares no discrete variable.")
        try:
            self.order()
        except graphlib.CycleError as error:
            raise InputError(
                f"{name}: the arcs form a cycle: {' -> '.join(error.args[1])}."
            ) from None
        return self


def _numbers(words: Sequence[str], shape: tuple[int, ...], place: Place) -> Table:
    if len(words) != math.prod(shape):
        raise InputError(f"{place()}: has {len(words):,} numbers, but needs {math.prod(shape):,}.")
    try:
        return np.array(words, np.float64).reshape(shape)
    except ValueError as error:
        raise InputError(f"{place()}: {str(error).rpartition(': ')[2]} is not a number.") from error


def read_bif(path: Path, name: str) -> BayesianNetwork:
    """Read the Bayesian Interchange Format, as the public repositories and JavaBayes write it."""
    tokens, network = Tokens(read_text(path, name), name, _BIF), BayesianNetwork()
    tables = []
    while tokens.next.kind != "end":
        place = partial(tokens.place, tokens.next.start)
        if tokens.skip("network"):
            network.name = " ".join(tokens.until("{"))
            tokens.until("}")
        elif tokens.skip("variable"):
            network.add(" ".join(tokens.until("{")), Variable(_bif_states(tokens)), place)
        elif tokens.skip("probability"):
            tokens.expect("(")
            tables.append((tokens.until("{"), _bif_entries(tokens), place))
        else:
            raise tokens.unexpected('"network", "variable" or "probability"')
    for family, entries, place in tables:
        _bif_table(network, family, entries, place)
    return network.checked(name)


def _bif_states(tokens: Tokens) -> list[str]:
    states: list[str] = []
    while not tokens.skip("}"):
        if tokens.skip("type"):
            tokens.until("{")
            states = tokens.until("}")
            tokens.skip(";")
        else:
            tokens.until(";")
    return states


_Entry = tuple[str | list[str], list[str], Place]


def _bif_entries(tokens: Tokens) -> list[_Entry]:
    """Return each line of a table: its keyword or its parents' states, and its numbers."""
    entries: list[_Entry] = []
    while not tokens.skip("}"):
        place = partial(tokens.place, tokens.next.start)
        if not tokens.at("(", "table", "default", "property"):
            raise tokens.unexpected('"table", "default" or states in brackets')
        head = tokens.until(")") if tokens.skip("(") else tokens.take().text.lower()
        entries.append((head, tokens.until(";"), place))
    return entries


def _bif_table(
    network: BayesianNetwork, family: list[str], entries: list[_Entry], place: Place
) -> None:
    shape = network.shape(family, place)
    table = np.full(shape, np.nan)
    parents = [network.variables[name].states for name in family[1:]]
    for head, words, line in sorted(entries, key=lambda entry: entry[0] != "default"):
        if head == "table":
            # Unlike the other formats, a flat table has the variable's own state vary slowest.
            table[:] = np.moveaxis(_numbers(words, (shape[-1], *shape[:-1]), line), 0, -1)
        elif head == "default":
            table[:] = _numbers(words, shape[-1:], line)
        elif isinstance(head, list):
            try:
                row = tuple(states.index(s) for states, s in zip(parents, head, strict=True))
            except ValueError:
                raise InputError(
                    f"{line()}: ({', '.join(head)}) are not states of {', '.join(family[1:])}."
                ) from None
            table[row] = _numbers(words, shape[-1:], line)
    network.set_table(family[0], table, place)


def read_hugin(path: Path, name: str) -> BayesianNetwork:
    """Read Hugin's NET language."""
    tokens, network = Tokens(read_text(path, name), name, _HUGIN), BayesianNetwork()
    while tokens.next.kind != "end":
        place = partial(tokens.place, tokens.next.start)
        kinds = "net", "potential", "node", "discrete", "continuous", "decision", "utility"
        if not tokens.at(*kinds, "function"):
            raise tokens.unexpected('"net", "node" or "potential" (classes are not read)')
        kind, *head = tokens.until("{")
        fields = {}
        while not tokens.skip("}"):
            key = tokens.name()
            tokens.expect("=")
            fields[key] = tokens.until(";")
        label = " ".join(fields.get("label", ())) or None
        if kind == "net":
            network.name = label or " ".join(fields.get("name", ()))
        elif kind == "potential":
            _set_flat(network, head, fields.get("data"), place, counts=True)
        elif [kind, *head[:-1]] in (["node"], ["discrete", "node"]) and head:
            network.add(head[-1], Variable(fields.get("states", []), label), place)
        elif head:
            network.others[head[-1]] = head[0] if kind == "discrete" else kind
    return network.checked(name)


def _set_flat(
    network: BayesianNetwork,
    family: list[str],
    words: list[str] | None,
    place: Place,
    counts: bool = False,
) -> None:
    """Set a table whose own state varies fastest. One with another kind of node is lost."""
    if family and family[0] in network.others:
        return
    kept = [name for name in family if name not in network.others]
    shape = network.shape(kept, place)
    if words is not None and kept == family:
        network.set_table(family[0], _numbers(words, shape, place), place, counts)


def read_xdsl(path: Path, name: str) -> BayesianNetwork:
    """Read the XML of GeNIe and SMILE."""
    root = read_xml(path, name)
    if root.tag != "smile":
        raise InputError(f"{name}: is not XDSL, whose outermost element is <smile>.")
    network = BayesianNetwork(root.get("id", ""))
    labels = {node.get("id"): node.findtext("name") for node in root.iterfind("extensions//node")}
    # In GeNIe's tables the last parent varies fastest. In those that aGrUM writes, the first does.
    step = -1 if root.xpath('extensions/genie[starts-with(@app, "aGrUM")]') else 1

    def place(node: Any) -> Place:
        return lambda: f"{name}, line {node.sourceline}"

    for node in root.iterfind("nodes/*"):
        id, states = node.get("id", ""), [state.get("id", "") for state in node.iterfind("state")]
        if node.tag in ("cpt", "deterministic", "noisymax", "noisyadder"):
            network.add(id, Variable(states, labels.get(id)), place(node))
        else:
            network.others[id] = node.tag
    for node in root.iterfind("nodes/*"):
        id, words = node.get("id", ""), None
        if node.tag == "cpt":
            words = node.findtext("probabilities", "").split()
        elif node.tag == "deterministic":
            results = node.findtext("resultingstates", "").split()
            words = [str(int(s == r)) for r in results for s in network.variables[id].states]
        _set_flat(network, [id, *node.findtext("parents", "").split()[::step]], words, place(node))
    return network.checked(name)
