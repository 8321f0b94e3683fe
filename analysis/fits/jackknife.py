"""The jackknife fit: each quantity's figures from `inference.jackknife`, with no random draw.

Its covariance is estimated in several ways: by the model, by leaving out each case, and by leaving out each cluster
of each clustering. The largest weighs the data against the prior. For each quantity, the widest interval decides.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, stdtr, stdtrit

from analysis.errors import CheckFailed
from analysis.fits.fit import Grouping, Joint, Prediction
from analysis.fits.quantities import Quantity, natural
from analysis.fits.rates import Rates
from analysis.fits.summaries import TAIL, Z_95, wald
from analysis.inference.hamiltonian import CHAINS
from analysis.inference.jackknife import Expansion, degrees_of_freedom
from analysis.inference.likelihood import Array, group_totals
from analysis.model.model import ClusterRole, Model
from analysis.model.priors import loose_sd
from analysis.results.schema.estimates import Figures
from analysis.results.schema.kinds import FitKind, Kind

# The wide prior is at least this many times the stated one, so that a challenge can double that.
_WIDER, _NEARLY = 5, 0.99
_ANGLES = np.linspace(0, 2 * np.pi, 720, endpoint=False)


class Covariance(NamedTuple):
    """One estimate of M, with each row's cluster if it comes from leaving those out."""

    M: Array
    cluster: Array | None = None


class Spread(NamedTuple):
    """Of some quantities, under one estimate of M."""

    covariance: Array
    freedom: float

    @property
    def critical(self) -> float:
        return float(stdtrit(self.freedom, 1 - TAIL))


