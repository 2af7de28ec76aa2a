"""Installing the App turns nothing red: until a repository sets it up, a missing plan only gets advice."""

from dataclasses import replace

from bot.app.revisions import Revisions
from bot.app.run_reader import ReadArtifact
from bot.app.runs import file_of
from bot.app.workflows import planning_workflows, read_workflows
from bot.policy import POLICY_PATH
from bot.policy.recipes import NotSetUp, not_set_up
from rules.model.findings import Analysis
from rules.model.text import say
from rules.source.paths import folder_of
from rules.terraform.hcl.file_names import MODULE_SUFFIXES
from rules.terraform.stacks.affected import Affected

MOST_FILES = 100


def shows_a_plan(artifact: ReadArtifact, most_bytes: int) -> bool:
    """One that was opened and proved too much to analyse does."""
    found = artifact.analysis
    return bool(found.plans or found.problems) and not _is_unopened(artifact, most_bytes)


def unless_unopened(artifact: ReadArtifact, most_bytes: int, planners: set[str]) -> ReadArtifact:
    """Where there has never been a plan, an artifact's name is too little to block on."""
    if not _is_unopened(artifact, most_bytes) or file_of(artifact.run) in planners:
        return artifact
    note = say("The artifact {} was passed over, because it has expired or is too large.", artifact.name)
    return replace(artifact, analysis=Analysis(notes=[note]))


def _is_unopened(artifact: ReadArtifact, most_bytes: int) -> bool:
    """It has a problem only because it has expired, or is too large to download."""
    found = artifact.analysis
    is_too_large = artifact.listed.artifact.size_in_bytes > most_bytes
    is_gone = all(problem.kind == "missing" for problem in found.problems)
    return bool(found.problems) and not found.stacks and (is_too_large or is_gone)


async def base_asks_for_plans(revisions: Revisions) -> bool:
    """So a pull request cannot open the gate by deleting the config file or the planning workflow."""
    tip = revisions.tip
    return POLICY_PATH in tip.blobs or bool(planning_workflows(await read_workflows(tip)))


async def advice(
    revisions: Revisions, files: dict[str, bytes], missing: list[Affected], server: str | None
) -> NotSetUp:
    head, folders = revisions.head, {stack.folder for stack in missing}
    own = [
        path
        for path, size in head.sizes.items()
        if path.endswith(MODULE_SUFFIXES)
        and folder_of(path) in folders
        and size <= revisions.options.limits.source_file_bytes
    ]
    contents = files | await head.read(own[:MOST_FILES])
    return not_set_up(missing, head.blobs, contents, server)
