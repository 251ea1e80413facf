"""Learns a network's link weights from past cases, and tests them on cases held back."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, Field

from beliefgraph.errors import InputError, LimitError
from beliefgraph.reasoning.belief.learning.fitting import Cases, Learner
from beliefgraph.reasoning.belief.learning.outcomes import Past, read_cases
from beliefgraph.reasoning.belief.learning.override import unlocked
from beliefgraph.reasoning.belief.learning.revisions import Revision, link_moves, store_revision
from beliefgraph.reasoning.belief.networks import store
from beliefgraph.reasoning.belief.standing import Shift, fused_weights, read_standing, shifts
from beliefgraph.reasoning.belief.weights import Floats
from beliefgraph.schema.database import Database

HELD_BACK = 0.25
MIN_CASES = 4
FEW_CASES = 30
"""With fewer cases held back than this, the error says little."""
SEED = 1950


class Errors(BaseModel):
    """Mean squared errors. Against true and false that is the Brier score: 0.25 is a coin's."""

    cases: int
    before: float = Field(description="With the weights as they are stored")
    after: float
    standard_error: float = Field(description="Of the difference between those two")
    base_rate: float = Field(description="Of always forecasting the mean of the training cases")


class Fit(Revision):
    """The link weights that forecast past outcomes best."""

    outcomes: list[str]
    indicators: list[str]
    ignored: list[str] = Field(description="Columns that were not used")
    training: Errors
    held_back: Errors
    notes: list[str]
    others: list[Shift] = Field(description="The hypotheses that move, on today's evidence")


def fit(
    db: Database,
    network: str,
    past: Past,
    outcomes: Sequence[str] = (),
    *,
    held_back: float = HELD_BACK,
    apply: bool = False,
    reason: str | None = None,
) -> Fit:
    """Fit the unlocked links to a table of cases, or to objects with the same keys.

    A share of the cases, drawn with a fixed seed, takes no part and measures the error.
    """
    if not 0 < held_back < 1:
        raise InputError(f"The share of cases held back, {held_back}, is not between 0 and 1.")
    standing, locked = db.read(
        lambda tx: (read_standing(tx, network), store.locked_links(tx, network))
    )
    structure = standing.structure
    cases, ignored = read_cases(
        structure, past, [outcomes] if isinstance(outcomes, str) else outcomes
    )
    training, test = _split(cases, held_back)
    learner = Learner(structure.network, [outcome.node for outcome in cases.outcomes])
    if learner.approximate:
        raise LimitError(
            "So many indicators are shared that an outcome's belief can only be sampled, which is"
            " too slow for a table of cases. Name outcomes nearer to the indicators."
        )
    if not (free := unlocked(structure, learner.links.tolist(), locked)).any():
        raise InputError("Every link that leads to the outcomes is locked.")
    db.progress("Fitting the weights", 0, None)
    fitted = learner.fit(training, free)
    weights = dict(zip(learner.links.tolist(), fitted.T.tolist(), strict=True))
    errors = _errors(learner, fitted, test, training)
    before, after = (
        fused_weights(each, standing.own)
        for each in (structure.network, structure.network.reweighted(weights))
    )
    result = Fit(
        network=network,
        summary=f"On {errors.cases:,} cases held back, the fitted weights take the mean squared"
        f" error from {errors.before:.3f} to {errors.after:.3f}.",
        links=link_moves(structure, weights),
        outcomes=[structure.ids[outcome.node] for outcome in cases.outcomes],
        indicators=[structure.ids[node] for node in cases.nodes],
        ignored=ignored,
        training=_errors(learner, fitted, training, training),
        held_back=errors,
        notes=_notes(errors),
        others=shifts(structure, before, after),
    )
    if apply:
        about = {"cases": result.training.cases, "error": errors.after, "reason": reason}
        store_revision(db, structure, result, "fit", about)
    return result


def _split(cases: Cases, share: float) -> tuple[Cases, Cases]:
    count = cases.seen.shape[-1]
    if count < MIN_CASES:
        raise InputError(f"Fitting needs at least {MIN_CASES} cases with an outcome, not {count}.")
    order = np.random.default_rng(SEED).permutation(count)
    held = min(max(round(share * count), 1), count - 1)
    return cases.only(order[held:]), cases.only(order[:held])


def _errors(learner: Learner, fitted: Floats, cases: Cases, training: Cases) -> Errors:
    values = np.vstack([outcome.values for outcome in cases.outcomes])
    past = np.ma.masked_invalid(np.vstack([outcome.values for outcome in training.outcomes]))
    forecasts = [np.vstack(learner.forecasts(cases, each)) for each in (learner.weights, fitted)]
    before, after, base_rate = (
        np.nanmean((forecast - values) ** 2, axis=0)
        for forecast in (*forecasts, past.mean(axis=1, keepdims=True).filled(0.5))
    )
    return Errors(
        cases=len(before),
        before=before.mean(),
        after=after.mean(),
        standard_error=(after - before).std() / np.sqrt(max(len(before) - 1, 1)),
        base_rate=base_rate.mean(),
    )


def _notes(errors: Errors) -> list[str]:
    notes = []
    if errors.cases < FEW_CASES:
        notes.append("Few cases were held back, so their error is a rough guide.")
    if errors.after > errors.before:
        notes.append("The fitted weights do worse on the cases held back than the stored ones.")
    elif errors.before - errors.after <= 2 * errors.standard_error:
        notes.append("The gain on the cases held back is within two standard errors.")
    if errors.after > errors.base_rate:
        notes.append("Always forecasting the base rate would do better: the links say little.")
    return notes
