"""What a result was made from, and with."""

import hashlib
import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from numpy.lib.introspect import opt_func_info

from analysis.cases.clean.source import public_name
from analysis.inference.blas import blas_kernels
from analysis.results.schema.document import UNIDENTIFIED, InputFile, Provenance
from analysis.study.loader import StudyFile
from analysis.study.pages import files_of_page
from analysis.system.portable import command_line, path_from

_LAYERS = ("study", "cases", "inference", "model", "fits", "findings", "questions", "results")
_PACKAGES = ("skeptical-priors", "numpy", "scipy")


def _arithmetic() -> str:
    """A digest of the routines that this processor selects, since they set the last digits of every sum."""
    if not blas_kernels():
        return UNIDENTIFIED
    loops = sorted({loop["current"] for function in opt_func_info().values() for loop in function.values()})
    return hashlib.sha256(repr((loops, blas_kernels(), platform.libc_ver())).encode()).hexdigest()[:12]


@cache
def _code() -> str:
    """A digest of the code before the seam. Two commits may share a version number and still draw differently."""
    package = Path(__file__).parents[1]
    files = [package / "policy.py", *(path for layer in _LAYERS for path in (package / layer).rglob("*.py"))]
    return hashlib.sha256("".join(sorted(path.read_text("utf-8") for path in files)).encode()).hexdigest()[:12]


def _settings(study_file: StudyFile) -> dict[str, Any]:
    """The study file as it was understood, without its seed, its pages or any local path."""
    settings = study_file.study.model_dump(mode="json", by_alias=True, exclude_defaults=True, exclude={"seed", "pages"})
    main = settings.get("juries") or settings["data"]
    if study_file.frame is not None:
        main.pop("file", None)
    for section in (section for section in (main, *main.get("join", [])) if "file" in section):
        named = section["file"]
        section["file"] = public_name(named) if isinstance(named, str) else list(map(public_name, named))
    return settings


def _pages(study_file: StudyFile) -> list[InputFile]:
    paths = (path for name in study_file.study.pages for path in files_of_page(study_file.resolve(name), name))
    return [
        InputFile(
            file=public_name(path_from(study_file.folder, path)), sha256=hashlib.sha256(path.read_bytes()).hexdigest()
        )
        for path in dict.fromkeys(paths)
    ]


def _provenance(study_file: StudyFile, hashes: dict[str, str]) -> Provenance:
    name = study_file.name
    outside = any(public_name(file) != file.removeprefix("./") for _, file in study_file.named_files())
    command = command_line(["skeptic", "render", name] + ["--trust"] * bool(study_file.study.pages or outside))
    return Provenance(
        study=InputFile(file=name, sha256=study_file.sha256),
        data=[InputFile(file=file, sha256=digest) for file, digest in hashes.items()],
        pages=_pages(study_file),
        settings=_settings(study_file),
        seed=study_file.study.seed,
        versions={"python": platform.python_version(), "code": _code()}
        | {package: version(package) for package in _PACKAGES},
        platform=f"{platform.system()} {platform.machine()} {_arithmetic()}",
        command=command if study_file.frame is None else "analysis.render(study, cases=frame)",
    )


def front_matter(study_file: StudyFile, hashes: dict[str, str]) -> dict[str, Any]:
    """The fields that the results of every kind of study begin with."""
    about = study_file.study.model_dump(include={"title", "source", "author", "date", "synthetic"})
    return about | {"provenance": _provenance(study_file, hashes)}
