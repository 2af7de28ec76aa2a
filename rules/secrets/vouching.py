"""The default for text that may hold anything: a word is hidden unless something vouches for it.

What vouches is its form, the name that it is assigned to, the names of the objects at hand, or the
vocabulary. No rule here says what a secret looks like, so a new kind of secret needs no new rule.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise

from rules.knowledge import document
from rules.model.patterns import lazy_pattern
from rules.model.values import ValuePath
from rules.model.words import name_words
from rules.secrets.known import Span
from rules.secrets.names import is_doubtful, listed
from rules.secrets.own_names import OwnNames
from rules.secrets.randomness import PIECE, is_guid, names_an_identifier, random_spans, without_identifiers

SHORTEST = 6  # characters of a word that is judged
_LONGEST = 200
# What each part of a word weighs, unless it is one of our own names. A heavier word may be a passphrase.
_TINY, _TERM, _ODD, _ANY_WORD, _MOST_WEIGHT = 1, 2, 3, 5, 6
_TOO_HEAVY = _MOST_WEIGHT + 1
_NEAR = 120  # characters before a word in which its label is looked for

# What is no value, and then a word. Marks split words only where they have a meaning of their own.
_WORD = lazy_pattern(
    r"""(?x)://www\.googleapis\.com/auth/[a-z._-]++ | \?ref=[\w./-]++  # a scope, a revision
      | (?:://|(?<![\w./-]))git(?:hub|lab)\.com/[\w.-]++/[\w.-]++  # a repository
      | (?<=\}):(?:group|policy|role|user)/[\w./-]++  # the end of an ARN that is put together
      | ://(?![a-z]*+\d++[a-z]++\d|\d++[a-z]++\d)[^\s"'/@?]*+(?!@)  # a host, unless it starts with a code
      | (?:(?<![^\s"'=>,(\[])(?:\.\.?|~|(?=/(?:app|bin|dev|etc|home|mnt|opt|root|run|srv|tmp|usr|var)/))
          | \$\{path\.\w++\}) (?:/[a-z_.-]++\d?+(?![^\s"'/:;,)\\]))++  # a file's path
      | [$%]\{[^}"\n]{0,200}+\} | \{\{[^}"\n]{0,200}+\}\} | %[A-Za-z_]++% | </?[A-Za-z:._-]++(?=[\s/>])
      | (?:\$(?:[A-Z_]++|[a-z_]++) | --[a-z][a-z\d-]*+ | -(?!p)(?:[a-z-]++[A-Za-z]*+|[A-Za-z]++))
        (?![^\s"'=:/,;.)\]\\])  # a variable, a switch
      | [a-z\d-]++:(?:Assume|Attach|Batch|Copy|Create|Delete|Describe|Detach|Generate|Get|Invoke|List
          | Modify|Put|Receive|Send|Start|Stop|Tag|Untag|Update)[A-Z*][A-Za-z*]*+
        (?=\\?"|\Z)  # an action of IAM
      | (?<![\w-])aws:[A-Z][A-Za-z]++(?=\\?"|\Z)  # a condition's key in IAM
      | \$(?:\.[a-z_]++)++(?![^\s"'=!)])  # a JSON path
      | [a-z\d./-]{1,100}+(?<=-)\*[a-z\d._*-]*+(?![^\s"'])  # a pattern for names, as of an image
      | (?:var|local|each|module|data|self|count|[a-z]++_\w++)\.[a-z][\w.-]*+(?=[\[,)} ])  # a reference
      | \\[nrt] | \(hidden\) | (?<=[\w\]])\["[\w.-]++"\] | [a-z][\w.]*+(?=\()  # an index, a function
      | (?<![\w:])[\w.-]++/[\w.-]++(?=["']?(?::\s|:\Z|[ ]++=))  # a key with a prefix
      | (?<!:)(?![A-Z][a-z]++\d)[A-Za-z_-][\w.-]*+  # a key or a block
        (?=[ \t]++(?:[={]|:[ =]) | =(?:[^\s="']|["'][^\s,)\]]) | :(?:\s|\Z) | \\?["'][ \t]*+[:=])
      | (?P<word>(?:[^\s\0\1"'`=:/,\\<>()\[\]{}|&;?@$]++ | \$(?![{(])
          | (?<=\w)[&;?](?![\w.\[\]-]{1,60}+= | [\s&"'] | \Z)
          | @(?![\w-]{1,63}+(?:\.[a-z]{2}|\.\d++\.|[\w.-]{0,200}+:\d|[/(]) | / | v\d)
        )++(?:=++(?![^\s"']))?)"""
)
# Marks may cut a password into pieces that are each too short to be judged.
_CUT_UP = lazy_pattern(r"""(?<![^\s"'\0\1])(?=\S{0,40}?[()\[\]{}<>=:,/])[^\s"'\0\1]{8,40}+(?![^\s"'\0\1])""")
_SHORT_PIECE = lazy_pattern(r"(?<![^()\[\]{}<>=:,/])[^()\[\]{}<>=:,/]{2,5}+(?![^()\[\]{}<>=:,/])")
_SCRAMBLED = lazy_pattern(r"[a-z][A-Z]|[A-Z]{2}[a-z](?!\d)|[A-Za-z]\d++[A-Z]|[A-Z]\d++[a-z]|\w[!#$%&*@^]\w")
_PHRASE = lazy_pattern(
    r"""(?mx)(?:(?<=["'=]) | (?<=[:=][ ]) | ^[ \t]*+(?:-[ ])?)
        (?P<word>[^\W_]++(?:,?[ ][^\W_]++){1,20}+[.!?]?+) (?=["'\\] | [ \t\r]*+$)"""
)
_LABEL = lazy_pattern(
    r"""(?x)(?<![\w./?&-])(?:(?P<switch>--[\w-]++)(?:[ ]|",[ ]?) | (?P<name>[\w./-]++)\\?["']?
          (?:[ \t]*+=>?+ | :[ \t] | (?<=["'])[ ]?:) [ \t]*+ (?:\[(?:"[^"\n]*+",[ ]?)*+)?)
        \\?["']?(?P<start>(?:[\w./:-]|\$\{[^}]*+\})*+)\Z"""
)
_ASSIGNED = lazy_pattern(
    r"""(?<![\w.-])([\w-]++)"?[ \t]*+=[ \t]*+(?:toset\()?("[\w.-]++"|\d++|\[(?:\s*+"[\w.-]++",?)++)"""
)
_SHORT_STRING = lazy_pattern(r'["}]-?(\w{3,5})-?(?="|\$\{)')
_ENDING = lazy_pattern(r"(?:ies|s|ed|ing|ly|er)$")
_JOINT = lazy_pattern(r"(?:[._*-]|%\d{0,2}[sdvq](?![a-z]))+")
_SHORT_CODE = lazy_pattern(r"(?i)[a-z]{1,3}\d{1,2}[a-z]?|\d{1,2}[a-z]{0,2}")
_MORE_THAN_A_WORD = lazy_pattern(r'[\s"<]|://')


class Vouching:
    def __init__(self, own_names: OwnNames) -> None:
        self._own = own_names

    def spans(self, text: str, name: str = "", within: Span = (0, 1 << 62)) -> list[Span]:
        """What nothing vouches for. `name` is that of the field that holds the text."""
        doubted = [
            match.span()
            for match in _WORD.finditer(text, *within)
            if match["word"] and not self._is_vouched(match["word"])
            if not _is_named(match["word"], _label(text, match.start(), name))
        ]
        doubted += (
            match.span("word")
            for match in (_PHRASE.finditer(text, *within) if " " in text else ())
            if not self._is_a_fair_phrase(match["word"], _label(text, match.start("word"), name))
        )
        doubted += (match.span() for match in _CUT_UP.finditer(text, *within) if _is_scrambled(match[0]))
        blanked = without_identifiers(text, keep=is_guid) if doubted else ""
        return [span for span in doubted if blanked[slice(*span)].strip()]

    def _is_vouched(self, word: str) -> bool:
        word = word.strip("._*#-").removeprefix("@")
        if len(word) < SHORTEST:
            return True
        if len(word) > _LONGEST:
            return False
        if _needs_no_names(word) or word in self._own:
            return True
        own_words = self._own.words_in(word)
        parts = (
            part if part.lower() in own_words else self._own.uncounted(part) for part in _JOINT.split(word)
        )
        return _weight("-".join(parts), own_words) <= _MOST_WEIGHT

    def _is_a_fair_phrase(self, phrase: str, label: str) -> bool:
        """Words with only spaces between them are a command, a title or a sentence, or else a passphrase."""
        words = phrase.rstrip(".!?").replace(",", "").split()
        if words[0] in listed("programs") or _is_a_title(label):
            return True
        foreign = [each.lower() for each in words if each.isalpha() and not self._own.words_in(each)]
        is_short = sum(len(each) > 2 for each in foreign) < 3
        are_listed = all(len(each) < 4 or is_listed(each) for each in foreign)
        return is_short and are_listed and all(map(self._is_vouched, words))


def is_free_form(path: ValuePath, text: str, has_blocks: bool = False) -> bool:
    """False for one word, or one line that is a name or a description, in a field that a schema defines.

    With `has_blocks`, as in Terraform, a block is a list, so a name that follows a name is the key of a map.
    """
    is_in_a_map = has_blocks and any(isinstance(a, str) and isinstance(b, str) for a, b in pairwise(path))
    steps = [step for step in path if isinstance(step, str)] or [""]
    takes_anything = is_in_a_map or is_doubtful(steps[-1]) or not listed("free_form").isdisjoint(steps)
    if takes_anything and not _is_defined_by_a_tool(steps[-1]):
        return True
    is_a_title = holds_a_name(steps[-1]) or _is_a_title(steps[-1])
    return bool(_MORE_THAN_A_WORD.search(text)) and (not is_a_title or bool(re.search(r'[\n"]|://', text)))


def names_assigned_in(source: str) -> Iterator[str]:
    """Also its strings that are too short to be judged, of which code makes longer ones."""
    yield from _SHORT_STRING.findall(source)
    for label, values in _ASSIGNED.findall(source):
        yield from (each for each in re.findall(r"[\w.-]+", values) if _is_named(each, label))


def names_under(label: str, text: str) -> Iterator[str]:
    return names_assigned_in(f'{label} = "{text}"')


@lru_cache(maxsize=1024)
def holds_a_name(label: str) -> bool:
    return names_an_identifier(label) or _last_word(label) in listed("naming")


@lru_cache(maxsize=1024)
def _last_word(label: str) -> str:
    return "".join(name_words(label[-200:])[-1:])


def _is_scrambled(run: str) -> bool:
    pieces = _SHORT_PIECE.findall(run) if "://" not in run else ()
    return any(_SCRAMBLED.search(piece) and not _known_form().fullmatch(piece) for piece in pieces)


def _is_a_title(label: str) -> bool:
    return _last_word(label) in listed("sentences")


def _is_defined_by_a_tool(label: str) -> bool:
    """A label or an annotation such as `helm.sh/hook`, whose values the tool defines."""
    return "." in label.rpartition("/")[0] and not is_doubtful(label)


def _label(text: str, start: int, name: str) -> str:
    """The name to which the word is assigned, also where it goes on with a path or an image's tag."""
    lead = max(start - _NEAR, 0)
    found = _LABEL.search(text[lead:start] if lead else f"{name or '_'} = {text[:start]}")
    label = found["switch"] or found["name"] if found else ""
    return "" if found and ":" in found["start"] and _last_word(label) != "image" else label


def _is_named(word: str, label: str) -> bool:
    may_name = word.islower() and (holds_a_name(label.removesuffix("s")) or _is_defined_by_a_tool(label))
    if not ((holds_a_name(label) or may_name) and re.fullmatch(r"[\w.*-]+", word)):
        return False
    if _last_word(label) in listed("digests"):  # a word there is the key, as in BGP's `md5`
        return len(word) >= 22 or bool(re.fullmatch(r"[0-9a-f]+", word))
    is_mixed = word not in (word.lower(), word.upper()) and any(map(str.isdigit, word))
    is_mixed = is_mixed and not re.fullmatch(r"[A-Za-z]+V\d", word)
    # A label that someone chose does not outweigh the look of a token, and `id` alone says nothing.
    if (word not in (word.lower(), word.upper()) or label == "id") and any(random_spans(word)):
        return False
    return not is_mixed or names_an_identifier(label) or _last_word(label) in ("name", "sku")


@lru_cache(maxsize=8192)
def _needs_no_names(word: str) -> bool:
    return bool(_known_form().fullmatch(word)) or _weight(word, frozenset()) <= _MOST_WEIGHT


def _weight(word: str, own_words: frozenset[str]) -> int:
    weight = 0
    for part in filter(None, _JOINT.split(word)):
        if part.lower() in own_words:
            continue
        if part.isascii() and part.isalpha():
            pieces = [piece for piece in map(str.lower, PIECE.findall(part)) if piece not in own_words]
            if len(pieces) > 1 and len(part) >= SHORTEST and not any(map(is_listed, pieces)):
                return _TOO_HEAVY  # random letters of both cases fall into short pieces
            weight += sum(map(_weight_of_letters, pieces))
        elif part.isdigit() and len(part) < SHORTEST:
            weight += _TINY if len(part) < 3 and word.islower() else _ODD
        else:
            weight += _TERM if _SHORT_CODE.fullmatch(part) or _known_form().fullmatch(part) else _TOO_HEAVY
    return weight


def _weight_of_letters(piece: str) -> int:
    if len(piece) < 3 or piece in listed("stages"):
        return _TINY
    if not listed("terms").isdisjoint((piece, piece.removesuffix("s"))):
        return _TERM
    if len(piece) == 3:
        return _ODD
    return _ANY_WORD if len(piece) < SHORTEST or is_listed(piece) else _TOO_HEAVY


def is_listed(word: str) -> bool:
    stem = _ENDING.sub("", word)
    return not _vocabulary().isdisjoint((word, stem, stem + "e", stem + "y"))


@cache
def _vocabulary() -> frozenset[str]:
    return listed("programs").union(listed("terms"), document("vocabulary")["words"].split())


@cache
def _known_form() -> re.Pattern[str]:
    return re.compile("|".join(document("secrets")["known_forms"].values()))
