"""What a job's steps, as its workflow's file declares them, say about what it uploads."""

import re
from collections.abc import Sequence

from msgspec import Struct, field

from bot.app.workflows import CALLED_A_PLAN, TOOLS, is_named_for_other_work, says_it_plans
from rules.model.globs import matches_text
from rules.model.words import words

APPLIES = re.compile(rf"\b(?:{'|'.join(sorted(TOOLS))})\b.{{0,200}}?\bapply\b")
# Commands that can name a plan's file without making a plan.
HANDLES_FILES = re.compile(r"\s*(?:#|(?:echo|cat|ls|cp|mv|rm|tar|unzip|gpg|age|sops|aws s3|gsutil)\s)")
# Only an action can upload an artifact. One that is not listed here is taken to be able to.
OWNERS_WITHOUT_PLANS = {"actions", "aws-actions", "azure", "docker", "github", "google-github-actions"}
WORDS_WITHOUT_PLANS = {"setup", "login", "auth", "credentials", "cache", "slack", "notify", "apply"}
OTHER_UPLOADS = {"coverage", "junit", "dist", "sarif", "sbom", "screenshots", "playwright"}
NAMES_A_FILE = {"artifact", "file", "path", "name", "key", "pattern"}
Variables = dict[str, str] | str  # an expression may stand for all of them


class Step(Struct):
    name: str = ""
    uses: str = ""
    run: str = ""
    inputs: dict[str, str] = field(default_factory=dict, name="with")
    env: Variables = {}

    @property
    def action(self) -> str:
        return self.uses.partition("@")[0].lower()

    @property
    def is_an_upload(self) -> bool:
        return "upload-artifact" in self.action


def can_upload(step: Step, ignored: Sequence[str]) -> bool:
    """`ignored` are patterns of artifact names."""
    if step.is_an_upload:
        return not any(matches_text(step.inputs.get("name", "artifact"), pattern) for pattern in ignored)
    if "whyreplace upload" in step.run:
        return True
    if "whyreplace" in step.action and step.inputs.get("ci") == "true":  # it reports, and uploads nothing
        return False
    if step.action.startswith("./") or {"whyreplace", "plan"}.intersection(words(step.action)):
        return True
    is_known = not step.action or step.action.partition("/")[0] in OWNERS_WITHOUT_PLANS
    return not is_known and WORDS_WITHOUT_PLANS.isdisjoint(words(step.action))


def does_other_work(title: str, steps: Sequence[Step]) -> bool:
    """It takes a sign of that work, and none of planning: a script can plan without saying so."""
    if says_it_plans(title) or any(map(_may_plan, steps)):
        return False
    if "apply" in words(title) or any(APPLIES.search(step.run) for step in steps):
        return True
    uploaded = [words(" ".join(step.inputs.values())) for step in steps if step.is_an_upload]
    if uploaded and all(OTHER_UPLOADS.intersection(each) for each in uploaded):
        return True
    texts = [title, *(f"{step.name} {step.action} {step.run}" for step in steps)]
    return is_named_for_other_work(title) and TOOLS.isdisjoint(words(" ".join(texts)))


def _may_plan(step: Step) -> bool:
    commands = re.split(r"[\n;&|]", step.run.replace("\\\n", " "))
    texts = [each for each in commands if not (APPLIES.search(each) or HANDLES_FILES.match(each))]
    if step.is_an_upload:
        texts += step.inputs.values()
    elif "apply" not in words(step.action):
        texts += [value for key, value in step.inputs.items() if NAMES_A_FILE.isdisjoint(words(key))]
    return says_it_plans(step.name) or any(map(CALLED_A_PLAN.search, [step.action, *texts]))
