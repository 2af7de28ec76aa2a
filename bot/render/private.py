"""What a release is given from outside the repository, which is most likely kept out of it for a reason."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from bot.render.checkout import LIMITS, Checkout
from bot.render.programs import Contents, RenderError
from rules.model.errors import InputError
from rules.source.yaml_reader import read_yaml

_COMMA = re.compile(r"(?<!\\),")
_LIST = re.compile(r"=\{(.*?)\}")
_JSON_STRING = re.compile(r'("(?:[^"\\]|\\.)*")(\s*:)?')


def private_files(paths: Iterable[str], root: Path, *sides: Checkout) -> dict[str, bytes]:
    """Those that are on disk and in neither side, as decrypted values are. They count for both."""
    outside = (path for path in paths if not any(path in side for side in sides))
    return {path: (root / path).read_bytes() for path in outside if (root / path).is_file()}


def private_values(files: Contents, flags: Sequence[str], root: Path) -> Iterator[str]:
    """Those in `files` and in Helm's flags. A file that cannot be searched for them stops the rendering."""
    files = dict(files)
    for flag, argument in _with_arguments(flags):
        if flag in ("--values", "-f"):
            files |= private_files(argument.split(","), root)
        elif flag == "--set-file":
            read = private_files(_set_to(argument), root).values()
            yield from (content.decode(errors="replace").strip() for content in read)
        elif flag.startswith("--set"):
            yield from _set_to(argument)
    for path, content in files.items():
        try:
            documents = read_yaml(content, path, LIMITS)
        except InputError:  # its message may quote the file
            raise RenderError(f"{path} cannot be read as YAML, so its values cannot be hidden.") from None
        yield from (node.text for document in documents for node in document.walk())


def _with_arguments(flags: Sequence[str]) -> Iterator[tuple[str, str]]:
    """`--set=a=1`, or `--set` and then `a=1`."""
    for flag, following in zip(flags, [*flags[1:], ""], strict=False):
        name, has_argument, argument = flag.partition("=")
        yield name, argument if has_argument else following


def _set_to(settings: str) -> Iterator[str]:
    """The values of `a=1,b={2,3}`, of `a="json"` and of a literal with commas."""
    values = [each.partition("=")[2] for each in (settings, *_COMMA.split(settings))]
    values += (item for items in _LIST.findall(settings) for item in _COMMA.split(items))
    yield from (value.replace("\\,", ",") for value in values)
    for text, is_a_key in _JSON_STRING.findall(settings):
        with suppress(ValueError):
            yield from [] if is_a_key else [json.loads(text)]
