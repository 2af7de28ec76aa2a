"""Rebuilds the table of the Google fields in which the provider ignores how a link is written."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from bot.probe.build import swapped_links
from bot.probe.job import DATA, ProbeJob
from bot.probe.supplement import source_files
from bot.probe.swaps import FROM_NAME, PATH_TO_URL, TO_ANOTHER, TO_NAME, URL_TO_PATH
from rules.knowledge.catalog import files, lookup
from rules.knowledge.catalog.model import NO_CHANGE, UNANSWERED
from rules.knowledge.data import FOLDER, document, table

PROVIDER = "google"
HEADER = """\
# Google fields that can force replacement, and the changes of form that the provider ignores in them.
# url: between `projects/…` and its URL. to-name: from a link to its last part. from-name: the reverse.
# Source: plans by google {versions}, of the fields named like one with a DiffSuppressFunc.
# `from-name` is also given where the newest source stores the link although a name was written.
# `make catalogs` writes this file.
field\tignores
"""
_SUPPRESSED = re.compile(r'"(\w+)": +\{\n(?:\t+\w+: .*\n)*?\t+DiffSuppressFunc:')
_STORED_AS_LINK = re.compile(
    r"func flatten(Compute\w+)\(v .*\n\tif v == nil \{\n.*\n\t\}\n\treturn tpgresource\.ConvertSelfLinkToV1"
)
_PLACES = {"name", "project", "location", "region", "zone"}  # of the object itself, so no link to another


def rebuild(binaries: Mapping[str, Path], clone: Path) -> None:
    """`binaries` are by version, oldest first."""
    source = "".join(text for _, text in source_files(PROVIDER, [*binaries][-1], clone))
    names = set(_SUPPRESSED.findall(source))
    stored = set(map(str.lower, _STORED_AS_LINK.findall(source)))
    also_stored = document("providers", DATA)["providers"][PROVIDER]["source"]["stores_link"]
    probes = [_probe(version, binary, names) for version, binary in binaries.items()]
    rows = []
    for field in sorted(probes[-1]):
        flattened = files.fold(field.removeprefix(PROVIDER)).replace(".", "")
        stores_link = flattened in stored or bool(re.fullmatch(also_stored, field))
        if changes := ignored([each[field] for each in probes if field in each], stores_link):
            rows.append(f"{field}\t{' '.join(changes)}\n")
    text = HEADER.format(versions=", ".join(binaries)) + "".join(rows)
    (FOLDER / "crossplane/links.tsv").write_text(text, encoding="utf-8")


def ignored(by_version: Sequence[str], stores_link: bool) -> list[str]:
    """The changes of form that the newest version ignores, and each older one that answered."""
    answers = [each for each in by_version if UNANSWERED not in each]
    if UNANSWERED in by_version[-1] or any(each[TO_ANOTHER] == NO_CHANGE for each in answers):
        return []  # a field that ignores every change says nothing about links

    def ignores(*swaps: int) -> bool:
        return all(each[swap] == NO_CHANGE for each in answers for swap in swaps)

    changes = {
        "url": ignores(URL_TO_PATH, PATH_TO_URL),
        "to-name": ignores(TO_NAME),
        "from-name": ignores(FROM_NAME) or (stores_link and ignores(URL_TO_PATH, TO_NAME)),
    }
    return [change for change, is_ignored in changes.items() if is_ignored]


def _probe(version: str, binary: Path, names: set[str]) -> dict[str, str]:
    [catalog] = [each for each in files.catalogs(PROVIDER) if each.version == version]
    links: dict[str, list[str]] = {}
    for type in sorted({row["type"] for row in table("crossplane/gcp")}):
        for field in catalog.fields(type).values():
            is_named = field.path.rpartition(".")[2] in names and field.path not in _PLACES
            verdict = lookup(type, field.path, version).verdict
            if is_named and field.shape == "string" and verdict in ("replaces", "conditional"):
                links.setdefault(type, []).append(field.path)
    return swapped_links(ProbeJob(binary=str(binary), provider=PROVIDER, types=tuple(links), links=links))
