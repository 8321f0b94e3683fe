"""The first page of a regression study: one finding, its figure, who was counted, and the objections."""

from collections.abc import Sequence
from dataclasses import replace

from analysis.report.exhibits.collection import Exhibits, Paragraph, Style
from analysis.report.exhibits.findings import put_in_words
from analysis.report.exhibits.gaps import Gap, stated_gap
from analysis.report.exhibits.numbers import observed
from analysis.report.exhibits.view import AnalysisView, CasesView
from analysis.report.exhibits.wording import Words
from analysis.report.figures.model import Forest, Line, Scale
from analysis.results.schema.findings import Cause, Finding

_MOST_OTHER_LINES = 4


def add(exhibits: Exhibits, analyses: list[AnalysisView]) -> None:
    a = next(a for a in analyses if a.is_main)
    words, f = exhibits.words("first_page", a=a), a.leading
    exhibits.texts["counted"] = list(exhibits.texts[a.exhibit("counted")])
    if f is None:
        exhibits.paragraph("headline", words["no_finding"]["headline"], finding=True, style=Style.HEADLINE)
        exhibits.paragraph("lead", words["no_finding"]["lead"])
    else:
        words = words.given(f=f, g=Gap.of(a, f), fit=a.details.guards[f.term].fit)
        exhibits.paragraph("headline", words["headline"], finding=True, style=Style.HEADLINE)
        exhibits.paragraph("lead", words["lead"])
        exhibits.texts["counted"][0] = exhibits.texts["counted"][0].followed_by(
            words["allowed"]("text", stated=stated_gap(a, f))
        )
        _figure(exhibits, words["figure"], a, f)
        add_objections(exhibits, words["objections"])
    _others(exhibits, words, analyses, a)
    add_concerns(exhibits, a, analyses)
    _waivers(exhibits, a, analyses)
    exhibits.paragraph("limits", words["limits"])


def _figure(exhibits: Exhibits, words: Words, a: AnalysisView, f: Finding) -> None:
    lines, shown, gap = [], [], Gap.of(a, f)
    cells = [a.cell(f.at), None if f.against_rest else a.cell(dict(f.versus))]
    for side, (name, rate, printed) in enumerate(zip(("first", "second"), a.rates(f), gap.rates, strict=True)):
        own = []
        if f.raw:
            events, cases, cell = f.raw.events[side], f.raw.cases[side], cells[side]
            lower, upper = (cell and cell.exact) or (events / cases,) * 2
            own.append(Line(words("observed"), (lower, events / cases, upper), value=f"{observed(events, cases)}%"))
        if f.limited_by is not Cause.OVERLAP:
            own.append(Line(words("adjusted"), rate.span, strong=True, value=f"{printed}%"))
        lines += [Line(words(name)), *own] if own else []
        shown += [(f"{words(name)}, {line.label.lower()}", line.value) for line in own]
    exhibits.figure(Forest, "lead", words.given(shown=shown), scale=Scale.RATE, lines=lines)


def add_objections(exhibits: Exhibits, words: Words) -> None:
    table = exhibits.table("objections", words)
    for name in words["lines"].entries:
        if answer := words["lines"][name]("answer"):
            table.row(words["lines"][name]("question"), answer)


def _others(exhibits: Exhibits, words: Words, analyses: list[AnalysisView], a: AnalysisView) -> None:
    """Every one that contradicts the leading finding comes first, however many, and then the main analysis's own."""
    leading = a.leading

    def is_same(b: AnalysisView, f: Finding) -> bool:
        return leading is not None and b.outcome == a.outcome and f.identity == leading.identity

    def is_news(b: AnalysisView, f: Finding) -> bool:
        repeats = any((f.identity, f.conclusion) == (one.identity, one.conclusion) for one in a.findings)
        return f is not leading and (b is a or is_same(b, f) or not (repeats and b.outcome == a.outcome))

    def is_contrary(b: AnalysisView, f: Finding) -> bool:
        return leading is not None and b.outcome == a.outcome and f.opposes(leading)

    def place(b: AnalysisView, f: Finding) -> tuple[bool, bool, bool]:
        disagrees = leading and is_same(b, f) and f.conclusion != leading.conclusion
        return not is_contrary(b, f), not disagrees, b is not a

    news = [(b, f) for b in analyses for f in put_in_words(b) if is_news(b, f)]
    shown = sorted(news, key=lambda pair: place(*pair))[
        : max(_MOST_OTHER_LINES, sum(is_contrary(*pair) for pair in news))
    ]
    for (b, f), before in zip(shown, [None, *(b for b, _ in shown)], strict=False):
        line = words["other"].given(b=b, f=f, g=Gap.of(b, f), leading=leading, same=is_same(b, f), again=b is before)
        exhibits.paragraph("others", line, style=Style.ITEM)
    said = [leading, *(f for _, f in shown)]
    if rest := [f for b in analyses for f in b.findings if not any(f is other for other in said)]:
        more = words["more"].given(rest=len(rest), established=sum(f.established for f in rest))
        exhibits.paragraph("others", more, style=Style.ITEM)


def add_concerns(exhibits: Exhibits, a: CasesView, analyses: Sequence[CasesView]) -> None:
    """A caution that comes with advice points to a likely fault in the input. The page gives it without the advice."""

    def likely_faults(*names: str) -> list[Paragraph]:
        return list(dict.fromkeys(one for name in names for one in exhibits.texts.get(name, []) if one.advice))

    if found := likely_faults("file-cautions", *(b.exhibit("cautions") for b in analyses)):
        exhibits.texts["advice"] = found
    if found := likely_faults("file-cautions", a.exhibit("cautions")):
        exhibits.texts["concerns"] = [replace(one, advice="") for one in found]


def _waivers(exhibits: Exhibits, a: AnalysisView, analyses: list[AnalysisView]) -> None:
    if a.findings:
        exhibits.paragraph("waived", exhibits.words("findings", a=a, elsewhere=False)["waived"])
    for b in (b for b in analyses if b is not a and b.findings and b.details.waived != a.details.waived):
        exhibits.paragraph("waived", exhibits.words("findings", a=b, elsewhere=True)["waived"])
