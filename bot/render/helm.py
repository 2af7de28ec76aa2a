"""`helm template`, as near to an upgrade as it gets without a cluster."""

import gzip
import io
import json
import posixpath
import re
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from bot.render.checkout import below, documents_at
from bot.render.programs import Contents, RenderError, not_found, on_disk, output_of
from bot.render.releases import Release
from rules.source.paths import inside

_EXACT = re.compile(r"v?\d+\.\d+\.\d+(?:[-+][\w.+-]+)?")
_REVISION = re.compile(rb"(?<![\w).$])(?:\$\w*)?(?:\.\w+)*\.Release\.Revision\b")
_OTHER_VALUES = re.compile(r"(?:^|/)(?:ci/|values[^/]+\.ya?ml$|[^/]+values\.ya?ml$)")
_DEEPEST = 10


class Dependency(NamedTuple):
    name: str
    repository: str
    version: str

    def folder(self, chart: str) -> str | None:
        is_local = self.repository.startswith("file://")
        return inside(chart, self.repository.removeprefix("file://")) if is_local else None


def dependencies(chart: str, files: Contents) -> list[Dependency]:
    """A range of versions stands for the one in the lock file."""

    def listed(*names: str) -> list[Dependency]:
        documents = (each for name in names for each in documents_at(chart, name, files))
        entries = (entry for each in documents for entry in each.sequence("dependencies"))
        return [Dependency(*map(entry.string, Dependency._fields)) for entry in entries]

    locked = {each.name: each.version for each in listed("Chart.lock", "requirements.lock")}
    return [
        each if _EXACT.fullmatch(each.version) else each._replace(version=locked.get(each.name, each.version))
        for each in listed("Chart.yaml", "requirements.yaml")
    ]


def chart_folders(chart: str, files: Contents) -> list[str]:
    """A chart, and those in the repository that it depends on."""
    folders = [chart]
    for each in folders:
        local = dict.fromkeys(dependency.folder(each) for dependency in dependencies(each, files))
        folders += [folder for folder in local if folder and folder not in folders]
    return folders


def is_library(release: Release, base: Contents, head: Contents) -> bool:
    """On each side that has it."""
    about = (each for files in (base, head) for each in documents_at(release.path, "Chart.yaml", files))
    return not release.repository and {each.string("type") for each in about} == {"library"}


def inputs(release: Release, files: Contents) -> set[str]:
    own = set(_own_files(release, files))
    reads_files = any(b".Files" in files[path] for path in own if "/templates/" in f"/{path}")
    used = own if reads_files else own - other_values(release, files)
    return used | {path for path in release.values_files if path in files}


def other_values(release: Release, files: Contents) -> set[str]:
    """The files in its charts that are named like the values of another release, or of a test."""
    named = _own_files(release, files).items()
    found = {path for path, name in named if "templates/" not in name and _OTHER_VALUES.search(name)}
    return found - set(release.values_files)


def _own_files(release: Release, files: Contents) -> dict[str, str]:
    """Each file of its charts, with its path from the chart's folder."""
    folders = [] if release.repository else chart_folders(release.path, files)
    return {path: name for folder in folders for name, path in below(folder, files).items()}


def is_install_only(path: str, release: Release, files: Contents) -> bool:
    chart, found, _ = f"/{path}".rpartition("/crds/")
    return bool(found) and f"{chart}/Chart.yaml"[1:] in files and "--include-crds" not in release.flags


def assembled(release: Release, files: Contents, archives: Contents) -> dict[str, bytes]:
    """The chart's files, with its dependencies in `charts/`. `archives` stand in for those that it lacks."""
    if release.repository:
        return dict(_downloaded(Dependency(release.path, release.repository, release.version or "*")))
    return {f"chart/{path}": content for path, content in _chart(release.path, files, archives, 0).items()}


