"""`skeptic similar`: the annex on one case, as a PDF or a workbook. It holds case rows, so it never enters a site."""

import os
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from analysis.errors import InputError
from analysis.report.exhibits.annex import annex_exhibits
from analysis.report.exhibits.collection import Exhibits
from analysis.report.site.build import build
from analysis.report.site.output import MANIFEST
from analysis.report.site.quarto import Quarto, find_quarto
from analysis.report.site.report import Front, Part, Report
from analysis.report.site.scratch import scratch_folder
from analysis.report.site.study_report import write_page
from analysis.report.tables.downloads import write_workbook
from analysis.study.loader import load_study
from analysis.system.files import refuse_unwritable, write_whole

if TYPE_CHECKING:
    import pandas as pd

# For each group, where very many tie.
_MOST_ROWS = {".pdf": 60, ".xlsx": 15_000}
# Among the properties of every annex, by which an earlier one is known.
_KEYWORD = "skeptic-annex"


def similar(
    study: str | os.PathLike[str] | Mapping[str, Any],
    case: object,
    out: str | os.PathLike[str],
    analysis: str | None = None,
    number: int = 5,
    trust: bool = False,
    *,
    cases: "pd.DataFrame | None" = None,
) -> Path:
    """Write the confidential annex on one case, to a `.pdf` or `.xlsx` file.

    `case` is its value of `data.id`, or a list of values if that has several columns. `number` is how many of each
    group to take.
    """
    path, study_file = Path(out), load_study(study, trust, cases, pages=False)
    if number < 1:
        raise InputError(f"The number of cases must be at least 1, not {number}.")
    _refuse_place(path)
    quarto = find_quarto() if path.suffix.lower() == ".pdf" else None
    from analysis.questions.similar.assembly import similar_cases

    values = case if isinstance(case, Sequence) and not isinstance(case, str) else [case]
    found = similar_cases(study_file, list(map(str, values)), analysis, number)
    exhibits = annex_exhibits(*found, _MOST_ROWS[path.suffix.lower()])
    with scratch_folder() as scratch:
        made = _pdf(exhibits, study_file.study.paper, scratch, quarto) if quarto else _workbook(exhibits, scratch)
        write_whole(path, made.read_bytes(), private=True)
    return path


def _refuse_place(path: Path) -> None:
    if path.suffix.lower() not in _MOST_ROWS:
        raise InputError(f"{path}: an annex is a .pdf or an .xlsx file. Give it one of those endings.")
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}. Make it, or name another file.")
    if site := next((folder for folder in path.resolve().parents if (folder / MANIFEST).exists()), None):
        raise InputError(f"{path}: this is inside the site in {site}, and an annex is confidential. Put it elsewhere.")
    if path.exists() and not _is_an_annex(path):
        raise InputError(f"{path}: this exists and is no annex, so it is left alone. Name another file.")
    refuse_unwritable(path if path.exists() else path.parent)


def _is_an_annex(path: Path) -> bool:
    with suppress(OSError, KeyError):
        if not zipfile.is_zipfile(path):
            return not path.stat().st_size or _KEYWORD.encode() in path.read_bytes()
        with zipfile.ZipFile(path) as book:
            return _KEYWORD.encode() in book.read("docProps/core.xml")
    return False


def _pdf(exhibits: Exhibits, paper: str, scratch: Path, quarto: Quarto) -> Path:
    title, banner = (exhibits.texts[name][0].body for name in ("title", "banner"))
    front = Front(title, simulated=exhibits.simulated, paper=paper, banner=banner, keyword=_KEYWORD)
    report = Report(front, [write_page(exhibits, "annex")], None, [Part(exhibits)])
    return build(report, scratch, ["pdf"], quarto) / "report.pdf"


def _workbook(exhibits: Exhibits, scratch: Path) -> Path:
    title, texts = exhibits.texts["title"][0].body, ("warning", "finding", "nearest", "rule")
    opening = [f"{one.lead} {one.text}".strip() for name in texts for one in exhibits.texts[name]]
    tables = {f"Confidential {number}": table for number, table in enumerate(exhibits.tables.values(), 1)}
    write_workbook(tables, title, scratch / "annex.xlsx", opening, _KEYWORD)
    return scratch / "annex.xlsx"
