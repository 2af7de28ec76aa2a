"""Artifact storage: a second origin, which wants its signed query untouched and no token."""

import secrets
import time

from aiohttp import web

LINK_SECONDS = 60


class Storage:
    def __init__(self, github):
        self.url = None
        self._github = github
        self._links = {}

    def signed_url(self, artifact):
        # Escapes that a client which normalises URLs would respell.
        path = f"/storage/{artifact.id}?se=12%3A00%3a00Z&sig={secrets.token_hex(8)}%2B%2F%7E%3D"
        self._links[path] = (artifact, time.time() + LINK_SECONDS)
        return self.url + path

    async def download(self, request):
        artifact, expires_at = self._links.get(request.raw_path, (None, 0))
        if "Authorization" in request.headers:
            self._github.violations.append("A token was sent to the artifact storage")
            return _refusal(401, "InvalidAuthenticationInfo")
        if time.time() > expires_at:
            return _refusal(403, "AuthenticationFailed")
        artifact.downloads += 1
        content = artifact.content
        if artifact.corrupt_downloads:
            artifact.corrupt_downloads -= 1
            content = content[: len(content) // 2]
        return web.Response(body=content, content_type="application/zip")


def _refusal(status, code):
    return web.Response(
        status=status, text=f"<Error><Code>{code}</Code></Error>", content_type="application/xml"
    )
