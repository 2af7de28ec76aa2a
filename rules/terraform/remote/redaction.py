"""A remote module's code without what may be a secret, for a packed plan and for the steps of a trace."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from rules.knowledge.traits import names
from rules.model.patterns import lazy_pattern
from rules.model.tokens import HIDDEN, has_secret
from rules.secrets.names import is_data_key
from rules.secrets.randomness import is_plain, may_be_a_password
from rules.secrets.screening import Screen
from rules.terraform.hcl.grammar import comment_spans
from rules.terraform.hcl.modules import Module
from rules.terraform.hcl.syntax import Attribute, Block, Expr, HclFile, references, walk

WITHHELD = "withheld"  # the function that stands for a literal in a packed module; Terraform has none such

_LONGEST_PATTERN = 80
_LONGEST_LABEL = 40  # longer text may hold anything
# Terraform's own blocks. A provider's block may have one of the other names, as `check` does in a service.
_UNTRACED_ANYWHERE = ("precondition", "postcondition", "provisioner", "connection")
_UNTRACED_OUTSIDE_RESOURCES = ("terraform", "check", "validation")
_SETTINGS = ("source", "version")
_WITHHELD_CALL = lazy_pattern(rf"\$\{{{WITHHELD}\(\d+\)\}}|\({WITHHELD}\(\d+\)\)")
_PATTERN_SYNTAX = lazy_pattern(
    r"\[\^?[^\]]*\w-\w[^\]]*\]|\[\^[^\]]+\]|\[\[:\w+:\]\]|\\[dwsDWS.]|\.[*+]|\{[\d,]+\}|%[-+0#]?\d*[sdvq]"
)
_SNAKE_CASE = lazy_pattern(r"[a-z]+\d?(_[a-z]+\d?)+")
_Replacement = tuple[int, int, bytes]


class Redaction:
    """Every line keeps its number."""

    def __init__(self, module: Module, screen: Screen) -> None:
        self._module, self._screen = module, screen

    @property
    def is_possible(self) -> bool:
        values = (each.value for file in self._module.files for each in file.body.every_attribute())
        is_parsed = not any(expr.kind == "invalid" for value in values for expr in walk(value))
        return is_parsed and not self._module.broken

    def packed(self, file: HclFile) -> str:
        """Without comments and descriptions, which no trace reads."""
        dropped = [(each.start, each.end, b"") for each in _untraced(file.body)]
        hidden = self._hidden(file.body.every_attribute(), _as_a_call)
        text = _replaced(file.content, 0, len(file.content), [*dropped, *hidden, *_comments(file)])
        return re.sub(r"(?m)^[ \t]+$", "", text) if b"<<" not in file.content else text

    def shown(self, attribute: Attribute) -> str:
        """Its value, on one line."""
        file, value = attribute.file, attribute.value
        if file.is_json or any(expr.kind == "invalid" for expr in walk(value)):
            return ""
        hidden = self._hidden([attribute], lambda *_: HIDDEN.encode())
        text = _replaced(file.content, value.start, value.end, [*hidden, *_comments(file)])
        return " ".join(_WITHHELD_CALL.sub(HIDDEN, self._screen.secrets.hide(text)).split())

    def _hidden(
        self, attributes: Iterable[Attribute], mark: Callable[[Expr, int], bytes]
    ) -> list[_Replacement]:
        literals = (literal for attribute in attributes for literal in self._doubtful(attribute))
        return [(each.start, each.end, mark(each, number)) for number, each in enumerate(literals)]

    def _doubtful(self, attribute: Attribute) -> Iterator[Expr]:
        secret = self._secret_literals
        block = attribute.block
        name = "".join(block.labels) if block.type in ("variable", "output") else attribute.name
        is_a_pin = block.type == "module" and attribute.name in _SETTINGS
        keys = set(_keys(attribute.value))
        for expr in _literals(attribute.value):
            text = expr.label if isinstance(expr.label, str) else ""
            is_a_name = is_a_pin or (expr in keys and not is_data_key(text))
            if expr in secret or (text and self._may_be_secret(text, name, is_a_name)):
                yield expr

    def _may_be_secret(self, text: str, name: str, is_a_name: bool) -> bool:
        screen = self._screen
        if text in screen.feeders or screen.secrets.hide(text) != text or has_secret(screen.text(text)):
            return True
        if is_a_name or is_plain(text) or _SNAKE_CASE.fullmatch(text) or _is_a_pattern(text):
            return False
        return (
            len(text) > _LONGEST_LABEL or may_be_a_password(text) or has_secret(screen.value(text, "", name))
        )

    @cached_property
    def _secret_literals(self) -> set[Expr]:
        """Those under a secret's name, and those of the locals and defaults that lead there."""
        module = self._module
        attributes = (each for file in module.files for each in file.body.every_attribute())
        pending = [value for attribute in attributes for value in self._secrets_in(attribute)]
        # Terragrunt generates provider blocks, with whatever signs in, among a unit's module's files.
        settings = (each for block in module.blocks("provider") for each in block.every_attribute())
        pending += [each.value for each in settings if each.name not in (*names("placing"), "alias")]
        found: set[Expr] = set()
        followed: set[Attribute] = set()
        while pending:
            value = pending.pop()
            found.update(_literals(value))
            for _, (kind, name, *_) in (each for each in references(value) if each[1][1:]):
                variable = module.variables.get(name) if kind == "var" else None
                default = variable.attributes.get("default") if variable else None
                definition = module.locals.get(name) if kind == "local" else default
                if definition and definition not in followed:
                    followed.add(definition)
                    pending.append(definition.value)
        return found

    def _secrets_in(self, attribute: Attribute) -> Iterator[Expr]:
        block, is_secret = attribute.block, self._screen.secrets.secret_name
        if block.type in ("variable", "output") and attribute.name not in ("default", "value"):
            return
        is_declared = block.type in ("variable", "output")
        name = "".join(block.labels) if is_declared else attribute.name
        is_named_beside = name == "value" and is_secret(str(block.setting("name") or block.setting("key")))
        if is_secret(name) or is_named_beside or (is_declared and block.setting("sensitive")):
            yield attribute.value
            return
        for expr in walk(attribute.value):
            if (expr.kind, expr.label) == ("call", "sensitive"):
                yield expr
            elif expr.kind == "object":
                items = {str(key.label): value for key, value in (item.children for item in expr.children)}
                yield from (value for key, value in items.items() if is_secret(key))
                if "value" in items and "name" in items and is_secret(str(items["name"].label)):
                    yield items["value"]


