"""The working models of double selection: one of the outcome, and some of the focus.

For new columns Z beside a fitted X, with residuals r, weights W and prior precisions P and P_Z,

    U = Zᵀr,    V = ZᵀWZ − ZᵀWX (XᵀWX + P)⁻¹ XᵀWZ,    score statistic = Uᵀ (V + P_Z)⁻¹ U.

Its degrees of freedom are the trace of V (V + P_Z)⁻¹: the directions of Z that the cases inform.

Adding Z with coefficients γ moves those of X by −(XᵀWX + P)⁻¹ XᵀWZ γ, and γ is about normal with mean (V + P_Z)⁻¹ U and
covariance (V + P_Z)⁻¹. The root mean square of the focus's part of that move, in its own SDs, is Z's `reach`.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import chdtrc

from analysis import policy
from analysis.inference.likelihood import Array, Binomial, covariance_root, find_mode, summed
from analysis.model import weighted
from analysis.model.design import Design, Term
from analysis.model.groups import GroupMean
from analysis.model.model import Model
from analysis.model.priors import loose_sd

# A focus with more levels than this is modelled through its commonest.
_MOST_LEVELS_MODELLED = 12
_MOST_CUTS = 2_000
_ROWS_AT_ONCE = 4_096


class Statistic(NamedTuple):
    chi_squared: float
    freedom: float
    reach: float = 0.0  # in the model of the outcome

    @property
    def log_p(self) -> float:
        p = chdtrc(self.freedom, max(self.chi_squared, 0))
        return math.log(p) if p > 1e-300 else -self.chi_squared / 2


@dataclass(frozen=True)
class WorkingModel:
    data: Binomial
    prior_sd: Array
    beta: Array
    root: Array  # of the coefficients' covariance
    residuals: Array
    weights: Array
    deviance: float  # with the prior's penalty

    @classmethod
    def fit(cls, data: Binomial, prior_sd: Array, start: Array | None = None) -> "WorkingModel":
        precision = np.diag(prior_sd**-2)
        start = None if start is None else np.pad(start, (0, len(prior_sd) - len(start)))
        mode = find_mode(data, precision, start, tolerance=1e-3)
        eta = data.X @ mode.beta
        deviance = ((mode.beta / prior_sd) ** 2).sum() - 2 * data.log_likelihood(eta)
        root = covariance_root(mode.information + precision)
        return cls(data, prior_sd, mode.beta, root, *data.residuals_and_weights(eta), float(deviance))

    def best_cut(self, values: Array, band: Array) -> tuple[float, float] | None:
        """The two neighbouring values between which a step has the largest score statistic."""
        member = sparse.csc_array((self.weights, band, np.arange(len(band) + 1)))
        below, score, information = (
            np.cumsum(np.bincount(band, part))[:-1] for part in (self.data.trials, self.residuals, self.weights)
        )
        explained = ((np.cumsum(member @ self.data.X, axis=0)[:-1] @ self.root) ** 2).sum(axis=1)
        statistic = score**2 / (np.maximum(information - explained, 0) + policy.ADDED_SD**-2)
        allowed = np.minimum(below, self.data.trials.sum() - below) >= policy.FEWEST_BESIDE_A_STEP
        if not allowed.any():
            return None
        last = np.argmax(np.where(allowed, statistic, -1))
        return float(values[band == last].max()), float(values[band == last + 1].min())


def reach_of(design: Design, focus: str, before: WorkingModel, after: WorkingModel) -> float:
    """That of the terms which the outcome's model has gained since it had this design, as a refit shows it."""
    own = np.flatnonzero(design.involving(focus))
    was, now = (one.root[own] @ one.root[own].T for one in (before, after))
    move = after.beta[own] - before.beta[own]
    return math.sqrt(move @ np.linalg.solve(was, move) + max(0, np.trace(np.linalg.solve(was, now)) - len(own)))


def best_cuts(working: list[WorkingModel], values: Array) -> list[tuple[float, float]]:
    band = weighted.bands(values, working[0].data.trials, _MOST_CUTS)
    return list(dict.fromkeys(filter(None, (one.best_cut(values, band) for one in working))))


