"""A few seeds of `make challenge`."""

import pytest

from tests.challenge.judge import judge
from tests.challenge.pull_request import generate
from tests.tools import require

SEEDS = [4, 6, 9, 13, 17, 12000, 13073]


@pytest.mark.parametrize("seed", SEEDS)
def test_terraform_finds_no_fault(seed, tmp_path):
    require("terraform")
    judgement = judge(generate(seed), tmp_path)
    assert judgement.objects
    assert judgement.faults == []


def test_a_seed_always_gives_the_same_pull_request():
    assert generate(5).head == generate(5).head != generate(6).head
