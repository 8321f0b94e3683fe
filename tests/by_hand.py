"""Results made by hand, with nothing fitted, and what the report says of them.

Only this module of the wording's tests knows the schema. A case gives figures, with rates in per cent and gaps in
points, and every conclusion follows from them by the schema's own constructors.

`mirrored` gives each of the two groups the other's figures, and leaves their names where they are. An expected
sentence marks what must then change: "struck [more|less] often".
"""

import math
import re
from dataclasses import dataclass, field, fields
from statistics import NormalDist

import pytest
from scipy import stats

from analysis.report.exhibits.build import exhibits_of
from analysis.results.document import Results
from analysis.results.schema import cases, challenges, document, findings, guards, regression, shares
from analysis.results.schema.estimates import Contrast, Estimate, Figures, Reason, rate_at
from analysis.results.schema.findings import Verdict
from analysis.results.schema.kinds import Kind, Method
from analysis.results.schema.naming import Filing, Noun

# Gaps that are weaker than the default one, which is clear.
MODEST = {"gap": (3, 43), "p": 0.024}
NULL = {"rates": (14, 12), "gap": (-3.4, 7.4), "counts": ((28, 200), (60, 500)), "p": 0.47}
OPPOSITE = {"rates": (11, 29), "gap": (-24, -12), "counts": ((20, 200), (150, 500))}
NUMBER = {"focus": "age", "groups": None, "controls": ["income"]}
# Gaps on which a check or the prior has a bearing.
NO_OVERLAP = {"overlap": (0.01, 7)}
THIN_OVERLAP = {"overlap": (0.03, 400)}
HELD_BY_PRIOR = {"rates": (19, 18), "gap": (-1, 3)}
LOST_IF_IMPUTED = {"imputed": (40, (0.8, 1.6, 4.0), 0.2), "p": 0.2}
ONLY_IF_IMPUTED = NULL | {"imputed": (40, (1.25, 2.0, 4.0), 0.004)}

both_ways = pytest.mark.parametrize("mirrored", [False, True], ids=["as given", "mirrored"])

_HEIGHTS = ["Tall", "Short", "Medium", "Tiny", "Giant", "Slight"]
_NUMBERS = ("age", "income")


def expected(text, mirrored):
    return re.sub(r"\[([^][|]*)\|([^][|]*)\]", lambda found: found[2 if mirrored else 1], text)


def counties(higher=(), lower=(), level=()):
    """For `by_county`: those where the first group's rate is shown to be higher, lower, and neither."""
    kinds = (higher, (2.5, 5.0, 10.0), 0.001), (lower, (0.2, 0.4, 0.8), 0.01), (level, (0.625, 1.25, 2.5), 0.5)
    return {name: (ratio, p) for names, ratio, p in kinds for name in names}


def _figures(kind, lower, estimate, upper, mirrored=False):
    scale = 100 if kind.traits.unit in ("per cent", "points") else 1
    figures = Figures(quantity=kind, lower=lower / scale, estimate=estimate / scale, upper=upper / scale)
    return figures.mirrored() if mirrored else figures


def _difference(lower, upper, mirrored):
    """Normal, with this 95% interval."""
    middle, sd = (lower + upper) / 2, (upper - lower) / 3.92
    figures = _figures(Kind.RISK_DIFFERENCE, lower, middle, upper)
    figures = figures.model_copy(update={"sd": sd / 100, "p_greater": NormalDist().cdf(middle / sd)})
    return figures.mirrored() if mirrored else figures


def _record(analysis, about, figures, method=Method.GUARDED):
    return Estimate(analysis=analysis, method=method, **about.identity, **vars(figures))


def _split(keys, kind):
    """Takes from `keys` those that `kind` has."""
    return kind(**{one.name: keys.pop(one.name) for one in fields(kind) if one.name in keys})


