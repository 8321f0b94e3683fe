"""A model's posterior as a normal distribution at its mode. It guides searches, and pools imputations."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy import sparse

from analysis.fits.quantities import Quantity
from analysis.fits.rates import Rates
from analysis.inference.likelihood import NEWTON_STEPS, Array, Matrix, find_mode, solve_positive
from analysis.model.model import Model


@dataclass(frozen=True)
class Normal:
    model: Model
    mode: Array  # the coefficients, then any cluster effects
    precision: Matrix  # of the prior
    curvature: Matrix
    _rates: dict[tuple[str, bool], tuple[Array, Array]] = field(default_factory=dict, init=False)

    @classmethod
    def of(
        cls,
        model: Model,
        cluster_sds: Array,
        start: Array,
        events: Array | None = None,
        tolerance: float = 0.01,
        steps: int = NEWTON_STEPS,
    ) -> "Normal":
        """Any clusters' SDs are held. `start` may give the coefficients alone, and `events` replace the model's."""
        sd = model.design.prior_sd
        if model.clusters:
            sd = np.concatenate([sd, model.clusters.effect_sd(cluster_sds)])
        precision = sparse.diags_array(sd**-2) if model.clusters else np.diag(sd**-2)
        data = model.joint_data if events is None else replace(model.joint_data, events=events)
        mode = find_mode(data, precision, np.pad(start, (0, len(sd) - len(start))), tolerance, steps)
        return cls(model, mode.beta, precision, mode.information + precision)

    def linearised(self, quantity: Quantity) -> tuple[float, Array]:
        """A quantity's working value at the mode, and its gradient."""
        if quantity.row is not None:
            gradient = np.pad(quantity.row, (0, len(self.mode) - len(quantity.row)))
            return float(gradient @ self.mode), gradient
        if (key := (quantity.term, quantity.typical)) not in self._rates:
            self._rates[key] = Rates.of(self.model, *key).linearised(lambda X: X @ self.mode)
        rates, jacobian = self._rates[key]
        return float(quantity.from_rates(rates)), quantity.gradient(rates, jacobian)

    def times_covariance(self, vectors: Array) -> Array:
        return solve_positive(self.curvature, vectors)
