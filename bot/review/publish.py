"""Writes a pull request's verdict: its check, its comments, and the answers to its commands."""

import asyncio
import logging
from collections.abc import Sequence

from bot.commands.explain import Report, explain
from bot.commands.model import Request
from bot.commands.respond import respond
from bot.github.errors import Forbidden
from bot.policy import Policy
from bot.report.comment import deserves_comment, merge_queue_comment, summary_comment
from bot.review import check, commit, inline
from bot.review.posts import Posts
from bot.review.scope import Scope, digest
from bot.review.showing import showing_of, thread_members
from bot.store import pulls, showings
from bot.store.pulls import PullState
from bot.store.requests import Pending

log = logging.getLogger(__name__)


async def publish(
    scope: Scope,
    state: PullState,
    policy: Policy,
    own: Report,
    queued: Report | None,
    pending: Sequence[Pending],
) -> None:
    """`queued` is what the pull request's last merge group left open."""
    verdict, context = own
    # Until there is something new to say, the comments and what can be accepted stay as they were.
    has_news = deserves_comment(verdict) or bool(verdict.gaps) or not verdict.waiting
    showing_id = None
    if has_news:
        verdicts = [verdict, queued[0]] if queued else [verdict]
        showing = await asyncio.to_thread(showing_of, state.head, verdicts)
        showing_id = await scope.store(showings.record, state.number, showing, digest(showing))
    in_comment = policy.comments.summary and (state.commented or deserves_comment(verdict) or bool(queued))
    state.shown_by_check = None if in_comment else showing_id
    content = await asyncio.to_thread(
        check.for_verdict, verdict, context, showing_id if policy.accept.enabled else None
    )
    await commit.propose(scope, state, content)

    posts = Posts(scope, state.number)
    try:
        if in_comment and has_news:
            await _summarise(posts, state, own, queued)
        if policy.comments.inline:
            await inline.publish(posts, state, verdict, context)
    except Forbidden as error:  # the conversation is locked; the check still says it all
        log.warning("No comment could be written: %s", error)
    if showing_id and in_comment:
        await scope.services.database.run(showings.mark_shown, showing_id, scope.api.now())

    def explainer(request: Request, query: str) -> str:
        key = state.threads.get(request.thread) if request.thread else None
        thread = thread_members(verdict).get(key, [key]) if key else None
        return explain(query, thread, own, queued, scope.services.settings.catalog_folders)

    await respond(posts, pending, policy.comments, explainer)


async def _summarise(posts: Posts, state: PullState, own: Report, queued: Report | None) -> None:
    wanted = deserves_comment(own[0])
    if wanted and not state.commented:
        state.commented = True
        await posts.scope.store(pulls.save, state)
    if state.commented:
        await posts.keep("summary", await asyncio.to_thread(summary_comment, *own), create=wanted)
    if queued:
        await posts.keep("merge queue", merge_queue_comment(*queued), create=queued[0].blocks)
