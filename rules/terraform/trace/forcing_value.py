"""The values that force a replacement, by the plan or else by the catalog, each with its history."""

from functools import cached_property, lru_cache

from rules.knowledge.traits import has_trait
from rules.model.addresses import path_text
from rules.model.findings import Location
from rules.model.text import Text, say
from rules.model.tokens import has_secret
from rules.model.values import UNKNOWN, Value, ValuePath, is_zero
from rules.secrets.names import listed
from rules.terraform.plan.model import ResourceChange
from rules.terraform.trace.arguments import Argument, argument_at, ignoring
from rules.terraform.trace.blame import Attribution, whole_path
from rules.terraform.trace.comparing import is_restored
from rules.terraform.trace.evaluation import callers
from rules.terraform.trace.locations import block_location, location_of
from rules.terraform.trace.objects import changed_value
from rules.terraform.trace.provider_catalog import ProviderCatalog
from rules.terraform.trace.scope import Instance
from rules.terraform.trace.undoing import Blame
from rules.terraform.trace.values import Traced, history, plain
from rules.values.differences import ChangedValue, leaves, may_equal
from rules.values.relations import Relation, Siblings, relation

_MOST_LEAVES = 50  # for one path; each is traced
_MOST_SEARCHED = 1_000


class ForcingValue:
    def __init__(
        self, attribution: Attribution, change: ResourceChange, forcing_path: ValuePath, leaf: ChangedValue
    ) -> None:
        self.revisions, self.change, self.forcing_path = attribution.revisions, change, forcing_path
        self.instance = self.revisions.instance(change)
        self._attribution, self.leaf = attribution, leaf
        self.path, self.was, self.before, self.after = leaf
        self.name, self.field_name = _names(self.path)
        self.is_past_the_limit = False  # of `_MOST_LEAVES`: it is among the untraced ones too
        self.argument = self._argument_of(self.instance, stored=False)
        self.value = self.argument.value if self.argument else None
        self.history = history(self.value, upstream=False) if self.value else []
        # The objects that it reads, also through those that only pass a value along.
        self.reads = self.reads_of(self.history)
        self.written_at = self._written_at() if self.revisions.head.source else None

    def _argument_of(self, instance: Instance | None, stored: bool) -> Argument | None:
        path = whole_path(self.leaf._replace(path=self.was) if stored else self.leaf)
        return argument_at(instance, path, self.change, stored) if instance else None

    def traced_in(self, instance: Instance | None, stored: bool) -> Traced | None:
        """Its argument in another evaluation. With `stored`, a member is found by its stored values."""
        argument = self._argument_of(instance, stored)
        return argument.value if argument else None

    def value_in(self, instance: Instance | None, stored: bool) -> Value:
        traced = self.traced_in(instance, stored)
        return plain(traced) if traced else None

    def is_restored_by(self, value: Value) -> bool:
        """Whether a value that we worked out is known to be the stored one."""
        if has_secret(self.before):
            value = self.revisions.plan.secrets.seal(value, self.change.type, self.path)
        return is_restored(value, self.before, self.after)

    @cached_property
    def old_value(self) -> Traced | None:
        return self.traced_in(self.revisions.old_instance(self.change), stored=True)

    @property
    def is_set(self) -> bool | None:
        """Whether the configuration sets it; None where we cannot see the configuration."""
        return self.value is not None and self.value.data is not None if self.instance else None

    @property
    def is_vendored(self) -> bool:
        return self.instance is not None and self.revisions.ownership.is_vendored(self.instance)

    @property
    def is_remote(self) -> bool:
        """Whether its block is in a module that the repository only calls, and cannot edit."""
        return self.written_at is not None and self.instance is not None and not self.instance.block.file.path

    @property
    def has_other_users(self) -> bool:
        return self.instance is not None and self.revisions.ownership.has_other_users(self.instance)

    @cached_property
    def relation(self) -> Relation | None:
        """How the two values may be one."""
        siblings = Siblings(self.change.before, self.change.after)
        return relation(self.change.type, self.path, self.before, self.after, siblings)

    @cached_property
    def screened(self) -> tuple[Value, Value]:
        """`before` and `after` as they may be shown."""
        return self.revisions.screen.vouched(*self._without_suspects, self.path)

    @cached_property
    def _without_suspects(self) -> tuple[Value, Value]:
        screen, change = self.revisions.screen, self.change
        if _is_a_checksum(self.value):
            known = [self.after, self.before] if _is_a_checksum(self.old_value) else [self.after]
            screen.secrets.identifiers.update(each for each in known if isinstance(each, str))
        return (
            screen.at(change.before_at(self.was[:1]), change.type, self.was, self.before),
            screen.at(change.after_at(self.path[:1]), change.type, self.path, self.after),
        )

    @property
    def can_show_stored_value(self) -> bool:
        return self._is_clear(*self.screened)

    @property
    def can_write_stored_value(self) -> bool:
        """Into the user's files, which may get a word that a report hides only as nothing vouches for it."""
        return self._is_clear(*self._without_suspects)

    def _is_clear(self, before: Value, after: Value) -> bool:
        return self.revisions.options.show_values and not has_secret(before) and after == self.after

    @property
    def has_blind_spot(self) -> bool:
        """Whether the trace misses something, so that only the plan's values can suggest a cause."""
        return not self.instance or any(node.gap or node.vague for node in self.history)

    def has_trait(self, trait: str) -> bool:
        return has_trait(trait, self.change.type, self.path)

    @cached_property
    def blame(self) -> Blame:
        return self._attribution.of_value(self.change, self.leaf)

    def loose_end(self) -> list[Text]:
        """Where the trace stops short, if it does."""
        end = next((node for node in self.history if node.gap), None)
        return [say(f"The trace ends at {{}}, which {end.gap}.", end.name)] if end else []

    def unmasked_at(self) -> Location | None:
        """Where this change took away the `ignore_changes` that hid the difference."""
        old = self.revisions.old_instance(self.change)
        if not (old and self.instance) or ignoring(self.instance.block, self.path):
            return None
        return location_of(ignoring(old.block, self.path), "base")

    def _written_at(self) -> Location | None:
        """The forcing argument or, in a module that lives elsewhere, the caller's."""
        if not (self.argument and self.instance):
            return None
        if location := location_of(self.argument.place):
            return location
        if self.carrier and self.carrier.place:
            return location_of(self.carrier.place)
        return block_location(self.instance)

    @property
    def location(self) -> Location | None:
        return self.blame.location or self.written_at

    @cached_property
    def caller(self) -> Instance | None:
        """The nearest module call that is ours to edit."""
        calls = callers(self.instance.scope) if self.instance else ()
        return next((call for call in calls if not self.revisions.ownership.is_vendored(call)), None)

    @cached_property
    def carrier(self) -> Traced | None:
        """The argument of `caller` that hands this very value in."""
        given = self.caller.block.attributes.values() if self.caller else ()
        handed_in = (node for node in self.history if node.place in given)
        return next((node for node in handed_in if plain(node) == self.after), None)

    def reads_of(
        self, nodes: list[Traced], seen: set[Traced] | None = None
    ) -> list[tuple[Traced, ResourceChange | None]]:
        reads, seen = [], seen or set()
        for node in nodes:
            if node.read and node not in seen:
                seen.add(node)
                change = self.revisions.index.changes.get(node.read.address)
                reads.append((node, change))
                for upstream in node.upstream if not change or change.action in ("no-op", "update") else ():
                    reads += self.reads_of(history(upstream, upstream=False), seen)
        return reads


