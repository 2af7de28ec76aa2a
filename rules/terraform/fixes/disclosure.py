"""Whether an edit would copy into the source a word that may be a secret of the state or of CI."""

import re
from collections.abc import Iterable

from rules.model.findings import Edit
from rules.model.tokens import TOKEN
from rules.model.values import Value, scalars
from rules.model.words import words
from rules.terraform.hcl.syntax import HclFile
from rules.terraform.trace.forcing_value import ForcingValue
from rules.terraform.trace.values import history

_SHORTEST = 3  # characters; anything shorter is a counter or a joint


def discloses(edits: Iterable[Edit], forced: ForcingValue) -> bool:
    """A word that nothing vouches for may be written only if the value's own source has it already."""
    hidden = " ".join(_words_in([forced.before, forced.after]) - _words_in(list(forced.screened)))
    written = {word for edit in edits for word in words(re.sub(r"\\[nrt]", " ", edit.text))}
    copied = [word for word in written if len(word) >= _SHORTEST and word in hidden]
    sources = [file.content.lower() for file in _committed_files(forced)] if copied else []
    return any(all(word.encode() not in source for source in sources) for word in copied)


def _words_in(values: list[Value]) -> set[str]:
    return {word for _, each in scalars(values) for word in words(TOKEN.sub(" ", str(each)))}


def _committed_files(forced: ForcingValue) -> set[HclFile]:
    """At base and at head. A tfvars file is left out, since one with secrets is often kept out of git."""
    nodes = (node for value in (forced.old_value, forced.value) if value for node in history(value))
    files = {node.expr.owner.file for node in nodes if node.expr}
    return {file for file in files if file.is_code and ".tfvars" not in file.name}
