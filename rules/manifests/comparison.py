"""One comparison, from the changed files to the findings and notes."""

from msgspec.structs import replace

from rules.catalog import covers
from rules.errors import InputError
from rules.findings import Analysis, Problem, Stack
from rules.knowledge import document
from rules.manifests import deployers, removals
from rules.manifests.crossplane.kinds import kind_of
from rules.manifests.crossplane.refusals import ManagedEdit, retargeted
from rules.manifests.files import Files
from rules.manifests.inventory import Inventory
from rules.manifests.kubernetes.refusals import refusal as kubernetes_refusal
from rules.manifests.masking import Masking
from rules.manifests.model import Manifest, Pair, Refusal
from rules.manifests.pairing import pair
from rules.manifests.places import lasting_folders
from rules.manifests.reporter import Reporter
from rules.manifests.searches import provider_packages, storage_classes
from rules.manifests.unchecked import Unchecked
from rules.options import Options
from rules.source.tree import Tree
from rules.source.yaml_nodes import plain
from rules.text import Text, say

_MOST_WARNINGS = 20


class Comparison:
    def __init__(
        self, base: Tree, head: Tree, options: Options, name: str, rendered: bool, repository: Tree | None
    ) -> None:
        self.base, self.head = Files(base, options), Files(head, options)
        self.repository = Files(repository, options) if repository else None
        self.options = options
        self.rendered = rendered
        self.stack = Stack(name=name, folder=None if rendered else ".", origin=name, format="manifests")
        self.masking = Masking(self.base, self.head, options)
        self.warnings: list[Text] = []

    def run(self, changed: list[str]) -> Analysis:
        try:
            notes = self._compare(Inventory(self.base, self.head, changed))
        except InputError as error:
            message = say("The manifests could not be read: {}", error)
            return Analysis(problems=[Problem("unreadable", self.stack.name, message)])
        stack = self.stack
        for finding in stack.findings:
            stack.fates.pop(finding.address, None)
        warnings = list(dict.fromkeys(self.warnings))
        if rest := len(warnings[_MOST_WARNINGS:]):
            warnings[_MOST_WARNINGS:] = [(f"{rest} more warnings about manifests are left out.",)]
        return Analysis(
            stacks=[stack] if stack.findings or stack.fates or stack.problems or self.rendered else [],
            notes=warnings + notes,
            secret_lines=self.masking.secret_lines,
        )

    def _compare(self, inventory: Inventory) -> list[Text]:
        self.stack.problems = inventory.problems
        self.unchecked = Unchecked(inventory.unrendered, inventory.repaired)
        self.reporter = Reporter(self.stack, inventory, self.masking, located=not self.rendered)
        # An object with `generateName` is created anew each time.
        before, after = ([each for each in side if each.name] for side in (inventory.before, inventory.after))
        pairing = pair(before, after, lasting_folders(self.base.paths, self.head.paths))
        for kept in pairing.kept:
            if plain(kept.before.node) != plain(kept.after.node):
                self._edited(kept)
        for old, new in (*pairing.renamed, *((each, None) for each in pairing.removed)):
            self._removed(old, new)
        for new in (*pairing.added, *(each.after for each in pairing.renamed)):
            self.stack.fates[new.address] = "create"
        for fragment in pairing.fragments:
            self.unchecked.add(fragment)
        self.stack.findings = self.reporter.finish()
        return list(self.unchecked.notes())

    def _edited(self, pair: Pair) -> None:
        self.stack.fates[pair.after.address] = "update"
        refusal = None if deployers.is_hook(pair.after) else self._refusal(pair)
        if pair.before.fragment or pair.after.fragment:
            refusal = self._within_fragment(pair, refusal)
        if refusal is None:
            return
        if not (pair.after.is_built_in and (setting := deployers.forced_by(pair.after))):
            self.reporter.refused(pair, refusal)
        elif pair.after.type not in document("kubernetes")["run_once"]:
            self.reporter.forced(pair, refusal, setting)

    def _refusal(self, pair: Pair) -> Refusal | None:
        manifest = pair.after
        if manifest.is_built_in:
            return kubernetes_refusal(pair, lambda: storage_classes(self.head, manifest))
        if removals.is_managed(manifest):
            self.warnings += retargeted(pair)
        kind = kind_of(manifest)
        if not (kind and covers(kind.terraform_type, self.options.catalog_folders)):
            self.unchecked.edited(pair)
            return None
        edit = ManagedEdit(pair, kind, self.options, lambda: self._packages(manifest))
        self.warnings += edit.warnings
        return edit.refusal(self.masking)

    def _within_fragment(self, pair: Pair, refusal: Refusal | None) -> Refusal | None:
        """What a fragment leaves out is not unset: it comes from a target that we cannot see."""
        changes = [each for each in refusal.changes if each.before and each.after] if refusal else []
        if refusal and len(changes) < len(refusal.changes):
            self.unchecked.add(pair.after if pair.after.fragment else pair.before)
        return replace(refusal, changes=changes) if refusal and changes else None

    def _removed(self, old: Manifest, new: Manifest | None) -> None:
        if old.type in document("kubernetes")["definitions"]:
            self.warnings.append(
                say("Removing {} deletes every object of the kind that it defines.", old.address)
            )
        elif not old.is_built_in and not removals.is_managed(old):
            self.unchecked.add(old)
        elif not removals.destroys(old):
            self.stack.fates[old.address] = "orphan" if removals.is_managed(old) else "prune"
        elif note := removals.left_in_place(old):
            self.warnings.append(note)
        else:
            self.reporter.deleted(old, new)

    def _packages(self, near: Manifest) -> list[Manifest]:
        sources = [self.head, self.repository] if self.repository else [self.head]
        return next(filter(None, (provider_packages(files, near.path) for files in sources)), [])
