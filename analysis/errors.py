"""The errors that a user is meant to see. Each carries its exit status."""

from collections.abc import Iterable
from difflib import get_close_matches


class SkepticError(Exception):
    """A failure whose message is written for the user."""

    exit_status = 1


class InputError(SkepticError, ValueError):
    """A file or an argument is wrong. The message names the place, the cause and the remedy."""

    exit_status = 2


class StudyError(InputError):
    """A fault at some key of a study. Whoever knows where the study came from adds the file and the line."""

    def __init__(self, place: tuple[str | int, ...], message: str):
        super().__init__(message)
        self.place = place


class CheckFailed(SkepticError):
    """The inputs were understood, but a result could not be trusted."""


def quoted(names: Iterable[object], most: int = 12) -> str:
    listed = [repr(str(name)) for name in names]
    more = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + more


def suggest(name: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or lists the choices when none is near."""
    folded = {choice.casefold(): choice for choice in choices}
    if near := get_close_matches(name.casefold(), list(folded)[:5_000], n=1):
        return f"Did you mean {folded[near[0]]!r}?"
    return f"The choices are {quoted(folded.values())}." if folded else "There are none to choose from."
