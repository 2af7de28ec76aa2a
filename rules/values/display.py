"""Two sealed values, cut down to the part that differs."""

import json

from rules.model.addresses import path_text
from rules.model.patterns import lazy_pattern
from rules.model.tokens import display
from rules.model.values import UNKNOWN, Value, is_zero
from rules.values.differences import leaves, shared_ends
from rules.values.lines import changed_lines

NOT_SHOWN = "(not shown)"
_SHORT = 64  # characters that need no cutting
_LONGEST = 300
_MOST_LINES = 6
_SEGMENTS = lazy_pattern(r"[^/:,;\s]*[/:,;\s]?")


def shown_value(value: Value, show_values: bool = True) -> str:
    if value is UNKNOWN:
        return repr(value)
    if value is None:
        return "(not set)"
    if not show_values:
        return NOT_SHOWN
    reads_bare = isinstance(value, str) and value and value == value.strip() and "\n" not in value
    text = display(value if reads_bare else _encoded(value))
    return text if len(text) <= _LONGEST else text[:_LONGEST] + "…"


def _encoded(value: Value) -> str:
    if isinstance(value, dict):
        keys = [key for key, each in value.items() if not is_zero(each)] or list(value)
        return f"{{ {', '.join(f'{key} = {_encoded(value[key])}' for key in keys)} }}" if keys else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(_encoded, value))}]"
    if value is UNKNOWN:
        return repr(value)
    return json.dumps(display(value) if isinstance(value, str) else value, ensure_ascii=False)


def shown(before: Value, after: Value, show_values: bool = True) -> tuple[str, str]:
    are_lists = isinstance(before, list) and isinstance(after, list)
    if show_values and isinstance(before, str) and isinstance(after, str):
        if sides := _json_members(before, after):
            return sides
        if "\n" in before.strip() or "\n" in after.strip():
            return _lines(before, after)
        if max(len(display(before)), len(display(after))) > _SHORT:
            before, after = _middle(before, after)
    elif show_values and are_lists and len(repr(before + after)) > 2 * _SHORT:
        old, new = set(map(repr, before)), set(map(repr, after))
        removed = [each for each in before if repr(each) not in new]
        added = [each for each in after if repr(each) not in old]
        if (removed or added) and old & new:
            return _some_members(removed), _some_members(added)
    return shown_value(before, show_values), shown_value(after, show_values)


def _some_members(members: list[Value]) -> str:
    """`[a, b, …]`, where the dots stand for the members that both lists have."""
    return shown_value(members)[:-1] + ", …]" if members else "[…]"


def _json_members(before: str, after: str) -> tuple[str, str] | None:
    if not (before.startswith(("{", "[")) and after.startswith(("{", "["))):
        return None
    try:
        differing = leaves(json.loads(before), json.loads(after), ())[:_MOST_LINES]
    except (ValueError, RecursionError):
        return None
    if not differing:
        return None
    rows = [(path_text(each.path) or "(all)", each.before, each.after) for each in differing]
    return (
        "\n".join(f"{name}: {shown_value(old)}" for name, old, _ in rows),
        "\n".join(f"{name}: {shown_value(new)}" for name, _, new in rows),
    )


def _lines(before: str, after: str) -> tuple[str, str]:
    old, new = (text.splitlines(keepends=True) for text in (before, after))
    only_spacing = [line.strip() for line in old] == [line.strip() for line in new]
    changes = changed_lines(old, new)

    def side(lines: list[str], numbers: list[int]) -> str:
        most = 1 if only_spacing else _MOST_LINES
        texts = lines if only_spacing else [line.strip() for line in lines]
        rows = [f"line {n + 1}: {shown_value(texts[n])}" for n in numbers[:most]]
        more = [f"… and {len(numbers) - most} more"] if numbers[most:] and not only_spacing else []
        return "\n".join(rows + more) or "(no such line)"

    old_numbers = [number for start, end, _, _ in changes for number in range(start, end)]
    new_numbers = [number for _, _, start, end in changes for number in range(start, end)]
    return side(old, old_numbers), side(new, new_numbers)


def _middle(before: str, after: str) -> tuple[str, str]:
    """The segments that differ, with one on either side."""
    old, new = ([each for each in _SEGMENTS.findall(text) if each] for text in (before, after))
    if old == new:
        return before, after
    start, kept = shared_ends(old, new)
    start, kept = max(start - 1, 0), max(kept - 1, 0)

    def cut(segments: list[str]) -> str:
        lead = f"…{segments[start - 1][-1]}" if start else ""
        return lead + "".join(segments[start : len(segments) - kept]) + ("…" if kept else "")

    return (cut(old), cut(new)) if len("".join(old[:start])) > 8 or kept else (before, after)
