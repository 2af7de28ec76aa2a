"""app.yml: the permissions and events that the App needs."""

from pathlib import Path
from typing import Any

import yaml


def app_manifest() -> dict[str, Any]:
    package = Path(__file__).parent.parent
    # A wheel carries the file inside the package; a checkout has it at the top.
    folder = package if (package / "app.yml").exists() else package.parent
    manifest: dict[str, Any] = yaml.safe_load((folder / "app.yml").read_bytes())
    return manifest
