"""The steps before and after a bare `quarto render` or `quarto preview` at the root of a checkout."""

import hashlib
import os
import shutil
import sys
from pathlib import Path

from pydantic import TypeAdapter

from analysis.errors import SkepticError
from analysis.report.site.finishing import finish
from analysis.report.site.fragments import GENERATED
from analysis.report.site.output import write_manifest


def before(project: Path) -> None:
    from analysis.papers.schema import Side
    from analysis.papers.studies import Bundled, fit_bundled
    from analysis.report.site import fragments
    from analysis.report.site.bundled import bundled_report
    from analysis.report.site.downloads import write_downloads
    from analysis.report.site.pictures import Pictures
    from analysis.report.site.placement import read_placements
    from analysis.results.document import Results
    from analysis.results.schema.document import Document

    sources = sorted([*project.glob("analysis/**/*.py"), *project.glob("data/*/*")])
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]
    stored: TypeAdapter[tuple[Document, Side | None]] = TypeAdapter(tuple[Document, Side | None])

    def fit(name: str) -> Bundled:
        """A preview reuses the fits while code and data are unchanged."""
        saved = project / GENERATED / "fits" / f"{name}-{digest}.json"
        if os.environ.get("QUARTO_PROJECT_RENDER_ALL") or not saved.exists():
            bundled = fit_bundled(name)
            fragments.write_text(saved, stored.dump_json((bundled.results.typed, bundled.side)).decode())
            return bundled
        document, side = stored.validate_json(saved.read_bytes())
        return Bundled(Results(document), side)

    report = bundled_report(fit, project / "report")
    placements = read_placements(report)
    shutil.rmtree(project / GENERATED / "public", ignore_errors=True)
    fragments.write_fragments(report, placements, project, ["html", "pdf"])
    (project / GENERATED / "in-checkout").touch()
    pictures = Pictures(report, placements, ["html", "pdf"])
    pictures.write_for_pages(project)
    pictures.write_the_rest(project)
    write_downloads(report, placements, project)


def after(project: Path) -> None:
    site = project / os.environ.get("QUARTO_PROJECT_OUTPUT_DIR", "_site")
    finish(project, site)
    write_manifest(site)


if __name__ == "__main__":
    try:
        for step in sys.argv[1:]:
            {"before": before, "after": after}[step](Path.cwd())
    except SkepticError as error:
        sys.exit(str(error))