@dataclass
class Comparison:
    """One finding. A ratio is (lower, estimate, upper), a gap (lower, upper), and a count (events, cases)."""

    focus: str = "height"
    groups: tuple | None = ("Tall", "Short")  # none for a number
    against_rest: bool = False
    counts: tuple = ((80, 200), (50, 500))
    rates: tuple = (35, 12)
    gap: tuple = (16, 30)
    at_exact_limit: bool = False
    ratio: tuple | None = None  # by default from the rates
    odds: dict = field(default_factory=lambda: {None: (2.5, 4.0, 6.4)})  # by county, if they interact
    odds_rest_on_prior: bool = False
    contrast: str = "odds_ratio"
    p: float | None = 0.0002
    one_sided: bool = False  # whether the raw counts have a one-sided test too
    # The checks.
    stated: tuple | None = None  # the stated model's gap, if it differs
    moved_by: list = field(default_factory=list)  # (kind, variables) or (kind, variables, value)
    exact_p: float | None = None
    exact_test: str = "saddlepoint"
    exact_agrees: bool = True
    imputed: tuple | None = None  # cases, ratio, p
    multiplicity: tuple | None = None  # comparisons, corrected p
    overlap: tuple | None = None  # share, cases
    by_county: dict | None = None  # each one's odds ratio, p, and perhaps the two groups' counts
    variation_p: float = 0.001
    # The challenges.
    tighter: tuple | None = None  # the ratio under a tighter prior
    e_value: float | None = None  # of the ratio's nearer limit
    models: list | None = None  # the gap under each of the others
    recoded: int | None = None
    without_a_cluster: tuple | None = None  # whether it holds, and how many were tried
    unknown: tuple | None = None  # of group, and of outcome
    unknowns_placed: bool = True
    tipping_share: float | None = None  # at which the unknowns undo it

    def about(self):
        if not self.groups:
            return Contrast(term=self.focus)
        return Contrast(term=self.focus, at={self.focus: self.groups[0]}, versus={self.focus: self.groups[1]})

    def sides(self, mirrored):
        return self.counts[::-1] if mirrored else self.counts

    def finding(self, mirrored):
        checks = self._checks(mirrored)
        stated = findings.PosteriorCheck.of(_difference(*(self.stated or self.gap), mirrored))
        found = findings.Finding(
            **self.about().identity,
            **checks.conclusions(stated, self.p),
            p_value=self.p,
            contrast=self.contrast,
            checks=checks,
            stated=stated,
            moved_by=[
                guards.Addition(**dict(zip(("kind", "variables", "value"), one, strict=False))) for one in self.moved_by
            ],
            against_rest=self.against_rest,
            raw=self._raw(checks.posterior.direction, mirrored) if self.groups else None,
        )
        return found.model_copy(update=self._variation(found, mirrored) | self._answers(found, mirrored))

    def _checks(self, mirrored):
        checks = {"posterior": findings.PosteriorCheck.of(_difference(*self.gap, mirrored))}
        if self.exact_p:
            p, agrees = self.exact_p, self.exact_agrees
            checks["exact"] = findings.ExactCheck(
                allows=Verdict.of_p(p, agrees), test=self.exact_test, p=p, agrees=agrees
            )
        if self.imputed:
            back, ratio, p = self.imputed
            figures = _figures(Kind(self.contrast), *ratio, mirrored)
            checks["imputed"] = findings.ImputedCheck(
                allows=Verdict.of_p(p), cases=back, imputations=20, figures=figures, p=p, agrees=True
            )
        if self.multiplicity:
            number, p = self.multiplicity
            checks["multiplicity"] = findings.MultiplicityCheck(
                allows=Verdict.of_p(p), comparisons=number, uncorrected_p=p / number, p=p
            )
        if self.overlap:
            checks["overlap"] = findings.OverlapCheck.of(*self.overlap)
        return findings.Checks(**checks)

    def _raw(self, direction, mirrored):
        events, totals = zip(*self.sides(mirrored), strict=True)
        table = [[had, total - had] for had, total in self.sides(mirrored)]
        raw = findings.RawCounts.of(events, totals, stats.fisher_exact(table).pvalue, direction)
        if self.one_sided:
            p = min(stats.fisher_exact(table, alternative=side).pvalue for side in ("less", "greater"))
            return raw.model_copy(update={"one_sided_p": p})
        return raw

    def _variation(self, found, mirrored):
        strata = []
        for value, (ratio, p, *counts) in (self.by_county or {}).items():
            odds = _figures(Kind.ODDS_RATIO, *ratio, mirrored)
            events, totals = zip(*(counts[::-1] if mirrored else counts), strict=True) if counts else (None, None)
            side = findings.Stratum.direction_of(odds, p)
            strata.append(
                findings.Stratum(value=value, odds_ratio=odds, p=p, direction=side, events=events, cases=totals)
            )
        variation = findings.Variation.of("county", self.variation_p, strata, found.direction, found.established)
        return {"variation": [variation] if strata else []}

    def _answers(self, found, mirrored):
        answers, ratio = {}, self._ratio(mirrored)
        if self.tighter:
            curve = challenges.PriorCurve(
                **self.about().identity,
                stated_sd=1,
                curve=[],
                tighter=_figures(Kind.ODDS_RATIO, *self.tighter, mirrored),
                tipping_point=Figures(quantity=Kind.TIPPING_POINT, estimate=0.1),
                contrast_sd_per_unit=1,
            )
            answers["prior"] = challenges.PriorAnswer(own=curve, conditional=[])
        if self.e_value:
            e_value = Figures(quantity=Kind.E_VALUE, lower=self.e_value, estimate=self.e_value + 2)
            answers["omitted"] = challenges.OmittedAnswer(ratio=self._ratio(False), e_value=e_value, covariates=[])
        if self.models is not None:
            tried = [("finding", self.gap), *(("without", gap) for gap in self.models)]
            models = [
                challenges.OtherModel(kind=kind, name=None, cases=700, difference=_difference(*gap, mirrored))
                for kind, gap in tried
            ]
            answers["models"] = challenges.ModelsAnswer.of(models, found.sign)
        if self.recoded is not None:
            outcomes = Figures(quantity=Kind.RECODED_CASES, estimate=self.recoded or None)
            answers["recoding"] = challenges.RecodingAnswer(outcomes=outcomes, refit=None)
        if self.without_a_cluster:
            holds, tried = self.without_a_cluster
            answers["clusters_left_out"] = challenges.ClustersAnswer(
                holds=holds, refitted=tried, screened=0, lowest=ratio, highest=ratio
            )
        if self.unknown:
            placed, holds = found.established and self.unknowns_placed and any(self.unknown), self.tipping_share is None
            answers["unknowns"] = challenges.UnknownsAnswer(
                unknown_group=self.unknown[0],
                unknown_outcome=self.unknown[1],
                imputed=0,
                untested=0,
                other_levels=0,
                placements=[challenges.Placement(share=1, figures=ratio, holds=holds)] if placed else [],
                holds=holds if placed else None,
                reverses=False if placed else None,
                tipping_share=self.tipping_share,
                tipping_error=None if holds else 0.005,
                raw_bounds=None,
            )
        return answers

    def _ratio(self, mirrored):
        middle = self.rates[0] / self.rates[1]
        return _figures(Kind.RISK_RATIO, *(self.ratio or (middle / 1.4, middle, middle * 1.4)), mirrored)

    def records(self, analysis, mirrored):
        about, gap = self.about(), _difference(*self.gap, mirrored)
        first, second = self.groups or ("raised", "observed")
        sides = rate_at(self.focus, first, None), rate_at(self.focus, second, first if self.against_rest else None)
        for at, rate in zip(sides, self.rates[::-1] if mirrored else self.rates, strict=True):
            figures = _figures(Kind.ADJUSTED_RATE, 0.8 * rate, rate, min(100, 1.25 * rate))
            yield _record(analysis, Contrast(term=self.focus, at=at), figures)
        yield _record(analysis, about, gap.because(Reason.EXACT_LIMIT) if self.at_exact_limit else gap)
        yield _record(analysis, about, self._ratio(mirrored))
        for county, ratio in self.odds.items():
            odds = _figures(Kind.ODDS_RATIO, *ratio, mirrored)
            where = about.model_copy(update={"at": about.at | {"county": county}}) if county else about
            yield _record(analysis, where, odds.because(Reason.DEPENDS_ON_PRIOR) if self.odds_rest_on_prior else odds)


