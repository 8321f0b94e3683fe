"""Running Quarto: the user's own if `SKEPTIC_QUARTO` names it, or else a pinned one in the user's cache."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from analysis.errors import InputError, SkepticError
from analysis.progress import log

VERSION = "1.9.38"
_UNRESOLVED = re.compile(
    r"Unable to resolve (?:crossref|link target:) (\S+)|[Ss]hortcode '(\S+)' not found|citation (\S+) not found"
)
_TOOLS = {"DENO": "deno", "PANDOC": "pandoc", "TYPST": "typst", "DART_SASS": "sass", "ESBUILD": "esbuild"}


@dataclass(frozen=True)
class Quarto:
    program: str
    environment: dict[str, str]

    @contextmanager
    def rendering(self, project: Path) -> Iterator[None]:
        """Render the project while the body runs, then wait for it and raise if it failed."""
        with tempfile.TemporaryFile() as output:
            process = subprocess.Popen(
                [self.program, "render"],
                cwd=project,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            try:
                yield
                process.wait()
            finally:
                _stop(process)
            output.seek(0)
            _check(process.returncode, re.sub(r"\x1b\[[\d;]*m", "", output.read().decode(errors="replace")))


def _stop(process: "subprocess.Popen[bytes]") -> None:
    """Quarto's launcher is a shell script, so its whole process group has to go."""
    if process.poll() is None:
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, 9)
        process.wait()


def _check(status: int, output: str) -> None:
    if unresolved := sorted({"".join(groups) for groups in _UNRESOLVED.findall(output)}):
        raise InputError(
            f"A page refers to {', '.join(unresolved)}, which does not exist on that page or among the report's "
            "exhibits. Mend the name. The earlier output is unchanged."
        )
    if status:
        message = output.split("Stack trace:")[0].strip()[-2_000:]
        raise SkepticError(f"Quarto failed, and the earlier output is unchanged. It said:\n{message}")


def find_quarto() -> Quarto:
    environment = dict(os.environ)
    environment.setdefault("QUARTO_PYTHON", sys.executable)
    if own := os.environ.get("SKEPTIC_QUARTO"):
        if not (program := shutil.which(own)):
            raise InputError(f"SKEPTIC_QUARTO names {own!r}, which is not a program. Mend it, or unset it.")
        return Quarto(str(Path(program).absolute()), environment)
    prefix = platformdirs.user_cache_path("skeptical-priors") / f"quarto-{VERSION}"
    if not (prefix / "complete").exists():
        _install(prefix)
    # The package's activation script would set these, one of them to a path on its build machine.
    environment |= {f"QUARTO_{variable}": str(prefix / "bin" / tool) for variable, tool in _TOOLS.items()}
    environment["QUARTO_SHARE_PATH"] = str(prefix / "share" / "quarto")
    for plugin in sorted(prefix.glob("lib/deno_dom.*")):
        environment["QUARTO_DENO_DOM"] = str(plugin)
    return Quarto(str(prefix / "bin" / "quarto"), environment)


def _install(prefix: Path) -> None:
    remedy = "Install Quarto 1.9 yourself, and name it in SKEPTIC_QUARTO."
    if sys.platform == "win32":
        raise InputError(f"Quarto is not fetched on Windows. {remedy}")
    from rattler import VirtualPackage, install, solve

    async def fetch() -> None:
        records = await solve(["conda-forge"], [f"quarto=={VERSION}"], virtual_packages=VirtualPackage.detect())
        await install(records, target_prefix=prefix, show_progress=False)

    log.warning("Fetching Quarto %s from conda-forge into %s (about 120 MB, once).", VERSION, prefix)
    try:
        # In a thread of its own, because a notebook already runs an event loop in this one.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, fetch()).result()
    except Exception as error:  # rattler's errors share no base class
        raise SkepticError(
            f"Quarto could not be fetched ({error}). Check the connection and try again. Or: {remedy}"
        ) from None
    (prefix / "complete").touch()


def run_in_place(arguments: list[str]) -> None:
    """Become Quarto, with these arguments."""
    quarto = find_quarto()
    os.execve(quarto.program, [quarto.program, *arguments], quarto.environment)
