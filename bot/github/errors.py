"""What can go wrong with a call. No message holds a token or a signed URL."""


class GitHubError(Exception):
    pass


class Unavailable(GitHubError):
    """A 5xx answer, a time-out or a broken connection. A write may have taken effect."""


class RateLimited(GitHubError):
    """The installation must wait. The call had no effect."""

    def __init__(self, seconds: float) -> None:
        super().__init__(f"GitHub's rate limit allows no call for {seconds:.0f} s.")
        self.seconds = seconds


class NotInstalled(GitHubError):
    """The installation was removed or suspended."""


class Unauthorized(GitHubError):
    """401: the App's ID, its key or the clock is wrong. It says nothing about the request itself."""


class Refused(GitHubError):
    """Any other 4xx answer: the same request would be refused again."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Forbidden(Refused):
    """403: the App lacks a permission, or the repository is archived or the conversation locked."""


class NotFound(Refused):
    """404 or 410: it never existed, is hidden from the App, was deleted or has expired."""


class Rejected(Refused):
    """422: the request's content is not acceptable."""


REFUSALS = {403: Forbidden, 404: NotFound, 410: NotFound, 422: Rejected}
