"""The `skeptic` command. Heavy libraries are imported inside each command, so that help and errors are quick."""

import gc
import logging
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from analysis.errors import CheckFailed, InputError, SkepticError
from analysis.progress import log
from analysis.report.tables.model import printable
from analysis.results.saving import refuse_to_overwrite
from analysis.system.files import explain, file_at_fault
from analysis.system.interrupts import stop_at_once_on_interrupt
from analysis.system.streams import standard_streams, tell

if TYPE_CHECKING:
    from analysis.results.document import Results

app = typer.Typer(
    help="Checkable reports on disparity in charging, sentencing and jury selection.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

StudyPath = Annotated[Path, typer.Argument(help="The study file.")]
ResultsPath = Annotated[Path, typer.Argument(help="A results.json.")]
Trust = Annotated[
    bool, typer.Option("--trust", help="Allow pages, which can run code, and files outside the study's folder.")
]


class Format(StrEnum):
    html = "html"
    pdf = "pdf"
    docx = "docx"


class Paper(StrEnum):
    letter = "letter"
    a4 = "a4"


class _Progress(logging.Handler):
    """On a terminal, one line that is rewritten. Elsewhere, a line now and then once the work is long."""

    def __init__(self) -> None:
        super().__init__()
        self._live, self._last_shown = sys.stderr.isatty(), 0.0
        self._width = shutil.get_terminal_size().columns - 1
        # Spaces, because an older Windows console would print the escape code that clears a line.
        self._clear = f"\r{' ' * self._width}\r"

    def emit(self, record: logging.LogRecord) -> None:
        message, lasting = printable(record.getMessage()), record.levelno > logging.INFO
        if self._live:
            tell(f"{self._clear}{message}\n" if lasting else f"{self._clear}{message[: self._width - 2]} …")
        elif lasting or record.relativeCreated > self._last_shown + 1_000:
            self._last_shown = record.relativeCreated
            tell(f"{message}\n")

    def close(self) -> None:
        if self._live:
            tell(self._clear)
        self._live = False


@contextmanager
def _working() -> Iterator[None]:
    """Show progress, and turn a user's mistake into a message and an exit status."""
    progress = _Progress()
    log.setLevel(logging.INFO)
    log.addHandler(progress)
    try:
        yield
    except BrokenPipeError:
        raise
    except (SkepticError, OSError) as error:
        progress.close()
        message = explain(error, file_at_fault(error) or "skeptic") if isinstance(error, OSError) else str(error)
        tell("".join(f"{printable(line)}\n" for line in message.splitlines()))
        raise typer.Exit(getattr(error, "exit_status", InputError.exit_status)) from None
    finally:
        log.removeHandler(progress)
        progress.close()


@contextmanager
def _importing() -> Iterator[None]:
    """Modules last as long as the process, and searching them for garbage would take a sixth of a small fit."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _echo_lines(lines: list[str]) -> None:
    typer.echo("\n".join(map(printable, lines)))


@app.command()
def init(
    cases: Annotated[Path, typer.Argument(help="The case file: CSV, TSV, Excel, Stata, SPSS, SAS or Parquet.")],
    outcome: Annotated[str, typer.Option(help="The column that holds the outcome.")],
    event: Annotated[str, typer.Option(help="The value of that column that counts as the event.")],
    out: Annotated[Path | None, typer.Option(help="The study file to write. Default: study.yml here.")] = None,
    sheet: Annotated[str | None, typer.Option(help="The sheet, if the file is a workbook.")] = None,
    count: Annotated[str | None, typer.Option(help="The column that says how many cases a row stands for.")] = None,
    focus: Annotated[list[str] | None, typer.Option(help="A column that the study is about. May be repeated.")] = None,
    identifiers: Annotated[
        list[str] | None, typer.Option("--id", help="A column that identifies a case. May be repeated.")
    ] = None,
) -> None:
    """Profile a case file, and write a commented study file that runs."""
    with _working():
        from analysis.starter import write_starter

        advice = write_starter(
            cases, outcome, event, out or Path("study.yml"), sheet, count, focus or [], identifiers or []
        )
    _echo_lines(advice)


@app.command()
def fit(
    study: StudyPath,
    json: Annotated[
        str | None, typer.Option(metavar="FILE", help="Also write the results here. With -, print them alone.")
    ] = None,
    challenges: Annotated[bool, typer.Option(help="Without them, the same estimates and verdicts come sooner.")] = True,
    tables: Annotated[bool, typer.Option("--tables", help="Also print each analysis's main tables.")] = False,
    trust: Trust = False,
) -> None:
    """Fit a study, and print the first page of its report."""
    with _working():
        with _importing():
            from analysis.study.loader import load_study
        study_file = load_study(study, trust)
        if json not in (None, "-"):
            refuse_to_overwrite(Path(json))
        with _importing():
            from analysis.questions.fitting import fit_study

        results = fit_study(study_file, challenges)
        if json not in (None, "-"):
            results.save(json)
    if json == "-":
        typer.echo(results.to_json(), nl=False)
    else:
        _print(results, tables)


def _print(results: "Results", tables: bool) -> None:
    from rich.console import Console

    from analysis.report.exhibits.terminal import print_results

    console = Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 160)
    print_results(results, console, tables)


@app.command()
def render(
    study: Annotated[
        Path | None,
        typer.Argument(help="The study file, or its results.json. Without one, the bundled report is built."),
    ] = None,
    out: Annotated[Path, typer.Option(help="The folder to build. An earlier render is replaced.")] = Path("_site"),
    to: Annotated[list[Format] | None, typer.Option(help="A format. May be repeated. Default: html and pdf.")] = None,
    paper: Annotated[Paper | None, typer.Option(help="The PDF's paper size. Default: the study's, or letter.")] = None,
    trust: Trust = False,
) -> None:
    """Build the HTML site, and the report and its brief as PDF or for Word."""
    with _working():
        from analysis.report.site import build

        build.render(study, out, [one.value for one in to or []], trust, paper and paper.value)
    names = ("index.html", "report.pdf", "brief.pdf", "report.docx", "brief.docx")
    _echo_lines([f"Built {out / name}" for name in names if (out / name).exists()])


@app.command()
def preview(
    study: StudyPath,
    port: Annotated[int, typer.Option(min=0, max=65_535, help="Default: any that is free.", show_default=False)] = 0,
    trust: Trust = False,
) -> None:
    """Serve the report to this computer alone, and rebuild it whenever one of its files is saved."""
    with _working():
        from analysis.report.site.preview import serve

        serve(study, port, trust, announce=lambda line: _echo_lines([line]))


@app.command()
def similar(
    study: StudyPath,
    case: Annotated[list[str], typer.Option(help="The case's value of `data.id`. Repeat it for each such column.")],
    out: Annotated[Path, typer.Option(help="The file to write: .pdf or .xlsx.")],
    analysis: Annotated[str | None, typer.Option(help="Default: the main one.")] = None,
    number: Annotated[int, typer.Option(min=1, help="How many of each group to take, apart from ties.")] = 5,
    trust: Trust = False,
) -> None:
    """Write a confidential annex on one case, and the cases most like it in each group."""
    with _working():
        from analysis.report.site import annex

        annex.similar(study, case, out, analysis, number, trust)
    _echo_lines([f"Wrote {out}, which holds case rows and is confidential"])


@app.command()
def verify(study: StudyPath, results: ResultsPath, trust: Trust = False) -> None:
    """Recompute a study, and say whether the results follow from its inputs."""
    with _working():
        from analysis.results.document import load
        from analysis.study.loader import load_study

        study_file, claimed = load_study(study, trust, pages=False), load(results)
        from analysis.questions import verification

        verdict = verification.verify(study_file, claimed)
    _echo_lines(verdict.lines)
    raise typer.Exit(0 if verdict.passed else CheckFailed.exit_status)


@app.command()
def diff(before: ResultsPath, after: ResultsPath) -> None:
    """Say which inputs, figures and conclusions changed between two results."""
    with _working():
        from analysis.results.diff import describe_changes
        from analysis.results.document import load

        lines = describe_changes(load(before), load(after))
    _echo_lines(lines)


@app.command()
def schema(results: Annotated[bool, typer.Option("--results", help="That of results.json instead.")] = False) -> None:
    """Print the JSON Schema of the study file, for editors."""
    import json

    if results:
        from analysis.results.schema.document import json_schema
    else:
        from analysis.study.models import json_schema

    typer.echo(json.dumps(json_schema(), indent=1))


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True}, add_help_option=False)
def quarto(context: typer.Context) -> None:
    """Run the pinned Quarto with the arguments that follow."""
    with _working():
        from analysis.report.site.quarto import run_in_place

        run_in_place(context.args)


def main() -> None:
    stop_at_once_on_interrupt()
    with standard_streams():
        # On Windows, Typer would take cases[1].csv for a pattern, and read cases1.csv.
        app(prog_name="skeptic", windows_expand_args=False)
