"""Ways to make the configuration agree with the stored object. Each edit is tried before it is offered."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from rules.model.addresses import path_text, quote
from rules.model.patterns import lazy_pattern
from rules.model.text import Text, join, say
from rules.model.tokens import has_secret
from rules.model.values import Value, is_known, is_zero
from rules.secrets.known import parsed
from rules.terraform.fixes import hcl_text
from rules.terraform.fixes.disclosure import discloses
from rules.terraform.fixes.remedy import IgnoreChanges, Intent, Remedy, Wrap, edits_of, is_in_the_repository
from rules.terraform.fixes.trial import Trial
from rules.terraform.hcl.syntax import NOT_CONSTANT, Attribute, Block, Expr, constant, dotted, references
from rules.terraform.pairing.forecast import Forecast
from rules.terraform.trace.forcing_value import ForcingValue
from rules.terraform.trace.provider_catalog import ProviderCatalog
from rules.terraform.trace.scope import Instance
from rules.terraform.trace.values import Traced, history, plain
from rules.values.differences import shared_ends

_WORD = lazy_pattern(r"[^/:]")
ALREADY_APPLIED = Remedy(say("The source already has the edit that keeps it. Plan again."))


class Candidate(NamedTuple):
    intents: tuple[Intent, ...]
    touched: Expr | Block
    narrow: bool = False  # it does nothing to any other value, so other stacks may share the line
    remark: Text = ("",)


def wrappable(forced: ForcingValue) -> list[Expr]:
    """The argument's own expression and the caller's; in a module that is not ours, the caller's first."""
    assert forced.instance and forced.argument
    own = forced.argument.place if getattr(forced.argument.place, "name", None) == forced.path[-1] else None
    places = [own, forced.carrier.place if forced.carrier else None]
    if forced.is_vendored:
        places.reverse()
    values = (place.value for place in places if isinstance(place, Attribute) and not place.file.is_json)
    return [expr for expr in values if expr.text and not expr.text.startswith("<<")]


def candidates(forced: ForcingValue) -> Iterator[Candidate]:
    """Edits that might give an argument its stored value, the least intrusive first."""
    assert forced.instance and forced.argument
    value = forced.carrier if forced.is_vendored and forced.carrier else forced.value
    if value:
        yield from _from_the_caller(forced, value)
        for candidate in _in_a_literal(value, forced.before, forced.after):
            assert isinstance(candidate.touched, Expr)
            is_in_its_module = candidate.touched.owner.file in forced.instance.scope.module.files
            if not (forced.is_vendored and is_in_its_module):
                yield candidate
    if not forced.is_set and isinstance(forced.argument.place, Block) and forced.argument.place.file.path:
        block, name = forced.argument.place, forced.path[-1]
        is_block = isinstance(forced.before, list) and any(isinstance(each, dict) for each in forced.before)
        is_its_own_block = len(forced.path) == 1 or block is not forced.instance.block
        if isinstance(name, str) and is_its_own_block and not is_block:
            yield Candidate(tuple(hcl_text.set_argument(block, name, forced.before)), block)
    for expr in wrappable(forced):
        yield from _around(expr, forced)


def _from_the_caller(forced: ForcingValue, value: Traced) -> Iterator[Candidate]:
    """A module's default is overridden in the call, which leaves its other callers alone."""
    call = forced.caller
    if not call or not forced.instance or call.address != forced.instance.scope.address:
        return
    for node in history(value, controls=False, upstream=False):
        variable = forced.instance.scope.module.variables.get(node.label)
        block = node.place.block if isinstance(node.place, Attribute) else None
        is_default = node.kind == "default" and block is not None and block is variable
        if is_default and (plain(node) == forced.after or (is_zero(plain(node)) and is_zero(forced.after))):
            yield Candidate(tuple(hcl_text.set_argument(call.block, node.label, forced.before)), call.block)


