"""`skeptic init`: a commented study file for a case file, written from `templates/study.yml.j2`."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from analysis.cases.audit import guesses
from analysis.cases.audit.profile import Profile, profile
from analysis.cases.clean.reading import Reading, read_counts
from analysis.cases.read.columns import Sheet
from analysis.cases.read.layout import Needs
from analysis.cases.read.readers import read_sheet
from analysis.cases.read.values import TRUTH
from analysis.errors import InputError
from analysis.report.exhibits.view import slugs
from analysis.report.exhibits.wording import environment
from analysis.report.tables.model import printable
from analysis.study.models import json_schema
from analysis.study.text import fold
from analysis.system.files import write_whole
from analysis.system.portable import command_line, path_from

SCHEMA_FILE = "study.schema.json"


def yaml_text(text: str) -> str:
    """Quoted, unless every YAML reader would take it for the same plain text."""
    plain = re.fullmatch(r"[A-Za-z][\w./-]*( [\w./-]+)*", text) and fold(text) not in (*TRUTH, "null", "on", "off")
    return text if plain else json.dumps(text, ensure_ascii=not text.isprintable())


def write_starter(
    cases: Path,
    outcome: str,
    event: str,
    out: Path,
    tab: str | None,
    count: str | None,
    focus: Sequence[str] = (),
    identifiers: Sequence[str] = (),
) -> list[str]:
    """Write the study file, and return what to tell the user."""
    if os.path.lexists(out):
        raise InputError(f"{out}: this file exists, and is left alone. Choose another --out.")
    wanted = frozenset(map(fold, filter(None, [outcome, count, *focus, *identifiers])))
    sheet = read_sheet(
        cases, str(cases), Needs(wanted, frozenset({fold(event)}), everything=True, counts=bool(count)), tab
    )
    count = sheet[count].name if count else guesses.count_column(sheet, set(wanted))
    counts = read_counts(sheet[count]) if count else np.ones(sheet.rows)
    about_outcome = guesses.outcome_guess(Reading(sheet[outcome], counts, named=frozenset({fold(event)})), event)
    identity = guesses.identity(sheet, list(identifiers))
    spoken_for = set(map(fold, [outcome, count or "", *identifiers]))
    profiles = [
        Profile(column.name, reason="repeated")
        if key in sheet.repeated
        else profile(column, counts, key in map(fold, focus))
        for key, column in sheet.columns.items()
        if key not in spoken_for
    ]
    declared = [found for found in profiles if found.type]
    chosen = _focus(sheet, focus, profiles)
    guesses.mark_giveaways([found for found in declared if found not in chosen], about_outcome, counts)
    # Which columns are fair controls takes knowledge of the cases, so the study starts with none.
    suggested = guesses.likeliest_focus([found for found in declared if not found.doubt] or declared)
    terms = chosen or ([suggested] if suggested else [])
    for found in terms:
        found.missing, found.doubtful = found.missing + found.doubtful, []
    file = path_from(out.resolve().parent, cases)
    trust = ["--trust"] * (not cases.resolve().is_relative_to(out.resolve().parent))
    made = (
        environment()
        .get_template("study.yml.j2")
        .make_module(
            {
                "q": yaml_text,
                "line": printable,
                "schema": SCHEMA_FILE,
                "title": cases.stem,
                "out": out,
                "file": file,
                "sheet": tab,
                "hidden": sheet.hidden,
                "count": count,
                "maybe_counts": [
                    one.name for one in profiles if (one.doubt or not one.levels) and guesses.named_as_count(one.name)
                ],
                "cases": int(counts.sum()),
                "identity": identity,
                "outcome": about_outcome,
                "profiles": profiles,
                "names": slugs(["intercept", *(found.name for found in declared)]),
                "terms": terms,
                "focus": chosen,
                "candidates": [found for found in declared if found not in terms],
                "trust": trust,
                "command": command_line(["skeptic", "render", out, *trust]),
            }
        )
    )
    write_whole(out, str(made).encode())
    if not os.path.lexists(schema := out.with_name(SCHEMA_FILE)):
        write_whole(schema, json.dumps(json_schema(), indent=1).encode())
    return str(made.advice()).splitlines()  # type: ignore[attr-defined]


def _focus(sheet: Sheet, names: Sequence[str], profiles: list[Profile]) -> list[Profile]:
    chosen = []
    for name in dict.fromkeys(sheet[name].name for name in names):
        found = next((one for one in profiles if one.name == name), None)
        if not found or not found.type:
            cause = (
                found.detail if found and found.reason == "unreadable" else "It is not a group or a number that varies."
            )
            raise InputError(f"Column {name!r} cannot be the focus. {cause} Without --focus, the study file says more.")
        chosen.append(found)
    return chosen