@dataclass
class Analysis:
    """What surrounds its first comparison, whose keys may be given beside these."""

    also: list = field(default_factory=list)  # the keys of each further comparison
    has_finding: bool = True
    total: tuple = (130, 700)
    outcome: str | None = "struck"
    event: list = field(default_factory=lambda: ["1"])
    height: dict = field(default_factory=lambda: {"describe": "{} jurors"})  # how the study declares it
    controls: list = field(default_factory=lambda: ["age"])
    crossed_with: str | None = None
    capped: bool = False
    clusters: int | None = None
    bands_missed: int | None = None  # of ten
    missing_code: bool = False
    empty_cells: list = field(default_factory=list)  # the levels of each
    sparse_cells: list = field(default_factory=list)  # the levels, events and cases of each
    waived: list = field(default_factory=list)
    left_out: list = field(default_factory=list)  # the steps of the case flow, as for `_flow`


def _condition(given):
    """A value, None for the blank, {"not": values}, or the ends of a range."""
    if given is None:
        return cases.Blank()
    if isinstance(given, str):
        return given
    return cases.OtherThan(values=given["not"]) if "not" in given else cases.Range(**{"dates": False} | given)


def _flow(counted, steps):
    """Each step is (cases removed, its keys): `follows`, `column` and `kept`, or `lacks`."""
    left = counted + sum(removed for removed, _ in steps)
    flow = [cases.Start(removed_rows=0, removed=0, rows=left, cases=left)]
    for removed, step in steps:
        left -= removed
        sizes = {"removed_rows": removed, "removed": removed, "rows": left, "cases": left}
        if "follows" in step:
            flow.append(cases.Reached(**sizes, analysis=step["follows"]))
        elif "kept" in step:
            kept = list(map(_condition, step["kept"]))
            flow.append(cases.Kept(**sizes, column=step["column"], values=kept, unknown=step.get("unknown", 0)))
        else:
            lost = None
            if "trials" in step:
                noun = Noun.of_column(step["key"])
                whole = cases.WholeGroups(column=step["key"], noun=noun, groups=step["trials"], cases=removed)
                lost = cases.Unmatched(file="answers.csv", cases=removed, whole=whole)
            flow.append(cases.Lacking(**sizes, role="variable", name=step["lacks"], unmatched=lost))
    return {"flow": flow, "account": cases.Account.of(flow)}


