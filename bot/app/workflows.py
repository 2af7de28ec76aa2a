"""Which workflows make plans, and which of their jobs ended without one."""

import re
from collections.abc import Callable, Iterable, Sequence

from bot.github.git import Snapshot
from bot.github.models import WorkflowJob
from rules.model.words import words

WORKFLOW = re.compile(r"\.github/workflows/[^/]+\.ya?ml")
ACTION = re.compile(r"\.github/actions/.+/action\.ya?ml")
LARGEST_WORKFLOW = 500_000
PLANS = re.compile(rb"\b(?:terraform|tofu|terragrunt|terramate)\b[^\n]{0,500}\bplan\b")
UPLOAD_TOKEN = "WHYREPLACE_UPLOAD_TOKEN"  # whatever is given it may upload, as a script does unseen
PACKS = re.compile(rb"whyreplace(?: pack| upload|/deploy/action)|" + UPLOAD_TOKEN.encode())
RENDERS = re.compile(rb"whyreplace render|with:\s+(?:working-directory:.*\s+)?render:")
NAMES_A_TOOL = re.compile(rb"terraform|tofu|terragrunt|terramate|whyreplace (?:pack|upload)")
CALLS = re.compile(rb"uses:\s*['\"]?\./(\.github/[^\s'\"]+)")
CALLED_A_PLAN = re.compile(r"(?:\b|_|tf)plan(?!e)|whyreplace|rendered", re.IGNORECASE)
TOOLS = {"terraform", "tofu", "opentofu", "terragrunt", "terramate"}
USES_A_PLAN = {"apply", "download"}
OTHER_WORK = set(
    words("apply deploy deployment release publish promote approve approval notify build docs lint scan")
    + words("test tests e2e integration smoke coverage")
)
RUNNERS_STEPS = ("Set up job", "Complete job")
DEAD = ("failure", "cancelled", "timed_out")


async def read_workflows(tree: Snapshot) -> dict[str, bytes]:
    paths = [path for path in tree.blobs if WORKFLOW.fullmatch(path) or ACTION.fullmatch(path)]
    return await tree.read([path for path in paths if tree.sizes[path] <= LARGEST_WORKFLOW])


def with_called(path: str, files: dict[str, bytes]) -> list[str]:
    """A workflow's file, and the reusable workflows and local actions that it calls."""
    paths = [path]
    for each in paths:
        called = (
            called_file(name.decode(errors="replace"), files) for name in CALLS.findall(files.get(each, b""))
        )
        paths += [name for name in dict.fromkeys(called) if name not in paths]
    return paths


def called_file(called: str, files: dict[str, bytes]) -> str:
    """An action is called by its folder."""
    actions = (f"{called.rstrip('/')}/action.{suffix}" for suffix in ("yml", "yaml"))
    return next((path for path in actions if path in files), called)


def planning_workflows(files: dict[str, bytes]) -> set[str]:
    """Those that look as if they upload a plan. The others are known once they have done so."""
    return {
        path
        for path, text in _whole_texts(files).items()
        if (PACKS.search(text) or (b"upload-artifact" in text and PLANS.search(text)))
        and (NAMES_A_TOOL.search(text) or not RENDERS.search(text))
    }


def rendering_workflows(files: dict[str, bytes]) -> set[str]:
    """Those that have whyreplace render charts or overlays."""
    texts = _whole_texts(files).items()
    return {path for path, text in texts if b"whyreplace" in text and RENDERS.search(text)}


def _whole_texts(files: dict[str, bytes]) -> dict[str, bytes]:
    paths = filter(WORKFLOW.fullmatch, files)
    return {path: b"\n".join(files.get(each, b"") for each in with_called(path, files)) for path in paths}


def died_early(
    jobs: Sequence[WorkflowJob], accounted_for: Callable[[WorkflowJob], Iterable[str]]
) -> list[WorkflowJob]:
    """The planning jobs that failed and match none of the names of plans and stacks accounted for.

    GitHub does not say which job uploaded an artifact. A job is matched by the words that set its name
    apart from the other planning jobs', as `prod` does in `plan (prod)`.
    """
    planning = _own_words([job for job in jobs if job.conclusion != "skipped"])

    def is_accounted_for(job: WorkflowJob, own: set[str]) -> bool:
        is_named = any(own.issubset(words(name)) for name in accounted_for(job))
        return is_named and (bool(own) or len(planning) == 1)

    return [job for job, own in planning if job.conclusion in DEAD and not is_accounted_for(job, own)]


def named_in(name: str, jobs: Sequence[WorkflowJob]) -> list[WorkflowJob]:
    """The planning jobs that an artifact is named after."""
    said = set(words(name))
    return [job for job, own in _own_words(jobs) if own and own <= said]


def _own_words(jobs: Sequence[WorkflowJob]) -> list[tuple[WorkflowJob, set[str]]]:
    named = [(job, set(words(job.name))) for job in planning_jobs(jobs)]
    common = set.intersection(*(name for _, name in named)) if named else set()
    return [(job, name - common) for job, name in named]


def may_upload(job: WorkflowJob) -> bool:
    steps = (set(words(step.name)) for step in job.steps)
    return any(said & {"upload", "artifact", "artifacts"} and "download" not in said for said in steps)


def planning_jobs(jobs: Sequence[WorkflowJob]) -> list[WorkflowJob]:
    """With the other jobs of their matrix, which list no steps if they ended before they began."""
    matrices = {job.name.partition(" (")[0] for job in jobs if _own_steps(job) and may_plan(job)}

    def is_of_a_planning_matrix(job: WorkflowJob) -> bool:
        return not _own_steps(job) and job.name.endswith(")") and job.name.partition(" (")[0] in matrices

    return [job for job in jobs if may_plan(job) or is_of_a_planning_matrix(job)]


def may_plan(job: WorkflowJob) -> bool:
    steps = _own_steps(job)
    if says_it_plans(job.name):
        return True
    uses_tool = not TOOLS.isdisjoint(words(" ".join([job.name, *steps])))
    if not steps:
        return (uses_tool or "(" in job.name) and not is_named_for_other_work(job.name)
    has_a_planning_step = any(map(says_it_plans, steps))
    if "apply" in words(" ".join([job.name, *steps])) and is_named_for_other_work(job.name):
        return has_a_planning_step and may_upload(job)
    return has_a_planning_step or (uses_tool and may_upload(job))


def says_it_plans(name: str) -> bool:
    """Of a job or a step. "Apply the plan" only uses one."""
    said = words(name)
    plans_at = next((at for at, word in enumerate(said) if word in ("plan", "whyreplace")), None)
    if plans_at is None:
        return False
    before = said[:plans_at]
    return USES_A_PLAN.isdisjoint(before) or "and" in before or "(" in name or " / " in name


def is_named_for_other_work(name: str) -> bool:
    """What a matrix adds does not count: `test` is also an environment."""
    return not OTHER_WORK.isdisjoint(words(name.partition(" (")[0].rpartition(" / ")[2]))


def _own_steps(job: WorkflowJob) -> list[str]:
    return [step.name for step in job.steps if step.name not in RUNNERS_STEPS]