@lru_cache(maxsize=1024)
def _names(path: ValuePath) -> tuple[str, str]:
    """The whole path, and its last field."""
    return path_text(path), next((step for step in reversed(path) if isinstance(step, str)), "")


def inferred_paths(catalog: ProviderCatalog, change: ResourceChange) -> tuple[ValuePath, ...]:
    """For a plan that names no forcing path: the known differences that would force one."""
    named = (leaf for leaf in leaves(change.before, change.after, ()) if leaf.path)
    differing = (leaf for leaf in named if not may_equal(leaf.before, leaf.after))
    return tuple(leaf.path for leaf in differing if catalog.would_force(change, leaf))


def forcing_values(
    attribution: Attribution, catalog: ProviderCatalog, change: ResourceChange, paths: tuple[ValuePath, ...]
) -> tuple[list[ForcingValue], list[ChangedValue]]:
    """Those that are traced, and those of a large value that are too many to trace."""
    found, untraced = [], []
    for path in filter(None, paths):
        before, after = change.before_at(path), change.after_at(path)
        differing = leaves(before, after, path)
        if paths[1:] and any(other[: len(path)] == path and other != path for other in paths):
            # A block is often listed beside its forcing field; it only counts for members that come or go.
            differing = [leaf for leaf in differing if isinstance(leaf.path[-1], int) or leaf.path == path]
            named_apart = {other[:size] for other in paths if other != path for size in range(len(other) + 1)}
            differing = [leaf for leaf in differing if leaf.path not in named_apart]
        elif not differing:
            differing = [ChangedValue(path, path, before, after)]
        if len(differing) > 1:
            differing = _telling(catalog, change, differing)
        values = [ForcingValue(attribution, change, path, leaf) for leaf in differing[:_MOST_LEAVES]]
        found += values + _past_the_limit(attribution, values, differing[_MOST_LEAVES:])
        untraced += differing[_MOST_LEAVES:]
    if len(found) > 1:
        found = [forced for forced in found if not _is_worked_out(forced)] or found[:1]
    return found, untraced


