"""Looks a field up across a provider's catalogs, for a version that may have no catalog of its own."""

from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache, partial
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from rules.knowledge.catalog.behaviour import Behaviour, Way
from rules.knowledge.catalog.conditions import ResourceEdit
from rules.knowledge.catalog.curated import NO_OVERRIDE, Override, overrides
from rules.knowledge.catalog.files import Catalog, fold, order, provider_of
from rules.knowledge.catalog.model import UPDATES, Effect, Field
from rules.knowledge.catalog.supplements import with_supplements
from rules.model.text import Text, say


class Answer(Struct, frozen=True, dict=True):
    version: str | None = None
    known: tuple[Behaviour, ...] = ()  # in every catalog that has the field, oldest first
    used: tuple[Behaviour, ...] = ()  # those that speak for `version`
    override: Override = NO_OVERRIDE  # the one that says from which version it updates in place

    @property
    def field(self) -> Field | None:
        return self.used[-1].field if self.used else None

    @cached_property
    def verdict(self) -> Effect:
        if not self.used:
            return "unknown"
        return "conditional" if self.disputed else self.used[-1].verdict

    @property
    def disputed(self) -> bool:
        return len({each.verdict for each in self.used}) > 1

    @property
    def basis(self) -> tuple[str, ...]:
        return tuple(each.version for each in self.used)

    @property
    def exact(self) -> bool:
        return self.version is not None and [*map(order, self.basis)] == [order(self.version)]

    @property
    def from_source(self) -> bool:
        return any(each.from_source for each in self.used)

    @property
    def history(self) -> dict[str, Effect]:
        return {each.version: each.verdict for each in self.known}

    @cached_property
    def updates_from(self) -> str | None:
        """The version from which a field that can replace here is always updated in place."""
        if self.verdict not in ("replaces", "conditional"):
            return None
        answered = [each for each in self.known if each.verdict != "unknown"]
        last = max(at for at, each in enumerate(answered) if each.verdict != "updates")
        if last == len(answered) - 1:
            return None
        return self.override.updates_from or answered[last + 1].version

    @property
    def updates_from_exact(self) -> bool:
        return bool(self.updates_from and self.override.updates_from)

    @cached_property
    def one_way(self) -> Way | None:
        ways = {each.one_way for each in self.used}
        return ways.pop() if len(ways) == 1 else None

    @property
    def curated(self) -> Override:
        """The override that says most about this version."""
        return next((each.condition for each in self.used[::-1] if each.condition), self.override)

    @cached_property
    def note(self) -> Text:
        words, note = "" if self.curated.minor else self.curated.words, self.curated.note
        sentences = [f"It forces replacement {words}." if words else "", note]
        return say(" ".join(filter(None, sentences))) if words or note else ()

    def forces(self, before: Any, after: Any, resource: ResourceEdit | None = None) -> bool | None:
        """Whether this change replaces. None where it may, or where that is not known."""
        answers = {each.forces(before, after, resource) for each in self.used}
        return answers.pop() if len(answers) == 1 else None


def lookup(
    type: str, path: str | Sequence[str], version: str | None = None, folders: Sequence[str] = ()
) -> Answer:
    """`path` holds names and no indexes, in any spelling. With no version, every catalog has a say."""
    names = tuple(map(fold, path.split(".") if isinstance(path, str) else path))
    return _answer(type, names, version, tuple(folders))


@lru_cache(maxsize=4096)  # each edit is looked up for every release, in every catalog
def _answer(type: str, names: tuple[str, ...], version: str | None, folders: tuple[str, ...]) -> Answer:
    every = with_supplements(provider_of(type), folders)
    found = {catalog: field for catalog in every if (field := _find(catalog, type, names))}
    if not found:
        return Answer(version)
    latest = [*found.values()][-1]
    entries = overrides(provider_of(type)).get((type, fold(latest.path)), [])
    curated = next((each for each in entries if each.updates_from), NO_OVERRIDE)
    known = [_behaviour(catalog, type, field, entries) for catalog, field in found.items()]
    nearest = [catalog.version for catalog in _speaking(every, found, version)]
    used = [each for each in known if each.version in nearest]
    if version and curated.updates_from:
        turn = order(curated.updates_from)
        used = [each for each in used if (order(each.version) < turn) == (order(version) < turn)] or used
    return Answer(version, tuple(known), _without_gaps(used, cautious=version is not None), curated)


def fields(type: str, version: str | None = None, folders: Sequence[str] = ()) -> dict[str, Field]:
    every = with_supplements(provider_of(type), tuple(folders))
    nearest = _speaking(every, [catalog for catalog in every if catalog.fields(type)], version)
    if len(nearest) == 1 and not nearest[0].is_whole:  # it may have missed some
        nearest = [*around([catalog for catalog in every if catalog.is_whole], version)[:1], *nearest]
    return {field.path: field for catalog in nearest for field in catalog.fields(type).values()}


def covers(type: str, folders: Sequence[str] = ()) -> bool:
    every = with_supplements(provider_of(type), tuple(folders))
    return any(type in catalog.types for catalog in every[::-1])


def _speaking(
    every: Sequence[Catalog], having: Collection[Catalog], version: str | None
) -> Sequence[Catalog]:
    """A supplement has a say only on what it has, and with no version only if no whole catalog has that."""
    if version is None:
        return [catalog for catalog in having if catalog.is_whole] or list(having)
    return around([catalog for catalog in every if catalog.is_whole or catalog in having], version)


def _behaviour(catalog: Catalog, type: str, field: Field, entries: list[Override]) -> Behaviour:
    condition = next((each for each in entries if each.conditions(catalog.version)), None)
    if condition and condition.replaces == "never":
        field, condition = replace(field, outcomes=UPDATES * 4), None
    field_at = partial(_field_at, catalog, type)
    keeps_empty = any(each.keeps_empty for each in entries)
    return Behaviour(catalog.version, field, condition, field_at, bool(catalog.header.base), keeps_empty)


def _field_at(catalog: Catalog, type: str, path: str) -> Field | None:
    return _find(catalog, type, fold(path).split("."))


def _find(catalog: Catalog, type: str, names: Sequence[str]) -> Field | None:
    """The field at a path, or the map or list that the path leads into."""
    known = catalog.fields(type)
    for length in range(len(names), 0, -1):
        if field := known.get(".".join(names[:length])):
            return field if length == len(names) or field.shape in ("map", "list", "set", "any") else None
    return None


def around(every: Sequence[Catalog], version: str | None) -> Sequence[Catalog]:
    """The catalog of a version, or those on either side of it."""
    if version is None:
        return every
    older = [catalog for catalog in every if order(catalog.version) <= order(version)]
    newer = [catalog for catalog in every if order(catalog.version) >= order(version)]
    return list(dict.fromkeys(older[-1:] + newer[:1]))


def _without_gaps(used: list[Behaviour], cautious: bool) -> tuple[Behaviour, ...]:
    """A catalog with no answer yields to those with one, but a neighbour's "updates" is no proof."""
    answered = [each for each in used if each.verdict != "unknown"]
    gaps = [each for each in used if each.verdict == "unknown"]
    all_safe = all(each.verdict == "updates" for each in answered)
    return tuple(gaps if gaps and all_safe and (cautious or not answered) else answered)
