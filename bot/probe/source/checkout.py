"""The Go files of one release of a provider, from a cache of its git repository."""

import io
import re
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

_ASIDE = re.compile(r"_test\.go|_sweeper\.go|/(sdk|parse|validate|migration)/")  # these hold no schema
# Most of a release is vendored code and docs, so only the files that are read are downloaded.
_FETCH = ("-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet", "--no-tags", "--filter=blob:none")


def go_files(cache: Path, url: str, version: str, folders: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The path and text of each file under the folders."""
    tag = f"v{version}"
    if not cache.exists():
        subprocess.run(["git", "init", "--quiet", "--bare", str(cache)], check=True)

    def git(*arguments: str, given: str = "") -> bytes:
        return subprocess.check_output(["git", "-C", str(cache), *arguments], input=given.encode())

    if not git("tag", "--list", tag):
        git(*_FETCH, "--depth=1", url, "tag", tag)
    entries = (line.split("\t") for line in git("ls-tree", "-r", tag, "--", *folders).decode().splitlines())
    blobs = {
        path: entry.split()[2] for entry, path in entries if path.endswith(".go") and not _ASIDE.search(path)
    }
    objects = git("rev-list", "--objects", "--missing=print", f"{tag}^{{tree}}").decode().splitlines()
    if missing := {line[1:] for line in objects if line.startswith("?")}.intersection(blobs.values()):
        git(*_FETCH, "--stdin", url, given="\n".join(missing))
    contents = io.BytesIO(git("cat-file", "--batch=%(objectsize)", given="\n".join(blobs.values())))
    for path in blobs:
        size = int(contents.readline())
        yield path, contents.read(size + 1).decode(errors="replace")
