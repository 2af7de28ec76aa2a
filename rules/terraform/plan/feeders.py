"""What a plan alone shows to feed a hidden value, or to be made from one."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any

from rules.knowledge.traits import names
from rules.model.addresses import levels, without_keys
from rules.model.tokens import has_secret
from rules.model.values import Value, ValuePath, scalars, value_at
from rules.secrets.known import occurring, scalar_texts
from rules.secrets.names import is_doubtful, is_secret_type, listed, secret_name
from rules.secrets.randomness import is_guid, is_plain, may_be_a_password
from rules.secrets.screening import Screen
from rules.secrets.vouching import names_assigned_in, names_under
from rules.terraform.plan.model import Plan, ResourceChange

MOST_SEARCHED = 2_000  # changes; past this, only destroyed objects are searched for hidden values
ANY_TEXT = "some value 1"  # stands for what is not known yet, so that its place alone decides


def searched(plan: Plan) -> list[ResourceChange]:
    return plan.changes if len(plan.changes) <= MOST_SEARCHED else plan.destroyed


def instance_keys(changes: list[ResourceChange]) -> list[str]:
    """Those that a report or a `moved` block may name."""
    keyed = (change for change in changes if change.action != "no-op" and '"' in change.address)
    return [key for change in keyed for _, key in levels(change.address) if isinstance(key, str)]


def screen_of(plan: Plan, written: Callable[[], Iterable[str]] = tuple) -> Screen:
    """A screen that knows the plan's feeders. `written` gives the texts of the root module's files."""
    screen = Screen(plan.secrets, partial(_object_names, plan))
    plan.secrets.own_names.add(partial(_own_names, plan, written))
    inputs = {text for text in scalar_texts([plan.variables, *_inputs(plan.configuration)]) if len(text) >= 4}
    if inputs:
        given = {name: [value] for name, value in plan.variables.items()}
        screen.feeders.update(scalar_texts(list(_referenced(plan.configuration, given, screen))))
    inputs.update(filter(may_be_a_password, _forcing_texts(plan)))
    if plan.sensitive_variables or any(not is_plain(text) for text in inputs):
        _seal_everything(plan)
        screen.learn(_made_from_sensitive_variables(plan))
    # The plan leaves out locals, so what passes through one is only found by its text.
    screen.feeders |= occurring(inputs, plan.secrets.hidden_texts())
    screen.learn(screen.feeders)
    plan.secrets.learn_other_cases()
    return screen


def forcing_paths(change: ResourceChange) -> tuple[ValuePath, ...]:
    """Where the plan names none, any value may be the one."""
    return change.replace_paths or (((),) if change.action == "replace" else ())


def _forcing_texts(plan: Plan) -> set[str]:
    paths = ((change, path) for change in plan.destroyed[:MOST_SEARCHED] for path in forcing_paths(change))
    values = [[change.before_at(path), change.after_at(path)] for change, path in paths]
    return {text for text in scalar_texts(values) if not has_secret(text)}


def _seal_everything(plan: Plan) -> None:
    """Values are sealed on first use, and only then are the hidden ones known."""
    for change in searched(plan)[:MOST_SEARCHED]:
        change.old.all()
        change.new.all()


def _object_names(plan: Plan) -> Iterator[tuple[str, Value]]:
    wanted = {"id", "arn", *names("naming"), *names("scoping")}
    for change in searched(plan):
        if not (change.type.startswith("random_") or is_secret_type(change.type)):
            yield from change.old.among(wanted).items()
            yield from change.new.among(wanted).items()


def _own_names(plan: Plan, written: Callable[[], Iterable[str]]) -> Iterator[str]:
    for change in searched(plan):
        yield from filter(None, (change.address, change.previous_address))
        if change.type == "random_pet":
            yield str(change.before_at(("id",)))
    yield from (text for name, text in _object_names(plan) if isinstance(text, str) and not is_doubtful(name))
    for path, value in scalars(plan.variables):
        yield from names_under(next(step for step in path[::-1] if isinstance(step, str)), str(value))
    for text in written():
        yield from names_assigned_in(text)
    for stored in islice(plan.stored_objects().values(), MOST_SEARCHED):
        yield from filter(is_guid, scalar_texts(stored.attributes.among(listed("guid_ids"))))


def _inputs(module: dict[str, Any]) -> Iterator[Value]:
    yield from (variable.get("default") for variable in module.get("variables", {}).values())
    for call in module.get("module_calls", {}).values():
        yield from (
            each.get("constant_value")
            for each in call.get("expressions", {}).values()
            if isinstance(each, dict)
        )
        yield from _inputs(call.get("module", {}))


def _referenced(module: dict[str, Any], given: dict[str, list[Value]], screen: Screen) -> Iterator[Value]:
    """The values of the variables that an argument with a secret's name refers to."""
    declared = module.get("variables", {})
    values = {name: given.get(name) or [variable.get("default")] for name, variable in declared.items()}
    yield from (values[name] for name in declared if declared[name].get("sensitive") or secret_name(name))
    for resource in module.get("resources", ()):
        for path, expression in _expressions(resource.get("expressions", {})):
            type = resource.get("type", "")
            is_unvetted = bool(path) and screen.secrets.is_unvetted(type, str(path[0]))
            if is_unvetted or has_secret(screen.secrets.seal_unlearned(ANY_TEXT, type, path)):
                yield from _values_of(expression, values)
    for call in module.get("module_calls", {}).values():
        arguments = call.get("expressions", {}).items()
        handed_in = {
            name: list(_values_of(each, values)) for name, each in arguments if isinstance(each, dict)
        }
        yield from _referenced(call.get("module", {}), handed_in, screen)


def _expressions(body: Any, path: ValuePath = ()) -> Iterator[tuple[ValuePath, Any]]:
    """Those that refer to something, with their paths."""
    if isinstance(body, dict) and isinstance(body.get("references"), list):
        yield path, body
    elif isinstance(body, list) or (isinstance(body, dict) and "constant_value" not in body):
        for step, part in enumerate(body) if isinstance(body, list) else body.items():
            yield from _expressions(part, (*path, step))


def _values_of(expression: dict[str, Any], variables: dict[str, list[Value]]) -> Iterator[Value]:
    yield expression.get("constant_value")
    for steps in _variable_references(expression):
        for value in variables.get(steps[0], ()):
            member = value_at(value, steps[1:])
            yield value if member is None else member


def _variable_references(expression: dict[str, Any]) -> Iterator[tuple[str, ...]]:
    longer = ""
    for reference in map(str, expression.get("references", ())):  # each is followed by its shorter prefixes
        if reference.startswith("var.") and not longer.startswith((f"{reference}.", f"{reference}[")):
            yield tuple(reference.replace('["', ".").replace('"]', "").partition("[")[0].split(".")[1:])
            longer = reference


def _made_from_sensitive_variables(plan: Plan) -> Iterator[Value]:
    """An argument that reads one, but holds no mark and no copy, went through `nonsensitive()` and more."""
    readers: dict[str, list[ValuePath]] = {}
    for resource in plan.configuration.get("resources", ()) if plan.sensitive_variables else ():
        for path, expression in _expressions(resource.get("expressions", {})):
            if any(steps[0] in plan.sensitive_variables for steps in _variable_references(expression)):
                readers.setdefault(resource.get("address", ""), []).append(path)
    for change in searched(plan) if readers else ():
        for path in readers.get(without_keys(change.address), ()):
            if not has_secret(change.after_at(path)):
                yield change.after_at(path)
