"""The resolver for releases that are tags or commits on the repository's own GitHub."""

import re
from collections.abc import Callable
from functools import cache

from rules.model.errors import InputError
from rules.model.patterns import lazy_pattern
from rules.source.paths import folder_of
from rules.source.releases import ReleaseHost, Tagged
from rules.terraform.hcl.file_names import MODULE_SUFFIXES
from rules.terraform.remote.addresses import Address, exact_version
from rules.terraform.remote.resolver import Call, Release

_REPOSITORY = lazy_pattern(r"[A-Za-z0-9][\w-]*/(?!\.+$)[\w.-]+", re.ASCII)
_PUBLIC_GITHUB = "github.com"


class HostedModules:
    """`is_wanted` says whether a module's key can matter to a finding, since each costs requests."""

    def __init__(self, host: ReleaseHost, is_wanted: Callable[[str], bool]) -> None:
        self._host, self._is_wanted = host, is_wanted
        self._tagged = cache(self._ask)

    def find(self, call: Call, address: Address, *, is_planned: bool) -> Release | None:
        return self._release(call, address, exact_version(call.constraint) or "")

    def find_beside(self, call: Call, parent: Release, address: Address) -> Release | None:
        return self._release(call, address, parent.version)

    def _release(self, call: Call, address: Address, version: str) -> Release | None:
        place = self._place(address, version) if self._is_wanted(call.key) else None
        tagged = self._tagged(*place) if place else None
        if not tagged:
            return None
        in_folder = (path for path in tagged.tree.paths() if folder_of(path) == address.folder)
        paths = sorted(path for path in in_folder if path.endswith(MODULE_SUFFIXES))
        try:
            contents = tagged.tree.read(paths) if paths else {}
        except InputError:
            return None
        files = {path.rpartition("/")[2]: content for path, content in contents.items()}
        if not files:
            return None
        return Release(
            self,
            call.key,
            address,
            version,
            files,
            tagged.is_public,
            is_borrowed=True,
            package=lambda: tagged.tree,
        )

    def _place(self, address: Address, version: str) -> tuple[str, tuple[str, ...]] | None:
        """The repository, and the names that the release may have there."""
        host = self._host.host_name()
        if address.kind == "git" and address.host in (host, host.partition(":")[0]) and address.ref:
            return address.package, (address.ref,)
        if address.is_public and host == _PUBLIC_GITHUB and version:
            # The public registries require this name, and publish a version from its tag.
            owner, name, provider = address.package.split("/")
            return f"{owner}/terraform-{provider}-{name}", (f"v{version}", version)
        return None

    def _ask(self, repository: str, refs: tuple[str, ...]) -> Tagged | None:
        try:
            return self._host.release(repository, refs) if _REPOSITORY.fullmatch(repository) else None
        except InputError:
            return None
