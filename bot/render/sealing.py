"""Takes the secrets out of rendered objects. Each becomes a token that shows only whether it changed."""

import base64
import os
import re
from collections.abc import Iterable
from functools import partial

from msgspec.structs import replace

from rules.manifests.hidden import SecretFinder
from rules.manifests.masking import names_in
from rules.model.options import Options
from rules.model.rendered import checksum
from rules.model.values import ValuePath
from rules.secrets import Secrets
from rules.secrets.known import KnownSecrets
from rules.secrets.names import is_data_key
from rules.secrets.screening import Screen
from rules.source.yaml_nodes import Node

_IDENTITY = {("apiVersion",), ("kind",), ("metadata", "name"), ("metadata", "namespace")}
_DATA = ("data", "binaryData", "stringData")
_VALUE = re.compile(r"""\s*(?:- +)*(?:[^\s:]+: +)?["']?(.*?)["']?\s*(?: #.*)?""")


class Sealer:
    def __init__(self, options: Options) -> None:
        options = replace(options, digest_key=os.urandom(32))  # it is never stored, so no guess can be tried
        self._secrets, self._known = Secrets(options), KnownSecrets()
        self._screen = Screen(self._secrets)
        self._finder = SecretFinder(options, self.learn)
        self._hidden: set[Node] = set()

    def learn(self, secret: str) -> None:
        self._secrets.learn(secret)
        self._known.add(secret)

    def learn_from(self, documents: Iterable[Node]) -> None:
        """Before anything is sealed, so that a secret and its copies get the same tokens on both sides."""
        for node in documents:
            self._secrets.own_names.add(partial(names_in, node))
            self._hidden.update(self._finder.values(node))
            for each in node.mapping("data").values() if node.string("kind") == "Secret" else ():
                self.learn(_decoded(each.text))

    def sealed(self, node: Node, path: ValuePath = ()) -> object:
        if isinstance(node.value, list):
            return [self.sealed(each, (*path, at)) for at, each in enumerate(node.items)]
        if isinstance(node.value, dict):
            fields = {self._key(key): self.sealed(each, (*path, key)) for key, each in node.fields.items()}
            return fields | self._data(node) if node.string("kind") in ("Secret", "ConfigMap") else fields
        if path in _IDENTITY or not node.text or node.value is None:
            return node.value
        if node in self._hidden:
            return self._secrets.token(node.text)
        text = self._screen.manifest_text(node.text, path, self._secrets.token)
        return node.value if text == node.text else text

    def _key(self, key: str) -> str:
        return self._secrets.hide(key, self._secrets.token) if is_data_key(key) else key

    def _data(self, node: Node) -> dict[str, object]:
        """A value that moves between a Secret's `stringData` and its `data` stays equal."""

        def token(text: str, is_encoded: bool) -> str:
            if is_encoded:
                return base64.b64encode(self._secrets.token(_decoded(text)).encode()).decode()
            return self._secrets.token(text)

        encoded = "data" if node.string("kind") == "Secret" else ""
        return {
            field: {self._key(key): token(each.text, field == encoded) for key, each in values.items()}
            for field in _DATA
            if (values := node.mapping(field))
        }

    def hide(self, text: str) -> str:
        return self._secrets.hide_values(text)

    def secret_lines(self, content: bytes) -> set[int]:
        """The checksums of the lines of a source file that spell out a secret."""

        def holds_one(line: str) -> bool:
            value = found[1] if (found := _VALUE.fullmatch(line)) else ""
            return any(self._known.spans(line)) or any(self._known.spans(value))

        return {checksum(line) for line in content.split(b"\n") if holds_one(line.decode(errors="replace"))}


def _decoded(text: str) -> str:
    try:
        return base64.b64decode("".join(text.split()), validate=True).decode(errors="backslashreplace")
    except ValueError:
        return text
