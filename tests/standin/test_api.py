"""The stand-in refuses what GitHub refuses, or the tests that rely on it would prove nothing."""

import time

import jwt
import pytest
from yarl import URL

from tests.standin import StandIn, openapi
from tests.standin.github import new_key
from tests.tools import missing

HEADERS = {"User-Agent": "test", "X-GitHub-Api-Version": "2022-11-28"}
ANNOTATION = {"path": "a.tf", "start_line": 1, "end_line": 1, "annotation_level": "failure", "message": "No"}
BUTTON = {"label": "Accept", "description": "Accept it", "identifier": "accept"}
LINES = [f"line {number}\n" for number in range(1, 41)]


@pytest.fixture
async def github():
    async with StandIn(validate=False) as github:
        yield github


@pytest.fixture
def pull(github):
    repo = github.repository({"a.tf": "".join(LINES), "b.tf": "untouched\n"})
    return repo.open_pull({"a.tf": "".join([*LINES[:4], "five\n", *LINES[5:29], *LINES[30:]])})


@pytest.fixture
def call(github, pull):
    token = pull.repo.installation.new_token()

    async def call(method, path, body=None, token=token):
        url = github.api_url + (path if path.startswith("/") else f"/repos/{pull.repo.name}/{path}")
        headers = HEADERS | {"Authorization": f"Bearer {token}"}
        async with github.session.request(
            method, url, json=body, headers=headers, allow_redirects=False
        ) as got:
            await got.read()
            return got

    return call


@pytest.mark.parametrize(
    ("issuer", "issued", "expires", "status"),
    [
        ("4242", -60, 540, 200),
        ("4242", 0, 700, 401),
        ("4242", -600, -1, 401),
        ("4242", 90, 500, 401),
        ("1", 0, 9, 404),
    ],
)
async def test_a_jwt_needs_the_right_claims(github, call, issuer, issued, expires, status):
    claims = {"iss": issuer, "iat": int(time.time()) + issued, "exp": int(time.time()) + expires}
    assert (await call("GET", "/app", token=jwt.encode(claims, github.private_key, "RS256"))).status == status


async def test_credentials_reach_only_what_they_are_for(github, pull, call):
    claims = {"iss": github.app_id, "iat": int(time.time()) - 60, "exp": int(time.time()) + 540}
    assert (await call("GET", "/app", token=jwt.encode(claims, new_key()[0], "RS256"))).status == 401
    assert (await call("GET", "pulls/1", token=jwt.encode(claims, github.private_key, "RS256"))).status == 401
    assert (await call("GET", "/app")).status == 401
    assert (await call("GET", "pulls/1", token=github.install("other").new_token())).status == 404
    pull.repo.installation.permissions["pull_requests"] = "read"
    assert (await call("GET", "pulls/1")).status == 200
    assert (await call("POST", "issues/1/comments", {"body": "x"})).status == 403
    pull.repo.installation.expire_tokens()
    assert (await call("GET", "pulls/1")).status == 401


async def test_lists_are_paged(pull, call):
    for _ in range(101):
        pull.comment("hello")
    pages = [await call("GET", f"issues/1/comments{query}") for query in ("", "?per_page=500", "?page=4")]
    assert [(len(await page.json()), "next" in page.links) for page in pages] == [
        (30, True),
        (100, True),
        (11, False),
    ]


async def test_storage_is_another_origin_that_wants_no_token_and_its_query_intact(github, pull, call):
    artifact = pull.start_run().upload("plan", b"x")
    location = (await call("GET", f"actions/artifacts/{artifact.id}/zip")).headers["Location"]
    exact = URL(location, encoded=True)
    assert exact.origin() != URL(github.api_url).origin()
    for url, headers, status in [(exact, {}, 200), (location, {}, 403), (exact, {"Authorization": "x"}, 401)]:
        async with github.session.get(url, headers=headers) as response:
            assert response.status == status
    with pytest.raises(AssertionError, match="token was sent"):
        github.assert_no_violations()


