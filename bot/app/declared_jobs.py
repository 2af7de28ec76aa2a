"""The jobs that a workflow's file declares, and whether one that has not ended can still bring a plan.

GitHub lists a job only once those that it needs have ended, so the list of jobs alone cannot tell.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any

import msgspec
import yaml
from msgspec import Struct, field
from msgspec.structs import replace

from bot.app.declared_steps import Step, Variables, can_upload, does_other_work
from bot.app.workflows import UPLOAD_TOKEN, called_file, is_named_for_other_work, may_plan, planning_jobs
from bot.github.models import WorkflowJob
from rules.model.globs import matches_text

DEEPEST_CALL = 10  # GitHub's limit for reusable workflows
EXPRESSION = re.compile(r"\$\{\{[^}]*\}\}")
NOT_STARTED = ("queued", "pending", "requested")


class DeclaredJob(Struct, kw_only=True):
    key: str
    name: str  # a pattern, with `*` for each expression
    needs: list[str]
    can_bring_a_plan: bool
    is_likely_to: bool  # it can, and shows no other purpose
    calls: "list[DeclaredJob]" = []  # the jobs of a reusable workflow in this repository
    may_grow: bool = False  # more jobs may appear under its name after those that are listed have ended


_can, _is_likely = attrgetter("can_bring_a_plan"), attrgetter("is_likely_to")


class _Job(Struct):
    name: str = ""
    needs: str | list[str] = []
    uses: str = ""
    inputs: dict[str, str] = field(default_factory=dict, name="with")
    steps: list[Step] = []
    strategy: dict[str, Any] | str = {}
    env: Variables = {}


class _File(Struct):
    jobs: dict[str, _Job] = {}  # a workflow's
    runs: _Job | None = None  # an action's
    env: Variables = {}


def declared_jobs(path: str, files: dict[str, bytes], ignored: Sequence[str]) -> list[DeclaredJob]:
    """None of them if the file cannot be read. `ignored` are patterns of artifact names."""
    return _Reader(files, ignored).jobs(path, DEEPEST_CALL)


def has_done_planning(declared: Sequence[DeclaredJob], jobs: Sequence[WorkflowJob]) -> bool:
    """Whether no job is left that can upload anything."""
    return any(map(_can, declared)) and _have_ended(declared, jobs, _can)


def has_only_other_work_left(declared: Sequence[DeclaredJob], jobs: Sequence[WorkflowJob]) -> bool:
    """Whether what is left is plainly meant to apply, deploy or test, although it may upload something."""
    if any(map(_is_likely, declared)):
        return _have_ended(declared, jobs, _is_likely)
    if any(map(_can, declared)):  # one of them plans without saying so
        return _have_ended(declared, jobs, _can)
    # The file says nothing, so the jobs that GitHub lists are all there is to go by.
    planning = {job.name for job in planning_jobs(jobs)}
    suspects = [job for job in jobs if job.name in planning or not is_named_for_other_work(job.name)]
    goes_on = any(job.status != "completed" for job in jobs)
    return goes_on and bool(suspects) and all(job.status == "completed" for job in suspects)


def _have_ended(
    declared: Sequence[DeclaredJob], jobs: Sequence[WorkflowJob], counts: Callable[[DeclaredJob], bool]
) -> bool:
    perhaps, surely = (defaultdict[str, list[WorkflowJob]](list) for _ in range(2))
    for job in jobs:
        owners = [each for each in declared if each.name == job.name]
        owners = owners or [each for each in declared if _bears_its_name(job, each)]
        if not owners and job.status != "completed" and may_plan(job):
            return False
        for each in owners:
            perhaps[each.key].append(job)
        if len(owners) == 1:
            surely[owners[0].key].append(job)
    started = [each for each in declared if any(job.status not in NOT_STARTED for job in surely[each.key])]
    left_behind = {key for each in started for key in each.needs}
    needs, earlier = {each.key: each.needs for each in declared}, list(left_behind)
    for key in earlier:  # and what those need in turn
        earlier += set(needs.get(key, ())) - left_behind
        left_behind.update(needs.get(key, ()))

    def has_ended(one: DeclaredJob) -> bool:
        if one.key in left_behind:
            return all(job.status == "completed" for job in surely[one.key])
        if one.may_grow or not surely[one.key]:
            return False
        if one.calls:
            return all(_have_ended(one.calls, called, counts) for called in _by_call(perhaps[one.key]))
        return all(job.status == "completed" for job in perhaps[one.key])

    return all(has_ended(each) for each in declared if counts(each))


def _bears_its_name(job: WorkflowJob, declared: DeclaredJob) -> bool:
    """A matrix adds ` (VALUES)` to the name, and a reusable workflow ` / JOB`."""
    return any(matches_text(job.name, declared.name + end) for end in ("", " (*", " / *"))


def _by_call(jobs: Sequence[WorkflowJob]) -> list[list[WorkflowJob]]:
    """The jobs of each call of a reusable workflow, by the names that they have there."""
    calls = defaultdict[str, list[WorkflowJob]](list)
    for job in jobs:
        caller, _, name = job.name.partition(" / ")
        if name or job.conclusion != "skipped":
            calls[caller].append(replace(job, name=name))
    return list(calls.values())


class _Reader:
    def __init__(self, files: dict[str, bytes], ignored: Sequence[str]) -> None:
        self._files, self._ignored = files, ignored

    def jobs(self, path: str, depth: int) -> list[DeclaredJob]:
        file = self._file(path, depth)
        return [self._job(key, job, file, depth) for key, job in file.jobs.items()]

    def _file(self, path: str, depth: int) -> _File:
        try:
            content = self._files.get(path, b"") if depth else b""
            return msgspec.convert(yaml.load(content, yaml.BaseLoader), _File)  # every scalar is text
        except (yaml.YAMLError, msgspec.ValidationError, RecursionError):
            return _File()

    def _job(self, key: str, job: _Job, file: _File, depth: int) -> DeclaredJob:
        calls = self.jobs(job.uses.removeprefix("./"), depth - 1) if job.uses else []
        is_unseen = bool(job.uses) and not calls
        steps = [Step(uses=job.uses, inputs=job.inputs)] if is_unseen else self._spelt_out(job.steps)
        has_token = any(UPLOAD_TOKEN in env for env in (file.env, job.env, *(step.env for step in job.steps)))
        uploads = is_unseen or has_token or any(can_upload(step, self._ignored) for step in steps)
        title = f"{key} {EXPRESSION.sub('', job.name)}"
        return DeclaredJob(
            key=key,
            name=EXPRESSION.sub("*", job.name or key),
            needs=[job.needs] if isinstance(job.needs, str) else job.needs,
            can_bring_a_plan=uploads or any(each.can_bring_a_plan for each in calls),
            is_likely_to=(uploads and not does_other_work(title, steps))
            or any(each.is_likely_to for each in calls),
            calls=calls,
            may_grow=is_unseen or "max-parallel" in job.strategy,
        )

    def _spelt_out(self, steps: list[Step]) -> list[Step]:
        """With the steps of each local action in place of the action."""
        waiting, found, seen = list(steps), [], set()
        for step in waiting:
            path = called_file(step.uses.removeprefix("./"), self._files)
            runs = self._file(path, DEEPEST_CALL).runs if step.uses.startswith("./") else None
            if not (runs and runs.steps):
                found.append(step)
            elif path not in seen:
                seen.add(path)
                waiting += runs.steps
                found.append(Step(name=f"{step.name} {path}", inputs=step.inputs))
        return found
