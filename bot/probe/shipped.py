"""Rebuilds all that ships with whyreplace, from conda-forge's builds of the providers and from their source.

python -m bot.probe.shipped [--schemas] [aws | aws-6.46.0 | links ...]
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from bot.probe import links, supplement
from bot.probe.build import build, build_schemas
from bot.probe.job import DATA, ProbeJob
from rules.knowledge.catalog import files
from rules.knowledge.data import document

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "whyreplace/providers"
WAYS = ("shipped", "in_part", "from_source")  # in order: the last two rest on the first


def shipped(way: str = "shipped") -> list[tuple[str, str]]:
    providers = document("providers", DATA)["providers"]
    return [(name, version) for name, provider in providers.items() for version in provider.get(way, ())]


def install(provider: str, version: str) -> Path:
    """The provider's binary, downloaded once."""
    prefix, package = CACHE / f"{provider}-{version}", f"terraform-provider-{provider}"
    pattern = f"**/{package}_v{version}*"
    if not any(prefix.glob(pattern)):
        micromamba = shutil.which("micromamba") or sys.exit("Downloading a provider needs micromamba.")
        options = ["--quiet", "--yes", "--no-deps", "--channel", "conda-forge", "--prefix", str(prefix)]
        subprocess.run([micromamba, "create", *options, f"{package}=={version}"], check=True)
    return next(prefix.glob(pattern))


def _clone(provider: str) -> Path:
    return CACHE / f"{provider}.git"


def _progress(done: int, total: int, type: str) -> None:
    if done % 100 == 0 or done == total:
        print(f"{done:5}/{total} {type}", flush=True)


def _rebuild(way: str, provider: str, version: str) -> None:
    if way == "from_source":
        supplement.from_source(provider, version, _clone(provider))
        return
    types = supplement.types_in_doubt(provider, version) if way == "in_part" else ()
    job = ProbeJob(binary=str(install(provider, version)), provider=provider, types=types)
    if way == "schemas":
        build_schemas(job, version, files.SHIPPED)
    elif error := build(job, version, files.SHIPPED, _progress, whole=not types).configuration_error:
        print(f"It rejected its dummy settings: {error}")


def main(names: list[str]) -> None:
    only_schemas, names = "--schemas" in names, [name for name in names if name != "--schemas"]
    every = [(way, *each) for way in WAYS[: 1 if only_schemas else None] for each in shipped(way)]
    chosen = [each for each in every if not names or each[1] in names or "-".join(each[1:]) in names]
    with_links = not only_schemas and (not names or "links" in names)
    if not chosen and not with_links:
        sys.exit(f"No shipped catalog is called {' or '.join(names)}.")
    for way, provider, version in chosen:
        print(provider, version, flush=True)
        _rebuild("schemas" if only_schemas else way, provider, version)
    if with_links:
        print("links", flush=True)
        binaries = {version: install(name, version) for name, version in shipped() if name == links.PROVIDER}
        links.rebuild(binaries, _clone(links.PROVIDER))
    with_source = {provider for way, provider, _ in chosen if way == "from_source"}
    unrecorded = [
        f"{provider} {version}: {field}"
        for _, provider, version in every
        if provider in with_source
        for field in supplement.unrecorded_rules(provider, version, _clone(provider))
    ]
    if unrecorded:
        sys.exit(
            "\n".join(["These have a conditional rule in the source, and need an override:", *unrecorded])
        )


if __name__ == "__main__":
    main(sys.argv[1:])
