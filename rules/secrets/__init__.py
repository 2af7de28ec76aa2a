"""Finds secrets, and replaces them with tokens that can be compared but not read."""

from rules.secrets.sealing import Secrets
from rules.secrets.tokens import display, has_secret

__all__ = ["Secrets", "display", "has_secret"]
