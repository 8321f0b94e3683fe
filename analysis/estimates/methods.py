"""The three methods that stand beside the sampler, applied to the same quantities."""

from dataclasses import replace

import numpy as np

from analysis.design import Model
from analysis.estimates.quantities import Quantity
from analysis.estimates.rates import Rates
from analysis.estimates.sampled import RATE_WORK, Posterior
from analysis.estimates.summaries import Summary, from_draws, from_normal, from_weights, wald
from analysis.inference.approximate import Approximation
from analysis.inference.grid import Grid
from analysis.inference.hamiltonian import CHAINS
from analysis.inference.likelihood import Array
from analysis.inference.mle import MaximumLikelihood

NOT_IDENTIFIED = (
    "The data do not identify it: it involves a column for every level, collinear columns or an empty cell."
)
SEPARATED = "The outcome is separated, so there is no finite maximum likelihood estimate."
AT_LIMIT = "Separated cases enter at their limit of 0 or 1, with no uncertainty, so the interval is too narrow."
_NORMAL_DRAWS_PER_CHAIN = 250


def maximum_likelihood(model: Model, fit: MaximumLikelihood, quantities: list[Quantity]) -> list[Summary]:
    independent = replace(model, cluster=None)
    rates = {name: Rates(independent, name) for name in model.focus}
    linearised = {name: variable.linearised(lambda X: fit.limits(X)) for name, variable in rates.items()}
    reasons = iter(why_not_estimable(fit, np.array([q.row for q in quantities if q.row is not None])))
    missing = SEPARATED if fit.separated.any() else NOT_IDENTIFIED

    def summary(quantity: Quantity) -> Summary:
        note = None
        if quantity.row is not None:
            if reason := next(reasons):
                return Summary(note=reason)
            working, gradient = quantity.row @ fit.beta, quantity.row
        else:
            with np.errstate(all="ignore"):
                working = quantity.from_rates(linearised[quantity.term][0])
                gradient = quantity.gradient(*linearised[quantity.term])
            note = AT_LIMIT if fit.separated.any() else None
        error = np.sqrt(max(gradient @ fit.covariance @ gradient, 0)) if np.isfinite(working) else 0
        if not error > 0:
            return Summary(note=missing)
        return replace(wald(quantity, float(working), float(error), fit.critical), note=note)

    return [summary(quantity) for quantity in quantities]


def why_not_estimable(fit: MaximumLikelihood, rows: Array) -> list[str | None]:
    hidden, infinite = (np.count_nonzero(space.unseen(rows), axis=1) for space in (fit.identified, fit.finite))
    return [NOT_IDENTIFIED if h else SEPARATED if i else None for h, i in zip(hidden, infinite, strict=True)]


def approximate(
    model: Model, normal: Approximation, quantities: list[Quantity], rng: np.random.Generator
) -> list[Summary]:
    """Exact for what is linear in β. Adjusted rates come from independent draws of the normal."""
    nonlinear = [quantity for quantity in quantities if quantity.row is None]
    noise = rng.standard_normal((normal.root.shape[1], CHAINS * _NORMAL_DRAWS_PER_CHAIN * bool(nonlinear)))
    draws = (normal.mean[:, None] + normal.root @ noise).reshape(len(normal.mean), CHAINS, noise.shape[1] // CHAINS)
    rates = Posterior(model, draws).working(nonlinear, RATE_WORK // 8)
    return [
        from_draws(quantity, next(rates))[0]
        if quantity.row is None
        else from_normal(quantity, float(quantity.row @ normal.mean), float(np.linalg.norm(quantity.row @ normal.root)))
        for quantity in quantities
    ]


def on_grid(model: Model, grid: Grid, quantities: list[Quantity], rng: np.random.Generator) -> list[Summary]:
    # The directions that keep their prior matter to a rate only if it sets cases into an empty cell.
    points = grid.points
    if model.focus:
        points = points + grid.free @ rng.standard_normal((grid.free.shape[1], points.shape[1]))
    rates = {name: Rates(model, name).at(points) for name in model.focus}

    def summary(quantity: Quantity) -> Summary:
        if quantity.row is None:
            return from_weights(quantity, quantity.from_rates(rates[quantity.term]), grid.weights, grid.odd)
        blur = float(np.linalg.norm(quantity.row @ grid.free))
        return from_weights(quantity, quantity.row @ grid.points, grid.weights, grid.odd, blur)

    return [summary(quantity) for quantity in quantities]
