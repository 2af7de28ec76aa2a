"""HCL and YAML hide the same things. The plans are Terraform's own."""

import json
from functools import cache
from typing import NamedTuple

import pytest

from rules import FolderTree, Options, analyze_files
from tests.bot.cli.running import whyreplace
from tests.rules.manifests.helpers import analyse
from tests.rules.secrets.test_planted import OUTPUTS
from tests.rules.terraform.plan.making import Terraform, write

HCL = """locals {
  NAME = {
    cause = "CAUSE"
LINES
  }
}

resource "terraform_data" "NAME" {
  triggers_replace = local.NAME.cause
}
"""
YAML = """apiVersion: v1
kind: ConfigMap
metadata: {name: x}
immutable: true
data:
    cause: CAUSE
LINES
"""


class Planted(NamedTuple):
    """The lines that follow a finding's own. `§` stands for what must not be shown."""

    hcl: str
    yaml: str
    show_values: bool = True
    line_end: str = "\n"
    opening: str = ""
    secret: str = ""


ABOVE = '# was §\npassword = "x"', "# was §\npassword: x"
PLANTED = {
    "comment_above": Planted(*ABOVE),
    "comment_below": Planted('password = "x"\n// was §', "password: x\n# was §"),
    "comment_beside": Planted('password = "x" # was §', "password: x # was §"),
    "comment_inside": Planted('passwords = [\n  # was §\n  "x"]', "password: !!str\n  # was §\n  x"),
    "block_comment": Planted('/* was\n§ */\npassword = "x"', "# was\n# §\npassword: x"),
    "comment_above_the_name": Planted(
        '# was §\nv = { name = "DB_PASSWORD"\nvalue = "x" }', "# was §\nv: {name: DB_PASSWORD,\n  value: x}"
    ),
    "comment_by_a_shape": Planted('# was §\nu = "https://a:bcdefg@h"', "# was §\nu: https://a:bcdefg@h"),
    "script": Planted("script = <<-EOT\n  §\n  b\nEOT", "script: |\n  §\n  b"),
    "escaped_script": Planted(r'script = "§\nb"', r'script: "§\nb"'),
    "any_lines": Planted("f = <<-EOT\n  §\n  b\nEOT", "f: |\n  §\n  b", show_values=False),
    "repeated_key": Planted('n = "§"\nn = "b"', "n: §\nn: b", show_values=False),
    "repeated_block": Planted('n = ["§"]\nn = "b"', "n:\n- §\nn: b", show_values=False),
    "random": Planted('n = "is §"', "n: is §", secret="Zq8vK2xWm4Tb7RjY1cLp"),
    "bare_key": Planted('key = "§"', "key: §", secret="tulip-anvil-mango-river"),
    "copy": Planted('n = "is §"\n\npassword = "§"', "n: is §\n\npassword: §"),
    "number": Planted("password = §", "password: §", secret="73914628"),
    "token_as_key": Planted(
        'secrets = { § = "x" }', "v: {kind: Secret, data: {\n  §: x}}", secret="k3y9x7q2m5z8w4"
    ),
    "long_line": Planted(f'password = "§{"x" * 5000}"', f"password: §{'x' * 5000}"),
    "crlf": Planted(*ABOVE, line_end="\r\n"),
    "bom": Planted(*ABOVE, opening="\ufeff"),
    "line_separator": Planted('n = "a\u2028b"\nscript = "§\\nb"', 'n: "a\u2028      b"\nscript: "§\\nb"'),
    "any_comment": Planted("\n# n = §\n", "\n# n: §\n", show_values=False),
    "any_number": Planted("n = §", "n: §", show_values=False, secret="48151623"),
    "any_boolean": Planted("n = §", "n: §", show_values=False, secret="false"),
}


def secret_of(name):
    return PLANTED[name].secret or f"hunter2-{name}-x"


