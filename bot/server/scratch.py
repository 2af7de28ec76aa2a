"""The server's temporary folder. Raw plans pass through it, so a killed server's must not stay."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PREFIX = "whyreplace-server-"


@contextmanager
def scratch_folder() -> Iterator[None]:
    """Keep this process's temporary files in one folder, and remove such folders that nobody holds."""
    parent = Path(tempfile.gettempdir())
    for other in parent.glob(f"{PREFIX}*"):
        with suppress(OSError), _held(other):
            shutil.rmtree(other)
    made = Path(tempfile.mkdtemp())
    with _held(made):  # before it has the name that others look for
        folder = made.rename(parent / f"{PREFIX}{made.name}")
        tempfile.tempdir = str(folder)
        try:
            yield
        finally:
            tempfile.tempdir = str(parent)
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _held(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
