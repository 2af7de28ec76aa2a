"""Uploads come one by one, and nothing says which is the last. These are the signs that a folder has more."""

from collections import defaultdict
from dataclasses import dataclass, field

from bot.app.results import ResultCache
from bot.store import merge_groups, pulls
from bot.store.pulls import PullState
from rules.model.findings import Analysis
from rules.model.text import Text, join, listing, say
from rules.terraform.stacks.affected import Affected

PULLS_READ = 50
RESULTS_FOLLOWED = 3  # of other pull requests, so that an abandoned workspace is soon forgotten
MAY_COME = say(
    "The plan of another workspace may still come, and change this result. "
    "To require each one, name them under `stacks` in the config file."
)


@dataclass
class Workspaces:
    awaited: list[str] = field(default_factory=list)  # worth a wait, but perhaps retired or never planned
    notes: list[Text] = field(default_factory=list)  # for a result that does without them


def plans_by_folder(found: Analysis, affected: list[Affected]) -> dict[str, list[str]]:
    """Of the folders in which the change gives every stack a reason to be planned."""
    in_part = {each.folder for each in affected if each.spares_others}
    names = defaultdict[str, list[str]](list)
    for stack in found.plans:
        if stack.folder and stack.folder not in in_part:
            names[stack.folder].append(stack.name)
    return names


async def more_workspaces(cache: ResultCache, found: Analysis, affected: list[Affected]) -> Workspaces:
    """Plans are counted, because a stack's name can change when the second of its folder arrives."""
    own = await _own_states(cache)
    numbers = {state.number for state in own}
    others = [each for each in await cache.repo.store(pulls.newest, PULLS_READ) if each.number not in numbers]
    stacks, workspaces = {each.folder: each for each in affected}, Workspaces()
    for folder in sorted({stack.folder for stack in found.plans if stack.folder}):
        seen = sorted(stack.name for stack in found.plans if stack.folder == folder)
        stack = stacks.get(folder)
        before = [] if stack and stack.spares_others else _results(own, folder)
        if stack and not stack.is_named:
            lately = [] if stack.spares_others else _results(others, folder)[:RESULTS_FOLLOWED]
            before += lately or [list(stack.environments)]
            likely = max([*lately, list(stack.environments)], key=len)
            if len(likely) > len(seen) or not (lately or stack.environments):
                workspaces.notes.append(_rests_on(seen, likely if len(likely) > len(seen) else []))
        if len(most := max(before, key=len, default=[])) > len(seen):
            workspaces.awaited += sorted(set(most) - set(seen))
    return workspaces


async def _own_states(cache: ResultCache) -> list[PullState]:
    repo, commit = cache.repo, cache.revisions.head_sha
    if group := await repo.store(merge_groups.load, commit):
        return [state for number in group.members if (state := await repo.store(pulls.load, number))]
    return await repo.store(pulls.open_at, commit)


def _results(states: list[PullState], folder: str) -> list[list[str]]:
    return [state.plans_by_folder[folder] for state in states if folder in state.plans_by_folder]


def _rests_on(seen: list[str], likely: list[str]) -> Text:
    names = say("the root stack") if seen == ["."] else listing(seen)
    opening = say("whyreplace has only the plans of" if seen[1:] else "whyreplace has only the plan of")
    sentences = [join(opening, names, say("for their folder." if seen[1:] else "for its folder."))]
    if unseen := sorted(set(likely) - set(seen)):
        suggested = join(say("Variable files or other pull requests also suggest"), listing(unseen))
        sentences.append(join(suggested, say("."), by=""))
    return join(*sentences, MAY_COME)
