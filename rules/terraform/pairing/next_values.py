"""An object's values: those that a plan's format leaves out, and those that it would have after moves."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import chain

from msgspec import structs

from rules.knowledge.traits import names
from rules.model.addresses import without_keys
from rules.model.tokens import has_secret, is_checkable, is_withheld, may_stand_for
from rules.model.values import UNKNOWN, Value, ValuePath, as_text, is_known, is_zero, scalars, value_at
from rules.secrets.known import occurring
from rules.terraform.pairing.forecast import REALLY_NEW, UNTOLD
from rules.terraform.plan.model import ResourceChange, Values
from rules.terraform.trace.arguments import argument_at
from rules.terraform.trace.bodies import argument_names
from rules.terraform.trace.evaluation import callers
from rules.terraform.trace.forcing_value import ForcingValue
from rules.terraform.trace.functions import VOLATILE_FUNCTIONS
from rules.terraform.trace.provider_catalog import ProviderCatalog
from rules.terraform.trace.revisions import StackRevisions
from rules.terraform.trace.scope import Instance
from rules.terraform.trace.triggers import Trigger, triggers
from rules.terraform.trace.values import Traced, history, plain
from rules.values.differences import ChangedValue

_MADE_ANEW = ("create", "replace")


def written_values(revisions: StackRevisions, type: str, instance: Instance | None) -> dict[str, Value]:
    """An instance's arguments, sealed as the plan's values are."""
    values = {}
    for name in argument_names(instance.block) if instance else ():
        if instance and (argument := instance.argument(name)):
            values[name] = revisions.plan.secrets.seal(plain(argument), type, (name,))
    return values


def has_an_undeclared_key(instance: Instance) -> bool:
    """Whether the source surely has no such key, for the block or for a module call around it."""
    levels = ((each.key, each.scope.keys(each.name)) for each in (instance, *callers(instance.scope)))
    return any(keys is not None and key not in keys for key, keys in levels)


def completed(revisions: StackRevisions, change: ResourceChange) -> ResourceChange:
    """With the source's values where the format shows none. Base only suggests what is stored."""
    capabilities = revisions.plan.capabilities
    is_new, is_gone = change.action == "create", change.action == "delete"
    if capabilities.shows_every_attribute or (capabilities.has_values and (is_new or is_gone)):
        return change
    after = {} if is_gone else written_values(revisions, change.type, revisions.instance(change))
    if capabilities.has_values:  # what it leaves out does not change
        unchanged = {name: after[name] for name in after.keys() - change.before.keys() - change.after.keys()}
        before, after = unchanged | change.before, unchanged | change.after
    else:
        before = {} if is_new else written_values(revisions, change.type, revisions.old_instance(change))
    return structs.replace(change, old=Values(before), new=Values(after))


def _may_be_withheld_as(ours: Value, stored: Value) -> bool:
    """A packed plan has one token for a value, which we cannot compare with the parts that we join."""
    if not (isinstance(ours, str) and isinstance(stored, str)) or is_checkable(ours):
        return False
    return is_withheld(stored) and may_stand_for(stored, ours)


def _known_parts(value: Traced) -> Iterator[str]:
    """The texts that stand in a value as they are."""
    made = value.origin()
    if isinstance(value.data, str):
        yield value.data
    elif isinstance(value.data, list):
        yield from chain.from_iterable(map(_known_parts, value.data))
    elif made.expr and made.expr.kind == "template":
        yield from chain.from_iterable(map(_known_parts, made.inputs))
    elif made.expr and (made.expr.kind, made.expr.label) == ("call", "join"):
        yield from chain.from_iterable(map(_known_parts, made.inputs[1:]))


def _is_given_only_nulls(instance: Instance, new: ResourceChange, path: ValuePath) -> bool:
    """In a plan's `configuration`. If such an argument is unknown, it is null and left to the provider."""
    value = argument_at(instance, path, new).value
    made = value.origin() if value else None
    if not (made and made.expr and made.expr.kind == "blend"):
        return False
    return bool(made.inputs) and all(each.data is None for each in made.inputs)


