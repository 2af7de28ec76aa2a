"""Which edited line causes a finding: edits are undone, and the release is rendered again."""

from collections.abc import Callable, Sequence

from bot.render.edits import Edit, Edits
from bot.render.objects import Objects, findings_between
from bot.render.programs import Contents, RenderError
from rules.model.findings import Finding
from rules.model.rendered import CausingLine

MOST_TRIALS = 100

# By address, the findings that go (true) or lose a differing value (false) when some edits are undone.
Helped = dict[str, bool]
Narrow = Callable[[list[Edit], Helped], None]


class Search:
    """From files to hunks to lines. A group is halved only if undoing it helps, or does not render."""

    def __init__(self, edits: Edits, before: Objects, render: Callable[[Contents], Objects]) -> None:
        self._edits, self._before, self._render = edits, before, render
        self._trials = 0
        self._open: dict[str, Finding] = {}
        self._causes: dict[str, CausingLine] = {}

    def causes(self, findings: dict[str, Finding], paths: Sequence[str]) -> dict[str, CausingLine]:
        """Of several edits that would each do, the last is named."""
        self._open = dict(findings)
        files = list(filter(None, map(self._edits.hunks, paths))) if findings else []
        self._halve(files, self._in_file)
        return self._causes

    def _halve(self, groups: list[list[Edit]], narrow: Narrow) -> None:
        for half in (groups[len(groups) // 2 :], groups[: len(groups) // 2]):
            if not (half and self._open and self._trials < MOST_TRIALS):
                continue
            helped = self._undo([edit for group in half for edit in group])
            if helped != {} and len(half) == 1:
                narrow(half[0], helped or {})
            elif helped != {}:
                self._halve(half, narrow)

    def _in_file(self, hunks: list[Edit], helped: Helped) -> None:
        if len(hunks) == 1:
            self._in_hunk(hunks, helped)
        else:
            self._halve([[hunk] for hunk in hunks], self._in_hunk)

    def _in_hunk(self, hunks: list[Edit], helped: Helped) -> None:
        (hunk,) = hunks
        if hunk.path in self._edits.head and max(len(hunk.old), len(hunk.new)) > 1:
            self._halve(list(self._edits.lines(hunk)), self._blame)
            # A line that causes a part of it is better than the hunk's first, which may be innocent.
            helped = {address: is_gone and address not in self._causes for address, is_gone in helped.items()}
        self._blame(hunks, helped)

    def _blame(self, edits: list[Edit], helped: Helped) -> None:
        for address in helped.keys() & self._open.keys():
            if helped[address] or address not in self._causes:
                self._causes[address] = self._edits.place(edits[0])
            if helped[address]:
                del self._open[address]

    def _undo(self, edits: list[Edit]) -> Helped | None:
        """None if it does not render."""
        self._trials += 1
        try:
            after = self._render(self._edits.undone(edits))
        except RenderError:
            return None
        left = findings_between(self._before, after)
        # A refusal also goes when its object does, which shows nothing.
        still_there = self._open.keys() & after.manifests.keys()
        return {
            address: address not in left
            for address in still_there
            if address not in left or _differs_less(left[address], self._open[address])
        }


def _differs_less(finding: Finding, than: Finding) -> bool:
    """Fewer values differ, or only a part of a map that differed as a whole."""
    now, before = ({each.member or each.path for each in one.differences} for one in (finding, than))
    parts = tuple(member + step for member in before for step in ".[")
    return now != before and all(member in before or member.startswith(parts) for member in now)
