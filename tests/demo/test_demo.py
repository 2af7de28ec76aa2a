import subprocess
import sys
from types import SimpleNamespace

from tests.demo.incidents import INCIDENTS, shortcomings
from tests.tools import ROOT


def test_the_demo_shows_every_incident(tmp_path):
    command = [sys.executable, "-m", "tests.demo", "--output", tmp_path / "demo.html"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    page = (tmp_path / "demo.html").read_text(encoding="utf-8")
    assert all(incident.expected[0] in done.stdout and incident.expected[0] in page for incident in INCIDENTS)


def test_a_silent_app_fails_the_demo():
    pull = SimpleNamespace(check=None, bot_comments=[], inline_comments=[])
    assert len(list(shortcomings(INCIDENTS[-1], pull))) == 3
