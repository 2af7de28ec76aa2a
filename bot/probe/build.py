"""Builds one catalog. Each finished type goes into a journal, from which an interrupted build resumes."""

import hashlib
import importlib.util
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Generator, Mapping
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import msgspec

from bot.probe.job import Failed, ProbeJob, Started
from bot.probe.sandbox import isolated
from rules.knowledge.catalog import files, supplements
from rules.knowledge.catalog.model import Field
from rules.model.errors import InputError

Progress = Callable[[int, int, str], None]  # types done, types in all, the latest type


class Built(NamedTuple):
    path: Path
    entries: dict[str, list[Field]]
    resumed: int
    configuration_error: str


def identify(binary: Path) -> tuple[str, str | None]:
    """The provider's name and version, from a file named as Terraform installs it."""
    named = re.fullmatch(r"(?:terraform-provider-)?(.+?)(?:_v?(\d+\.\d+\.\d+[^_]*)(?:_x\d)?)?", binary.name)
    return (named[1], named[2]) if named else (binary.name, None)


def _worker_command(job: ProbeJob) -> list[str]:
    if not all(map(importlib.util.find_spec, ("grpc", "msgpack"))):
        raise InputError(
            "Building a catalog needs more packages. In a clone of whyreplace, run: pip install '.[catalog]'"
        )
    if not os.access(job.binary, os.X_OK):
        raise InputError(f"{job.binary} is not executable.")
    return isolated([sys.executable, "-P", "-m", "bot.probe.worker"])


def build(job: ProbeJob, version: str, folder: Path, progress: Progress, whole: bool = True) -> Built:
    """Unless it is `whole`, the result is a supplement."""
    command = _worker_command(job)
    folder.mkdir(parents=True, exist_ok=True)
    # A journal is resumed only by the same job on the same binary.
    fingerprint = hashlib.sha256(msgspec.json.encode([job, Path(job.binary).stat().st_size]))
    journal = folder / f".{job.provider}-{version}-{fingerprint.hexdigest()[:8]}.partial"
    entries = _resume(journal)
    resumed = len(entries)
    with closing(_lines(command, job, set(entries))) as lines:
        started = _start(next(lines, b""), job)
        with journal.open("ab", buffering=0) as log:
            progress(resumed, len(started.types), "")
            for line in lines:
                if not line.startswith(b"["):
                    _start(line, job)
                type, entries[type] = files.decode(line)
                log.write(line)
                progress(len(entries), len(started.types), type)
    if len(entries) < len(started.types):
        raise InputError(f"The probe stopped after {len(entries)} types. Run the same command to resume.")
    header = _header(job, version, started)
    path = _write(folder, header, files.SUFFIX if whole else supplements.SUFFIX, entries)
    if whole:
        _write(folder, header, files.SCHEMA_SUFFIX, started.schemas)
    journal.unlink()
    return Built(path, entries, resumed, started.configuration_error)


def build_schemas(job: ProbeJob, version: str, folder: Path) -> Path:
    """Only the file that says what is sensitive, which takes seconds."""
    with closing(_lines(_worker_command(job), job, set())) as lines:
        started = _start(next(lines, b""), job)
    folder.mkdir(parents=True, exist_ok=True)
    return _write(folder, _header(job, version, started), files.SCHEMA_SUFFIX, started.schemas)


def swapped_links(job: ProbeJob) -> dict[str, str]:
    """The outcomes of the swaps in each of the job's `links`, by `TYPE.field`."""
    with closing(_lines(_worker_command(job), job, set())) as lines:
        started = _start(next(lines, b""), job)
        types = [
            msgspec.json.decode(line, type=tuple[str, dict[str, str]]) for line in lines if line[:1] == b"["
        ]
    if len(types) < len(started.types):
        raise InputError(f"The probe stopped after {len(types)} types.")
    return {f"{type}.{path}": outcomes for type, fields in types for path, outcomes in fields.items()}


def _header(job: ProbeJob, version: str, started: Started) -> files.Header:
    # Look-ups go by the prefix of a type, which for google-beta is not the provider's name.
    [(provider, _)] = Counter(map(files.provider_of, started.types)).most_common(1)
    return files.Header(files.FORMAT, provider, version, job.depth)


def _write(folder: Path, header: files.Header, suffix: str, entries: Mapping[str, object]) -> Path:
    path = folder / f"{header.provider}-{header.version}{suffix}"
    files.write(path, header, entries)
    return path


def _resume(journal: Path) -> dict[str, list[Field]]:
    if not journal.exists():
        return {}
    content = journal.read_bytes()
    whole = content[: content.rfind(b"\n") + 1]
    os.truncate(journal, len(whole))
    return dict(map(files.decode, whole.splitlines()))


def _start(line: bytes, job: ProbeJob) -> Started:
    report = msgspec.json.decode(line, type=Started | Failed) if line else Failed("the probe did not start")
    if isinstance(report, Failed):
        raise InputError(f"No catalog was built: {report.message}")
    if not report.types:
        raise InputError(f"The provider has no resource type that matches {', '.join(job.types) or '*'}.")
    started: Started = report
    return started


def _lines(command: list[str], job: ProbeJob, done: set[str]) -> Generator[bytes, None, None]:
    with (
        tempfile.TemporaryDirectory() as scratch,
        # In a process group of its own, so that Ctrl-C reaches only us.
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, process_group=0) as worker,
    ):
        assert worker.stdin and worker.stdout
        try:
            worker.stdin.write(msgspec.json.encode([job, done, scratch]) + b"\n")
            worker.stdin.flush()
            yield from (line for line in worker.stdout if line.endswith(b"\n"))
        finally:
            worker.kill()
