"""Whether a deleted object and a created one are the same, and whether a move would keep it."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from rules.knowledge.traits import has_trait, names, unique_arguments
from rules.model.addresses import kinds_of_keys, split, within, without_keys
from rules.model.hidden_keys import has_hidden_key
from rules.model.values import Value, is_known, is_zero, scalars
from rules.terraform.hcl.syntax import NOT_CONSTANT, constant
from rules.terraform.pairing.forecast import REALLY_NEW, UNTOLD, Forecast, Outlook
from rules.terraform.pairing.labels import suggest_a_rename, was_relabelled_earlier
from rules.terraform.pairing.next_values import has_an_undeclared_key, written_values
from rules.terraform.pairing.placement import is_placed_elsewhere
from rules.terraform.pairing.users import Users
from rules.terraform.plan.model import ResourceChange
from rules.terraform.trace.arguments import argument_at
from rules.terraform.trace.bodies import argument_names
from rules.terraform.trace.outcomes import comes_out_the_same
from rules.terraform.trace.presence import PRESENT, destination, origin, presence
from rules.terraform.trace.scope import Instance
from rules.values.differences import ChangedValue, may_equal
from rules.values.spelling import equivalence, ignores_case

_DISTINCTIVE = re.compile(r"(?=.*\d)(?=.*[-./:])\S{10,}")  # an ID or a range, as against a default
_NAME_TAG = ("tags", "Name")
_PROVIDER = ("provider",)
_MOST_SIBLINGS = 20


class Rename(NamedTuple):
    old: ResourceChange
    new: ResourceChange
    outlook: Outlook = Outlook()  # after a move
    is_a_guess: bool = False  # one went and a like one came, and nothing ties them together
    rivals: Sequence[str] = ()  # other addresses that fit as well
    sets_off: Sequence[str] = ()  # kept now, but triggered once the move makes this an update
    is_undecided: bool = False  # only the stored values would tell, and the plan has none
    stops_a_move: bool = False  # the one that Terraform makes by itself, for a new or a dropped `count`

    @property
    def may_lack_levels(self) -> bool:
        return self.old.may_lack_levels or self.new.may_lack_levels

    @property
    def is_kept_by_a_move(self) -> bool:
        is_addressable = not (self.may_lack_levels or has_hidden_key(self.old.address + self.new.address))
        has_an_obstacle = self.rivals or self.is_a_guess or self.sets_off or self.stops_a_move
        return is_addressable and self.outlook.keeps_it and not has_an_obstacle


class PossibleRename:
    """A deleted object, and one that is created with `values`."""

    def __init__(
        self,
        forecast: Forecast,
        users: Users,
        old: ResourceChange,
        new: ResourceChange,
        values: dict[str, Value],
    ) -> None:
        self.revisions, self.forecast, self.users = forecast.revisions, forecast, users
        self.old, self.new, self.values = old, new, values
        self.was, self.instance = self.revisions.old_instance(old), self.revisions.instance(new)
        if self.was and not self.revisions.plan.capabilities.has_values and has_an_undeclared_key(self.was):
            self.was = None  # the state lags behind the base, which then says nothing of its values
        self.in_source: tuple[Instance, Instance] | None = None
        if self.was and self.instance and self.was.is_seen and self.instance.is_seen:
            self.in_source = self.was, self.instance
        is_one_block = without_keys(old.address) == without_keys(new.address)
        self.is_rekeyed = is_one_block and old.reason != "delete_because_wrong_repetition"

    def as_rename(self) -> Rename | None:
        old, new = self.old, self.new
        has_values = self.revisions.plan.capabilities.has_values
        if new.importing:
            stored_id = old.before.get("id")
            return Rename(old, new) if stored_id and stored_id == new.before.get("id") else None
        if old.provider != new.provider:
            return None
        if not (has_values or self.in_source):
            is_suggested = not self.is_rekeyed and suggest_a_rename(self.revisions, old, new)
            base = self.revisions.base
            if is_suggested or (base and base.has_source and not self.was):
                return Rename(old, new, Outlook(has_values=False), True, is_undecided=not is_suggested)
            return None
        differing = self.forecast.differences(old, self.values, self.instance)
        differing = [leaf for leaf in differing if not self._is_respelled(leaf)]
        edited = [leaf for leaf in differing if not self._is_as_at_base(leaf)]
        if not self._is_the_same_object(edited):
            return self._unless_told_apart(edited) if self._lacks_values() else None
        is_a_guess = not self._is_tied()
        if is_a_guess and not has_values:
            return self._unless_told_apart(differing)
        outlook = self.forecast.outlook(old, differing, self.instance)
        if is_a_guess and (outlook.forcing or outlook.doubtful):
            return None
        if outlook.forcing and self._stood_side_by_side() and not self._names():
            return None
        if not has_values and self._needs_the_stored_values(outlook):
            return Rename(old, new, outlook, is_undecided=True)
        is_elsewhere = is_placed_elsewhere(old, self.was, self.instance)
        if is_elsewhere:
            outlook = outlook._replace(forcing=[*outlook.forcing, _PROVIDER])
        elif is_elsewhere is None:
            outlook = outlook._replace(doubtful=[*outlook.doubtful, _PROVIDER])
        blocks = {without_keys(old.address), without_keys(new.address)}
        stops_a_move = not blocks.isdisjoint(self.revisions.index.gaining_or_losing_count)
        sets_off = self._triggered() if differing else ()
        return Rename(old, new, outlook, is_a_guess, sets_off=sets_off, stops_a_move=stops_a_move)

    def _lacks_values(self) -> bool:
        """Neither the plan nor base shows all that the old object has."""
        return not (self.revisions.plan.capabilities.has_values or is_known(self.old.before))

    def _unless_told_apart(self, differing: list[ChangedValue]) -> Rename | None:
        """For a plan without values. There no parent is known to be kept, so a new ID shows nothing."""
        old, new = self.old, self.new
        if self.is_rekeyed and kinds_of_keys(old.address) == kinds_of_keys(new.address):
            return None
        told = (leaf for leaf in differing if _is_told(leaf.after) and is_known(leaf.before))
        if any(leaf.path[0] in self._names() or self.forecast.forces(old, leaf) for leaf in told):
            return None
        return Rename(old, new, self.forecast.outlook(old, differing, self.instance), True, is_undecided=True)

    def _needs_the_stored_values(self, outlook: Outlook) -> bool:
        """Base stands in for them, but not if the state lags behind it, or if it leaves a value open."""
        base = self.revisions.base
        if base and presence(base, self.new.address).outcome == PRESENT:
            return True
        return bool(outlook.doubtful) and (self.is_rekeyed or self._stood_side_by_side())

    def _stood_side_by_side(self) -> bool:
        """Base has both blocks, so one is not the other under a new label."""
        is_one_block = without_keys(self.old.address) == without_keys(self.new.address)
        return bool(self.in_source and self.revisions.old_instance(self.new)) and not is_one_block

    def _names(self) -> list[str]:
        """The arguments that name both objects."""
        had_names = (name for name in names("naming") if _is_text(self.old.before.get(name)))
        return [name for name in had_names if _is_text(self.values.get(name))]

    def _triggered(self) -> list[str]:
        """The blocks that name it in `replace_triggered_by`, which a create does not set off."""
        users = self.users.of(self.instance) if self.instance else ()
        scope = self.instance.scope if self.instance else None
        labels = (user[1:-1] for user in sorted(users) if user[-1] == "replace_triggered_by")
        has_instances = (name for name in map(".".join, labels) if scope and scope.keys(name) != {})
        blocks = (within(self.new.module, name) for name in has_instances)
        listed = self.revisions.index.instances

        def is_made_anew(block: str) -> bool:
            return {change.action for change in listed.get(block, ())} in ({"create"}, {"replace"})

        return [block for block in blocks if not is_made_anew(block)]

    def _is_the_same_object(self, edited: list[ChangedValue]) -> bool:
        named = self._names()
        if any(leaf.path[0] in named for leaf in edited):
            return False
        if self._takes_its_place():
            return True
        told = [leaf for leaf in edited if _is_told(leaf.after)]
        is_built_otherwise = any(self.forecast.forces(self.old, leaf) for leaf in told)
        if self.is_rekeyed and is_built_otherwise:
            return False
        is_unseen = self.instance is not None and self.instance.scope.is_opaque
        if (edited or is_unseen) and not named and self._is_in_another_standing_module():
            return False
        if named or self._is_the_same_block() or was_relabelled_earlier(self.revisions, self.old, self.new):
            return True
        return not (is_built_otherwise or self._is_another_object(told) or self._has_twins())

    def _takes_its_place(self) -> bool:
        """The two could not exist side by side, whatever their tags say."""
        unique = unique_arguments(self.old.type)
        pairs = [(self.old.before.get(name), self.values.get(name)) for name in unique]
        return bool(pairs) and all(not is_zero(stored) and stored == wanted for stored, wanted in pairs)

    def _is_in_another_standing_module(self) -> bool:
        """Two calls of one module share every label. One may lose an instance while the other gains one."""
        base, new = self.revisions.base, self.new.address
        if without_keys(self.old.module) == without_keys(self.new.module) or not base:
            return False
        at_base = destination(base, origin(self.revisions.head, new))  # the change may move a call around it
        return bool(self.revisions.instance(self.old) and (base.instance(new) or base.instance(at_base)))

    def _is_respelled(self, leaf: ChangedValue) -> bool:
        """Providers store some values in a spelling of their own, and know that it is the same."""
        type, (path, _, before, after) = self.old.type, leaf
        if has_trait("forces", type, path) or (self.in_source and not self._is_as_at_base(leaf)):
            return False
        is_its_ending = _is_text(before) and _is_text(after) and before.endswith(f"/{after}")
        if is_its_ending or equivalence(type, path, before, after):
            return True
        return bool(self.in_source) and ignores_case(type, path, before, after)

    def _is_as_at_base(self, leaf: ChangedValue) -> bool:
        """This change did not edit the value. The state may still lag behind it."""
        if not (sides := self.in_source) or self.old.address in self.revisions.plan.drift:
            return False
        then = argument_at(sides[0], leaf.was, self.old, stored=True).value
        now = argument_at(sides[1], leaf.path, self.new).value
        return now is not None and now.is_pure() and comes_out_the_same(now, then)

    def _is_the_same_block(self) -> bool:
        """Its label is the same, or its code is, so a value that differs was edited on the way."""
        if not (sides := self.in_source) or self.is_rekeyed or self.old.key != self.new.key:
            return False
        then, now = (
            [each.block.attributes.get(name) for name in argument_names(each.block)] for each in sides
        )
        old, new = ([each.value for each in side if each] for side in (then, now))
        is_worked_out = any(constant(expr) is NOT_CONSTANT for expr in old)
        is_in_one_module = without_keys(self.old.module) == without_keys(self.new.module)
        is_one_source = is_in_one_module or self._keeps_its_label()
        return is_one_source and is_worked_out and [e.signature for e in old] == [e.signature for e in new]

    def _keeps_its_label(self) -> bool:
        return self.old.name in (self.new.name, *(name for name, _ in split(self.new.address)[0]))

    def _is_tied(self) -> bool:
        """Two `random_id`s look alike whatever they are for, so it takes a value, the label or a user."""
        texts = ((path, value) for path, value in scalars(self.values) if _is_text(value))
        shared = ((path, value) for path, value in texts if value == self.old.before_at(path))
        if any(value != self.forecast.when_unset(self.new, path) for path, value in shared):
            return True
        if self._is_the_same_block() or was_relabelled_earlier(self.revisions, self.old, self.new):
            return True
        if self.is_rekeyed:
            return self.old.key == self.new.key and self.revisions.plan.capabilities.has_values
        if self._keeps_its_label() or (isinstance(self.old.key, str) and self.old.key == self.new.key):
            return True
        return self._shares_a_user()

    def _is_another_object(self, edited: list[ChangedValue]) -> bool:
        """With no name to go by, a new label and other settings are more likely another object."""
        if any(leaf.path == _NAME_TAG for leaf in edited):
            return True
        if self.old.name == self.new.name or self.old.before_at(_NAME_TAG):
            return False
        if (sides := self.in_source) and _provisioning(sides[0]) != _provisioning(sides[1]):
            return True
        own = (name for name in self.values if name not in names("scoping"))
        shared = (self.values[name] for name in own if self.values[name] == self.old.before.get(name))
        shares_an_id = any(_is_text(value) and _DISTINCTIVE.fullmatch(value) for value in shared)
        is_tied = shares_an_id or self._shares_its_triggers() or self._shares_a_user()
        return len(edited) > 1 or (bool(edited) and not is_tied)

    def _shares_its_triggers(self) -> bool:
        """They are free text that says what the object is for, so they stand in for a name."""
        written = (name for name in self.values if has_trait("as-written", self.old.type, (name,)))
        shared = [self.values[name] for name in written if self.values[name] == self.old.before.get(name)]
        return any(_is_text(value) for _, value in scalars(shared))

    def _shares_a_user(self) -> bool:
        """Many modules have an `output "id"`, so between two modules only a resource or a call counts."""
        if not (sides := self.in_source):
            return False
        shared = self.users.of(sides[0]) & self.users.of(sides[1])
        is_in_one_module = sides[0].scope.module.folder == sides[1].scope.module.folder
        return any(is_in_one_module or user[0] not in ("output", "locals") for user in shared)

    def _has_twins(self) -> bool:
        """One key going and another coming says nothing where the instances that stay look just the same."""
        if not self.is_rekeyed:
            return False
        if self.revisions.plan.capabilities.lists_unchanged:
            staying = self.revisions.index.staying[without_keys(self.old.address)]
            # A reference to a parent that moves too is unknown in the plan, but may set this one apart.
            settled = self.new.after | {name: value for name, value in self.values.items() if _is_told(value)}
            return any(may_equal(other.before, settled) for other in staying[:_MOST_SIBLINGS])
        own = written_values(self.revisions, self.new.type, self.instance)
        others = (written_values(self.revisions, self.new.type, each) for each in self._staying_siblings())
        return any(may_equal(other, own) for other in others)

    def _staying_siblings(self) -> Iterator[Instance]:
        """By the source, for a format that leaves out what does not change."""
        if not (self.instance and self.instance.is_seen):
            return
        scope, name = self.instance.scope, self.instance.name
        for key in islice(scope.keys(name) or (), _MOST_SIBLINGS):
            sibling = scope.instance(name, key)
            change = self.revisions.index.changes.get(sibling.address) if sibling else None
            if sibling and (not change or change.action in ("no-op", "update")):
                yield sibling


def _is_told(value: Value) -> bool:
    return not any(each is REALLY_NEW or each is UNTOLD for _, each in scalars(value))


def _is_text(value: Value) -> bool:
    return isinstance(value, str) and bool(value)


def _provisioning(instance: Instance) -> list[object]:
    provisioners = instance.block.nested("provisioner")
    return [attribute.value.signature for block in provisioners for attribute in block.every_attribute()]
