"""Everything that is known about a commit, and what is still to come. Shared with the merge queue."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from bot.app import collect, first_day
from bot.app.coverage import Coverage, Progress, Timing, coverage_of, no_plan_needed
from bot.app.empty_state import empty_state_warnings
from bot.app.planners import Planners, Workflows, products
from bot.app.renewals import renewed, under_hidden_addresses
from bot.app.repository import RepositoryServices
from bot.app.results import ResultCache
from bot.app.revisions import Revisions
from bot.app.run_reader import ReadArtifact, RunReader
from bot.app.runs import Runs
from bot.app.uploads import read_uploads
from bot.app.workspaces import Workspaces, more_workspaces
from bot.policy import judge
from bot.policy.missing import unplanned_stacks
from bot.policy.rulings import Acceptance
from bot.policy.verdict import Verdict
from bot.store import decisions, repositories, results
from bot.store.repositories import KnownStack
from rules.model.findings import Analysis
from rules.terraform.conclude.combine import combine
from rules.terraform.stacks.affected import Affected


@dataclass(frozen=True)
class Assessment:
    analysis: Analysis
    coverage: Coverage
    affected: list[Affected]
    known_stacks: list[KnownStack]
    retired_workflows: list[str]  # those that the change takes the planning out of


async def assess(
    repo: RepositoryServices,
    revisions: Revisions,
    files: dict[str, bytes],
    runs: Runs,
    timing: Timing,
    given: Analysis | None = None,
) -> Assessment:
    """`files` are the workflow files at head. `given` is of the plans that `whyreplace ci` was given."""
    cache = ResultCache(repo, revisions, await repo.store(results.load, revisions.head_sha))
    known = await repo.store(repositories.known_stacks)
    survey, unread = await collect.survey_stacks(cache, known)
    manifests = await collect.compare_manifests(cache)

    uploaded = await read_uploads(cache, runs.retargeted_at)
    remembered = await repo.store(repositories.known_workflows)
    planners = Planners(remembered, files, survey, runs)
    reader = RunReader(cache, runs, files)
    read = await reader.artifacts(planners.paths, planners.is_worth_a_look)
    uploads = [planners.unless_only_quoted(each) for each in read]
    planners.note(uploads)
    await _remember_workflows(repo, uploads, remembered)
    is_set_up = bool(known or uploaded.has_ever_come or planners.any_makes_plans or given is not None)
    most_bytes = repo.services.settings.artifact_bytes
    is_set_up = is_set_up or any(first_day.shows_a_plan(each, most_bytes) for each in uploads)
    asks_for_plans = partial(first_day.base_asks_for_plans, revisions)
    if not is_set_up and any(each.analysis.problems for each in uploads) and not await asks_for_plans():
        uploads = [first_day.unless_unopened(each, most_bytes, planners.paths) for each in uploads]
    arrived = [*(each.analysis for each in uploads), *uploaded.analyses, *filter(None, [given])]

    found = await asyncio.to_thread(combine, [manifests, *arrived])
    missing = unplanned_stacks(survey, found, stacks_are_known=bool(known or revisions.options.stacks))
    has_every_plan = any(each.stacks for each in arrived) and not (missing or found.unrendered)
    done = reader.done_planning(has_every_plan=has_every_plan)
    may_need_a_plan = bool(survey.unclaimed and not uploaded.analyses)
    workspaces = await more_workspaces(cache, found, survey.affected) if uploaded.analyses else Workspaces()
    progress = Progress(
        runs=runs,
        missing=missing,
        planners=planners.paths,
        expects_run=bool(planners.paths and (may_need_a_plan or manifests.unrendered)),
        expects_upload=uploaded.is_expected and bool(missing or (may_need_a_plan and not found.plans)),
        under_way=uploaded.under_way,
        likely_stacks=workspaces.awaited,
        last_upload_at=uploaded.latest_at,
        has_stale_upload=uploaded.has_stale,
        done_planning=done,
        has_unplaced_plan=any(stack.folder is None for stack in found.plans),
        has_given_plan=bool(given and given.stacks),
        has_unread_plan=bool(found.problems),
        timing=timing,
        wait=revisions.policy.plans.wait,
        now=repo.api.now(),
    )
    if missing and not (is_set_up or await asks_for_plans()):
        server = repo.services.settings.public_url
        coverage = Coverage(not_set_up=await first_day.advice(revisions, files, missing, server))
    else:
        coverage = coverage_of(progress)
    dead = (
        []
        if coverage.waiting or coverage.not_set_up
        else await reader.plans_that_never_came(planners.paths, uploads, missing, done, uploaded)
    )
    problems = [*revisions.governing.problems, *unread, *found.problems, *coverage.problems, *dead]
    notes = await empty_state_warnings(repo, found, known)
    notes += [*planners.edited_by(revisions), *revisions.governing.notes, *survey.notes, *found.notes]
    notes += [] if coverage.waiting else workspaces.notes
    if survey.unclaimed and not (found.plans or problems or coverage.waiting or coverage.not_set_up):
        notes.append(no_plan_needed(survey.unclaimed))
    found.problems, found.notes = list(dict.fromkeys(problems)), list(dict.fromkeys(notes))
    found.edits_terraform = survey.edits_terraform
    return Assessment(found, coverage, survey.affected, known, planners.retired(uploads))


async def rule_on(
    repo: RepositoryServices,
    revisions: Revisions,
    analysis: Analysis,
    members: Mapping[int, str],
    coverage: Coverage | None = None,
) -> Verdict:
    """`members` are the pull requests whose acceptances count, each with its head."""
    acceptances: dict[str, Acceptance] = {}
    coverage = coverage or Coverage()
    commits, now = list(members.values()), repo.api.now()
    for number in members:
        in_force = await repo.store(decisions.in_force, number)
        in_force = under_hidden_addresses(revisions, analysis, commits, in_force) | in_force
        in_force = await renewed(repo, revisions, analysis, number, in_force) | in_force
        acceptances |= {key: Acceptance(each.login, each.at, each.reason) for key, each in in_force.items()}
    return await asyncio.to_thread(
        judge,
        analysis,
        revisions.policy,
        acceptances,
        commits=commits,
        now=now,
        waiting=coverage.waiting,
        not_set_up=coverage.not_set_up,
    )


async def _remember_workflows(
    repo: RepositoryServices, uploads: list[ReadArtifact], remembered: Workflows
) -> None:
    """A fork does not get to say what other pull requests wait for."""
    own = [each for each in uploads if each.run.head_repository and each.run.head_repository.id == repo.id]
    if new := products(own) - remembered:
        await repo.store(repositories.learn_workflows, new)
