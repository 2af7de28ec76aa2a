"""The command line, run in this process or as a real one."""

import shutil
import subprocess
import sys

from click.testing import CliRunner

from bot.cli import main
from tests.tools import CASES

PROGRAM = [sys.executable, "-m", "bot.cli"]


def whyreplace(*arguments, stdin=None):
    return CliRunner().invoke(main, list(map(str, arguments)), input=stdin, catch_exceptions=False)


def on_case(name, source=None):
    """The arguments that name a case's plan, source and base."""
    case = CASES / name
    base = ["--base", case / "base"] if (case / "base").is_dir() else []
    return [case / "plan.json", "--source", source or case / "head", *base]


def copy_of(name, folder, tree="head"):
    return shutil.copytree(CASES / name / tree, folder / tree)


def git(folder, *arguments, stdin=None):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, input=stdin, check=True, capture_output=True)
