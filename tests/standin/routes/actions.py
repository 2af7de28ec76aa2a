"""Workflow runs, jobs and artifacts."""

from functools import partial

from tests.standin import payloads
from tests.standin.routes import REPO, Answer, Routes, with_id

RUNS = REPO + "/actions/runs"
FILTERS = {"head_sha": "sha", "branch": "branch", "event": "event"}

routes = Routes()


def _run(request):
    return with_id(request.repo.runs.values(), request.path["run_id"])


@routes.add("GET", RUNS, "actions=read")
def list_runs(request):
    wanted = {field: request.query[name] for name, field in FILTERS.items() if name in request.query}
    runs = [run for run in reversed(request.repo.runs.values()) if wanted.items() <= vars(run).items()]
    return request.counted_page("workflow_runs", runs, payloads.run)


@routes.add("GET", RUNS + "/{run_id}", "actions=read")
def get_run(request):
    return payloads.run(_run(request))


@routes.add("GET", RUNS + "/{run_id}/jobs", "actions=read")
def list_jobs(request):
    run = _run(request)
    return request.counted_page("jobs", run.jobs, partial(payloads.job, run))


@routes.add("GET", RUNS + "/{run_id}/artifacts", "actions=read")
def list_artifacts(request):
    artifacts = sorted(_run(request).artifacts, key=lambda artifact: artifact.name)
    return request.counted_page("artifacts", artifacts, payloads.artifact)


@routes.add("GET", REPO + "/actions/artifacts/{artifact_id}/{archive_format}", "actions=read")
def download_artifact(request):
    artifacts = (artifact for run in request.repo.runs.values() for artifact in run.artifacts)
    artifact = with_id(artifacts, request.path["artifact_id"])
    if artifact.expired:
        raise Answer(410, "Artifact has expired")
    raise Answer(302, headers={"Location": request.github.storage.signed_url(artifact)})
