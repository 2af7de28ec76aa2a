"""The last pass over a sealed value, before it is shown or packed.

Sealing replaces what is known to be secret, and acceptances are tied to its tokens, so its rules stay as
they are. Screening hides what only may be secret. It comes after the diagnosis and the digests, so a rule
can be added here without changing either.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from typing import Any

from rules.model.hidden_keys import public_mark
from rules.model.patterns import lazy_pattern
from rules.model.tokens import CLOSE, OPEN, TOKEN, check_digits, display, is_withheld
from rules.model.values import UNCHANGED, Value, ValuePath, as_text, is_scalar, scalars, value_at
from rules.model.words import name_words
from rules.secrets.known import decoded, occurring, parsed, scalar_texts
from rules.secrets.layout import in_layout, replace_spans, with_scalars
from rules.secrets.names import NameKind, is_doubtful, is_identifier, listed, name_kind, screens_as_secret
from rules.secrets.randomness import is_guid, is_plain, may_be_a_password
from rules.secrets.sealing import Secrets
from rules.secrets.vouching import SHORTEST, is_free_form

_CASE_BITS = 20
_UNGUESSABLE = 16  # random characters
_SHORTEST_COUNTERPART = 8
_MOST_MOVED = 50  # members of a list among which one is looked for that only changed its place
_TOKENS_AND_TEXT = lazy_pattern(f"({TOKEN.pattern})")
_CHECKSUM = lazy_pattern(r"[0-9a-f]{32}")

# How far a value's place speaks against it.
TRUSTED = 0  # hidden if it looks like a secret
DOUBTFUL = 1  # also if it could be a password
SUSPECT = 2  # unless it is plain
UNVETTED = 3  # whatever it looks like


class Screen:
    """`names` lists the attributes that name the plan's objects. It is called once, if they are needed."""

    def __init__(self, secrets: Secrets, names: Callable[[], Iterable[tuple[str, Value]]] = tuple) -> None:
        self.secrets, self._names = secrets, names
        self.feeders: set[str] = set()  # also the plain ones, which are not learned
        self._met: set[str] = set()  # hidden in one place, and not yet in the others
        self._unvouched: dict[str, str] = {}  # by their tokens. Learned last, so that they hide no feeders.

    @cached_property
    def object_names(self) -> set[str]:
        """With the hidden texts that are part of one: a script often holds the name of its cluster."""
        named = {(name, text) for name, text in self._names() if isinstance(text, str) and OPEN not in text}
        found = {
            text for name, text in named if not (is_doubtful(name) or self.secrets.suspect_spans(text, name))
        }
        return found | occurring(self.secrets.hidden_texts(), found)

    def study(self, before: Value, after: Value, field: str = "") -> None:
        """Of two screened versions of a value. What a secret replaces, or is replaced by, is a secret too."""
        for name, old, new in _side_by_side(before, after, field):
            for whole in filter(is_identifier, (old, new)):  # a key's ARN shows that its GUID is no secret
                self.secrets.identifiers.update(filter(is_guid, whole.split("/")))
            if OPEN not in old + new or is_withheld(old) or is_withheld(new):
                continue
            for screened, counterpart in _counterparts(old, new):
                self._met.add(counterpart)
                if is_doubtful(name) or screened in self.secrets.passwords:
                    self.secrets.learn_passwords(counterpart)
                elif screened in self._unvouched and len(counterpart) >= _SHORTEST_COUNTERPART:
                    self.unvouched(counterpart)

    def settle(self, unless_in: Iterable[str] = ()) -> None:
        """From now on, hide everywhere what was hidden anywhere."""
        met, self._met = self._met, set()
        self.learn(met - occurring(met, unless_in))
        while self._unvouched:
            if (word := self._unvouched.popitem()[1]) not in self.object_names:
                self.secrets.learn_unvouched(word)

    def value(self, value: Value, type: str = "", name: str = "", doubt: int = TRUSTED) -> Value:
        if isinstance(value, str):
            return self._string(value, type, name, doubt)
        if doubt == UNVETTED and is_scalar(value) and not isinstance(value, bool):
            return self.hidden(as_text(value))
        if isinstance(value, int) and value > 999:
            is_secret = str(value) in self.secrets.passwords or name_words(name)[-1:] == ["pin"]
            return self.hidden(str(value)) if is_secret else value
        if isinstance(value, list):
            flags = ["", *value]
            return [
                self.value(item, type, name, max(doubt, doubt_after(flag)))
                for flag, item in zip(flags, value, strict=False)
            ]
        if isinstance(value, dict):
            return {
                self.text(key): self.value(
                    item, type, key, max(doubt, doubt_in(value, key, type, name, doubt))
                )
                for key, item in value.items()
            }
        return value

    def attributes(self, values: dict[str, Value], type: str) -> Value:
        """A whole object."""
        screened = self.value(values, type)
        for name in values.keys() & screened.keys():
            if self.secrets.is_unvetted(type, name):
                screened[name] = self.value(values[name], type, name, UNVETTED)
        return screened

    def at(self, attribute: Value, type: str, path: ValuePath, value: Value) -> Value:
        """`value`, which is at `path`, judged with the fields around it in its top-level attribute."""
        if self.secrets.is_unvetted(type, str(path[0])):
            return self.value(value, type, str(path[0]), UNVETTED)
        if not isinstance(value, str | int | list | dict):
            return value
        holder, name, doubt = {path[0]: attribute}, "", TRUSTED
        for step in path:
            if isinstance(step, str):
                name, doubt = (
                    step,
                    doubt_in(holder if isinstance(holder, dict) else {}, step, type, name, doubt),
                )
            elif step:
                doubt = max(doubt, doubt_after(value_at(holder, (step - 1,))))
            holder = value_at(holder, (step,))
        return self.value(value, type, name, doubt)

    def vouched(self, before: Value, after: Value, path: ValuePath) -> tuple[Value, Value]:
        """Two screened versions of a value that is to be shown, with only what is vouched for in clear."""
        self.vouch_for_copies([step for step in path if isinstance(step, str)])
        new = self._vouched(after, path)
        old = self._vouched(before, path, replaced_by=after)
        return old, new

    def _vouched(self, value: Value, path: ValuePath, replaced_by: Value = None) -> Value:
        if isinstance(value, dict):
            return {key: self._vouched(item, (*path, key)) for key, item in value.items()}
        if isinstance(value, list):
            return [self._vouched(item, (*path, 0)) for item in value]
        text = str(value) if isinstance(value, str | int) and value != UNCHANGED else ""
        if len(text) < SHORTEST or not is_free_form(path, text, has_blocks=True):
            return value
        if document := parsed(text):
            return with_scalars(text, document, self._vouched(document, (*path, "data")))
        if len(text) >= _UNGUESSABLE and (plain := decoded(text)) and plain.isascii():
            return self.unvouched(text) if self.secrets.unvouched_spans(plain) else value
        spans = self.secrets.unvouched_spans(text, next(step for step in path[::-1] if isinstance(step, str)))
        if not spans:
            return value
        names, new = self.secrets.own_names, str(replaced_by)
        if spans == [(0, len(text))] and len(new) >= SHORTEST and new in names and " " not in text:
            names.add(lambda: [text])  # what a name replaces was one too, although nothing says so any more
            return value
        return replace_spans(text, spans, self.unvouched)

    def vouch_for_copies(self, shown: Value) -> None:
        """What a report shows as a value, it may also show in the source."""
        self.secrets.own_names.add(lambda: map(display, scalar_texts(shown)))

    def manifest_text(self, text: str, path: ValuePath, token: Callable[[str], str] | None = None) -> str:
        """A manifest's scalar. Its maps cannot be told from its objects, so only names mark them."""
        name = next((step for step in path[::-1] if isinstance(step, str)), "")
        text = self.secrets.hide_values(text, token or self._token, name)
        spans = self.secrets.unvouched_spans(text, name) if is_free_form(path, text) else []
        return replace_spans(text, spans, token or self.unvouched)

    def unvouched(self, word: str) -> str:
        hidden = self.hidden(word)
        self._unvouched[hidden] = word
        return hidden

    def is_hidden_whole(self, text: str, doubt: int) -> bool:
        rest = "".join(TOKEN.split(text))
        is_likely = not is_plain(rest) if doubt == SUSPECT else may_be_a_password(rest)
        return is_likely and not (
            text == UNCHANGED or text in self.object_names or text in self.secrets.identifiers
        )

    def _string(self, text: str, type: str, name: str, doubt: int) -> str:
        if (doubt == UNVETTED and text) or (doubt and self.is_hidden_whole(text, doubt)):
            return self.hidden(text)
        if text[:1] in ("{", "[") and (document := parsed(text)):
            text = with_scalars(text, document, self.value(document, type))
            return with_scalars(text, _keys(document), list(map(self.text, _keys(document))))
        is_its_own_id = type.startswith("random_")
        text = self.text(text, "" if is_its_own_id else name)
        if chosen := self.secrets.chosen_spans(text, name):
            self.secrets.passwords.update(text[slice(*span)] for span in chosen)
            return replace_spans(text, chosen, self.hidden)
        return text

    def text(self, text: str, name: str = "") -> str:
        learned, suspects = self.secrets.learned_spans(text), self.secrets.suspect_spans(text, name)
        if not (learned or suspects):
            return text
        spans = [span for span in learned if self.is_telling(text[slice(*span)])]
        spans += (span for span in suspects if text[slice(*span)] not in self.object_names)
        return replace_spans(text, spans, self.hidden) if spans else text

    def is_telling(self, text: str) -> bool:
        """Whether text that is part of a secret is worth hiding elsewhere, as `prod` is not."""
        is_marked = text in self.secrets.passwords or not is_plain(text.strip())
        return is_marked and text not in self.object_names

    def is_minor_in(self, part: str, text: str, name: str) -> bool:
        """Whether `part` is at most half of each run that its look, or a copy, hides in `text`.

        A checksum looks random whatever it was made of, so its look says nothing of `part`.
        """
        secrets = self.secrets
        spans = (*secrets.learned_spans(text), *secrets.suspect_spans(text, name))
        runs = (text[slice(*span)].lower() for span in (*spans, *secrets.chosen_spans(text, name)))
        lengths = [len(run) for run in runs if part.lower() in run]
        return 2 * len(part) <= min(lengths) if lengths else bool(_CHECKSUM.search(text))

    def learn(self, values: Iterable[Any]) -> None:
        texts = {text for text in scalar_texts(list(values)) if self.is_telling(text)}
        if texts:
            for text in texts - occurring(texts, self.object_names):
                self.secrets.learn(text)

    @staticmethod
    def within(parts: Iterable[str], texts: list[str]) -> set[str]:
        parts = set(parts)
        short = {part for part in parts if len(part) < 4 and any(part in text for text in texts)}
        return short | occurring(parts, texts)

    def hidden(self, text: str) -> str:
        if OPEN not in text:
            self._met.add(text)
            hidden = in_layout(text, self._token)
            if text in self.secrets.passwords:
                self.secrets.passwords.add(hidden)
            return hidden
        if document := parsed(text):
            return self._hidden_json(text, document)
        pieces = _TOKENS_AND_TEXT.split(text)
        return "".join(each if at % 2 else in_layout(each, self._token) for at, each in enumerate(pieces))

    def _hidden_json(self, text: str, document: Any) -> str:
        def each(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: each(item) for key, item in value.items()}
            if isinstance(value, list):
                return list(map(each, value))
            return self.hidden(value) if isinstance(value, str) else value

        return with_scalars(text, document, each(document))

    def withheld(self, text: str) -> str:
        """For a value that is no secret as far as we know, but that no report needs."""
        if OPEN in text:
            return self.hidden(text)
        return in_layout(text, lambda part: self._token(part, check_digits(part)))

    def _token(self, text: str, ending: str = "") -> str:
        """Two texts that differ only in letter case give tokens that differ only in letter case."""
        bits = format(int(self.secrets.digest(text), 16), "096b")[:_CASE_BITS]
        case = bits.replace("0", "a").replace("1", "A")
        return OPEN + self.secrets.digest(text.lower())[:16] + case + ending + CLOSE

    def key(self, key: str) -> str:
        screened = self.text(key)
        runs = (key[slice(*span)] for span in self.secrets.suspect_spans(key))
        if any(len(run) >= _UNGUESSABLE and run not in screened for run in runs):
            return f"{display(screened)} {public_mark(key)}"
        return self.secrets.hide_key(key, screened)

    def keys(self, address: str) -> str:
        return self.secrets.hide_keys(address, self.key)