@pytest.mark.parametrize(
    ("output", "fields", "status"),
    [
        ({"summary": "x" * 65535, "annotations": [ANNOTATION] * 50}, {"actions": [BUTTON] * 3}, 201),
        ({"summary": "é" * 32768}, {}, 422),
        ({"text": "é" * 32768}, {}, 422),
        ({"title": ""}, {}, 422),
        ({"annotations": [ANNOTATION] * 51}, {}, 422),
        ({"annotations": [ANNOTATION | {"title": "x" * 256}]}, {}, 422),
        ({"annotations": [ANNOTATION | {"message": "x" * 65537}]}, {}, 422),
        ({}, {"actions": [BUTTON] * 4}, 422),
        ({}, {"actions": [BUTTON | {"identifier": "x" * 21}]}, 422),
        ({}, {"status": "completed"}, 422),
        ({}, {"head_sha": "0" * 40}, 422),
    ],
)
async def test_the_limits_of_a_check(pull, call, output, fields, status):
    body = {"name": "c", "head_sha": pull.sha, "output": {"title": "t", "summary": "s"} | output} | fields
    assert (await call("POST", "check-runs", body)).status == status


async def test_a_completed_check_stays_completed_and_its_annotations_add_up(pull, call):
    output = {"title": "t", "summary": "s", "annotations": [ANNOTATION]}
    await call(
        "POST", "check-runs", {"name": "c", "head_sha": pull.sha, "conclusion": "neutral", "output": output}
    )
    await call("PATCH", f"check-runs/{pull.check.id}", {"status": "in_progress", "output": output})
    assert (pull.check.status, len(pull.check.annotations), pull.mergeable) == ("completed", 2, True)


@pytest.mark.parametrize(
    ("place", "status"),
    [
        ({"line": 8, "start_line": 2}, 200),
        ({"line": 33, "side": "LEFT"}, 200),
        ({"line": 33}, 422),
        ({"line": 9}, 422),
        ({"line": 28, "start_line": 5}, 422),
        ({"line": 5, "start_line": 5}, 422),
        ({"line": 1, "path": "b.tf"}, 422),
    ],
)
async def test_one_comment_outside_the_diff_fails_the_review(pull, call, place, status):
    comments = [{"path": "a.tf", "body": "x", "line": 5}, {"path": "a.tf", "body": "y"} | place]
    review = {"commit_id": pull.sha, "body": "Look", "event": "COMMENT", "comments": comments}
    assert (await call("POST", "pulls/1/reviews", review)).status == status
    assert len(pull.inline_comments) == (2 if status == 200 else 0)


async def test_the_81st_write_in_a_minute_meets_the_secondary_limit(call):
    answers = [await call("POST", "issues/1/comments", {"body": "x"}) for _ in range(81)]
    assert [answer.status for answer in answers] == [201] * 80 + [403]
    assert 0 < int(answers[-1].headers["Retry-After"]) <= 61


async def test_what_the_openapi_description_does_not_allow_is_a_violation(github, call):
    github.description = openapi.description() or missing("@octokit/openapi is not installed")
    for method, path, body, complaint in [
        ("POST", "issues/1/comments", {"body": 1}, "is not of type"),
        ("POST", "issues/1/comments", {"body": "x", "text": "x"}, "cannot have text"),
        ("GET", "pulls?state=merged", None, "cannot have state=merged"),
        ("GET", "pulls/1/none", None, "not in the stand-in's API"),
    ]:
        assert (await call(method, path, body)).status in (404, 422)
        with pytest.raises(AssertionError, match=complaint):
            github.assert_no_violations()
    answer = await (await call("GET", "pulls/1")).json()
    operation = ("GET", "/repos/{owner}/{repo}/pulls/{pull_number}", 200)
    assert not github.description.answer_errors(*operation, answer)
    assert github.description.answer_errors(*operation, answer | {"head": answer["head"] | {"sha": None}})
