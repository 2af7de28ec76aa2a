"""What is said about a file that cannot be used, or a plan that is not whole."""

from rules.findings import Problem
from rules.text import Text, join, listing, say

SHOW = "`terraform show -json tfplan > plan.json`"
_UNREADABLE = {
    "binary": "{} is a binary plan, which only Terraform can read. Run " + SHOW + " and use that file.",
    "encrypted": "{} is an encrypted plan or state. Where the key is at hand, run "
    "`tofu show -json tfplan > plan.json` and use that file.",
    "0.11": "{} is a plan from Terraform 0.11 or earlier, which is not supported. With 0.12 or later, run "
    + SHOW
    + ".",
    "state": "{} is a state, not a plan. Run `terraform plan -out=tfplan`, then " + SHOW + ".",
    "empty": "{} is empty, so the command that wrote it probably failed. Run `terraform plan -out=tfplan`, then "
    + SHOW
    + ".",
    "cut off": "{} is cut off, or is not valid JSON. Run "
    + SHOW
    + " again, and send nothing else to that file.",
    "other": "{} is not a Terraform or OpenTofu plan. Run `terraform plan -out=tfplan`, then " + SHOW + ".",
    "no plan": "{} holds no Terraform or OpenTofu plan. Run `terraform plan -out=tfplan`, then " + SHOW + ".",
    "encoding": "{} is not UTF-8 or UTF-16 text. Run " + SHOW + " and save it as UTF-8.",
    "archive": "{} is a damaged, cut-off or encrypted archive. Make it again, from the output of "
    + SHOW
    + ".",
    "newer": "{} has a format that this version of whyreplace does not know. Upgrade whyreplace.",
}


def unreadable(origin: str, why: str) -> Problem:
    return Problem("unreadable", origin, say(_UNREADABLE[why], origin))


def misshapen(origin: str, where: str) -> Problem:
    template = "{} is not laid out as a plan is, at {}. Run " + SHOW + " again, and do not edit the result."
    return Problem("unreadable", origin, say(template, origin, where))


def past_limit(origin: str, limit: str, value: int) -> Problem:
    template = (
        "{} is past the limit {} of {}. Raise the limit, or make the input smaller with `whyreplace pack`."
    )
    return Problem("limit", origin, say(template, origin, limit, f"{value:,}"))


def failed(origin: str, errors: list[str]) -> Problem:
    cause: Text = join(("It stopped at",), join(listing(errors, most=3), (".",), by="")) if errors else ()
    opening = say("The plan in {} failed, so it may destroy more than it shows.", origin)
    return Problem("failed", origin, join(opening, cause, say("Mend the error and plan again.")))


def partial(origin: str) -> Problem:
    template = (
        "The plan in {} covers only part of its stack, as when `-target` or `-exclude` is used or changes are "
        "deferred. Plan the whole stack."
    )
    return Problem("partial", origin, say(template, origin))


def incomplete(origin: str, why: Text) -> Problem:
    opening = say("The plan in {} is incomplete:", origin)
    return Problem("partial", origin, join(opening, why, say("Use the whole output, or run " + SHOW + ".")))


def unknown_actions(origin: str, addresses: list[str]) -> Problem:
    opening = say("The plan in {} has an action that this version of whyreplace does not know, for", origin)
    closing = say(". It may destroy something: read the plan, and upgrade whyreplace.")
    return Problem("partial", origin, join(join(opening, listing(addresses)), closing, by=""))
