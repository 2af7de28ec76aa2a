"""The one way that source reaches an analysis: a folder, a git revision or GitHub."""

from collections.abc import Collection, Iterable, Mapping
from typing import Protocol


class Tree(Protocol):
    """The regular files of one revision. Paths are relative to its root, with forward slashes."""

    def paths(self) -> Collection[str]:
        """Every file's path."""

    def blob_id(self, path: str) -> str:
        """The git blob id of a file that exists; equal for equal content, in any kind of tree."""

    def read(self, paths: Iterable[str]) -> Mapping[str, bytes]:
        """The content of files that exist, or `InputError`. Ask for many at once: it may be one request."""


def changed_paths(base: Tree, head: Tree, suffixes: tuple[str, ...] = ("",)) -> list[str]:
    before, after = ({path for path in tree.paths() if path.endswith(suffixes)} for tree in (base, head))
    edited = {path for path in before & after if base.blob_id(path) != head.blob_id(path)}
    return sorted(edited | (before ^ after))
