"""Whether every plan has arrived: what to wait for, and what is missing for good."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from msgspec import Struct

from bot.app.runs import Runs, file_of, is_active, name_of, started_at
from bot.app.uploads import origin_of
from bot.github.models import WorkflowRun
from bot.policy.missing import missing_plan
from bot.policy.recipes import NotSetUp
from bot.store.uploads import Upload
from rules.model.findings import Problem
from rules.model.text import Text, join, listing, say
from rules.terraform.stacks.affected import Affected

LONGEST_RUN = timedelta(hours=6)  # GitHub's own limit for a job
POLL = timedelta(minutes=5)  # in case the event that ends the wait is lost
STALE_UPLOAD = say("Plans that were uploaded before the base branch changed do not count. Plan again.")
NEVER_ENDED = (
    "HCP Terraform started a plan for {} and has not sent it. If it failed or was cancelled, start a new "
    "run. A plan that comes later still counts."
)


class Timing(Struct, kw_only=True):
    since: datetime  # when the commit was first seen
    opened_at: datetime | None = None  # a pull request's
    deadline: datetime | None = None  # a merge group's, when all waiting ends

    def capped(self, end: datetime) -> datetime:
        return min(end, self.deadline or end)

    def any_since_opening(self, runs: list[WorkflowRun]) -> bool:
        return any(not self.opened_at or run.created_at >= self.opened_at for run in runs)


class Progress(Struct, kw_only=True):
    runs: Runs
    missing: list[Affected]  # affected stacks without a plan
    planners: set[str]  # the workflow files that this change should wait for
    expects_run: bool  # infrastructure changed, though perhaps in no stack
    expects_upload: bool = False  # a plan is lacking, and the repository sends its plans to POST /plans
    under_way: list[Upload] = []  # plans that have started, by their CI system's word
    likely_stacks: list[str] = []  # worth a wait, but not required
    last_upload_at: datetime | None = None
    has_stale_upload: bool = False
    done_planning: set[int] = set()  # ids of runs that go on, but can bring no more plans
    has_unplaced_plan: bool = False
    has_unread_plan: bool = False
    has_given_plan: bool = False
    timing: Timing
    wait: timedelta  # for a run to start, or for the next upload
    now: datetime

    @property
    def planning_runs(self) -> list[WorkflowRun]:
        """While no workflow is known to make plans, any run may be the one."""
        return [run for run in self.runs.current if not self.planners or file_of(run) in self.planners]


class Coverage(Struct, kw_only=True):
    waiting: list[Text] = []
    problems: list[Problem] = []
    look_again_at: datetime | None = None
    not_set_up: NotSetUp | None = None


def coverage_of(progress: Progress) -> Coverage:
    missing, planners, timing, now = progress.missing, progress.planners, progress.timing, progress.now
    # While a plan is missing, any run may bring it. After that only those that are known to make plans.
    going = [run for run in progress.runs.current if is_active(run) and run.id not in progress.done_planning]
    running = [run for run in going if missing or file_of(run) in planners]
    if awaited := [run for run in running if now < _wait_ends(run, progress)]:
        ends = min(_wait_ends(run, progress) for run in awaited)
        return Coverage(waiting=[_waiting_for_runs(awaited, missing)], look_again_at=min(ends, now + POLL))
    for upload_by, waiting in _awaited_uploads(progress):
        if now < upload_by:
            return Coverage(waiting=waiting, look_again_at=min(upload_by, now + POLL))
    stale = [run for run in progress.runs.stale if file_of(run) in planners or (missing and not planners)]
    start_by = timing.capped(timing.since + progress.wait)
    needs_run = missing or stale or (progress.expects_run and not progress.planning_runs)
    if needs_run and not timing.any_since_opening(progress.planning_runs + stale) and now < start_by:
        return Coverage(waiting=[_waiting_for_start(missing)], look_again_at=min(start_by, now + POLL))
    never_ended = [(each.slot.stack, _never_ended(each)) for each in progress.under_way]
    folders = {stack.folder for stack in missing}
    others = [problem for folder, problem in never_ended if folder not in folders]
    if not missing:
        return Coverage(problems=[*others, *map(_unfinished, running), *map(_stale, stale)])
    why = _why_missing(progress, running, stale)
    whys = {folder: problem.message for folder, problem in never_ended}
    return Coverage(problems=[*(missing_plan(each, whys.get(each.folder, why)) for each in missing), *others])


def no_plan_needed(unclaimed: list[str]) -> Text:
    return join(say("No plan was needed, because no known stack uses "), listing(unclaimed), say("."), by="")


def _wait_ends(run: WorkflowRun, progress: Progress) -> datetime:
    if run.status == "waiting":  # for someone to approve a deployment, which may be never
        return progress.timing.capped(run.updated_at + progress.wait)
    return progress.timing.capped(started_at(run) + LONGEST_RUN)


def _upload_wait_ends(progress: Progress) -> datetime:
    """Nothing says when such a CI system is done. It may plan stack after stack, so each upload adds time."""
    since = progress.timing.since
    latest = min(max(progress.last_upload_at or since, since), since + LONGEST_RUN)
    return progress.timing.capped(latest + progress.wait)


def _awaited_uploads(progress: Progress) -> Iterator[tuple[datetime, list[Text]]]:
    """Each reason to wait for one, with when that wait ends."""
    if progress.expects_upload:
        stale = [STALE_UPLOAD] if progress.has_stale_upload else []
        yield _upload_wait_ends(progress), [_waiting_for_upload(progress.missing), *stale]
    if progress.under_way and progress.last_upload_at:  # a plan may be started again days after the push
        names = [origin_of(each.slot) for each in progress.under_way]
        yield progress.timing.capped(progress.last_upload_at + progress.wait), [_waiting_for_plans(names)]
    if progress.likely_stacks:
        yield _upload_wait_ends(progress), [_waiting_for_likely(progress.likely_stacks)]


def _names(runs: list[WorkflowRun]) -> Text:
    return listing(sorted({name_of(run) for run in runs}))


def _waiting_for_stacks(missing: list[Affected]) -> Text:
    return _waiting_for_plans([each.name for each in missing])


def _waiting_for_plans(names: list[str]) -> Text:
    if names == ["."]:
        return say("Waiting for the plan of the root stack.")
    opening = "Waiting for the plan of " if len(names) == 1 else "Waiting for the plans of "
    return join(say(opening), listing(names), say("."), by="")


def _waiting_for_runs(runs: list[WorkflowRun], missing: list[Affected]) -> Text:
    if missing:
        return join(_waiting_for_stacks(missing), say(" Still running: "), _names(runs), say("."), by="")
    return join(say("Waiting for "), _names(runs), say(", which may still upload a plan."), by="")


def _waiting_for_start(missing: list[Affected]) -> Text:
    if missing:
        return join(_waiting_for_stacks(missing), say("No planning workflow has started yet."))
    return say("Waiting for a planning workflow to start, because infrastructure files changed.")


def _waiting_for_upload(missing: list[Affected]) -> Text:
    if missing:
        return join(
            _waiting_for_stacks(missing),
            say(
                "Your CI system has not uploaded it yet."
                if len(missing) == 1
                else "Your CI system has not uploaded them yet."
            ),
        )
    return say("Waiting for your CI system to upload a plan, because infrastructure files changed.")


def _waiting_for_likely(names: list[str]) -> Text:
    opening = say("Waiting for more plans, because earlier results or variable files suggest ")
    return join(opening, listing(names), say("."), by="")


def _never_ended(announced: Upload) -> Problem:
    name = origin_of(announced.slot)
    return Problem("missing", name, say(NEVER_ENDED, name))


def _why_missing(progress: Progress, running: list[WorkflowRun], stale: list[WorkflowRun]) -> Text:
    ended = [
        run
        for run in progress.planning_runs
        if run.conclusion not in (None, "skipped") or run.id in progress.done_planning
    ]
    if progress.has_unplaced_plan:
        return say(
            "A plan arrived, but its stack is unclear. Match them with `stacks[].plans` in the config file."
        )
    if progress.has_unread_plan:
        return say("An uploaded file could not be read, and may be its plan.")
    if progress.has_stale_upload:
        return STALE_UPLOAD
    if progress.expects_upload and not (progress.planners and (progress.planning_runs or stale)):
        return say(
            "It was not uploaded in time. See whether your CI system planned this commit. "
            "A plan that it uploads later still counts."
        )
    if progress.has_given_plan:
        return say("Its plan is not among those that `whyreplace ci` was given.")
    if running:
        return join(_names(running), say("did not finish in time."))
    if stale:
        return _stale(stale[0]).message
    if held := [run for run in ended if run.conclusion == "action_required"]:
        return join(_names(held), say("has not run: a maintainer must approve it first."))
    if failed := [run for run in ended if run.conclusion not in ("success", None)]:
        return join(
            _names(failed), say("failed or was cancelled before it uploaded the plan. Fix it and re-run.")
        )
    if ended and progress.expects_upload:
        return join(_names(ended), say("did not upload it. A plan that comes later still counts."))
    if ended:
        advice = "did not upload it. Upload the output of `terraform show -json` as an artifact."
        return join(_names(ended), say(advice))
    if progress.planning_runs:
        return join(_names(progress.planning_runs), say("was skipped. Is this pull request a draft?"))
    if progress.timing.deadline:
        return say("No planning workflow ran for the merge queue. Add `merge_group` to its `on:`.")
    return say(
        "No planning workflow started. Check for a merge conflict, a `paths` filter or `[skip ci]`, "
        "then push again."
    )


def _unfinished(run: WorkflowRun) -> Problem:
    state = "is waiting for approval" if run.status == "waiting" else "did not finish in time"
    message = join(say("{}", name_of(run)), say(state), say("and may have more plans to upload."))
    return Problem("missing", name_of(run), message)


def _stale(run: WorkflowRun) -> Problem:
    message = say(
        "{} ran against another base branch, or for another pull request. Re-running it will not help: "
        "push a commit, or close and reopen this pull request.",
        name_of(run),
    )
    return Problem("stale", name_of(run), message)
