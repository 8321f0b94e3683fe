"""Writing files without losing what was there, and saying plainly why a write failed."""

import errno
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from analysis.errors import InputError
from analysis.system.interrupts import tidying_on_interrupt

CLOSE_IT = "Close it, and run again."
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_WINDOWS_IN_USE = (32, 33)


def explain(error: OSError, place: object) -> str:
    """The place, the cause and a remedy. The place is an argument because a failed write names no file."""
    # `copytree` keeps only the text of the errors that it met.
    if isinstance(error, shutil.Error) and (number := re.search(r"\[Errno (\d+)]", str(error))):
        error = OSError(int(number[1]), os.strerror(int(number[1])))
    if getattr(error, "winerror", None) in _WINDOWS_IN_USE:
        return f"{place}: another program has this file open. {CLOSE_IT}"
    if error.errno in _NO_ROOM:
        remedy = "Make room on that disk, and run again."
    elif sys.platform == "win32" and isinstance(error, PermissionError):
        remedy = "If another program has it open, close it. Otherwise check its permissions."
    else:
        remedy = "Check the path and its permissions."
    return f"{place}: {(error.strerror or str(error)).rstrip('.')}. {remedy}"


def file_at_fault(error: OSError) -> object:
    """A failed copy names its source and its target, and it is the target that has no room."""
    return error.filename2 or error.filename


@contextmanager
def writing(place: object) -> Iterator[None]:
    """Blame this place for any failure of the file system."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(explain(error, place)) from error


def refuse_unwritable(path: Path) -> None:
    if not os.access(path, os.W_OK):
        raise InputError(f"{path}: you may not write here. Change its permissions, or choose another place.")


def write_whole(path: Path, content: bytes, private: bool = False) -> None:
    """Afterwards the file holds either all of `content` or what it held before.

    It keeps its permissions. A new one that is `private` can be read by its owner alone.
    """
    with tidying_on_interrupt(), writing(path):
        if path.exists():
            refuse_unwritable(path)
            if not path.is_file():  # a pipe or a device, which has nothing to lose and must not be replaced
                path.write_bytes(content)
                return
        target = path.resolve()
        # Not from `tempfile`, whose private permissions would survive the rename.
        draft = target.with_name(f".skeptic-{secrets.token_hex(6)}")
        try:
            draft.touch(0o600 if private else 0o666, exist_ok=False)
            with draft.open("wb") as file:
                _copy_permissions(target, draft)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def _copy_permissions(source: Path, target: Path) -> None:
    """As far as they can be: the source may be new, and some disks keep no permissions."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(target, -1, source.stat().st_gid)
            os.chown(target, source.stat().st_uid, -1)
    with suppress(OSError):
        shutil.copymode(source, target)
