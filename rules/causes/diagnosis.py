"""What a cause says about one forcing value, or about a whole object."""

from dataclasses import dataclass

from rules.findings import Location
from rules.fixes.remedy import Remedy
from rules.text import Text

_PLATFORMS = {"azurerm": "Azure", "azapi": "Azure", "aws": "AWS", "google": "Google Cloud"}


@dataclass(slots=True)
class Diagnosis:
    cause: str
    reason: Text  # follows "is replaced because", with its full stop
    introduced: bool | None
    location: Location | None
    explanation: tuple[Text, ...] = ()
    remedy: Remedy | None = None  # keeps the object, without giving up what the change set out to do
    options: tuple[Remedy, ...] = ()
    details: tuple[Text, ...] = ()
    parent: str | None = None  # for a cascade: what it follows
    follows_its_parent: bool = False  # it is kept if its parent is
    before_label: str = ""


def platform(type: str) -> str:
    """Ours to put in a sentence: it never comes from the input."""
    return _PLATFORMS.get(type.partition("_")[0], "the platform")


def stored_label(type: str) -> str:
    return f"in {_PLATFORMS.get(type.partition('_')[0], 'the state')}"
