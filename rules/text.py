"""Sentences that keep our own prose apart from text taken from a plan or a repository."""

import re
from functools import cache

# Prose at the even positions, code at the odd ones. Renderers quote the code, so it stays text.
Text = tuple[str, ...]


@cache
def _pieces(template: str) -> tuple[str, ...]:
    return tuple(re.split(r"(\{\}|`[^`]*`)", template))


def say(template: str, *code: object) -> Text:
    """Fill each `{}` with a code span. The template is ours: never build it from input."""
    pieces = list(_pieces(template))
    values = iter(code)
    for at in range(1, len(pieces), 2):
        pieces[at] = str(next(values)) if pieces[at] == "{}" else pieces[at][1:-1]
    return tuple(pieces)


def join(*texts: Text, by: str = " ") -> Text:
    pieces = [""]
    for position, text in enumerate(filter(any, texts)):
        pieces[-1] += (by if position else "") + text[0]
        pieces += text[1:]
    return tuple(pieces)


def listing(items: list[str], most: int = 4) -> Text:
    """`a`, `b` and `c`; past `most` items the rest are counted."""
    shown = [say("{}", item) for item in items[:most]]
    if len(items) > most:
        shown.append((f"{len(items) - most} more",))
    return join(join(*shown[:-1], by=", "), *shown[-1:], by=" and ")


def plain(text: Text) -> str:
    return "".join(f"`{piece}`" if at % 2 else piece for at, piece in enumerate(text))
