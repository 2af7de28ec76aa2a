"""What a module's `source` names, however it is spelled, and which versions its `version` allows."""

import base64
import hashlib
import operator
import posixpath
import re
from typing import NamedTuple
from urllib.parse import parse_qs, parse_qsl, urlencode

from rules.model.patterns import lazy_pattern

PUBLIC_REGISTRIES = ("registry.terraform.io", "registry.opentofu.org")

_REGISTRY = lazy_pattern(r"(?:([\w-]+(?:\.[\w-]+)+(?::\d+)?)/)?([\w-]+/[\w-]+/[a-z0-9]+)")
_URL = lazy_pattern(r"([a-z][a-z0-9+]*)://(?:[^/]*@)?([^/]*)/(.*)")
_SCP = lazy_pattern(r"[\w.-]+@([^:/]+):/?(.*)")
_SHORTHAND = lazy_pattern(r"(github\.com|bitbucket\.org)/([^/]+/[^/]+)/?(.*)")
_CLAUSE = lazy_pattern(r"\s*(=|!=|>=|<=|>|<|~>)?\s*v?(\d{1,9}(?:\.\d{1,9}){0,2})([-+][\w.+-]+)?\s*")
_COMPARISONS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le, "!=": operator.ne}


class Address(NamedTuple):
    """It holds no user name, password or signature, so it may be shown."""

    kind: str  # "registry", "git", or else the scheme that fetches an archive
    host: str  # empty for the public registry
    package: str  # `terraform-aws-modules/vpc/aws`, `acme/modules`
    folder: str = "."
    ref: str = ""

    @property
    def is_public(self) -> bool:
        return self.kind == "registry" and not self.host

    @property
    def name(self) -> str:
        package = self.package if self.kind == "registry" else posixpath.basename(self.package)
        return package if self.folder == "." else f"{package}//{self.folder}"

    @property
    def text(self) -> str:
        """A spelling that parses to this address."""
        folder = "" if self.folder == "." else f"//{self.folder}"
        if self.kind == "registry":
            return f"{self.host or PUBLIC_REGISTRIES[0]}/{self.package}{folder}"
        ref = f"?ref={self.ref}" if self.ref else ""
        return f"{self.kind}::https://{self.host}/{self.package}{folder}{ref}"


def is_local(source: str) -> bool:
    return source.startswith(("./", "../", ".\\", "..\\"))


def parse_address(source: str) -> Address | None:
    """None for a local path, and for what Terraform would not take for a module."""
    if source.startswith("tfr://"):  # Terragrunt's spelling of a registry module
        source = source.removeprefix("tfr://").removeprefix("/").partition("?")[0]
    forced, _, rest = source.partition("::") if re.match(r"\w+::", source) else ("", "", source)
    rest, _, query = rest.partition("?")
    start = rest.find("://") + 3 if "://" in rest else 0
    package, _, folder = rest[start:].partition("//")
    package = rest[:start] + package
    ref = _parameter(query, "ref")
    if found := _SHORTHAND.fullmatch(package):
        kind, host, path, folder = "git", found[1], found[2], posixpath.join(found[3], folder)
    elif found := _SCP.fullmatch(package):
        kind, host, path = "git", found[1], found[2]
    elif found := _URL.fullmatch(package):
        kind, host, path = forced or found[1], found[2], found[3]
    elif found := _REGISTRY.fullmatch(package):
        kind, host, path = "registry", found[1] or "", found[2]
    else:
        return None
    host = "" if kind == "registry" and host.lower() in PUBLIC_REGISTRIES else host.lower()
    path = path.strip("/").removesuffix(".git")
    if kind != "git" and "ref=" not in query:
        ref = _parameter(query, "version")  # of an object in a bucket
    return Address(kind, host, path, posixpath.normpath(folder.strip("/") or "."), ref)


def _parameter(query: str, name: str) -> str:
    """A `+` is a part of a version, and no space."""
    return parse_qs(query.replace("+", "%2B")).get(name, [""])[0]


def terragrunt_version(source: str) -> str:
    """A unit has no `version`, so it names one in the address."""
    return _parameter(source.partition("?")[2], "version") if "tfr://" in source else ""


def terragrunt_stamp(source: str) -> str:
    """What Terragrunt writes beside its copy of a remote module: a digest of the address's query."""
    query = urlencode(sorted(parse_qsl(source.partition("?")[2], keep_blank_values=True)))
    digest = hashlib.sha1(query.encode(), usedforsecurity=False).digest()
    return base64.urlsafe_b64encode(digest).decode().rstrip("=")


def exact_version(constraint: str) -> str | None:
    """The only version that a constraint allows, if there is just one."""
    clause = _CLAUSE.fullmatch(constraint)
    if not clause or clause[1] not in (None, "="):
        return None
    return ".".join(map(str, _numbers(clause[2]))) + (clause[3] or "")


def allows(constraint: str, version: str) -> bool:
    """As Terraform reads a constraint: a pre-release has to be named exactly."""
    found = _CLAUSE.fullmatch(version)
    if not found or found[1]:
        return False
    if exact := exact_version(constraint):
        return exact == exact_version(version)
    clauses = constraint.split(",") if constraint.strip() else []
    is_released = not (found[3] or "").startswith("-")
    return is_released and all(_holds(clause, _numbers(found[2])) for clause in clauses)


def _holds(text: str, version: tuple[int, ...]) -> bool:
    clause = _CLAUSE.fullmatch(text)
    if not clause:
        return False
    bound = _numbers(clause[2])
    if clause[1] == "~>":
        fixed = max(clause[2].count("."), 1)
        return version >= bound and version[:fixed] == bound[:fixed]
    return bool(_COMPARISONS.get(clause[1], operator.eq)(version, bound))


def _numbers(version: str) -> tuple[int, ...]:
    return (*map(int, version.split(".")), 0, 0)[:3]
