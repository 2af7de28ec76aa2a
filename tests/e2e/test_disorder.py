"""Events are shuffled, repeated and dropped among pushes, runs, re-runs and commands.

The model knows only what users can see: the plans that exist, and what the check showed when each command
was written. With every event lost the App can know nothing, so the safety rule is tested whenever at least
one event sent after the last action has been delivered. Set DISORDER_SEEDS for a longer search.
"""

import os
import random

import pytest

from tests.e2e.stories import (
    OTHER,
    UNCHANGED,
    WIDER,
    comments_named,
    open_vpc_pull,
    state,
    vpc_artifact,
    vpc_repository,
    vpc_source,
)

# In these two a command races a new plan.
SEEDS = range(int(os.environ.get("DISORDER_SEEDS", "0"))) or (3, 5)
STEPS = 36
VALUES = (WIDER, OTHER, UNCHANGED)


class Story:
    def __init__(self, world, seed):
        self.world, self.random = world, random.Random(seed)
        self.pull = open_vpc_pull(vpc_repository(world))
        self.plans = {}  # run -> the value in its last upload
        self.commands = []  # (delivery, whether it accepts, the values on show)
        self.held, self.delivered, self.history = [], [], []

    def runs(self, status):
        return [run for run in self.pull.repo.runs.values() if run.name == "plan" and run.status == status]

    def push(self):
        self.pull.push(vpc_source(self.random.choice(VALUES), note=f"# Push {len(self.pull.heads)}\n"))
        self.start_run()

    def force_push_back(self):
        self.pull.force_push(self.random.choice(self.pull.heads))

    def start_run(self):
        self.pull.start_run()

    def finish_run(self):
        for run in self.runs("in_progress")[-2:]:
            if self.random.random() < 0.85:
                self.plans[run] = self.random.choice(VALUES)
                run.upload("plan", vpc_artifact(self.plans[run])["plan"])
            run.finish("success" if run in self.plans else "failure")

    def rerun(self):
        for run in self.runs("completed")[-1:]:
            failed_only = self.random.random() < 0.5
            run.rerun(failed_only=failed_only)
            if not failed_only:
                self.plans.pop(run, None)

    def accept(self):
        shown = self.on_show()
        self.pull.comment("/accept all fine")
        self.commands.append((self.world.github.hooks.outbox[-1], True, shown))

    def click(self):
        if (check := self.pull.check) and check.actions:
            check.click()
            shown = {value for value in (WIDER, OTHER) if value in check.summary}
            self.commands.append((self.world.github.hooks.outbox[-1], True, shown))

    def revoke(self):
        shown = self.on_show()
        self.pull.comment("/whyreplace revoke all")
        self.commands.append((self.world.github.hooks.outbox[-1], False, shown))

    def meddle(self):
        self.pull.comment("/accept all trust me", by="stranger")

    def on_show(self):
        text = "".join(each.body for each in comments_named(self.pull, "summary"))
        return {value for value in (WIDER, OTHER) if value in text}

    def accepted(self):
        values = set()
        for delivery, accepts, shown in self.commands:
            if any(delivery is each for each in self.delivered):
                values = values | shown if accepts else values - shown
        return values

    def may_pass(self):
        runs = [
            run for run in self.pull.repo.runs.values() if run.name == "plan" and run.sha == self.pull.sha
        ]
        planned = [self.plans[run] for run in runs if run in self.plans]
        if not planned or any(run.status != "completed" for run in runs):
            return False
        return planned[-1] == UNCHANGED or planned[-1] in self.accepted()

    def act(self):
        actions = {
            self.push: 2, self.force_push_back: 1, self.start_run: 1, self.finish_run: 7, self.rerun: 1,
            self.accept: 4, self.click: 2, self.revoke: 1, self.meddle: 1,
        }  # fmt: skip
        (action,) = self.random.choices(list(actions), list(actions.values()))
        self.history.append(action.__name__)
        action()

    async def deliver_some(self):
        """Some events are lost, some are held back, and some come again."""
        hooks = self.world.github.hooks
        waiting = self.held + [each for each in hooks.hold() if self.random.random() > 0.2]
        self.random.shuffle(waiting)
        cut = self.random.randint(0, len(waiting))
        now, self.held = waiting[:cut], waiting[cut:]
        hooks.outbox += now + self.random.sample(self.delivered, min(2, len(self.delivered)))
        self.delivered += now
        self.pull.mark_ready()  # an event that says nothing about what happened
        await self.world.settle()


@pytest.mark.parametrize("seed", SEEDS)
async def test_never_green_without_cause_and_never_a_second_summary(world, seed):
    story = Story(world, seed)
    story.start_run()
    for _ in range(STEPS):
        story.act()
        if story.random.random() < 0.5:
            await story.deliver_some()
            assert story.may_pass() or not story.pull.mergeable, (story.history, story.pull.check)
            assert len(comments_named(story.pull, "summary")) <= 1

    # Never stuck: after all that, a plan and a yes still get it through.
    for run in story.runs("in_progress"):
        run.finish("cancelled")
    story.pull.run(vpc_artifact())
    await world.settle()
    story.pull.comment("/accept all fine")
    await world.settle()
    assert state(story.pull) == "success", story.history
    assert (len(comments_named(story.pull, "summary")), len(story.pull.reviews)) in {(1, 0), (1, 1)}
