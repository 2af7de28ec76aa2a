"""One look at a pull request: commands, then collect, judge and publish."""

import logging
from datetime import datetime, timedelta
from functools import partial

from msgspec.structs import replace

from bot.app import commit
from bot.app.assess import Assessment, rule_on
from bot.app.commands.decide import carry_out
from bot.app.coverage import POLL, Timing
from bot.app.empty_state import stacks_with_objects
from bot.app.host import Host
from bot.app.policies import defaults_id, policy_id
from bot.app.publish import respond
from bot.app.repository import RepositoryServices
from bot.app.revisions import Revisions, load_revisions
from bot.app.runs import MERGED_WITH_BASE, Runs, runs_of
from bot.app.twins import find_twins, wake_twins
from bot.app.workflows import planning_workflows, read_workflows
from bot.app.workspaces import plans_by_folder
from bot.github.errors import Refused
from bot.github.models import PullRequest
from bot.policy import POLICY_PATH, Policy
from bot.publish.comments import Publication, Report
from bot.publish.posts import Posts
from bot.store import announcements, merge_groups, pulls, repositories, uploads
from bot.store.pulls import PullState
from rules.model.findings import Analysis

SHORTEST_LAG, LONGEST_LAG = timedelta(seconds=3), timedelta(hours=1)

log = logging.getLogger(__name__)


async def review(host: Host, number: int) -> None:
    repo = host.repo
    pull = await repo.api.pull(number)
    state = await follow(repo, pull, await repo.store(pulls.load, number))
    await _return_if_the_api_lags(repo, state)
    author = pull.user.login if pull.user else ""
    if state.closed:
        pending, posts = await carry_out(repo, state, Policy(), author), Posts(repo.api, number)
        await respond(repo, state, posts, pending, None)
        posts.optional.raise_for_a_retry()
        return
    same_branch, state.twins = await find_twins(repo, pull)
    await wake_twins(repo, state)
    revisions = await load_revisions(repo, pull.base.ref, pull.head.sha)
    state.advisory, state.switches = revisions.policy.advisory, revisions.policy.comments
    earlier_policy, state.policy_id = state.policy_id, policy_id(revisions.tip)
    state.defaults_id = defaults_id(revisions.governing.defaults)
    state.edits_policy = revisions.edits(POLICY_PATH)
    await host.recall(state, revisions.policy, author)
    pending = await carry_out(repo, state, revisions.policy, author)

    files = await read_workflows(revisions.head)
    timing = Timing(since=state.head_seen_at, opened_at=pull.created_at)
    find_runs = partial(_find_runs, repo, pull, state, same_branch, files)
    found = await host.assess(revisions, files, find_runs, timing)
    verdict = await rule_on(repo, revisions, found.analysis, {number: state.head}, found.coverage)
    if not verdict.waiting and pull.head.repo == pull.base.repo:
        state.retired_workflows = found.retired_workflows
        await _learn_stacks(repo, state, found)
    if moments := [at for at in (found.coverage.look_again_at, verdict.expires_at) if at]:
        await repo.look_at(number, min(moments))
    own, queued = Report(verdict, revisions.context), await _queued(repo, state, revisions)
    await host.publish(state, Publication(own, state.switches, queued), pending)
    if earlier_policy not in (None, state.policy_id):
        await repo.look_at(number)  # meanwhile, a push that put the old file back seemed to change nothing


async def follow(repo: RepositoryServices, pull: PullRequest, state: PullState | None) -> PullState:
    """Takes note of a push, a new base, a closing or a reopening, and withdraws the verdict before it."""
    now, closed = repo.api.now(), pull.state != "open"
    if state and (state.head, state.base_ref, state.closed) == (pull.head.sha, pull.base.ref, closed):
        return state
    if state and pull.merged_at:
        await _after_merge(repo, state)
    where = {"head": pull.head.sha, "base_ref": pull.base.ref, "head_seen_at": now, "closed": closed}
    fresh = PullState(number=pull.number, head=pull.head.sha, base_ref=pull.base.ref, head_seen_at=now)
    moved = replace(state or fresh, check=None, shown_by_check=None, twins=[], **where)
    if state and state.base_ref != moved.base_ref:
        moved.new_base_seen_at = now
    await commit.propose(repo, moved, None)
    if state and (closed or state.head != moved.head):
        await repo.look_at(state.head)
        for twin in await repo.store(pulls.open_at, state.head):
            await repo.look_at(twin.number)
    return moved


