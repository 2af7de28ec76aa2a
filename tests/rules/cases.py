"""Analyses a case's real plan, with its source as it is or edited."""

from rules import Options, analyze_files, apply_edits, preferred_edits
from tests.tools import CASES
from tests.trees import MemoryTree


def files(case, side):
    root = CASES / case / side
    return {
        path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()
    }


def analyse(case, head="head", base="base", plan="plan.json", **options):
    """`head` and `base` are a folder of the case, a dict of files, or None."""
    sides = [files(case, side) or None if isinstance(side, str) else side for side in (head, base)]
    trees = [None if side is None else MemoryTree(side) for side in sides]
    return analyze_files([(CASES / case / plan, plan)], *trees, Options(**options), named=True)


def edited(tree, path, old, new):
    assert old.encode() in tree[path]
    return tree | {path: tree[path].replace(old.encode(), new.encode())}


def fixed(tree, analysis):
    return tree | {
        path: apply_edits(tree.get(path, b""), edits) for path, edits in preferred_edits(analysis).items()
    }


def place(finding):
    at = finding.location
    return at and f"{'base:' if at.side == 'base' else ''}{at.path}:{at.line}"
