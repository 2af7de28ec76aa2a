"""One release, rendered at base and at head."""

import posixpath
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from bot.render import helm, kustomize
from bot.render.checkout import Checkout
from bot.render.edits import Edits, line_of
from bot.render.list_edits import ListEdit
from bot.render.objects import Objects, as_yaml, findings_between, worth_comparing
from bot.render.private import private_files, private_values
from bot.render.programs import Contents, RenderError, not_found
from bot.render.releases import Release
from bot.render.sealing import Sealer
from bot.render.undoing import Search
from rules.model.findings import Finding, Side
from rules.model.options import Options
from rules.model.rendered import LOOKS_UP, CausingLine, RenderFailure, RenderRecord
from rules.model.values import ValuePath
from rules.source.yaml_nodes import Node

SIDES: tuple[Side, Side] = ("base", "head")


class Rendered(NamedTuple):
    record: RenderRecord
    base: bytes = b""
    head: bytes = b""
    error: str = ""  # for the log alone


class ReleaseChange:
    def __init__(
        self,
        release: Release,
        base: Checkout,
        head: Checkout,
        root: Path,
        options: Options,
        list_edit: ListEdit | None = None,
    ) -> None:
        self.release, self.sealer = release, Sealer(options)
        self._checkouts = dict(zip(SIDES, (base, head), strict=True))
        self._list_edit, self._root = list_edit, root
        before = replace(release, **list_edit.undoing) if list_edit else release
        self._releases = dict(zip(SIDES, (before, release), strict=True))
        self._inputs = {
            side: (helm.inputs if self._is_chart(each) else kustomize.inputs)(each, self._checkouts[side])
            for side, each in self._releases.items()
        }
        paths = self._inputs["base"] | self._inputs["head"]
        self.edited = sorted(path for path in paths if base.blob_id(path) != head.blob_id(path))
        self._private = private_files({*before.values_files, *release.values_files}, root, base, head)
        self._side: Side | None = None  # the one that is being rendered
        self._random: dict[Side, dict[str, set[ValuePath]]] = {}

    def render(self) -> Rendered | None:
        """None if the change edits nothing that goes into it."""
        try:
            for release in self._releases.values():
                for value in private_values(self._private, release.flags, self._root):
                    self.sealer.learn(value)
            self._check_paths()
            return self._render() if self.edited or self._list_edit else None
        except RenderError as error:
            failure = RenderFailure(self._side, error.place, error.missing)
            record = RenderRecord(name=self.release.name, failure=failure)
            return Rendered(record, error=self.sealer.hide(str(error)))

    def _check_paths(self) -> None:
        is_chart = self._is_chart(self.release)
        if not (is_chart or self._inputs["base"] or self._inputs["head"]):
            message = f"{self.release.path} has no Chart.yaml and no kustomization.yaml, at base or at head."
            raise RenderError(message, self.release.path)
        if not is_chart and (self.release.values or self.release.namespace or self.release.release):
            raise RenderError("An overlay takes no `release`, `namespace` or `values`.")
        for path in self.release.values_files if self._exists("head") else ():
            if path not in self._inputs["head"] and path not in self._private:
                raise not_found(path)

    def _is_chart(self, release: Release) -> bool:
        return bool(release.repository) or any(
            _chart_file(release) in side for side in self._checkouts.values()
        )

    def _exists(self, side: Side) -> bool:
        if self._is_chart(release := self._releases[side]):
            return bool(release.repository) or _chart_file(release) in self._inputs[side]
        return bool(self._inputs[side])

    def _render(self) -> Rendered:
        # A file that only one side refers to may be needed once an edit is undone.
        paths = self._inputs["base"] | self._inputs["head"]
        self._files = files = {side: self._checkouts[side].only(paths) for side in SIDES}
        packed = (each for side in files.values() for each in side.items() if each[0].endswith(".tgz"))
        self._archives = {posixpath.basename(path): content for path, content in packed}

        record = RenderRecord(name=self.release.name, edited=sorted(self._checked() & set(self.edited)))
        before = self._releases["base"]
        was_installed = self._is_chart(before) and self._exists("base")
        if was_installed and self._exists("head"):
            values = [path for path in before.values_files if path not in self._private]
            record.new_values = [path for path in values if path not in files["base"]]
            record.is_taken_as_new = bool(values) and record.new_values == values
        if was_installed:
            crds = (path for path in self.edited if helm.is_install_only(path, before, files["base"]))
            record.install_only = list(crds)
        sides = [
            side for side in SIDES if self._exists(side) and not (side == "base" and record.is_taken_as_new)
        ]
        base, head = self._objects_of(sides, record)

        record.former_hooks = sorted(base.lasting_hooks() & head.manifests.keys() - base.manifests.keys())
        findings = findings_between(base, head)
        record.causes = self._causes_in_list(findings, base) | self._causes(findings, base)
        known = base.templates | head.templates
        record.templates = {address: known[address] for address in findings if known.get(address)}
        for path in {cause.path for cause in record.causes.values()}:
            lines = (self.sealer.secret_lines(side.get(path, b"")) for side in self._checkouts.values())
            record.secret_lines[path] = sorted(set().union(*lines))
        old, new = (as_yaml(map(self.sealer.sealed, side)) for side in worth_comparing(base, head))
        record.obscured = sorted(findings.keys() - findings_between(Objects(old), Objects(new)).keys())
        return Rendered(record, old, new)

    def _checked(self) -> set[str]:
        """A template may read the values of other releases, but that does not check them."""
        checked: set[str] = set()
        for side, release in self._releases.items():
            others = helm.other_values(release, self._checkouts[side]) if self._is_chart(release) else set()
            checked |= self._inputs[side] - others
        return checked

    def _objects_of(self, sides: list[Side], record: RenderRecord) -> tuple[Objects, Objects]:
        """Each side is rendered twice. What differs between the two is not the change's doing."""
        first = {side: self._once(side, later=False) for side in sides}
        if any(helm.templates_calling("now", self._chart_at(side)) for side in sides):
            time.sleep(1)
        again = {side: self._once(side, later=True) for side in sides}
        self._random = {side: first[side].random_values(again[side]) for side in sides}
        if len(sides) == 2:
            unstable = findings_between(first["head"], again["head"])
            record.random = sorted(address for address in unstable if self._random["base"].get(address))
        for side in sides:
            first[side].settle(self._random[side])
            self._mark_lookups(first[side], self._chart_at(side))
        return first.get("base", Objects()), first.get("head", Objects())

    def _once(self, side: Side, *, later: bool) -> Objects:
        self._side = side
        objects = self._objects(self._releases[side], self._files[side], later=later)
        self.sealer.learn_from(each.node for each in (objects.manifests | objects.hooks).values())
        return objects

    def _objects(self, release: Release, files: Contents, *, later: bool = False) -> Objects:
        if not self._is_chart(release):
            return Objects(kustomize.build(release, files, later=later))
        available = {**files, **self._private}
        values = [available[path] for path in release.values_files if path in available]
        output = helm.template(release, helm.assembled(release, files, self._archives), values, later=later)
        if len({each.namespace or "default" for each in self._releases.values()}) > 1:
            return Objects(output, release.namespace or "default", of_any_kind=True)
        return Objects(output, release.namespace)

    def _chart_at(self, side: Side) -> Contents:
        release = self._releases[side]
        return helm.assembled(release, self._files[side], self._archives) if self._is_chart(release) else {}

    def _mark_lookups(self, objects: Objects, chart: Contents) -> None:
        asking = helm.templates_calling("lookup", chart)
        for address, manifest in objects.manifests.items():
            if objects.templates[address].rpartition("/charts/")[2] in asking:
                annotations = manifest.node.mapping("metadata", "annotations")
                marked = annotations | {LOOKS_UP: Node("yes", 1, 1, "yes")}
                manifest.node.mapping("metadata")["annotations"] = Node(marked, 1, 1)

    def _causes(self, findings: dict[str, Finding], before: Objects) -> dict[str, CausingLine]:
        base, head = self._files["base"], self._files["head"]
        if not self._exists("head"):
            old = self._releases["base"]
            mark = _chart_file(old) if self._is_chart(old) else kustomize.settings_of(old, base)
            return dict.fromkeys(findings, line_of(base, mark, 1, "base"))
        # Values are what a user turns, so they go last, and the release's own files after the chart's.
        rank = partial(_rank, values=self.release.values_files)
        search = Search(Edits(base, head), before, partial(self._trial, self.release))
        has_moved = self._releases["base"].path != self.release.path  # undoing its files would remove it
        paths = [path for path in self.edited if not has_moved or (path in base and path in head)]
        return search.causes(findings, sorted(paths, key=rank))

    def _causes_in_list(self, findings: dict[str, Finding], before: Objects) -> dict[str, CausingLine]:
        """Each edited setting of the release's entry is undone by itself."""
        edit, causes = self._list_edit, dict[str, CausingLine]()
        if not (edit and findings):
            return causes
        old_values = self._checkouts["base"].only(self._releases["base"].values_files)
        for key, value in edit.undoing.items():
            with suppress(RenderError):
                after = self._trial(replace(self.release, **{key: value}), old_values | self._files["head"])
                side: Side = "base" if edit.old.node.get(key) and not edit.new.node.get(key) else "head"
                entry = (edit.old if side == "base" else edit.new).node
                line = line_of(self._checkouts[side], entry.path, (entry.get(key) or entry).line, side)
                mended = (findings.keys() & after.manifests.keys()) - findings_between(before, after).keys()
                causes |= dict.fromkeys(mended, line)
        return causes

    def _trial(self, release: Release, files: Contents) -> Objects:
        objects = self._objects(release, files)
        objects.settle(self._random["head"])
        return objects


def _chart_file(release: Release) -> str:
    return posixpath.normpath(f"{release.path}/Chart.yaml")


def _rank(path: str, values: list[str]) -> tuple[int, bool, bool, str]:
    given = values.index(path) if path in values else -1
    return given, path.endswith("values.yaml"), not path.endswith(".lock"), path
