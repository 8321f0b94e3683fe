"""`skeptic init`: a commented study file for a case file, written from `templates/study.yml.j2`."""

import json
import math
import os
import re
from pathlib import Path

import numpy as np

from analysis.cases.columns import Array, Sheet
from analysis.cases.layout import Needs
from analysis.cases.numbers import read_counts
from analysis.cases.profile import SENSITIVE, Profile, profile
from analysis.cases.readers import read_sheet
from analysis.cases.values import LOOKS_MISSING, TRUTH, Reading
from analysis.errors import InputError, suggest
from analysis.exhibits.view import slugs
from analysis.exhibits.wording import environment
from analysis.files import write_whole
from analysis.portable import command_line, path_from
from analysis.study.models import json_schema
from analysis.study.text import fold
from analysis.tables.model import printable

SCHEMA_FILE = "study.schema.json"
_MOST_COLUMNS = 100
_COUNT_NAME = re.compile(r"n|counts?|cases|freq|frequency")


def yaml_text(text: str) -> str:
    """Quoted, unless every YAML reader would take it for the same plain text."""
    plain = re.fullmatch(r"[A-Za-z][\w./-]*( [\w./-]+)*", text) and fold(text) not in (*TRUTH, "null", "on", "off")
    return text if plain else json.dumps(text, ensure_ascii=not text.isprintable())


def write_starter(cases: Path, outcome: str, event: str, out: Path, tab: str | None, count: str | None) -> list[str]:
    """Write the study file, and return what to tell the user."""
    if os.path.lexists(out):
        raise InputError(f"{out}: this file exists, and is left alone. Choose another --out.")
    wanted = frozenset(map(fold, filter(None, [outcome, count])))
    sheet = read_sheet(cases, str(cases), Needs(wanted, frozenset({fold(event)}), everything=True), tab)
    count = sheet[count].name if count else _count_column(sheet)
    counts = read_counts(sheet[count]) if count else np.ones(sheet.rows)
    about_outcome, known = _outcome(Reading(sheet[outcome], counts, frozenset(), frozenset({fold(event)})), event)
    profiles = [
        Profile(column.name, reason="repeated") if key in sheet.repeated else profile(column, counts)
        for key, column in sheet.columns.items()
        if key not in (fold(outcome), fold(count or ""))
    ]
    names = slugs(["intercept", *(found.name for found in profiles if found.type)])
    terms, held_back = _choose_terms([found for found in profiles if found.type], counts * known)
    file = path_from(out.resolve().parent, cases)
    trust = ["--trust"] * (not cases.resolve().is_relative_to(out.resolve().parent))
    text = (
        environment()
        .get_template("study.yml.j2")
        .render(
            q=yaml_text,
            line=printable,
            schema=SCHEMA_FILE,
            title=cases.stem,
            file=file,
            sheet=tab,
            count=count,
            cases=int(counts.sum()),
            outcome=about_outcome,
            profiles=profiles,
            names=names,
            terms=terms,
            held_back=held_back,
            focus=[found for found in terms if SENSITIVE.search(fold(found.name))],
            trust=trust,
        )
    )
    write_whole(out, text.encode())
    if not os.path.lexists(schema := out.with_name(SCHEMA_FILE)):
        write_whole(schema, json.dumps(json_schema(), indent=1).encode())
    advice = [f"Wrote {out}, with {len(terms)} of the file's {len(sheet.columns)} columns as terms."]
    advice += [f"Each row is taken to stand for as many cases as its column {count!r} says."] * bool(count)
    advice += [
        f"If the column {found.name!r} says how many cases a row stands for, this study is wrong. "
        "Start again with --count."
        for found in profiles
        if not count and _COUNT_NAME.fullmatch(fold(found.name))
    ]
    advice += ["The case file lies outside the study's folder, so commands need --trust."] * bool(trust)
    return [
        *advice,
        f"Read its comments and choose a focus. Then run: {command_line(['skeptic', 'render', out, *trust])}",
    ]


def _count_column(sheet: Sheet) -> str | None:
    """A column named as counts are, in a cross-table: each row is another cell, and most cells are there."""
    for key, column in sheet.columns.items():
        others = [other.codes for other in sheet.columns.values() if other is not column]
        if _COUNT_NAME.fullmatch(key) and others and sheet.rows <= 20_000:
            cells = math.prod(len(np.unique(codes)) for codes in others)
            tabulated = cells <= 2 * sheet.rows and len(np.unique(others, axis=1).T) == sheet.rows
            if tabulated and all(value.isdigit() for value in column.keys):
                return column.name
    return None


def _outcome(reading: Reading, event: str) -> tuple[dict[str, object], Array]:
    present, events = reading.present(), reading.matching([event])
    if not events:
        raise InputError(
            f"{reading.column.origin.file}: {event!r} never occurs in column {reading.column.name!r}, whose values are "
            f"{reading.listing()}. {suggest(event, (spelling for spelling, _ in present.values()))}"
        )
    if len(present) > 60:
        raise InputError(
            f"Column {reading.column.name!r} has {len(present):,} different values. Choose an outcome with few."
        )
    others = {key: found for key, found in present.items() if key not in events}
    doubtful = [key for key in others if LOOKS_MISSING.fullmatch(key)]
    try:
        reading.refuse_doubtful_na()
    except InputError:
        others["na"] = reading.column.spellings(reading.weights)["na"]
        doubtful.append("na")
    about = {
        "column": reading.column.name,
        "event": event,
        "events": sum(present[key][1] for key in events if key in present),
        "others": [found for key, found in others.items() if key not in doubtful],
        "missing": [others[key][0] for key in doubtful],
    }
    return about, reading.rows_with(present.keys() - set(doubtful))


def _choose_terms(candidates: list[Profile], weights: Array) -> tuple[list[Profile], list[Profile]]:
    """As many as leave half the cases complete, in a model of modest width. The rest are held back."""
    complete, width, chosen = weights, 1, set()
    for found in sorted(candidates, key=lambda found: (-(weights @ found.known), len(found.levels))):
        remaining, columns = complete * found.known, len(found.levels) if found.type == "category" else 1
        if remaining.sum() >= weights.sum() / 2 and width + columns <= _MOST_COLUMNS:
            complete, width = remaining, width + columns
            chosen.add(found.name)
    return [f for f in candidates if f.name in chosen], [f for f in candidates if f.name not in chosen]
