"""Uploads come one by one, and nothing says which is the last."""

import pytest

from tests.e2e.stories import UNCHANGED, open_vpc_pull, state, vpc_repository
from tests.e2e.uploading import new_token, packed, upload

pytestmark = pytest.mark.one_database
VAR_FILES = {f"app/vars/{name}.tfvars": f'stage = "{name}"\n' for name in ("dev", "prod")}
MAY_COME = "may still come"
SCRIPT = "steps: [{run: ./ci/deploy.sh}]"
TOKEN = "env: {WHYREPLACE_UPLOAD_TOKEN: secret}"


async def uploading(world, policy=None, more=None):
    repo = vpc_repository(world, policy, ["app"], more)
    token = await new_token(world, repo)

    async def send(pull, *stacks):
        for stack in stacks:
            await upload(world, token, packed(pull.sha, UNCHANGED, stack=stack))

    return repo, send


def edit(repo):
    return open_vpc_pull(repo, UNCHANGED, ["app"])


async def test_a_first_result_says_which_plans_it_rests_on(world):
    repo, send = await uploading(world)
    first = edit(repo)
    await send(first, "app@dev")
    assert state(first) == "success"
    assert "only the plan of `app@dev`" in first.check.summary and MAY_COME in first.check.summary
    second = edit(repo)
    await send(second, "app@dev")
    assert state(second) == "success" and MAY_COME not in second.check.summary


@pytest.mark.parametrize("policy", [None, "stacks: [app]"])
@pytest.mark.parametrize("is_closed", [False, True])
async def test_the_workspaces_of_an_unmerged_pull_request_are_awaited(world, policy, is_closed):
    repo, send = await uploading(world, policy)
    first = edit(repo)
    await send(first, "app@dev", "app@prod")
    if is_closed:
        first.close()
    second = edit(repo)
    await send(second, "app@dev")
    assert state(second) == "in_progress" and "`app@prod`" in second.check.summary
    await send(second, "app@prod")
    assert state(second) == "success" and MAY_COME not in second.check.summary


async def test_an_abandoned_workspace_is_awaited_by_three_pull_requests(world):
    repo, send = await uploading(world)
    await send(edit(repo), "app@dev", "app@trial")
    for _ in range(3):
        await send(pull := edit(repo), "app@dev")
        assert state(pull) == "in_progress"
        await world.pass_time(minutes=11)
        assert state(pull) == "success" and "`app@trial`" in pull.check.summary
    await send(pull := edit(repo), "app@dev")
    assert state(pull) == "success"


async def test_each_variable_file_is_awaited_until_a_result_has_done_without_it(world):
    repo, send = await uploading(world, more=VAR_FILES)
    first = edit(repo)
    await send(first, "app@dev")
    assert state(first) == "in_progress" and "`app@prod`" in first.check.summary
    await world.pass_time(minutes=11)
    await send(second := edit(repo), "app@dev")
    for pull in (first, second):
        assert state(pull) == "success" and "`app@prod`" in pull.check.summary


async def test_an_edit_to_one_variable_file_neither_waits_for_the_others_nor_excuses_them(world):
    repo, send = await uploading(world, more=VAR_FILES)
    narrow = repo.open_pull({"app/vars/dev.tfvars": 'stage = "test"\n'})
    await send(narrow, "app@dev")
    assert state(narrow) == "success" and MAY_COME not in narrow.check.summary
    await send(wide := edit(repo), "app@dev")
    assert state(wide) == "in_progress"
    await send(wide, "app@prod")
    narrow.push({"notes.md": "More"})
    await send(narrow, "app@dev")
    assert (state(wide), state(narrow)) == ("success", "success")


async def test_a_stack_that_the_config_file_names_is_all_that_is_awaited(world):
    repo, send = await uploading(world, "stacks: [{path: app, name: app@dev}]", VAR_FILES)
    await send(pull := edit(repo), "app@dev")
    assert state(pull) == "success" and MAY_COME not in pull.check.summary


@pytest.mark.parametrize(
    "workflow",
    [
        f"{TOKEN}\njobs: {{prod: {{{SCRIPT}}}}}",
        f"jobs: {{prod: {{{TOKEN}, {SCRIPT}}}}}",
        f"jobs: {{prod: {{steps: [{{run: ./ci/deploy.sh, {TOKEN}}}]}}}}",
    ],
    ids=["workflow", "job", "step"],
)
async def test_a_job_that_has_the_upload_token_is_awaited(world, workflow):
    workflow = workflow.replace("jobs: {", "jobs: {dev: {steps: [{run: whyreplace upload tfplan}]}, ")
    repo, send = await uploading(world, more={".github/workflows/plan.yml": f"on: pull_request\n{workflow}"})
    pull = edit(repo)
    run = pull.start_run()
    for job in ("dev", "prod"):
        run.start_job(job)
    run.end_job("dev")
    await send(pull, "app@dev")
    assert state(pull) == "in_progress"


async def test_a_workflow_whose_script_uploads_is_awaited(world):
    workflow = f"on: pull_request\n{TOKEN}\njobs: {{all: {{{SCRIPT}}}}}"
    repo, send = await uploading(world, more={".github/workflows/plan.yml": workflow})
    pull = edit(repo)
    run = pull.start_run()
    run.start_job("all")
    await send(pull, "app@dev")
    assert state(pull) == "in_progress"
    run.finish()
    await world.settle()
    assert state(pull) == "success"
