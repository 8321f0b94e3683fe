"""Downey's (2020) printed figures beside ours, and the notebook's side calculations."""

import math

from analysis.papers.schema import Averaged, Flowers
from analysis.report.exhibits.collection import Exhibits
from analysis.report.exhibits.juries import draw_marginals
from analysis.report.exhibits.numbers import count, fixed, ratio
from analysis.report.exhibits.wording import Words
from analysis.report.figures.model import Curves
from analysis.report.tables.model import Cell
from analysis.results.lookup import Records
from analysis.results.schema.document import JuryResults
from analysis.results.schema.estimates import Contrast, Estimate
from analysis.results.schema.kinds import Kind, Method


def add(exhibits: Exhibits, study: JuryResults, side: Flowers) -> None:
    details, records, printed = study.details["juries"], Records(study, "juries"), side.printed
    typical = dict(zip(details.groups, printed["typical"]["members"], strict=True))
    words = exhibits.words("papers/downey", side=side, typical=typical, counts=study.analyses["juries"])
    values = {
        "draws": count(printed["draws"]),
        "runs": side.without_replacement.runs,
        "cells": count(details.grid**2),
        "heavy-cells": count(side.cells_holding_nine_tenths),
        "ties": fixed(side.ties, 4),
        "same-record": ratio(side.same_record["exact"], digits=2),
        "printed-same-record": ratio(printed["four_in_six"]["chance"], digits=2),
    }
    census = study.provenance.settings["juries"]["population"]
    shares = {f"share-{group}": census[group] / 100 for group in details.groups}
    shares |= {
        "printed-all-white": printed["conviction"][0],
        "printed-typical": printed["conviction"][typical["black"]],
    }
    for name, value in (values | {name: f"{fixed(100 * part, 1)}%" for name, part in shares.items()}).items():
        exhibits.value(name, value)

    _printed(exhibits, words["printed"], records, side, Contrast(term="jury", at=typical))

    route, section = side.binomial_route, words["binomial_route"]
    table = exhibits.table("binomial-route", section)
    for index, direct in enumerate(records.select(Kind.VOTE_PROBABILITY, method=Method.GRID)):
        means = fixed(route.after_convictions[index], 6), fixed(route.after_all[index], 10), fixed(direct.estimate, 10)
        table.row(direct.term, count(route.votes[index]), *means)
    figure = exhibits.figure(Curves, "binomial-route", words["binomial_curves"], density=True)
    for title, marginals in zip(words["binomial_curves"].each("panels"), route.marginals, strict=True):
        draw_marginals(figure.panel(title), details.groups, marginals)

    table = exhibits.table("four-in-six", words["four_in_six"])
    chances = printed["four_in_six"]["chance"], side.same_record["grid"], side.same_record["exact"]
    for label, chance in zip(words["four_in_six"].each("rows"), chances, strict=True):
        table.row(label, fixed(chance, 4))


def _over_runs(figure: Averaged, runs: int) -> Cell:
    spread = ratio(figure.spread, digits=1) if figure.spread > 1e-6 else 0
    return fixed(figure.mean, 4, error=figure.spread / math.sqrt(runs)).over(f"± {spread}", "SD of one run")


def _printed(exhibits: Exhibits, words: Words, records: Records, side: Flowers, typical: Contrast) -> None:
    table, printed, redone = (
        exhibits.table("printed", words),
        side.printed,
        (side.without_replacement, side.with_replacement),
    )

    def row(label: str, theirs: float, ours: Estimate, sampled: list[Averaged], field: str = "estimate") -> None:
        cells = [_over_runs(figure, redone[0].runs) for figure in sampled] or [None, None]  # type: ignore[list-item]
        exact = (fixed(getattr(one, field), 4) for one in (records[ours.quantity, ours, Method.GRID], ours))
        table.row(label, fixed(theirs, 4), *cells, *exact)

    for one in records.select(Kind.VOTE_PROBABILITY):
        row(words("vote", r=one), printed["vote_probability"][one.term], one, [])
    row(
        words("higher"),
        printed["more_likely"],
        records.select(Kind.MORE_LIKELY)[0],
        [run.more_likely for run in redone],
    )
    table.group(words("convictions"))
    for index, one in enumerate(records.select(Kind.CONVICTION)):
        row(words("jury", r=one), printed["conviction"][index], one, [run.conviction[index] for run in redone])
    table.group(words("interval"))
    for index, field in enumerate(("lower", "upper")):
        limits = [run.limits[index] for run in redone]
        row(words(field), printed["typical"][field], records[Kind.CONVICTION, typical], limits, field)
