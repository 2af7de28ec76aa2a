"""One stack's remote modules: the list of resolvers, and each release parsed once."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import chain
from typing import NamedTuple

from rules.model.errors import InputError
from rules.model.options import Options
from rules.source.folder import FolderTree
from rules.source.paths import inside
from rules.source.releases import ReleaseHost
from rules.source.tree import Tree
from rules.terraform.hcl.modules import Module, PackageSource, Source, foreign_module
from rules.terraform.hcl.syntax import Disclosure, HclFile, Origin
from rules.terraform.plan.model import Plan
from rules.terraform.remote.addresses import is_local, parse_address
from rules.terraform.remote.hosted import HostedModules
from rules.terraform.remote.installed import installed_modules
from rules.terraform.remote.listed import Entry, ListedModules, planned_modules
from rules.terraform.remote.needed import NeededModules
from rules.terraform.remote.resolver import Call, Release, Resolver


def resolvers(
    plan: Plan, head: Tree | None, base: Tree | None, folder: str, options: Options
) -> list[Resolver]:
    """The most trustworthy first."""
    if not head:
        return []
    found: list[Resolver] = [ListedModules(partial(planned_modules, plan))]
    for tree in (head, base):
        if isinstance(tree, FolderTree):
            entries = partial(installed_modules, tree.root / folder, options.limits)
            found.append(
                ListedModules(partial(_as_planned, entries, plan, tree is head), is_of_head=tree is head)
            )
    if isinstance(base, ReleaseHost):
        found.append(HostedModules(base, NeededModules(plan).__contains__))
    return found


def _as_planned(entries: Callable[[], dict[str, Entry]], plan: Plan, is_of_head: bool) -> dict[str, Entry]:
    """A plan from another machine may have found a newer version within the same range."""
    recorded = plan.module_versions if is_of_head else {}
    return {key: each for key, each in entries().items() if recorded.get(key, each.version) == each.version}


class Found(NamedTuple):
    release: Release
    module: Module
    stands_in: bool = False  # it is the release that was planned, and the call names another


class Library:
    """`planned_call` gives the call that head has under a key, which is the one that was planned."""

    def __init__(self, resolvers: Sequence[Resolver], base: Tree | None, options: Options) -> None:
        self._resolvers, self._base, self._options = resolvers, base, options
        self.planned_call: Callable[[str], Call | None] = lambda _: None
        self._found: dict[tuple[Call, bool, bool], Found | None] = {}
        self._parsed: dict[object, Module | None] = {}
        self._asked_for: dict[Release, tuple[Call, bool]] = {}
        self._packages: dict[Release, Source | None] = {}

    def find(self, call: Call, tofu: bool) -> Found | None:
        """Another version is used only beside the planned one: code and an outline cannot be compared."""
        planned = self.planned_call(call.key) if self._resolvers else None
        if not planned:
            return self._find(call, False, tofu)
        at_head = self._find(planned, True, tofu)
        if call == planned or not at_head:
            return at_head
        return self._find(call, False, tofu) or at_head._replace(stands_in=True)

    def _find(self, call: Call, is_planned: bool, tofu: bool) -> Found | None:
        if (call, is_planned, tofu) not in self._found:
            release = self._release(call, is_planned)
            module = release and self._module(release, tofu)
            self._found[call, is_planned, tofu] = Found(release, module) if release and module else None
        return self._found[call, is_planned, tofu]

    @property
    def has_found_any(self) -> bool:
        return any(self._parsed.values())

    def module_of(self, file: HclFile) -> Module | None:
        """None for a file that a module only reads."""
        return next((module for module in self._parsed.values() if module and file in module.files), None)

    def package(self, release: Release) -> Source | None:
        """Every file of a release that is called by its address. No plan has them, but its twin may."""
        if release not in self._packages:
            call, is_planned = self._asked_for[release]
            others = (each.find(call, release.address, is_planned=is_planned) for each in self._resolvers)
            trees = (each.package() for each in chain([release], others) if each)
            tree, limits = next(filter(None, trees), None), self._options.limits
            self._packages[release] = PackageSource(tree, limits, self._origin(release)) if tree else None
        return self._packages[release]

    def _release(self, call: Call, is_planned: bool) -> Release | None:
        if parent := call.parent:
            call = call._replace(key=f"{parent.key}.{call.key.rpartition('.')[2]}".lstrip("."))
        if is_local(call.source):
            folder = inside(parent.address.folder, call.source) if parent else None
            if not (parent and folder):
                return None
            return parent.resolver.find_beside(call, parent, parent.address._replace(folder=folder))
        address = parse_address(call.source)
        if not address:
            return None
        asked = dict.fromkeys([parent.resolver, *self._resolvers] if parent else self._resolvers)
        found = next(filter(None, (each.find(call, address, is_planned=is_planned) for each in asked)), None)
        if found:
            self._asked_for[found] = call, is_planned
        return found

    def _module(self, release: Release, tofu: bool) -> Module | None:
        """A module that we cannot parse is as good as one that we do not have."""
        same = release.address, release.version, tofu, *release.files.items()
        if same not in self._parsed:
            try:
                module = foreign_module(release.files, self._origin(release), tofu, self._options.limits)
            except (InputError, RecursionError):
                module = None
            self._parsed[same] = module if module and module.files and not module.broken else None
        return self._parsed[same]

    def _origin(self, release: Release) -> Origin:
        version = release.version or release.address.ref
        return Origin(release.address.name, version, partial(self._disclosure, release))

    def _disclosure(self, release: Release) -> Disclosure:
        if not release.is_public and self._has_public_readers and not self._is_public_there(release):
            return "nothing"
        is_readable = release.is_public or not release.is_borrowed
        return "code" if is_readable and self._options.show_values else "names"

    def _is_public_there(self, release: Release) -> bool:
        """A plan does not say whether a module's repository is public, but its host does."""
        call = Call(release.key, release.address.text, release.version)
        hosts = (each for each in self._resolvers if isinstance(each, HostedModules))
        found = (each.find(call, release.address, is_planned=False) for each in hosts)
        return any(each and each.is_public for each in found)

    @cached_property
    def _has_public_readers(self) -> bool:
        try:
            return self._options.is_public or (isinstance(self._base, ReleaseHost) and self._base.is_public())
        except InputError:
            return True
