"""Patches are applied by git itself."""

import random
import subprocess

import pytest

from bot.report.patch import patch

LINES = [b"line %d\n" % n for n in range(1, 21)]


def applied(folder, path, old, new, secret_lines=()):
    if old is not None:
        (folder / path).write_bytes(old)
    text = patch(path, old, new, secret_lines)
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=text, cwd=folder, check=True)
    assert (folder / path).read_bytes() == new
    return text


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"a\r\nb\r\nc\r\n", b"a\r\nB\r\nc\r\n"),
        (b"a\nb", b"a\nb\nc\n"),
        (b"a\nb", b"A\nb"),
        (b"a\r\nb", b"a\r\nb\r\n\r\nc"),
        (b"\xef\xbb\xbfa\nb\n", b"\xef\xbb\xbfA\nb\n"),
        (b"# caf\xe9\x0c\rx\nb\n", b"# caf\xe9\x0c\rx\nB\n"),
        (b"", b"a\n"),
        (None, b"moved {}\n"),
    ],
)
def test_files_as_they_are_saved(tmp_path, old, new):
    applied(tmp_path, "main.tf", old, new)


@pytest.mark.parametrize("path", ["my main.tf", "café.tf", 'a"b.tf', "a\nb.tf"])
def test_file_names(tmp_path, path):
    applied(tmp_path, path, b"a\n", b"b\n")


def test_in_a_subfolder_of_a_repository(tmp_path):
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    (tmp_path / "infra").mkdir()
    applied(tmp_path / "infra", "main.tf", b"a\n", b"b\n")


@pytest.mark.parametrize("secret", [10, 11])
def test_no_patch_where_git_would_need_the_secret(secret):
    new = b"".join(LINES).replace(b"line 10", b"edited")
    assert patch("main.tf", b"".join(LINES), new, [secret]) is None


def test_context_is_cut_at_secrets(tmp_path):
    chance = random.Random(1)
    written = 0
    for _ in range(60):
        lines = list(LINES)
        for at in sorted(chance.sample(range(20), 3), reverse=True):
            lines[at : at + chance.randint(0, 1)] = [b"new\n"] * chance.randint(1, 2)
        secrets = chance.sample(range(1, 21), 2)
        if patch("main.tf", b"".join(LINES), b"".join(lines), secrets):
            text = applied(tmp_path, "main.tf", b"".join(LINES), b"".join(lines), secrets)
            assert not any(LINES[line - 1] in text for line in secrets)
            written += 1
    assert written > 20
