"""One installation's rate limits. Nothing here sleeps: a waiting job would hold up other installations."""

import time
from collections.abc import Callable, Mapping

from bot.github.errors import RateLimited

BURST = 20  # with one more each second, this is GitHub's 80 writes a minute
LONGEST_WAIT = 3600


class Throttle:
    def __init__(self, write_seconds: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._write_seconds = write_seconds
        self._clock = clock
        self._closed_until = 0.0
        self._paid_until = 0.0  # when the writes made so far would end at an even pace
        self._unexplained_wait = 60

    def admit(self, *, write: bool) -> None:
        now = self._clock()
        if now < self._closed_until:
            raise RateLimited(self._closed_until - now)
        if write:
            debt = max(self._paid_until - now, 0)
            if debt > (BURST - 1) * self._write_seconds:
                # Long enough for a whole job's writes, so that its reads are not repeated for each one.
                raise self._close(BURST / 2 * self._write_seconds)
            self._paid_until = now + debt + self._write_seconds

    def limited(self, headers: Mapping[str, str]) -> RateLimited:
        """Remember a limit that GitHub answered with."""
        if headers.get("retry-after", "").isdecimal():
            return self._close(int(headers["retry-after"]))
        if headers.get("x-ratelimit-remaining") == "0" and "x-ratelimit-reset" in headers:
            return self._close(max(int(headers["x-ratelimit-reset"]) - time.time(), 1))
        if self._clock() < self._closed_until:  # calls in flight together meet the same limit
            return self._close(0)
        seconds = self._unexplained_wait
        self._unexplained_wait *= 2
        return self._close(seconds)

    def wrote(self) -> None:
        self._unexplained_wait = 60

    def _close(self, seconds: float) -> RateLimited:
        now = self._clock()
        self._closed_until = max(self._closed_until, now + min(seconds, LONGEST_WAIT))
        return RateLimited(self._closed_until - now)
