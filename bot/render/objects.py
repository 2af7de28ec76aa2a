"""The objects that a program printed, and the findings between two sets of them."""

import re
from collections.abc import Iterable, Iterator

import yaml

from bot.render.checkout import LIMITS
from bot.render.programs import RenderError
from rules.manifests.comparison import run
from rules.manifests.model import Manifest, manifests_in
from rules.model.errors import InputError
from rules.model.findings import Finding, Stack
from rules.model.options import Options
from rules.model.rendered import MANIFESTS_FILE
from rules.model.values import ValuePath
from rules.source.memory import MemoryTree
from rules.source.yaml_nodes import Node, plain
from rules.source.yaml_reader import read_yaml, resolve

_SOURCE = re.compile(rb"(?m)^---\n# Source: (.+)\n")
_RANDOM = "(random)"


class Objects:
    def __init__(self, output: bytes = b"", namespace: str = "", *, of_any_kind: bool = False) -> None:
        """`namespace` is that of the built-in objects that state none. Other kinds may have none at all."""
        self.manifests: dict[str, Manifest] = {}  # by address
        self.hooks: dict[str, Manifest] = {}  # no part of the manifest that Helm compares in an upgrade
        self.templates: dict[str, str] = {}
        first, *rest = _SOURCE.split(output)
        for template, text in [(b"", first), *zip(rest[::2], rest[1::2], strict=True)]:
            try:
                documents = read_yaml(text, template.decode(errors="replace"), LIMITS)
            except InputError as error:
                raise RenderError(f"What was rendered is not valid YAML: {error}") from None
            for node in (each.node for each in manifests_in(documents) if each.name):
                _put_in(namespace, node, of_any_kind)
                manifest = Manifest(source=node, node=node)
                is_hook = template and manifest.annotation("helm.sh/hook")
                (self.hooks if is_hook else self.manifests)[manifest.address] = manifest
                self.templates[manifest.address] = node.path

    def random_values(self, again: "Objects") -> dict[str, set[ValuePath]]:
        """Where a second rendering differs. An object with a random name is new each time, and is dropped."""
        self.manifests = {key: each for key, each in self.manifests.items() if key in again.manifests}
        found = {}
        for address, manifest in self.manifests.items():
            other = {path: node.value for path, node in scalars_in(again.manifests[address].node)}
            found[address] = {
                path for path, node in scalars_in(manifest.node) if other.get(path) != node.value
            }
        return found

    def lasting_hooks(self) -> set[str]:
        """Those that an installation or an upgrade leaves in the cluster."""
        return {
            address
            for address, hook in self.hooks.items()
            if re.search("install|upgrade", hook.annotation("helm.sh/hook"))
            and "hook-succeeded" not in hook.annotation("helm.sh/hook-delete-policy")
        }

    def settle(self, random: dict[str, set[ValuePath]]) -> None:
        for address, manifest in self.manifests.items():
            for path, node in scalars_in(manifest.node) if random.get(address) else ():
                if path in random[address]:
                    node.value = node.text = _RANDOM


def _put_in(namespace: str, node: Node, of_any_kind: bool) -> None:
    manifest = Manifest(source=node, node=node)
    is_namespaced = (of_any_kind or manifest.is_built_in) and not manifest.is_cluster_scoped
    if namespace and is_namespaced and not manifest.namespace:
        node.mapping("metadata")["namespace"] = Node(namespace, node.line, node.line, namespace)


def scalars_in(node: Node, path: ValuePath = ()) -> Iterator[tuple[ValuePath, Node]]:
    if node.text:
        yield path, node
    for step, child in (*node.fields.items(), *enumerate(node.items)):
        yield from scalars_in(child, (*path, step))  # type: ignore[arg-type]


def worth_comparing(base: Objects, head: Objects) -> tuple[list[Node], list[Node]]:
    """An unchanged built-in object bears on no other, unless it is a StorageClass or defines a kind."""

    def of(side: Objects, other: Objects) -> list[Node]:
        return [
            each.node
            for address, each in side.manifests.items()
            if not each.is_built_in
            or each.kind in ("StorageClass", "Namespace")
            or each.node.string("spec", "names", "kind") in kinds
            or address not in other.manifests
            or plain(each.node) != plain(other.manifests[address].node)
        ]

    kinds = {each.kind for side in (base, head) for each in side.manifests.values()}
    return of(base, head), of(head, base)


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    """Quotes the strings that kubectl would take for something else, such as `y`."""


_Dumper.add_representer(
    str,
    lambda dumper, text: dumper.represent_scalar(
        "tag:yaml.org,2002:str", text, style=None if resolve(text) == text else '"'
    ),
)


def as_yaml(documents: Iterable[object]) -> bytes:
    return yaml.dump_all(documents, Dumper=_Dumper, sort_keys=False).encode()


def findings_between(base: Objects, head: Objects) -> dict[str, Finding]:
    """By address."""
    old, new = (
        MemoryTree({MANIFESTS_FILE: as_yaml(map(plain, side))}) for side in worth_comparing(base, head)
    )
    stack = Stack(name="", format="manifests")
    analysis = run(old, new, None, [MANIFESTS_FILE], stack, Options(limits=LIMITS))
    return {finding.address: finding for finding in analysis.findings}
