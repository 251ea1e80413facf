"""How far each origin and each link moves a hypothesis: its masses now, less those without it."""

from typing import NamedTuple

import numpy as np

from beliefgraph.reasoning.belief.graph import BeliefNetwork
from beliefgraph.reasoning.belief.propagate import propagate
from beliefgraph.reasoning.belief.weights import Floats, Voices, masses

__all__ = ["Effects", "Voices", "link_effects", "origin_effects"]


class Effects(NamedTuple):
    """The change in the target's belief and disbelief that is owed to each cause."""

    belief: Floats
    disbelief: Floats


def origin_effects(
    network: BeliefNetwork, target: int, own_for: Floats, own_against: Floats, voices: Voices
) -> Effects:
    """Return the effect of each origin, by its code, wherever it speaks."""
    node, origin, weight_for, weight_against = map(np.asarray, voices)
    own = np.repeat(np.array([own_for, own_against])[..., None], origin.max(initial=-1) + 2, 2)
    own[:, node.astype(int), origin.astype(int) + 1] -= [weight_for, weight_against]
    fused = propagate(network, *np.maximum(own, 0))
    b, d, _ = masses(fused.weight_for[target], fused.weight_against[target])
    return Effects(b[0] - b[1:], d[0] - d[1:])


def link_effects(
    network: BeliefNetwork, target: int, own_for: Floats, own_against: Floats
) -> Effects:
    """Return the effect of each of `network.links`. It is 0 unless the link feeds the target."""

    def result(network: BeliefNetwork) -> Floats:
        fused = propagate(network, own_for, own_against)
        return np.array(masses(fused.weight_for[target], fused.weight_against[target])[:2])

    now, effects = result(network), np.zeros((2, len(network.links)))
    for node in network.ancestors([target]):
        for link in network.incoming(node):
            others = network.links[:link] + network.links[link + 1 :]
            effects[:, link] = now - result(BeliefNetwork(network.combine, others))
    return Effects(*effects)
