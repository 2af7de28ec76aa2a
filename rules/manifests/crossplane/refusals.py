"""Finds the refused changes to one managed resource, and what else about its edit is worth a warning."""

from collections.abc import Iterator
from functools import cached_property, partial

from rules.manifests.changed_nodes import SettledNode, changed_nodes, member_path
from rules.manifests.crossplane import outcomes, packages, policies, wording
from rules.manifests.crossplane.edits import ArgumentDiffer, EditedArgument
from rules.manifests.crossplane.kinds import Kind
from rules.manifests.crossplane.links import configured_project
from rules.manifests.masking import Masking
from rules.manifests.model import FieldChange, Pair, Refusal
from rules.manifests.searches import Searches
from rules.model.options import Options
from rules.model.text import Text, join, listing, say
from rules.source.yaml_nodes import plain
from rules.values.differences import ChangedValue

# Each takes the address, and then the field if it has a second gap.
_REFERENCE_KEPT = (
    "In {}, the edit to {} probably does nothing: a resolved reference keeps its value unless"
    " `policy.resolve` is `Always`. If it is resolved again, the new value is refused."
)
_REFERENCE_UNKNOWN = (
    "In {}, {} must resolve to the value that the resource already has, or the edit is refused."
    " Only the cluster knows what a reference resolves to."
)
_FILLED_BACK = (
    "In {}, removing {} probably does nothing: it cannot be changed in place, and Crossplane"
    " fills it in again from the cloud resource (late initialisation)."
)
_OTHER_REGION = (
    "{} has a new region. It does not move: Crossplane may create a new cloud resource there and leave"
    " the old one behind."
)


class ManagedEdit:
    """`searches` reads untouched files, so it is asked only where they decide something."""

    def __init__(self, pair: Pair, kind: Kind, options: Options, searches: Searches) -> None:
        self.pair, self.kind, self.options, self._searches = pair, kind, options, searches
        self.address = pair.after.address
        self.warnings: list[Text] = []
        self.refused: list[outcomes.ArgumentOutcomes] = []
        if policies.may(pair.after, "Update"):
            project = partial(configured_project, pair.after, searches)
            self._judge(ArgumentDiffer(pair, kind, options.catalog_folders, project).edits())

    @cached_property
    def running(self) -> packages.PossibleReleases:
        versions = self.options.crossplane_versions
        return packages.running(self.kind, self.pair.after, versions, lambda: self._searches.packages)

    def _judge(self, edits: list[EditedArgument]) -> None:
        every_release = packages.any_release(self.kind).releases
        unknown = []
        for edit in filter(outcomes.can_change_a_value, edits):
            blocks = (each.edit.place.argument for each in self.refused if each.edit.via == "block")
            if any(edit.place.argument.startswith(f"{block}.") for block in blocks):
                continue  # its whole block is refused already
            argument = outcomes.ArgumentOutcomes(edit, self.pair, self.kind, self.options.catalog_folders)
            possible = self.running.releases if argument.refusing(every_release) else every_release
            is_unknown = set(map(argument.under, possible)) == {"unknown"}
            if argument.refusing(possible):
                self._add(argument)
            elif is_unknown and edit.place.names == ("region",) and edit.before and edit.after:
                self.warnings.append(say(_OTHER_REGION, self.address))
            elif is_unknown:
                unknown.append(edit.place.member)
        if unknown:
            reason = say("(we do not know whether the provider can update this).")
            self.warnings.append(join(say("Not checked in {}:", self.address), listing(unknown), reason))
        if self.refused and policies.is_paused(self.pair.after):
            members = [each.edit.place.member for each in self.refused]
            opening = say("{} is paused. When it is resumed, the edit to", self.address)
            self.warnings.append(join(opening, listing(members), say("will be refused.")))
            self.refused = []

    def _add(self, argument: outcomes.ArgumentOutcomes) -> None:
        edit = argument.edit
        if edit.via == "reference" and not outcomes.takes_effect(edit):
            kept = outcomes.is_reference(edit.before) and outcomes.is_reference(edit.after)
            warning = _REFERENCE_KEPT if kept else _REFERENCE_UNKNOWN
            self.warnings.append(say(warning, self.address, edit.place.member))
        elif self._is_filled_back(edit):
            self.warnings.append(say(_FILLED_BACK, self.address, f"spec.forProvider.{edit.place.names[0]}"))
        else:
            self.refused.append(argument)

    def _is_filled_back(self, edit: EditedArgument) -> bool:
        """Late initialisation fills in unset top-level fields, unless their value is false or empty."""
        names, after = edit.place.names, self.pair.after
        if edit.after or after.node.get("spec", "forProvider", names[0]):
            return False
        if len(names) == 1 and (edit.via == "secret" or not plain(edit.before)):
            return False
        return policies.may(after, "LateInitialize")

    def refusal(self, masking: Masking) -> Refusal | None:
        if not self.refused:
            return None
        changes = [list(self._changes(argument)) for argument in self.refused]
        values = masking.quotable(self.pair, changes[0][0]) if len(changes[0]) == 1 else None
        return Refusal(
            changes=[change for each in changes for change in each],
            explanation=tuple(wording.explanation(self.kind, self.running, self.refused)),
            details=tuple(wording.details(self.kind, self.running, self.refused, values)),
            options=tuple(wording.ways_out(self.kind, self.running, self.refused, self.pair)),
        )

    def _changes(self, argument: outcomes.ArgumentOutcomes) -> Iterator[FieldChange]:
        edit = argument.edit
        old, new = (SettledNode(node, plain(node)) for node in (edit.before, edit.after))
        one_way = argument.answer(argument.refusing(self.running.releases)[-1]).one_way
        cause, certain = argument.cause(one_way), argument.is_certain(self.running.releases)
        members = [] if cause.whole_value else changed_nodes(old, new)
        for changed in members or [ChangedValue((), (), edit.before, edit.after)]:
            yield FieldChange(
                attribute=edit.place.within_set or edit.place.member,
                member=member_path(edit.place.member, *changed.path),
                before=changed.before,
                after=changed.after,
                cause=cause.name,
                certain=certain,
                one_way=one_way,
            )
