"""Programs that some tests need. A missing one skips the test, except in CI, where it fails."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests/cases"
MANIFEST_CASES = ROOT / "tests/manifest-cases"


def missing(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def require(program, *folders):
    path = os.pathsep.join([*map(str, folders), str(ROOT / ".tools/bin"), os.environ["PATH"]])
    return shutil.which(program, path=path) or missing(f"{program} is not installed")
