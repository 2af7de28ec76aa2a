"""The words of a managed resource's refusal."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from rules.knowledge import document, loss
from rules.knowledge.address_ranges import range_facts
from rules.knowledge.catalog import Answer
from rules.knowledge.catalog.describe import effect_of
from rules.knowledge.ways_out import advice, ways
from rules.manifests.crossplane import policies
from rules.manifests.crossplane.kinds import Kind, Release, releases, version_of
from rules.manifests.crossplane.outcomes import ArgumentOutcomes
from rules.manifests.crossplane.packages import PossibleReleases, listed_as
from rules.manifests.model import Manifest, Pair
from rules.model.findings import Fix
from rules.model.text import Text, join, listing, say
from rules.model.values import Value
from rules.source.yaml_nodes import plain


def explanation(kind: Kind, running: PossibleReleases, refused: list[ArgumentOutcomes]) -> Iterator[Text]:
    refusing = [release for release in running.releases if any(each.refusing([release]) for each in refused)]
    never = say("changing it means replacing the cloud resource, and Crossplane never does that.")
    yield join(_which(kind, running, refusing), never)
    if (listed := listed_as(kind, refusing[-1])) != refusing[-1]:
        yield say("We have no data for {}, so this is what {} does.", refusing[-1].name, listed.name)
    yield from dict.fromkeys(doubt for each in refused if (doubt := _doubt(each, running)))
    if running.stated_in is None or len(refusing) < len(running.releases):
        template = "For an exact answer, commit your Provider manifest or set {} in `.github/whyreplace.yml`."
        yield say(template, f"crossplane.providers.{kind.provider}")
    yield say("You would see the error only after the merge: {}.", _error(kind, running, refused[0])[-1])


def _which(kind: Kind, running: PossibleReleases, refusing: list[Release]) -> Text:
    if len(running.releases) == 1:
        return say("In {} (set in {}),", f"{kind.provider} {refusing[0].name}", running.stated_in)
    if len(refusing) < len(running.releases):
        return join(say("In releases"), _spans(running.releases, refusing), say("of {},", kind.provider))
    if running.stated_in:
        return say("In every release that {} allows,", running.stated_in)
    return say("In every release of {},", kind.provider)


def _spans(known: Sequence[Release], chosen: list[Release]) -> Text:
    """`v0.16.0` to `v0.42.2`, for each unbroken run of the chosen releases."""
    runs = [list(run) for is_chosen, run in groupby(known, lambda each: each in chosen) if is_chosen]
    spans = [
        say("{} to {}", run[0].name, run[-1].name) if len(run) > 1 else say("{}", run[0].name) for run in runs
    ]
    return join(*spans, by=" and ")


def _doubt(argument: ArgumentOutcomes, running: PossibleReleases) -> Text:
    edit, release = argument.edit, argument.refusing(running.releases)[-1]
    answer, member = argument.answer(release), edit.place.member
    if argument.is_other_object:
        return say("In {}, the name alone means an object in another project than the link's.", member)
    if argument.depends_on_project:
        template = (
            "In {}, the old name meant an object in this resource's own project, so the edit works only if"
            " that is the link's project. We could not tell from the manifest or a {} in the repository."
        )
        return say(template, member, "ProviderConfig")
    if argument.under(release) == "refuses":
        return () if answer.curated.minor else _condition(answer, member)
    if edit.via in ("secret", "reference"):
        return say("The edit works only if {} resolves to the value that the resource already has.", member)
    if answer.disputed:
        template = "Terraform provider versions {} and {}, the nearest that we know, disagree about {}."
        return say(template, answer.basis[0], answer.basis[-1], member)
    if edit.before is None and answer.verdict == "replaces":
        template = "{} was not set before, so the edit works only if the resource already has this value."
        return say(template, member)
    if not (answer.curated.words or answer.note):
        return say("Whether {} can be updated depends on the values, or on other fields.", member)
    return join(_condition(answer, member), say("The manifest alone does not settle it."))


def _condition(answer: Answer, member: str) -> Text:
    """Empty for a field that always replaces."""
    if answer.verdict != "conditional" or answer.disputed:
        return ()
    if not answer.curated.words and (answer.note or answer.one_way):
        return answer.note  # the cause names the direction
    return say(f"{{}} {effect_of(answer.used[-1])}. {answer.curated.note}".strip(), member)


def _error(kind: Kind, running: PossibleReleases, argument: ArgumentOutcomes) -> list[str]:
    """Its parts, from the general to the particular."""
    facts, release = document("crossplane")[kind.family], argument.refusing(running.releases)[-1]
    if release.version < version_of(facts["in_process"]):
        return ["Instance cannot be destroyed"]
    refusal = "refuse to update the external resource"
    if release.version >= version_of(facts["long_error"]):
        refusal += " because the following update requires replacing it"
    return [refusal, f'cannot change the value of the argument "{argument.edit.place.argument}"']


def details(
    kind: Kind, running: PossibleReleases, refused: list[ArgumentOutcomes], values: tuple[str, str] | None
) -> Iterator[Text]:
    error = _error(kind, running, refused[0])
    if values and refused[0].edit.via == "value" and len(error) > 1:
        error[-1] += " from {} to {}".format(*(json.dumps(each, ensure_ascii=False) for each in values))
    yield say("The resource's `LastAsyncOperation` condition would say: {}.", ": ".join(error))
    if len(refused) > 1:
        yield say("The error names only one refused field at a time.")
    for argument in refused:
        release = argument.refusing(running.releases)[-1]
        answer = argument.answer(release)
        field = f"{kind.terraform_type}.{answer.field.path}" if answer.field else kind.terraform_type
        template = "{} is {} in version {} of the Terraform provider, which {} embeds."
        yield say(template, argument.edit.place.member, field, release.embeds, listed_as(kind, release).name)
        if answer.exact and answer.from_source:
            yield say("The answer for that version was read from its source, and not from a plan.")
        elif not answer.exact:
            basis = join(listing(list(answer.basis)), say("."), by="")
            yield join(say("We have no data for that exact version, so the answer comes from"), basis)


def ways_out(
    kind: Kind, running: PossibleReleases, refused: list[ArgumentOutcomes], pair: Pair
) -> Iterator[Fix]:
    manifest, first = pair.after, refused[0].edit
    if upgrade := _first_allowing(kind, running, refused):
        release = f"{kind.provider} {upgrade.name}"
        yield Fix(say("Upgrade to {} or later first. It can make this edit in place.", release))
    lost = loss(kind.terraform_type)
    holds_data = bool(lost and lost.holds_data)
    fields = [each.edit.field.path if each.edit.field else "" for each in refused]
    before, after = (_arguments(side) for side in (pair.before, pair.after))
    after |= range_facts(plain(first.before), plain(first.after))
    if policies.deletes(manifest):
        orphan = policies.how_to_orphan(manifest)
        removal = say(
            "Removing the old manifest deletes its cloud resource, unless you merge {} first.", orphan
        )
    else:
        removal = say("Its policies leave the old cloud resource in place, for you to delete.")
    type = kind.terraform_type
    for way in ways("proceed", "changed", "crossplane", type=type, fields=fields, before=before, after=after):
        yield Fix(join(way.text, removal) if way.outcome == "migrates" else way.text)
    if policies.deletes(manifest) and not holds_data:
        yield from map(Fix, advice("recreate", "changed", "crossplane", type=type, fields=fields))


def _arguments(manifest: Manifest) -> dict[str, Value]:
    """Its top-level arguments, by Terraform's names."""
    stated = plain(manifest.node.get("spec", "forProvider"))
    items = stated.items() if isinstance(stated, dict) else ()
    return {re.sub("([A-Z])", r"_\1", str(name)).lower(): value for name, value in items}


def _first_allowing(kind: Kind, running: PossibleReleases, refused: list[ArgumentOutcomes]) -> Release | None:
    """The first release after the last one that refuses any of the edits."""
    known = releases(kind.family)
    last = max(release.version for each in refused for release in each.refusing([*known, *running.releases]))
    for release in known:
        if release.version > last and all(each.under(release) == "allows" for each in refused):
            return release
    return None
