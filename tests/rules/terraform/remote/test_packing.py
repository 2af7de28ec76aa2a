"""A packed plan carries the modules that its trace needs, without their secrets."""

import json
import subprocess
import sys
import tarfile
from io import BytesIO

import pytest
from click.testing import CliRunner

from bot.cli import main
from rules.model.options import Limits, Options
from rules.secrets import Secrets
from rules.secrets.screening import Screen
from rules.terraform.hcl.modules import foreign_module
from rules.terraform.hcl.syntax import Origin
from rules.terraform.remote.redaction import Redaction
from tests.release.record import RELEASE
from tests.rules.cases import analyse, expected, place
from tests.rules.terraform.remote.checkout import Checkout, inner_steps
from tests.tools import CASES, ROOT

ZONE, FLAG = "remote-zone-inserted", "remote-flag-lowers-a-count"


def packed(folder, plan, *arguments, event=None):
    (folder / "event.json").write_text(json.dumps(event or {}))
    done = CliRunner().invoke(
        main,
        [
            "pack",
            str(plan),
            "-o",
            str(folder / "packed.json"),
            "--stack",
            ".",
            "--commit",
            "0" * 40,
            *arguments,
        ],
        env={"GITHUB_EVENT_PATH": str(folder / "event.json")},
    )
    assert done.exit_code == 0, done.output
    return folder / "packed.json"


def carried(file):
    return [module["keys"] for module in json.loads(file.read_text())["packed"].get("module_code", [])]


def summary(findings):
    return [(each.address, each.cause, each.introduced, each.avoidable, place(each)) for each in findings]


@pytest.mark.parametrize("case", [ZONE, FLAG, "remote-flag-adds-suffix", "remote-upgrade-with-its-own-move"])
def test_a_packed_plan_gives_the_findings_of_the_saved_one(tmp_path, case):
    file = packed(tmp_path, CASES / case / "tfplan")
    assert summary(analyse(case, plan=str(file)).findings) == summary(analyse(case).findings)


def test_installed_modules_are_carried_without_secrets_comments_or_descriptions(tmp_path):
    checkout = Checkout(tmp_path, ZONE)
    checkout.install("head", "network/v1.0.0", ["network", "network.subnets"])
    file = packed(tmp_path, CASES / ZONE / "plan.json", "--folder", str(tmp_path / "head"))
    assert carried(file) == [["network"], ["network.subnets"]]
    assert [secret for secret in expected(ZONE)["secrets"] if secret in file.read_text()] == []
    steps = [inner_steps(analyse(ZONE, plan=plan).findings[-1]) for plan in (str(file), "tfplan")]
    assert steps[0] == steps[1] != []


def test_a_call_that_no_finding_reaches_is_left_out(tmp_path):
    assert carried(packed(tmp_path, CASES / FLAG / "tfplan")) == [["staging"]]


@pytest.mark.parametrize(
    ("repository", "flags", "is_carried"),
    [
        ({"private": True}, [], True),
        ({"private": True}, ["--no-private-modules"], False),
        ({"private": True, "visibility": "internal"}, [], False),
        ({"private": False}, [], False),
        ({"private": False}, ["--private-modules"], True),
    ],
)
def test_a_private_module_stays_out_of_a_public_artifact(tmp_path, repository, flags, is_carried):
    file = packed(tmp_path, CASES / FLAG / "tfplan", *flags, event={"repository": repository})
    assert bool(carried(file)) == is_carried


def test_a_value_that_was_left_out_clears_nobody(tmp_path):
    bump = "remote-module-upgrade-changes-value"
    checkout = Checkout(tmp_path, bump)
    checkout.edit("base", "v1.4.0", "v1.5.0")
    checkout.install("head", "naming/v1.5.0", ["naming"])
    file = packed(tmp_path, CASES / bump / "plan.json", "--folder", str(tmp_path / "head"))
    assert [finding.introduced for finding in checkout.findings(str(file))] == [False]
    file.write_text(file.read_text().replace("byte_length = 8", "byte_length = (withheld(0))"))
    assert [finding.introduced for finding in checkout.findings(str(file))] == [None]


