"""Joins a reference in the source to the object in the plan."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from rules.knowledge.traits import names
from rules.model.addresses import (
    Key,
    resource_address,
    split,
    with_outer_modules,
    within,
    without_keys,
)
from rules.model.values import UNKNOWN, Value, ValuePath, as_text
from rules.terraform.plan.model import NO_VALUES, Plan, ResourceChange, Values
from rules.terraform.remote.library import Library
from rules.terraform.trace.bodies import argument_names
from rules.terraform.trace.collections import select
from rules.terraform.trace.providers import provider_settings
from rules.terraform.trace.scope import Instance
from rules.terraform.trace.values import Read, Traced, Traces, lift, plain
from rules.values.differences import ChangedValue, may_equal


class PlanIndex:
    """A plan's changes, by the addresses that the source uses, and the remote modules that it ran."""

    def __init__(self, plan: Plan, library: Library | None = None) -> None:
        self.plan, self.library = plan, library
        self.changes = {change.address: change for change in plan.changes if not change.deposed}
        self._with_action: dict[tuple[str, ...], list[ResourceChange]] = {}

    @cached_property
    def moved_to(self) -> dict[str, str]:
        return {change.previous_address: a for a, change in self.changes.items() if change.previous_address}

    @cached_property
    def gaining_or_losing_count(self) -> set[str]:
        """The resources, without keys, that Terraform moves to or from `[0]` unless a block names them."""
        moves = self.moved_to.items()
        return {without_keys(new) for old, new in moves if new == f"{old}[0]" or old == f"{new}[0]"}

    @cached_property
    def instances(self) -> dict[str, list[ResourceChange]]:
        """The instances of each resource that has keys, by its address without the last key."""
        instances = defaultdict(list)
        for change in self.changes.values():
            if change.key is not None:
                instances[within(change.module, block_name(change))].append(change)
        return instances

    @cached_property
    def staying(self) -> dict[str, list[ResourceChange]]:
        """The instances that the plan keeps, by their address without any keys."""
        staying = defaultdict(list)
        for change in self.with_action("no-op", "update"):
            if not change.deposed:
                staying[without_keys(change.address)].append(change)
        return staying

    @cached_property
    def remaining(self) -> dict[str, set[str]]:
        """The addresses that have an object after the apply, by their address without any keys."""
        remaining = defaultdict(set)
        for address, change in self.changes.items():
            if change.action not in ("delete", "forget"):
                remaining[without_keys(address)].add(address)
        return remaining

    @cached_property
    def live_modules(self) -> set[str]:
        """The module instances in or below which something stays, or is made."""
        return with_outer_modules({each.module for each in self.plan.changes if each.action != "delete"})

    @cached_property
    def created_types(self) -> set[str]:
        return {change.type for change in self.with_action("create")}

    def with_action(self, *actions: str) -> list[ResourceChange]:
        if actions not in self._with_action:
            self._with_action[actions] = [change for change in self.plan.changes if change.action in actions]
        return self._with_action[actions]

    def module_keys(self, call: str) -> list[Key]:
        depth = len(split(call)[0]) - 1
        modules = (module for module in self._modules if module.startswith(f"{call}["))
        return list(dict.fromkeys(split(module)[0][depth][1] for module in modules))

    @cached_property
    def _modules(self) -> list[str]:
        return list(dict.fromkeys(change.module for change in self.changes.values()))

    def stored_values(self, address: str) -> Mapping[str, Value]:
        return self._stored(address).all()

    def _stored(self, address: str) -> Values:
        if change := self.changes.get(address):
            return change.old
        stored = self.plan.stored(address)
        return stored.attributes if stored else NO_VALUES

    def spellings(self, address: str) -> dict[str, str]:
        """The values by which others refer to a stored object, each with its attribute."""
        values = self._stored(address).among(names("referring"))
        return {as_text(values[name]): name for name in reversed(names("referring")) if values.get(name)}

    @cached_property
    def known_as(self) -> dict[str, list[str]]:
        """The stored objects' addresses, by each of their spellings."""
        addresses = defaultdict(list)
        for address in self.plan.stored_objects():
            for spelling in self.spellings(address):
                addresses[spelling].append(address)
        return addresses


def block_name(change: ResourceChange) -> str:
    return resource_address(change.mode, change.type, change.name)