def _variable(name, **declared):
    if name in _NUMBERS:
        return regression.Described(label=name, type="number", per=10)
    levels = _HEIGHTS if name == "height" else ["North", "South"]
    return regression.Described(**{"label": name, "type": "category", "levels": levels} | declared)


def _term(*variables):
    name = ":".join(variables) or "intercept"
    return regression.DescribedTerm(term=name, variables=variables, prior_group=None, prior_sd=1, columns=1, cells=[])


def _guard(a, is_number):
    band = {"cases": 70, "events": 13, "expected": 13, "error": 0, "lower": 7, "upper": 20}
    bands = [challenges.FitGroup(**band, band=n + 1, outside=n < (a.bands_missed or 0)) for n in range(10)]
    fit = None if a.bands_missed is None else challenges.FitAnswer.of(bands)
    return guards.Guard(rise=10 if is_number else None, capped=a.capped, chosen=True, fit=fit)


def _notes(a):
    notes = [regression.Note(kind="missing_code", variables=["height"], level="99", cases=7)] if a.missing_code else []
    notes += [regression.Note(kind="empty", at=at) for at in a.empty_cells]
    return notes + [regression.Note(kind="sparse", at=at, events=had, cases=of) for at, had, of in a.sparse_cells]


def _analysis(name, keys, mirrored):
    """Its counts, details and records."""
    keys = dict(keys)
    a, first = _split(keys, Analysis), Comparison(**keys)
    comparisons = [first, *(Comparison(**one) for one in a.also)] if a.has_finding else []
    found = [one.finding(mirrored) for one in comparisons]
    guarded = {one.focus: _guard(a, not one.groups) for one in comparisons}
    names, counts = [first.focus, *a.controls], document.Counts(events=a.total[0], cases=a.total[1])
    details = regression.Regression(
        label=name,
        outcome=cases.Outcome(column="y", event=list(map(_condition, a.event)), label=a.outcome),
        focus=list(guarded),
        patterns=2,
        columns=2,
        clusters=a.clusters,
        cluster=Noun.of(["trial"]),
        **_flow(counts.cases, a.left_out),
        missingness=[],
        variables={one: _variable(one, **(a.height if one == "height" else {})) for one in names},
        terms=[_term(), *map(_term, names), *([_term(first.focus, a.crossed_with)] if a.crossed_with else [])],
        characteristics={},
        contrasts=0,
        notes=_notes(a),
        methods=regression.Methods(rank=2, separated_cases=0, approximate=None, no_grid=None, distances={}),
        diagnostics=guards.Diagnostics(
            **dict.fromkeys(("chains", "thinning", "steps", "quantities", "rhat", "quantity_rhat"), 1),
            **dict.fromkeys(("draws", "bulk_ess", "tail_ess", "quantity_ess"), 4_000),
            precision="double",
        ),
        densities=[],
        waived=a.waived,
        guards=guarded,
        findings=found,
        leading=regression.leading_finding(found, guarded),
    )
    return counts, details, [record for one in comparisons for record in one.records(name, mirrored)]


