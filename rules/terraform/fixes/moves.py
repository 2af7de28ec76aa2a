"""`moved` blocks: as few as say it all, in a file where they are allowed."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property, partial

from rules.model.addresses import Key, keyed, levels, module_address, split, within
from rules.model.findings import Edit
from rules.terraform.fixes import hcl_text
from rules.terraform.hcl.syntax import Block, Expr, HclFile
from rules.terraform.plan.model import ResourceChange
from rules.terraform.trace.revisions import StackRevisions
from rules.terraform.trace.scope import Scope


class Moves:
    """`targets` gives each old address its new one."""

    def __init__(self, revisions: StackRevisions, targets: Mapping[str, str]) -> None:
        self.revisions, self.targets = revisions, targets
        self._stored: dict[str, list[ResourceChange]] = defaultdict(list)  # under each module and resource
        for change in revisions.index.changes.values():
            if change.action != "create" and change.mode != "data":
                for prefix in _prefixes(change.address):
                    self._stored[prefix].append(change)
        # Where a module call moves as well, a block inside the module would lead to the same address twice.
        ends = ((split(old), split(new)) for old, new in targets.items())
        self._with_their_module = {new[1] for old, new in ends if old[0] != new[0]}
        self._taken = set(targets.values())
        self._moves_whole = cache(self._can_move_whole)

    def statement(self, old: str) -> tuple[str, str]:
        """The widest move that holds: a whole module, a whole resource, or the one instance."""
        whole = self._widest(old, self.targets[old])
        if not split(whole[0])[1]:  # a module, whose own `moved` blocks go with it
            return whole[0], self._earliest_name(*whole)
        if split(old)[0] and split(old)[2] == split(self.targets[old])[2]:
            blocks = _prefixes(old)[-1], _prefixes(self.targets[old])[-1]
            if self._relabelling(*blocks) in self._relabellings:
                return blocks
        return self._widest(old, self._before_its_modules_move(old, self.targets[old]))

    @cached_property
    def _relabellings(self) -> set[tuple[str, str, str]]:
        """Each is written in a module, and so holds for all its calls. A second block would be a cycle."""
        statements = {self._widest(old, new) for old, new in self.targets.items()}
        return {found for each in statements if (found := self._relabelling(*each))}

    def _relabelling(self, source: str, target: str) -> tuple[str, str, str] | None:
        scope, file = self._home(source, target)
        return (file.path, split(source)[1], split(target)[1]) if file and scope.address else None

    def _earliest_name(self, source: str, call: str) -> str:
        """Only one block may lead to a nested call. If its parent has one, it takes the last step."""
        calls = split(call)[0]
        holder = self.revisions.head.scope(calls[:-1]) if calls[1:] else None
        if not holder:
            return call
        moved = _ends(holder.module.blocks("moved"))
        inside = partial(within, holder.address)
        origins = {inside(end.text): inside(start.text) for start, end in moved}
        earliest = call
        while earliest in origins and earliest != source:
            earliest = origins.pop(earliest)
        return call if earliest == source else earliest

    def _widest(self, old: str, new: str) -> tuple[str, str]:
        for source in _prefixes(old):
            rest = old.removeprefix(source)
            target = new.removesuffix(rest)
            if rest and new.endswith(rest) and target in _prefixes(new) and self._moves_whole(source, target):
                return source, target
        return old, new

    def _before_its_modules_move(self, old: str, new: str) -> str:
        """The `moved` blocks that the new module has itself will take the last steps."""
        calls, resource, key = split(new)
        # Between instances of one call, that block would lead back to the start: Terraform sees a cycle.
        is_another_call = [name for name, _ in calls] != [name for name, _ in split(old)[0]]
        instance = self.revisions.head.instance(new) if calls else None
        # Only one block may lead to an address, and one in someone else's module cannot be redirected.
        is_fixed = instance and calls == split(old)[0] and self.revisions.ownership.is_vendored(instance)
        moved = instance.scope.module.blocks("moved") if instance and (is_another_call or is_fixed) else ()
        earlier = [within(module_address(calls), name) for name in _earlier_names(moved, resource, key)]
        return new if not earlier or (is_fixed and old in earlier) else earlier[-1]

    def is_misdirected(self, old: str) -> bool:
        """A `moved` block took it to the wrong place, and did not only rename a module around it."""
        previous = self.revisions.index.changes[old].previous_address
        if not previous:
            return False
        stored, moved = list(levels(previous)), list(levels(old))
        while stored and moved and stored[-1] == moved[-1]:
            del stored[-1], moved[-1]
        return not moved or list(levels(self.targets[old])[: len(moved)]) != moved

    def is_refused(self, old: str) -> bool:
        """Before 1.3, Terraform let no `moved` block name anything inside a remote module."""
        if not self.revisions.plan.terraform_version.startswith(("1.1.", "1.2.")):
            return False
        ends = map(split, self.statement(old))
        holders = (calls if resource else calls[:-1] for calls, resource, _ in ends)
        scopes = map(self.revisions.head.scope, filter(None, holders))
        return self.revisions.head.has_source and any(scope and not scope.module.folder for scope in scopes)

    def _can_move_whole(self, source: str, target: str) -> bool:
        is_same_kind = bool(split(source)[1]) == bool(split(target)[1])
        if not is_same_kind or f"{target}.".startswith(f"{source}.") or self._stored.get(target):
            return False
        if self._is_declared(source) and not target.endswith("]"):
            return False
        inside = {each.address: target + each.address.removeprefix(source) for each in self._stored[source]}
        if self._must_move_whole(source, inside):  # those without a match are destroyed either way
            inside = {old: new for old, new in inside.items() if old in self.targets or new in self._taken}
        return all(self.targets.get(old) == new for old, new in inside.items())

    def _must_move_whole(self, source: str, inside: Iterable[str]) -> bool:
        """A module instance that is gone, with an object that cannot leave it alone."""
        if split(source)[1] or not source.endswith("]") or not any(map(self._is_tied_to_its_module, inside)):
            return False
        if self.revisions.plan.capabilities.lists_unchanged:
            return source not in self.revisions.index.live_modules
        *outer, (name, key) = split(source)[0]
        holder = self.revisions.head.scope(tuple(outer))
        keys = holder.keys(f"module.{name}") if holder else None
        return keys is not None and key not in keys

    def _is_tied_to_its_module(self, old: str) -> bool:
        """It goes to another instance of its module, to an address that a block of that module leads to.

        Terraform refuses a second block to that address, and sees a cycle in one to that block's start.
        """
        new = self.targets.get(old, old)
        (calls, resource, key), old_calls = split(new), split(old)[0]
        is_rekeyed = calls != old_calls and [name for name, _ in calls] == [name for name, _ in old_calls]
        scope = self.revisions.head.scope(calls) if is_rekeyed else None
        moved = _ends(scope.module.blocks("moved")) if scope else []
        return any(end.text == keyed(resource, key) for _, end in moved)

    def is_ambiguous(self, old: str) -> bool:
        """No `moved` block can take it there."""
        return self.statement(old)[0] == old and self._is_tied_to_its_module(old)

    def _is_declared(self, address: str) -> bool:
        """Terraform refuses to move a whole block that is still there. One that we cannot see may be."""
        calls, resource, _ = split(address)
        if address.endswith("]") or not (self.revisions.head.has_source or self.revisions.plan.configuration):
            return not address.endswith("]")
        scope = self.revisions.head.scope(calls if resource else calls[:-1])
        return bool(scope and scope.block(resource or f"module.{calls[-1][0]}"))

    def edits(self, old: str) -> list[Edit] | None:
        """Empty if the source has the block already; None if there is no source to edit."""
        source, target = self.statement(old)
        scope, file = self._home(source, target)
        if not file:
            return None
        if scope.address:
            source, target = (address.removeprefix(f"{scope.address}.") for address in (source, target))
        previous = self.revisions.index.changes[old].previous_address
        outside = [] if file in scope.module.files else file.body.nested("moved")
        written = _ends(scope.module.blocks("moved") + outside)
        edits = hcl_text.append(file, hcl_text.moved_block(source, target))
        origins = {end.text: start.text for start, end in written}
        oldest = source
        while oldest in origins:
            oldest = origins.pop(oldest)
        for start, end in written:
            if (start.text, end.text) in ((source, target), (previous, target)):
                return []
            if (start.text, end.text) == (target, source):  # renamed back: the two blocks would form a cycle
                return [hcl_text.replace(start, source), hcl_text.replace(end, target)]
            if end.text == source and self.is_misdirected(old):
                edits = [hcl_text.replace(end, target)]
            elif end.text == target:  # only one block may lead to an address, so they form a chain
                edits.append(hcl_text.replace(end, oldest))
        return edits

    def _home(self, source: str, target: str) -> tuple[Scope, HclFile | None]:
        """A new label goes in its own module, for all its callers. Keys belong to this stack alone."""
        head = self.revisions.head
        (calls, resource, key), (new_calls, new_resource, new_key) = split(source), split(target)
        is_relabelled = calls == new_calls and resource and key is None and new_key is None
        scope = head.scope(calls) if is_relabelled and (calls or head.inputs.unit) else None
        is_alone = new_resource not in self._with_their_module
        instance = scope.instance(new_resource, None) if scope and is_alone else None
        if (
            instance
            and not self.revisions.ownership.is_vendored(instance)
            and not instance.block.file.is_json
        ):
            return instance.scope, instance.block.file
        if not head.source or not head.has_source:
            return head.root, None
        first = head.root.block(f"module.{new_calls[0][0]}" if new_calls else new_resource)
        path = posixpath.normpath(f"{self.revisions.folder}/moved.tf")
        if head.inputs.unit and not head.source.exists(path):
            # Terragrunt copies the unit's files over the module's, which may have a `moved.tf` too.
            path = posixpath.normpath(f"{self.revisions.folder}/moved_in_unit.tf")
        if head.source.exists(path):
            return head.root, head.source.file(path)
        file = first.file if first and first.file.path and not first.file.is_json else None
        if not file or (head.inputs.unit and self.revisions.ownership.is_shared(file.path)):
            return head.root, HclFile(path, b"")
        return head.root, file


def _ends(moved: Iterable[Block]) -> list[tuple[Expr, Expr]]:
    written = (block.attributes for block in moved if not block.file.is_json)
    return [(each["from"].value, each["to"].value) for each in written if "from" in each and "to" in each]


def _earlier_names(moved: Iterable[Block], resource: str, key: Key) -> Iterator[str]:
    """Back along a chain of `moved` blocks. Only the last name has no block that leads to it."""
    origins = {end.text: start.text for start, end in _ends(moved)}
    while True:
        if keyed(resource, key) in origins:
            name = origins.pop(keyed(resource, key))
        elif resource in origins and not origins[resource].endswith("]"):  # with all its instances
            name = keyed(origins.pop(resource), key)
        else:
            return
        yield name
        calls, resource, key = split(name)
        resource = within(module_address(calls), resource)


def _prefixes(address: str) -> list[str]:
    """The module calls, module instances and resource that an address is in, widest first."""
    calls, resource, _ = split(address)
    found: list[str] = []
    for depth, (name, key) in enumerate(calls):
        call = within(module_address(calls[:depth]), f"module.{name}")
        found += dict.fromkeys((call, keyed(call, key)))
    return [*found, within(module_address(calls), resource)]