def _chart(chart: str, files: Contents, archives: Contents, depth: int) -> dict[str, bytes]:
    own = {name: files[path] for name, path in below(chart, files).items()}
    if "Chart.yaml" not in own or depth > _DEEPEST:
        raise not_found(posixpath.normpath(f"{chart}/Chart.yaml"))
    wanted = [each for each in dependencies(chart, files) if each.repository]
    archives = {**archives, **{name: own[path] for name, path in below("charts", own).items()}}
    for each in wanted:  # as `helm dependency build` removes outdated archives
        if _EXACT.fullmatch(each.version) or each.folder(chart):
            outdated = re.compile(rf"charts/{re.escape(each.name)}-v?\d+\.\d.*\.tgz")
            own = {path: content for path, content in own.items() if not outdated.fullmatch(path)}
    for each in wanted:
        archive = f"{each.name}-{each.version}.tgz"
        if f"charts/{each.name}/Chart.yaml" in own:
            continue
        if folder := each.folder(chart):
            inner = _chart(folder, files, archives, depth + 1)
            own |= {f"charts/{each.name}/{path}": content for path, content in inner.items()}
        elif archive in archives:
            own[f"charts/{archive}"] = archives[archive]
        elif _EXACT.fullmatch(each.version) or not any(p.startswith(f"charts/{each.name}-") for p in own):
            own |= {f"charts/{name}": content for name, content in _downloaded(each)}
    return own


@cache
def _downloaded(dependency: Dependency) -> list[tuple[str, bytes]]:
    """Through a chart that has only this dependency, so that Helm's own repositories and logins apply."""
    stub = {"apiVersion": "v2", "name": "stub", "version": "0.0.0", "dependencies": [dependency._asdict()]}
    with on_disk({"Chart.yaml": json.dumps(stub).encode()}) as folder:
        try:
            output_of(["helm", "dependency", "update"], folder)
        except RenderError as error:
            chart = f"{dependency.name} {dependency.version}"
            raise RenderError(f"{chart} could not be downloaded. {error}", error.missing or chart) from None
        return [(file.name, file.read_bytes()) for file in folder.glob("charts/*.tgz")]


def template(release: Release, chart: Contents, values: list[bytes], *, later: bool) -> bytes:
    """With `later`, the revision and the time are others, as at the next upgrade."""
    files = {path: _at_next_revision(path, content) if later else content for path, content in chart.items()}
    numbered = {f"values-{number}.yaml": content for number, content in enumerate(values, 1)}
    name = release.release or posixpath.basename(release.path).strip(".") or "release"
    command = ["helm", "template", f"--namespace={release.namespace or 'default'}"]
    command += [*(f"--values={file}" for file in numbered), *release.flags]
    operands = ["--", name, f"./{min(chart).partition('/')[0]}"]
    with on_disk(files | numbered) as folder:
        try:
            return output_of([*command, "--is-upgrade", *operands], folder, later=later)
        except RenderError:
            # Many charts refuse an upgrade when `lookup` finds no password, as it never does here.
            if not templates_calling("lookup", chart):
                raise
            return output_of([*command, *operands], folder, later=later)


def templates_calling(function: str, chart: Contents) -> set[str]:
    """Each by its chart's name and its path there: `redis/templates/secret.yaml`."""
    call = re.compile(rb"\{\{(?!-? */\*)[^}]*(?<![\w.\"$-])%b\b" % function.encode())
    files = dict(_with_archives_opened(chart))
    found = set()
    for path, content in files.items():
        folder, is_template, name = path.partition("/templates/")
        if is_template and call.search(content):
            about = documents_at(folder, "Chart.yaml", files)
            found |= {f"{each.string('name')}/templates/{name}" for each in about}
    return found


def _with_archives_opened(files: Contents) -> Iterator[tuple[str, bytes]]:
    for path, content in files.items():
        if not path.endswith(".tgz"):
            yield path, content
            continue
        with (
            suppress(tarfile.TarError),
            tarfile.open(fileobj=io.BytesIO(_unpacked(path, content))) as archive,
        ):
            for member in archive:
                if file := member.isreg() and archive.extractfile(member):
                    yield f"{path}/{member.name}", file.read()


def _unpacked(path: str, content: bytes) -> bytes:
    if path.endswith(".tgz"):
        with suppress(OSError, EOFError, zlib.error):  # Helm says what is wrong with it
            return gzip.decompress(content)
    return content


def _at_next_revision(path: str, content: bytes) -> bytes:
    """`helm template` has no flag for it. The length stays the same, so a tar file stays whole."""
    text = _unpacked(path, content)
    if b".Release.Revision" not in text:
        return content
    text = _REVISION.sub(lambda found: b"2".ljust(len(found[0])), text)
    return gzip.compress(text, 1) if path.endswith(".tgz") else text
