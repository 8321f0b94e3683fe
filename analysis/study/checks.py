"""Rules that tie one part of a study file to another.

They run on the plain data, whatever else is wrong with it, so that all of a file's errors come at once.
"""

import posixpath
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from analysis import limits
from analysis.errors import suggest
from analysis.study.models import DEFAULT_PRIORS, LARGEST_SD, SMALLEST_SD, split_term
from analysis.study.sections import as_list, one_or_more
from analysis.study.syntax import Place
from analysis.study.text import fold

Problems = Iterator[tuple[Place, str]]

_UNUSED = {
    "juries": ("data", "outcome", "analyses", "variables", "priors", "main", "stages", "shares"),
    "shares": ("outcome", "analyses", "priors", "main", "stages"),
}
_TYPE_OF_KEY = {
    "is": "binary",
    "is_not": "binary",
    "levels": "category",
    "breaks": "category",
    "per": "number",
    "center": "number",
}


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _texts(value: Any) -> list[str]:
    value = as_list(value)
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def _number(text: Any) -> float | None:
    try:
        return float(text)
    except (TypeError, ValueError):
        return None


def cross_check(study: dict[str, Any], has_frame: bool = False) -> Problems:
    """`has_frame` says that a DataFrame stands in for the case file."""
    section = "juries" if "juries" in study else "data"
    if not has_frame and _mapping(study.get(section)) and "file" not in study[section]:
        yield (section, "file"), "this is required. Add it."
    for kind, unused in _UNUSED.items():
        for key in unused if kind in study else ():
            if key in study:
                yield (key,), f"a study with `{kind}` has no use for this key. Move it to a study of its own."
    if "juries" in study:
        yield from _check_juries(_mapping(study["juries"]))
        return
    analyses = {name: _mapping(body) for name, body in _mapping(study.get("analyses")).items()}
    own_outcomes = bool(analyses) and all("outcome" in analysis for analysis in analyses.values())
    needed = {
        "data": not has_frame,
        "outcome": not own_outcomes and "shares" not in study,
        "analyses": "shares" not in study,
    }
    for key in (key for key in needed if needed[key] and study.get(key, {}) == {}):
        yield (key,), "this key is required, unless the study has `juries` or `shares`. Add it."
    yield from _check_data(_mapping(study.get("data")))
    for place, holder in [((), study), *((("analyses", name), analysis) for name, analysis in analyses.items())]:
        if outcome := _mapping(holder.get("outcome")):
            yield from _check_outcome((*place, "outcome"), outcome, _mapping(study.get("data")))
    variables = {name: _mapping(body) for name, body in _mapping(study.get("variables")).items()}
    if "stages" in study:
        yield from _check_stages(_texts(study["stages"]), analyses, _mapping(study.get("outcome")), variables)
    if variables.get(str(_mapping(study.get("shares")).get("variable")), {}).get("type") == "number":
        yield ("shares", "variable"), "a number has no groups. Make it a category, and band it with `breaks`."
    groups = [*DEFAULT_PRIORS, *_mapping(study.get("priors"))]
    used = [*DEFAULT_PRIORS, *(body["prior"] for body in variables.values() if isinstance(body.get("prior"), str))]
    for group in _mapping(study.get("priors")):
        if group not in used:
            yield ("priors", group), f"no variable uses the group {group!r}. {suggest(group, used)}"
    for name, variable in variables.items():
        yield from _check_variable(name, variable, groups)
    for name, analysis in analyses.items():
        yield from _check_analysis(("analyses", name), analysis, variables, groups)
    if isinstance(main := study.get("main"), str) and main not in analyses:
        yield ("main",), f"there is no analysis {main!r}. {suggest(main, analyses)}"


def _check_data(data: dict[str, Any]) -> Problems:
    for key in ("file", "id"):
        listed = [posixpath.normpath(name.replace("\\", "/")) for name in _texts(data.get(key))]
        if len(set(listed)) < len(listed):
            yield ("data", key), "a name is listed twice. Keep one."
    derived = [fold(name) for name in _mapping(data.get("derive"))]
    if len(set(derived) - {""}) < len(derived):
        yield ("data", "derive"), "each new column needs a name of its own, whatever the letter case."
    rules = one_or_more(data.get("take", []))
    if rules and "id" not in data and rules != ["all"]:
        yield ("data", "take"), "this key needs `id` beside it, to say which rows are one case."
    if "id_case" in data and "id" not in data:
        yield ("data", "id_case"), "this key needs `id` beside it, to say which rows are one case."
    if len(rules) > 1 and ("all" in rules or _texts(rules[:-1])):
        yield ("data", "take"), "`all` stands alone, and no rule can follow `first` or `last`. Remove the rest."


