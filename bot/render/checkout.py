"""The files of one side of a change."""

from collections.abc import Iterable, Iterator, Mapping

from rules.model.errors import InputError
from rules.model.options import Limits
from rules.source.paths import inside
from rules.source.tree import Tree
from rules.source.yaml_nodes import Node
from rules.source.yaml_reader import read_yaml

LIMITS = Limits(source_file_bytes=Limits().plan_bytes)  # for packed charts, and all that a chart renders


class Checkout(Mapping[str, bytes]):
    """Files are read when they are first asked for."""

    def __init__(self, tree: Tree, paths: Iterable[str]) -> None:
        self.tree, self._paths = tree, frozenset(paths)
        self._read: dict[str, bytes] = {}

    def __getitem__(self, path: str) -> bytes:
        if path not in self._paths:
            raise KeyError(path)
        return self.only([path])[path]

    def __contains__(self, path: object) -> bool:
        return path in self._paths

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)

    def only(self, paths: Iterable[str]) -> dict[str, bytes]:
        """Those of them that exist."""
        wanted = sorted(self._paths.intersection(paths))
        self._read |= self.tree.read([path for path in wanted if path not in self._read])
        return {path: self._read[path] for path in wanted}

    def blob_id(self, path: str) -> str | None:
        return self.tree.blob_id(path) if path in self._paths else None


def below(folder: str, paths: Iterable[str]) -> dict[str, str]:
    """Each path in a folder, by its path from there."""
    prefix = "" if folder == "." else f"{folder}/"
    return {path.removeprefix(prefix): path for path in paths if path.startswith(prefix)}


def documents_at(folder: str, name: str, files: Mapping[str, bytes]) -> list[Node]:
    """None of a file that is not YAML: the program that reads it says what is wrong."""
    path = inside(folder, name) or ""
    try:
        return read_yaml(files.get(path, b""), path, LIMITS)
    except InputError:
        return []
