"""What the builder asks of its isolated worker, and what the worker reports back."""

from pathlib import Path
from typing import Any

from msgspec import Struct

from rules.knowledge.catalog.schemas import TypeSchema

DEPTH = 6
DATA = Path(__file__).parent  # holds providers.toml and samples.toml


class ProbeJob(Struct, frozen=True, kw_only=True):
    binary: str
    provider: str
    depth: int = DEPTH
    types: tuple[str, ...] = ()  # globs; empty for every type
    settings: dict[str, Any] = {}
    environment: dict[str, str] = {}
    links: dict[str, list[str]] = {}  # by type, the fields in which to swap links, in place of a survey


class Started(Struct, tag=True):
    types: list[str]
    configuration_error: str
    schemas: dict[str, TypeSchema]  # of those types, and of the data sources that match


class Failed(Struct, tag=True):
    message: str