@dataclass
class Study:
    """What every kind of study has."""

    unit: str = "juror"
    source: str | None = None
    files: list = field(default_factory=lambda: ["jurors.csv"])
    synthetic: bool = False
    migrated_from: int | None = None
    filing: dict | None = None

    def front_matter(self):
        # The first file's digest is a1a1..., the second's a2a2...
        inputs = [document.InputFile(file=name, sha256=f"a{n}" * 32) for n, name in enumerate(self.files, 1)]
        made = {"settings": {}, "seed": 1, "versions": {}, "platform": "none", "command": "skeptic render"}
        return {
            "title": "Strikes in Elm County",
            "source": self.source,
            "author": [],
            "date": None,
            "synthetic": self.synthetic,
            "migrated_from": self.migrated_from,
            "unit": Noun.of([self.unit]),
            "filing": self.filing and Filing(**self.filing),
            "provenance": document.Provenance(study=inputs[0], data=inputs, **made),
            "files": [cases.FileRead(file=name, file_rows=700, skipped=0) for name in self.files],
        }


class Page:
    """What the report says, as plain text."""

    def __init__(self, typed):
        self._exhibits = exhibits_of(Results(typed), main_only=True)

    def paragraphs(self, name):
        return [f"{one.lead} {one.text}".strip() for one in self._exhibits.texts.get(name, [])]

    def text(self, name):
        return " ".join(self.paragraphs(name))

    def styles(self, name):
        return [one.style for one in self._exhibits.texts[name]]

    @property
    def objections(self):
        table = self._exhibits.tables.get("objections")
        return {question.text: answer.text for question, answer in (table.rows if table else [])}

    @property
    def figure(self):
        return self._exhibits.figures.get("lead")


