"""`make calibrate`: how often a finding is false, how often a real one is found, and how often intervals cover."""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from statistics import mean

from calibration.kinds import KINDS
from calibration.trial import trial

MOST_FALSE, MOST_FALSE_IN_A_KIND, MOST_CLEAR, LEAST_POWER, LEAST_COVERAGE = 0.05, 0.10, 0.015, 0.80, 0.90


@dataclass(frozen=True)
class Rates:
    false: float
    clear: float
    power: float | None
    coverage: float | None

    def __str__(self):
        return " | ".join("" if rate is None else f"{100 * rate:.1f}" for rate in vars(self).values())


def measure(name, numbers, apply=map):
    kind = KINDS[name]
    null = list(apply(partial(trial, name, 0.0), numbers))
    real = list(apply(partial(trial, name, kind.effect), numbers)) if kind.effect else []
    return Rates(
        false=mean(one.stated_anything for one in null),
        clear=mean("clear" in one.verdicts for one in null),
        power=mean(one.found_the_effect for one in real) if real else None,
        coverage=mean(one.covered for one in null + real) if kind.one_ratio else None,
    )


def failures(found, overall):
    for name, rates in found.items():
        if rates.false > MOST_FALSE_IN_A_KIND:
            yield f"{name}: too many false findings"
        if rates.power is not None and rates.power < LEAST_POWER:
            yield f"{name}: too little power"
        if rates.coverage is not None and rates.coverage < LEAST_COVERAGE:
            yield f"{name}: intervals cover too seldom"
    if len(found) == len(KINDS) and (overall.false > MOST_FALSE or overall.clear > MOST_CLEAR):
        yield "overall: too many false findings"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=list(KINDS))
    parser.add_argument("--runs", type=int, default=200, help="data sets of each kind, with no effect and with one")
    given, found = parser.parse_args(), {}
    print("| Kind | What is wrong | False findings | Of them clear | Power | Coverage |\n|---|---|---|---|---|---|")
    with ProcessPoolExecutor() as pool:
        for name in given.kinds:
            found[name] = measure(name, range(given.runs), pool.map)
            print(f"| `{name}` | {KINDS[name].make.__doc__} | {found[name]} |", flush=True)
    columns = zip(*(vars(rates).values() for rates in found.values()), strict=True)
    overall = Rates(*(mean(known) if (known := [r for r in rates if r is not None]) else None for rates in columns))
    print(f"| **Overall** | | {overall} |")
    sys.exit("\n".join(failures(found, overall)) or 0)


if __name__ == "__main__":
    main()
