"""One hypothesis as a function of the link weights and the evidence, with exact derivatives.

One pass up and one back down give the slope by every link and by every node's evidence, with
shared indicators counted once (reverse-mode differentiation of elimination, as in Darwiche 2003).
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from beliefgraph.reasoning.belief import gates
from beliefgraph.reasoning.belief.gates import UNKNOWN, Combine
from beliefgraph.reasoning.belief.graph import BeliefNetwork
from beliefgraph.reasoning.belief.learning.adjoints import (
    TO_COMMONALITIES,
    TO_MASSES,
    Signed,
    before_elimination,
    before_hearing,
    before_own,
)
from beliefgraph.reasoning.belief.propagate import solve
from beliefgraph.reasoning.belief.region import Region
from beliefgraph.reasoning.belief.shared import Step, eliminate
from beliefgraph.reasoning.belief.terms import Term
from beliefgraph.reasoning.belief.weights import Codes, Floats, masses

# The table cells that one pass may hold, over all its scenarios: some hundreds of megabytes.
MAX_CELLS = 2**22
# Going through a node costs about as much as filling this many cells.
NODE_CELLS = 4000

_ALL = slice(None)
_NONE = np.zeros(0, np.intp)


class Slopes(NamedTuple):
    """The derivatives of one number in each scenario.

    `chances` goes by [message, indicator's state, link, scenario], for the chance that a link
    passes true or false when its indicator is true or false. `own` goes by [side, node, scenario],
    for the weights of each node's evidence.
    """

    chances: Floats
    own: Floats

    def by_weight(self, negative: NDArray[np.bool_]) -> Floats:
        """Return the slopes by [if_true or if_false, link, scenario], on the given side of 0."""
        return np.where(negative[..., None], -self.chances[gates.FALSE], self.chances[gates.TRUE])


class _Unit(NamedTuple):
    """A member of a region, with its links and indicators as the circuit numbers them."""

    node: int
    row: int
    combine: Combine
    links: Codes
    sources: Codes
    entangled: Codes = _NONE
    entangled_sources: Sequence[int] = ()


class _Stage(NamedTuple):
    """Units that are worked out together. One that stands alone has no region."""

    units: list[_Unit]
    region: Region | None = None


class Circuit:
    """A target with the `nodes` and `links` that feed it. Arrays follow the order of those two.

    Where the target can only be sampled, `approximate` is true. `run` then counts an indicator
    once for each route, which serves to steer and to rank; `weigh` still gives the real answer.
    """

    def __init__(self, network: BeliefNetwork, target: int) -> None:
        self.network, self.target = network, target
        nodes = network.ancestors([target])
        links = sorted(link for node in nodes for link in network.incoming(node))
        self.nodes, self.links = np.array(nodes, np.intp), np.array(links, np.intp)
        self.rows = {node: row for row, node in enumerate(nodes)}
        self._columns = {link: column for column, link in enumerate(links)}
        self.weights = np.array([network.links[link][2:] for link in links], float).reshape(-1, 2).T
        """The weights as they stand, by [if_true or if_false, link]."""
        self.fusing = np.array([network.combine[network.links[k].target] == "fuse" for k in links])
        regions = [network.region(target)] if links else []
        for region in regions:
            regions.extend(network.region(node) for node in region.inputs if network.incoming(node))
        self._exact = [self._stage(region) for region in reversed(regions)]
        self.approximate = any(stage.region and not stage.region.plan for stage in self._exact)
        self._smooth = [each for stage in self._exact for each in self._unsampled(stage)]
        plans = [stage.region.plan for stage in self._smooth if stage.region]
        self.cells = 9 * len(links) + 3 * len(nodes) + int(sum(p.cells for p in plans if p))
        """The size of the tables of one scenario."""
        self.cost = self.cells + NODE_CELLS * sum(
            len(stage.units) + sum(len(unit.entangled) for unit in stage.units)
            for stage in self._smooth
        )
        """The work of one pass, counted in cells."""
        self.at_once = max(MAX_CELLS // self.cells, 1)
        """How many scenarios one pass should take."""

    def run(self, own: Floats, weights: Floats | None = None) -> "Pass":
        """Propagate evidence, by [side, node] or [side, node, scenario], keeping the way back."""
        return Pass(self, self._smooth, own, self.weights if weights is None else weights, True)

    def weigh(self, own: Floats, weights: Floats | None = None) -> Floats:
        """Return the target's weights, by [side, scenario], as `propagate` gives them."""
        weights = self.weights if weights is None else weights
        return Pass(self, self._exact, own, weights, False).weights

    def _stage(self, region: Region) -> _Stage:
        units = [
            self._unit(member.node, member.private.links)._replace(
                entangled=self._numbered(member.entangled.links),
                entangled_sources=member.entangled.sources,
            )
            if member.entangled.links
            else self._unit(member.node, member.private.links)
            for member in region.members
        ]
        return _Stage(units, region if region.members[-1].entangled.links else None)

    def _unsampled(self, stage: _Stage) -> list[_Stage]:
        if not stage.region or stage.region.plan:
            return [stage]
        units = [self._unit(unit.node, self.network.incoming(unit.node)) for unit in stage.units]
        return [_Stage([unit]) for unit in units if len(unit.links)]

    def _unit(self, node: int, links: Sequence[int]) -> _Unit:
        sources = np.array([self.rows[self.network.links[k].source] for k in links], np.intp)
        combine = self.network.combine[node]
        return _Unit(node, self.rows[node], combine, self._numbered(links), sources)

    def _numbered(self, links: Sequence[int]) -> Codes:
        return np.array([self._columns[link] for link in links], np.intp)


class _Hearing(NamedTuple):
    """What a unit's private links passed, and their indicators' masses, scaled by `totals`."""

    tables: Floats
    indicators: Floats
    totals: Floats
    passed: Floats


@dataclass
class _Record:
    """What the way back needs of one stage."""

    stage: _Stage
    terms: list[Term] = field(default_factory=list)
    hearings: list[_Hearing | None] = field(default_factory=list)
    trace: list[Step] = field(default_factory=list)
    scale: Floats = field(default_factory=lambda: np.zeros(1))


class Pass:
    """One propagation to a circuit's target."""

    def __init__(
        self, circuit: Circuit, stages: list[_Stage], own: Floats, weights: Floats, keep: bool
    ) -> None:
        self._circuit = circuit
        own = own.reshape(2, len(circuit.nodes), -1)
        self._own = np.concatenate([own, np.zeros_like(own[:1])])
        self._fused = self._own.copy()
        self._records: list[_Record] = []
        with np.errstate(divide="ignore"):
            tables = gates.link_tables(*weights)
            self._tables = np.where(circuit.fusing[:, None], gates.to_commonalities(tables), tables)
            for stage in stages:
                record = self._up(stage, keep)
                if keep:
                    self._records.append(record)
        self._row = circuit.rows[circuit.target]
        self.weights: Floats = self._fused[:UNKNOWN, self._row]
        """The target's weights, by [side, scenario]."""

    @property
    def masses(self) -> Floats:
        """The target's belief, disbelief and unknown, by [entry, scenario]."""
        return np.array(masses(*self.weights))

    def slopes(self, shares: Floats) -> Slopes:
        """Differentiate `shares[0] * belief + shares[1] * disbelief`, by [side, scenario]."""
        all_three = np.concatenate([shares, np.zeros_like(shares[:1])])
        return self.linear_slopes(all_three - (all_three * self.masses).sum(axis=0))

    def linear_slopes(self, shares: Floats) -> Slopes:
        """Differentiate a sum of the three masses before they are scaled to add up to 1.

        That is linear in each chance and in e^weight of each node's evidence, so these slopes
        hold for a change of any size to any one of them.
        """
        with np.errstate(divide="ignore"):
            total = gates.log_sum(gates.to_masses(self._fused[:, self._row]))
            return self._down(Signed.of(shares).before(TO_MASSES).times(-total))

    def weight_slopes(self, shares: Floats) -> Slopes:
        """Differentiate a sum of the target's weights, which still move when its masses cannot."""
        with np.errstate(divide="ignore"):
            seed = Signed.of(np.concatenate([shares, -shares.sum(axis=0, keepdims=True)]))
            return self._down(seed.times(-self._fused[:, self._row]))

    def _up(self, stage: _Stage, keep: bool) -> _Record:
        record, region, rows = _Record(stage), stage.region, self._circuit.rows
        nothing, no_links = gates.nothing_yet("fuse"), self._tables[:, :, :0]
        for node in region.shared_inputs if region else ():
            record.terms.append(
                Term(node, "fuse", [], self._fused[:, rows[node]], nothing, no_links)
            )
        for unit in stage.units:
            hearing = self._hear(unit) if len(unit.links) else None
            if hearing:
                combine, heard = unit.combine, gates.hear(unit.combine, hearing.passed)
            elif len(unit.entangled):
                combine, heard = unit.combine, gates.nothing_yet(unit.combine)
            else:
                combine, heard = "fuse", nothing
            tables = self._tables[:, :, unit.entangled] if region else no_links
            sources = list(unit.entangled_sources)
            record.terms.append(
                Term(unit.node, combine, sources, self._own[:, unit.row], heard, tables)
            )
            record.hearings.append(hearing)
        if not region:
            commonalities = record.terms[0].commonalities(record.terms[0].heard)
        elif keep and region.plan:
            commonalities = eliminate(record.terms, region.plan.order, record.trace)
        else:
            commonalities, _ = solve(region, record.terms)
        record.scale = -commonalities[UNKNOWN]
        self._fused[:, stage.units[-1].row] = gates.to_weights(commonalities)
        return record

    def _hear(self, unit: _Unit) -> _Hearing:
        tables = self._tables[:, :, unit.links]
        indicators = gates.to_masses(self._fused[:, unit.sources])
        totals = gates.log_sum(indicators)
        indicators -= totals
        return _Hearing(tables, indicators, totals, gates.log_sum(tables + indicators, axis=1))

    def _down(self, seed: Signed) -> Slopes:
        """Scalings count as constants: no result depends on the scale of a node's table."""
        circuit, scenarios = self._circuit, seed.log.shape[-1]
        fused = Signed.zeros(3, len(circuit.nodes), scenarios)
        tables = Signed.zeros(3, 3, len(circuit.links), scenarios)
        fused.put((_ALL, self._row), seed)
        for record in reversed(self._records):
            units, terms = record.stage.units, record.terms
            result = fused.at(_ALL, units[-1].row).times(record.scale)
            if record.stage.region:
                own, heard, links = before_elimination(terms, record.trace, result)
                for unit in units:
                    for position, link in enumerate(unit.entangled):
                        tables.put((_ALL, _ALL, link), links[unit.node, position])
            else:
                both = before_own(terms[0], terms[0].heard, result)
                own, heard = {units[0].node: both[0]}, {units[0].node: both[1]}
            # From here on, a member's row holds the adjoint of its own evidence.
            for node, adjoint in own.items():
                fused.put((_ALL, circuit.rows[node]), adjoint)
            for unit, hearing in zip(units, record.hearings, strict=True):
                if hearing:
                    self._unhear(unit, hearing, heard[unit.node], fused, tables)
        by_state = tables.at(_ALL, slice(UNKNOWN))
        messages = np.where(
            circuit.fusing[:, None], by_state.before(TO_COMMONALITIES).plain(), by_state.plain()
        )
        return Slopes(
            messages[:UNKNOWN] - messages[UNKNOWN], fused.times(self._own).plain()[:UNKNOWN]
        )

    def _unhear(
        self, unit: _Unit, hearing: _Hearing, heard: Signed, fused: Signed, tables: Signed
    ) -> None:
        passed = before_hearing(unit.combine, hearing.passed, heard).at(_ALL, None)
        tables.put((_ALL, _ALL, unit.links), passed.times(hearing.indicators))
        indicators = passed.times(hearing.tables - hearing.totals).total(0).at(0).before(TO_MASSES)
        if self._circuit.approximate:
            indicators = indicators.plus(fused.at(_ALL, unit.sources))
        fused.put((_ALL, unit.sources), indicators)
