"""Who says whether an edit to one object is refused. A new kind of controller is one more checker."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from rules.knowledge.catalog import covers
from rules.manifests.crossplane import policies
from rules.manifests.crossplane.kinds import kind_of, wrapped_by
from rules.manifests.crossplane.refusals import ManagedEdit
from rules.manifests.definitions import Definitions
from rules.manifests.kubernetes.refusals import refusal as kubernetes_refusal
from rules.manifests.masking import Masking
from rules.manifests.model import Pair, Refusal
from rules.manifests.operators.known import shipped_schema
from rules.manifests.operators.refusals import CustomEdit
from rules.manifests.searches import Searches
from rules.manifests.stakes import is_at_stake
from rules.model.options import Options
from rules.model.text import Text


class CheckContext(NamedTuple):
    options: Options
    searches: Searches
    masking: Masking
    at_base: Searches


class CheckedEdit(NamedTuple):
    refusal: Refusal | None
    warnings: Sequence[Text] = ()
    unchecked: Sequence[Text] = ()  # why there may be a refusal that the checker cannot see


Checker = Callable[[Pair, CheckContext], CheckedEdit | None]  # None for a kind that it does not know


def _built_in(pair: Pair, context: CheckContext) -> CheckedEdit | None:
    if not pair.after.is_built_in:
        return None
    return CheckedEdit(kubernetes_refusal(pair, lambda: context.searches.storage_classes(pair.after)))


def _upjet(pair: Pair, context: CheckContext) -> CheckedEdit | None:
    kind = kind_of(pair.after)
    if not (kind and covers(kind.terraform_type, context.options.catalog_folders)):
        return None
    edit = ManagedEdit(pair, kind, context.options, context.searches)
    return CheckedEdit(edit.refusal(context.masking), edit.warnings)


def _wrapped(pair: Pair, context: CheckContext) -> CheckedEdit | None:
    """provider-kubernetes applies the manifest that an Object holds, so that manifest's checker decides."""
    old, new = map(wrapped_by, pair)
    if not (old and new) or old.address != new.address:
        return None
    if not policies.may(pair.after, "Update") or policies.is_paused(pair.after):
        return CheckedEdit(None)
    checked = check_edit(Pair(old, new), context)
    if not (checked and checked.refusal):
        return checked
    inside = "spec.forProvider.manifest."
    changes = [
        replace(each, attribute=inside + each.attribute, member=inside + each.member)
        for each in checked.refusal.changes
    ]
    return checked._replace(refusal=replace(checked.refusal, changes=changes, by="crossplane"))


def _custom(pair: Pair, context: CheckContext) -> CheckedEdit | None:
    if not (is_at_stake(pair.after) or shipped_schema(pair.after).rules):
        return None
    edit = CustomEdit(pair, Definitions(context.at_base), Definitions(context.searches))
    if not edit.schema.rules:
        return None
    refusal, unchecked = edit.check()
    return CheckedEdit(refusal, unchecked=unchecked)


CHECKERS: tuple[Checker, ...] = (_built_in, _upjet, _wrapped, _custom)


def check_edit(pair: Pair, context: CheckContext) -> CheckedEdit | None:
    """The answer of the first checker that knows the kind."""
    return next((checked for checker in CHECKERS if (checked := checker(pair, context))), None)
