import subprocess

import jsonschema_rs
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Receiver
from gidgethub.sansio import Event

from tests.standin import Link, StandIn, openapi
from tests.standin.checks import Check
from tests.tools import missing

LINES = "".join(f"line {number}\n" for number in range(1, 21))


@pytest.fixture
async def github():
    async with StandIn() as github:
        yield github


@pytest.fixture
def repo(github):
    return github.repository({"a.tf": LINES})


def sent(github, event):
    return [delivery.payload for delivery in github.hooks.hold() if delivery.event == event]


def test_trees_and_diffs_are_what_git_makes(repo, tmp_path):
    def git(*arguments):
        return subprocess.check_output(
            ["git", "-c", "core.autocrlf=false", *arguments], cwd=tmp_path, text=True
        )

    git("init", "-q")
    (tmp_path / "a.tf").write_text(LINES)
    git("add", ".")
    before = git("write-tree").strip()
    files = {"a.tf": LINES.replace("line 2\n", "two\n") + "end", "a/b.tf": "b\n", "a-b": "c\n"}
    (tmp_path / "a").mkdir()
    for path, text in files.items():
        (tmp_path / path).write_text(text)
    (tmp_path / "link").symlink_to("a.tf")
    git("add", ".")
    pull = repo.open_pull(files | {"link": Link("a.tf")})
    assert repo.objects.commits[pull.sha].tree == git("write-tree").strip()
    patch = git("diff", "--cached", "--no-ext-diff", "--no-color", "-U3", before, "a.tf").split("\n", 4)[4]
    ours = next(change.patch for change in pull.changes() if change.path == "a.tf")
    assert f"{ours}\n" == patch.replace("@@ line 17", "@@")


def test_ci_plans_the_merge_and_a_conflict_leaves_none(repo):
    pull = repo.open_pull({"a.tf": LINES.replace("line 15", "fifteen")})
    repo.commit({"a.tf": "top\n" + LINES})
    assert repo.objects.content(pull.merge_sha, "a.tf").decode() == "top\n" + pull.file("a.tf")
    assert pull.base_sha != repo.branches["main"]
    repo.commit({"a.tf": LINES.replace("line 15", "XV")})
    assert pull.merge_sha is None


def test_an_inline_comment_follows_its_line_until_that_changes(repo):
    pull = repo.open_pull({"a.tf": LINES.replace("line 15", "fifteen")})
    comment = pull.comment_on_line("a.tf", 15, "```suggestion\nXV\n```")
    pull.push({"a.tf": "top\n" + pull.file("a.tf")})
    assert comment.line == 16
    comment.commit_suggestion()
    assert (comment.line, pull.file("a.tf")) == (None, "top\n" + LINES.replace("line 15", "XV"))


def test_a_run_names_every_pull_request_at_its_head_but_none_from_a_fork(github, repo):
    pull = repo.open_pull({"b": "1"})
    pull.twin()
    pull.run()
    assert [
        found["number"] for found in sent(github, "workflow_run")[-1]["workflow_run"]["pull_requests"]
    ] == [1, 2]
    repo.open_pull({"b": "2"}, author="eve", fork=True).run()
    assert sent(github, "workflow_run")[-1]["workflow_run"]["pull_requests"] == []


def test_only_a_partial_rerun_keeps_artifacts(repo):
    run = repo.open_pull({"b": "1"}).run({"plan": b"1"}, conclusion="failure")
    run.rerun(failed_only=True).upload("plan", b"2")
    assert [artifact.name for artifact in run.artifacts] == ["plan", "plan"]
    assert (run.rerun().artifacts, run.attempt) == ([], 3)


async def test_only_subscribed_events_are_sent_and_they_are_signed(github, repo):
    received = []

    async def receive(request):
        received.append(Event.from_http(request.headers, await request.read(), secret=github.webhook_secret))
        return web.Response(status=202)

    app = web.Application()
    app.router.add_post("/", receive)
    github.events = ["pull_request"]
    repo.open_pull({"b": "1"}).comment("hello")
    async with Receiver(app) as receiver:
        github.hooks.url = receiver.make_url("/")
        github.hooks.outbox *= 2
        await github.hooks.deliver()
    assert [event.event for event in received] == ["pull_request"] * 2
    assert received[0].delivery_id == received[1].delivery_id
    assert [(attempt.status_code, attempt.redelivery) for attempt in github.hooks.log] == [
        (202, False),
        (202, True),
    ]


def without_required(schema):
    """Webhooks carry only part of GitHub's fields, but those must have GitHub's names and types."""
    if isinstance(schema, list):
        return [without_required(item) for item in schema]
    if isinstance(schema, dict):
        renamed = {"oneOf": "anyOf"}
        return {renamed.get(k, k): without_required(value) for k, value in schema.items() if k != "required"}
    return schema


def test_webhooks_agree_with_the_openapi_description(github, repo):
    description = openapi.description() or missing("@octokit/openapi is not installed")
    pull = repo.open_pull({"b": "1\n"}, draft=True)
    pull.mark_ready()
    pull.push({"b": "2\n"})
    pull.retarget("release")
    pull.run()
    pull.comment("hello").edit("again")
    pull.comment_on_line("b", 1, "hello").reply("again")
    check = Check(repo, pull.sha, "whyreplace")
    check.update({"conclusion": "failure", "actions": [{"identifier": "accept"}]})
    check.click()
    check.rerun()
    check.rerun_suite()
    repo.merge_group(pull).destroy()
    pull.close()
    pull.reopen()
    repo.remove_from_installation()
    repo.installation.uninstall()
    assert {delivery.event for delivery in github.hooks.outbox} >= set(github.events)
    errors = []
    for delivery in github.hooks.outbox:
        schema = description.webhook_schema(delivery.event, delivery.action)
        validator = jsonschema_rs.Draft4Validator(without_required(schema), validate_formats=False)
        errors += [
            (delivery, e.instance_path, e.message[-100:]) for e in validator.iter_errors(delivery.payload)
        ]
        errors += [(delivery, name) for name in delivery.payload.keys() - schema["properties"].keys()]
    assert not errors
