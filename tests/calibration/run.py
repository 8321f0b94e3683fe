"""`make calibrate`: how often a finding is false, how often a real one is found, and how often intervals cover."""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from statistics import mean

from calibration.kinds import KINDS
from calibration.questions import EVERY_QUESTION, QUESTIONS, ask
from calibration.trial import EVERY_KIND, trial

MOST_FALSE, MOST_FALSE_IN_A_KIND, MOST_CLEAR, LEAST_POWER, LEAST_COVERAGE = 0.05, 0.10, 0.015, 0.80, 0.90


@dataclass(frozen=True)
class Rates:
    false: float
    clear: float
    power: float | None
    coverage: float | None
    gap_coverage: float | None = None
    bound_coverage: float | None = None

    def __str__(self):
        return " | ".join("" if rate is None else f"{100 * rate:.1f}" for rate in vars(self).values())


def share(answers):
    """Of those that apply."""
    return mean(known) if (known := [one for one in answers if one is not None]) else None


def measure(name, numbers, apply=map):
    kind = EVERY_KIND[name]
    null = list(apply(partial(trial, name, 0.0), numbers))
    # With half the effect, about half the pages give a bound, and it is there that a bound can be false.
    half, real = (
        list(apply(partial(trial, name, part * kind.effect), numbers)) if kind.effect else [] for part in (0.5, 1)
    )
    return Rates(
        false=mean(one.stated_anything for one in null),
        clear=mean("clear" in one.verdicts for one in null),
        power=mean(one.found_the_effect for one in real) if real else None,
        coverage=share(one.odds_covered for one in null + real),
        gap_coverage=share(one.gap_covered for one in null + half + real),
        bound_coverage=share(one.bound_holds for one in null + half + real),
    )


def failures(found):
    for name, rates in found.items():
        if rates.false > MOST_FALSE_IN_A_KIND:
            yield f"{name}: too many false findings"
        if rates.power is not None and rates.power < LEAST_POWER:
            yield f"{name}: too little power"
        if any(
            one < LEAST_COVERAGE
            for one in (rates.coverage, rates.gap_coverage, rates.bound_coverage)
            if one is not None
        ):
            yield f"{name}: intervals cover too seldom"
    if len(found) == len(KINDS) and (averaged(found).false > MOST_FALSE or averaged(found).clear > MOST_CLEAR):
        yield "overall: too many false findings"


def tabulate(names, runs, pool):
    print(
        "| Kind | What is wrong | False findings | Clear ones | Power | Odds ratio | Gap | Bound |\n" + "|---" * 8 + "|"
    )
    found = {}
    for name in names:
        found[name] = measure(name, range(runs), pool.map)
        print(f"| `{name}` | {EVERY_KIND[name].make.__doc__} | {found[name]} |", flush=True)
    return found


def tabulate_questions(names, runs, pool):
    """Yields what falls short."""
    print("| Kind | The cases | False findings | False flags | Power | Coverage |\n|---|---|---|---|---|---|")
    for name in names:
        null, real = (list(pool.map(partial(ask, name, effect), range(runs))) for effect in (False, True))
        false = mean(any(verdict != "inconclusive" for verdict in one[0]) for one in null)
        flags = None if null[0][3] is None else max(mean(one[3] for one in sort) for sort in (null, real))
        coverage = None if null[0][2] is None else mean(one[2] for one in null + real)
        rates = Rates(false, flags, mean(one[1] for one in real), coverage)
        print(f"| `{name}` | {EVERY_QUESTION[name][2]} | {str(rates).removesuffix(' |  | ')} |", flush=True)
        if name in QUESTIONS:
            yield from failures({name: rates})
            yield from [f"{name}: too many false flags"] * ((flags or 0) > MOST_FALSE)
    print()


def averaged(found):
    columns = zip(*(vars(rates).values() for rates in found.values()), strict=True)
    return Rates(*map(share, columns))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=[*EVERY_KIND, *EVERY_QUESTION])
    parser.add_argument("--runs", type=int, default=200, help="data sets of each kind, with no effect and with one")
    given, found = parser.parse_args(), {}
    if unknown := [name for name in given.kinds if name not in EVERY_KIND | EVERY_QUESTION]:
        parser.error(f"no kind is named {unknown[0]}. The kinds are {', '.join(EVERY_KIND | EVERY_QUESTION)}")
    with ProcessPoolExecutor() as pool:
        if mended := [name for name in given.kinds if name in KINDS]:
            found = tabulate(mended, given.runs, pool)
            print(f"| **Overall** | | {averaged(found)} |\n")
        questions = [name for name in given.kinds if name in EVERY_QUESTION]
        shortfalls = list(tabulate_questions(questions, given.runs, pool)) if questions else []
        if unmended := [name for name in given.kinds if name in EVERY_KIND.keys() - KINDS]:
            tabulate(unmended, given.runs, pool)
    sys.exit("\n".join([*failures(found), *shortfalls]) or 0)


if __name__ == "__main__":
    main()
