"""Terraform confirms each fix that needs no cloud provider. tests/prove has the others."""

import shutil

import pytest

from tests.planlab import toolchain
from tests.planlab.case import Case, LabError, cases_in
from tests.planlab.checkout import laboratory
from tests.planlab.proof import given_up, prove_fix, replan
from tests.tools import CASES, missing

LOCAL = [case for case in cases_in(CASES) if case.may_have_fix and not case.cloud_providers()]


def require_tools(case):
    if absent := toolchain.absent_for(case):
        missing(f"not installed: {', '.join(absent)}; `python -m tests.planlab CASE` installs them")


@pytest.mark.parametrize("case", LOCAL, ids=lambda case: case.path.name)
def test_the_fix_keeps_the_object(case, tmp_path):
    require_tools(case)
    prove_fix(case, tmp_path)


def test_without_the_fix_the_object_is_still_destroyed():
    case = Case(CASES / "tofu-module-renamed")
    require_tools(case)
    assert given_up(replan(case, case.path / "head")) == given_up(case.json("plan.json")) != {}


def test_a_cloud_provider_is_refused_where_there_is_a_route_out(tmp_path, monkeypatch):
    routes = tmp_path / "route"
    routes.write_text("Iface Destination\neth0 00000000\n")
    monkeypatch.setattr("tests.planlab.cloud.ROUTES", routes)
    case = Case(shutil.copytree(CASES / "firewall-id-case", tmp_path / "case"))
    with pytest.raises(LabError, match="no route out"), laboratory(case):
        pass
