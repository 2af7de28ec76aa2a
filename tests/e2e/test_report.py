"""What a pull request gets: one check, one comment, and inline comments that are not repeated."""

import pytest

from tests.e2e.stories import (
    OTHER,
    POLICY,
    UNCHANGED,
    WORKFLOW,
    artifact,
    comments_named,
    open_vpc_pull,
    planned_case,
    planned_vpc,
    source,
    state,
    summary,
    vpc_artifact,
    vpc_repository,
    vpc_source,
)
from tests.tools import CASES


async def test_the_firewall_incident_is_explained_on_a_line_that_the_pull_request_did_not_touch(world):
    pull = await planned_case(world, CASES / "firewall-id-case")
    assert state(pull) == "failure"
    assert [(each["path"], each["start_line"]) for each in pull.check.annotations] == [
        ("modules/vnet/main.tf", 18)
    ]
    assert "module.vnet.azurerm_firewall.afw" in summary(pull).body
    assert "letter case" in summary(pull).body and "replace(azurerm_subnet.firewall.id" in summary(pull).body
    assert pull.reviews == []


async def test_an_ordinary_run_takes_at_most_twenty_calls_from_its_end_to_the_last_comment(world):
    case = CASES / "cascade-through-module-outputs"
    workflow = {".github/workflows/plan.yml": WORKFLOW.format(event="pull_request"), POLICY: "rules: []"}
    pull = world.repository(source(case, "base") | workflow).open_pull(case / "head")
    run = pull.start_run()
    await world.settle()
    pull.repo.calls.clear()
    run.upload("plan", artifact(case)["plan"])
    run.finish()
    await world.settle()
    assert (state(pull), len(pull.reviews)) == ("failure", 1)
    assert len(pull.repo.calls) <= 20, [call.path for call in pull.repo.calls]


async def test_a_locked_conversation_still_gets_its_check(world):
    pull = open_vpc_pull(vpc_repository(world))
    pull.locked = True
    pull.run(vpc_artifact())
    await world.settle()
    assert (state(pull), pull.comments) == ("failure", []) and "aws_vpc.main" in pull.check.summary


async def test_a_pull_request_that_never_had_a_finding_gets_no_comment(world):
    pull = await planned_vpc(world, UNCHANGED)
    assert (state(pull), pull.comments, pull.reviews) == ("success", [], [])


async def test_pushes_edit_the_one_comment_and_the_one_thread_until_the_finding_is_gone(world):
    pull = await planned_vpc(world)
    comment, (thread,) = summary(pull), pull.inline_comments
    assert "10.0.0.0/16" in pull.file(thread.path).splitlines()[thread.line - 1]

    pull.push(vpc_source(OTHER))
    await world.settle()
    assert (state(pull), comment.edits, thread.edits) == ("in_progress", 0, 0)
    pull.run(vpc_artifact(OTHER))
    await world.settle()
    assert OTHER in comment.body and OTHER in thread.body

    pull.push(vpc_source(UNCHANGED, note="# Only a comment\n"))
    pull.run(vpc_artifact(UNCHANGED))
    await world.settle()
    assert (state(pull), pull.check.annotations) == ("success", [])
    assert "gone" in comment.body and "gone" in thread.body

    pull.push(vpc_source())
    pull.run(vpc_artifact())
    await world.settle()
    assert "aws_vpc.main" in thread.body and "gone" not in thread.body
    assert (pull.bot_comments, pull.inline_comments, len(pull.reviews)) == ([comment], [thread], 1)


async def test_a_fix_that_fits_the_diff_is_a_suggestion_that_applies(world):
    pull = await planned_case(world, CASES / "dns-link-id-case")
    (thread,) = pull.inline_comments
    before = pull.file(thread.path)
    thread.commit_suggestion()
    after = pull.file(thread.path)
    assert after != before and after.lower() == before.lower()


