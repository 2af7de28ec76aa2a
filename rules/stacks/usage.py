"""Whether a file is one of a stack's inputs."""

import posixpath
import re

from rules.source.modules import LOCK_FILE, MODULE_SUFFIXES, folder_of
from rules.stacks.layout import UNIT_FILE, VAR_SUFFIXES, ancestors, is_automatic
from rules.stacks.roots import Roots
from rules.trace.files import files_used

# Documents, pictures and program code: read by a stack only if a `file()` close by says so.
_UNLIKELY_INPUT = re.compile(
    r"^\.github/|(^|/)(\.|README|LICEN[CS]E|NOTICE|CHANGELOG|CODEOWNERS|Makefile|Dockerfile)[^/]*$"
    r"|\.(mdx?|rst|adoc|pdf|png|jpe?g|gif|svg|ico|drawio|s?css|html|vue|lock|sum|mod|(tf|tofu)test\.(hcl|json)"
    r"|py|m?jsx?|tsx?|go|rs|java|kt|scala|cs|rb|php|[ch]|cc|cpp|swift)$"
)


def is_terraform_file(path: str) -> bool:
    return path.endswith((*MODULE_SUFFIXES, *VAR_SUFFIXES)) or posixpath.basename(path) in (
        LOCK_FILE,
        UNIT_FILE,
    )


def is_unlikely_input(path: str) -> bool:
    return not is_terraform_file(path) and bool(_UNLIKELY_INPUT.search(path))


class Usage:
    """What the stacks of one tree read, apart from the files that they pass with `-var-file`."""

    def __init__(self, roots: Roots) -> None:
        self.roots = roots
        self._files: dict[tuple[str, str], set[str]] = {}

    def inputs(self, folder: str, paths: list[str]) -> list[str]:
        """Those of `paths` that the stack in `folder` reads."""
        modules = self.roots.modules(folder)
        return [path for path in paths if self._reads(folder, modules, path)]

    def _reads(self, folder: str, modules: set[str], path: str) -> bool:
        home = folder_of(path)
        if path.endswith(MODULE_SUFFIXES):
            return home in modules
        name = posixpath.basename(path)
        is_setting = name in (LOCK_FILE, UNIT_FILE, "backend.hcl") or name.endswith(".tfbackend")
        if home == folder and (is_setting or is_automatic(path)):
            return True
        unit = self.roots.unit(folder)
        if unit and (path in unit.files or (path.endswith(VAR_SUFFIXES) and home in ancestors(folder))):
            return True
        if is_terraform_file(path):
            return False
        root = self.roots.module_folder(folder) or folder
        return any(path in self.files(module, root) for module in modules) or self._is_named(modules, path)

    def files(self, module: str, root: str) -> set[str]:
        if (module, root) not in self._files:
            self._files[module, root] = files_used(self.roots.source, module, root)
        return self._files[module, root]

    def _is_named(self, modules: set[str], path: str) -> bool:
        """The path in `file(var.script)` is written somewhere else in the stack."""
        if is_unlikely_input(path) or self.roots.layout.owner(path) not in modules:
            return False
        source, name = self.roots.source, posixpath.basename(path).encode(errors="replace") + b'"'
        files = (each for module in modules for each in source.files_in(module) if is_terraform_file(each))
        return any(name in source.content(each) for each in files)
