"""The results of a study: the document that `results.json` holds, and the draws behind it."""

import json
import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, ValidationError

from analysis import limits
from analysis.errors import InputError, suggest
from analysis.study.text import decode, read_bytes

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

    from analysis.estimates.sampled import Posterior

FORMAT = 1
Record = dict[str, Any]
Key = tuple[str, str, str, str, frozenset[tuple[str, str]], frozenset[tuple[str, str]]]

FIGURES = ("estimate", "sd", "lower", "upper", "p_greater")


def key_of(record: Record) -> Key:
    """What identifies a record."""
    at, versus = (frozenset((name, str(level)) for name, level in record[side].items()) for side in ("at", "versus"))
    return record["analysis"], record["quantity"], record["method"], record["term"], at, versus


def name_of(record: Record) -> str:
    sides = (", ".join(f"{name} {level}" for name, level in record[side].items()) for side in ("at", "versus"))
    what = " against ".join(filter(None, sides)) or record["term"]
    return f"{record['analysis']}: {record['quantity']} of {what} ({record['method']})"


@dataclass(frozen=True)
class Results:
    document: Record = field(repr=False)
    _posteriors: dict[str, "Posterior"] = field(default_factory=dict, repr=False)

    @cached_property
    def estimates(self) -> "pd.DataFrame":
        """One row for each record of `results.json`."""
        import pandas as pd

        frame = pd.DataFrame(self.document["estimates"])
        return frame if "note" in frame else frame.assign(note=None)

    @cached_property
    def by_key(self) -> dict[Key, Record]:
        return {key_of(record): record for record in self.document["estimates"]}

    def draws(self, analysis: str) -> "xr.Dataset":
        """An analysis's sampled coefficients by chain and draw, one variable for each term."""
        import xarray as xr

        if analysis not in self._posteriors:
            raise InputError(
                f"There are no draws for {analysis!r}: only a regression analysis that `fit` has just run has them. "
                + suggest(analysis, self._posteriors)
            )
        posterior, variables, start = self._posteriors[analysis], {}, 0
        design = posterior.model.design
        categories = {name: p for name, p in design.predictors.items() if p.kind == "category"}
        for term in design.terms:
            crossed = [name for name in term.variables if name in categories]
            block = posterior.beta[start : start + design.width(term)].transpose(1, 2, 0)
            shape = (*block.shape[:2], *(len(categories[name].levels) for name in crossed))
            name = f"{term.name}_coefficient" if term.name in ("chain", "draw") else term.name or "intercept"
            variables[name] = (["chain", "draw", *(f"{n}_level" for n in crossed)], block.reshape(shape))
            start += design.width(term)
        for name, sd in zip(["intercept", *posterior.model.varying], posterior.sigma, strict=False):
            variables[f"cluster_sd_{name}"] = (["chain", "draw"], sd)
        coordinates: dict[str, Any] = {f"{name}_level": list(p.levels) for name, p in categories.items()}
        coordinates |= {"chain": range(posterior.draws.shape[1]), "draw": range(posterior.draws.shape[2])}
        return xr.Dataset(variables, coordinates, {"synthetic": int(self.document["synthetic"])})

    def to_json(self) -> str:
        """Strict JSON with one record to a line, so that a text diff of two files is readable."""
        dump = json.JSONEncoder(allow_nan=False).encode
        sections = [f" {dump(name)}: {dump(body)}" for name, body in self.document.items() if name != "estimates"]
        records = ",\n".join(f"  {dump(record)}" for record in self.document["estimates"])
        return "{\n" + ",\n".join([*sections, f' "estimates": [\n{records}\n ]']) + "\n}\n"

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_bytes(self.to_json().encode())


class _Identity(BaseModel, strict=True):
    term: str
    at: dict[str, str | int]
    versus: dict[str, str]


class _Estimate(_Identity):
    analysis: str
    quantity: str
    method: str
    estimate: float | None
    sd: float | None
    lower: float | None
    upper: float | None
    p_greater: float | None
    mcse: dict[str, float] | None
    median: float | None = None


class _Finding(_Identity):
    verdict: str


class _Details(BaseModel):
    findings: list[_Finding] = []


class _File(BaseModel):
    file: str
    sha256: str


class _Provenance(BaseModel):
    data: list[_File]
    settings: Record
    seed: int
    versions: dict[str, str]
    platform: str


class _Document(BaseModel):
    """As much of the format as `verify` and `diff` rely on."""

    format: Literal[1]
    analyses: Record
    details: dict[str, _Details]
    provenance: _Provenance
    estimates: list[_Estimate]


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a number in strict JSON")


def load(path: str | os.PathLike[str]) -> Results:
    """Open a `results.json`."""
    remedy = "Use a file that `skeptic fit --json` or `skeptic render` wrote."
    text = decode(read_bytes(Path(path), limits.FILE_BYTES), str(path))
    try:
        document = json.loads(text, parse_constant=_refuse_constant)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: this is not valid JSON ({error}). {remedy}") from None
    version = document.get("format") if isinstance(document, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise InputError(f"{path}: format {version} is newer than this release reads. Upgrade skeptical-priors.")
    try:
        _Document.model_validate(document)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "its top"
        raise InputError(
            f"{path}: this is not a results file of format {FORMAT} (at {place}: {fault['msg']}). {remedy}"
        ) from None
    return Results(document)
