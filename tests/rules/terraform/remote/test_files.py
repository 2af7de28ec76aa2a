"""The files that a remote module reads, and a Terragrunt unit's own module, as real runs leave them."""

import shutil

import pytest

from rules import FolderTree, Options, analyze_files
from rules.model.options import Limits
from rules.model.text import plain
from tests.planlab.case import Case
from tests.planlab.checkout import laboratory
from tests.rules.cases import analyse, edited, files, place
from tests.rules.terraform.remote.checkout import inner_steps
from tests.rules.terraform.remote.test_packing import carried, packed, summary
from tests.rules.terraform.remote.test_resolvers import Host
from tests.tools import CASES
from tests.trees import MemoryTree

CALL, UNIT = "remote-reads-its-own-files", "terragrunt-remote-reads-its-own-files"
LINES = {CALL: ["main.tf:6", "main.tf:5"], UNIT: [f"live/app/terragrunt.hcl:{line}" for line in (13, 12)]}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Each case's head, after Terraform or Terragrunt has fetched its modules."""
    folder = tmp_path_factory.mktemp("installed")
    for name in (CALL, UNIT):
        with laboratory(Case(CASES / name)) as check_out:
            shutil.copytree(check_out(CASES / name / "head").tree, folder / name)
        (folder / name / ".git").mkdir()
    return folder


def findings(case, head, base=None, plan="plan.json", **options):
    trees = FolderTree(head), FolderTree(base or CASES / case / "base")
    return analyze_files([(CASES / case / plan, "plan")], *trees, Options(**options), named=True).findings


def blamed(found):
    return [(each.introduced, place(each)) for each in sorted(found, key=lambda each: each.action)]


def edit(folder, pattern, old, new):
    [file] = folder.glob(pattern)
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


@pytest.mark.parametrize("plan", ["plan.json", "tfplan"])
@pytest.mark.parametrize("case", [CALL, UNIT])
def test_a_trace_goes_through_a_modules_own_files_and_shows_none_of_them(installed, case, plan):
    found = findings(case, installed / case, plan=plan)
    assert blamed(found) == [(True, line) for line in LINES[case]]
    read = [step for each in found for step in inner_steps(each) if step.name.endswith(".tftpl")]
    assert [(step.line, step.code) for step in read] == [("modules/host/host.tftpl:1", "")]
    assert "daffodil" not in repr(found)


def test_the_app_reads_them_from_the_release_on_its_host():
    head, base = (edited(files(CALL, side), "main.tf", "/hosts", "/acme/hosts") for side in ("head", "base"))
    host = Host(base, "git.example.com", CALL, "hosts")
    found = analyze_files([(CASES / CALL / "plan.json", "plan.json")], MemoryTree(head), host).findings
    assert blamed(found) == [(True, line) for line in LINES[CALL]]


def test_a_new_version_that_only_changes_a_template_is_named(installed, tmp_path):
    shutil.copytree(installed / CALL, tmp_path / "base")
    for file in ("main.tf", ".terraform/modules/modules.json"):
        edit(tmp_path / "base", file, "v1.0.0", "v0.9.0")
    edit(tmp_path / "base", ".terraform/modules/app/modules/host/host.tftpl", "${upper(name)}", "WEB")
    [host] = (each for each in findings(CALL, installed / CALL, tmp_path / "base") if each.differences)
    assert (host.introduced, place(host)) == (True, "main.tf:2")
    assert "`v1.0.0` changes `modules/host/host.tftpl`" in " ".join(map(plain, host.explanation))


@pytest.mark.parametrize("damage", ["large", "link", "gone"])
def test_a_file_that_cannot_be_read_clears_nobody(installed, tmp_path, damage):
    shutil.copytree(installed / CALL, tmp_path / "head")
    template = tmp_path / "head/.terraform/modules/app/modules/host/host.tftpl"
    outside = template.rename(tmp_path / "outside")
    if damage == "large":
        template.write_text(outside.read_text() + " " * 5000)
    elif damage == "link":
        template.symlink_to(outside)
    found = findings(CALL, tmp_path / "head", limits=Limits(source_file_bytes=4000))
    [host] = (each for each in found if each.differences)
    assert (host.cause, host.introduced is False) == ("immutable-change", False)
    assert not any(step.name.endswith(".tftpl") for step in inner_steps(host))


@pytest.mark.parametrize("plan", ["plan.json", "tfplan"])
def test_a_packed_plan_carries_a_units_module_without_its_providers_settings(installed, tmp_path, plan):
    file = packed(tmp_path, CASES / UNIT / plan, "--folder", str(installed / UNIT / "live/app"))
    assert carried(file) == [[""], ["disks"]]
    assert "marigold" not in file.read_text()
    ours, saved = (analyse(UNIT, plan=each).findings for each in (str(file), "tfplan"))
    assert summary(ours) == summary(saved)
    assert all(map(inner_steps, ours))


def test_a_private_module_of_a_unit_is_not_packed_for_the_public(installed, tmp_path):
    unit = str(installed / UNIT / "live/app")
    assert not carried(packed(tmp_path, CASES / UNIT / "tfplan", "--folder", unit, "--no-private-modules"))


def test_a_cache_of_another_version_is_neither_used_nor_packed(installed, tmp_path):
    for side, tree in (("head", installed / UNIT), ("base", CASES / UNIT / "base")):
        shutil.copytree(tree, tmp_path / side)
        edit(tmp_path / side, "live/app/terragrunt.hcl", "v1.0.0", "v1.1.0")
    assert not any(map(inner_steps, findings(UNIT, tmp_path / "head", tmp_path / "base")))
    unit = str(tmp_path / "head/live/app")
    assert not carried(packed(tmp_path, CASES / UNIT / "plan.json", "--folder", unit))


@pytest.mark.parametrize(
    "was", [("root.hcl", "/hosts", "/servers"), ("app/terragrunt.hcl", "/host?", "/server?")]
)
def test_a_cache_is_not_taken_for_another_module_with_the_same_ref(installed, tmp_path, was):
    shutil.copytree(CASES / UNIT / "head", tmp_path / "base")
    edit(tmp_path / "base/live", *was)
    found = findings(UNIT, installed / UNIT, tmp_path / "base")
    assert found and not any(each.introduced is False for each in found)
