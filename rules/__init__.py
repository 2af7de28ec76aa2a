"""Decides why a change destroys a resource. These names are the Python interface; the rest is internal."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rules.analysis import analyze, analyze_files
    from rules.errors import InputError
    from rules.findings import Analysis, Finding
    from rules.fixes.apply import apply_edits, preferred_edits
    from rules.options import Options
    from rules.plan import read_plans
    from rules.source.folder import FolderTree
    from rules.stacks.combine import combine

__all__ = [
    "Analysis",
    "Finding",
    "FolderTree",
    "InputError",
    "Options",
    "analyze",
    "analyze_files",
    "apply_edits",
    "combine",
    "preferred_edits",
    "read_plans",
]

# Imported on first use, so that a command pays only for what it runs.
_HOMES = ("errors", "findings", "options", "fixes.apply", "source.folder", "analysis")


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    modules = (import_module(f"{__name__}.{home}") for home in _HOMES)
    return next(getattr(module, name) for module in modules if hasattr(module, name))
