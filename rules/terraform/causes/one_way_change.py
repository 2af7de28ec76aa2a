"""The field can be updated in place in only one direction, and this edit goes the other way.

A disk or an address range can grow, but not shrink. A database engine can be upgraded, but not downgraded.
To go the other way, the provider replaces the object.

You cannot both keep the object and have the new value. Revert the edit, or move the data to a new object.
If no edit lowered the value, it has most likely grown outside Terraform, and the fix writes the stored one.
"""

from rules.knowledge.address_ranges import is_narrowed
from rules.knowledge.catalog.behaviour import Way
from rules.model.patterns import lazy_pattern
from rules.model.text import say
from rules.terraform.causes import immutable_change, state_mismatch
from rules.terraform.diagnosis import Diagnosis, StackContext, TerraformCause
from rules.terraform.plan.model import ResourceChange
from rules.terraform.trace.forcing_value import ForcingValue

_NUMBER = lazy_pattern(r"(\d{1,18})")
_MOST_UPDATES = 200
_ONLY = {
    "shrunk": "is reduced. It can grow in place, but not shrink.",
    "lowered": "goes down a level. It can go up in place, but not down.",
    "narrowed": "no longer covers the old range. It can grow in place, but not shrink or move.",
    "grown": "is increased. It can shrink in place, but not grow.",
    "removed": "is removed. It can be set in place, but not removed.",
    "disabled": "is turned off. It can be turned on in place, but not off.",
    "enabled": "is turned on. It can be turned off in place, but not on.",
}
_OUTGROWN = {
    "shrunk": "is larger in the state than in the configuration. It can grow in place, but not shrink.",
    "lowered": "has a higher level in the state than in the configuration. It cannot go down in place.",
}


def diagnose(context: StackContext, forced: ForcingValue) -> Diagnosis | None:
    answer = context.catalog.answer(forced.change, forced.path)
    direction = answer.one_way
    if direction and answer.forces(forced.before, forced.after) is False:
        direction = None
    can_rise = answer.verdict in ("updates", "conditional")
    if not direction and (can_rise or _updates_nearby(forced)) and (fall := _fall(forced)):
        direction = fall if can_rise or _rises_nearby(forced) else None
    if direction not in _ONLY:
        return None
    is_a_name = isinstance(forced.before, str) and not _NUMBER.search(forced.before)
    way = "lowered" if direction == "shrunk" and is_a_name else direction
    if way in _OUTGROWN and (found := state_mismatch.diagnose(context, forced)):
        found.reason = say(f"{{}} {_OUTGROWN[way]}", forced.name)
        found.explain(say("If it grows by itself, also add it to `ignore_changes`."))
    else:
        is_said = bool(answer.one_way) and way != "lowered"  # only the condition names the levels
        found = immutable_change.diagnose(context, forced, with_condition=not is_said)
        found.reason = say(f"{{}} {_ONLY[way]}", forced.name)
    found.cause = CAUSE
    return found


def _fall(forced: ForcingValue) -> Way | None:
    """A longer prefix makes a smaller range, so ranges are not compared as numbers."""
    are_ranges = all("/" in str(side) for side in (forced.before, forced.after))
    if are_ranges and is_narrowed(forced.before, forced.after) is not None:
        is_inside = is_narrowed(forced.after, forced.before) is False
        return "narrowed" if is_inside else None
    return "shrunk" if _falls(forced) else None


def _falls(forced: ForcingValue) -> bool:
    before, after = forced.before, forced.after
    if isinstance(before, list) and isinstance(after, list):
        return all(member in before for member in after)
    if type(before) not in (str, int, float) or type(after) not in (str, int, float):
        return False
    if isinstance(before, int | float) and isinstance(after, int | float):
        return after < before
    old, new = (_NUMBER.split(str(side)) for side in (before, after))  # as in `REDIS_7_2` or `20Gi`
    return old[::2] == new[::2] and list(map(int, new[1::2])) < list(map(int, old[1::2]))


def _updates_nearby(forced: ForcingValue) -> list[ResourceChange]:
    updates = forced.revisions.index.with_action("update")[:_MOST_UPDATES]
    return [each for each in updates if each.type == forced.change.type]


def _rises_nearby(forced: ForcingValue) -> bool:
    """Whether this very plan updates the field in place on another object."""
    return any(each.before_at(forced.path) != each.after_at(forced.path) for each in _updates_nearby(forced))


CAUSE = TerraformCause(
    name="one-way-change", rank=20, page=__doc__, known_value={90: diagnose}, is_real_change=True
)
