"""The value really changed, and the field cannot be updated in place.

The provider cannot change this field on an existing object, so Terraform destroys the object and creates a
new one. If the edit is in an earlier commit that was never applied, the finding names that commit.
Without the code before the change, nothing shows an edit, and the finding says that it may be a
`state-mismatch`.

Reverting the edit keeps the object. For common fields of AWS, Azure and Google Cloud, the finding also gives
the usual way to get what the edit was for. Otherwise, create the new object beside the old one, move the data
and its users over, then remove the old one.

Two common shortcuts have a cost. `ignore_changes` silently drops this edit and every later one.
`create_before_destroy` fails if the name must be unique, and on an attachment, destroying the old one can
undo the new one.
"""

from rules.knowledge.traits import better_argument
from rules.model.findings import Location
from rules.model.text import Text, say
from rules.model.values import UNKNOWN, is_known, is_scalar
from rules.secrets.known import parsed
from rules.terraform.diagnosis import Diagnosis, StackContext, TerraformCause
from rules.terraform.fixes.remedy import Remedy
from rules.terraform.fixes.restore import ignore, restore
from rules.terraform.hcl.syntax import Block
from rules.terraform.trace.comparing import agrees
from rules.terraform.trace.forcing_value import ForcingValue
from rules.terraform.trace.outcomes import Answer, answer_with
from rules.terraform.trace.scope import Instance
from rules.terraform.trace.upgrades import module_upgrade
from rules.terraform.trace.values import plain
from rules.values.differences import may_equal


def diagnose(context: StackContext, forced: ForcingValue, *, with_condition: bool = True) -> Diagnosis:
    rule = context.catalog.answer(forced.change, forced.path)
    verb = "changes"
    if forced.before is None:
        verb = "is now set" if forced.blame.introduced else "gets a value that the state lacks"
    if forced.after is None:
        is_removed = forced.blame.introduced or context.unapplied.of(forced)
        verb = "is no longer set" if is_removed else "is planned as null"
    has_exceptions = rule.curated.words and not rule.curated.minor
    fixed = "this change cannot be made" if has_exceptions else "cannot be updated"
    reason = say(f"{{}} {verb}, and {fixed} in place.", forced.name)
    location = _forcing_edit(context, forced) or forced.location
    found = Diagnosis(CAUSE, reason, forced.blame.introduced, location)
    upgrade = module_upgrade(context.revisions, forced.instance.scope) if forced.instance else None
    if upgrade and forced.blame.introduced and forced.blame.location == upgrade.location:
        found.mention(upgrade)
    elif upgrade and forced.blame.introduced is None and not forced.carrier:
        found.blame(upgrade)
        found.explain(say("The new version most likely sets another value."))
    else:
        found.explanation = tuple(sources(context, forced))
        is_wrong_argument = not forced.before and better_argument(forced.change.type, forced.path)
        if forced.blame.introduced is False and is_known(forced.after) and not is_wrong_argument:
            summary = say("If the stored value is the right one, write it back.")
            found.offer(restore(context.trial, forced, summary))
        if is_another_literal(forced):
            found.explain(say("The configuration gives a value, but the provider plans it as unknown."))
    if found.introduced is None:
        found.explanation += _faint_relation(forced) or _if_unedited(forced, found)
    if with_condition and rule.note:
        found.explain(rule.note)
    elif rule.curated.note:
        found.explain(say(rule.curated.note))
    found.options += ways_around(context, forced)
    return found


def _forcing_edit(context: StackContext, forced: ForcingValue) -> Location | None:
    """Of several edits to a list or a document, the provider may be able to apply some in place."""
    rule = context.catalog.answer(forced.change, forced.path)
    if not forced.blame.introduced or rule.verdict != "conditional":
        return None
    if not (isinstance(forced.after, list) or (isinstance(forced.after, str) and parsed(forced.after))):
        return None

    # A text plan shows only a part of the stored value, and a provider may have added to it.
    old = plain(forced.old_value) if forced.old_value else forced.before

    def may_force(instance: Instance) -> Answer:
        value = forced.traced_in(instance, stored=False)
        forces = rule.forces(old, plain(value) if value else None)
        return answer_with(value)._replace(outcome=forces is not False)

    blame = context.attribution.of_instance(forced.change, may_force)
    return blame.location if blame.introduced else None


def _faint_relation(forced: ForcingValue) -> tuple[Text, ...]:
    """One that was too weak to be the cause, since an edit can look the same."""
    related = forced.relation
    if not related or forced.has_trait("as-written") or forced.has_trait("keeps-case"):
        return ()
    return related.evidence, say("If nobody edited it, the two may be spellings of one value.")