def _side_by_side(old: Value, new: Value, field: str) -> Iterator[tuple[str, str, str]]:
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old.keys() & new.keys():
            yield from _side_by_side(old[name], new[name], name)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for pair in zip(old, new, strict=True):
            yield from _side_by_side(*pair, field) if pair[0] not in new[:_MOST_MOVED] else ()
    elif isinstance(old, str) and isinstance(new, str):
        yield field, old, new


def _counterparts(old: str, new: str) -> Iterator[tuple[str, str]]:
    """Each hidden part of one text, with the clear part that the other has in its place."""
    words = old.split(), new.split()
    for pair in {(old, new), *(zip(*words, strict=True) if len(words[0]) == len(words[1]) else ())}:
        screened, clear = sorted(pair, key=lambda text: OPEN not in text)
        if OPEN in screened and OPEN not in clear:
            yield screened, _in_place_of(clear, screened)


def _in_place_of(clear: str, screened: str) -> str:
    """The part of `clear` that stands where `screened` has its tokens, if the rest is the same."""
    start, *_, end = TOKEN.split(screened) * 2
    fits = clear.startswith(start) and clear.endswith(end)
    return clear[len(start) : len(clear) - len(end)] if fits else ""


def _keys(document: Any) -> list[str]:
    return sorted({step for path, _ in scalars(document) for step in path if isinstance(step, str)})


