"""Where results may be saved: in a new file or over earlier results, and never over anything else."""

import json
from pathlib import Path

from analysis import limits
from analysis.errors import InputError
from analysis.system.files import refuse_unwritable, writing

# Every format of results.json has these, and a study file may have none of them.
_KEYS_OF_RESULTS = {"format", "provenance", "estimates"}


def refuse_to_overwrite(path: Path) -> None:
    with writing(path):
        if path.is_dir():
            raise InputError(f"{path}: this is a folder. Name a file for the results.")
        if not path.parent.is_dir():
            raise InputError(f"{path}: there is no folder {path.parent}. Make it, or name another file.")
        if path.is_file() and path.stat().st_size and not _has_every_key_of_results(path):
            raise InputError(f"{path}: this file exists and holds no results, so it is left alone. Name another.")
        refuse_unwritable(path if path.exists() else path.parent)


def _has_every_key_of_results(path: Path) -> bool:
    if path.stat().st_size > limits.FILE_BYTES:
        return False
    try:
        document = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        return False
    return isinstance(document, dict) and document.keys() >= _KEYS_OF_RESULTS