def _check_outcome(place: Place, outcome: dict[str, Any], data: dict[str, Any]) -> Problems:
    counted = "events" in outcome or "out_of" in outcome
    if "events" in outcome and "column" in outcome and "out_of" not in outcome:
        yield (*place, "events"), "this key names a column of counts, beside `out_of`. Did you mean 'event'?"
        return
    for key in ("events", "out_of") if counted else ("column", "event"):
        if key not in outcome:
            yield (*place, key), "this is required. Add it."
    for key in ("column", "event", "non_event"):
        if counted and key in outcome:
            yield (*place, key), "an outcome with `events` and `out_of` has no use for this key. Remove it."
    if counted and "count" in data:
        yield ("data", "count"), "`outcome.out_of` already counts each row's cases. Remove this key."
    if set(map(fold, _texts(outcome.get("events")))) & set(map(fold, _texts(outcome.get("out_of")))):
        yield (*place, "out_of"), "this is the column under `events`. Name the one that counts all the cases."
    yield from _check_overlap(place, outcome, "event", "non_event")


def _check_stages(stages: list[str], analyses: dict[str, Any], outcome: Any, variables: dict[str, Any]) -> Problems:
    place = ("stages",)
    if unknown := [name for name in stages if name not in analyses]:
        yield place, f"there is no analysis {unknown[0]!r}. {suggest(unknown[0], analyses)}"
        return
    if len(set(stages)) < max(2, len(stages)):
        yield place, "list two or more different analyses, in order."
        return
    if "stages" in analyses:
        yield ("analyses", "stages"), "the results keep this name for all the stages together. Rename the analysis."
    outcomes = [_mapping(analyses[name].get("outcome")) or outcome for name in stages]
    for (earlier, before), (name, own) in pairwise(zip(stages, outcomes, strict=True)):
        if all(own.get(key) == before.get(key) for key in ("column", "event", "events")):
            yield place, f"{name!r} has the outcome of {earlier!r}. Give each stage its own `outcome`."
        elif fold(str(own.get("out_of"))) != fold(str(before.get("events"))):
            yield place, f"with counts, the `out_of` of {name!r} must be the `events` of {earlier!r}."
    shared = [
        one
        for one in _texts(analyses[stages[0]].get("focus"))
        if all(one in _texts(analyses[name].get("focus")) for name in stages)
    ]
    if not shared or variables.get(shared[0], {}).get("type") == "number" or shared[0] == "stage":
        yield place, "the stages must share a focus that has groups, and is not called `stage`. Give each the same."


def _check_overlap(place: Place, section: dict[str, Any], yes: str, no: str) -> Problems:
    for value in _texts(section.get(no)):
        if fold(value) in map(fold, _texts(section.get(yes))):
            yield (*place, no), f"{value!r} is also under `{yes}`. List it once."


def _check_variable(name: str, variable: dict[str, Any], groups: list[str]) -> Problems:
    place = ("variables", name)
    if ":" in name or name in ("intercept", ""):
        yield (place, "a variable cannot be called `intercept` or hold a colon. Rename it, and give its `column`.")
    for key, kind in _TYPE_OF_KEY.items():
        if key in variable and variable.get("type") != kind and variable.get("type") in _TYPE_OF_KEY.values():
            yield (*place, key), f"this key belongs to `type: {kind}`. Change the type, or remove the key."
    if "is_not" in variable and "is" not in variable:
        yield (*place, "is_not"), "this key needs `is` beside it, to list the values that count as yes."
    yield from _check_overlap(place, variable, "is", "is_not")
    prior = variable.get("prior")
    if (sd := _number(prior)) is not None:
        if not SMALLEST_SD <= sd <= LARGEST_SD:
            yield (*place, "prior"), f"a prior SD must lie between {SMALLEST_SD:g} and {LARGEST_SD:,.0f}."
    elif isinstance(prior, str) and prior not in groups:
        yield (*place, "prior"), f"there is no prior group {prior!r}. {suggest(prior, groups)}"
    yield from _check_levels(place, variable)
    describe = variable.get("describe")
    if isinstance(describe, str) and "{}" not in describe and variable.get("type") != "binary":
        yield (*place, "describe"), 'this needs {} where the level goes, as in "{} jurors", with the quotes.'


