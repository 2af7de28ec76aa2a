"""How one version of a provider treats a field, and so whether a given change replaces."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from msgspec.structs import replace

from rules.knowledge.catalog import model
from rules.knowledge.catalog.conditions import FieldEdit, ResourceEdit
from rules.knowledge.catalog.curated import Override
from rules.knowledge.catalog.model import DEPENDS, NO_CHANGE, REPLACES, UPDATES, Effect, Field
from rules.model.values import UNKNOWN, is_empty

Way = Literal["shrunk", "narrowed", "grown", "removed", "set", "disabled", "enabled"]
FORCES = {REPLACES: True, UPDATES: False, NO_CHANGE: False}


class Behaviour(NamedTuple):
    version: str
    field: Field
    condition: Override | None = None
    field_at: Callable[[str], Field | None] = lambda path: None  # the type's other fields
    from_source: bool = False  # read from the provider's source, where the others were probed
    keeps_empty: bool = False  # an empty value is not the same as none

    @property
    def verdict(self) -> Effect:
        return "conditional" if self.condition else self.field.verdict

    @property
    def one_way(self) -> Way | None:
        if self.condition and self.condition.replaces == "narrowed":
            return "narrowed"
        if self.condition:
            return "shrunk" if self.condition.replaces == "shrunk" or self.condition.ranks else None
        if self.verdict != "conditional" or self._value_matters:
            return None
        grown, shrunk, added, removed = (outcome == REPLACES for outcome in self.field.outcomes)
        if grown != shrunk and self.field.shape == "bool":
            return "enabled" if grown else "disabled"
        if grown != shrunk:
            return "grown" if grown else "shrunk"
        if grown or added == removed:
            return None
        return "set" if added else "removed"

    def forces(self, before: Any, after: Any, resource: ResourceEdit | None = None) -> bool | None:
        field, condition = self.field, self.condition
        if condition and condition.minor and resource is None and field.verdict == "replaces":
            condition = None
        if after is UNKNOWN and not condition:
            return {"replaces": True, "updates": False}.get(field.verdict)
        removal = field.outcomes[model.REMOVED]
        if after is None and field.computed and removal == NO_CHANGE:
            return False  # it keeps its value, and does not go back to a default
        if condition and field.path in condition.defaults:
            field = replace(field, default=condition.defaults[field.path], computed=False)
        blocks = [[each] if isinstance(each, Mapping) else each for each in (before, after)]
        if field.is_block:
            before, after = _count(before, field), _count(after, field)
        else:
            before, after = (self._stored(value, field) for value in (before, after))
        # Where the cloud fills in a value, writing one down may change nothing.
        unseen = before is None and field.computed
        is_respelled = None not in (before, after) and str(before) == str(after)
        if self.keeps_empty and (before, after) in ((None, []), ([], None)):
            return None  # Terraform sends an empty list, but Crossplane leaves it out
        if before == after or is_respelled or not (before or after or unseen):
            return False
        if is_empty(after) and removal == NO_CHANGE:
            if after is None or not (field.required or condition or isinstance(after, list)):
                return None if self._changes_set_member(resource) else False
            unseen = not field.required  # it may be taken for a value that is left out
        if after is None and condition and field.computed and removal != REPLACES:
            return False  # it keeps its value
        if condition:
            old, new = blocks if field.is_block else (before, after)
            forces = FieldEdit(condition, UNKNOWN if unseen else old, new, resource, self.field_at).forces()
        else:
            forces = self._decide(before, after)
            unseen = unseen or (after is None and field.computed)  # it may be filled in as it was
        return None if forces and unseen else forces

    def _stored(self, value: Any, field: Field) -> Any:
        if field.shape == "set" and isinstance(value, list):
            return list({str(member): member for member in value}.values())
        if value == "" and self.keeps_empty:
            return " "  # any text that the tests below do not take for none
        return field.default if value is None else value

    def _changes_set_member(self, resource: ResourceEdit | None) -> bool:
        """Whether a block leaves a set's member that stays. The probe's member was empty without it."""
        field, path = self.field, self.field.path.rpartition(".")[0]
        parent = self.field_at(path) if path and field.is_block and field.verdict == "replaces" else None
        if not (parent and parent.shape == "block-set"):
            return False
        return bool(resource and resource.values(path.split("."))[1])

    @property
    def _value_matters(self) -> bool:
        changes = self.field.outcomes[: model.SET]
        unordered = self.field.shape in ("string", "any") and set(changes) == {REPLACES, UPDATES}
        return unordered or DEPENDS in changes

    def _decide(self, before: Any, after: Any) -> bool | None:
        outcomes = self.field.outcomes
        if self._value_matters:
            return None
        if after in ([], {}) and (outcomes[model.SHRUNK], outcomes[model.REMOVED]) == (REPLACES, UPDATES):
            return None  # the plugin framework tells an empty collection from none, and SDKv2 does not
        if is_empty(after) and outcomes[model.REMOVED] != NO_CHANGE:
            return FORCES.get(outcomes[model.REMOVED])
        if is_empty(before) and outcomes[model.SET] != NO_CHANGE:
            return FORCES.get(outcomes[model.SET])
        found = {outcomes[way] for way in _ways(before, after, self.field)}
        if REPLACES in found:
            return True
        if self.field.is_block and NO_CHANGE in found and REPLACES in outcomes:
            return None  # the probe could not repeat it
        return False if found <= {UPDATES, NO_CHANGE} else None


def _ways(before: Any, after: Any, field: Field) -> set[int]:
    if isinstance(before, int | float) and isinstance(after, int | float):
        return {model.GROWN if after > before else model.SHRUNK}
    if isinstance(before, list | Mapping | None) and isinstance(after, list | Mapping):
        old, new = _members(before), _members(after)
        ways = {way for way, members in ((model.GROWN, new - old), (model.SHRUNK, old - new)) if members}
        if ways or field.shape != "list":
            return ways
    return {model.GROWN, model.SHRUNK}


def _count(block: Any, field: Field) -> int | None:
    several = isinstance(block, list) or (field.shape == "block-map" and block is not None)
    return (len(block) if several else int(block is not None)) or None


def _members(collection: Any) -> set[str]:
    return set(map(str, collection.items() if isinstance(collection, Mapping) else collection or ()))
