"""One shape for every plan format. Secrets are sealed before anything else sees a value."""

from typing import Any, Literal

# JSON data in which a value that is not known until apply is UNKNOWN, and each secret, or secret part of
# a string, is a token from rules.secrets. Equal secrets give equal tokens.
Value = Any
ValuePath = tuple[str | int, ...]
ChangeAction = Literal["no-op", "create", "read", "update", "delete", "replace", "forget", "unknown"]


class _Unknown:
    def __repr__(self) -> str:
        return "(known after apply)"


UNKNOWN = _Unknown()


class Change:
    """What a plan does to one resource instance. Values are decoded and sealed on first use."""

    address: str
    module: str  # the module instance's address; "" for the root
    mode: str  # "managed" or "data"
    type: str
    name: str
    key: str | int | None
    provider: str
    action: ChangeAction  # create plus forget is "forget"
    create_first: bool | None  # for a replacement; None where the format does not say
    reason: str | None  # in the spelling of `action_reason`, whatever the format
    deposed: str | None
    previous_address: str | None
    importing: bool
    import_id: str | None
    replace_paths: tuple[ValuePath, ...]

    @property
    def before(self) -> dict[str, Value]:
        """Empty where there is no object, or the format has no values."""
        raise NotImplementedError

    @property
    def after(self) -> dict[str, Value]:
        raise NotImplementedError

    def before_at(self, path: ValuePath) -> Value:
        """One value, or None, without sealing the rest."""
        raise NotImplementedError

    def after_at(self, path: ValuePath) -> Value:
        raise NotImplementedError


class StoredObject:
    """A resource or data source in the prior state."""

    address: str
    values: dict[str, Value]
    depends_on: tuple[str, ...]


class Plan:
    origin: str  # "artifact/folder/plan.json"
    format: Literal["json", "packed", "text", "stream"]
    changes: list[Change]  # no-ops and deferred reads included, where the format lists them
    drift: dict[str, Change]
    configuration: dict[str, Value]  # `configuration.root_module`, sealed; empty where there is none
    variables: dict[str, Value]  # the root module's
    relevant_attributes: list[tuple[str, ValuePath]]
    errored: bool
    errors: list[str]  # the diagnostics' summaries, where the format has them
    problems: list[Any]  # list[Problem]: failed, partial, cut off, an action that we do not know
    planned_at: str | None
    signature: str
    secrets: Any  # rules.secrets.Secrets
    comparable: bool  # whether a secret's token is the same in the next plan
    # What `pack` records:
    stack: str | None
    commit: str | None
    provider_versions: dict[str, str]  # "hashicorp/aws" -> "6.46.0"
    module_versions: dict[str, str]  # "vpc.subnets", as in modules.json -> "5.1.0"

    def stored(self, address: str) -> StoredObject | None:
        """The prior state is decoded on first use."""
        raise NotImplementedError
