"""Tells keys and passwords from words, names and identifiers by their look alone."""

import re
import string
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import groupby

from rules.knowledge import document
from rules.model.patterns import lazy_pattern
from rules.model.words import name_words
from rules.secrets.known import Span
from rules.secrets.names import NameKind, listed, may_name_a_key, name_kind

_SHORTEST = 16  # random characters, or 12 where both cases and digits are mixed
_SHORTEST_MIXED = 12
_LONGEST_IDENTIFIER = 2_000
_PREFIX = string.ascii_lowercase + "-_"
_SAMPLE = 200  # characters of a long part that are judged

_RUN = lazy_pattern(r"[A-Za-z0-9][A-Za-z0-9+/_.~%-]{11,}+={0,2}")
_ENCODED_FILE = lazy_pattern(rf"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{{{_LONGEST_IDENTIFIER},}}+=*")
PART = lazy_pattern(r"[A-Za-z0-9]+=*")
PIECE = lazy_pattern(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_HEX = lazy_pattern(r"(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]+", re.IGNORECASE)
_GROUPS = lazy_pattern(r"(?<![A-Za-z0-9])(?:[A-Za-z0-9]{4,5}-){3,}+[A-Za-z0-9]{4,5}(?![A-Za-z0-9])")
_NAME_BEFORE = lazy_pattern(r"""(?<![\w.?&-])([\w.-]++)\\?["']?[ \t]*+[=:]\s*+(?:[\[-]\s*+)?\\?["']?\Z""")
_CHOSEN = lazy_pattern(
    r"""(?<![^\s"'=>,:])(?=[^\s"'<,:=]{0,64}?[!@#$%^&*?])[^\s"'<>,:=\\]{8,64}+(?![^\s"'<,\\])"""
)
_GENERATED = lazy_pattern(r"""(?<![^\s"'])[^\s"'\0]{12,200}+(?![^\s"'])""")
_SYMBOL = lazy_pattern(r"[!@#$%^&*?~<>()\[\]{}]")
_BARE_SYMBOL = lazy_pattern(r"[!@#%^&*?]|\$(?![{(])")  # no bracket and no interpolation
_SPELLED = lazy_pattern(r"(?:[A-Z]?[a-z]{2,}+)++\d*|[A-Z]{5,}+\d*")
_URL = lazy_pattern(r"""://[^\s"']*+""")
_WEB_ADDRESS = lazy_pattern(r"""https?://[^\s"']*+""")
_WORD_BEFORE = lazy_pattern(r"[\w-]*(?=[=/]\Z)")
_NO_PASSWORD = lazy_pattern(
    r"\$[{(]|%\{|\{\{|\[[^\]]*-[^\]]*\]|\w\(|@[\w-]+\.\w|%[0-9A-F]{2}|/.*[/*]|[.-]\*|^\*|\*$|@v\d|^\$[A-Z_]"
)
_SETTING = lazy_pattern(
    r"""(?:[A-Za-z0-9]{1,4}[-_./]){0,2}(?:[A-Za-z][a-z]{0,13}|[A-Z]{1,14})?(?:[-_./][A-Za-z0-9]{1,3}){0,4}
      | (?:[A-Z][a-z]{1,11}){2} | [A-Z]{1,12}(?:_(?:[A-Z]{1,12}|[A-Z0-9]{1,3})){1,3}
      | [a-z]{2,12}(?:-gov)?-(?:north|south|east|west|central){1,2}-?\d(?:-?[a-z])?
      | [a-z]\d[a-z-]{0,5}\.\d{0,2}[a-z]{1,7}
      | v?\d{1,4}(?:[.:/-]\d{1,5}){0,6} | [0-9a-f:]{2,39}::?[0-9a-f]{0,4}/\d{1,3} | \d{12}
      | \d{4}-\d\d-\d\dT[\d:.]+Z | \W{0,4}""",
    re.VERBOSE,
)
_PHRASE = lazy_pattern(r"[A-Za-z]{3,}\d*([-_. ])(?:[A-Za-z]{3,}\d*\1){1,20}(?:[A-Za-z]{3,}\d*|\d+)")
_PATH_OR_PATTERN = lazy_pattern(
    r"[\w.*-]*(?:/[\w.*-]*)++|[\w*-]++(?:\.[\w*-]++)*\.[a-z]{2,7}|[\w:.-]*+\*[\w.*-]*"
)


@cache
def _trigrams() -> frozenset[str]:
    return frozenset(document("spelling")["trigrams"].split())


@cache
def _identifier() -> re.Pattern[str]:
    forms = "|".join(document("secrets")["identifiers"].values())
    return re.compile(rf"(?=[^\s\0])(?:{forms})")  # the look ahead saves trying each form on blanked text


@cache
def _guid() -> re.Pattern[str]:
    return re.compile(document("secrets")["identifiers"]["guid"])


def random_spans(text: str, name: str = "") -> Iterator[Span]:
    """`name` is that of the field whose whole value `text` is."""
    if len(text) > _LONGEST_IDENTIFIER:
        yield from (each.span() for each in _ENCODED_FILE.finditer(text))
        text = _ENCODED_FILE.sub(_blank, text)
    yield from _guids_in_urls(text) if "://" in text else ()
    if is_an_id(text):
        yield from [(0, len(text))] if may_name_a_key(name) and is_guid(text) else ()
        return
    yield from _guids_assigned_to_keys(text) if text.count("-") >= 4 else ()
    if not (any(_runs(text)) or any(_passwords(text))):
        return
    blanked = without_identifiers(text)
    for start, end in _runs(blanked):
        is_whole = end - start > len(text) - _SHORTEST_MIXED
        if not names_an_identifier(name_before(text, start) or (name if is_whole else "")):
            yield start, end
    yield from _passwords(blanked)


def is_an_id(text: str) -> bool:
    """Most forcing values are, and judging their runs takes ten times as long."""
    found = _identifier().match(text) if len(text) <= _LONGEST_IDENTIFIER else None
    return found is not None and found.end() == len(text)


def without_identifiers(text: str, keep: Callable[[str], bool] = lambda _: False) -> str:
    """Of the same length, with spaces in their place."""
    return _identifier().sub(lambda found: found[0] if keep(found[0]) else _blank(found), text)


def name_before(text: str, start: int) -> str:
    """The name to which the value at `start` is assigned, if any."""
    assignment = _NAME_BEFORE.search(text, max(start - 60, 0), start)
    return assignment[1] if assignment else ""


def _guids_in_urls(text: str) -> Iterator[Span]:
    """Whoever has such an address can often use it, so here a GUID needs a sign that it only identifies."""
    for url in _WEB_ADDRESS.finditer(text):
        for found in _identifier().finditer(text, *url.span()) if url[0].count("-") >= 4 else ():
            before = _WORD_BEFORE.search(text, max(found.start() - 60, 0), found.start())
            if is_guid(found[0]) and not (before and names_an_identifier(before[0])):
                yield found.span()


def _guids_assigned_to_keys(text: str) -> Iterator[Span]:
    return (each.span() for each in _guid().finditer(text) if may_name_a_key(name_before(text, each.start())))


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _runs(text: str) -> Iterator[Span]:
    return (span for run in _RUN.finditer(text) for span in _in_run(run))


def _passwords(text: str) -> Iterator[Span]:
    """Words with symbols in them, as people choose them and as generators make them."""
    if _SYMBOL.search(text):
        text = _URL.sub(_blank, text)
        yield from (word.span() for word in _CHOSEN.finditer(text) if _is_chosen(word[0]))
        yield from (word.span() for word in _GENERATED.finditer(text) if _is_generated(word[0]))


def _in_run(run: re.Match[str]) -> Iterator[Span]:
    """Base64 and its like are cut up by the marks that also join words, so random parts count together."""
    parts = PART.finditer(run.string, *run.span())
    for is_word, neighbours in groupby(parts, key=lambda part: _is_a_clear_word(part[0][:_SAMPLE])):
        group = [] if is_word else list(neighbours)
        if _is_enough([part[0] for part in group if not _is_word(part[0][:_SAMPLE])]):
            yield group[0].start(), group[-1].end()
    for groups in _GROUPS.finditer(run.string, *run.span()) if "-" in run[0] else ():
        if _is_licence_key(groups[0][:_SAMPLE]):
            yield groups.span()


def _is_enough(parts: list[str]) -> bool:
    if sum(map(len, parts)) < _SHORTEST_MIXED:
        return False
    long = "".join(part for part in parts if len(part) > 4)
    sample = long[:_SAMPLE]
    beside_ids = sum(len(part) for part in parts if not (part.isdigit() and len(part) >= _SHORTEST))
    # Accounts, dates and counters. A short name beside a numeric ID does not make the two a secret.
    if sample.isdigit() or beside_ids < _SHORTEST_MIXED:
        return max(map(len, parts)) >= 22 and not sample.startswith("20")
    has_both_cases = not (sample.islower() or sample.isupper())
    if has_both_cases and len("".join(parts)) >= 14 and len(long) >= 8:
        return len(PIECE.findall("".join(parts)[:_SAMPLE])) >= 7 or len(long) >= _SHORTEST
    is_mixed = has_both_cases and len(PIECE.findall(sample)) >= 5
    return len(long) >= (_SHORTEST_MIXED if is_mixed else _SHORTEST)


def _is_licence_key(text: str) -> bool:
    groups = text.split("-")
    return len(set(map(len, groups))) == 1 and not text.replace("-", "").isdigit() and _share(text) < 0.12


@lru_cache(maxsize=8192)
def _is_word(part: str) -> bool:
    """Words run together count, and so does a word with a number."""
    if len(part) < 4 or part.isdigit() or _HEX.fullmatch(part):
        return False
    pieces = PIECE.findall(part)
    if len(pieces) >= 6 and sum(map(str.isdigit, pieces)) >= 3:
        return False
    if len(part) < 10 and len(pieces) > 2 and not part.islower():
        return _share(part) >= 0.4  # a short stretch of base64 holds a syllable too often
    return _share(part) >= (0.42 if len(pieces) <= 2 and len(part) >= _SHORTEST else 0.3)


def _share(text: str) -> float:
    """How many of its letters start a run of three that is common in words."""
    words = [piece.lower() for piece in PIECE.findall(text) if not piece.isdigit()]
    common = sum(word[at : at + 3] in _trigrams() for word in words for at in range(len(word) - 2))
    return common / max(sum(map(len, words)), 1)


def _is_a_clear_word(part: str) -> bool:
    """One that ends a random run, as a syllable that turns up in base64 must not."""
    return bool(_SPELLED.fullmatch(part)) and _is_word(part)


def _is_chosen(word: str) -> bool:
    """What a password policy asks for: letters, a digit and a symbol."""
    has_all = re.search(r"\d", word) and len(re.findall("[A-Za-z]", word)) >= 3
    return bool(has_all) and not _NO_PASSWORD.search(word)


def _is_generated(word: str) -> bool:
    if len(rest := word.lstrip(_PREFIX)) >= 2 * _SHORTEST:  # `django-insecure-` would pass it off as words
        word = rest
    pieces = PIECE.findall(word)
    is_scattered = len(pieces) >= max(5, len(word) / 4)
    if is_scattered and (word.islower() or word.isupper()):  # as Django's keys are, but most code too
        is_scattered = len(word) >= _SHORTEST and len(_BARE_SYMBOL.findall(word)) >= 2 and "0-9" not in word
    has_letters = sum(map(str.isalpha, word)) >= len(word) / 3
    is_code = re.search(r"\$\{[a-z]|a-z|A-Z|YY|%[0-9A-F]{2}.*%[0-9A-F]{2}", word)
    return is_scattered and has_letters and bool(_SYMBOL.search(word)) and not is_code and _share(word) < 0.16


@lru_cache(maxsize=1024)
def names_an_identifier(name: str) -> bool:
    words = name_words(name[-200:])
    is_secret = name_kind(name) is NameKind.SECRET or not listed("secret_identifiers").isdisjoint(words)
    return bool(words) and words[-1] in listed("identifying") and not is_secret


@lru_cache(maxsize=1024)
def _is_a_setting(text: str) -> bool:
    words = (part for part in PART.findall(text) if len(part) > 8 and part.isalpha())
    return bool(_SETTING.fullmatch(text)) and all(map(_is_word, words)) and not any(random_spans(text))


def is_plain(text: str) -> bool:
    """A word, a size, a region, an address range or a cloud's ID: what no one takes for a password."""
    if len(text) <= 40 and _is_a_setting(text):
        return True
    return bool(_identifier().fullmatch(text)) and not is_guid(text)


def is_guid(text: str) -> bool:
    return bool(_guid().fullmatch(text))


def may_be_a_password(text: str) -> bool:
    """For a place that holds a secret as often as a name, such as a field that is only called `key`."""
    return 6 <= len(text) <= _SAMPLE and "\n" not in text and _is_password_like(text) and not is_plain(text)


def _is_password_like(text: str) -> bool:
    if _PHRASE.fullmatch(text):
        return len(PART.findall(text)) > 3 or any(map(str.isdigit, text))
    has_digits_in_words = re.search(r"[A-Za-z]{3}\d|\d[A-Za-z]{3}|\d{4}|[!@#%^&?+]|[a-z]{20}", text)
    is_text = "${" in text or ": " in text or "://" in text
    return bool(has_digits_in_words or is_guid(text)) and not (is_text or _PATH_OR_PATTERN.fullmatch(text))
