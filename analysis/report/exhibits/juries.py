"""The exhibits of a jury study."""

from collections.abc import Sequence

from analysis.report.exhibits.collection import Exhibits, Style
from analysis.report.exhibits.first_page import add_objections
from analysis.report.exhibits.numbers import count, estimate, interval, stacked
from analysis.report.exhibits.wording import Words
from analysis.report.figures.model import Contours, Curves, Panel
from analysis.results.lookup import Records
from analysis.results.schema.document import JuryResults
from analysis.results.schema.estimates import Contrast, Estimate
from analysis.results.schema.juries import JuryDetails
from analysis.results.schema.kinds import Kind, Method


def add(exhibits: Exhibits, study: JuryResults) -> None:
    details, records = study.details["juries"], Records(study, "juries")
    words = exhibits.words("juries", j=details, counts=study.analyses["juries"])
    _findings(exhibits, words, details, records)
    _first_page(exhibits, words["first_page"], details, records)
    _tables(exhibits, words, details, records)
    _sensitivity(exhibits, words, details)
    _figures(exhibits, words, details, records)
    exhibits.paragraph("accuracy", words["accuracy"])


def draw_marginals(panel: Panel, groups: Sequence[str], marginals: Sequence[Sequence[float]]) -> None:
    for group, mass in zip(groups, marginals, strict=True):
        panel.curve(group, [index / (len(mass) - 1) for index in range(len(mass))], mass)


def _findings(exhibits: Exhibits, words: Words, details: JuryDetails, records: Records) -> None:
    found = details.conclusions
    compared = [
        (one, records[Kind.MORE_LIKELY, Contrast(term=one.higher, versus={"group": one.lower})])
        for one in found.comparisons
    ]
    votes = records.select(Kind.VOTE_PROBABILITY)
    exhibits.paragraph("findings", words["votes_finding"].given(votes=votes, compared=compared), finding=True)
    most, least = _extremes(details, records)
    random = records.get(Kind.RANDOM_JURY, Contrast(term="jury"))
    exhibits.paragraph("findings", words["make_up_finding"].given(most=most, least=least, random=random), finding=True)


def _first_page(exhibits: Exhibits, words: Words, details: JuryDetails, records: Records) -> None:
    pair = details.conclusions.leading
    about = Contrast(term=pair.higher, versus={"group": pair.lower})
    others = [one for prior in details.sensitivity for one in prior.estimates if one.identity == about.identity]
    others.sort(key=lambda one: one.estimate or 0)
    words = words.given(
        pair=pair,
        chance=records[Kind.MORE_LIKELY, about],
        others=others,
        votes=[records[Kind.VOTE_PROBABILITY, Contrast(term=group)] for group in (pair.higher, pair.lower)],
        extremes=_extremes(details, records),
    )
    exhibits.paragraph("headline", words["headline"], finding=True, style=Style.HEADLINE)
    for name in ("lead", "counted", "limits"):
        exhibits.paragraph(name, words[name])
    add_objections(exhibits, words["objections"])


def _extremes(details: JuryDetails, records: Records) -> list[Estimate]:
    found = details.conclusions
    return [records[Kind.CONVICTION, Contrast(term="jury", at=at)] for at in (found.likeliest, found.least_likely)]


def _tables(exhibits: Exhibits, words: Words, details: JuryDetails, records: Records) -> None:
    table = exhibits.table("trials", words["trials"], [*details.groups, words["trials"]("verdict")])
    for number, trial in enumerate(details.trials, 1):
        table.row(number, *map(count, trial.members), words["trials"]("yes" if trial.convicted else "no"))

    table = exhibits.table("votes", words["votes"])
    for one, prior in zip(records.select(Kind.VOTE_PROBABILITY), details.prior, strict=True):
        on_grid = records[one.quantity, one, Method.GRID]
        exact = estimate(one), estimate(one, "sd"), interval(one)
        table.row(one.term, words("beta", prior=prior), *exact, estimate(on_grid), interval(on_grid))

    table = exhibits.table("more-likely", words["more_likely"])
    for one in records.select(Kind.MORE_LIKELY):
        table.row(one.term, one.versus["group"], estimate(one), estimate(records[one.quantity, one, Method.GRID]))

    table = exhibits.table("conviction", words["conviction"])
    held = {tuple(one.members): one for one in details.conclusions.make_ups}
    for one in records.select(Kind.CONVICTION) + records.select(Kind.RANDOM_JURY):
        on_grid, seen = records[one.quantity, one, Method.GRID], held.get(tuple(map(int, one.at.values())))
        counts = (seen.trials, seen.convictions) if seen else (0 if one.at else None, None)
        figures = estimate(one), interval(one), estimate(on_grid), interval(on_grid)
        table.row(words["conviction"]("label", r=one), *map(count, counts), *figures)


def _sensitivity(exhibits: Exhibits, words: Words, details: JuryDetails) -> None:
    priors = [words("beta", prior=other.prior) for other in details.sensitivity]
    table, position = exhibits.table("sensitivity", words["sensitivity"], priors), details.groups.index
    for row in zip(*(other.estimates for other in details.sensitivity), strict=True):
        if not row[0].versus or position(row[0].term) < position(row[0].versus["group"]):
            cells = map(estimate, row) if row[0].versus else map(stacked, row)
            table.row(words["sensitivity"](row[0].quantity, r=row[0]), *cells)


def _figures(exhibits: Exhibits, words: Words, details: JuryDetails, records: Records) -> None:
    figure = exhibits.figure(Curves, "stages", words["stages"], density=True)
    for stage in details.stages:
        last = details.trials[stage.trials - 1] if len(details.stages) == len(details.trials) else None
        draw_marginals(figure.panel(words["stages"]("panel", stage=stage, last=last)), details.groups, stage.marginals)

    exhibits.figure(Contours, "joint", words["joint"], mass=details.joint)

    first, *others = details.groups
    figure = exhibits.figure(Curves, "conviction", words["conviction_curve"].given(several=len(others) > 1))
    for group in others:
        line = [
            one for one in records.select(Kind.CONVICTION) if int(one.at[group]) + int(one.at[first]) == details.size
        ]
        figure.panel(group if len(others) > 1 else "").band("", [int(one.at[group]) for one in line], line)
