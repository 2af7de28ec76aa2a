"""From the uploads of a commit to their redacted results."""

import asyncio
from collections.abc import Hashable
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.app.plan_files import analyse_files, date_plans
from bot.app.results import ResultCache
from bot.store import uploads
from bot.store.uploads import Slot, Upload
from rules.model.findings import Analysis
from rules.model.globs import matches
from rules.terraform.stacks.names import variant_name


@dataclass(frozen=True)
class Uploaded:
    by_slot: dict[Slot, Analysis]
    sent_at: dict[Slot, datetime]
    under_way: list[Upload]  # the announcements of plans that have not come since
    latest_at: datetime | None
    has_stale: bool  # some were left out, because they are older than the pull request's base
    # These two are of the repository, and not only of this commit.
    has_ever_come: bool
    is_expected: bool

    @property
    def analyses(self) -> list[Analysis]:
        return list(self.by_slot.values())

    def names(self, since: datetime | None = None) -> list[str]:
        recent = (each for slot, each in self.by_slot.items() if not since or self.sent_at[slot] >= since)
        return [f"{stack.origin} {stack.name}" for each in recent for stack in each.stacks]


def origin_of(slot: Slot) -> str:
    """What reports call an upload. Plans of one folder get their stacks' names from it."""
    if slot.project:
        return variant_name(slot.stack or ".", slot.project)
    return "CI" if slot.stack in ("", ".") else slot.stack


async def read_uploads(cache: ResultCache, retargeted_at: datetime | None = None) -> Uploaded:
    """A CI system may merge with the base branch, or choose the state by it, and an upload does not say."""
    standing = await cache.repo.store(uploads.standing)
    sent = await cache.repo.store(uploads.at, cache.revisions.head_sha) if standing.has_ever_uploaded else []
    found = [each for each in sent if not retargeted_at or each.created_at > retargeted_at]
    latest: dict[Hashable, tuple[Slot, Analysis]] = {}
    started: dict[Slot, Upload] = {}
    for upload in found:
        if upload.slot == upload.slot.announcement:
            started[upload.slot] = upload
            continue
        started.pop(upload.slot.announcement, None)
        analysis = await cache.get(upload.subject, cache.inputs, Analysis, partial(_analyse, cache, upload))
        date_plans(analysis, upload.created_at)
        slot = upload.slot
        if not slot.stack:  # nothing else could replace a plan that neither names nor fits a stack
            latest.pop((slot.project, ""), None)
        latest[slot.project, _stack_of(slot, analysis)] = slot, analysis
    ignored = cache.revisions.policy.ignore.paths
    return Uploaded(
        dict(latest.values()),
        {each.slot: each.created_at for each in found},
        [each for each in started.values() if not matches(each.slot.stack, ignored)],
        found[-1].created_at if found else None,
        found != sent,
        *standing,
    )


def _stack_of(slot: Slot, analysis: Analysis) -> Hashable:
    """A stack may be called by its name, by its folder or not at all. Any other name sets a plan apart."""
    for stack in analysis.stacks:
        if stack.folder and slot.stack in ("", stack.folder, stack.name):
            return stack.folder, stack.name
    return slot.stack


async def _analyse(cache: ResultCache, upload: Upload) -> Analysis:
    origin = origin_of(upload.slot)
    content = await cache.repo.store(uploads.content, cache.revisions.head_sha, upload.slot)
    with TemporaryDirectory(prefix="whyreplace-upload-") as folder:
        path = Path(folder, "upload")
        await asyncio.to_thread(path.write_bytes, content)
        return await analyse_files(cache, [(path, origin)], origin, named=True)
