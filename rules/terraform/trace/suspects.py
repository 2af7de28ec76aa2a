"""The edits along a trace, likeliest first, and the line that stands for each."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

from rules.model.findings import Location, Side
from rules.model.values import Value, as_text, scalars
from rules.terraform.hcl.changes import Changes
from rules.terraform.hcl.edits import SourceEdit, Written
from rules.terraform.hcl.syntax import Attribute, Expr
from rules.terraform.trace.locations import location_of
from rules.terraform.trace.values import Traced, history

MOST_SUSPECTS = 50  # to be undone one by one; the rest are found by halving
_COSMETIC_ARGUMENTS = ("tags", "labels")


class Trail:
    """One trace, on one side."""

    def __init__(self, changes: Changes, value: Traced, side: Side, upstream: bool) -> None:
        self.changes, self.value, self.side, self._upstream = changes, value, side, upstream
        self._nodes = history(value, upstream=upstream)
        self.has_gap = any(node.gap for node in self._nodes)
        self.is_vague = any(node.vague for node in self._nodes)

    @property
    def unseen_names(self) -> list[str]:
        """Of the definitions on it whose code we do not have."""
        outlined = (node for node in self._nodes if not (node.place and node.place.file.is_code))
        return [node.name for node in outlined if node.name and not node.kind]

    @cached_property
    def _expressions(self) -> list[Expr]:
        """What the value is made of comes before what chose it."""
        nodes = (*history(self.value, controls=False, upstream=self._upstream), *self._nodes)
        return list(dict.fromkeys(node.expr for node in nodes if node.expr))

    @cached_property
    def edited(self) -> dict[SourceEdit, list[Expr]]:
        """Each edit, with those of its expressions that the trace passes."""
        edited: dict[SourceEdit, list[Expr]] = {}
        for expr in self._expressions:
            if edit := self.changes.edit_of(expr, self.side):
                edited.setdefault(edit, []).append(expr)
        return edited

    def behind(self, edit: SourceEdit) -> Iterator[Expr]:
        """The expressions from which the edited ones get their values."""
        edited = set(self.edited.get(edit, ()))
        values = Traced(None, inputs=tuple(node for node in self._nodes if node.expr in edited))
        return (node.expr for node in history(values, controls=False, upstream=self._upstream) if node.expr)

    @cached_property
    def reshaping(self) -> list[SourceEdit]:
        """A member that comes or goes elsewhere in a collection can displace the one that is read."""
        edits = (edit for expr in self._expressions for edit in self.changes.reshaping(expr, self.side))
        return list(islice(edits, MOST_SUSPECTS))


class Suspects:
    """`before` and `after` are the plan's values, in which an edited literal may be seen."""

    def __init__(self, now: list[Trail], then: list[Trail], before: Value, after: Value) -> None:
        self._now, self._then = now, then
        self._has_no_values = before is None and after is None
        self._before, self._after = ([as_text(each) for _, each in scalars(side)] for side in (before, after))
        found = (edit for trail in (*now, *then) for edit in islice(trail.edited, MOST_SUSPECTS))
        self.on_the_trace = sorted(dict.fromkeys(found), key=self._rank)
        self.direct = [edit for edit in self.on_the_trace if not edit.is_definition]

    @cached_property
    def indirect(self) -> list[SourceEdit]:
        found = (edit for trail in (*self._now, *self._then) for edit in trail.reshaping)
        return [edit for edit in dict.fromkeys(found) if edit not in self.direct]

    def _rank(self, edit: SourceEdit) -> tuple[bool, ...]:
        is_literal = isinstance(edit.head, Expr) and edit.head.kind == "literal"
        is_slight = self.is_cosmetic(edit) or _is_only_a_comma(edit)
        return not self.is_evident(edit), is_slight, not is_literal, edit.head is None

    def likeliest_unseen(self) -> SourceEdit | None:
        """In a module that we cannot read: by the words that an argument's name shares with what it feeds."""
        wanted = {word for trail in self._now for name in trail.unseen_names for word in _words(name)}

        def rank(edit: SourceEdit) -> tuple[int, ...]:
            written = edit.head or edit.base
            owner = written.owner if isinstance(written, Expr) else written
            name = owner.name if isinstance(owner, Attribute) else ""
            is_cosmetic = self.is_cosmetic(edit) or name.endswith(_COSMETIC_ARGUMENTS)
            # Without values it is about a count, which a shorter list decides soonest, and text last.
            is_dropped = edit.head is None and isinstance(edit.base, Expr) and self._has_no_values
            is_text = _is_text(edit.head) and _is_text(edit.base) and self._has_no_values
            shared_words = len(wanted & _words(name))
            return not self.is_evident(edit), is_cosmetic, -shared_words, not is_dropped, is_text

        return min((*self.direct, *self.indirect), key=rank, default=None)

    def is_evident(self, edit: SourceEdit) -> bool:
        """Whether the edit can be seen in the values themselves."""
        return bool(self.arrival(edit) or self._departure(edit))

    def is_cosmetic(self, edit: SourceEdit) -> bool:
        passed = _passed((*self._now, *self._then), edit)
        return any(expr.owner.name in _COSMETIC_ARGUMENTS for expr in passed[:1])

    def arrival(self, edit: SourceEdit) -> Expr | None:
        """The literal that the edit brings into the new value."""
        return _only_in(_passed(self._now, edit), self._after, self._before)

    def _departure(self, edit: SourceEdit) -> Expr | None:
        return _only_in(_passed(self._then, edit), self._before, self._after)

    def defined_for(self, reference: SourceEdit) -> SourceEdit | None:
        """A new local, argument or file to which that edit leads, and whose literal is in the new value."""
        added = (edit for edit in self.on_the_trace if edit.base is None and not isinstance(edit.head, Expr))
        arrivals = {literal: edit for edit in added if (literal := self.arrival(edit))}
        # One that the edit merely took out of its own text is no news.
        former = reference.base.text if isinstance(reference.base, Expr) else ""
        arrivals = {each: edit for each, edit in arrivals.items() if as_text(each.label) not in former}
        behind = {expr for trail in self._now for expr in trail.behind(reference)} if arrivals else ()
        return next((edit for literal, edit in arrivals.items() if literal in behind), None)

    def line(self, edit: SourceEdit) -> Location | None:
        """A line at base only where it is really gone."""
        if edit.is_relabelled:  # the lines of its value are as they were
            return location_of(edit.head) if edit.head else location_of(edit.base, "base")
        if edit.head:
            return location_of(self.arrival(edit) or _narrowed(edit.head, _passed(self._now, edit)))
        if edit.around and edit.around.end and "\n" not in edit.around.text:
            return location_of(edit.around)
        assert edit.base
        if isinstance(edit.base, Attribute) and edit.base.name:  # one edit, whichever of its members is read
            return location_of(edit.base, "base")
        return location_of(self._departure(edit) or _narrowed(edit.base, _passed(self._then, edit)), "base")


