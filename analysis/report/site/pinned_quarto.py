"""The pinned Quarto in the user's cache: fetching it from conda-forge, and noticing when it is damaged."""

import asyncio
import hashlib
import json
import os
import shutil
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from analysis.errors import SkepticError
from analysis.progress import log
from analysis.report.site.cache import cache_folder, taking_turns
from analysis.system.files import writing

VERSION = "1.9.38"
# Quarto's package pins Deno, Pandoc and Typst itself, but would take any version of these two.
PINS = {"quarto": VERSION, "dart-sass": "1.100.0", "esbuild": "0.28.0"}
USE_YOUR_OWN = "Quarto 1.9 or later from quarto.org, and name it in SKEPTIC_QUARTO."
_SYSTEMS = ("linux-64", "osx-64", "osx-arm64", "win-64")
_TOOLS = {"DENO": "deno", "PANDOC": "pandoc", "TYPST": "typst", "DART_SASS": "sass", "ESBUILD": "esbuild"}
_COMPLETE = "complete"
# Left over from building the package. Deno may rewrite them, and their paths can be too long for Windows.
_UNCHECKED = ("/deno_cache/", "/deno_std/cache/")
# What the launcher of this version passes to Deno.
_DENO_ARGUMENTS = [
    *("run", "--unstable-ffi", "--unstable-kv", "--no-config", "--no-lock", "--cached-only", "--allow-all"),
    *("--no-check", "--v8-flags=--enable-experimental-regexp-engine,--max-old-space-size=8192,--max-heap-size=8192"),
]


def installed() -> Path:
    """Its folder, fetched first if it is absent or damaged."""
    prefix = cache_folder() / f"quarto-{VERSION}"
    if not _is_whole(prefix):
        with taking_turns("quarto"):
            if not _is_whole(prefix):
                _fetch(prefix)
    return prefix


def launcher(prefix: Path, windows: bool = sys.platform == "win32") -> tuple[list[str], dict[str, str]]:
    """The command that starts it, and the variables that activating its conda environment would set."""
    root, suffix = (prefix / "Library", ".exe") if windows else (prefix, "")
    variables = {"QUARTO_SHARE_PATH": str(root / "share" / "quarto")}
    for variable, tool in _TOOLS.items():
        usual, other = (folder / "bin" / f"{tool}{suffix}" for folder in (root, prefix))
        variables[f"QUARTO_{variable}"] = str(usual if usual.exists() else other)
    for plugin in sorted(root.glob("lib/deno_dom.*")):
        variables["QUARTO_DENO_DOM"] = variables["DENO_DOM_PLUGIN"] = str(plugin)
    if not windows:
        return [str(root / "bin" / "quarto")], variables
    # quarto.cmd does not quote its paths, so a space in the user's name would break it. Start Deno as it would.
    variables |= {"QUARTO_BIN_PATH": str(root / "bin"), "DENO_TLS_CA_STORE": "system,mozilla"}
    variables |= {"DENO_NO_UPDATE_CHECK": "1", "NO_COLOR": "TRUE"}
    return [variables["QUARTO_DENO"], *_DENO_ARGUMENTS, str(root / "bin" / "quarto.js")], variables


def condemn_if_damaged(prefix: Path) -> bool:
    """Read every byte, which is worth its time only once Quarto has failed. The next run fetches a damaged copy."""
    if _is_whole(prefix, thorough=True):
        return False
    (prefix / _COMPLETE).unlink(missing_ok=True)
    return True


def _is_whole(prefix: Path, thorough: bool = False) -> bool:
    if not (prefix / _COMPLETE).exists():
        return False
    try:
        packages = [json.loads(record.read_bytes()) for record in prefix.glob("conda-meta/*.json")]
        versions = {package["name"]: package["version"] for package in packages}
        return PINS.items() <= versions.items() and all(
            _is_as_installed(prefix / entry["_path"], entry, thorough) for entry in _recorded_files(packages)
        )
    except (OSError, ValueError, KeyError):
        return False


def _recorded_files(packages: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for package in packages:
        for entry in package["paths_data"]["paths"]:
            if not any(part in entry["_path"] for part in _UNCHECKED):
                yield entry


def _is_as_installed(path: Path, entry: dict[str, Any], thorough: bool) -> bool:
    if entry["path_type"] != "hardlink":  # conda's word for an ordinary file
        return os.path.lexists(path)
    if path.stat().st_size != entry["size_in_bytes"]:
        return False
    if not thorough:
        return True
    if path.parent.name == "bin" and path.name in ("quarto", *_TOOLS.values()) and not os.access(path, os.X_OK):
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == (entry.get("sha256_in_prefix") or entry["sha256"])


def _of_any_length(folder: Path) -> str:
    """Windows reaches paths of over 260 characters only by this spelling."""
    return f"\\\\?\\{folder}" if sys.platform == "win32" else str(folder)


def _fetch(prefix: Path) -> None:
    import rattler
    from rattler.exceptions import SolverError

    if (system := str(rattler.Subdir.current())) not in _SYSTEMS:
        raise SkepticError(f"conda-forge has no Quarto {VERSION} for this system, {system}. Install {USE_YOUR_OWN}")
    if prefix.exists():
        log.warning("The Quarto in %s is incomplete or damaged, so it will be replaced.", prefix)
    log.warning("Fetching Quarto %s from conda-forge into %s (about 120 MB, once).", VERSION, prefix)
    with writing(prefix):
        if prefix.exists():
            (prefix / _COMPLETE).unlink(missing_ok=True)
            shutil.rmtree(_of_any_length(prefix))
        prefix.mkdir()

    async def download() -> None:
        pins = [f"{name}=={version}" for name, version in PINS.items()]
        records = await rattler.solve(["conda-forge"], pins, virtual_packages=rattler.VirtualPackage.detect())
        # Not rattler's shared cache: its files are hard links to the installed ones, and so share their damage.
        await rattler.install(records, prefix, cache_dir=prefix / "packages", show_progress=False)

    # In a thread of its own, because a notebook already runs an event loop in this one.
    thread = ThreadPoolExecutor(1)
    try:
        thread.submit(asyncio.run, download()).result()
    except SolverError as error:
        raise SkepticError(
            f"conda-forge has no Quarto {VERSION} that suits this system. Install {USE_YOUR_OWN}\n{error}"
        ) from None
    except Exception as error:  # rattler's errors share no base class
        raise SkepticError(
            f"Quarto could not be fetched into {prefix} ({error}). Check the connection and that the disk has "
            f"600 MB free, and run again. Or install {USE_YOUR_OWN}"
        ) from None
    finally:
        thread.shutdown(wait=False)
    shutil.rmtree(_of_any_length(prefix / "packages"), ignore_errors=True)
    with writing(prefix):
        (prefix / _COMPLETE).touch()
