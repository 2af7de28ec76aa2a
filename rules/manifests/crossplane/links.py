"""Which spellings of a Google Cloud link the Terraform provider takes for one value."""

import re
from functools import cache
from typing import Literal, NamedTuple

from rules.knowledge.data import table
from rules.knowledge.traits import pattern
from rules.manifests.definitions import MOST_UNHINTED
from rules.manifests.environments import nearest
from rules.manifests.model import Manifest
from rules.manifests.searches import Searches

_ANY_PROJECT = ("_", "-")
_PROJECT = r"[a-z0-9.:-]+"  # and not a placeholder that a deployer fills in


class LinkSwap(NamedTuple):
    """An edit from one form of a link to another."""

    change: Literal["url", "to-name", "from-name"]
    project: str  # the link's
    own_project: str = ""  # where a bare name is looked up; empty if nothing says

    @property
    def is_same_project(self) -> bool | None:
        if self.change == "url" or self.project in (self.own_project, *_ANY_PROJECT):
            return True
        both = self.project, self.own_project
        if not all(re.fullmatch(_PROJECT, each) for each in both):
            return None
        return False if both[0].isdecimal() == both[1].isdecimal() else None  # it has a number and an ID

    def is_ignored(self, type: str, path: str) -> bool | None:
        """The state holds a link, which the provider compares with a new name only by its last part."""
        if self.change not in _ignored_changes().get(f"{type}.{path}", ()):
            return False
        return self.is_same_project if self.change == "from-name" else True


def link_swap(old: str, new: str) -> LinkSwap | None:
    old_path, new_path = (pattern("api-prefix").sub("", each) for each in (old, new))
    short, long = sorted((old_path, new_path), key=len)
    if not long.startswith("projects/") or short not in (long, long.rpartition("/")[2]):
        return None
    project = long.split("/")[1]
    return LinkSwap("url" if short == long else "to-name" if new == short else "from-name", project)


def configured_project(manifest: Manifest, searches: Searches) -> str:
    """That of its provider config, if all those that it may be using agree."""
    is_namespaced = ".m." in manifest.group
    reference = manifest.node.get("spec", "providerConfigRef")
    name, kind = (reference.string(key) if reference else "" for key in ("name", "kind"))
    kind = kind or ("ClusterProviderConfig" if is_namespaced else "ProviderConfig")
    namespace = manifest.namespace if is_namespaced and kind == "ProviderConfig" else ""
    type = f"{kind}.{manifest.group.partition('.')[2]}"
    configs = searches.of_type(type, (kind, "projectID"), "provider|crossplane", MOST_UNHINTED)
    named = [
        each for each in configs if each.name == (name or "default") and namespace in ("", each.namespace)
    ]
    projects = {each.node.string("spec", "projectID") for each in nearest(named, manifest)}
    return projects.pop() if len(projects) == 1 else ""


@cache
def _ignored_changes() -> dict[str, list[str]]:
    return {row["field"]: row["ignores"].split() for row in table("crossplane/links")}
