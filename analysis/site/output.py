"""The output folder. It is replaced whole, only after a build has succeeded, and only if it is ours."""

import shutil
import tempfile
from pathlib import Path

from analysis.errors import InputError, quoted

MANIFEST = ".skeptic-files"
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini", MANIFEST}


def _files(folder: Path) -> list[str]:
    paths = (
        path for path in folder.rglob("*") if (path.is_symlink() or not path.is_dir()) and path.name not in _LITTER
    )
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def write_manifest(site: Path) -> None:
    (site / MANIFEST).write_bytes("".join(f"{name}\n" for name in _files(site)).encode())


def refuse_foreign(out: Path) -> None:
    if out.exists() and not out.is_dir():
        raise InputError(f"{out}: this is a file, and the output is a folder. Choose another --out.")
    manifest = out / MANIFEST
    ours = set(manifest.read_text(encoding="utf-8").splitlines()) if manifest.is_file() else set()
    if foreign := [name for name in _files(out) if name not in ours]:
        raise InputError(
            f"{out}: a render replaces this whole folder, but it holds files that no render made "
            f"({quoted(foreign, 3)}). Nothing was changed. Move them, or choose another --out."
        )


def replace_output(site: Path, out: Path) -> None:
    write_manifest(site)
    refuse_foreign(out)
    out = out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    # Beside the output, so that each swap is one rename on one file system.
    with tempfile.TemporaryDirectory(prefix=f".{out.name}-", dir=out.parent) as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        shutil.copytree(site, new)
        try:
            if out.exists():
                out.rename(old)
            new.rename(out)
        finally:
            if old.exists() and not out.exists():
                old.rename(out)
