"""This package's folder in the user's cache, and locks that make two commands take turns."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import platformdirs
from filelock import FileLock

from analysis.system.files import writing


def cache_folder() -> Path:
    # With an author, Windows would repeat the name, and some of Quarto's paths are near its limit on length.
    return platformdirs.user_cache_path("skeptical-priors", appauthor=False)


@contextmanager
def taking_turns(job: str) -> Iterator[None]:
    with ExitStack() as held:
        with writing(cache_folder()):
            cache_folder().mkdir(parents=True, exist_ok=True)
            held.enter_context(FileLock(cache_folder() / f"{job}.lock"))
        yield
