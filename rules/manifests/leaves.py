"""The smallest values that differ between two subtrees."""

import json
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any, NamedTuple

from rules.source.yaml_nodes import Node


class Value(NamedTuple):
    """A node, and the data that it stands for once defaults and spellings are settled."""

    node: Node | None
    data: Any

    def at(self, *steps: str | int) -> "Value":
        node, data = self
        for step in steps:
            if isinstance(step, int):
                node, data = node.items[step] if node else None, data[step]
            else:
                node, data = node and node.get(step), data.get(step) if isinstance(data, dict) else None
        return Value(node, data)


ABSENT = Value(None, None)


class Leaf(NamedTuple):
    path: str
    before: Node | None
    after: Node | None


def leaves(before: Value, after: Value, path: str) -> Iterator[Leaf]:
    if before.data == after.data:
        return
    if all(isinstance(each.data, dict) or (each.node and each.node.fields) for each in (before, after)):
        keys = {**(before.data or {}), **(after.data or {})}
        for key in sorted(keys, key=lambda key: _line(after.at(key))):
            yield from leaves(before.at(key), after.at(key), member_path(path, key))
    elif isinstance(before.data, list) and isinstance(after.data, list):
        for old, new in aligned(before.data, after.data):
            was, now = ABSENT if old is None else before.at(old), ABSENT if new is None else after.at(new)
            yield from leaves(was, now, f"{path}[{old if new is None else new}]")
    else:
        yield Leaf(path, before.node, after.node)


def _line(value: Value) -> float:
    return value.node.line if value.node else float("inf")


def member_path(path: str, key: str) -> str:
    if any(character in key for character in '.[]" '):
        return f"{path}[{json.dumps(key, ensure_ascii=False)}]"
    return f"{path}.{key}" if path else key


def aligned(before: list[Any], after: list[Any]) -> Iterator[tuple[int | None, int | None]]:
    """The positions of the members that were edited, added or removed, passing over those that only slid."""
    old, new = ([json.dumps(member, sort_keys=True) for member in side] for side in (before, after))
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if tag != "equal":
            yield from zip_longest(range(old_start, old_end), range(new_start, new_end))
