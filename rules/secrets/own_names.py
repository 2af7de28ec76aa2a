"""The names of the objects at hand, which vouch for the values that are made of them."""

from collections.abc import Callable, Iterable

from rules.model.patterns import lazy_pattern
from rules.model.words import name_words, words

_NAME = lazy_pattern(r"[\w.-]++")
_NUMBERED = lazy_pattern(r"[A-Za-z]++\d++")


class OwnNames:
    def __init__(self) -> None:
        self._whole: set[str] = set()
        self._words: set[str] = set()
        self._unread: list[Callable[[], Iterable[str]]] = []

    def add(self, names: Callable[[], Iterable[str]]) -> None:
        """`names` is called once, and only if a word is in doubt."""
        self._unread.append(names)

    def __contains__(self, name: str) -> bool:
        self._read()
        return name.lower() in self._whole

    def words_in(self, word: str) -> frozenset[str]:
        self._read()
        return frozenset(self._words.intersection(words(word) + name_words(word)))

    def uncounted(self, word: str) -> str:
        """Without our own numbered names, to which code adds more: `web01` vouches for `web012`."""

        def rest(found: str) -> str:
            stems = (stem.lower() for stem in (found, found[:-1], found[:-2]) if stem[-1:].isdigit())
            return found if self._words.isdisjoint(stems) else ""

        self._read()
        return _NUMBERED.sub(lambda found: rest(found[0]), word)

    def _read(self) -> None:
        while self._unread:
            text = " ".join(set(self._unread.pop()()))
            self._whole.update(_NAME.findall(text.lower()))
            self._words.update(words(text), name_words(text))