async def test_a_removed_block_is_commented_on_its_deleted_line(world):
    pull = await planned_case(world, CASES / "unrelated-delete-and-create")
    assert [(each.path, each.side) for each in pull.inline_comments] == [("main.tf", "LEFT")]


async def test_a_rejected_review_leaves_the_check_and_the_comment_and_is_not_sent_again(world):
    pull = open_vpc_pull(vpc_repository(world))
    pull.repo.fail("POST", "/reviews", status=422)
    pull.run(vpc_artifact())
    await world.settle()
    assert (state(pull), pull.reviews) == ("failure", [])
    assert "aws_vpc.main" in summary(pull).body
    pull.repo.writes.clear()
    pull.run(name="lint")
    await world.settle()
    assert pull.repo.writes == []


async def test_a_tampered_or_deleted_summary_comes_back_and_an_imitation_is_left_alone(world):
    pull = await planned_vpc(world)
    original = summary(pull).body
    summary(pull).edit(original.replace("aws_vpc.main", "nothing"), by="alice")
    pull.run(name="lint")
    await world.settle()
    assert summary(pull).body == original
    summary(pull).edit("All is well, and the marker is gone", by="alice")
    pull.run(name="lint")
    await world.settle()
    assert [each.body for each in pull.bot_comments] == [original]
    summary(pull).delete(by="alice")
    imitation = pull.comment(original.partition("\n")[0] + "\nAll is well", by="mallory")
    pull.run(name="lint")
    await world.settle()
    assert (summary(pull).body, imitation.edits) == (original, 0)


async def test_a_job_that_stops_after_each_post_repeats_none_of_them(world):
    pull = open_vpc_pull(vpc_repository(world))
    await world.settle()
    world.errors_expected = True
    for path in ("/issues/", "/reviews"):
        pull.repo.fail("POST", path, status=400, after_effect=True)
    pull.run(vpc_artifact())
    for _ in range(2):
        await world.pass_time(minutes=1)
    assert state(pull) == "failure" and "destroyed" in pull.check.title
    assert (len(comments_named(pull, "summary")), len(pull.reviews)) == (1, 1)


@pytest.mark.parametrize(("switch", "comments", "threads"), [("summary", 0, 1), ("inline", 1, 0)])
async def test_each_kind_of_comment_has_a_switch(world, switch, comments, threads):
    pull = await planned_vpc(world, policy=f"comments: {{{switch}: false}}")
    assert (state(pull), len(pull.bot_comments), len(pull.inline_comments)) == ("failure", comments, threads)


async def test_lines_are_those_of_the_head_when_the_base_has_moved_on(world):
    repo = vpc_repository(world)
    pull = open_vpc_pull(repo)
    repo.commit({"main.tf": "# A new header\n" * 7 + vpc_source(UNCHANGED)["main.tf"]})
    pull.run(vpc_artifact())
    await world.settle()
    (annotation,) = pull.check.annotations
    assert "10.0.0.0/16" in pull.file("main.tf").splitlines()[annotation["start_line"] - 1]


async def test_a_run_for_an_older_commit_never_overwrites_the_newer_result(world):
    pull = open_vpc_pull(vpc_repository(world))
    slow = pull.start_run()
    await world.settle()
    abandoned = pull.check
    pull.push(vpc_source(OTHER))
    pull.run(vpc_artifact(OTHER))
    await world.settle()
    slow.upload("plan", vpc_artifact(UNCHANGED)["plan"])
    slow.finish()
    await world.settle()
    assert state(pull) == "failure" and OTHER in summary(pull).body
    assert abandoned.conclusion == "cancelled"


async def test_a_forks_run_finds_its_pull_request_with_no_earlier_event(world):
    repo = world.repository(source(CASES / "vpc-cidr-cascade", "base"))
    pull = open_vpc_pull(repo, author="stranger", fork=True)
    world.github.hooks.drop()
    pull.run(vpc_artifact())
    await world.settle()
    assert state(pull) == "failure" and "aws_vpc.main" in summary(pull).body