def _is_text(written: Written | None) -> bool:
    return isinstance(written, Expr) and written.kind == "literal" and isinstance(written.label, str)


def is_an_adjustment(edit: SourceEdit) -> bool:
    """One that another edit makes necessary, as a value of another shape does to its variable's `type`."""
    owner = edit.head.owner if isinstance(edit.head, Expr) else None
    is_a_type = owner is not None and (owner.block.type, owner.name) == ("variable", "type")
    return is_a_type or _is_only_a_comma(edit)


def _is_only_a_comma(edit: SourceEdit) -> bool:
    """In a file that is read as text, as the line above a new member of a JSON list gains one."""
    sides = (each for each in (edit.head, edit.base) if isinstance(each, Expr) and each.bare)
    lines = [str(each.label).strip().removesuffix(",") for each in sides if _is_text(each)]
    return len(lines) == 2 and lines[0] == lines[1]


def _words(name: str) -> set[str]:
    return {word.removesuffix("s") for word in name.replace(".", "_").split("_")}


def _passed(trails: Iterable[Trail], edit: SourceEdit) -> list[Expr]:
    return [expr for trail in trails for expr in trail.edited.get(edit, ())[:MOST_SUSPECTS]]


def _narrowed(whole: Written, passed: list[Expr]) -> Written:
    """Of an edit that spans lines, the literal that the trace passes."""
    return next((expr for expr in passed if expr.kind == "literal" and expr.line), whole)


def _only_in(expressions: list[Expr], these: list[str], others: list[str]) -> Expr | None:
    for expr in expressions:
        text = as_text(expr.label) if expr.kind == "literal" else ""
        if text and any(text in each for each in these) and not any(text in each for each in others):
            return expr
    return None
