"""The plan's `configuration` and `variables`, whose constants are secrets as often as any value."""

from collections.abc import Iterator
from typing import Any

from rules.plan.json_layout import Document
from rules.plan.model import Value, ValuePath
from rules.secrets import Secrets
from rules.secrets.known import leaves
from rules.secrets.names import Kind, is_identifier, kind_of


def _members(parent: Any, name: str) -> dict[str, dict[str, Any]]:
    """`variables`, `outputs` or `module_calls`."""
    members = parent.get(name) if isinstance(parent, dict) else None
    return {k: v for k, v in members.items() if isinstance(v, dict)} if isinstance(members, dict) else {}


def root_module(document: Document) -> dict[str, Any]:
    return (document.configuration and document.configuration.root_module) or {}


def sensitive_variables(module: Any) -> set[str]:
    return {name for name, variable in _members(module, "variables").items() if variable.get("sensitive")}


def secret_constants(document: Document) -> Iterator[Any]:
    root = root_module(document)
    given = {name: variable.value for name, variable in (document.variables or {}).items()}
    yield from _module_secrets(root, given)
    for provider in ((document.configuration and document.configuration.provider_config) or {}).values():
        for name, expression in _members(provider, "expressions").items():
            yield from _if_named(name, expression.get("constant_value"))


def _module_secrets(module: Any, given: dict[str, Any]) -> Iterator[Any]:
    sensitive = sensitive_variables(module)
    defaults = {name: variable.get("default") for name, variable in _members(module, "variables").items()}
    for name, value in [*given.items(), *defaults.items()]:
        yield from [value] if name in sensitive else _if_named(name, value)
    for output in _members(module, "outputs").values():
        if output.get("sensitive") and isinstance(output.get("expression"), dict):
            yield output["expression"].get("constant_value")
    for call in _members(module, "module_calls").values():
        arguments = {
            name: given.get("constant_value") for name, given in _members(call, "expressions").items()
        }
        yield from _module_secrets(call.get("module"), arguments)


def _if_named(name: str, value: Any) -> Iterator[str]:
    if isinstance(value, str) and kind_of(name) is Kind.SECRET:
        yield from (leaf for leaf in leaves(value) if not is_identifier(leaf))


def sealed_module(module: Any, secrets: Secrets) -> dict[str, Value]:
    """The same layout, with what an analysis does not read left out."""
    if not isinstance(module, dict):
        return {}
    resources = module.get("resources")
    sealed: dict[str, Value] = {
        "resources": [
            _sealed_block(resource, secrets)
            for resource in (resources if isinstance(resources, list) else ())
            if isinstance(resource, dict)
        ],
        "module_calls": {
            name: _sealed_block(call, secrets) for name, call in _members(module, "module_calls").items()
        },
        "outputs": {
            name: _sealed_declaration(name, output, secrets)
            for name, output in _members(module, "outputs").items()
        },
        "variables": {
            name: _sealed_declaration(name, variable, secrets)
            for name, variable in _members(module, "variables").items()
        },
    }
    return {name: part for name, part in sealed.items() if part}


def _sealed_block(block: dict[str, Any], secrets: Secrets) -> dict[str, Value]:
    sealed = {name: part for name, part in block.items() if name != "provisioners"}
    for name, part in sealed.items():
        if name == "module":
            sealed[name] = sealed_module(part, secrets)
        elif name == "source":
            sealed[name] = secrets.seal(part)
        elif name.endswith(("expression", "expressions")):
            sealed[name] = _sealed_expression(part, secrets, str(block.get("type", "")), ())
    for name in sensitive_variables(block.get("module")) & _members(sealed, "expressions").keys():
        sealed["expressions"][name] = _sealed_expression(
            block["expressions"][name], secrets, "", (name,), True
        )
    return sealed


def _sealed_declaration(name: str, declaration: dict[str, Any], secrets: Secrets) -> dict[str, Value]:
    sealed = {key: part for key, part in declaration.items() if key != "description"}
    marked = bool(declaration.get("sensitive"))
    if "default" in sealed:
        sealed["default"] = secrets.seal(sealed["default"], "", (name,), marked)
    if "expression" in sealed:
        sealed["expression"] = _sealed_expression(sealed["expression"], secrets, "", (name,), marked)
    return sealed


def _sealed_expression(
    part: Any, secrets: Secrets, type: str, path: ValuePath, marked: bool = False
) -> Value:
    if isinstance(part, list):
        return [_sealed_expression(item, secrets, type, (*path, at)) for at, item in enumerate(part)]
    if not isinstance(part, dict):
        return secrets.seal(part, type, path)
    if "constant_value" in part:
        return {"constant_value": secrets.seal(part["constant_value"], type, path, marked)}
    if isinstance(part.get("references"), list):
        return part
    label = _members({"block": part}, "block").get("name", {}).get("constant_value")
    secret_pair = isinstance(label, str) and kind_of(label) is Kind.SECRET
    return {
        name: _sealed_expression(inner, secrets, type, (*path, name), secret_pair and name == "value")
        for name, inner in part.items()
    }
