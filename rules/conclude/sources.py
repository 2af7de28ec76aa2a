"""The source that one stack's findings show, at head and at base, with its secrets masked."""

from collections.abc import Iterable
from contextlib import suppress

from rules.differences import scalars
from rules.errors import LimitError
from rules.excerpts import Excerpts
from rules.findings import Excerpt, Finding, Location
from rules.plan.model import Change, Value
from rules.secrets import display, has_secret
from rules.trace.arguments import argument_at
from rules.trace.inquiry import Inquiry
from rules.trace.scope import Instance, argument_names
from rules.trace.values import as_text, history

_MOST_CHANGES = 2_000  # past this, only the destroyed objects' hidden values are traced


class Sources:
    def __init__(self, inquiry: Inquiry, destroyed: list[Change]) -> None:
        plan = inquiry.plan
        self.inquiry = inquiry
        self.sides = {
            side: Excerpts(
                evaluation.source, plan.secrets, plan.sensitive_variables, inquiry.options.show_values
            )
            for side, evaluation in (("head", inquiry.head), ("base", inquiry.base))
            if evaluation and evaluation.source
        }
        changes = plan.changes if len(plan.changes) <= _MOST_CHANGES else destroyed
        for change in changes if self.sides and destroyed else ():
            with suppress(LimitError, RecursionError):
                self._mask_what_feeds(change, "head", inquiry.head.instance(change.address), change.after)
                self._mask_what_feeds(change, "base", inquiry.old_instance(change), change.before)

    def _mask_what_feeds(self, change: Change, side: str, instance: Instance | None, values: Value) -> None:
        for name in argument_names(instance.block) if instance else ():
            for path, sealed in scalars(values.get(name), (name,)):
                if not (instance and has_secret(sealed)):
                    continue
                value = argument_at(instance, path, change, stored=side == "base").value
                for node in history(value, controls=False) if value else ():
                    is_literal = node.expr and node.expr.kind == "literal" and node.expr.owner.file.path
                    if node.expr and is_literal and as_text(node.data).strip() not in display(sealed):
                        self.sides[side].mask(node.expr)

    def hide(self, text: str) -> str:
        return display(self.inquiry.plan.secrets.hide(text))

    def line(self, location: Location | None) -> str:
        return self.sides[location.side].line(location.path, location.line) if location else ""

    def excerpt(self, location: Location | None) -> Excerpt | None:
        return self.sides[location.side].around(location.path, location.line) if location else None

    def secret_lines(self, findings: Iterable[Finding]) -> dict[str, list[int]]:
        paths = set()
        for finding in findings if self.sides else ():
            paths |= {edit.path for fix in (finding.fix, *finding.options) if fix for edit in fix.edits}
            paths |= {finding.location.path} if finding.location else set()
        found = (
            (f"{side}:{path}", each.secret_lines(path))
            for side, each in self.sides.items()
            for path in sorted(paths)
        )
        return {name: lines for name, lines in found if lines}