def doubt_after(flag: Value) -> int:
    """An argument of a command, given the one before it."""
    if not (isinstance(flag, str) and flag.startswith("-")) or "=" in flag:
        return TRUSTED
    return SUSPECT if screens_as_secret(flag) else DOUBTFUL if len(flag) == 2 else TRUSTED


@lru_cache(maxsize=8192)
def _is_suspect(field: str) -> bool:
    is_unsealed_secret = screens_as_secret(field) and name_kind(field) is not NameKind.SECRET
    return is_unsealed_secret or field.lower() in listed("suspect")


def doubt_in(fields: dict[Any, Any], field: str, type: str, owner: str, doubt: int) -> int:
    """Of one field of an object, which is called `owner` and is itself under `doubt`."""
    if field in listed("value_fields"):
        is_a_setting = owner in listed("settings") or "environment" in str(fields.get("namespace", ""))
        if field == "data" and isinstance(fields.get(field), dict) and "kind" not in fields:
            is_a_setting = "config_map" not in type  # a text plan leaves out a `kind` that does not change
        label = fields.get("name", fields.get("key"))
        if is_a_setting or (isinstance(label, str) and screens_as_secret(label.replace("/", "_"))):
            return SUSPECT
        # With no label, a list or a map is only wrapped, and its members are judged as they would be bare.
        is_wrapper = label is None and isinstance(fields.get(field), dict | list)
        if field == "value" and (is_doubtful(label) if isinstance(label, str) else not is_wrapper):
            return max(doubt, DOUBTFUL)
    if _is_suspect(field) and not isinstance(fields.get(field), dict | list):
        return SUSPECT
    return max(doubt, DOUBTFUL) if is_doubtful(field) else doubt
