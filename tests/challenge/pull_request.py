"""A seed's configuration, the edits that were merged but never applied, and those of its pull request."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from random import Random

from tests.challenge.blocks import write_configuration
from tests.challenge.draft import Draft
from tests.challenge.idioms import EDITS, FIRST_SEED_WITH_WHOLE_BLOCKS
from tests.challenge.values import Author

LAGGING_SHARE = 0.3
_ITEMS_COME_OR_GO = ("item inserted", "item removed")
_ITEM_EDITS = (*_ITEMS_COME_OR_GO, "value", "key renamed")


@dataclass(frozen=True)
class PullRequest:
    draft: Draft
    blocks: list
    unapplied: tuple
    edits: tuple
    dropped: tuple = ()  # by shrinking

    def files(self, edits):
        """The applied tree, with these edits made."""
        return self._render(edits)[0]

    @cached_property
    def base(self):
        return self.files(self.unapplied)

    @cached_property
    def head(self):
        return self.files((*self.unapplied, *self.edits))

    def edits_at(self, side, path, line):
        edits = self._edits_on(side, path, [line])
        for hunk in self._hunks(path):
            base, head = ({*self._edits_on(each, path, hunk[each])} for each in ("base", "head"))
            # Where lines of items come or go beside other edited items, a diff cannot show which did what.
            is_ambiguous = any(edit.kind in _ITEMS_COME_OR_GO for edit in base ^ head)
            items = [edit for edit in self.edits if edit in base | head and edit.kind in _ITEM_EDITS]
            if line in hunk[side] and is_ambiguous and any(edit in items for edit in edits):
                edits += [edit for edit in items if edit not in edits]
        return edits

    def _edits_on(self, side, path, lines):
        slots = {slot for line in lines for slot in self._slots_at[side].get((path, line), ())}
        return [edit for edit in self.edits if not slots.isdisjoint(edit.fills)]

    def _hunks(self, path):
        matcher = SequenceMatcher(None, *(tree.get(path, "").splitlines() for tree in (self.base, self.head)))
        for tag, base_start, base_end, head_start, head_end in matcher.get_opcodes():
            if tag == "replace":
                yield {
                    "base": range(base_start + 1, base_end + 1),
                    "head": range(head_start + 1, head_end + 1),
                }

    def lines_of(self, edit):
        """As `(side, path, line)`."""
        places = [(side, *place) for side, slots_at in self._slots_at.items() for place in slots_at]
        return [place for place in places if edit in self.edits_at(*place)]

    @cached_property
    def _slots_at(self):
        return {
            "head": self._render((*self.unapplied, *self.edits))[1],
            "base": self._render(self.unapplied)[1],
        }

    def _render(self, edits):
        return self.draft.render(edits, self.dropped)


def generate(seed):
    author = Author(Random(seed), seed >= FIRST_SEED_WITH_WHOLE_BLOCKS)
    blocks = write_configuration(author)
    random, offered = author.random, author.draft.offered
    unapplied = _choose(random, offered, random.randint(1, 2)) if author.chance(LAGGING_SHARE) else ()
    # Only a value can be edited a second time.
    again = [edit for edit in offered if edit.kind == "value" and _overlaps(edit, unapplied)]
    again = [edit for edit in again if edit not in unapplied and author.chance(0.25)][:1]
    free = [edit for edit in offered if not _overlaps(edit, unapplied)]
    edits = (*again, *_choose(random, free, random.randint(2, 4) - len(again)))
    return PullRequest(author.draft, blocks, unapplied, edits)


def _choose(random, offered, count):
    chosen = []
    for _ in range(count):
        free = [edit for edit in offered if not _overlaps(edit, chosen)]
        kinds = sorted({edit.kind for edit in free})
        [kind] = random.choices(kinds, [EDITS[kind].weight for kind in kinds])
        chosen.append(random.choice([edit for edit in free if edit.kind == kind]))
    return tuple(chosen)


def _overlaps(edit, others):
    return any(edit.fills.keys() & other.fills.keys() for other in others)
