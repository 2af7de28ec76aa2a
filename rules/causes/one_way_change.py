"""The field updates in place in one direction only, and this edit goes the other way.

A disk grows but cannot shrink; a database engine is upgraded but never downgraded. The provider makes the
other direction happen by replacing the object.

No edit keeps the object and has the new value too. Revert, or move the data to a new object.
"""

from rules.catalog import lookup
from rules.causes import immutable_change
from rules.causes.diagnosis import Diagnosis
from rules.knowledge.traits import field_of
from rules.text import say
from rules.trace.clue import Clue
from rules.trace.upgrades import provider_version

_ONLY = {
    "shrunk": "can only be raised or added to",
    "grown": "can only be lowered or taken from",
    "removed": "can be set or changed, but not removed,",
    "disabled": "can be turned on, but not off,",
    "enabled": "can be turned off, but not on,",
}


def diagnose(clue: Clue) -> Diagnosis | None:
    version = provider_version(clue.inquiry, clue.change)
    answer = lookup(clue.change.type, field_of(clue.path), version, clue.inquiry.options.catalog_folders)
    direction = answer.one_way if answer.forces(clue.before, clue.after) is not False else None
    if not direction and answer.verdict in ("updates", "conditional") and _shrinks(clue):
        direction = "shrunk"
    if direction not in _ONLY:
        return None
    found = immutable_change.diagnose(clue)
    found.cause = "one-way-change"
    found.reason = say(f"{{}} {_ONLY[direction]} in place.", clue.name)
    return found


def _shrinks(clue: Clue) -> bool:
    """A field that the catalog saw update in place, and whose value now falls."""
    before, after = clue.before, clue.after
    if isinstance(before, list) and isinstance(after, list):
        return all(member in before for member in after)
    return type(before) in (int, float) and type(after) in (int, float) and after < before
