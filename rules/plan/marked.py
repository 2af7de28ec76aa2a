"""Every secret that a JSON plan points out, so that its copies can be hidden too."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Raw

from rules.plan.configuration import secret_constants
from rules.plan.json_layout import NULL, Document, Module, Resource
from rules.plan.json_values import decode, has_marks
from rules.secrets.names import holds_secret, secret_attributes

# The commonest ends of a secret's name. A pattern that starts with a literal is searched quickly.
_NAME_ENDS = (b"word", b"cret", b"oken", b"_key")
_STRING_VALUE = rb'"\s*:\s*("(?:[^"\\]|\\.)++")'


def marked_values(document: Document) -> Iterator[Any]:
    changes = [*(document.resource_changes or ()), *(document.resource_drift or ())]
    unmarked: list[Raw] = []
    for resource in changes:
        diff = resource.change
        yield from _under(diff.before, diff.before_sensitive, resource.type)
        if diff.actions != ("no-op",) or diff.before_sensitive is NULL:
            yield from _under(diff.after, diff.after_sensitive, resource.type)
            unmarked += diff.before, diff.after
        elif has_marks(diff.after_sensitive):
            yield from _under(diff.after, diff.after_sensitive)
    for diff in (document.output_changes or {}).values():
        yield from _under(diff.before, diff.before_sensitive)
        yield from _under(diff.after, diff.after_sensitive)
    if state := document.prior_state and document.prior_state.values:
        yield from (decode(output.value) for output in (state.outputs or {}).values() if output.sensitive)
        for _, stored in stored_resources(state.root_module):
            yield from _under(stored.values, stored.sensitive_values, stored.type)
    yield from _named(b"".join(unmarked))
    yield from secret_constants(document)


def stored_resources(root: Module | None) -> Iterator[tuple[str, Resource]]:
    pending = [root] if root else []
    while pending:
        module = pending.pop()
        pending += module.child_modules or ()
        for resource in module.resources or ():
            yield module.address, resource


def _under(raw: Raw, marks: Raw, type: str = "") -> list[Any]:
    names = secret_attributes(type)
    if not names and not has_marks(marks):
        return []
    value = decode(raw)
    by_type = [value.get(name) for name in names] if isinstance(value, dict) else []
    return [*_marked(value, decode(marks)), *by_type]


def _marked(value: Any, marks: Any) -> Iterator[Any]:
    if marks is True:
        yield value
    elif isinstance(marks, dict) and isinstance(value, dict):
        for name, inner in marks.items():
            yield from _marked(value.get(name), inner)
    elif isinstance(marks, list) and isinstance(value, list):
        for item, inner in zip(value, marks, strict=False):
            yield from _marked(item, inner)


def _named(content: bytes) -> Iterator[str]:
    lowered = content.lower()
    for end in _NAME_ENDS:
        for match in re.finditer(end + _STRING_VALUE, lowered):
            name = content[content.rfind(b'"', 0, match.start()) + 1 : match.start() + len(end)]
            value = decode(content[match.start(1) : match.end(1)])
            if holds_secret(name.decode(), value):
                yield value


def named_values(values: dict[str, Any], type: str) -> Iterator[Any]:
    """The same for an object that has no marks."""
    yield from (values.get(name) for name in secret_attributes(type))
    pending: list[tuple[str, Any]] = list(values.items())
    while pending:
        name, value = pending.pop()
        if isinstance(value, dict | list):
            pending += value.items() if isinstance(value, dict) else (("", item) for item in value)
        elif holds_secret(name, value):
            yield value
