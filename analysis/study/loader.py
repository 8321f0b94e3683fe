"""Reading a study file, and pointing at its lines when something is wrong."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args, get_origin

from pydantic import BaseModel, ValidationError

from analysis import limits
from analysis.errors import CheckFailed, InputError, StudyError, suggest
from analysis.study.checks import Problems, cross_check
from analysis.study.models import Study
from analysis.study.syntax import Parsed, Place, parse
from analysis.study.text import read_bytes, read_text

_MOST_PROBLEMS = 100
_EXPECTED = {
    "dict_type": "keys with values, such as {a: b}",
    "model_type": "keys with values, such as {a: b}",
    "list_type": "a list, such as [a, b]",
    "tuple_type": "a list of two numbers, such as [1, 1]",
    "string_type": "text, in quotes if it holds a colon or a bracket",
    "string_too_short": "a value",
    "float_parsing": "a number, written with a decimal point",
    "int_parsing": "a whole number",
    "bool_parsing": "true or false",
}


@dataclass(frozen=True)
class Lines:
    """Where each key of a study stands. One that was given as a mapping has no line numbers."""

    name: str
    numbers: dict[Place, int]

    def line(self, place: Place) -> int:
        return next((self.numbers[place[:n]] for n in range(len(place), 0, -1) if place[:n] in self.numbers), 1)

    def error(self, place: Place, message: str) -> InputError:
        keys = ".".join(str(part) for part in place if isinstance(part, str))
        line = f", line {self.line(place)}" if self.numbers else ""
        return InputError(f"{self.name}{line}, {keys}: {message}")

    @contextmanager
    def locating(self, place: Place) -> Iterator[None]:
        """Give any failure its place in the study: its own if it has one, or else this."""
        try:
            yield
        except StudyError as failure:
            raise self.error(failure.place, str(failure)) from None
        except (CheckFailed, InputError) as failure:
            raise type(failure)(str(self.error(place, str(failure)))) from None

    def refuse(self, problems: Iterable[tuple[Place, str]]) -> None:
        ordered = sorted(dict.fromkeys(problems), key=lambda problem: self.line(problem[0]))
        if ordered:
            raise InputError("\n".join(str(self.error(*problem)) for problem in ordered[:_MOST_PROBLEMS]))


@dataclass(frozen=True)
class StudyFile:
    """A study, with where it came from. Only the reading of files and the provenance need more than `study`."""

    study: Study
    folder: Path  # that its file names are relative to
    name: str
    lines: Lines
    sha256: str
    frame: Any = field(default=None, repr=False, compare=False)  # a DataFrame that stands in for the case file

    def resolve(self, name: str) -> Path:
        return self.folder / name.replace("\\", "/")

    def named_files(self) -> Iterator[tuple[Place, str]]:
        if self.study.juries and self.study.juries.file and self.frame is None:
            yield ("juries", "file"), self.study.juries.file
        if self.study.data:
            for index, file in enumerate(self.study.data.files if self.frame is None else []):
                yield ("data", "file", index), file
            for index, join in enumerate(self.study.data.join):
                yield ("data", "join", index, "file"), join.file
        for index, page in enumerate(self.study.pages):
            yield ("pages", index), page


def load_study(
    study: str | os.PathLike[str] | Mapping[str, Any], trust: bool = False, cases: Any = None, pages: bool = True
) -> StudyFile:
    """From a file, or from a mapping with the same keys, whose files are found from the working folder.

    `cases` is a DataFrame to use in place of the case file. Without `pages`, the author's own are ignored.
    """
    if isinstance(study, Mapping):
        path, content = Path("study.yml"), _as_json(study)
        parsed, lines = parse(content.decode(), "The study"), Lines("The study", {})
    elif isinstance(study, str | os.PathLike):
        path = Path(study)
        content = read_bytes(path, limits.STUDY_BYTES)
        parsed = parse(read_text(content, str(path)), str(path))
        lines = Lines(str(path), parsed.lines)
    else:
        raise InputError(f"A study is a path or a mapping, not a {type(study).__name__}. Pass a DataFrame as `cases`.")
    if not isinstance(parsed.data, dict):
        raise InputError(f"{path}: this is not a study file, which holds keys such as `title`. See `skeptic init`.")
    if cases is not None and "juries" not in parsed.data:
        parsed.data.setdefault("data", {})
    checked = _validated(parsed, lines, has_frame=cases is not None)
    checked = checked if pages else checked.model_copy(update={"pages": []})
    study_file = StudyFile(checked, path.parent, path.name, lines, hashlib.sha256(content).hexdigest(), cases)
    lines.refuse(_check_files(study_file, trust))
    return study_file


def _as_json(study: Mapping[str, Any]) -> bytes:
    """As JSON a mapping is YAML too, so it is read and checked by the very same rules as a file."""

    def plain(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {str(name): plain(inner) for name, inner in value.items() if inner is not None}
        if isinstance(value, str) or not isinstance(value, Iterable):
            return value
        return [plain(inner) for inner in (sorted(value, key=str) if isinstance(value, set) else value)]

    try:
        return json.dumps(plain(study), default=str, ensure_ascii=False).encode()
    except (RecursionError, TypeError, ValueError) as error:
        raise InputError(f"The study must hold only mappings, lists, text, numbers and dates ({error}).") from None


def _validated(parsed: Parsed, lines: Lines, has_frame: bool) -> Study:
    problems = [*parsed.problems, *cross_check(parsed.data, has_frame)]
    try:
        study = Study.model_validate(parsed.data)
    except ValidationError as error:
        explained = {place for place, _ in problems}
        problems += [(place, text) for place, text in _explain(error, parsed.data) if not _said(place, explained)]
    lines.refuse(problems)
    return study


def _said(place: Place, explained: set[Place]) -> bool:
    """Whether the list that holds this item already has a message, which will be the more exact."""
    return bool(place) and isinstance(place[-1], int) and place[:-1] in explained


def _check_files(study_file: StudyFile, trust: bool) -> Problems:
    remedy = "If you trust the study's author, run again with --trust."
    if study_file.study.pages and not trust:
        yield ("pages",), f"pages can run code on this computer. {remedy}"
    folder = study_file.folder.resolve()
    for place, name in study_file.named_files():
        path = study_file.resolve(name)
        if "\0" in name:
            yield place, f"{name!r} cannot be a file's name. Check it."
        elif not trust and (not Path(os.path.realpath(path)).is_relative_to(folder)):
            yield place, f"{name!r} lies outside the study's folder. {remedy}"
        elif not os.path.isfile(path):  # noqa: PTH113  (false, where Path raises, for a name that is too long)
            neighbours = sorted(other.name for other in folder.iterdir() if other.is_file())
            yield place, f"there is no file {name!r} beside the study file. {suggest(name, neighbours)}"


def _explain(error: ValidationError, data: Any) -> Problems:
    """Pydantic's errors in the study file's own terms, one for each place."""
    explained: dict[Place, str] = {}
    for detail in error.errors():
        place, kind, found = _within(data, detail["loc"]), detail["type"], detail["input"]
        if kind == "rule":
            message = detail["msg"]
        elif kind == "extra_forbidden" and str(place[-1]).isdigit():
            message = "a comma has split a number in two. Write it without thousands separators."
        elif kind == "extra_forbidden":
            message = f"there is no such key here. {suggest(str(place[-1]), _keys_at(place[:-1]))}"
        elif kind == "missing":
            place, message = (*place, detail["loc"][-1]), "this is required. Add it."
        elif kind in ("literal_error", "enum"):
            choices = [choice.strip("' ") for choice in detail["ctx"]["expected"].replace(" or ", ",").split(",")]
            message = f"{found!r} is not allowed. {suggest(str(found), choices)}"
        else:
            rule = f"expected {_EXPECTED[kind]}" if kind in _EXPECTED else detail["msg"].lower()
            message = f"{rule}, but found {'nothing' if found == '' else repr(found)[:60]}."
        explained.setdefault(place, message)
    return iter(explained.items())


def _within(data: Any, location: Place) -> Place:
    """The part of an error's location that exists in the file. The rest names branches of unions."""
    place: list[str | int] = []
    for part in location:
        if (isinstance(data, dict) and part in data) or (isinstance(data, list) and part in range(len(data))):
            place.append(part)
            data = data[part]  # type: ignore[index]
    return tuple(place)


def _keys_at(place: Place) -> list[str]:
    model: type[BaseModel] = Study
    parts = (part for part in place if isinstance(part, str))
    for part in parts:
        fields = {field.alias or name: field for name, field in model.model_fields.items()}
        model, names_between = next(_sections_in(fields[part].annotation))
        for _ in range(names_between):
            next(parts)
    return [field.alias or name for name, field in model.model_fields.items()]


def _sections_in(annotation: Any, depth: int = 0) -> Iterator[tuple[type[BaseModel], int]]:
    """Each section that a key may hold, with the number of mappings of the user's own names on the way to it."""
    if get_origin(annotation) is None and isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation, depth
    for inner in get_args(annotation):
        yield from _sections_in(inner, depth + (get_origin(annotation) is dict))
