"""Measurements of real server processes against the stand-in, all on loopback."""
