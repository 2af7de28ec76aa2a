"""Pairs objects that a plan deletes with those that it creates in their place."""

from collections import defaultdict
from collections.abc import Container, Iterator

from rules.model.addresses import Key, levels, split, without_keys
from rules.model.values import Value, is_zero, scalars, value_at
from rules.terraform.pairing.forecast import Forecast
from rules.terraform.pairing.labels import labels
from rules.terraform.pairing.next_values import AfterMoves, completed
from rules.terraform.pairing.sameness import PossibleRename, Rename
from rules.terraform.pairing.users import Users
from rules.terraform.plan.model import ResourceChange
from rules.terraform.trace.evaluation import callers
from rules.terraform.trace.scope import Instance
from rules.terraform.trace.values import plain
from rules.values.differences import may_equal

_ROUNDS = 6  # each settles the references to the pairs of the last
_MOST_ALIKE = 20  # objects that may share a value for it to still tell something
_MOST_MARKS = 4  # the rarest of an object's marks, by which its like are looked up


class Renames:
    """`taken` has the new addresses that belong to another object, as to one whose list item slid there."""

    def __init__(self, forecast: Forecast, taken: Container[str]) -> None:
        revisions = self.revisions = forecast.revisions
        self.forecast, self.users = forecast, Users()
        self.by_old: dict[str, Rename] = {}
        self.kept: dict[str, ResourceChange] = {}  # by the new address
        self.undecided: set[str] = set()  # the old addresses of which only the stored values would tell
        changes = [change for change in revisions.index.changes.values() if change.mode != "data"]
        deleted = [change for change in changes if change.action == "delete"]
        types = {change.type for change in deleted}
        arriving = [c for c in changes if c.type in types and (c.action == "create" or c.importing)]
        arriving = [completed(revisions, change) for change in arriving if change.address not in taken]
        types = {change.type for change in arriving}
        deleted = [completed(revisions, change) for change in deleted if change.type in types]
        for _ in range(_ROUNDS if arriving else 0):
            after_moves = AfterMoves(forecast.catalog, self.kept)
            settled = self._round(deleted, arriving, after_moves)
            deleted = [change for change in deleted if change.address not in settled]
            arriving = [change for change in arriving if change.address not in self.kept]
            if not (settled and after_moves.has_open_values):
                break

    def _round(
        self, deleted: list[ResourceChange], arriving: list[ResourceChange], after_moves: AfterMoves
    ) -> set[str]:
        index: dict[object, list[ResourceChange]] = defaultdict(list)
        for old in deleted:
            self.by_old.pop(old.address, None)
            for mark in _marks(old, old.before):
                index[mark].append(old)
        ranked = []
        for new in arriving:
            values = after_moves.values(new)
            buckets = sorted(filter(None, (index.get(mark) for mark in _marks(new, values))), key=len)
            telling = [bucket for bucket in buckets[:_MOST_MARKS] if len(bucket) <= _MOST_ALIKE]
            alike = (old for bucket in telling or buckets[:1] for old in bucket[:_MOST_ALIKE])
            for old in dict.fromkeys(alike):
                its_values = after_moves.values_for(old, new, values)
                if pair := PossibleRename(self.forecast, self.users, old, new, its_values).as_rename():
                    if after_moves.may_be_triggered(new):
                        pair = pair._replace(outlook=pair.outlook._replace(may_be_triggered=True))
                    ranked.append((self._rank(pair, its_values), pair))
        ranked.sort(key=lambda each: (each[0], _among_equals(each[1])))
        return self._choose(ranked)

    def _choose(self, ranked: list[tuple[tuple[int, ...], Rename]]) -> set[str]:
        """Best fit first. A tie, for either side, leaves a pair uncertain."""
        equals: dict[object, list[Rename]] = defaultdict(list)
        for rank, pair in ranked:
            equals[rank, pair.old].append(pair)
            equals[rank, pair.new].append(pair)
        taken: dict[ResourceChange, tuple[int, ...]] = {}
        settled = set()
        for rank, pair in ranked:
            if pair.old not in taken and not pair.outlook.has_values:
                self.undecided.add(pair.old.address)
            if pair.old in taken or pair.new in taken:
                continue
            ties = [
                other
                for other in (*equals[rank, pair.old], *equals[rank, pair.new])
                if other is not pair and taken.get(other.old, rank) == rank == taken.get(other.new, rank)
            ]
            taken[pair.old] = taken[pair.new] = rank
            rivals = [(other.new if other.old is pair.old else other.old).address for other in ties]
            if pair.is_undecided or (rivals and not pair.outlook.has_values):
                continue
            self.undecided.discard(pair.old.address)
            pair = self.by_old[pair.old.address] = pair._replace(rivals=rivals)
            if pair.is_kept_by_a_move:
                self.kept[pair.new.address] = pair.old
                settled.add(pair.old.address)
        return settled

    def _rank(self, pair: Rename, values: dict[str, Value]) -> tuple[int, ...]:
        old, new = pair.old, pair.new
        differing = sum(not may_equal(old.before.get(name), value) for name, value in values.items())
        was = self.revisions.old_instance(old)
        same_key = old.key == new.key or _listed_as(was, old.key) == new.key
        listed = [_listed_as(call, call.key) for call in callers(was.scope)][::-1] if was else None
        same_module_keys = _module_keys(new) in (_module_keys(old), listed)
        likeness = (old.name != new.name, not same_key, old.module != new.module, not same_module_keys)
        leaves_its_module = not f"{new.module}.".startswith(f"{old.module}." if old.module else "")
        return pair.is_undecided, len(pair.outlook.forcing), differing, *likeness, leaves_its_module


def _listed_as(instance: Instance | None, key: Key) -> Value:
    """For `count = length(list)` at base, the item at that index. Any other key stands for itself."""
    if not isinstance(key, int):
        return key
    count = instance.scope.repetition(instance.name) if instance else None
    listed = count.origin().controls if count else ()
    return value_at(plain(listed[0]), (key,)) if listed else key


def _among_equals(pair: Rename) -> tuple[int, str, str]:
    """A label that lives on proves nothing, but it is the better guess. Formats differ in their order."""
    old, new = pair.old.address, pair.new.address
    return sum(label not in new for label in labels(levels(old))), old, new


def _module_keys(change: ResourceChange) -> list[Key]:
    return [key for _, key in split(change.address)[0]]


def _marks(change: ResourceChange, values: dict[str, Value]) -> Iterator[object]:
    """What two instances of one object might have in common."""
    yield change.type
    yield change.type, change.name, change.key
    yield change.type, change.module, change.key
    keys = tuple(key for _, key in levels(change.address) if key is not None)
    yield change.type, keys
    for at in range(len(keys) - 1):  # one call around it has other keys, and the other levels keep theirs
        yield without_keys(change.address), keys[:at], keys[at + 1 :]
    for name, value in values.items():
        if isinstance(value, str | int | list | dict) and not is_zero(value):
            yield change.type, name, frozenset(scalars(value)), None
