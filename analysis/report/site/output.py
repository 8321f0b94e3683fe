"""The output folder. The folder itself stays, and only the files that a render made are replaced.

A finished site is copied to `new`, inside the folder, so that every later step is a rename on one disk. The earlier
files then move to `old`, and the new ones into their places. The manifest moves last: until it has, `_settle` can
put everything back, whether at once or, after a power cut, on the next render.
"""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from analysis.errors import InputError, quoted
from analysis.report.site.cache import taking_turns
from analysis.system.files import CLOSE_IT, refuse_unwritable, writing
from analysis.system.interrupts import tidying_on_interrupt

MANIFEST = ".skeptic-files"
_SWAP = ".skeptic-swap"
_OUR_HIDDEN_FILE = ".nojekyll"
# What hosts and systems keep in a folder or at the top of a disk. Hidden names, such as .git, are left alone too.
_LEFT_ALONE = {"CNAME", "Thumbs.db", "desktop.ini", "lost+found", "System Volume Information", "$RECYCLE.BIN"}
_OFFICE_LOCK = "~$"
_HELD_WHILE_OPEN = (".pdf", ".xlsx", ".docx", ".csv")


def _is_left_alone(name: str) -> bool:
    return name in _LEFT_ALONE or (name.startswith(".") and name != _OUR_HIDDEN_FILE)


def _files(folder: Path) -> list[str]:
    """All but those that are left alone. A link counts as a file, and is not followed."""
    names = []
    for path in folder.iterdir() if folder.is_dir() else []:
        if _is_left_alone(path.name):
            continue
        if path.is_dir() and not path.is_symlink():
            names += [f"{path.name}/{name}" for name in _files(path)]
        else:
            names.append(path.name)
    return sorted(names)


def _listed(folder: Path) -> set[str]:
    manifest = folder / MANIFEST
    return set(manifest.read_text("utf-8", "replace").splitlines()) if manifest.is_file() else set()


def write_manifest(site: Path) -> None:
    (site / MANIFEST).write_bytes("".join(f"{name}\n" for name in _files(site)).encode())


def refuse_foreign(out: Path) -> None:
    """Raise now whatever would stop a finished site from going into this folder."""
    with taking_turns("output"):
        _prepare(out)


def _prepare(out: Path) -> list[str]:
    """The files to be replaced."""
    with writing(out):
        nearest = next(folder for folder in (out, *out.absolute().parents) if folder.exists())
        if not nearest.is_dir():
            raise InputError(f"{nearest}: this is a file, and the output is a folder. Choose another --out.")
        refuse_unwritable(nearest)
        _settle(out)
        present, ours = _files(out), _listed(out) | {_OUR_HIDDEN_FILE}
    _refuse_open(out, present)
    if foreign := [name for name in present if name not in ours]:
        raise InputError(
            f"{out}: a render replaces what is in this folder, but it holds files that no render made "
            f"({quoted(foreign, 3)}). Nothing was changed. Move them, or choose another --out."
        )
    return present


def _refuse_open(out: Path, names: list[str]) -> None:
    for path in (out / name for name in names):
        if path.name.startswith(_OFFICE_LOCK):
            raise InputError(
                f"{path}: Excel or Word has a file in this folder open. {CLOSE_IT} If none is open, delete this one."
            )
        if path.suffix in _HELD_WHILE_OPEN:
            with writing(path):
                path.rename(path)  # changes nothing, but Windows refuses it for an open file


def replace_output(site: Path, out: Path) -> None:
    write_manifest(site)
    out = out.absolute()
    new, old, names = out / _SWAP / "new", out / _SWAP / "old", [*_files(site), MANIFEST]
    with tidying_on_interrupt(), taking_turns("output"):
        earlier, existed = _prepare(out), out.exists()
        try:
            with writing(out):
                # Made afresh, not copied with their permissions, so that they take on those of the folder.
                for name in names:
                    (new / name).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(site / name, new / name)
                old.mkdir()
            _move(earlier, out, old, blame=out)
            _remove_empty_folders(out, earlier, needed=names)
            _move(names, new, out, blame=out)
        finally:
            with writing(out):
                _settle(out)
            if not existed:
                with suppress(OSError):
                    out.rmdir()  # only if the swap failed, and left it empty


def _move(names: Iterable[str], source: Path, target: Path, blame: Path) -> None:
    for name in names:
        with writing(blame / name):
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            (source / name).replace(target / name)


def _remove_empty_folders(out: Path, emptied: list[str], needed: list[str]) -> None:
    before, after = ({folder for name in names for folder in Path(name).parents[:-1]} for names in (emptied, needed))
    for folder in sorted(before - after, reverse=True):
        with suppress(OSError):
            (out / folder).rmdir()


def _settle(out: Path) -> None:
    """Undo a swap that did not finish, and clear its folder away. This may itself be cut short and run again."""
    new, old = out / _SWAP / "new", out / _SWAP / "old"
    if (out / _SWAP).is_symlink() or not (out / _SWAP).exists():
        return
    if old.exists() and (new / MANIFEST).exists():
        incoming, earlier = _listed(new), _files(old)
        arrived = [name for name in _files(out) if name in incoming and not os.path.lexists(new / name)]
        _move(arrived, out, new, blame=out)
        _remove_empty_folders(out, _files(new), needed=earlier)
        _move(earlier, old, out, blame=out)
        (new / MANIFEST).unlink()
    shutil.rmtree(out / _SWAP)
