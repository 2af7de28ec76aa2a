"""Stacks that share a folder differ in their variable files, so an edit to one may affect only some."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

from msgspec import Struct

from rules.model.globs import matches
from rules.model.options import StackSpec
from rules.model.words import words
from rules.source.paths import folder_of, inside
from rules.terraform.hcl.file_names import VAR_SUFFIXES, is_automatic
from rules.terraform.stacks.roots import Roots
from rules.terraform.stacks.samples import is_sample_file
from rules.terraform.stacks.tools.project import Identity, Project
from rules.terraform.stacks.tools.projects import dropped, projects_of, redefined
from rules.terraform.stacks.var_files import VarFiles


class Affected(Struct, frozen=True):
    name: str
    folder: str
    because: str  # a changed path
    siblings: tuple[str, ...] = ()  # the other stacks that are planned in the same folder
    # These three are of the folder.
    is_named: bool = False  # the config file or a tool's file says which stacks it has
    environments: tuple[str, ...] = ()  # the affected ones that its variable files suggest, required or not
    spares_others: bool = False  # the change leaves out some of its stacks or environments


Reasons = dict[Affected, list[str]]  # each stack's changed inputs


class Change:
    """What a change does to the inputs that a stack gets from outside its code."""

    def __init__(self, before: Roots, after: Roots, paths: list[str]) -> None:
        self.paths = paths
        self._before, self._after = before, after
        self._old, self.var_files = VarFiles(before), VarFiles(after)
        self._edited = {
            path
            for path in paths
            if path.endswith(VAR_SUFFIXES)
            and not (is_automatic(path) and folder_of(path) in after.layout.folders)
        }
        self._deleted = self._edited - after.source.paths

    @cached_property
    def redefined(self) -> dict[str, dict[Identity, str]]:
        """By folder and then by project, the edit to a tool's config that passes it something else."""
        after = projects_of(self._after.source)
        found = defaultdict[str, dict[Identity, str]](dict)
        if after.by_folder:
            for identity, path in redefined(projects_of(self._before.source), after, set(self.paths)).items():
                found[identity[0]][identity] = path
        return found

    def affected(self, stacks: list[StackSpec], uses: dict[str, list[str]], declared: bool) -> Reasons:
        """`uses` are the changed files that each folder's code reads."""
        by_folder = defaultdict(list)
        for spec in stacks:
            by_folder[spec.path].append(spec)
        found: Reasons = {}
        strays = self._strays(by_folder)
        for folder, specs in by_folder.items():
            found |= self._affected_in(specs, uses.get(folder, []), declared, strays)
        names = {stack.name for stack in found}
        return found | {
            stack: paths for stack, paths in self._left_unread().items() if stack.name not in names
        }

    def _left_unread(self) -> Reasons:
        """Breaking a tool's file does not take its stacks out of the check."""
        after = projects_of(self._after.source)
        broken = [path for path in self.paths if path in after.unreadable]
        lost = dropped(projects_of(self._before.source), after) if broken else []
        causes = {each: [path for path in broken if path in each.defined_in] for each in lost}
        return {
            Affected(each.name or each.path, each.path, paths[0]): paths
            for each, paths in causes.items()
            if paths
        }

    def _strays(self, folders: Collection[str]) -> list[str]:
        """The edited files of a central tree that seem to be passed to no stack, listed or not."""
        found = []
        for path in sorted(filter(self.var_files.is_central, self._edited)):
            side, roots = (
                (self._old, self._before) if path in self._deleted else (self.var_files, self._after)
            )
            roots.fetch(roots.layout.modules)
            stacks = (each for each in roots.layout.modules if each in folders or roots.is_root(each))
            if not is_sample_file(path) and not any(side.is_passed(path, each) for each in stacks):
                found.append(path)
        return found

    def _affected_in(
        self, specs: list[StackSpec], shared: list[str], declared: bool, strays: list[str]
    ) -> Reasons:
        """For the stacks of one folder, which all read `shared`."""
        folder = specs[0].path
        users = self._users(folder, strays) if not all(spec.var_files for spec in specs) else {}
        if not declared and [spec.name for spec in specs] == [folder] and not isinstance(specs[0], Project):
            # No plan has shown yet how the folder is used, so expect one for each edited environment.
            edited = {name for names in users.values() if len(names) == 1 for name in names}
            variants = edited & self._variants(folder) if edited else ()
            specs = [_spec(folder, name) for name in sorted(variants)] or specs
        found = {spec.name or folder: paths for spec in specs if (paths := self._inputs(spec, shared, users))}
        names = {spec.name or folder for spec in specs}
        everyone = names | self._variants(folder) if found and names != {folder} else set()
        is_a_project = isinstance(specs[0], Project)
        is_named = is_a_project or (declared and (names != {folder} or bool(specs[0].var_files)))
        suggested = sorted(self._variants(folder)) if found and not (declared or is_a_project) else []
        reached = [each for each in suggested if self._inputs(_spec(folder, each), shared, users)]
        of_folder = is_named, tuple(reached), len(found) < len(names) or reached != suggested
        return {
            Affected(name, folder, paths[0], tuple(sorted(everyone - {name})), *of_folder): paths
            for name, paths in found.items()
        }

    def _inputs(self, spec: StackSpec, shared: list[str], users: dict[str, set[str]]) -> list[str]:
        paths = list(shared)
        if spec.var_files or spec.watch:
            passed = {inside(spec.path, path) for path in spec.var_files}
            paths += [path for path in self.paths if path in passed or matches(path, spec.watch)]
        if not spec.var_files and users:
            own = self._variant_of(spec)
            paths += [
                path for path, names in users.items() if not own or not names.isdisjoint((own, spec.name))
            ]
        redefined = self.redefined.get(spec.path, {})
        if isinstance(spec, Project):
            paths = self._by_its_tool(spec, paths)
            paths += [redefined[spec.identity]] if spec.identity in redefined else []
        else:
            paths += redefined.values()
        return [path for path in paths if not matches(path, spec.ignore)]

    def _by_its_tool(self, project: Project, paths: list[str]) -> list[str]:
        if not project.triggers:
            return paths
        verdicts = {path: project.is_triggered_by(path) for path in self.paths}
        if verdicts.keys().isdisjoint(project.defined_in):  # or else a change could excuse itself
            paths = [path for path in paths if verdicts[path] is not False]
        return paths + [path for path, is_triggered in verdicts.items() if is_triggered]

    def _users(self, folder: str, strays: Collection[str]) -> dict[str, set[str]]:
        """Each edited variable file of a folder, with the names of the stacks that seem to be passed it."""
        if not self._edited:
            return {}
        users = {path: set[str]() for path in self._edited.intersection(self.var_files.own(folder))}
        for name, files in self.var_files.environments(folder).items():
            for path in self._edited.intersection(files):
                users.setdefault(path, set()).add(name)
        if self._deleted and folder in self._before.layout.folders:
            was_passed = set(self._old.own(folder)).union(*self._old.environments(folder).values())
            users |= {
                path: {self._before.layout.name_with(folder, path)} for path in self._deleted & was_passed
            }
        for path in strays:  # with nothing else to go by, they affect every stack whose variables they set
            side = self._old if path in self._deleted else self.var_files
            if side.may_set(path, folder):
                users[path] = self._variants(folder)
        return dict(sorted(users.items()))

    def _variants(self, folder: str) -> set[str]:
        return self.var_files.environments(folder).keys() - {folder}

    def _variant_of(self, spec: StackSpec) -> str | None:
        """The environment that a stack's name stands for, as `rds@rds-staging` does for `rds@staging`."""
        variants, name = self._variants(spec.path), spec.name or spec.path
        if name in variants:
            return name
        said = set(words(name)).union(spec.labels if isinstance(spec, Project) else (), words(spec.path))
        fitting = [each for each in variants if said.issuperset(words(each))]
        return fitting[0] if len(fitting) == 1 else None


def _spec(folder: str, name: str) -> StackSpec:
    return StackSpec(path=folder, name=name)
