"""How well a folder's source fits a plan. The plan is of the merge commit, so a right fit may be inexact."""

import re
from collections.abc import Callable, Hashable, Set
from functools import cached_property
from typing import TypeVar

from rules.options import StackSpec
from rules.plan.model import Plan
from rules.source.modules import Module, inside
from rules.stacks.facts import (
    Outline,
    module_outline,
    plan_outline,
    planned_text,
    traced_leaves,
    value_leaves,
)
from rules.stacks.names import origin_words, words
from rules.stacks.roots import Roots
from rules.stacks.variables import (
    Choice,
    Variables,
    choose_var_files,
    implicit_variables,
    overlay,
    unexplained,
)

T = TypeVar("T")


class Evidence:
    """What a plan says about where it was made."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.hint = words(plan.stack) if plan.stack else origin_words(plan.origin)
        self.full_hint = self.hint + origin_words(plan.origin) if plan.stack else self.hint

    @cached_property
    def outline(self) -> Outline:
        return plan_outline(self.plan)

    @cached_property
    def variables(self) -> Variables:
        return {name: value_leaves(value) for name, value in self.plan.variables.items()}

    @cached_property
    def text(self) -> str:
        return planned_text(self.plan)


class Fit:
    """One stack that a plan may be of."""

    def __init__(self, spec: StackSpec, evidence: Evidence, roots: Roots) -> None:
        self.spec = spec
        self.folder = spec.path
        self._evidence = evidence
        self._roots = roots
        self._source = roots.source

    @cached_property
    def module(self) -> Module | None:
        """None for a Terragrunt unit whose module lives elsewhere."""
        folder = self._roots.module_folder(self.folder)
        return self._source.module(folder) if folder else None

    @cached_property
    def is_plausible(self) -> bool:
        planned = self._evidence.outline.names
        if self.module is None:
            variables = self._evidence.variables
            return not (variables and self._inputs) or not variables.keys().isdisjoint(self._inputs)
        written = self._outline.names
        if self._evidence.plan.configuration:
            return 2 * len(planned & written) >= min(len(planned), len(written)) and bool(
                planned & written or not planned
            )
        return 2 * len(planned & written) >= len(planned)

    @cached_property
    def wrong_structure(self) -> Set[Hashable]:
        if self.module is None:
            return {f"var.{name}" for name in self._inputs.keys() - self._evidence.variables.keys()}
        planned, written = self._evidence.outline, self._outline
        extra = written.names - planned.names if self._evidence.plan.configuration else set()
        constants = {key for key, leaf in planned.constants.items() if written.constants.get(key) != leaf}
        return {*(planned.names - written.names), *extra, *constants}

    @cached_property
    def mismatches(self) -> Set[Hashable]:
        return {
            *self.wrong_structure,
            *(("var", name) for name in unexplained(self._evidence.variables, self._values)),
        }

    @cached_property
    def var_files(self) -> Choice:
        if self.spec.var_files:
            paths = (inside(self.folder, path) for path in self.spec.var_files)
            return Choice(tuple(path for path in paths if path and self._source.exists(path)))
        evidence = self._evidence
        return choose_var_files(
            self._source, self.folder, evidence.variables, self._implicit, evidence.full_hint
        )

    @cached_property
    def strings(self) -> set[str]:
        """The text constants that this stack is written with."""
        groups = [self._outline.constants, *self._values.values()]
        return {
            leaf for leaves in groups for leaf in leaves.values() if len(leaf) > 2 and not leaf.isdigit()
        } - {
            "true",
            "false",
        }

    def mentioned(self, common: set[str]) -> set[str]:
        """Those of its own constants that turn up in the planned values."""
        text = self._evidence.text
        present = (string for string in self.strings - common if string in text)
        return {string for string in present if re.search(rf"(?<![^\W_]){re.escape(string)}(?![^\W_])", text)}

    @cached_property
    def _outline(self) -> Outline:
        return module_outline(self.module) if self.module else Outline(frozenset(), {})

    @cached_property
    def _inputs(self) -> Variables:
        unit = self._roots.unit(self.folder)
        inputs = unit.inputs.data if unit else None
        return (
            {str(name): traced_leaves(each.value) for name, each in inputs.items()}
            if isinstance(inputs, dict)
            else {}
        )

    @cached_property
    def _implicit(self) -> Variables:
        return implicit_variables(self._source, self.folder, self.module, self._inputs)

    @cached_property
    def _values(self) -> Variables:
        return overlay(self._source, self._implicit, list(self.var_files.files))


def unbeaten(items: list[T], faults: Callable[[T], Set[Hashable]]) -> list[T]:
    """Drop each item whose faults include all of another's, and more."""
    each = [frozenset(faults(item)) for item in items]
    distinct = set(each)
    kept = {own for own in distinct if not any(other < own for other in distinct)}
    return [item for item, own in zip(items, each, strict=True) if own in kept]
