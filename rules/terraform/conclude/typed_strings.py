"""The strings of a file that are the whole value of a provider's field, and so no free-form text."""

from collections.abc import Iterator
from functools import cached_property

from rules.secrets.vouching import is_free_form
from rules.terraform.hcl.syntax import Attribute, Block, Expr, HclFile

_NOT_THE_PROVIDERS = ("connection", "lifecycle", "provisioner")


class TypedStrings:
    def __init__(self, file: HclFile | None) -> None:
        self._blocks = file.body.blocks if file else []

    def on_line(self, number: int) -> tuple[str, ...]:
        if number not in self._fields:
            return ()
        path, attribute = self._fields[number]
        return tuple(
            each.text for each in _strings(attribute.value) if not is_free_form(path, each.text[1:-1])
        )

    @cached_property
    def _fields(self) -> dict[int, tuple[tuple[str, ...], Attribute]]:
        resources = (block for block in self._blocks if block.type in ("resource", "data"))
        return {each.line: (path, each) for block in resources for path, each in _fields_in(block, ())}


def _fields_in(block: Block, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Attribute]]:
    yield from (((*path, name), attribute) for name, attribute in block.attributes.items())
    for nested in block.blocks:
        if nested.type not in _NOT_THE_PROVIDERS:
            yield from _fields_in(nested, (*path, nested.type))


def _strings(value: Expr) -> Iterator[Expr]:
    """Not the members of a list, which may be the arguments of a command."""
    if value.kind == "condition":
        for branch in value.children[1:]:
            yield from _strings(branch)
    elif value.kind in ("literal", "template") and value.text.startswith('"'):
        yield value
