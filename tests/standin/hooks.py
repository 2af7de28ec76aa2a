"""Webhooks. They wait in `outbox`, a plain list that a test may shuffle, empty or repeat."""

import hmac
import json
import time
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime

import aiohttp

from tests.standin import payloads

ALWAYS_SENT = ("installation", "installation_repositories", "ping")
DEADLINE_SECONDS = 10


@dataclass
class Delivery:
    event: str
    payload: dict = field(repr=False)
    action: str | None = None
    guid: str = field(default_factory=lambda: str(uuid.uuid4()))
    tries: int = 0


@dataclass
class Attempt:
    id: int
    delivery: Delivery
    redelivery: bool
    status_code: int  # 0 for no answer
    seconds: float
    at: datetime = field(default_factory=lambda: datetime.now(UTC))


class Hooks:
    def __init__(self, github):
        self.url = None
        self.content_type = "json"
        self.outbox = []
        self.log = []
        self._github = github

    def emit(self, source, event, action, sender, repo=None, **fields):
        github = self._github
        if source.state != "active" or (event not in github.events and event not in ALWAYS_SENT):
            return
        payload = {
            "action": action,
            "installation": {"id": source.id, "node_id": payloads.node(source.id)},
            "sender": payloads.user(github, sender),
            **({"repository": payloads.repository(repo)} if repo else {}),
            **fields,
        }
        self.outbox.append(Delivery(event, payload, action))

    def hold(self):
        """Take what is waiting out of the outbox, to be put back later or never."""
        held, self.outbox[:] = list(self.outbox), []
        return held

    def drop(self):
        """Fail what is waiting, as when the server is down: it shows in the log, and is not sent again."""
        for delivery in self.hold():
            self._record(delivery, 0, DEADLINE_SECONDS)

    async def deliver(self):
        """Send what is waiting, one after another."""
        attempts = []
        while self.outbox:
            attempts.append(await self.send(self.outbox.pop(0)))
        return attempts

    async def send(self, delivery, url=None):
        body = json.dumps(delivery.payload).encode()
        signature = hmac.new(self._github.webhook_secret.encode(), body, "sha256").hexdigest()
        headers = {
            "Content-Type": "application/json",
            "User-Agent": "GitHub-Hookshot/stand-in",
            "X-GitHub-Event": delivery.event,
            "X-GitHub-Delivery": delivery.guid,
            "X-Hub-Signature-256": f"sha256={signature}",
        }
        timeout = aiohttp.ClientTimeout(total=DEADLINE_SECONDS)
        start = time.perf_counter()
        try:
            post = self._github.session.post(url or self.url, data=body, headers=headers, timeout=timeout)
            async with post as response:
                await response.read()
                status = response.status
        except (aiohttp.ClientError, TimeoutError):
            status = 0
        return self._record(delivery, status, time.perf_counter() - start)

    def _record(self, delivery, status, seconds):
        attempt = Attempt(self._github.next_id(), delivery, delivery.tries > 0, status, seconds)
        delivery.tries += 1
        self.log.append(attempt)
        return attempt
