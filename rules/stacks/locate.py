"""Which stack a plan is of. Where that is in doubt there is no folder: better no line than a wrong one."""

import posixpath
from collections.abc import Iterator

from msgspec import Struct, structs

from rules.globs import is_glob, matches_text
from rules.options import Options, StackSpec
from rules.plan.model import Plan
from rules.source.modules import Source
from rules.stacks.fit import Evidence, Fit, unbeaten
from rules.stacks.layout import Layout, is_library
from rules.stacks.names import GENERIC, spelled, telling_words, variant_name, words
from rules.stacks.roots import Roots
from rules.text import Text, join, listing, say

SETTLE = say("List it under `stacks` in the config file with a `plans` pattern, or pack it with `--stack`.")


class Placement(Struct, frozen=True):
    name: str
    folder: str | None = None
    var_files: tuple[str, ...] = ()  # those passed with `-var-file`, from the tree's root
    notes: list[Text] = []


def locate(plan: Plan, source: Source | None, options: Options) -> Placement:
    evidence = Evidence(plan)
    if source is None:
        return _without_source(evidence, options)
    roots = Roots(source)
    layout = roots.layout
    declared = layout.expand(options.stacks)
    stated = _stated(plan, declared) or _packed_folder(plan, layout)
    taken = {spec.path for spec in declared}
    specs = stated or declared + [StackSpec(path=folder) for folder in sorted(layout.folders - taken)]
    if len(specs) == 1 and (stated or specs[0].path == "."):
        return _place(Fit(specs[0], evidence, roots), plan, layout)
    if not specs:
        return Placement(plan.stack or ".", ".")
    fits = _search(specs, evidence, roots)
    if len(fits) == 1:
        return _place(fits[0], plan, layout)
    if not fits and _only_root(specs):
        return _place(Fit(_only_root(specs)[0], evidence, roots), plan, layout)
    return _undecided(plan, fits)


def _without_source(evidence: Evidence, options: Options) -> Placement:
    declared = [
        structs.replace(spec, name=spec.name or spec.path)
        for spec in options.stacks
        if not is_glob(spec.path)
    ]
    specs = _stated(evidence.plan, declared) or _best_named(declared, evidence.hint)
    return Placement((specs[0].name if len(specs) == 1 else evidence.plan.stack) or ".")


def _stated(plan: Plan, declared: list[StackSpec]) -> list[StackSpec]:
    """The declared stacks that claim the plan, or that the plan was packed for."""
    artifact = plan.origin.partition("/")[0]
    claiming = [
        spec
        for spec in declared
        if any(
            matches_text(plan.origin, pattern) or matches_text(artifact, pattern) for pattern in spec.plans
        )
    ]
    named = [spec for spec in declared if spec.name == plan.stack]
    return claiming or named or [spec for spec in declared if spec.path == _packed_path(plan)]


def _packed_path(plan: Plan) -> str | None:
    return posixpath.normpath(plan.stack.partition("@")[0]) if plan.stack else None


def _packed_folder(plan: Plan, layout: Layout) -> list[StackSpec]:
    folder = _packed_path(plan)
    return [StackSpec(path=folder)] if folder and folder in layout.folders else []


def _only_root(specs: list[StackSpec]) -> list[StackSpec]:
    roots = [spec for spec in specs if not is_library(spec.path)]
    return roots if [spec.path for spec in roots] == ["."] else []


def _search(specs: list[StackSpec], evidence: Evidence, roots: Roots) -> list[Fit]:
    """Reading costs requests, so try the folders that the plan's name points at before the others."""
    named = _best_named(specs, evidence.hint)
    if named:
        fits = _best_fits(named, evidence, roots)
        if len(fits) == 1 and _is_convincing(fits[0], evidence):
            return fits
    for tier in _tiers(specs):
        if fits := _best_fits(tier, evidence, roots):
            return _unless_disputed(fits, named, evidence, roots)
    return []


def _is_convincing(fit: Fit, evidence: Evidence) -> bool:
    if not fit.wrong_structure:
        return not is_library(fit.folder) or fit.spec.name is not None
    return _is_spelled_out(fit.spec, evidence.hint) and "/" in fit.folder and not is_library(fit.folder)


