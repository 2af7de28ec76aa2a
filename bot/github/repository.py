"""One repository, as an installation of the App sees it."""

from collections.abc import Awaitable, Callable
from datetime import UTC, datetime

from msgspec import Struct

from bot.github.actions import Actions
from bot.github.checks import Checks
from bot.github.client import InstallationClient
from bot.github.comments import Comments
from bot.github.errors import NotFound
from bot.github.git import Git, GitCaches
from bot.github.models import ChangedFile, PullRequest

RETARGETS = ("base_ref_changed", "automatic_base_change_succeeded")


class _IssueEvent(Struct):
    event: str
    created_at: datetime


class _Permission(Struct):
    permission: str


class _Membership(Struct):
    state: str


class Repository(Git, Actions, Checks, Comments):
    def __init__(
        self,
        client: InstallationClient,
        name: str,
        caches: GitCaches,
        app_id: str,
        login: Callable[[], Awaitable[str]],
    ) -> None:
        super().__init__(client, name, caches)
        self.web_url = f"{client.transport.urls.web}/{name}"
        self._app_id = app_id
        self._login = login

    def now(self) -> datetime:
        """GitHub's time at its last answer, to compare with the times in those answers."""
        return self._client.last_date or datetime.now(UTC)

    async def pull(self, number: int) -> PullRequest:
        return await self._client.get(PullRequest, f"{self._url}/pulls/{number}")

    async def pulls(self, head: str | None = None, state: str = "open") -> list[PullRequest]:
        """`head` is "OWNER:BRANCH", the only way to find a fork's pull request."""
        return await self._client.all(PullRequest, self._url + "/pulls{?state,head}", state=state, head=head)

    async def commit_pulls(self, sha: str) -> list[PullRequest]:
        """Those that hold the commit, at their head or earlier. Forks are missed."""
        return await self._client.all(PullRequest, self._url + "/commits/{sha}/pulls", sha=sha)

    async def retargeted_at(self, number: int) -> datetime | None:
        events = await self._client.all(_IssueEvent, f"{self._url}/issues/{number}/events")
        return max((event.created_at for event in events if event.event in RETARGETS), default=None)

    async def pull_files(self, number: int) -> list[ChangedFile]:
        """At most 3,000: good for placing comments, but not for telling what changed."""
        return await self._client.all(ChangedFile, f"{self._url}/pulls/{number}/files")

    async def permission(self, user: str) -> str:
        """One of admin, write (maintain too), read (triage too) and none."""
        url = self._url + "/collaborators/{user}/permission"
        try:
            return (await self._client.get(_Permission, url, user=user)).permission
        except NotFound:
            return "none"

    async def in_team(self, org: str, slug: str, user: str) -> bool:
        url = "/orgs/{org}/teams/{slug}/memberships/{user}"
        try:
            membership = await self._client.get(_Membership, url, org=org, slug=slug, user=user)
        except NotFound:
            return False
        return membership.state == "active"
