"""Terraform's answers, each kept under a digest of the question. No question is asked twice.

planlab's checkout runs `get` and `show` for every plan, which would double the cost.
"""

import base64
import hashlib
import json
import os
import posixpath
import re
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.planlab import toolchain
from tests.planlab.case import LOCAL_PROVIDERS, LabError

_CALL = re.compile(r'^module "(\w+)" \{.*?source\s*= "(.*?)"', re.MULTILINE | re.DOTALL)
_PLAN = ("plan", "-json", "-refresh=false", "-lock=false", "-out=tfplan")


class Terraform:
    """Plans trees against the state that applying `applied` leaves."""

    def __init__(self, cache, applied):
        self._cache = cache
        self.state = self._remembered(_apply, applied)

    def plan(self, files):
        """The plan's `resource_changes`, or its `error`."""
        return self._remembered(_changes, files, self.state)

    def plan_files(self, files):
        """The plan in each format, by the file's name in a case."""
        return self._remembered(_formats, files, self.state)

    def saved_plan(self, files):
        return base64.b64decode(self._remembered(_saved, files, self.state))

    def _remembered(self, ask, *question):
        key = json.dumps([toolchain.PACKAGES["terraform"], ask.__name__, question], sort_keys=True)
        digest = hashlib.sha256(key.encode()).hexdigest()
        path = self._cache / digest[:2] / f"{digest[2:32]}.json"
        if not path.exists():
            answer = json.dumps(ask(*question))
            path.parent.mkdir(parents=True, exist_ok=True)
            # Runs may share a cache. The first answer stays, because a state has random IDs.
            with tempfile.NamedTemporaryFile(dir=path.parent) as draft, suppress(FileExistsError):
                Path(draft.name).write_text(answer)
                os.link(draft.name, path)
        return json.loads(path.read_text())


def write_tree(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    return folder


def _apply(files):
    with _checkout(files) as folder:
        _run(folder, "apply", "-auto-approve", "-lock=false", "-no-color")
        return (folder / "terraform.tfstate").read_text()


def _changes(files, state):
    with _checkout(files | {"terraform.tfstate": state}) as folder:
        try:
            log = _run(folder, *_PLAN)
        except LabError as error:
            return {"error": str(error)}
        if '"type":"planned_change"' not in log:
            return {"resource_changes": [], "unchanged": True}
        return {"resource_changes": json.loads(_run(folder, "show", "-json", "tfplan"))["resource_changes"]}


def _formats(files, state):
    with _checkout(files | {"terraform.tfstate": state}) as folder:
        log = _run(folder, *_PLAN).splitlines(keepends=True)
        return {
            "plan.json": _run(folder, "show", "-json", "tfplan"),
            "plan.txt": _run(folder, "show", "-no-color", "tfplan"),
            "plan.jsonl": "".join(line for line in log if "development overrides" not in line),
        }


def _saved(files, state):
    with _checkout(files | {"terraform.tfstate": state}) as folder:
        _run(folder, *_PLAN)
        return base64.b64encode((folder / "tfplan").read_bytes()).decode()


@contextmanager
def _checkout(files):
    with tempfile.TemporaryDirectory() as scratch:
        setup = {
            "cli.tfrc": toolchain.cli_config(LOCAL_PROVIDERS),
            ".terraform/modules/modules.json": json.dumps({"Modules": list(module_records(files))}),
        }
        yield write_tree(Path(scratch), setup | files)


def module_records(files, key="", source="", folder="."):
    """What `terraform get` would record."""
    yield {"Key": key, "Source": source, "Dir": folder}
    for path, text in files.items():
        if (posixpath.dirname(path) or ".") == folder:
            for name, called in (call for call in _CALL.findall(text) if call[1].startswith(".")):
                inner = posixpath.normpath(posixpath.join(folder, called))
                yield from module_records(files, f"{key}.{name}" if key else name, called, inner)


def _run(folder, *arguments):
    environment = {
        "HOME": str(folder),
        "TF_CLI_CONFIG_FILE": str(folder / "cli.tfrc"),
        "TF_INPUT": "0",
        "TF_IN_AUTOMATION": "1",
        "CHECKPOINT_DISABLE": "1",
        **toolchain.FOR_A_SHORT_RUN,
    }
    command = [toolchain.find("terraform"), *arguments]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=600)
    if done.returncode < 0:
        raise subprocess.CalledProcessError(done.returncode, command)  # killed: no answer to remember
    if done.returncode:
        errors = [line[:600] for line in done.stdout.splitlines() if '"@level":"error"' in line]
        raise LabError("\n".join([f"`{arguments[0]}` failed", *errors[:2], done.stderr[:1200]]))
    return done.stdout