@dataclass(frozen=True)
class JackknifeFit:
    model: Model
    focus: str | None  # without one, every coefficient is treated as the focus's
    inflation: float  # by which many controls stretch a log odds ratio
    expansion: Expansion
    covariances: list[Covariance]
    prior_sd: Array  # of the focus's coefficients

    kind = FitKind.JACKKNIFE
    diagnostics = None

    @classmethod
    def of(cls, model: Model, focus: str | None, inflation: float = 1.0) -> "JackknifeFit":
        design = model.design
        own = design.involving(focus) if focus else np.ones(design.width, bool)
        wide_sd = np.where(own, np.maximum(_WIDER * design.prior_sd, loose_sd(design)), design.prior_sd)
        if not model.mode.converged:
            raise CheckFailed("the search for the posterior mode did not converge. Check the numbers for far values.")
        at = Expansion.at(model.data, model.mode, wide_sd, np.flatnonzero(own))
        covariances = [Covariance(at.by_the_model()), Covariance(at.by_cases(model.weight_each))]
        covariances += [Covariance(at.by_clusters(at.steps(cluster)), cluster) for cluster in model.clusterings]
        return cls(model, focus, inflation, at, covariances, design.prior_sd[own])

    @cached_property
    def _posteriors(self) -> list[Covariance]:
        """W M for each estimate of M."""
        return [one._replace(M=self.expansion.weight_matrix(one.M, self.prior_sd) @ one.M) for one in self.covariances]

    @cached_property
    def centre(self) -> Array:
        at, by_the_model = self.expansion, self.covariances[0].M
        largest = max((one.M for one in self.covariances), key=lambda M: np.trace(np.linalg.solve(by_the_model, M)))
        estimate = at.beta[at.own]
        return at.beta + at.follow @ (at.weight_matrix(largest, self.prior_sd) @ estimate - estimate)

    @cached_property
    def _rates(self) -> dict[str, tuple[Array, Array]]:
        return {}

    def _rates_of(self, name: str) -> tuple[Array, Array]:
        if name not in self._rates:
            self._rates[name] = Rates.of(self.model, name).with_gradients(self.centre)
        return self._rates[name]

    def linearised(self, quantity: Quantity) -> tuple[float, Array]:
        """A quantity's working value, and its gradient."""
        if quantity.row is None:
            return quantity.linearised(*self._rates_of(quantity.term))
        gradient = quantity.row / (self.inflation if quantity.kind is Kind.ODDS_RATIO else 1)
        return float(gradient @ self.centre), gradient

    def _covariance(self, gradients: Array, of_focus: Array) -> Array:
        on_focus, on_controls = gradients @ self.expansion.follow, gradients @ self.expansion.controls_root
        return on_focus @ of_focus @ on_focus.T + on_controls @ on_controls.T

    def _freedom(self, gradient: Array, posterior: Covariance) -> float:
        if posterior.cluster is None:
            return math.inf
        contrast = gradient @ self.expansion.follow
        information = self.expansion.information_by(posterior.cluster, contrast)
        from_clusters, whole = contrast @ posterior.M @ contrast, self._covariance(gradient, posterior.M)
        if not from_clusters > 1e-9 * whole:
            return math.inf
        return float(degrees_of_freedom(information.sum(), information @ information) * (whole / from_clusters) ** 2)

    def _spreads(self, gradients: Array) -> list[Spread]:
        return [
            Spread(self._covariance(gradients, one.M), min(self._freedom(gradient, one) for gradient in gradients))
            for one in self._posteriors
        ]

    def _test(self, value: float, gradient: Array) -> tuple[int, Spread, float]:
        """Which estimate of M gives the widest interval, that spread, and the least sure chance of exceeding zero."""
        spreads = self._spreads(gradient[None])
        widest = int(np.argmax([one.covariance.item() * one.critical**2 for one in spreads]))
        chances = (stdtr(one.freedom, value / math.sqrt(max(one.covariance.item(), 1e-300))) for one in spreads)
        return widest, spreads[widest], float(min(chances, key=lambda chance: abs(chance - 0.5)))

    def __getitem__(self, quantity: Quantity) -> Figures:
        if quantity.row is None and len(quantity.sides) == 2:
            return self._contrast_of_rates(quantity)
        value, gradient = self.linearised(quantity)
        _, spread, above = self._test(value, gradient)
        figures = wald(quantity.kind, value, math.sqrt(max(spread.covariance.item(), 0)), spread.critical)
        return figures if quantity.kind.traits.no_effect is None else figures.model_copy(update={"p_greater": above})

    def _contrast_of_rates(self, quantity: Quantity) -> Figures:
        """Its range over the ellipse on which the two rates' log odds are as far out as a limit may be.

        The ellipse touches the line of equal rates just when their difference in log odds has p = 0.05. So the
        difference, the ratio and the test always agree, and no limit is one that two rates could not give.
        """
        sides = (replace(quantity, kind=Kind.ADJUSTED_RATE, sides=(side,)) for side in quantity.sides)
        log_odds, gradients = map(np.array, zip(*map(self.linearised, sides), strict=True))
        widest, spread, above = self._test(log_odds[0] - log_odds[1], gradients[0] - gradients[1])
        covariance = self._covariance(gradients, self._posteriors[widest].M)
        ellipse = log_odds[:, None] + spread.critical * _root_along_difference(covariance) @ [
            np.cos(_ANGLES),
            np.sin(_ANGLES),
        ]
        of_pair = replace(quantity, sides=(0, 1))
        around = of_pair.from_rates(expit(ellipse.clip(logit(1e-300))))
        value, gradient = self.linearised(quantity)
        sd = math.sqrt(max(float(self._covariance(gradient, self._posteriors[widest].M)), 0))
        limits = natural(quantity.kind, np.array([around.min(), around.max()])).tolist()
        figures = wald(quantity.kind, value, sd, spread.critical)
        return figures.model_copy(update={"lower": limits[0], "upper": limits[1], "p_greater": above})

    def jointly(self, quantities: list[Quantity]) -> Joint:
        """The model's covariance times the mean design effect (Rao and Scott 1984), as few clusters give no shape."""
        mean, gradients = map(np.array, zip(*map(self.linearised, quantities), strict=True))
        spreads = self._spreads(gradients)
        by_the_model = spreads[0].covariance
        effects = [np.trace(np.linalg.lstsq(by_the_model, one.covariance)[0]) / len(mean) for one in spreads]
        effect, spread = max(zip(effects, spreads, strict=True), key=lambda pair: pair[0] * pair[1].critical ** 2)
        return Joint(mean, effect * by_the_model, spread.freedom)

    def of_another(self, model: Model) -> "JackknifeFit":
        return self.of(model, self.focus, self.inflation)

    def refit(self, model: Model, quantities: list[Quantity], rng: np.random.Generator) -> list[Figures]:
        fit = self.of_another(model)
        return [fit[quantity] for quantity in quantities]

    def with_prior_scaled(
        self, focus: str, factor: float, quantities: list[Quantity], rng: np.random.Generator, thorough: bool = False
    ) -> list[Figures]:
        assert focus == self.focus
        fit = replace(self, prior_sd=np.minimum(factor * self.prior_sd, _NEARLY * self.expansion.wide_sd))
        return [fit[quantity] for quantity in quantities]

    def predicted_events(self, groupings: list[Grouping], rng: np.random.Generator) -> list[Prediction]:
        """By a normal approximation. Its variance is the model's, or that seen between clusters if that is more."""
        model, predictions = self.model, list[Prediction]()
        residuals, weights = model.data.residuals_and_weights(model.data.X @ self.centre)
        for count, group in groupings:
            variances = [np.bincount(group, weights, count)]
            for cluster in model.clusterings:
                cells, cell = np.unique(cluster * count + group, return_inverse=True)
                variances.append(np.bincount(cells % count, np.bincount(cell, residuals) ** 2, count))
            gradients = group_totals(model.data.X, weights, group, count)
            reach = Z_95 * np.sqrt(
                np.max(variances, axis=0) + np.diag(self._covariance(gradients, self._posteriors[0].M))
            )
            expected, cases = (np.bincount(group, x, count) for x in (model.data.events - residuals, model.data.trials))
            lower, upper = (np.clip(np.round(expected + side * reach), 0, cases).astype(int) for side in (-1, 1))
            predictions += map(Prediction, expected.tolist(), [0.0] * count, lower.tolist(), upper.tolist())
        return predictions

    def without_each(self, cluster: Array, quantity: Quantity) -> tuple[Array, Array]:
        """A quantity's working value without each cluster, by one Newton step, and the half-width of its interval."""
        at, (value, gradient) = self.expansion, self.linearised(quantity)
        contrast = gradient @ at.follow
        moves, information = at.steps(cluster) @ contrast, at.information_by(cluster, contrast)
        kept, kept_squares = information.sum() - information, information @ information - information**2
        growth = information.sum() / np.maximum(kept, 1e-12 * information.sum())
        reach = Z_95 * np.sqrt(growth * max(self._covariance(gradient, one.M) for one in self._posteriors[:2]))
        if self.model.cluster_role is not ClusterRole.CONTROL:
            critical = stdtrit(degrees_of_freedom(kept, kept_squares), 1 - TAIL)
            reach = np.maximum(reach, critical * growth * np.sqrt(np.maximum(moves @ moves - moves**2, 0)))
        return value + moves, reach

    def simulated(self, quantities: list[Quantity], per_chain: int, rng: np.random.Generator) -> Array:
        """Draws of the coefficients (column, chain, draw), spread as widely as the least certain of these needs."""
        tests = [self._test(*self.linearised(quantity))[:2] for quantity in quantities]
        widest, spread = min(tests, key=lambda test: test[1].freedom)
        variances, axes = np.linalg.eigh(self._posteriors[widest].M)
        at, count = self.expansion, CHAINS * per_chain
        of_focus = axes * np.sqrt(variances.clip(0)) @ rng.standard_normal((len(axes), count))
        if math.isfinite(spread.freedom):
            of_focus /= np.sqrt(rng.chisquare(spread.freedom, count) / spread.freedom)
        of_controls = at.controls_root @ rng.standard_normal((at.controls_root.shape[1], count))
        return (self.centre[:, None] + at.follow @ of_focus + of_controls).reshape(-1, CHAINS, per_chain)


def _root_along_difference(covariance: Array) -> Array:
    """A root of a 2 by 2 covariance whose first column alone moves the difference of the two."""
    with_difference = covariance[:, 0] - covariance[:, 1]
    along = with_difference / math.sqrt(max(with_difference[0] - with_difference[1], 1e-300))
    together = math.sqrt(max(covariance[0, 0] - along[0] ** 2, 0))
    return np.column_stack([along, [together, together]])