def _is_a_pattern(text: str) -> bool:
    """A regular expression or a format string, which is made of its syntax and plain words."""
    if len(text) > _LONGEST_PATTERN or not _PATTERN_SYNTAX.search(text):
        return False
    rest = _PATTERN_SYNTAX.sub(" ", text)
    return all(word.islower() and word.isalpha() for word in re.findall(r"[^\W_]+", rest))


def has_withheld_parts(value: Expr) -> bool:
    return any((expr.kind, expr.label) == ("call", WITHHELD) for expr in walk(value))


def _literals(value: Expr) -> Iterator[Expr]:
    """Its strings and numbers, apart from indexes and the bare names that are an object's keys."""
    keys = {expr.children[1] for expr in walk(value) if expr.kind == "index"}
    for expr in (expr for expr in walk(value) if expr.kind == "literal"):
        if isinstance(expr.label, str):
            yield from [expr] if expr.label and (expr.bare or expr.text != expr.label) else []
        elif not isinstance(expr.label, bool | None) and expr not in keys:
            yield expr


def _keys(value: Expr) -> Iterator[Expr]:
    """Without one of its keys a whole map is unknown, and with it every value that is looked up there."""
    for expr in walk(value):
        if expr.kind == "item":
            yield expr.children[0]
        elif expr.kind == "index" or (expr.kind, expr.label) == ("call", "lookup"):
            yield from expr.children[1:2]


def _as_a_call(literal: Expr, number: int) -> bytes:
    return (b"${%b(%d)}" if literal.bare else b"(%b(%d))") % (WITHHELD.encode(), number)


def _untraced(block: Block, *, in_a_resource: bool = False) -> Iterator[Attribute | Block]:
    if block.type in ("variable", "output") and "description" in block.attributes:
        yield block.attributes["description"]
    for nested in block.blocks:
        if nested.type in _UNTRACED_ANYWHERE or (
            nested.type in _UNTRACED_OUTSIDE_RESOURCES and not in_a_resource
        ):
            yield nested
        else:
            yield from _untraced(nested, in_a_resource=in_a_resource or nested.type in ("resource", "data"))


def _comments(file: HclFile) -> list[_Replacement]:
    return [(start, end, b"") for start, end in comment_spans(file.content)]


def _replaced(content: bytes, start: int, end: int, replacements: list[_Replacement]) -> str:
    """The line ends of what is replaced stay. Of two spans that overlap, the outer one counts."""
    pieces, at = [], start
    for first, last, text in sorted(replacements, key=lambda each: (each[0], -each[1])):
        if at <= first and last <= end:
            pieces += [content[at:first], text, b"\n" * content.count(b"\n", first, last)]
            at = last
    return b"".join([*pieces, content[at:end]]).decode(errors="replace")
