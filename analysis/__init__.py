"""Logistic regression under skeptical priors, jury posteriors, and the reports built on them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from analysis.errors import CheckFailed, InputError, SkepticError

if TYPE_CHECKING:
    from analysis.api import Results, fit, load
    from analysis.inference.sampler import sample_logistic
    from analysis.report.site.annex import similar
    from analysis.report.site.build import render

__all__ = [
    "CheckFailed",
    "InputError",
    "Results",
    "SkepticError",
    "fit",
    "load",
    "render",
    "sample_logistic",
    "similar",
]

# Imported on first use, so that `skeptic --help` does not wait for NumPy.
_HOMES = {
    "Results": "api",
    "fit": "api",
    "load": "api",
    "render": "report.site.build",
    "sample_logistic": "inference.sampler",
    "similar": "report.site.annex",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'analysis' has no attribute {name!r}")
    return getattr(import_module(f"analysis.{_HOMES[name]}"), name)
