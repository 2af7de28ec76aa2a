"""A scratch copy of one tree, in which Terraform runs with nothing of the caller's environment."""

import json
import os
import shutil
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.planlab import toolchain
from tests.planlab.case import LOCAL_PROVIDERS, LabError
from tests.planlab.cloud import pretend_cloud

REMOTE = "https://git.example.com/"


class Checkout:
    def __init__(self, case, tree, scratch, environment):
        self._case, self._environment = case, environment
        self._state, self._plan = scratch / "lab.tfstate", scratch / "lab.tfplan"
        # The providers here are not the locked ones, and Terraform would insist on those.
        shutil.copytree(tree, scratch / "tree", symlinks=True, ignore=shutil.ignore_patterns("*.lock.hcl"))
        self.tree = scratch / "tree"
        self._folder = self.tree / case.cloud.folder
        self._variables = [f"-var-file={path}" for path in case.cloud.var_files]
        self.run("get")

    @property
    def state(self):
        return json.loads(self._state.read_text())

    @state.setter
    def state(self, state):
        if state:
            self._state.write_text(json.dumps(state))

    def apply(self):
        self.run("apply", "-auto-approve", f"-state={self._state}", *self._variables)

    def plan(self, *arguments, may_fail=False):
        """Returns the streamed log. `show` then gives the plan."""
        files = [f"-state={self._state}", f"-out={self._plan}", *self._variables]
        return self.run("plan", "-json", "-refresh=false", *files, *arguments, may_fail=may_fail)

    @property
    def saved(self):
        """The file of `plan -out`."""
        return self._plan.read_bytes()

    def show(self, form="-json"):
        return self.run("show", form, str(self._plan))

    def run(self, *arguments, may_fail=False):
        program = [toolchain.find(self._case.program)]
        if self._case.uses_terragrunt:
            wrapping = ["run", "--no-auto-init", "--non-interactive", "--tf-forward-stdout", "--tf-path"]
            program = [toolchain.find("terragrunt"), *wrapping, *program, "--"]
        done = subprocess.run(
            [*program, *arguments], cwd=self._folder, env=self._environment, capture_output=True, timeout=600
        )
        output = done.stdout.decode()
        if done.returncode and not may_fail:
            errors = [line[:800] for line in output.splitlines() if '"@level":"error"' in line]
            raise LabError("\n".join([f"`{arguments[0]}` failed", *errors, done.stderr.decode()[-3000:]]))
        return output


@contextmanager
def laboratory(case, *trees):
    """Yields a function that checks out a tree. Cloud providers exist only while the pretend cloud does."""
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        clouds = case.cloud_providers(*trees)
        (scratch / "cli.tfrc").write_text(toolchain.cli_config([*LOCAL_PROVIDERS, *clouds]))
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(scratch),
            "TF_CLI_CONFIG_FILE": str(scratch / "cli.tfrc"),
            "TF_INPUT": "0",
            "TF_IN_AUTOMATION": "1",
            "CHECKPOINT_DISABLE": "1",
            "GIT_ALLOW_PROTOCOL": "file",
        }
        _publish_modules(case, scratch, environment)
        if clouds:
            environment |= stack.enter_context(pretend_cloud(case.cloud, scratch))
        else:
            environment |= toolchain.FOR_A_SHORT_RUN
        yield lambda tree: Checkout(case, tree, Path(tempfile.mkdtemp(dir=scratch)), environment)


def _publish_modules(case, scratch, environment):
    """`remote/NAME/TAG/` becomes the module `git::https://git.example.com/NAME.git?ref=TAG`."""
    (scratch / ".gitconfig").write_text(
        f'[url "file://{scratch}/"]\ninsteadOf = {REMOTE}\n[user]\nname = lab\nemail = lab@example.com\n'
    )
    for version in sorted(case.path.resolve().glob("remote/*/*")):
        git = ["git", "--git-dir", scratch / f"{version.parent.name}.git", "--work-tree", version]
        for command in (["init"], ["add", "--all"], ["commit", "-m", version.name], ["tag", version.name]):
            subprocess.run([*git, *command], cwd=version, env=environment, check=True, capture_output=True)
