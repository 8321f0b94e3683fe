"""Running Quarto: the user's own if `SKEPTIC_QUARTO` names it, or else a pinned one in the user's cache."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from analysis.errors import InputError, SkepticError
from analysis.report.site import pinned_quarto
from analysis.study.loader import StudyFile
from analysis.system.files import explain

# The report's theme does not compile in 1.8.
_OLDEST = (1, 9)
_SECONDS_TO_GIVE_VERSION = 60
_MEND_OR_UNSET = f"Mend it, or unset it to use Quarto {pinned_quarto.VERSION} from conda-forge."
_UNRESOLVED = re.compile(
    r"Unable to resolve (?:crossref|link target:) (\S+)|[Ss]hortcode '(\S+)' not found|citation (\S+) not found"
)


@dataclass(frozen=True)
class Quarto:
    command: list[str]
    environment: dict[str, str]
    cached_in: Path | None = None  # None for the user's own

    def for_study(self, study_file: StudyFile | None) -> "Quarto":
        """One that tells code in an author's pages where the study is."""
        folder = {"SKEPTIC_STUDY_FOLDER": str(study_file.folder.resolve())} if study_file else {}
        return replace(self, environment=self.environment | folder)

    @contextmanager
    def rendering(self, project: Path) -> Iterator[None]:
        """Render the project while the body runs, then wait for it and raise if it failed."""
        with tempfile.TemporaryFile() as output, tempfile.TemporaryDirectory(prefix="quarto-") as litter:
            with self._starting():
                process = subprocess.Popen(
                    [*self.command, "render"],
                    cwd=project,
                    # A Quarto that is stopped leaves its temporary files behind.
                    env=self.environment | dict.fromkeys(("TMPDIR", "TMP", "TEMP"), litter),
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    start_new_session=True,
                )
            try:
                yield
                _wait(process)
            finally:
                _stop(process)
            if process.returncode:
                self._refuse_damaged()
            output.seek(0)
            _check(process.returncode, re.sub(r"\x1b\[[\d;]*m", "", output.read().decode(errors="replace")))

    def take_over(self, arguments: list[str]) -> None:
        """Become Quarto, with these arguments."""
        command = [*self.command, *arguments]
        with self._starting():
            if sys.platform == "win32":
                # Here `execve` splits each argument at its spaces, and returns to the shell without waiting.
                sys.exit(subprocess.call(command, env=self.environment))
            else:
                os.execve(command[0], command, self.environment)

    @contextmanager
    def _starting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._refuse_damaged()
            raise SkepticError(f"Quarto could not be started. {explain(error, self.command[0])}") from None

    def _refuse_damaged(self) -> None:
        if self.cached_in and pinned_quarto.condemn_if_damaged(self.cached_in):
            raise SkepticError(
                f"The Quarto in {self.cached_in} is damaged, and the earlier output is unchanged. "
                "Run again, and it will be fetched afresh."
            )


def _wait(process: "subprocess.Popen[bytes]") -> None:
    """In short spells, because Windows does not deliver Ctrl-C during one."""
    while process.returncode is None:
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.2)


def _stop(process: "subprocess.Popen[bytes]") -> None:
    """Quarto starts programs of its own, and they have to go too."""
    if process.poll() is None:
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True, check=False)
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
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
    """One that can build a report."""
    quarto = _any_quarto()
    if not quarto.cached_in:
        _refuse_old(quarto)
    return quarto


def run_in_place(arguments: list[str]) -> None:
    _any_quarto().take_over(arguments)


def _any_quarto() -> Quarto:
    # A Word file records no date of its own, so that the same inputs give the same bytes.
    environment = {"QUARTO_PYTHON": sys.executable, "SOURCE_DATE_EPOCH": "946684800", **os.environ}
    if own := os.environ.get("SKEPTIC_QUARTO"):
        if not (program := shutil.which(own)):
            raise InputError(f"SKEPTIC_QUARTO names {own!r}, which is not a program. {_MEND_OR_UNSET}")
        return Quarto([str(Path(program).absolute())], environment)
    prefix = pinned_quarto.installed()
    command, variables = pinned_quarto.launcher(prefix)
    return Quarto(command, environment | variables, prefix)


def _refuse_old(quarto: Quarto) -> None:
    named = f"SKEPTIC_QUARTO names {quarto.command[0]}"
    try:
        answer = subprocess.run(
            [*quarto.command, "--version"],
            env=quarto.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=_SECONDS_TO_GIVE_VERSION,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InputError(f"{named}, which does not run ({error}). {_MEND_OR_UNSET}") from None
    if not (version := re.search(r"^(\d+)\.(\d+)\.\d+", answer.stdout, re.MULTILINE)):
        said = (answer.stderr + answer.stdout).strip()[:200]
        raise InputError(f"{named}, which gave no version of Quarto. It said {said!r}. {_MEND_OR_UNSET}")
    if (int(version[1]), int(version[2])) < _OLDEST:
        raise InputError(
            f"{named}, which is Quarto {version[0]}. A report needs {_OLDEST[0]}.{_OLDEST[1]} or later. "
            + _MEND_OR_UNSET
        )
