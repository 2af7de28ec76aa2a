"""Figures beside their targets, and an exit status that tells of a miss."""

import asyncio
import math
import os
import shutil
import sys
import tempfile
from pathlib import Path


class Figures:
    def __init__(self):
        self.missed = False

    def note(self, name, value):
        print(f"       {name}: {value}", flush=True)

    def judge(self, name, value, met, target):
        self.missed |= not met
        print(f"{'ok' if met else 'MISSED':6} {name}: {value} (target: {target})", flush=True)


def percentile(values, percent):
    return sorted(values)[math.ceil(len(values) * percent / 100) - 1]


def measure(run, *arguments):
    """Call `run(folder, figures, *arguments)`. The servers' logs are kept unless every target is met."""
    folder, figures = Path(tempfile.mkdtemp(prefix="whyreplace-load-")), Figures()
    figures.note("Machine", f"{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f} at the start")
    figures.note("Server logs", folder)
    asyncio.run(run(folder, figures, *arguments))
    if figures.missed:
        sys.exit(1)
    shutil.rmtree(folder)
