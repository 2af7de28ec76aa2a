"""Scores every case in tests/cases against its model-labelled expect.json."""

import json

import msgspec
import pytest

from tests.rules.cases import analyse, place
from tests.tools import CASES

EVERY_CASE = pytest.mark.parametrize("case", sorted(each.parent.name for each in CASES.glob("*/expect.json")))


def expected(case):
    return json.loads((CASES / case / "expect.json").read_text())


def mistakes(finding, want):
    wrong = {
        field: getattr(finding, field)
        for field in ("action", "root", "avoidable", "introduced")
        if field in want and getattr(finding, field) != want[field]
    }
    if "cause" in want and finding.cause not in (
        want["cause"] if isinstance(want["cause"], list) else [want["cause"]]
    ):
        wrong["cause"] = finding.cause
    if sorted(finding.attributes) != sorted(want.get("attributes", finding.attributes)):
        wrong["attributes"] = finding.attributes
    if "lines" in want and place(finding) not in want["lines"]:
        wrong["line"] = place(finding)
    return wrong


@EVERY_CASE
def test_with_source(case):
    expect, analysis = expected(case), analyse(case)
    assert sorted(each.address for each in analysis.findings) == sorted(
        f["address"] for f in expect["findings"]
    )
    assert (not analysis.all_problems) == expect.get("complete", True)
    for want in expect["findings"]:
        namesakes = (mistakes(each, want) for each in analysis.findings if each.address == want["address"])
        assert min(namesakes, key=len) == {}, want["address"]
    everything = msgspec.json.encode(analysis).decode()
    assert [secret for secret in expect.get("secrets", []) if secret in everything] == []


@EVERY_CASE
def test_the_plan_alone_gives_every_finding_and_blames_no_line(case):
    findings = analyse(case, head=None, base=None).findings
    assert sorted(each.address for each in findings) == sorted(
        f["address"] for f in expected(case)["findings"]
    )
    assert [each.address for each in findings if each.location or each.introduced] == []
