"""Which of a plan's values go into a packed file in clear: those that a report could show, and plain ones."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from rules.knowledge import SAFEGUARD_NAMES
from rules.model.addresses import without_keys
from rules.model.values import UNCHANGED, Value, ValuePath, scalars
from rules.secrets.known import occurring, scalar_texts
from rules.secrets.names import is_secret_type
from rules.secrets.randomness import is_plain
from rules.secrets.vouching import is_free_form
from rules.terraform.plan.feeders import forcing_paths, instance_keys, screen_of
from rules.terraform.plan.model import Plan, ResourceChange
from rules.values.differences import ChangedValue, leaves


class Withholder:
    """Equal texts are treated alike wherever they stand, so that every comparison comes out as before."""

    def __init__(
        self, plan: Plan, changes: list[ResourceChange], stored: list[Value], written: Iterable[str]
    ) -> None:
        objects = [each for change in changes for each in (change.before, change.after)]
        self._objects = [*objects, *stored]
        self.screen = screen = screen_of(plan, lambda: written)
        for change in changes:
            screen.study(*(screen.attributes(each, change.type) for each in (change.before, change.after)))
        for change in plan.destroyed:
            for leaf in _forcing_leaves(change):
                sides = (change.before_at, leaf.was, leaf.before), (change.after_at, leaf.path, leaf.after)
                old, new = (screen.at(at(path[:1]), change.type, path, value) for at, path, value in sides)
                screen.study(*screen.vouched(old, new, leaf.path))
        screen.value(stored)
        screen.settle()
        screen.value(plan.variables)
        screen.settle(unless_in=instance_keys(plan.changes))  # there, a guess would only garble addresses
        everything = [objects, stored, plan.variables, plan.configuration]
        texts = {screen.text(text).lower() for text in set(scalar_texts(everything))}
        reported = {screen.text(text).lower() for text in set(scalar_texts(list(_reported(plan))))}
        self._needed = occurring(texts, reported) | reported

    def attributes(self, values: dict[str, Value], type: str) -> Value:
        return self._each(self.screen.attributes(values, type))

    def named(self, name: str, value: Value) -> Value:
        return self._each(self.screen.value(value, "", name))

    def path(self, path: ValuePath) -> ValuePath:
        """Up to a key that is hidden in its map."""
        hidden = (at for at, step in enumerate(path) if at and self.screen.text(str(step)) != str(step))
        return path[: next(hidden, None)]

    def configuration(self, part: Any, name: str = "") -> Any:
        if isinstance(part, list):
            return [self.configuration(each, name) for each in part]
        if isinstance(part, str):  # an address, a reference or a module's source
            return self.screen.text(part) if name == "source" else self.screen.keys(part)
        if not isinstance(part, dict):
            return part
        return {
            key: self.named(name, each) if _is_a_value(key, each, name) else self.configuration(each, key)
            for key, each in part.items()
        }

    def _each(self, value: Value) -> Value:
        if isinstance(value, dict):
            return {key: self._each(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._each(item) for item in value]
        is_judged = isinstance(value, str | int) and value != UNCHANGED and not isinstance(value, bool)
        text = str(value)
        if not is_judged or text.lower() in self._needed or text in self.screen.object_names:
            return value
        is_harmless = isinstance(value, int) or (is_plain(text) and text not in self.screen.feeders)
        is_kept = is_harmless and (not self.screen.secrets.unvouched_spans(text) or text in self._typed)
        return value if is_kept else self.screen.withheld(text)

    @cached_property
    def _typed(self) -> set[str]:
        """The values that a provider's schema vouches for."""
        found = ((path, str(value)) for each in self._objects for path, value in scalars(each))
        return {text for path, text in found if not is_free_form(path, text, has_blocks=True)}


def _forcing_leaves(change: ResourceChange) -> Iterator[ChangedValue]:
    for path in forcing_paths(change):
        before, after = change.before_at(path), change.after_at(path)
        whole = [ChangedValue(path, path, before, after)] if path else []
        yield from leaves(before, after, path) or whole


def _is_a_value(key: str, part: Any, owner: str) -> bool:
    """An argument, a module or a variable may itself be called `default`."""
    is_a_name = owner in ("expressions", "module_calls", "variables", "outputs")
    is_an_expression = isinstance(part, dict) and bool(part.keys() & {"constant_value", "references"})
    return key == "constant_value" or (key == "default" and not is_a_name and not is_an_expression)


def _reported(plan: Plan) -> Iterator[Value]:
    counted = defaultdict[str, set[ValuePath]](set)
    for change in plan.destroyed:
        yield change.before_among(SAFEGUARD_NAMES)
        if change.action == "delete" and not is_secret_type(change.type):
            yield change.before_at(("id",))  # for importing it into another stack
        for leaf in _forcing_leaves(change):
            if not plan.secrets.is_unvetted(change.type, str(leaf.path[0])):
                yield [leaf.before, leaf.after]
        if isinstance(change.key, int):
            counted[without_keys(change.address)].update(change.replace_paths)
    # The fix for a shifted list names each of its items, also those that stay where they are.
    for change in plan.changes if counted else ():
        for path in counted.get(without_keys(change.address), ()):
            yield [change.before_at(path), change.after_at(path)]
