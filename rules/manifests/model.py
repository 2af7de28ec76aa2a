"""A manifest, and what can be wrong with an edit to it."""

import posixpath
import re
from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from rules.knowledge import document
from rules.model.findings import Fix, Location, Step
from rules.model.text import Text
from rules.source.yaml_nodes import Node

YAML = (".yaml", ".yml")
EXTERNAL_NAME = "crossplane.io/external-name"
ENTRY_NAME = "crossplane.io/composition-resource-name"


class Manifest(Struct, frozen=True, eq=False, kw_only=True, dict=True):
    source: Node  # as it is written
    node: Node  # as it is applied: with a kustomization's patches, namespace and prefix
    root: str | None = None  # the folder of the kustomization that deploys it
    entries: tuple[Node, ...] = ()  # the lines of `resources:` that lead to it, outermost first
    fragment: bool = False  # a patch whose target is not in the repository
    deleted_by: Node | None = None  # a patch's `$patch: delete`
    unread_target: Node | None = None  # of a patch that may be meant for it, and was not applied
    deployer: "Manifest | None" = None  # the Flux Kustomization or Argo CD Application that applies it
    cluster: str = ""  # where a deployer sends it, if not to the deployer's own cluster

    @cached_property
    def group(self) -> str:
        return self.node.string("apiVersion").rpartition("/")[0]

    @cached_property
    def kind(self) -> str:
        return self.node.string("kind")

    @cached_property
    def type(self) -> str:
        return f"{self.kind}.{self.group}" if self.group else self.kind

    @cached_property
    def name(self) -> str:
        return _name(self.node)

    @cached_property
    def namespace(self) -> str:
        """Empty where none is stated, or the kind has none."""
        return "" if self.is_cluster_scoped else self.node.string("metadata", "namespace")

    @property
    def is_cluster_scoped(self) -> bool:
        if self.is_built_in:
            return self.kind in document("kubernetes")["cluster_scoped"]
        if self.group in document("compositions")["cluster_scoped_groups"]:
            return True
        # Claims are written in groups like those of providers, as in Upbound's reference platforms.
        steps = self.group.split(".")
        is_upbound = self.group.endswith(".upbound.io") and "platform" not in steps
        is_contributed = self.group.endswith(".crossplane.io") and "forProvider" in self.node.mapping("spec")
        return (is_upbound or is_contributed) and "m" not in steps

    @cached_property
    def address(self) -> str:
        stated = self.source.string("metadata", "namespace"), _name(self.source)
        return "/".join([self.type, *filter(None, stated)])

    @cached_property
    def path(self) -> str:
        return self.source.path

    @cached_property
    def folder(self) -> str:
        """Where it is deployed from."""
        return self.root or posixpath.dirname(self.path) or "."

    @cached_property
    def top(self) -> "Manifest":
        """The outermost deployer that leads to it, whose place says which cluster it is in."""
        return self.deployer.top if self.deployer else self

    @cached_property
    def place(self) -> Hashable:
        """Equal at base and at head for an object that is neither renamed nor deployed some other way."""
        applier = self.deployer.place if self.deployer else self.root or self.path
        return self.type, self.namespace, self.name, applier, self.cluster, self.fragment

    @cached_property
    def is_built_in(self) -> bool:
        return self.group in document("kubernetes")["groups"]

    @cached_property
    def operator(self) -> dict[str, Any]:
        """Its table in operators.toml. Empty if it has none."""
        api, operators = self.node.string("apiVersion"), document("operators").values()
        return next((each for each in operators if re.fullmatch(each["apis"], api)), {})

    @property
    def external_name(self) -> str:
        """What it calls the thing that it stands for, if it says."""
        field = self.operator.get("name_field")
        return self.node.string(*field.split(".")) if field else self.annotation(EXTERNAL_NAME)

    def may_share_namespace(self, other: "Manifest") -> bool:
        """A namespace that is not stated is given on the command line, so it may be any."""
        return self.namespace == other.namespace or not (self.namespace and other.namespace)

    def annotation(self, name: str) -> str:
        return self.node.string("metadata", "annotations", name)


def _name(node: Node) -> str:
    """A rendered Composition's resources have no name yet, but each has its place in the Composition."""
    place = node.string("metadata", "annotations", ENTRY_NAME)
    return node.string("metadata", "name") or (place and node.string("metadata", "generateName") + place)


def manifests_in(documents: Iterable[Node]) -> list[Manifest]:
    found = []
    for node in documents:
        if node.string("kind").endswith("List") and node.sequence("items"):
            found += manifests_in(node.sequence("items"))
        elif node.string("apiVersion") and node.string("kind"):
            found.append(Manifest(source=node, node=node))
    return found


class Pair(NamedTuple):
    before: Manifest
    after: Manifest


class FieldChange(Struct, frozen=True, kw_only=True):
    """One value that differs. None stands for a field that is not set."""

    attribute: str  # the field that cannot be updated, as head spells it
    member: str  # the value that differs, at or below `attribute`
    before: Node | None
    after: Node | None
    cause: str
    certain: bool
    one_way: str | None  # the only kind of change that is refused, such as "shrunk"
    # For a value that reaches the field through other manifests: the line to blame, and the way from there.
    location: Location | None = None
    trace: tuple[Step, ...] = ()


class Refusal(Struct, frozen=True, kw_only=True):
    """The changes to one object that cannot be made in place, in the words of whoever refuses them."""

    changes: list[FieldChange]
    explanation: tuple[Text, ...]
    details: tuple[Text, ...] = ()
    options: tuple[Fix, ...] = ()  # besides a revert
    holds_data: bool = False  # if the object that refuses is not the edited one
    by: Literal["api-server", "operator", "crossplane"] = "crossplane"  # a webhook counts as the API server


class Deletion(Struct, frozen=True, kw_only=True):
    """What goes with an object that stands for others, such as a claim."""

    holds_data: bool
    certain: bool = True
    explanation: tuple[Text, ...]
    loss: tuple[Text, ...]
    options: tuple[Fix, ...]
    identity: object  # what an acceptance is tied to
