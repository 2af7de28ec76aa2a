"""Everything that is known about a commit, and what is still to come. Shared with the merge queue."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from bot.policy import judge
from bot.policy.verdict import Acceptance, Verdict
from bot.review import collect
from bot.review.cache import Cache
from bot.review.change import Change
from bot.review.coverage import Coverage, Situation, cover, first_plan
from bot.review.runs import Runs, file_of
from bot.review.scope import Scope
from bot.review.workflows import planning_workflows, with_called
from bot.store import decisions, repositories, results
from bot.store.repositories import KnownStack, Product
from rules.findings import Analysis
from rules.stacks.affected import Affected
from rules.stacks.combine import combine
from rules.stacks.survey import Survey
from rules.text import Text, say

TEMPLATE_SUFFIXES = (".yaml", ".yml", ".tpl", ".json", ".jsonnet", ".libsonnet", ".cue", ".lock", ".env")
Workflows = set[tuple[str, Product]]


@dataclass(frozen=True, kw_only=True)
class Timing:
    since: datetime
    opened_at: datetime | None = None
    deadline: datetime | None = None


@dataclass(frozen=True)
class Assessment:
    analysis: Analysis
    coverage: Coverage
    affected: list[Affected]
    known_stacks: list[KnownStack]


async def assess(
    scope: Scope, change: Change, files: dict[str, bytes], runs: Runs, timing: Timing
) -> Assessment:
    """`files` are the workflow files at head."""
    cache = Cache(scope, change, await scope.store(results.load, change.head_sha))
    known = await scope.store(repositories.known_stacks)
    survey, unread = await collect.survey_stacks(cache, known)
    manifests = await collect.compare_manifests(cache)

    remembered = await scope.store(repositories.known_workflows)
    workflows: Workflows = remembered | {(path, "plans") for path in planning_workflows(files)}
    terraform = bool(survey.affected or survey.unclaimed or unread)
    uploads = await collect.read_uploads(cache, runs, _planners(workflows, files, survey, runs, terraform))
    learnt = _products(uploads)
    own = [
        each for each in uploads if (source := each.run.head_repository) and source.id == scope.repository_id
    ]
    if new := _products(own) - remembered:  # a fork does not get to say what others wait for
        await scope.store(repositories.learn_workflows, new)
    has_plans = any(product == "plans" for _, product in learnt)
    planners = _planners(workflows | learnt, files, survey, runs, terraform or has_plans)

    found = await asyncio.to_thread(combine, [manifests, *(each.analysis for each in uploads)])
    missing = survey.missing(found)
    if survey.unclaimed and not (survey.affected or known or change.options.stacks or has_plans):
        missing = first_plan(survey.unclaimed)
    situation = Situation(
        runs=runs,
        missing=missing,
        planners=planners,
        expects_run=terraform and bool(planners),
        has_unplaced_plan=any(each.folder is None and each.format != "manifests" for each in found.stacks),
        opened_at=timing.opened_at,
        since=timing.since,
        wait=change.policy.plans.wait,
        deadline=timing.deadline,
        now=scope.api.now(),
    )
    coverage = cover(situation)
    if not coverage.waiting:
        coverage.problems += await collect.dead_jobs(cache, runs, planners, uploads, missing)
    found.problems = list(
        dict.fromkeys([*change.governing.problems, *unread, *found.problems, *coverage.problems])
    )
    notes = [*_edited_workflows(change, files, workflows | learnt), *change.governing.notes, *survey.notes]
    found.notes = list(dict.fromkeys(notes + found.notes))
    return Assessment(found, coverage, survey.affected, known)


async def rule_on(
    scope: Scope, change: Change, analysis: Analysis, members: Mapping[int, str], waiting: Sequence[Text] = ()
) -> Verdict:
    """`members` are the pull requests whose acceptances count, each with its head."""
    acceptances = {
        key: Acceptance(each.login, each.at, each.reason)
        for number in members
        for key, each in (await scope.store(decisions.in_force, number)).items()
    }
    commits, now = list(members.values()), scope.api.now()
    return await asyncio.to_thread(
        judge, analysis, change.policy, acceptances, commits=commits, now=now, waiting=waiting
    )


def _planners(
    workflows: Workflows, files: dict[str, bytes], survey: Survey, runs: Runs, terraform: bool
) -> set[str]:
    """The workflows whose uploads bear on this change. For a change to the docs there are none."""
    templates = any(
        path.endswith(TEMPLATE_SUFFIXES) and not path.startswith(".github/") for path in survey.changed
    )
    repeated = {file_of(run) for run in runs.current if run.run_attempt > 1}
    return {
        path
        for path, product in workflows
        if (terraform if product == "plans" else templates)
        or path in repeated
        or not set(survey.changed).isdisjoint(with_called(path, files))
    }


def _products(uploads: Sequence[collect.Upload]) -> Workflows:
    return {
        (file_of(each.run), "manifests" if stack.format == "manifests" else "plans")
        for each in uploads
        for stack in each.analysis.stacks
    }


def _edited_workflows(change: Change, files: dict[str, bytes], workflows: Workflows) -> list[Text]:
    paths = {each for path, _ in workflows for each in with_called(path, files) if change.edits(each)}
    note = (
        "This pull request edits {}, which makes what is checked here. Review that edit before trusting this."
    )
    return [say(note, path) for path in sorted(paths)]
