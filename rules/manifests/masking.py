"""Values and source lines for display. Nothing from a manifest is shown except through here."""

import json
from collections.abc import Iterable, Iterator
from functools import partial

from rules.manifests.files import Files
from rules.manifests.hidden import SecretFinder
from rules.manifests.model import FieldChange, Pair
from rules.manifests.traced import origins
from rules.model.findings import Difference, Excerpt, Location, Side
from rules.model.options import Options
from rules.model.patterns import lazy_pattern
from rules.model.tokens import HIDDEN, display
from rules.model.values import Value, ValuePath
from rules.secrets import Secrets
from rules.secrets.known import Span
from rules.secrets.leaving import LastPass
from rules.secrets.masking import MaskedFile, unread_yaml_spans, yaml_spans
from rules.secrets.names import is_doubtful
from rules.secrets.screening import Screen
from rules.source.yaml_nodes import Node
from rules.values.display import shown

_LONGEST_QUOTED = 120
_STEP = lazy_pattern(r'"[^"]*"|[^.\[\]"]+')


class Masking:
    def __init__(self, base: Files, head: Files, options: Options) -> None:
        self.sides: dict[Side, Files] = {"base": base, "head": head}
        self.options, self.show_values = options, options.show_values
        self.secrets = Secrets(options)
        self.finder = SecretFinder(options, self.secrets.learn)
        self.screen = screen = Screen(self.secrets)
        self.last_pass = LastPass(lambda code: display(screen.text(code)), screen.keys)
        self.secret_lines: dict[str, list[int]] = {}
        self._found: dict[Node, list[Node]] = {}
        self._composed: list[Node] = []
        self._feeding: set[Node] = set()  # written values that are copied into a secret
        self._hidden: dict[tuple[Side, str], list[Node]] = {}
        self._files: dict[tuple[Side, str], MaskedFile] = {}

    def digest(self, *values: object) -> str:
        return self.secrets.digest(json.dumps(values, sort_keys=True))

    def difference(self, pair: Pair, change: FieldChange) -> Difference:
        before, after = shown(*self._values(pair, change), self.show_values)
        member = self.secrets.hide(change.member) if change.member != change.attribute else None
        return Difference(change.attribute, change.cause, before, after, member, trace=change.trace)

    def quotable(self, pair: Pair, change: FieldChange) -> tuple[str, str] | None:
        """The two values as the controller's error would spell them, if they are short and no secret."""
        nodes = change.before, change.after
        if not self.show_values or any(node and not node.text for node in nodes):
            return None
        old, new = (node.text if node else "" for node in nodes)
        unmasked = self._values(pair, change) == tuple(node and node.value for node in nodes)
        return (old, new) if unmasked and max(len(old), len(new)) <= _LONGEST_QUOTED else None

    def _values(self, pair: Pair, change: FieldChange) -> tuple[Value, Value]:
        self._look_at_composed()
        hidden = {node for manifest in pair for node in self._find(manifest.node)}
        for side, manifest in zip(self.sides, pair, strict=True):
            self._hidden_in(side, manifest.path)

        def masked(node: Node | None, path: ValuePath) -> Value:
            if node is None or node in hidden or self._copies_secret(node):
                return HIDDEN if node else None
            if isinstance(node.value, dict):
                return {
                    self.secrets.hide(key): masked(each, (*path, key)) for key, each in node.value.items()
                }
            if isinstance(node.value, list):
                return [masked(each, path) for each in node.value]
            text = self.screen.manifest_text(node.text, path)
            return node.value if text == node.text else text

        steps = tuple(each.strip('"') for each in _STEP.findall(change.member))
        nodes = [node for node in (change.before, change.after) if node]
        # What replaces a password is one too.
        if steps and is_doubtful(steps[-1]) and not hidden.isdisjoint(nodes):
            self.secrets.learn_passwords([node.text for node in nodes])
        self.screen.study(masked(change.before, steps), masked(change.after, steps))
        self.screen.settle()
        values = masked(change.before, steps), masked(change.after, steps)
        self.screen.vouch_for_copies(list(values))
        return values

    def _find(self, document: Node) -> list[Node]:
        """A secret that is found here is also hidden wherever else it turns up."""
        if document not in self._found:
            self.secrets.own_names.add(partial(names_in, document))
            self._found[document] = list(self.finder.values(document))
        return self._found[document]

    def follow(self, *documents: Node) -> None:
        """Hide the written values that end up as secrets in these composed documents."""
        self._composed += documents

    def feeds_a_secret(self, location: Location) -> None:
        """Hide the values on this line. It must be said before any excerpt of the file is made."""
        nodes = (node for each in self.sides[location.side].documents(location.path) for node in each.walk())
        self._feeding.update(node for node in nodes if node.text and node.line == location.line)

    def _look_at_composed(self) -> None:
        """Put off until something is shown, which for most changes is never."""
        while self._composed:
            document = self._composed.pop()
            sure: set[str] = set()
            found = list(SecretFinder(self.options, sure.add).values(document))
            for node in found:
                if node.text in sure or "\n" not in node.text:  # not one that is hidden only for its length
                    self._feeding.update(hop.node for hop in origins(node))
            for secret in sure:
                self.secrets.learn(secret)

    def _copies_secret(self, node: Node) -> bool:
        written = origins(node) if node.text else []
        is_file = bool(written) and "\n" in node.text.strip()
        return is_file or any(
            hop.node in self._feeding or hop.node in self._find(hop.owner.node) for hop in written
        )

    def excerpt(self, location: Location) -> Excerpt:
        return self._file(location).excerpt(location.line)

    def hides(self, location: Location) -> bool:
        """YAML ends a line at more characters than git does, so the line is found by its place."""
        file, line = self._file(location), (location.line, location.line)
        content = self.sides[location.side].text(location.path).encode()
        return any(file.line_at(start) in file.secret_lines for start, _ in yaml_spans(content, [line]))

    def _hidden_in(self, side: Side, path: str) -> list[Node]:
        if (side, path) not in self._hidden:
            documents = self.sides[side].documents(path)
            self._hidden[side, path] = [node for each in documents for node in self._find(each)]
        return self._hidden[side, path]

    def _file(self, location: Location) -> MaskedFile:
        """This also records the file's secret lines, on both sides: a hunk of the diff quotes both."""
        self._look_at_composed()
        path = location.path
        if (location.side, path) not in self._files:
            hidden = {side: self._hidden_in(side, path) for side in self.sides}
            for side, files in self.sides.items():
                content = files.text(path).encode()
                value_spans = (
                    [(0, len(content))]
                    if path in files.errors
                    else _every_value(content, files.documents(path))
                )
                feeding = [
                    node for each in files.documents(path) for node in each.walk() if node in self._feeding
                ]
                secret_spans = _spans(content, hidden[side] + feeding)
                file = MaskedFile(content, self.secrets, self.show_values, secret_spans, value_spans)
                self._files[side, path] = file
                self.secret_lines[f"{side}:{path}"] = file.secret_lines
        return self._files[location.side, path]


def names_in(document: Node) -> list[str]:
    metadata = document.get("metadata")
    return [metadata.string("name"), metadata.string("namespace")] if metadata else []


def _every_value(content: bytes, documents: list[Node]) -> Iterator[Span]:
    """A value that a repeated key overrides is in no document, so every line that they lack counts too."""
    yield from _spans(content, (node for each in documents for node in each.walk() if node.text))
    yield from unread_yaml_spans(content, {node.line for each in documents for node in each.walk()})


def _spans(content: bytes, nodes: Iterable[Node]) -> Iterator[Span]:
    return yaml_spans(content, ((node.line, node.end_line) for node in nodes))
