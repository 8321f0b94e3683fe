"""The tables that span the analyses."""

from analysis.report.exhibits.collection import Exhibits
from analysis.report.exhibits.numbers import count, estimate, fixed, p_value, rough_share, stacked, tally
from analysis.report.exhibits.view import AnalysisView
from analysis.report.exhibits.wording import Words, phrases
from analysis.report.tables.model import Cell, as_cell
from analysis.results.schema.challenges import UnknownsAnswer
from analysis.results.schema.findings import Cause, Finding
from analysis.results.schema.kinds import Kind


def add(exhibits: Exhibits, analyses: list[AnalysisView]) -> None:
    words = exhibits.words("summary", clustered=[a for a in analyses if a.details.clusters])
    section = words["findings"]
    table = exhibits.table("summary", section)
    for a in analyses:
        table.group(section("group", a=a))
        for f in a.findings:
            fit, compared = a.details.guards[f.term].fit, f.limited_by is not Cause.OVERLAP
            table.row(
                as_cell(a.comparison(f)).over(phrases().verdict(f), "verdict"),
                stacked(a.records[Kind.RISK_DIFFERENCE, f]) if compared else None,
                p_value(f.p_value) if compared else None,
                *(_answers(section, f) if f.established else [None] * 6),
                fit and tally(fit.missed, len(fit.groups)),
            )
    table.drop_empty_columns()

    contrasts, findings = sum(a.details.contrasts for a in analyses), sum(len(a.findings) for a in analyses)
    exhibits.paragraph(
        "multiplicity", words["multiplicity"].given(contrasts=contrasts, findings=findings, analyses=len(analyses))
    )

    section = words["diagnostics"]
    runs = []
    for a in analyses:
        runs += [(a.label, a.details.diagnostics)] if a.details.diagnostics else []
        runs += [
            (section("guarded", a=a, focus=f), g.diagnostics) for f, g in a.details.guards.items() if g.diagnostics
        ]
    subsampled = [(label, d.subsample) for label, d in runs if d.subsample]
    table = exhibits.table("diagnostics", section.given(subsampled=subsampled))
    for label, d in runs:
        coefficients = count(d.draws), count(d.bulk_ess), count(d.tail_ess), fixed(d.rhat, 3)
        table.row(label, *coefficients, count(d.quantities), count(d.quantity_ess), fixed(d.quantity_rhat, 3))


def _answers(words: Words, f: Finding) -> list[Cell | str | None]:
    return [
        estimate(f.prior.own.tipping_point if f.prior else None),
        estimate(f.omitted.e_value if f.omitted else None, "lower"),
        tally(f.models.agree, f.models.others) if f.models and f.models.others else None,
        estimate(f.recoding.outcomes if f.recoding else None),
        words("holds" if f.clusters_left_out.holds else "fails") if f.clusters_left_out else None,
        _unknowns(words, f.unknowns) if f.unknowns else None,
    ]


def _unknowns(words: Words, answer: UnknownsAnswer) -> Cell | str:
    if answer.tipping_share is not None:
        return rough_share(answer.tipping_share, answer.tipping_error or 0)
    if answer.holds:
        return words("holds_in_part" if answer.untested else "holds")
    return words("untested" if answer.untested or answer.unknown_group or answer.unknown_outcome else "none")
