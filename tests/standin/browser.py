"""The pages that a browser meets in the manifest flow."""

import json
import re
import secrets
from html import escape

from aiohttp import web
from yarl import URL

KEYS = {
    "name",
    "url",
    "description",
    "public",
    "hook_attributes",
    "redirect_url",
    "setup_url",
    "setup_on_update",
}
KEYS |= {"callback_urls", "request_oauth_on_install", "default_events", "default_permissions"}
EVENT_NEEDS = {
    "check_run": "checks",
    "check_suite": "checks",
    "issue_comment": "issues",
    "merge_group": "merge_queues",
    "pull_request": "pull_requests",
    "pull_request_review_comment": "pull_requests",
    "workflow_run": "actions",
}


def complaints(manifest):
    permissions = manifest.get("default_permissions", {})
    found = [f'"{key}" is not a permitted key' for key in manifest.keys() - KEYS]
    if "url" not in manifest:
        found.append('"url" wasn\'t supplied')
    hook = manifest.get("hook_attributes")
    if manifest.get("default_events") and not (hook and hook.get("url")):
        found.append("Hook url cannot be blank")
    unsupported = [e for e in manifest.get("default_events", []) if EVENT_NEEDS.get(e) not in permissions]
    return found + [f"Default events are not supported by permissions: {event}" for event in unsupported]


def _page(body, status=200):
    return web.Response(
        status=status, text=f"<!doctype html><title>GitHub</title>{body}", content_type="text/html"
    )


class Browser:
    def __init__(self, github):
        self.manifest = None  # the last one that was sent
        self._github = github

    def routes(self):
        return [
            web.post("/settings/apps/new", self.offer),
            web.post("/organizations/{org}/settings/apps/new", self.offer),
            web.post("/settings/apps", self.create),
            web.get("/apps/{slug}/installations/new", self.install),
        ]

    async def offer(self, request):
        self.manifest = json.loads((await request.post())["manifest"])
        if wrong := complaints(self.manifest):
            return _page(f"<h1>Invalid GitHub App configuration</h1><p>{escape('; '.join(wrong))}</p>", 422)
        owner, name = request.match_info.get("org", "alice"), self.manifest.get("name", "")
        action = URL("/settings/apps").with_query(owner=owner, state=request.query.get("state", ""))
        return _page(
            f'<form method="post" action="{escape(str(action))}">'
            f'<label>GitHub App name <input name="name" value="{escape(name)}"></label>'
            f"<button>Create GitHub App for {escape(owner)}</button></form>"
        )

    async def create(self, request):
        github, manifest, code = self._github, self.manifest, secrets.token_hex(20)
        github.slug = re.sub(r"\W+", "-", (await request.post())["name"].lower())
        github.app_owner = request.query["owner"]
        github.permissions, github.events = manifest["default_permissions"], manifest["default_events"]
        github.hooks.url = manifest["hook_attributes"]["url"]
        github.registration_codes[code] = manifest
        raise web.HTTPFound(
            URL(manifest["redirect_url"]).update_query(code=code, state=request.query["state"])
        )

    async def install(self, request):
        if request.match_info["slug"] != self._github.slug:
            raise web.HTTPNotFound
        return _page(f"<h1>Install {escape(self._github.slug)}</h1>")
