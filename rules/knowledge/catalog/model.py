"""What a catalog records about one field."""

from typing import Literal

from msgspec import Struct

Effect = Literal["replaces", "updates", "conditional", "unknown"]
Shape = Literal["string", "number", "bool", "list", "set", "map", "any", "block", "block-set", "block-map"]

# What the provider planned for one kind of change.
REPLACES, UPDATES, DEPENDS, UNANSWERED, NO_CHANGE = "r", "u", "c", "?", "-"

# The kinds of change, as positions in `Field.outcomes`. A number grows by rising, a flag by being turned on,
# and a collection by gaining a member. Strings have no order: for them the first two are only two changes.
GROWN, SHRUNK, SET, REMOVED = range(4)


class Field(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    path: str
    shape: Shape
    outcomes: str
    required: bool = False
    computed: bool = False
    sensitive: bool = False
    default: str | float | bool | None = None

    @property
    def is_block(self) -> bool:
        return self.shape.startswith("block")

    @property
    def is_fixed(self) -> bool:
        """A block that is always there exactly once, so that only its fields can change."""
        return self.is_block and self.outcomes == NO_CHANGE * 4

    @property
    def is_kept_block(self) -> bool:
        """An optional block that the state keeps if it is left out, as when the cloud fills it in."""
        is_ignored = self.outcomes[REMOVED] == NO_CHANGE or self.outcomes == UNANSWERED * 4
        return self.is_block and not self.required and is_ignored

    @property
    def may_hide_fields(self) -> bool:
        """Removing this block updates, and its fields may not be looked at once it is gone.

        The plugin framework never looks at them. Unlike SDKv2, it lets the probe repeat any block.
        """
        is_suspect = self.outcomes[SET] == REPLACES or self.outcomes[GROWN] != NO_CHANGE
        return self.is_block and self.outcomes[REMOVED] == UPDATES and is_suspect

    @property
    def verdict(self) -> Effect:
        if DEPENDS in self.outcomes or (REPLACES in self.outcomes and UPDATES in self.outcomes):
            return "conditional"
        changes = set(self.outcomes[:SET].strip(NO_CHANGE) or self.outcomes.replace(NO_CHANGE, ""))
        if REPLACES in changes:
            return "replaces"
        return "updates" if changes == {UPDATES} and REPLACES not in self.outcomes else "unknown"