def test_no_fix_edits_a_remote_module(tmp_path):
    bump = "remote-module-upgrade-changes-value"
    checkout = Checkout(tmp_path, bump)
    checkout.edit("base", "v1.4.0", "v1.5.0")
    checkout.install("head", "naming/v1.5.0", ["naming"])
    [finding] = checkout.findings()  # the stored value could be written back, but only inside the module
    assert finding.introduced is False
    assert [edit for fix in (finding.fix, *finding.options) if fix for edit in fix.edits] == []


@pytest.mark.parametrize(
    "code",
    [
        'variable "v" {\n  default   = "SECRET"\n  sensitive = true\n}',
        'locals {\n  a = { api_token = "SECRET" }\n}',
        'locals {\n  a = [{ name = "DB_PASSWORD", value = "SECRET" }]\n}',
        'locals {\n  a = sensitive("SECRET")\n}',
        'locals {\n  a = "SECRET"\n  b = local.a\n  password = "x${local.b}${random_id.a.0.hex}"\n}',
        "locals {\n  a = [\n    1, /* SECRET */\n    2, // SECRET\n  ]\n}",
        "locals {\n  user_data = <<-E\n    run SECRET ${var.a}\n    %{ if true }SECRET%{ endif }\n  E\n}",
        'resource "a_b" "c" {\n  provisioner "local-exec" {\n    command = "SECRET"\n  }\n}',
        'module "a" {\n  source = "git::https://me:SECRET@git.acme.io/a.git"\n}',
        'module "a" {\n  source = "git::ssh://git@git.acme.io/a.git?sshkey=SECRET"\n}',
        'module "a" {\n  source = "https://acme.blob.core.windows.net/a.zip?sv=1&sig=SECRET"\n}',
    ],
)
def test_redacted_code_has_no_secret_and_keeps_its_lines(code):
    def parsed(text):
        return foreign_module({"main.tf": text.encode()}, Origin("m", "1", lambda: "code"), False, Limits())

    module = parsed(code.replace("SECRET", "daffodil") + '\nlocals {\n  last = "%s-%s"\n}\n')
    redaction = Redaction(module, Screen(Secrets(Options())))
    text = redaction.packed(module.files[0])
    again = parsed(text)
    assert "daffodil" not in text + "".join(map(redaction.shown, module.locals.values()))
    assert not again.broken and again.locals["last"].line == module.locals["last"].line
    assert again.locals["last"].value.label == "%s-%s"


def test_a_providers_block_that_is_named_like_one_of_terraforms_is_carried():
    code = b'check "up" {\n  assert {}\n}\n'
    code += b'resource "consul_service" "a" {\n  check {\n    name = var.n\n  }\n}\n'
    module = foreign_module({"main.tf": code}, Origin("m", "1", lambda: "code"), False, Limits())
    text = Redaction(module, Screen(Secrets(Options()))).packed(module.files[0])
    assert "name = var.n" in text and "assert" not in text


def test_the_released_code_reads_a_plan_that_carries_modules(tmp_path):
    archive = subprocess.run(["git", "archive", RELEASE, "rules"], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("This clone does not have the released commit.")
    with tarfile.open(fileobj=BytesIO(archive.stdout)) as released:
        released.extractall(tmp_path, filter="data")
    assert carried(packed(tmp_path, CASES / ZONE / "tfplan"))
    script = (
        "import pathlib, rules; assert pathlib.Path(rules.__file__).is_relative_to(pathlib.Path.cwd());"
        "found = rules.analyze_files([(pathlib.Path('packed.json'), 'packed.json')], named=True);"
        "print(len(found.all_problems), *(finding.address for finding in found.findings))"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    problems, *addresses = done.stdout.split() or [done.stderr]
    assert (problems, set(addresses)) == ("0", {each["address"] for each in expected(ZONE)["findings"]})