def _in_a_literal(value: Traced, before: Value, after: Value) -> Iterator[Candidate]:
    whole = value.origin().expr
    if whole and not whole.bare and constant(whole) is not NOT_CONSTANT:
        yield Candidate(tuple(hcl_text.rewrite(whole, before)), whole)
    if not (isinstance(before, str) and isinstance(after, str)):
        return
    encoded = whole.children if whole and (whole.kind, whole.label) == ("call", "jsonencode") else ()
    if encoded and constant(encoded[0]) is not NOT_CONSTANT and (document := parsed(before)):
        yield Candidate(tuple(hcl_text.rewrite(encoded[0], document)), encoded[0])
    nodes = history(value, controls=False, upstream=False)
    if any(node.expr and node.expr.kind == "call" and not is_known(plain(node)) for node in nodes):
        return  # there is no telling what the function would make of another literal
    for node in nodes:
        is_a_part = node.expr is not whole and isinstance(node.data, str)
        if is_a_part and node.expr and node.expr.kind == "literal":
            head, found, tail = after.partition(node.data) if node.data else ("", "", "")
            fits = before.startswith(head) and before.endswith(tail) and len(head + tail) < len(before)
            if found and fits:
                piece = before[len(head) : len(before) - len(tail)]
                yield Candidate(tuple(hcl_text.rewrite(node.expr, piece)), node.expr)


def _around(expr: Expr, forced: ForcingValue) -> Iterator[Candidate]:
    before, after = forced.before, forced.after
    if isinstance(before, str) and (parsed(before) or "\n" in before.strip()):
        return  # patching or freezing a document would trip up whoever edits it next
    remark = say("No other value is affected.")
    if isinstance(before, str) and isinstance(after, str) and not may_be_null(forced):
        for old, new in _needles(before, after):
            yield Candidate((Wrap(expr, "replace(", f", {quote(old)}, {quote(new)})"),), expr, True, remark)
    stored = hcl_text.literal(before)
    if isinstance(after, str) and len(after) > 16 and dotted(expr) and not has_secret(after):
        yield Candidate((Wrap(expr, f"{expr.text} == {quote(after)} ? {stored} : ", ""),), expr, True, remark)
    assert forced.instance
    owner = forced.instance if expr.owner.file in forced.instance.scope.module.files else forced.caller
    if owner and owner.key is not None:
        yield from _for_one_instance(expr, owner, stored)
    yield Candidate((hcl_text.replace(expr, stored),), expr)


def _for_one_instance(expr: Expr, owner: Instance, stored: str) -> Iterator[Candidate]:
    """A lone instance needs no condition, unless the value is meant to differ in the next one."""
    is_alone = len(owner.scope.keys(owner.name) or ()) == 1
    if is_alone and not any(names[0] in ("count", "each") for _, names in references(expr)):
        return
    key = "count.index" if isinstance(owner.key, int) else "each.key"
    guard = f"{key} == {hcl_text.literal(owner.key)} ? {stored} : "
    remark = (
        "Instances that you add later are not affected."
        if is_alone
        else "The other instances keep their values."
    )
    yield Candidate((Wrap(expr, guard, ""),), expr, remark=say(remark))


def may_be_null(forced: ForcingValue) -> bool:
    """Whether another caller could leave the value out, which a string function would refuse."""
    variables = forced.instance.scope.module.variables if forced.instance else {}
    used = (variables.get(node.label) for node in forced.history if node.kind == "variable")
    return any(map(defaults_to_null, used))


def defaults_to_null(variable: Block | None) -> bool:
    return variable is not None and "default" in variable.attributes and variable.setting("default") is None


def _needles(before: str, after: str) -> Iterator[tuple[str, str]]:
    """The differing segments, then ever more of what follows them, then the whole value."""
    start, kept = shared_ends(before, after)
    while start and _WORD.match(after[start - 1]):
        start -= 1
    ends = [size for size in range(kept, 0, -1) if not _WORD.match(after[-size])]
    for begin, tail in dict.fromkeys([(start, ends[0] if ends else 0), (start, 0), (0, 0)]):
        old, new = after[begin : len(after) - tail], before[begin : len(before) - tail]
        is_pattern = old.startswith("/") and old.endswith("/")  # `replace` would take it for one
        if len(old) > 3 and not is_pattern and old not in new and after.replace(old, new) == before:
            yield old, new


