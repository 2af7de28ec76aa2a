"""Pairs objects that a plan deletes with those that it creates in their place."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rules.addresses import split, without_keys
from rules.differences import Leaf, is_known, is_zero, leaves, may_equal, scalars
from rules.knowledge.traits import names
from rules.plan.model import UNKNOWN, Change, Value, ValuePath, value_at
from rules.secrets.tokens import HIDDEN
from rules.spelling import equivalence
from rules.trace.arguments import argument_at, ignoring
from rules.trace.blame import comes_out_the_same
from rules.trace.forcing import would_force
from rules.trace.inquiry import Inquiry
from rules.trace.providers import provider_of, provider_settings
from rules.trace.scope import Instance, argument_names
from rules.trace.values import Traced, fingerprint, history, is_pure, origin, plain

_DISTINCTIVE = re.compile(r"(?=.*\d)(?=.*[-./:])\S{10,}")  # an ID or a range, as against a default
_ROUNDS = 6  # each settles the references to the pairs of the last
_MOST_ALIKE = 20  # objects that may share a value for it to still tell something


class Pair(NamedTuple):
    old: Change
    new: Change
    forcing: list[Leaf]  # what would replace it even after a move
    doubtful: list[Leaf]  # what might
    rivals: Sequence[str] = ()  # other new addresses that fit as well
    is_told_by_key_alone: bool = False  # one key went and another came, and no value ties them together

    @property
    def is_kept_by_a_move(self) -> bool:
        is_addressable = HIDDEN not in self.old.address + self.new.address
        return is_addressable and not (
            self.forcing or self.doubtful or self.rivals or self.is_told_by_key_alone
        )


class Pairing:
    def __init__(self, inquiry: Inquiry) -> None:
        self.inquiry = inquiry
        self.by_old: dict[str, Pair] = {}
        self.kept: dict[str, Change] = {}  # by the new address
        changes = [change for change in inquiry.index.changes.values() if change.mode != "data"]
        deleted = [change for change in changes if change.action == "delete"]
        types = {change.type for change in deleted}
        arriving = [c for c in changes if c.type in types and (c.action == "create" or c.importing)]
        for _ in range(_ROUNDS if arriving else 0):
            self._evaluation = inquiry.keeping(dict(self.kept))
            self._waits = False
            settled = self._round(deleted, arriving)
            deleted = [change for change in deleted if change.address not in settled]
            arriving = [change for change in arriving if change.address not in self.kept]
            if not (settled and self._waits):
                break

    def _round(self, deleted: list[Change], arriving: list[Change]) -> set[str]:
        index: dict[object, list[Change]] = defaultdict(list)
        for old in deleted:
            self.by_old.pop(old.address, None)
            for mark in _marks(old, old.before):
                index[mark].append(old)
        ranked = []
        for new in arriving:
            values = self._settled(new)
            buckets = sorted(filter(None, (index.get(mark) for mark in _marks(new, values))), key=len)
            telling = [bucket for bucket in buckets[:3] if len(bucket) <= _MOST_ALIKE] or buckets[:1]
            for old in dict.fromkeys(old for bucket in telling for old in bucket[:_MOST_ALIKE]):
                if pair := self._compare(old, new, values):
                    ranked.append((self._rank(pair, values), pair))
        return self._choose(sorted(ranked, key=lambda each: each[0]))

    def _choose(self, ranked: list[tuple[tuple[int, ...], Pair]]) -> set[str]:
        """Best fit first. A tie, for either side, leaves a pair uncertain."""
        equals: dict[object, list[Pair]] = defaultdict(list)
        for rank, pair in ranked:
            equals[rank, pair.old].append(pair)
            equals[rank, pair.new].append(pair)
        taken: dict[Change, tuple[int, ...]] = {}
        settled = set()
        for rank, pair in ranked:
            if pair.old in taken or pair.new in taken:
                continue
            ties = [
                other
                for other in (*equals[rank, pair.old], *equals[rank, pair.new])
                if other is not pair and taken.get(other.old, rank) == rank == taken.get(other.new, rank)
            ]
            taken[pair.old] = taken[pair.new] = rank
            rivals = [(other.new if other.old is pair.old else other.old).address for other in ties]
            pair = self.by_old[pair.old.address] = pair._replace(rivals=rivals)
            if pair.is_kept_by_a_move:
                self.kept[pair.new.address] = pair.old
                settled.add(pair.old.address)
        return settled

    def _settled(self, new: Change) -> dict[str, Value]:
        """The new object's values, with the unknown ones that earlier pairs settle."""
        values = dict(new.after)
        instance = self._evaluation.instance(new.address)
        for name in argument_names(instance.block) if instance else ():
            if not is_known(values.get(name)):
                assert instance
                values[name] = self._settle(instance, new, (name,), values[name])
        return values

    def _settle(self, instance: Instance, new: Change, path: ValuePath, value: Value) -> Value:
        if isinstance(value, dict):
            return {key: self._settle(instance, new, (*path, key), each) for key, each in value.items()}
        if isinstance(value, list):
            return [self._settle(instance, new, (*path, at), each) for at, each in enumerate(value)]
        traced = argument_at(instance, path, new).value if value is UNKNOWN else None
        if traced is None or traced.data is None:
            return value
        if is_known(plain(traced)):
            return sorted(plain(traced), key=str) if isinstance(traced.data, list) else plain(traced)
        if any(self._stays_unknown(node) for node in history(traced, upstream=False)):
            self._waits = True
            return _Unsettled()
        return value

    def _stays_unknown(self, node: Traced) -> bool:
        if node.expr and node.expr.kind == "call":
            return node.expr.label in ("timestamp", "uuid", "bcrypt")
        change = self.inquiry.index.changes.get(node.read.address) if node.read else None
        is_new = change is not None and change.action in ("create", "replace", "read")
        return is_new and change is not None and change.address not in self.kept and not is_known(plain(node))

    def _compare(self, old: Change, new: Change, values: dict[str, Value]) -> Pair | None:
        if new.importing:
            return Pair(old, new, [], []) if old.before.get("id") == new.before.get("id") else None
        differing = [leaf for leaf in leaves(old.before, values, ()) if not self._is_same(leaf, old, new)]
        named = [name for name in names("naming") if _both_set(old.before, values, name)]
        if old.provider != new.provider or any(leaf.path[0] in named for leaf in differing):
            return None
        verdicts = [(leaf, would_force(self.inquiry, old, _as_planned(leaf))) for leaf in differing]
        forcing = [_as_planned(leaf) for leaf, forces in verdicts if forces]
        doubtful = [_as_planned(leaf) for leaf, forces in verdicts if forces is None]
        is_rekeyed = without_keys(old.address) == without_keys(new.address) and not _changes_its_kind_of_key(
            old
        )
        if any(leaf.after is not UNKNOWN for leaf in forcing) and (not named or is_rekeyed):
            return None
        if not named and (
            self._is_another_object(old, new, differing) or (is_rekeyed and self._has_twins(old, new))
        ):
            return None
        was, instance = self.inquiry.old_instance(old), self.inquiry.instance(new)
        if was and instance and _is_elsewhere(was, instance):
            forcing.append(Leaf(("provider",), ("provider",), "one configuration", "another"))
        return Pair(
            old,
            new,
            forcing,
            doubtful,
            is_told_by_key_alone=is_rekeyed and old.key != new.key and not _has_text(values),
        )

    def _is_same(self, leaf: Leaf, old: Change, new: Change) -> bool:
        """Providers store some values in a spelling of their own, and know that it is the same."""
        before, after = leaf.before, leaf.after
        if may_equal(before, after) or (isinstance(before, list) and sorted(before, key=str) == after):
            return True
        instance, was = self.inquiry.instance(new), self.inquiry.old_instance(old)
        if instance and ignoring(instance.block, leaf.path):
            return True
        if not (instance and was and was.block.file.path):
            return equivalence(old.type, leaf.path, before, after) is not None or _ends_with(before, after)
        now, then = argument_at(instance, leaf.path, new).value, argument_at(was, leaf.was, old, True).value
        return (
            now is not None
            and is_pure(now)
            and comes_out_the_same(now, then)
            and old.address not in self.inquiry.plan.drift
        )

    def _is_another_object(self, old: Change, new: Change, differing: list[Leaf]) -> bool:
        """With no name to go by, a new label and other settings are more likely another object."""
        if any(leaf.path == ("tags", "Name") for leaf in differing):
            return True
        if old.name == new.name or old.before_at(("tags", "Name")):
            return False
        was, instance = self.inquiry.old_instance(old), self.inquiry.instance(new)
        if was and instance and was.block.file.path and _provisioning(was) != _provisioning(instance):
            return True
        shared = (
            value
            for name, value in new.after.items()
            if name not in names("scoping") and value == old.before.get(name)
        )
        is_distinctive = any(isinstance(value, str) and _DISTINCTIVE.fullmatch(value) for value in shared)
        return sum(leaf.after is not UNKNOWN for leaf in map(_as_planned, differing)) > is_distinctive

    def _has_twins(self, old: Change, new: Change) -> bool:
        """One key going and another coming says nothing where the instances that stay look just the same."""
        staying = self.inquiry.once(_staying).get(without_keys(old.address), ())
        return any(may_equal(other.before, new.after) for other in staying[:_MOST_ALIKE])

    def _rank(self, pair: Pair, values: dict[str, Value]) -> tuple[int, ...]:
        old, new = pair.old, pair.new
        differing = sum(not may_equal(old.before.get(name), value) for name, value in values.items())
        same_key = old.key == new.key or self._listed_as(old) == new.key
        same_module_keys = [key for _, key in split(old.address)[0]] == [
            key for _, key in split(new.address)[0]
        ]
        likeness = (old.name != new.name, not same_key, old.module != new.module, not same_module_keys)
        return len(pair.forcing), differing, *likeness

    def _listed_as(self, old: Change) -> Value:
        """For `count = length(list)` at base, the item at the object's index."""
        instance = self.inquiry.old_instance(old) if isinstance(old.key, int) else None
        count = instance.scope.repetition(instance.name) if instance else None
        listed = origin(count).controls if count else ()
        return value_at(plain(listed[0]), (old.key or 0,)) if listed else UNKNOWN


