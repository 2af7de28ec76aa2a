"""Reads plans for a test, and has Terraform make them from `terraform_data`, which needs no provider."""

import os
import subprocess

from rules import Options, read_plans
from rules.model.text import plain
from tests.planlab.toolchain import FOR_A_SHORT_RUN
from tests.tools import CASES, require

OPTIONS = Options(digest_key=b"test")


def of_case(case, file="plan.json"):
    return (CASES / case / file).read_bytes()


def read(folder, content, name="plan", named=True, options=OPTIONS):
    path = folder / "upload"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_plans(path, name, options, named=named)


def one(folder, content, **arguments):
    reading = read(folder, content, **arguments)
    assert reading.problems == []
    (plan,) = reading.plans
    return plan


def outline(plan):
    changes = (change for change in plan.changes if change.action != "no-op")
    return sorted((change.address, change.action, change.deposed or "") for change in changes)


def messages(problems):
    return " ".join(plain(problem.message) for problem in problems)


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode())


class Terraform:
    def __init__(self, folder, program="terraform"):
        self.folder, self.program = folder, require(program)

    def run(self, *arguments, check=True):
        """Its output and errors, mixed as in a log."""
        done = subprocess.run(
            [self.program, *arguments],
            cwd=self.folder,
            env=os.environ
            | FOR_A_SHORT_RUN
            | {"CHECKPOINT_DISABLE": "1", "TF_INPUT": "0", "TF_CLI_CONFIG_FILE": os.devnull},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        assert not (check and done.returncode), done.stdout.decode()
        return done.stdout

    def apply(self, files):
        write(self.folder, files)
        self.run("init")
        self.run("apply", "-auto-approve")

    def plan(self, files, *arguments, check=True):
        """The plan in each format that Terraform writes."""
        write(self.folder, files)
        return {
            "text": self.run("plan", "-out=tfplan", *arguments, check=check),
            "stream": self.run("plan", "-json", *arguments, check=check),
            "json": self.run("show", "-json", "tfplan", check=check),
        }

    @property
    def saved(self):
        """The file that the last `plan` wrote."""
        return (self.folder / "tfplan").read_bytes()
