"""What every part of the schema shares."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field


class Shape(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True, defer_build=True
    )


def optional() -> Any:
    """A field that is left out of the file when it has no value."""
    return Field(None, exclude_if=lambda value: value is None)
