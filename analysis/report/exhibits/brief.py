"""What the brief adds to the first page, and the declaration that it becomes with `filing`."""

from dataclasses import replace

from analysis.report.exhibits.collection import Exhibits, Paragraph, Style
from analysis.report.tables.model import printable
from analysis.results.schema.naming import Filing

# The declaration's numbered paragraphs, in the runs that its figure and its table part.
_BEFORE_FIGURE, _BEFORE_TABLE = ("materials", "headline", "lead"), ("counted", "concerns", "waived")
_AFTER_TABLE = ("others", "method", "limits", "checking")


def add(exhibits: Exhibits) -> None:
    study, words = exhibits.results.typed, exhibits.words("brief")
    exhibits.paragraph("materials", words["materials"])
    exhibits.paragraph("method", words["method"][study.kind])
    exhibits.paragraph("checking", words["checking"])
    if study.filing:
        _declaration(exhibits, study.filing)


def _declaration(exhibits: Exhibits, filing: Filing) -> None:
    words = exhibits.words("brief")["declaration"]

    def own(*texts: str | None, style: Style = Style.NUMBERED) -> list[Paragraph]:
        return [Paragraph("", printable(text), style) for text in texts if text and text.strip()]

    def numbered(names: tuple[str, ...]) -> list[Paragraph]:
        return [replace(one, style=Style.NUMBERED) for name in names for one in exhibits.texts.get(name, [])]

    caption = *filing.court.splitlines(), *filing.caption.splitlines(), words("number"), words("title")
    exhibits.texts["caption"] = own(*caption, style=Style.CAPTION)
    statements = own(*filing.qualifications, *filing.compensation, *filing.testimony)
    exhibits.texts["declaration1"] = statements + numbered(("simulated", *_BEFORE_FIGURE))
    exhibits.texts["declaration2"] = numbered(_BEFORE_TABLE)
    # The last paragraph goes with the signature, which must not stand alone on a page.
    *exhibits.texts["declaration3"], last = numbered(_AFTER_TABLE) + own(*filing.opinions)
    signature = Paragraph(words("dated"), printable(filing.declarant), Style.SIGNATURE)
    exhibits.texts["signature"] = [last, *own(filing.oath, style=Style.PLAIN), signature]
