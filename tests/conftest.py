import os
from pathlib import Path

import pytest
from xdist.scheduler import LoadFileScheduling

from tests.tools import require

pytest_plugins = ["tests.prove.cluster", "tests.postgres"]


class ByFileAndDatabase(LoadFileScheduling):
    """pytest collects the end-to-end tests by database, so a worker starts one server for each."""

    def _split_scope(self, nodeid):
        is_apart = nodeid.startswith("tests/e2e/") and "[postgresql" in nodeid
        return super()._split_scope(nodeid) + ("[postgresql]" if is_apart else "")


def pytest_xdist_make_scheduler(config, log):
    # By default the files with the fewest tests go last, and those are the slowest.
    config.option.loadscopereorder = False
    return ByFileAndDatabase(config, log) if config.option.dist == "loadfile" else None


@pytest.fixture
def programs(monkeypatch):
    """Puts Helm and Kustomize on the PATH, where `whyreplace render` looks for them."""
    for name in ("helm", "kustomize"):
        monkeypatch.setenv("PATH", str(Path(require(name)).parent), prepend=os.pathsep)
