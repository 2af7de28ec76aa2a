import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from bot.server.session import open_session


def answering(name):
    async def answer(request):
        return web.Response(text=f"{name} {request.headers['Authorization']}")

    return RawTestServer(answer)


@pytest.mark.parametrize(("no_proxy", "reached"), [("other.test", "proxy"), ("127.0.0.1", "github")])
async def test_the_proxy_settings_count_and_netrc_does_not(monkeypatch, tmp_path, no_proxy, reached):
    (tmp_path / "netrc").write_text("default login me password mine\n")
    async with answering("github") as github, answering("proxy") as proxy:
        monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
        monkeypatch.setenv("http_proxy", f"127.0.0.1:{proxy.port}")
        monkeypatch.setenv("no_proxy", no_proxy)
        url = str(github.make_url("/"))
        async with (
            open_session(url) as session,
            session.get(url, headers={"Authorization": "ours"}) as response,
        ):
            assert await response.text() == f"{reached} ours"
