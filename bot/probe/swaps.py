"""Plans the changes between the ways of writing a Google Cloud link, in one field at a time."""

from bot.probe.job import DEPTH
from bot.probe.plugin import Plugin
from bot.probe.schema import FieldPath
from bot.probe.subject import Subject
from rules.knowledge.catalog.model import NO_CHANGE, REPLACES, UNANSWERED, UPDATES

# Positions in a field's outcomes.
URL_TO_PATH, PATH_TO_URL, TO_NAME, FROM_NAME, TO_ANOTHER = range(5)
# By a word in the field's name, since some fields check what a link points at.
COLLECTIONS = {"subnet": "regions/us-east4/subnetworks", "topic": "topics", "image": "global/images"}


def swap_links(plugin: Plugin, type: str, fields: list[str]) -> dict[str, str]:
    subject = Subject(plugin, type, DEPTH)
    return {field: _swaps(subject, tuple(field.split("."))) for field in fields}


def _swaps(subject: Subject, path: FieldPath) -> str:
    collection = next((each for word, each in COLLECTIONS.items() if word in path[-1]), "global/networks")
    link = f"projects/shop/{collection}/main"
    url = f"https://www.googleapis.com/compute/v1/{link}"
    outcomes = ""
    for old, new in ((url, link), (link, url), (url, "main"), ("main", link), (link, f"{link}2")):
        prior, planned = subject.change({path: old}, {path: new})
        if planned.error:
            outcomes += UNANSWERED
        elif planned.forcing:
            outcomes += REPLACES
        else:
            outcomes += UPDATES if subject.differs(prior, planned, path) else NO_CHANGE
    return outcomes