def _tiers(specs: list[StackSpec]) -> Iterator[list[StackSpec]]:
    yield [spec for spec in specs if spec.name or not is_library(spec.path)]
    yield [spec for spec in specs if not spec.name and is_library(spec.path)]


def _unless_disputed(fits: list[Fit], named: list[StackSpec], evidence: Evidence, roots: Roots) -> list[Fit]:
    """If the plan's name points at one environment and its content at a twin, neither can be trusted."""
    if any(fit.spec in named for fit in fits):
        return fits
    rivals = [Fit(spec, evidence, roots) for spec in named if not is_library(spec.path)]
    twins = [
        fit
        for fit in rivals
        if fit.is_plausible and not any(isinstance(each, str) for each in fit.wrong_structure)
    ]
    return fits + twins


def _best_fits(specs: list[StackSpec], evidence: Evidence, roots: Roots) -> list[Fit]:
    roots.fetch([spec.path for spec in specs])
    everything = [Fit(spec, evidence, roots) for spec in specs]
    fits = [fit for fit in everything if fit.is_plausible]
    if len(fits) > 1:
        called = {folder for fit in everything for folder in roots.called(fit.folder)}
        fits = unbeaten(fits, lambda fit: fit.mismatches | ({("called",)} if fit.folder in called else set()))
    if len(fits) > 1:
        named = _best_named([fit.spec for fit in fits], evidence.full_hint)
        fits = [fit for fit in fits if fit.spec in named] or fits
    if len(fits) > 1:
        fits = [fit for fit in fits if fit.spec.name or roots.is_root(fit.folder)] or fits
    if len(fits) > 1:
        common = set.intersection(*(fit.strings for fit in fits))
        mentioned = {fit: fit.mentioned(common) for fit in fits}
        anywhere = set[str]().union(*mentioned.values())
        fits = unbeaten(fits, lambda fit: anywhere - mentioned[fit])
    return fits


def _best_named(specs: list[StackSpec], hint: list[str]) -> list[StackSpec]:
    """The stacks that account for most of the words in the plan's name."""
    telling = {at for at, word in enumerate(hint) if word not in GENERIC}
    present = set(hint)
    covered = {
        spec: telling & {at for part in parts for at in spelled(part, hint)}
        for spec in specs
        if (parts := [part for part in _name_parts(spec) if present.issuperset(words(part))])
    }
    best = unbeaten([spec for spec, own in covered.items() if own], lambda spec: telling - covered[spec])
    return [spec for spec in best if _is_spelled_out(spec, hint)] or best


def _name_parts(spec: StackSpec) -> list[str]:
    return spec.path.split("/") + (spec.name or "").replace("@", "/").split("/")


def _is_spelled_out(spec: StackSpec, hint: list[str]) -> bool:
    return bool(spelled(spec.name or spec.path, hint))


def _place(fit: Fit, plan: Plan, layout: Layout) -> Placement:
    files, undecided = fit.var_files
    names = [name for path in files if (name := layout.name_with(fit.folder, path)) != fit.folder]
    packed = plan.stack if plan.stack and ("@" in plan.stack or _packed_path(plan) != fit.folder) else None
    name = fit.spec.name or packed or (names[-1] if names else fit.folder)
    if not undecided:
        return Placement(name, fit.folder, files)
    note = join(
        say("The plan in {} fits each of", plan.origin),
        join(listing(list(undecided)), say(", so no line in them is pointed at."), by=""),
        say("Give the stack's `var_files` under `stacks` in the config file."),
    )
    return Placement(name, fit.folder, files, [note])


def _undecided(plan: Plan, fits: list[Fit]) -> Placement:
    label = "-".join(telling_words(plan.origin)) or "plan"
    folders = {fit.folder for fit in fits}
    if not fits:
        note = say(
            "No folder holds the configuration that {} was planned from, so no line is pointed at.",
            plan.origin,
        )
        return Placement(plan.stack or label, notes=[join(note, SETTLE)])
    choices = listing(sorted(fit.spec.name or fit.folder for fit in fits))
    doubt = join(say("The plan in {} fits each of", plan.origin), choices)
    if len(folders) == 1:
        (folder,) = folders
        return Placement(
            variant_name(folder, label), folder, notes=[join(join(doubt, say("."), by=""), SETTLE)]
        )
    return Placement(
        plan.stack or label, notes=[join(join(doubt, say(", so no line is pointed at."), by=""), SETTLE)]
    )