def page(mirrored=False, others=None, challenged=True, **keys):
    """From any keys of `Study`, `Analysis` and `Comparison`. `others` has those of each further analysis, by name."""
    study = _split(keys, Study)
    made = {name: _analysis(name, one, mirrored) for name, one in ({"main": keys} | (others or {})).items()}
    counts, details, records = (dict(zip(made, part, strict=True)) for part in zip(*made.values(), strict=True))
    return Page(
        document.RegressionResults(
            **study.front_matter(),
            outcome=details["main"].outcome,
            main="main",
            challenged=challenged,
            analyses=counts,
            details=details,
            estimates=[one for some in records.values() for one in some],
        )
    )


@dataclass
class Share:
    """One group among the cases. Shares are in per cent. Its mirror is everyone else, under the same name."""

    group: str = "Tall"
    count: tuple = (20, 200)
    limits: tuple = (6.2, 15.0)
    population: float = 25
    heads: int | None = None
    p: float = 0.0002
    county: str | None = None

    def made(self, mirrored):
        """Its finding and its records."""
        (own, total), (lower, upper), population = self.count, self.limits, self.population
        if mirrored:
            own, lower, upper, population = total - own, 100 - upper, 100 - lower, 100 - population
        draw, span = total * population / 100, (lower, 100 * own / total, upper)
        found = shares.Representation(
            term="height",
            at={"height": self.group} | ({"county": self.county} if self.county else {}),
            cases=own,
            total=total,
            population_share=population / 100,
            heads=self.heads,
            expected=draw,
            excess=own - draw,
            direction="higher" if own >= draw else "lower",
            one_sided_p=self.p / 2,
            two_sided_p=self.p,
            p_value=self.p,
            verdict=Verdict.of_p(self.p),
        )
        figures = [
            _figures(Kind.SHARE, *span),
            _figures(Kind.ABSOLUTE_DISPARITY, *(one - population for one in span)),
            _figures(Kind.COMPARATIVE_DISPARITY, *(100 * (one / population - 1) for one in span)),
            Figures(
                quantity=Kind.STANDARD_DEVIATIONS, estimate=(own - draw) / math.sqrt(draw * (1 - population / 100))
            ),
        ]
        if self.heads:
            figures.append(_figures(Kind.RATE_BY_HEAD, *(10 * total * one / self.heads for one in span)))
        return found, [_record("shares", found, one, Method.EXACT) for one in figures]


@dataclass
class Pool:
    """What surrounds the first group's share."""

    also: list = field(default_factory=list)  # the keys of each further group
    counties: dict = field(default_factory=dict)  # the keys of the first group in each
    own_populations: bool = False
    without_cases: list = field(default_factory=list)
    unplaced: int = 0
    unknown: int = 0
    holds_with_unknowns: bool | None = None


def shares_page(mirrored=False, **keys):
    """From any keys of `Study`, `Pool` and `Share`."""
    study, pool, first = _split(keys, Study), _split(keys, Pool), Share(**keys)
    overall = [one.made(mirrored) for one in (first, *(Share(**more) for more in pool.also))]
    by_county = [Share(county=name, **own).made(mirrored) for name, own in pool.counties.items()]
    found, within = ([one for one, _ in made] for made in (overall, by_county))
    variables = {
        "height": _variable("height", describe="{} jurors"),
        "county": _variable("county", levels=list(pool.counties)),
    }
    details = shares.SharesDetails(
        variable="height",
        by="county" if pool.counties else None,
        variables=variables,
        **_flow(first.count[1], []),
        findings=found,
        within=within,
        **shares.leading_conclusions(found, within),
        own_populations=pool.own_populations,
        without_cases=pool.without_cases,
        unplaced=pool.unplaced,
        unknown=pool.unknown,
        holds_with_unknowns=pool.holds_with_unknowns,
    )
    return Page(
        document.SharesResults(
            **study.front_matter(),
            analyses={"shares": document.Counts(cases=first.count[1], events=0)},
            details={"shares": details},
            estimates=[one for _, records in overall + by_county for one in records],
        )
    )
