"""Builds the supplements for versions that are not probed in full: from source, or by probing a few types."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from bot.probe.job import DATA, DEPTH
from bot.probe.source.checkout import go_files
from bot.probe.source.derive import Probed, Reading, derive, differences
from bot.probe.source.go import GoSource
from bot.probe.source.resources import UNNAMED, resources
from rules.knowledge.catalog import files, lookup, supplements
from rules.knowledge.catalog.answers import around
from rules.knowledge.catalog.curated import overrides
from rules.knowledge.data import document


def source_files(provider: str, version: str, clone: Path) -> Iterator[tuple[str, str]]:
    source = document("providers", DATA)["providers"][provider]["source"]
    return go_files(clone, source["repository"], version, source["folders"])


@cache
def read(provider: str, version: str, clone: Path) -> Reading:
    return resources(GoSource(source_files(provider, version, clone), files.order(version)[0]), provider)


def from_source(provider: str, version: str, clone: Path) -> None:
    nearest = around(files.catalogs(provider), version)
    probed = [Probed(each, read(provider, each.version, clone)) for each in nearest]
    derived = derive(read(provider, version, clone), probed)
    based = [(differences(derived, each), each.version) for each in nearest]
    entries, base = min(based, key=lambda each: sum(map(len, each[0].values())))
    header = files.Header(files.FORMAT, provider, version, DEPTH, base)
    files.write(files.SHIPPED / f"{provider}-{version}{supplements.SUFFIX}", header, entries)


def types_in_doubt(provider: str, version: str) -> tuple[str, ...]:
    """Those with an override, and those on which the catalogs on either side disagree."""
    older, *_, newer = [*around(files.catalogs(provider), version)] * 2
    disputed = {
        type
        for type in older.types
        for path, old in older.fields(type).items()
        if (new := newer.fields(type).get(path)) and len({old.verdict, new.verdict} - {"unknown"}) > 1
    }
    return tuple(sorted(disputed | {type for type, _ in overrides(provider)}))


def unrecorded_rules(provider: str, version: str, clone: Path) -> list[str]:
    """The fields that have a rule in the source, but are said always or never to replace."""
    curated = {type for type, _ in overrides(provider)}
    unrecorded = []
    for type, resource in read(provider, version, clone).items():
        for path in resource.rules:
            answer = lookup(type, path, version)
            is_plain = answer.exact and answer.verdict in ("replaces", "updates")
            if is_plain or (path == UNNAMED and type not in curated):
                unrecorded.append(f"{type}.{path}")
    return unrecorded
