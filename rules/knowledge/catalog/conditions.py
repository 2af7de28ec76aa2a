"""Decides a provider's conditional rule from real values. docs/catalog.md describes the tests.

Every test has three answers: True, False, and None where the values do not tell.
"""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec import Struct

from rules.knowledge.address_ranges import is_narrowed
from rules.knowledge.catalog.curated import Override
from rules.knowledge.catalog.files import fold
from rules.knowledge.catalog.model import Field
from rules.model.values import UNKNOWN, ValuePath, is_known

_TEST = re.compile(r"(!?)([a-z]+)(?:\.([\w.-]+))?(?:(!?)=(.*))?")


class Indirect(Struct, frozen=True):
    """A value that only the cluster knows. The same origin gives the same value."""

    origin: str


class ResourceEdit(NamedTuple):
    """A whole resource on both sides of an edit, for rules that look at other fields."""

    before: Mapping[str, Any]
    after: Mapping[str, Any]
    at: ValuePath = ()  # of the edited field, with its indexes
    was_at: ValuePath = ()  # the same in `before`, if its block has moved

    def values(self, names: Sequence[str]) -> tuple[Any, Any]:
        return value_at(self.before, names, self.was_at or self.at), value_at(self.after, names, self.at)


class FieldEdit(NamedTuple):
    """One field's two values, put to one condition."""

    condition: Override
    before: Any
    after: Any
    resource: ResourceEdit | None
    field_at: Callable[[str], Field | None]

    def forces(self) -> bool | None:
        condition = self.condition
        if not (condition.when or condition.maybe):
            return self._by_direction()
        holds = _any(map(self._clause, condition.when))
        if holds is False and _any(map(self._clause, condition.maybe)) is not False:
            holds = None
        return _all([holds, self._by_direction()]) if condition.replaces else holds

    def _by_direction(self) -> bool | None:
        condition = self.condition
        if not (_is_plain(self.before) and _is_plain(self.after)):
            return None
        if condition.replaces == "narrowed":
            return is_narrowed(self.before, self.after)
        if condition.replaces == "shrunk":
            return _is_shrunk(self.before, self.after)
        groups = condition.ranks or condition.families
        start, end = (
            next((at for at, group in enumerate(groups) if _matches("|".join(group), value)), None)
            for value in (self.before, self.after)
        )
        if start is None or end is None:
            return None
        return end < start if condition.ranks else end != start

    def _clause(self, clause: str) -> bool | None:
        return _all(map(self._test, clause.split()))

    def _test(self, text: str) -> bool | None:
        parsed = _TEST.fullmatch(text)
        assert parsed, text
        negated, name, path, differs, pattern = parsed.groups()
        before, after = self._values(path) if path else (self.before, self.after)
        if pattern and pattern.startswith("@"):
            other = self._values(pattern[1:])[1]
            if not _is_plain(other):
                return None
            pattern = re.escape(_text(other))
        if name == "changed":
            holds = self._is_changed(before, after)
        elif name in ("old", "new"):
            value = before if name == "old" else after
            holds = _holds(value, pattern, bool(differs))
        elif not (_is_plain(before) and _is_plain(after)):
            holds = None
        elif name in ("added", "removed"):
            holds = any(
                pattern is None or any(_matches(pattern, each) for each in _parts(member)) != bool(differs)
                for member in (_beyond(after, before) if name == "added" else _beyond(before, after))
            )
        else:
            holds = _COMPARISONS[name](before, after)
        return holds if holds is None else holds != bool(negated)

    def _is_changed(self, before: Any, after: Any) -> bool | None:
        if self.resource is None:
            return None
        if after is _FILLED_IN or (before == after and is_known(after)):
            return False
        if type(before) is type(after) is Indirect:
            return True
        if not (_is_plain(before) and _is_plain(after)):
            return None
        short, long = sorted((_text(before), _text(after)), key=len)
        return None if short and long.endswith(f"/{short}") else short != long  # a link may equal its end

    def _values(self, path: str) -> tuple[Any, Any]:
        if self.resource is None:
            return UNKNOWN, UNKNOWN
        field = self.field_at(path)
        is_filled_in = not field or field.computed or (field.required and "." not in field.path)
        unset = self.condition.defaults.get(path, _FILLED_IN if is_filled_in else None)
        before, after = self.resource.values(path.split("."))
        before = unset if before is None else before
        if after is None:
            after = before if is_filled_in else unset  # a computed field keeps its value
        return before, after


