"""Git's objects, with git's own hashes, held in memory. A repository shares them with its forks."""

import difflib
import hashlib
import subprocess
import tempfile
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

FILE, LINK, FOLDER = "100644", "120000", "040000"
LONGEST_PATCH = 3000  # lines


class Link(str):
    """As a file's content: a symbolic link to this path."""


class Conflict(Exception):
    pass


@dataclass
class Commit:
    sha: str
    tree: str
    parents: list[str]
    message: str
    date: datetime
    files: dict[str, tuple[str, str]]  # path -> (mode, blob id)


@dataclass
class Change:
    path: str
    status: str
    blob: str
    patch: str | None
    previous: str | None = None

    def hunks(self, side):
        """For each hunk, the line numbers that can take a comment on that side."""
        headers = [line.split() for line in (self.patch or "").split("\n") if line.startswith("@@")]
        spans = [header[1 if side == "LEFT" else 2][1:].partition(",") for header in headers]
        return [range(int(start), int(start) + int(count or 1)) for start, _, count in spans]


def as_bytes(content):
    if isinstance(content, Path):
        return content.read_bytes()
    return content.encode() if isinstance(content, str) else content


def folder_files(folder):
    return {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}


def object_id(kind, content):
    return hashlib.sha1(b"%b %d\0%b" % (kind, len(content), content)).hexdigest()


class Objects:
    def __init__(self):
        self.blobs = {}
        self.trees = {}  # id -> [(name, mode, id)]
        self.commits = {}

    def add_blob(self, content):
        blob = object_id(b"blob", content)
        self.blobs[blob] = content
        return blob

    def edited(self, files, changes):
        """A dict edits `files`, and None deletes; a folder replaces all but .github/."""
        if isinstance(changes, Path):
            files = {path: entry for path, entry in files.items() if path.startswith(".github/")}
            changes = folder_files(changes)
        files = dict(files)
        for path, content in changes.items():
            if content is None:
                del files[path]
            else:
                files[path] = (LINK if isinstance(content, Link) else FILE, self.add_blob(as_bytes(content)))
        return files

    def add_commit(self, files, parents, message, date):
        tree = self._add_tree(files)
        who = f"Test <test@example.com> {date.timestamp():.0f} +0000"
        lines = [f"tree {tree}", *(f"parent {sha}" for sha in parents), f"author {who}", f"committer {who}"]
        sha = object_id(b"commit", "\n".join([*lines, "", message, ""]).encode())
        self.commits[sha] = Commit(sha, tree, parents, message, date, files)
        return sha

    def _add_tree(self, files):
        entries, folders = [], {}
        for path, entry in files.items():
            name, _, rest = path.partition("/")
            if rest:
                folders.setdefault(name, {})[rest] = entry
            else:
                entries.append((name, *entry))
        entries += [(name, FOLDER, self._add_tree(inside)) for name, inside in folders.items()]
        entries.sort(key=lambda entry: entry[0] + "/" * (entry[1] == FOLDER))
        raw = b"".join(f"{int(mode)} {name}\0".encode() + bytes.fromhex(sha) for name, mode, sha in entries)
        tree = object_id(b"tree", raw)
        self.trees[tree] = entries
        return tree

    def walk(self, tree, prefix=""):
        for name, mode, sha in self.trees[tree]:
            yield prefix + name, mode, sha
            if mode == FOLDER:
                yield from self.walk(sha, f"{prefix}{name}/")

    def content(self, sha, path):
        return self._bytes(self.commits[sha].files.get(path))

    def ancestors(self, sha):
        found, pending = set(), [sha]
        while pending:
            if (sha := pending.pop()) not in found:
                found.add(sha)
                pending += self.commits[sha].parents
        return found

    def merge_base(self, one, other):
        shared = self.ancestors(one) & self.ancestors(other)
        return next((sha for sha in reversed(self.commits) if sha in shared), None)

    def merged(self, ours, theirs):
        """The files of a three-way merge, or `Conflict`."""
        sides = [self.commits[sha].files for sha in (ours, self.merge_base(ours, theirs), theirs)]
        files = {}
        for path in sides[0] | sides[2]:
            if entry := self._merged_file(path, *(side.get(path) for side in sides)):
                files[path] = entry
        return files

    def _merged_file(self, path, ours, base, theirs):
        if theirs in (base, ours):
            return ours
        if ours == base:
            return theirs
        with tempfile.TemporaryDirectory() as folder:
            for name, entry in {"ours": ours, "base": base, "theirs": theirs}.items():
                Path(folder, name).write_bytes(self._bytes(entry))
            command = ["git", "merge-file", "--stdout", "ours", "base", "theirs"]
            merge = subprocess.run(command, cwd=folder, capture_output=True)
        if merge.returncode or not (ours and theirs):
            raise Conflict(path)
        return FILE, self.add_blob(merge.stdout)

    def changes(self, base, head):
        before, after = self.commits[base].files, self.commits[head].files
        gone = {path: entry for path, entry in before.items() if path not in after}
        changes = []
        for path, entry in after.items():
            if before.get(path) == entry:
                continue
            previous = next((old for old in gone if gone[old] == entry and path not in before), None)
            if previous:
                del gone[previous]
                changes.append(Change(path, "renamed", entry[1], None, previous))
            else:
                status = "modified" if path in before else "added"
                changes.append(Change(path, status, entry[1], self._patch(before.get(path), entry)))
        changes += [
            Change(path, "removed", entry[1], self._patch(entry, None)) for path, entry in gone.items()
        ]
        return sorted(changes, key=lambda change: change.path)

    def _patch(self, before, after):
        sides = [self._bytes(before), self._bytes(after)]
        if any(b"\0" in side for side in sides):
            return None
        old, new = (side.splitlines(keepends=True) for side in sides)
        lines = list(difflib.diff_bytes(difflib.unified_diff, old, new))[2:]
        ended = [
            line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines
        ]
        return b"".join(ended)[:-1].decode(errors="replace") if 0 < len(lines) <= LONGEST_PATCH else None

    def moved_line(self, path, line, then, now):
        """Where a line of commit `then` is in commit `now`, or None if it changed."""
        old, new = (self.content(sha, path).splitlines() for sha in (then, now))
        blocks = difflib.SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
        return next((line - start + to for start, to, size in blocks if start < line <= start + size), None)

    def _bytes(self, entry):
        return self.blobs[entry[1]] if entry else b""
