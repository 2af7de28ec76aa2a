"""What each provider release does with one edited argument."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal

from rules.knowledge.catalog import Answer, Indirect, ResourceEdit, lookup
from rules.manifests.cause import EditCause, RefusedValue, cause_of_edit
from rules.manifests.crossplane.edits import (
    EditedArgument,
    arguments_of,
    block_values,
    members,
    resolves_always,
)
from rules.manifests.crossplane.kinds import Kind, Release
from rules.manifests.model import Pair
from rules.source.yaml_nodes import Node, plain

Outcome = Literal["refuses", "may-refuse", "allows", "unknown"]


class ArgumentOutcomes:
    def __init__(self, edit: EditedArgument, pair: Pair, kind: Kind, folders: Sequence[str]) -> None:
        self.edit, self.pair, self.kind, self.folders = edit, pair, kind, folders
        self._outcomes: dict[str, Outcome] = {}

    def answer(self, release: Release) -> Answer:
        return lookup(self.kind.terraform_type, self.edit.place.names, release.embeds, self.folders)

    def under(self, release: Release) -> Outcome:
        if release.embeds not in self._outcomes:
            self._outcomes[release.embeds] = self._outcome(release)
        return self._outcomes[release.embeds]

    def refusing(self, releases: Sequence[Release]) -> list[Release]:
        return [release for release in releases if self.under(release) in ("refuses", "may-refuse")]

    def cause(self, one_way: str | None = None) -> EditCause:
        edit = self.edit
        is_spelled = edit.via == "value" and not (self.is_other_object or self.depends_on_project)
        path = tuple(edit.field.path.split(".")) if edit.field and is_spelled else ()
        before, after = plain(edit.before), plain(edit.after)
        return cause_of_edit(RefusedValue(before, after, one_way, self.kind.terraform_type, path))

    def is_certain(self, releases: Sequence[Release]) -> bool:
        """A provider may overlook a spelling, which the catalog's probes cannot show."""
        if set(map(self.under, releases)) - {"unknown"} != {"refuses"}:
            return False
        is_respelled = self.cause().whole_value and not isinstance(plain(self.edit.after), list)
        return not (is_respelled or (self.edit.link and self.edit.link.change == "to-name"))

    @property
    def is_other_object(self) -> bool:
        """Whether a name is swapped with the link to its namesake in another project."""
        return bool(self.edit.link and self.edit.link.is_same_project is False)

    @property
    def depends_on_project(self) -> bool:
        link, field = self.edit.link, self.edit.field
        return bool(link and field and link.is_ignored(self.kind.terraform_type, field.path) is None)

    def _outcome(self, release: Release) -> Outcome:
        answer = self.answer(release)
        if answer.field is None:
            return "unknown"
        resource = self._resource if answer.verdict == "conditional" or answer.field.is_block else None
        forces = answer.forces(*self._values(answer), resource)
        if forces is None:
            return "unknown" if answer.verdict == "unknown" else "may-refuse"
        if not forces:
            return "allows"
        edit = self.edit
        if edit.via == "reference":
            surely_differs = bool(named(edit.before) and named(edit.after))
        else:
            surely_differs = edit.via != "secret" and not (edit.before is None and answer.field.computed)
        surely_differs = surely_differs and not self.depends_on_project
        return "refuses" if surely_differs and not self._is_in_unseen_block(release) else "may-refuse"

    def _is_in_unseen_block(self, release: Release) -> bool:
        """Whether one side leaves out a block around the argument, which the provider may then overlook."""
        names = self.edit.place.names
        for path in (names[:length] for length in range(1, len(names) + 1)):
            block = lookup(self.kind.terraform_type, path, release.embeds, self.folders).field
            if (
                block
                and block.is_kept_block
                and any(side in (None, []) for side in self._resource.values(path))
            ):
                return True
            if block and block.may_hide_fields and self._is_gone(path):
                return True
        return False

    def _is_gone(self, block: tuple[str, ...]) -> bool:
        return block in self.edit.place.gone or self._resource.values(block)[1] in (None, [])

    @cached_property
    def _resource(self) -> ResourceEdit:
        at, was_at = (
            tuple(int(step) if step.isdecimal() else step for step in argument.split("."))
            for argument in (self.edit.place.argument, self.edit.place.old_argument)
        )
        return ResourceEdit(arguments_of(self.pair.before), arguments_of(self.pair.after), at, was_at)

    def _values(self, answer: Answer) -> tuple[object, object]:
        edit = self.edit
        if edit.via == "value":
            return plain(edit.before), plain(edit.after)
        if edit.via == "block" and edit.field:
            return block_values(edit.before, edit.field), block_values(edit.after, edit.field)
        # Only the cluster knows the values, so two different ones stand in for them.
        old, new = Indirect("old"), Indirect("new")
        if answer.field and answer.field.shape in ("list", "set"):
            return edit.before and [old], edit.after and [new]
        return edit.before and old, edit.after and new


def named(reference: Node | None) -> list[str]:
    """The objects that a reference names. A selector, or a plain value, names none."""
    return sorted(filter(None, (each.string("name") for each in members(reference))))


def is_reference(node: Node | None) -> bool:
    return any(each.fields for each in members(node))


def can_change_a_value(edit: EditedArgument) -> bool:
    """A reference does not if it is taken out, only its policy changed, or it names what the value named."""
    return edit.via != "reference" or bool(edit.after and _target(edit.before) != _target(edit.after))


def _target(node: Node | None) -> list[str]:
    if not is_reference(node):
        return sorted(each.text.rpartition("/")[2] for each in members(node))
    return named(node) or [repr(sorted(plain(each).get("matchLabels", {}).items())) for each in members(node)]


def takes_effect(edit: EditedArgument) -> bool:
    """A reference fills a value that is still empty, and is otherwise resolved again only on request."""
    return edit.before is None or (is_reference(edit.before) and resolves_always(edit.after))
