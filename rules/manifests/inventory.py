"""Gathers the objects that a change can affect, at base and at head, reading as little as it can."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from rules.errors import InputError, LimitError
from rules.findings import Problem
from rules.globs import matches
from rules.manifests.files import Files
from rules.manifests.kustomize.graph import Graph, is_kustomization, roots
from rules.manifests.kustomize.overlay import deployed_by
from rules.manifests.model import Manifest, manifests_in
from rules.source.yaml_nodes import Node, plain
from rules.text import say

_HELM_INPUT = re.compile(r"(^|[-_./])(values|helmfile)([-_./]|$)")
_NAMED_AS_PATCH = re.compile(r"(^|[-_/])patch(es)?[-_./]")
_TEMPLATE = re.compile(r"\{\{|\{%|<%|#@")
_UNFOLLOWED = (
    *("configMapGenerator", "secretGenerator", "generators", "generatorOptions", "helmCharts"),
    *("replacements", "transformers", "vars"),
)


class Inventory:
    def __init__(self, base: Files, head: Files, changed: list[str]) -> None:
        self.base, self.head = base, head
        self.changed = set(changed)
        self.before: list[Manifest] = []
        self.after: list[Manifest] = []
        self.deleted: list[Manifest] = []  # at head, by a patch
        self.problems: list[Problem] = []
        self.repaired: list[str] = []  # unreadable at base alone
        self.unrendered: set[str] = set()  # edited, and of use only to something that renders them
        self._used: tuple[set[str], set[str]] = (set(), set())  # by a kustomization, at base and at head

        files = [path for path in changed if not self._is_template(path)]
        for side in (base, head):
            side.fetch(files)
        if any(self._may_matter_to_kustomize(path) for path in files):
            self._gather_kustomized(files)
        else:
            self._settle_unreadable(files, listed=set())
        self._gather_loose(files)

    def _is_template(self, path: str) -> bool:
        chart = self.base.chart_of(path)
        if chart:
            self.unrendered.add(path)
        return bool(chart or self.head.chart_of(path) or path.endswith(".tpl"))

    def _may_matter_to_kustomize(self, path: str) -> bool:
        nodes = [*self.base.documents(path), *self.head.documents(path)]
        return (
            is_kustomization(path)
            or path in self.head.errors
            or any(node.string("kind") or any(item.string("op") for item in node.items) for node in nodes)
        )

    def _settle_unreadable(self, paths: Iterable[str], listed: set[str]) -> None:
        """Say which of these files cannot be compared, and take them as unchanged."""
        for path in paths:
            for side, other in ((self.head, self.base), (self.base, self.head)):
                if path in side.errors:
                    self._report(path, side, path in listed)
                    side.assume(path, other.documents(path))
                    break

    def _report(self, path: str, side: Files, listed: bool) -> None:
        text, error = side.text(path), side.errors[path]
        was_manifest = bool(manifests_in(self.base.documents(path)))
        unread = side.content(path) is None
        if not (listed or unread or was_manifest or _looks_like_manifest(text)):
            return
        if not listed and not was_manifest and _TEMPLATE.search(text) and not isinstance(error, LimitError):
            self.unrendered.add(path)
        elif side is self.base and path in self.head.paths:
            self.repaired.append(path)
        else:
            self._problem(path, error)

    def _problem(self, subject: str, error: InputError) -> None:
        limit = isinstance(error, LimitError)
        way_out = "Raise the limit" if limit else "Mend it"
        message = say(
            "The manifests in {} were not checked: {}. " + way_out + ", or list it under `ignore.paths`.",
            subject,
            str(error).rstrip("."),
        )
        self.problems.append(Problem("limit" if limit else "unreadable", subject, message))

    def _fetch(self, paths: set[str]) -> None:
        self.head.fetch(paths)
        self.base.borrow(self.head, paths)
        self.base.fetch(paths)

    def _gather_kustomized(self, files: list[str]) -> None:
        self._fetch(set(filter(is_kustomization, self.base.paths | self.head.paths)))
        kustomizations = set(filter(is_kustomization, files))
        for path in kustomizations:
            self.base.documents(path), self.head.documents(path)
        self._settle_unreadable(sorted(kustomizations), listed=kustomizations)
        graphs = Graph(self.base), Graph(self.head)
        deployed = roots(*graphs)
        wanted: dict[str, set[str]] = {}
        for root in sorted(deployed[0] | deployed[1]):
            reaches = [graph.reach(root) for graph in graphs]
            resources = reaches[0].resources | reaches[1].resources
            controls = reaches[0].controls | reaches[1].controls
            for used, graph in zip(self._used, graphs, strict=True):
                if root in graph.kustomizations:
                    used |= resources | controls
            if not self.changed.isdisjoint(controls):
                wanted[root] = resources | controls
            elif not self.changed.isdisjoint(resources):
                wanted[root] = (resources & self.changed) | controls
        self._fetch(set().union(*wanted.values()))
        self._settle_unreadable(sorted(set(files) - kustomizations), listed=self._used[0] | self._used[1])
        for root, paths in wanted.items():
            if not matches(root, self.head.options.ignore_paths):
                self._gather_root(root, paths, graphs, deployed)
        self.unrendered.update(
            node.path
            for folder, node in graphs[1].kustomizations.items()
            if node.path in self.changed and folder in graphs[0].kustomizations
            if _unfollowed(graphs[0], folder) != _unfollowed(graphs[1], folder)
        )

    def _gather_root(
        self, root: str, wanted: set[str], graphs: tuple[Graph, Graph], deployed: tuple[set[str], set[str]]
    ) -> None:
        try:
            before, after = (
                deployed_by(graph, root, wanted) if root in folders else []
                for graph, folders in zip(graphs, deployed, strict=True)
            )
        except InputError as error:
            self._problem(root, error)
            return
        self.before += [each for each in before if not each.deleted_by]
        self.after += [each for each in after if not each.deleted_by]
        self.deleted += [each for each in after if each.deleted_by]

    def _gather_loose(self, files: list[str]) -> None:
        """The files that no kustomization uses, among them those that only the other side's does."""
        moved = (self._used[0] ^ self._used[1]) & self.base.paths & self.head.paths
        paths = sorted({*files, *moved})
        for side, used, found in zip(
            (self.base, self.head), self._used, (self.before, self.after), strict=True
        ):
            for path in paths:
                if path not in used and not is_kustomization(path):
                    fragment = bool(_NAMED_AS_PATCH.search(path))
                    found += [replace(each, fragment=fragment) for each in manifests_in(side.documents(path))]
        described = {each.path for each in (*self.before, *self.after)}
        self.unrendered.update(
            path
            for path in files
            if _HELM_INPUT.search(path) and path in self.base.paths and path not in described
        )


def _looks_like_manifest(text: str) -> bool:
    return all(re.search(rf"""^[ {{-]*["']?{key}["']?\s*:""", text, re.M) for key in ("apiVersion", "kind"))


def _unfollowed(graph: Graph, folder: str) -> list[object]:
    """The settings whose effect only Kustomize itself can tell."""
    node = graph.kustomizations[folder]
    entries: list[Node] = [*node.sequence("resources"), *node.sequence("bases"), *node.sequence("components")]
    remote = sorted(entry.text for entry in entries if not graph.resolve(folder, entry))
    return [remote, *(plain(node.get(key)) for key in _UNFOLLOWED)]
