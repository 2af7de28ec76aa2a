"""Words that look like passwords that people chose, where no name or command gives them away.

This is asked of every value and of whole files, so it must seldom be wrong. `vouching` hides more, but only
in the free-form text that a report shows.
"""

from collections.abc import Iterator
from functools import lru_cache

from rules.model.patterns import lazy_pattern
from rules.secrets.known import Span
from rules.secrets.names import is_doubtful, listed
from rules.secrets.own_names import OwnNames
from rules.secrets.randomness import PART, PIECE, is_an_id, name_before, without_identifiers
from rules.secrets.vouching import holds_a_name, is_listed

_SHORTEST = 8  # as password policies ask
_SHORTEST_IN_LETTERS = 10  # below this, letters alone are more often one rare word than two words
_LONGEST = 64
_TECHNICAL = 7  # letters of a word that makes a compound a term, as in `storageclass`
_NEAR = 40  # characters

_WORD = lazy_pattern(
    r"""(?x)://[^\s"'@]{0,400}+(?!@)  # an address
      | (?:(?<![\w:])[.~]{0,2}|[\w-]{1,63}+\.[a-z]{2,3})/[\w./-]++  # a path
      | \}[\w./:-]++  # the rest of a name that is put together
      | (?:\$\{?|--|\\|%)[\w.-]++  # a variable, a switch or an escape
      | \b(?:variable|output|provider|dynamic|backend)[ ]"[\w-]++"
      | "[a-z\d-]++:[A-Z][A-Za-z*]++"  # an action of IAM
      | (?P<word>(?=[\w.@!*-]{8})[A-Za-z0-9]++(?:(?:[-_.]|@(?=\d++(?!\.\d)))[A-Za-z0-9]++){0,20}+[!*]*+)
        (?![(\[]|[ \t]++[={]|=|:\s|["'][ \t]*+[:=])  # but not a function, a block or a key
      | [\w.]++(?:-[\w.]++)*+"""
)
# Words and then a number, as a policy makes people write them. No vocabulary vouches for these.
_BY_POLICY = lazy_pattern(r"(?:[A-Z][a-z]{2,}+){1,4}[-_.@]?\d{1,6}|[a-z]{5,}+(?:\d{3,6}|@\d+)|.*\d.*!")
# Hosts, files and references, versions, constants, hex, times and their formats.
_NO_PASSWORD = lazy_pattern(
    r".*\.(?:[a-z][\w-]*|\d+\.\d+.*)|[A-Z]+(?:_[A-Z\d]+)*|[0-9a-f.*-]+|\d[\dTZ.-]+|.*YY.*"
)
_OPENS_A_VALUE = lazy_pattern(r'(?:[=,:?(\[]\s*"|: )\Z')
_LATIN_ENDING = lazy_pattern(r"(?:[st]ion|ment|[ai]ble|[ae]nce|ity|ally|[st]ive|ate[ds]|i[sz]ed?)s?$")


def chosen_spans(text: str, name: str, own_names: OwnNames) -> Iterator[Span]:
    """`name` is that of the field that holds the text."""
    if len(text) < _SHORTEST or is_an_id(text) or not any(map(_could_be_chosen, set(_WORD.findall(text)))):
        return  # nearly always, so the rest may take longer
    is_one_word = len(text.split(maxsplit=1)) == 1
    for match in _WORD.finditer(without_identifiers(text)):
        word, (start, end) = match["word"], match.span()
        if not (word and _could_be_chosen(word)) or _is_prose(text, start, end):
            continue
        is_a_login = text[start - 1 : start] == ":"  # in `app:otterpickle`, `app` is no label
        label = ("" if is_a_login else name_before(text, start)) or (name if is_one_word else "")
        if holds_a_name(label):
            continue
        is_a_setting = _stands_alone(text, start, end) and not _is_for_any_text(label)
        own_words = own_names.words_in(word)
        if all(_could_be_chosen(each, own_words, is_a_setting) for each in (word, own_names.uncounted(word))):
            yield start, end


def _stands_alone(text: str, start: int, end: int) -> bool:
    """Whether it is a whole value, and no part of a command or a line of text."""
    opens = start == 0 or _OPENS_A_VALUE.search(text, max(start - 8, 0), start)
    return bool(opens) and text[end : end + 1] in ("", '"', "\r", "\n")


def _is_prose(text: str, start: int, end: int) -> bool:
    """A sentence has room for any word, but not for one with digits."""
    before = text[max(start - _NEAR, 0) : start].rpartition("\n")[2]
    after = text[end : end + _NEAR].partition("\n")[0]
    has_digits = any(map(str.isdigit, text[start:end]))
    return not has_digits and not listed("prose").isdisjoint(f"{before} {after}".lower().split())


@lru_cache(maxsize=8192)
def _could_be_chosen(word: str, own_words: frozenset[str] = frozenset(), is_a_setting: bool = False) -> bool:
    if not _SHORTEST <= len(word) <= _LONGEST or _NO_PASSWORD.fullmatch(word):
        return False
    parts = PART.findall(word)
    foreign = [part for part in parts if part.lower() not in own_words]
    if foreign and _BY_POLICY.fullmatch(word):
        return True
    strange = [part for part in foreign if not _is_familiar(part, own_words)]
    length = sum(map(len, strange))
    if word.strip("*!").isalpha():
        return length >= _SHORTEST_IN_LETTERS
    if word.islower() and len(parts) > 1:  # as names are written, which often hold one or two odd words
        if is_a_setting:
            return len(strange) == len(parts) >= 3
        return len(strange) >= 2 and length > len(word) / 2
    return length > len(word) / 2


def _is_familiar(part: str, own_words: frozenset[str]) -> bool:
    """Most of it is words that we know. `p4ssw0rd` is cut up into pieces that are none."""
    if len(part) < 4 or part.isdigit():
        return True
    pieces = [piece.lower() for piece in PIECE.findall(part) if not piece.isdigit()]
    is_mixed = len(part) > 5 and not part.isalpha()
    known = [
        piece
        for piece in pieces
        if piece in own_words or _is_a_word(piece) or (len(piece) == 3 and not is_mixed)
    ]
    return 2 * len("".join(known)) > len("".join(pieces))


def _is_a_word(piece: str) -> bool:
    if is_listed(piece) or _LATIN_ENDING.search(piece):
        return True
    halves = ((piece[:at], piece[at:]) for at in range(4, len(piece) - 3))
    return any(max(map(len, pair)) >= _TECHNICAL and all(map(is_listed, pair)) for pair in halves)


def _is_for_any_text(label: str) -> bool:
    return label.lower() in listed("commands") or is_doubtful(label)
