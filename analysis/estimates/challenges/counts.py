"""Answers from the raw counts: ‘show me the classical test’ and ‘you dropped the unknowns’."""

import math

import numpy as np

from analysis.estimates.summaries import Z_95, Record, Summary

Group = tuple[int, int]  # events, cases

_SHARES_SHOWN = (0.0, 0.1, 0.25, 0.5, 0.75, 1.0)


def _ratio(first: float, second: float) -> float | None:
    return first / second if second else None


def raw_comparison(first: Group, second: Group) -> Record:
    return {
        "events": [first[0], second[0]],
        "cases": [first[1], second[1]],
        "risk_ratio": _ratio(first[0] / first[1], second[0] / second[1]),
        "fisher_p": fisher_exact(first, second),
    }


def fisher_exact(first: Group, second: Group) -> float:
    """The two-sided p-value: the chance, given the margins, of a table no likelier than this one.

    The hypergeometric mass is built from ratios of neighbours, over the 40 SDs each way that hold all of it,
    so that counts in the billions neither overflow nor take long.
    """
    drawn, events, total = first[1], first[0] + second[0], first[1] + second[1]
    mean = drawn * events / total
    reach = 40 * math.sqrt(mean * (1 - events / total) * (1 - drawn / total)) + 400
    low, high = max(0, events - second[1], int(mean - reach)), min(drawn, events, int(mean + reach))
    if not low <= first[0] <= high:
        return 0.0
    k = np.arange(low, high, dtype=float)
    steps = np.log((events - k) * (drawn - k) / ((k + 1) * (second[1] - events + k + 1)))
    log_mass = np.concatenate([[0], np.cumsum(steps)])
    mass = np.exp(log_mass - log_mass.max())
    return min(1.0, float(mass[log_mass <= log_mass[first[0] - low] + 1e-7].sum() / mass.sum()))


def _filled(first: Group, second: Group, unknown: tuple[int, int], share: float) -> tuple[float, ...]:
    """With a share of the unknown cases placed to lower the first group's rate against the second's."""
    events, non_events = (share * count for count in unknown)
    return first[0], first[1] + non_events, second[0] + events, second[1] + events


def _score(a: float, m: float, b: float, n: float) -> float:
    """The z statistic of the score test that a of m and b of n share one rate."""
    pooled = (a + b) / (m + n)
    return (a / m - b / n) / math.sqrt(pooled * (1 - pooled) * (1 / m + 1 / n)) if 0 < pooled < 1 else 0.0


def missing_bounds(first: Group, second: Group, unknown: tuple[int, int]) -> Summary:
    """The raw risk ratio, and its least and greatest value over every way to place the unknown cases."""
    a, m, b, n = _filled(first, second, unknown, 1)
    d, p, c, o = _filled(second, first, unknown, 1)
    values = _ratio(first[0] / first[1], second[0] / second[1]), _ratio(a / m, b / n), _ratio(c / o, d / p)
    note = "A ratio to a rate of zero has no finite value." if None in values else None
    return Summary(values[0], lower=values[1], upper=values[2], note=note)


def adverse_assignment(first: Group, second: Group, unknown: tuple[int, int]) -> Record:
    """The least share of the unknown cases that, placed against the raw gap, leaves it within chance."""
    reverse = first[0] / first[1] < second[0] / second[1]
    higher, lower = (second, first) if reverse else (first, second)

    def holds(share: float) -> bool:
        return _score(*_filled(higher, lower, unknown, share)) > Z_95

    tipping: float | None = None
    if not holds(1):
        low, tipping = 0.0, float(holds(0))
        for _ in range(50):
            middle = (low + tipping) / 2
            low, tipping = (middle, tipping) if holds(middle) else (low, middle)
    steps = []
    for share in _SHARES_SHOWN:
        a, m, b, n = _filled(higher, lower, unknown, share)
        rates = [b / n, a / m] if reverse else [a / m, b / n]
        steps.append({"share": share, "rates": rates, "risk_ratio": _ratio(*rates), "holds": holds(share)})
    return {"cases": sum(unknown), "events": unknown[0], "tipping_share": tipping, "steps": steps}
