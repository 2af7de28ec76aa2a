"""Runs inside the sandbox. Reads a job on standard input, and prints one line for each type it surveys."""

import fnmatch
import json
import os
import sys
import threading
from contextlib import closing
from pathlib import Path

import msgspec

from bot.probe import sandbox
from bot.probe.job import DATA, Failed, ProbeJob, Started
from bot.probe.plugin import Crash, Plugin
from bot.probe.survey import survey
from bot.probe.swaps import swap_links
from rules.knowledge.data import document
from rules.model.errors import InputError


def started(job: ProbeJob, scratch: Path) -> closing[Plugin]:
    """The job's provider, configured with dummy settings. Refuses to run outside the sandbox."""
    sandbox.enter()
    stub = sandbox.Stub()
    known = document("providers", DATA)
    own = known["providers"].get(job.provider.removesuffix("-beta"), {})
    settings = own.get("settings", {}) | job.settings
    environment = known["environment"] | own.get("environment", {}) | job.environment
    settings, environment = json.loads(json.dumps([settings, environment]).replace("{stub}", stub.address))
    return closing(Plugin(Path(job.binary), settings, environment, scratch, stub))


def report(line: object) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(line) + b"\n")
    sys.stdout.flush()


def _matching(types: list[str], job: ProbeJob) -> list[str]:
    globs = job.types or ("*",)
    return [
        type for type in types if any(fnmatch.fnmatch(type.removeprefix("data."), each) for each in globs)
    ]


def _end_with_builder() -> None:
    """Standard input closes however the builder ends. The provider goes with this PID namespace."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    job, done, scratch = msgspec.json.decode(sys.stdin.buffer.readline(), type=tuple[ProbeJob, set[str], str])
    threading.Thread(target=_end_with_builder, daemon=True).start()
    try:
        with started(job, Path(scratch)) as plugin:
            types = _matching(plugin.types, job)
            described = types + _matching(plugin.data_sources, job)
            schemas = {type: plugin.schema(type).summary() for type in described}
            report(Started(types, plugin.configuration_error, schemas))
            for type in types:
                if job.links:
                    report((type, swap_links(plugin, type, job.links[type])))
                elif type not in done:
                    report((type, survey(plugin, type, job.depth)))
    except (InputError, Crash, OSError) as error:
        report(Failed(str(error)))