def _if_unedited(forced: ForcingValue, found: Diagnosis) -> tuple[Text, ...]:
    """A plan compares the configuration with the state, so alone it never shows an edit."""
    if forced.revisions.base or found.explanation or forced.has_trait("as-written"):
        return ()
    otherwise = "this is a `state-mismatch`"
    if forced.before is None:
        otherwise = "this is a `state-mismatch`, most likely from an import or a provider upgrade"
    return (say(f"The plan alone does not show whether anyone edited it. If not, {otherwise}."),)


def ways_around(context: StackContext, forced: ForcingValue) -> tuple[Remedy, ...]:
    """What is known of this field that keeps the object without a revert."""
    ways: list[Remedy | None] = []
    better = better_argument(forced.change.type, forced.path)
    if better and not forced.is_remote:
        ways.append(Remedy(say("Use {} instead of {}: it can be updated in place.", better, forced.name)))
    if forced.has_trait("at-creation"):
        summary = say("If only a future object needs the new value, add {} to `ignore_changes`.", forced.name)
        ways.append(ignore(forced, summary))
    answer = context.catalog.answer(forced.change, forced.path)
    if answer.updates_from and (answer.version or answer.verdict != "updates"):
        since = "from version {} on" if answer.updates_from_exact else "in version {}"
        summary = say(f"Upgrade the provider: it updates this field in place {since}.", answer.updates_from)
        ways.append(Remedy(summary))
    return tuple(filter(None, ways))


def _surely_changes(context: StackContext, forced: ForcingValue) -> Diagnosis | None:
    """A value that is not wholly known, but cannot be expected to turn out the same."""
    updated = (node for node, change in forced.reads if change and change.action == "update")
    is_updated = any(node.data is UNKNOWN for node in updated)
    is_no_longer_set = forced.is_set is False and forced.old_value
    if is_updated or is_no_longer_set or not may_equal(forced.before, forced.after):
        return diagnose(context, forced)
    is_edited = forced.blame.introduced or context.unapplied.of(forced)
    return diagnose(context, forced) if is_edited and is_another_literal(forced) else None


def is_another_literal(forced: ForcingValue) -> bool:
    """Whether the source alone gives a value, not the stored one, and the provider turns it unknown."""
    if not (forced.after is UNKNOWN and forced.value and forced.value.is_pure()):
        return False
    written = plain(forced.value)
    return is_scalar(written) and not forced.has_blind_spot and not agrees(written, forced.before)


def heir(forced: ForcingValue) -> str | None:
    """The argument that now has the value which this one loses."""
    if not (forced.after is None and forced.before and len(forced.path) == 1):
        return None
    heirs = (name for name, value in forced.change.after.items() if value == forced.before)
    return next((name for name in heirs if not forced.change.before.get(name)), None)


def sources(context: StackContext, forced: ForcingValue) -> list[Text]:
    """Where a value that no edit of this change gave comes from, if anything shows it."""
    if edit := context.unapplied.of(forced):
        merged = f"merged in #{edit.pull_request:d}" if edit.pull_request else "merged"
        return [say(f"An earlier edit ({{}}) was {merged} and never applied.", edit.commit[:7])]
    updated = (change for _, change in forced.reads if change and change.action == "update")
    if forced.after is UNKNOWN and (change := next(updated, None)):
        return [say("It comes from {}, whose update makes it unknown until apply.", change.address)]
    if name := heir(forced):
        return [say("Its value is now set in {}, but the provider still replaces the object.", name)]
    if forced.blame.introduced or not forced.revisions.base:
        return []
    if loose_end := forced.loose_end():
        return loose_end
    for node in forced.history:
        if isinstance(node.place, Block) and node.place.type == "dependency":
            mocks = node.place.setting("mock_outputs") or {}
            if mocks.get(node.label) == forced.after:
                return [say("This is the mock value of {}: the plan did not see the real output.", node.name)]
            return [say("It comes from {}, which another Terragrunt unit has changed.", node.name)]
    for node, change in forced.reads:
        path = node.read.path if node.read else ()
        if path and change and change.action == "update" and change.before_at(path) != change.after_at(path):
            return [say("It comes from {}, which this plan updates.", change.address)]
    return []


CAUSE = TerraformCause(
    name="immutable-change",
    rank=10,
    page=__doc__,
    known_value={1000: diagnose},
    unknown_value_fallback={10: _surely_changes},
    is_real_change=True,
    may_come_with_an_upgrade=True,
)
