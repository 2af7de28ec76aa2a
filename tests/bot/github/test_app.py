import asyncio
from datetime import UTC, datetime

import pytest
from prometheus_client import REGISTRY

from bot.github.app import convert_manifest
from bot.github.errors import NotFound, NotInstalled, Unauthorized
from bot.github.manifest import app_manifest
from bot.github.urls import Urls
from tests.standin.browser import complaints
from tests.standin.github import new_key


def token_requests(repo):
    return [call for call in repo.calls if call.path.endswith("/access_tokens")]


@pytest.mark.parametrize(
    ("api", "graphql", "web"),
    [
        ("https://api.github.com", "https://api.github.com/graphql", "https://github.com"),
        ("https://api.acme.ghe.com/", "https://api.acme.ghe.com/graphql", "https://acme.ghe.com"),
        ("https://git.example/api/v3/", "https://git.example/api/graphql", "https://git.example"),
        ("https://api.example/api/v3", "https://api.example/api/graphql", "https://api.example"),
    ],
)
def test_one_url_gives_the_others(api, graphql, web):
    assert Urls.of(api) == Urls(api.rstrip("/"), graphql, web)


def test_the_manifest_is_valid_and_writes_only_checks_and_pull_requests():
    manifest = app_manifest()
    assert not complaints(manifest | {"url": "https://example.com", "hook_attributes": {"url": "/webhook"}})
    writable = [name for name, level in manifest["default_permissions"].items() if level == "write"]
    assert writable == ["checks", "pull_requests"]


@pytest.mark.parametrize("github", ["", "/api/v3"], indirect=True)
async def test_the_app_describes_itself(github, app, repo):
    github.hooks.url = "https://example.com/webhook"
    assert (await app.details()).permissions == app_manifest()["default_permissions"]
    assert await app.login() == "whyreplace[bot]"
    assert [found.account.login for found in await app.installations()] == [repo.installation.owner]
    assert (await app.hook_config()).url == "https://example.com/webhook"


async def test_deliveries_are_paged_only_as_far_as_they_are_read(github, app, pull):
    for _ in range(150):
        pull.comment("hello")
    github.hooks.drop()
    newest = await anext(app.deliveries())
    assert (newest.guid, newest.status_code, len(github.calls)) == (github.hooks.log[-1].delivery.guid, 0, 1)
    assert len({delivery.id async for delivery in app.deliveries()}) == len(github.hooks.log)
    await app.redeliver(newest.id)
    assert [delivery.guid for delivery in github.hooks.outbox] == [newest.guid]


async def test_the_clock_can_be_read_when_it_is_too_far_off_to_sign(github, app):
    github.clock_skew = 3600
    with pytest.raises(Unauthorized, match="Expiration time"):
        await app.details()
    assert ((await app.clock()) - datetime.now(UTC)).total_seconds() == pytest.approx(3600, abs=60)


async def test_a_wrong_key_is_named_as_the_likely_cause(connect, repo):
    api = connect(private_key=new_key()[0]).repository(repo.installation.id, repo.name)
    with pytest.raises(Unauthorized, match="its key and the clock"):
        await api.branch_tip("main")


async def test_a_manifest_code_works_once_and_is_never_quoted(github):
    github.registration_codes["s3cret"] = {}
    registration = await convert_manifest(github.session, github.api_url, "s3cret")
    assert (registration.pem, registration.webhook_secret) == (github.private_key, github.webhook_secret)
    assert github.webhook_secret not in repr(registration)
    with pytest.raises(NotFound) as refusal:
        await convert_manifest(github.session, github.api_url, "s3cret")
    assert "s3cret" not in str(refusal.value)


async def test_calls_share_a_token(app, api, repo):
    await asyncio.gather(*(api.branch_tip("main") for _ in range(5)))
    await app.repository(repo.installation.id, repo.name).branch_tip("main")
    assert len(token_requests(repo)) == 1


async def test_a_token_is_renewed_before_it_expires(api, repo):
    repo.installation.token_seconds = 120
    await api.branch_tip("main")
    await api.branch_tip("main")
    assert len(token_requests(repo)) == 2
    assert 401 not in [call.status for call in repo.calls]


async def test_a_revoked_token_is_replaced_once_for_all_who_held_it(api, repo, pull):
    await api.branch_tip("main")
    repo.installation.expire_tokens()
    await asyncio.gather(api.create_comment(1, "hello", "hello"), api.pull(1), api.branch_tip("main"))
    assert (len(token_requests(repo)), len(pull.comments)) == (2, 1)


@pytest.mark.parametrize("ending", ["uninstall", "suspend"])
async def test_a_lost_installation_is_not_taken_for_a_missing_user(api, repo, ending):
    await api.branch_tip("main")
    getattr(repo.installation, ending)()
    with pytest.raises(NotInstalled):
        await api.permission("alice")


async def test_calls_and_the_rate_limit_are_measured(app, api, repo):
    def sample(name, **labels):
        return REGISTRY.get_sample_value(f"whyreplace_github_{name}", labels)

    installation = {"installation": str(repo.installation.id), "resource": "core"}
    before = sample("calls_total", method="GET", status="200") or 0
    await api.branch_tip("main")
    assert sample("calls_total", method="GET", status="200") == before + 1
    assert sample("rate_limit_remaining", **installation) == 4999
    app.forget(repo.installation.id)
    assert sample("rate_limit_remaining", **installation) is None