def _check_levels(place: Place, variable: dict[str, Any]) -> Problems:
    levels, breaks = variable.get("levels"), _texts(variable.get("breaks"))
    gathered = [value for values in _mapping(levels).values() for value in _texts(values)]
    for listed in (_texts(levels) or list(_mapping(levels)), gathered):
        seen: set[str] = set()
        for value in listed:
            if fold(value) in seen:
                yield (*place, "levels"), f"{value!r} is listed twice. Each value belongs to one level."
            seen.add(fold(value))
    if isinstance(levels, list) and any(isinstance(level, dict) for level in levels):
        yield (*place, "levels"), "a condition needs a level's name, as in {Black: Black, Other: {not: Black}}."
    cuts = [cut for cut in map(_number, breaks) if cut is not None]
    if any(low >= high for low, high in pairwise(cuts)):
        yield (*place, "breaks"), "the breaks must rise from left to right. Sort them."
    if breaks and levels is not None and len(_texts(levels)) != len(breaks) + 1:
        yield ((*place, "levels"), f"{len(breaks)} breaks make {len(breaks) + 1} bands. List one name for each.")


def _check_analysis(place: Place, analysis: dict[str, Any], variables: dict[str, Any], groups: list[str]) -> Problems:
    terms = [split_term(term) for term in _texts(analysis.get("terms"))]
    mains = [parts[0] for parts in terms if len(parts) == 1]
    seen: set[frozenset[str]] = set()
    for index, parts in enumerate(terms):
        here = (*place, "terms", index)
        if len(parts) > 2 or len(set(parts)) < len(parts):
            yield here, f"{':'.join(parts)!r} must join exactly two different variables."
        elif frozenset(parts) in seen:
            yield here, f"{':'.join(parts)!r} is listed twice. Keep one."
        seen.add(frozenset(parts))
        for name in parts:
            if name not in variables:
                yield here, f"there is no variable {name!r}. {suggest(name, variables)}"
            elif name not in mains:
                yield here, f"an interaction needs both of its main effects. Add {name!r} to the terms."
    focus = _texts(analysis.get("focus"))
    for index, name in enumerate(focus):
        if name not in mains:
            yield ((*place, "focus", index), f"{name!r} is not among this analysis's terms. {suggest(name, mains)}")
        elif name in focus[:index]:
            yield (*place, "focus", index), f"{name!r} is listed twice. Keep one."
    for name, pairs in _mapping(analysis.get("compare")).items():
        yield from _check_comparisons((*place, "compare", name), name, pairs, focus, variables.get(name, {}))
    if "cluster" in focus and "publish" in _mapping(analysis.get("cluster")):
        yield (*place, "focus"), "the results keep the name `cluster` for the published clusters. Rename the variable."
    categories = [name for name in mains if variables.get(name, {}).get("type") == "category"]
    for name in _mapping(analysis.get("at")):
        if name not in categories:
            yield ((*place, "at", name), f"{name!r} is not a category of this analysis. {suggest(name, categories)}")
    for group in _mapping(analysis.get("priors")):
        if group not in groups:
            yield (*place, "priors", group), f"there is no prior group {group!r}. {suggest(group, groups)}"


def _check_comparisons(place: Place, name: str, pairs: Any, focus: list[str], variable: dict[str, Any]) -> Problems:
    if name not in focus:
        yield place, f"{name!r} is not a focus of this analysis. {suggest(name, focus)}"
    elif variable.get("type") == "number":
        yield place, "a number has no levels to compare. Remove this, or band it with `breaks`."
    seen: list[set[str]] = []
    for pair in [pairs] if _texts(pairs) else pairs if isinstance(pairs, list) else []:
        levels = set(map(fold, _texts(pair)))
        if len(levels) != 2 or len(_texts(pair)) != 2:
            yield place, "each comparison is two different levels, as in [[Black, White]]."
        elif levels in seen:
            yield place, f"{' and '.join(_texts(pair))} are compared twice. Keep one direction."
        seen.append(levels)


def _check_juries(juries: dict[str, Any]) -> Problems:
    groups = _texts(juries.get("groups"))
    if len(set(map(fold, groups))) < len(groups):
        yield ("juries", "groups"), "a group is listed twice. Keep one."
    yield from _check_overlap(("juries", "verdict"), _mapping(juries.get("verdict")), "event", "non_event")
    for key in ("prior", "population"):
        for group in _mapping(juries.get(key)):
            if group not in groups:
                yield ("juries", key, group), f"there is no group {group!r}. {suggest(group, groups)}"
    shares = _mapping(juries.get("population"))
    if shares and (set(groups) - set(shares) or not any(map(_number, shares.values()))):
        yield ("juries", "population"), "give a share for every group, not all of them zero."
    most = min(3_001, int(limits.JURY_GRID_CELLS ** (1 / max(len(groups), 2))))
    if (_number(juries.get("grid")) or 0) > most:
        yield (("juries", "grid"), f"this is past the limit of {most:,} points for {len(groups)} groups. Use fewer.")
