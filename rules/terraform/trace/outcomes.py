"""What an evaluation comes to, comparable across revisions, and whether the plan bears it out."""

from collections.abc import Hashable
from typing import NamedTuple

from rules.model.values import UNKNOWN, Value, as_text, is_known, is_scalar, scalars
from rules.terraform.trace.values import ERROR, Lookup, Traced, Traces, history, plain

_ENCODERS = ("jsonencode", "yamlencode")
_DECODERS = ("jsondecode", "yamldecode")


class Answer(NamedTuple):
    """What one revision says to a question: an argument's value, or whether an instance is declared."""

    outcome: Hashable
    is_known: bool = True
    traces: Traces = ()
    has_failed: bool = False
    is_local: bool = False  # how the objects that it reads are configured does not matter


def answer_with(value: Traced | None) -> Answer:
    """None stands for an argument that is not set."""
    if value is None:
        return Answer(None)
    return Answer(outcome(value), is_known(plain(value)), (value,), _has_failed(value))


def outcome(value: Traced) -> Hashable:
    """The value where it is known, however the source arrives at it; elsewhere the way to it."""
    data = value.data
    if isinstance(data, list):
        members = tuple(map(outcome, data))
        return frozenset(members) if value.is_set else members
    if isinstance(data, dict):
        entries = ((key, outcome(entry.value)) for key, entry in data.items())
        return frozenset(entry for entry in entries if entry[1] is not None)
    if data is UNKNOWN or data is ERROR or isinstance(data, Lookup):
        return UNKNOWN, value.symbol
    return None if data is None else as_text(data)


def may_be_a_rewrite(one: Answer, other: Answer, before: Value, after: Value) -> bool:
    """Two values that we cannot work out, of the same ingredients, as `x.id` and `tostring(x.id)` are.

    One may have a literal more, such as a format, if the plan's values do not show it.
    """
    if one.is_known or other.is_known or after is None or not is_known(after):
        return False
    ours, theirs = _encoded_kinds(one), _encoded_kinds(other)
    if ours and theirs and ours.isdisjoint(theirs):
        return False
    fewer, more = sorted(map(_ingredients, (one, other)), key=len)
    shown = [as_text(each) for _, each in scalars([before, after])]
    extra = more - fewer
    return fewer <= more and all(
        isinstance(each, str) and not any(each in text for text in shown) for each in extra
    )


def _encoded_kinds(answer: Answer) -> set[str]:
    """What it turns into JSON or YAML. A list never gives the text that an object does."""
    if _arguments_of(_ENCODERS, _arguments_of(_DECODERS, answer.traces)):
        return set()  # the text is taken apart again
    data = [each.data for each in _arguments_of(_ENCODERS, answer.traces)]
    if any(each is UNKNOWN or each is ERROR for each in data):
        return set()
    return {"list" if isinstance(each, list) else "other" for each in data}


def _arguments_of(names: tuple[str, ...], values: Traces) -> Traces:
    nodes = (node for value in values for node in history(value, controls=False, upstream=False))
    calls = (node for node in nodes if node.expr and node.expr.kind == "call" and node.expr.label in names)
    return tuple(each for call in calls for each in call.inputs)


def _ingredients(answer: Answer) -> set[Hashable]:
    """The known texts that go into a value, and the unknown values at which its trace starts."""
    found: set[Hashable] = set()
    for node in (node for value in answer.traces for node in history(value, upstream=False)):
        if is_scalar(node.data):
            found.add(as_text(node.data))
        elif node.read or node.gap or node.vague:
            found.add(node.symbol)
    return found - {""}


def _has_failed(value: Traced) -> bool:
    return value.data is ERROR or any(map(_has_failed, value.members()))


def comes_out_the_same(new: Traced | None, old: Traced | None) -> bool:
    """For head against `revisions.base`, which reads stored objects and so may agree by chance."""
    if new is None or old is None:
        return all(value is None or value.data is None for value in (new, old))
    if new.fingerprint() == old.fingerprint():
        return True
    return (new.is_pure() or old.is_pure()) and is_known(plain(new)) and plain(new) == plain(old)
