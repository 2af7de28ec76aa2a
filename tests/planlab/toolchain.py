"""Terraform, OpenTofu, Terragrunt and the providers, from conda-forge."""

import os
import subprocess
from pathlib import Path

from tests.planlab.case import LOCAL_PROVIDERS
from tests.tools import ROOT

OWN = Path(os.environ.get("PLANLAB_HOME", Path.home() / ".cache/planlab")) / "env"
PREFIXES = (ROOT / ".tools", OWN)  # CI fills the first
# The versions that made the plans in tests/cases.
PACKAGES = {
    "terraform": "terraform=1.15.5",
    "tofu": "opentofu=1.11.5",
    "terragrunt": "terragrunt=1.0.6",
    "aws": "terraform-provider-aws=6.46.0",
    "azurerm": "terraform-provider-azurerm=4.74.0",
    "google": "terraform-provider-google=7.33.0",
    **{name: f"terraform-provider-{name}" for name in LOCAL_PROVIDERS},
}
# These save a third of the CPU time of a short run. A cloud provider needs more memory than they allow.
FOR_A_SHORT_RUN = {"GOGC": "off", "GOMEMLIMIT": "500MiB", "GOMAXPROCS": "1"}


def find(tool):
    """A program, or the folder of a provider; None if it is not installed."""
    patterns = (f"bin/{tool}", f"plugins/*/hashicorp/{tool}/*/*")
    return next((path for prefix in PREFIXES for pattern in patterns for path in prefix.glob(pattern)), None)


def absent_for(case):
    needed = [case.program, *LOCAL_PROVIDERS, *case.cloud_providers(), *["terragrunt"] * case.uses_terragrunt]
    return [tool for tool in needed if find(tool) is None]


def install_for(case):
    if packages := [PACKAGES[tool] for tool in absent_for(case)]:
        verb = ["install", "--freeze-installed"] if OWN.exists() else ["create"]
        subprocess.run(["micromamba", *verb, "-qy", "-p", OWN, "-c", "conda-forge", *packages], check=True)


def cli_config(providers):
    """Terraform can start these providers and no others, and has no registry to ask."""
    lines = [f'    "hashicorp/{name}" = "{find(name)}"' for name in providers]
    return "\n".join(["provider_installation {", "  dev_overrides {", *lines, "  }", "}", ""])
