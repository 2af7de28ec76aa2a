"""One line of GitHub's Markdown, in which outside text can only ever be text."""

import re
from collections.abc import Iterator

from bot.report.document import Code, Line, Moment, Span, Strong
from bot.report.safety import clip, visible

CODE_CHARACTERS = 500
PROSE_CHARACTERS = 2000

# No escape stops GitHub from notifying, linking or taking these for a command. A code span does.
ACTIVE_WORD = re.compile(r"@|#\d|gh-\d|://|www\.|^/", re.IGNORECASE)
SPECIAL = re.compile(r"[\\`*_\[\]<>&~$!#]")
BLOCK_START = re.compile(r"^(\d*)([-+=.)])")
QUOTED = re.compile(r"`([^`]+)`")
BACKTICKS = re.compile(r"`+")
TOO_MANY_BACKTICKS = re.compile(r"`{40,}")  # cmark-gfm knows no code span of more than 80


def line(spans: Line) -> str:
    text = ""
    for piece in (piece for span in spans for piece in _pieces(span)):
        # Two code spans that touch would read as one run of backticks.
        text += f" {piece}" if text.endswith("`") and piece.startswith("`") else piece
    text = text.strip()
    return BLOCK_START.sub(r"\1\\\2", text) if re.match(r"[-+=]|\d+[.)](\s|$)", text) else text


def literal(text: str) -> str:
    """Text that can stand between backticks, given enough of them."""
    return TOO_MANY_BACKTICKS.sub("```…", clip(visible(text), CODE_CHARACTERS))


def longest_backticks(text: str) -> int:
    return max(map(len, BACKTICKS.findall(text)), default=0)


def _pieces(span: Span) -> Iterator[str]:
    if isinstance(span, Code):
        code = _code(span.text)
        code = f"[{code}]({span.url})" if span.url else code
        yield f"**{code}**" if span.strong else code
    elif isinstance(span, Strong):
        yield f"**{line((span.text,))}**"
    elif isinstance(span, Moment):
        yield f'<relative-time datetime="{span.at:%Y-%m-%dT%H:%M:%SZ}">{span.text}</relative-time>'
    else:
        yield from _prose(span)


def _prose(text: str) -> Iterator[str]:
    """Prose is mostly ours, but an error's message or an acceptance's reason arrives as prose too."""
    for at, part in enumerate(QUOTED.split(clip(visible(text), PROSE_CHARACTERS))):
        if at % 2:
            yield _code(part)
            continue
        for word in re.split(r"( +)", part):
            if ACTIVE_WORD.search(word):
                bare = word.rstrip(".,:;”")
                yield _code(bare) + word[len(bare) :]
            else:
                yield SPECIAL.sub(r"\\\g<0>", word)


def _code(text: str) -> str:
    text = literal(text) or " "
    ticks = "`" * (longest_backticks(text) + 1)
    pad = " " if text.strip(" ") and (text[0] in "` " or text[-1] in "` ") else ""
    return f"{ticks}{pad}{text}{pad}{ticks}"
