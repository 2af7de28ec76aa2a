"""The files in deploy/, each checked with what can run without a container engine."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
import yaml

from tests.postgres import free_port
from tests.tools import ROOT, require

pytestmark = pytest.mark.prove

DEPLOY = ROOT / "deploy"
IMAGE_FOLDERS = re.compile(r"/opt/whyreplace|/var/lib/whyreplace|/build\b")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


class Image:
    """Follows the Dockerfile with the system's Python, its folders moved under `root`."""

    def __init__(self, root):
        self.root = root
        self.folder = root
        self.environ = {"PATH": "/usr/bin:/bin"}
        self.config = {}
        text = IMAGE_FOLDERS.sub(lambda match: f"{root}{match[0]}", (DEPLOY / "Dockerfile").read_text())
        for line in text.splitlines():
            if line and not line.startswith("#"):
                self._follow(*line.split(maxsplit=1))

    def _follow(self, instruction, rest):
        words = shlex.split(rest)
        if instruction == "FROM":  # a new stage has only what it copies from the last
            shutil.rmtree(self.root / "build", ignore_errors=True)
        elif instruction == "WORKDIR":
            self.folder = Path(rest)
            self.folder.mkdir()
        elif instruction == "COPY" and words[0].startswith("--from"):
            assert words[1] == words[2] and Path(words[1]).is_dir()
        elif instruction == "COPY":
            for source in words[:-1]:
                copy = shutil.copytree if (ROOT / source).is_dir() else shutil.copy
                copy(ROOT / source, self.folder / words[-1])
        elif instruction == "RUN":
            pip = {name: value for name, value in os.environ.items() if name.startswith("PIP_")}
            run("sh", "-c", rest, cwd=self.folder if self.folder.exists() else "/", env=self.environ | pip)
        elif instruction == "ENV":
            self.environ |= dict(word.replace("$PATH", self.environ["PATH"]).split("=") for word in words)
        else:
            self.config[instruction] = json.loads(rest[rest.index("[") :]) if "[" in rest else rest


def test_the_dockerfiles_steps_give_a_server_that_runs_without_root():
    if os.geteuid():
        pytest.skip("the steps need root, to give a folder to the image's user")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        image = Image(Path(folder))
        user, group = map(int, image.config["USER"].split(":"))
        assert user != 0
        local = {"WHYREPLACE_HOST": "127.0.0.1", "WHYREPLACE_PORT": str(free_port())}
        local["WHYREPLACE_GITHUB_API_URL"] = f"http://127.0.0.1:{free_port()}"
        inside = {"env": image.environ | local, "user": user, "group": group, "cwd": "/"}
        command = image.config["ENTRYPOINT"] + image.config["CMD"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **inside) as server:
            try:
                link = next(line.strip() for line in server.stdout if "/setup?" in line)
                run(*image.config["HEALTHCHECK"], **inside)
                assert "workflow_run" in run("curl", "--fail", "--noproxy", "*", link).stdout
            finally:
                server.send_signal(signal.SIGTERM)
        assert server.returncode == 0
        assert subprocess.run(image.config["HEALTHCHECK"], capture_output=True, **inside).returncode == 1


def test_compose_accepts_its_file_and_demands_a_password():
    command = (require("docker-compose"), "--env-file=/dev/null", "-f", DEPLOY / "compose.yaml", "config")
    refused = subprocess.run(command, env={}, capture_output=True, text=True)
    assert "POSTGRES_PASSWORD" in refused.stderr
    server = yaml.safe_load(run(*command, env={"POSTGRES_PASSWORD": "p@ss/word"}).stdout)["services"][
        "whyreplace"
    ]
    assert server["environment"]["PGPASSWORD"] == "p@ss/word"
    assert Path(server["build"]["context"], server["build"]["dockerfile"]).is_file()


def test_a_real_api_server_accepts_the_manifests_under_the_restricted_profile(cluster):
    assert cluster.kubectl("apply", "-f", str(DEPLOY / "kubernetes/namespace.yaml")).returncode == 0
    applied = cluster.kubectl(
        "apply", "--dry-run=server", "--warnings-as-errors", "-k", str(DEPLOY / "kubernetes")
    )
    assert applied.returncode == 0, applied.stderr
    assert applied.stdout.count("(server dry run)") == 5


def test_systemd_accepts_the_unit(tmp_path):
    unit = tmp_path / "whyreplace.service"
    unit.write_text((DEPLOY / unit.name).read_text().replace("/opt/whyreplace/bin/whyreplace", "/bin/true"))
    assert unit.name not in run(require("systemd-analyze"), "verify", unit).stderr
