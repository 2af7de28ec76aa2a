"""The literals of the source that feed a hidden value: in variables, tfvars, locals, calls and data files."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice

from rules.model.errors import LimitError
from rules.model.patterns import lazy_pattern
from rules.model.tokens import HIDDEN, display, has_secret, is_withheld
from rules.model.values import UNKNOWN, Value, ValuePath, as_text, scalars, value_at
from rules.secrets.names import (
    NameKind,
    is_data_key,
    listed,
    may_name_a_key,
    name_kind,
    names_a_password,
    names_a_secret_file,
)
from rules.secrets.screening import Screen
from rules.terraform.hcl.syntax import Attribute, Block, Expr, walk
from rules.terraform.plan.feeders import ANY_TEXT, MOST_SEARCHED
from rules.terraform.plan.model import ResourceChange
from rules.terraform.trace.arguments import argument_at
from rules.terraform.trace.bodies import argument_names
from rules.terraform.trace.environment import Env
from rules.terraform.trace.evaluate import evaluate
from rules.terraform.trace.evaluation import Evaluation, instances_of
from rules.terraform.trace.scope import Instance, Scope
from rules.terraform.trace.values import Traced, history

_WORD = lazy_pattern(rb'"-+[a-z]|[A-Za-z][\w-]{0,100}')
# A template's own words are elsewhere, and a table's are in its first line.
_TELLING = ("value", "kind", "templatefile", "templatestring", "csvdecode")
_MOST_INSTANCES = 20  # of one block


class Feeders:
    """Those of one side. Each that is telling is also learned, so that its copies are hidden."""

    def __init__(self, screen: Screen, instance_keys: Iterable[str] = ()) -> None:
        self.screen = screen
        self._keys = "\n".join(set(instance_keys))
        self.literals: set[Expr] = set()
        self._traced: set[tuple[Traced, str]] = set()

    def add_from_source(self, evaluation: Evaluation) -> None:
        """A text plan leaves out what does not change, and no plan has locals, providers or provisioners."""
        with suppress(LimitError, RecursionError):
            for scope in islice(evaluation.scopes(), MOST_SEARCHED):
                for name, block in scope.module.variables.items():
                    if names_a_password(name, block.setting("description")):
                        self._add_passwords(scope.member("var", name))
                    if block.setting("sensitive"):
                        self.screen.secrets.sensitive_names.add(name)
                        self._add(scope.member("var", name), "")
                    elif name_kind(name) is NameKind.SECRET:
                        self._add_hidden_parts(scope.member("var", name), "", name)
                self._add_arguments(scope)
                for attribute in _outside_arguments(scope):
                    self._add_hidden_parts(evaluate(attribute.value, Env(scope)), "", _name_of(attribute))
        for (path, _), document in evaluation.files.documents.items() if evaluation.files else ():
            if names_a_secret_file(path):
                self.screen.secrets.learn_passwords(document.file.content.decode(errors="replace").strip())

    def _add_arguments(self, scope: Scope) -> None:
        for name in islice(scope.block_names(), MOST_SEARCHED):
            block = scope.block(name)
            telling = _telling_arguments(block) if block else ()
            for instance in instances_of(scope, name)[:_MOST_INSTANCES] if telling else ():
                for argument in telling:
                    type = "" if instance.block.type == "module" else instance.block.labels[0]
                    self._add_hidden_parts(instance.argument(argument), type, argument)

    def _add_hidden_parts(self, value: Traced | None, type: str, name: str) -> None:
        if not value:
            return
        if names_a_password(name):
            self._add_passwords(value)
        sealed = self.screen.secrets.seal_unlearned({name: _guessed(value)}, type)
        for path, text in scalars(self.screen.value(sealed, type)):
            if isinstance(text, str) and has_secret(text):
                is_a_key = self._key_test(value_at(sealed, path), text, type, path)
                self._add(_member(value, path[1:]), display(text), is_a_key)

    def _add_passwords(self, value: Traced | None) -> None:
        if value:
            self.screen.secrets.learn_passwords(_guessed(value))

    def add_from_plan(self, change: ResourceChange, instance: Instance | None, stored: bool) -> None:
        values = change.before if stored else change.after
        with suppress(LimitError, RecursionError):
            for name in argument_names(instance.block) if instance else ():
                screened = self.screen.at(values.get(name), change.type, (name,), values.get(name))
                for path, text in scalars(screened, (name,)):
                    if instance and has_secret(text) and not is_withheld(text):
                        is_a_key = self._key_test(value_at(values, path), text, change.type, path)
                        self._add(argument_at(instance, path, change, stored).value, display(text), is_a_key)

    def _key_test(self, sealed: Value, screened: str, type: str, path: ValuePath) -> Callable[[str], bool]:
        """A value that only looks like a secret is no reason to hide a key that is a small part of it."""
        name = next(step for step in reversed(path) if isinstance(step, str))
        return lambda text: (
            text in self._keys
            and isinstance(sealed, str)
            and not has_secret(sealed)
            and self.screen.is_minor_in(text, sealed, name)
            and self.screen.value(sealed, type, name) == screened  # so its place plays no part
        )

    def _add(
        self, value: Traced | None, shown: str, is_a_key: Callable[[str], bool] = lambda _: False
    ) -> None:
        """The literals that a value is made of, apart from those in the part of it that is shown."""
        if not value or (value, shown) in self._traced:
            return
        self._traced.add((value, shown))
        is_all_hidden = not shown.replace(HIDDEN, "").strip()
        nodes = _sources_of(value)
        inputs = {node: as_text(node.data).strip() for node in nodes if _is_an_input(node)}
        visible = set() if is_all_hidden else self.screen.within(inputs.values(), shown.split(HIDDEN))
        hidden = [
            node for node, text in inputs.items() if text and text not in visible and not is_a_key(text)
        ]
        self.literals.update(node.expr for node in hidden if node.expr and node.expr.owner.file.path)
        self.screen.learn(node.data for node in hidden if not (node.expr and node.expr.bare))
        if is_all_hidden:
            for _, text in scalars(_guessed(value)):
                if isinstance(text, str) and text != ANY_TEXT and shown == "":
                    self.screen.secrets.learn(text)
                elif text != ANY_TEXT:
                    self.screen.learn([text])
            self.literals.update(each for each in _alternatives(value) if each.owner.file.path)


def is_unmarked(value: Traced) -> bool:
    """Whether it went through `nonsensitive()`, after which any function may have changed its look."""
    calls = (node.expr for node in history(value, controls=False) if node.expr)
    return any((expr.kind, expr.label) == ("call", "nonsensitive") for expr in calls)


def _sources_of(value: Traced) -> list[Traced]:
    """Through arguments of other resources, but not what a provider works out: `keepers` feed no password."""
    nodes = history(value, controls=False, upstream=False)
    seen = set(nodes)
    for node in nodes:  # which grows
        for argument in node.upstream if _is_configured(node) else ():
            new = [each for each in history(argument, controls=False, upstream=False) if each not in seen]
            seen.update(new)
            nodes += new
    return nodes


def _is_configured(node: Traced) -> bool:
    """Whether it reads an argument, or a data source, whose result may be made of its arguments."""
    if not node.read or not node.read.path:
        return False
    is_data = ".data." in f".{node.read.address}"
    return is_data or (isinstance(node.place, Block) and node.read.path[0] in argument_names(node.place))


def _is_an_input(node: Traced) -> bool:
    """A literal, or the value of a variable that CI set."""
    if node.expr:
        return node.expr.kind == "literal"
    return isinstance(node.data, str) and any(each.gap for each in node.inputs)


def _guessed(value: Traced) -> Value:
    data = value.data
    if isinstance(data, list):
        return [_guessed(item) for item in data]
    if isinstance(data, dict):
        return {key: _guessed(entry.value) for key, entry in data.items()}
    if data is UNKNOWN and (template := value.origin()).expr and template.expr.kind == "template":
        return "".join(as_text(_guessed(part)) for part in template.inputs)
    return data if isinstance(data, str | int | float | None) else ANY_TEXT


def _member(value: Traced, path: ValuePath) -> Traced:
    for step in path:
        if isinstance(value.data, list) and isinstance(step, int):
            value = value.data[step]
        elif isinstance(value.data, dict) and step in value.data:
            value = value.data[step].value
    return value


def _is_telling(part: Attribute | Block) -> bool:
    """Whether it has a word or a switch that may make a value a secret. The rest is not evaluated."""
    return any(map(_is_a_telling_word, set(_WORD.findall(part.file.content, part.start, part.end))))


@lru_cache(maxsize=8192)
def _is_a_telling_word(written: bytes) -> bool:
    word = written.decode()
    is_listed = word in listed("suspect") or word in listed("settings") or word.lower() in _TELLING
    return is_listed or word.startswith('"') or may_name_a_key(word) or name_kind(word) is not NameKind.OPEN


@lru_cache(maxsize=256)
def _telling_arguments(block: Block) -> list[str]:
    if not _is_telling(block):
        return []
    names = {name for name, attribute in block.attributes.items() if _is_telling(attribute)}
    names |= {"".join(each.labels[:1]) or each.type for each in block.blocks if _is_telling(each)}
    return [name for name in argument_names(block) if name in names]


def _outside_arguments(scope: Scope) -> Iterator[Attribute]:
    for file in scope.module.files:
        for block in file.body.blocks:
            nested = [each for each in block.blocks if each.type in ("provisioner", "connection")]
            for owner in [block] if block.type in ("locals", "provider", "output") else nested:
                attributes = owner.every_attribute() if _is_telling(owner) else ()
                yield from (each for each in attributes if _is_telling(each) or owner.type == "output")


def _name_of(attribute: Attribute) -> str:
    block = attribute.block
    if block.type != "output" or attribute.name != "value":
        return attribute.name
    return "secret" if block.setting("sensitive") else "".join(block.labels)


def values_in(value: Expr) -> list[Expr]:
    """Its string and number literals, apart from the keys of objects and indexes that are mere names."""
    keyed = (expr for expr in walk(value) if expr.kind in ("item", "index"))
    keys = (expr.children[0 if expr.kind == "item" else 1] for expr in keyed)
    names = {key for key in keys if not is_data_key(str(key.label))}
    literals = (expr for expr in walk(value) if expr.kind in ("literal", "invalid") and expr not in names)
    return [expr for expr in literals if not isinstance(expr.label, bool | None)]


def _alternatives(value: Traced) -> Iterator[Expr]:
    """The branches and entries that a value was picked from: another environment's secret is one too."""
    node: Traced | None = value
    while node:
        kind = (node.expr.kind, node.expr.label) if node.expr else None
        if node.expr and kind == ("condition", None):
            yield from (each for branch in node.expr.children[1:] for each in values_in(branch))
        elif kind in (("index", None), ("call", "lookup")) and node.containers:
            others = (each.value.origin() for each in node.containers[0].entries() or ())
            yield from (each.expr for each in others if each.expr and each.expr.kind == "literal")
        node = node.same
