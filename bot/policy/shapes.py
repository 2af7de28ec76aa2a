"""What a key's type asks of its value, for the reader and the schema alike."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from msgspec import inspect


class Shape(NamedTuple):
    kind: inspect.Type
    optional: bool  # leaving the key out means something that no value does
    choices: Sequence[str]
    expected: str | None
    tidy: Callable[[str], str]
    schema: dict[str, Any]


def shape_of(kind: inspect.Type) -> Shape:
    optional = False
    extra: dict[str, Any] = {}
    schema: dict[str, Any] = {}
    while isinstance(kind, inspect.Metadata | inspect.UnionType):
        if isinstance(kind, inspect.Metadata):
            extra |= kind.extra or {}
            schema |= kind.extra_json_schema or {}
            kind = kind.type
        else:
            optional = True
            (kind,) = (each for each in kind.types if not isinstance(each, inspect.NoneType))
    choices = kind.values if isinstance(kind, inspect.LiteralType) else extra.get("choices", tuple)()
    return Shape(
        kind, optional, list(map(str, choices)), extra.get("expected"), extra.get("tidy", str), schema
    )
