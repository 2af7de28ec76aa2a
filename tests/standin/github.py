"""The stand-in as a whole: the App as it is registered, its installations, and the two servers."""

import itertools
import secrets
from contextlib import AsyncExitStack
from functools import cache

import aiohttp
from aiohttp import web
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from bot.github.manifest import app_manifest
from tests.standin import openapi
from tests.standin.api import Api
from tests.standin.browser import Browser
from tests.standin.hooks import Hooks
from tests.standin.installation import Installation, Scope
from tests.standin.repository import Repository
from tests.standin.storage import Storage


def new_key():
    key = rsa.generate_private_key(65537, 2048)
    form = (serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL)
    return key.private_bytes(*form, serialization.NoEncryption()).decode(), key.public_key()


_shared_key = cache(new_key)


class StandIn(Scope):
    """As a `Scope` it has the calls, and takes the faults, that belong to no installation.

    `violations` lists what broke GitHub's OpenAPI description or would be unsafe on the real GitHub.
    Leaving the `async with` block fails if there is any.
    """

    def __init__(self, api_path="", *, writes_per_minute=80, validate=True):
        super().__init__()
        manifest = app_manifest()
        self.app_id, self.slug, self.app_owner = "4242", manifest["name"], "acme"
        self.permissions, self.events = manifest["default_permissions"], manifest["default_events"]
        self.private_key, self.public_key = _shared_key()
        self.webhook_secret = secrets.token_hex(20)
        self.clock_skew = 0  # seconds that GitHub's clock is ahead, for calls made as the App
        self.writes_per_minute = writes_per_minute
        self.chaos = lambda call, installation: None  # may return a `Fault` for any call
        self.description = openapi.description() if validate else None
        self.violations = []
        self.installations = {}  # by owner
        self.installations_by_id = {}
        self.repositories = {}
        self.registration_codes = {}
        self.next_id = itertools.count(3_000_000_000).__next__  # past 32 bits, as GitHub's ids are
        self.hooks, self.storage, self.browser = Hooks(self), Storage(self), Browser(self)
        self._api_path = api_path
        self._stack = AsyncExitStack()

    async def __aenter__(self):
        connector = aiohttp.TCPConnector(limit=0, force_close=True)
        self.session = await self._stack.enter_async_context(aiohttp.ClientSession(connector=connector))
        self.web_url = await self._listen([*self.browser.routes(), *Api(self, self._api_path).routes()])
        self.api_url = self.web_url + self._api_path
        self.storage.url = await self._listen([web.get("/storage/{id}", self.storage.download)])
        return self

    async def __aexit__(self, failure, *_):
        await self._stack.aclose()
        if not failure:
            self.assert_no_violations()

    async def _listen(self, routes):
        app = web.Application(client_max_size=10_000_000, middlewares=[self._own_errors])
        app.add_routes(routes)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await runner.setup()
        self._stack.push_async_callback(runner.cleanup)
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        return f"http://127.0.0.1:{runner.addresses[0][1]}"

    @web.middleware
    async def _own_errors(self, request, handler):
        """A bug in the stand-in must not pass for one of GitHub's 500s, which the App would retry."""
        try:
            return await handler(request)
        except (web.HTTPException, ConnectionError):
            raise
        except Exception as error:
            self.violations.append(f"The stand-in failed on {request.method} {request.path}: {error!r}")
            raise

    def assert_no_violations(self):
        violations, self.violations = self.violations, []
        assert not violations, "\n".join(dict.fromkeys(violations))

    @property
    def login(self):
        return f"{self.slug}[bot]"

    def environment(self):
        """The settings that make `whyreplace` this App, on this GitHub."""
        return {
            "WHYREPLACE_GITHUB_API_URL": self.api_url,
            "WHYREPLACE_APP_ID": self.app_id,
            "WHYREPLACE_PRIVATE_KEY": self.private_key,
            "WHYREPLACE_WEBHOOK_SECRET": self.webhook_secret,
        }

    def install(self, owner):
        if owner not in self.installations or self.installations[owner].state == "deleted":
            installation = self.installations[owner] = Installation(self, owner)
            self.installations_by_id[str(installation.id)] = installation
        return self.installations[owner]

    def repository(self, files=None, *, name=None, private=True):
        """Without a name, it belongs to a new organisation with an installation of its own."""
        name = name or f"acme-{len(self.installations) + 1}/infra"
        installation = self.install(name.partition("/")[0])
        self.repositories[name] = Repository(installation, name, files or {}, private=private)
        return self.repositories[name]
