"""Real processes that are killed, stopped, and cut off from their database."""

import asyncio

import pytest

from tests.postgres import Postgres, create_database
from tests.process import ServerProcess, get, metric
from tests.waiting import until


class HeldJob:
    """A pull request whose job stops at its first call to GitHub, until it is let go."""

    def __init__(self, github):
        self.pull = github.repository().open_pull({"README.md": "Hello"})
        self.started, self.go = asyncio.Event(), asyncio.Event()
        self.pull.repo.before("GET", r"/pulls/1$", self._hold)

    async def _hold(self):
        self.started.set()
        await self.go.wait()

    async def start_on(self, github, server):
        await server.ready()
        github.hooks.url = f"{server.url}/webhook"
        await github.hooks.deliver()
        await until(self.started.is_set)

    async def finished(self):
        await until(lambda: self.pull.check and self.pull.check.conclusion == "success")


def said(server, text):
    return [line for line in server.log() if text in line["message"]]


async def test_a_killed_replicas_job_is_taken_over_and_a_living_ones_is_not(
    github, environ, postgres, tmp_path
):
    environ |= {"WHYREPLACE_DATABASE_URL": create_database(postgres), "WHYREPLACE_HEARTBEAT_SECONDS": "0.4"}
    async with ServerProcess(tmp_path, environ) as first, ServerProcess(tmp_path, environ) as second:
        await asyncio.gather(first.ready(), second.ready())  # both migrated an empty database at once
        await second.kill()
        job = HeldJob(github)
        await job.start_on(github, first)
        await second.start()
        await second.ready()
        await asyncio.sleep(3)
        assert job.pull.check is None
        await first.kill()
        await job.finished()
        assert await metric(second.url, "whyreplace_takeovers_total") >= 1


async def test_on_sqlite_a_restart_resumes_and_a_second_server_is_refused(github, environ, tmp_path):
    async with ServerProcess(tmp_path, environ) as server:
        job = HeldJob(github)
        await job.start_on(github, server)
        (scratch,) = tmp_path.glob("whyreplace-server-*")
        async with ServerProcess(tmp_path, environ) as second:
            assert await second.process.wait() == 1
            assert "Another server is using" in second.log_file.read_text()
        assert scratch.exists()
        await server.kill()
        await server.start()
        await job.finished()
        assert not scratch.exists()


async def test_sigterm_drains_and_the_log_names_the_work_but_no_secret(
    github, environ, database_url, tmp_path
):
    environ |= {"WHYREPLACE_DATABASE_URL": database_url, "WHYREPLACE_LOG_LEVEL": "debug"}
    async with ServerProcess(tmp_path, environ) as server:
        job = HeldJob(github)
        await job.start_on(github, server)
        server.process.terminate()
        await until(lambda: said(server, "Finishing"))
        assert await get(f"{server.url}/readyz") == (503, "shutting down\n")
        late = github.repository().open_pull({"README.md": "Late"})
        assert 202 in {attempt.status_code for attempt in await github.hooks.deliver()}
        job.go.set()
        assert await server.process.wait() == 0

        done = said(server, "job done")[0]
        assert (done["repository"], done["pull_request"]) == (job.pull.repo.name, 1)
        assert done["delivery"] in {attempt.delivery.guid for attempt in github.hooks.log}
        for secret in (*job.pull.repo.installation.tokens, github.webhook_secret, github.private_key[40:80]):
            assert secret not in server.log_file.read_text()

        await server.start()
        await job.finished()
        await until(lambda: late.check)


@pytest.fixture
def own_postgres():
    with Postgres() as postgres:
        yield postgres


async def test_without_its_database_it_answers_503_and_then_recovers(github, environ, own_postgres, tmp_path):
    environ |= {
        "WHYREPLACE_DATABASE_URL": own_postgres.create_database(),
        "WHYREPLACE_CATCH_UP_SECONDS": "0.5",
    }
    async with ServerProcess(tmp_path, environ) as server:
        job = HeldJob(github)
        await job.start_on(github, server)
        await asyncio.to_thread(own_postgres.stop, "immediate")
        job.go.set()
        missed = github.repository().open_pull({"README.md": "Missed"})
        assert 503 in {attempt.status_code for attempt in await github.hooks.deliver()}
        assert [(await get(server.url + path))[0] for path in ("/healthz", "/readyz", "/metrics")] == [
            200,
            503,
            200,
        ]
        assert await metric(server.url, "whyreplace_database_up") == 0
        await until(lambda: said(server, "job failed"))

        await asyncio.to_thread(own_postgres.start)
        await job.finished()

        async def redelivered():
            await github.hooks.deliver()
            return missed.check

        await until(redelivered)
