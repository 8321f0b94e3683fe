"""The exhibits that every study has."""

from analysis.report.exhibits.collection import Exhibits


def add(exhibits: Exhibits) -> None:
    study, words = exhibits.results.typed, exhibits.words("common")
    made = study.provenance
    exhibits.value("title", study.title)
    exhibits.value("command", made.command)
    exhibits.paragraph("simulated", words["warning"])
    exhibits.paragraph("source", words["source"])

    words = words["provenance"]
    table = exhibits.table("provenance", words)
    table.group(words("inputs"))
    for file in [made.study, *made.data, *made.pages]:
        table.row(file.file, file.sha256)
    table.group(words("run"))
    for label, value in zip(words.each("run_rows"), (made.seed, made.command, made.platform), strict=True):
        table.row(label, value)
    table.group(words("versions"))
    for name, version in made.versions.items():
        table.row(name, version)
