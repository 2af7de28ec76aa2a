"""Secrets that are known by value, and where they turn up in other text."""

import json
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any
from urllib.parse import quote

from rules.model.patterns import lazy_pattern

Span = tuple[int, int]

DEEPEST_JSON = 100  # levels; text that nests deeper is never taken apart
_PREFIX = 6
_LONGEST_SPELLED = 65_536
_HEAD = 256  # characters by which a long secret is looked up
_TRIVIAL = frozenset({"true", "false", "null", "none", "default", "enabled", "disabled", "latest"})
_QUOTED_WORD = lazy_pattern(r"""(?<=["'])[^"'\s]{4,7}(?=["'])""")
_NO_BRACKET = lazy_pattern(r'"(?:[^"\\]++|\\.)*+"?|[^"\[\]{}]++')
_BASE64 = lazy_pattern(r"(?:[A-Za-z0-9+/]{4}(?:\r?\n)?){2,}+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?\s*")


def decoded(text: str) -> str | None:
    """The text that `text` is base64 of, if it is."""
    if _is_binary(text[:_HEAD]) or not _BASE64.fullmatch(text):
        return None
    try:
        plain = b64decode(text).decode()
    except ValueError:
        return None
    return plain if "".join(plain.split()).isprintable() and plain.strip() else None


def _is_binary(opening: str) -> bool:
    """Whether the opening of long base64 already shows that it holds no text."""
    is_base64 = len(opening) == _HEAD and "\n" not in opening and _BASE64.fullmatch(opening)
    return bool(is_base64) and b64decode(opening + "==").decode(errors="replace").count("\ufffd") > 8


def parsed(text: str) -> Any:
    """The object or array that `text` is JSON of, if it is."""
    if text.lstrip()[:1] not in ("{", "[") or nests_past(text, DEEPEST_JSON):
        return None
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def nests_past(text: str, levels: int) -> bool:
    """Whether its brackets do, leaving out those in JSON's strings."""
    if text.count("{") + text.count("[") <= levels:
        return False
    steps = (1 if bracket in "{[" else -1 for bracket in _NO_BRACKET.sub("", text))
    return max(accumulate(steps, initial=0)) > levels


def scalar_texts(value: Any) -> Iterator[str]:
    """Each string and number in it, however deep."""
    pending = [value]
    while pending:
        value = pending.pop()
        if isinstance(value, dict | list):
            pending.extend(value.values() if isinstance(value, dict) else value)
        elif isinstance(value, str | int | float) and not isinstance(value, bool):
            yield str(value)


def occurring(needles: Iterable[str], texts: Iterable[str]) -> set[str]:
    """The needles of four characters or more that some text holds."""
    index = _Index(4)
    for needle in needles:
        if len(needle) >= 4:
            index.add(needle)
    return {text[start:end] for text in texts for start, end in index.spans(text)} if index else set()


class _Index:
    """Many texts can start alike, as a script's lines do, so a place is tried once for each length."""

    def __init__(self, width: int) -> None:
        self._width = width
        self._lengths: dict[str, set[int]] = {}  # by the first `width` characters
        self._by_head: dict[str, set[str]] = {}

    def __bool__(self) -> bool:
        return bool(self._lengths)

    def add(self, needle: str) -> None:
        self._lengths.setdefault(needle[: self._width], set()).add(min(len(needle), _HEAD))
        self._by_head.setdefault(needle[:_HEAD], set()).add(needle)

    def spans(self, text: str) -> Iterator[Span]:
        ends: dict[str, int] = {}  # of long matches, inside which a repetitive text matches at every place
        for start in self._starts(text):
            for length in self._lengths[text[start : start + self._width]]:
                for needle in self._by_head.get(text[start : start + length], ()):
                    end = start + len(needle)
                    is_new = start >= ends.get(needle, 0) and text.endswith(needle[-_HEAD:], start, end)
                    if is_new and text.startswith(needle, start):
                        yield start, end
                        if len(needle) > 8 * _HEAD:
                            ends[needle] = end - _HEAD

    def _starts(self, text: str) -> Iterator[int]:
        """Search for each needle, or look up each position: whichever is less work."""
        if len(self._lengths) > min(len(text), 200):
            yield from (at for at in range(len(text)) if text[at : at + self._width] in self._lengths)
            return
        for prefix in self._lengths:
            at = -1
            while (at := text.find(prefix, at + 1)) >= 0:
                yield at


class KnownSecrets:
    def __init__(self) -> None:
        self._seen: set[str] = set()
        self._words: set[str] = set()  # too short to be told from ordinary text, unless they stand alone
        self._index = _Index(_PREFIX)

    def __bool__(self) -> bool:
        return bool(self._seen)

    def __iter__(self) -> Iterator[str]:
        return iter(self._seen)

    def add(self, secret: str, is_distinct: bool = False) -> None:
        secret = secret.strip()
        is_new = secret not in self._seen or (is_distinct and secret in self._words)
        if len(secret) < 4 or not is_new or secret.lower() in _TRIVIAL:
            return
        self._seen.add(secret)
        is_a_word = len(secret) < 8 and secret.isalpha() and secret.islower() and not is_distinct
        if len(secret) < _PREFIX or is_a_word:
            self._words.add(secret)
            return
        for spelling in _spellings(secret):
            self._index.add(spelling)
        for part in _parts(secret):
            self.add(part)

    def spans(self, text: str) -> Iterator[Span]:
        if text in self._words:
            yield 0, len(text)
        elif self._words:
            yield from (word.span() for word in _QUOTED_WORD.finditer(text) if word[0] in self._words)
        yield from self._index.spans(text)


def _spellings(secret: str) -> set[str]:
    if len(secret) > _LONGEST_SPELLED:  # its lines, or its look, give a copy away
        return {secret, json.dumps(secret, ensure_ascii=False)[1:-1]}
    escaped = json.dumps(secret, ensure_ascii=False)[1:-1]
    as_go_writes = escaped.replace("<", r"\u003c").replace(">", r"\u003e").replace("&", r"\u0026")
    as_hcl = escaped.replace("${", "$${").replace("%{", "%%{")
    content = secret.encode(errors="replace")
    in_url = quote(content, safe="")
    spellings = {secret, escaped, json.dumps(secret)[1:-1], as_go_writes, as_hcl, in_url}
    spellings |= {in_url.replace("%20", "+"), b64encode(content).decode()}
    # Inside longer base64, the whole groups of three bytes are spelled one of three ways.
    for skip in range(3):
        if (groups := (len(content) - skip) // 3) >= 2:
            spellings.add(b64encode(content[skip : skip + 3 * groups]).decode())
    return spellings


def _parts(secret: str) -> Iterator[str]:
    """What may be copied out of a secret: the text behind base64, JSON's values, long lines."""
    if plain := decoded(secret):
        yield plain
    elif document := parsed(secret):
        yield from (leaf for leaf in scalar_texts(document) if len(leaf) >= 8)
    elif "\n" in secret:
        yield from (line for line in secret.splitlines() if len(line.strip()) >= 12)
