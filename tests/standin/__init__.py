"""A stand-in for GitHub: a real HTTP server that is as strict as the original, and the world behind it.

What users do is a plain method call on that world (`repo.open_pull(...)`, `run.finish()`). It leaves a
webhook in `github.hooks.outbox`, which is sent by `await github.hooks.deliver()`.
"""

from tests.standin.git import Link
from tests.standin.github import StandIn

__all__ = ["Link", "StandIn"]
