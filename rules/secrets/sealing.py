"""Turns the secrets in a value into tokens, and masks them in text."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any

from rules.model.errors import LimitError
from rules.model.hidden_keys import KEY, PRIVATE_DIGITS
from rules.model.options import Options
from rules.model.patterns import lazy_pattern
from rules.model.tokens import CLOSE, ENCODED, HIDDEN, OPEN, TOKEN, display, has_secret
from rules.model.values import scalars
from rules.secrets import names
from rules.secrets.assignments import assigned, is_flag_value
from rules.secrets.chosen import chosen_spans
from rules.secrets.commands import command_spans
from rules.secrets.known import DEEPEST_JSON, KnownSecrets, Span, decoded, nests_past, parsed, scalar_texts
from rules.secrets.layout import LINE, in_layout, replace_spans, with_scalars
from rules.secrets.levels import ALL, BLOCK, NAMED, PASSWORD, SHOWN, item_level, level_in
from rules.secrets.names import NameKind, name_kind
from rules.secrets.own_names import OwnNames
from rules.secrets.randomness import is_plain, random_spans
from rules.secrets.shapes import ends_of_keys, harmless_literals, shaped
from rules.secrets.vouching import Vouching

_PROCESS_KEY = os.urandom(32)
_BASE64_RUN = lazy_pattern(r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{16,}+={0,2}")
_SEALED = lazy_pattern(rf'(?:{TOKEN.pattern}|[\s{{}}\[\]:,"{ENCODED}]|true|false|null)*+')
_CODE = lazy_pattern(r"\n|\w \w+ .{0,80}[;(){}<]")  # as opposed to a password or a passphrase
_NO_BLANK = lazy_pattern(r"[^\0]+")
_CONTEXT = 1_000  # characters
_SEPARATOR = lazy_pattern(r"[=:<\s]")
# Most of what is asked about, such as `aws_subnet.private[12]`. It is passed over for speed.
_LOWER_CASE_WORDS = lazy_pattern(r"(?:(?:[a-z]{1,12}+\d{0,3}+|\d{1,5}+)(?:[_./\[\]]++|\Z))++")


class Secrets:
    """`marked` lists the values that a plan marks. It is called once, when they are first needed."""

    def __init__(self, options: Options, marked: Callable[[], Iterable[Any]] = tuple) -> None:
        self._key = hashlib.blake2b(options.digest_key or _PROCESS_KEY).digest()
        self._patterns = [re.compile(pattern) for pattern in options.secret_patterns]
        self._nesting = options.limits.nesting
        self._options, self._marked = options, marked
        # Tokens must not depend on the order of calls, so what is learned on the way only masks text.
        self._learned = KnownSecrets()
        self._sealed: dict[str, str] = {}
        self._suspects: dict[tuple[str, str], list[Span]] = {}
        self._chosen: dict[tuple[str, str], list[Span]] = {}
        self.own_names = OwnNames()
        self.vouching = Vouching(self.own_names)
        self.identifiers: set[str] = set()  # shown to be no secret, whatever they are called elsewhere
        self.passwords: set[str] = set()  # shown to be secret, however plain they look; also their tokens
        # Of a type and an attribute: whether its provider may call it sensitive, unknown to this plan.
        self.is_unvetted: Callable[[str, str], bool] = lambda *_: False
        self.sensitive_names: set[str] = set()  # of variables, so that a tfvars file is masked

    @cached_property
    def _known(self) -> KnownSecrets:
        known = KnownSecrets()
        for secret in scalar_texts(list(self._marked())):
            if OPEN not in secret:
                known.add(secret)
        return known

    def prepare(self) -> bool:
        """Lists the marked values now, for a reader that is about to overwrite them."""
        return bool(self._known)

    def digest(self, text: str) -> str:
        content = text.encode(errors="surrogatepass")
        return hashlib.blake2b(content, key=self._key, digest_size=12).hexdigest()

    def token(self, secret: str) -> str:
        return OPEN + self.digest(secret) + CLOSE

    def learn(self, literal: str) -> None:
        """Mask this text from now on."""
        if OPEN not in literal:
            self._learned.add(literal)

    def learn_passwords(self, value: Any) -> None:
        """Its strings, but for a short word, whose copies cannot be told from ordinary text."""
        for path, text in scalars(value):
            is_described = any(isinstance(step, str) and names.describes(step) for step in path)
            is_clear = isinstance(text, str) and len(text) >= 8 and OPEN not in text
            if is_clear and not (is_described or names.is_identifier(text)):
                self.passwords.update((text, in_layout(text, self.token)))
                self.learn(text)

    def learn_other_cases(self) -> None:
        """`upper()` and `lower()` leave a secret as good as it was."""
        for secret in [*self._known, *self._learned]:
            if 8 <= len(secret) <= 200 and not is_plain(secret):
                self.learn(secret.upper())
                self.learn(secret.lower())

    def learned_spans(self, text: str) -> Iterable[Span]:
        return self._learned.spans(text) if self._learned else ()

    def hidden_texts(self) -> list[str]:
        return [*self._known, *self._learned]

    def secret_name(self, name: str) -> bool:
        return self._name_kind(name) in (NameKind.SECRET, NameKind.SCRIPT)

    def _name_kind(self, name: str) -> NameKind:
        return NameKind.SECRET if name in self.sensitive_names else name_kind(name)

    def seal(self, value: Any, type: str = "", path: Sequence[str | int] = (), marks: Any = None) -> Any:
        """The value at `path` in a resource of `type`. `marks` mirrors it, with True for what is marked."""
        level = SHOWN
        for depth, step in enumerate(path):
            if isinstance(step, str):
                level = level_in(level, step, "" if depth else type)
            else:
                level = item_level(level, is_object=depth + 1 < len(path) or isinstance(value, dict))
        return self._seal(value, level, marks, "" if path else type, len(path))

    def seal_unlearned(self, value: Any, type: str, path: Sequence[str | int] = ()) -> Any:
        """`seal` for a value that was only worked out or made up, whose parts must not be learned."""
        return self._scratch.seal(value, type, path)

    @cached_property
    def _scratch(self) -> "Secrets":
        return Secrets(self._options)

    def attribute(self, value: Any, type: str, name: str, marks: Any) -> Any:
        """`seal` for a top-level attribute, which is asked for most."""
        level = level_in(SHOWN, name, type)
        if not (level or marks) and isinstance(value, str):
            return self._sealed.get(value) or self.scrub(value)
        return self._seal(value, level, marks, "", 1)

    def _seal(self, value: Any, level: int, marks: Any, type: str, depth: int) -> Any:
        if marks is True:
            level = ALL
        if isinstance(value, str):
            hidden = level == ALL or (level >= NAMED and not names.is_identifier(value))
            return self.conceal(value) if hidden or (level == BLOCK and "=" in value) else self.scrub(value)
        if isinstance(value, int | float):
            hidden = level == ALL or (level == PASSWORD and value > 1)
            return self.token(json.dumps(value)) if hidden else value
        if not value or not isinstance(value, dict | list):
            return value
        if depth >= self._nesting:
            raise LimitError(f"A value is nested past the limit `nesting` of {self._nesting} levels.")
        if isinstance(value, list):
            by_index = dict(enumerate(marks)) if isinstance(marks, list) else {}
            for at, flag in enumerate(value[:-1], 1):
                if isinstance(flag, str) and flag[:2] == "--" and is_flag_value(flag, value[at]):
                    by_index[at] = True
            return [
                self._seal(item, item_level(level, isinstance(item, dict)), by_index.get(at), "", depth + 1)
                for at, item in enumerate(value)
            ]
        marked = marks if isinstance(marks, dict) else {}
        sealed = {}
        for name, item in value.items():
            inner = level_in(level, name, type)
            if name in names.NAMED_BY and names.names_a_secret(value, name):
                inner = ALL if name == "data" else max(level, NAMED)
            sealed[self.scrub(name)] = self._seal(item, inner, marked.get(name), "", depth + 1)
        return sealed

    def before_secret_key(self, path: tuple[str | int, ...]) -> tuple[str | int, ...]:
        """A path must not spell out a key that is hidden in its map."""
        for at, step in enumerate(path[1:], 1):
            if isinstance(step, str) and self.scrub(step) != step:
                return path[:at]
        return path

    def conceal(self, secret: str) -> str:
        """Hide all of it, but keep its layout, so that a difference in layout alone can be told."""
        if OPEN in secret and _SEALED.fullmatch(secret):
            return secret
        self.learn(secret)
        return in_layout(secret, self.token)

    def scrub(self, text: str) -> str:
        """Seal the secret parts of text that is otherwise shown."""
        if (sealed := self._sealed.get(text)) is None:
            sealed = self._sealed[text] = self._scrub(text)
        return sealed

    def _scrub(self, text: str) -> str:
        may_be_json = text[:1] in "{["
        if may_be_json and nests_past(text, min(self._nesting, DEEPEST_JSON)):
            return self.conceal(text)  # it is too deep to be searched for secrets
        document = parsed(text) if may_be_json else None
        if document and (0, len(text.rstrip())) not in self._known.spans(text):  # not a secret as a whole
            return self._scrub_json(text, document)
        return replace_spans(text, self._spans(text, name_kind), self.conceal)

    def _scrub_json(self, text: str, document: Any) -> str:
        sealed = with_scalars(text, document, self._seal(document, SHOWN, None, "", 0))
        matches = self._matches(_without_tokens(sealed) if OPEN in text else sealed)
        return replace_spans(sealed, [*self._known.spans(sealed), *matches], self.conceal)

    def hide(self, text: str, mask: Callable[[str], str] = lambda _: HIDDEN, name: str = "") -> str:
        """Text fit to be shown, with the same number of lines. `mask` is given each line of a secret."""
        return _masked(text, self._hidden_spans(text, name), mask)

    def hide_values(self, text: str, mask: Callable[[str], str] = lambda _: HIDDEN, name: str = "") -> str:
        """`hide` for a value or a file, which may also hold a chosen password. Names and messages do not."""
        spans = self._hidden_spans(text, name)
        return _masked(text, spans + _beside(spans, text, partial(self.chosen_spans, name=name)), mask)

    def _hidden_spans(self, text: str, name: str) -> list[Span]:
        is_a_name = not _SEPARATOR.search(text) and self.scrub(text) == text  # a name, mostly asked for again
        spans = [] if is_a_name else self._spans(text, self._name_kind)
        spans += self.learned_spans(text)
        spans = self._worth_hiding(text, spans) if spans else spans
        spans += _beside(spans, text, partial(self.suspect_spans, name=name))
        if OPEN in text:
            spans += (token.span() for token in TOKEN.finditer(text))
        return spans

    def chosen_spans(self, text: str, name: str = "") -> list[Span]:
        if text in self.identifiers:
            return []
        if (spans := self._chosen.get((text, name))) is None:
            spans = self._chosen[text, name] = list(chosen_spans(_without_tokens(text), name, self.own_names))
        return spans

    def unvouched_spans(self, text: str, name: str = "") -> list[Span]:
        """For free-form text that is about to be shown."""
        spans = self.vouching.spans(_without_tokens(text), name)
        return [span for span in spans if text[slice(*span)] not in self.identifiers]

    def learn_unvouched(self, word: str) -> None:
        """Its copies are hidden even inside longer text, however short and plain it is."""
        self.passwords.add(word)
        self._learned.add(word, is_distinct=True)

    def _worth_hiding(self, text: str, spans: list[Span]) -> list[Span]:
        """A script's file name is not the script, and the lines after a private key are not the key."""
        paths = {span for span in harmless_literals(text) if not has_secret(self.scrub(text[slice(*span)]))}
        ends = ends_of_keys(text)
        return [span for span in spans if span not in paths and span[0] not in ends]

    def suspect_spans(self, text: str, name: str = "") -> list[Span]:
        """What screening hides in text, beyond what is sealed. `name` is the field that holds it."""
        if len(text) < 8 or _LOWER_CASE_WORDS.fullmatch(text):
            return []
        if (spans := self._suspects.get((text, name))) is None:
            blanked = _without_tokens(text)
            spans = [
                each for each in random_spans(blanked, name) if not self._is_harmless(text[slice(*each)])
            ]
            spans += command_spans(blanked) if _SEPARATOR.search(text) else ()
            self._suspects[text, name] = spans
        return [span for span in spans if text[slice(*span)] not in self.identifiers]

    def _is_harmless(self, run: str) -> bool:
        """Base64 of a document is judged by what it says."""
        plain = decoded(run)
        is_document = plain and (_CODE.search(plain.strip()[:4096]) or parsed(plain))
        return bool(plain and is_document) and self.hide(str(plain)) == plain

    def hide_key(self, key: str, sealed: str | None = None) -> str:
        """An instance's key, still apart from the others."""
        hidden = display(sealed or self.scrub(key))
        return key if hidden == key else f"{hidden} {self.digest(key)[:PRIVATE_DIGITS]}"

    def hide_keys(self, address: str, hide: Callable[[str], str] | None = None) -> str:
        return KEY.sub(lambda key: (hide or self.hide_key)(key[0]), address) if '"' in address else address

    def _spans(self, text: str, namer: Callable[[str], NameKind]) -> list[Span]:
        spans = list(self._known.spans(text)) if self._known else []
        if self._patterns:
            spans += self._matches(_without_tokens(text))
        separated = _SEPARATOR.search(text)
        if separated:
            spans += assigned(text, namer)
        if separated or len(text) >= 20:
            spans += shaped(text)
        for run in _BASE64_RUN.finditer(text) if len(text) >= 16 else ():
            if (plain := decoded(run[0])) and self._scrub(plain) != plain:
                spans.append(run.span())
        return spans

    def _matches(self, text: str) -> Iterator[Span]:
        """Apart from the blanks that stand for a packed plan's tokens, which must stay whole."""
        for match in (match for pattern in self._patterns for match in pattern.finditer(text)):
            yield from (part.span() for part in _NO_BLANK.finditer(text, *match.span()))


def _without_tokens(text: str) -> str:
    return TOKEN.sub(lambda token: "\0" * len(token[0]), text) if OPEN in text else text


def _beside(hidden: list[Span], text: str, search: Callable[[str], list[Span]]) -> list[Span]:
    """Long text that is hidden anyway is not searched again. Its ends are, as context."""
    insides = sorted(
        (start + _CONTEXT, end - _CONTEXT) for start, end in hidden if end - start > 2 * _CONTEXT
    )
    found, at = [], 0
    for start, end in (*insides, (len(text), len(text))):
        found += [(at + first, at + last) for first, last in search(text[at:start])]
        at = max(at, end)
    return found


def _masked(text: str, spans: list[Span], mask: Callable[[str], str]) -> str:
    return replace_spans(text, spans, partial(LINE.sub, lambda line: mask(line[0]))) if spans else text
