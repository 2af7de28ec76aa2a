"""A source file for display. Each language says where its secrets and values are; this hides them."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from itertools import takewhile

from msgspec.structs import replace

from rules.model.findings import Edit, Excerpt, Hunk
from rules.model.patterns import lazy_pattern
from rules.model.tokens import HIDDEN
from rules.secrets.assignments import STRING
from rules.secrets.known import Span
from rules.secrets.layout import replace_spans
from rules.secrets.sealing import Secrets

_CONTEXT = 2
_LONGEST_LINE = 400
# What hides a byte of the file, and what hides text that an edit adds. They differ so that the edit shows.
_OLD, _NEW = "\0", "\1"
_MASKED = lazy_pattern(f"[{_OLD}{_NEW}]+")
_COMMENT = lazy_pattern(
    rb"""  "(?:[^"\\\n]|\\.)*+"?  # a string, which holds no comment
         | (?:\#|(?<!:)//)([^\n]*)
         | (?<![\w/.:*])/\*((?:(?!/\*)[\s\S])*?)\*/""",
    re.VERBOSE,
)
_NEW_VALUE = lazy_pattern(
    rf"""(?P<string>{STRING})
       | <<-?(?P<end>[\w-]+)\r?\n(?P<heredoc>[\s\S]*?)(?:^[ \t]*(?P=end)\r?$|\Z)
       | (?:\#|//|/\*)(?P<comment>.*)
       | (?<=[{{,][ ])(?P<key>[\w-]+)(?=[ ]=[ ])
       | (?<![\w.-])(?<![\w\]]\[)(?P<scalar>-?\d[\w.+-]*|true\b|false\b)""",
    re.VERBOSE | re.MULTILINE,
)
_HEREDOC_OR_COMMENT = lazy_pattern(
    rb"(?ms)<<-?([\w-]++)\r?\n.*?(?:^[ \t]*+\1\r?$|\Z)|^[ \t]*+/\*.*?(?:\*/|\Z)"
)
_HCL_LITERAL = lazy_pattern(
    rf"""^[ \t]*+\w++(?:[ ]"[\w-]++")++[ ]*+\{{  # a block's labels are names
       | (?:\blookup\([\w.\[\]]++,[ ]|(?<=[\w\]])\[)"[\w.-]++"  # and so are keys
       | (?:^|[{{,])[ \t]*+"[\w./-]++"(?=[ ]*+[=:](?!=))
       | (?P<string>{STRING}|".*) | (?:\#|//|/\*|^[ \t]*+\*[ ])(?P<comment>.*)
       | (?<![\w.])(?P<number>\d++)""",
    re.VERBOSE,
)
_TEXT_LINE = lazy_pattern(r"(?:^|[ ])\#[ ](?P<comment>.*)|(?P<text>(?:[^ ]++|[ ](?!\#[ ]))++)")
_YAML_LINE = lazy_pattern(
    rb"""(?P<indent>[ \t]*)(?P<text>(?:-[ ]+)*(?P<key>[\w./-]+:(?=\s|\Z))?[ \t]*(?P<value>[^\n]*?))
         (?:\r\n|[\n\r]|\xc2\x85|\xe2\x80[\xa8\xa9]|\Z)""",
    re.VERBOSE,
)


class MaskedFile:
    """Spans count bytes. Lines end at LF alone, as they do for git, and count from 1."""

    def __init__(
        self,
        content: bytes,
        secrets: Secrets,
        show_values: bool,
        secret_spans: Iterable[Span],
        value_spans: Iterable[Span],
        is_hcl: bool = False,
        typed_strings: Callable[[int], tuple[str, ...]] = lambda _: (),
    ) -> None:
        """`typed_strings` gives those on a line, with their quotes, that a provider's schema vouches for."""
        self._typed_strings = typed_strings
        self._secrets, self._show_values = secrets, show_values
        self._hcl = content if is_hcl else None
        self._vouched_once = cache(self._vouched_in)
        self._line_starts = [0, *(end.end() for end in re.finditer(b"\n", content))]
        spans = list(secret_spans) if show_values else [*secret_spans, *value_spans]
        text = secrets.hide_values(content.decode(errors="surrogateescape"), _same_length_mask)
        masked = bytearray(text.encode(errors="surrogateescape"))
        _mask(masked, spans)
        _mask(masked, self._telling_comments(bytes(masked)))
        self.content = bytes(masked)  # of the same length, so that an edit's offsets still hold
        self.secret_lines = _masked_lines(self.content)

    def line_at(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def _telling_comments(self, masked: bytes) -> Iterator[Span]:
        """Near a secret, a comment may hold its earlier value. Anywhere, it may hold some other value."""
        comments = [each for each in _COMMENT.finditer(masked) if each.lastindex]
        code = bytearray(masked)
        for comment in comments:
            code[comment.start() : comment.end()] = re.sub(rb"[^\n]", b"#", comment[0])
        near = _lines_near(set(_masked_lines(masked)), bytes(code).split(b"\n"))
        for comment in comments:
            lines = range(self.line_at(comment.start()), self.line_at(comment.end()) + 1)
            if not self._show_values or not near.isdisjoint(lines):
                yield comment.span(comment.lastindex or 0)

    @cached_property
    def _lines(self) -> list[str]:
        return _split(self.content)

    @cached_property
    def _text_lines(self) -> set[int]:
        spans = (map(self.line_at, each.span()) for each in _HEREDOC_OR_COMMENT.finditer(self._hcl or b""))
        return {number for first, last in spans for number in range(first + 1, last)}

    def _is_code(self, number: int) -> bool:
        return self._hcl is not None and number not in self._text_lines

    def _vouched(self, line: str, number: int) -> str:
        return self._vouched_once(line, self._is_code(number), self._typed_strings(number))

    def _vouched_in(self, line: str, is_code: bool, typed: tuple[str, ...]) -> str:
        """A line for display. A comment is shown whole or not at all."""
        spans: list[Span] = []
        for part in (_HCL_LITERAL if is_code else _TEXT_LINE).finditer(line):
            if (kind := part.lastgroup) and part[kind] not in typed:
                found = self._secrets.vouching.spans(line, "", part.span(kind))
                if found and kind == "comment":
                    found = [(part.end(kind) - len(part[kind].lstrip()), part.end(kind))]
                spans += found
        return _MASKED.sub(HIDDEN, replace_spans(line, spans, lambda _: _OLD))

    def _line(self, number: int) -> str:
        line = _MASKED.sub(_OLD, "".join(self._lines[number - 1 : number]))[: 2 * _LONGEST_LINE]
        return self._vouched(line, number)[:_LONGEST_LINE]

    def line(self, number: int) -> str:
        return self._line(number).strip()

    def excerpt(self, number: int) -> Excerpt:
        numbers = range(max(number - _CONTEXT, 1), min(number + _CONTEXT, len(self._lines)) + 1)
        return Excerpt(numbers.start, tuple(map(self._line, numbers)))

    def masked_edit(self, edit: Edit) -> Edit:
        """What takes the place of a hidden value is hidden too."""
        replaced = self.content[edit.start : edit.end] or self.content[edit.start - 1 : edit.end + 1]
        if set(b"".join(replaced.split())) == {ord(_OLD)} and not re.match(STRING, edit.text):
            return replace(edit, text=_mask_new(edit.text))  # inside a string or a heredoc, so all is value
        if self._show_values and ord(_OLD) not in self.content[edit.start : edit.end]:
            return edit
        return replace(edit, text=_NEW_VALUE.sub(_mask_new_value, edit.text))

    def hunks(self, path: str, start: int, end: int, text: bytes) -> Iterator[Hunk]:
        """The lines that differ once masked edits have turned `content[start:end]` into `text`."""
        old, new = _split(self.content[start:end]), _split(text)
        if old == new:
            return
        skipped = _shared_start(old, new)
        kept = _shared_start(old[skipped:][::-1], new[skipped:][::-1])
        if kept and old[-kept] in new[skipped:-kept]:
            kept = 0  # blocks are appended: the old last brace is not the new last one
        if old and skipped + kept == len(old):  # an insertion takes a neighbouring line along
            skipped, kept = (skipped - 1, kept) if skipped else (skipped, kept - 1)
        first = self.line_at(start) + skipped
        before, after = (
            tuple(self._vouched(line, first) for line in lines[skipped : len(lines) - kept])
            for lines in map(self._hidden, (old, new))
        )
        is_masked = any(HIDDEN in line for line in (*before, *after))
        yield Hunk(path, first, before, after, is_masked)

    def _hidden(self, lines: list[str]) -> list[str]:
        return self._secrets.hide_values(_MASKED.sub(HIDDEN, "\n".join(lines))).split("\n")[: len(lines)]


def yaml_spans(content: bytes, values: Iterable[tuple[int, int]]) -> Iterator[Span]:
    """For values known only by their first and last lines, as YAML counts them. A key stays readable."""
    lines = list(_YAML_LINE.finditer(content))
    for first, last in set(values):
        for opening in lines[first - 1 : first]:
            if opening["value"].strip() not in (b"|", b"|-", b">", b">-"):
                yield opening.span("value")
            column = opening.start("key" if opening["key"] else "text") - opening.start()
            for at in range(first, len(lines)):
                if at >= last and lines[at]["text"] and len(lines[at]["indent"]) <= column:
                    break
                yield lines[at].span("text")


def unread_yaml_spans(content: bytes, read: set[int]) -> Iterator[Span]:
    """The values on the lines where no value that was read starts."""
    for number, line in enumerate(_YAML_LINE.finditer(content), 1):
        if (number not in read and line["text"].strip(b"-. \t") and not line["value"].startswith(b"#")) or (
            number in read and line["value"].startswith((b"{", b"[")) and line["value"].strip(b"{}[] ")
        ):
            yield line.span("value")


def _shared_start(old: list[str], new: list[str]) -> int:
    return sum(1 for _ in takewhile(bool, map(str.__eq__, old, new)))


def _lines_near(secret_lines: set[int], code: list[bytes]) -> set[int]:
    """Up to a blank line, or the third line that is more than a comment."""
    near = set()
    for lines in (enumerate(code, 1), reversed(list(enumerate(code, 1)))):
        distance = _CONTEXT + 1
        for number, line in lines:
            if number in secret_lines:
                distance = 0
            elif not line.strip():
                distance = _CONTEXT + 1
            elif line.strip(b"# \t\r"):
                distance += 1
            if distance <= _CONTEXT:
                near.add(number)
    return near


def _masked_lines(content: bytes) -> list[int]:
    return [number for number, line in enumerate(content.split(b"\n"), 1) if ord(_OLD) in line]


def _mask(content: bytearray, spans: Iterable[Span]) -> None:
    """Indentation and line ends stay."""
    for start, end in spans:
        content[start:end] = re.sub(rb"\S[^\r\n]*", lambda text: bytes(len(text[0])), content[start:end])


def _same_length_mask(line: str) -> str:
    return _OLD * len(line.encode(errors="surrogateescape"))


def _mask_new(text: str) -> str:
    return re.sub(r"\S[^\r\n]*", _NEW, text)


def _mask_new_value(value: re.Match[str]) -> str:
    if value["string"]:
        return f'"{_NEW}"'
    start, end = (at - value.start() for at in value.span(value.lastgroup or 0))
    return value[0][:start] + _mask_new(value[0][start:end]) + value[0][end:]


def _split(content: bytes) -> list[str]:
    text = content.decode("utf-8-sig", errors="replace")
    return [line.removesuffix("\r") for line in text.removesuffix("\n").split("\n")] if text else []