def written(template, name, lines, cause):
    planted = PLANTED[name]
    indented = "\n".join(f"    {line}".rstrip() for line in lines.replace("§", secret_of(name)).split("\n"))
    text = template.replace("NAME", name).replace("CAUSE", cause).replace("LINES", indented)
    return planted.opening + text.replace("\n", planted.line_end)


def planned(folder, base, head):
    write(folder / "base", base)
    write(folder / "head", head)
    terraform = Terraform(folder / "work")
    terraform.apply(base)
    (folder / "plan.json").write_bytes(terraform.plan(head)["json"])
    return folder


@pytest.fixture(scope="module")
def analyse_hcl(tmp_path_factory):
    sides = (
        {f"{name}.tf": written(HCL, name, each.hcl, cause) for name, each in PLANTED.items()}
        for cause in "ab"
    )
    folder = planned(tmp_path_factory.mktemp("hcl"), *sides)
    inputs = [(folder / "plan.json", "plan")], FolderTree(folder / "head"), FolderTree(folder / "base")
    return cache(lambda show_values: analyze_files(*inputs, Options(show_values=show_values)))


@pytest.mark.parametrize("language", ["tf", "yaml"])
@pytest.mark.parametrize("name", PLANTED)
def test_it_is_hidden_and_its_line_is_listed(name, language, analyse_hcl):
    planted, path = PLANTED[name], f"{name}.{language}"
    if language == "tf":
        text, analysis = written(HCL, name, planted.hcl, "b"), analyse_hcl(planted.show_values)
    else:
        old, text = (written(YAML, name, planted.yaml, cause) for cause in "ab")
        analysis = analyse({path: old}, {path: text}, show_values=planted.show_values)
    (finding,) = (each for each in analysis.findings if each.location.path == path)
    assert "cause" in "".join(finding.excerpt.lines)
    assert secret_of(name) not in "".join(finding.excerpt.lines)
    holding = {number for number, line in enumerate(text.split("\n"), 1) if secret_of(name) in line}
    assert holding
    assert holding <= set(analysis.secret_lines[f"head:{path}"])


def test_a_comment_far_from_any_secret_is_shown():
    old, new = (
        YAML.replace("CAUSE", cause).replace("LINES", "    # why\n\n    password: x") for cause in "ab"
    )
    (finding,) = analyse({"a.yaml": old}, {"a.yaml": new}).findings
    assert "    # why" in finding.excerpt.lines


POLICY = """resource "terraform_data" "policy" {
  triggers_replace = <<EOT
%s
EOT
}
"""
USERS = """locals {
  users = [%s]
}

resource "terraform_data" "user" {
  count            = length(local.users)
  triggers_replace = local.users[count.index]
  input            = count.index
}
"""
FIXED = {
    "heredoc": (POLICY % '{"a": 61873}', POLICY % '{ "a":  61873 }', "61873"),
    "map key": (USERS % '"ann", "bob", "walrus"', USERS % '"ann", "walrus"', "walrus"),
}


@pytest.mark.parametrize(("base", "head", "value"), FIXED.values(), ids=FIXED)
def test_hide_values_reaches_into_a_fix(base, head, value, tmp_path):
    planned(tmp_path, {"main.tf": base}, {"main.tf": head})
    inputs = [tmp_path / "plan.json", "--source", tmp_path / "head", "--base", tmp_path / "base"]
    assert value in whyreplace("fix", "--diff", *inputs).stdout
    write(tmp_path, {"config.yml": "secrets: {show_values: false}"})
    for command in OUTPUTS:
        hiding = ["--config", tmp_path / "config.yml"] if command[0] == "fix" else ["--hide-values"]
        result = whyreplace(*command, *inputs, *hiding)
        assert "terraform_data" in result.output
        assert value not in result.output, command
    report = json.loads(whyreplace("explain", "--format", "json", *inputs, "--hide-values").stdout)
    assert any(each["fix"] and each["fix"]["hunks"] for each in report["findings"])
