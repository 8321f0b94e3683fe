"""What the data cannot say, in words."""

from analysis.report.exhibits.collection import Exhibits
from analysis.report.exhibits.view import AnalysisView
from analysis.results.schema.regression import Caution

# These share one paragraph, which lists at most so many of them. Every other note has its own.
_LISTED = {
    Caution.CONSTANT: None,
    Caution.SEPARATED: 40,
    Caution.EMPTY: 12,
    Caution.SPARSE: 12,
    Caution.ABSENT_LEVEL: None,
}


def add(exhibits: Exhibits, a: AnalysisView) -> None:
    words, name = exhibits.words("cautions", a=a), a.exhibit("cautions")
    for kind in Caution:
        notes = [note for note in a.details.notes if note.kind is kind]
        if notes and kind in _LISTED:
            shown = notes[: _LISTED[kind]]
            exhibits.paragraph(name, words[kind].given(notes=shown, total=len(notes), more=len(notes) - len(shown)))
        else:
            for note in notes:
                exhibits.paragraph(
                    name, words[kind].given(n=note), finding=kind in (Caution.NO_EVENTS, Caution.ALL_EVENTS)
                )
