"""The resolver for modules that are listed by their key: in a plan, or in `.terraform/modules`."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import NamedTuple

from rules.source.tree import Tree
from rules.terraform.plan.model import Plan
from rules.terraform.remote.addresses import Address, allows, exact_version, parse_address, terragrunt_stamp
from rules.terraform.remote.resolver import Call, Release, no_package


class Entry(NamedTuple):
    source: str
    version: str
    files: Callable[[], Mapping[str, bytes]]
    package: Callable[[], Tree | None] = no_package
    stamp: str = ""  # of a Terragrunt unit's module in the cache, which tells its version


def planned_modules(plan: Plan) -> dict[str, Entry]:
    """Those that a saved or a packed plan holds."""
    return {
        key: Entry(module.source, module.version, partial(dict, module.files))
        for key, module in plan.modules.items()
    }


class ListedModules:
    """`is_of_head` is false for the modules that were installed for the base."""

    def __init__(self, entries: Callable[[], Mapping[str, Entry]], *, is_of_head: bool = True) -> None:
        self._list, self._is_of_head = entries, is_of_head

    @cached_property
    def _entries(self) -> Mapping[str, Entry]:
        return self._list()

    @cached_property
    def _keys(self) -> dict[Address | None, list[str]]:
        keys: dict[Address | None, list[str]] = {}
        for key, entry in self._entries.items():
            keys.setdefault(parse_address(entry.source), []).append(key)
        return keys

    def find(self, call: Call, address: Address, *, is_planned: bool) -> Release | None:
        is_its_own = is_planned == self._is_of_head or bool(call.parent and call.parent.resolver is self)
        if not call.key and call.key in self._entries:  # a Terragrunt unit's module, which has no address
            version = exact_version(call.constraint) or ""
            # A stamp tells only the version, which the other side's module may share.
            is_it = is_its_own and self._entries[""].stamp in ("", terragrunt_stamp(call.source))
            return self._release("", address, version, address.is_public) if is_it else None
        is_pinned = exact_version(call.constraint) if address.kind == "registry" else address.ref
        keys = self._keys.get(address, [])
        own = [call.key] if is_its_own and call.key in keys else []
        for key in own + keys if is_pinned else own:
            version = self._entries[key].version
            if address.kind != "registry" or allows(call.constraint, version):
                return self._release(key, address, version, address.is_public)
        return None

    def find_beside(self, call: Call, parent: Release, address: Address) -> Release | None:
        is_listed = call.key in self._entries
        return self._release(call.key, address, parent.version, parent.is_public) if is_listed else None

    def _release(self, key: str, address: Address, version: str, is_public: bool) -> Release | None:
        entry = self._entries[key]
        files = entry.files()
        if not files:
            return None
        return Release(self, key, address, version, files, is_public=is_public, package=entry.package)
