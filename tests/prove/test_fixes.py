"""Terraform and the real cloud providers confirm each fix."""

import pytest

from tests.planlab import toolchain
from tests.planlab.case import cases_in
from tests.planlab.proof import prove_fix
from tests.tools import CASES

CLOUD = [case for case in cases_in(CASES) if case.may_have_fix and case.cloud_providers()]


@pytest.mark.prove
@pytest.mark.parametrize("case", CLOUD, ids=lambda case: case.path.name)
def test_the_fix_keeps_the_object(case, tmp_path):
    toolchain.install_for(case)
    prove_fix(case, tmp_path)