_FILLED_IN = Indirect("the cloud")


def value_at(value: Any, names: Sequence[str], near: ValuePath) -> Any:
    """Inside a repeated block, the value is that of the edited element."""
    for name in names:
        if isinstance(value, list):
            index = near[0] if near and isinstance(near[0], int) else 0
            value = value[index] if index < len(value) else None
        if not isinstance(value, Mapping):
            return None if _is_plain(value) else value
        near = near[1:] if near and isinstance(near[0], int) else near
        near = near[1:] if near and fold(str(near[0])) == fold(name) else ()
        value = next((each for key, each in value.items() if fold(str(key)) == fold(name)), None)
    return value


def _is_plain(value: Any) -> bool:
    members = value if isinstance(value, list) else [value]
    return not any(isinstance(each, Indirect) for each in members) and is_known(value)


def _holds(value: Any, pattern: str | None, differs: bool) -> bool | None:
    """With no pattern, whether it is set. Zero and false are not."""
    if pattern is None:
        return None if value is UNKNOWN or value is _FILLED_IN else value == {} or bool(value)
    return _matches(pattern, value) != differs if _is_plain(value) else None


def _matches(pattern: str, value: Any) -> bool:
    return bool(re.fullmatch(pattern, _text(value), re.IGNORECASE | re.DOTALL))


def _text(value: Any) -> str:
    return "" if value in (None, [], {}) else str(value)


def _members(value: Any) -> list[Any]:
    """Those of a list, also where it is written as JSON. A map's members are its keys."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return [value]
    return list(value) if isinstance(value, list | Mapping) else [value] if value else []


def _beyond(one: Any, other: Any) -> list[Any]:
    others = set(map(_spelling, _members(other)))
    return [member for member in _members(one) if _spelling(member) not in others]


def _spelling(member: Any) -> str:
    return str(sorted(map(str, member.items())) if isinstance(member, Mapping) else member)


def _parts(member: Any) -> Iterable[Any]:
    if not isinstance(member, Mapping):
        return [member]
    return [*member.values(), *(f"{key}:{value}" for key, value in member.items())]


def _is_shrunk(before: Any, after: Any) -> bool | None:
    if isinstance(before, list) or isinstance(after, list):
        return bool(_beyond(before, after))
    old, new = ([int(digits) for digits in re.findall(r"\d{1,18}", _text(each))] for each in (before, after))
    is_open_ended = len(new) < len(old) or (len(new) > len(old) and _text(before).endswith(".x"))
    if not (old and new) or (is_open_ended and old[: len(new)] == new[: len(old)]):
        return None  # providers differ on where `3.7` and `3.7.x` stand among the versions that they cover
    return new < old


_COMPARISONS: dict[str, Callable[[Any, Any], bool | None]] = {
    "shrunk": _is_shrunk,
    "fewer": lambda before, after: len(_members(after)) < len(_members(before)),
    "more": lambda before, after: len(_members(after)) > len(_members(before)),
    "kept": lambda before, after: len(_beyond(before, after)) < len(_members(before)),
    "extended": lambda before, after: _members(after)[: len(_members(before))] == _members(before),
}


def _any(answers: Iterable[bool | None]) -> bool | None:
    found = set(answers)
    return True if True in found else None if None in found else False


def _all(answers: Iterable[bool | None]) -> bool | None:
    found = set(answers)
    return False if False in found else None if None in found else True
