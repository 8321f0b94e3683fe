"""The exhibits that go beyond Weiss et al. (1999), on the same simulated cases."""

from analysis.papers.schema import LosAngeles
from analysis.report.exhibits.collection import Exhibits
from analysis.report.exhibits.numbers import (
    chance,
    count,
    estimate,
    exactly,
    fixed,
    interval,
    observed,
    odds_range,
    share,
    stacked,
)
from analysis.report.exhibits.papers.weiss import RACES, variable_settings
from analysis.report.exhibits.view import AnalysisView
from analysis.report.exhibits.wording import Words, phrases
from analysis.results.schema.estimates import Contrast
from analysis.results.schema.kinds import Kind, Method

Analyses = dict[str, AnalysisView]


def add(exhibits: Exhibits, analyses: Analyses, side: LosAngeles) -> None:
    words = exhibits.words("papers/beyond", side=side)
    _other_models(exhibits, words, analyses, side)
    _equation_two(exhibits, words, side)
    _stated_figures(exhibits, words["stated_figures"], analyses, side)
    _simulation(exhibits, words, side)


def _other_models(exhibits: Exhibits, words: Words, analyses: Analyses, side: LosAngeles) -> None:
    table, combined = exhibits.table("combined", words["combined"]), analyses["combined"]
    for one in combined.one_way(Kind.ODDS_RATIO):
        found = {name: a.records.get(Kind.ODDS_RATIO, one, Method.SAMPLED) for name, a in analyses.items()}
        label = combined.comparison(one) if combined.variables[one.term].type == "category" else one.term
        table.row(
            label, stacked(found["people"] or found["crime"] or found["race"]), stacked(one), stacked(found["tighter"])
        )

    table = exhibits.table("ndrunk", words["ndrunk"])
    for a in (analyses["people"], analyses["flat_ndrunk"]):
        one = a.records[Kind.COEFFICIENT, Contrast(term="NDRUNK")]
        prior_sd = next(term.prior_sd for term in a.details.terms if term.term == one.term)
        table.row(exactly(prior_sd), estimate(one), estimate(one, "sd"), interval(one), chance(one))

    race = analyses["race"]
    columns = [words["baselines"]("column", race=level) for level in race.levels("VICRACE")]
    table = exhibits.table("baselines", words["baselines"], columns)
    for row in side.baselines:
        table.row(phrases().versus(race, row), *map(odds_range, (row.every_level, *row.baseline.values())))


def _equation_two(exhibits: Exhibits, words: Words, side: LosAngeles) -> None:
    separated = side.separation
    exhibits.value("separated-rest", phrases().of(separated.events[0], separated.cases[0]))
    exhibits.value("separated-group", phrases().of(separated.events[1], separated.cases[1]))
    table = exhibits.table("separation", words["separation"])
    ways = separated.diverged, separated.at_mode, separated.exact
    for label, one in zip(words["separation"].each("rows"), ways, strict=True):
        table.row(label, estimate(one), estimate(one, "sd"), interval(one))

    exhibits.value("columns", side.rank.columns)
    exhibits.value("rank", side.rank.rank)
    exhibits.value("maximiser-distance", fixed(side.rank.distance, 0))
    exhibits.value("maximiser-change", words("maximiser_change"))

    table = exhibits.table("norm", words["norm"])
    for label, lengths in zip(words["norm"].each("rows"), (side.norm.plain, side.norm.scaled), strict=True):
        table.row(label, *(fixed(length, 3) for length in lengths))


def _stated_figures(exhibits: Exhibits, words: Words, analyses: Analyses, side: LosAngeles) -> None:
    people, crime, race = (analyses[name] for name in ("people", "crime", "race"))
    story, victims = people.variables["LATSTORY"], people.variables["VICTOTMO"]
    largest = race.records[Kind.PROBABILITY, Contrast(term=RACES, at={"VICRACE": "Other", "DEFRACE": "Black"})]
    ours = {
        "defendants": count(people.details.flow[0].rows),
        **{a.name: count(a.cases) for a in (people, crime, race)},
        "charged": observed(people.events, people.cases),
        "LATSTORY mean": fixed(story.mean),
        "LATSTORY SD": fixed(story.sd),
        "VICTOTMO mean": fixed(victims.mean, 3),
        "VICTOTMO SD": fixed(victims.sd),
        "VICTOTMO maximum": count(side.most_further_victims),
        "RAPE": estimate(crime.records[Kind.COEFFICIENT, Contrast(term="RAPE")]),
        "after RAPE": fixed(side.moved["RAPE"], 1),
        "after DWEAPON": fixed(side.moved["DWEAPON"]),
        "largest cell": estimate(largest, scale=1),
    }
    table, stated = exhibits.table("stated-figures", words), side.paper["figures"]
    for name, figure in ours.items():
        value = stated[name]["value"]
        theirs = count(value) if isinstance(value, int) else exactly(value) if isinstance(value, float) else value
        table.row(words["rows"](name, before=stated["before"]["value"]), stated[name]["section"], theirs, figure)


def _simulation(exhibits: Exhibits, words: Words, side: LosAngeles) -> None:
    table = exhibits.table("claims", words["claims"])
    for claim in side.claims:
        table.row(claim.says, claim.section, words["claims"]("yes" if claim.shown else "no"))

    table = exhibits.table("settings", words["settings"])
    for name, one in variable_settings(side).items():
        effects = one["effect"] if isinstance(one["effect"], list) else [one["effect"]]
        shares, truths = (", ".join(exactly(value).text for value in values) for values in (one["shares"], effects))
        table.row(name.replace(":", " × "), shares, one["basis"][0], truths, one["basis"][1])

    exhibits.value("data-sets", side.recovery[0].data_sets)
    table = exhibits.table("recovery", words["recovery"])
    for row in side.recovery:
        table.group(words["recovery"]("group", row=row, rate=fixed(100 * row.rate, 1)))
        for label, method in zip(words["recovery"].each("rows"), (row.skeptical, row.mle), strict=True):
            table.row(
                label,
                share(method.exists.mean, decimals=0, observed=True),
                share(method.coverage.mean, decimals=0, observed=True).over(
                    f"± {fixed(100 * method.coverage.spread, 1)}", "standard error"
                ),
                fixed(method.error.mean).over(f"± {fixed(method.error.spread, 3)}", "standard error"),
            )
