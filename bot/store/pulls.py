"""What is remembered about a pull request between jobs. Only its own job writes it."""

from collections.abc import Iterable
from datetime import datetime

import msgspec
import sqlalchemy as sa
from msgspec import Struct, field

from bot.github.models import CheckContent
from bot.policy.model import Comments
from bot.store.columns import JsonText, repository_key
from bot.store.database import UtcDateTime, metadata, now, upsert
from bot.store.repositories import KnownStack

pulls = sa.Table(
    "pulls",
    metadata,
    repository_key(),
    sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("head", sa.Text, nullable=False),
    sa.Column("closed_at", UtcDateTime),
    sa.Column("state", JsonText, nullable=False),
    sa.Index("pulls_by_head", "repository_id", "head"),
)


class Posting(Struct, frozen=True):
    """A summary comment that is on its way to GitHub, or whose job ended before it knew."""

    report_id: int = field(name="showing")
    text_digest: str
    since: datetime


class PullState(Struct, kw_only=True):
    number: int
    head: str
    base_ref: str
    head_seen_at: datetime  # by GitHub's clock; the wait for a run counts from here
    closed: bool = False
    new_base_seen_at: datetime | None = None  # when the base branch was last seen to change
    # The policy as it last was, for when it cannot be read.
    advisory: bool = False
    switches: Comments = Comments()
    policy_id: str | None = None  # of the config file that it was last judged by
    defaults_id: str = ""  # the same, for the organisation's file

    check: CheckContent | None = None  # what this pull request wants its commit's check to say
    recheck: str = ""  # the last request to look again, which gets a check run of its own
    shown_by_check: int | None = None  # the id of a report that only the check shows
    twins: list[int] = []  # other open pull requests with the same head

    posting: Posting | None = None
    plans_by_folder: dict[str, list[str]] = {}  # the stacks of its last result for each whole folder

    # These are `bot.publish.memory.Posted`.
    commented: bool = False
    commented_inline: bool = False
    summary_id: int | None = None
    threads: dict[int, str] = {}
    rejected_review: str = ""

    # What a merge changes for the other pull requests.
    edits_policy: bool = False
    planned_stacks: list[KnownStack] = []
    retired_stacks: list[KnownStack] = []
    retired_workflows: list[str] = []


def load(connection: sa.Connection, repository_id: int, number: int) -> PullState | None:
    return next(iter(_states(connection, repository_id=repository_id, number=number)), None)


def open_at(connection: sa.Connection, repository_id: int, commit: str) -> list[PullState]:
    return _states(connection, repository_id=repository_id, head=commit, closed_at=None)


def still_open(connection: sa.Connection, repository_id: int) -> list[PullState]:
    return _states(connection, repository_id=repository_id, closed_at=None)


def open_against(connection: sa.Connection, repository_id: int, base_ref: str) -> list[PullState]:
    return [state for state in still_open(connection, repository_id) if state.base_ref == base_ref]


def newest(connection: sa.Connection, repository_id: int, most: int) -> list[PullState]:
    """Open or closed, newest first."""
    query = sa.select(pulls.c.state).filter_by(repository_id=repository_id)
    return _decoded(connection.scalars(query.order_by(pulls.c.number.desc()).limit(most)))


def save(connection: sa.Connection, repository_id: int, state: PullState) -> None:
    key = {"repository_id": repository_id, "number": state.number}
    upsert(connection, pulls, **key, head=state.head, closed_at=now() if state.closed else None, state=state)


def _states(connection: sa.Connection, **conditions: object) -> list[PullState]:
    query = sa.select(pulls.c.state).filter_by(**conditions).order_by(pulls.c.number)
    return _decoded(connection.scalars(query))


def _decoded(states: Iterable[str]) -> list[PullState]:
    return [msgspec.json.decode(state, type=PullState) for state in states]
