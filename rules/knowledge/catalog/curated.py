"""Sourced facts that probing cannot give: exact conditions, and the release in which a field changed."""

from functools import cache
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from rules.knowledge.catalog.files import fold, order
from rules.knowledge.data import document

FOLDER = Path(__file__).with_name("overrides")


class Override(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    fields: tuple[str, ...]  # "TYPE.path"
    source: str
    note: str = ""
    updates_from: str | None = None  # the first version that updates the field in place

    # At most one of these three says which changes replace.
    replaces: Literal["never", "sometimes", "shrunk", "narrowed"] | None = None
    ranks: tuple[tuple[str, ...], ...] = ()  # a move to an earlier group of values
    families: tuple[tuple[str, ...], ...] = ()  # a move from one group of values to another
    # Clauses, each of tests that must all hold: see `conditions.py`. They narrow `replaces` down.
    when: tuple[str, ...] = ()
    maybe: tuple[str, ...] = ()  # where the answer depends on the cloud, or on the state
    defaults: dict[str, str | int | bool] = {}  # what a field holds if it is left out, by path
    words: str = ""  # follows "forces replacement"
    minor: bool = False  # the exception is rare and no way out, so a report does not offer it
    keeps_empty: bool = False  # the provider tells an empty value from none, as its plugin framework does

    since: str = "0"
    before: str | None = None

    def conditions(self, version: str) -> bool:
        is_over = self.before is not None and order(self.before) <= order(version)
        is_rule = self.replaces or self.ranks or self.families or self.when or self.maybe
        return bool(is_rule) and order(self.since) <= order(version) and not is_over


NO_OVERRIDE = Override(fields=(), source="")


@cache
def overrides(provider: str) -> dict[tuple[str, str], list[Override]]:
    """By type and `fold`ed path."""
    if provider not in {path.stem for path in FOLDER.iterdir()}:
        return {}
    entries = msgspec.convert(document(provider, FOLDER)["override"], list[Override])
    found: dict[tuple[str, str], list[Override]] = {}
    for entry in entries:
        for type, _, path in (name.partition(".") for name in entry.fields):
            found.setdefault((type, fold(path)), []).append(entry)
    return found
