"""Values of a JSON plan: decoded on first use, joined with their marks, and sealed one by one."""

from collections.abc import Collection
from typing import Any

from msgspec import Raw
from msgspec.json import Decoder

from rules.plan.json_layout import NULL
from rules.plan.model import UNKNOWN, Value, Values
from rules.secrets import Secrets

decode = Decoder(float_hook=float).decode


def has_marks(marks: Raw) -> bool:
    return b"true" in bytes(marks)


def with_unknowns(value: Value, unknown: Any) -> Value:
    if unknown is True:
        return UNKNOWN
    if isinstance(unknown, dict) and isinstance(value, dict):
        inner = {name: with_unknowns(value.get(name), marks) for name, marks in unknown.items() if marks}
        return value | inner
    if isinstance(unknown, list) and isinstance(value, list):
        padded = value + [None] * (len(unknown) - len(value))
        return [*map(with_unknowns, padded, unknown), *value[len(unknown) :]]
    return value


def _object(raw: Raw) -> dict[str, Any]:
    value = decode(raw)
    return value if isinstance(value, dict) else {}


class JsonValues(Values):
    __slots__ = ("_marks", "_raw", "_secrets", "_type", "_unknown", "_whole")

    def __init__(self, secrets: Secrets, type: str, raw: Raw, marks: Raw, unknown: Raw = NULL) -> None:
        self._secrets, self._type, self._raw, self._marks, self._unknown = secrets, type, raw, marks, unknown
        self._sealed = {}
        self._whole = False

    def get(self, name: str) -> Value:
        if name not in self._sealed and not self._whole:
            self._sealed[name] = self._seal((name,)).get(name)
        return self._sealed.get(name)

    def among(self, names: Collection[str]) -> dict[str, Value]:
        return super().among(names) if self._whole else self._seal(names)

    def all(self) -> dict[str, Value]:
        if not self._whole:
            self._sealed, self._whole = self._seal(None), True
        return self._sealed

    def _seal(self, names: Collection[str] | None) -> dict[str, Value]:
        values, unknown = _object(self._raw), _object(self._unknown)
        if names is not None:
            values = {name: values[name] for name in values.keys() & {*names, "name", "key"}}
            unknown = {name: unknown[name] for name in unknown.keys() & names}
        marks = decode(self._marks) if has_marks(self._marks) else None
        sealed: dict[str, Value] = with_unknowns(self._secrets.seal(values, self._type, (), marks), unknown)
        return sealed if names is None else {name: sealed[name] for name in sorted(sealed) if name in names}
