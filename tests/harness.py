"""The real server against the stand-in for GitHub: in this process, or as `whyreplace serve`."""

import asyncio
import os
import sys
from contextlib import asynccontextmanager, closing

import aiohttp

from bot.server.app import serving
from bot.server.queue import Queue
from bot.settings import PREFIX, load_settings
from bot.store.database import Database
from tests.postgres import free_port
from tests.standin import StandIn
from tests.tools import ROOT
from tests.waiting import hasten, idle, until

# Nothing happens by the clock: a failed job is tried again, and a deadline comes, only in `pass_time`.
UNHURRIED = {
    "retry_seconds": 3600,
    "catch_up_seconds": 86400,
    "github_retry_seconds": 0.005,
    "write_seconds": 0,
}


def environment(github, folder, **settings):
    """The App is always pointed at the stand-in, and no setting of the caller's shell gets through."""
    chosen = {"data_dir": folder, "port": 0, **settings}
    return github.environment() | {PREFIX + name.upper(): str(value) for name, value in chosen.items()}


class World:
    """The stand-in with a server behind it. A test acts as users do, calls `settle`, and then looks."""

    def __init__(self, github, queue, url, services=None):
        self.github = github
        self.queue = queue
        self.url = url
        self.services = services  # only of a server in this process
        self.repositories = []
        self.errors_expected = False
        github.hooks.url = f"{url}/webhook"

    def repository(self, files=None, **details):
        self.repositories.append(self.github.repository(files, **details))
        return self.repositories[-1]

    async def settle(self):
        """Deliver the webhooks, and those that the App's own writes set off, until the queue is idle."""
        while True:
            for attempt in await self.github.hooks.deliver():
                assert 200 <= attempt.status_code < 300, f"{attempt.delivery} got {attempt.status_code}"
            await idle(self.queue)
            if not self.github.hooks.outbox:
                return

    async def pass_time(self, **duration):
        """Move GitHub's clock on (`minutes=30`), and run each delayed job once, however far off it is."""
        await self.settle()
        for installation in {repo.installation for repo in self.repositories}:
            installation.pass_time(**duration)
        await hasten(self.queue)
        await self.settle()


@asynccontextmanager
async def in_process(folder, *, api_path="", **settings):
    """One at a time in a process."""
    async with (
        StandIn(api_path, writes_per_minute=None) as github,
        serving(load_settings(environment(github, folder, **UNHURRIED | settings))) as server,
    ):
        yield World(github, server.services.queue, server.url, server.services)


class Process:
    """One `whyreplace serve`. Its log is appended to `log`, across restarts too."""

    def __init__(self, github, folder, *, command=(sys.executable, "-m", "bot.cli"), **settings):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.log = folder / f"server-{port}.log"
        self.settings = environment(github, folder, port=port, **settings)
        self._command = command
        self._session = github.session
        self._process = None

    async def __aenter__(self):
        try:
            await self.start()
        except BaseException:
            await self.kill()
            raise
        return self

    async def __aexit__(self, *_):
        await self.stop()

    @property
    def pid(self):
        return self._process.pid

    @property
    def running(self):
        return self._process is not None and self._process.returncode is None

    async def start(self):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(PREFIX)}
        environ = inherited | self.settings | {"no_proxy": "*"}
        with self.log.open("ab") as log:
            self._process = await asyncio.create_subprocess_exec(
                *self._command, "serve", env=environ, cwd=ROOT, stdout=log, stderr=log
            )
        await until(self._is_ready, 120)

    async def _is_ready(self):
        assert self.running, f"The server stopped:\n{self.log.read_text()[-4000:]}"
        try:
            async with self._session.get(f"{self.url}/readyz") as response:
                return response.ok
        except aiohttp.ClientError:
            return False

    async def stop(self):
        if self.running:
            self._process.terminate()
            await self._process.wait()

    async def kill(self):
        if self.running:
            self._process.kill()
            await self._process.wait()

    def queue(self):
        """The server's queue, as seen from outside. Close the database that comes with it."""
        settings = load_settings(self.settings)
        database = Database(settings.database_url)
        return Queue(database, settings), database


@asynccontextmanager
async def served(folder, *, github=None, **settings):
    """A world whose server is a real process, `world.process`."""
    async with (
        github or StandIn(writes_per_minute=None) as github,
        Process(github, folder, **UNHURRIED | settings) as process,
    ):
        queue, database = process.queue()
        with closing(database):
            world = World(github, queue, process.url)
            world.process = process
            yield world