def _past_the_limit(
    attribution: Attribution, first: list[ForcingValue], rest: list[ChangedValue]
) -> list[ForcingValue]:
    """One more value, if the first ones alone would clear a change that the rest do not."""
    if not rest or any(forced.blame.introduced for forced in first):
        return []
    change, path = first[0].change, first[0].forcing_path
    whole = changed_value(change, path)
    verdict = attribution.of_value(change, whole).introduced
    if verdict is False or any(forced.blame.introduced is verdict for forced in first):
        return []
    telling = (
        leaf for leaf in rest[:_MOST_SEARCHED] if attribution.of_value(change, leaf).introduced is verdict
    )
    leaf = next(telling, whole if rest[_MOST_SEARCHED:] else None)
    if not leaf:
        return []
    forced = ForcingValue(attribution, change, path, leaf)
    forced.is_past_the_limit = True
    return [forced]


def _telling(
    catalog: ProviderCatalog, change: ResourceChange, differing: list[ChangedValue]
) -> list[ChangedValue]:
    """Inside a set or block, most replacements also show noise: empty against null, and harmless edits."""
    not_empty = [leaf for leaf in differing if not (is_zero(leaf.before) and is_zero(leaf.after))]
    differing = not_empty or differing
    asked = [(leaf, catalog.would_force(change, _as_the_catalog_has_it(change, leaf))) for leaf in differing]
    if all(forces is False or (forces is None and leaf.after is UNKNOWN) for leaf, forces in asked):
        # Nothing that is known to force is left, so this provider version may force for a whole member.
        members = [leaf for leaf in differing if isinstance(leaf.path[-1], int) and leaf.after is not UNKNOWN]
        asked = [(leaf, None if leaf in members else forces) for leaf, forces in asked]
    return [leaf for leaf, forces in asked if forces is not False] or differing


def _as_the_catalog_has_it(change: ResourceChange, leaf: ChangedValue) -> ChangedValue:
    """A block that goes while others stay makes its list shorter, which is not the same as removing it."""
    if leaf.after is not None or not isinstance(leaf.path[-1], int):
        return leaf
    path, was = leaf.path[:-1], leaf.was[:-1]
    return ChangedValue(path, was, change.before_at(was), change.after_at(path))


def _is_worked_out(forced: ForcingValue) -> bool:
    """A value that the provider fills in is unknown only because something else replaces the object."""
    if forced.after is not UNKNOWN:
        return False
    if not forced.instance:
        return forced.path != forced.forcing_path
    return forced.is_set is False and (forced.old_value is None or forced.old_value.data is None)


def _is_a_checksum(value: Traced | None) -> bool:
    """Whether it is that of a file, passed on unchanged."""
    while value:
        if value.expr and value.expr.kind == "call" and value.expr.label in listed("checksums"):
            return True
        if value.read and value.read.path and value.read.path[-1] in listed("checksums"):
            return True
        value = value.same
    return False
