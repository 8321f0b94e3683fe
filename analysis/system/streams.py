"""The command's standard output and error, which may be redirected, closed or full."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from analysis.errors import InputError
from analysis.system.files import explain


def _prepared(stream: TextIO | None) -> TextIO:
    if stream is None:  # closed by whoever ran the command, who does not want what it says
        stream = open(os.devnull, "w")  # noqa: SIM115, PTH123  (open until the process ends)
    if isinstance(stream, io.TextIOWrapper):
        if not stream.isatty():
            # Windows would choose a code page that has no minus sign, and change the bytes of `--json -`.
            stream.reconfigure(encoding="utf-8", newline="\n")
        stream.reconfigure(errors="backslashreplace")
    return stream


def _abandon(stream: TextIO) -> None:
    """Or else Python would try the unwritten text again on its way out, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def tell(text: str) -> None:
    """Write to standard error. A full log is no reason to give up the work."""
    try:
        sys.stderr.write(text)
        sys.stderr.flush()
    except OSError:
        with suppress(OSError):
            _abandon(sys.stderr)


@contextmanager
def standard_streams() -> Iterator[None]:
    """Around a whole command, which must by itself report any failure other than that of printing."""
    sys.stdout, sys.stderr = _prepared(sys.stdout), _prepared(sys.stderr)
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except OSError as error:
        _abandon(sys.stdout)
        if not isinstance(error, BrokenPipeError):  # a reader such as `head` has had enough
            tell(explain(error, error.filename or "Standard output") + "\n")
        sys.exit(InputError.exit_status)
