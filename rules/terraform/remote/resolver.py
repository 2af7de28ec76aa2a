"""What a module resolver is asked, and what it answers with."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, Protocol

from msgspec import Struct

from rules.source.tree import Tree
from rules.terraform.remote.addresses import Address


class Call(NamedTuple):
    """A `module` block whose code is not in the repository."""

    key: str  # `vpc.subnets`, as in modules.json
    source: str
    constraint: str = ""  # its `version`
    parent: "Release | None" = None  # the remote module that holds the block


def no_package() -> Tree | None:
    return None


class Release(Struct, frozen=True, eq=False):
    """One module at one version."""

    resolver: "Resolver"
    key: str  # by which its resolver knows it
    address: Address
    version: str  # a registry module's; a git module has only the `ref` of its address
    files: Mapping[str, bytes]  # by name
    is_public: bool = False
    is_borrowed: bool = False  # read with the App's access, which the repository's readers may lack
    package: Callable[[], Tree | None] = no_package  # all the files that came with it, which no plan holds


class Resolver(Protocol):
    def find(self, call: Call, address: Address, *, is_planned: bool) -> Release | None:
        """Only the very version that the call names.

        `is_planned` says that the plan was made with this call, so that a range means what was installed.
        """

    def find_beside(self, call: Call, parent: Release, address: Address) -> Release | None:
        """A module that one of its own releases calls by a local path. `call.key` continues `parent.key`."""
