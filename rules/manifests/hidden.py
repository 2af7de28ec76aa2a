"""Finds the values of a YAML file that must never be shown."""

import re
from collections.abc import Iterator

from rules.errors import InputError
from rules.options import Limits
from rules.secrets import Secrets
from rules.source.yaml_nodes import Node
from rules.source.yaml_reader import read_embedded

Path = tuple[str, ...]

SECRET_DATA = ("data", "stringData")
_CAPITAL = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")


def snake_case(name: str) -> str:
    return _CAPITAL.sub("_", name).lower()


class Finder:
    def __init__(self, secrets: Secrets, limits: Limits) -> None:
        self.secrets, self.limits = secrets, limits

    def values(self, node: Node, path: Path = ()) -> Iterator[Node]:
        if node.string("kind") == "Secret":
            yield from (each for key in SECRET_DATA if (data := node.get(key)) for each in _scalars(data))
        if node.string("op") and (value := node.get("value")):  # one operation of a JSON patch
            steps = tuple(step for step in node.string("path").split("/") if step.strip("-0123456789"))
            yield from _scalars(value) if steps[:1] and steps[0] in SECRET_DATA else self.values(value, steps)
        if (value := node.get("value")) and self.secrets.secret_name(node.string("name")):
            yield from _scalars(value)
        for item in node.items:
            yield from self.values(item, path)
        for key, field in node.fields.items():
            yield from self.values(field, (*path, key))
        if path[-1:] in (("patch",), ("patchesStrategicMerge",)) and node.text:
            yield from self._in_patch(node)
        elif node.text and not isinstance(node.value, bool) and self._is_hidden(node, path):
            yield node

    def _is_hidden(self, node: Node, path: Path) -> bool:
        """A text of several lines is a script, a key or a whole file, and may hold anything."""
        return (
            "\n" in node.text.strip()
            or path[-2:] in (("env", "value"), ("secretGenerator", "literals"))
            or path[-1:] == ("kubectl.kubernetes.io/last-applied-configuration",)
            or self.secrets.is_hidden("", tuple(map(snake_case, path)))
        )

    def _in_patch(self, node: Node) -> Iterator[Node]:
        try:
            documents = read_embedded(node, self.limits)
        except InputError:
            yield node
            return
        if any(list(self.values(each)) for each in documents):
            yield node
            yield from (value for each in documents for value in self.values(each))


def _scalars(node: Node) -> Iterator[Node]:
    return (each for each in node.walk() if each.text)
