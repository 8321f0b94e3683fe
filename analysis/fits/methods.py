"""The three methods that stand beside the sampler, applied to the same quantities."""

import numpy as np

from analysis.fits.quantities import Quantity
from analysis.fits.rates import Rates
from analysis.fits.sampled import RATE_WORK, SampledFit
from analysis.fits.summaries import from_normal, from_weights, wald
from analysis.inference.approximate import Approximation
from analysis.inference.diagnostics import Draws
from analysis.inference.grid import Grid
from analysis.inference.hamiltonian import CHAINS
from analysis.inference.likelihood import Array
from analysis.inference.mle import MaximumLikelihood
from analysis.model.model import Model
from analysis.results.schema.estimates import Figures, Reason

_NORMAL_DRAWS_PER_CHAIN = 250


def maximum_likelihood(model: Model, fit: MaximumLikelihood, quantities: list[Quantity]) -> list[Figures]:
    linearised = {name: Rates.of(model.without_effects(), name).linearised(fit.limits) for name in model.focus}
    reasons = iter(why_not_estimable(fit, np.array([q.row for q in quantities if q.row is not None])))
    separated = fit.separated.any()

    def figures(quantity: Quantity) -> Figures:
        nothing = Figures(quantity=quantity.kind)
        if quantity.row is not None:
            if reason := next(reasons):
                return nothing.because(reason)
            working, gradient = float(quantity.row @ fit.beta), quantity.row
        else:
            with np.errstate(all="ignore"):
                working, gradient = quantity.linearised(*linearised[quantity.term])
        error = np.sqrt(max(gradient @ fit.covariance @ gradient, 0)) if np.isfinite(working) else 0
        if not error > 0 and model.clusters and np.isfinite(working):
            return nothing.because(Reason.NO_SPREAD)
        if not error > 0:
            return nothing.because(Reason.SEPARATED if separated else Reason.NOT_IDENTIFIED)
        found = wald(quantity.kind, float(working), float(error), fit.critical)
        return found.because(Reason.AT_LIMIT) if separated and quantity.row is None else found

    return [figures(quantity) for quantity in quantities]


def why_not_estimable(fit: MaximumLikelihood, rows: Array) -> list[Reason | None]:
    hidden, infinite = (np.count_nonzero(space.unseen(rows), axis=1) for space in (fit.identified, fit.finite))
    return [
        Reason.NOT_IDENTIFIED if unseen else Reason.SEPARATED if endless else None
        for unseen, endless in zip(hidden, infinite, strict=True)
    ]


def approximate(
    model: Model, normal: Approximation, quantities: list[Quantity], rng: np.random.Generator
) -> list[Figures]:
    """Exact for what is linear in β. Adjusted rates come from independent draws of the normal."""
    length = _NORMAL_DRAWS_PER_CHAIN * bool(model.focus)
    noise = rng.standard_normal((normal.root.shape[1], CHAINS * length))
    draws = (normal.mean[:, None] + normal.root @ noise).reshape(len(normal.mean), CHAINS, length)
    drawn = SampledFit(model, Draws.without_clusters(draws), RATE_WORK // 8)
    return [
        drawn[quantity]
        if quantity.row is None
        else from_normal(
            quantity.kind, float(quantity.row @ normal.mean), float(np.linalg.norm(quantity.row @ normal.root))
        )
        for quantity in quantities
    ]


def on_grid(model: Model, grid: Grid, quantities: list[Quantity], rng: np.random.Generator) -> list[Figures]:
    # The directions that keep their prior matter to a rate only if it sets cases into an empty cell.
    points = grid.points
    if model.focus:
        points = points + grid.free @ rng.standard_normal((grid.free.shape[1], points.shape[1]))
    rates = {name: Rates.of(model, name).at(points) for name in model.focus}

    def figures(quantity: Quantity) -> Figures:
        if quantity.row is None:
            return from_weights(quantity.kind, quantity.from_rates(rates[quantity.term]), grid.weights, grid.odd)
        blur = float(np.linalg.norm(quantity.row @ grid.free))
        return from_weights(quantity.kind, quantity.row @ grid.points, grid.weights, grid.odd, blur)

    return [figures(quantity) for quantity in quantities]
