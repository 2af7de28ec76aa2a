"""Reads every plan format into one `Plan`."""

from rules.plan.reading import Reading, read_plans

__all__ = ["Reading", "read_plans"]