class AfterMoves:
    """The values that would be planned if each object in `kept` were at the address that is its key."""

    def __init__(self, catalog: ProviderCatalog, kept: Mapping[str, ResourceChange]) -> None:
        self.catalog, self.revisions, self.index = catalog, catalog.revisions, catalog.revisions.index
        self.kept = {address: self._updated(old, address) for address, old in kept.items()}
        self._stored = kept
        self.evaluation = self.revisions.keeping(self.kept)
        self.has_open_values = False  # further moves might settle them
        self._references = {
            value
            for old in kept.values()
            for value in old.before_among(names("referring")).values()
            if isinstance(value, str)
        }

    def _updated(self, old: ResourceChange, address: str) -> ResourceChange:
        """As others would read it, once its arguments and the provider's copies of them are updated."""
        new, instance = self.index.changes.get(address), self.revisions.head.instance(address)
        if not (new and instance):
            return old
        restored = {path[0] for path in old.replace_paths} if old is new else set()  # by the fix
        configured = instance.block.attributes
        planned = {name: new.after[name] for name in configured if name in new.after and name not in restored}
        edited = {name: value for name, value in planned.items() if self._is_updated(old, name, value)}
        outdated = [old.before.get(name) for name in edited]
        worked_out = (
            name for name in old.before if name not in configured and name not in names("referring")
        )
        copies = (
            name for name in worked_out if old.before[name] in outdated and not is_known(new.after.get(name))
        )
        return structs.replace(old, old=Values(old.before | dict.fromkeys(copies, UNKNOWN) | edited))

    def _is_updated(self, old: ResourceChange, name: str, value: Value) -> bool:
        """An unknown value that would force a replacement is the stored one, since the object is kept."""
        stored = old.before.get(name)
        if is_known(value):
            return bool(value != stored)
        return self.catalog.would_force(old, ChangedValue((name,), (name,), stored, UNKNOWN)) is False

    def values(self, new: ResourceChange) -> dict[str, Value]:
        values = dict(new.after)
        if instance := self.evaluation.instance(new.address):
            for name in argument_names(instance.block):
                if not is_known(values.get(name)):
                    values[name] = self._settle(instance, new, (name,), values[name])
        return values

    def values_for(
        self, old: ResourceChange, new: ResourceChange, values: dict[str, Value]
    ) -> dict[str, Value]:
        """`values`, with what is still untold taken to be `old`'s wherever there is evidence of that."""
        return {name: self._told(old, new, (name,), value) for name, value in values.items()}

    def may_be_triggered(self, new: ResourceChange) -> bool:
        """Whether `replace_triggered_by` might replace the object that is moved there."""
        instance = self.revisions.instance(new)
        return any(map(self._may_fire, triggers(self.index, instance))) if instance else False

    def _may_fire(self, trigger: Trigger) -> bool:
        change = trigger.trigger
        if change.address in self.kept:
            kept, stored = self.kept[change.address].before, self._stored[change.address].before
            name = trigger.attribute
            return bool(kept.get(name) != stored.get(name) if name else kept != stored)
        if change.action == "create" and change.type in self._deleted_types:
            self.has_open_values = True  # it may yet be moved, and updated
            return True
        return trigger.fires(self.revisions.plan.capabilities.has_values)

    @cached_property
    def _deleted_types(self) -> set[str]:
        return {change.type for change in self.index.with_action("delete")}

    def restores(self, forced: ForcingValue) -> bool:
        """Whether a follower's forcing value would be the stored one again."""
        instance = self.evaluation.instance(forced.change.address)
        traced = forced.traced_in(instance, stored=False) if instance and instance.is_seen else None
        if not traced:  # out of sight, so all that it is seen to read must be kept
            read = (change for _, change in forced.reads if change and change is not forced.change)
            return all(each.address in self.kept for each in read if each.action in _MADE_ANEW)
        if is_known(value := plain(traced)):
            return forced.is_restored_by(value) and not self._is_reordered(forced, value)
        if any(map(self._is_really_new, history(traced, upstream=False))):
            return False
        return self._is_made_as_at_base(traced, forced.old_value, forced.before)

    def _is_reordered(self, forced: ForcingValue, value: Value) -> bool:
        """The state may sort a set, so another order than the stored one counts unless base has it too."""
        if not isinstance(value, list) or value == forced.before:
            return False
        field = self.catalog.answer(forced.change, forced.path).field
        is_as_at_base = forced.old_value is not None and plain(forced.old_value) == value
        return not (is_as_at_base or (field and field.shape == "set"))

    def _settle(self, instance: Instance, new: ResourceChange, path: ValuePath, value: Value) -> Value:
        if isinstance(value, dict):
            return {key: self._settle(instance, new, (*path, key), each) for key, each in value.items()}
        if isinstance(value, list):
            return [self._settle(instance, new, (*path, at), each) for at, each in enumerate(value)]
        traced = argument_at(instance, path, new).value if value is UNKNOWN else None
        if traced is None or traced.data is None:
            return value
        if is_known(plain(traced)):
            return self.revisions.plan.secrets.seal(plain(traced), new.type, path)
        self.has_open_values = True
        return REALLY_NEW if any(map(self._is_really_new, history(traced, upstream=False))) else UNTOLD

    def _is_really_new(self, node: Traced) -> bool:
        if node.expr and node.expr.kind == "call":
            return node.expr.label in VOLATILE_FUNCTIONS
        change = self.index.changes.get(node.read.address) if node.read else None
        if not change or change.address in self.kept:
            return False
        return change.action in (*_MADE_ANEW, "read") and not is_known(plain(node))

    def _told(self, old: ResourceChange, new: ResourceChange, path: ValuePath, value: Value) -> Value:
        if isinstance(value, dict):
            return {key: self._told(old, new, (*path, key), each) for key, each in value.items()}
        if isinstance(value, list):
            return [self._told(old, new, (*path, at), each) for at, each in enumerate(value)]
        stored = value_at(old.before, path)
        if new.after_at(path) is UNKNOWN and _may_be_withheld_as(value, stored):
            value = UNTOLD
        if value is not UNTOLD and value is not UNKNOWN:
            return value
        instance, was = self.evaluation.instance(new.address), self.revisions.old_instance(old)
        if instance and instance.is_seen and not (was and was.scope.stands_in):
            if value is UNKNOWN or not was:
                return value
            now, then = argument_at(instance, path, new).value, argument_at(was, path, old, stored=True).value
            return stored if now and self._is_made_as_at_base(now, then, stored) else UNTOLD
        # The source is out of sight. What named a moved object is taken to name it still.
        members = stored if isinstance(stored, list) else [stored]
        if members and all(isinstance(each, str) and each in self._references for each in members):
            return stored
        field = self.catalog.answer(old, path).field
        if field and not field.computed:
            self.has_open_values = True
            return UNTOLD
        is_unset = field and instance and is_zero(stored) and _is_given_only_nulls(instance, new, path)
        return UNKNOWN if is_unset else value

    def _is_made_as_at_base(self, now: Traced, then: Traced | None, stored: Value) -> bool:
        """Where the two values cannot be compared. The known parts show if the state lags behind base."""
        is_equal = then and is_known(plain(now)) and plain(now) == plain(then)
        if not (then and (is_equal or self._recipe(now) == self._recipe(then))):
            return False
        text = "\n".join(as_text(each) for _, each in scalars(stored))
        if self._has_lost_a_part(now, text):
            return False
        return has_secret(text) or all(part in text for part in _known_parts(now))

    def _has_lost_a_part(self, now: Traced, stored: str) -> bool:
        """Whether the stored text may be made of an object that neither base nor head reads any more."""
        if not self._lost:
            return False
        nodes = history(now, upstream=False)
        named = occurring(self._lost_spellings, [stored]) - {stored}  # which may be the object's own name
        if named - occurring(named, [node.data for node in nodes if isinstance(node.data, str)]):
            return True
        # A checksum names nothing, so it is enough that all that is left of the object's block is read.
        read = {node.read.address for node in nodes if node.read}
        blocks = self._lost.keys() & set(map(without_keys, read))
        return any(self.index.remaining.get(block, set()) <= read for block in blocks)

    @cached_property
    def _lost(self) -> dict[str, list[str]]:
        """The addresses of the left-over objects that no move keeps, by their block."""
        kept, lost = {old.address for old in self._stored.values()}, defaultdict(list)
        for change in self.revisions.left_over:
            if change.address not in kept:
                lost[without_keys(change.address)].append(change.address)
        return lost

    @cached_property
    def _lost_spellings(self) -> set[str]:
        return {text for each in chain(*self._lost.values()) for text in self.index.spellings(each)}

    def _recipe(self, value: Traced) -> list[object]:
        """Equal for two values that are worked out from the same values, by the same functions."""
        steps: list[object] = []
        for node in history(value, upstream=False):
            if node.read and node.read.path:
                change = self.index.changes.get(node.read.address)
                is_settled = not change or change.action == "no-op"  # though the plan may not show its value
                steps.append(plain(node) if is_known(plain(node)) else node.read if is_settled else node)
            elif node.gap:
                steps.append(node.name)
            elif node.expr and node.expr.kind in ("literal", "call", "operator"):
                steps.append(node.expr.label)
        return steps