def restore(trial: Trial, forced: ForcingValue, summary: Text, *preferred: Candidate) -> Remedy | None:
    """Write the stored value, as near as possible to where the value is written."""
    if not (forced.instance and forced.argument and forced.written_at):
        return None
    written = forced.value_in(trial.present.instance(forced.change.address), stored=True)
    if written is not None and forced.is_restored_by(written):
        return ALREADY_APPLIED
    for candidate in chain(preferred, candidates(forced) if _can_be_written(forced) else ()):
        if trial.is_exhausted:
            return None
        edits = edits_of(candidate.intents)
        if not is_in_the_repository(edits) or (candidate not in preferred and discloses(edits, forced)):
            continue
        if not candidate.narrow and any(trial.revisions.ownership.is_shared(edit.path) for edit in edits):
            continue
        result = forced.value_in(trial.evaluation(edits).instance(forced.change.address), stored=True)
        if candidate in preferred and isinstance(result, str) and has_secret(forced.before):
            trial.equate(result, forced.before)
        if result is None:
            works = _holds_when_unset(forced) is not False
        else:
            # Where we cannot evaluate the result, the edit was worked out from the plan's own value.
            works = not is_known(result) or forced.is_restored_by(result) or candidate in preferred
        if works and trial.only_restores(edits, candidate.touched, narrow=candidate.narrow):
            remedy = Remedy(join(summary, candidate.remark), candidate.intents)
            return _unless_a_default(forced, remedy) if result is None else remedy
    return None


def _holds_when_unset(forced: ForcingValue) -> bool | None:
    """Whether the provider plans the stored value for a null, and not a default of its own."""
    forecast = Forecast(ProviderCatalog(forced.revisions))
    holds = forecast.holds_when_unset(forced.change, forced.path, forced.before)
    was_unset = forced.blame.introduced and (forced.old_value is None or forced.old_value.data is None)
    if holds is None and was_unset and forced.revisions.old_instance(forced.change):
        return None if forced.change.importing else True  # the stored value is what it made of a null
    return holds


def _unless_a_default(forced: ForcingValue, remedy: Remedy) -> Remedy:
    """For a remedy that hands the provider a null."""
    if _holds_when_unset(forced):
        return remedy
    doubt = say("This works only if the provider has no default for {}, so check the next plan.", forced.name)
    return Remedy(join(remedy.summary, doubt), remedy.intents, is_proven=False)


def _only_in_the_state(forced: ForcingValue) -> Remedy | None:
    if not is_zero(forced.after):
        return None
    summary = say(
        "No edit to the code keeps it, because the provider fills in a default where {} is unset or ignored. "
        "To keep it, set that field to {} in the state, with `terraform state pull` and `push`.",
        forced.name,
        hcl_text.literal(forced.after),
    )
    return Remedy(summary, is_proven=False)


def _can_be_written(forced: ForcingValue) -> bool:
    """Not a secret, nor what a text plan shows only in part."""
    return forced.can_write_stored_value and forced.path[0] not in forced.change.inexact


def ignore(forced: ForcingValue, summary: Text = ()) -> Remedy | None:
    """`ignore_changes` on the one path, with what that will hide."""
    block = forced.instance.block if forced.instance else None
    if not (block and block.file.path and forced.instance):
        return None
    deeper = forced.path[len(forced.forcing_path) :]
    path = path_text(forced.forcing_path)
    if deeper and isinstance(deeper[0], str):
        path += f"[{quote(deeper[0])}]"  # one key of a map
    if has_secret(path):
        return None
    is_handed_a_null = forced.before is None and not deeper
    if is_handed_a_null and _holds_when_unset(forced) is False:
        return _only_in_the_state(forced)
    intent = IgnoreChanges(block, path)
    if not edits_of([intent]):
        return ALREADY_APPLIED
    summary = summary or say("Add {} to `ignore_changes`.", path)
    remarks = [summary, say("Terraform will then also ignore any later edit to {}.", path)]
    if forced.instance.key is not None or forced.has_other_users:
        remarks.append(say("This applies to every instance of this block."))
    if forced.is_vendored:
        remarks.append(say("The module is a vendored copy, so redo this edit when you update it."))
    remedy = Remedy(join(*remarks), (intent,))
    return _unless_a_default(forced, remedy) if is_handed_a_null else remedy
