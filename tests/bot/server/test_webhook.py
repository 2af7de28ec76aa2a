import hmac
import json

import pytest

from bot.server import webhook
from tests.process import get, metric
from tests.waiting import settle


async def post(github, body, *, secret=None, **changed):
    digest = hmac.new((secret or github.webhook_secret).encode(), body, "sha256").hexdigest()
    headers = {"Event": "pull_request", "Delivery": "guid"}
    headers = {f"X-GitHub-{name}": value for name, value in (headers | changed).items()}
    headers["X-Hub-Signature-256"] = changed.get("signature", f"sha256={digest}")
    async with github.session.post(github.hooks.url, data=body, headers=headers) as response:
        return response.status


def opened(github, name=None):
    pull = github.repository(name=name).open_pull({"README.md": "Hello"})
    return pull, next(each for each in github.hooks.hold() if each.event == "pull_request")


async def test_what_is_not_a_signed_event_is_refused_and_starts_nothing(server, github):
    pull, delivery = opened(github)
    body = json.dumps(delivery.payload).encode()
    assert await post(github, body, secret="other") == 401
    for signature in ("", "sha256=", "sha256=é"):
        assert await post(github, body, signature=signature) == 401
    for malformed in (b"", b"[]", b"\xff", body[:-9], b'{"repository": 1}'):
        assert await post(github, malformed) == 400
    assert await post(github, body, Delivery="") == 400
    assert await post(github, b"{}", Event="ping") == 200
    await settle(server)
    assert pull.repo.calls == []


async def test_a_large_delivery_is_queued_and_its_repeat_does_no_work(server, github):
    pull, delivery = opened(github)
    delivery.payload["pull_request"]["body"] = "x" * 2_000_000
    queued = await metric(server.url, "whyreplace_deliveries_total", event="pull_request", outcome="queued")
    for calls_expected in (True, False):
        pull.repo.calls.clear()
        assert (await github.hooks.send(delivery)).status_code == 202
        await settle(server)
        assert bool(pull.repo.calls) == calls_expected
    assert pull.check.conclusion == "success"
    assert (
        await metric(server.url, "whyreplace_deliveries_total", event="pull_request", outcome="queued")
        == queued + 2
    )


@pytest.mark.parametrize("more_settings", [{"WHYREPLACE_ALLOWED_ACCOUNTS": "Acme"}])
async def test_only_allowed_accounts_are_served(server, github):
    (ours, first), (theirs, second) = opened(github, "acme/infra"), opened(github, "stranger/infra")
    assert [(await github.hooks.send(each)).status_code for each in (first, second)] == [202, 200]
    await settle(server)
    assert ours.check
    assert theirs.repo.calls == []


async def test_a_server_with_credentials_is_ready_and_has_no_set_up_page(server):
    assert server.setup_link is None
    paths = ("/healthz", "/readyz", "/", "/setup", "/setup?token=", "/setup/callback?code=a&state=")
    assert [(await get(server.url + path))[0] for path in paths] == [200, 200, 200, 404, 404, 404]
    assert await metric(server.url, "whyreplace_database_up") == 1


async def test_a_database_that_hangs_gets_a_503_inside_githubs_deadline(server, github, monkeypatch):
    assert webhook.DEADLINE_SECONDS < 10
    monkeypatch.setattr(webhook, "DEADLINE_SECONDS", 0.2)
    _, delivery = opened(github)
    with server.services.database.engine.begin():  # holds SQLite's write lock
        assert (await github.hooks.send(delivery)).status_code == 503
