"""The settings that stop a destruction, make it worse or soften it, from safeguards.tsv."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from functools import cache
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, cast

from rules.knowledge.catalog.files import order
from rules.knowledge.data import conditions, holds, setting_at, table
from rules.model.text import Text, say

Effect = Literal["stops", "worsens", "softens", "spares", "keeps"]
Features = Mapping[str, bool | None]  # by their paths in `FEATURES`; None for a value that is not known

_PATHS = {
    path
    for name in ("safeguards", "losses", "aliases")
    for row in table(name)
    for path, _ in conditions(row["when"])
}
# The flags of a provider's `features` block that `safeguards` and the [[takeover]] rows of ways/ read.
FEATURES = frozenset(path for path in _PATHS if path.startswith("features.")) | {
    "features.skip_import_check_on_create_and_allow_overwriting_existing_resources"
}
# The top-level attributes that `safeguards` and `loss` read.
SAFEGUARD_NAMES = frozenset(path.partition(".")[0] for path in _PATHS - FEATURES)

_WORDS = {
    "state": {
        "stored": " in the state, so",
        "fail": "the apply will fail here",
        "earlier": "an earlier apply",
        "forgotten": " and is only removed from the state",
    },
    "manifest": {
        "stored": ", so",
        "fail": "the deletion will fail",
        "earlier": "an earlier change",
        "forgotten": "",
    },
}
_BY_DEFAULT = dict.fromkeys(("so", "stored"), " by default, in which case")


class Safeguard(NamedTuple):
    attribute: str
    value: object  # None where it is left at its default
    text: Text
    effect: Effect
    is_new: bool  # version 0.1.0 did not know it, so what that version accepted is not tied to it

    @property
    def saves_contents(self) -> bool:
        """Whether the type's sentence about what is lost is untrue of this object."""
        return self.effect in ("spares", "keeps")


class Origin(NamedTuple):
    """Where an object's values come from, and what else is known of it."""

    kind: Literal["state", "manifest"] = "state"
    version: str | None = None  # of the Terraform provider
    features: Features = MappingProxyType({})
    is_whole: bool = True  # an attribute that is missing is not set, rather than hidden

    def is_among(self, versions: str, *, in_doubt: bool) -> bool:
        """`versions` is FIRST..END, or empty for all. `in_doubt` is the answer for an unknown version."""
        if not (versions and self.version):
            return not versions or in_doubt
        first, _, end = versions.partition("..")
        return order(first) <= order(self.version) and (not end or order(self.version) < order(end))


_UNKNOWN_ORIGIN = Origin()


def safeguards(type: str, before: Mapping[str, Any], origin: Origin = _UNKNOWN_ORIGIN) -> list[Safeguard]:
    """A provider destroys with the old values, whatever the new ones are."""
    found: dict[str, Safeguard] = {}
    for row in _rows(type):
        attribute, _ = conditions(row["when"])[0]
        is_for_version = origin.is_among(row["versions"], in_doubt=bool(row["in doubt"]))
        if attribute not in found and is_for_version and (guard := _match(row, before, origin)):
            found[attribute] = guard
    guards = [guard for guard in found.values() if guard.effect]
    # What a deletion would do no longer matters if the object is only forgotten.
    return [guard for guard in guards if guard.effect == "keeps"] or guards


def _match(row: dict[str, str], before: Mapping[str, Any], origin: Origin) -> Safeguard | None:
    (attribute, pattern), *others = conditions(row["when"])
    if attribute in FEATURES:
        value, is_left_out = origin.features.get(attribute), attribute not in origin.features
    else:
        value = setting_at(before, attribute)
        # A state holds a schema's defaults, and a manifest does not. A provider reads a stored null as false.
        is_stored_null = attribute in before and row["default"] == "false"
        is_left_out = value is None and origin.is_whole and (origin.kind == "manifest" or is_stored_null)
    effective = (row["default"] or None) if is_left_out else value
    if effective is None or not re.fullmatch(pattern, str(effective), re.IGNORECASE):
        return None
    is_shown = origin.is_whole or all(path in before for path, _ in others)
    if not (is_shown and holds(row["when"].partition(" ")[2], before)):
        return None
    text, effect = _sentence(row, origin, is_left_out), cast(Effect, row["effect"])
    return Safeguard(attribute, value, text, effect, is_left_out or bool(row["since"]))


def _sentence(row: dict[str, str], origin: Origin, is_left_out: bool) -> Text:
    paths = [path for path, _ in conditions(row["when"])]
    gaps = {"so": ", so", "other": f"`{_spelled(paths[-1], origin)}`", **_WORDS[origin.kind]}
    words = row["in doubt"] if row["versions"] and not origin.version else row["sentence"]
    words = words.format_map(gaps | _BY_DEFAULT if is_left_out else gaps)
    if paths[0] in FEATURES:
        return say(f"The provider's {{}} {words}.", paths[0].rpartition(".")[2])
    return say(f"{{}} {words}.", _spelled(paths[0], origin))


def _spelled(path: str, origin: Origin) -> str:
    return re.sub("_(.)", lambda found: found[1].upper(), path) if origin.kind == "manifest" else path


@cache
def _rows(type: str) -> list[dict[str, str]]:
    return [row for row in table("safeguards") if any(_fits(type, glob) for glob in row["types"].split())]


def _fits(type: str, glob: str) -> bool:
    """`fnmatchcase` compiles each glob, so it is asked only about those that may fit."""
    if "*" not in glob:
        return type == glob
    return all(part in type for part in glob.split("*")) and (glob == "*" or fnmatchcase(type, glob))