class _Unsettled:
    """Unknown until apply, even after the moves."""


def _as_planned(leaf: Leaf) -> Leaf:
    is_unsettled = any(isinstance(value, _Unsettled) for _, value in scalars(leaf.after))
    return leaf._replace(after=UNKNOWN) if is_unsettled else leaf


def _ends_with(stored: Value, planned: Value) -> bool:
    return isinstance(stored, str) and isinstance(planned, str) and stored.endswith(f"/{planned}")


def _changes_its_kind_of_key(old: Change) -> bool:
    return old.reason == "delete_because_wrong_repetition"


def _has_text(values: dict[str, Value]) -> bool:
    return any(isinstance(value, str) and value for _, value in scalars(values))


def _is_elsewhere(was: Instance, instance: Instance) -> bool:
    """Whether the new address uses a provider for another region or account."""
    if (
        not (was.block.file.path and instance.block.file.path)
        or provider_of(was)[2] == provider_of(instance)[2]
    ):
        return False
    old, new = (
        {name: fingerprint(value) for name, value in provider_settings(each).items()}
        for each in (was, instance)
    )
    return not old or old != new


def _provisioning(instance: Instance) -> list[object]:
    return [
        each.value.signature
        for block in instance.block.nested("provisioner")
        for each in block.every_attribute()
    ]


def _both_set(before: dict[str, Value], after: dict[str, Value], name: str) -> bool:
    return all(isinstance(value := side.get(name), str) and value for side in (before, after))


def _marks(change: Change, values: dict[str, Value]) -> Iterator[object]:
    """What two instances of one object might have in common."""
    yield change.type
    yield change.type, change.name, change.key
    yield change.type, change.module, change.key
    for name, value in values.items():
        if isinstance(value, str | int) and not is_zero(value):
            yield change.type, name, value, None


def _staying(inquiry: Inquiry) -> dict[str, list[Change]]:
    staying = defaultdict(list)
    for change in inquiry.index.changes.values():
        if change.action in ("no-op", "update"):
            staying[without_keys(change.address)].append(change)
    return staying
