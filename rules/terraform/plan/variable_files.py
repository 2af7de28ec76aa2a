"""The secrets in a planned folder's variables and locals. No plan has locals, and a text plan has neither."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from rules.model.options import Limits
from rules.model.patterns import lazy_pattern
from rules.secrets import Secrets
from rules.secrets.assignments import assigned
from rules.secrets.names import NameKind, name_kind, names_a_password, names_a_secret_file
from rules.secrets.randomness import may_be_a_password

_DESCRIBED = lazy_pattern(
    r'\bvariable +"([\w-]+)" *\{(?:(?!variable +")[\s\S]){0,400}?\bdescription *= *"([^"\n]*)'
)
_FILE = lazy_pattern(r'\bfile\("(?:\$\{path\.(?:module|root)\}/)?([\w./-]+)"')


def folder_texts(folder: Path, limits: Limits) -> list[str]:
    paths = (path for pattern in ("*.tfvars", "*.tfvars.json", "*.tf") for path in folder.glob(pattern))
    return list(_texts(paths, limits))


def learn_variables(secrets: Secrets, texts: list[str], folder: Path, limits: Limits) -> None:
    read = {folder / path for text in texts for path in _FILE.findall(text) if names_a_secret_file(path)}
    secrets.learn_passwords([text.strip() for text in _texts(read, limits)])
    declared = (each for text in texts for each in _DESCRIBED.findall(text))
    described = {name for name, description in declared if names_a_password(name, description)}

    def password_or_open(name: str) -> NameKind:
        return NameKind.SECRET if name in described or names_a_password(name) else NameKind.OPEN

    for text in texts:
        values = (text[start:end] for start, end in assigned(text, _secret_or_open))
        for value in filter(may_be_a_password, values):
            secrets.learn(value)
        secrets.learn_passwords([text[start:end] for start, end in assigned(text, password_or_open)])


def _texts(paths: Iterable[Path], limits: Limits) -> Iterator[str]:
    for path in paths:
        with suppress(OSError):  # Terraform could not read it either
            if path.is_file() and path.stat().st_size <= limits.source_file_bytes:
                yield path.read_text(encoding="utf-8", errors="replace")


def _secret_or_open(name: str) -> NameKind:
    """Scripts and environments also hold names, which a report needs."""
    return NameKind.SECRET if name_kind(name) is NameKind.SECRET else NameKind.OPEN
