"""GitHub's own OpenAPI description, from npm's @octokit/openapi. `make tools` puts it in .tools/."""

import os
from functools import cache

import jsonschema_rs
import msgspec

from tests.tools import ROOT

FILE = ROOT / ".tools/api.github.com.json"


@cache
def description():
    """None where it is not installed, which CI does not allow."""
    if FILE.exists() or os.environ.get("CI"):
        return Description(FILE.read_bytes())
    return None


class _Document(msgspec.Struct, rename={"webhooks": "x-webhooks"}):
    paths: dict[str, msgspec.Raw]
    webhooks: dict[str, msgspec.Raw]
    components: dict[str, dict[str, msgspec.Raw]]


class Description:
    def __init__(self, content):
        self._document = msgspec.json.decode(content, type=_Document)
        self._operation = cache(self._operation)
        self._validator = cache(self._validator)

    def request_errors(self, method, path, query, body):
        operation = self._operation(method, path)
        known = {p["name"]: p["schema"] for p in operation.get("parameters", []) if p["in"] == "query"}
        errors = [
            f"the query cannot have {name}={value}"
            for name, value in query.items()
            if name not in known or value not in known[name].get("enum", [value])
        ]
        if body is None:
            return errors + ["the body is missing"] * operation.get("requestBody", {}).get("required", False)
        if "requestBody" not in operation:
            return [*errors, "it takes no body"]
        unknown = body.keys() - _json_schema(operation["requestBody"])["properties"].keys()
        errors += [f"the body cannot have {name}" for name in sorted(unknown)]
        return errors + _errors(self._validator(method, path, None), body)

    def answer_errors(self, method, path, status, body):
        if str(status) not in self._operation(method, path)["responses"]:
            return [f"it never has status {status}"]
        return [] if body is None else _errors(self._validator(method, path, status), body)

    def webhook_schema(self, event, action):
        operation = msgspec.json.decode(self._document.webhooks[f"{event}-{action}".replace("_", "-")])
        return _json_schema(self._resolved(operation["post"]["requestBody"]))

    def _operation(self, method, path):
        return self._resolved(msgspec.json.decode(self._document.paths[path])[method.lower()])

    def _validator(self, method, path, status):
        operation = self._operation(method, path)
        part = operation["responses"][str(status)] if status else operation["requestBody"]
        return jsonschema_rs.Draft4Validator(_json_schema(part), validate_formats=False)

    def _resolved(self, node):
        """With references followed, and OpenAPI 3.0's `nullable` spelled as JSON Schema."""
        if isinstance(node, list):
            return [self._resolved(item) for item in node]
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            _, _, kind, name = node["$ref"].split("/")
            return self._resolved(msgspec.json.decode(self._document.components[kind][name]))
        node = {
            key: self._resolved(value) for key, value in node.items() if key not in ("example", "examples")
        }
        if node.get("required") == []:
            del node["required"]
        if node.get("nullable") is True:
            return {"anyOf": [node, {"type": "null"}], "properties": node.get("properties", {})}
        return node


def _json_schema(part):
    return part["content"]["application/json"]["schema"]


def _errors(validator, value):
    return [
        f"{'/'.join(map(str, e.instance_path))}: {e.message[-200:]}" for e in validator.iter_errors(value)
    ]
