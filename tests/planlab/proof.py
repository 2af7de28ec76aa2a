"""Has Terraform confirm what `whyreplace fix` does to a case."""

import json
import shutil
import subprocess
import sys

from tests.planlab import toolchain
from tests.tools import ROOT


def replan(case, tree):
    return json.loads(_run(sys.executable, "-m", "tests.planlab", case.path, "--replan", tree).stdout)


def given_up(plan):
    """The objects that a plan destroys or forgets: their address in the state, and in the plan."""
    return {
        (change.get("previous_address", change["address"]), change.get("deposed")): change["address"]
        for change in plan.get("resource_changes", [])
        if {"delete", "forget"} & set(change["change"]["actions"])
    }


def prove_fix(case, scratch):
    tree = shutil.copytree(case.path / "head", scratch / "head", symlinks=True)
    untidy = _unformatted(case, tree)
    fixed = _fix(case, tree)
    assert fixed != _contents(case.path / "head"), "nothing was fixed"
    assert _fix(case, tree) == fixed, "a second run changed the files again"
    assert _unformatted(case, tree) <= untidy, "`fmt -check` no longer passes"
    assert not [path for path, content in fixed.items() if _mixes_line_ends(content)]

    plan = replan(case, tree)
    assert not plan.get("errored")
    before = given_up(case.json("plan.json"))
    allowed = {old for old, address in before.items() if address not in case.avoidable}
    assert given_up(plan).keys() <= allowed


def _fix(case, tree):
    base = ["--base", case.path / "base"] if (case.path / "base").is_dir() else []
    _run(sys.executable, "-m", "bot.cli", "fix", case.path / "plan.json", "--source", tree, *base, ok=(0, 3))
    return _contents(tree)


def _contents(tree):
    return {path.relative_to(tree): path.read_bytes() for path in tree.rglob("*") if path.is_file()}


def _mixes_line_ends(content):
    return 0 < content.count(b"\r\n") < content.count(b"\n")


def _unformatted(case, tree):
    done = _run(toolchain.find(case.program), f"-chdir={tree}", "fmt", "-check", "-recursive", ok=(0, 3))
    return set(done.stdout.splitlines())


def _run(*command, ok=(0,)):
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode in ok, done.stdout + done.stderr
    return done
