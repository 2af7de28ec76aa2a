"""Which files and folders each kustomization uses."""

from collections.abc import Iterator
from typing import NamedTuple

from rules.manifests.files import Files
from rules.source.modules import folder_of, inside
from rules.source.yaml_nodes import Node

FILE_NAMES = ("Kustomization", "kustomization.yml", "kustomization.yaml")
PATCH_LISTS = ("patchesStrategicMerge", "patches", "patchesJson6902")


def is_kustomization(path: str) -> bool:
    return path.rpartition("/")[2] in FILE_NAMES


class Reach(NamedTuple):
    """All that a kustomization uses, at any depth."""

    folders: set[str]
    resources: set[str]
    controls: set[str]  # kustomizations and patches, which can change a resource that was not edited


class Graph:
    def __init__(self, files: Files) -> None:
        self.files = files
        self.kustomizations = {
            folder_of(path): node
            for path in sorted(filter(is_kustomization, files.paths))
            for node in files.documents(path)[:1]
            if not node.string("apiVersion").startswith("kustomize.toolkit.fluxcd.io")
        }
        self.parents: dict[str, set[str]] = {}
        for folder in self.kustomizations:
            for _, child in self.entries(folder, "resources", "bases", "components"):
                if child in self.kustomizations:
                    self.parents.setdefault(child, set()).add(folder)

    def entries(self, folder: str, *lists: str) -> Iterator[tuple[Node, str]]:
        """Each entry of these lists that names a file or a kustomization in the tree, with its path."""
        for name in lists:
            for entry in self.kustomizations[folder].sequence(name):
                if path := self.resolve(folder, entry):
                    yield entry, path

    def resolve(self, folder: str, entry: Node) -> str | None:
        written = entry.text or entry.string("path")
        path = inside(folder, written) if written else None
        return path if path in self.files.paths or path in self.kustomizations else None

    def reach(self, root: str) -> Reach:
        found = Reach(set(), set(), set())
        pending = [root] if root in self.kustomizations else []
        while pending:
            folder = pending.pop()
            if folder in found.folders:
                continue
            found.folders.add(folder)
            found.controls.add(self.kustomizations[folder].path)
            found.controls.update(path for _, path in self.entries(folder, *PATCH_LISTS))
            for _, path in self.entries(folder, "resources", "bases", "components"):
                (pending.append if path in self.kustomizations else found.resources.add)(path)
        return found


def roots(base: Graph, head: Graph) -> tuple[set[str], set[str]]:
    """The kustomizations that are deployed at base, and at head."""
    before = base.kustomizations.keys() - base.parents.keys()
    # Building on a deployed folder does not stop its deployment, and dropping a folder does not start one.
    after = before & head.kustomizations.keys()
    for folder in head.kustomizations.keys() - head.parents.keys():
        parents = base.parents.get(folder, set())
        split_up = any(
            parent not in head.kustomizations and (parent == "." or folder.startswith(f"{parent}/"))
            for parent in parents
        )
        if split_up or not parents:
            after.add(folder)
    return before, after
