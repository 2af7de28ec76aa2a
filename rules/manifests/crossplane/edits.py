"""Walks `spec.forProvider` at base and head beside the Terraform schema, and lists the edited arguments."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from typing import Any, Literal, NamedTuple

from rules.knowledge import document
from rules.knowledge.catalog import Indirect, lookup
from rules.knowledge.catalog.conditions import value_at
from rules.knowledge.catalog.model import Field
from rules.manifests.changed_nodes import member_path
from rules.manifests.crossplane.kinds import Kind
from rules.manifests.crossplane.links import LinkSwap, link_swap
from rules.manifests.kustomize.merging import strategic_merge
from rules.manifests.model import Manifest, Pair
from rules.model.values import is_empty
from rules.source.yaml_nodes import Node, plain
from rules.values.differences import Positions, canonical, paired_as_set, paired_by_position
from rules.values.spelling import same_json

SetBy = Literal["value", "block", "reference", "secret"]

_REFERENCE = re.compile(r"(.+?)(Refs?|Selector)")


class ArgumentPath(NamedTuple):
    names: tuple[str, ...] = ()  # in the schema
    argument: str = ""  # as the controller names it: `node_config.0.service_account`
    member: str = "spec.forProvider"  # as head spells it
    within_set: str = ""  # the outermost set of blocks that holds it
    old_argument: str = ""  # differs from `argument` if a block has moved
    gone: tuple[tuple[str, ...], ...] = ()  # the blocks around it whose element head no longer has


class EditedArgument(NamedTuple):
    place: ArgumentPath
    field: Field | None  # None for one that no catalog has
    before: Node | None
    after: Node | None
    via: SetBy = "value"
    link: LinkSwap | None = None


class ArgumentDiffer:
    def __init__(
        self, pair: Pair, kind: Kind, folders: Sequence[str], configured_project: Callable[[], str] = str
    ) -> None:
        self.pair, self.kind, self.folders = pair, kind, folders
        self._configured_project = configured_project
        self.facts = document("crossplane")[kind.family]

    def edits(self) -> list[EditedArgument]:
        """The object was created from `initProvider` too, but what only that sets is never updated."""
        pair = self.pair
        after, ignored = (pair.after.node.get("spec", key) for key in ("forProvider", "initProvider"))
        return list(self._block(_with_initial(pair.before), after, ignored, ArgumentPath()))

    def _block(
        self, before: Node | None, after: Node | None, ignored: Node | None, at: ArgumentPath
    ) -> Iterator[EditedArgument]:
        targets: dict[tuple[str, Field | None], list[tuple[str, SetBy]]] = {}
        for key in dict.fromkeys(key for side in (after, before, ignored) if side for key in side.fields):
            name, field, via = self._target(at, key)
            targets.setdefault((name, field), []).append((key, via))
        for (name, field), keys in targets.items():
            old, new, initial = (_setting(side, keys) for side in (before, after, ignored))
            written = new or old
            if not written or (initial and not new):
                continue
            terraform_name = field.path.rpartition(".")[2] if field else name
            member = member_path(at.member, written.key)
            argument, old_argument = at.argument + terraform_name, at.old_argument + terraform_name
            place = ArgumentPath((*at.names, name), argument, member, at.within_set, old_argument, at.gone)
            was, now = old and old.node, new and new.node
            if plain(was) == plain(now) and old and new and old.via == new.via:
                continue
            if vias := {each.via for each in (old, new) if each} - {"value"}:
                yield EditedArgument(place, field, was, now, min(vias))
            elif field and field.is_block:
                yield from self._blocks(was, now, initial and initial.node, field, place)
            elif not self._is_same(name, field, was, now):
                link = self._link(was, now, before.string(f"{name}Project") if before else "")
                if not (link and field and link.is_ignored(self.kind.terraform_type, field.path)):
                    yield EditedArgument(place, field, was, now, link=link)

    def _link(self, before: Node | None, after: Node | None, stated_project: str) -> LinkSwap | None:
        """A field may have a project of its own, as `subnetwork` has `subnetworkProject`."""
        link = link_swap(before.text, after.text) if before and after else None
        if not link or link.change == "url":
            return link
        places = ("spec", "forProvider"), ("spec", "initProvider"), ("status", "atProvider")
        stated = (side.node.string(*place, "project") for side in self.pair for place in places)
        project = stated_project or next(filter(None, stated), "") or self._configured_project()
        return link._replace(own_project=project)

    def _target(self, at: ArgumentPath, key: str) -> tuple[str, Field | None, SetBy]:
        """The argument that a key sets, by its value or by naming another object."""
        candidates: list[tuple[str, SetBy]] = [(key, "value")]
        if key.endswith("SecretRef"):
            candidates.append((key.removesuffix("SecretRef"), "secret"))
        if reference := _REFERENCE.fullmatch(key):
            stem = reference[1]
            names = stem, f"{stem}s", self.facts["references"].get(stem, stem)
            candidates += [(name, "reference") for name in names]
        for name, via in candidates:
            if field := lookup(self.kind.terraform_type, (*at.names, name), None, self.folders).field:
                return name, field, via
        return key, None, "value"

    def _blocks(
        self, before: Node | None, after: Node | None, ignored: Node | None, field: Field, at: ArgumentPath
    ) -> Iterator[EditedArgument]:
        olds, news, initials = map(members, (before, after, ignored))
        is_set = field.shape == "block-set"
        if len(block_values(before, field)) != len(block_values(after, field)):
            yield EditedArgument(at, field, before, after, "block")
        written = after or before
        is_list = written is not None and isinstance(written.value, list)
        paired = paired_as_set if is_set else paired_by_position
        key = self.facts.get("block_keys", {}).get(f"{self.kind.terraform_type}.{field.path}")
        pairs = _paired_by(key, olds, news) if key else paired(list(map(plain, olds)), list(map(plain, news)))
        for was, now in pairs:
            old = None if was is None else olds[was]
            new = None if now is None else news[now]
            position = (was if now is None else now) or 0
            inside = at._replace(
                argument=f"{at.argument}.{position}.",
                old_argument=f"{at.old_argument}.{position if was is None else was}.",
                member=f"{at.member}[{position}]" if is_list else at.member,
                within_set=at.within_set or (at.member if is_set and is_list else ""),
                gone=at.gone if new else (*at.gone, at.names),
            )
            initial = initials[position] if position < len(initials) else None
            yield from self._block(old, new, initial, inside)

    def _is_same(self, name: str, field: Field | None, before: Node | None, after: Node | None) -> bool:
        """Whether these are spellings between which the Terraform provider sees no difference."""
        if field and field.shape == "set" and before and after:
            olds, news = ({canonical(plain(each)) for each in members(side)} for side in (before, after))
            return olds == news
        if not (before and after and before.text and after.text):
            sides = plain(before), plain(after)
            # Whether an empty value differs from none is the catalog's to say.
            is_in_doubt = field and None in sides and ("" in sides or not field.computed)
            return all(map(is_empty, sides)) and not is_in_doubt
        old, new = before.text, after.text
        path = field and f"{self.kind.terraform_type}.{field.path}"
        if path in self.facts.get("json_by_value", ()):
            return old == new or same_json(old, new)
        if path in self.facts.get("caseless", ()):
            return old.lower() == new.lower()
        if name in self.facts.get("labels", ()):
            old, new = (each.replace(" ", "").lower() for each in (old, new))
        return old == new


def _paired_by(key: str, olds: list[Node], news: list[Node]) -> Iterator[Positions]:
    """A block returns to its key's old position if the list is still that long. Others fill the gaps."""
    old_at, new_at = (
        {str(value_at(plain(each), [key], ())): at for at, each in enumerate(side)} for side in (olds, news)
    )
    kept = {old_at[name]: now for name, now in new_at.items() if old_at.get(name, len(news)) < len(news)}
    yield from kept.items()
    gone, added = set(range(len(olds))) - set(kept), set(range(len(news))) - set(kept.values())
    yield from zip_longest(sorted(gone), sorted(added))


