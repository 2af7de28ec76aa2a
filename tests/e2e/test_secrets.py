"""No secret of a plan or of the source reaches GitHub, the log or the database."""

import json
import logging
import tempfile

import pytest
import sqlalchemy as sa

from tests.e2e.stories import ask, planned_case, state
from tests.tools import CASES

WITH_SECRETS = [
    "sensitive-forcing-value",
    "startup-script-unmarked-secret",
    "password-import",
    "admin-user-case",
]


def every_row(connection):
    found = sa.MetaData()
    for schema in {None} | {"dbos"} & set(sa.inspect(connection).get_schema_names()):
        found.reflect(connection, schema=schema)
    return repr([connection.execute(table.select()).all() for table in found.tables.values()])


@pytest.mark.parametrize("name", WITH_SECRETS)
async def test_no_secret_is_posted_logged_or_stored(world, caplog, monkeypatch, tmp_path, name):
    caplog.set_level(logging.DEBUG, "bot")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    secrets = json.loads((CASES / name / "expect.json").read_text())["secrets"]
    pull = await planned_case(world, CASES / name)
    assert state(pull) in ("failure", "success") and "could not" not in pull.check.summary
    answer = await ask(world, pull, "/explain")
    stored = await world.services.database.run(every_row)
    assert answer and pull.sha in stored

    posted = [each.body for each in pull.comments + pull.inline_comments + pull.reviews]
    checks = [f"{each!r} {each.annotations}" for each in pull.checks]
    # GitHub quotes the lines above an inline comment.
    quoted = [
        pull.file(each.path).splitlines()[max(each.line - 4, 0) : each.line] for each in pull.inline_comments
    ]
    everything = repr([posted, checks, quoted, caplog.text, stored])
    assert [secret for secret in secrets if secret in everything] == []
    assert not any(tmp_path.iterdir())
