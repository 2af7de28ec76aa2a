import json

import pytest
from msgspec import structs

from bot.policy.rulings import Ruling
from bot.report.inline import gone_comment, inline_comments
from bot.report.json_format import json_report
from rules.model.findings import Fix, Hunk, Location
from tests.bot.report.verdicts import APP, anywhere, finding, follower, verdict
from tests.rules.cases import analyse

HUNK = Hunk("main.tf", 5, ('  name = "A"',), ('  name = "a"',))


def fixable(*hunks, avoidable=True, **fields):
    return finding(line=5, avoidable=avoidable, fix=Fix(("Use the stored spelling.",), hunks=hunks), **fields)


def diff_of(*hunks):
    return lambda path, side, first, last: any(first in hunk and last in hunk for hunk in hunks)


def test_a_fix_on_the_causing_line_is_a_suggestion():
    [comment] = inline_comments(verdict(fixable(HUNK)), APP, anywhere)
    assert (comment.path, comment.side, comment.start_line, comment.line) == ("main.tf", "head", None, 5)
    assert '```suggestion\n  name = "a"\n```' in comment.body


def test_the_comment_covers_exactly_the_lines_that_the_suggestion_replaces():
    hunk = Hunk("main.tf", 6, ("  a = 1", "}"), ("  a = 1", "  lifecycle {}", "}"))
    [comment] = inline_comments(verdict(fixable(hunk)), APP, diff_of(range(1, 9)))
    assert (comment.start_line, comment.line) == (6, 7)
    assert "suggestion" in comment.body


@pytest.mark.parametrize(
    "cause",
    [
        fixable(structs.replace(HUNK, masked=True)),
        fixable(structs.replace(HUNK, path="other.tf")),
        fixable(structs.replace(HUNK, line=40)),
        fixable(structs.replace(HUNK, line=8, old=("a", "b"))),
        fixable(structs.replace(HUNK, old=())),
        fixable(structs.replace(HUNK, new=("\u202e",))),
        fixable(HUNK, structs.replace(HUNK, line=7)),
        fixable(HUNK, avoidable=False),
    ],
    ids=["masked", "other file", "other hunk", "past the hunk", "no line", "bidi", "two hunks", "partial"],
)
def test_any_other_fix_is_shown_as_a_diff_on_the_causing_line(cause):
    [comment] = inline_comments(verdict(cause), APP, diff_of(range(1, 9), range(38, 44)))
    assert (comment.start_line, comment.line) == (None, 5)
    assert "```diff" in comment.body
    assert "suggestion" not in comment.body


def test_no_comment_outside_the_diff_or_on_what_is_allowed():
    result = verdict(fixable(HUNK), finding("a.b"), Ruling(finding("a.c", 30), "allow"))
    assert inline_comments(result, APP, diff_of(range(20, 40))) == []


def test_a_deleted_line_is_commented_on_at_base():
    [comment] = inline_comments(verdict(finding(location=Location("main.tf", 3, "base"))), APP, anywhere)
    assert (comment.side, comment.line) == ("base", 3)


def test_one_comment_for_a_root_and_its_followers():
    findings = (finding("aws_vpc.main", 2), follower("aws_subnet.a", "aws_vpc.main", line=2))
    [comment] = inline_comments(verdict(*reversed(findings)), APP, anywhere)
    assert comment.findings == findings


def test_a_new_commit_alone_does_not_change_a_comment():
    result = verdict(fixable(structs.replace(HUNK, path="other.tf")))
    later = structs.replace(APP, commit="a" * 40)
    assert inline_comments(result, APP, anywhere) == inline_comments(result, later, anywhere)
    assert gone_comment(later) == "The finding that was reported here is gone as of `aaaaaaa`."


@pytest.mark.parametrize(
    ("case", "is_a_guess"),
    [("import-unread-in-shared-module", True), ("vpc-cidr-cascade", False)],
)
def test_a_line_that_is_only_a_guess_is_marked_there_and_in_json(case, is_a_guess):
    found = analyse(case).findings[0]
    judged = verdict(found)
    [comment] = inline_comments(judged, APP, anywhere)
    assert ("perhaps not on this line" in comment.body) == is_a_guess
    assert json.loads(json_report(judged))["findings"][0]["line_is_a_guess"] is is_a_guess