def changed_value(change: ResourceChange, path: ValuePath) -> ChangedValue:
    return ChangedValue(path, path, change.before_at(path), change.after_at(path))


def changed_arguments(change: ResourceChange, *instances: Instance) -> list[str]:
    """The configured arguments that force a replacement, or else those that a change alters."""
    if change.replace_paths:
        return list(dict.fromkeys(str(path[0]) for path in change.replace_paths))
    names = sorted({name for instance in instances for name in argument_names(instance.block)})
    values = ((name, change.before.get(name), change.after.get(name)) for name in names)
    return [name for name, before, after in values if after is UNKNOWN or not may_equal(before, after)]


def _with_hidden_members(shown: Value, written: Value) -> Value:
    """A text plan leaves out the members of a map that do not change."""
    if not (isinstance(shown, dict) and isinstance(written, dict)):
        return shown
    return written | {key: _with_hidden_members(member, written.get(key)) for key, member in shown.items()}


class Objects:
    """What references read: at head the planned values, at base the stored ones.

    `kept` gives, for an address that gets a new object, the stored one that a fix would keep there.
    """

    def __init__(self, index: PlanIndex, at_base: bool, kept: Mapping[str, ResourceChange]) -> None:
        self.index, self.at_base, self.kept = index, at_base, kept
        self._reads: dict[tuple[str, str], Traced] = {}

    def present_address(self, address: str) -> str:
        return self.index.moved_to.get(address, address) if self.at_base else address

    def keys(self, name: str) -> list[Key]:
        if not split(name)[1]:
            return self.index.module_keys(name)
        absent = "create" if self.at_base else "delete"
        keys = [change.key for change in self.index.instances.get(name, ()) if change.action != absent]
        return sorted(keys, key=lambda key: (isinstance(key, str), key))

    def attribute_names(self, instance: Instance) -> Iterable[str]:
        address = self.present_address(instance.address)
        change = self.index.changes.get(address)
        return {*self.index.stored_values(address), *(change.after if change else ())}

    def read(self, instance: Instance, name: str) -> Traced:
        if (instance.address, name) not in self._reads:
            self._reads[instance.address, name] = self._read(instance, name)
        return self._reads[instance.address, name]

    def _read(self, instance: Instance, name: str) -> Traced:
        address = self.present_address(instance.address)
        change = self.index.changes.get(address)
        configured = None if instance.block.type == "data" else instance.argument(name)
        others = () if configured else tuple(self._causes(instance, change, name))
        value = self._value(instance, address, name, (configured,) if configured else others)
        if value is None and not (change and self.index.plan.capabilities.shows_every_attribute):
            value = plain(configured) if configured else UNKNOWN
        elif change and configured and name in change.inexact:
            value = _with_hidden_members(value, plain(configured))

        def node(data: Any, path: ValuePath) -> Traced:
            member = configured
            for step in path:
                member = member and select(member, Traced(step))
            upstream = (member,) if member else others
            symbol = hash((address, name, path, *map(Traced.fingerprint, upstream)))
            read = Read(address, (name, *path))
            return Traced(data, symbol=symbol, read=read, upstream=upstream, place=instance.block)

        return lift(value, node)

    def _value(self, instance: Instance, address: str, name: str, upstream: Traces) -> Value:
        """`instance` and `upstream` are for a subclass whose source is not the one that was planned."""
        change = self.index.changes.get(address)
        if not change:
            return self.index.stored_values(address).get(name)
        if address in self.kept:
            return self.kept[address].before_at((name,))
        is_stored = self.at_base and change.mode != "data"
        return change.before_at((name,)) if is_stored else change.after_at((name,))

    def _causes(self, instance: Instance, change: ResourceChange | None, name: str) -> list[Traced]:
        """What an attribute that the provider works out follows from."""
        if instance.block.type == "data":
            files, arguments = instance.scope.evaluation.files, instance.arguments()
            read = [each for value in arguments if files for each in files.named_by(value, instance.scope)]
            return [*arguments, *read, *provider_settings(instance).values()]
        followed = ("update", "replace") if instance.scope.evaluation.source else ("update",)
        if change and change.action in followed and change.before_at((name,)) != change.after_at((name,)):
            values = map(instance.argument, changed_arguments(change, instance))
            return [value for value in values if value]
        return []