def focus_indicators(model: Model, focus: str) -> list[Array]:
    """Yes/no views of the focus: each level against the rest, or a number above its first and second tercile."""
    values, levels = model.values[focus], model.design.predictors[focus].levels
    if not levels:
        band = weighted.bands(values, model.trials, 3)
        return [band > cut for cut in range(band.max())]
    commonest = np.argsort(-np.bincount(values, model.trials), kind="stable")
    return [values == level for level in commonest[: 1 if len(levels) == 2 else _MOST_LEVELS_MODELLED]]


def controls_of(design: Design, focus: str) -> Design:
    """For a model of the focus. Its own cluster mean would give it away, and the others' do not confound it."""
    design = design.without([focus])
    return replace(
        design, terms=tuple(term for term in design.terms if not any(isinstance(f, GroupMean) for f in term.factors))
    )


def fit_working_models(model: Model, focus: str, before: list[WorkingModel] | None = None) -> list[WorkingModel]:
    """The outcome's model first. `before` are the same models with fewer terms, to start from."""
    controls = controls_of(model.design, focus)
    X, sd = controls.matrix(model.values, len(model.trials)), loose_sd(controls)
    problems = [(model.data, loose_sd(model.design))]
    problems += [(Binomial(X, model.weights * yes, model.weights), sd) for yes in focus_indicators(model, focus)]
    return [WorkingModel.fit(*problem, before[i].beta if before else None) for i, problem in enumerate(problems)]


def score_tests(
    model: Model, focus: str, working: list[WorkingModel], offers: list[tuple[Term, ...]]
) -> list[list[Statistic]]:
    """For each group of terms on offer, its statistic in each working model. The outcome's comes first."""
    offered = Design({}, tuple(dict.fromkeys(term for terms in offers for term in terms)))
    positions, prior_sd = np.arange(offered.width), offered.prior_sd
    columns = [np.concatenate([positions[offered.layout[term]] for term in terms]) for terms in offers]
    wide = [index for index, own in enumerate(columns) if len(own) > 1]

    def of_rows(rows: slice) -> tuple[Array, ...]:
        Z = offered.block(model.values, rows, len(model.trials[rows]))
        weights = np.array([one.weights[rows] for one in working])
        scores = np.array([one.residuals[rows] for one in working]) @ Z
        crossed = [Z.T @ (one.data.X[rows] * one.weights[rows, None]) for one in working]
        grams = [(own * weights[:, None]) @ own.T for index in wide for own in [Z.T[columns[index]]]]
        return scores, weights @ np.square(Z, out=Z), *crossed, *grams

    scores, squares, *others = summed(of_rows, len(model.trials), 2**16 // _ROWS_AT_ONCE)
    crossed, grams = others[: len(working)], dict(zip(wide, others[len(working) :], strict=True))
    explained = [total @ one.root for total, one in zip(crossed, working, strict=True)]

    # Orthonormal axes of the focus's coefficients, among the whitened ones.
    focus_axes = np.linalg.qr(working[0].root[: model.design.width][model.design.involving(focus)].T)[0]

    def statistic(index: int, which: int) -> Statistic:
        own, sd = columns[index], prior_sd[columns[index]]
        gram = grams[index][which] if index in grams else squares[which, own][None]
        # In units of the prior SDs, P_Z is the identity.
        information, axes = np.linalg.eigh((gram - explained[which][own] @ explained[which][own].T) * sd * sd[:, None])
        information = np.maximum(information, 0)
        score, variance = scores[which, own] * sd @ axes, 1 / (information + 1)
        found = Statistic(float(score**2 @ variance), max(1.0, float(information @ variance)))
        if which:
            return found
        moves = axes.T * sd @ explained[0][own] @ focus_axes
        return found._replace(reach=math.sqrt(((score * variance @ moves) ** 2).sum() + (variance @ moves**2).sum()))

    return [[statistic(index, which) for which in range(len(working))] for index in range(len(offers))]
