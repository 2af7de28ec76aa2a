"""The API's operations. Each is registered under its path in GitHub's OpenAPI description."""

from collections.abc import Callable
from dataclasses import dataclass, field

REPO = "/repos/{owner}/{repo}"
APP, ANYONE = "the App's JWT", "no credentials"


@dataclass
class Route:
    method: str
    path: str
    needs: str  # APP, ANYONE, or an installation's permission such as "checks=write"
    status: int
    handler: Callable


class Routes(list):
    def add(self, method, path, needs, status=200):
        def register(handler):
            self.append(Route(method, path, needs, status, handler))
            return handler

        return register


class Answer(Exception):
    """Any answer but the route's usual one."""

    def __init__(self, status, message=None, errors=None, headers=None):
        self.status, self.headers = status, headers or {}
        self.body = message and {
            "message": message,
            "documentation_url": "https://docs.github.com/rest",
            "status": str(status),
            **({"errors": errors} if errors else {}),
        }


def found(thing):
    if thing is None:
        raise Answer(404, "Not Found")
    return thing


def with_id(things, wanted):
    return found(next((thing for thing in things if str(thing.id) == wanted), None))


def invalid(resource, name, message):
    error = {"resource": resource, "field": name, "code": "custom", "message": message}
    return Answer(422, "Validation Failed", [error])


@dataclass
class Request:
    """What a handler gets. It returns the answer's JSON, and may add to `headers`."""

    github: object
    url: object
    path: dict
    body: object = None
    installation: object = None
    repo: object = None
    headers: dict = field(default_factory=dict)

    @property
    def query(self):
        return self.url.query

    @property
    def page_size(self):
        return min(int(self.query.get("per_page", 30)), 100)

    def link_next(self, **query):
        self.headers["Link"] = f'<{self.url.update_query(query)}>; rel="next"'

    def page(self, things, render):
        number = int(self.query.get("page", 1))
        if len(things) > number * self.page_size:
            self.link_next(page=number + 1)
        return [render(thing) for thing in things[(number - 1) * self.page_size : number * self.page_size]]

    def counted_page(self, key, things, render):
        return {"total_count": len(things), key: self.page(things, render)}

    @property
    def pull(self):
        return found(self.repo.pulls.get(int(self.path.get("pull_number") or self.path["issue_number"])))
