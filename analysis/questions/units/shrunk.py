"""Each cluster's adjusted rate and odds ratio, from the posterior, in which its effects are shrunk towards the rest."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from analysis.findings.comparisons import Comparison
from analysis.fits.quantities import Quantity, Recorder
from analysis.fits.sampled import SampledFit
from analysis.fits.summaries import from_draws
from analysis.inference.hamiltonian import CHAINS
from analysis.inference.likelihood import Array, distinct_rows
from analysis.model import weighted
from analysis.model.encoders import CLUSTER
from analysis.model.groups import ClusterLevel, is_constant_within
from analysis.model.guarded import Guarded
from analysis.model.model import ClusterRole, Model
from analysis.results.schema.estimates import Estimate
from analysis.results.schema.kinds import Kind, Method
from analysis.results.schema.units import CLUSTER_KEY

# Probabilities to compute. This sets the draws for each chain and, in a large study, how many bands of risk stand for
# its cases. Within a level of the focus, a band's cases are replaced by their average.
_WORK, _FEWEST_DRAWS = 200_000_000, 32


def with_effects(guarded: Guarded) -> Model:
    """The guarded model, with effects for each cluster's own level and gap in the place of any fixed ones."""
    model, focus = guarded.model, guarded.focus
    terms = tuple(term for term in model.design.terms if not any(isinstance(one, ClusterLevel) for one in term.factors))
    has_slopes = focus not in model.varying and not is_constant_within(model.values[CLUSTER], model.values[focus])
    varying = (*model.varying, focus) if has_slopes else model.varying
    return replace(model, design=replace(model.design, terms=terms), varying=varying, cluster_role=ClusterRole.EFFECTS)


def _means(groups: Array, weights: Array) -> sparse.csr_array:
    """The matrix that averages rows within these groups."""
    shares = weights / np.bincount(groups, weights)[groups]
    return sparse.csr_array((shares, (groups, np.arange(len(groups)))))


def _own_effects(model: Model, values: dict[str, Array]) -> Array:
    """Each row's entries for the effects of its own cluster, shaped (row, effect)."""
    assert model.clusters
    in_first = values | {CLUSTER: np.full(len(model.trials), model.values[CLUSTER].min())}
    return model.effects(in_first)[:, :: model.clusters.count].toarray()


def records(
    posterior: SampledFit, comparisons: list[Comparison], names: list[str], listed: Array, record: Recorder
) -> Iterator[Estimate]:
    """A cluster's rate is the one that it would have with all the analysis's cases."""
    model, draws = posterior.model, posterior.draws.parameters
    assert model.clusters
    width, of_cluster = model.design.width, model.design.cluster_means
    X, entries = model.data.X, _own_effects(model, model.values)
    levels = [model.values[name] for name in model.varying if model.design.predictors[name].levels]
    risk = X @ (posterior.mean[:width] * ~of_cluster)
    most_bands = _WORK // (len(names) * CHAINS * _FEWEST_DRAWS)
    bands = distinct_rows([weighted.bands(risk.round(9), model.trials, most_bands), *levels], len(risk))[1]
    averaging, shares = _means(bands, model.trials), np.bincount(bands, model.trials) / model.trials.sum()
    length = max(_FEWEST_DRAWS, _WORK // (len(shares) * len(names) * CHAINS))
    points = draws[..., :: max(1, draws.shape[2] // length)].reshape(len(draws), -1).astype(float)
    beta, effects = points[:width], points[width:].reshape(-1, len(names), points.shape[1])
    shared, entries = (averaging @ X * ~of_cluster) @ beta, averaging @ entries
    # What a cluster's mix of cases says of it is part of its own level.
    from_mix = (_means(model.clusters.index, model.trials) @ X * of_cluster) @ beta
    contrasts = [_average_contrast(model, one) for one in comparisons]
    for cluster in np.flatnonzero(listed):
        own, at = effects[:, cluster], {CLUSTER_KEY: names[cluster]}
        rate = logit((shares @ expit(shared + from_mix[cluster] + entries @ own)).clip(1e-300, 1 - 1e-16))
        figures = from_draws(Kind.CLUSTER_RATE, rate.reshape(CHAINS, -1))[0]
        yield record.one_way(Quantity(Kind.CLUSTER_RATE, CLUSTER_KEY, at), Method.GUARDED, figures)
        for comparison, (row, own_row) in zip(comparisons, contrasts, strict=True):
            pair, kind = comparison.difference(), Kind.CLUSTER_ODDS_RATIO
            figures = from_draws(kind, (row @ beta + own_row @ own).reshape(CHAINS, -1))[0]
            yield from record(Quantity(kind, pair.term, pair.at | at, pair.versus), Method.GUARDED, figures)


def _average_contrast(model: Model, comparison: Comparison) -> tuple[Array, Array]:
    """The log odds ratio, averaged over the cases: its weights on the coefficients, and on a cluster's effects."""
    name, shares, sides = comparison.variable, model.trials / model.trials.sum(), []
    for side in comparison.sides:
        own = model.values[name]
        values = model.values | {name: np.full_like(own, side) if comparison.names else own + side}
        sides.append((shares @ model.design.matrix(values, len(own)), shares @ _own_effects(model, values)))
    return (sides[0][0] - sides[1][0]) * model.design.involving(name), sides[0][1] - sides[1][1]
