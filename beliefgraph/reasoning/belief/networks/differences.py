"""What differs between two versions of a network, and what a file would undo."""

import json
from typing import Any

from beliefgraph.reasoning.belief.networks.spec import NetworkSpec

Facts = dict[tuple[str, str], Any]
"""By the thing described and its field. The field "" says that the thing exists."""


def facts(spec: NetworkSpec | None) -> Facts:
    """Flatten a network, so that two can be compared one fact at a time."""
    if spec is None:
        return {}
    settings = spec.model_dump(exclude={"name", "version", "hypotheses", "links"})
    found: Facts = {("the network", field): value for field, value in settings.items()}
    for hypothesis in spec.hypotheses:
        fields = {"": True} | hypothesis.model_dump(exclude={"id"})
        found |= {(f'hypothesis "{hypothesis.id}"', k): value for k, value in fields.items()}
    combine = {hypothesis.id: hypothesis.combine for hypothesis in spec.hypotheses}
    for link in spec.links:
        if_true, if_false = link.weights(combine[link.target])
        fields = {"": True, "if_true": if_true, "if_false": if_false, "locked": link.locked}
        found |= {(f"link {link.source} -> {link.target}", k): value for k, value in fields.items()}
    return found


def differences(old: Facts, new: Facts) -> list[str]:
    """Say in words what changed."""
    return _in_words([key for key in new | old if old.get(key) != new.get(key)], old, new)


def undone(base: Facts, stored: Facts, incoming: Facts) -> list[str]:
    """Say which changes made in the store since `base` the incoming network would undo."""
    changed = (key for key in stored | base if base.get(key) != stored.get(key))
    return _in_words([key for key in changed if incoming.get(key) != stored.get(key)], base, stored)


def _in_words(keys: list[tuple[str, str]], old: Facts, new: Facts) -> list[str]:
    whole = {thing for thing, field in keys if not field}
    return [
        f"{thing}: {field} {_shown(old.get((thing, field)))} -> {_shown(new.get((thing, field)))}"
        if field
        else f"{thing} {'added' if (thing, field) in new else 'removed'}"
        for thing, field in keys
        if not field or thing not in whole
    ]


def _shown(value: Any) -> str:
    return "none" if value is None else json.dumps(value, ensure_ascii=False)
