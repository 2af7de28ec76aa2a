"""The source that one stack's findings show, at head and at base, with its secrets masked."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress

from rules.model.errors import LimitError
from rules.model.findings import Edit, Excerpt, Finding, Hunk, Location
from rules.model.patterns import lazy_pattern
from rules.model.tokens import display, has_secret
from rules.model.values import Value
from rules.secrets import Secrets
from rules.secrets.known import Span
from rules.secrets.layout import replace_spans
from rules.secrets.masking import MaskedFile, yaml_spans
from rules.secrets.names import is_identifier
from rules.secrets.shapes import harmless_literals
from rules.terraform.conclude.feeding import Feeders, is_unmarked, values_in
from rules.terraform.conclude.inside import RemoteCode
from rules.terraform.conclude.typed_strings import TypedStrings
from rules.terraform.fixes.apply import paragraphs
from rules.terraform.hcl.file_names import MODULE_SUFFIXES
from rules.terraform.hcl.modules import Source
from rules.terraform.hcl.syntax import Attribute, Expr, walk
from rules.terraform.plan.feeders import instance_keys, searched
from rules.terraform.trace.evaluation import Evaluation
from rules.terraform.trace.forcing_value import ForcingValue
from rules.terraform.trace.revisions import StackRevisions
from rules.values.lines import changed_lines

_MAY_HOLD_A_SECRET = lazy_pattern(rb"\{|sensitive")
_PARSED = (*MODULE_SUFFIXES, ".tfvars", ".tfvars.json", ".hcl")


class Excerpts:
    """Add the literals that feed a hidden value before asking for any file."""

    def __init__(self, source: Source, secrets: Secrets, show_values: bool) -> None:
        self.source, self.secrets, self.show_values = source, secrets, show_values
        self._feeding: dict[str, set[Expr]] = defaultdict(set)
        self._files: dict[str, MaskedFile] = {}

    def mask(self, literal: Expr) -> None:
        self._feeding[literal.owner.file.path].add(literal)

    @property
    def has_feeders(self) -> bool:
        return any(self._feeding.values())

    def content(self, path: str) -> bytes:
        """Not masked."""
        return self.source.content(path) if self.source.exists(path) else b""

    def file(self, path: str) -> MaskedFile:
        if path not in self._files:
            content = self.content(path)
            harmless = harmless_literals(content.decode("latin-1"))  # so that spans count bytes
            secret_spans = (span for span in self._secret_spans(path, content) if span not in harmless)
            spans = secret_spans, self._value_spans(path, content)
            is_hcl = path.endswith(_PARSED) and not path.endswith(".json")
            typed = TypedStrings(self.source.file(path) if content and is_hcl else None).on_line
            self._files[path] = MaskedFile(content, self.secrets, self.show_values, *spans, is_hcl, typed)
        return self._files[path]

    def hunks(self, edits: Iterable[Edit]) -> tuple[Hunk, ...]:
        by_path = defaultdict(list)
        for edit in edits:
            by_path[edit.path].append(self.file(edit.path).masked_edit(edit))
        return tuple(
            hunk
            for path, masked in by_path.items()
            for paragraph in paragraphs(self.file(path).content, masked)
            for hunk in self.file(path).hunks(path, *paragraph)
        )

    def _secret_spans(self, path: str, content: bytes) -> Iterator[Span]:
        yield from map(_span, self._feeding[path])
        if lines := [(each.line, each.line) for each in self._feeding[path] if not each.end]:
            yield from yaml_spans(content, lines)  # the values of a data file have no spans
        if content and path.endswith(_PARSED):
            for attribute in self.source.file(path).body.every_attribute():
                for secret in self._secrets_in(attribute):
                    text = secret.label if secret.kind == "literal" else None
                    if isinstance(text, str) and "\n" not in text and not is_identifier(text):
                        self.secrets.learn(text)
                    yield from map(_span, values_in(secret))

    def _secrets_in(self, attribute: Attribute) -> Iterator[Expr]:
        block = attribute.block
        is_declared = block.type in ("variable", "output") and attribute.name in ("default", "value")
        name = "".join(block.labels) if is_declared else attribute.name
        if self.secrets.secret_name(name) or (is_declared and block.setting("sensitive")):
            yield attribute.value
        elif _MAY_HOLD_A_SECRET.search(attribute.file.content, attribute.start, attribute.end):
            for expr in walk(attribute.value):
                key = expr.children[0].label if expr.kind == "item" else None
                if isinstance(key, str) and self.secrets.secret_name(key):
                    yield expr.children[1]
                elif (expr.kind, expr.label) == ("call", "sensitive"):
                    yield expr

    def _value_spans(self, path: str, content: bytes) -> Iterator[Span]:
        if not (content and path.endswith(_PARSED)) or self.source.file(path).broken:
            yield 0, len(content)
            return
        for attribute in self.source.file(path).body.every_attribute():
            booleans = (each for each in walk(attribute.value) if isinstance(each.label, bool))
            yield from (_span(each) for each in booleans if each.text in ("true", "false"))
            yield from map(_span, values_in(attribute.value))


def _span(literal: Expr) -> Span:
    quotes = int(not literal.bare and literal.owner.file.content.startswith(b'"', literal.start))
    return literal.start + quotes, max(literal.end - quotes, 0)


class Sources:
    """Everything that is hidden anywhere is learned first, so that its copies are hidden too."""

    def __init__(self, revisions: StackRevisions, forcing_values: list[ForcingValue]) -> None:
        self.secrets, self.screen = revisions.plan.secrets, revisions.screen
        self.sides: dict[str, Excerpts] = {}
        self._edited: dict[str, set[int]] = {}  # the lines of each file at head, counted from 0
        self.remote = RemoteCode(revisions, self.screen)
        for forced in forcing_values:
            self.screen.study(forced.screened[0], forced.screened[1], forced.field_name)
            if forced.value and revisions.head.source and is_unmarked(forced.value):
                self.screen.learn(each for each in forced.screened if not has_secret(each))
        for side, evaluation in (("head", revisions.head), ("base", revisions.base)):
            if evaluation and evaluation.source:
                self.sides[side] = Excerpts(evaluation.source, self.secrets, revisions.options.show_values)
                for literal in self._feeders(revisions, evaluation).literals:
                    self.sides[side].mask(literal)
        self.screen.settle()
        if any(each.has_feeders for each in self.sides.values()):  # what one of them replaces is a secret too
            for forced in forcing_values:
                self.screen.study(*self.values(forced))
            self.screen.settle()
        self.screen.vouch_for_copies([list(forced.screened) for forced in forcing_values])

    def _feeders(self, revisions: StackRevisions, evaluation: Evaluation) -> Feeders:
        feeders = Feeders(self.screen, instance_keys(searched(revisions.plan)))
        stored = evaluation is revisions.base
        feeders.add_from_source(evaluation)
        for change in searched(revisions.plan):
            with suppress(LimitError, RecursionError):
                instance = revisions.old_instance(change) if stored else evaluation.instance(change.address)
                feeders.add_from_plan(change, instance, stored)
        return feeders

    def hide(self, text: str) -> str:
        """Without source, all text comes from the plan and is sealed already."""
        return self.secrets.hide(text) if self.sides else display(self.screen.text(text))

    def values(self, forced: ForcingValue) -> list[Value]:
        """Before and after, screened with all that has been learned since the diagnosis."""
        name = forced.field_name
        values = [self.screen.value(each, forced.change.type, name) for each in forced.screened]
        return list(map(self._hide_in, values)) if self.sides else values

    def _hide_in(self, value: Value) -> Value:
        """The source may have shown that even a plain word is a secret."""
        if not isinstance(value, str):
            return value
        return replace_spans(value, list(self.secrets.learned_spans(value)), self.screen.hidden)

    def line(self, location: Location | None) -> str:
        return self.sides[location.side].file(location.path).line(location.line) if location else ""

    def is_unedited(self, location: Location | None) -> bool:
        if not (location and location.side == "head" and "base" in self.sides):
            return False
        if location.path not in self._edited:
            old, new = (self.sides[side].content(location.path).split(b"\n") for side in ("base", "head"))
            spans = (range(each.new_start, each.new_end) for each in changed_lines(old, new))
            self._edited[location.path] = {at for span in spans for at in span}
        return location.line - 1 not in self._edited[location.path]

    def attribute_at(self, location: Location) -> Attribute | None:
        if not location.path.endswith(_PARSED):
            return None
        attributes = self.sides[location.side].source.file(location.path).body.every_attribute()
        above = (each for each in attributes if each.line <= location.line)
        return max(above, key=lambda each: each.line, default=None)

    def excerpt(self, location: Location | None) -> Excerpt | None:
        return self.sides[location.side].file(location.path).excerpt(location.line) if location else None

    def secret_lines(self, findings: Iterable[Finding]) -> dict[str, list[int]]:
        paths = set()
        for finding in findings if self.sides else ():
            paths |= {edit.path for fix in (finding.fix, *finding.options) if fix for edit in fix.edits}
            paths |= {finding.location.path} if finding.location else set()
        files = ((side, path, each.file(path)) for side, each in self.sides.items() for path in sorted(paths))
        return {f"{side}:{path}": file.secret_lines for side, path, file in files if file.secret_lines}
