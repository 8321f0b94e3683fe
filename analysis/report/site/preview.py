"""`skeptic preview`: a study's site, served to this computer alone and rebuilt whenever one of its files is saved."""

import hashlib
import shutil
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from analysis import limits
from analysis.errors import InputError, SkepticError
from analysis.questions.fitting import fit_study
from analysis.questions.presentation import presented, what_is_fitted
from analysis.report.site.build import build
from analysis.report.site.markup import markup
from analysis.report.site.quarto import Quarto, find_quarto
from analysis.report.site.scratch import scratch_folder
from analysis.report.site.study_report import study_report
from analysis.results.document import Results
from analysis.study.loader import StudyFile, load_study
from analysis.study.pages import files_of_page
from analysis.study.text import read_bytes
from analysis.system.files import explain

_LOOPBACK, _STATE = "127.0.0.1", "/.state"
_SECONDS_BETWEEN_LOOKS = 0.25


class Preview:
    """The latest site that could be built, and why any later one could not."""

    def __init__(self, study: Path, trust: bool, quarto: Quarto, scratch: Path):
        self._study, self._trust, self._quarto, self._scratch = study, trust, quarto, scratch
        self._fitted: tuple[list[str], Results] | None = None
        self._seen: dict[Path, object] = {}
        self.site, self.builds, self.fault = scratch / "0", 0, ""

    def is_stale(self) -> bool:
        return any(_stamp(path) != stamp for path, stamp in self._seen.items())

    def rebuild(self) -> bool:
        """Returns whether it had to fit."""
        # Until a build succeeds, a file that appears in the study's folder may be what was lacking.
        self._seen = {path: _stamp(path) for path in (self._study, self._study.parent, *self._seen)}
        study_file = load_study(self._study, self._trust)
        data = [study_file.resolve(name) for place, name in study_file.named_files() if place[0] != "pages"]
        pages = [study_file.resolve(name) for name in study_file.study.pages]
        self._watch(data + pages)
        self._watch([file for page in pages for file in files_of_page(page, page.name)])
        results, refitted = self._results(study_file, data)
        folder = self._scratch / str(self.builds + 1)
        shutil.rmtree(folder, ignore_errors=True)
        self.site = build(study_report(results, study_file), folder, ["html"], self._quarto.for_study(study_file))
        shutil.rmtree(self._scratch / str(self.builds - 1), ignore_errors=True)
        self.builds, self.fault = self.builds + 1, ""
        del self._seen[self._study.parent]
        return refitted

    def _watch(self, paths: list[Path]) -> None:
        self._seen = {path: _stamp(path) for path in paths} | self._seen

    def _results(self, study_file: StudyFile, data: list[Path]) -> tuple[Results, bool]:
        digests = (hashlib.sha256(read_bytes(path, limits.FILE_BYTES)).hexdigest() for path in data)
        inputs = [what_is_fitted(study_file.study), *digests]
        if self._fitted and self._fitted[0] == inputs:
            return Results(presented(self._fitted[1].typed, study_file)), False
        self._fitted = inputs, Results(fit_study(study_file).typed)
        return self._fitted[1], True


def _stamp(path: Path) -> object:
    with suppress(OSError):
        return path.stat().st_mtime_ns, path.stat().st_size
    return None


class _Handler(SimpleHTTPRequestHandler):
    def __init__(self, preview: Preview, *arguments: Any):
        self._preview = preview
        super().__init__(*arguments, directory=str(preview.site))

    def log_message(self, *_: Any) -> None:
        pass

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def parse_request(self) -> bool:
        """A page elsewhere on the web could otherwise read the report, by giving this address to a name of its own."""
        if not super().parse_request():
            return False
        is_local = self.headers.get("Host", "").partition(":")[0] in (_LOOPBACK, "localhost")
        if not is_local:
            self.send_error(HTTPStatus.FORBIDDEN)
        return is_local

    def do_GET(self) -> None:
        path = Path(self.translate_path(self.path))
        page, builds = path / "index.html" if path.is_dir() else path, self._preview.builds
        if self.path == _STATE:
            self._send(f"{builds}\n{self._preview.fault}", "text/plain")
        elif page.suffix == ".html" and page.is_file():
            self._send(page.read_text("utf-8") + markup("reloader", "html", state=_STATE, builds=builds), "text/html")
        else:
            super().do_GET()

    def _send(self, text: str, kind: str) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.end_headers()
        self.wfile.write(text.encode())


def serve(study: Path, port: int, trust: bool, announce: Callable[[str], None]) -> None:
    """Until it is interrupted. A fault in the first build ends it, and one in a later build is shown."""
    load_study(study, trust)
    with scratch_folder() as scratch:
        preview = Preview(study, trust, find_quarto(), scratch)
        try:
            server = ThreadingHTTPServer((_LOOPBACK, port), partial(_Handler, preview))
        except OSError as error:
            raise InputError(f"Port {port} cannot be used ({error.strerror}). Choose another --port.") from None
        with server:
            preview.rebuild()
            threading.Thread(target=server.serve_forever, daemon=True).start()
            announce(f"Serving http://{_LOOPBACK}:{server.server_port}/ until Ctrl-C")
            while True:
                time.sleep(_SECONDS_BETWEEN_LOOKS)
                if preview.is_stale():
                    _rebuild(preview, announce)


def _rebuild(preview: Preview, announce: Callable[[str], None]) -> None:
    try:
        announce("Rebuilt, after a new fit" if preview.rebuild() else "Rebuilt, with the same fit")
    except (SkepticError, OSError) as error:
        preview.fault = explain(error, error.filename or "skeptic") if isinstance(error, OSError) else str(error)
        for line in ["Not rebuilt:", *preview.fault.splitlines()]:
            announce(line)
