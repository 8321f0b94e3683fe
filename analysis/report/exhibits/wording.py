"""Sentences, captions and notes, by name, from `templates/wording`.

Each file there is YAML whose every string is a Jinja template of plain text. Escaping is left to whatever
writes that text into a format.
"""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from inspect import getmembers, isfunction
from typing import Any

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from analysis.report.exhibits import numbers
from analysis.report.tables.model import printable

# Every scalar stays text, so that `yes` and `no` need no quotes.
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


@cache
def environment() -> Environment:
    jinja = Environment(
        loader=PackageLoader("analysis.templates", ""),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        # Jinja's own `{#` would swallow Quarto's `{#sec-name}`.
        comment_start_string="{##",
        comment_end_string="##}",
    )
    jinja.globals.update((name, item) for name, item in getmembers(numbers, isfunction) if not name.startswith("_"))
    return jinja


@cache
def phrases() -> Any:
    """The macros that several exhibits share. Templates know them as `w`."""
    return environment().get_template("wording/phrases.j2").module


@cache
def english() -> Any:
    """The macros for groups and verdicts in ordinary English. Templates know them as `say`."""
    return environment().get_template("wording/english.j2").module


@cache
def _compiled(source: str) -> Template:
    return environment().from_string(source, {"w": phrases(), "say": english()})


@cache
def _entries(file: str) -> dict[str, Any]:
    return yaml.load(files("analysis.templates").joinpath(f"wording/{file}.yml").read_bytes(), _Loader)


@dataclass(frozen=True)
class Words:
    """Part of a wording file, with the values that its templates may use."""

    entries: dict[str, Any]
    context: dict[str, Any]

    @classmethod
    def of(cls, file: str, **context: Any) -> "Words":
        return cls(_entries(file), context)

    def __getitem__(self, section: str) -> "Words":
        return Words(self.entries[section], self.context)

    def __contains__(self, name: str) -> bool:
        return name in self.entries

    def given(self, **context: Any) -> "Words":
        return Words(self.entries, self.context | context)

    def without(self, name: str) -> "Words":
        return Words({key: entry for key, entry in self.entries.items() if key != name}, self.context)

    def each(self, name: str, /, **context: Any) -> list[str]:
        """An entry's one string or list of them, without any that comes out empty."""
        entry, values = self.entries.get(name, []), self.context | context
        sources = [entry] if isinstance(entry, str) else entry
        texts = (printable(_compiled(source).render(values) if "{" in source else source) for source in sources)
        return list(filter(None, texts))

    def __call__(self, name: str, /, **context: Any) -> str:
        if name not in self.entries:
            raise KeyError(name)
        return " ".join(self.each(name, **context))