async def _return_if_the_api_lags(repo: RepositoryServices, state: PullState) -> None:
    """No second event will come. Each wait is as long as all before it; a lost event looks the same."""
    said, now = await repo.store(announcements.latest, state.number), repo.api.now()
    if not said or (said.head, said.base_ref, said.closed) == (state.head, state.base_ref, state.closed):
        return
    if (lag := now - said.at) < LONGEST_LAG:
        await repo.look_at(state.number, now + min(max(lag, SHORTEST_LAG), POLL))


async def _find_runs(
    repo: RepositoryServices,
    pull: PullRequest,
    state: PullState,
    twins: list[PullRequest],
    files: dict[str, bytes],
) -> Runs:
    runs = await repo.api.runs(pull.head.sha)
    known = {path for path, _ in await repo.store(repositories.known_workflows)}
    if any(b"pull_request_target" in files.get(path, b"") for path in known | planning_workflows(files)):
        # Such a run may carry the base's commit. The newest of each workflow is the candidate for this head.
        by_branch = await repo.api.branch_runs(pull.head.ref, "pull_request_target")
        candidates = runs_of(pull, by_branch, [], None).current
        found = {run.workflow_id for run in runs if run.event == "pull_request_target"}
        runs += {run.workflow_id: run for run in candidates if run.workflow_id not in found}.values()
    depends_on_base = any(run.event in MERGED_WITH_BASE for run in runs)
    depends_on_base = depends_on_base or bool(await repo.store(uploads.at, pull.head.sha))
    return runs_of(pull, runs, twins, await _retargeted_at(repo, state) if depends_on_base else None)


async def _retargeted_at(repo: RepositoryServices, state: PullState) -> datetime | None:
    """Our own sighting is later than the change, so it lets no plan for the old base count."""
    try:
        return await repo.api.retargeted_at(state.number)
    except Refused as error:
        log.warning("GitHub does not say when the base branch changed: %s", error)
        return state.new_base_seen_at


async def _queued(repo: RepositoryServices, state: PullState, revisions: Revisions) -> Report | None:
    groups = await repo.store(merge_groups.ended, state.number)
    if not any(group.outcome != Analysis() for group in groups):
        return None
    group = groups[0]
    outcome = group.outcome if group.members[state.number] == state.head else None
    verdict = await rule_on(repo, revisions, outcome or Analysis(), {state.number: state.head})
    return Report(verdict, replace(revisions.context, commit=group.commit, base_commit=group.parent))


async def _learn_stacks(repo: RepositoryServices, state: PullState, found: Assessment) -> None:
    """A new folder counts at once. A new workspace in a known one counts only once it is merged."""
    stacks = found.analysis.plans
    planned = {(stack.name, stack.folder) for stack in stacks if stack.folder and not stack.numbered_from}
    folders = {folder for _, folder in planned}
    state.planned_stacks = sorted(planned)
    state.plans_by_folder = state.plans_by_folder | plans_by_folder(found.analysis, found.affected)
    state.retired_stacks = sorted(
        {(each.name, each.folder) for each in found.affected if each.folder in folders} - planned
    )
    if filled := stacks_with_objects(found.analysis):
        await repo.store(repositories.learn_filled_stacks, filled)
    unknown = folders - {folder for _, folder in found.known_stacks}
    if unknown:
        await repo.store(repositories.learn_stacks, [stack for stack in planned if stack[1] in unknown])


async def _after_merge(repo: RepositoryServices, state: PullState) -> None:
    await repo.store(repositories.forget_workflows, state.retired_workflows)
    await repo.store(repositories.forget_stacks, state.retired_stacks)
    await repo.store(repositories.learn_stacks, state.planned_stacks)
    if state.edits_policy:
        for other in await repo.store(pulls.open_against, state.base_ref):
            await repo.look_at(other.number)
