"""One stack's plan, with its source evaluated at head and at base."""

from collections.abc import Iterator, Mapping
from functools import cache, cached_property

from rules.model.options import Options
from rules.secrets.screening import Screen
from rules.terraform.hcl.modules import Source
from rules.terraform.plan.feeders import screen_of
from rules.terraform.plan.model import Plan, ResourceChange
from rules.terraform.remote.library import Library, resolvers
from rules.terraform.trace.evaluation import Evaluation
from rules.terraform.trace.inputs import RootVariables
from rules.terraform.trace.objects import PlanIndex
from rules.terraform.trace.ownership import Ownership
from rules.terraform.trace.presence import ABSENT, destination, presence
from rules.terraform.trace.scope import Instance


class StackRevisions:
    def __init__(
        self,
        plan: Plan,
        head: Source | None,
        base: Source | None,
        folder: str,
        var_files: tuple[str, ...],
        options: Options,
    ) -> None:
        self.plan, self.folder, self.var_files, self.options = plan, folder, var_files, options
        trees = (head.tree if head else None, base.tree if base else None)
        library = Library(resolvers(plan, *trees, folder, options), trees[1], options)
        self.index = PlanIndex(plan, library)
        self.head = Evaluation(self.index, head, RootVariables(head, folder, var_files, plan.variables))
        library.planned_call = cache(self.head.call_with_key)
        self.ownership = Ownership(self.head)
        self.base = self.earlier(base) if head and base else None

    def earlier(self, source: Source) -> Evaluation:
        """Base or an older commit: it reads the stored objects, and CI sets the variables as at head."""
        inputs = RootVariables(source, self.folder, self.var_files, {})
        inputs.outside = self.head.inputs.outside
        return Evaluation(self.index, source, inputs, at_base=True)

    def as_written(self, source: Source | None, var_files: tuple[str, ...] | None = None) -> Evaluation:
        """Takes the source at its word, even where the plan's variables say otherwise."""
        files = self.var_files if var_files is None else var_files
        return Evaluation(self.index, source, RootVariables(source, self.folder, files, {}))

    def keeping(self, kept: Mapping[str, ResourceChange]) -> Evaluation:
        """Head as it would be planned if fixes kept these objects at these addresses."""
        return Evaluation(self.index, self.head.source, self.head.inputs, kept=kept)

    @cached_property
    def left_over(self) -> list[ResourceChange]:
        """The deleted objects that base does not declare either, so that the state lags behind it."""
        if not (base := self.base):
            return []
        deleted = (each for each in self.index.with_action("delete") if not each.deposed)
        places = ((each, destination(base, each.previous_address or each.address)) for each in deleted)
        return [each for each, address in places if presence(base, address).outcome == ABSENT]

    @cached_property
    def screen(self) -> Screen:
        return screen_of(self.plan, self._written)

    def _written(self) -> Iterator[str]:
        if source := self.head.source:
            contents = [file.content for file in source.module(self.folder).files]
            contents += map(source.content, self.head.inputs.paths)
            yield from (content.decode(errors="replace") for content in contents)

    @cached_property
    def _plan_alone(self) -> Evaluation:
        return Evaluation(self.index, None, RootVariables(None, self.folder, (), self.plan.variables))

    def instance(self, change: ResourceChange) -> Instance | None:
        found = self.head.instance_of(change)
        return found or (self._plan_alone.instance_of(change) if self.head.source else None)

    def old_instance(self, change: ResourceChange) -> Instance | None:
        if not self.base:
            return None
        stored = change.previous_address or change.address
        found = self.base.instance(stored) or self.base.instance(change.address)
        if found or change.action == "create":
            return found
        return self.base.instance(destination(self.base, stored))  # by a `moved` block that was never applied
