"""The results of a study: what `results.json` holds, and the draws behind it."""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from analysis import limits
from analysis.errors import InputError, suggest
from analysis.results.migration import migrated
from analysis.results.saving import refuse_to_overwrite
from analysis.results.schema.document import FORMAT, Document, adapter
from analysis.results.schema.estimates import Estimate, Key
from analysis.study.text import decode, read_bytes
from analysis.system.files import write_whole

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr


@dataclass(frozen=True)
class Results:
    typed: Document = field(repr=False)
    _draws: Mapping[str, Callable[[], "xr.Dataset"]] = field(default_factory=dict, repr=False)

    @cached_property
    def document(self) -> dict[str, Any]:
        """Everything that `results.json` holds, as plain data."""
        return self.typed.model_dump(mode="json")

    @cached_property
    def estimates(self) -> "pd.DataFrame":
        """One row for each record of `results.json`."""
        import pandas as pd

        frame = pd.DataFrame(self.document["estimates"])
        return frame if "note" in frame else frame.assign(reason=None, note=None)

    @cached_property
    def by_key(self) -> dict[Key, Estimate]:
        return {record.key: record for record in self.typed.estimates}

    def draws(self, analysis: str) -> "xr.Dataset":
        """The stated model's sampled coefficients by chain and draw, one variable for each term."""
        if analysis not in self._draws:
            raise InputError(
                f"There are no draws for {analysis!r}: only an analysis that `fit` has just sampled has them. "
                + suggest(analysis, self._draws)
            )
        return self._draws[analysis]().assign_attrs(synthetic=int(self.typed.synthetic))

    def without_filing(self) -> "Results":
        return replace(self, typed=self.typed.model_copy(update={"filing": None}))

    def to_json(self) -> str:
        """Strict JSON with one record to a line, so that a text diff of two files is readable."""
        dump = json.JSONEncoder(allow_nan=False).encode
        sections = [f" {dump(name)}: {dump(body)}" for name, body in self.document.items() if name != "estimates"]
        records = ",\n".join(f"  {dump(record)}" for record in self.document["estimates"])
        return "{\n" + ",\n".join([*sections, f' "estimates": [\n{records}\n ]']) + "\n}\n"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a new file, or replace earlier results. Any other file is left alone."""
        refuse_to_overwrite(Path(path))
        write_whole(Path(path), self.to_json().encode())


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a number in strict JSON")


def holds_results(path: str | os.PathLike[str]) -> bool:
    """Whether a file is results, and not a study, which may be written as JSON too but has no `format`."""
    try:
        return "format" in json.loads(read_bytes(Path(path), limits.FILE_BYTES))
    except (ValueError, TypeError, RecursionError):
        return Path(path).name == "results.json"


def load(path: str | os.PathLike[str]) -> Results:
    """Open a `results.json`, of this format or an earlier one."""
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
        return Results(adapter().validate_python(migrated(document) if version else document))
    except ValidationError as error:
        fault = error.errors()[0]
        cause = f"at {'.'.join(map(str, fault['loc'][1:] or fault['loc'])) or 'its top'}: {fault['msg']}"
    except (LookupError, TypeError, AttributeError, ArithmeticError, AssertionError, ValueError) as error:
        cause = f"it is of format 1, but is damaged at {error}"
    raise InputError(f"{path}: this is not a results file ({cause}). {remedy}")
