"""Puts the edits in conditions.tsv to the Crossplane check, as manifests, and to real `terraform plan`."""

import json
import sys
from functools import reduce
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from bot.probe.job import DEPTH
from bot.probe.objects import configuration
from bot.probe.subject import Subject
from rules.manifests.crossplane.edits import ArgumentDiffer
from rules.manifests.crossplane.kinds import Kind, Release
from rules.manifests.crossplane.outcomes import ArgumentOutcomes
from rules.manifests.model import Manifest, Pair
from rules.model.options import Limits
from rules.source.yaml_reader import read_yaml
from tests.prove.planner import as_written, in_sandbox, planner_for

TABLE = Path(__file__).with_suffix(".tsv")
FAMILIES = {"aws": "aws", "azurerm": "azure", "google": "gcp"}


class PlannedEdit(NamedTuple):
    version: str
    type: str
    field: str
    sides: list  # what the table sets before and after
    configs: list  # the same, with whatever else is required
    action: str

    @property
    def said(self):
        kind = Kind(FAMILIES[self.type.partition("_")[0]], "", False, self.type)
        pair = Pair(*map(_manifest, self.configs))
        release = Release("", self.version)
        edits = [ArgumentOutcomes(edit, pair, kind, ()) for edit in ArgumentDiffer(pair, kind, ()).edits()]
        if any(edit.is_certain([release]) for edit in edits):
            return "replaces"
        return "updates" if all(edit.under(release) == "allows" for edit in edits) else "uncertain"

    @property
    def is_wrong(self):
        return self.said == ("updates" if self.action == "replaces" else "replaces")


def planned_edits(provider, version, table=TABLE):
    return [PlannedEdit(version, *row) for row in in_sandbox(__name__, provider, version, table)]


def _manifest(config):
    [node] = read_yaml(json.dumps({"spec": {"forProvider": config}}).encode(), "edit.yaml", Limits())
    return Manifest(source=node, node=node)


def _edits(table):
    """The type, the field, and what is set before and after."""
    for line in table.read_text().splitlines():
        if not line.startswith(("#", "field\t")):
            name, values, besides = [*line.split("\t"), "[{}]"][:3]
            type, _, field = name.partition(".")
            for beside in json.loads(besides):
                before = {path: value for path, value in beside.items() if not path.endswith(">")}
                after = {path.removesuffix(">"): value for path, value in beside.items()}
                for old, new in permutations(json.loads(values), 2):
                    yield type, field, [{**before, field: old}, {**after, field: new}]


def _configuration(subject, at, values):
    """A resource, or one element of the block `at`. Fields that this version lacks are left out."""
    named = {tuple(path.split(".")): value for path, value in values.items()}
    choices = {path: value for path, value in named.items() if at + path in subject.nodes}
    blocks = {
        path: value
        for path, value in choices.items()
        if subject.nodes[at + path].nesting and isinstance(value, list)
    }
    samples = {path[len(at) :]: each for path, each in subject.samples.items() if path[: len(at)] == at}
    config = configuration(subject.nodes.get(at, subject.schema), choices | dict.fromkeys(blocks, 1), samples)
    for path, members in blocks.items():
        parent = reduce(lambda element, name: element[name][0], path[:-1], config)
        parent[path[-1]] = [_configuration(subject, at + path, each) for each in members]
    return config


def _stored(schema, values):
    """What only the cloud sets. The plugin framework refuses a state with an empty timestamp."""
    unsettable = [name for name, child in schema.children.items() if not child.settable or name == "id"]
    texts = (name for name in unsettable if schema.children[name].type == "string")
    times = {name: "2030-01-01T00:00:00Z" for name in texts if name.endswith(("_time", "_date", "_at"))}
    given = {name: values[name] for name in unsettable if name in values}
    marked = {
        path.removeprefix("state."): value for path, value in values.items() if path.startswith("state.")
    }
    return times | given | marked


def _configured(plugin, table):
    """Each edit that this version has the field for, with two configurations and what the cloud sets."""
    subjects = {}
    for type, field, sides in _edits(table):
        if type in plugin.types and type not in subjects:
            subjects[type] = Subject(plugin, type, DEPTH)
            subjects[type].learn_values()
        if not (subject := subjects.get(type)) or tuple(field.split(".")) not in subject.nodes:
            continue
        configs = [_configuration(subject, (), side) for side in sides]
        yield type, field, sides, subject.schema, configs, _stored(subject.schema, sides[0])


def _rows(provider, version, table):
    rows, changes, states = {}, {}, {}
    with planner_for(provider, version) as planner:
        for type, field, sides, schema, configs, stored in _configured(planner.plugin, table):
            if not any(planner.plugin.validate(type, config) for config in configs):
                name, written = f"edit{len(rows)}", [as_written(schema, config) for config in configs]
                rows[name] = type, field, sides, written
                changes[name], states[f"{type}.{name}"] = (type, written), stored
        actions = planner.actions(changes, states)
    return [(*row, actions[name]) for name, row in rows.items() if name in actions]


if __name__ == "__main__":
    print(json.dumps(_rows(*sys.argv[1:3], Path(sys.argv[3]))))