def _with_initial(manifest: Manifest) -> Node | None:
    arguments, initial = (manifest.node.get("spec", key) for key in ("forProvider", "initProvider"))
    return (
        strategic_merge(initial, arguments, built_in=False) if initial and arguments else initial or arguments
    )


def arguments_of(manifest: Manifest) -> dict[str, Any]:
    """What a managed resource sets, with a stand-in for each value that it takes from another object."""
    arguments = _with_stand_ins(plain(_with_initial(manifest)))
    return arguments if isinstance(arguments, dict) else {}


def _with_stand_ins(value: Any) -> Any:
    if not isinstance(value, dict):
        return list(map(_with_stand_ins, value)) if isinstance(value, list) else value
    references = ((_REFERENCE.fullmatch(str(key)), each) for key, each in value.items())
    stand_ins = {
        name: Indirect(str(each))
        for found, each in references
        if found
        for name in (found[1].removesuffix("Secret"), f"{found[1]}s")
    }
    return stand_ins | {key: _with_stand_ins(each) for key, each in value.items()}


class _Setting(NamedTuple):
    key: str
    node: Node
    via: SetBy


def _setting(block: Node | None, keys: list[tuple[str, SetBy]]) -> _Setting | None:
    """What decides the argument: its value, unless a reference is resolved each time."""
    found = [_Setting(key, node, via) for key, via in keys if block and (node := block.get(key))]
    return max(
        found,
        key=lambda each: (resolves_always(each.node), each.via == "value", not each.key.endswith("Selector")),
        default=None,
    )


def resolves_always(reference: Node | None) -> bool:
    return any(each.string("policy", "resolve") == "Always" for each in members(reference))


def block_values(node: Node | None, field: Field) -> list[Any]:
    """A set holds each of its elements once."""
    values = list(map(plain, members(node)))
    return list({canonical(each): each for each in values}.values()) if field.shape == "block-set" else values


def members(node: Node | None) -> list[Node]:
    """A single block is a list of one in older API versions, and an object in newer ones."""
    if node is None:
        return []
    return node.items if isinstance(node.value, list) else [node]
