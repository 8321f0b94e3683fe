"""The tables of fields that end `docs/results.md`. Run this module in a checkout to rewrite them."""

import enum
import typing
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from analysis.results.schema.base import Shape
from analysis.results.schema.document import Document


def _parts(annotation: Any) -> Iterator[Any]:
    yield annotation
    for argument in typing.get_args(annotation):
        yield from _parts(argument)


def _of_type(annotation: Any, base: type) -> list[Any]:
    return list(dict.fromkeys(part for part in _parts(annotation) if isinstance(part, type) and issubclass(part, base)))


def shapes() -> list[type[Shape]]:
    """Every part of the schema, from the top down."""
    found: list[type[Shape]] = _of_type(Document, Shape)
    for shape in found:
        for field in shape.model_fields.values():
            found += [part for part in _of_type(field.annotation, Shape) if part not in found]
    return found


def _holds(annotation: Any) -> str:
    links = [f"[{shape.__name__}](#{shape.__name__.lower()})" for shape in _of_type(annotation, Shape)]
    words = [word for choices in _of_type(annotation, enum.Enum) for word in choices]
    words += [
        word for part in _parts(annotation) if typing.get_origin(part) is typing.Literal for word in part.__args__
    ]
    # The quantities have a table of their own.
    return ", ".join(links + [f"`{word}`" for word in words] * (len(words) < 16))


def markdown() -> str:
    lines = []
    for shape in shapes():
        lines += [f"### {shape.__name__}", "", shape.__doc__ or "", "", "| Field | Meaning | Holds |", "|---|---|---|"]
        lines += [
            f"| `{name}` | {one.description} | {_holds(one.annotation)} |" for name, one in shape.model_fields.items()
        ]
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    page = Path("docs/results.md")
    opening, heading, _ = page.read_text("utf-8").partition("## Fields\n\n")
    page.write_bytes((opening + heading + markdown()).encode())
