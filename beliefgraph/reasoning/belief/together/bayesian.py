"""Turns a Bayesian network into a belief network, and says what that loses.

A variable becomes one hypothesis, and an arc one link. A weight is a certainty factor (Heckerman
1986): the share of the way from a hypothesis's prior to 1, or to 0, that the indicator takes it.
So belief + unknown x prior gives back the table of a two-state variable with one two-state parent.
"""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beliefgraph.formats.networks.bayes import BayesianNetwork, Variable
from beliefgraph.reasoning.belief.together.plugins import Converted, named
from beliefgraph.reasoning.belief.weights import Floats

DIGITS = 4
NOTICEABLE = 0.001
_YES = {"true", "yes", "t", "y", "1", "present", "positive", "on"}
_NO = {"false", "no", "f", "n", "0", "absent", "negative", "off", "none", "normal"}

Mask = NDArray[np.bool_]


def convert(network: BayesianNetwork, reverse: bool = False) -> Converted:
    """Convert a network. Links follow the arcs, or with `reverse` run from effects to causes."""
    variables = network.variables
    priors: dict[str, Floats] = {}
    for name in network.order():
        priors[name] = (
            _joint(variables[name], priors).reshape(-1, len(variables[name].states)).sum(0)
        )
    true = {name: _true_states(v.states, priors[name]) for name, v in variables.items()}
    hypotheses, links, misfits = [], [], {}
    for name, variable in variables.items():
        gate = None if reverse else _gate(variable, name, true)
        weights = _weights(variable, name, priors, true, reverse)
        for parent, pair in zip(variable.parents, weights.tolist(), strict=True):
            ends = (name, parent) if reverse else (parent, name)
            given = {"weight": 1} if gate else {"if_true": pair[0], "if_false": pair[1]}
            links.append(
                {"from": ends[0], "to": ends[1], **({} if variable.table is None else given)}
            )
        if variable.parents and variable.table is not None and not (gate or reverse):
            misfits[name] = _misfit(variable, name, priors, true, weights)
        hypothesis: dict[str, Any] = {
            "id": name,
            "statement": _statement(name, variable, true[name]),
        }
        if variable.table is not None:
            prior = priors[name][true[name]].sum()
            hypothesis["description"] = f"Its prior in the Bayesian network was about {prior:.3g}."
        hypotheses.append(hypothesis | {"combine": gate})
    document = {"name": network.name, "hypotheses": hypotheses, "links": links}
    return Converted(document, _losses(network, misfits, reverse))


def _joint(variable: Variable, priors: Mapping[str, Floats]) -> Floats:
    """Return the chances of a family's states, taking the parents as independent."""
    even = np.full(len(variable.states), 1 / len(variable.states))
    parents = reduce(np.multiply.outer, (priors[name] for name in variable.parents), np.ones(()))
    joint: Floats = parents[..., None] * (even if variable.table is None else variable.table)
    return joint


def _true_states(states: Sequence[str], prior: Floats) -> Mask:
    """A hypothesis holds that a variable is true or, failing that, is not as usual."""
    yes, no = ([n for n, s in enumerate(states) if s.lower() in words] for words in (_YES, _NO))
    if len(states) == 2 and len(yes) == 1:
        no = [1 - yes[0]]
    usual = no[0] if len(no) == 1 else int(prior.argmax())
    return np.array([n != usual or len(states) == 1 for n in range(len(states))])


def _statement(name: str, variable: Variable, true: Mask) -> str:
    states = [state for state, holds in zip(variable.states, true, strict=True) if holds]
    said = (
        "true" if len(states) == 1 and states[0].lower() in ("yes", "true") else " or ".join(states)
    )
    return f"{variable.label or name} is {said}."


def _gate(variable: Variable, name: str, true: Mapping[str, Mask]) -> str | None:
    """Tell whether a table is just the "and" or the "or" of the parents' hypotheses."""
    if variable.table is None or len(variable.parents) < 2:
        return None
    holds = variable.table[..., true[name]].sum(axis=-1)
    for gate, join in (("all", np.logical_and), ("any", np.logical_or)):
        if np.allclose(holds, reduce(join.outer, (true[parent] for parent in variable.parents))):
            return gate
    return None


def _weights(
    variable: Variable,
    name: str,
    priors: Mapping[str, Floats],
    true: Mapping[str, Mask],
    reverse: bool,
) -> Floats:
    """Return `if_true` and `if_false` for each parent's arc."""
    joint, weights = _joint(variable, priors), np.zeros((len(variable.parents), 2))
    for axis, parent in enumerate(variable.parents):
        pair = joint.sum(axis=tuple(n for n in range(len(variable.parents)) if n != axis))
        sides = [np.array([mask, ~mask], float) for mask in (true[parent], true[name])]
        both = sides[0] @ pair @ sides[1].T
        both = both.T if reverse else both
        prior, totals = both[:, 0].sum(), both.sum(axis=1)
        shift = np.divide(both[:, 0], totals, out=np.full(2, prior), where=totals > 0) - prior
        room = np.where(shift > 0, 1 - prior, prior)
        np.divide(shift, room, out=weights[axis], where=room > 0)
    rounded: Floats = weights.clip(-1, 1).round(DIGITS) + 0.0
    return rounded


def _misfit(
    variable: Variable,
    name: str,
    priors: Mapping[str, Floats],
    true: Mapping[str, Mask],
    weights: Floats,
) -> float:
    """Return the largest gap between a row of a table and what the links make of that row."""
    assert variable.table is not None
    heard = [np.where(true[p], *pair) for p, pair in zip(variable.parents, weights, strict=True)]
    no_true, no_false = (
        reduce(np.multiply.outer, (1 - np.maximum(sign * each, 0) for each in heard))
        for sign in (1, -1)
    )
    prior = priors[name][true[name]].sum()
    unknown = no_true * no_false
    total = no_true + no_false - unknown
    said = no_false - unknown + unknown * prior
    forecast = np.divide(said, total, out=np.full(total.shape, prior), where=total > 0)
    return float(np.abs(forecast - variable.table[..., true[name]].sum(axis=-1)).max())


def _losses(network: BayesianNetwork, misfits: Mapping[str, float], reverse: bool) -> list[str]:
    variables = network.variables
    inexact = sorted((n for n in misfits if misfits[n] >= NOTICEABLE), key=lambda n: -misfits[n])
    several = [name for name, v in variables.items() if len(v.parents) > 1]
    flow = "effect to cause, and no longer down" if reverse else "cause to effect, and never back"
    by_kind = {
        "States. Each variable with more than two is one hypothesis, that it is not as usual": [
            name for name, v in variables.items() if len(v.states) > 2
        ],
        "Tables. Two weights for each link cannot give every row, and miss by up to": [
            f"{misfits[name]:.3f} for {name}" for name in inexact
        ],
        "Tables. A common effect counts for each cause apart, and none explains it away": (
            several if reverse else []
        ),
        "Dependence between parents. Weights take them as independent, at": several,
        "Tables that are not plain numbers. Their links have the default weight": [
            name for name, v in variables.items() if v.table is None and v.parents
        ],
        "Nodes that are no discrete chance variable": [
            f"{name} ({kind})" for name, kind in network.others.items()
        ],
    }
    return [
        "Priors. A hypothesis is unknown until there is evidence; its description gives the prior.",
        f"Inference both ways. Belief flows from {flow}.",
        *(f"{loss}: {named(names)}." for loss, names in by_kind.items() if names),
    ]
