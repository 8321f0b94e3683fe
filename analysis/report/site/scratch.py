"""The temporary folder in which a report is built. It holds results, so it must not outlive the command."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from analysis.errors import InputError
from analysis.system.files import explain, file_at_fault
from analysis.system.interrupts import tidying_on_interrupt


@contextmanager
def scratch_folder() -> Iterator[Path]:
    try:
        # On Windows a virus scanner may still hold a file, which is no reason to fail a finished build.
        with tidying_on_interrupt(), tempfile.TemporaryDirectory(prefix="skeptic-", ignore_cleanup_errors=True) as name:
            # Resolved, because macOS reaches this folder by a link and Windows by a shortened name.
            yield Path(name).resolve()
    except OSError as error:
        place = file_at_fault(error) or f"The temporary folder {tempfile.tempdir or ''}".strip()
        raise InputError(explain(error, place)) from error
