import aiohttp
import pytest

from bot.github.app import App
from tests.standin import StandIn


@pytest.fixture
async def github(request):
    async with StandIn(getattr(request, "param", "")) as github:
        yield github


@pytest.fixture
async def connect(github):
    async with aiohttp.ClientSession() as session:

        def connect(**options):
            defaults = {"app_id": github.app_id, "private_key": github.private_key}
            return App(
                session, github.api_url, **defaults | {"retry_seconds": 0, "write_seconds": 0} | options
            )

        yield connect


@pytest.fixture
def app(connect):
    return connect()


@pytest.fixture
def repo(github):
    return github.repository({"main.tf": "".join(f"line {number}\n" for number in range(1, 41))})


@pytest.fixture
def pull(repo):
    lines = repo.objects.content(repo.branches["main"], "main.tf").decode()
    return repo.open_pull({"main.tf": lines.replace("line 5\n", "five\n").replace("line 30\n", "thirty\n")})


@pytest.fixture
def api(app, repo):
    return app.repository(repo.installation.id, repo.name)
